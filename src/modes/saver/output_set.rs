//! All outputs together: the part of the screensaver that is the same on every desktop.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::layout;
use super::options::SaverOptions;
use super::output::Output;
use crate::engine::{Budget, Director};
use crate::error::Result;
use crate::platform::Place;
use crate::platform::main_thread::MainThreadQueue;
use crate::platform::monitor::Monitor;
use crate::platform::native::NativeWindow;
use crate::platform::outputs::Outputs;
use crate::platform::wake::WakeDetector;
use crate::settings::Monitors;
use crate::system::{interrupt, note, threads};
use crate::timing::{Clock, frame_rate};

/// The share of the time that all outputs together may spend drawing.
const SAVERS_SHARE: f64 = 0.25;
const WALLPAPERS_SHARE: f64 = 0.05;
/// To keep within so little, the wallpaper may all but stand still.
const WALLPAPERS_LOWEST_FPS: f64 = 1.0;
const BATTERY_INTERVAL: Duration = Duration::from_secs(10);

pub struct OutputSet {
    options: SaverOptions,
    epoch: Instant,
    clock: Clock,
    /// Decides for all outputs, so that they agree on the scene.
    director: Director,
    /// For the outputs after the first, where each has a picture of its own.
    other_directors: BTreeMap<u64, Director>,
    /// By the host's own number for each window.
    outputs: BTreeMap<u64, Output>,
    monitors: Vec<(u64, Monitor)>,
    on_battery: Arc<AtomicBool>,
    was_on_battery: bool,
    wake: WakeDetector,
    main_thread: MainThreadQueue,
}

impl OutputSet {
    pub fn new(options: SaverOptions, director: Director) -> Self {
        let (epoch, on_battery) = (Instant::now(), Arc::default());
        let flag = Arc::downgrade(&on_battery);
        // Some firmware takes a tenth of a second to answer. Without the thread, mains is assumed.
        let _ = threads::spawn("battery", move || watch_battery(&flag));
        Self {
            was_on_battery: false,
            clock: Clock::anchored(options.time, epoch),
            options,
            director,
            other_directors: BTreeMap::new(),
            epoch,
            outputs: BTreeMap::new(),
            monitors: Vec::new(),
            on_battery,
            wake: WakeDetector::new(epoch),
            main_thread: MainThreadQueue::new(),
        }
    }

    fn configure_outputs(&mut self) {
        let (fps, saver) = (self.director.preferences.fps, self.director.preferences.saver);
        let cap = if self.was_on_battery { fps.min(saver.battery_fps) } else { fps };
        let monitors: Vec<Monitor> = self.monitors.iter().map(|(_, monitor)| *monitor).collect();
        let views = layout::views(saver.monitors, &monitors);
        let (share, lowest_fps) = match self.place() {
            Place::Behind => {
                (WALLPAPERS_SHARE / if self.was_on_battery { 2.0 } else { 1.0 }, Some(WALLPAPERS_LOWEST_FPS))
            }
            _ => (SAVERS_SHARE, None),
        };
        let share = share / views.iter().flatten().count().max(1) as f64;

        let others = self.monitors.iter().skip(1).filter(|_| saver.monitors == Monitors::Each);
        let mut earlier = std::mem::take(&mut self.other_directors);
        let director =
            |&(id, _): &(u64, Monitor)| Some((id, earlier.remove(&id).or_else(|| self.director.varied().ok())?));
        self.other_directors = others.filter_map(director).collect();

        for ((id, monitor), view) in self.monitors.iter().zip(views) {
            let Some(output) = self.outputs.get(id) else { continue };
            let showing = self.other_directors.get(id).unwrap_or(&self.director).showing();
            output.configure(|config| {
                config.size = monitor.pixels;
                config.showing = view.map(|view| (showing, view));
                config.budget = Budget { fps: frame_rate(cap, monitor.refresh_hz), share, lowest_fps };
                config.black_after = saver.black_after;
            });
        }
    }

    /// Returns whether any director had news.
    fn tick(&mut self, now: Instant) -> bool {
        self.clock.tick(now);
        let mut had_news = false;
        // A overload names its visit, so each director can be told of them all.
        let overloads: Vec<_> = self.outputs.values().filter_map(Output::overload).collect();
        for director in self.other_directors.values_mut().chain([&mut self.director]) {
            director.heed(&overloads);
            had_news |= director.tick(now, self.clock.time());
            director.take_messages().into_iter().for_each(note);
        }
        had_news
    }

    /// What `--stats` writes: the first output's figures, and under `outputs` those of all. This
    /// waits for the frames that are under way.
    pub fn report(self) -> serde_json::Value {
        // A thread may be waiting for one.
        drop(self.main_thread);
        self.outputs.values().for_each(|output| output.configure(|config| config.stop = true));
        let reports: Vec<_> = self.outputs.into_values().filter_map(|output| output.finish().ok()).collect();
        let mut report = reports.first().cloned().unwrap_or_default();
        report["outputs"] = reports.into();
        report
    }
}

impl Outputs for OutputSet {
    fn place(&self) -> Place {
        self.options.place
    }

    fn add(&mut self, id: u64, native: NativeWindow) -> Result<()> {
        self.outputs.insert(id, Output::start(native, &self.options, self.director.showing(), self.epoch)?);
        Ok(())
    }

    fn remove(&mut self, id: u64) {
        if let Some(output) = self.outputs.remove(&id) {
            output.configure(|config| config.stop = true);
        }
    }

    fn arrange(&mut self, monitors: Vec<(u64, Monitor)>) {
        if monitors != self.monitors {
            self.monitors = monitors;
            self.wake.settle(Instant::now());
            self.configure_outputs();
        }
    }

    fn hide(&self, id: u64, is_hidden: bool) {
        if let Some(output) = self.outputs.get(&id).filter(|output| output.is_hidden() != is_hidden) {
            output.configure(|config| config.is_hidden = is_hidden);
        }
    }

    fn expose(&self, id: u64) {
        if let Some(output) = self.outputs.get(&id) {
            output.configure(|config| config.exposures += 1);
        }
    }

    fn frame_wanted(&self, id: u64) -> bool {
        self.outputs.get(&id).is_some_and(|output| {
            let had_asked = output.native.awaits_desktop.swap(false, Ordering::SeqCst);
            output.configure(|_| {});
            had_asked
        })
    }

    fn wake(&mut self) -> &mut WakeDetector {
        &mut self.wake
    }

    fn main_thread(&mut self) -> &mut MainThreadQueue {
        &mut self.main_thread
    }

    fn update(&mut self) -> Result<bool> {
        #[cfg(target_os = "linux")]
        crate::modes::idle::answer_ping();
        self.main_thread.run();
        let is_woken = self.wake.is_woken && self.place() != Place::Behind;
        let is_over = self.options.duration.is_some_and(|duration| self.epoch.elapsed() >= duration);
        if is_over || is_woken || interrupt::is_requested() {
            return Ok(false);
        }
        let on_battery = self.on_battery.load(Ordering::Relaxed);
        let has_power_changed = std::mem::replace(&mut self.was_on_battery, on_battery) != on_battery;
        if self.tick(Instant::now()) || has_power_changed {
            self.configure_outputs();
        }
        let ended = self.outputs.extract_if(.., |_, output| output.has_ended()).next();
        ended.map_or(Ok(true), |(_, output)| output.finish().map(|_| false))
    }
}

fn watch_battery(on_battery: &Weak<AtomicBool>) {
    let Ok(manager) = starship_battery::Manager::new() else { return };
    while let Some(flag) = on_battery.upgrade() {
        let mut batteries = manager.batteries().into_iter().flatten().flatten();
        flag.store(batteries.any(|battery| battery.state() == starship_battery::State::Discharging), Ordering::Relaxed);
        drop(flag);
        std::thread::sleep(BATTERY_INTERVAL);
    }
}
