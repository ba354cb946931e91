// Enlarging light by a cubic. A thread walks down a column of the result, and reads each row of the
// source once.

@group(0) @binding(5) var light_in: texture_2d<f32>;

const STRIP_ROWS = 16u;

// Each turns (1, t, t², t³) into four weights. The first passes through its samples; the second
// blurs them a little, and hides their grid.
const CATMULL_ROM = mat4x4f(0.0, 1.0, 0.0, 0.0, -0.5, 0.0, 0.5, 0.0, 1.0, -2.5, 2.0, -0.5, -0.5, 1.5, -1.5, 0.5);
const B_SPLINE = mat4x4f(1.0 / 6.0, 2.0 / 3.0, 1.0 / 6.0, 0.0, -0.5, 0.0, 0.5, 0.0, 0.5, -1.0, 0.5, 0.0, -1.0 / 6.0, 0.5, -0.5, 1.0 / 6.0);

struct Strip {
    // The row of the result that is being made, the one after the last, and how far that row lies
    // below `texel`. Points in the source are in texels, with whole numbers at their centres.
    place: vec2u,
    end: u32,
    y: f32,
    step: f32,
    // The texel at or before its point, the weights across, and four rows from the one above that texel.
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

// It begins one row of the source too high, so that every run begins with `next_run`.
fn strip_from(source: texture_2d<f32>, basis: mat4x4f, top: vec2u, height: u32, point: vec2f, step: f32) -> Strip {
    let down = vec2(0, 1);
    let texel = vec2i(floor(point));
    let across = cubic_weights(basis, fract(point.x));
    let rows = mat4x3f(vec3(0.0), row_of(source, texel - down, across), row_of(source, texel, across), row_of(source, texel + down, across));
    return Strip(top, min(top.y + STRIP_ROWS, height), fract(point.y) + 1.0, step, texel - down, across, rows);
}

// A run is the rows that lie between the same two of the source.
fn next_run(source: texture_2d<f32>, strip: ptr<function, Strip>) {
    strip.texel.y++;
    strip.y -= 1.0;
    strip.rows = mat4x3f(strip.rows[1], strip.rows[2], strip.rows[3], row_of(source, strip.texel + vec2(0, 2), strip.across));
}

fn light_in_run(basis: mat4x4f, strip: Strip) -> vec3f {
    return strip.rows * cubic_weights(basis, strip.y);
}

// Returns whether that ends the run.
fn next_row(strip: ptr<function, Strip>) -> bool {
    strip.place.y++;
    strip.y += strip.step;
    return strip.y >= 1.0 || strip.place.y >= strip.end;
}

@compute @workgroup_size(32, 4)
fn enlarge_into_picture(@builtin(global_invocation_id) id: vec3u) {
    let top = id.xy * vec2(1u, STRIP_ROWS);
    if any(top >= frame.pixels) { return; }
    let point = frame.view_start + (vec2f(top) + 0.5) / frame.spacing - 0.5;
    var strip = strip_from(light_in, CATMULL_ROM, top, frame.pixels.y, point, 1.0 / frame.spacing);
    loop {
        next_run(light_in, &strip);
        loop {
            textureStore(picture, strip.place, quantise(light_in_run(CATMULL_ROM, strip), frame.first_pixel + strip.place));
            if next_row(&strip) { break; }
        }
        if strip.place.y >= strip.end { break; }
    }
}
