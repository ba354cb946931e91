//! Which scenes the screensaver's shuffle passes over.

use super::*;

fn saver(playlist: &[&str]) -> Director {
    let playlist = Some(playlist.iter().map(Into::into).collect());
    Director::new(Flags { playlist, saver: Some(SaverFlags::default()), ..Flags::default() }, None, 0.0).unwrap()
}

/// The scenes that stay on for twelve turns, on a machine that answers each with `overload`.
fn kept(mut director: Director, overload: impl Fn(&Showing) -> Option<Overload>) -> Vec<String> {
    let mut names = Vec::new();
    for _ in 0..12 {
        for _ in 0..3 {
            director.heed(overload(&director.showing()).as_slice());
            director.finish(Instant::now(), 0.0);
        }
        names.push(director.showing().scene.name.clone());
        director.obey(Instant::now(), 0.0, SceneCommand::Next);
        director.finish(Instant::now(), 0.0);
    }
    names.sort();
    names.dedup();
    names
}

#[test]
fn a_flight_that_is_too_slow_is_left_and_never_returns() {
    let visits = std::cell::RefCell::new(std::collections::HashSet::new());
    let overload = |showing: &Showing| {
        (showing.scene.name == "range").then(|| visits.borrow_mut().insert(showing.visit))?;
        Some(Overload::TooSlow { visit: showing.visit })
    };
    assert_eq!(kept(saver(&["range", "sea", "ink"]), overload), ["ink", "sea"]);
    assert_eq!(visits.borrow().len(), 1);
    // A screen may still be on an earlier scene.
    assert_eq!(kept(saver(&["range", "ink"]), |_| Some(Overload::TooSlow { visit: u64::MAX })), ["ink", "range"]);
}

#[test]
fn with_no_gpu_every_flight_is_passed_over_unless_there_is_nothing_else() {
    assert_eq!(kept(saver(&["range", "sea", "ink", "hills"]), |_| Some(Overload::NoGpu)), ["hills", "ink"]);
    assert_eq!(kept(saver(&["range"]), |_| Some(Overload::NoGpu)), ["range"]);
    let mut run = Run::new(without_gpu(), None);
    run.frame();
    assert_eq!(run.state.overload, Some(Overload::NoGpu));
}
