// What every colour pass knows about the frame. src/render/uniforms.rs fills it in.

// Only looks with depth read it. src/render/space.rs fills it in.
struct Space {
    // The camera's place in the table of noise, and below it the time for which noise has moved
    // forward and aside. All wrap over the whole range of u32.
    travel: vec3u,
    eye_height: f32,
    noise_time: vec2u,
    vanishing_point: vec2f,
    // One sample, as a share of a map.
    map_texel: vec2f,
    focal_length: f32,
    view_width: f32,
    // The draft's first sample on the canvas, and how many of the look's samples each of its own spans.
    draft_first: vec2i,
    draft_step: f32,
    // The longest reach of any field.
    furthest: f32,
    // For each index of a field: its samples to a unit and the one under the camera; 1 over its reach.
    maps: array<vec4f, 8>,
    nearness: array<vec4f, 2>,
    // The camera's right, top and front.
    axes: mat3x3f,
    // Its path is three sine waves along z, round the line at `path_x` and `path_y`. Two go aside, and the third up.
    path_sizes: vec3f,
    // The fields of a camera that turns reach as far in every direction.
    turns: u32,
    path_phases: vec3f,
    path_x: f32,
    path_rates: vec3f,
    path_y: f32,
    // The cosine and the sine of the scene's `yaw`.
    compass: vec2f,
    // As for the draft.
    cloud_first: vec2i,
    cloud_step: f32,
    // The camera's x and z, which wrap as `travel` does.
    ground_travel: vec2u,
}

// Only a flight's frames that are made from key frames read it. It stays the same from one to the next. src/render/between.rs
// fills it in. Lengths are in the keys' samples, and places are counted from the canvas's corner.
struct WarpLayout {
    // The samples to be made, and the first sample of the first tile.
    first: vec2i,
    size: vec2u,
    first_tile: vec2i,
    key_corner: vec2f,
    key_size: vec2f,
    canvas: vec2f,
    // The vanishing point.
    centre: vec2f,
    // Terrain has sharp steps in depth, and a volume does not.
    has_edges: u32,
    // The surface moves up and down.
    has_waves: u32,
}

// Only a scene that its [sky] lights has one. src/render/daylight.rs fills it in. Lengths are in kilometres.
struct Daylight {
    sun: vec3f,
    // From 0 to 1 as twilight ends.
    night: f32,
    moon: vec3f,
    // 1 for a full moon that has risen.
    moonlight: f32,
    // Where the direct light comes from.
    light: vec3f,
    // In radians, from new moon.
    moon_phase: f32,
    // The camera's place in the clouds' noise.
    cloud_drift: vec3u,
    // From -1 in the evening to 1 in the morning.
    star_turn: f32,
    haze: f32,
    clouds: f32,
    cirrus: f32,
    // One of the scene's units, and the heights of the camera and of the clouds' base above the sea.
    scale: f32,
    altitude: f32,
    cloud_altitude: f32,
    // How many times as fast as the ground the clouds come nearer.
    cloud_speed: f32,
    // It is 0 where there is no sky.
    exposure: f32,
}

struct Frame {
    // The picture's top left sample on the canvas, and its size. At full detail a sample is a pixel.
    // Otherwise the first may be negative, and wraps.
    origin: vec2u,
    size: vec2u,
    // The fields' first sample on the canvas, and their size. They reach beyond the picture.
    first_sample: vec2i,
    samples: vec2u,
    // The whole canvas in samples, and the position of its top left corner.
    canvas: vec2f,
    corner: vec2f,
    // The side of a sample, in the units of positions.
    pitch: f32,
    brightness: f32,
    field_count: u32,
    seed: u32,
    // Time repeats after `cycle` seconds. `ticks` is the share gone by, over the whole range of u32.
    cycle: f32,
    ticks: u32,
    // The side of a bloom texel in samples, and the bloom's strength.
    bloom_step: i32,
    bloom: f32,
    // The first of the squares that each root a streamline, and how many there are.
    first_root: vec2i,
    roots: vec2u,
    // The look is run on this many samples, from the one at `inset`.
    lit: vec2u,
    inset: vec2i,
    // The sample at which the first bloom texel begins, and how many texels there are.
    bloom_start: vec2i,
    bloom_texels: vec2u,
    // The view's top left pixel on the canvas, its size, and its corner in the picture.
    first_pixel: vec2u,
    pixels: vec2u,
    view_start: vec2f,
    // Pixels to a sample.
    spacing: f32,
    // Four bits for each index of a field: the layer that holds it.
    layers: u32,
    // Threads to one segment of a streamline.
    pens: u32,
    // src/render/theming.rs describes this and its ends.
    theme: u32,
    // The brightest light that may be made, over white.
    headroom: f32,
    is_key: u32,
    // The fields may have fewer samples than the look. A place in the look's is z times that, plus xy, in theirs.
    field_transform: vec4f,
    last_field_sample: vec2f,
    sound: vec4f,
    theme_ends: array<vec4f, 2>,
    params: array<vec4f, 4>,
    colours: array<vec4f, 8>,
    space: Space,
    daylight: Daylight,
    warp: WarpLayout,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(4) var light_out: texture_storage_2d<rgba16float, write>;
@group(0) @binding(8) var second_out: texture_storage_2d<rgba16float, write>;

// One over the depth of the sample being coloured. Key frames keep it in their alpha.
var<private> nearness: f32;

fn on_screen(position: vec2f) -> vec2f {
    return (position - frame.corner) / (frame.pitch * frame.canvas);
}

fn position_of(sample: vec2i) -> vec2f {
    return frame.corner + (vec2f(sample + frame.first_sample) + 0.5) * frame.pitch;
}

const INK_LUMINANCE = 0.176;

fn in_theme(unbounded: vec3f) -> vec3f {
    // Nothing on paper is brighter than the paper.
    let light = clamp(unbounded, vec3(0.0), vec3(select(frame.headroom, 1.0, frame.theme >= 2u)));
    if frame.theme == 0u { return light; }
    if frame.theme == 3u {
        let luminance = dot(light, vec3(0.2126, 0.7152, 0.0722));
        let ink = saturate(light * (INK_LUMINANCE / max(luminance, 1e-6)));
        // What is brightest pales again, or it would be one flat blot.
        let paper = exp(-luminance * (2.8 / INK_LUMINANCE)) + 0.75 * smoothstep(INK_LUMINANCE, 0.8, luminance);
        return mix(ink, frame.theme_ends[0].rgb, paper);
    }
    return mix(frame.theme_ends[0].rgb, frame.theme_ends[1].rgb, select(light, sqrt(light), frame.theme == 2u));
}

fn store_picture(place: vec2u, light: vec3f) {
    textureStore(picture, place, quantise(in_theme(light) * frame.brightness, place + frame.origin));
}

fn store_light(place: vec2u, light: vec3f) {
    var texel = vec4(in_theme(light) * frame.brightness, 1.0);
    if frame.is_key != 0u { texel = vec4(encode_srgb(texel.rgb), nearness); }
    textureStore(light_out, place, texel);
}

fn sample_under(place: vec2u) -> vec2i {
    return vec2i(place + frame.origin) - frame.first_sample;
}
