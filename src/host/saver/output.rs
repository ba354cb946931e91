//! The thread that draws one monitor, or one host's window.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use super::native::Native;
use super::options::{self, SaverOptions};
use crate::engine::{Director, State};
use crate::error::{Error, Result};
use crate::host::presenter::{self, Presenter};
use crate::host::screen::Keeper;
use crate::host::target::Target;
use crate::render::View;
use crate::sync::lock;
use crate::system::threads;
use crate::timing::{Clock, Governor, Pacer};
use crate::ui::overlay::Overlay;

/// What the main thread wants of an output.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Orders {
    pub size: [u32; 2],
    /// `None` is black.
    pub view: Option<View>,
    pub fps: f64,
    /// The governor's share of each frame's period.
    pub share: f64,
    pub is_hidden: bool,
    /// Counts the times that the desktop lost the window's contents.
    pub exposures: u64,
    pub stop: bool,
}

pub struct Output {
    pub native: Arc<Native>,
    orders: Arc<Mutex<Orders>>,
    /// It returns what `--stats` writes.
    thread: JoinHandle<Result<serde_json::Value>>,
}

impl Output {
    /// All outputs count time from one `epoch`.
    pub fn start(native: Native, options: Arc<SaverOptions>, director: Director, epoch: Instant) -> Result<Self> {
        let (native, orders) = (Arc::new(native), Arc::<Mutex<Orders>>::default());
        let (target, read) = (native.clone(), orders.clone());
        let draw = move || Drawing::new(target, options, director, epoch).run(&read);
        let thread = threads::spawn("output", draw)?;
        Ok(Self { native, orders, thread })
    }

    pub fn order(&self, change: impl FnOnce(&mut Orders)) {
        change(&mut lock(&self.orders));
        self.thread.thread().unpark();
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

struct Drawing {
    keeper: Keeper,
    /// Shows black with no graphics device, which takes a while to open.
    curtain: Option<Box<dyn Presenter>>,
    native: Arc<Native>,
    options: Arc<SaverOptions>,
    state: State,
    epoch: Instant,
    pacer: Pacer,
    /// The rate and the share that the governor was made for.
    budget: [f64; 2],
    first_picture: Option<Instant>,
    /// The size and the exposure last presented, and whether that was black.
    presented: Option<([u32; 2], u64, bool)>,
}

impl Drawing {
    fn new(native: Arc<Native>, options: Arc<SaverOptions>, director: Director, epoch: Instant) -> Self {
        let mut state = State::new(director, options.time, options.backend, options.kernel, options.fps);
        (state.clock, state.is_thrifty) = (Clock::anchored(options.time, epoch), true);
        Self {
            keeper: Keeper::new(native.clone(), options.setup),
            curtain: None,
            native,
            options,
            state,
            epoch,
            pacer: Pacer::new(epoch),
            budget: [0.0; 2],
            first_picture: None,
            presented: None,
        }
    }

    fn run(mut self, orders: &Mutex<Orders>) -> Result<serde_json::Value> {
        loop {
            let orders = *lock(orders);
            if orders.stop {
                return Ok(self.state.report());
            }
            if orders.is_hidden || orders.size.contains(&0) || self.native.awaits_desktop.load(Ordering::SeqCst) {
                std::thread::park();
                continue;
            }
            let now = Instant::now();
            let shown = self.first_picture.map_or(Duration::ZERO, |first| now - first);
            match orders.view.zip(options::light(&self.options.settings, now - self.epoch, shown)) {
                Some((view, light)) if self.presented.is_some() => self.frame(&orders, view, light, now)?,
                _ if self.presented == Some((orders.size, orders.exposures, true)) => std::thread::park(),
                _ => self.black(&orders, now)?,
            }
        }
    }

    fn black(&mut self, orders: &Orders, now: Instant) -> Result<()> {
        (self.presented, self.first_picture) = (Some((orders.size, orders.exposures, true)), None);
        if self.keeper.has_screen() {
            return self.keeper.with_screen(&mut self.state, now, |screen, _| screen.present_black(orders.size));
        }
        let target: Arc<dyn Target> = self.native.clone();
        // At a depth that the CPU cannot present in, the window's own black background has to do.
        self.curtain = self.curtain.take().or_else(|| presenter::open(&target, None, None).ok());
        self.curtain.take_if(|curtain| curtain.present(orders.size, None, &Overlay::default()).is_err());
        Ok(())
    }

    fn frame(&mut self, orders: &Orders, view: View, light: f64, now: Instant) -> Result<()> {
        if std::mem::replace(&mut self.budget, [orders.fps, orders.share]) != self.budget {
            (self.state.fps, self.state.governor) = (orders.fps, Governor::new(orders.fps, orders.share));
        }
        let Some(due) = self.pacer.begin_frame(now, self.state.quality().fps) else {
            std::thread::park_timeout(self.pacer.deadline() - now);
            return Ok(());
        };
        self.state.light = light;
        let current = Some((orders.size, orders.exposures, false));
        self.keeper.with_screen(&mut self.state, now, |screen, state| {
            let is_new = screen.advance(state, due, view)?;
            if screen.renderer.picture().is_some() && (is_new || self.presented != current) {
                screen.present(orders.size, &Overlay::default())?;
                (self.presented, self.curtain) = (current, None);
                self.first_picture.get_or_insert_with(Instant::now);
            }
            state.statistics.count_frame(now, state.quality().fps, screen.renderer.pane.kind);
            Ok(())
        })
    }
}
