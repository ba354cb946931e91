// The passes of a look that calls `strokes()`. Each frame, a line is traced along the
// flow from a fixed root in every square of a grid, then drawn for the look to read as `strokes()`.

@group(0) @binding(9) var<storage, read_write> traced: array<vec2f>;
@group(0) @binding(10) var<storage, read_write> inked: array<atomic<u32>>;

// src/frame.rs has the same three.
const ROOTS_PER_UNIT = 60.0;
const SEGMENTS = 24u;
const STROKE_LENGTH = 0.15;
// Ink is fixed-point, because only integers have atomics.
const FULL_INK = 65536.0;

fn strokes() -> f32 {
    return f32(atomicLoad(&inked[u32(here.y - frame.inset.y) * frame.lit.x + u32(here.x - frame.inset.x)])) / FULL_INK;
}

fn root_square(line: u32) -> vec2i {
    return frame.first_root + vec2i(vec2(line % frame.roots.x, line / frame.roots.x));
}

// At most one unit long, and shorter near still points, where a direction would flicker.
fn heading(position: vec2f) -> vec2f {
    let velocity = user_flow(position);
    return velocity * inverseSqrt(dot(velocity, velocity) + 0.04);
}

@compute @workgroup_size(16, 8)
fn trace_lines(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= frame.roots) { return; }
    load_params();
    let line = id.y * frame.roots.x + id.x;
    let stride = STROKE_LENGTH / f32(SEGMENTS);
    var position = (vec2f(root_square(line)) + random(root_square(line)).xy) / ROOTS_PER_UNIT;
    for (var point = 0u; point <= SEGMENTS; point++) {
        traced[line * (SEGMENTS + 1u) + point] = position;
        position += stride * heading(position + 0.5 * stride * heading(position));
    }
}

// A thread draws one segment, which fades into the next. Sums of integers do not depend on order.
@compute @workgroup_size(16, 8)
fn draw_lines(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= frame.roots.x * SEGMENTS || id.y >= frame.roots.y { return; }
    load_params();
    let line = id.y * frame.roots.x + id.x / SEGMENTS;
    let segment = id.x % SEGMENTS;
    let point = line * (SEGMENTS + 1u) + segment;
    let start = sample_place(traced[point]) - vec2f(frame.inset);
    let span = (traced[point + 1u] - traced[point]) / frame.pitch;
    let chance = random(root_square(line) + 0x100000);
    let first = user_stroke(chance, f32(segment) / f32(SEGMENTS));
    let last = user_stroke(chance, f32(segment + 1u) / f32(SEGMENTS));

    // A line too thin for the pixels is drawn wider and fainter, which keeps it from crawling.
    let wanted = clamp(0.5 * max(first.y, last.y), 0.0, 0.005) / frame.pitch;
    let radius = max(wanted, 0.7);
    let extent = max(length(span), 1e-3);
    let direction = span / extent;
    let low = max(vec2i(ceil(min(start, start + span) - 1.5 * radius - 0.7)), vec2(0));
    let high = min(vec2i(floor(max(start, start + span) + 1.5 * radius + 0.7)), vec2i(frame.lit) - 1);
    // A flow that returns NaN must not make a thread sweep the whole picture.
    if any(vec2f(high - low) > vec2(0.025 / frame.pitch + 5.0)) { return; }
    for (var y = low.y; y <= high.y; y++) {
        for (var x = low.x; x <= high.x; x++) {
            let offset = vec2f(vec2(x, y)) - start;
            let along = dot(offset, direction);
            let own = smoothstep(-radius, radius, along) - smoothstep(-radius, radius, along - extent);
            let cover = 1.0 - smoothstep(radius - 0.7, radius + 0.7, abs(dot(offset, vec2(direction.y, -direction.x))));
            let ink = own * cover * mix(first.x, last.x, saturate(along / extent)) * wanted / radius;
            if ink > 0.0 { atomicAdd(&inked[u32(y) * frame.lit.x + u32(x)], u32(min(ink, 16.0) * FULL_INK + 0.5)); }
        }
    }
}
