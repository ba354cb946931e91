// The finishing step. src/picture/finish.rs does the same on machines with no GPU.

// An sRGB target encodes what it is given, so dithered levels must be decoded first.
override TARGET_ENCODES: bool = false;
override TARGET_IS_LIGHT: bool = false;

// Where the target lies in a picture, in texels.
struct Framing { @align(16) start: vec2f, extent: vec2f, @size(16) is_coarse: u32 }

struct Finish {
    // The target's size, and its place on the canvas.
    size: vec2u,
    origin: vec2u,
    @size(16) leaving_share: f32,
    picture: Framing,
    leaving: Framing,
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
    if TARGET_ENCODES || TARGET_IS_LIGHT { return vec4(decode_srgb(encoded), 1.0); }
    return vec4(encoded, 1.0);
}

fn tap(source: texture_2d<f32>, uv: vec2f) -> vec3f {
    return textureSampleLevel(source, bilinear, uv, 0.0).rgb;
}

// A cubic B-spline from four bilinear taps, at a position in texels. Its slope is continuous, so
// the grid of texels does not show.
fn smooth_sample(source: texture_2d<f32>, position: vec2f) -> vec3f {
    let whole = floor(position - 0.5);
    let t = position - 0.5 - whole;
    let s = 1.0 - t;
    let before = s * s * s / 6.0;
    let after = t * t * t / 6.0;
    let low = before + 2.0 / 3.0 - t * t * (1.0 - 0.5 * t);
    let texel = 1.0 / vec2f(textureDimensions(source));
    let a = (whole + 0.5 - before / low) * texel;
    let b = (whole + 1.5 + after / (1.0 - low)) * texel;
    let top = mix(tap(source, vec2(b.x, a.y)), tap(source, a), low.x);
    let bottom = mix(tap(source, b), tap(source, vec2(a.x, b.y)), low.x);
    return mix(bottom, top, low.y);
}

// Catmull-Rom from five bilinear taps: the middle one, and how it bends each way.
fn sharp_sample(source: texture_2d<f32>, position: vec2f) -> vec3f {
    let texel = 1.0 / vec2f(textureDimensions(source));
    let uv = position * texel;
    let t = fract(position - 0.5);
    let bend = 0.5 * t * (1.0 - t);
    let middle = tap(source, uv);
    let across = 2.0 * middle - tap(source, uv - vec2(texel.x, 0.0)) - tap(source, uv + vec2(texel.x, 0.0));
    let down = 2.0 * middle - tap(source, uv - vec2(0.0, texel.y)) - tap(source, uv + vec2(0.0, texel.y));
    return max(middle + bend.x * across + bend.y * down, vec3(0.0));
}

fn light_of(source: texture_2d<f32>, framing: Framing, corner: Corner) -> vec3f {
    let position = framing.start + corner.uv * framing.extent;
    if framing.is_coarse != 0u { return sharp_sample(source, position); }
    if all(textureDimensions(source) == finish.size) { return textureLoad(source, vec2u(corner.position.xy), 0).rgb; }
    return smooth_sample(source, position);
}

@fragment
fn finish_light(corner: Corner) -> @location(0) vec4f {
    var light = light_of(picture, finish.picture, corner);
    if finish.leaving_share > 0.0 { light = mix(light, light_of(leaving, finish.leaving, corner), finish.leaving_share); }
    if TARGET_IS_LIGHT { return vec4(light, 1.0); }
    return for_target(quantise(light, vec2u(corner.position.xy) + finish.origin).rgb);
}

// On a texel's centre the filter changes nothing. It stretches a picture from before a resize.
@fragment
fn copy_finished(corner: Corner) -> @location(0) vec4f {
    return for_target(tap(picture, corner.uv));
}
