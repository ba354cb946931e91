// Mountains. Field 3 is the massifs, which field 0 raises and lowers, and field 2 their crags.

// @param snow = 0.5 in 0 to 1 - How much snow lies.
// @param mist = 0.5 in 0 to 1 - How high the mist in the valleys stands.
// @param erosion = 0 in 0 to 1.5 - How deep the gullies are.
// @param plants = 0 in 0 to 1 - How much of the low ground is green.
// @param rock = #605a56 - The colour of the rock.
// @keyframes 1.4 s

const HIGHEST = 3.0;
const CRAGS = 0.058;

fn sun() -> vec3f {
    if has_sky() { return to_light(); }
    return normalize(vec3(1.0, 0.21 + 0.04 * sin(TAU * phase(230.0)), 0.42 + 0.3 * sin(TAU * phase(590.0))));
}

// The mountains are lower along the camera's path than to either side of it.
fn stature(place: vec2f) -> f32 {
    let aside = place.x - path_at(place.y).x;
    return (1.0 + 0.85 * ground(0u, place)) * (0.62 + 0.45 * aside * aside / (aside * aside + 5.0));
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
    let path = path_at(place.y);
    return min(free, min(path.y - 0.3 + (place.x - path.x) * (place.x - path.x), HIGHEST));
}

fn bounds(distance: f32) -> vec2f {
    return vec2(HIGHEST, select(1.55, 2.3, params.erosion > 0.0));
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
fn fractures(point: vec3f, lie: vec2f, blur: f32) -> vec3f {
    var sum = vec3(0.0);
    var frequency = 6.0;
    let is_eroded = params.erosion > 0.0;
    for (var octave = 0; octave < select(5, 7, is_eroded); octave++) {
        let kept = saturate(1.5 - 3.0 * frequency * blur);
        if kept <= 0.0 { break; }
        let grain = noise(point * vec3(1.0, select(0.4, 0.9, is_eroded), 1.0), frequency);
        let side = clamp(grain.x / (select(2.0, 4.0, is_eroded) * frequency * blur), -1.0, 1.0);
        // Eroded rock also has ledges, which tilt a steep face up and down.
        let ledge = select(0.0, 0.45, is_eroded) * grain.z * lie * inverseSqrt(1.0 + dot(lie, lie));
        sum += kept * vec3(-side * (select(0.22, 0.26, is_eroded) * grain.yw + ledge), crag(grain.x) * pow(frequency / 6.0, select(-0.5, -0.12, is_eroded)));
        frequency *= 2.3;
    }
    return sum;
}

// Eroded rock breaks into blocks, each with a tilt and a shade of its own. This is the tilt, and in `w` the shade. Slopes along
// x and z would not do, because they hardly turn a steep face.
fn blocks(point: vec3f, blur: f32) -> vec4f {
    var sum = vec4(0.0);
    for (var frequency = 14.0; frequency < 1500.0 && params.erosion > 0.0; frequency *= 2.2) {
        let kept = saturate(1.5 - 2.7 * frequency * blur) * min(0.45 + 0.006 * frequency, 1.15);
        if kept <= 0.0 { break; }
        let sides = clamp(noise(point * vec3(1.0, 0.7, 1.0), frequency) / (vec4(1.2, 4.5, 4.5, 4.5) * frequency * blur), vec4(-1.0), vec4(1.0));
        // The underside of a ledge is dark.
        let crack = (1.0 - sides.x * sides.x) * (0.5 + 0.5 * sides.z);
        sum += kept * vec4(0.19 * sides.x * sides.yzw, 0.09 * sides.x + 0.04 * sides.y + 0.1 - 0.5 * crack);
    }
    return min(params.erosion, 1.0) * sum;
}

// Bare rock in layers, pale scree in the gullies, and grass and forest low down where it is not too steep.
fn weathered(rock: vec3f, point: vec3f, flatness: f32, relief: f32, blur: f32) -> vec3f {
    let patches = noise(point, 3.1).x + 0.5 * noise(point, 13.0).x;
    let layers = noise(vec3(stretched(point, 0.1).x, 14.0 * point.y + 0.5 * patches, point.z), 2.0).x * saturate(1.5 - 70.0 * blur);
    let bare = rock * (1.0 + params.erosion * (0.3 * layers + select(vec3(0.3), vec3(0.4, 0.3, 0.2), has_sky()) * patches + vec3(0.16)));
    let ground = mix(bare, 1.5 * params.rock, saturate(-1.3 * relief) * smoothstep(0.5, 0.75, flatness));
    let growth = 1.5 * params.plants - 0.85 - point.y + 0.9 * flatness + 0.16 * patches - 0.1 * relief;
    let trees = noise(point, 130.0).x * saturate(1.5 - 330.0 * blur) + 0.7 * noise(point, 47.0).x * saturate(1.5 - 120.0 * blur);
    let forest = smoothstep(0.1, 0.26, growth + 0.15 * trees);
    let green = mix(vec3(0.08, 0.085, 0.032) * (1.0 + 0.4 * patches), vec3(0.018, 0.032, 0.012) * (1.0 + trees), forest);
    // Under a palette, plants have no colour of their own.
    let plants = select(params.rock * 5.0 * green.g, green, has_sky());
    return mix(ground, plants, smoothstep(-0.06, 0.1, growth + 0.05 * trees) * saturate(20.0 * params.plants));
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
    let footprint = blur * 0.6 / clamp(facing, 0.07 + 0.13 * min(params.erosion, 1.0), 0.6) * (1.0 - 0.15 * params.erosion * saturate(2.0 * facing - 0.4));
    let cut = gullies(point.xz, lie, 5.0, params.erosion, footprint);
    let cracks = fractures(point, lie, footprint) + vec3(cut.xy, 0.6 * cut.z);
    // Ribs and gullies run down a slope more than along it.
    let ribs = cracks.xy - select(0.7, 0.15, params.erosion > 0.0) * lie * dot(lie, cracks.xy) / (dot(lie, lie) + 0.15);

    let flatness = normalize(vec3(lie + 0.75 * ribs, 1.0)).z;
    // Ground that is too far off to show its roughness is no less steep for that.
    let unseen = 0.09 * blur / (blur + 0.025);
    let edge = 0.04 + unseen + params.erosion * min(110.0 * pixel_angle() - 0.022, 0.06);
    // Where plants grow, the snow has gone from the valleys.
    let thaw = params.plants * (1.6 * max(1.25 - point.y, 0.0) - 0.3 * max(point.y - 1.25, 0.0));
    let broken = blocks(point, footprint);
    let lying = flatness - unseen - 0.94 + 0.5 * params.snow + 0.18 * (point.y - 1.3) - 0.1 * crags.x - 0.3 * cracks.z - thaw + 0.1 * broken.y;
    var rock = params.rock * (1.0 + 0.5 * crags.x + 0.9 * cracks.z);
    if params.erosion > 0.0 { rock = params.rock * exp(0.5 * crags.x + 0.9 * cracks.z + broken.w); }
    if params.erosion + params.plants > 0.0 { rock = weathered(rock, point, flatness, cut.z, footprint); }
    let paint = mix(rock, vec3(0.8), smoothstep(-edge, edge, lying));
    // Deep snow smooths over what is under it.
    let slope = lie + ribs * mix(1.6, 0.5, smoothstep(-0.05, 0.2, lying));
    let normal = normalize(normalize(vec3(-slope.x, 1.0, -slope.y)) + broken.xyz * mix(1.0, 0.12, smoothstep(-0.05, 0.1, lying)));

    var direct = max(dot(normal, to_sun), 0.0);
    if direct > 0.0 { direct *= sunlit(vec3(point.x, tall * ridges.x + 0.015, point.z), to_sun, 0.06, 0.06); }
    if has_sky() {
        let open = saturate(0.8 + 0.4 * crags.x + 0.5 * cracks.z);
        let lit = direct * cloud_shadow(point) + 0.09 * to_sun.y * (1.1 - normal.y);
        return paint * (direct_light() * lit + sky_light(normal) * open);
    }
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

    // The mist sinks as the sun climbs.
    let level = 0.3 + 0.8 * params.mist - select(0.0, 0.45 * smoothstep(0.15, 0.75, to_sun.y), has_sky());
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
        if has_sky() {
            let direct = (glow + 0.55 * lit * to_sun.y) * cloud_shadow(entry);
            light = (1.0 - clear) * (sky_light(vec3(0.0, 1.0, 0.0)) * (0.95 + 2.0 * billow.x) + direct_light() * direct);
        } else {
            light = (1.0 - clear) * (skylight * (0.9 + 3.0 * billow.x) + sky_palette(0.62) * 0.2 + 0.5 * sunlight * glow);
        }
    }
    if clear > 0.0 { light += clear * mountainside(point, to_sun, sunlight, skylight, distance * pixel_angle()); }

    let air = haze(ray, to_sun);
    // Nearby air is drawn clearer than it is, or it would veil the rock.
    if has_sky() { return mix(air, through_air(light, ray, distance * min(0.45 + 0.05 * distance, 1.0)), in_reach(3u, point.xz)); }
    return mix(air, light, exp(-pow(distance * vec3(0.03, 0.034, 0.042), vec3(1.6))) * in_reach(3u, point.xz));
}

fn look(position: vec2f) -> vec3f {
    let land = terrain(position);
    if land.a >= 1.0 { return film(land.rgb, position); }
    return film(land.rgb + (1.0 - land.a) * pixel_sky(sun()), position);
}
