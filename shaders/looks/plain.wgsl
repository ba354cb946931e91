// The last field's -1 to 1, through the palette.

fn look(position: vec2f) -> vec3f {
    return palette(0.5 + 0.5 * field(field_count() - 1u));
}
