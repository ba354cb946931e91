//! One output's layer surface: over everything, or as the wallpaper.

use smithay_client_toolkit::output::OutputInfo;
use smithay_client_toolkit::reexports::client::protocol::wl_output::WlOutput;
use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
use smithay_client_toolkit::reexports::client::{Connection, QueueHandle};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::wp_viewport::WpViewport;
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{Anchor, KeyboardInteractivity, Layer, LayerSurface};

use super::EventState;
use crate::error::Result;
use crate::platform::main_thread::MainThreadHandle;
use crate::platform::monitor::Monitor;
use crate::platform::native::{NativeWindow, Owner};
use crate::platform::wayland::monitors;
use crate::platform::wayland::surface::{self, SurfaceOwner};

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
        // Above the lowest layer the wallpaper hides the desktop's icons, so it keeps clicks from reaching them.
        if state.behind.as_ref().is_some_and(|behind| behind.layer == Layer::Background) {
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
        let extent = self.extent?;
        let monitor = monitors::describe(info).unwrap_or(Monitor::unscaled(info.location.into(), extent));
        Some(Monitor { extent, pixels: if self.viewport.is_some() { monitor.pixels } else { extent }, ..monitor })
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
        let owner = Surface { layer: self.layer.clone(), queue: queue.clone(), id, connection: connection.clone() };
        surface::native(owner, main_thread)
    }
}

struct Surface {
    layer: LayerSurface,
    queue: QueueHandle<EventState>,
    id: u64,
    connection: Connection,
}

impl SurfaceOwner for Surface {
    fn parts(&self) -> (&WlSurface, &Connection) {
        (self.layer.wl_surface(), &self.connection)
    }
}

impl Owner for Surface {
    fn ask_for_next_frame(&self) -> bool {
        self.layer.wl_surface().frame(&self.queue, self.id);
        true
    }
}
