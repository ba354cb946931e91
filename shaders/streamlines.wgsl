// The passes of a look that calls `strokes()`. Each frame, a line is traced along the
// flow from a fixed root in every square of a grid, then drawn for the look to read as `strokes()`.

@group(0) @binding(9) var<storage, read_write> traced: array<vec2f>;
@group(0) @binding(10) var<storage, read_write> ink_out: array<atomic<u32>>;
// The same, once it is drawn.
@group(0) @binding(11) var<storage, read> ink_in: array<u32>;

// src/frame/mod.rs has the same three.
const ROOTS_PER_UNIT = 60.0;
const SEGMENTS = 24u;
const STROKE_LENGTH = 0.15;
// Ink is fixed-point, because only integers have atomics.
const FULL_INK = 65536.0;

fn strokes() -> f32 {
    return f32(ink_in[u32(here.y - frame.inset.y) * frame.lit.x + u32(here.x - frame.inset.x)]) / FULL_INK;
}

fn root_square(line: u32) -> vec2i {
    return frame.first_root + vec2i(vec2(line % frame.roots.x, line / frame.roots.x));
}

// At most one unit long, and shorter near still points, where a direction would flicker.
fn heading(position: vec2f) -> vec2f {
    let velocity = user_flow(position);
    return velocity * inverseSqrt(dot(velocity, velocity) + 0.04);
}

@compute @workgroup_size(32, 4)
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

// Each segment fades into the next. Sums of integers do not depend on order. A segment's threads take
// turns along it, so that they add to neighbouring pixels, which a GPU does in one go.
@compute @workgroup_size(32, 4)
fn draw_lines(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x / frame.pens;
    if index >= frame.roots.x * SEGMENTS || id.y >= frame.roots.y { return; }
    load_params();
    let line = id.y * frame.roots.x + index / SEGMENTS;
    let segment = index % SEGMENTS;
    let point = line * (SEGMENTS + 1u) + segment;
    let start = sample_place(traced[point]) - vec2f(frame.inset);
    let span = (traced[point + 1u] - traced[point]) / frame.pitch;
    let last_sample = vec2f(frame.lit - 1u);
    // A flow that returns NaN must not make a thread sweep the whole picture.
    let most = 0.015 / frame.pitch + 2.0;
    if !(all(abs(span) < vec2(most)) && all(start > vec2(-most)) && all(start < last_sample + most)) { return; }
    let chance = random(root_square(line) + 0x100000);
    let first = user_stroke(chance, f32(segment) / f32(SEGMENTS));
    let last = user_stroke(chance, f32(segment + 1u) / f32(SEGMENTS));

    // A line too thin for the pixels is drawn wider and fainter, which keeps it from crawling.
    let wanted = clamp(0.5 * max(first.y, last.y), 0.0, 0.005) / frame.pitch;
    let radius = max(wanted, 0.7);
    let extent = length(span);
    if extent < 1e-3 { return; }

    // From here on, x is the axis that the segment is nearer to. Each step along it crosses the line once.
    let is_steep = abs(span.y) > abs(span.x);
    let origin = select(start, start.yx, is_steep);
    let direction = select(span, span.yx, is_steep) / extent;
    let limit = select(last_sample, last_sample.yx, is_steep);
    let strides = select(vec2(1u, frame.lit.x), vec2(frame.lit.x, 1u), is_steep);
    let overhang = radius * abs(direction.x) + (radius + 0.7) * abs(direction.y);
    let half_width = (radius + 0.7) / abs(direction.x);
    let begin = max(ceil(origin.x + min(direction.x * extent, 0.0) - overhang), 0.0);
    let end = min(origin.x + max(direction.x * extent, 0.0) + overhang, limit.x);
    let inks = vec2(first.x, last.x) * (wanted / radius * FULL_INK);
    let scales = 1.0 / vec3(2.0 * radius, extent, direction.x);
    var x = begin + f32(id.x % frame.pens);
    if x > end { return; }
    loop {
        let middle = origin.y + (x - origin.x) * direction.y * scales.z;
        let bottom = min(middle + half_width, limit.y);
        var y = max(ceil(middle - half_width), 0.0);
        loop {
            let along = dot(vec2(x, y) - origin, direction);
            let own = smoothstep(0.0, 1.0, along * scales.x + 0.5) - smoothstep(0.0, 1.0, (along - extent) * scales.x + 0.5);
            let cover = smoothstep(0.0, 1.0, (radius - abs((y - middle) * direction.x)) * (1.0 / 1.4) + 0.5);
            let ink = min(own * cover * mix(inks.x, inks.y, saturate(along * scales.y)), 16.0 * FULL_INK);
            if ink >= 0.5 && y <= bottom { atomicAdd(&ink_out[u32(i32(x)) * strides.x + u32(i32(y)) * strides.y], u32(i32(ink + 0.5))); }
            y += 1.0;
            if !(y <= bottom) { break; }
        }
        x += f32(frame.pens);
        if !(x <= end) { break; }
    }
}
