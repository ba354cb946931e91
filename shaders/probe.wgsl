// Reduces the picture to a coarse grid of linear light, in which src/timing/flashes.rs counts flashes.

const GRID = vec2(48u, 27u);
const SAMPLES_A_SIDE = 4u;

// Whether each picture is encoded as sRGB, and the share of the light that the leaving one has.
struct Probe { is_encoded: vec2f, @size(8) leaving_share: f32 }

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var leaving: texture_2d<f32>;
@group(0) @binding(2) var<uniform> probe: Probe;
@group(0) @binding(3) var<storage, read_write> cells: array<vec4f>;

fn light_at(source: texture_2d<f32>, is_encoded: f32, place: vec2f) -> vec3f {
    let texel = saturate(textureLoad(source, vec2u(place * vec2f(textureDimensions(source))), 0).rgb);
    return select(texel, decode_srgb(texel), is_encoded > 0.0);
}

@compute @workgroup_size(16, 3)
fn reduce_to_grid(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec3(0.0);
    for (var index = 0u; index < SAMPLES_A_SIDE * SAMPLES_A_SIDE; index++) {
        let within = vec2(index % SAMPLES_A_SIDE, index / SAMPLES_A_SIDE);
        let place = (vec2f(id.xy * SAMPLES_A_SIDE + within) + 0.5) / vec2f(GRID * SAMPLES_A_SIDE);
        sum += mix(light_at(picture, probe.is_encoded.x, place), light_at(leaving, probe.is_encoded.y, place), probe.leaving_share);
    }
    cells[id.y * GRID.x + id.x] = vec4(sum / f32(SAMPLES_A_SIDE * SAMPLES_A_SIDE), 1.0);
}
