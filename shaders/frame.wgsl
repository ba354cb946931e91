// What every colour pass knows about the frame. src/render/uniforms.rs fills it in.

struct Frame {
    // The pane's top left pixel on the canvas, and its size.
    origin: vec2u,
    size: vec2u,
    // The fields' first sample on the canvas, and their size. They reach beyond the pane.
    first_sample: vec2i,
    samples: vec2u,
    // The whole canvas in pixels, and the position of its top left corner.
    canvas: vec2f,
    corner: vec2f,
    // The side of a pixel, in the units of positions.
    pitch: f32,
    brightness: f32,
    field_count: u32,
    seed: u32,
    // Time repeats after `cycle` seconds. `ticks` is the share gone by, over the whole range of u32.
    cycle: f32,
    ticks: u32,
    // The side of a bloom texel in pixels, and the bloom's strength.
    bloom_step: i32,
    bloom: f32,
    // The first of the squares that each root a streamline, and how many there are.
    first_root: vec2i,
    roots: vec2u,
    // The look is run on this many samples, from the one at `inset`.
    lit: vec2u,
    inset: vec2i,
    params: array<vec4f, 4>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(4) var light_out: texture_storage_2d<rgba16float, write>;
