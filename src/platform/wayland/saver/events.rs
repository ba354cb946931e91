//! The compositor's events. Keys are only counted, so no keymap is ever loaded.

use std::time::Instant;

use smithay_client_toolkit::compositor::SurfaceData;
use smithay_client_toolkit::globals::GlobalData;
use smithay_client_toolkit::reexports::client::protocol::wl_callback::{self, WlCallback};
use smithay_client_toolkit::reexports::client::protocol::wl_compositor::WlCompositor;
use smithay_client_toolkit::reexports::client::protocol::wl_keyboard::{self, KeyState, WlKeyboard};
use smithay_client_toolkit::reexports::client::protocol::wl_pointer::{self, ButtonState, WlPointer};
use smithay_client_toolkit::reexports::client::protocol::wl_region::WlRegion;
use smithay_client_toolkit::reexports::client::protocol::wl_seat::WlSeat;
use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
use smithay_client_toolkit::reexports::client::protocol::wl_touch::{self, WlTouch};
use smithay_client_toolkit::reexports::client::{Connection, QueueHandle, WEnum, delegate_noop};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::{wp_viewport, wp_viewporter};
use smithay_client_toolkit::seat::{Capability, SeatHandler, SeatState};
use smithay_client_toolkit::shell::WaylandSurface;
use smithay_client_toolkit::shell::wlr_layer::{LayerShellHandler, LayerSurface, LayerSurfaceConfigure};
use smithay_client_toolkit::{delegate_layer, delegate_seat};

use super::EventState;
use crate::platform::outputs::Outputs;
use crate::platform::wayland::dispatch::{on_event, track_outputs};

/// An event that has not been passed to the outputs yet.
pub enum Reported {
    Press,
    /// The pointer has moved to this place on the desktop.
    Point([f64; 2]),
    FrameWanted(u64),
    Configured(u64),
}

impl EventState {
    pub fn report_to(&mut self, outputs: &mut dyn Outputs) {
        let now = Instant::now();
        for reported in self.reported.drain(..) {
            match reported {
                Reported::Press => outputs.wake().press(now),
                Reported::Point(place) => outputs.wake().point(now, place),
                Reported::FrameWanted(id) => drop(outputs.frame_wanted(id)),
                Reported::Configured(id) => outputs.expose(id),
            }
        }
    }

    /// `place` is within the output that the pointer is over.
    fn point(&mut self, place: [f64; 2]) {
        self.reported.push(Reported::Point([0, 1].map(|axis| f64::from(self.pointer_corner[axis]) + place[axis])));
    }
}

on_event!(EventState: WlKeyboard, (), |state, _, event, _| {
    if let wl_keyboard::Event::Key { state: WEnum::Value(KeyState::Pressed), .. } = event {
        state.reported.push(Reported::Press);
    }
});

on_event!(EventState: WlTouch, (), |state, _, event, _| {
    if let wl_touch::Event::Down { .. } = event {
        state.reported.push(Reported::Press);
    }
});

on_event!(EventState: WlPointer, (), |state, pointer, event, _| match event {
    wl_pointer::Event::Enter { serial, surface, surface_x, surface_y } => {
        pointer.set_cursor(serial, None, 0, 0);
        let cover = state.covers.values().find(|cover| *cover.layer.wl_surface() == surface);
        let monitor = cover.and_then(|cover| cover.monitor(&state.outputs.info(&cover.output)?));
        state.pointer_corner = monitor.map_or(state.pointer_corner, |monitor| monitor.position);
        state.point([surface_x, surface_y]);
    }
    wl_pointer::Event::Motion { surface_x, surface_y, .. } => state.point([surface_x, surface_y]),
    wl_pointer::Event::Button { state: WEnum::Value(ButtonState::Pressed), .. } | wl_pointer::Event::Axis { .. } => {
        state.reported.push(Reported::Press)
    }
    _ => {}
});

on_event!(EventState: WlCallback, u64, |state, _, event, id| {
    if let wl_callback::Event::Done { .. } = event {
        state.reported.push(Reported::FrameWanted(*id));
    }
});

on_event!(EventState: WlCompositor, GlobalData, |_, _, _, _| {});
on_event!(EventState: WlSurface, SurfaceData, |_, _, _, _| {});
delegate_noop!(EventState: WlRegion);
delegate_noop!(EventState: wp_viewporter::WpViewporter);
delegate_noop!(EventState: wp_viewport::WpViewport);

impl LayerShellHandler for EventState {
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
            self.reported.push(Reported::Configured(id));
        }
    }

    fn closed(&mut self, _: &Connection, _: &QueueHandle<Self>, layer: &LayerSurface) {
        self.covers.values_mut().filter(|cover| cover.layer == *layer).for_each(|cover| cover.extent = None);
    }
}

impl SeatHandler for EventState {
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

track_outputs!(EventState, SeatState);
delegate_layer!(EventState);
delegate_seat!(EventState);
