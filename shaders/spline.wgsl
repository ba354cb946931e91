// Smooth enlargement. Whoever includes this declares a linear sampler called `bilinear`.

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
