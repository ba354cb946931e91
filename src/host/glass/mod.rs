//! Handing pixels in main memory to the display.

#[cfg(target_os = "linux")]
mod other_depth;

use std::num::NonZeroU32;
use std::sync::Arc;

use super::target::{Target, on_main_thread};
use crate::error::{Context, Result};

const FAILED: &str = "cannot draw in the window";

pub trait Glass {
    /// `fill` writes every pixel, as 0x00RRGGBB.
    fn show(&mut self, size: [NonZeroU32; 2], fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<()>;
}

/// Fails for a display that no route can draw on.
pub fn check(window: &Arc<dyn Target>) -> Result<()> {
    for_other_depth(window).map(drop)
}

pub fn open(window: &Arc<dyn Target>) -> Result<Box<dyn Glass>> {
    if let Some(glass) = for_other_depth(window)? {
        return Ok(glass);
    }
    let context = on_main_thread(window, |window| softbuffer::Context::new(window).context(FAILED))?.into();
    Ok(Box::new(Softbuffer { surface: surface(&context, window)?, context, largest_area: 0 }))
}

type Surface = softbuffer::Surface<Arc<dyn Target>, Arc<dyn Target>>;
type Connection = Arc<softbuffer::Context<Arc<dyn Target>>>;

fn surface(context: &Connection, window: &Arc<dyn Target>) -> Result<Surface> {
    let context = context.clone();
    on_main_thread(window, move |window| Surface::new(&context, window).context(FAILED))
}

#[cfg(target_os = "linux")]
use other_depth::open as for_other_depth;

#[cfg(not(target_os = "linux"))]
fn for_other_depth(_: &Arc<dyn Target>) -> Result<Option<Box<dyn Glass>>> {
    Ok(None)
}

struct Softbuffer {
    surface: Surface,
    context: Connection,
    /// In pixels, since the surface was made.
    largest_area: u64,
}

impl Glass for Softbuffer {
    fn show(&mut self, [width, height]: [NonZeroU32; 2], fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<()> {
        let (window, area) = (self.surface.window().clone(), u64::from(width.get()) * u64::from(height.get()));
        if area < self.largest_area / 4 {
            // A surface never gives memory back.
            self.surface = surface(&self.context, &window)?;
            self.largest_area = 0;
        }
        self.largest_area = self.largest_area.max(area);
        self.surface.resize(width, height).context(FAILED)?;
        let mut buffer = self.surface.buffer_mut().context(FAILED)?;
        fill(&mut buffer)?;
        window.before_present();
        buffer.present().context(FAILED)?;
        window.flush();
        Ok(())
    }
}
