// A fjord. Field 2 is the mountains, field 3 is their crags, and field 0 widens and narrows the valley.
// A unit is a kilometre, and the water is at y = 0.

// @param forest = 0.6 in 0 to 1 - How far up the slopes trees grow.
// @param snow = 0.5 in 0 to 1 - How far down the slopes snow lies.
// @param breeze = 0.4 in 0 to 1 - How much of the water is ruffled.
// @param mist = 0.4 in 0 to 1 - How thick the mist on the water is.
// @param rock = #6a6860 - The colour of the rock.
// @param water = #082a30 - The colour of deep water.
// @keyframes 1 s

const UP = vec3(0.0, 1.0, 0.0);
const FLIP = vec3(1.0, -1.0, 1.0);
const HIGHEST = 2.5;
const MEAN_CRAG = -0.45;
const TREE_HEIGHT = 0.03;
const TREE_FREQUENCY = 72.0;
// Rays look for trees at this spacing, which is short enough to miss none.
const CANOPY_STRIDE = 0.3 / TREE_FREQUENCY;
const MOST_MIRROR_STEPS = 110;
// The mist thins by a factor of e over this height.
const MIST_HEIGHT = 0.075;

// Under a palette, plants and water have no colour of their own.
fn natural(colour: vec3f) -> vec3f {
    return select(vec3(0.8 * colour.g), colour, has_sky());
}

// How much is kept of detail with that frequency, where a pixel covers the length `blur`.
fn resolved(frequency: f32, blur: f32) -> f32 {
    return saturate(1.5 - 3.0 * frequency * blur);
}

// One octave of noise, which fades before it is finer than two pixels.
fn detail(point: vec3f, frequency: f32, blur: f32) -> f32 {
    return noise(point, frequency).x * resolved(frequency, blur);
}

// One level plane of the noise, and its slope.
fn flat_noise(place: vec2f, level: f32, frequency: f32) -> vec3f {
    return noise(vec3(place.x, level, place.y), frequency).xyw;
}

fn upward(slope: vec2f) -> vec3f {
    return normalize(vec3(-slope.x, 1.0, -slope.y));
}

fn beside_path(place: vec2f) -> f32 {
    return place.x - path_at(place.y).x;
}

// The land's y, which is negative under water. Ridges reach into the valley as headlands, with side arms between them.
fn landform(aside: f32, opening: f32, ridges: f32, crags: f32) -> f32 {
    let width = 2.15 + 1.1 * opening;
    let walls = aside * aside / (width * width + aside * aside);
    let channel = 0.05 / (0.2 + aside * aside);
    let massif = (1.05 + ridges * (0.9 - 0.17 * ridges)) * (0.44 + 1.15 * walls) - 0.6 - channel;
    // The slope eases at the shore, so that crags make coves and islands there.
    let shelved = massif - 0.1 * massif * inverseSqrt(massif * massif + 0.02);
    return shelved - (crags - MEAN_CRAG) * (0.055 + 0.06 * saturate(massif));
}

fn elevation(place: vec2f) -> f32 {
    return landform(beside_path(place), ground(0u, place), ground(2u, place), mix(MEAN_CRAG, ground(3u, place), in_reach(3u, place)));
}

fn elevation_slope(place: vec2f) -> vec2f {
    const STEP = 0.004;
    let aside = beside_path(place);
    let ridge = ground_slope(2u, place);
    let crag = mix(vec3(MEAN_CRAG, 0.0, 0.0), ground_slope(3u, place), in_reach(3u, place));
    let opening = ground_slope(0u, place);
    let right = landform(aside + STEP, opening.x + STEP * opening.y, ridge.x + STEP * ridge.y, crag.x + STEP * crag.y);
    let ahead = landform(beside_path(place + vec2(0.0, STEP)), opening.x + STEP * opening.z, ridge.x + STEP * ridge.z, crag.x + STEP * crag.z);
    return (vec2(right, ahead) - landform(aside, opening.x, ridge.x, crag.x)) / STEP;
}

// It falls to 0 at the tree line.
fn vigour_at(level: f32, soil: f32) -> f32 {
    return soil + 1.1 * params.forest - 0.22 - 0.7 * level;
}

// It is positive where trees grow: above the shore, below the tree line, and outside the clearings.
fn woodland(place: vec2f, level: f32, soil: f32) -> f32 {
    return min(vigour_at(level, soil) + 0.8 * min(noise(vec3(place.x, level, place.y), 3.7).x, 0.22), 40.0 * level - 0.1);
}

// Trees stand where two planes of noise are both zero, and one step of Newton's method finds such a place.
// This returns the way there, and a weight that falls to 0 where the step cannot be trusted.
fn nearest_tree(place: vec2f) -> vec3f {
    let a = flat_noise(place, 0.0, TREE_FREQUENCY);
    let b = flat_noise(place, 0.37, TREE_FREQUENCY);
    let crossing = a.y * b.z - a.z * b.y;
    let way = (b.x * vec2(a.z, -a.y) - a.x * vec2(b.z, -b.y)) * crossing / (crossing * crossing + 1e-4);
    return vec3(way / TREE_FREQUENCY, saturate(3.0 * abs(crossing) - 0.3));
}

// Trees are drawn by `canopy`. They are here only to give near ridges a jagged outline.
fn height(place: vec2f) -> f32 {
    let aside = beside_path(place);
    // The limit keeps the camera clear of the land, whatever the fields do.
    let level = clamp(elevation(place), 0.0, min(0.05 + 3.0 * aside * aside, HIGHEST));
    let size = saturate(min(40.0 * level - 0.3, 5.0 * (params.forest - level))) * resolved(1.5 * TREE_FREQUENCY, length(place) * pixel_angle());
    if size <= 0.0 { return level; }
    let tree = nearest_tree(place);
    return level + size * saturate(5.0 * woodland(place, level, -0.05)) * max(0.6 * TREE_HEIGHT * tree.z - 2.6 * length(tree.xy), 0.0);
}

fn bounds(distance: f32) -> vec2f {
    // Small pictures take bolder steps, which would cut through the steepest peaks.
    return vec2(HIGHEST, 2.0 + clamp(1000.0 * pixel_angle() - 0.37, 0.2, 2.5));
}

// The share of the direct light that gets past the mountains and the clouds.
fn sunlit(point: vec3f) -> f32 {
    let start = vec3(point.x, max(elevation(point.xz), 0.0) + 0.015, point.z);
    var clearance = 1.0;
    for (var along = 0.04; along < 7.0; along = 1.55 * along + 0.02) {
        let passing = start + along * to_light();
        clearance = min(clearance, (passing.y - elevation(passing.xz)) / along);
    }
    return smoothstep(-0.04, 0.03, clearance) * cloud_shadow(point);
}

// The slope of the rock's fractures, and in `w` how far they stand out. Each octave splits the rock into blocks.
fn fractures(point: vec3f, blur: f32) -> vec4f {
    var sum = vec4(0.0);
    for (var frequency = 6.0; frequency < 900.0 && resolved(frequency, blur) > 0.0; frequency *= 2.1) {
        let grain = noise(point * vec3(1.0, 0.8, 1.0), frequency);
        let side = clamp(grain.x / (2.6 * frequency * blur), -1.0, 1.0);
        let weight = resolved(frequency, blur) * min(0.6 + 0.02 * frequency, 1.1);
        sum += weight * vec4(0.21 * side * grain.yzw, 0.09 * side + 0.7 * min(abs(grain.x), 0.3) - 0.14);
    }
    return sum;
}

// The colour of the ground: rock, grass on its gentler slopes and ledges, and snow higher up. `a` is the share of snow.
// `relief` is how far the point stands out of the gullies and of the fractures.
fn ground_colour(point: vec3f, flatness: f32, relief: vec2f, patches: f32, blur: f32) -> vec4f {
    let stains = detail(point * vec3(1.0, 0.15, 1.0), 30.0, blur);
    let tide_mark = mix(0.25, 1.0, smoothstep(0.0, 0.002 + blur, point.y));
    let rock = params.rock * tide_mark * exp(0.85 * relief.y + 0.4 * stains + natural(vec3(0.55, 0.48, 0.36)) * patches);
    let grass = natural(mix(vec3(0.062, 0.092, 0.028), vec3(0.12, 0.105, 0.048), saturate(0.9 * point.y + 0.7 * patches + 0.3 * relief.y)));
    let edge = 0.065 + 8.0 * min(blur, 0.05);
    let fertile = min(flatness - 0.3 - 0.38 * point.y - 0.1 * relief.x, 16.0 * point.y - 0.03 - 0.15 * relief.y + 0.25 * stains) + 0.13 * patches;
    let bare = mix(rock, grass * exp(0.9 * relief.y), smoothstep(-edge, 2.0 * edge, fertile));
    let cold = min(0.75 * point.y - 1.0 + 0.8 * params.snow, 0.22);
    let snow = smoothstep(-1.5 * edge, edge, cold + 0.6 * (flatness - 0.8) - 0.38 * relief.x - 0.05 * relief.y + 0.1 * patches);
    // The square keeps so bright an edge smooth on the screen.
    return vec4(mix(bare, vec3(0.78), snow * snow), snow);
}

// Light from the sky, and from the sunny side of the valley.
fn ambient_light(normal: vec3f) -> vec3f {
    let bounced = to_light().y * saturate(0.35 - 0.8 * dot(normal.xz, to_light().xz));
    // The forest is so dark that it needs more light than the sky gives once the sun has set.
    let lift = mix(1.8, 1.25, saturate(1.5 * to_light().y)) + 2.0 * saturate(-14.0 * to_sun().y);
    return lift * sky_light(normal) + natural(vec3(0.17, 0.17, 0.1)) * bounced * direct_light();
}

// The trees up to `depth` in front of a point: the direct and the ambient light that they catch, their tint, and their cover.
fn canopy(point: vec3f, ray: vec3f, depth: f32, soil: f32, pixel: f32) -> vec4f {
    let ahead = ray / length(ray.xz);
    var sum = vec4(0.0);
    for (var step = ceil(depth / CANOPY_STRIDE); step >= 0.0 && sum.w < 0.98; step -= 1.0) {
        let passing = point - step * CANOPY_STRIDE * ahead;
        let tree = nearest_tree(passing.xz);
        let along = dot(tree.xy, ahead.xz);
        let aside = tree.x * ahead.z - tree.y * ahead.x;
        let seen = tree.z * saturate(3.0 - 3.2 * abs(along) / CANOPY_STRIDE) * saturate(depth / CANOPY_STRIDE - step + 1.0);
        if seen <= 0.0 || abs(aside) > 0.22 * TREE_HEIGHT { continue; }
        let root = passing.xz + tree.xy;
        let level = elevation(root);
        let chance = flat_noise(root, 0.7, 0.7 * TREE_FREQUENCY);
        let vigour = woodland(root, level, soil + 0.15 * chance.x);
        let tall = TREE_HEIGHT * (0.55 + 0.25 * saturate(3.0 * vigour) + 0.45 * chance.x);
        let up = passing.y + along * ahead.y - level;
        let branches = noise(passing + along * ahead, 5.0 * TREE_FREQUENCY).x * resolved(6.0 * TREE_FREQUENCY, pixel);
        let radius = 0.25 * min(tall - up, 0.75 * tall) * (1.0 + 0.6 * branches);
        let cover = saturate(0.5 + (radius - abs(aside)) / (2.4 * pixel)) * saturate(radius / (0.8 * pixel)) * saturate(0.5 + 0.4 * up / pixel);
        let side = clamp(aside / (abs(radius) + 1.5 * pixel), -1.0, 1.0);
        let outward = -side * vec2(ahead.z, -ahead.x) - (1.0 - 0.7 * side * side) * ahead.xz;
        // The lower branches are in the shade of other trees.
        let exposed = saturate(up / (0.75 * TREE_HEIGHT) + 0.25 * branches);
        let facing = 0.3 + 0.65 * dot(outward, to_light().xz) + 0.45 * to_light().y + 0.4 * branches;
        let direct = clamp(facing, 0.3 * exposed * exposed, 1.0) * smoothstep(0.0, 0.7, exposed);
        sum += (1.0 - sum.w) * cover * seen * saturate(40.0 * vigour) * vec4(direct, 0.25 + 1.5 * exposed, chance.y, 1.0);
    }
    return sum;
}

// The same at any distance. `descent` is how fast the ray nears the ground.
fn forest(point: vec3f, ray: vec3f, descent: f32, soil: f32, pixel: f32) -> vec4f {
    var trees = vec4(0.0);
    let near = saturate(1.75 - 6.0 * TREE_FREQUENCY * pixel);
    if near > 0.0 && vigour_at(point.y, soil) > -0.32 { trees = canopy(point, ray, 0.9 * TREE_HEIGHT / descent, soil, pixel); }
    // Trees that are too small to make out become a mottled cover.
    let clumps = detail(point * vec3(1.0, 0.45, 1.0), 70.0, 1.05 * pixel) + 0.6 * detail(point, 27.0, 1.3 * pixel);
    let wooded = smoothstep(-10.0 * pixel, 0.06 + 10.0 * pixel, woodland(point.xz, point.y, soil + 0.15 * clumps));
    return mix(wooded * vec4(vec2(0.34, 0.75) * (1.0 + 1.2 * clumps), 0.5 * clumps, 1.0), trees, near);
}

// The light that leaves the land where a ray meets it. `pixel` is the width of a pixel there.
fn land_light(hit: vec3f, ray: vec3f, pixel: f32) -> vec3f {
    let slope = elevation_slope(hit.xz);
    // The ray may have met a tree, and then goes on to the ground.
    let descent = max(dot(slope, ray.xz) - ray.y, 0.3);
    let point = hit + ray * clamp(hit.y - elevation(hit.xz), 0.0, TREE_HEIGHT) / descent;
    // A pixel covers more of a slope that it only grazes.
    let blur = pixel * 0.48 / clamp(-dot(ray, upward(slope)), 0.16, 0.55);
    let cut = gullies(point.xz, slope, 3.0, 0.55 + 0.6 * saturate(1.5 * point.y), blur);
    let lie = upward(slope + cut.xy);
    let soil = -0.2 * cut.z - 2.2 * max(0.62 - lie.y, 0.0);
    let trees = forest(point, ray, descent, soil, pixel);
    let sun = sunlit(point);
    let cracks = fractures(point, mix(0.8, 1.1, saturate(point.y - 0.2)) * blur);
    let rugged = normalize(lie - (cracks.xyz - lie * dot(lie, cracks.xyz)) * (2.3 - 1.7 * lie.y));
    let patches = noise(point, 2.3).x + 0.5 * detail(point, 11.0, blur);
    let paint = ground_colour(point, mix(lie.y, rugged.y, 0.5), vec2(cut.z, cracks.w), patches, blur);
    let normal = normalize(mix(rugged, lie, max(0.6 * paint.a, trees.w)));
    let floor = paint.rgb * (1.0 - trees.w) * (1.0 - 0.7 * smoothstep(0.0, 0.15, woodland(point.xz, point.y, soil)));
    let needles = natural(mix(vec3(0.024, 0.05, 0.022), vec3(0.09, 0.11, 0.026), saturate(0.35 + 0.6 * patches + 0.3 * trees.z)));
    let facing = dot(normal, to_light());
    let direct = floor * saturate(facing) + needles * trees.x * saturate(0.4 + facing) * 1.3;
    let ambient = floor * saturate(0.7 + 0.45 * cut.z + 0.3 * cracks.w + 0.7 * (rugged.y - lie.y)) + needles * trees.y * 1.2;
    return direct * sun * direct_light() + ambient * ambient_light(normal);
}

// Adds the air, and the banks of mist that lie on the water. A ray that goes on below the water stands for its reflection.
fn veiled(light: vec3f, ray: vec3f, distance: f32) -> vec3f {
    let end = eye() + distance * ray;
    let below = sign(vec2(eye().y, end.y)) * (1.0 - exp(-abs(vec2(eye().y, end.y)) / MIST_HEIGHT));
    // This is the length of mist at full density that the ray has crossed.
    let crossed = distance * MIST_HEIGHT * abs(below.x - below.y) / (abs(eye().y - end.y) + 0.001);
    let lowest = eye() + ray * min(0.97 * distance, (eye().y - MIST_HEIGHT) / max(-ray.y, 0.001));
    let banks = smoothstep(-0.3, 0.7, noise(lowest, 0.5).x + 0.45 * noise(lowest, 1.6).x + 0.2 * noise(lowest, 4.5).x);
    // It lifts as the sun climbs.
    let thickness = params.mist * mix(2.2, 0.1, smoothstep(0.08, 0.4, to_sun().y)) * banks * crossed;
    let mist = 0.8 * sky_light(UP) + direct_light() * (0.3 * to_light().y + 0.1 * pow(saturate(dot(ray, to_light())), 12.0));
    // Much of the nearby air is in the mountains' shadow.
    let lit_air = distance * mix(0.5, 1.0, saturate(distance / 14.0));
    return mix(haze(ray, to_light()), through_air(mix(mist, light, exp(-thickness)), ray, lit_air), in_reach(2u, end.xz));
}

// How far a ray from the water goes to the land, and how much of it that stops. The ray is a narrow cone, so
// that crests are soft, and this follows its lower edge. If it only grazes a ridge and goes on to more land,
// `zw` has the same for that ridge.
fn mirrored_land(start: vec3f, ray: vec3f) -> vec4f {
    let spread = 0.011 + 3.0 * pixel_angle();
    let growth = 0.026 + 13.0 * pixel_angle() + 25.0 * clamp(pixel_angle() - 0.0015, 0.0, 0.002);
    var along = 0.004;
    // The last step's distance, and its gap above the ground.
    var before = vec2(0.0, 0.002);
    var stopped = vec2(0.0);
    var grazed = vec2(0.0);
    for (var step = 0; step < MOST_MIRROR_STEPS && stopped.y < 1.0; step++) {
        let point = start + along * ray;
        if point.y > HIGHEST || in_reach(2u, point.xz) <= 0.0 { break; }
        let gap = point.y - min(0.5 * spread * along, 0.5 * point.y) - elevation(point.xz);
        if gap < 0.0 && before.y >= 0.0 && grazed.y == 0.0 {
            grazed = stopped;
            stopped.x = mix(before.x, along, before.y / (before.y - gap));
        }
        stopped.y = max(stopped.y, saturate(-gap / (spread * along)));
        before = vec2(along, gap);
        // Steps end on one geometric series, so that neighbouring rays sample a crest alike and it does not speckle.
        let scale = along + 0.25 + 0.1 * start.z;
        along += scale * (exp(growth * clamp(floor(0.7 * gap / (growth * scale)), 1.0, 8.0)) - 1.0);
    }
    return vec4(stopped, grazed);
}

// The water is calm by the shore, and ruffled where gusts touch it.
fn ripples_at(point: vec3f, ray: vec3f, depth: f32) -> vec3f {
    let blur = distance(point, eye()) * pixel_angle() / -ray.y;
    let gusts = detail(point, 0.9, blur) + 0.5 * detail(point, 2.6, blur) + 0.25 * detail(point, 8.0, blur);
    let ruffled = smoothstep(0.0, 0.7, gusts + 1.2 * params.breeze - 0.54) * saturate(20.0 * depth);
    // Ripples are laid out by direction, so that key frames can move them with the reflections that they break up.
    let root = sqrt(-ray.y);
    let ripples = water_ripples(vec3(42.0 * ray.x, 0.0, -110.0 * root), 2.0, (0.0025 + 0.004 * ruffled) * root, 29.0 * pixel_angle() / root);
    return ripples + vec3(0.0, 0.0, 0.004 * ruffled * ruffled);
}

// The water's own light, and what it mirrors.
struct Water {
    light: vec3f,
    bounce: vec3f,
    sky_share: f32,
    land_share: f32,
    // It is the way from the eye to the image of the mirrored land, which is under the water.
    to_image: vec3f,
    // The distance to the image of a ridge whose crest is in front of that land, and its part of `land_share`.
    ridge: vec2f,
}

fn water_along(ray: vec3f) -> Water {
    let distance = -eye().y / ray.y;
    let point = eye() + distance * ray;
    let sun = sunlit(point);
    let depth = max(-elevation(point.xz), 0.0);
    let ripples = ripples_at(point, ray, depth);
    let bounce = water_bounce(ray, ripples);
    let land = mirrored_land(point, bounce);
    let body = natural(mix(params.water, vec3(0.04, 0.1, 0.075), exp(-120.0 * depth))) * (sky_light(UP) + sun * to_light().y * direct_light());
    // Reflections are stronger than real ones, so that the foreground is not dark at dusk.
    let mirror = mix(water_light(ray, ripples * vec3(4.0, 4.0, 1.0), vec3(1.0), vec3(0.0), 0.0).g, 1.0, 0.13);
    // Steeper ripples break the glitter into flecks.
    let own = water_light(ray, ripples * vec3(5.0, 7.0, 1.0) + vec3(0.0, 0.0, 0.0005), vec3(0.0), body, 0.5 * sun) / (1.0 - mirror);
    // Rough water shows a blur of the sky in place of clouds, and in place of some of the land.
    let sharp = mirror * vec2(1.0 - land.y, land.y) * (1.0 - vec2(1.0, 0.4) * saturate(16.0 * sqrt(ripples.z)));
    let light = (1.0 - mirror) * veiled(own, ray, distance) + 1.25 * (mirror - sharp.x - sharp.y) * haze(bounce, to_light());
    let ridge = vec2(distance + land.z, land.w / max(land.y, 1e-6));
    return Water(light, bounce, sharp.x, sharp.y, distance * ray + land.x * bounce * FLIP, ridge);
}

// The distances of the furthest and the nearest ground in the pixel.
var<private> hits: vec2f;

// Shading is left to `look`, which needs far fewer registers for it. This returns the layer that a point
// belongs to: the furthest land, any land in front of that, or the water.
fn surface(point: vec3f) -> vec3f {
    hits.y = distance(point, eye());
    if hits.x > 0.0 { return vec3(0.0, 1.0, 0.0); }
    hits.x = hits.y;
    // Boulders make the shore ragged.
    let blur = hits.x * hits.x * pixel_angle() / eye().y;
    let level = elevation(point.xz) + 0.005 * detail(point, 36.0, 0.7 * blur) + 0.003 * detail(point, 110.0, 0.7 * blur);
    let dry = select(1.0, smoothstep(-0.4, 0.25, level / min(blur, 0.03)), point.y < 0.5 * eye().y);
    return vec3(dry, 0.0, 1.0 - dry);
}

fn look(position: vec2f) -> vec3f {
    let layers = terrain(position);
    let ray = camera_ray(position);
    // A pixel without water shows the sky along its own ray.
    var water = Water(vec3(0.0), ray, 1.0, 0.0, ray, vec2(0.0));
    if layers.z > 0.0 { water = water_along(ray); }
    // A reflection moves as the thing that it shows does.
    let image = select(water.to_image.z, water.ridge.x * ray.z, water.ridge.y > 0.3);
    if layers.z > 0.9 { report_depth(select(60.0, image, water.land_share > 0.4 * water.sky_share)); }
    let rest = layers.z + 1.0 - layers.a;
    var light = rest * water.light;
    // The sun's mirrored disc would sparkle, so the glitter takes its place.
    let brightest = vec3(select(1e3, 1.5, layers.z > 0.0));
    if rest * water.sky_share > 0.0 { light += rest * water.sky_share * min(sky(water.bounce, to_light()), brightest); }

    // The image of the mirrored land is shaded first, and then the two layers of land. To save registers, a mirrored ridge
    // takes the place of the first layer, marked by a negative distance. Where a pixel has both layers, it gets that one's light.
    let land = select(layers.yx, layers.xy, layers.y > 0.0);
    if land.x <= 0.0 { hits.x = -water.ridge.x; }
    var shares = vec3(rest * water.land_share * vec2(1.0 - water.ridge.y, water.ridge.y), 0.0) + vec3(0.0, land);
    var way = water.to_image;
    while any(shares > vec3(0.0)) {
        if shares.x > 0.0 {
            // Ripples blur an image more the deeper it lies.
            let sunk = max(-0.003 - eye().y - way.y, 0.0);
            let flip = select(vec3(1.0), FLIP, sunk > 0.0);
            let pixel = length(way) * pixel_angle() + 0.045 * sunk * min(sunk + 0.1, 1.0);
            light += shares.x * veiled(land_light(flip * (eye() + way), flip * normalize(way), pixel), normalize(way), length(way));
        }
        shares = vec3(shares.yz, 0.0);
        way = hits.x * select(camera_ray(position), -normalize(way), hits.x < 0.0);
        hits = hits.yx;
    }
    return film(light, position);
}
