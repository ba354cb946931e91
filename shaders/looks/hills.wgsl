// Six ridges, each the graph of one field from the furthest to the nearest. Field 6 is the mist between them.

// @param height = 1 in 0.3 to 2
// @param mist = 1 in 0 to 2
// @keyframes 1 s, shift 0.0061

fn look(position: vec2f) -> vec3f {
    let y = position.y;
    let vapour = field(6u);
    // The light comes and goes over minutes, so no part of the picture stays as it is.
    let hour = 0.045 * sin(TAU * phase(150.0));
    let from_glow = (on_screen(position) - vec2(0.5 + 0.22 * sin(TAU * phase(1024.0) + 0.9), 0.38)) * vec2(1.9, 2.6);
    let glow = exp(-2.0 * dot(from_glow, from_glow));
    var tone = 0.33 + 0.33 * smoothstep(-0.1, 0.5, y) + 0.27 * glow + (0.07 + 0.1 * glow) * vapour + hour;
    for (var ridge = 0u; ridge < 6u; ridge++) {
        let near = f32(ridge) / 5.0;
        let size = params.height * (0.13 + 0.14 * near);
        let level = y - (0.43 + 0.24 * near + 0.2 * near * near);
        let below = level - size * field(ridge);
        // No ridge is steep enough to need more.
        let edge = 1.1 * pixel_size();
        let crest = (0.58 + 0.17 * glow + hour) * pow(1.0 - 0.9 * near, 1.15);
        let sunk = 0.5 * (below + level) + 0.02 + 0.13 * vapour;
        let veil = params.mist * smoothstep(0.0, 0.12 + 0.12 * near, sunk) * (1.0 + 0.7 * vapour);
        tone = mix(tone, crest + veil * (0.15 + 0.08 * glow), smoothstep(-edge, edge, below));
    }
    return film(oklab_to_linear(soft_palette_oklab(tone)), position);
}
