//! How soon the desktop itself blanks or locks the screen. Its settings are only read.

use std::process::{Command, Stdio};
use std::time::Duration;

use super::desktop::Desktop;

/// `None` if it never does, or does not say.
pub fn blanks_after(desktop: Desktop) -> Option<Duration> {
    let delay =
        |schema: &str| answer("gsettings", &["get", schema, "idle-delay"])?.rsplit(' ').next()?.parse::<u64>().ok();
    let own = match desktop {
        Desktop::Gnome => vec![delay("org.gnome.desktop.session")],
        Desktop::Cinnamon => vec![delay("org.cinnamon.desktop.session")],
        Desktop::Mate => vec![delay("org.mate.session").map(|minutes| minutes.saturating_mul(60))],
        Desktop::Kde => on_kde().into(),
        #[cfg(target_os = "linux")]
        _ if !super::desktop::has_variable("WAYLAND_DISPLAY") => super::x11::idle::blanking_seconds().into(),
        _ => Vec::new(),
    };
    own.into_iter().flatten().filter(|&seconds| seconds > 0).min().map(Duration::from_secs)
}

fn answer(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).stderr(Stdio::null()).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// The lock, and the display's power in Plasma 6 and in Plasma 5.
fn on_kde() -> [Option<u64>; 3] {
    let read = |file: &str, groups: &[&str], key: &str, default: &str| {
        let groups = groups.iter().flat_map(|group| ["--group", group]);
        let arguments: Vec<&str> = groups.chain(["--file", file, "--key", key, "--default", default]).collect();
        answer("kreadconfig6", &arguments).or_else(|| answer("kreadconfig5", &arguments))
    };
    let seconds = |text: Option<String>, unit: f64| Some((text?.parse::<f64>().ok()? * unit) as u64);
    let locks = read("kscreenlockerrc", &["Daemon"], "Autolock", "true").is_some_and(|locks| locks == "true");
    [
        seconds(read("kscreenlockerrc", &["Daemon"], "Timeout", "5"), 60.0).filter(|_| locks),
        seconds(read("powerdevilrc", &["AC", "Display"], "TurnOffDisplayIdleTimeoutSec", "0"), 1.0),
        seconds(read("powermanagementprofilesrc", &["AC", "DPMSControl"], "idleTime", "0"), 1.0),
    ]
}
