//! Getting a finished frame onto the screen, by the best route that works here.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Instant;

use wgpu::{CurrentSurfaceTexture, TextureFormat, TextureUsages};
use winit::window::Window;

use super::compositor::Compositor;
use super::enlarge::enlarge;
use super::overlay::Overlay;
use super::{desktop, raster};
use crate::error::{Context, Error, Result};
use crate::gpu::{Gpu, Readback, size_of_view};
use crate::look::{self, Picture};
use crate::timing::milliseconds;

pub trait Presenter {
    /// Returns what that cost in milliseconds, leaving out waits for the display or earlier work.
    fn present(&mut self, size: [u32; 2], picture: Option<Picture>, overlay: &Overlay) -> Result<f64>;
}

pub fn open(window: &Arc<Window>, gpu: Option<&Gpu>, offscreen: bool) -> Result<Box<dyn Presenter>> {
    if let Some(swapchain) = gpu.filter(|_| !offscreen).and_then(|gpu| Swapchain::new(window, gpu)) {
        return Ok(Box::new(swapchain));
    }
    let context = softbuffer::Context::new(window.clone()).context(CANNOT_PRESENT)?;
    let surface = softbuffer::Surface::new(&context, window.clone()).context(CANNOT_PRESENT)?;
    let offscreen = gpu.map(|gpu| Offscreen {
        compositor: Compositor::new(gpu, TextureFormat::Rgba8Unorm),
        target: None,
        readback: Readback::default(),
    });
    Ok(Box::new(Copying { surface, offscreen }))
}

const CANNOT_PRESENT: &str = "cannot draw in the window";

fn texture_of(picture: Option<Picture<'_>>) -> Option<&wgpu::TextureView> {
    match picture? {
        Picture::Texture(view) => Some(view),
        Picture::Memory(_) => None,
    }
}

/// The graphics device presents.
struct Swapchain {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    outdated: bool,
    compositor: Compositor,
}

impl Swapchain {
    fn new(window: &Arc<Window>, gpu: &Gpu) -> Option<Self> {
        if !desktop::may_ask_for_surface(gpu, window) {
            return None;
        }
        let surface = gpu.instance.create_surface(window.clone()).ok()?;
        let offered = surface.get_capabilities(&gpu.adapter).formats;
        // The picture is already encoded, and egui blends encoded values: plain formats come first.
        let wanted = [
            TextureFormat::Bgra8Unorm,
            TextureFormat::Rgba8Unorm,
            TextureFormat::Rgb10a2Unorm,
            TextureFormat::Bgra8UnormSrgb,
            TextureFormat::Rgba8UnormSrgb,
        ];
        let format = wanted.into_iter().find(|format| offered.contains(format))?;
        // The default mode would be one that tears or that throws frames away.
        let config = wgpu::SurfaceConfiguration {
            format,
            present_mode: wgpu::PresentMode::Fifo,
            ..surface.get_default_config(&gpu.adapter, 1, 1)?
        };
        Some(Self { window: window.clone(), surface, config, outdated: true, compositor: Compositor::new(gpu, format) })
    }
}

impl Presenter for Swapchain {
    fn present(&mut self, size: [u32; 2], picture: Option<Picture>, overlay: &Overlay) -> Result<f64> {
        let gpu = self.compositor.gpu.clone();
        let size = size.map(|side| side.min(gpu.max_side()));
        if std::mem::take(&mut self.outdated) || size != [self.config.width, self.config.height] {
            [self.config.width, self.config.height] = size;
            self.surface.configure(&gpu.device, &self.config);
        }
        gpu.check()?;
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                self.outdated = true;
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => return Ok(0.0),
            CurrentSurfaceTexture::Outdated => {
                self.outdated = true;
                return Ok(0.0);
            }
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => {
                return Err(Error::failure("the window's surface was lost"));
            }
        };
        self.compositor.draw(&frame.texture.create_view(&Default::default()), texture_of(picture), overlay);
        self.window.pre_present_notify();
        gpu.queue.present(frame);
        gpu.check().map(|()| self.compositor.device_ms)
    }
}

/// The CPU hands pixels to the display: there is no graphics device, or it cannot present here,
/// like a cloud GPU behind Xvfb or VNC.
struct Copying {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    offscreen: Option<Offscreen>,
}

struct Offscreen {
    compositor: Compositor,
    target: Option<wgpu::TextureView>,
    readback: Readback,
}

impl Presenter for Copying {
    fn present(&mut self, size: [u32; 2], picture: Option<Picture>, overlay: &Overlay) -> Result<f64> {
        let [Some(width), Some(height)] = size.map(NonZeroU32::new) else { return Ok(0.0) };
        self.surface.resize(width, height).context(CANNOT_PRESENT)?;
        let window = self.surface.window().clone();
        let mut buffer = self.surface.buffer_mut().context(CANNOT_PRESENT)?;
        if let Some(offscreen) = &self.offscreen {
            offscreen.compositor.gpu.wait()?;
        }
        let started = Instant::now();
        match (&mut self.offscreen, picture) {
            (Some(offscreen), _) => offscreen.draw(size, texture_of(picture), overlay, &mut buffer)?,
            (None, picture) => {
                match picture {
                    Some(Picture::Memory(pixels)) => enlarge(pixels, &mut buffer, size),
                    _ => buffer.fill(0),
                }
                raster::draw(overlay, &mut buffer, size);
            }
        }
        window.pre_present_notify();
        buffer.present().context(CANNOT_PRESENT)?;
        Ok(milliseconds(started.elapsed()))
    }
}

impl Offscreen {
    fn draw(
        &mut self,
        size: [u32; 2],
        picture: Option<&wgpu::TextureView>,
        overlay: &Overlay,
        out: &mut [u32],
    ) -> Result<()> {
        let gpu = self.compositor.gpu.clone();
        self.target.take_if(|target| size_of_view(target) != size);
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = self.target.get_or_insert_with(|| gpu.texture("screen", size, TextureFormat::Rgba8Unorm, usage));
        gpu.check()?;
        self.compositor.draw(target, picture, overlay);
        look::download(&gpu, &mut self.readback, target, out)
    }
}
