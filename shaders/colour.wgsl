// Colour spaces and dither. src/scene/colour.rs and src/frame/dither.rs do the same on the CPU.

fn encode_srgb(light: vec3f) -> vec3f {
    return select(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light, light <= vec3(0.0031308));
}

fn decode_srgb(encoded: vec3f) -> vec3f {
    return select(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, encoded <= vec3(0.04045));
}

fn oklab_to_linear(lab: vec3f) -> vec3f {
    let roots = lab * mat3x3f(
        1.0, 0.3963377774, 0.2158037573,
        1.0, -0.1055613458, -0.0638541728,
        1.0, -0.0894841775, -1.2914855480,
    );
    return (roots * roots * roots) * mat3x3f(
        4.0767416621, -3.3077115913, 0.2309699292,
        -1.2684380046, 2.6097574011, -0.3413193965,
        -0.0041960863, -0.7034186147, 1.7076147010,
    );
}

// Shaders may assume that NaN never occurs, so it is recognised by its bits. It becomes black.
fn defined(light: vec3f) -> vec3f {
    let is_nan = (bitcast<vec3u>(light) & vec3(0x7fffffffu)) > vec3(0x7f800000u);
    return select(clamp(light, vec3(0.0), vec3(1000.0)), vec3(0.0), is_nan);
}

fn scramble(cell: vec2u) -> u32 {
    var bits = cell.x * 0x9e3779b1u + cell.y * 0x85ebca77u;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 12u)) * 0x297a2d39u;
    return bits ^ (bits >> 15u);
}

// Encoded colour to eight bits. Triangular noise makes the error's mean and variance the same at
// every level, so no band shows; it fades out at the ends, so black stays black.
fn dither(encoded: vec3f, pixel: vec2u) -> vec4f {
    let level = 255.0 * encoded;
    let bits = scramble(pixel);
    let noise = f32((bits & 0xffffu) + (bits >> 16u)) / 65536.0 - 1.0;
    let dithered = level + noise * saturate(2.0 * min(level, 255.0 - level));
    return vec4(floor(dithered + 0.5) / 255.0, 1.0);
}

fn quantise(light: vec3f, pixel: vec2u) -> vec4f {
    return dither(encode_srgb(saturate(light)), pixel);
}
