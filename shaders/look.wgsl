// The interface that looks are written against (docs/looks.md), and the passes that call them.

@group(0) @binding(2) var fields: texture_2d_array<f32>;
@group(0) @binding(3) var<storage, read> ramp: array<vec4f, 841>;

// The sample being coloured.
var<private> here: vec2i;

fn field_near(index: u32, offset: vec2i) -> f32 {
    let sample = clamp(here + offset, vec2(0), vec2i(frame.samples) - 1);
    return textureLoad(fields, sample, min(index, frame.field_count - 1u), 0).r;
}

fn field(index: u32) -> f32 {
    return textureLoad(fields, here, min(index, frame.field_count - 1u), 0).r;
}

fn palette_oklab(position: f32) -> vec3f {
    let place = saturate(position) * 840.0;
    let index = min(u32(place), 839u);
    return mix(ramp[index].xyz, ramp[index + 1u].xyz, place - f32(index));
}

fn palette(position: f32) -> vec3f {
    return oklab_to_linear(palette_oklab(position));
}

// Brings a colour inside sRGB by fading it towards the grey of its own lightness. The fade sets
// in gradually, so that no edge shows where a clip would have begun.
fn fit_gamut(lab: vec3f) -> vec3f {
    let lightness = clamp(lab.x, 0.001, 0.999);
    let grey = lightness * lightness * lightness;
    let tint = oklab_to_linear(vec3(lightness, lab.yz)) - grey;
    let reach = abs(tint) / select(vec3(grey), vec3(1.0 - grey), tint > vec3(0.0));
    let fourth = reach * reach * reach * reach;
    return grey + tint * inverseSqrt(sqrt(1.0 + fourth.r + fourth.g + fourth.b));
}

fn colour_sample(sample: vec2i) -> vec3f {
    here = sample;
    load_params();
    return defined(look((vec2f(sample + frame.first_sample) + 0.5) * frame.pitch));
}

@compute @workgroup_size(16, 8)
fn draw_picture(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.size) { return; }
    let pixel = id.xy + frame.origin;
    textureStore(picture, id.xy, quantise(colour_sample(vec2i(pixel) - frame.first_sample), pixel));
}
