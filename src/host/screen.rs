//! A renderer and a presenter for one window, rebuilt when the device or the surface is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::window::Window;

use super::overlay::Overlay;
use super::presenter::{self, Presenter, Route};
use crate::backend::{Backends, Options};
use crate::engine::{Renderer, State};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Request};

/// After this many failures in quick succession the graphics device is given up.
const RETRIES: u32 = 3;
const QUICK_SUCCESSION: Duration = Duration::from_secs(30);

/// How to build a [`Screen`], and how that has gone so far.
pub struct Builder {
    window: Arc<Window>,
    request: Request,
    options: Options,
    route: Option<Route>,
    failures: u32,
    last_failure: Option<(Instant, Error)>,
}

pub struct Screen {
    // Declared first, so that the surface goes before its device.
    presenter: Box<dyn Presenter>,
    pub renderer: Renderer,
    present_ms: f64,
}

impl Builder {
    pub fn new(window: Arc<Window>, request: Request, options: Options, route: Option<Route>) -> Self {
        Self { window, request, options, route, failures: 0, last_failure: None }
    }

    pub fn build(&self, state: &mut State, now: Instant) -> Result<Screen> {
        let gpu = match &self.last_failure {
            Some((_, error)) if self.failures > RETRIES => Err(error.clone()),
            _ => Gpu::open(self.request.clone()),
        };
        // The last try with a device does without its surface, which may be what keeps failing.
        let route = if self.failures == RETRIES { Some(Route::Cpu) } else { self.route };
        let presenter = presenter::open(&self.window, gpu.as_ref().ok(), route)?;
        Ok(Screen {
            presenter,
            renderer: Renderer::new(Backends::new(gpu, self.options), state, now)?,
            present_ms: 0.0,
        })
    }

    /// Notes that a screen failed. Gives the error back if no rebuilding can help.
    pub fn forgive(&mut self, state: &mut State, now: Instant, error: Error) -> Result<()> {
        let recent = self.last_failure.as_ref().is_some_and(|(when, _)| now - *when < QUICK_SUCCESSION);
        if matches!(error, Error::Input(_)) || (recent && self.failures > RETRIES) {
            return Err(error);
        }
        self.failures = if recent { self.failures + 1 } else { 1 };
        state.announce(now, format!("Restarting the picture: {error}"));
        self.last_failure = Some((now, error));
        Ok(())
    }
}

impl Screen {
    pub fn advance(&mut self, state: &mut State, due: Instant, size: [u32; 2]) -> Result<bool> {
        self.renderer.advance(state, due, size, self.present_ms)
    }

    pub fn present(&mut self, size: [u32; 2], overlay: &Overlay) -> Result<()> {
        self.present_ms = self.presenter.present(size, self.renderer.picture(), overlay)?;
        Ok(())
    }
}
