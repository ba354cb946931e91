// The bed of a shallow sea, under its waves. Sunlight gathers where fields 3 and 4 cross zero, and field 2 is the sand.

// @param focus = 1 in 0.4 to 2 - How sharp the lines of light are.
// @param shafts = 1 in 0 to 2 - How bright the rays in the water are.
// @param pebbles = 0 in 0 to 1 - How many stones lie on the sand.
// @param waves = 0 in 0 to 1 - How clearly the waves overhead show.
// @param clarity = 0 in 0 to 1 - How much further than usual you can see.
// @param sand = #f0e8d8 - The colour of the sand.
// @draft 4
// @keyframes 0.2 s, shift 0.009

const BED = 0.6;
// Sunbeams go this far to the left for each unit that they fall.
const SLANT = 0.3;
const TO_SUN = vec3(0.75, 1.0, 0.4);
// The surface is this far above the camera.
const SURFACE = 1.0;
// The largest stones' radius, as a share of their square's side.
const STONE_RADIUS = 0.23;

// The light that comes down through the surface, and the share of it that is in beams. The eye adapts to the water,
// so this varies less than the light above it.
fn daylight() -> vec4f {
    if !has_sky() { return vec4(1.0); }
    let direct = direct_light() * (0.25 + 0.75 * to_light().y);
    let light = direct + sky_light(vec3(0.0, 1.0, 0.0));
    let strength = max(light.r, max(light.g, light.b));
    let beams = smoothstep(-0.15, 0.6, dot(direct, vec3(1.0)) / dot(light, vec3(1.0)));
    // Little of a low sun's light enters the water, and twilight would be darker than moonlight.
    let least = 0.25 + 0.25 * smoothstep(-0.16, 0.0, to_sun().y);
    return vec4(pow(light / strength, vec3(0.8)) * max(pow(0.68 * strength, 0.9), least), beams);
}

fn water(ray: vec3f) -> vec3f {
    let above = ray - normalize(vec3(0.3 * view_width() * (1.0 + sin(TAU * phase(310.0))), 0.4, 1.0));
    let hour = 0.035 * sin(TAU * phase(150.0));
    // It is lighter towards the surface, and over the sand.
    let lighter = 0.2 * smoothstep(-0.15, 0.35, ray.y) + 0.3 * smoothstep(0.1, 0.6, -ray.y);
    return sky_palette(0.22 + hour + lighter + 0.36 * exp(-5.0 * dot(above, above)));
}

// The light of the beams that the ray passes through.
fn draft(position: vec2f) -> vec4f {
    let ray = camera_ray(position);
    let last = min(9.0, eye().y / max(-ray.y, 0.01));
    var sum = 0.0;
    for (var step = 0.5; step < 28.0; step += 1.0) {
        let distance = 0.6 + (last - 0.6) * step / 28.0;
        let point = eye() + distance * ray;
        let place = point.xz + vec2(SLANT * (straight_eye().y + SURFACE - point.y), 0.0);
        let beam = smoothstep(0.1, 0.65, ground(0u, place));
        sum += beam * exp(1.5 * (point.y - eye().y) - 0.3 * distance) * smoothstep(0.6, 1.6, distance);
    }
    return vec4(sum * (last - 0.6) / 28.0);
}

// Red, green and blue are bent by different amounts, so each has its line in a slightly different place.
fn net(wave: vec3f, blur: f32) -> vec3f {
    let steepness = length(wave.yz);
    let width = 0.05 / params.focus + 0.6 * blur * steepness;
    let off = (wave.x + vec3(-0.006, 0.0, 0.006) * dot(wave.yz, vec2(0.8, 0.6))) / width;
    return 0.05 / (params.focus * width) / (1.0 + off * off);
}

// The sunlight that the waves have gathered at a place, for each unit that falls on them.
fn gathered(place: vec2f, blur: f32, beams: f32) -> vec3f {
    let first = net(ground_slope(3u, place), blur);
    let second = net(ground_slope(4u, place), blur);
    return mix(vec3(0.75), 0.4 + (1.15 * first + 0.6 * second + 4.2 * first * second) * (1.0 + 0.9 * ground(1u, place)), beams);
}

fn lit(normal: vec3f, sunlight: vec3f) -> vec3f {
    return sunlight * saturate(dot(normal, normalize(TO_SUN))) * 1.9 * sky_palette(0.86) + 0.3 * sky_palette(0.55);
}

// The bed is flattened in the distance, where a ray along it would miss its humps.
fn bed_height(place: vec2f, ray: vec3f) -> f32 {
    return BED * ground(2u, place) * min(straight_eye().y, 1.0) * smoothstep(0.05, 0.4, -ray.y);
}

// Stones lie in drifts, with the largest in their middle.
fn stoniness(place: vec2f, frequency: f32) -> f32 {
    let flat = vec3(place.x, 7.0, place.y);
    return noise(flat, 0.42).x + 0.4 * noise(flat, 1.3).x + 0.05 * log2(frequency) + 0.8 * params.pebbles - 0.9;
}

// It is kept small, because two of them must fit into the registers of an integrated GPU.
struct Stone {
    // Its share of the pixel.
    cover: f32,
    // How far before the sand the ray meets it.
    before: f32,
    // Its normal, and a shade from -1 to 1 that differs from stone to stone, in 16 bits each.
    surface: vec2u,
}

// A stone is a flattened, dented ball. `floor` is where the ray meets the sand, and `pixel` a pixel's width there.
fn stone_along(ray: vec3f, floor: vec3f, found: vec4f, size: f32, pixel: f32, frequency: f32) -> Stone {
    let sand = floor.y + bed_height(found.xy, normalize(vec3(found.x, floor.y, found.y) - eye())) - bed_height(floor.xz, ray);
    let centre = vec3(found.x, sand + 0.15 * size, found.y);
    let rounding = vec3(1.0, 1.3 + 0.8 * fract(7.0 * found.w), 1.0);
    let along = normalize(ray * rounding);
    let start = (floor - centre) * rounding;
    let closest = start - along * dot(start, along);
    // The dents are read on the ball's near side, so they stay in place as the camera passes.
    let near = closest - along * sqrt(max(size * size - dot(closest, closest), 0.0));
    let dents = noise(centre + near, 3.7 * frequency);
    let radius = size * (0.88 + 0.28 * dents.x);
    let hit = closest - along * sqrt(max(radius * radius - dot(closest, closest), 0.0));
    let point = centre + hit / rounding;
    let cover = saturate(0.5 + min(radius - length(closest), 1.5 * (point.y - sand)) / (2.8 * pixel)) * saturate(radius / pixel - 0.5);
    let surface = vec4(normalize(hit * rounding / size - 0.3 * dents.yzw + 1e-6), 2.0 * found.w - 1.0);
    return Stone(cover, dot(floor - point, ray), vec2(pack2x16snorm(surface.xy), pack2x16snorm(surface.zw)));
}

// The two nearest stones in front of a point of the sand, and the share of the light that stones leave to that point.
struct Stones {
    front: Stone,
    behind: Stone,
    unshaded: f32,
}

fn stones(ray: vec3f, floor: vec3f, pixel: f32) -> Stones {
    var front = Stone();
    var behind = front;
    var unshaded = 1.0;
    for (var frequency = 12.0; frequency > 0.6 && params.pebbles > 0.0; frequency *= 0.4) {
        let kept = saturate(1.6 - 13.0 * frequency * pixel);
        var last = vec2(1e9);
        // A stone may stand in any square under the last part of the ray.
        for (var step = 0; step < 4 && kept > 0.0; step++) {
            let found = scattered(floor.xz - normalize(ray.xz) * f32(step) * 0.25 / frequency, frequency);
            let aside = floor.xz - found.xy;
            if distance(found.xy, last) * frequency < 0.1 || abs(aside.x * ray.z - aside.y * ray.x) * frequency > 0.4 { continue; }
            last = found.xy;
            let size = STONE_RADIUS / frequency * saturate(2.6 * min(stoniness(found.xy, frequency), 0.6) - 1.7 * found.z + 0.55);
            if size * frequency < 0.05 { continue; }
            if step == 0 { unshaded *= 1.0 - 0.7 * kept * smoothstep(1.15, 0.6, length(aside + 0.15 * size * TO_SUN.xz) / (size + pixel)); }
            var stone = stone_along(ray, floor, found, size, pixel, frequency);
            stone.cover *= kept;
            if stone.cover > 0.0 && (front.cover == 0.0 || stone.before > front.before) {
                if front.cover >= behind.cover { behind = front; }
                front = stone;
            } else if stone.cover > behind.cover {
                behind = stone;
            }
        }
    }
    return Stones(front, behind, unshaded);
}

// Weed grows on top of a stone, and its foot is in shade.
fn stone_light(stone: Stone, ray: vec3f, floor: vec3f, pixel: f32, beams: f32) -> vec3f {
    let point = floor - stone.before * ray;
    var rough = vec4(0.0);
    for (var frequency = 9.0; frequency < 200.0; frequency *= 2.4) {
        rough += saturate(1.5 - 4.0 * frequency * pixel) * noise(point, frequency);
    }
    let surface = vec4(unpack2x16snorm(stone.surface.x), unpack2x16snorm(stone.surface.y));
    let normal = normalize(surface.xyz - 0.17 * rough.yzw);
    let weed = smoothstep(0.0, 0.7, 0.4 * rough.x + 0.7 * surface.y - 0.3 - 0.3 * surface.w);
    let colour = mix(vec3(0.8, 0.6, 0.58) * exp(0.5 * surface.w), vec3(0.42, 0.25, 0.14), weed) * exp(0.55 * rough.x);
    let sunlight = gathered(point.xz - (point.y - floor.y) * TO_SUN.xz, 1.5 * pixel, beams);
    return params.sand * select(colour.ggg, colour, has_sky()) * (lit(normal, sunlight) + 0.3 * sky_palette(0.8)) * (0.35 + 0.65 * saturate(0.15 + 0.7 * (normal.y + surface.y)));
}

fn sand_light(point: vec3f, blur: f32, beams: f32) -> vec3f {
    let dune = ground_slope(2u, point.xz);
    let bend = noise(point * vec3(1.0, 0.0, 1.0), 1.4);
    let patches = noise(point * vec3(1.0, 0.0, 1.0), 0.5);
    let course = vec2(30.0, 0.0) + 40.0 * dune.yz + 5.0 * bend.yw;
    let ripple = 30.0 * (point.x - straight_eye().x) + 40.0 * dune.x + 3.6 * bend.x;
    let ripples = smoothstep(-0.6, 0.3, patches.x) * saturate(1.5 - 45.0 * blur);
    let grain = noise(point, 60.0).x * saturate(1.5 - 150.0 * blur) + noise(point, 150.0).x * saturate(1.5 - 400.0 * blur);
    let normal = normalize(vec3(-BED * dune.yz - 0.011 * ripples * cos(ripple + 0.4 * cos(ripple)) * course, 1.0).xzy);
    let sunlight = gathered(point.xz + 0.012 * ripples * sin(ripple), blur, beams);
    // Dark grit gathers between the ripples, and the sand is pitted.
    let pits = noise(point, 9.0).x * saturate(1.5 - 30.0 * blur) + noise(point, 23.0).x * saturate(1.5 - 70.0 * blur);
    let grit = params.pebbles * (0.14 * pits - 0.3 * smoothstep(0.2, 1.1, 0.5 * pits + 0.6 * grain - 0.5 * ripples * sin(ripple)));
    return params.sand * (1.0 + 0.2 * grain + 0.1 * ripples * sin(ripple) + grit) * lit(normal, sunlight);
}

// Seen from below at so low an angle, the surface mirrors the sand and the water. Only steep ripples let the sky through.
fn surface_light(point: vec3f, ray: vec3f, blur: f32) -> vec3f {
    var slope = vec2(0.0);
    var wind = vec3(0.03, 0.05, 0.02);
    for (var frequency = 0.9; frequency < 20.0; frequency *= 2.1) {
        let wave = moving_noise(stretched(vec3(point.x, 0.0, point.z), 1.3), frequency, wind);
        slope += 0.15 * saturate(1.5 - 2.2 * frequency * blur) * wave.yw;
        wind *= vec3(-0.6, 0.6, 0.6);
    }
    let steepness = ray.y - dot(slope, ray.xz);
    let soft = 0.07 + 1.2 * blur;
    let mirrored = sky_palette(0.56 + 0.5 * clamp(steepness - 0.15, -0.4, 0.45));
    return mix(mirrored, 2.4 * sky_palette(0.95), smoothstep(-soft, soft, steepness - 0.52));
}

// Water takes the colours that it does not have itself first.
fn clearness(distance: f32) -> vec3f {
    let own = sky_palette(0.55);
    let lacking = 1.0 - own / max(max(own.r, own.g), own.b);
    let murk = distance * (1.0 - 0.45 * params.clarity);
    return exp(-murk * (0.05 + 0.035 * murk + 0.26 * lacking));
}

fn look(position: vec2f) -> vec3f {
    let ray = camera_ray(position);
    let day = daylight();
    // The bed or the surface, and the share of its light that gets through the water.
    var beyond = vec3(0.0);
    var clear = vec3(0.0);
    if ray.y < -0.02 {
        // The bed is so gentle that a few guesses find it.
        var point = eye();
        var level = 0.0;
        for (var guess = 0; guess < 4; guess++) {
            point = eye() + ray * (level - eye().y) / ray.y;
            level = mix(level, bed_height(point.xz, ray), 0.8);
        }
        let distance = length(point - eye());
        let pixel = distance * pixel_angle();
        let seen = stones(ray, point, pixel);
        var stone = seen.front;
        report_depth(point.z - stone.before * ray.z);
        var bed = vec3(0.0);
        var uncovered = 1.0;
        for (var layer = 0; layer < 2 && uncovered * stone.cover > 0.0; layer++) {
            bed += uncovered * stone.cover * stone_light(stone, ray, point, pixel, day.a);
            uncovered *= 1.0 - stone.cover;
            stone = seen.behind;
        }
        bed += uncovered * seen.unshaded * sand_light(point, pixel / sqrt(-ray.y), day.a);
        beyond = (1.0 + 0.25 * params.clarity) * bed;
        clear = clearness(distance) * in_reach(3u, point.xz);
    } else if ray.y > 0.02 && params.waves > 0.0 {
        let distance = max(straight_eye().y + SURFACE - eye().y, 0.1) / ray.y;
        let point = eye() + distance * ray;
        report_depth(point.z);
        beyond = surface_light(point, ray, distance * pixel_angle() / ray.y);
        clear = params.waves * clearness(distance) * in_reach(3u, point.xz);
    }
    let light = mix(water(ray), beyond, clear) + 0.85 * day.a * params.shafts * drafted().x * sky_palette(0.74);
    // Blue water would only be darkened by a low sun's colour, so that goes to the beams and the nets alone.
    let warmth = saturate(2.0 - 2.0 * day.b / day.r);
    let golden = mix(light, light.g * vec3(2.3, 1.15, 0.4), smoothstep(0.05, 0.75, light.g));
    return film(mix(day.rgb * light, 1.5 * day.g * golden, warmth), position);
}
