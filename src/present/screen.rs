//! The frame step, which the window and the screensaver share: pace, draw, present, submit, count.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::flashing::is_safe_to_show;
use super::pixel_sink;
use super::recovery::{Graphics, Recovery, Setup};
use crate::engine::{Gap, Player, State};
use crate::error::Result;
use crate::frame::View;
use crate::gpu::Gpu;
use crate::overlay::Overlay;
use crate::platform::target::Target;
use crate::sound::SoundCapture;
use crate::system::threads;
use crate::talk::Talk;
use crate::timing::{Pacer, milliseconds};

/// What a frame has besides the scene.
#[derive(Default)]
pub struct Extras<'a> {
    pub overlay: Option<&'a Overlay>,
    pub talk: Option<&'a mut Talk>,
}

#[derive(Clone, Copy)]
enum Contents<'a> {
    Black,
    Picture,
    Overlaid(&'a Overlay),
}

pub struct Screen {
    recovery: Recovery,
    pacer: Pacer,
    sound_capture: Option<SoundCapture>,
    /// The size that is on display and whether it is black, if that needs no presenting again.
    settled: Option<([u32; 2], bool)>,
    last_change: Instant,
}

impl Screen {
    /// Frames fall on a grid that begins at `epoch`.
    pub fn new(target: Arc<dyn Target>, setup: Setup, epoch: Instant) -> Result<Self> {
        pixel_sink::check(&target)?;
        Ok(Self {
            sound_capture: setup.sound_capture.clone(),
            recovery: Recovery::new(target, setup),
            pacer: Pacer::new(epoch),
            settled: None,
            last_change: epoch,
        })
    }

    /// Otherwise the first frame does it.
    pub fn open_graphics(&mut self, state: &mut State) -> Result<()> {
        self.recovery.with_graphics(state, Instant::now(), |_, _| Ok(()))
    }

    /// For a monitor that has gone.
    pub fn retire(self) {
        self.recovery.retire();
    }

    pub fn has_graphics(&self) -> bool {
        self.recovery.has_graphics()
    }

    /// Whether these graphics have yet to present. On Wayland, the desktop's call for the next frame
    /// never comes after one that failed, and so must not be waited for.
    pub fn owes_a_frame(&self) -> bool {
        !self.recovery.has_presented()
    }

    /// Whether the picture has been on display, and has not changed, for that long.
    pub fn has_rested_for(&self, now: Instant, time: Duration) -> bool {
        self.settled.is_some() && now.saturating_duration_since(self.last_change) >= time
    }

    pub fn deadline(&self) -> Instant {
        self.pacer.deadline()
    }

    /// The desktop has lost the window's contents.
    pub fn expose(&mut self) {
        self.settled = None;
    }

    /// Runs a frame if one is due. `begin` is called first, with the instant that the frame stands
    /// for. Returns whether a picture was drawn or kept; fails only when no rebuilding can help.
    pub fn step<'a>(
        &mut self,
        state: &mut State,
        now: Instant,
        window: View,
        begin: impl FnOnce(&mut State, &mut Player, Instant) -> Result<Extras<'a>>,
    ) -> Result<bool> {
        let due = self.pacer.begin_frame(now, state.quality().fps);
        let Some(due) = due.filter(|_| !window.size.contains(&0)) else { return Ok(false) };
        let mut has_picture = false;
        self.recovery.with_graphics(state, now, |graphics, state| {
            state.clock.tick(due);
            state.sound =
                self.sound_capture.as_ref().filter(|_| !state.clock.paused).map_or(state.sound, SoundCapture::now);
            // A still picture asks nothing of the device, and would never learn that it was lost.
            graphics.talk_player.player.gpu().map_or(Ok(()), Gpu::poll)?;
            let Extras { overlay, talk } = begin(state, &mut graphics.talk_player.player, due)?;
            let contents = match overlay.filter(|overlay| !overlay.primitives.is_empty()) {
                _ if talk.as_ref().is_some_and(|talk| talk.is_blank) => Contents::Black,
                Some(overlay) => Contents::Overlaid(overlay),
                None => Contents::Picture,
            };
            if graphics.talk_player.advance(state, talk, due, window, graphics.present_ms)? {
                self.settled = None;
                self.last_change = now;
            }
            if self.settled.is_some() || is_safe_to_show(graphics, state, now)? {
                present(graphics, window, contents, &mut self.settled)?;
            }
            state.statistics.count_frame(now, state.quality().fps, graphics.talk_player.player.kind());
            has_picture = graphics.talk_player.picture().is_some();
            let ms = milliseconds(self.pacer.deadline().saturating_duration_since(Instant::now()));
            graphics.talk_player.use_gap(state, Gap { now, ms })
        })?;
        Ok(has_picture)
    }

    /// At once, and without drawing.
    pub fn show_black(&mut self, state: &mut State, now: Instant, size: [u32; 2]) -> Result<()> {
        let black = |graphics: &mut Graphics, _: &mut State| {
            present(graphics, View::whole(size), Contents::Black, &mut self.settled)
        };
        self.recovery.with_graphics(state, now, black)
    }
}

/// Presents unless that would change nothing. Either way, what the frame has recorded is submitted.
fn present(
    graphics: &mut Graphics,
    window: View,
    contents: Contents,
    settled: &mut Option<([u32; 2], bool)>,
) -> Result<()> {
    let (picture, nothing) = (graphics.talk_player.picture(), Overlay::default());
    let gpu = graphics.talk_player.player.gpu();
    if picture.is_some()
        && let Some(gpu) = gpu
        && let Some(delay) = graphics.lose_device_after.take()
    {
        let doomed = gpu.clone();
        threads::spawn("lose-device", move || {
            std::thread::sleep(delay);
            doomed.device.destroy();
            // Or the closure would hold only that field.
            drop(doomed);
        })?;
    }
    let (picture, overlay, afterwards) = match contents {
        Contents::Black => (None, &nothing, Some((window.size, true))),
        Contents::Picture => (picture, &nothing, Some((window.size, false))),
        Contents::Overlaid(overlay) => (picture, overlay, None),
    };
    if settled.is_none() || *settled != afterwards || !graphics.has_presented {
        let cost = graphics.presenter.present(window, picture, overlay)?;
        graphics.has_presented |= cost.is_some();
        graphics.present_ms = cost.unwrap_or(graphics.present_ms);
        // A picture that the surface skipped may be the last one of a still scene.
        *settled = cost.and(afterwards);
    }
    if let Some(gpu) = gpu {
        gpu.submit();
    }
    Ok(())
}
