//! Keeping a window supplied with working graphics, which are rebuilt when the device or the surface is lost.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::presenter::{self, Presenter, Route};
use super::target::Target;
use crate::backend::{self, Backends};
use crate::engine::{NO_DRIVER_NOTICE, Player, State};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Request};
use crate::system::guard;
use crate::talk::Projector;

/// After this many failures in a row the graphics device is given up.
const RETRIES: u32 = 3;
/// Graphics that have worked for this long end the row.
const RECOVERY: Duration = Duration::from_secs(30);

/// A driver that is resetting opens no device for a while. The CPU draws meanwhile.
const REOPEN_DELAY: Duration = Duration::from_secs(3);

/// How to build a screen's [`Graphics`].
#[derive(Clone, Copy)]
pub struct Setup {
    pub backends: backend::Options,
    /// `None` picks the best.
    pub route: Option<Route>,
    pub low_power: bool,
    pub may_use_cuda: bool,
    /// Destroys each graphics device this long after its first frame, to rehearse losing one.
    pub lose_device_after: Option<Duration>,
}

pub struct Recovery {
    graphics: Option<Graphics>,
    target: Arc<dyn Target>,
    setup: Setup,
    had_device: bool,
    failures: u32,
    last_failure: Option<Error>,
    working_since: Option<Instant>,
    has_recovered: bool,
    /// When to try again for a device that could not be opened, and why it could not.
    reopen: Option<(Instant, Error)>,
}

/// All that is lost with a device or a surface.
pub struct Graphics {
    // Declared first, so that the surface goes before its device.
    pub presenter: Box<dyn Presenter>,
    pub projector: Projector,
    /// What showing the last frame cost.
    pub present_ms: f64,
    pub lose_device_after: Option<Duration>,
}

impl Recovery {
    pub fn new(target: Arc<dyn Target>, setup: Setup) -> Self {
        Self {
            graphics: None,
            target,
            setup,
            had_device: false,
            failures: 0,
            last_failure: None,
            working_since: None,
            has_recovered: false,
            reopen: None,
        }
    }

    pub fn has_graphics(&self) -> bool {
        self.graphics.is_some()
    }

    /// If `work` fails, the next call gets new ones. Fails only when no rebuilding can help.
    pub fn with_graphics(
        &mut self,
        state: &mut State,
        now: Instant,
        work: impl FnOnce(&mut Graphics, &mut State) -> Result<()>,
    ) -> Result<()> {
        let outcome = guard(|| {
            if let Some((_, why)) = self.reopen.take_if(|(due, _)| now >= *due) {
                return Err(why);
            }
            let graphics = self.graphics.take().map_or_else(|| self.build(state, now), Ok)?;
            work(self.graphics.insert(graphics), state)
        });
        let Err(error) = outcome else {
            self.has_recovered = now - *self.working_since.get_or_insert(now) >= RECOVERY;
            return Ok(());
        };
        // The device knows the first cause; what the work ran into may only follow from it.
        let fault = self.graphics.as_ref().and_then(|graphics| graphics.projector.player.gpu()?.check().err());
        let _ = guard(|| {
            self.graphics = None;
            Ok(())
        });
        self.forgive(state, now, fault.unwrap_or(error))
    }

    fn build(&mut self, state: &mut State, now: Instant) -> Result<Graphics> {
        let Setup { backends, route, low_power, may_use_cuda, lose_device_after } = self.setup;
        let gpu = match &self.last_failure {
            Some(error) if self.failures > RETRIES => Err(error.clone()),
            _ => Gpu::open(Request {
                display: Some(Arc::new(self.target.clone())),
                low_power,
                ..backends.request(may_use_cuda)
            }),
        };
        self.reopen = None;
        match (&gpu, self.failures) {
            (Err(_), 0) => state.announce(now, NO_DRIVER_NOTICE.into()),
            (Err(why), ..=RETRIES) if self.had_device => self.reopen = Some((now + REOPEN_DELAY, why.clone())),
            (Err(_), _) => {}
            (Ok(_), _) => self.had_device = true,
        }
        // The last try with a device does without its surface, which may be what keeps failing.
        let route = if self.failures == RETRIES { Some(Route::Cpu) } else { route };
        let presenter = presenter::open(&self.target, gpu.as_ref().ok(), route)?;
        let projector = Projector::new(Player::new(Backends::new(gpu, backends))?);
        Ok(Graphics { presenter, projector, present_ms: 0.0, lose_device_after })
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
