// For a look that has a draft of its own.

const DRAFT_LAYERS = 1u;
const DRAFT_KEEPS_DEPTH = true;

fn draft_at(position: vec2f, layer: u32) -> vec4f {
    return user_draft(position);
}

fn draft_tap(place: vec2f) -> vec4f {
    return textureSampleLevel(draft_in, repeating, place / vec2f(textureDimensions(draft_in)), 0.0);
}

// Catmull-Rom from five bilinear taps, as in finish.wgsl.
fn drafted() -> vec4f {
    let place = place_in_draft();
    if frame.is_key != 0u {
        // The nearest of four, so that all of a soft edge moves with the thing that it belongs to.
        let four = textureGather(3, draft_in, repeating, place / vec2f(textureDimensions(draft_in)) + vec2(0.0, 0.5));
        nearness = max(max(four.x, four.y), max(four.z, four.w));
    }
    let t = fract(place - 0.5);
    let bend = 0.5 * t * (1.0 - t);
    let middle = draft_tap(place);
    let across = 2.0 * middle - draft_tap(place - vec2(1.0, 0.0)) - draft_tap(place + vec2(1.0, 0.0));
    let down = 2.0 * middle - draft_tap(place - vec2(0.0, 1.0)) - draft_tap(place + vec2(0.0, 1.0));
    return middle + bend.x * across + bend.y * down;
}
