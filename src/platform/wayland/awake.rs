//! Keeping the display on with Wayland's idle inhibitor. Without one, D-Bus or X11 is asked.

#![expect(unsafe_code, reason = "winit hands out its Wayland objects as raw pointers")]

use std::sync::Arc;
use std::sync::mpsc::Sender;

use smithay_client_toolkit::reexports::client::backend::{Backend, ObjectId};
use smithay_client_toolkit::reexports::client::globals::{GlobalListContents, registry_queue_init};
use smithay_client_toolkit::reexports::client::protocol::wl_registry::WlRegistry;
use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
use smithay_client_toolkit::reexports::client::{Connection, EventQueue, Proxy, delegate_noop};
use smithay_client_toolkit::reexports::protocols::wp::idle_inhibit::zv1::client::{
    zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1, zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1,
};
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::Window;

use super::dispatch::on_event;
use crate::error::{Context, Result};
use crate::platform::dbus::bus::Bus;
use crate::platform::x11;

pub enum Awake {
    X11 { _running: Sender<()> },
    Bus { _connection: Bus },
    Wayland { inhibitor: ZwpIdleInhibitorV1, _queue: EventQueue<NoEvents>, _window: Arc<Window> },
}

impl Awake {
    pub fn keep(window: &Arc<Window>) -> Result<Self> {
        let display = window.display_handle().context("no display")?.as_raw();
        let (RawDisplayHandle::Wayland(display), Ok(RawWindowHandle::Wayland(surface))) =
            (display, window.window_handle().map(|handle| handle.as_raw()))
        else {
            return x11::awake::hold().map(|running| Self::X11 { _running: running });
        };
        // SAFETY: both pointers are the window's, which `Awake` keeps until the rest is dropped.
        let (backend, surface) = unsafe {
            let backend = Backend::from_foreign_display(display.display.as_ptr().cast());
            (backend, ObjectId::from_ptr(WlSurface::interface(), surface.surface.as_ptr().cast()))
        };
        let connection = Connection::from_backend(backend);
        let surface = surface.and_then(|id| WlSurface::from_id(&connection, id)).context("no surface")?;
        let (globals, queue) = registry_queue_init::<NoEvents>(&connection).context("no registry")?;
        let Ok(manager) = globals.bind::<ZwpIdleInhibitManagerV1, _, _>(&queue.handle(), 1..=1, ()) else {
            // GNOME before version 45 has no such protocol.
            let bus = Bus::session()?;
            return bus.inhibit_idling().map(|()| Self::Bus { _connection: bus });
        };
        let inhibitor = manager.create_inhibitor(&surface, &queue.handle(), ());
        Ok(Self::Wayland { inhibitor, _queue: queue, _window: window.clone() })
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        if let Self::Wayland { inhibitor, .. } = self {
            inhibitor.destroy();
        }
    }
}

pub struct NoEvents;

on_event!(NoEvents: WlRegistry, GlobalListContents, |_, _, _, _| {});
delegate_noop!(NoEvents: ZwpIdleInhibitManagerV1);
delegate_noop!(NoEvents: ZwpIdleInhibitorV1);
