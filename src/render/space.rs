//! The host's side of `Space` in `shaders/frame.wgsl`: the camera, the maps, and where the noise has got to.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3};

use crate::field::MAX_FIELDS;
use crate::frame::{Flight, Frame, Pose};

/// `shaders/depth/noise.wgsl` has the same three, and says what they are for.
const TILT: [[f64; 3]; 3] = [[0.7797, 0.5587, -0.2828], [-0.3497, 0.7632, 0.5434], [0.5194, -0.3248, 0.7904]];
const WORLD: f64 = 1024.0;
const SPEED_STEPS: f64 = 256.0;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Space {
    travel: [u32; 3],
    eye_height: f32,
    noise_time: [u32; 2],
    vanishing_point: [f32; 2],
    map_texel: [f32; 2],
    focal_length: f32,
    view_width: f32,
    draft_first: [i32; 2],
    draft_step: f32,
    furthest: f32,
    maps: [[f32; 4]; MAX_FIELDS],
    nearness: [f32; MAX_FIELDS],
    axes: [[f32; 4]; 3],
    path_sizes: [f32; 3],
    turns: u32,
    path_phases: [f32; 3],
    path_x: f32,
    path_rates: [f32; 3],
    path_y: f32,
    compass: [f32; 2],
    cloud_first: [i32; 2],
    cloud_step: f32,
    padding: u32,
    ground_travel: [u32; 2],
}

/// A share of a turn, over the whole range of u32.
fn wrapped(turns: f64) -> u32 {
    (turns.rem_euclid(1.0) * 2f64.powi(32)) as u64 as u32
}

/// Where a place on the ground lies in the table of noise.
pub fn place_in_noise([x, z]: [f64; 2]) -> [u32; 3] {
    [0, 1, 2].map(|axis| wrapped((TILT[0][axis] * x + TILT[2][axis] * z) / WORLD))
}

impl Space {
    pub fn new(frame: &Frame) -> Self {
        let mut space = Self::zeroed();
        space.noise_time = frame.noise_time.map(|seconds| wrapped(seconds / (WORLD * SPEED_STEPS)));
        if let Some(draft) = frame.draft() {
            space.draft_first = draft.first;
            space.draft_step = (draft.spacing / frame.drawn.spacing) as f32;
        }
        if let Some(clouds) = frame.clouds() {
            space.cloud_first = clouds.first;
            space.cloud_step = (clouds.spacing / frame.drawn.spacing) as f32;
        }
        frame.scene.look.depth.map_or(space, |_| space.with(frame.flight_or_fixed_camera(), frame))
    }

    fn with(self, flight: Flight, frame: &Frame) -> Self {
        let fields = &frame.scene.fields;
        let field = |index: usize| &fields[index.min(fields.len() - 1)];
        let to_samples = |index: usize| {
            let map = flight.map(field(index));
            let under_camera = |axis: usize| (flight.place()[axis] - map.corner[axis]) / map.pitch[axis] - 0.5;
            [1.0 / map.pitch[0], 1.0 / map.pitch[1], under_camera(0), under_camera(1)].map(|number| number as f32)
        };
        let Pose { position, axes, path } = flight.pose;
        let middle = DVec3::new(0.0, position.y + path.sizes.z, 0.0) - path.offset(0.0);
        Self {
            travel: place_in_noise(flight.place()),
            ground_travel: flight.place().map(|along| wrapped(along / WORLD)),
            eye_height: position.y as f32,
            vanishing_point: flight.vanishing_point.map(|position| position as f32),
            map_texel: flight.map_size.map(|side| 1.0 / side as f32),
            focal_length: flight.focal_length as f32,
            view_width: flight.view_width as f32,
            furthest: fields.iter().map(|field| field.reach as f32).fold(0.0, f32::max),
            maps: std::array::from_fn(to_samples),
            nearness: std::array::from_fn(|index| 1.0 / field(index).reach as f32),
            axes: axes.to_cols_array_2d().map(|[x, y, z]| [x as f32, y as f32, z as f32, 0.0]),
            path_sizes: path.sizes.as_vec3().into(),
            turns: flight.camera.turns().into(),
            path_phases: path.phases.as_vec3().into(),
            path_x: middle.x as f32,
            path_rates: path.rates.as_vec3().into(),
            path_y: middle.y as f32,
            compass: DVec2::from_angle(flight.camera.yaw.to_radians()).as_vec2().into(),
            ..self
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::testing::{assert_same_layout, validate};

    #[test]
    fn the_struct_and_the_constants_are_the_shaders() {
        let module = validate(crate::render::program::AFTER_THE_LOOK);
        assert_same_layout!(
            module,
            "Space",
            Space,
            travel,
            eye_height,
            noise_time,
            vanishing_point,
            map_texel,
            focal_length,
            view_width,
            draft_first,
            draft_step,
            furthest,
            maps,
            nearness,
            axes,
            path_sizes,
            turns,
            path_phases,
            path_x,
            path_rates,
            path_y,
            compass,
            cloud_first,
            cloud_step,
            ground_travel
        );
        let (shader, tilt) = (include_str!("../../shaders/depth/noise.wgsl"), format!("{:?}", TILT.as_flattened()));
        assert!(shader.contains(&format!("const TILT = mat3x3f({});", tilt.trim_matches(['[', ']']))));
        assert!(shader.contains(&format!("const WORLD = {WORLD:?};\nconst SPEED_STEPS = {SPEED_STEPS:?};")));
    }
}
