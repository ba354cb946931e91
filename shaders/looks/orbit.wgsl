// A planet from low orbit. The fields are wrapped onto the sphere by the distance over it from the point below
// the camera, so the planet rolls by as the camera flies. `blur` is always the size of a pixel on the ground.

// @param clouds = 0.5 in 0 to 1 - How much of the planet is under cloud.
// @param land = 0.5 in 0 to 1 - How much of the planet is land.
// @param deserts = 0.5 in 0 to 1 - How much of the land is desert.
// @param towns = 1 in 0 to 3 - How bright towns are at night.
// @param aurora = 1 in 0 to 3 - How bright the aurora is at night.
// @keyframes 1 s

const KILOMETRES = 100.0;
const RADIUS = 6360.0 / KILOMETRES;
// The first two fields warp the last three. They also decide where the land is high, and its rock and its weather.
const PUSH_X = 0u;
const PUSH_Z = 1u;
const STORMS = 2u;
const MOISTURE = 3u;
const RIVERS = 4u;
const LAND = 5u;
const DROUGHT = 6u;
const RANGES = 7u;
// A cloud's top is above its base by so much for each unit of its thickness.
const CLOUD_BASE = 0.03;
const CLOUD_RISE = 0.075;
const AURORA_HEIGHTS = vec2(1.0, 3.2);
const AURORA_STRIDE = 0.5;
const AURORA_CHANGE = vec3(0.0, 0.03, 0.0);
// The sine of the sun's height below which `planet_sunlight` is the light of the moon or the stars.
const NIGHTFALL = -0.1;

// The sun has its true height. It is ahead for its glint and for its setting behind the rim, and
// to the side in between, so that the edge of night runs across the picture.
fn sun() -> vec3f {
    let up = to_sun().y;
    let bearing = clamp(8.0 * to_sun().x, -1.0, 1.0) * (0.4 * view_width() + 0.75 * exp(-60.0 * up * up));
    return vec3(vec2(sin(bearing), cos(bearing)) * sqrt(1.0 - up * up), up).xzy;
}

// The distances at which a ray enters and leaves the sphere at `height`. They are equal if it misses.
fn crossings(ray: vec3f, height: f32) -> vec2f {
    let to_lowest = max(-(RADIUS + eye().y) * ray.y, 0.0);
    let half_chord = sqrt(max(to_lowest * to_lowest - (eye().y - height) * (2.0 * RADIUS + eye().y + height), 0.0));
    return to_lowest + vec2(-half_chord, half_chord);
}

fn from_centre(ray: vec3f, distance: f32) -> vec3f {
    return vec3(0.0, RADIUS + eye().y, 0.0) + distance * ray;
}

// The series turns a sine into its angle, which some GPUs' `asin` does too roughly.
fn place_under(zenith: vec3f) -> vec2f {
    let drop = 1.0 - zenith.y;
    return RADIUS * zenith.xz * (1.0 + drop * (1.0 / 3.0 + drop * 2.0 / 15.0));
}

// A direction in the axes of the ground there, where y is up.
fn levelled(direction: vec3f, zenith: vec3f) -> vec3f {
    let up = dot(direction, zenith);
    return vec3(direction.xz - zenith.xz * (direction.y + up) / (1.0 + zenith.y), up).xzy;
}

fn to_source(zenith: vec3f) -> vec3f {
    return levelled(select(to_light(), sun(), dot(zenith, sun()) > NIGHTFALL), zenith);
}

// The value and the slope of noise that is fixed to the ground. Each `layer` is a different pattern.
fn map_noise(place: vec2f, frequency: f32, layer: f32) -> vec3f {
    return noise(vec3(place.x, layer, place.y), frequency).xyw;
}

// An octave fades out before it is too fine to draw.
fn resolved(frequency: f32, blur: f32) -> f32 {
    return saturate(1.5 - 3.0 * frequency * blur);
}

fn mottle(place: vec2f, coarsest: f32, persistence: f32, layer: f32, blur: f32) -> f32 {
    var sum = 0.0;
    var size = 1.0;
    for (var frequency = coarsest; frequency * blur < 0.5; frequency *= 2.3) {
        sum += size * resolved(frequency, blur) * map_noise(place, frequency, layer).x;
        size *= persistence;
    }
    return sum;
}

// The height above the sea, and the dryness.
fn geography(place: vec2f) -> vec2f {
    return vec2(ground(LAND, place) + 0.8 * params.land - 0.4, 0.8 * ground(DROUGHT, place) + params.deserts - 0.52);
}

// Where the air at a place has come from. Wind circles the peaks of a field, and so winds the moisture into spirals.
// The third number says how near it passed to a still point, where it is drawn out into threads.
fn upwind(place: vec2f) -> vec3f {
    var at = place + 0.05 * map_noise(place, 1.7, 13.0).zy;
    var stillness = 0.0;
    for (var step = 0; step < 12; step++) {
        let storm = ground_slope(STORMS, at);
        let strength = smoothstep(-0.05, 0.6, storm.x);
        let inward = storm.yz * inverseSqrt(dot(storm.yz, storm.yz) + 0.003);
        stillness = max(stillness, (1.0 - dot(inward, inward)) * saturate(5.0 * strength));
        at += (0.1 + 0.62 * strength) * (vec2(inward.y, -inward.x) + 0.15 * strength * inward);
    }
    return vec3(at, stillness);
}

// How much the air favours sheets of cloud and heaps of it, and the cover of cirrus. Only a storm's sheets are thick.
fn weather_at(place: vec2f, blur: f32) -> vec3f {
    let origin = upwind(place);
    let storm = max(ground(STORMS, place), 0.0);
    // Air from some sides of a storm is always moist, so that every storm has arms. They join in its middle.
    let side = ground_slope(STORMS, origin.xy).yz;
    let arms = 0.17 + (0.8 * side.x * side.y + 0.012 * side.x) / (dot(side, side) + 0.003);
    let carried = mix(0.9 * ground_slope(MOISTURE, origin.xy).x, arms, 0.6 * smoothstep(0.15, 0.5, storm));
    let still = 0.85 * smoothstep(0.55, 0.97, origin.z);
    let land = geography(place);
    let dry = smoothstep(-0.03, 0.08, land.x) * clamp(0.2 + 3.0 * land.y, -0.4, 1.0);
    let moist = mix(carried, 0.7 * storm - 0.1, still) - 0.14 * dry + params.clouds - 0.57;
    let bands = (1.0 - still) * mottle(mix(place, origin.xy, 0.35), 0.9, 0.65, 3.0, max(2.5 * blur, 0.06));
    let sheets = 2.2 * moist / (1.0 + max(moist, 0.0) * max(6.0 - 9.0 * storm, 1.5)) + 0.27 * bands;
    let heaps = 0.9 * ground(PUSH_Z, place) + 0.9 * moist + 0.65 * bands - 0.6 * dry + 0.2 * storm;
    let fibres = (1.0 - still) * mottle(mix(place, origin.xy, 0.45), 2.1, 0.8, 7.0, 2.0 * blur);
    return vec3(sheets, min(heaps, 0.35 * heaps) - 0.3, 0.27 * smoothstep(-0.05, 0.9, moist + 0.3 * fibres + 0.1 * storm));
}

// The thickness of the cloud, and its slope.
fn cloud_at(place: vec2f, weather: vec2f, blur: f32) -> vec3f {
    var sheet = vec3(weather.x, 0.0, 0.0);
    var heaps = vec3(weather.y, 0.0, 0.0);
    var sizes = vec2(0.3);
    var at = place;
    for (var frequency = 2.4; frequency * blur < 0.5; frequency *= 2.17) {
        let wave = map_noise(at, frequency, 0.0);
        // Bending the next octave by this one makes the heaps round. Bends that add up would draw the finest into hairs.
        at = place + 0.04 * wave.yz / frequency;
        let slope = wave.yz * frequency / (1.0 + 0.09 * frequency);
        // Folding the noise makes round cells with narrow gaps.
        let fold = sqrt(wave.x * wave.x + 0.01);
        sheet += resolved(frequency, blur) * sizes.x * vec3(0.8 * (fold - 0.27) + 0.55 * wave.x, (0.4 * wave.x / fold + 0.65) * slope);
        heaps += resolved(frequency, blur) * sizes.y * vec3(wave.x, slope);
        sizes *= vec2(0.92 - 0.3 * saturate(weather.x) - 0.002 * min(frequency, 99.0), select(0.78, 1.24, frequency < 20.0));
    }
    let share = smoothstep(-0.1, 0.1, heaps.x - sheet.x);
    let cloud = mix(sheet, heaps, share);
    // Clouds that are too small to see leave a veil, so the edge softens with distance.
    let softness = (0.008 + 0.13 * blur / (blur + 0.03)) * mix(0.6, 1.8, share);
    return vec3(softness * log(1.0 + exp(min(cloud.x / softness, 80.0))), cloud.yz);
}

// The share of the direct light that gets through the clouds to a point `above` their base.
// The weather's fourth number is the slope of its first towards the light.
fn unshaded(place: vec2f, above: f32, weather: vec4f, source: vec3f, blur: f32) -> f32 {
    let run = source.xz / (max(source.y, 0.0) + 0.06);
    var shade = 0.0;
    for (var step = 0.0; step < 3.0; step += 1.0) {
        let rise = max(-above, 0.0) + 0.004 + 0.006 * step * (step + 1.0);
        let away = rise * length(run);
        let cloud = cloud_at(place + rise * run, weather.xy + vec2(weather.w * away, 0.0), blur + 0.025 * away);
        shade += max(cloud.x - max(above + rise - 0.005, 0.0) / CLOUD_RISE, 0.0);
    }
    return exp(-5.5 * shade);
}

fn cloud_light(zenith: vec3f, cloud: vec3f, weather: vec4f, blur: f32) -> vec3f {
    let source = to_source(zenith);
    let sunlit = unshaded(place_under(zenith), CLOUD_RISE * cloud.x, weather, source, blur);
    // Slopes are steepened under a high sun, which would leave the clouds flat.
    let slope = CLOUD_RISE * (0.7 + 2.0 * max(source.y, 0.0)) * (cloud.yz + 1.7 * weather.w * source.xz);
    let facing = max(0.11 + 0.3 * source.y + 0.6 * dot(normalize(vec3(-slope.x, 1.0, -slope.y)), source), 0.02);
    let sunlight = planet_sunlight(zenith, sun(), 0.5 * KILOMETRES * (CLOUD_BASE + CLOUD_RISE * cloud.x));
    return (facing * mix(0.25, 1.0, sunlit) * sunlight + planet_skylight(zenith, sun())) * (1.15 - 0.45 * exp(-1.8 * cloud.x));
}

// The slope of the mountains, their height, and how far a place stands out of the nearby valleys.
fn mountains(place: vec2f, inland: f32, blur: f32) -> vec4f {
    let ridges = ground_slope(RANGES, place);
    let stature = smoothstep(-0.01, 0.07, inland) * (0.3 + 0.8 * smoothstep(-0.1, 0.35, ground(PUSH_X, place) + 0.2 * inland));
    let tall = stature * smoothstep(-0.8, 0.8, ridges.x);
    var sum = vec3(0.0);
    var size = 1.0;
    for (var frequency = 4.5; frequency * blur < 0.5; frequency *= 2.1) {
        let wave = map_noise(place + 0.1 * sum.xy / frequency, frequency, 5.0);
        let side = clamp(wave.x / (1.5 * frequency * blur), -1.0, 1.0);
        sum += resolved(frequency, blur) * size * vec3(-side * wave.yz, 0.24 - abs(wave.x));
        size *= 1.25 - 0.8 * abs(wave.x);
    }
    return vec4(0.2 * stature * ridges.yz * resolved(3.0, blur) + (0.33 * tall * sqrt(tall) + 0.015) * sum.xy, tall, sum.z);
}

// Rivers meander along a contour of their field.
fn distance_to_river(place: vec2f, blur: f32) -> f32 {
    let bends = 0.06 * map_noise(place, 2.7, 9.0).yz + 0.02 * resolved(9.0, blur) * map_noise(place, 9.0, 9.0).yz;
    let course = ground_slope(RIVERS, place + bends);
    return abs(course.x) / (length(course.yz) + 0.1);
}

// Grass gives way to steppe and sand as the land dries. Hills are rocky or wooded, and the highest have snow.
fn land_colour(dry: f32, relief: vec2f, rust: f32, grain: f32) -> vec3f {
    let peaks = relief.x * (1.0 + 0.45 * relief.y);
    let sand = mix(vec3(0.52, 0.43, 0.26), vec3(0.41, 0.26, 0.11), smoothstep(-0.3, 0.5, rust + 0.14 * grain));
    var colour = mix(vec3(0.07, 0.1, 0.032), vec3(0.24, 0.19, 0.09), smoothstep(-0.12, 0.07, dry));
    colour = mix(colour, sand, smoothstep(0.05, 0.13, dry));
    colour = mix(colour, vec3(0.14, 0.105, 0.055), 0.75 * smoothstep(0.17, 0.42, peaks + 0.05 * grain + 0.06 * relief.y));
    let wood = 1.0 - smoothstep(-0.19, -0.09, dry + 0.06 * grain - 0.35 * peaks * (1.0 - smoothstep(0.4, 0.7, peaks)));
    colour = mix(colour, vec3(0.02, 0.046, 0.012) * exp(0.3 * grain + dry + 0.2), 0.85 * wood) * (1.0 + 0.08 * grain + 0.1 * relief.y);
    return mix(colour, vec3(0.8), smoothstep(0.82, 1.2, peaks - 0.4 * dry));
}

// The sea is turquoise over a shelf, and rivers are muddy. `drop` says how steeply the sea bed falls away.
fn water_colour(inland: f32, drop: f32) -> vec3f {
    let shelf = exp(min(inland, 0.0) * 45.0 * exp(drop));
    let sea = vec3(0.003, 0.016, 0.055) + shelf * vec3(0.0, 0.06, 0.06) + pow(shelf, 4.0) * vec3(0.035, 0.13, 0.1);
    return mix(sea, vec3(0.07, 0.13, 0.13), smoothstep(-0.01, 0.03, inland));
}

// The sun's reflection in waves. It is compressed, so that calm streaks show even where it is brightest.
fn glint(ray: vec3f, source: vec3f, wind: f32) -> f32 {
    let between = normalize(source - ray);
    let fresnel = 0.42 + 4.0 * pow(1.0 - saturate(dot(between, source)), 5.0);
    let facets = fresnel * exp((1.0 - 1.0 / max(between.y * between.y, 0.01)) * 60.0 * exp(-0.45 * wind)) / (0.3 - ray.y);
    return 1.25 * facets / (1.1 + facets) * exp(-0.3 * wind) * (0.25 + sqrt(saturate(source.y)));
}

// The light of land and sea, and how densely people live there.
fn surface_light(ray: vec3f, zenith: vec3f, weather: vec4f, blur: f32) -> vec4f {
    let place = place_under(zenith);
    let source = to_source(zenith);
    let sunlit = unshaded(place, -CLOUD_BASE, weather, source, blur);
    let grain = mottle(place, 3.0, 0.92, 1.0, blur);
    let inland = geography(place).x + 0.012 * mottle(place, 6.0, 0.62, 2.0, blur);
    let relief = mountains(place, inland, 1.3 * blur);
    let lowland = 1.0 - smoothstep(0.15, 0.65, relief.z);
    let coast = exp(-50.0 * abs(inland));
    let river = distance_to_river(place, blur);
    let width = 0.013 * lowland + 0.025 * coast;
    let stream = lowland * width / (width + 0.5 * blur) * (1.0 - smoothstep(0.0, width + blur, river));
    let water = max(smoothstep(-0.4, 0.4, -inland / blur), stream);
    let valley = lowland * exp(-river * 16.0 * exp(0.6 * grain));
    let dry = geography(place).y + 0.025 * grain + 0.03 * relief.w;

    let rust = ground(PUSH_Z, place);
    let land = land_colour(mix(dry, min(dry, -0.3), valley), relief.zw, rust, grain);
    var colour = mix(land, water_colour(inland, 3.0 * rust + 0.25 * grain), water);
    // By night, colours fade to a bluish grey.
    let night = 1.0 - smoothstep(NIGHTFALL, 0.05, dot(zenith, sun()));
    colour = mix(colour, colour.g * vec3(0.5, 0.6, 0.85) + vec3(0.004, 0.017, 0.05), 0.85 * night);
    if !has_sky() { colour = 0.8 * sky_palette(0.05 + 1.15 * pow(colour.g, 0.4)); }
    let normal = normalize(vec3(-relief.xy * (1.0 - water) * (0.6 + 1.3 * source.y), 1.0).xzy);
    // At sea, the contours of the dryness stand for currents, which smooth the waves.
    let wind = weather.y + 0.4 + 0.16 * grain + 0.4 * resolved(6.0, blur) * sin(36.0 * geography(place).y);
    let mirrored = water * vec3(1.25, 1.17, 1.0) * glint(levelled(ray, zenith), source, wind);
    let direct = max(dot(normal, source), 0.0) * colour + mirrored;
    let light = direct * sunlit * planet_sunlight(zenith, sun(), 0.5) + colour * planet_skylight(zenith, sun());
    let settled = 0.45 - 0.4 * smoothstep(-0.1, 0.2, dry) + coast + valley;
    return vec4(light, settled * lowland * (1.0 - water));
}

// Each octave has a town wherever the contours of two noises cross, and a road along one of them. The towns
// of one octave gather those of the next round them. `pixel` is a pixel's width across the `ray`.
fn town_lights(place: vec2f, settled: f32, ray: vec3f, pixel: f32) -> vec3f {
    var crowding = settled * exp(2.0 * map_noise(place, 0.6, 11.0).x);
    var light = 0.0;
    let blur = pixel * inverseSqrt(0.02 + abs(ray.y));
    for (var frequency = 0.8; frequency * blur < 0.2; frequency *= 2.2) {
        let kept = saturate(2.0 - 10.0 * frequency * blur);
        let road = map_noise(place, frequency, 11.0);
        let other = map_noise(place, frequency, 17.0);
        // One step of Newton's method gives the way to the crossing, so a town is a round dot at any distance.
        let skew = road.y * other.z - road.z * other.y;
        let gap = (road.x * vec2(other.z, -other.y) - other.x * vec2(road.z, -road.y)) / (frequency * (abs(skew) + 0.01));
        let size = kept * min(skew * skew, 2.0) * (1.0 - smoothstep(0.15, 0.3, abs(road.x) + abs(other.x)));
        let spread = 0.95 * pixel * pixel + 1e-5 / frequency;
        let town = size * exp((dot(gap, ray.xz) * dot(gap, ray.xz) - dot(gap, gap)) / spread) / sqrt(spread * frequency);
        let lane = kept * saturate(1.0 - abs(road.x) / (frequency * blur * length(road.yz) + 1e-6)) / (frequency * blur + 0.02);
        light += crowding * (0.024 * town + 0.003 * lane);
        crowding *= 1.0 - 0.45 * kept + 9.0 * size * exp(-10.0 * frequency * length(gap));
    }
    light = params.towns * (light + 0.09 * crowding);
    let colour = select(sky_palette(0.85), mix(vec3(1.0, 0.5, 0.15), vec3(1.0, 0.8, 0.5), saturate(0.6 * light)), has_sky());
    return colour * light / (1.0 + 0.6 * light);
}

// The light that leaves the planet along a ray, and the distance from which it comes.
fn planet(ray: vec3f) -> vec4f {
    let distances = vec2(crossings(ray, 0.0).x, crossings(ray, 1.5 * CLOUD_BASE).x);
    let zenith = normalize(from_centre(ray, distances.y));
    // A pixel covers a long strip of ground near the rim. The blur lies between its width and its length.
    let blur = 0.65 * distances.y * pixel_angle() * pow(max(-dot(ray, zenith), 0.02), -0.75);
    let place = place_under(zenith);
    // The weather is read twice, first a little towards the light, so that whole fronts cast shadows.
    var weather = vec4(0.0);
    for (var step = 1; step >= 0; step--) {
        let there = weather_at(place + 0.1 * f32(step) * to_source(zenith).xz, blur);
        weather = vec4(there, clamp((weather.x - there.x) / 0.1, -2.0, 2.0));
    }
    let below = surface_light(ray, normalize(from_centre(ray, distances.x)), weather, blur);
    let cloud = cloud_at(place, weather.xy, blur);
    let cover = 1.0 - exp(-7.0 * cloud.x * sqrt(cloud.x / (0.05 + abs(dot(ray, zenith)))));
    var light = mix(below.rgb, cloud_light(zenith, cloud, weather, blur), cover);
    let cirrus = (0.1 + max(to_source(zenith).y, 0.0)) * planet_sunlight(zenith, sun(), 10.0) + planet_skylight(zenith, sun());
    light = mix(light, cirrus, weather.z);
    // Clouds dim the towns and spread their light.
    let lit = below.a * exp(-5.0 * cloud.x) * smoothstep(-0.02, 0.05, -dot(zenith, sun()));
    if lit > 0.0 { light += town_lights(place, lit, levelled(ray, zenith), distances.y * pixel_angle() + 0.07 * cover * cover); }
    return vec4(light, mix(distances.x, distances.y, cover));
}

// The green and the red light of a curtain of aurora at a point, which is counted from the planet's centre.
fn curtain(point: vec3f) -> vec2f {
    let foot = place_under(normalize(point));
    let rays = moving_noise(vec3(foot.x, 0.0, foot.y), 3.6, AURORA_CHANGE).x;
    let rise = (length(point) - RADIUS - AURORA_HEIGHTS.x) / (AURORA_HEIGHTS.y - AURORA_HEIGHTS.x);
    let green = smoothstep(-0.04, 0.04, rise) * exp(-max(rise, 0.0) * (8.0 - 4.0 * rays)) * (1.0 + 0.4 * rays);
    let red = smoothstep(0.1, 0.5, rise) * (1.0 - smoothstep(0.4, 1.0, rise));
    return vec2(green, red) * smoothstep(0.15, 0.4, -dot(normalize(point), sun())) * smoothstep(-0.7, 0.4, ground(MOISTURE, foot));
}

// Curtains stand along a contour that stays near the rim. Each step adds the part of that sheet which it crosses.
fn aurora(ray: vec3f) -> vec3f {
    // What is beyond the rim comes into view gradually, as a ray clears the air.
    let rim = crossings(ray, 0.0).x;
    let span = min(crossings(ray, AURORA_HEIGHTS.y), vec2(rim + 40.0 * (length(from_centre(ray, rim)) - RADIUS)));
    var light = vec2(0.0);
    var ends = vec2(0.0);
    // All rays step at the same distances, or the curtains would show bands.
    let first = AURORA_STRIDE * floor(span.x / AURORA_STRIDE);
    for (var distance = first; distance < span.y; distance += AURORA_STRIDE) {
        let place = place_under(normalize(from_centre(ray, distance)));
        let folds = moving_noise(vec3(place.x, 0.0, place.y), 0.25, AURORA_CHANGE).x;
        ends = vec2(ends.y, 0.05 * (place.y - 13.0) + 0.4 * ground(STORMS, place) + 0.2 * folds);
        let passed = ends * inverseSqrt(ends * ends + 0.0003);
        let share = abs(passed.y - passed.x) / max(abs(ends.y - ends.x), 1e-6) - 0.02;
        let back = AURORA_STRIDE * (abs(ends.y) + 0.004) / (abs(ends.x) + abs(ends.y) + 0.008);
        if distance > first && share > 0.0 { light += share * saturate(span.y - distance) * curtain(from_centre(ray, distance - back)); }
    }
    light *= 0.019 * params.aurora * AURORA_STRIDE;
    return select(light.x * sky_palette(0.65), light.x * vec3(0.16, 1.0, 0.33) + light.y * vec3(0.05, 0.004, 0.02), has_sky());
}

fn look(position: vec2f) -> vec3f {
    let ray = camera_ray(position);
    let hit = crossings(ray, 0.0);
    var seen: vec4f;
    if hit.y > hit.x {
        seen = planet(ray);
        // The ground rolls away rather than sliding, so towards the rim it moves as something further off would.
        report_depth(hit.x * ray.z * ray.y / min(dot(ray, normalize(from_centre(ray, hit.x))), -1e-3));
    } else {
        seen = vec4(space(ray, sun()), 2.0 * RADIUS);
    }
    var light = planet_air(seen.rgb, ray, sun(), KILOMETRES * eye().y, KILOMETRES * seen.a);
    if sun().y < 0.0 { light += aurora(ray); }
    return film(light, position);
}
