// Enlarging light by a cubic. A thread walks down a column of the result, and reads each row of the
// source once.

@group(0) @binding(5) var light_in: texture_2d<f32>;

const STRIP_ROWS = 16u;

// Each turns (1, t, t², t³) into four weights. The first passes through its samples; the second
// blurs them a little, and hides their grid.
const CATMULL_ROM = mat4x4f(0.0, 1.0, 0.0, 0.0, -0.5, 0.0, 0.5, 0.0, 1.0, -2.5, 2.0, -0.5, -0.5, 1.5, -1.5, 0.5);
const B_SPLINE = mat4x4f(1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0, 0.0, -0.5, 0.0, 0.5, 0.0, 0.5, -1.0, 0.5, 0.0, -1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0);

struct Strip {
    // The texel at or before the point, the weights across, and four rows from the one above that texel.
    texel: vec2i,
    across: vec4f,
    rows: mat4x3f,
}

fn light_near(source: texture_2d<f32>, texel: vec2i) -> vec3f {
    return textureLoad(source, clamp(texel, vec2(0), vec2i(textureDimensions(source)) - 1), 0).rgb;
}

fn cubic_weights(basis: mat4x4f, t: f32) -> vec4f {
    return basis[0] + t * (basis[1] + t * (basis[2] + t * basis[3]));
}

fn row_of(source: texture_2d<f32>, at: vec2i, across: vec4f) -> vec3f {
    let left = light_near(source, at - vec2(1, 0)) * across.x + light_near(source, at) * across.y;
    return left + light_near(source, at + vec2(1, 0)) * across.z + light_near(source, at + vec2(2, 0)) * across.w;
}

// Points are in texels, with whole numbers at their centres.
fn strip_from(source: texture_2d<f32>, basis: mat4x4f, point: vec2f) -> Strip {
    let texel = vec2i(floor(point));
    let across = cubic_weights(basis, fract(point.x));
    let down = vec2(0, 1);
    let rows = mat4x3f(
        row_of(source, texel - down, across),
        row_of(source, texel, across),
        row_of(source, texel + down, across),
        row_of(source, texel + 2 * down, across),
    );
    return Strip(texel, across, rows);
}

// `y` is at most one texel below the last.
fn further_down(source: texture_2d<f32>, basis: mat4x4f, strip: ptr<function, Strip>, y: f32) -> vec3f {
    if y >= f32(strip.texel.y + 1) {
        strip.texel.y++;
        strip.rows = mat4x3f(strip.rows[1], strip.rows[2], strip.rows[3], row_of(source, strip.texel + vec2(0, 2), strip.across));
    }
    return strip.rows * cubic_weights(basis, y - f32(strip.texel.y));
}

@compute @workgroup_size(32, 4)
fn enlarge_into_picture(@builtin(global_invocation_id) id: vec3u) {
    let top = vec2(id.x, id.y * STRIP_ROWS);
    if any(top >= frame.pixels) { return; }
    let step = 1.0 / frame.spacing;
    let point = frame.view_start + (vec2f(top) + 0.5) * step - 0.5;
    var strip = strip_from(light_in, CATMULL_ROM, point);
    for (var row = 0u; row < min(STRIP_ROWS, frame.pixels.y - top.y); row++) {
        let light = further_down(light_in, CATMULL_ROM, &strip, point.y + f32(row) * step);
        textureStore(picture, top + vec2(0u, row), quantise(light, frame.first_pixel + top + vec2(0u, row)));
    }
}
