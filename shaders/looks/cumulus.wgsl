// Above the clouds. Field 0 is the top of the deck and its gaps, and towers rise where field 1 is high.

// @param cover = 0.5 in 0 to 1 - How much of the view is cloud.
// @param towers = 1 in 0 to 1.5 - How many clouds rise above the rest.
// @param wisps = 0 in 0 to 1 - How ragged the clouds' edges are.
// @draft 2
// @keyframes 1.3 s, shift 0.001

const HIGHEST = 4.6;
const LOWEST = -2.6;
const FURTHEST = 60.0;
// More than all the billows together can add.
const CLEARANCE = 1.6;
const MOST_STEPS = 300;
// A cloud that lets less than this through is taken to let none.
const SOLID = 0.03;
// Wisps are shaded once for each group of so many steps. `two_points` does not suit them: the faintest wisp
// far in front of a cloud moves both of its points, and that shows as specks.
const STEPS_IN_GROUP = 4;
// As a share of the distance. The rays of a preview would otherwise step over wisps by chance, and flicker.
const LONGEST_WISP_STEP = 0.013;
const THICK_AIR = 0.0006;
const SIZES = array(0.82, 0.43, 0.21, 0.099, 0.046, 0.022);
const FREQUENCIES = array(0.6, 1.34, 2.98, 6.65, 14.8, 33.1);

fn sun() -> vec3f {
    if has_sky() { return to_light(); }
    return normalize(vec3(-0.62 * view_width() * cos(TAU * phase(730.0) + 0.4), 0.14 + 0.025 * sin(TAU * phase(270.0)), 1.0));
}

// How deep in cloud a point is, before any billows. Towers are domes, which keep clear of the camera's path.
fn mass_at(point: vec3f) -> f32 {
    let deck = ground(0u, point.xz) + 0.6 * (params.cover - 0.5);
    let layer = 0.85 * (1.1 * deck - 1.6 * smoothstep(0.05, 0.6, -deck) - point.y - 0.35);
    let up = max(point.y + 0.4, 0.0);
    let off_path = point.xy - path_at(point.z).xy;
    let path = 2.4 / (5.0 + off_path.x * off_path.x);
    let tower = 4.6 * ((1.0 - path) * ground(1u, point.xz) + 0.25 * deck + 0.3 * params.towers - 0.46 - 0.25 * path) - 0.11 * up * up;
    let blend = max(0.6 - abs(layer - tower), 0.0);
    let cloud = max(layer, tower) + 0.4 * blend * blend;
    return min(cloud, min(length(vec2(0.8 * off_path.x, min(off_path.y, 0.0))) - CLEARANCE, HIGHEST - 1.0 - point.y));
}

fn billows(point: vec3f, first: i32, last: i32, blur: f32) -> f32 {
    var sum = 0.0;
    for (var octave = first; octave <= last; octave++) {
        let frequency = FREQUENCIES[octave];
        let puff = moving_noise(point, frequency, vec3(0.0, 0.006, 0.0)).x;
        sum += SIZES[octave] * saturate(1.5 - 2.5 * frequency * blur) * (abs(puff) - 0.22);
    }
    return sum;
}

fn rough_depth(point: vec3f, last_octave: i32, blur: f32) -> f32 {
    return mass_at(point) + billows(point, 0, last_octave, blur);
}

// It leaves out the octaves that could not bring the cloud within reach.
fn depth_at(point: vec3f, blur: f32) -> f32 {
    var depth = rough_depth(point, 0, blur);
    if depth < -0.7 { return depth; }
    depth += saturate(3.5 + 5.0 * depth) * billows(point, 1, 2, blur);
    if depth < -0.15 || FREQUENCIES[3] * blur > 0.6 { return depth; }
    return depth + saturate(3.0 + 20.0 * depth) * billows(point, 3, 5, blur);
}

// Some parts of a cloud are evaporating, and there its edge thins into wisps.
fn firmness(point: vec3f) -> f32 {
    if params.wisps <= 0.0 { return 1.0; }
    return exp(-params.wisps * max(0.4 + 2.8 * noise(point, 0.8).x, 0.0));
}

fn glow(point: vec3f, to_sun: vec3f, forward: f32, blur: f32) -> vec3f {
    let nearest = rough_depth(point + 0.05 * to_sun, 4, blur);
    var shade = 0.08 * smoothstep(-0.03, 0.1, nearest);
    shade += 0.2 * smoothstep(-0.08, 0.2, rough_depth(point + 0.18 * to_sun, 2, blur));
    shade += 0.4 * smoothstep(-0.15, 0.35, rough_depth(point + 0.5 * to_sun, 1, blur));
    for (var step = 1; step <= 4; step++) {
        let along = 0.6 + 0.36 * f32(step * step);
        shade += 0.35 * along * smoothstep(-0.2, 0.8, mass_at(point + along * to_sun));
    }
    let open = saturate(0.4 - 3.2 * rough_depth(point + vec3(-0.04, 0.1, -0.06), 3, blur));
    let out = saturate(0.35 - 1.1 * rough_depth(point + vec3(-0.15, 0.35, -0.25), 1, blur));
    if has_sky() {
        // Where three clouds overlap, a point can fall in the clear air between them, and must not shine.
        shade = max(shade, 0.09 * smoothstep(0.0, -0.14, nearest));
        let direct = direct_light() * ((0.17 + 0.15 * forward) * exp(-8.0 * shade) + 0.27 * exp(-2.2 * shade) + 0.07 * to_sun.y * out);
        return direct + sky_light(vec3(0.0, 1.0, 0.0)) * (0.6 + 0.45 * open + 0.35 * out) * smoothstep(-4.0, 0.6, point.y);
    }
    // Light that has bounced about inside reaches further than the sun's own, and is redder.
    let sunlight = sky_palette(1.0) * (forward * exp(-7.0 * shade) * sky_palette(1.0) + 0.75 * exp(-1.6 * shade) * sky_palette(0.86));
    let skylight = sky_palette(0.36) * (0.75 + 0.7 * open) + sky_palette(0.66) * 0.55 * open * out;
    return sunlight + skylight * smoothstep(-4.0, 0.6, point.y);
}

fn powers(value: f32) -> vec4f {
    return vec4(1.0, value, value * value, value * value * value);
}

// Two distances, and their shares, that have the same mean, variance and skew as those at which
// cloud took a ray's light. They are exact for the edge of one cloud over another, and never jump.
fn two_points(moments: vec4f, first: f32) -> vec4f {
    if moments.x < 1e-4 { return vec4(1.0, 1.0, 0.0, 0.0); }
    let means = moments.yzw / moments.x;
    let variance = max(means.y - means.x * means.x, 1e-6);
    let lean = 0.5 * (means.z - means.x * (3.0 * variance + means.x * means.x)) / variance;
    let half = sqrt(variance + lean * lean);
    return vec4(first + means.x + lean + vec2(-half, half), moments.x * (0.5 + vec2(0.5, -0.5) * lean / half));
}

// A ray on its way through the clouds.
struct March {
    steps: i32,
    distance: f32,
    // The last sample's distance and depth.
    before: vec2f,
    // The share of its light that no cloud has taken.
    clear: f32,
    // For the depth: the weight of the first light taken, and that over its mean distance.
    front: vec2f,
    is_done: bool,
}

// Up to four distances at which to shade, and their shares of the ray's light.
struct Met {
    distances: vec4f,
    shares: vec4f,
}

fn with_group(met: Met, group: vec2f) -> Met {
    return Met(vec4(group.y / max(group.x, 1e-20), met.distances.xyz), vec4(group.x, met.shares.xyz));
}

fn last_distance(ray: vec3f) -> f32 {
    let ahead = max(ray.z, 0.5 * length(ray.xz));
    return min(FURTHEST / ahead, (select(LOWEST, HIGHEST, ray.y > 0.0) - eye().y) / select(ray.y, -1e-6, ray.y == 0.0));
}

// Follows the ray to its end, or until it has four places to shade.
fn clouds_met(ray: vec3f, march: ptr<function, March>) -> Met {
    let has_wisps = params.wisps > 0.0;
    let last = last_distance(ray);
    let boldness = min(0.22 + 140.0 * pixel_angle(), select(1.1, 0.4, has_wisps));
    var met = Met();
    // The light taken in the present group of steps, and that times its mean distance.
    var group = vec2(0.0);
    // For `two_points`. They are of the distances beyond `first`, which keeps them small.
    var moments = vec4(0.0);
    var first = 1.0;
    for (; march.steps < MOST_STEPS && march.clear > 0.0 && march.distance < last && met.shares.w == 0.0; march.steps++) {
        let distance = march.distance;
        let before = march.before;
        let blur = distance * pixel_angle();
        let depth = depth_at(eye() + distance * ray, blur);
        let shortest = 0.008 + select(2.2 * blur, min(2.2 * blur, LONGEST_WISP_STEP * distance), has_wisps);
        // Too deep for a straight line between the two to find the cloud's edge. Wisps take steps that are short enough not to need this.
        if !has_wisps && before.y < 0.0 && depth > 2.0 * shortest && distance - before.x > 1.5 * shortest {
            march.distance = mix(before.x, distance, clamp(before.y / (before.y - depth), 0.2, 0.8));
            continue;
        }
        if depth > 0.0 || before.y > 0.0 {
            // Density rises with depth, and depth is taken to be linear between samples, so no step shows.
            let inside = max(before.y, 0.0) + max(depth, 0.0);
            let wet = (distance - before.x) * inside / (abs(before.y) + abs(depth));
            let thickness = inside * wet * 240.0 / (1.0 + 170.0 * blur) * firmness(eye() + distance * ray);
            let taken = min(march.clear, (march.clear + SOLID) * (1.0 - exp(-thickness)));
            let start = select(before.x, distance - wet, before.y < 0.0);
            // For wisps it is the density's centre of mass, which does not jump as a sample enters the cloud.
            let centre = select(select(0.5, 0.667, before.y < 0.0), (1.0 + max(depth, 0.0) / inside) / 3.0, has_wisps);
            let at = start + wet * centre * inverseSqrt(1.0 + 0.57 * thickness);
            first = select(first, start, moments.x == 0.0);
            moments += taken * powers(at - first);
            group += taken * vec2(1.0, at);
            march.clear -= taken;
            // Even a faint edge takes the nearer cloud's depth, or it would stay behind as that cloud moves.
            march.front += min(12.0 * taken, 1.0 - march.front.x) * vec2(1.0, 1.0 / at);
        }
        if has_wisps && group.x > 0.0 && march.steps % STEPS_IN_GROUP == 0 {
            met = with_group(met, group);
            group = vec2(0.0);
        }
        march.before = vec2(distance, depth);
        march.distance += boldness * max(-depth, 0.0) + shortest;
    }
    march.is_done = met.shares.w == 0.0;
    if !march.is_done { return met; }
    if has_wisps { return with_group(met, group); }
    let points = two_points(moments, first);
    return Met(points.xyxy, vec4(points.zw, 0.0, 0.0));
}

// The light of a cloud at that distance, and how much of it has faded into the distance.
fn shaded(ray: vec3f, far: f32) -> vec4f {
    let to_sun = sun();
    // Coarse rays see softer clouds and go deeper, which should not darken them.
    let point = eye() + far * (ray + vec3(0.0, 0.9 * pixel_angle(), 0.0));
    let own = glow(point, to_sun, 1.35 + 5.5 * exp(-4.0 * length(ray - to_sun)), far * pixel_angle());
    let kept = in_reach(0u, point.xz) * select(exp(-THICK_AIR * far * far), 1.0, has_sky());
    if has_sky() { return vec4(kept * through_air(own, ray, far), 1.0 - kept); }
    return vec4(kept * own, 1.0 - kept);
}

// Light, and how much of the sky shows through.
fn draft(position: vec2f) -> vec4f {
    let ray = camera_ray(position);
    var march = March(0, 0.8, vec2(0.8, -1.0), 1.0, vec2(0.0), false);
    var light = vec4(0.0);
    while !march.is_done {
        var met = clouds_met(ray, &march);
        while any(met.shares > vec4(0.0)) {
            if met.shares.x > 0.0 { light += met.shares.x * shaded(ray, met.distances.x); }
            met = Met(met.distances.yzwx, vec4(met.shares.yzw, 0.0));
        }
    }
    if march.front.x > 0.0 { report_depth(ray.z * march.front.x / march.front.y); }

    let air = haze(ray, sun());
    let down = smoothstep(0.0, 0.03, -ray.y);
    var below = mix(air, 0.4 * sky_palette(0.36), exp(-THICK_AIR * march.distance * march.distance));
    if has_sky() {
        // Only the gaps by the horizon fade into the haze. Nearer ones would glow with it at dusk.
        below = mix(through_air(0.3 * sky_light(vec3(0.0, 1.0, 0.0)), ray, last_distance(ray)), air, smoothstep(-0.1, -0.04, ray.y));
    }
    // The furthest clouds fade into the haze, or above the horizon into the physical sky and its cirrus.
    let hazy = select(1.0, down, has_sky());
    return vec4(light.rgb, 0.0) + light.a * vec4(hazy * air, 1.0 - hazy) + march.clear * vec4(down * below, 1.0 - down);
}

fn look(position: vec2f) -> vec3f {
    let clouds = drafted();
    var light = clouds.rgb;
    if clouds.a > 0.002 { light += min(clouds.a, 1.0) * sky(camera_ray(position), sun()); }
    if has_sky() { return film(light, position); }
    // Far clouds by the sun are slow and as bright as can be, so the exposure changes too.
    return film(light, position) * (0.945 + 0.055 * sin(TAU * phase(140.0)));
}
