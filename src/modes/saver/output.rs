//! The thread that draws one monitor, or one host's window.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::options::{self, SaverOptions};
use crate::engine::{Budget, Showing, State, Strain};
use crate::error::{Error, Result};
use crate::frame::View;
use crate::overlay::Overlay;
use crate::platform::native::Native;
use crate::platform::target::Target;
use crate::present::presenter::{self, Presenter};
use crate::present::{Extras, Screen};
use crate::sync::lock;
use crate::system::machine::heap;
use crate::system::threads;
use crate::timing::{Clock, Wait};

/// A still picture needs a frame only this often, to notice a lost device or a look that has compiled.
const DOZE: Duration = Duration::from_millis(500);

/// What the main thread wants of an output.
#[derive(Clone, Default)]
pub struct Orders {
    pub size: [u32; 2],
    /// `None` is black.
    pub showing: Option<(Showing, View)>,
    pub budget: Budget,
    /// In minutes.
    pub black_after: f64,
    pub is_hidden: bool,
    /// Counts the times that the desktop lost the window's contents.
    pub exposures: u64,
    pub stop: bool,
}

pub struct Output {
    pub native: Arc<Native>,
    orders: Arc<Mutex<Orders>>,
    strain: Arc<Mutex<Option<Strain>>>,
    /// It returns what `--stats` writes.
    thread: JoinHandle<Result<serde_json::Value>>,
}

impl Output {
    /// All outputs count time from one `epoch`.
    pub fn start(native: Native, options: &SaverOptions, showing: Showing, epoch: Instant) -> Result<Self> {
        let (native, orders) = (Arc::new(native), Arc::<Mutex<Orders>>::default());
        let (target, read, setup) = (native.clone(), orders.clone(), options.setup.clone());
        let mut state = State::new(showing, Clock::anchored(options.time, epoch), options.backend, options.kernel);
        state.wanted_detail = options.detail;
        state.statistics.is_brief = !options.wants_report;
        let strain = Arc::<Mutex<Option<Strain>>>::default();
        let reported = strain.clone();
        let draw = move || {
            let screen = Screen::new(target.clone(), setup, epoch)?;
            let drawing = Drawing {
                screen,
                curtain: None,
                native: target,
                state,
                epoch,
                first_picture: None,
                shown: Shown::Nothing,
                has_dozed: false,
            };
            let report = drawing.run(&read, &reported);
            heap::return_spare();
            report
        };
        let thread = threads::spawn("output", draw)?;
        Ok(Self { native, orders, strain, thread })
    }

    pub fn order(&self, change: impl FnOnce(&mut Orders)) {
        change(&mut lock(&self.orders));
        self.thread.thread().unpark();
    }

    pub fn is_hidden(&self) -> bool {
        lock(&self.orders).is_hidden
    }

    /// As of its last frame.
    pub fn strain(&self) -> Option<Strain> {
        *lock(&self.strain)
    }

    pub fn has_ended(&self) -> bool {
        self.thread.is_finished()
    }

    /// Waits for the frame that is under way.
    pub fn finish(self) -> Result<serde_json::Value> {
        self.order(|orders| orders.stop = true);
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
    screen: Screen,
    /// Shows black with no graphics device, which takes a while to open.
    curtain: Option<Box<dyn Presenter>>,
    native: Arc<Native>,
    state: State,
    epoch: Instant,
    first_picture: Option<Instant>,
    shown: Shown,
    /// Since the last frame.
    has_dozed: bool,
}

impl Drawing {
    fn run(mut self, orders: &Mutex<Orders>, strain: &Mutex<Option<Strain>>) -> Result<serde_json::Value> {
        let mut exposures = 0;
        loop {
            let orders = lock(orders).clone();
            if orders.stop {
                self.screen.retire();
                return Ok(self.state.report());
            }
            let awaits_desktop = self.native.awaits_desktop.load(Ordering::SeqCst) && !self.screen.owes_a_frame();
            if orders.is_hidden || orders.size.contains(&0) || awaits_desktop {
                std::thread::park();
                continue;
            }
            let is_exposed = std::mem::replace(&mut exposures, orders.exposures) != exposures;
            if is_exposed {
                self.screen.expose();
            }
            let now = Instant::now();
            let lit = self.first_picture.map_or(Duration::ZERO, |first| now - first);
            match (orders.showing, options::light(orders.black_after, now - self.epoch, lit)) {
                (Some((showing, view)), Some(light)) if self.shown != Shown::Nothing => {
                    self.state.showing = showing;
                    self.state.light = light;
                    self.state.set_budget(orders.budget);
                    self.frame(view, now)?;
                    *lock(strain) = self.state.strain;
                }
                _ if !is_exposed && self.shown == (Shown::Black { size: orders.size }) => std::thread::park(),
                _ => self.black(orders.size, now)?,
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
        let curtain = self.curtain.take().or_else(|| presenter::open(&target, None, None, false).ok());
        if let Some(mut curtain) = curtain
            && curtain.present(View::whole(size), None, &Overlay::default()).is_ok()
        {
            self.curtain = Some(curtain);
        }
        Ok(())
    }

    fn frame(&mut self, view: View, now: Instant) -> Result<()> {
        let is_still = self.state.showing.scene.speed == 0.0 && self.state.light >= 1.0;
        if is_still && self.screen.has_rested_for(now, DOZE) && !std::mem::replace(&mut self.has_dozed, true) {
            std::thread::park_timeout(DOZE);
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
        self.has_dozed = false;
        if self.screen.step(&mut self.state, now, view, |_, _, _| Ok(Extras::default()))? {
            self.curtain = None;
            self.first_picture.get_or_insert_with(Instant::now);
        }
        Ok(())
    }
}
