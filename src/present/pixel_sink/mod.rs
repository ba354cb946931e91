//! Handing pixels in main memory to the display.

#[cfg(all(test, target_os = "linux"))]
mod tests;

use std::num::NonZeroU32;
use std::sync::Arc;

use wgpu::rwh::RawDisplayHandle;

use crate::error::{Context, Result};
use crate::platform::target::{PixelSink, Target, on_main_thread};

const FAILED: &str = "cannot draw in the window";
/// On X11, softbuffer 0.4.8 keeps 8 bytes of every frame until its context is dropped: 41 MB a day at 60 Hz.
const FRAMES_FOR_AN_X11_CONTEXT: u64 = 1 << 15;

/// Fails for a display that no route can draw on.
pub fn check(window: &Arc<dyn Target>) -> Result<()> {
    for_other_depth(window).map(drop)
}

pub fn open(window: &Arc<dyn Target>) -> Result<Box<dyn PixelSink>> {
    match for_other_depth(window)? {
        Some(pixel_sink) => Ok(pixel_sink),
        None => Ok(Box::new(Softbuffer::new(window)?)),
    }
}

type Surface = softbuffer::Surface<Arc<dyn Target>, Arc<dyn Target>>;
type Connection = Arc<softbuffer::Context<Arc<dyn Target>>>;

fn surface(context: &Connection, window: &Arc<dyn Target>) -> Result<Surface> {
    let context = context.clone();
    on_main_thread(window, move |window| Surface::new(&context, window).context(FAILED))
}

#[cfg(target_os = "linux")]
use crate::platform::x11::other_depth::open as for_other_depth;

#[cfg(not(target_os = "linux"))]
fn for_other_depth(_: &Arc<dyn Target>) -> Result<Option<Box<dyn PixelSink>>> {
    Ok(None)
}

struct Softbuffer {
    surface: Surface,
    context: Connection,
    /// In pixels, since the surface was made.
    largest_area: u64,
    /// Since the context was made.
    frames: u64,
}

impl Softbuffer {
    fn new(window: &Arc<dyn Target>) -> Result<Self> {
        let context = on_main_thread(window, |window| softbuffer::Context::new(window).context(FAILED))?.into();
        Ok(Self { surface: surface(&context, window)?, context, largest_area: 0, frames: 0 })
    }
}

fn is_on_x11(window: &dyn Target) -> bool {
    let display = window.display_handle().map(|display| display.as_raw());
    matches!(display, Ok(RawDisplayHandle::Xlib(_) | RawDisplayHandle::Xcb(_)))
}

impl PixelSink for Softbuffer {
    fn show(&mut self, [width, height]: [NonZeroU32; 2], fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<()> {
        let (window, area) = (self.surface.window().clone(), u64::from(width.get()) * u64::from(height.get()));
        if self.frames == FRAMES_FOR_AN_X11_CONTEXT && is_on_x11(&*window) {
            *self = Self::new(&window)?;
        }
        self.frames += 1;
        if area < self.largest_area / 4 {
            // A surface never gives memory back.
            self.surface = surface(&self.context, &window)?;
            self.largest_area = 0;
        }
        self.largest_area = self.largest_area.max(area);
        self.surface.resize(width, height).context(FAILED)?;
        let mut buffer = self.surface.buffer_mut().context(FAILED)?;
        fill(&mut buffer)?;
        if window.is_in_plasma() {
            buffer.iter_mut().for_each(|pixel| *pixel |= 0xff00_0000);
        }
        window.before_present();
        buffer.present().context(FAILED)?;
        window.flush();
        Ok(())
    }
}
