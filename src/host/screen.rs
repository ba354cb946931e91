//! A renderer and a presenter for one window, rebuilt when the device or the surface is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::presenter::{self, Presenter, Route};
use super::target::Target;
use crate::backend::{self, Backends};
use crate::engine::{Renderer, State};
use crate::error::{Context, Error, Result, guard};
use crate::gpu::{Gpu, Request};
use crate::look::View;
use crate::ui::overlay::Overlay;

/// After this many failures in quick succession the graphics device is given up.
const RETRIES: u32 = 3;
const QUICK_SUCCESSION: Duration = Duration::from_secs(10);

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
    failures: u32,
    last_failure: Option<(Instant, Error)>,
}

pub struct Screen {
    // Declared first, so that the surface goes before its device.
    presenter: Box<dyn Presenter>,
    pub renderer: Renderer,
    present_ms: f64,
    lose_device_after: Option<Duration>,
}

impl Keeper {
    pub fn new(target: Arc<dyn Target>, setup: Setup) -> Self {
        Self { screen: None, target, setup, failures: 0, last_failure: None }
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
            let screen = self.screen.take().map_or_else(|| self.build(state, now), Ok)?;
            work(self.screen.insert(screen), state)
        });
        let Err(error) = outcome else { return Ok(()) };
        // The device knows the first cause; what the work ran into may only follow from it.
        let fault = self.screen.as_ref().and_then(|screen| screen.renderer.gpu()?.check().err());
        let _ = guard(|| {
            self.screen = None;
            Ok(())
        });
        self.forgive(state, now, fault.unwrap_or(error))
    }

    fn build(&self, state: &mut State, now: Instant) -> Result<Screen> {
        let Setup { backends, route, low_power, lose_device_after } = self.setup;
        let gpu = match &self.last_failure {
            Some((_, error)) if self.failures > RETRIES => Err(error.clone()),
            _ => Gpu::open(Request { display: Some(Arc::new(self.target.clone())), low_power }),
        };
        // The last try with a device does without its surface, which may be what keeps failing.
        let route = if self.failures == RETRIES { Some(Route::Cpu) } else { route };
        let presenter = presenter::open(&self.target, gpu.as_ref().ok(), route)?;
        let renderer = Renderer::new(Backends::new(gpu, backends), state, now)?;
        Ok(Screen { presenter, renderer, present_ms: 0.0, lose_device_after })
    }

    fn forgive(&mut self, state: &mut State, now: Instant, error: Error) -> Result<()> {
        let recent = self.last_failure.as_ref().is_some_and(|(when, _)| now - *when < QUICK_SUCCESSION);
        if matches!(error, Error::Input(_)) || (recent && self.failures > RETRIES) {
            return Err(error);
        }
        self.failures = if recent { self.failures + 1 } else { 1 };
        let remedy = if self.failures > RETRIES { "Carrying on with the CPU alone" } else { "Restarting the picture" };
        state.announce(now, format!("{remedy}: {error}"));
        self.last_failure = Some((now, error));
        Ok(())
    }
}

impl Screen {
    /// Returns whether there is a new picture.
    pub fn advance(&mut self, state: &mut State, due: Instant, window: View) -> Result<bool> {
        self.renderer.advance(state, due, window, self.present_ms)
    }

    pub fn present(&mut self, size: [u32; 2], overlay: &Overlay) -> Result<()> {
        let picture = self.renderer.picture();
        if let Some((gpu, delay)) = self.renderer.gpu().zip(self.lose_device_after.take_if(|_| picture.is_some())) {
            let device = gpu.device.clone();
            let lose = move || {
                std::thread::sleep(delay);
                device.destroy();
            };
            std::thread::Builder::new().spawn(lose).context("cannot start a thread")?;
        }
        self.present_ms = self.presenter.present(size, picture, overlay)?;
        Ok(())
    }

    pub fn present_black(&mut self, size: [u32; 2]) -> Result<()> {
        self.presenter.present(size, None, &Overlay::default()).map(drop)
    }
}
