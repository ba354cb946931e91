// The last field's -1 to 1, through the palette. An index past the last field reads the last.
// @keyframes never

fn look(position: vec2f) -> vec3f {
    return palette(0.5 + 0.5 * field(7u));
}
