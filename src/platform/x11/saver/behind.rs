//! The wallpaper on X11: the hints that it gives the window manager, and the windows that hide it.

use x11rb::properties::{WmHints, WmSizeHints, WmSizeHintsSpecification};
use x11rb::protocol::shape::{ConnectionExt as _, SK, SO};
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ClipOrdering, ConnectionExt as _, MapState, PropMode, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;
use x11rb::wrapper::ConnectionExt as _;

use super::frame_probe::FrameProbe;
use crate::platform::desktop::Desktop;
use crate::platform::gnome_extension::Extension;
use crate::platform::monitor::{Monitor, Obstacle};
use crate::platform::x11::Request;

x11rb::atom_manager! {
    pub Atoms: AtomsCookie {
        WM_STATE,
        _GTK_WORKAREAS_D0,
        _NET_CLIENT_LIST,
        _NET_CLIENT_LIST_STACKING,
        _NET_RESTACK_WINDOW,
        _NET_SUPPORTED,
        _NET_SUPPORTING_WM_CHECK,
        _NET_WM_DESKTOP,
        _NET_WM_FRAME_TIMINGS,
        _NET_WM_STATE,
        _NET_WM_STATE_BELOW,
        _NET_WM_STATE_FULLSCREEN,
        _NET_WM_STATE_HIDDEN,
        _NET_WM_STATE_MAXIMIZED_HORZ,
        _NET_WM_STATE_MAXIMIZED_VERT,
        _NET_WM_STATE_SHADED,
        _NET_WM_STATE_SKIP_PAGER,
        _NET_WM_STATE_SKIP_TASKBAR,
        _NET_WM_STATE_STICKY,
        _NET_WM_SYNC_REQUEST_COUNTER,
        _NET_WM_WINDOW_TYPE,
        _NET_WM_WINDOW_TYPE_DESKTOP,
        _NET_WM_WINDOW_TYPE_DOCK,
    }
}

/// The value of `WM_STATE` for a window that is minimised or on another workspace.
const ICONIC_STATE: u32 = 3;

pub struct Behind {
    pub(super) atoms: Atoms,
    pub(super) root: Window,
    pub(super) is_wayland: bool,
    /// Whether the window manager accepts `_NET_RESTACK_WINDOW`.
    pub(super) can_restack: bool,
    /// Whether the window manager supports desktop windows. If not, ours bypasses it and is lowered directly.
    pub is_managed: bool,
    /// Whether it is Mutter on Wayland, where X11 cannot see most windows, and our extension is not there to tell.
    pub needs_frame_probe: bool,
    /// Whether the compositor draws the desktop's background, so that a transparent desktop window holds only icons.
    pub(super) has_own_background: bool,
    pub extension: Extension,
}

/// Empty if the window has gone, or has no such property.
pub(super) fn numbers(server: &RustConnection, window: Window, property: Atom) -> Vec<u32> {
    let reply = server
        .get_property(false, window, property, AtomEnum::ANY, 0, 4096)
        .ok()
        .and_then(|question| question.reply().ok());
    reply.as_ref().and_then(|reply| reply.value32()).into_iter().flatten().collect()
}

impl Behind {
    pub fn new(server: &RustConnection, root: Window, is_wayland: bool) -> Request<Self> {
        let atoms = Atoms::new(server)?.reply()?;
        let mut behind = Self {
            atoms,
            root,
            is_wayland,
            can_restack: false,
            is_managed: false,
            needs_frame_probe: false,
            has_own_background: matches!(Desktop::current(), Desktop::Cinnamon | Desktop::Gnome),
            extension: Extension::new(),
        };
        behind.update_manager(server);
        if Desktop::current() == Desktop::Cinnamon {
            behind.open_unseen_window(server)?;
        }
        Ok(behind)
    }

    /// Finds out what the present window manager supports. Returns whether our windows must be made again for it.
    pub fn update_manager(&mut self, server: &RustConnection) -> bool {
        let (atoms, earlier) = (&self.atoms, (self.is_managed, self.needs_frame_probe, self.is_copied()));
        self.extension.update();
        // A manager that was killed leaves its properties on the root window, but its own window goes.
        let check = numbers(server, self.root, atoms._NET_SUPPORTING_WM_CHECK);
        let is_running =
            check.first().is_some_and(|&window| numbers(server, window, atoms._NET_SUPPORTING_WM_CHECK) == check);
        let known = if is_running { numbers(server, self.root, atoms._NET_SUPPORTED) } else { Vec::new() };
        self.is_managed = known.contains(&atoms._NET_WM_WINDOW_TYPE_DESKTOP);
        self.needs_frame_probe = self.is_wayland && !self.is_copied() && known.contains(&atoms._NET_WM_FRAME_TIMINGS);
        self.can_restack = known.contains(&atoms._NET_RESTACK_WINDOW);
        (self.is_managed, self.needs_frame_probe, self.is_copied()) != earlier
    }

    /// Whether GNOME Shell hides our windows and shows copies of them.
    pub fn is_copied(&self) -> bool {
        self.extension.monitors.is_some()
    }

    /// Under Xwayland a copied window's size need not fit its monitor. It lies off the screen, because Mutter shows
    /// even a hidden desktop window while workspaces slide.
    pub fn window_position(&self, monitor: &Monitor) -> [i32; 2] {
        if self.is_copied() && self.is_wayland {
            monitor.pixels.map(|length| -(length as i32))
        } else {
            monitor.position
        }
    }

    pub(super) fn is_desktop_window(&self, server: &RustConnection, window: Window) -> bool {
        numbers(server, window, self.atoms._NET_WM_WINDOW_TYPE).contains(&self.atoms._NET_WM_WINDOW_TYPE_DESKTOP)
    }

    /// Call it before `window` is mapped.
    pub fn set_window_hints(&self, server: &RustConnection, window: Window) -> Request<Option<FrameProbe>> {
        let atoms = &self.atoms;
        let mut states =
            vec![atoms._NET_WM_STATE_STICKY, atoms._NET_WM_STATE_SKIP_TASKBAR, atoms._NET_WM_STATE_SKIP_PAGER];
        // Mutter's layer for this state lies above that of the desktop's icons.
        states.extend((!self.has_own_background).then_some(atoms._NET_WM_STATE_BELOW));
        let set = |property: Atom, kind: AtomEnum, values: &[u32]| {
            server.change_property32(PropMode::REPLACE, window, property, kind, values)
        };
        set(atoms._NET_WM_WINDOW_TYPE, AtomEnum::ATOM, &[atoms._NET_WM_WINDOW_TYPE_DESKTOP])?;
        set(atoms._NET_WM_STATE, AtomEnum::ATOM, &states)?;
        // This value puts the window on every workspace.
        set(atoms._NET_WM_DESKTOP, AtomEnum::CARDINAL, &[u32::MAX])?;
        // Nemo, which draws Cinnamon's icons, exits if it finds another program's desktop window. By default it
        // ignores only those whose class contains "conky".
        let class: &[u8] = match Desktop::current() {
            Desktop::Cinnamon => b"noisedrift-wallpaper\0noisedrift-wallpaper-like-conky\0",
            _ => b"noisedrift-wallpaper\0noisedrift-wallpaper\0",
        };
        server.change_property8(PropMode::REPLACE, window, AtomEnum::WM_CLASS, AtomEnum::STRING, class)?;
        WmHints { input: Some(false), ..WmHints::new() }.set(server, window)?;
        let chosen = Some((WmSizeHintsSpecification::UserSpecified, 0, 0));
        WmSizeHints { position: chosen, size: chosen, ..WmSizeHints::new() }.set_normal_hints(server, window)?;
        // Clicks go to whatever is beneath. Without the extension, they are only ignored.
        let _ = server.shape_rectangles(SO::SET, SK::INPUT, ClipOrdering::UNSORTED, window, 0, 0, &[]);
        let names = [atoms._NET_WM_SYNC_REQUEST_COUNTER, atoms._NET_WM_FRAME_TIMINGS];
        self.needs_frame_probe.then(|| FrameProbe::new(server, window, names)).transpose()
    }

    /// `monitor` without GNOME's panels.
    pub fn work_area(&self, server: &RustConnection, monitor: Monitor) -> Monitor {
        let areas = numbers(server, self.root, self.atoms._GTK_WORKAREAS_D0);
        let fills = |&&[x, y, width, height]: &&[u32; 4]| {
            let [position, extent] = [[x, y], [width, height]].map(|pair| pair.map(f64::from));
            monitor.is_hidden_by(&[Obstacle { position, extent, is_maximised: true }])
        };
        let Some(&[x, y, width, height]) = areas.as_chunks().0.iter().find(fills) else { return monitor };
        Monitor { position: [x as i32, y as i32], extent: [width, height], pixels: [width, height], ..monitor }
    }

    /// The part of the desktop that a window covers, and whether it bypasses the window manager. `None` if it is unmapped
    /// or draws nothing. It counts as maximised, since a desktop's background may leave out the panels in the same way.
    pub(super) fn area_of(&self, server: &RustConnection, window: Window) -> Option<(Obstacle, bool)> {
        let attributes = server.get_window_attributes(window).ok()?.reply().ok();
        let attributes =
            attributes.filter(|it| it.map_state == MapState::VIEWABLE && it.class == WindowClass::INPUT_OUTPUT)?;
        let shape = server.get_geometry(window).ok()?.reply().ok()?;
        let corner = server.translate_coordinates(window, self.root, 0, 0).ok()?.reply().ok()?;
        let (position, extent) =
            ([corner.dst_x, corner.dst_y].map(f64::from), [shape.width, shape.height].map(f64::from));
        Some((Obstacle { position, extent, is_maximised: true }, attributes.override_redirect))
    }

    pub fn obstacles(&self, server: &RustConnection) -> Vec<Obstacle> {
        let atoms = &self.atoms;
        let obstacle = |window: Window| {
            let (area, _) = self.area_of(server, window)?;
            let states = numbers(server, window, atoms._NET_WM_STATE);
            // A window can be mapped, and have its full size, while it is rolled up or on another workspace.
            let is_out_of_view = states.contains(&atoms._NET_WM_STATE_HIDDEN)
                || states.contains(&atoms._NET_WM_STATE_SHADED)
                || numbers(server, window, atoms.WM_STATE).first() == Some(&ICONIC_STATE);
            let both_ways = [atoms._NET_WM_STATE_MAXIMIZED_HORZ, atoms._NET_WM_STATE_MAXIMIZED_VERT];
            let is_maximised = states.contains(&atoms._NET_WM_STATE_FULLSCREEN)
                || both_ways.iter().all(|state| states.contains(state));
            (!is_out_of_view && !self.is_desktop_window(server, window)).then_some(Obstacle { is_maximised, ..area })
        };
        numbers(server, self.root, atoms._NET_CLIENT_LIST).into_iter().filter_map(obstacle).collect()
    }
}
