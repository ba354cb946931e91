// Making a frame from the key frames before and after it. A key holds light, and in its alpha one
// over the depth. docs/method.md explains the method.

@group(0) @binding(18) var earlier: texture_2d<f32>;
@group(0) @binding(19) var later: texture_2d<f32>;
@group(0) @binding(14) var bilinear: sampler;

// Keys already have the theme's colours.
fn store_finished(place: vec2u, light: vec3f) {
    textureStore(picture, place, quantise(light * frame.brightness, place + frame.origin));
}

fn store_unfinished(place: vec2u, light: vec3f) {
    textureStore(light_out, place, vec4(light * frame.brightness, 1.0));
}

fn blended(place: vec2u) -> vec3f {
    return mix(textureLoad(earlier, place, 0).rgb, textureLoad(later, place, 0).rgb, frame.between.share);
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
// That does what a cubic filter would, with a fifth of the taps.
const TILE = vec2(32, 16);
const TILE_ROWS = 4;
var<workgroup> tile: array<vec4f, TILE.x * TILE.y>;

// In samples.
const CLOSE_ENOUGH = 0.1;
const SHARPENING = 0.5;

// What a key shows at one sample of the frame.
struct Found {
    // With one over its depth.
    light: vec4f,
    // Where that is in the key's texture.
    place: vec2f,
    trust: f32,
}

fn tap(key: texture_2d<f32>, place: vec2f) -> vec4f {
    return textureSampleLevel(key, bilinear, place / vec2f(textureDimensions(key)), 0.0);
}

// The point that is seen at `place` was at `place + parallax * nearness` in a key.
fn parallax_at(place: vec2f, travel: vec2f) -> vec2f {
    return vec2(travel.x, 0.0) - (place - frame.between.centre) * travel.y;
}

// Looks where `guess` says that the point is, and again where the depth there says.
fn find(key: texture_2d<f32>, place: vec2f, parallax: vec2f, guess: f32, depth_row: f32) -> Found {
    let stride = length(parallax);
    let nearest = frame.between.longest_warp / max(stride, 1e-6);
    let start = place - frame.between.key_corner;
    var found = Found(vec4(guess), start, 0.0);
    var miss = 0.0;
    for (var tries = 1; ; tries++) {
        let tried = min(found.light.a, nearest);
        found.place = clamp(start + parallax * tried, vec2(0.5), frame.between.key_size - 0.5);
        found.light = tap(key, found.place + vec2(0.0, depth_row));
        miss = abs(found.light.a - tried) * stride;
        if miss < CLOSE_ENOUGH || tries == 4 { break; }
    }
    // A key has nothing beyond the canvas, so there the other one takes over.
    let on_canvas = place + parallax * found.light.a;
    let inside = min(on_canvas, frame.between.canvas - on_canvas);
    found.trust = clamp(0.25 * min(inside.x, inside.y), 0.001, 1.0) / (1.0 + 16.0 * miss * miss);
    return found;
}

// The variance of the bilinear filter there, along each axis.
fn blur_at(place: vec2f) -> vec2f {
    let t = fract(place - 0.5);
    return t * (1.0 - t);
}

// Tiles are fixed to the canvas, so that every view finds the same points.
fn sample_of(group: vec2u, local: vec2u) -> vec2i {
    return frame.between.first_tile + vec2i(group) * (TILE - 2) - 1 + vec2i(local) * vec2(1, TILE_ROWS);
}

fn tile_index(local: vec2u, row: i32) -> i32 {
    return i32(local.x) + TILE.x * (i32(local.y) * TILE_ROWS + row);
}

// Fills one thread's rows of the tile, and returns their blur across and down.
fn warp_rows(top: vec2i, local: vec2u, is_draft: bool) -> mat2x4f {
    // A draft needs its alpha, so its depth is a second layer.
    let depth_row = select(0.0, frame.between.key_size.y, is_draft);
    var blur: mat2x4f;
    var guess = 0.0;
    for (var row = 0; ; row++) {
        let place = vec2f(top + vec2(0, row)) + 0.5;
        let back = parallax_at(place, frame.between.travel.xy);
        let ahead = parallax_at(place, frame.between.travel.zw);
        let a = find(earlier, place, back, guess, depth_row);
        let b = find(later, place, ahead, a.light.a, depth_row);
        // If the keys show different surfaces, the nearer one hides the other.
        let apart = (a.light.a - b.light.a) * length(back - ahead);
        let hidden = max(vec2(-apart, apart) * vec2(b.trust, a.trust) - 0.5, vec2(0.0));
        let weights = vec2(1.0 - frame.between.share, frame.between.share) * vec2(a.trust, b.trust) / (1.0 + hidden * hidden);
        let share = weights.y / (weights.x + weights.y);
        var light = mix(a.light, b.light, share);
        guess = light.a;
        if is_draft { light = mix(tap(earlier, a.place), tap(later, b.place), share); }
        tile[tile_index(local, row)] = light;
        let own = mix(blur_at(a.place), blur_at(b.place), share);
        blur = mat2x4f(vec4(blur[0].yzw, own.x), vec4(blur[1].yzw, own.y));
        if row == TILE_ROWS - 1 { break; }
    }
    return blur;
}

// The place in the result, which is beyond its size for the tile's border.
fn place_of(top: vec2i, local: vec2u, row: i32) -> vec2u {
    let in_tile = vec2(i32(local.x), i32(local.y) * TILE_ROWS + row);
    let is_inner = all(in_tile > vec2(0)) && all(in_tile < TILE - 1);
    return select(frame.between.size, vec2u(top + vec2(0, row) - frame.between.first), is_inner);
}

fn sharpened(local: vec2u, row: i32, blur: mat2x4f) -> vec4f {
    let index = tile_index(local, row);
    let middle = tile[index];
    let across = 2.0 * middle - tile[index - 1] - tile[index + 1];
    let down = 2.0 * middle - tile[index - TILE.x] - tile[index + TILE.x];
    return middle + SHARPENING * (blur[0][row] * across + blur[1][row] * down);
}

fn in_range(light: vec4f) -> vec3f {
    return clamp(light.rgb, vec3(0.0), vec3(frame.headroom));
}

@compute @workgroup_size(TILE.x, TILE.y / TILE_ROWS)
fn warp_into_picture(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let top = sample_of(group.xy, local.xy);
    let blur = warp_rows(top, local.xy, false);
    workgroupBarrier();
    for (var row = 0; ; row++) {
        let place = place_of(top, local.xy, row);
        if all(place < frame.between.size) { store_finished(place, in_range(sharpened(local.xy, row, blur))); }
        if row == TILE_ROWS - 1 { break; }
    }
}

@compute @workgroup_size(TILE.x, TILE.y / TILE_ROWS)
fn warp_into_light(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let top = sample_of(group.xy, local.xy);
    let blur = warp_rows(top, local.xy, false);
    workgroupBarrier();
    for (var row = 0; ; row++) {
        let place = place_of(top, local.xy, row);
        if all(place < frame.between.size) { store_unfinished(place, in_range(sharpened(local.xy, row, blur))); }
        if row == TILE_ROWS - 1 { break; }
    }
}

@compute @workgroup_size(TILE.x, TILE.y / TILE_ROWS)
fn warp_into_draft(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let top = sample_of(group.xy, local.xy);
    let blur = warp_rows(top, local.xy, true);
    workgroupBarrier();
    for (var row = 0; ; row++) {
        let place = place_of(top, local.xy, row);
        if all(place < frame.between.size) { textureStore(light_out, place, sharpened(local.xy, row, blur)); }
        if row == TILE_ROWS - 1 { break; }
    }
}
