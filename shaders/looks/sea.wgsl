// Open water. Fields 0 to 2 are waves from the longest to the shortest, each with a course of its own.
// With `cross_waves`, fields 3 and 4 are two more, between those in length.

// @param swell = 1 in 0.2 to 1.3 - How tall the waves are.
// @param foam = 0.5 in 0 to 1 - How much foam the crests have.
// @param cross_waves = 0 in 0 to 1 - How tall the waves from other directions are.
// @param water = #0c7080 - The colour of the water.
// @keyframes 0.16 s, shift 0.019, wind -0.1, waves

const SIZES = vec3(0.8, 0.24, 0.06);
const CROSS_SIZES = vec2(0.42, 0.12);
// Crests are this much sharper than troughs.
const PEAK = 1.3;

fn sun() -> vec3f {
    if has_sky() { return to_light(); }
    return normalize(vec3(0.42 * view_width() * cos(TAU * phase(610.0) + 0.7), 0.075 + 0.025 * sin(TAU * phase(250.0)), 1.0));
}

fn sizes(place: vec2f) -> vec3f {
    return SIZES * params.swell * min(straight_eye().y / 3.0, 1.0) * vec3(in_reach(0u, place), in_reach(1u, place), in_reach(2u, place));
}

fn cross_size(index: u32, place: vec2f) -> f32 {
    return select(CROSS_SIZES.x, CROSS_SIZES.y, index == 4u) * params.cross_waves * params.swell * min(straight_eye().y / 3.0, 1.0) * in_reach(index, place);
}

fn wave_height(index: u32, place: vec2f) -> f32 {
    return exp(PEAK * ground(index, place)) - 1.0;
}

fn height(place: vec2f) -> f32 {
    let size = sizes(place);
    var sum = size.x * wave_height(0u, place) + size.y * wave_height(1u, place);
    if params.cross_waves <= 0.0 { return (sum + size.z * wave_height(2u, place)) / PEAK; }
    // Among so many waves the shortest change no outline, and show only in the shading.
    sum += cross_size(3u, place) * wave_height(3u, place);
    if in_reach(4u, place) > 0.0 { sum += cross_size(4u, place) * wave_height(4u, place); }
    return sum / PEAK;
}

fn bounds(distance: f32) -> vec2f {
    return params.swell * vec2(1.9 + 0.4 * params.cross_waves, 0.7 / (1.0 + 0.025 * distance) + 0.07 * params.cross_waves);
}

// The slope, and the variance of the slopes that are too small to see from here.
fn ripples(point: vec3f, blur: f32) -> vec3f {
    var sum = vec3(0.0);
    var frequency = 4.6;
    var wind = vec3(0.05, 0.05, -0.1);
    for (var octave = 0; octave < 4; octave++) {
        // Cross waves make brighter glints, which would flicker if they were as fine.
        let kept = saturate(1.4 - (2.4 + 0.8 * params.cross_waves) * frequency * blur);
        if kept <= 0.0 { return sum + vec3(0.0, 0.0, 0.0008 * f32(4 - octave)); }
        let ripple = moving_noise(stretched(vec3(point.x, 0.0, point.z), 0.6), frequency, wind);
        sum += vec3((0.058 + 0.012 * params.cross_waves) * kept * (1.0 + ripple.x) * vec2(0.7 * ripple.y, ripple.w), 0.0008 * (1.0 - kept * kept));
        frequency *= 2.2;
        wind *= vec3(-0.7, 0.6, 0.7 + 0.3 * params.cross_waves);
    }
    return sum;
}

// Solid on a breaking crest, and lace round it.
fn foam(point: vec3f, crest: f32, blur: f32) -> f32 {
    let amount = crest - 0.53 + 0.7 * params.foam;
    if amount <= 0.0 { return 0.0; }
    let flat = stretched(vec3(point.x, 0.0, point.z), 1.4);
    let broad = moving_noise(flat, 1.6, vec3(0.0, 0.03, -0.06));
    let fine = moving_noise(flat + 0.07 * broad.wzy, 5.0, vec3(0.0, 0.02, -0.06));
    let froth = moving_noise(flat, 12.0, vec3(0.0, 0.01, -0.06)).x * saturate(1.5 - 28.0 * blur)
        + moving_noise(flat, 30.0, vec3(0.0, 0.01, -0.06)).x * saturate(1.5 - 70.0 * blur);
    let lace = 0.7 * abs(broad.x) + mix(0.25, abs(fine.x), saturate(1.5 - 10.0 * blur)) + 0.4 * froth;
    return smoothstep(-0.25, 1.0, 2.6 * amount - lace) * smoothstep(0.0, 0.2, amount);
}

fn surface(point: vec3f) -> vec3f {
    let to_sun = sun();
    let distance = length(point - eye());
    let ray = (point - eye()) / distance;
    let waves = mat3x3f(ground_slope(0u, point.xz), ground_slope(1u, point.xz), ground_slope(2u, point.xz));
    let values = vec3(waves[0].x, waves[1].x, waves[2].x);
    let toward = -normalize(ray.xz);
    // A pixel covers far more of the water along the view than across it, most of all on the back of a wave.
    let broad = distance * pixel_angle() / sqrt(0.003 - ray.y);
    let kept = sizes(point.xz) * saturate(1.5 - broad * vec3(0.7, 2.0, 5.5));
    var swell = (waves * (kept * exp(PEAK * values))).yz;
    for (var index = 3u; index < 5u && params.cross_waves > 0.0; index++) {
        let wave = ground_slope(index, point.xz);
        swell += cross_size(index, point.xz) * saturate(1.5 - broad * select(1.1, 3.2, index == 4u)) * exp(PEAK * wave.x) * wave.yz;
    }
    // Among cross waves, the shortest are only shading, and fade out as ripples do.
    let chop = params.cross_waves * kept.z * exp(PEAK * values.z) * waves[2].yz;
    // Cross waves' bright glints would draw a dotted line where the eye grazes a crest, so there the ripples fade further.
    let blur = 0.5 * distance * pixel_angle() / max(-ray.y - dot(swell - chop, toward), 0.025 - 0.02 * params.cross_waves);
    let gusts = 1.0 + 0.9 * moving_noise(stretched(vec3(point.x, 0.0, point.z), 0.5), 0.06, vec3(0.1, 0.1, -0.2)).x;
    let small = ripples(point, blur) * vec3(gusts, gusts, gusts * gusts);
    let slope = swell - chop * saturate(9.0 * blur - 0.4) + small.xy;
    let lost = 1.0 - kept * kept / (SIZES * SIZES * params.swell * params.swell);
    let roughness = select(0.0003, 0.002, has_sky()) + small.z + gusts * dot(lost, vec3(0.003, 0.003, 0.002));
    // A pixel on a far crest also covers the water below it, which faces us more; so do the ripples that are in view.
    let facing = -ray.y - dot(slope, toward);
    let unseen = 1.0 / (1.0 / (0.22 * distance * pixel_angle()) + 150.0) + 0.3 * roughness
        + params.cross_waves * dot(lost, vec3(0.004, 0.006, 0.002));
    let seen = slope - toward * (sqrt(facing * facing + unseen) - facing);
    let normal = normalize(vec3(-seen.x, 1.0, -seen.y));

    let bounce = reflect(ray, normal);
    let glancing = 1.0 - saturate(-dot(ray, normal));
    let mirror = 0.035 + 0.95 * glancing * glancing * glancing * glancing * glancing;
    let sunlight = select(sky_palette(0.9) * sky_palette(1.0), 0.6 * light_hardness() * direct_light(), has_sky());
    let between = to_sun - ray;
    let tilt = between.xz / between.y + seen;
    let spread = vec2(2.5 * roughness, 2.0 * roughness + unseen);
    let glitter = 0.04 * exp(-dot(tilt, tilt / spread)) * inverseSqrt(spread.x * spread.y);
    // A sharp image of the bright horizon would be lines finer than a pixel.
    let mirrored = haze(vec3(bounce.x, length(vec2(max(bounce.y, 0.0), 0.03 + sqrt(unseen))), bounce.z), to_sun) + sunlight * glitter;

    let through = saturate(0.35 + 0.8 * point.y) * saturate(0.25 + 2.5 * slope.y) * (0.25 + exp(-3.0 * dot(between, between)));
    let froth = 0.85 * foam(point, dot(values, vec3(0.5, 0.62, 0.3)), blur) * in_reach(1u, point.xz);
    if has_sky() {
        let direct = direct_light() * (0.45 + 0.55 * cloud_shadow(point));
        let skylight = sky_light(vec3(0.0, 1.0, 0.0));
        let deep = (params.water * vec3(0.5, 0.55, 1.0) + 0.02) * (0.44 * skylight + (0.035 + 0.06 * to_sun.y) * direct);
        // It stands for the lit clouds, and the glow round the sun or the moon.
        let sheen = direct_light() * (0.07 + 0.22 * smoothstep(0.3, 0.0, to_sun.y) + 0.5 * pow(saturate(dot(bounce, to_sun)), 6.0)) * (1.0 - 0.7 * light_hardness());
        let light = mix(deep + params.water * 0.16 * through * direct, mirrored + sheen, 0.03 + 0.97 * mirror);
        let white = 0.7 * (1.8 * skylight + direct * (0.1 + saturate(dot(normal, to_sun))));
        return through_air(mix(light, white, froth * (0.3 + 0.8 * froth)), ray, 2.0 * distance);
    }
    let skylight = sky_palette(0.4);
    let body = params.water * (0.36 * skylight + 0.75 * through * (sky_palette(0.95) + skylight)) + 0.015 * skylight;
    var light = mix(body, mirrored, mirror);
    let white = 1.9 * skylight + sunlight * (0.3 + saturate(dot(normal, to_sun)));
    light = mix(light, white, froth);
    return mix(light, haze(ray, to_sun), 0.55 * (1.0 - exp(-0.0013 * distance)));
}

fn look(position: vec2f) -> vec3f {
    let ray = camera_ray(position);
    let near = terrain(position);
    var light = near.rgb;
    if near.a < 1.0 {
        // Beyond the fields' reach the water is level.
        let wet = saturate(0.5 - ray.y / pixel_angle());
        var behind = pixel_sky(sun());
        if wet > 0.0 { behind = mix(behind, surface(vec3(ray.x, 0.0, ray.z) * eye().y / max(-ray.y, 0.0005)), wet); }
        light += (1.0 - near.a) * behind;
    }
    return film(light, position);
}
