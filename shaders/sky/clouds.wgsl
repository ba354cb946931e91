// The two layers of cloud in a scene's [sky]: cumulus, which casts shadows, and cirrus above it.
// Lengths are in kilometres, from the camera.

const CLOUD_DEPTH = 1.6;
const FURTHEST_CLOUD = 60.0;
const MOST_CLOUD_STEPS = 80;

// One over the depth of the cumulus that was last drawn.
var<private> cloud_nearness: f32;

fn cloud_noise(point: vec3f, frequency: f32) -> vec4f {
    return noise_beyond(frame.daylight.cloud_drift, point, frequency);
}

// How far a ray goes until it has risen by `rise` over the curved Earth.
fn distance_to_rise(up: f32, rise: f32) -> f32 {
    return 2.0 * rise / (up + sqrt(up * up + 2.0 * rise / EARTH_RADIUS));
}

// How cloudy the region round a place is. It changes so slowly that a ray needs it only at its ends.
fn cloudiness(place: vec2f) -> f32 {
    return 0.4 * cloud_noise(vec3(place.x, 0.0, place.y), 0.0625).x + 0.95 * frame.daylight.clouds - 0.58;
}

// It is positive under a cloud.
fn cloud_cover(place: vec2f, region: f32) -> f32 {
    return region + 0.8 * cloud_noise(vec3(place.x, 0.0, place.y), 0.296875).x;
}

fn cloud_shadow(point: vec3f) -> f32 {
    let day = frame.daylight;
    if day.clouds <= 0.0 { return 1.0; }
    let from_eye = (point - eye()) * day.scale;
    let rise = max(day.cloud_altitude + 0.2 - day.altitude - from_eye.y, 0.0);
    // The shadows of a low sun would race over the land as it moves.
    let place = from_eye.xz + day.light.xz * rise / max(day.light.y, 0.3);
    let edge = cloud_noise(vec3(place.x, 0.2, place.y), 1.0).x;
    return 1.0 - 0.82 * smoothstep(-0.1, 0.08, cloud_cover(place, cloudiness(place)) + 0.14 * edge) * smoothstep(0.05, 0.3, day.light.y);
}

// How deep in cloud a point is. Its y is counted from the clouds' base, which is flat.
fn cloud_depth(point: vec3f, region: f32, octaves: i32, blur: f32) -> f32 {
    let up = max(point.y, 0.0) / CLOUD_DEPTH;
    var depth = cloud_cover(point.xz, region) - (0.2 + 0.65 * up) * up;
    depth -= saturate(1.0 - 6.0 * point.y) * max(depth + 0.25, 0.0) + max(-point.y, 0.0);
    var frequency = 1.0;
    var size = 0.36;
    for (var octave = 0; octave < octaves; octave++) {
        // It leaves out the octaves that could not bring the cloud within reach.
        let kept = size * saturate(1.5 - 4.5 * frequency * blur) * saturate(3.3 + 3.0 * depth / size);
        if kept <= 0.0 { break; }
        depth += kept * (abs(cloud_noise(point, frequency).x) - 0.24);
        frequency *= 2.3;
        size *= 0.5;
    }
    return depth;
}

fn in_cloud_layer(ray: vec3f, distance: f32, base: f32) -> vec3f {
    return distance * ray + vec3(0.0, distance * distance / (2.0 * EARTH_RADIUS) - base, 0.0);
}

// How much of the direct light reaches a point straight, and how much after bouncing about inside the cloud.
fn cloud_shade(point: vec3f, region: f32, blur: f32) -> vec2f {
    var shade = 0.0;
    var along = 0.13;
    for (var octaves = 3; octaves > 0; octaves -= 2) {
        shade += along * smoothstep(-0.09, 0.12 + 0.25 * along, cloud_depth(point + along * frame.daylight.light, region, octaves, blur));
        along *= 4.2;
    }
    return exp(-shade * vec2(9.0, 2.2));
}

// Its light, and how much shows through it.
fn cumulus_layer(ray: vec3f, clear_sky: vec3f) -> vec4f {
    let day = frame.daylight;
    let base = max(day.cloud_altitude - day.altitude, 0.3);
    let first = distance_to_rise(ray.y, base);
    if day.clouds <= 0.0 || first > FURTHEST_CLOUD { return vec4(0.0, 0.0, 0.0, 1.0); }
    let top = distance_to_rise(ray.y, base + CLOUD_DEPTH);
    let regions = vec2(cloudiness(first * ray.xz), cloudiness(top * ray.xz));
    // Where there is little cloud, none is tall.
    let tallest = sqrt(saturate((max(regions.x, regions.y) + 0.8) / 0.85));
    let last = min(mix(first, top, tallest), FURTHEST_CLOUD);
    let pixel = pixel_angle();
    // A small picture is the choice of a slow GPU, and takes longer steps.
    let step_growth = 0.004 + 5.0 * clamp(pixel - 0.0015, 0.0, 0.0015);
    // Weighted by what each step hides: its shade, its height and its distance.
    var sums = vec4(0.0);
    var clear = 1.0;
    var distance = first;
    var before = vec2(first, -0.25);
    for (var steps = 0; steps < MOST_CLOUD_STEPS && clear > 0.0 && distance < last; steps++) {
        let region = mix(regions.x, regions.y, (distance - first) / (top - first));
        let depth = cloud_depth(in_cloud_layer(ray, distance, base), region, 5, distance * pixel);
        if depth > 0.0 || before.y > 0.0 {
            // Depth is taken to be linear between samples, so that no step shows.
            let inside = max(before.y, 0.0) + max(depth, 0.0);
            let length_inside = (distance - before.x) * inside / (abs(before.y) + abs(depth));
            let thickness = 27.0 * inside * length_inside;
            // The last steps count for less and less, so that a cloud is not cut flat where they run out.
            let taken = min(clear, (clear + 0.03) * (1.0 - exp(-thickness))) * saturate(f32(MOST_CLOUD_STEPS - steps) / 16.0);
            let at = select(before.x, distance - length_inside, before.y < 0.0) + 0.6 * length_inside * inverseSqrt(1.0 + 0.6 * thickness);
            let point = in_cloud_layer(ray, at, base);
            sums += taken * vec4(cloud_shade(point, region, at * pixel), saturate(point.y), at);
            clear -= taken;
        }
        before = vec2(distance, depth);
        distance += 1.4 * max(-depth, 0.0) + 0.04 + step_growth * distance;
    }
    if clear >= 1.0 { return vec4(0.0, 0.0, 0.0, 1.0); }
    let means = sums / (1.0 - clear);
    // Thin edges shine when the light is behind them.
    let lining = 0.08 * forward_scattering(dot(ray, day.light), 0.7) * (means.x + clear);
    let direct = 0.7 * means.x + 0.3 * means.y + lining + 0.03 * day.light.y;
    let light = direct * light_value(LIGHT_ON_CLOUDS).rgb + (0.7 + 0.5 * means.z) * light_value(SKY_ON_LEVEL_GROUND).rgb;
    let seen = exp(-means.w * (0.4 * AIR_SCATTERING + 0.014 + 0.008 * day.haze * exp(-day.altitude / SCALE_HEIGHTS.y)));
    let cover = (1.0 - clear) * saturate(3.0 - 3.0 * means.w / FURTHEST_CLOUD);
    cloud_nearness = day.cloud_speed * day.scale / (means.w * max(depth_ahead(ray), 0.1));
    return vec4(cover * mix(clear_sky, light, seen), 1.0 - cover);
}

fn cirrus_layer(ray: vec3f, clear_sky: vec3f) -> vec4f {
    let day = frame.daylight;
    if day.cirrus <= 0.0 { return vec4(0.0, 0.0, 0.0, 1.0); }
    let distance = distance_to_rise(ray.y, max(CIRRUS_HEIGHT - day.altitude, 2.0));
    let blur = distance * pixel_angle() / (ray.y + 0.05);
    // The wind draws it out across the view.
    let wandered = day.scale * day.cloud_speed * frame.space.path_x;
    var point = vec3(0.45 * (distance * ray.x - wandered) + wandered, 0.0, distance * ray.z);
    var sum = 0.0;
    var weight = 1.0;
    var frequency = 0.0390625;
    for (var octave = 0; octave < 7; octave++) {
        let wisp = cloud_noise(point, frequency);
        sum += weight * saturate(1.5 - 2.0 * frequency * blur) * wisp.x;
        point += vec3(wisp.w, 0.0, -0.45 * wisp.y) * (0.15 * saturate(1.5 - 2.0 * frequency * blur) / frequency);
        weight *= 0.6;
        frequency *= 2.2;
    }
    let cover = 0.6 * smoothstep(0.0, 1.1, sum + day.cirrus - 0.55) * exp(-distance / 160.0) * saturate(5.0 * day.cirrus);
    let direct = light_value(LIGHT_ON_CIRRUS).rgb * (0.36 + 0.12 * forward_scattering(dot(ray, day.light), 0.65));
    return vec4(cover * (direct + 0.7 * clear_sky), 1.0 - cover);
}

struct Clouds {
    // Of both layers, and how much shows through them.
    light: vec4f,
    // How much shows through the cumulus, and one over its depth.
    cumulus: vec2f,
}

fn clouds_along(ray: vec3f, clear_sky: vec3f) -> Clouds {
    if ray.y <= 0.0 { return Clouds(vec4(0.0, 0.0, 0.0, 1.0), vec2(1.0, 0.0)); }
    cloud_nearness = 0.0;
    let low = cumulus_layer(ray, clear_sky);
    if low.a <= 0.0 { return Clouds(low, vec2(0.0, cloud_nearness)); }
    return Clouds(vec4(low.rgb, 0.0) + low.a * cirrus_layer(ray, clear_sky), vec2(low.a, cloud_nearness));
}
