// One Perlin field per layer of a dispatch. field.cu is the same kernel in CUDA, with its functions in the
// same order; src/field/plan.rs describes the structs, and docs/method.md the three steps.

struct Corner { gx: f32, gy: f32, c: f32, hash: u32 }

struct Octave {
    @align(16) origin: vec2u,
    step: vec2u,
    step_low: vec2u,
    frequency: f32,
    amplitude: f32,
    @size(16) z: u32,
}

struct Enlargement { @align(16) start: vec2u, step: u32, sheet_and_layer: u32 }

struct FieldPlan {
    size: vec2u,
    step: vec2f,
    warp_layer: vec2u,
    warp_strength: vec2f,
    layer: u32,
    octave_count: u32,
    first_table: u32,
    bias: f32,
    octaves: array<Octave, 12>,
    coarse: Enlargement,
}

const FBM = 0u;
const BILLOW = 1u;
override FRACTAL: u32 = FBM;
// The field's octaves, rounded up: loops over a constant unroll, and their arrays become registers.
override OCTAVES: u32 = 12u;

// A workgroup is this many columns wide, and a thread owns a strip of rows in its column.
const COLUMNS = 64u;
const FLAT_ROWS = 48u;
const WARPED_ROWS = 6u;
const ENLARGED_ROWS = 32u;

@group(0) @binding(0) var<uniform> plans: array<FieldPlan, 8>;
@group(0) @binding(1) var<storage, read> tables: array<Corner>;
@group(0) @binding(2) var fields: texture_storage_2d_array<r32float, read_write>;
@group(0) @binding(3) var coarse: texture_2d_array<f32>;

// This workgroup's field, among those of the dispatch.
var<private> which: u32;

// 6t⁵ - 15t⁴ + 10t³, written about its middle: in f32 that loses a tenth as much to rounding.
fn fade(t: f32) -> f32 {
    let s = t - 0.5;
    let square = s * s;
    return 0.5 + s * (1.875 + square * (square * 6.0 - 5.0));
}

// Fixed-point: eight bits of cell, then the fraction.
fn locate(octave: Octave, pixel: vec2u) -> vec2u {
    return octave.origin + pixel * octave.step + ((pixel * octave.step_low) >> vec2(16u));
}

fn fraction(position: u32) -> f32 {
    return f32(position & 0xffffffu) / 16777216.0;
}

// A GPU clamps to [0, 1] for free, so fBm's noise is scaled and shifted into that range.
fn scale() -> f32 {
    return select(1.0, 0.5, FRACTAL == FBM);
}

fn rescale(noise: f32) -> f32 {
    return noise * scale() + (1.0 - scale());
}

// Octaves are added from fine to coarse, which turns ridged's running weight into a product.
fn accumulate(sum: f32, rescaled: f32, amplitude: f32) -> f32 {
    if FRACTAL == FBM { return sum + amplitude * saturate(rescaled); }
    if FRACTAL == BILLOW { return sum + amplitude * saturate(abs(rescaled)); }
    let ridge = saturate(1.0 - abs(rescaled));
    return (sum + amplitude) * ridge * ridge;
}

fn push(pixel: vec2u) -> vec2f {
    let inside = min(pixel, plans[which].size - 1u);
    let x = textureLoad(fields, inside, plans[which].warp_layer.x).r;
    let y = textureLoad(fields, inside, plans[which].warp_layer.y).r;
    return plans[which].warp_strength * vec2(x, y);
}

fn store(pixel: vec2u, sum: f32) {
    textureStore(fields, pixel, plans[which].layer, vec4(sum / scale() - 1.0));
}

// A cell's four corners, each as (gx, gy, c) with dx and dy counted from the top left one.
struct Cell { top_left: vec3f, top_right: vec3f, bottom_left: vec3f, bottom_right: vec3f }

fn corner(table: u32, index: u32, offset: vec2f) -> vec3f {
    let entry = tables[table + (index & 255u)];
    return vec3(entry.gx, entry.gy, entry.c - entry.gx * offset.x - entry.gy * offset.y);
}

// Step 1 was done on the host: the table's corners have z folded in.
fn read_cell(octave: u32, cell: vec2u) -> Cell {
    let table = (plans[which].first_table + octave) * 256u;
    let left = tables[table + (cell.x & 255u)].hash;
    let right = tables[table + ((cell.x + 1u) & 255u)].hash;
    return Cell(
        corner(table, left ^ cell.y, vec2(0.0, 0.0)),
        corner(table, right ^ cell.y, vec2(1.0, 0.0)),
        corner(table, left ^ (cell.y + 1u), vec2(0.0, 1.0)),
        corner(table, right ^ (cell.y + 1u), vec2(1.0, 1.0)),
    );
}

// Step 2: down one column of a cell, the noise is x + y·dy + fade(dy)·(z + w·dy).
fn fold_x(cell: Cell, dx: f32) -> vec4f {
    let weight = fade(dx);
    let top = mix(line(cell.top_left, dx), line(cell.top_right, dx), weight);
    let bottom = mix(line(cell.bottom_left, dx), line(cell.bottom_right, dx), weight);
    return vec4(top, bottom - top);
}

fn line(corner: vec3f, dx: f32) -> vec2f {
    return vec2(corner.z + corner.x * dx, corner.y);
}

fn down_column(column: vec4f, dy: f32, weight: f32) -> f32 {
    return column.x + column.y * dy + weight * (column.z + column.w * dy);
}

// The octaves that rounding up adds have no amplitude; any table will do for them.
fn column_at(octave: u32, pixel: vec2u) -> vec4f {
    let position = locate(plans[which].octaves[octave], pixel);
    let column = fold_x(read_cell(min(octave, plans[which].octave_count - 1u), position >> vec2(24u)), fraction(position.x));
    return vec4(rescale(column.x), column.yzw * scale());
}

// What all columns of a workgroup share: each row's dy and fade(dy) in each octave, and a bit for
// each octave in which the next row is in another cell.
var<workgroup> rows: array<array<vec2f, 12>, FLAT_ROWS>;
var<workgroup> crossings: array<u32, FLAT_ROWS>;

fn describe_row(r: u32, y: u32) {
    var crossing = 0u;
    for (var k = 0u; k < OCTAVES; k++) {
        let position = locate(plans[which].octaves[k], vec2(y)).y;
        rows[r][k] = vec2(fraction(position), fade(fraction(position)));
        crossing |= u32(((position ^ locate(plans[which].octaves[k], vec2(y + 1u)).y) >> 24u) != 0u) << k;
    }
    crossings[r] = crossing;
}

@compute @workgroup_size(COLUMNS)
fn flat_field(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32, @builtin(workgroup_id) group: vec3u) {
    which = group.z;
    let top = id.y * FLAT_ROWS;
    var columns: array<vec4f, 12>;
    for (var k = 0u; k < OCTAVES; k++) { columns[k] = column_at(k, vec2(id.x, top)); }
    if thread < FLAT_ROWS { describe_row(thread, top + thread); }
    workgroupBarrier();
    if id.x >= plans[which].size.x { return; }

    var crossing = 0u;
    let count = min(FLAT_ROWS, plans[which].size.y - top);
    for (var r = 0u; r < count; r++) {
        let pixel = vec2(id.x, top + r);
        if crossing != 0u {
            for (var k = 0u; k < OCTAVES; k++) {
                if ((crossing >> k) & 1u) != 0u { columns[k] = column_at(k, pixel); }
            }
        }
        crossing = crossings[r];
        var sum = 0.0;
        for (var k = i32(OCTAVES) - 1; k >= 0; k--) {
            sum = accumulate(sum, down_column(columns[k], rows[r][k].x, rows[r][k].y), plans[which].octaves[k].amplitude);
        }
        store(pixel, sum);
    }
}

@compute @workgroup_size(COLUMNS)
fn warped_field(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    which = group.z;
    let first = vec2(id.x, id.y * WARPED_ROWS);
    var points: array<vec2f, WARPED_ROWS>;
    for (var r = 0u; r < WARPED_ROWS; r++) {
        // Counted from the strip's first pixel, so that they stay small enough for f32.
        points[r] = vec2(0.0, f32(r) * plans[which].step.y) + push(first + vec2(0u, r));
    }

    var sums: array<f32, WARPED_ROWS>;
    for (var index = plans[which].octave_count - 1u; index < 12u; index--) {
        let octave = plans[which].octaves[index];
        let origin = locate(octave, first);
        var held: vec2f;
        var cell: Cell;
        for (var r = 0u; r < WARPED_ROWS; r++) {
            let point = points[r] * octave.frequency + vec2(fraction(origin.x), fraction(origin.y));
            let whole = floor(point);
            // The pixel below is usually in the same cell.
            if r == 0u || any(whole != held) {
                held = whole;
                cell = read_cell(index, (origin >> vec2(24u)) + vec2u(vec2i(whole)));
            }
            let d = point - whole;
            let noise = down_column(fold_x(cell, d.x), d.y, fade(d.y));
            sums[r] = accumulate(sums[r], rescale(noise), octave.amplitude);
        }
    }
    for (var r = 0u; r < WARPED_ROWS; r++) {
        let pixel = first + vec2(0u, r);
        if all(pixel < plans[which].size) { store(pixel, sums[r]); }
    }
}

// Lagrange's, for a point that is some fine samples beyond a coarse one.
fn cubic_weights(beyond: u32) -> vec4f {
    let t = f32(beyond) / f32(plans[which].coarse.step);
    let inner = t * (1.0 - t) / 6.0;
    let outer = (1.0 + t) * (2.0 - t) / 2.0;
    return vec4(inner * (t - 2.0), outer * (1.0 - t), outer * t, inner * (-1.0 - t));
}

fn coarse_sample(x: u32, y: u32) -> f32 {
    return textureLoad(coarse, vec2(x, y), plans[which].coarse.sheet_and_layer >> 16u, 0).r;
}

fn coarse_row(x: u32, y: u32, weights: vec4f) -> f32 {
    return dot(weights, vec4(coarse_sample(x, y), coarse_sample(x + 1u, y), coarse_sample(x + 2u, y), coarse_sample(x + 3u, y)));
}

// A cubic each way through a coarser sheet. Going down, a thread reads each coarse row once.
@compute @workgroup_size(COLUMNS)
fn enlarged_field(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) group: vec3u) {
    which = group.z;
    if id.x >= plans[which].size.x { return; }
    let top = id.y * ENLARGED_ROWS;
    let place = plans[which].coarse.start + vec2(id.x, top);
    var at = place / plans[which].coarse.step;
    var beyond = place.y % plans[which].coarse.step;
    let across = cubic_weights(place.x % plans[which].coarse.step);
    var held = vec4(0.0);
    for (var tap = 0u; tap < 4u; tap++) { held = vec4(held.yzw, coarse_row(at.x, at.y + tap, across)); }
    for (var y = top; y < min(top + ENLARGED_ROWS, plans[which].size.y); y++) {
        if beyond == plans[which].coarse.step {
            beyond = 0u;
            at.y++;
            held = vec4(held.yzw, coarse_row(at.x, at.y + 3u, across));
        }
        textureStore(fields, vec2(id.x, y), plans[which].layer, vec4(dot(held, cubic_weights(beyond))));
        beyond++;
    }
}
