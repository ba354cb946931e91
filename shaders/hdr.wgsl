// Light and panels, encoded for an HDR surface. Compiled after colour.wgsl.

// What ordinary white is: in the units of scRGB, or with IS_PQ as a share of 10,000 nits.
override WHITE: f32 = 1.0;
override IS_PQ: bool = false;

@group(0) @binding(0) var light_in: texture_2d<f32>;
// Encoded as sRGB, and multiplied by its alpha.
@group(0) @binding(1) var panels: texture_2d<f32>;

const TO_BT2020 = mat3x3f(0.6274, 0.3293, 0.0433, 0.0691, 0.9195, 0.0114, 0.0164, 0.0880, 0.8956);

@vertex
fn cover(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn encode(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let panel = textureLoad(panels, pixel, 0);
    var light = textureLoad(light_in, pixel, 0).rgb;
    // A sun behind a panel must not shine through its text.
    if panel.a > 0.0 { light = decode_srgb(encode_srgb(mix(light, saturate(light), panel.a)) * (1.0 - panel.a) + panel.rgb); }
    if !IS_PQ { return vec4(light * WHITE, 1.0); }
    let raised = pow(saturate(light * TO_BT2020 * WHITE), vec3(2610.0 / 16384.0));
    let level = pow((3424.0 + 77216.0 * raised) / (4096.0 + 76544.0 * raised), vec3(2523.0 / 32.0));
    // Ten bits would show bands in a slow sky.
    return vec4(level + (f32(scramble(pixel) >> 16u) / 65536.0 - 0.5) / 1023.0, 1.0);
}
