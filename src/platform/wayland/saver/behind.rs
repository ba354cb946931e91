//! The wallpaper's layer, and the windows that hide it. Not every compositor stops asking a hidden
//! surface for frames, and none does while a strip of it shows beside a panel.

use std::collections::HashMap;

use smithay_client_toolkit::reexports::client::backend::ObjectId;
use smithay_client_toolkit::reexports::client::globals::GlobalList;
use smithay_client_toolkit::reexports::client::protocol::wl_output::WlOutput;
use smithay_client_toolkit::reexports::client::{Connection, Dispatch, Proxy, QueueHandle, event_created_child};
use smithay_client_toolkit::reexports::protocols_wlr::foreign_toplevel::v1::client::{
    zwlr_foreign_toplevel_handle_v1::{Event, State, ZwlrForeignToplevelHandleV1 as Handle},
    zwlr_foreign_toplevel_manager_v1::{self, ZwlrForeignToplevelManagerV1 as Manager},
};
use smithay_client_toolkit::shell::wlr_layer::Layer;

use super::EventState;
use super::swaybg::Swaybg;
use crate::platform::dbus::kwin::WindowTracker;
use crate::platform::monitor::Monitor;
use crate::platform::wayland::dispatch::on_event;
use crate::system::note;

pub struct Behind {
    pub layer: Layer,
    pub swaybg: Swaybg,
    windows: HashMap<ObjectId, Window>,
    kwin: Option<WindowTracker>,
}

#[derive(Default)]
struct Window {
    outputs: Vec<WlOutput>,
    fills_them: bool,
}

impl Behind {
    pub fn new(globals: &GlobalList, queue: &QueueHandle<EventState>) -> Self {
        let _ = globals.bind::<Manager, _, _>(queue, 2..=3, ());
        let offers = |name: &str| globals.contents().with_list(|all| all.iter().any(|global| global.interface == name));
        let is_kwin = offers("org_kde_plasma_shell");
        let warn = |cause| note(format_args!("the wallpaper cannot rest behind windows: {cause}"));
        Self {
            // On Plasma 5, the desktop itself uses the lowest layer, so we take the next. Elsewhere the next layer holds
            // the status bar.
            layer: if is_kwin { Layer::Bottom } else { Layer::Background },
            swaybg: Swaybg::new(offers),
            windows: HashMap::new(),
            kwin: is_kwin.then(WindowTracker::start).and_then(|tracker| tracker.map_err(warn).ok()),
        }
    }

    pub fn is_hidden(&self, output: &WlOutput, monitor: &Monitor) -> bool {
        self.windows.values().any(|window| window.fills_them && window.outputs.contains(output))
            || self.kwin.as_ref().is_some_and(|tracker| monitor.is_hidden_by(&tracker.obstacles()))
    }
}

/// Windows on other workspaces are listed too, so only the active one is known to be in view.
fn fills_its_output(states: &[u8]) -> bool {
    let has = |state: State| states.as_chunks().0.contains(&(state as u32).to_ne_bytes());
    has(State::Activated) && !has(State::Minimized) && (has(State::Maximized) || has(State::Fullscreen))
}

on_event!(EventState: Handle, (), |state, handle, event, _| {
    let Some(Behind { windows, .. }) = &mut state.behind else { return };
    let window = windows.entry(handle.id()).or_default();
    match event {
        Event::OutputEnter { output } => window.outputs.push(output),
        Event::OutputLeave { output } => window.outputs.retain(|other| *other != output),
        Event::State { state } => window.fills_them = fills_its_output(&state),
        Event::Closed => {
            windows.remove(&handle.id());
            handle.destroy();
        }
        _ => {}
    }
});

impl Dispatch<Manager, ()> for EventState {
    fn event(_: &mut Self, _: &Manager, _: <Manager as Proxy>::Event, _: &(), _: &Connection, _: &QueueHandle<Self>) {}

    event_created_child!(Self, Manager, [zwlr_foreign_toplevel_manager_v1::EVT_TOPLEVEL_OPCODE => (Handle, ())]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_active_window_counts_and_only_at_full_size() {
        let fills = |states: &[State]| {
            fills_its_output(&states.iter().flat_map(|&state| (state as u32).to_ne_bytes()).collect::<Vec<_>>())
        };
        assert!(fills(&[State::Maximized, State::Activated]) && fills(&[State::Activated, State::Fullscreen]));
        assert!(!fills(&[State::Maximized]) && !fills(&[State::Activated]));
        assert!(!fills(&[State::Maximized, State::Minimized, State::Activated]));
    }
}
