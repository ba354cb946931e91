//! The host's side of `shaders/frame.wgsl`.

use super::Frame;
use crate::scene::Look;

/// Looks see time modulo this many seconds, as a fixed-point fraction.
const TIME_PERIOD: f64 = 4096.0;

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub struct Uniforms {
    origin: [u32; 2],
    size: [u32; 2],
    first_sample: [i32; 2],
    samples: [u32; 2],
    canvas: [f32; 2],
    pitch: f32,
    field_count: u32,
    ticks: u32,
    seed: u32,
    padding: [u32; 2],
    params: [f32; Look::MAX_PARAMS],
}

impl Uniforms {
    pub fn new(Frame { job, view, first_sample }: &Frame) -> Self {
        let params = &job.scene.look.params;
        Self {
            origin: view.origin,
            size: view.size,
            first_sample: *first_sample,
            samples: job.grid.size,
            canvas: view.canvas.map(|side| side as f32 / view.canvas[1] as f32),
            pitch: job.grid.pitch as f32,
            field_count: job.scene.fields.len() as u32,
            ticks: ((job.time / TIME_PERIOD).rem_euclid(1.0) * 2f64.powi(32)) as u32,
            seed: job.scene.seed,
            padding: [0; 2],
            params: std::array::from_fn(|index| params.get(index).map_or(0.0, |param| param.value as f32)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::testing::{assert_same_layout, validate};

    #[test]
    fn the_struct_is_the_shaders() {
        let module = validate(&crate::look::program::source(&Look::find("plain", "".as_ref()).unwrap()));
        assert_same_layout!(
            module,
            "Frame",
            Uniforms,
            origin,
            size,
            first_sample,
            samples,
            canvas,
            pitch,
            field_count,
            ticks,
            seed,
            params
        );
    }
}
