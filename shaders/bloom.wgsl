// The passes that follow a look with a `bloom` parameter: its light is blurred at two radii on a
// coarse grid, and added back. Compiled after enlarge.wgsl.

@group(0) @binding(7) var second_in: texture_2d<f32>;

// In canvas heights. BLOOM_REACH in src/frame/mod.rs is CUT_OFF times the wider.
const TIGHT_RADIUS = 0.007;
const WIDE_RADIUS = 0.0308;
const CUT_OFF = 2.7;
// How far each reaches when the canvas is the most texels high.
const TIGHT_TAPS = 3;
const WIDE_TAPS = 14;

@compute @workgroup_size(32, 4)
fn gather_light(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.bloom_texels) { return; }
    var sum = vec3(0.0);
    for (var x = 0; x < frame.bloom_step; x++) {
        sum += textureLoad(light_in, vec2(i32(id.x) * frame.bloom_step + x, i32(id.y)), 0).rgb;
    }
    textureStore(light_out, id.xy, vec4(sum / f32(frame.bloom_step), 1.0));
}

// Four texels in a line, which share their reads.
fn blur(source: texture_2d<f32>, first: vec2i, direction: vec2i, radius: f32, taps: i32) -> mat4x3f {
    let sigma = radius * frame.canvas.y / f32(frame.bloom_step);
    var sums: mat4x3f;
    var weights = vec4(0.0);
    var total = 0.0;
    for (var offset = -taps; offset <= taps + 3; offset++) {
        // Lowered to end at zero, so that the cut leaves no square edge round bright spots.
        let weight = max(exp(-0.5 * f32(offset * offset) / (sigma * sigma)) - exp(-0.5 * CUT_OFF * CUT_OFF), 0.0);
        weights = vec4(weight, weights.xyz);
        total += weight;
        let light = light_near(source, first + offset * direction);
        sums += mat4x3f(light * weights.x, light * weights.y, light * weights.z, light * weights.w);
    }
    return sums * (1.0 / total);
}

@compute @workgroup_size(32, 4)
fn blur_across(@builtin(global_invocation_id) id: vec3u) {
    let first = id.xy * vec2(4u, 1u);
    if any(first >= frame.bloom_texels) { return; }
    let tight = blur(light_in, vec2i(first), vec2(1, 0), TIGHT_RADIUS, TIGHT_TAPS);
    let wide = blur(light_in, vec2i(first), vec2(1, 0), WIDE_RADIUS, WIDE_TAPS);
    for (var x = 0u; x < 4u; x++) {
        if first.x + x >= frame.bloom_texels.x { return; }
        textureStore(light_out, first + vec2(x, 0u), vec4(tight[x], 1.0));
        textureStore(second_out, first + vec2(x, 0u), vec4(wide[x], 1.0));
    }
}

@compute @workgroup_size(32, 4)
fn blur_down(@builtin(global_invocation_id) id: vec3u) {
    let first = id.xy * vec2(1u, 4u);
    if any(first >= frame.bloom_texels) { return; }
    let tight = blur(light_in, vec2i(first), vec2(0, 1), TIGHT_RADIUS, TIGHT_TAPS);
    let glow = tight + blur(second_in, vec2i(first), vec2(0, 1), WIDE_RADIUS, WIDE_TAPS);
    for (var y = 0u; y < 4u; y++) {
        if first.y + y >= frame.bloom_texels.y { return; }
        textureStore(light_out, first + vec2(0u, y), vec4(glow[y], 1.0));
    }
}

fn glow_strip(top: vec2u) -> Strip {
    let step = 1.0 / f32(frame.bloom_step);
    let point = (vec2f(sample_under(top) - frame.bloom_start) + 0.5) * step - 0.5;
    return strip_from(second_in, B_SPLINE, top, frame.size.y, point, step);
}

fn bloomed(strip: Strip) -> vec3f {
    let unbloomed = textureLoad(light_in, strip.place, 0);
    nearness = unbloomed.a;
    let light = unbloomed.rgb + frame.bloom * light_in_run(B_SPLINE, strip);
    return film(light, position_of(sample_under(strip.place)));
}

@compute @workgroup_size(32, 4)
fn bloom_into_picture(@builtin(global_invocation_id) id: vec3u) {
    let top = id.xy * vec2(1u, STRIP_ROWS);
    if any(top >= frame.size) { return; }
    var strip = glow_strip(top);
    loop {
        next_run(second_in, &strip);
        loop {
            store_picture(strip.place, bloomed(strip));
            if next_row(&strip) { break; }
        }
        if strip.place.y >= strip.end { break; }
    }
}

@compute @workgroup_size(32, 4)
fn bloom_into_light(@builtin(global_invocation_id) id: vec3u) {
    let top = id.xy * vec2(1u, STRIP_ROWS);
    if any(top >= frame.size) { return; }
    var strip = glow_strip(top);
    loop {
        next_run(second_in, &strip);
        loop {
            store_light(strip.place, bloomed(strip));
            if next_row(&strip) { break; }
        }
        if strip.place.y >= strip.end { break; }
    }
}
