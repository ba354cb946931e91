//! The thread that draws one monitor, or one host's window.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::clock_face::ClockFace;
use super::options::{self, SaverOptions};
use crate::engine::{Budget, Overload, Player, Showing, State};
use crate::error::{Error, Result};
use crate::frame::View;
use crate::overlay::Overlay;
use crate::platform::native::NativeWindow;
use crate::platform::target::Target;
use crate::playback::Director;
use crate::present::presenter::{self, Presenter};
use crate::present::{Drawn, Screen};
use crate::sync::lock;
use crate::system::machine::heap;
use crate::system::threads;
use crate::timing::{Clock, Wait};

/// A still picture needs a frame only this often, to notice a lost device or a look that has compiled.
const IDLE_INTERVAL: Duration = Duration::from_millis(500);

/// What the main thread wants of an output.
#[derive(Clone, Default)]
pub struct OutputConfig {
    pub size: [u32; 2],
    /// `None` is black. All outputs get copies of one clock, so they agree on the time after a pause too.
    pub showing: Option<(Showing, Clock, View)>,
    pub budget: Budget,
    /// In minutes.
    pub black_after: f64,
    pub has_clock_face: bool,
    pub is_hidden: bool,
    /// Counts the times that the desktop lost the window's contents.
    pub exposures: u64,
    pub stop: bool,
}

pub struct Output {
    pub native: Arc<NativeWindow>,
    config: Arc<Mutex<OutputConfig>>,
    overload: Arc<Mutex<Option<Overload>>>,
    /// It returns what `--stats` writes.
    thread: JoinHandle<Result<serde_json::Value>>,
}

impl Output {
    /// All outputs count time from one `epoch`.
    pub fn start(native: NativeWindow, options: &SaverOptions, director: &Director, epoch: Instant) -> Result<Self> {
        let (native, config) = (Arc::new(native), Arc::<Mutex<OutputConfig>>::default());
        let (target, read, setup) = (native.clone(), config.clone(), options.setup.clone());
        let clock = Clock::anchored(options.time, epoch);
        let mut state =
            State::new(director.mode().policy(), director.showing(), clock, options.backend, options.kernel);
        state.wanted_detail = options.detail;
        state.statistics.is_brief = !options.wants_report;
        let overload = Arc::<Mutex<Option<Overload>>>::default();
        let reported = overload.clone();
        let draw = move || {
            let screen = Screen::new(target.clone(), setup, epoch)?;
            let drawing = Drawing {
                screen,
                black_presenter: None,
                native: target,
                state,
                clock_face: None,
                epoch,
                first_picture: None,
                shown: Shown::Nothing,
                has_idled: false,
            };
            let report = drawing.run(&read, &reported);
            heap::release_free_memory();
            report
        };
        let thread = threads::spawn("output", draw)?;
        Ok(Self { native, config, overload, thread })
    }

    pub fn configure(&self, change: impl FnOnce(&mut OutputConfig)) {
        change(&mut lock(&self.config));
        self.thread.thread().unpark();
    }

    pub fn is_hidden(&self) -> bool {
        lock(&self.config).is_hidden
    }

    /// As of its last frame.
    pub fn overload(&self) -> Option<Overload> {
        *lock(&self.overload)
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the frame that is under way.
    pub fn finish(self) -> Result<serde_json::Value> {
        self.configure(|config| config.stop = true);
        self.thread.join().unwrap_or_else(|_| Err(Error::failure("a drawing thread stopped")))
    }
}

#[derive(PartialEq)]
enum Shown {
    Nothing,
    Black { size: [u32; 2] },
    Frames,
}

struct Drawing {
    screen: Screen<Player>,
    /// Shows black with no graphics device, which takes a while to open.
    black_presenter: Option<Box<dyn Presenter>>,
    native: Arc<NativeWindow>,
    state: State,
    clock_face: Option<ClockFace>,
    epoch: Instant,
    first_picture: Option<Instant>,
    shown: Shown,
    /// Since the last frame.
    has_idled: bool,
}

impl Drawing {
    fn run(mut self, config: &Mutex<OutputConfig>, overload: &Mutex<Option<Overload>>) -> Result<serde_json::Value> {
        let mut exposures = 0;
        loop {
            let config = lock(config).clone();
            if config.stop {
                self.screen.retire();
                return Ok(self.state.report());
            }
            let awaits_desktop = self.native.awaits_desktop.load(Ordering::SeqCst) && !self.screen.needs_first_frame();
            if config.is_hidden || config.size.contains(&0) || awaits_desktop {
                std::thread::park();
                continue;
            }
            let is_exposed = std::mem::replace(&mut exposures, config.exposures) != exposures;
            if is_exposed {
                self.screen.expose();
            }
            let now = Instant::now();
            let lit = self.first_picture.map_or(Duration::ZERO, |first| now - first);
            match (config.showing, options::light(config.black_after, now - self.epoch, lit)) {
                (Some((showing, clock, view)), Some(light)) if self.shown != Shown::Nothing => {
                    (self.state.showing, self.state.clock) = (showing, clock);
                    self.state.light = light;
                    self.state.set_budget(config.budget);
                    if config.has_clock_face != self.clock_face.is_some() {
                        self.clock_face = config.has_clock_face.then(ClockFace::new);
                    }
                    self.frame(view, now)?;
                    *lock(overload) = self.state.overload;
                }
                _ if !is_exposed && self.shown == (Shown::Black { size: config.size }) => std::thread::park(),
                _ => self.black(config.size, now)?,
            }
        }
    }

    fn black(&mut self, size: [u32; 2], now: Instant) -> Result<()> {
        self.shown = Shown::Black { size };
        self.first_picture = None;
        if self.screen.has_graphics() {
            return self.screen.show_black(&mut self.state, now, size);
        }
        let target: Arc<dyn Target> = self.native.clone();
        // If this fails, the window's own black background has to do.
        let black_presenter = self.black_presenter.take().or_else(|| presenter::open(&target, None, None, false).ok());
        if let Some(mut black_presenter) = black_presenter
            && black_presenter.present(View::whole(size), None, &Overlay::default()).is_ok()
        {
            self.black_presenter = Some(black_presenter);
        }
        Ok(())
    }

    fn frame(&mut self, view: View, now: Instant) -> Result<()> {
        let is_still = self.state.showing.scene.speed == 0.0 && self.state.light >= 1.0;
        if is_still && self.screen.is_unchanged_for(now, IDLE_INTERVAL) && !std::mem::replace(&mut self.has_idled, true)
        {
            std::thread::park_timeout(IDLE_INTERVAL);
            return Ok(());
        }
        if now < self.screen.deadline() {
            match Wait::of(self.screen.deadline() - now, Wait::PARKING_TICK) {
                Wait::Park(time) => std::thread::park_timeout(time),
                Wait::Sleep(time) => std::thread::sleep(time),
            }
            return Ok(());
        }
        self.shown = Shown::Frames;
        self.has_idled = false;
        let light = self.state.light * self.state.showing.scene.brightness;
        let overlay = self.clock_face.as_mut().map(|face| face.overlay(view.size, light));
        let draw = |state: &mut State, player: &mut Player, due: Instant, present_ms: f64| {
            Ok(Drawn { is_fresh: player.advance(state, due, view, present_ms)?, overlay, ..Drawn::default() })
        };
        if self.screen.step(&mut self.state, now, view, draw)? {
            self.black_presenter = None;
            self.first_picture.get_or_insert_with(Instant::now);
        }
        Ok(())
    }
}
