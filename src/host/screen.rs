//! A renderer and a presenter for one window, rebuilt when the device or the surface is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::presenter::{self, Presenter, Route};
use super::target::Target;
use crate::backend::{self, Backends, Kind};
use crate::engine::{NO_DRIVER_NOTICE, Renderer, State};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Request};
use crate::render::View;
use crate::system::{guard, threads};
use crate::ui::overlay::Overlay;

/// After this many failures in a row the graphics device is given up.
const RETRIES: u32 = 3;
/// A screen that has worked for this long ends the row.
const RECOVERY: Duration = Duration::from_secs(30);

/// A driver that is resetting opens no device for a while. The CPU draws meanwhile.
const REOPEN_DELAY: Duration = Duration::from_secs(3);

/// How to build a [`Screen`].
#[derive(Clone, Copy)]
pub struct Setup {
    pub backends: backend::Options,
    /// `None` picks the best.
    pub route: Option<Route>,
    pub low_power: bool,
    /// Destroys each graphics device this long after its first frame, to rehearse losing one.
    pub lose_device_after: Option<Duration>,
}

/// Keeps a window supplied with a working [`Screen`].
pub struct Keeper {
    screen: Option<Screen>,
    target: Arc<dyn Target>,
    setup: Setup,
    had_device: bool,
    failures: u32,
    last_failure: Option<Error>,
    working_since: Option<Instant>,
    has_recovered: bool,
    /// When to try again for a device that could not be opened, and why it could not.
    reopen: Option<(Instant, Error)>,
    /// The back end that the user had picked when the device went.
    displaced: Option<Kind>,
}

pub struct Screen {
    // Declared first, so that the surface goes before its device.
    presenter: Box<dyn Presenter>,
    pub renderer: Renderer,
    present_ms: f64,
    /// The surface skipped the last picture, which may be the last one of a still scene.
    is_owed: bool,
    lose_device_after: Option<Duration>,
}

impl Keeper {
    pub fn new(target: Arc<dyn Target>, setup: Setup) -> Self {
        Self {
            screen: None,
            target,
            setup,
            had_device: false,
            failures: 0,
            last_failure: None,
            working_since: None,
            has_recovered: false,
            reopen: None,
            displaced: None,
        }
    }

    pub fn has_screen(&self) -> bool {
        self.screen.is_some()
    }

    /// If `work` fails, the next call gets a new screen. Fails only when no rebuilding can help.
    pub fn with_screen(
        &mut self,
        state: &mut State,
        now: Instant,
        work: impl FnOnce(&mut Screen, &mut State) -> Result<()>,
    ) -> Result<()> {
        let outcome = guard(|| {
            if let Some((_, why)) = self.reopen.take_if(|(due, _)| now >= *due) {
                return Err(why);
            }
            let screen = self.screen.take().map_or_else(|| self.build(state, now), Ok)?;
            work(self.screen.insert(screen), state)
        });
        let Err(error) = outcome else {
            self.has_recovered = now - *self.working_since.get_or_insert(now) >= RECOVERY;
            return Ok(());
        };
        // The device knows the first cause; what the work ran into may only follow from it.
        let fault = self.screen.as_ref().and_then(|screen| screen.renderer.gpu()?.check().err());
        let _ = guard(|| {
            self.screen = None;
            Ok(())
        });
        self.forgive(state, now, fault.unwrap_or(error))
    }

    fn build(&mut self, state: &mut State, now: Instant) -> Result<Screen> {
        let Setup { backends, route, low_power, lose_device_after } = self.setup;
        let gpu = match &self.last_failure {
            Some(error) if self.failures > RETRIES => Err(error.clone()),
            _ => Gpu::open(Request { display: Some(Arc::new(self.target.clone())), low_power }),
        };
        self.reopen = None;
        match (&gpu, self.failures) {
            (Err(_), 0) => state.announce(now, NO_DRIVER_NOTICE.into()),
            (Err(why), ..=RETRIES) if self.had_device => {
                self.reopen = Some((now + REOPEN_DELAY, why.clone()));
                self.displaced = self.displaced.or(state.backend);
            }
            (Err(_), _) => {}
            (Ok(_), _) => {
                self.had_device = true;
                state.backend = self.displaced.take().filter(|_| state.backend == Some(Kind::Cpu)).or(state.backend);
            }
        }
        // The last try with a device does without its surface, which may be what keeps failing.
        let route = if self.failures == RETRIES { Some(Route::Cpu) } else { route };
        let presenter = presenter::open(&self.target, gpu.as_ref().ok(), route)?;
        let renderer = Renderer::new(Backends::new(gpu, backends))?;
        Ok(Screen { presenter, renderer, present_ms: 0.0, is_owed: false, lose_device_after })
    }

    fn forgive(&mut self, state: &mut State, now: Instant, error: Error) -> Result<()> {
        let in_a_row = !std::mem::take(&mut self.has_recovered);
        if matches!(error, Error::Input(_)) || (in_a_row && self.failures > RETRIES) {
            return Err(error);
        }
        self.failures = if in_a_row { self.failures + 1 } else { 1 };
        let remedy = match self.failures {
            failures @ ..=RETRIES => format!("Restarting the picture, try {failures} of {RETRIES}"),
            _ => "Carrying on with the CPU alone, in the plain look".into(),
        };
        state.announce(now, format!("{remedy}: {error}"));
        (self.last_failure, self.working_since) = (Some(error), None);
        Ok(())
    }
}

impl Screen {
    /// Returns whether there is a picture to present.
    pub fn advance(&mut self, state: &mut State, due: Instant, window: View) -> Result<bool> {
        Ok(self.renderer.advance(state, due, window, self.present_ms)? || self.is_owed)
    }

    pub fn present(&mut self, size: [u32; 2], overlay: &Overlay) -> Result<()> {
        let picture = self.renderer.picture();
        if let Some((gpu, delay)) = self.renderer.gpu().zip(self.lose_device_after.take_if(|_| picture.is_some())) {
            let device = gpu.device.clone();
            let lose = move || {
                std::thread::sleep(delay);
                device.destroy();
            };
            threads::spawn("lose-device", lose)?;
        }
        let cost = self.presenter.present(size, picture, overlay)?;
        (self.present_ms, self.is_owed) = (cost.unwrap_or(self.present_ms), cost.is_none());
        Ok(())
    }

    pub fn present_black(&mut self, size: [u32; 2]) -> Result<()> {
        self.presenter.present(size, None, &Overlay::default()).map(drop)
    }
}
