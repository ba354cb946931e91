// Rings that travel down the slopes of field 0, lit from the top left.

// @param rings = 9 in 1 to 30
// @param relief = 0.3 in 0 to 1

fn look(position: vec2f) -> vec3f {
    let wave = TAU * (params.rings * field(0u) + phase(8.0));
    let normal = normalize(vec3(-params.relief * cos(wave) * slope(0u), 1.0));
    let lit = max(dot(normal, normalize(vec3(-0.5, -0.6, 0.6))), 0.0);
    return film(palette(0.55 + field(0u)) * (0.15 + 1.4 * lit * lit), position);
}
