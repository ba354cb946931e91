// The interface that looks are written against (docs/looks.md), and the passes that call them.
// src/render/names.rs lists what they see of it, and gives their own names the prefix `user_`.

@group(0) @binding(2) var fields: texture_2d_array<f32>;
// src/render/palette_texture.rs describes its rows.
@group(0) @binding(6) var palette_texture: texture_2d<f32>;
@group(0) @binding(12) var nearest: sampler;
// This dispatch's band, and the number of bands.
@group(0) @binding(17) var<uniform> band: vec4u;

const TAU = 6.2831853;

// The sample being coloured.
var<private> here: vec2i;
var<private> drawn_position: vec2f;
// The width of this pass's samples, in the look's samples.
var<private> coarseness = 1.0;

// A loop that never ends would hang the GPU, so src/render/limits.rs has each of a user's loops ask this.
const MAX_LOOP_ROUNDS = 1048576u;
var<private> loop_rounds: u32;

fn is_out_of_rounds() -> bool {
    loop_rounds++;
    return loop_rounds > MAX_LOOP_ROUNDS;
}

fn layer_of(index: u32) -> u32 {
    return (frame.layers >> (4u * min(index, 7u))) & 15u;
}

fn field_sample(index: u32, sample: vec2i) -> f32 {
    let inside = clamp(sample, vec2(0), vec2i(frame.samples) - 1);
    return textureLoad(fields, inside, layer_of(index), 0).r;
}

// In samples, with whole numbers at their centres.
fn sample_place(position: vec2f) -> vec2f {
    return (position - frame.corner) / frame.pitch - 0.5 - vec2f(frame.first_sample);
}

fn field_count() -> u32 {
    return frame.field_count;
}

// The four samples that share a corner: x and y below it, w and z above.
fn four_round(index: u32, corner: vec2f) -> vec4f {
    return textureGather(0, fields, nearest, corner / vec2f(textureDimensions(fields)), layer_of(index));
}

fn field_between(index: u32, sample: vec2f) -> f32 {
    let in_fields = select(sample, sample * frame.field_transform.z + frame.field_transform.xy, HAS_STREAMLINES);
    let place = clamp(in_fields, vec2(0.0), frame.last_field_sample);
    let corner = min(floor(place) + 1.0, frame.last_field_sample);
    let share = place + 1.0 - corner;
    let four = four_round(index, corner);
    return mix(mix(four.w, four.z, share.x), mix(four.x, four.y, share.x), share.y);
}

fn field(index: u32) -> f32 {
    if HAS_STREAMLINES && frame.field_transform.z != 1.0 { return field_between(index, vec2f(here)); }
    return textureLoad(fields, here, layer_of(index), 0).r;
}

fn field_at(index: u32, position: vec2f) -> f32 {
    return field_between(index, sample_place(position));
}

fn slope(index: u32) -> vec2f {
    return (four_round(index, vec2f(here + 1)).zx - four_round(index, vec2f(here)).xz) / (2.0 * frame.pitch);
}

fn pixel_size() -> f32 {
    return frame.pitch * coarseness;
}

// The period is rounded to fit the cycle, and the product wraps as the phase does: it is as
// smooth after a year as in the first second.
fn phase(period: f32) -> f32 {
    let turns = u32(frame.cycle / max(period, 0.01) + 0.75);
    return f32((frame.ticks * turns) >> 8u) / 16777216.0;
}

fn random(cell: vec2i) -> vec3f {
    let first = scramble(bitcast<vec2u>(cell) + vec2(frame.seed * 0x632be5abu, 0x51ed27u));
    return vec3f(vec3(first, scramble(vec2(first, 1u)), scramble(vec2(first, 2u))) >> vec3(8u)) / 16777216.0;
}

// Intel's compiler moves the reads of fixed colours out of a loop, and keeps them all in registers. A loop
// that has none to spare prevents that by setting this to a zero which the compiler cannot predict.
var<private> opaque_zero: u32;

fn palette_row_at(row: u32, position: f32) -> vec3f {
    let place = clamp(position * 840.0 + 91.0, 0.0, 1022.0);
    let left = textureLoad(palette_texture, vec2(u32(place), row + opaque_zero), 0).xyz;
    return mix(left, textureLoad(palette_texture, vec2(u32(place) + 1u, row + opaque_zero), 0).xyz, fract(place));
}

fn palette_oklab(position: f32) -> vec3f {
    return palette_row_at(0u, position);
}

fn palette(position: f32) -> vec3f {
    return oklab_to_linear(palette_oklab(position));
}

fn soft_palette_oklab(position: f32) -> vec3f {
    return palette_row_at(1u, position);
}

// Brings a colour inside sRGB by fading it towards the grey of its own lightness. The fade sets
// in gradually, so that no edge shows where a clip would have begun.
fn fit_gamut(lab: vec3f) -> vec3f {
    let lightness = clamp(lab.x, 0.001, 0.999);
    let grey = lightness * lightness * lightness;
    let tint = oklab_to_linear(vec3(lightness, lab.yz)) - grey;
    let reach = min(abs(tint) / select(vec3(grey), vec3(1.0 - grey), tint > vec3(0.0)), vec3(1e6));
    let fourth = reach * reach * reach * reach;
    return grey + tint * inverseSqrt(sqrt(1.0 + fourth.r + fourth.g + fourth.b));
}

fn glowing_palette(position: f32) -> vec3f {
    return palette_row_at(2u, position);
}

fn sky_palette(position: f32) -> vec3f {
    return palette_row_at(3u, position);
}

fn sound() -> vec4f {
    return frame.sound;
}

fn is_themed() -> bool {
    return frame.theme != 0u;
}

// A pass may be split into bands, a dispatch each, so that it can be spread over several frames and never
// keeps a slow GPU long enough to be taken for a hang. Their rows alternate, so that they cost the same.
fn thread_place(id: vec3u) -> vec2u {
    return vec2(id.x, (id.y / LOOK_GROUP.y * band.y + band.x) * LOOK_GROUP.y + id.y % LOOK_GROUP.y);
}

fn colour_sample(sample: vec2i) -> vec3f {
    here = sample;
    nearness = 0.0;
    load_params();
    drawn_position = position_of(sample);
    return defined(user_look(drawn_position));
}

// Loops that matter test at their end: Mesa's software adapter finishes the round in which a test fails.
// Compilers must be told that one row needs no loop, or they keep all that is the same for each row in registers.
@compute @workgroup_size(LOOK_GROUP.x, LOOK_GROUP.y)
fn draw_picture(@builtin(global_invocation_id) id: vec3u) {
    let top = thread_place(id) * vec2(1u, LOOK_ROWS);
    if any(top >= frame.size) { return; }
    var place = top;
    loop {
        store_picture(place, colour_sample(sample_under(place)));
        place.y++;
        if LOOK_ROWS == 1u || place.y >= min(top.y + LOOK_ROWS, frame.size.y) { break; }
    }
}

@compute @workgroup_size(LOOK_GROUP.x, LOOK_GROUP.y)
fn draw_light(@builtin(global_invocation_id) id: vec3u) {
    let top = thread_place(id) * vec2(1u, LOOK_ROWS);
    if any(top >= frame.size) { return; }
    var place = top;
    loop {
        store_light(place, colour_sample(sample_under(place)));
        place.y++;
        if LOOK_ROWS == 1u || place.y >= min(top.y + LOOK_ROWS, frame.size.y) { break; }
    }
}

// A strip is one column of a bloom texel, whose mean is kept. Beyond the picture, nothing else is.
@compute @workgroup_size(LOOK_GROUP.x, LOOK_GROUP.y)
fn draw_unbloomed(@builtin(global_invocation_id) id: vec3u) {
    let column = thread_place(id);
    if any(column >= frame.bloom_texels * vec2(u32(frame.bloom_step), 1u)) { return; }
    let top = frame.bloom_start + vec2i(column) * vec2(1, frame.bloom_step);
    var sample = top;
    var sum = vec3(0.0);
    loop {
        let light = colour_sample(sample);
        let place = vec2u(sample - sample_under(vec2(0u)));
        if all(place < frame.size) { textureStore(light_out, place, vec4(light, nearness)); }
        sum += light;
        sample.y++;
        if sample.y >= top.y + frame.bloom_step { break; }
    }
    textureStore(second_out, column, vec4(sum / f32(frame.bloom_step), 1.0));
}
