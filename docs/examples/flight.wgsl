// @param grass = #6a9a48

const SUN = vec3(0.5, 0.2, 0.843);

fn height(place: vec2f) -> f32 {
    return 1.5 * ground(0u, place);
}

fn bounds(distance: f32) -> vec2f {
    return vec2(1.5, 1.0);
}

fn surface(point: vec3f) -> vec3f {
    let slope = 1.5 * ground_slope(0u, point.xz).yz;
    let sunlit = max(dot(normalize(vec3(-slope.x, 1.0, -slope.y)), SUN), 0.0);
    let light = params.grass * (2.5 * sunlit * sky_palette(1.0) + sky_palette(0.4));
    return mix(haze(normalize(point - eye()), SUN), light, in_reach(0u, point.xz) * exp(-0.02 * point.z));
}

fn look(position: vec2f) -> vec3f {
    let land = terrain(position);
    return film(land.rgb + (1.0 - land.a) * sky(camera_ray(position), SUN), position);
}
