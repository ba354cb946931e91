//! The host's side of `Between` and `WarpLayout` in the shaders: where a frame's samples are in its two key frames.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DVec2, DVec3};
use wgpu::TextureView;

use crate::frame::{Flight, Frame, Pose};

/// The samples that one workgroup of `shaders/between.wgsl` makes.
pub const WARP_TILE: [u32; 2] = [30, 14];

/// In samples: how much further than the warp itself a tile reads. That is its border, the 16 rows to its first guess,
/// and a wave's rise.
const GUESS_REACH: f64 = 36.0;

/// A cross-fade blurs whatever motion the warp cannot follow. Frames near a key are softened by the
/// same amount, so that the sharpness does not pulse.
const KEY_SOFTENING: f32 = 0.024;

/// A look that declares this `shift` or more gets all of `KEY_SOFTENING`, and a slower one its share.
const FAST_SHIFT: f64 = 0.008;

pub struct Key {
    pub frame: Frame,
    /// The camera's pose in `frame`. It is kept because every frame that is made from this key needs it.
    pub pose: Option<Pose>,
    pub texture: TextureView,
}

/// The most immediate data that every Vulkan device can take.
pub const IMMEDIATE_BYTES: u32 = 128;

/// What changes from frame to frame. It is passed as immediate data where the device has that, because copying it
/// into a buffer takes a fast GPU a large part of such a frame's time.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Between {
    aside: [[f32; 2]; 2],
    forward: [[f32; 2]; 2],
    turn_across: [[f32; 2]; 2],
    turn_down: [[f32; 2]; 2],
    turn_shift: [[f32; 2]; 2],
    turn_divisor: [[f32; 2]; 2],
    share: f32,
    nearest: f32,
    softening: f32,
    padding: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct WarpLayout {
    first: [i32; 2],
    size: [u32; 2],
    first_tile: [i32; 2],
    key_corner: [f32; 2],
    key_size: [f32; 2],
    canvas: [f32; 2],
    centre: [f32; 2],
    has_edges: u32,
    has_waves: u32,
}

/// The canvas and the camera's lens, in the keys' samples.
struct Lens {
    canvas: DVec2,
    centre: DVec2,
    focal_length: f64,
}

impl Lens {
    fn new(frame: &Frame, flight: &Flight) -> Self {
        let (spacing, view, zoom) = (frame.keyed().spacing, frame.view, frame.scene.zoom);
        let samples_a_unit = f64::from(view.canvas[1]) * zoom / spacing;
        Self {
            canvas: view.canvas.map(|side| f64::from(side) / spacing).into(),
            centre: (DVec2::from(flight.vanishing_point) - DVec2::from(view.corner(zoom))) * samples_a_unit,
            focal_length: flight.focal_length * samples_a_unit,
        }
    }
}

impl WarpLayout {
    fn new(frame: &Frame, key: &Key, lens: &Lens) -> Self {
        let (patch, held, look) = (frame.keyed(), key.frame.keyed(), &frame.scene.look);
        Self {
            first: patch.first,
            size: patch.size,
            first_tile: warp_tiles(frame).0,
            key_corner: held.first.map(|first| first as f32),
            key_size: held.size.map(|side| side as f32),
            canvas: lens.canvas.as_vec2().into(),
            centre: lens.centre.as_vec2().into(),
            has_edges: look.has_terrain().into(),
            has_waves: look.keying.is_some_and(|keying| keying.has_waves).into(),
        }
    }
}

/// The first sample of the first tile, and the samples from there that the tiles must cover.
pub fn warp_tiles(frame: &Frame) -> ([i32; 2], [u32; 2]) {
    let patch = frame.keyed();
    let before = [0, 1].map(|axis| patch.first[axis].rem_euclid(WARP_TILE[axis] as i32));
    ([0, 1].map(|axis| patch.first[axis] - before[axis]), [0, 1].map(|axis| patch.size[axis] + before[axis] as u32))
}

/// The camera's motion since a key, as that key sees it. Places are in samples from the vanishing point, with y downward.
struct Motion {
    /// Across the picture at a depth of 1, and forward.
    travel: DVec3,
    /// The projective map from a far point's place in the frame to its place in the key, less the identity.
    turn: DMat3,
}

impl Motion {
    /// The wind has moved what is shown along z by `wind_shift`.
    fn new(from: &Pose, to: &Pose, wind_shift: f64, focal_length: f64) -> Self {
        let lens = DMat3::from_diagonal(DVec3::new(focal_length, -focal_length, 1.0));
        let into_key = lens * from.axes.transpose();
        let turn = into_key * to.axes * lens.inverse();
        Self {
            travel: into_key * (to.position - from.position - wind_shift * DVec3::Z),
            turn: turn / turn.z_axis.z - DMat3::IDENTITY,
        }
    }

    /// How far the turn can move a place within `furthest` of the centre, along either axis.
    fn longest_turn(&self, furthest: DVec2) -> f64 {
        let most = self.turn.abs() * furthest.extend(1.0);
        ((most.truncate() + furthest * most.z) / (1.0 - most.z).max(0.1)).max_element()
    }

    /// The same for the travel, at a depth of 1.
    fn longest_stride(&self, furthest: DVec2) -> f64 {
        self.travel.truncate().abs().max_element() + furthest.max_element() * self.travel.z.abs()
    }
}

/// All that the shaders need to make `frame` from `keys`.
pub fn locate_in_keys(frame: &Frame, keys: [&Key; 2]) -> (Between, WarpLayout) {
    let share = frame.between.as_ref().map_or(0.0, |between| between.position - between.position.floor()) as f32;
    let Some(flight) = frame.flight() else { return (Between { share, ..Between::zeroed() }, WarpLayout::zeroed()) };
    let lens = Lens::new(frame, &flight);
    (Between::new(frame, keys, share, &flight.pose, &lens), WarpLayout::new(frame, keys[0], &lens))
}

impl Between {
    fn new(frame: &Frame, keys: [&Key; 2], share: f32, pose: &Pose, lens: &Lens) -> Self {
        let (&Lens { canvas, centre, focal_length }, look) = (lens, &frame.scene.look);
        let motions = keys.map(|key| {
            let wind_shift =
                look.keying.map_or(0.0, |keying| keying.wind) * (frame.noise_time[0] - key.frame.noise_time[0]);
            Motion::new(key.pose.as_ref().unwrap_or(pose), pose, wind_shift, focal_length)
        });
        let furthest = centre.max(canvas - centre);
        let most = |of: fn(&Motion, DVec2) -> f64| of(&motions[0], furthest).max(of(&motions[1], furthest));
        let reach =
            (f64::from(frame.longest_warp()) / frame.keyed().spacing - GUESS_REACH - most(Motion::longest_turn))
                .max(0.0);
        let stride = most(Motion::longest_stride);
        let for_each_key = |of: fn(&Motion) -> DVec2| motions.each_ref().map(|motion| of(motion).as_vec2().into());
        Self {
            aside: for_each_key(|motion| motion.travel.truncate()),
            forward: for_each_key(|motion| DVec2::splat(motion.travel.z)),
            turn_across: for_each_key(|motion| motion.turn.x_axis.truncate()),
            turn_down: for_each_key(|motion| motion.turn.y_axis.truncate()),
            turn_shift: for_each_key(|motion| motion.turn.z_axis.truncate()),
            turn_divisor: for_each_key(|motion| motion.turn.row(2).truncate()),
            share,
            nearest: (reach / stride.max(1e-6)) as f32,
            softening: look
                .keying
                .filter(|keying| !keying.has_waves)
                .map_or(0.0, |keying| (keying.shift / FAST_SHIFT).min(1.0)) as f32
                * KEY_SOFTENING
                * (1.0 - 2.0 * share).powi(2),
            padding: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::testing::{assert_same_layout, validate};

    #[test]
    fn the_structs_and_the_tile_are_the_shaders() {
        let (source, [across, down]) = (crate::render::program::between_keys(false), WARP_TILE.map(|side| side + 2));
        let module = validate(&source);
        assert_same_layout!(
            module,
            "Between",
            Between,
            aside,
            forward,
            turn_across,
            turn_down,
            turn_shift,
            turn_divisor,
            share,
            nearest,
            softening
        );
        assert!(size_of::<Between>() <= IMMEDIATE_BYTES as usize);
        assert_same_layout!(
            module,
            "WarpLayout",
            WarpLayout,
            first,
            size,
            first_tile,
            key_corner,
            key_size,
            canvas,
            centre,
            has_edges,
            has_waves
        );
        assert!(source.contains(&format!("const TILE = vec2({across}u, {down}u);")));
    }
}
