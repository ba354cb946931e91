//! The entry in the desktop's list of applications, and its icon.

use std::path::Path;

use super::{as_text, autostart, exec_line};
use crate::error::Result;
use crate::install::folder::in_data_folder;
use crate::install::{Change, read};

const ENTRY: &str = "applications/noisedrift.desktop";
const ICON: &str = "icons/hicolor/256x256/apps/noisedrift.png";
/// Tells our entry from one that the user has written.
const MARK: &str = "# `noisedrift install` wrote this file, and replaces or removes it unless you delete this line.\n";

/// Adds both, or without `is_wanted` removes them.
pub fn changes(program: &Path, is_wanted: bool) -> Result<Vec<Change>> {
    let (entry, icon) = (in_data_folder(ENTRY)?, in_data_folder(ICON)?);
    if read(&entry)?.is_some_and(|text| !text.starts_with(MARK.as_bytes())) {
        return Ok(Vec::new());
    }
    let text = (is_wanted && !is_packaged()).then(|| as_text(program)).transpose()?.map(|program| {
        let exec = format!("Exec={} ", autostart::escape(&exec_line::quoted(program)));
        MARK.to_owned() + &include_str!("../../../packaging/noisedrift.desktop").replace("Exec=noisedrift ", &exec)
    });
    let picture = text.as_ref().map(|_| include_bytes!("../../../packaging/noisedrift.png").to_vec());
    let changes = [Change::to_own_file(&icon, picture)?, Change::to_own_file(&entry, text.map(String::into_bytes))?];
    Ok(changes.into_iter().flatten().collect())
}

/// Whether a package has installed an entry for all users.
fn is_packaged() -> bool {
    let folders = std::env::var_os("XDG_DATA_DIRS").filter(|folders| !folders.is_empty());
    let own = dirs::data_dir();
    std::env::split_paths(&folders.unwrap_or("/usr/local/share:/usr/share".into()))
        .any(|folder| Some(&folder) != own.as_ref() && folder.join(ENTRY).exists())
}
