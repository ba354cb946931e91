//! A camera that turns and wanders.

use std::sync::Arc;

use super::depth::{LookReader, assert_near, scene, showing};
use super::detail::TestPane;
use super::key_frames::{CORNER, HD, between};
use crate::backend::Kind;
use crate::frame::{Flight, Frame, View};
use crate::scene::{Camera, Scene};

#[test]
#[ignore = "needs a graphics adapter"]
fn rays_turn_right_up_and_round_as_the_manual_says() {
    let (look, mut reader) = (showing("0.5 + 0.5 * camera_ray(position)"), LookReader::new());
    // The middle of the canvas, and the pixel to its right, which is 15° off.
    for (keys, expected) in [
        ("yaw = 0", [[0.0, 0.0, 1.0], [0.264, 0.0, 0.965]]),
        ("yaw = 90", [[1.0, 0.0, 0.0], [0.965, 0.0, -0.264]]),
        ("pitch = 30", [[0.0, 0.5, 0.866], [0.264, 0.482, 0.835]]),
        ("yaw = 180, roll = 90", [[0.0, 0.0, -1.0], [0.0, -0.264, -0.965]]),
    ] {
        let found = reader.read(&scene(&format!("camera = {{horizon = 0.5, {keys}}}\n[[field]]"), &look), [5, 3], 0.0);
        for (pixel, ray) in [7, 8].into_iter().zip(expected) {
            (0..3).for_each(|axis| assert_near(found[pixel].1[axis], 0.5 + 0.5 * ray[axis], (keys, pixel, axis)));
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_path_is_where_the_camera_will_be_and_noise_stays_under_it() {
    let numbers = |z: &str| {
        let point = format!("stretched(path_at({z}) + vec3(at.x, 0.0, at.y), 0.3)");
        showing(&format!("0.5 + vec3(0.12 * path_at({z}).xy - vec2(0.0, 0.25), 0.4 * noise({point}, 2.0).x)"))
    };
    let [ahead, here] = ["5.0", "0.0"].map(|z| scene("camera = {speed = 0.5, wander = 1}\n[[field]]", &numbers(z)));
    let mut reader = LookReader::new();
    for time in [3.0, 3e8] {
        let [from, to] = [time, time + 10.0].map(|time| Flight::new(&ahead, time, HD).unwrap().pose.position);
        assert!((to.x - from.x).abs() > 0.2, "this part of the path is too straight to show anything");
        let later = reader.read(&here, [16, 16], time + 10.0);
        for ((at, found), (_, later)) in reader.read(&ahead, [16, 16], time).into_iter().zip(later) {
            let expected = [0.5 + 0.12 * (to.x - from.x), 0.25 + 0.12 * to.y, later[2]];
            (0..3).for_each(|channel| assert_near(found[channel], expected[channel], (time, at, channel)));
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn key_frames_follow_every_turn_whichever_way_a_look_gives_its_depth() {
    let paint = "vec3(0.4 + 0.3 * noise(point, 5.0).x)";
    let land = format!(
        "fn height(place: vec2f) -> f32 {{ return 0.5 * ground(0u, place); }}
        fn bounds(distance: f32) -> vec2f {{ return vec2(0.5, 0.4); }}
        fn surface(point: vec3f) -> vec3f {{ return {paint}; }}
        fn look(position: vec2f) -> vec3f {{ return terrain(position).rgb; }}"
    );
    let floor = format!(
        "fn look(position: vec2f) -> vec3f {{
            let ray = camera_ray(position);
            let point = eye() - ray * eye().y / min(ray.y, -0.01);
            report_depth(point.z);
            return {paint};
        }}"
    );
    let mut test_pane = TestPane::new(Kind::Cpu);
    for look in [land, floor] {
        for angles in ["yaw = 0", "yaw = 100, pitch = -25, roll = -8", "yaw = 180, pitch = -90"] {
            let keys =
                format!("camera = {{wander = 1, {angles}}}\nfield = [{{frequency = 0.3, octaves = 2, speed = 0}}]");
            let scene = scene(&keys, &look);
            for frame in [between(&scene, 40.5, CORNER), Frame::on_loop(&scene, 0.0, CORNER, 80.0 - 1e-6, 0.3025)] {
                let decibels = test_pane.decibels(frame);
                assert!(decibels >= 45.0, "{decibels} dB with {angles}: {look}");
            }
        }
    }
}

/// The warp takes the land to be fixed, so it shows whether any of it slides along with the camera.
#[test]
#[ignore = "needs a graphics adapter"]
fn the_straight_flights_stay_fixed_to_the_ground_if_the_user_lets_them_wander() {
    let mut test_pane = TestPane::new(Kind::Cpu);
    for name in ["sea", "caustics"] {
        let mut scene = Scene::built_in(name).unwrap();
        scene.camera = scene.camera.map(|camera| Camera { wander: 1.0, ..camera });
        let decibels = test_pane.decibels(between(&Arc::new(scene), 200.5, View { origin: [800, 900], ..CORNER }));
        assert!(decibels >= 38.0, "{name}: {decibels} dB");
    }
}
