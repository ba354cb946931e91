//! A running frame allocates nothing large.

use std::sync::atomic::Ordering;

use super::{CANVAS, with_gpu, without_gpu};
use crate::backend::Kind;
use crate::engine::Pane;
use crate::frame::{Frame, View};
use crate::render::Form;
use crate::render::testing::OBJECTS_MADE;
use crate::scene::Scene;
use crate::system::allocations::LARGEST_ALLOCATION;

#[test]
#[ignore = "needs a graphics adapter"]
fn steady_frames_make_no_large_allocation_and_no_gpu_object() {
    // Other tests allocate too, so this one runs again in a process of its own.
    if std::env::var_os("ALONE").is_none() {
        let name = std::thread::current().name().unwrap().to_owned();
        let alone = std::process::Command::new(std::env::current_exe().unwrap())
            .args(["--ignored", "--exact", &name])
            .env("ALONE", "")
            .output();
        let report = String::from_utf8(alone.unwrap().stdout).unwrap();
        return assert!(report.contains("ok. 1 passed"), "{report}");
    }

    let field_bytes = (4 * CANVAS[0] * CANVAS[1]) as usize;
    for (backends, name, form) in [
        (with_gpu(), "warp", Form::Finished),
        (with_gpu(), "flow", Form::Light),
        (with_gpu(), "flow", Form::Finished),
        (with_gpu(), "dunes", Form::Light),
        (without_gpu(), "warp", Form::Finished),
        (without_gpu(), "warp", Form::Light),
    ] {
        let scene = std::sync::Arc::new(Scene::built_in(name).unwrap());
        for mut pane in Kind::ALL.into_iter().filter_map(|kind| Pane::new(&backends, kind.folded()).ok()) {
            let mut draw = |frames: std::ops::Range<u32>| {
                for frame in frames {
                    pane.draw(Frame::new(scene.clone(), frame.into(), View::whole(CANVAS)), form).unwrap();
                    backends.gpu().map_or(Ok(()), |gpu| gpu.wait()).unwrap();
                }
                (LARGEST_ALLOCATION.swap(0, Ordering::Relaxed), OBJECTS_MADE.get())
            };
            let ((_, warm), (largest, steady)) = (draw(0..3), draw(3..15));
            assert!(largest < field_bytes / 4, "{:?} allocated {largest} bytes", pane.method);
            assert_eq!(warm, steady, "{:?}", pane.method);
        }
    }
}
