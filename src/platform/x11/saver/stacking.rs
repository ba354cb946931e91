//! Keeping the wallpaper below every other window on X11, including desktop widgets.
//!
//! The exception is a window in which the desktop draws its own background, as Xfce and Plasma do. The wallpaper could
//! not be seen below that. Cinnamon's and GNOME's icons are in transparent windows, and it goes below those.

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    AtomEnum, ConfigureWindowAux, ConnectionExt as _, PropMode, StackMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::behind::{Behind, numbers};
use super::cover::OutputWindow;
use crate::platform::monitor::Monitor;
use crate::platform::x11::Request;
use crate::platform::x11::server::ask_manager;

/// The source in `_NET_RESTACK_WINDOW` that window managers obey.
const FROM_PAGER: u32 = 2;
const DEPTH_WITH_ALPHA: u8 = 32;

/// A mapped window that overlaps the wallpaper's monitor.
struct Overlapping {
    window: Window,
    fills_monitor: bool,
    is_override_redirect: bool,
}

impl Behind {
    /// `ours` are the wallpaper's windows on all monitors.
    pub fn keep_lowest(&self, server: &RustConnection, cover: &mut OutputWindow, ours: &[Window]) -> Request<()> {
        let monitor = cover.monitor;
        // Stacks are listed from the bottom. A window that is not in the stack yet has nothing below it.
        let below = |stack: Vec<Window>, own: Window| -> Vec<Overlapping> {
            let count = stack.iter().position(|&window| window == own).unwrap_or(0);
            let others = stack[..count].iter().filter(|window| !ours.contains(window));
            others.filter_map(|&window| self.overlapping(server, window, &monitor)).collect()
        };
        let Some(frame) = self.top_level_of(server, cover.window) else { return Ok(()) };
        let top_levels = below(server.query_tree(self.root)?.reply()?.children, frame);
        if !self.is_managed {
            if !top_levels.is_empty() {
                server.configure_window(cover.window, &ConfigureWindowAux::new().stack_mode(StackMode::BELOW))?;
            }
            return Ok(());
        }
        // The window manager does not stack these widgets, and it alone can lower our frame.
        for widget in top_levels.iter().rev().filter(|other| other.is_override_redirect && !other.fills_monitor) {
            let above_ours = ConfigureWindowAux::new().sibling(frame).stack_mode(StackMode::ABOVE);
            server.configure_window(widget.window, &above_ours)?;
        }

        let clients = below(numbers(server, self.root, self.atoms._NET_CLIENT_LIST_STACKING), cover.window);
        let background =
            clients.iter().rposition(|other| other.fills_monitor && self.is_background(server, other.window));
        let covered: Vec<Window> =
            clients[background.map_or(0, |index| index + 1)..].iter().map(|other| other.window).collect();
        // A request that the window manager has ignored is not repeated.
        if std::mem::replace(&mut cover.last_covered, covered.clone()) == covered || covered.is_empty() {
            return Ok(());
        }
        match background {
            None => self.restack(server, cover.window, StackMode::BELOW),
            // Openbox ignores a request's sibling, so it would lower us below the background.
            Some(_) => covered.into_iter().try_for_each(|window| self.restack(server, window, StackMode::ABOVE)),
        }
    }

    /// Cinnamon paints desktop windows in the order of their opening, whatever their stacking, unless a window of another
    /// type exists. This one lies off the screen, and as a dock it gets no frame, no focus and no taskbar entry.
    pub(super) fn open_unseen_window(&self, server: &RustConnection) -> Request<()> {
        let (window, atoms) = (server.generate_id()?, &self.atoms);
        server.create_window(
            0,
            window,
            self.root,
            -10,
            -10,
            1,
            1,
            0,
            WindowClass::INPUT_OUTPUT,
            0,
            &Default::default(),
        )?;
        let dock = [atoms._NET_WM_WINDOW_TYPE_DOCK];
        server.change_property32(PropMode::REPLACE, window, atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM, &dock)?;
        server.map_window(window)?;
        Ok(())
    }

    fn is_background(&self, server: &RustConnection, window: Window) -> bool {
        let depth = || Some(server.get_geometry(window).ok()?.reply().ok()?.depth);
        self.is_desktop_window(server, window) && !(self.has_own_background && depth() == Some(DEPTH_WITH_ALPHA))
    }

    /// Asks the window manager to move `window` to the top or the bottom of its layer.
    fn restack(&self, server: &RustConnection, window: Window, mode: StackMode) -> Request<()> {
        if self.can_restack {
            let data = [FROM_PAGER, x11rb::NONE, mode.into(), 0, 0];
            return ask_manager(server, self.root, window, self.atoms._NET_RESTACK_WINDOW, data);
        }
        server.configure_window(window, &ConfigureWindowAux::new().stack_mode(mode))?;
        Ok(())
    }

    /// The child of the root window that contains `window`: its frame, or itself.
    fn top_level_of(&self, server: &RustConnection, mut window: Window) -> Option<Window> {
        loop {
            match server.query_tree(window).ok()?.reply().ok()?.parent {
                parent if parent == self.root => return Some(window),
                parent => window = parent,
            }
        }
    }

    fn overlapping(&self, server: &RustConnection, window: Window, monitor: &Monitor) -> Option<Overlapping> {
        let (area, is_override_redirect) = self.area_of(server, window)?;
        let fills_monitor = monitor.is_hidden_by(&[area]);
        (monitor.share_under(&area) > 0.0).then_some(Overlapping { window, fills_monitor, is_override_redirect })
    }
}
