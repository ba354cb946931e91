//! Which display this process belongs to, according to its environment.

use std::path::PathBuf;

use crate::error::{Error, Result};

/// Whether the display is Wayland's rather than X11's. Fails where there is neither.
pub fn is_wayland() -> Result<bool> {
    let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let socket = std::env::var_os("WAYLAND_DISPLAY").filter(|name| !name.is_empty());
    // A terminal multiplexer keeps the name from a session that has ended.
    let answers = |name: std::ffi::OsString| {
        std::os::unix::net::UnixStream::connect(dirs::runtime_dir().unwrap_or_default().join(name)).is_ok()
    };
    match (is_set("WAYLAND_SOCKET"), socket, is_set("DISPLAY")) {
        (true, ..) | (_, Some(_), false) => Ok(true),
        (_, socket, true) => Ok(socket.is_some_and(answers)),
        (_, None, false) => Err(Error::failure("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set")),
    }
}

/// A name such as `wayland-0` or `:1`, the same for every spelling of one display. `None` where there is no display.
pub fn name() -> Option<String> {
    if !is_wayland().ok()? {
        return Some(x11_name(&std::env::var_os("DISPLAY")?.to_string_lossy()));
    }
    let socket = PathBuf::from(std::env::var_os("WAYLAND_DISPLAY").unwrap_or("wayland-0".into()));
    let in_runtime_folder = dirs::runtime_dir().and_then(|folder| socket.strip_prefix(folder).ok());
    Some(in_runtime_folder.unwrap_or(&socket).to_string_lossy().into())
}

/// The host `unix` and the screen `.0` are the defaults.
fn x11_name(display: &str) -> String {
    let display = display.strip_suffix(".0").unwrap_or(display);
    display.strip_prefix("unix:").map_or(display.into(), |number| format!(":{number}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_x11_display_have_one_name() {
        let names = [":1", ":1.0", "unix:1.0", ":10", ":1.1", "10.0.0.0:1"].map(x11_name);
        assert_eq!(names, [":1", ":1", ":1", ":10", ":1.1", "10.0.0.0:1"]);
    }
}
