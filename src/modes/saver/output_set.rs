//! All outputs together: the part of the screensaver that is the same on every desktop.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::Instant;

use super::layout;
use super::options::SaverOptions;
use super::output::Output;
use super::still::StillWallpaper;
use crate::engine::Budget;
use crate::error::Result;
use crate::platform::Place;
use crate::platform::main_thread::MainThreadQueue;
use crate::platform::monitor::Monitor;
use crate::platform::native::NativeWindow;
use crate::platform::outputs::Outputs;
use crate::platform::power::{Power, PowerWatcher};
use crate::platform::wake::WakeDetector;
use crate::playback::Director;
use crate::scene::Scene;
use crate::settings::{Monitors, Origin, keys};
use crate::system::remote::Remote;
use crate::system::{interrupt, note};
use crate::timing::{Clock, frame_rate};

pub struct OutputSet {
    options: SaverOptions,
    epoch: Instant,
    clock: Clock,
    /// Decides for all outputs, so that they agree on the scene.
    director: Director,
    /// The key is the id that the event loop has given each window.
    outputs: BTreeMap<u64, Output>,
    monitors: Vec<(u64, Monitor)>,
    power_watcher: PowerWatcher,
    /// As the outputs were last told.
    power: Power,
    remote: Remote,
    wake: WakeDetector,
    main_thread: MainThreadQueue,
    /// Only the wallpaper's own background process has one. That process ends when `wallpaper_still` is turned on.
    pub still: Option<StillWallpaper>,
}

impl OutputSet {
    pub fn new(options: SaverOptions, director: Director) -> Self {
        let epoch = Instant::now();
        Self {
            power_watcher: PowerWatcher::start(director.mode().policy().pauses_in_power_saver),
            power: Power::default(),
            clock: Clock::anchored(options.time, epoch),
            options,
            director,
            epoch,
            outputs: BTreeMap::new(),
            monitors: Vec::new(),
            remote: Remote::default(),
            wake: WakeDetector::new(epoch),
            main_thread: MainThreadQueue::new(),
            still: None,
        }
    }

    pub fn is_to_be_still(&self) -> bool {
        self.still.is_some() && self.director.settings().is_still()
    }

    fn configure_outputs(&mut self) {
        let (settings, policy) = (self.director.settings().clone(), self.director.mode().policy());
        let monitors: Vec<Monitor> = self.monitors.iter().map(|(_, monitor)| *monitor).collect();
        let alone: Vec<_> = self.director.on_monitors().map(|(name, _)| name).collect();
        let views = layout::views(settings.saver_monitors, &monitors, &alone);
        let (mut cap, mut share) = (settings.fps, policy.time_share / views.iter().flatten().count().max(1) as f64);
        if self.power.is_on_battery {
            cap = cap.min(settings.saver_battery_fps);
            if policy.halves_on_battery {
                let is_flag = self.director.sources().resolve(keys::SAVER_BATTERY_FPS).1 == Origin::Flag;
                (cap, share) = (if is_flag { cap } else { cap.min(settings.fps / 2.0).max(1.0) }, share / 2.0);
            }
        }
        let separate = self.monitors.iter().skip(1).filter(|_| settings.saver_monitors == Monitors::Each);
        self.director.set_separate_outputs(&separate.map(|(id, _)| *id).collect::<Vec<_>>());
        let with_clock = (policy.may_show_clock && settings.saver_clock).then(|| layout::primary(&monitors));
        for (index, ((id, monitor), view)) in self.monitors.iter().zip(views).enumerate() {
            let Some(output) = self.outputs.get(id) else { continue };
            let own = self.director.on_monitors().find(|(name, _)| *name == monitor.name);
            let mut showing = own.map_or_else(|| self.director.showing_on(*id), |(_, showing)| showing.clone());
            if self.clock.paused {
                // A scene with no speed is drawn once, at full resolution.
                showing.scene = Scene { speed: 0.0, ..showing.scene.starting_at(self.clock.time()) }.into();
            }
            output.configure(|config| {
                config.size = monitor.pixels;
                config.showing = view.map(|view| (showing, self.clock.clone(), view));
                config.budget =
                    Budget { fps: frame_rate(cap, monitor.refresh_hz), share, refresh_hz: monitor.refresh_hz };
                config.has_clock_face = with_clock == Some(index);
                config.black_after = if policy.may_go_black { settings.saver_black_after } else { 0.0 };
            });
        }
    }

    /// What `--stats` writes: the first output's figures, and under `outputs` those of all. This
    /// waits for the frames that are under way.
    pub fn report(self) -> serde_json::Value {
        // A drawing thread may be waiting for a task on the main thread, and dropping the queue releases it.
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
        self.outputs.insert(id, Output::start(native, &self.options, &self.director, self.epoch)?);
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
        let is_woken = self.wake.is_woken && self.director.mode().policy().ends_on_input;
        let is_over = self.options.duration.is_some_and(|duration| self.epoch.elapsed() >= duration);
        if is_over || is_woken || self.is_to_be_still() || interrupt::is_requested() {
            return Ok(false);
        }
        let has_power_changed = std::mem::replace(&mut self.power, self.power_watcher.now()) != self.power;
        let now = Instant::now();
        self.clock.tick(now);
        if self.remote.poll(now) {
            self.director.skip_scene(self.clock.time());
        }
        let was_paused = std::mem::replace(&mut self.clock.paused, self.power.is_saving || self.remote.is_paused);
        self.director.report_load(&self.outputs.values().filter_map(Output::overload).collect::<Vec<_>>());
        if self.director.tick(now, self.clock.time()) || has_power_changed || was_paused != self.clock.paused {
            self.configure_outputs();
        }
        // A wallpaper that has just become still gets its first picture from the process that replaces this one.
        if let Some(still) = self.still.as_mut().filter(|_| !self.director.settings().is_still()) {
            still.update(&self.director, self.clock.time());
        }
        self.director.messages.drain(..).for_each(note);
        let ended = self.outputs.extract_if(.., |_, output| output.has_ended()).next();
        ended.map_or(Ok(true), |(_, output)| output.finish().map(|_| false))
    }
}
