//! Finding the other programs of this desktop session by name.

use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// The name and the folder in `/proc` of each such process of this user, unless it is known to belong to another session.
pub fn in_session(names: &[&'static str]) -> impl Iterator<Item = (&'static str, PathBuf)> {
    let ours = |name: &str| Some([name.as_bytes(), b"=", std::env::var_os(name)?.as_encoded_bytes()].concat());
    let session: Vec<Vec<u8>> = ["XDG_RUNTIME_DIR", "WAYLAND_DISPLAY"].into_iter().filter_map(ours).collect();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |process| {
        let (folder, user) = (process.path(), rustix::process::getuid().as_raw());
        let command = std::fs::read_to_string(folder.join("comm")).ok()?;
        let name = *names.iter().find(|name| **name == command.trim_end())?;
        let has_all =
            |all: Vec<u8>| session.iter().all(|ours| all.split(|&byte| byte == 0).any(|theirs| theirs == ours));
        let is_ours = process.metadata().ok()?.uid() == user;
        (is_ours && std::fs::read(folder.join("environ")).map_or(true, has_all)).then_some((name, folder))
    })
}
