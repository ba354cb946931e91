// Perlin noise at any point, from a small table that repeats.

@group(0) @binding(13) var noise_table: texture_3d<f32>;
@group(0) @binding(14) var repeating: sampler;
// It is copied into the table: on OpenGL, wgpu lets a shader write only the first layer of a 3D texture.
@group(0) @binding(15) var<storage, read_write> noise_out: array<vec2u>;

const NOISE_SIDE = 64u;
const NOISE_CELLS = 8u;
// The table lies askew, so that no flight, horizon or level plane runs along its repeats.
const TILT = mat3x3f(0.7797, 0.5587, -0.2828, -0.3497, 0.7632, 0.5434, 0.5194, -0.3248, 0.7904);
// Frequencies are rounded to fit the table into WORLD a whole number of times, and speeds to whole
// steps. The camera's place and the time then wrap as the table does, and never lose precision.
const WORLD = 1024.0;
const SPEED_STEPS = 256.0;

fn noise_beyond(start: vec3u, point: vec3f, frequency: f32) -> vec4f {
    let repeats = u32(frequency * (WORLD / f32(NOISE_CELLS)) + 0.5);
    let shift = repeats * (start + vec3(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du));
    let place = (TILT * point) * (f32(repeats) / WORLD) + vec3f(shift >> vec3(8u)) / 16777216.0;
    return textureSampleLevel(noise_table, repeating, place, 0.0);
}

fn noise(point: vec3f, frequency: f32) -> vec4f {
    return noise_beyond(frame.space.travel, point, frequency);
}

fn moving_noise(point: vec3f, frequency: f32, velocity: vec3f) -> vec4f {
    let steps = bitcast<vec3u>(vec3i(round(TILT * velocity * SPEED_STEPS)));
    let moved = steps * frame.space.noise_time.x + steps.yzx * frame.space.noise_time.y;
    return noise_beyond(frame.space.travel - moved, point, frequency);
}

// The squares repeat after 256, so that they wrap with the camera's place.
fn scattered(place: vec2f, frequency: f32) -> vec4f {
    let repeats = max(u32(frequency * (WORLD / 256.0) + 0.5), 1u);
    let squares_a_unit = f32(repeats) * 256.0 / WORLD;
    let start = repeats * frame.space.ground_travel;
    let at = place * squares_a_unit + vec2f(start & vec2(0xffffffu)) / 16777216.0;
    let square = (vec2u(vec2i(floor(at))) + (start >> vec2(24u))) & vec2(255u);
    let bits = scramble(vec2(square.x + 256u * square.y, scramble(vec2(frame.seed, repeats))));
    let chance = vec4f((vec4(bits) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u)) / 255.0;
    return vec4(place + (0.25 + 0.5 * chance.xy - fract(at)) / squares_a_unit, chance.zw);
}

// Of length 1, and evenly spread over the sphere.
fn gradient_at(corner: vec3u) -> vec3f {
    let cell = corner % NOISE_CELLS;
    let bits = scramble(vec2(cell.x + NOISE_CELLS * (cell.y + NOISE_CELLS * cell.z), scramble(vec2(frame.seed, 7u))));
    let chance = vec2f(vec2(bits >> 16u, bits & 0xffffu)) / 32768.0 - 1.0;
    let angle = 3.14159265 * chance.y;
    return vec3(sqrt(1.0 - chance.x * chance.x) * vec2(cos(angle), sin(angle)), chance.x);
}

// Not every device has `pack2x16float`. What is too small for a normal half float becomes zero.
fn half_floats(values: vec4f) -> vec4u {
    let cut = (bitcast<vec4u>(abs(values)) - (112u << 23u)) >> vec4(13u);
    return select(vec4(0u), cut | select(vec4(0u), vec4(0x8000u), values < vec4(0.0)), abs(values) >= vec4(0x1p-14f));
}

@compute @workgroup_size(32, 4)
fn make_noise(@builtin(global_invocation_id) id: vec3u) {
    let texel = vec3(id.x, id.y % NOISE_SIDE, id.y / NOISE_SIDE);
    let point = (vec3f(texel) + 0.5) * f32(NOISE_CELLS) / f32(NOISE_SIDE);
    let t = fract(point);
    let fade = t * t * t * (t * (6.0 * t - 15.0) + 10.0);
    let fade_slope = 30.0 * t * t * (t - 1.0) * (t - 1.0);
    var sum = vec4(0.0);
    for (var index = 0u; index < 8u; index++) {
        let corner = vec3(index, index >> 1u, index >> 2u) & vec3(1u);
        let shares = mix(1.0 - fade, fade, vec3f(corner));
        let share = shares.x * shares.y * shares.z;
        let gradient = gradient_at(vec3u(point) + corner);
        let value = dot(gradient, t - vec3f(corner));
        let share_slope = (2.0 * vec3f(corner) - 1.0) * fade_slope * shares.yzx * shares.zxy;
        sum += vec4(share * value, share * gradient + value * share_slope);
    }
    let entry = half_floats(1.5 * vec4(sum.x, sum.yzw * TILT));
    noise_out[id.x + NOISE_SIDE * id.y] = entry.xz | (entry.yw << vec2(16u));
}
