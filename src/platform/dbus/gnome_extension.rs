//! Our extension for GNOME Shell, in `assets/gnome-extension`. It copies the wallpaper's windows into the shell's own
//! backgrounds, and knows what X11 cannot: each monitor's real pixels, and whether its wallpaper is in view.

use std::collections::HashMap;

use zbus::zvariant::OwnedValue;

use super::bus::{Bus, GNOME_DISPLAYS, Object};
use crate::platform::desktop::{Desktop, has_variable};
use crate::platform::monitor::{Monitor, MonitorName};

const SHELL: Object = ["org.gnome.Shell", "/org/gnome/Shell", "org.gnome.Shell"];
const EXTENSION: Object = ["org.gnome.Shell", "/org/noisedrift/Wallpaper", "org.noisedrift.Wallpaper1"];

/// The first number of the running GNOME Shell's version.
pub fn shell_version() -> Option<u32> {
    let version: String = session_bus()?.property(SHELL, "ShellVersion")?;
    version.split('.').next()?.parse().ok()
}

pub fn is_active() -> bool {
    let introspectable = [EXTENSION[0], EXTENSION[1], "org.freedesktop.DBus.Introspectable"];
    session_bus().is_some_and(|bus| {
        bus.call(introspectable, "Introspect", &()).is_ok_and(|xml: String| xml.contains(EXTENSION[2]))
    })
}

/// Whether the extension has started this process to draw the lock screen, in ordinary full-screen windows.
pub fn is_lock_screen() -> bool {
    has_variable("NOISEDRIFT_GNOME_LOCK_SCREEN")
}

fn session_bus() -> Option<Bus> {
    (Desktop::current() == Desktop::Gnome).then(Bus::session)?.ok()
}

pub struct Extension {
    bus: Option<Bus>,
    /// In the shell's order, each with whether it is hidden. `None` while the extension is not running.
    pub monitors: Option<Vec<(Monitor, bool)>>,
}

impl Extension {
    pub fn new() -> Self {
        Self { bus: session_bus(), monitors: None }
    }

    /// The title by which the extension finds the window of the monitor with this index.
    pub fn window_title(monitor: u64) -> String {
        format!("noisedrift monitor {monitor}")
    }

    /// Asks for the monitors, which also makes the extension look for new windows.
    pub fn update(&mut self) {
        let Some(bus) = &self.bus else { return };
        let known = self.monitors.as_deref().unwrap_or_default();
        let monitor = |(x, y, width, height, pixel_width, pixel_height, refresh_hz, is_primary, is_hidden)| {
            let (position, extent, pixels) = ([x, y], [width, height], [pixel_width, pixel_height]);
            let refresh_hz = Some(refresh_hz).filter(|&rate: &f64| rate > 0.0);
            (Monitor { name: MonitorName::default(), position, extent, pixels, refresh_hz, is_primary }, is_hidden)
        };
        match bus.call::<Vec<_>>(EXTENSION, "Update", &()) {
            Ok(monitors) => self.monitors = Some(with_names(monitors.into_iter().map(monitor).collect(), known, bus)),
            // A shell that is too busy to answer in time still has the extension.
            Err(zbus::Error::InputOutput(cause)) if cause.kind() == std::io::ErrorKind::TimedOut => {}
            Err(_) => self.monitors = None,
        }
    }
}

/// The shell does not tell an extension the connectors' names, so each is found by its monitor's position. Mutter is asked
/// only if the monitors differ from those `known`.
fn with_names(mut found: Vec<(Monitor, bool)>, known: &[(Monitor, bool)], bus: &Bus) -> Vec<(Monitor, bool)> {
    let unnamed = |monitors: &[(Monitor, bool)]| monitors.iter().map(|(one, _)| one.named("")).collect::<Vec<_>>();
    let is_known = unnamed(&found) == unnamed(known) && known.iter().all(|(one, _)| !one.name.as_str().is_empty());
    let names = match is_known {
        true => known.iter().map(|(monitor, _)| (monitor.position, monitor.name)).collect(),
        false => connectors(bus).unwrap_or_default(),
    };
    found.iter_mut().for_each(|(monitor, _)| monitor.name = names.get(&monitor.position).copied().unwrap_or_default());
    found
}

/// By their positions on the desktop. Of monitors that mirror each other, it has the first.
fn connectors(bus: &Bus) -> Option<HashMap<[i32; 2], MonitorName>> {
    type Properties = HashMap<String, OwnedValue>;
    /// The connector, the vendor, the product and the serial number.
    type Identity = (String, String, String, String);
    type Mode = (String, i32, i32, f64, f64, Vec<f64>, Properties);
    type Physical = (Identity, Vec<Mode>, Properties);
    type Logical = (i32, i32, f64, u32, bool, Vec<Identity>, Properties);
    let (_, _, logical, _): (u32, Vec<Physical>, Vec<Logical>, Properties) =
        bus.call(GNOME_DISPLAYS, "GetCurrentState", &()).ok()?;
    logical.iter().map(|(x, y, .., shown_on, _)| Some(([*x, *y], MonitorName::new(&shown_on.first()?.0)))).collect()
}
