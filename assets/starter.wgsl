// @param bands = 5 in 0 to 20
// @param relief = 0.25 in 0 to 1

fn look(position: vec2f) -> vec3f {
    // Field 2 is bent by the other two. Try 0u, which is not.
    let height = field(2u);

    // Ripples that creep down its slopes.
    let wave = TAU * (params.bands * height + phase(20.0));
    let colour = palette(0.55 + height + 0.04 * sin(wave));

    // Light from the top left.
    let normal = normalize(vec3(-params.relief * cos(wave) * slope(2u), 1.0));
    let lit = max(dot(normal, normalize(vec3(-0.5, -0.6, 0.6))), 0.0);
    return film(colour * (0.25 + 1.3 * lit * lit), position);
}
