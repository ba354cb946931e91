//! The compositor's events. Keys are only counted, so no keymap is ever loaded.

use std::time::Instant;

use smithay_client_toolkit::compositor::SurfaceData;
use smithay_client_toolkit::globals::GlobalData;
use smithay_client_toolkit::output::{OutputHandler, OutputState};
use smithay_client_toolkit::reexports::client::protocol::wl_callback::{self, WlCallback};
use smithay_client_toolkit::reexports::client::protocol::wl_compositor::WlCompositor;
use smithay_client_toolkit::reexports::client::protocol::wl_keyboard::{self, KeyState, WlKeyboard};
use smithay_client_toolkit::reexports::client::protocol::wl_output::WlOutput;
use smithay_client_toolkit::reexports::client::protocol::wl_pointer::{self, ButtonState, WlPointer};
use smithay_client_toolkit::reexports::client::protocol::wl_region::WlRegion;
use smithay_client_toolkit::reexports::client::protocol::wl_seat::WlSeat;
use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
use smithay_client_toolkit::reexports::client::protocol::wl_touch::{self, WlTouch};
use smithay_client_toolkit::reexports::client::{Connection, QueueHandle, WEnum, delegate_noop};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::{wp_viewport, wp_viewporter};
use smithay_client_toolkit::registry::{ProvidesRegistryState, RegistryState};
use smithay_client_toolkit::seat::{Capability, SeatHandler, SeatState};
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{LayerShellHandler, LayerSurface, LayerSurfaceConfigure};
use smithay_client_toolkit::{delegate_layer, delegate_output, delegate_registry, delegate_seat, registry_handlers};

use super::Listener;
use crate::platform::outputs::Outputs;
use crate::platform::wayland::dispatch::on_event;

/// What the wall has yet to be told.
pub enum Heard {
    Press,
    /// The pointer is now over the output at this place on the desktop.
    Over([i32; 2]),
    /// Within that output.
    Point([f64; 2]),
    FrameWanted(u64),
    Configured(u64),
}

impl Listener {
    pub fn tell(&mut self, outputs: &mut dyn Outputs) {
        let now = Instant::now();
        for heard in self.heard.drain(..) {
            match heard {
                Heard::Press => outputs.wake().press(now),
                Heard::Over(corner) => self.pointer_corner = corner,
                Heard::Point(place) => {
                    outputs.wake().point(now, [0, 1].map(|axis| f64::from(self.pointer_corner[axis]) + place[axis]))
                }
                Heard::FrameWanted(id) => drop(outputs.frame_wanted(id)),
                Heard::Configured(id) => outputs.expose(id),
            }
        }
    }
}

on_event!(Listener: WlKeyboard, (), |listener, _, event, _| {
    if let wl_keyboard::Event::Key { state: WEnum::Value(KeyState::Pressed), .. } = event {
        listener.heard.push(Heard::Press);
    }
});

on_event!(Listener: WlTouch, (), |listener, _, event, _| {
    if let wl_touch::Event::Down { .. } = event {
        listener.heard.push(Heard::Press);
    }
});

on_event!(Listener: WlPointer, (), |listener, pointer, event, _| match event {
    wl_pointer::Event::Enter { serial, surface, surface_x, surface_y } => {
        pointer.set_cursor(serial, None, 0, 0);
        let cover = listener.covers.values().find(|cover| *cover.layer.wl_surface() == surface);
        let monitor = cover.and_then(|cover| cover.monitor(&listener.outputs.info(&cover.output)?));
        listener.heard.extend(monitor.map(|monitor| Heard::Over(monitor.position)));
        listener.heard.push(Heard::Point([surface_x, surface_y]));
    }
    wl_pointer::Event::Motion { surface_x, surface_y, .. } => listener.heard.push(Heard::Point([surface_x, surface_y])),
    wl_pointer::Event::Button { state: WEnum::Value(ButtonState::Pressed), .. } | wl_pointer::Event::Axis { .. } => {
        listener.heard.push(Heard::Press)
    }
    _ => {}
});

on_event!(Listener: WlCallback, u64, |listener, _, event, id| {
    if let wl_callback::Event::Done { .. } = event {
        listener.heard.push(Heard::FrameWanted(*id));
    }
});

on_event!(Listener: WlCompositor, GlobalData, |_, _, _, _| {});
on_event!(Listener: WlSurface, SurfaceData, |_, _, _, _| {});
delegate_noop!(Listener: WlRegion);
delegate_noop!(Listener: wp_viewporter::WpViewporter);
delegate_noop!(Listener: wp_viewport::WpViewport);

impl LayerShellHandler for Listener {
    fn configure(
        &mut self,
        _: &Connection,
        _: &QueueHandle<Self>,
        layer: &LayerSurface,
        to: LayerSurfaceConfigure,
        _: u32,
    ) {
        for (&id, cover) in self.covers.iter_mut().filter(|(_, cover)| cover.layer == *layer) {
            cover.resize(to.new_size.into());
            self.heard.push(Heard::Configured(id));
        }
    }

    fn closed(&mut self, _: &Connection, _: &QueueHandle<Self>, layer: &LayerSurface) {
        self.covers.values_mut().filter(|cover| cover.layer == *layer).for_each(|cover| cover.extent = None);
    }
}

impl SeatHandler for Listener {
    fn seat_state(&mut self) -> &mut SeatState {
        &mut self.seats
    }

    fn new_capability(&mut self, _: &Connection, queue: &QueueHandle<Self>, seat: WlSeat, capability: Capability) {
        match capability {
            _ if self.behind.is_some() => {}
            Capability::Keyboard => drop(seat.get_keyboard(queue, ())),
            Capability::Pointer => drop(seat.get_pointer(queue, ())),
            Capability::Touch => drop(seat.get_touch(queue, ())),
            _ => {}
        }
    }

    fn new_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlSeat) {}
    fn remove_capability(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlSeat, _: Capability) {}
    fn remove_seat(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlSeat) {}
}

/// The outputs are read afresh after every batch of events.
impl OutputHandler for Listener {
    fn output_state(&mut self) -> &mut OutputState {
        &mut self.outputs
    }

    fn new_output(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
    fn update_output(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
    fn output_destroyed(&mut self, _: &Connection, _: &QueueHandle<Self>, _: WlOutput) {}
}

impl ProvidesRegistryState for Listener {
    fn registry(&mut self) -> &mut RegistryState {
        &mut self.registry
    }

    registry_handlers![OutputState, SeatState];
}

delegate_layer!(Listener);
delegate_output!(Listener);
delegate_registry!(Listener);
delegate_seat!(Listener);
