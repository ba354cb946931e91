//! X11 windows that do not have 8 bits a channel, which softbuffer refuses.

use std::num::NonZeroU32;
use std::sync::Arc;

use x11rb::connection::Connection;
use x11rb::image::{Image, PixelLayout};
use x11rb::protocol::xproto::{ConnectionExt, CreateGCAux, GcontextWrapper, VisualClass, Window};
use x11rb::rust_connection::RustConnection;

use super::server;
use crate::error::{Context, Error, Result};
use crate::platform::target::{PixelSink, Target};

const FAILED: &str = "cannot draw in the window";

struct OtherDepth {
    server: &'static RustConnection,
    window: Window,
    graphics_context: GcontextWrapper<&'static RustConnection>,
    depth: u8,
    layout: PixelLayout,
    pixels: Vec<u32>,
}

/// `None` for any other window.
pub fn open(window: &Arc<dyn Target>) -> Result<Option<Box<dyn PixelSink>>> {
    let Some((server, window)) = server::of(window) else { return Ok(None) };
    let id = server.get_window_attributes(window).context(FAILED)?.reply().context(FAILED)?.visual;
    let depths = server.setup().roots.iter().flat_map(|screen| &screen.allowed_depths);
    let mut visuals = depths.flat_map(|depth| depth.visuals.iter().map(|&visual| (depth.depth, visual)));
    let is_unusual = |depth: u8| ![24, 32].contains(&depth);
    let Some((depth, visual)) = visuals.find(|(depth, visual)| visual.visual_id == id && is_unusual(*depth)) else {
        return Ok(None);
    };
    let layout = PixelLayout::from_visual_type(visual).ok().filter(|_| visual.class == VisualClass::TRUE_COLOR);
    let layout = layout
        .ok_or_else(|| Error::Failure(format!("the X server runs at depth {depth}, without true colour; use 24")))?;
    let graphics_context = GcontextWrapper::create_gc(server, window, &CreateGCAux::new()).context(FAILED)?;
    Ok(Some(Box::new(OtherDepth { server, window, graphics_context, depth, layout, pixels: Vec::new() })))
}

impl PixelSink for OtherDepth {
    fn show(&mut self, size: [NonZeroU32; 2], fill: &mut dyn FnMut(&mut [u32]) -> Result<()>) -> Result<()> {
        let [width, height] = size.map(|side| side.get() as u16);
        self.pixels.resize(usize::from(width) * usize::from(height), 0);
        fill(&mut self.pixels)?;
        let mut image = Image::allocate_native(width, height, self.depth, self.server.setup()).context(FAILED)?;
        for (y, row) in (0..height).zip(self.pixels.chunks(width.into())) {
            for (x, pixel) in (0..width).zip(row) {
                let [_, red, green, blue] = pixel.to_be_bytes().map(|level| 257 * u16::from(level));
                image.put_pixel(x, y, self.layout.encode((red, green, blue)));
            }
        }
        let requests = image.put(self.server, self.window, self.graphics_context.gcontext(), 0, 0).context(FAILED)?;
        requests.into_iter().try_for_each(|request| request.check().context(FAILED))
    }
}
