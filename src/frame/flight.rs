//! What the camera sees: its lens, and the maps of the ground that the fields are computed on.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::View;
use super::path::{self, Pose};
use crate::field::{Field, Grid, Job};
use crate::scene::{Camera, Scene};

/// In canvas heights, on a 16:9 canvas. That is 71° across.
const FOCAL_LENGTH: f64 = 1.25;
/// Upright and very wide canvases see no more than 71° down and 105° across, beyond which edges stretch.
const SHORTEST_FOCAL_LENGTH: f64 = 0.7;
const WIDEST_VIEW: f64 = 1.3;
/// Samples along a map under a canvas of 1080 rows. Every device has textures of the largest side.
const USUAL_SIDE: f64 = 1024.0;
const SIDES: [f64; 2] = [320.0, 2048.0];
/// As shares of a field's reach: how far its map goes on beside the view and behind the camera.
const BESIDE: f64 = 0.08;
const BEHIND: f64 = 0.04;
/// With the limits on a field's own motion, this keeps the `noise` crate's cells below 2^63.
const FURTHEST: f64 = 1e11;

/// The same for every view of a canvas, so that tiles and spanned monitors share one camera.
#[derive(Clone, Copy, Debug)]
pub struct Flight {
    pub camera: Camera,
    pub pose: Pose,
    pub focal_length: f64,
    /// The position that looks straight ahead.
    pub vanishing_point: [f64; 2],
    /// The x of a ray through the canvas's right edge when its z is 1, at zoom 1.
    pub view_width: f64,
    /// Along x and z from the camera, as shares of a field's reach: where its map begins, and its length.
    map_start: [f64; 2],
    map_extent: [f64; 2],
    /// The samples of each field on the ground.
    pub map_size: [u32; 2],
}

/// Where one field's samples lie. They keep their places on the ground as the camera flies over them,
/// so nothing crawls.
pub struct Map {
    /// The x and z of the first sample's corner.
    pub corner: [f64; 2],
    pub pitch: [f64; 2],
}

impl Flight {
    pub fn new(scene: &Scene, time: f64, view: View) -> Option<Self> {
        scene.camera.map(|camera| Self::of(camera, scene, time, view))
    }

    pub(super) fn of(camera: Camera, scene: &Scene, time: f64, view: View) -> Self {
        let [columns, rows] = view.canvas.map(f64::from);
        let (aspect, focal_length) = (columns / rows, focal_length(view));
        let view_width = 0.5 * aspect / focal_length;
        let (map_start, map_extent, lengths) = if camera.turns() {
            let top = [camera.horizon, camera.horizon - 1.0].map(|y| y / (focal_length * scene.zoom));
            let [start, end] = sector_bounds(&camera, view_width / scene.zoom, top);
            let extent = [0, 1].map(|axis| end[axis] - start[axis]);
            (start, extent, extent.map(|length| length / (1.0 + 2.0 * BEHIND)))
        } else {
            let half = (view_width / scene.zoom).max(0.4) + BESIDE;
            ([-half, -BEHIND], [2.0 * half, 1.0 + 2.0 * BEHIND], [2.0 * half, 1.0])
        };
        // Less than in proportion: a small picture needs the same landscape, and a large one has `noise`.
        let side = USUAL_SIDE * (rows * focal_length * scene.zoom / (1080.0 * FOCAL_LENGTH)).powf(0.7);
        // Even, as the fields' texture is.
        let map_size = lengths.map(|length| (length * side).clamp(SIDES[0], SIDES[1]) as u32 & !1);
        let vanishing_point = [0.5 * aspect, 0.5 + (camera.horizon - 0.5) / scene.zoom];
        let pose = Pose::new(&camera, scene.seed, time);
        Self { camera, pose, focal_length, vanishing_point, view_width, map_start, map_extent, map_size }
    }

    /// The camera's x and z.
    pub fn place(&self) -> [f64; 2] {
        [self.pose.position.x, self.pose.position.z]
    }

    pub fn map(&self, field: &Field) -> Map {
        let [start, extent] = [self.map_start, self.map_extent];
        let pitch = [0, 1].map(|axis| field.reach * extent[axis] / f64::from(self.map_size[axis]));
        let corner =
            [0, 1].map(|axis| ((self.place()[axis] + field.reach * start[axis]) / pitch[axis]).round() * pitch[axis]);
        Map { corner, pitch }
    }

    /// An ordinary job, in which each field is stretched and moved to lie under its own map.
    pub(super) fn job(&self, scene: &Scene, time: f64) -> Job {
        let mut job = scene.job(time, Grid { size: self.map_size, origin: [0.0; 2], pitch: 1.0 });
        for field in &mut job.fields {
            let Map { corner, pitch } = self.map(field);
            for axis in 0..2 {
                field.offset[axis] += (corner[axis] * field.stretch[axis]).clamp(-FURTHEST, FURTHEST);
                field.stretch[axis] *= pitch[axis];
            }
        }
        job
    }
}

pub(super) fn focal_length(view: View) -> f64 {
    let aspect = f64::from(view.canvas[0]) / f64::from(view.canvas[1]);
    (FOCAL_LENGTH * (aspect * 9.0 / 16.0).powf(0.4)).max(SHORTEST_FOCAL_LENGTH).max(0.5 * aspect / WIDEST_VIEW)
}

/// The corners of a box round all the ground within a distance of 1 that a turning camera ever sees. The box never changes
/// during a flight, so its samples can keep their places. The canvas's edges are at `±right` and at `rows` where z is 1.
fn sector_bounds(camera: &Camera, right: f64, rows: [f64; 2]) -> [[f64; 2]; 2] {
    let ([turn, tilt], [pitch, roll]) = (path::widest_turns(camera), [camera.pitch, camera.roll].map(f64::to_radians));
    let widest_slope = |axes: glam::DMat3| {
        let corners = [-right, right].into_iter().flat_map(|x| rows.map(|y| axes * DVec3::new(x, y, 1.0)));
        // A view that reaches past the vertical has ground on every side.
        corners.map(|ray| if ray.z > 0.0 { (ray.x / ray.z).abs() } else { f64::INFINITY }).fold(0.0, f64::max)
    };
    let tilted =
        [-tilt, tilt].into_iter().flat_map(|up| [-tilt, tilt].map(|bank| path::axes(0.0, pitch + up, roll + bank)));
    let slope = tilted.map(widest_slope).fold(0.4, f64::max);
    let half = if slope.is_finite() { slope.atan() + turn } else { PI };
    let towards = |direction: f64| {
        let off = ((direction - camera.yaw.to_radians() + PI).rem_euclid(TAU) - PI).abs();
        ((off - half).max(0.0).cos() + BESIDE).clamp(BEHIND, 1.0 + BEHIND)
    };
    [[-towards(-0.5 * PI), -towards(PI)], [towards(0.5 * PI), towards(0.0)]]
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::frame::Frame;
    use crate::scene::MAX_SECONDS;
    use crate::testing::cases;

    #[test]
    fn every_shape_of_canvas_looks_straight_ahead_and_has_ground_under_all_its_rays() {
        for zoom in [0.5, 1.0, 2.5] {
            let scene = Scene { zoom, ..Scene::built_in("sea").unwrap() };
            for canvas in [[1920, 1080], [1080, 1920], [5120, 1440], [16384, 16], [16, 16384], [1, 1]] {
                let (view, reach) = (View::whole(canvas), scene.fields[0].reach);
                let flight = Flight::new(&scene, 1e6, view).unwrap();
                let aspect = f64::from(canvas[0]) / f64::from(canvas[1]);
                assert_eq!(flight.vanishing_point[0], 0.5 * aspect);
                assert!(flight.view_width < 1.31 && 0.5 / flight.focal_length < 0.72, "{canvas:?}");
                let (map, half_width) = (flight.map(&scene.fields[0]), reach * flight.view_width / zoom);
                for (axis, [low, high]) in [[-half_width, half_width], [0.0, reach]].into_iter().enumerate() {
                    let sample = |place: f64| (flight.place()[axis] + place - map.corner[axis]) / map.pitch[axis];
                    let last = f64::from(flight.map_size[axis]);
                    assert!(sample(low) > 1.0 && sample(high) < last - 1.0, "{canvas:?} at zoom {zoom}");
                }
            }
        }
    }

    #[test]
    fn a_turning_camera_has_ground_under_all_its_rays_on_maps_that_never_change_their_shape() {
        let range = Scene::built_in("range").unwrap();
        let angles = [[0.0; 3], [90.0, 0.0, 0.0], [-200.0, -30.0, 20.0], [35.0, -90.0, 0.0], [0.0, 70.0, 170.0]];
        for ([yaw, pitch, roll], canvas) in
            angles.into_iter().flat_map(|at| [[16, 9], [9, 16], [32, 9]].map(|size| (at, size)))
        {
            let camera = Camera { yaw, pitch, roll, wander: 1.0, ..Camera::default() };
            let at = |time: f64| Flight::of(camera, &range, time, View::whole(canvas.map(|side| 120 * side)));
            for flight in (0..300).map(|step| at(11.0 * f64::from(step))) {
                let map = flight.map(&range.fields[0]);
                assert_eq!(map.pitch, at(0.0).map(&range.fields[0]).pitch);
                for (x, y) in (-4..=4).flat_map(|x| (0..=4).map(move |y| (f64::from(x) / 4.0, f64::from(y) / 4.0))) {
                    let ray = flight.pose.axes
                        * DVec3::new(x * flight.view_width, (camera.horizon - y) / flight.focal_length, 1.0);
                    let far = glam::DVec2::new(ray.x, ray.z).normalize_or_zero() * range.fields[0].reach;
                    for axis in 0..2 {
                        let sample = (flight.place()[axis] + far[axis] - map.corner[axis]) / map.pitch[axis];
                        assert!(
                            (1.0..f64::from(flight.map_size[axis]) - 1.0).contains(&sample),
                            "{camera:?} on {canvas:?}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn samples_keep_their_values_as_the_camera_flies_over_them() {
        let scene = Arc::new(Scene::built_in("dunes").unwrap());
        let [before, after] = [3e7, 3e7 + 61.7].map(|time| Frame::new(scene.clone(), time, View::whole([32, 18])));
        let [from, to] = [&before, &after].map(|frame| frame.flight().unwrap().map(&scene.fields[0]));
        let [columns, rows] = [0, 1].map(|axis| ((to.corner[axis] - from.corner[axis]) / from.pitch[axis]).round());
        let ([skipped, added], rows) = ([columns, -columns].map(|shift| shift.max(0.0) as usize), rows as usize);
        let [before, after] = [before, after].map(|frame| cases::expected(&frame.job));
        assert!(rows > 5 && skipped != added && before.row(0, 0) != after.row(0, 0));
        assert!(
            before.row(0, rows)[skipped..].iter().zip(&after.row(0, 0)[added..]).all(|(a, b)| (a - b).abs() < 1e-6)
        );
    }

    #[test]
    fn the_furthest_flight_stays_within_the_crates_range() {
        let text =
            "look = 'dunes'\ncamera = {speed = 10, offset = [1e11, 1e11]}\n[[field]]\nreach = 10000\nfrequency = 9765
            octaves = 12\ndrift = [100, 100]\nstretch = [1000, 1000]\noffset = [1e9, 1e9, 1e9]";
        let mut job = Frame::new(Scene::from_toml(text).unwrap().into(), MAX_SECONDS, View::whole([2, 2])).job;
        job.fine.grid.size = [2, 2];
        assert!(cases::expected(&job).row(0, 0).iter().all(|value| value.is_finite()));
    }
}
