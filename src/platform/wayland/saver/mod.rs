//! The screensaver or the wallpaper on Wayland: a layer surface on every output.

mod behind;
mod cover;
mod events;
mod swaybg;

use std::collections::BTreeMap;

use behind::Behind;
use cover::OutputWindow;
use smithay_client_toolkit::compositor::CompositorState;
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::reexports::client::globals::{GlobalList, registry_queue_init};
use smithay_client_toolkit::reexports::client::{Connection, EventQueue, QueueHandle};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::wp_viewporter::WpViewporter;
use smithay_client_toolkit::registry::RegistryState;
use smithay_client_toolkit::seat::SeatState;
use smithay_client_toolkit::shell::wlr_layer::LayerShell;

use crate::error::{Context, Result};
use crate::platform::outputs::{Outputs, POLL_INTERVAL};
use crate::platform::waiter::Waiter;
use crate::platform::{ENDED, Host, Place};
use crate::system::display::is_wayland;

inventory::submit!(Host { rank: 10, run });

/// Applies on a compositor that has layer-shell.
fn run(outputs: &mut dyn Outputs) -> Option<Result<()>> {
    let place = Some(outputs.place()).filter(|place| matches!(place, Place::Monitors | Place::Behind))?;
    let connect = || {
        let connection = Connection::connect_to_env().context("there is no Wayland display")?;
        registry_queue_init(&connection).context(ENDED).map(|(globals, queue)| (connection, globals, queue))
    };
    let (connection, globals, mut queue) = match is_wayland().and_then(|is_so| is_so.then(connect).transpose()) {
        Ok(connected) => connected?,
        Err(error) => return Some(Err(error)),
    };
    let mut state = EventState::new(&globals, &queue.handle(), place)?;
    let outcome = state.listen(outputs, &connection, &mut queue);
    state.covers.values().for_each(OutputWindow::withdraw);
    let _ = connection.flush();
    Some(outcome)
}

/// The state that the handlers of the compositor's events change.
struct EventState {
    registry: RegistryState,
    outputs: OutputState,
    seats: SeatState,
    compositor: CompositorState,
    layer_shell: LayerShell,
    viewporter: Option<WpViewporter>,
    /// The surface on each output, by the output's number in the registry.
    covers: BTreeMap<u64, OutputWindow>,
    reported: Vec<events::Reported>,
    /// The place on the desktop of the output that the pointer is over.
    pointer_corner: [i32; 2],
    /// `Some` for the wallpaper.
    behind: Option<Behind>,
}

impl EventState {
    /// `None` on a compositor that has no layer-shell.
    fn new(globals: &GlobalList, queue: &QueueHandle<Self>, place: Place) -> Option<Self> {
        Some(Self {
            layer_shell: LayerShell::bind(globals, queue).ok()?,
            compositor: CompositorState::bind(globals, queue).ok()?,
            registry: RegistryState::new(globals),
            outputs: OutputState::new(globals, queue),
            seats: SeatState::new(globals, queue),
            viewporter: globals.bind(queue, 1..=1, ()).ok(),
            covers: BTreeMap::new(),
            reported: Vec::new(),
            pointer_corner: [0; 2],
            behind: (place == Place::Behind).then(|| Behind::new(globals, queue)),
        })
    }

    fn listen(
        &mut self,
        outputs: &mut dyn Outputs,
        connection: &Connection,
        queue: &mut EventQueue<Self>,
    ) -> Result<()> {
        let waiter = Waiter::new()?;
        outputs.main_thread().wake_by(waiter.waker()?);
        loop {
            queue.dispatch_pending(self).context(ENDED)?;
            self.drop_covers_under_swaybg(outputs);
            self.report_to(outputs);
            self.cover(outputs, connection, &queue.handle())?;
            if !outputs.update()? {
                return Ok(());
            }
            waiter.wait_for_wayland(queue, POLL_INTERVAL)?;
        }
    }

    fn drop_covers_under_swaybg(&mut self, outputs: &mut dyn Outputs) {
        let is_configured = self.reported.iter().any(|event| matches!(event, events::Reported::Configured(_)));
        if is_configured && self.behind.as_mut().is_some_and(|behind| behind.swaybg.check_order()) {
            std::mem::take(&mut self.covers).into_keys().for_each(|id| outputs.remove(id));
        }
    }

    /// Makes and drops surfaces until there is one for each output.
    fn cover(&mut self, outputs: &mut dyn Outputs, connection: &Connection, queue: &QueueHandle<Self>) -> Result<()> {
        let described = |output| Some((self.outputs.info(&output)?, output));
        let listed: BTreeMap<u64, _> =
            self.outputs.outputs().filter_map(described).map(|output| (output.0.id.into(), output)).collect();
        for (id, _) in self.covers.extract_if(.., |id, _| !listed.contains_key(id)) {
            outputs.remove(id);
        }
        let mut monitors = Vec::new();
        for (&id, (info, output)) in &listed {
            if !self.covers.contains_key(&id) && self.behind.as_mut().is_none_or(|behind| behind.swaybg.admits(id)) {
                let cover = OutputWindow::new(self, queue, output);
                let window = cover.native(connection, queue, id, outputs.main_thread().handle())?;
                outputs.add(id, window)?;
                self.covers.insert(id, cover);
            }
            if let Some(monitor) = self.covers.get(&id).and_then(|cover| cover.monitor(info)) {
                outputs.hide(id, self.behind.as_ref().is_some_and(|behind| behind.is_hidden(output, &monitor)));
                monitors.push((id, monitor));
            }
        }
        outputs.arrange(monitors);
        Ok(())
    }
}
