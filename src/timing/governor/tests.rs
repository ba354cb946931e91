use super::*;

struct Machine {
    governor: Governor,
    now: Instant,
}

impl Machine {
    fn new() -> Self {
        Self { governor: Governor::new(60.0, 1.0), now: Instant::now() }
    }

    /// Returns each quality that the governor moved to.
    fn run(&mut self, seconds: u64, mut full_cost_ms: impl FnMut(Quality) -> f64) -> Vec<(f64, f64)> {
        let (end, mut changes) = (self.now + Duration::from_secs(seconds), Vec::new());
        while self.now < end {
            let quality = self.governor.quality();
            let work = Work { draw_ms: full_cost_ms(quality) * quality.scale.powi(2), key_ms: 0.0, present_ms: 2.0 };
            self.now += Duration::from_secs_f64((1.0 / quality.fps).max((work.draw_ms + 2.0) / 1e3));
            self.governor.observe(self.now, work);
            let next = self.governor.quality();
            changes.extend((next != quality).then_some((next.scale, next.fps)));
        }
        changes
    }
}

#[test]
fn a_fast_machine_with_hiccups_is_left_alone() {
    let mut frame = 0;
    let cost = |_| {
        frame += 1;
        if frame % 20 == 0 { 90.0 } else { 10.0 }
    };
    assert_eq!(Machine::new().run(60, cost), []);
}

#[test]
fn resolution_falls_first_and_only_as_far_as_needed() {
    assert_eq!(Machine::new().run(60, |_| 40.0), [(0.5, 60.0)]);
}

#[test]
fn then_the_rate_falls_and_stops_at_fifteen() {
    assert_eq!(Machine::new().run(60, |_| 400.0), [(0.25, 60.0), (0.25, 30.0)]);
    assert_eq!(Machine::new().run(60, |_| 9000.0), [(0.25, 60.0), (0.25, 15.0)]);
}

#[test]
fn where_presenting_alone_is_too_much_the_resolution_comes_back_at_a_lower_rate() {
    for share in [0.12, 0.08] {
        let mut machine = Machine { governor: Governor::new(60.0, share), ..Machine::new() };
        assert_eq!(machine.run(60, |_| 0.1), [(0.25, 60.0), (1.0, 30.0)]);
    }
}

#[test]
fn to_keep_to_a_share_of_the_machine_the_rate_falls_further() {
    let mut machine = Machine { governor: Governor::new(60.0, 0.25), ..Machine::new() };
    assert_eq!(machine.run(60, |_| 700.0), [(0.25, 60.0), (0.25, 4.0)]);
}

#[test]
fn on_a_gpu_a_power_saving_one_gives_up_its_rate_before_half_its_resolution() {
    let on_a_gpu =
        || Machine { governor: Governor { spares_a_gpu: true, ..Governor::new(60.0, 0.25) }, ..Machine::new() };
    assert_eq!(on_a_gpu().run(60, |_| 20.0), [(0.5, 60.0), (0.5, 30.0)]);
    let mut machine = on_a_gpu();
    assert_eq!(machine.run(60, |_| 700.0), [(0.5, 60.0), (0.25, 4.0)]);
    assert!(machine.run(90, |_| 0.5).iter().all(|&(scale, fps)| scale >= 0.5 || fps == 4.0));
    assert_eq!(machine.governor.quality(), Quality { scale: 1.0, fps: 60.0 });
}

#[test]
fn a_slow_scene_gives_up_its_rate_before_any_sharpness() {
    let moving = |fps| {
        let governor = Governor { needs: Needs { fps, ..Needs::default() }, ..Governor::new(60.0, 0.25) };
        Machine { governor, ..Machine::new() }
    };
    assert_eq!(moving(14.0).run(60, |_| 8.0), [(1.0, 20.0)]);
    let mut machine = moving(14.0);
    machine.run(60, |_| 30.0);
    assert_eq!(machine.governor.quality(), Quality { scale: 0.5, fps: 15.0 });
    // After a quick scene, a slow one gets its sharpness back.
    let mut machine = moving(100.0);
    assert_eq!(machine.run(60, |_| 8.0), [(0.5, 60.0)]);
    machine.governor.needs.fps = 14.0;
    assert_eq!(machine.run(60, |_| 8.0), [(1.0, 20.0)]);
}

#[test]
fn steps_that_would_save_no_samples_are_passed_over() {
    let governor = Governor { needs: Needs { scale: 0.5, ..Needs::default() }, ..Governor::new(60.0, 1.0) };
    let cost = |quality: Quality| 80.0 * (quality.scale.min(0.5) / quality.scale).powi(2);
    assert_eq!(Machine { governor, ..Machine::new() }.run(60, cost), [(0.35, 60.0)]);
}

#[test]
fn every_rate_stays_in_step_with_the_display() {
    for (fps, share) in [(50.0, 1.0), (37.5, 1.0), (59.94, 0.25), (55.0, 0.25), (7.0, 1.0)] {
        let rates = Governor::new(fps, share).rates;
        assert!(rates.iter().all(|rate| (fps / rate - (fps / rate).round()).abs() < 1e-9), "{rates:?}");
    }
}

#[test]
fn it_recovers_rate_first_when_the_load_goes() {
    let mut machine = Machine::new();
    machine.run(10, |_| 400.0);
    assert_eq!(machine.run(20, |_| 5.0), [(0.25, 60.0), (0.35, 60.0), (0.5, 60.0), (0.7, 60.0), (1.0, 60.0)]);
}

#[test]
fn a_load_near_the_limit_does_not_flicker() {
    let mut frame = 0;
    let wavering = |_| {
        frame += 1;
        if frame / 200 % 2 == 0 { 14.0 } else { 11.0 }
    };
    assert_eq!(Machine::new().run(600, wavering), [(0.7, 60.0)]);
}

#[test]
fn rises_that_do_not_last_are_tried_ever_more_rarely() {
    // Full resolution falls out of some cache, so the forecast is always wrong.
    let cliff = |quality: Quality| if quality.scale == 1.0 { 20.0 } else { 5.0 };
    let mut machine = Machine::new();
    machine.run(600, cliff);
    assert!(machine.run(600, cliff).len() <= 6);
}

#[test]
fn a_flight_gives_up_resolution_to_stay_smooth_and_says_when_it_cannot() {
    let fly = |least_fps: f64, full_cost_ms: f64| {
        let mut machine = Machine { governor: Governor::new(60.0, 0.25), ..Machine::new() };
        machine.governor.spares_a_gpu = true;
        machine.governor.needs.least_fps = least_fps;
        machine.run(10, |_| full_cost_ms);
        let Quality { scale, fps } = machine.governor.quality();
        (scale, fps, machine.governor.falls_short())
    };
    assert_eq!(fly(0.0, 80.0), (0.5, 10.0, false));
    assert_eq!(fly(24.0, 80.0), (0.25, 30.0, false));
    assert!(fly(24.0, 160.0).2 && !fly(0.0, 1e3).2);
}

/// A GPU that takes 30 times an H100's times, and 3 times that unless a burst or its own frames have lately kept it busy.
fn settle_on_a_laptop(mut governor: Governor, [between_ms, key_ms, keys_a_second]: [f64; 3]) -> (Quality, bool, u32) {
    governor.needs.keys_a_second = Some(keys_a_second);
    let (mut now, mut busy_at, mut bursts) = (Instant::now(), None, 0);
    let end = now + Duration::from_secs(600);
    while now < end {
        let Quality { scale, fps } = governor.quality();
        let is_idle = busy_at.is_none_or(|busy_at| now - busy_at > Duration::from_secs(5));
        let slowness = 30.0 * scale * scale * if is_idle { 3.0 } else { 1.0 };
        let (draw_ms, key_ms) = if governor.uses_keys() { (between_ms, key_ms) } else { (key_ms, 0.0) };
        let work = Work { draw_ms: slowness * draw_ms, key_ms: slowness * key_ms, present_ms: 0.0 };
        now += Duration::from_secs_f64((1.0 / fps).max(work.draw_ms / 1e3));
        let was_running = governor.burst.is_running();
        if was_running || work.draw_ms * fps > 950.0 {
            busy_at = Some(now);
        }
        governor.observe(now, work);
        bursts += u32::from(governor.burst.is_running() && !was_running);
    }
    assert!(!governor.falls_short());
    (governor.quality(), governor.uses_keys(), bursts)
}

/// `range`, `dunes`, `cumulus` and `nebula` on an H100 at 1080p, from a run within 3% of `docs/performance.md`: the
/// milliseconds of interpolating and of a whole key, and keys a second. `nebula` uses all of the wallpaper's share.
const FLIGHTS: [[f64; 3]; 4] =
    [[0.0493, 0.809, 1.0 / 1.4], [0.048, 0.625, 1.0 / 1.8], [0.0491, 0.833, 1.0 / 1.3], [0.0626, 0.829, 0.5]];

fn in_the_background(mut governor: Governor) -> Governor {
    governor.add_rate(20.0);
    let needs = Needs { fps: 19.5, least_fps: 19.5, ..Needs::default() };
    Governor { spares_a_gpu: true, key_use: KeyUse::Preferred, needs, ..governor }
}

#[test]
fn a_laptop_shows_flights_smoothly_and_at_full_resolution_as_screensaver_and_as_wallpaper() {
    let settle = |governor: Governor| {
        FLIGHTS.map(|flight| {
            let (quality, uses_keys, bursts) = settle_on_a_laptop(in_the_background(governor.clone()), flight);
            assert!(uses_keys && bursts <= 2, "{flight:?}: {bursts} bursts");
            (quality.scale, quality.fps)
        })
    };
    assert_eq!(settle(Governor::new(60.0, 0.25)), [(1.0, 60.0); 4]);
    assert_eq!(settle(Governor::down_to(1.0, 30.0, 0.05)), [(1.0, 20.0); 4]);
}

#[test]
fn judged_at_its_idle_clocks_that_laptop_would_get_a_blurred_wallpaper() {
    let mut governor = Governor { spares_a_gpu: false, ..in_the_background(Governor::down_to(1.0, 30.0, 0.05)) };
    governor.needs.least_fps = 0.0;
    assert!(settle_on_a_laptop(governor, FLIGHTS[0]).0.scale < 1.0);
}

#[test]
fn a_window_uses_key_frames_before_it_lowers_the_resolution_and_only_while_it_must() {
    let window = Governor { key_use: KeyUse::WhenOverloaded, ..Governor::new(60.0, 1.0) };
    let sharp = Quality { scale: 1.0, fps: 60.0 };
    assert_eq!(settle_on_a_laptop(window.clone(), [0.03, 0.8, 1.0]), (sharp, true, 0));
    assert_eq!(settle_on_a_laptop(window.clone(), [0.03, 0.1, 1.0]), (sharp, false, 0));
    assert_eq!(
        settle_on_a_laptop(Governor { has_stepped_to_keys: true, ..window }, [0.03, 0.05, 1.0]),
        (sharp, false, 0)
    );
}

#[test]
fn at_a_frame_for_each_key_there_are_no_keys() {
    let mut governor = in_the_background(Governor::down_to(1.0, 30.0, 0.05));
    (governor.needs.least_fps, governor.needs.fps) = (0.0, f64::INFINITY);
    let (quality, uses_keys, _) = settle_on_a_laptop(governor, [0.1, 1.0, 6.0]);
    assert!(quality.fps < 9.0 && !uses_keys, "{quality:?}");
}
