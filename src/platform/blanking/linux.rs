//! Reading the delays of each Linux desktop. A desktop that leaves a key out of its files gets its built-in default.

use std::process::Command;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::platform::desktop::{Desktop, has_variable};
use crate::platform::{power, x11};
use crate::sync::lock;
use crate::system::{Watcher, program, tool};

/// The delays after which the desktop dims the screen, and those after which it blanks or locks it.
type Seconds = [Vec<Option<f64>>; 2];

/// The battery and the X server send no event, and are asked at most this often.
const POLL_INTERVAL: Duration = Duration::from_secs(10);
/// Where the desktops keep the user's delays, within the configuration folder.
const FILES: [&str; 7] = [
    "dconf/user",
    "glib-2.0/settings/keyfile",
    "kscreenlockerrc",
    "powerdevilrc",
    "powermanagementprofilesrc",
    "xfce4/xfconf/xfce-perchannel-xml/xfce4-screensaver.xml",
    "xfce4/xfconf/xfce-perchannel-xml/xfce4-power-manager.xml",
];

struct Cache {
    watcher: Watcher,
    polled: Option<Instant>,
    is_on_battery: bool,
    of_x11: [Option<f64>; 2],
    of_desktop: Option<Seconds>,
}

pub fn seconds() -> Seconds {
    static CACHE: Mutex<Option<Cache>> = Mutex::new(None);
    let (mut cache, desktop) = (lock(&CACHE), Desktop::current());
    let cache = cache.get_or_insert_with(|| {
        let watcher = Watcher::new(dirs::config_dir().iter().flat_map(|folder| FILES.map(|file| folder.join(file))));
        Cache { watcher, polled: None, is_on_battery: false, of_x11: [None; 2], of_desktop: None }
    });
    let was_on_battery = cache.is_on_battery;
    if cache.polled.is_none_or(|polled| polled.elapsed() >= POLL_INTERVAL) {
        (cache.polled, cache.is_on_battery) = (Some(Instant::now()), power::is_on_battery());
        if !has_variable("WAYLAND_DISPLAY") {
            cache.of_x11 = x11::idle::blanking_seconds().map(|seconds| seconds.map(|seconds| seconds as f64));
        }
    }
    if cache.watcher.has_changed() || was_on_battery != cache.is_on_battery {
        cache.of_desktop = None;
    }
    let [dims, mut blanks] = cache.of_desktop.get_or_insert_with(|| read(desktop, cache.is_on_battery)).clone();
    blanks.extend(cache.of_x11);
    [dims, blanks]
}

fn read(desktop: Desktop, is_on_battery: bool) -> Seconds {
    // A number may follow its type, as in `uint32 300`.
    let gsetting = |schema: &str, key: &str| {
        tool::output(Command::new("gsettings").args(["get", schema, key])).ok()?.rsplit(' ').next().map(String::from)
    };
    let source = if is_on_battery { "battery" } else { "ac" };
    let power_manager = |schema: &str, idle_delay: Option<f64>| {
        let dims = is_true(gsetting(schema, &format!("idle-dim-{source}")));
        [
            vec![number(gsetting(schema, "idle-dim-time")).filter(|_| dims)],
            vec![idle_delay, number(gsetting(schema, &format!("sleep-display-{source}")))],
        ]
    };
    match desktop {
        Desktop::Gnome => {
            let delay = number(gsetting("org.gnome.desktop.session", "idle-delay"));
            let dims = is_true(gsetting("org.gnome.settings-daemon.plugins.power", "idle-dim"));
            // GNOME dims half way to blanking.
            [vec![delay.filter(|_| dims).map(|delay| delay / 2.0)], vec![delay]]
        }
        Desktop::Cinnamon => power_manager(
            "org.cinnamon.settings-daemon.plugins.power",
            number(gsetting("org.cinnamon.desktop.session", "idle-delay")),
        ),
        Desktop::Mate => power_manager("org.mate.power-manager", minutes(gsetting("org.mate.session", "idle-delay"))),
        Desktop::Kde => on_plasma(is_on_battery),
        Desktop::Xfce => on_xfce(is_on_battery),
        _ => Seconds::default(),
    }
}

fn on_plasma(is_on_battery: bool) -> Seconds {
    let is_5 = program::find("kreadconfig6".as_ref()).is_none() && program::find("kreadconfig5".as_ref()).is_some();
    let read = |file: &str, groups: &[&str], key: &str, default: &str| {
        let groups = groups.iter().flat_map(|group| ["--group", group]);
        let mut command = Command::new(if is_5 { "kreadconfig5" } else { "kreadconfig6" });
        Some(
            tool::output(command.args(groups).args(["--file", file, "--key", key, "--default", default]))
                .unwrap_or(default.into()),
        )
    };
    let locker = |key: &str, default: &str| read("kscreenlockerrc", &["Daemon"], key, default);
    let locks = minutes(locker("Timeout", "5")).filter(|_| is_true(locker("Autolock", "true")));
    let (profile, dim_default, off_default) =
        if is_on_battery { ("Battery", "120", "300") } else { ("AC", "300", "600") };
    if is_5 {
        let action = |name: &str| number(read("powermanagementprofilesrc", &[profile, name], "idleTime", "0"));
        // Plasma 5 stores this one in milliseconds, and begins to dim half way there.
        return [vec![action("DimDisplay").map(|ms| ms / 2000.0)], vec![locks, action("DPMSControl")]];
    }
    let action = |name: &str, default: &str| {
        let read =
            |ending: &str, default| read("powerdevilrc", &[profile, "Display"], &format!("{name}{ending}"), default);
        number(read("IdleTimeoutSec", default)).filter(|_| is_true(read("WhenIdle", "true")))
    };
    [vec![action("DimDisplay", dim_default)], vec![locks, action("TurnOffDisplay", off_default)]]
}

/// Its power manager blanks through the X server's timers.
fn on_xfce(is_on_battery: bool) -> Seconds {
    // Each of these programs has a channel of its own name.
    let read = |channel: &str, property: &str, default: &str| {
        program::find(channel.as_ref())?;
        Some(tool::output(Command::new("xfconf-query").args(["-c", channel, "-p", property])).unwrap_or(default.into()))
    };
    let saver = |property: &str, default: &str| read("xfce4-screensaver", &format!("/saver/{property}"), default);
    let locks = is_true(saver("enabled", "true")) && is_true(saver("idle-activation/enabled", "true"));
    let (source, default) = if is_on_battery { ("battery", "300") } else { ("ac", "9") };
    let dims = number(read("xfce4-power-manager", &format!("/xfce4-power-manager/brightness-on-{source}"), default));
    // There, 9 means never.
    [vec![dims.filter(|&seconds| seconds > 9.0)], vec![minutes(saver("idle-activation/delay", "5")).filter(|_| locks)]]
}

fn number(text: Option<String>) -> Option<f64> {
    text?.parse().ok()
}

/// Returns seconds.
fn minutes(text: Option<String>) -> Option<f64> {
    number(text).map(|minutes| minutes * 60.0)
}

fn is_true(text: Option<String>) -> bool {
    text.is_some_and(|text| text == "true")
}
