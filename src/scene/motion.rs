//! How a scene moves with time: changing its speeds without a jump, and bending its path into a loop.

use std::f64::consts::TAU;

use super::{MAX_SECONDS, Scene};
use crate::field::Field;

/// Spreads the fields round the loop, so that they never all turn back at once.
const GOLDEN_ANGLE: f64 = 2.399_963;

impl Field {
    /// Along x, y and z, per second.
    fn velocity(&self) -> [f64; 3] {
        [self.drift[0], self.drift[1], self.speed]
    }
}

/// How far, in seconds of travel, something that circles once in `seconds` has gone forward and aside.
pub fn round_loop(seconds: f64, turn: f64) -> [f64; 2] {
    <[f64; 2]>::from((TAU * turn).sin_cos()).map(|share| share * seconds / TAU)
}

impl Scene {
    /// The scene's own time when the clock shows `clock`.
    pub fn time_at(&self, clock: f64) -> f64 {
        (self.start + self.speed * clock).clamp(-MAX_SECONDS, MAX_SECONDS)
    }

    /// The scene whose first frame is this one's when the clock shows `clock`.
    pub fn starting_at(&self, clock: f64) -> Self {
        Self { start: self.time_at(clock), ..self.without_place(clock) }
    }

    /// `self` is `written` as it now plays. Returns `edited`, shifted so that at `clock` it carries
    /// on from the same place however its speeds differ.
    pub fn continued_as(&self, written: &Self, edited: &Self, clock: f64) -> Self {
        let mut next = edited.clone();
        next.start += self.start - written.start + (self.speed - edited.speed) * clock;
        let time = self.time_at(clock);
        for (field, (playing, written)) in next.fields.iter_mut().zip(self.fields.iter().zip(&written.fields)) {
            let velocity = field.velocity();
            for (axis, offset) in field.offset.iter_mut().enumerate() {
                *offset +=
                    playing.offset[axis] - written.offset[axis] + (playing.velocity()[axis] - velocity[axis]) * time;
            }
        }
        if let (Some(camera), Some(playing), Some(written)) = (&mut next.camera, self.camera, written.camera) {
            camera.offset[1] += playing.offset[1] - written.offset[1] + (playing.speed - camera.speed) * time;
        }
        next
    }

    /// The scene `turn` of the way (0 to 1) round a loop of `seconds` of its own time, which begins
    /// near `time`. Each field circles through the noise at its usual speed, and so does the camera.
    /// Every frame is therefore an ordinary frame, and does not lose contrast as a cross-fade would.
    pub fn on_loop(&self, time: f64, seconds: f64, turn: f64) -> Self {
        let mut scene = Self { sky: self.sky_on_loop(time, seconds, turn), ..self.clone() };
        for (index, field) in scene.fields.iter_mut().enumerate() {
            let lead = GOLDEN_ANGLE * index as f64;
            let (forward, aside) = (TAU * turn + lead).sin_cos();
            let (velocity, sideways) = (field.velocity(), [field.speed * lead.cos(), field.speed * lead.sin(), 0.0]);
            for (axis, offset) in field.offset.iter_mut().enumerate() {
                *offset += velocity[axis] * time + (velocity[axis] * forward + sideways[axis] * aside) * seconds / TAU;
            }
            field.drift = [0.0; 2];
            field.speed = 0.0;
        }
        if let Some(camera) = &mut scene.camera {
            let [forward, aside] = round_loop(seconds, turn);
            camera.offset = camera.place(time + forward);
            camera.offset[0] += camera.speed * aside;
            camera.speed = 0.0;
        }
        scene
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(scene: &Scene, clock: f64) -> [f64; 3] {
        let field = &scene.fields[0];
        std::array::from_fn(|axis| field.offset[axis] + field.velocity()[axis] * scene.time_at(clock))
    }

    #[test]
    fn changing_speeds_twice_moves_nothing_and_then_takes_effect() {
        let first = Scene::from_toml("field = [{speed = 0.1, drift = [0.2, 0]}]").unwrap();
        let second = Scene::from_toml("speed = 3\nfield = [{speed = -0.4, drift = [0, 0.5]}]").unwrap();
        let playing = first.continued_as(&first, &second, 1000.0);
        let again = playing.continued_as(&second, &first, 1010.0);
        for (found, expected) in [
            (place(&playing, 1000.0), [200.0, 0.0, 100.0]),
            (place(&again, 1010.0), [200.0, 15.0, 88.0]),
            (place(&again, 1020.0), [202.0, 15.0, 89.0]),
        ] {
            assert!((0..3).all(|axis| (found[axis] - expected[axis]).abs() < 1e-9), "{found:?}");
        }
    }

    #[test]
    fn the_camera_carries_on_from_where_it_was_and_circles_on_a_loop() {
        let flight = |keys: &str| Scene::from_toml(&format!("look = 'sea'\n{keys}\n[[field]]")).unwrap();
        let (first, second) = (flight("camera.speed = 0.5"), flight("speed = 2\ncamera.speed = 3"));
        let playing = first.continued_as(&first, &second, 100.0);
        assert_eq!([100.0, 101.0].map(|clock| playing.camera.unwrap().place(playing.time_at(clock))[1]), [50.0, 56.0]);
        let on_loop = |turn: f64| first.on_loop(100.0, TAU, turn).camera.unwrap().place(9e9).map(|at| at as f32);
        assert_eq!([on_loop(0.0), on_loop(0.5), on_loop(1.0)], [[0.5, 50.0], [-0.5, 50.0], [0.5, 50.0]]);
        assert_eq!(on_loop(0.25)[1], 50.5);
    }
}
