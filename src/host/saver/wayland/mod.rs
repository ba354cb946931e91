//! The screensaver or the wallpaper on Wayland: a layer surface on every output.

mod behind;
mod cover;
mod events;

use std::collections::BTreeMap;

use behind::Behind;
use cover::Cover;
use smithay_client_toolkit::compositor::CompositorState;
use smithay_client_toolkit::output::OutputState;
use smithay_client_toolkit::reexports::client::globals::{GlobalList, registry_queue_init};
use smithay_client_toolkit::reexports::client::{Connection, EventQueue, QueueHandle};
use smithay_client_toolkit::reexports::protocols::wp::viewporter::client::wp_viewporter::WpViewporter;
use smithay_client_toolkit::registry::RegistryState;
use smithay_client_toolkit::seat::SeatState;
use smithay_client_toolkit::shell::wlr_layer::LayerShell;

use super::{LOOK_INTERVAL, Wall};
use crate::error::{Context, Result};
use crate::host::desktop::ENDED;
use crate::host::waiter::Waiter;

pub struct Desktop {
    connection: Connection,
    queue: EventQueue<Listener>,
    listener: Listener,
}

/// What the compositor's events act on.
struct Listener {
    registry: RegistryState,
    outputs: OutputState,
    seats: SeatState,
    compositor: CompositorState,
    layer_shell: LayerShell,
    viewporter: Option<WpViewporter>,
    /// By the output's number in the registry.
    covers: BTreeMap<u64, Cover>,
    heard: Vec<events::Heard>,
    pointer_corner: [i32; 2],
    /// `Some` for the wallpaper.
    behind: Option<Behind>,
}

impl Desktop {
    /// `None` on a compositor that has no layer-shell.
    pub fn with_layer_shell(is_wallpaper: bool) -> Result<Option<Self>> {
        let connection = Connection::connect_to_env().context("there is no Wayland display")?;
        let (globals, queue) = registry_queue_init(&connection).context(ENDED)?;
        Ok(Listener::new(&globals, &queue.handle(), is_wallpaper).map(|listener| Self { connection, queue, listener }))
    }

    pub fn run(mut self, wall: &mut Wall) -> Result<()> {
        let outcome = self.listen(wall);
        self.listener.covers.values().for_each(Cover::withdraw);
        let _ = self.connection.flush();
        outcome
    }

    fn listen(&mut self, wall: &mut Wall) -> Result<()> {
        let waiter = Waiter::new()?;
        wall.errands.wake_by(waiter.waker()?);
        loop {
            self.queue.dispatch_pending(&mut self.listener).context(ENDED)?;
            self.listener.tell(wall);
            self.listener.cover(wall, &self.connection, &self.queue.handle())?;
            if !wall.carries_on()? {
                return Ok(());
            }
            waiter.wait_for_wayland(&self.queue, LOOK_INTERVAL)?;
        }
    }
}

impl Listener {
    fn new(globals: &GlobalList, queue: &QueueHandle<Self>, is_wallpaper: bool) -> Option<Self> {
        Some(Self {
            layer_shell: LayerShell::bind(globals, queue).ok()?,
            compositor: CompositorState::bind(globals, queue).ok()?,
            registry: RegistryState::new(globals),
            outputs: OutputState::new(globals, queue),
            seats: SeatState::new(globals, queue),
            viewporter: globals.bind(queue, 1..=1, ()).ok(),
            covers: BTreeMap::new(),
            heard: Vec::new(),
            pointer_corner: [0; 2],
            behind: is_wallpaper.then(|| Behind::new(globals, queue)),
        })
    }

    /// Makes and drops overlays until there is one for each output.
    fn cover(&mut self, wall: &mut Wall, connection: &Connection, queue: &QueueHandle<Self>) -> Result<()> {
        let described = |output| Some((self.outputs.info(&output)?, output));
        let outputs: BTreeMap<u64, _> =
            self.outputs.outputs().filter_map(described).map(|output| (output.0.id.into(), output)).collect();
        for (id, _) in self.covers.extract_if(.., |id, _| !outputs.contains_key(id)) {
            wall.remove(id);
        }
        let mut monitors = Vec::new();
        for (&id, (info, output)) in &outputs {
            if !self.covers.contains_key(&id) {
                let cover = Cover::new(self, queue, output);
                wall.add(id, cover.native(connection, queue, id, wall.errands.asker())?)?;
                self.covers.insert(id, cover);
            }
            if let Some(monitor) = self.covers.get(&id).and_then(|cover| cover.monitor(info)) {
                wall.hide(id, self.behind.as_ref().is_some_and(|behind| behind.is_hidden(output, &monitor)));
                monitors.push((id, monitor));
            }
        }
        wall.arrange(monitors);
        Ok(())
    }
}
