//! Keeping a window supplied with working graphics, which are rebuilt when the device or the surface is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::presenter::{self, Presenter, Route};
use super::spares::SpareDevices;
use crate::backend::{self, Backends};
use crate::engine::{FrameSource, NO_DRIVER_NOTICE, Player, State};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Request};
use crate::picture::FlashGuard;
use crate::platform::connection;
use crate::platform::target::Target;
use crate::sound::SoundCapture;
use crate::system::machine::heap;
use crate::system::quarantine::Marker;
use crate::system::{exit, guard, note};

/// After this many failures in a row the graphics device is given up.
const RETRIES: u32 = 3;
/// After the graphics have worked for this long, the count of failures starts again.
const RECOVERY: Duration = Duration::from_secs(30);

/// A driver that is resetting opens no device for a while. The CPU draws meanwhile.
const REOPEN_DELAY: Duration = Duration::from_secs(3);

/// How to build a screen's [`Graphics`].
#[derive(Clone)]
pub struct Setup {
    pub backends: backend::Options,
    /// `None` picks the best.
    pub route: Option<Route>,
    pub low_power: bool,
    pub may_use_cuda: bool,
    pub wants_hdr: bool,
    pub sound_capture: Option<SoundCapture>,
    /// Destroys each graphics device this long after its first frame, to rehearse losing one.
    pub lose_device_after: Option<Duration>,
    pub spares: SpareDevices,
}

pub struct Recovery<Source> {
    pub graphics: Option<Graphics<Source>>,
    target: Arc<dyn Target>,
    setup: Setup,
    history: History,
}

/// What has worked and what has failed so far, which decides what is tried next.
#[derive(Default)]
struct History {
    had_device: bool,
    /// Windows ignores the CPU's drawing in a window that has once had a swapchain.
    needs_surface: bool,
    avoided: Vec<wgpu::AdapterInfo>,
    failures: u32,
    last_failure: Option<Error>,
    working_since: Option<Instant>,
    has_recovered: bool,
    /// When to try again for a device that could not be opened, and why it could not.
    reopen: Option<(Instant, Error)>,
}

/// All that is lost with a device or a surface.
pub struct Graphics<Source> {
    // Declared first, so that the surface goes before its device.
    pub presenter: Box<dyn Presenter>,
    pub source: Source,
    /// Only while a scene is shown that needs one.
    pub flash_guard: Option<FlashGuard>,
    /// What showing the last frame cost.
    pub present_ms: f64,
    pub has_presented: bool,
    pub lose_device_after: Option<Duration>,
    // Declared last, so that the device is closed by its own handle and not by something made on it.
    gpu: Option<Gpu>,
}

impl<Source: FrameSource> Recovery<Source> {
    pub fn new(target: Arc<dyn Target>, setup: Setup) -> Self {
        Self { graphics: None, target, setup, history: History::default() }
    }

    /// If `work` fails, the next call gets new graphics. Fails only when no rebuilding can help.
    pub fn with_graphics(
        &mut self,
        state: &mut State,
        now: Instant,
        work: impl FnOnce(&mut Graphics<Source>, &mut State) -> Result<()>,
    ) -> Result<()> {
        let outcome = guard(|| {
            if let Some((_, why)) = self.history.reopen.take_if(|(due, _)| now >= *due) {
                return Err(why);
            }
            let graphics = self.graphics.take().map_or_else(|| self.build(state, now), Ok)?;
            work(self.graphics.insert(graphics), state)
        });
        let Err(error) = outcome else {
            self.history.has_recovered = now - *self.history.working_since.get_or_insert(now) >= RECOVERY;
            return Ok(());
        };
        connection::check()?;
        let gpu = self.graphics.as_ref().and_then(|graphics| graphics.gpu.as_ref());
        if let Some((gpu, look)) = gpu.and_then(|gpu| Some((gpu, gpu.suspected()?))) {
            if gpu.has_hung() {
                note(format_args!(
                    "The scene `{}` has hung the graphics device, and will not be opened again",
                    state.showing.scene.name
                ));
                exit::after_a_hang();
            }
            // A device is also lost in a suspend, so the look is blamed only the second time in a row.
            if gpu.has_hung_or_been_lost() && self.history.failures > 0 && !self.history.has_recovered {
                Marker::stalled(&look).keep();
            }
        }
        // An adapter that worked for a long time was probably only reset, so it is not avoided.
        if let Some(failed) = gpu.filter(|_| !self.history.has_recovered).map(|gpu| gpu.adapter.get_info()) {
            self.history.avoided.retain(|earlier| *earlier != failed);
            self.history.avoided.push(failed);
        }
        // The device knows the first cause; what the work ran into may only follow from it.
        let fault = gpu.and_then(|gpu| gpu.check().err());
        let _ = guard(|| {
            self.graphics = None;
            Ok(())
        });
        heap::release_free_memory();
        self.history.record_failure(state, now, fault.unwrap_or(error))
    }

    /// Leaves the device for another screen, unless a failure had a part in choosing it.
    pub fn retire(mut self) {
        let gpu = self.graphics.take().and_then(|graphics| graphics.gpu);
        if let Some(gpu) = gpu.filter(|_| self.history.last_failure.is_none()) {
            self.setup.spares.keep(gpu);
        }
    }

    fn build(&mut self, state: &mut State, now: Instant) -> Result<Graphics<Source>> {
        let Setup { backends, route, low_power, may_use_cuda, wants_hdr, lose_device_after, .. } = self.setup.clone();
        let (device, route) = attempt(self.history.failures, route, self.history.needs_surface);
        let display: Option<Arc<dyn wgpu::wgt::WgpuHasDisplayHandle>> = Some(Arc::new(self.target.clone()));
        let avoided = self.history.avoided.clone();
        let gpu = match (&self.history.last_failure, device) {
            (None, _) if let Some(spare) = self.setup.spares.take() => Ok(spare),
            (Some(error), Device::None) => Err(error.clone()),
            (_, Device::Software) => Gpu::open(Request { display, only_software: true, ..Request::default() }),
            _ => Gpu::open(Request { avoided, display, low_power, ..backends.request(may_use_cuda) }),
        };
        self.history.reopen = None;
        match (&gpu, self.history.failures) {
            (Err(_), 0) => state.announce(now, NO_DRIVER_NOTICE.into()),
            (Err(why), ..=RETRIES) if self.history.had_device => {
                self.history.reopen = Some((now + REOPEN_DELAY, why.clone()))
            }
            (Err(_), _) => {}
            (Ok(_), _) => self.history.had_device = true,
        }
        let mut presenter =
            presenter::open(&self.target, gpu.as_ref().ok(), route, wants_hdr && self.history.failures < 2)?;
        state.headroom = presenter.swapchain().map_or(1.0, |swapchain| swapchain.headroom);
        self.history.needs_surface |= cfg!(windows) && presenter.swapchain().is_some();
        let source = Source::around(Player::new(Backends::new(gpu.clone(), backends))?);
        Ok(Graphics {
            presenter,
            source,
            flash_guard: None,
            present_ms: 0.0,
            has_presented: false,
            lose_device_after,
            gpu: gpu.ok(),
        })
    }
}

impl History {
    fn record_failure(&mut self, state: &mut State, now: Instant, error: Error) -> Result<()> {
        let in_a_row = !std::mem::take(&mut self.has_recovered);
        if !error.is_worth_retrying() || (in_a_row && self.failures > RETRIES) {
            return Err(error);
        }
        self.failures = if in_a_row { self.failures + 1 } else { 1 };
        let remedy = match self.failures {
            failures @ ..=RETRIES => format!("Restarting the picture, try {failures} of {RETRIES}"),
            _ if self.needs_surface => "Carrying on with the CPU alone".into(),
            _ => "Carrying on with the CPU alone, in the plain look".into(),
        };
        state.announce(now, format!("{remedy}: {error}"));
        self.last_failure = Some(error);
        self.working_since = None;
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Device {
    Best,
    /// On Windows there always is one: WARP.
    Software,
    None,
}

/// What to try after so many failures in a row.
fn attempt(failures: u32, wanted: Option<Route>, needs_surface: bool) -> (Device, Option<Route>) {
    match (failures, needs_surface) {
        (..=RETRIES, true) => (Device::Best, Some(Route::Surface)),
        (_, true) => (Device::Software, Some(Route::Surface)),
        (..RETRIES, false) => (Device::Best, wanted),
        // The last try with a device does without its surface, which may be what keeps failing.
        (RETRIES, false) => (Device::Best, Some(Route::Cpu)),
        (_, false) => (Device::None, wanted),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_that_only_a_swapchain_can_draw_in_ends_on_the_software_adapter() {
        let tries = |needs_surface| [2, 3, 4].map(|failures| attempt(failures, None, needs_surface));
        assert_eq!(tries(false), [(Device::Best, None), (Device::Best, Some(Route::Cpu)), (Device::None, None)]);
        assert_eq!(
            tries(true),
            [Device::Best, Device::Best, Device::Software].map(|device| (device, Some(Route::Surface)))
        );
    }
}
