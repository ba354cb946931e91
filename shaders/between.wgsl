// Making a frame from the key frames before and after it. A key holds colour encoded as sRGB, and
// in its alpha one over the depth. docs/method.md explains the method.

// What changes from frame to frame. A flat scene reads only `share`. src/render/between.rs fills it in.
// src/render/program.rs declares `between`, in the way that suits the device.
struct Between {
    // Each of these has two numbers for the earlier key and two for the later. The camera's way from there, across the
    // picture as seen at a depth of 1, and forward.
    aside: vec4f,
    forward: vec4f,
    // How its turn moves a point that is far away: for each sample across and down from the centre, at the centre, and
    // the perspective's divisor for each sample.
    turn_across: vec4f,
    turn_down: vec4f,
    turn_shift: vec4f,
    turn_divisor: vec4f,
    // The later key's.
    share: f32,
    // Anything nearer is warped as if it were this near, so that no warp reaches beyond a view's keys.
    nearest: f32,
    // For all samples alike.
    softening: f32,
}

@group(0) @binding(18) var earlier: texture_2d<f32>;
@group(0) @binding(19) var later: texture_2d<f32>;
@group(0) @binding(14) var bilinear: sampler;

// Keys already have the theme's colours.
fn store_finished(place: vec2u, colour: vec3f) {
    var encoded = colour;
    if frame.brightness != 1.0 { encoded = encode_srgb(decode_srgb(max(colour, vec3(0.0))) * frame.brightness); }
    textureStore(picture, place, dither(saturate(encoded), place + frame.origin));
}

fn store_unfinished(place: vec2u, colour: vec3f) {
    let light = min(decode_srgb(max(colour, vec3(0.0))), vec3(frame.headroom));
    textureStore(light_out, place, vec4(light * frame.brightness, 1.0));
}

fn blended(place: vec2u) -> vec3f {
    return mix(textureLoad(earlier, place, 0).rgb, textureLoad(later, place, 0).rgb, between.share);
}

@compute @workgroup_size(32, 4)
fn blend_into_picture(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_finished(id.xy, blended(id.xy)); }
}

@compute @workgroup_size(32, 4)
fn blend_into_light(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < frame.size) { store_unfinished(id.xy, blended(id.xy)); }
}

// A workgroup warps a tile with one bilinear tap of each key, and then sharpens all but its border.
// That does what a cubic filter would, with a fifth of the taps. A thread has four rows of one column.
const TILE = vec2(32u, 16u);
var<workgroup> tile: array<vec4f, TILE.x * TILE.y>;

// A wrong guess of a point's depth misplaces it in the keys. Beyond so many samples, the guess is corrected.
const CORRECTION_THRESHOLD = 0.6;
// Beyond so many, a volume is searched along the ray, and in terrain the point is taken to be at a ridge.
const SEARCH_THRESHOLD = 1.2;
const SEARCH_STEPS = 5;
// The search starts and ends this share beyond the depths that were seen.
const SEARCH_MARGIN = 0.15;
// In samples, from key to key.
const HIGHEST_RISE = 16.0;
// How much a sample at an edge is smoothed for each unit by which the two keys' colours differ there.
const SMOOTHING_GAIN = 8.0;
// In samples: the width over which a key fades out towards the canvas's edge.
const EDGE_FADE = 24.0;
// 0.5 would undo the bilinear blur of broad detail. Fine detail needs more.
const SHARPENING = 0.8;
// A key that has hardly moved needs no filtering, and is softened to be as sharp as the frames between keys.
const SOFTENING = 0.03;

// A draft needs its alpha, so its depth is in a second layer, below the first.
fn in_texture(place: vec2f, is_draft: bool, layer: f32) -> vec2f {
    var in_key = place - frame.warp.key_corner;
    if is_draft { in_key.y = clamp(in_key.y, 0.5, frame.warp.key_size.y - 0.6) + layer * frame.warp.key_size.y; }
    return in_key / (frame.warp.key_size * vec2(1.0, 1.0 + f32(is_draft)));
}

fn tap(key: texture_2d<f32>, place: vec2f, is_draft: bool, layer: f32) -> vec4f {
    return textureSampleLevel(key, bilinear, in_texture(place, is_draft, layer), 0.0);
}

// A sample of the frame. Its point is at `far + parallax * nearness` in the earlier key (xy) and in the later (zw).
struct Ray {
    far: vec4f,
    parallax: vec4f,
    // How far apart those are, for a nearness of 1.
    stride: f32,
    is_draft: bool,
}

// How far the camera's turn moves a sample in each key.
fn turned(place: vec2f) -> vec4f {
    let off = place - frame.warp.centre;
    let divisor = vec2(dot(off, between.turn_divisor.xy), dot(off, between.turn_divisor.zw)).xxyy;
    return (between.turn_across * off.x + between.turn_down * off.y + between.turn_shift - off.xyxy * divisor) / (1.0 + divisor);
}

// `shift` is the part of its way to each key that does not depend on its depth.
fn ray_at(place: vec2f, shift: vec4f, is_draft: bool) -> Ray {
    let far = place.xyxy + shift;
    let parallax = between.aside - (far - frame.warp.centre.xyxy) * between.forward;
    let apart = abs(parallax.xy - parallax.zw);
    return Ray(far, parallax, max(apart.x, apart.y), is_draft);
}

fn in_each_key(ray: Ray, nearness: vec2f) -> vec4f {
    return ray.far + ray.parallax * min(nearness, vec2(between.nearest)).xxyy;
}

fn in_keys(ray: Ray, nearness: f32) -> vec4f {
    return in_each_key(ray, vec2(nearness));
}

// How far each of the two places is from the canvas's edge. A key has nothing beyond that.
fn inside_canvas(places: vec4f) -> vec2f {
    let half = 0.5 * frame.warp.canvas.xyxy;
    let inside = half - abs(places - half);
    return min(inside.xz, inside.yw);
}

// One value for each key. That of a key which has nothing there is replaced by the other's.
fn where_known(values: vec2f, places: vec4f) -> vec2f {
    return select(values.yx, values, inside_canvas(places) > vec2(0.0));
}

// Among the texels that a tap there would mix: the largest nearness in each key, and the smallest in either.
fn nearness_round(ray: Ray, nearness: f32) -> vec3f {
    let places = in_keys(ray, nearness);
    let a = textureGather(3, earlier, bilinear, in_texture(places.xy, ray.is_draft, 1.0));
    let b = textureGather(3, later, bilinear, in_texture(places.zw, ray.is_draft, 1.0));
    let most = max(vec4(a.xy, b.xy), vec4(a.zw, b.zw));
    let least = min(vec4(a.xy, b.xy), vec4(a.zw, b.zw));
    let furthest = where_known(min(least.xz, least.yw), places);
    return vec3(where_known(max(most.xz, most.yw), places), min(furthest.x, furthest.y));
}

// Near an edge, chooses between the surface in front and the one behind. Returns its nearness, and how far each
// key can be trusted. The smoothed pixels of an edge move with the surface in front, so the edge stays smooth.
fn resolve_edge(ray: Ray, guess: f32) -> vec3f {
    let here = nearness_round(ray, guess);
    let front = max(here.x, here.y);
    var there = nearness_round(ray, front);
    let back = min(here.z, there.z);
    var nearness = 0.5 * (there.x + there.y);
    if min(there.x, there.y) < 0.5 * (front + back) {
        there = nearness_round(ray, back);
        nearness = min(there.x, there.y);
    }
    // Where a key has something nearer, that hides the point.
    let miss = max(there.xy - nearness, vec2(0.0)) * ray.stride;
    return vec3(nearness, 1.0 / (1.0 + 4.0 * miss * miss));
}

// A volume's depth has ramps where terrain has steps. This follows the ray from front to back in each key, and
// returns the nearness at which it meets something there.
fn search_volume(ray: Ray, front: f32, back: f32) -> vec2f {
    let step = (front - back) / f32(SEARCH_STEPS);
    var nearness = vec2(front);
    var is_open = vec2(true);
    for (var count = 0; count <= SEARCH_STEPS + 1; count++) {
        let places = in_each_key(ray, nearness);
        let seen = vec2(tap(earlier, places.xy, ray.is_draft, 1.0).a, tap(later, places.zw, ray.is_draft, 1.0).a);
        is_open = select(vec2(false), (nearness - seen) * ray.stride > vec2(0.5), is_open);
        if !any(is_open) { break; }
        nearness = select(nearness, max(seen, nearness - step), is_open);
    }
    return nearness;
}

// A GPU's own filter rounds its result to a half float, which is too coarse to compare two keys by.
fn exact_nearness(key: texture_2d<f32>, place: vec2f) -> f32 {
    let corner = floor(place + 0.5);
    let four = textureGather(3, key, bilinear, in_texture(corner, false, 1.0));
    let rows = mix(four.wx, four.zy, place.x + 0.5 - corner.x);
    return mix(rows.x, rows.y, place.y + 0.5 - corner.y);
}

// By how many samples a wave has risen from key to key, round the four samples from `top` down. A point of it keeps its
// depth as it rises, so this is the change in nearness over the rate at which that grows down the picture.
fn wave_rise(top: vec2f, turn: vec4f, guess: f32) -> f32 {
    if frame.warp.has_waves == 0u || guess <= 0.0 { return 0.0; }
    // At the bottom of the canvas it is measured higher up, where both keys have it.
    let place = vec2(top.x, min(top.y, frame.warp.canvas.y - 12.0));
    let upper = in_keys(ray_at(place - vec2(0.0, 0.5), turn, false), guess);
    let lower = upper + vec4(0.0, 4.0, 0.0, 4.0);
    let a = vec2(exact_nearness(earlier, upper.xy), exact_nearness(earlier, lower.xy));
    let b = vec2(exact_nearness(later, upper.zw), exact_nearness(later, lower.zw));
    let without_rise = a / max(1.0 - (between.forward.x - between.forward.z) * a, vec2(0.5));
    let rate = max(max(a.y - a.x, b.y - b.x) / 4.0, 1e-4 * guess);
    let found = clamp((b - without_rise) / rate, vec2(-HIGHEST_RISE), vec2(HIGHEST_RISE));
    // The two differ much only at the edge of a crest, where the depth jumps and the smaller is the safer.
    let smaller = clamp(0.0, min(found.x, found.y), max(found.x, found.y));
    let rise = mix(0.5 * (found.x + found.y), smaller, saturate(abs(found.x - found.y) - 0.6));
    return select(0.0, rise, all(inside_canvas(upper) > vec2(0.0)));
}

struct Warped {
    colour: vec4f,
    // Along each axis.
    sharpening: vec2f,
    nearness: f32,
}

fn warp(place: vec2f, guess: f32, shift: vec4f, is_draft: bool) -> Warped {
    let ray = ray_at(place, shift, is_draft);
    var places = in_keys(ray, guess);
    var a = tap(earlier, places.xy, is_draft, 1.0);
    var b = tap(later, places.zw, is_draft, 1.0);
    let seen = where_known(vec2(a.a, b.a), places);
    let miss = max(abs(seen.x - guess), abs(seen.y - guess)) * ray.stride;
    var found = vec3(mix(seen.x, seen.y, between.share), 1.0, 1.0);
    // At 1, the sample becomes the mean of its neighbours.
    var smoothing = 0.0;
    if miss > CORRECTION_THRESHOLD {
        if frame.warp.has_edges != 0u { found = resolve_edge(ray, guess); }
        places = in_keys(ray, found.x);
        if frame.warp.has_edges == 0u && miss > SEARCH_THRESHOLD {
            let met = search_volume(ray, (1.0 + SEARCH_MARGIN) * max(guess, max(seen.x, seen.y)), (1.0 - SEARCH_MARGIN) * min(guess, min(seen.x, seen.y)));
            // Both keys see what is in front. So where only one meets something nearer, that merely hides the point.
            let hidden = (met - min(met.x, met.y)) * ray.stride;
            found = vec3(min(met.x, met.y), 1.0 / (1.0 + 0.25 * hidden * hidden));
            places = in_each_key(ray, met);
        }
        a = tap(earlier, places.xy, is_draft, 1.0);
        b = tap(later, places.zw, is_draft, 1.0);
        // The pixels of an edge carry some of what lay behind it, which may have been another colour in each key.
        // A volume has no sharp edges, so there the search's own seams are softened too.
        let least = select(0.0, 0.8, frame.warp.has_edges == 0u);
        if !is_draft && miss > SEARCH_THRESHOLD { smoothing = clamp(SMOOTHING_GAIN * min(found.y, found.z) * distance(a.rgb, b.rgb) - 0.3, least, 1.0); }
    }
    if is_draft {
        a = tap(earlier, places.xy, true, 0.0);
        b = tap(later, places.zw, true, 0.0);
    }
    let shares = vec2(1.0 - between.share, between.share);
    let weights = shares * found.yz * clamp(inside_canvas(places) / EDGE_FADE, vec2(1e-4), vec2(1.0));
    let share = weights.y / (weights.x + weights.y);
    // The variance of each bilinear tap.
    let t = fract(places - 0.5);
    let blur = t - t * t;
    let apart = abs(places.xy - places.zw);
    let moved = max(apart.x, apart.y);
    let softening = SOFTENING * saturate(moved) * saturate(1.0 - 2.0 * moved * min(shares.x, shares.y));
    let sharpening = SHARPENING * mix(blur.xy, blur.zw, share) - softening - between.softening;
    return Warped(mix(a, b, share), mix(sharpening, vec2(-0.25), smoothing * saturate(8.0 * shares.x * shares.y)), found.x);
}

fn sharpened(middle: Warped, index: u32, above: vec4f, below: vec4f) -> vec4f {
    let twice = 2.0 * middle.colour;
    let beside = tile[(index - 1u) % (TILE.x * TILE.y)] + tile[(index + 1u) % (TILE.x * TILE.y)];
    return middle.colour + middle.sharpening.x * (twice - beside) + middle.sharpening.y * (twice - above - below);
}

// One thread's samples, with their places in the result. A place on the tile's border is beyond its size.
struct Column {
    colours: mat4x4f,
    x: u32,
    y: vec4u,
}

fn warp_column(group: vec2u, local: vec2u, is_draft: bool) -> Column {
    // Tiles are fixed to the canvas, so that every view makes the same guesses.
    let top = frame.warp.first_tile + vec2i(group * (TILE - 2u) + local * vec2(1u, 4u)) - 1;
    let place = vec2f(top) + 0.5;
    // The turn is so small that one value does for all four samples.
    let turn = turned(place + vec2(0.0, 1.5));
    // Guesses go upward, from further down, where the land is nearer. They would otherwise miss the tip of a near peak.
    let ray = ray_at(place, turn, is_draft);
    let below = in_keys(ray, tap(earlier, ray.far.xy + vec2(0.0, 12.0), is_draft, 1.0).a).xy;
    let guess = tap(earlier, below + vec2(0.0, 4.0), is_draft, 1.0).a;
    let shift = turn + wave_rise(place, turn, guess) * vec4(0.0, between.share, 0.0, between.share - 1.0);
    let fourth = warp(place + vec2(0.0, 3.0), guess, shift, is_draft);
    let third = warp(place + vec2(0.0, 2.0), fourth.nearness, shift, is_draft);
    let second = warp(place + vec2(0.0, 1.0), third.nearness, shift, is_draft);
    let first = warp(place, second.nearness, shift, is_draft);
    let index = local.x + 4u * TILE.x * local.y + TILE.x * vec4(0u, 1u, 2u, 3u);
    tile[index.x] = first.colour;
    tile[index.y] = second.colour;
    tile[index.z] = third.colour;
    tile[index.w] = fourth.colour;
    workgroupBarrier();
    let colours = mat4x4f(
        sharpened(first, index.x, tile[(index.x - TILE.x) % (TILE.x * TILE.y)], second.colour),
        sharpened(second, index.y, first.colour, third.colour),
        sharpened(third, index.z, second.colour, fourth.colour),
        sharpened(fourth, index.w, third.colour, tile[(index.w + TILE.x) % (TILE.x * TILE.y)]),
    );
    let start = vec2u(top - frame.warp.first);
    let x = select(frame.warp.size.x, start.x, local.x - 1u < TILE.x - 2u);
    let rows = vec4(0u, 1u, 2u, 3u);
    return Column(colours, x, select(vec4(frame.warp.size.y), start.y + rows, 4u * local.y + rows - 1u < vec4(TILE.y - 2u)));
}

fn is_wanted(column: Column, row: u32) -> bool {
    return all(vec2(column.x, column.y[row]) < frame.warp.size);
}

@compute @workgroup_size(TILE.x, TILE.y / 4u)
fn warp_into_picture(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let column = warp_column(group.xy, local.xy, false);
    for (var row = 0u; row < 4u; row++) {
        if is_wanted(column, row) { store_finished(vec2(column.x, column.y[row]), column.colours[row].rgb); }
    }
}

@compute @workgroup_size(TILE.x, TILE.y / 4u)
fn warp_into_light(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let column = warp_column(group.xy, local.xy, false);
    for (var row = 0u; row < 4u; row++) {
        if is_wanted(column, row) { store_unfinished(vec2(column.x, column.y[row]), column.colours[row].rgb); }
    }
}

@compute @workgroup_size(TILE.x, TILE.y / 4u)
fn warp_into_draft(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let column = warp_column(group.xy, local.xy, true);
    for (var row = 0u; row < 4u; row++) {
        if is_wanted(column, row) { textureStore(light_out, vec2(column.x, column.y[row]), column.colours[row]); }
    }
}
