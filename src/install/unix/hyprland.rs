//! The line that starts a program with Hyprland, in the language of the user's configuration.

use std::path::PathBuf;

use crate::system::files;

/// The configuration file's name, and the line to add to it.
pub fn startup_line(command: &str) -> (&'static str, String) {
    if uses_lua() {
        let text = command.replace('\\', r"\\").replace('"', "\\\"");
        ("hyprland.lua", format!("hl.on(\"hyprland.start\", function() hl.exec_cmd(\"{text}\") end)"))
    } else {
        // A single `#` starts a comment.
        ("hyprland.conf", format!("exec-once = {}", command.replace('#', "##")))
    }
}

/// Since version 0.55, Hyprland ignores `hyprland.conf` if there is a `hyprland.lua`.
fn uses_lua() -> bool {
    if let Some(file) = std::env::var_os("HYPRLAND_CONFIG").map(PathBuf::from) {
        return files::extension(&file) == "lua";
    }
    let exists = |name: &str| dirs::config_dir().is_some_and(|folder| folder.join("hypr").join(name).exists());
    exists("hyprland.lua") || !exists("hyprland.conf")
}
