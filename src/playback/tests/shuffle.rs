//! Which scenes the screensaver's shuffle skips.

use crate::engine::{Overload, Showing};
use crate::testing::window::*;

fn saver(playlist: &[&str]) -> Director {
    Director::new(Mode::Saver, Flags::default().with(keys::PLAYLIST, Value::list(playlist)), None, 0.0).unwrap()
}

/// The scenes that stay on for twelve turns, on a machine that answers each with `overload`.
fn kept(mut director: Director, overload: impl Fn(&Showing) -> Option<Overload>) -> Vec<String> {
    let mut names = Vec::new();
    for _ in 0..12 {
        for _ in 0..3 {
            director.report_load(overload(&director.showing()).as_slice());
            director.finish(0.0);
        }
        names.push(director.showing().scene.name.clone());
        director.play_next(0.0);
        director.finish(0.0);
    }
    names.sort();
    names.dedup();
    names
}

#[test]
fn a_flight_that_is_too_slow_is_left_and_never_returns() {
    let ids = std::cell::RefCell::new(std::collections::HashSet::new());
    let overload = |showing: &Showing| {
        (showing.scene.name == "range").then(|| ids.borrow_mut().insert(showing.id))?;
        Some(Overload::TooSlow { id: showing.id })
    };
    assert_eq!(kept(saver(&["range", "sea", "ink"]), overload), ["ink", "sea"]);
    assert_eq!(ids.borrow().len(), 1);
    // A screen may still be on an earlier scene.
    assert_eq!(kept(saver(&["range", "ink"]), |_| Some(Overload::TooSlow { id: u64::MAX })), ["ink", "range"]);
}

#[test]
fn with_no_gpu_every_flight_is_passed_over_unless_there_is_nothing_else() {
    assert_eq!(kept(saver(&["range", "sea", "ink", "hills"]), |_| Some(Overload::NoGpu)), ["hills", "ink"]);
    assert_eq!(kept(saver(&["range"]), |_| Some(Overload::NoGpu)), ["range"]);
    let mut run = Run::new(without_gpu(), None);
    run.frame();
    assert_eq!(run.state.overload, Some(Overload::NoGpu));
}

#[test]
fn separate_outputs_differ_and_change_at_the_same_moment() {
    let (mut director, now) = (saver(&["silk"]), Instant::now());
    director.set_separate_outputs(&[7]);
    director.tick(now, 365.0);
    director.finish(366.0);
    let [main, other, unknown] =
        [director.showing(), director.showing_on(7), director.showing_on(8)].map(|it| it.scene);
    assert!(main.seed != other.seed && main == unknown);
    assert_eq!([main.time_at(360.0), other.time_at(360.0)], [director.current().untuned.start; 2]);
}
