// The interface that looks are written against (docs/looks.md), and the passes that call them.
// src/render/names.rs lists what they see of it, and gives their own names the prefix `user_`.

@group(0) @binding(2) var fields: texture_2d_array<f32>;
@group(0) @binding(3) var<storage, read> ramp: array<vec4f, 841>;

const TAU = 6.2831853;

// The sample being coloured.
var<private> here: vec2i;

fn field_sample(index: u32, sample: vec2i) -> f32 {
    let inside = clamp(sample, vec2(0), vec2i(frame.samples) - 1);
    return textureLoad(fields, inside, min(index, frame.field_count - 1u), 0).r;
}

// In samples, with whole numbers at their centres.
fn sample_place(position: vec2f) -> vec2f {
    return (position - frame.corner) / frame.pitch - 0.5 - vec2f(frame.first_sample);
}

fn field_count() -> u32 {
    return frame.field_count;
}

fn field(index: u32) -> f32 {
    return textureLoad(fields, here, min(index, frame.field_count - 1u), 0).r;
}

fn field_at(index: u32, position: vec2f) -> f32 {
    let place = sample_place(position);
    let first = vec2i(floor(place));
    let share = fract(place);
    let top = mix(field_sample(index, first), field_sample(index, first + vec2(1, 0)), share.x);
    let bottom = mix(field_sample(index, first + vec2(0, 1)), field_sample(index, first + 1), share.x);
    return mix(top, bottom, share.y);
}

fn slope(index: u32) -> vec2f {
    let across = field_sample(index, here + vec2(1, 0)) - field_sample(index, here - vec2(1, 0));
    let down = field_sample(index, here + vec2(0, 1)) - field_sample(index, here - vec2(0, 1));
    return vec2(across, down) / (2.0 * frame.pitch);
}

fn pixel_size() -> f32 {
    return frame.pitch;
}

fn on_screen(position: vec2f) -> vec2f {
    return (position - frame.corner) / (frame.pitch * frame.canvas);
}

// The period is rounded to fit the cycle, and the product wraps as the phase does: it is as
// smooth after a year as in the first second.
fn phase(period: f32) -> f32 {
    let turns = u32(frame.cycle / max(period, 0.01) + 0.75);
    return f32((frame.ticks * turns) >> 8u) / 16777216.0;
}

fn random(cell: vec2i) -> vec3f {
    let first = scramble(bitcast<vec2u>(cell) + vec2(frame.seed * 0x632be5abu, 0x51ed27u));
    return vec3f(vec3(first, scramble(vec2(first, 1u)), scramble(vec2(first, 2u))) >> vec3(8u)) / 16777216.0;
}

fn palette_oklab(position: f32) -> vec3f {
    let place = saturate(position) * 840.0;
    let index = min(u32(place), 839u);
    return mix(ramp[index].xyz, ramp[index + 1u].xyz, place - f32(index));
}

fn palette(position: f32) -> vec3f {
    return oklab_to_linear(palette_oklab(position));
}

// The eye sees a crease wherever a gradient turns at a stop; this rounds those corners off.
fn soft_palette_oklab(position: f32) -> vec3f {
    let inner = palette_oklab(position - 0.03) + palette_oklab(position + 0.03);
    return 0.3 * inner + 0.2 * (palette_oklab(position - 0.09) + palette_oklab(position + 0.09));
}

// Brings a colour inside sRGB by fading it towards the grey of its own lightness. The fade sets
// in gradually, so that no edge shows where a clip would have begun.
fn fit_gamut(lab: vec3f) -> vec3f {
    let lightness = clamp(lab.x, 0.001, 0.999);
    let grey = lightness * lightness * lightness;
    let tint = oklab_to_linear(vec3(lightness, lab.yz)) - grey;
    let reach = min(abs(tint) / select(vec3(grey), vec3(1.0 - grey), tint > vec3(0.0)), vec3(1e6));
    let fourth = reach * reach * reach * reach;
    return grey + tint * inverseSqrt(sqrt(1.0 + fourth.r + fourth.g + fourth.b));
}

// For things that shine: the palette's dark colours are raised, keeping their saturation.
fn glowing_palette(position: f32) -> vec3f {
    let lab = soft_palette_oklab(position);
    let raised = sqrt(sqrt(lab.x * lab.x * lab.x * lab.x + 0.03));
    return max(oklab_to_linear(vec3(raised, lab.yz * raised / max(lab.x, 0.1))), vec3(0.0));
}

// A slight vignette, and a shoulder that bends any amount of light into range.
fn film(light: vec3f, position: vec2f) -> vec3f {
    let from_centre = on_screen(position) - 0.5;
    let lit = max(light, vec3(0.0)) * (1.0 - 0.55 * dot(from_centre, from_centre));
    return lit * inverseSqrt(sqrt(1.0 + lit * lit * lit * lit));
}

fn position_of(sample: vec2i) -> vec2f {
    return frame.corner + (vec2f(sample + frame.first_sample) + 0.5) * frame.pitch;
}

fn colour_sample(sample: vec2i) -> vec3f {
    here = sample;
    load_params();
    return defined(user_look(position_of(sample)));
}

fn store_picture(place: vec2u, light: vec3f) {
    textureStore(picture, place, quantise(saturate(light) * frame.brightness, place + frame.origin));
}

fn store_light(place: vec2u, light: vec3f) {
    textureStore(light_out, place, vec4(saturate(light) * frame.brightness, 1.0));
}

fn sample_under(place: vec2u) -> vec2i {
    return vec2i(place + frame.origin) - frame.first_sample;
}

@compute @workgroup_size(16, 8)
fn draw_picture(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_picture(id.xy, colour_sample(sample_under(id.xy))); }
}

@compute @workgroup_size(16, 8)
fn draw_light(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_light(id.xy, colour_sample(sample_under(id.xy))); }
}
