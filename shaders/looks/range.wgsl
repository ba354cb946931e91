// Mountains at sunset. Field 3 is the massifs, which field 0 raises and lowers, and field 2 their crags.

// @param snow = 0.5 in 0 to 1
// @param mist = 0.5 in 0 to 1
// @param rock = #605a56
// @keyframes 1.25 s

const HIGHEST = 3.0;
const CRAGS = 0.058;

fn sun() -> vec3f {
    return normalize(vec3(1.0, 0.21 + 0.04 * sin(TAU * phase(230.0)), 0.42 + 0.3 * sin(TAU * phase(590.0))));
}

// The mountains are lower along the camera's path than to either side of it.
fn stature(place: vec2f) -> f32 {
    let aside = place.x * place.x;
    return (1.0 + 0.85 * ground(0u, place)) * (0.62 + 0.45 * aside / (aside + 5.0));
}

// Where all its octaves crest together, a ridged field rises to a needle.
fn blunted(ridges: f32) -> f32 {
    return 1.02 + ridges * (0.95 - 0.1 * ridges);
}

fn crag(wave: f32) -> f32 {
    return 0.25 - abs(wave);
}

fn height(place: vec2f) -> f32 {
    let free = blunted(ground(3u, place)) * (stature(place) + CRAGS * in_reach(2u, place) * crag(ground(2u, place)));
    return min(free, min(eye().y - 0.3 + place.x * place.x, HIGHEST));
}

fn bounds(distance: f32) -> vec2f {
    return vec2(HIGHEST, 1.55);
}

// `softness` is the angle over which a shadow's edge is spread.
fn sunlit(point: vec3f, to_sun: vec3f, first: f32, softness: f32) -> f32 {
    let statures = vec2(stature(point.xz), stature(point.xz + 4.0 * to_sun.xz));
    var clearance = 1.0;
    var along = first;
    for (var step = 0; step < 10; step++) {
        let passing = point + along * to_sun;
        let land = blunted(ground(3u, passing.xz)) * mix(statures.x, statures.y, min(along / 4.0, 1.0));
        clearance = min(clearance, (passing.y - land) / along);
        along = 1.42 * along + 0.03;
    }
    return smoothstep(-0.6 * softness, 0.4 * softness, clearance);
}

// The slope of the rock's fractures, which are taller than they are wide, and how far they stand out.
fn fractures(point: vec3f, blur: f32) -> vec3f {
    var sum = vec3(0.0);
    var frequency = 6.0;
    for (var octave = 0; octave < 5; octave++) {
        let kept = saturate(1.5 - 3.0 * frequency * blur);
        if kept <= 0.0 { break; }
        let grain = noise(point * vec3(1.0, 0.4, 1.0), frequency);
        let side = clamp(grain.x / (2.0 * frequency * blur), -1.0, 1.0);
        sum += kept * vec3(-0.22 * side * grain.yw, crag(grain.x) * inverseSqrt(frequency / 6.0));
        frequency *= 2.3;
    }
    return sum;
}

fn mountainside(point: vec3f, to_sun: vec3f, sunlight: vec3f, skylight: vec3f, blur: f32) -> vec3f {
    let sharp = ground_slope(3u, point.xz);
    let ridges = vec3(blunted(sharp.x), (0.95 - 0.2 * sharp.x) * sharp.yz);
    let wave = ground_slope(2u, point.xz);
    let crags = in_reach(2u, point.xz) * vec3(crag(wave.x), -clamp(wave.x / (8.0 * blur), -1.0, 1.0) * wave.yz);
    let tall = stature(point.xz);
    let lie = tall * ridges.yz + CRAGS * ridges.x * crags.yz;
    // A pixel covers more of a slope that it only grazes.
    let facing = dot(normalize(eye() - point), normalize(vec3(-lie.x, 1.0, -lie.y)));
    let cracks = fractures(point, blur * 0.6 / clamp(facing, 0.07, 0.6));
    // Ribs and gullies run down a slope more than along it.
    let ribs = cracks.xy - 0.7 * lie * dot(lie, cracks.xy) / (dot(lie, lie) + 0.15);

    let flatness = normalize(vec3(lie + 0.75 * ribs, 1.0)).z;
    // Ground that is too far off to show its roughness is no less steep for that.
    let unseen = 0.09 * blur / (blur + 0.025);
    let lying = flatness - unseen - 0.94 + 0.5 * params.snow + 0.18 * (point.y - 1.3) - 0.1 * crags.x - 0.3 * cracks.z;
    let paint = mix(params.rock * (1.0 + 0.5 * crags.x + 0.9 * cracks.z), vec3(0.8), smoothstep(-0.04 - unseen, 0.04 + unseen, lying));
    // Deep snow smooths over what is under it.
    let slope = lie + ribs * mix(1.6, 0.5, smoothstep(-0.05, 0.2, lying));
    let normal = normalize(vec3(-slope.x, 1.0, -slope.y));

    var direct = max(dot(normal, to_sun), 0.0);
    if direct > 0.0 { direct *= sunlit(vec3(point.x, tall * ridges.x + 0.015, point.z), to_sun, 0.06, 0.06); }
    let bounced = 0.04 * sunlight * saturate(0.4 + 0.7 * dot(normal, vec3(0.8, -0.2, 0.4)));
    let from_sky = skylight * (0.35 + 0.65 * normal.y + 0.25 * normal.x);
    return paint * (sunlight * direct + (from_sky + bounced) * (1.0 + 0.4 * crags.x));
}

// How far the top of the mist billows above its level where a ray enters it, and the slope of that.
fn billows(entry: vec3f, along: vec3f, blur: f32) -> vec3f {
    var sum = vec3(0.0);
    var frequency = 0.5;
    var size = 0.2;
    for (var octave = 0; octave < 4; octave++) {
        let puff = moving_noise(entry + sum.x * along, frequency, vec3(0.012, 0.006, 0.0));
        sum += size * saturate(1.5 - 2.0 * frequency * blur) * vec3(puff.x, frequency * puff.yw);
        frequency *= 2.3;
        size *= 0.4;
    }
    return sum;
}

fn surface(point: vec3f) -> vec3f {
    let to_sun = sun();
    let distance = length(point - eye());
    let ray = (point - eye()) / distance;
    let sunlight = 4.0 * sky_palette(0.93) * sky_palette(1.0);
    let skylight = sky_palette(0.38);

    let level = 0.3 + 0.8 * params.mist;
    var light = vec3(0.0);
    var clear = 1.0;
    if point.y < level + 0.5 {
        let descent = max(-ray.y, 0.01);
        let to_entry = clamp((eye().y - level) / descent, 0.0, distance);
        let entry = eye() + to_entry * ray;
        let billow = billows(entry, -ray / max(descent, 0.15), to_entry * pixel_angle() / descent);
        let sunk = level + billow.x - point.y;
        let thickness = log(1.0 + exp(min(11.0 * sunk, 30.0))) * smoothstep(-0.5, -0.2, level - point.y) * 0.3 / (0.1 + descent);
        let lit = sunlit(entry + vec3(0.0, billow.x + 0.12, 0.0), to_sun, 0.2, 0.25);
        let glow = lit * saturate(0.15 - 0.45 * dot(billow.yz, to_sun.xz));
        clear = max(1.01 * exp(-thickness) - 0.01, 0.0);
        light = (1.0 - clear) * (skylight * (0.9 + 3.0 * billow.x) + sky_palette(0.62) * 0.2 + 0.5 * sunlight * glow);
    }
    if clear > 0.0 { light += clear * mountainside(point, to_sun, sunlight, skylight, distance * pixel_angle()); }

    let air = haze(ray, to_sun);
    return mix(air, light, exp(-pow(distance * vec3(0.03, 0.034, 0.042), vec3(1.6))) * in_reach(3u, point.xz));
}

fn look(position: vec2f) -> vec3f {
    let land = terrain(position);
    if land.a >= 1.0 { return film(land.rgb, position); }
    return film(land.rgb + (1.0 - land.a) * sky(camera_ray(position), sun()), position);
}
