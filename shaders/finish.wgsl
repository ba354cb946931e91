// The finishing step. src/picture/finish.rs is its twin for machines with no GPU.

// An sRGB target encodes what it is given, so dithered levels must be decoded first.
override TARGET_ENCODES: bool = false;
override TARGET_IS_LIGHT: bool = false;

struct Finish {
    // The target's size, and its place on the canvas.
    size: vec2u,
    origin: vec2u,
    @size(16) leaving_share: f32,
}

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var leaving: texture_2d<f32>;
@group(0) @binding(2) var bilinear: sampler;
@group(0) @binding(3) var<uniform> finish: Finish;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn for_target(encoded: vec3f) -> vec4f {
    if TARGET_ENCODES { return vec4(decode_srgb(encoded), 1.0); }
    return vec4(encoded, 1.0);
}

fn light_of(source: texture_2d<f32>, corner: Corner) -> vec3f {
    let size = textureDimensions(source);
    if all(size == finish.size) { return textureLoad(source, vec2u(corner.position.xy), 0).rgb; }
    return smooth_sample(source, corner.uv * vec2f(size));
}

@fragment
fn finish_light(corner: Corner) -> @location(0) vec4f {
    var light = light_of(picture, corner);
    if finish.leaving_share > 0.0 { light = mix(light, light_of(leaving, corner), finish.leaving_share); }
    if TARGET_IS_LIGHT { return vec4(light, 1.0); }
    return for_target(quantise(light, vec2u(corner.position.xy) + finish.origin).rgb);
}

// On a texel's centre the filter changes nothing. It stretches a picture from before a resize.
@fragment
fn copy_finished(corner: Corner) -> @location(0) vec4f {
    return for_target(tap(picture, corner.uv));
}
