//! The `set` command.

use super::arguments::{CommonArguments, SetArguments};
use crate::error::{Error, Result};
use crate::gpu;
use crate::settings::{Assignment, Role};
use crate::system::note;

pub fn run(common: &CommonArguments, arguments: &SetArguments) -> Result<()> {
    let Assignment { key, value, alone } = Assignment::parse(&arguments.key, arguments.value.as_deref())?;
    let adapter = alone.adapter.as_deref().and_then(|name| gpu::check_adapter(name).err());
    if let Some(cause) =
        common.library().faults_in_names(&alone).into_iter().map(|(_, cause)| cause).chain(adapter).next()
    {
        return Err(Error::Input(format!("`{key}`: {cause}")));
    }
    let store =
        common.store().ok_or_else(|| Error::failure("this account has no folder for settings; use --config"))?;
    store.save(&[(&key, value)])?;
    let (settings, faults) = store.read()?;
    for fault in faults {
        note(format_args!("saved, but nothing that is running follows until this is mended: {fault}"));
    }
    if key == "scene" && alone.scene.is_some() && settings.playlist.is_some_and(|names| !names.is_empty()) {
        note("saved, but the playlist comes first; `noisedrift set playlist --unset` removes it");
    }
    if ["scene", "playlist"].contains(&key.as_str()) && settings.pinned[Role::Wallpaper as usize].is_some() {
        note("saved, but the wallpaper has a scene of its own; `noisedrift set wallpaper_scene --unset` frees it");
    }
    Ok(())
}
