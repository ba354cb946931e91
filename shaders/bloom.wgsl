// The passes of a look with a `bloom` parameter: its light is kept, blurred at two radii on a
// coarse grid, and added back. That grid is fixed to the canvas, so panes and tiles agree.

@group(0) @binding(5) var light_in: texture_2d<f32>;
@group(0) @binding(6) var bilinear: sampler;
@group(0) @binding(7) var tight_glow: texture_2d<f32>;
@group(0) @binding(8) var wide_glow: texture_2d<f32>;

// In canvas heights. BLOOM_REACH in src/frame.rs covers CUT_OFF times their sum.
const TIGHT_RADIUS = 0.007;
const WIDE_RADIUS = 0.03;
const CUT_OFF = 2.7;

@compute @workgroup_size(16, 8)
fn draw_unbloomed(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.lit) { return; }
    textureStore(light_out, id.xy, vec4(colour_sample(vec2i(id.xy) + frame.inset), 1.0));
}

fn light_near(texel: vec2i) -> vec3f {
    return textureLoad(light_in, clamp(texel, vec2(0), vec2i(textureDimensions(light_in)) - 1), 0).rgb;
}

// The texel of the light at which the first bloom texel begins.
fn bloom_start() -> vec2i {
    let first = frame.first_sample + frame.inset;
    return vec2i(floor((vec2f(first) + 0.5) / f32(frame.bloom_step))) * frame.bloom_step - first;
}

@compute @workgroup_size(16, 8)
fn gather_light(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(light_out)) { return; }
    let first = bloom_start() + vec2i(id.xy) * frame.bloom_step;
    var sum = vec3(0.0);
    for (var y = 0; y < frame.bloom_step; y++) {
        for (var x = 0; x < frame.bloom_step; x++) { sum += light_near(first + vec2(x, y)); }
    }
    textureStore(light_out, id.xy, vec4(sum / f32(frame.bloom_step * frame.bloom_step), 1.0));
}

fn blur(texel: vec2u, direction: vec2i, radius: f32) {
    if any(texel >= textureDimensions(light_out)) { return; }
    let sigma = radius * frame.canvas.y / f32(frame.bloom_step);
    let taps = i32(CUT_OFF * sigma);
    var sum = vec4(0.0);
    for (var offset = -taps; offset <= taps; offset++) {
        // Lowered to end at zero, so that the cut leaves no square edge round bright spots.
        let weight = exp(-0.5 * f32(offset * offset) / (sigma * sigma)) - exp(-0.5 * CUT_OFF * CUT_OFF);
        sum += weight * vec4(light_near(vec2i(texel) + offset * direction), 1.0);
    }
    textureStore(light_out, texel, sum / sum.w);
}

@compute @workgroup_size(16, 8)
fn blur_tight_across(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2(1, 0), TIGHT_RADIUS); }

@compute @workgroup_size(16, 8)
fn blur_tight_down(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2(0, 1), TIGHT_RADIUS); }

@compute @workgroup_size(16, 8)
fn blur_wide_across(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2(1, 0), WIDE_RADIUS); }

@compute @workgroup_size(16, 8)
fn blur_wide_down(@builtin(global_invocation_id) id: vec3u) { blur(id.xy, vec2(0, 1), WIDE_RADIUS); }

fn bloomed(sample: vec2i) -> vec3f {
    let place = (vec2f(sample - frame.inset - bloom_start()) + 0.5) / f32(frame.bloom_step);
    let glow = smooth_sample(tight_glow, place) + tap(wide_glow, place / vec2f(textureDimensions(wide_glow)));
    return film(light_near(sample - frame.inset) + frame.bloom * glow, position_of(sample));
}

@compute @workgroup_size(16, 8)
fn bloom_into_picture(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_picture(id.xy, bloomed(sample_under(id.xy))); }
}

@compute @workgroup_size(16, 8)
fn bloom_into_light(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_light(id.xy, bloomed(sample_under(id.xy))); }
}
