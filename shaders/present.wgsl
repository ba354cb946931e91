// Copies the finished picture to a window's surface.

// An sRGB surface encodes what it is given, so the picture's bytes must be decoded first.
override SURFACE_ENCODES: bool = false;

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var bilinear: sampler;

struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2(index & 1u, index >> 1u)) * 2.0;
    return Corner(vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);
}

fn for_surface(encoded: vec3f) -> vec4f {
    if SURFACE_ENCODES { return vec4(decode_srgb(encoded), 1.0); }
    return vec4(encoded, 1.0);
}

@fragment
fn copy(corner: Corner) -> @location(0) vec4f {
    // On a texel's centre the filter changes nothing.
    return for_surface(tap(picture, corner.uv));
}

@fragment
fn enlarge(corner: Corner) -> @location(0) vec4f {
    return for_surface(smooth_sample(picture, corner.uv * vec2f(textureDimensions(picture))));
}
