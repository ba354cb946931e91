//! One output's layer surface: over everything, or as the wallpaper.

#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::ptr::NonNull;

use smithay_client_toolkit::output::OutputInfo;
use smithay_client_toolkit::reexports::client::protocol::wl_output::{Transform, WlOutput};
use smithay_client_toolkit::reexports::client::{Connection, Proxy, QueueHandle};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::wp_viewport::WpViewport;
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{Anchor, KeyboardInteractivity, Layer, LayerSurface};
use wgpu::rwh::{WaylandDisplayHandle, WaylandWindowHandle};

use super::EventState;
use crate::error::{Error, Result};
use crate::platform::main_thread::MainThreadHandle;
use crate::platform::monitor::Monitor;
use crate::platform::native::{NativeWindow, Owner};

pub struct OutputWindow {
    pub layer: LayerSurface,
    /// Fits our pixels to the output at any scale, whole or not.
    viewport: Option<WpViewport>,
    pub output: WlOutput,
    /// `None` until the compositor has given the size, and after it has closed the surface.
    pub extent: Option<[u32; 2]>,
}

impl OutputWindow {
    pub fn new(state: &EventState, queue: &QueueHandle<EventState>, output: &WlOutput) -> Self {
        let surface = state.compositor.create_surface(queue);
        let viewport = state.viewporter.as_ref().map(|viewporter| viewporter.get_viewport(&surface, queue, ()));
        if state.behind.is_some() {
            let nowhere = state.compositor.wl_compositor().create_region(queue, ());
            surface.set_input_region(Some(&nowhere));
            nowhere.destroy();
        }
        let (layer, keys) = match &state.behind {
            Some(behind) => (behind.layer, KeyboardInteractivity::None),
            None => (Layer::Overlay, KeyboardInteractivity::Exclusive),
        };
        let layer = state.layer_shell.create_layer_surface(queue, surface, layer, Some("noisedrift"), Some(output));
        layer.set_anchor(Anchor::all());
        // This makes the surface cover the panels' areas too.
        layer.set_exclusive_zone(-1);
        layer.set_keyboard_interactivity(keys);
        layer.commit();
        Self { layer, viewport, output: output.clone(), extent: None }
    }

    /// Takes effect with the drawing thread's next frame.
    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        self.extent = (width > 0 && height > 0).then_some([width, height]);
        if let Some(viewport) = self.viewport.as_ref().filter(|_| self.extent.is_some()) {
            viewport.set_destination(width as i32, height as i32);
        }
    }

    pub fn monitor(&self, info: &OutputInfo) -> Option<Monitor> {
        let (extent, mode) = (self.extent?, info.modes.iter().find(|mode| mode.current));
        let is_turned =
            matches!(info.transform, Transform::_90 | Transform::_270 | Transform::Flipped90 | Transform::Flipped270);
        let pixels = mode.filter(|_| self.viewport.is_some()).map_or(extent, |mode| {
            let (width, height) = (mode.dimensions.0.unsigned_abs(), mode.dimensions.1.unsigned_abs());
            if is_turned { [height, width] } else { [width, height] }
        });
        let position: [i32; 2] = info.logical_position.unwrap_or(info.location).into();
        let refresh_hz = mode.map(|mode| f64::from(mode.refresh_rate) / 1000.0);
        // Wayland has no primary output; the one at the origin is the nearest thing.
        Some(Monitor { position, extent, pixels, refresh_hz, is_primary: position == [0; 2] })
    }

    /// Takes the surface off the screen, whatever its drawing thread is doing.
    pub fn withdraw(&self) {
        self.layer.attach(None, 0, 0);
        self.layer.commit();
    }

    pub fn native(
        &self,
        connection: &Connection,
        queue: &QueueHandle<EventState>,
        id: u64,
        main_thread: MainThreadHandle,
    ) -> Result<NativeWindow> {
        let surface = NonNull::new(self.layer.wl_surface().id().as_ptr().cast());
        let display = NonNull::new(connection.backend().display_ptr().cast());
        let (surface, display) = surface.zip(display).ok_or_else(|| Error::failure("cannot open a window"))?;
        let owner = Surface { layer: self.layer.clone(), queue: queue.clone(), id, _connection: connection.clone() };
        let (window, display) = (WaylandWindowHandle::new(surface), WaylandDisplayHandle::new(display));
        // SAFETY: libwayland is thread-safe, and the owner holds both the surface and the connection.
        Ok(unsafe { NativeWindow::new(window.into(), display.into(), owner, main_thread) })
    }
}

struct Surface {
    layer: LayerSurface,
    queue: QueueHandle<EventState>,
    id: u64,
    _connection: Connection,
}

impl Owner for Surface {
    fn ask_for_next_frame(&self) -> bool {
        self.layer.wl_surface().frame(&self.queue, self.id);
        true
    }
}
