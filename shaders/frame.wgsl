// What every colour pass knows about the frame. src/look/uniforms.rs fills it in.

struct Frame {
    // The pane's top left pixel on the canvas, and its size.
    origin: vec2u,
    size: vec2u,
    // The fields' first sample on the canvas, and their size. They reach beyond the pane.
    first_sample: vec2i,
    samples: vec2u,
    // The canvas and one pixel, in canvas heights.
    canvas: vec2f,
    pitch: f32,
    field_count: u32,
    // Time modulo 4096 seconds, over the whole range of the type.
    ticks: u32,
    seed: u32,
    params: array<vec4f, 4>,
}

@group(0) @binding(0) var<uniform> frame: Frame;
@group(0) @binding(1) var picture: texture_storage_2d<rgba8unorm, write>;
