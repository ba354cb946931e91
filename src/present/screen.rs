//! The frame step, which the window and the screensaver share: pace, draw, present, submit, count.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::flashing::is_safe_to_show;
use super::pixel_sink;
use super::presenter::Presenter;
use super::recovery::{Graphics, Recovery, Setup};
use crate::engine::{FrameSource, Gap, State};
use crate::error::Result;
use crate::frame::View;
use crate::overlay::Overlay;
use crate::platform::target::Target;
use crate::sound::SoundCapture;
use crate::system::threads;
use crate::timing::{Pacer, milliseconds};

/// What a frame's drawing has produced.
#[derive(Default)]
pub struct Drawn<'a> {
    /// The source has a new picture.
    pub is_fresh: bool,
    pub overlay: Option<&'a Overlay>,
    /// Black is shown in place of both.
    pub is_blank: bool,
}

pub struct Screen<Source> {
    recovery: Recovery<Source>,
    pacer: Pacer,
    sound_capture: Option<SoundCapture>,
    /// The size that is on display and whether it is black, if that needs no presenting again.
    settled: Option<([u32; 2], bool)>,
    last_change: Instant,
}

impl<Source: FrameSource> Screen<Source> {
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

    /// Opens the graphics now. Otherwise the first frame opens them.
    pub fn open_graphics(&mut self, state: &mut State) -> Result<()> {
        self.recovery.with_graphics(state, Instant::now(), |_, _| Ok(()))
    }

    /// Closes the screen of a monitor that has gone, and keeps its device for another.
    pub fn retire(self) {
        self.recovery.retire();
    }

    pub fn has_graphics(&self) -> bool {
        self.recovery.graphics.is_some()
    }

    /// Whether these graphics have yet to present. On Wayland, the desktop's call for the next frame
    /// never comes after one that failed, and so must not be waited for.
    pub fn needs_first_frame(&self) -> bool {
        self.recovery.graphics.as_ref().is_none_or(|graphics| !graphics.has_presented)
    }

    /// Whether the picture has been on display, and has not changed, for that long.
    pub fn is_unchanged_for(&self, now: Instant, time: Duration) -> bool {
        self.settled.is_some() && now.saturating_duration_since(self.last_change) >= time
    }

    pub fn deadline(&self) -> Instant {
        self.pacer.deadline()
    }

    /// The desktop has lost the window's contents.
    pub fn expose(&mut self) {
        self.settled = None;
    }

    /// Runs a frame if one is due. `draw` gets the instant that the frame stands for, and the milliseconds that
    /// presenting the last one took. Returns whether a picture was drawn or kept; fails only when no rebuilding can help.
    pub fn step<'a>(
        &mut self,
        state: &mut State,
        now: Instant,
        window: View,
        draw: impl FnOnce(&mut State, &mut Source, Instant, f64) -> Result<Drawn<'a>>,
    ) -> Result<bool> {
        self.pacer.refresh_hz = state.budget().refresh_hz;
        let due = self.pacer.begin_frame(now, state.quality().fps);
        let Some(due) = due.filter(|_| !window.size.contains(&0)) else { return Ok(false) };
        let mut has_picture = false;
        self.recovery.with_graphics(state, now, |graphics, state| {
            state.clock.tick(due);
            state.sound =
                self.sound_capture.as_ref().filter(|_| !state.clock.paused).map_or(state.sound, SoundCapture::now);
            // A still picture asks nothing of the device, and would never learn that it was lost.
            if let Some(gpu) = graphics.source.player().gpu() {
                gpu.poll()?;
                gpu.suspect(graphics.source.scene().map(|scene| &scene.look));
            }
            let drawn = draw(state, &mut graphics.source, due, graphics.present_ms)?;
            if drawn.is_fresh {
                self.settled = None;
                self.last_change = now;
            }
            if self.settled.is_some() || is_safe_to_show(graphics, state, now)? {
                present(graphics, window, &drawn, &mut self.settled, Some(&mut self.pacer))?;
            }
            state.statistics.count_frame(now, state.quality().fps, graphics.source.player().kind());
            has_picture = graphics.source.picture().is_some();
            let ms = milliseconds(self.pacer.deadline().saturating_duration_since(Instant::now()));
            graphics.source.use_gap(state, Gap { now, ms, frame_ms: milliseconds(now.elapsed()) })
        })?;
        Ok(has_picture)
    }

    /// Shows black at once, without drawing the scene.
    pub fn show_black(&mut self, state: &mut State, now: Instant, size: [u32; 2]) -> Result<()> {
        let black = Drawn { is_blank: true, ..Drawn::default() };
        self.recovery.with_graphics(state, now, |graphics, _| {
            present(graphics, View::whole(size), &black, &mut self.settled, None)
        })
    }
}

/// Presents unless that would change nothing. Either way, what the frame has recorded is submitted.
/// The `pacer` of a frame that has a deadline is told how long the display made it wait.
fn present(
    graphics: &mut Graphics<impl FrameSource>,
    window: View,
    drawn: &Drawn,
    settled: &mut Option<([u32; 2], bool)>,
    pacer: Option<&mut Pacer>,
) -> Result<()> {
    let (picture, nothing) = (graphics.source.picture(), Overlay::default());
    let gpu = graphics.source.player().gpu();
    if picture.is_some()
        && let Some(gpu) = gpu
        && let Some(delay) = graphics.lose_device_after.take()
    {
        let gpu_to_destroy = gpu.clone();
        threads::spawn("lose-device", move || {
            std::thread::sleep(delay);
            gpu_to_destroy.device.destroy();
            // This makes the closure capture the whole `Gpu`, and not only its device.
            drop(gpu_to_destroy);
        })?;
    }
    let overlay = drawn.overlay.filter(|overlay| !drawn.is_blank && !overlay.primitives.is_empty());
    // An overlay may change in every frame, so a picture with one is never settled.
    let afterwards = overlay.is_none().then_some((window.size, drawn.is_blank));
    let (picture, overlay) = (picture.filter(|_| !drawn.is_blank), overlay.unwrap_or(&nothing));
    if settled.is_none() || *settled != afterwards || !graphics.has_presented {
        let cost = graphics.presenter.present(window, picture, overlay)?;
        graphics.has_presented |= cost.is_some();
        graphics.present_ms = cost.unwrap_or(graphics.present_ms);
        // A picture that the surface skipped may be the last one of a still scene.
        *settled = cost.and(afterwards);
        if let (Some(pacer), Some(gpu), Some(swapchain)) = (pacer, gpu, cost.and(graphics.presenter.swapchain())) {
            pacer.presented(swapchain.waited);
            if let Some(repeats) = pacer.probe_repeats().filter(|_| swapchain.may_probe()) {
                // The display can take a picture only once the device has finished it.
                gpu.wait()?;
                let ready = Instant::now();
                for _ in 0..repeats {
                    *settled = swapchain.present(window, picture, overlay)?.and(afterwards);
                }
                swapchain.acquire_next()?;
                pacer.probed(ready.elapsed());
            }
        }
    }
    if let Some(gpu) = gpu {
        gpu.submit();
    }
    Ok(())
}
