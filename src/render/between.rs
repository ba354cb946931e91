//! The host's side of `Between` in `shaders/frame.wgsl`: where a frame's samples are in its two key frames.

use bytemuck::{Pod, Zeroable};
use wgpu::TextureView;

use crate::frame::Frame;

/// The samples that one workgroup of `shaders/between.wgsl` makes.
pub const WARP_TILE: [u32; 2] = [30, 14];
/// A flight's keys are drawn this far off the samples of the frames. Otherwise a frame at a key's own time would need
/// no filtering, and so be sharper than the rest. At this offset a bilinear filter blurs as much as it does on average.
const KEY_OFFSET: f64 = 0.21;

pub struct Key {
    pub frame: Frame,
    pub texture: TextureView,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Between {
    travel: [[f32; 2]; 2],
    first: [i32; 2],
    size: [u32; 2],
    first_tile: [i32; 2],
    key_corner: [f32; 2],
    key_size: [f32; 2],
    canvas: [f32; 2],
    centre: [f32; 2],
    share: f32,
    longest_warp: f32,
}

/// In the frame's own samples.
pub fn key_offset(frame: &Frame) -> f64 {
    if frame.is_key && frame.scene.camera.is_some() {
        KEY_OFFSET * frame.keyed().spacing / frame.drawn.spacing
    } else {
        0.0
    }
}

/// The first sample of the first tile, and the samples from there that the tiles must cover.
pub fn warp_tiles(frame: &Frame) -> ([i32; 2], [u32; 2]) {
    let patch = frame.keyed();
    let before = [0, 1].map(|axis| patch.first[axis].rem_euclid(WARP_TILE[axis] as i32));
    ([0, 1].map(|axis| patch.first[axis] - before[axis]), [0, 1].map(|axis| patch.size[axis] + before[axis] as u32))
}

impl Between {
    pub fn new(frame: &Frame, keys: [&Key; 2]) -> Self {
        let share = frame.between.as_ref().map_or(0.0, |between| between.position - between.position.floor()) as f32;
        let Some(flight) = frame.flight() else { return Self { share, ..Self::zeroed() } };
        let (patch, held, view) = (frame.keyed(), keys[0].frame.keyed(), frame.view);
        let (corner, samples_a_unit) =
            (view.corner(frame.scene.zoom), f64::from(view.canvas[1]) * frame.scene.zoom / patch.spacing);
        let travel = |key: &Key| {
            let [x, z] = key.frame.flight().map_or(flight.place, |flight| flight.place);
            [(flight.place[0] - x) * flight.focal_length * samples_a_unit, flight.place[1] - z].map(|way| way as f32)
        };
        Self {
            travel: keys.map(travel),
            first: patch.first,
            size: patch.size,
            first_tile: warp_tiles(frame).0,
            key_corner: held.first.map(|first| (f64::from(first) + KEY_OFFSET) as f32),
            key_size: held.size.map(|side| side as f32),
            canvas: view.canvas.map(|side| (f64::from(side) / patch.spacing) as f32),
            centre: [0, 1].map(|axis| ((flight.vanishing_point[axis] - corner[axis]) * samples_a_unit) as f32),
            share,
            // The filters reach a few samples further.
            longest_warp: (f64::from(frame.longest_warp()) / patch.spacing - 3.0).max(0.0) as f32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::testing::{assert_same_layout, validate};

    #[test]
    fn the_struct_and_the_tile_are_the_shaders() {
        let (source, [across, down]) = (crate::render::program::BETWEEN_KEYS, WARP_TILE.map(|side| side + 2));
        let module = validate(source);
        assert_same_layout!(
            module,
            "Between",
            Between,
            travel,
            first,
            size,
            first_tile,
            key_corner,
            key_size,
            canvas,
            centre,
            share,
            longest_warp
        );
        assert!(source.contains(&format!("const TILE = vec2({across}, {down});")));
    }
}
