//! The `idle` command.

use super::arguments::{CommonArguments, IdleArguments};
use crate::error::Result;

#[cfg(not(target_os = "linux"))]
pub fn run(_: &CommonArguments, _: &IdleArguments) -> Result<()> {
    Err(crate::error::Error::failure(
        "`idle` is for Linux; Windows starts the screensaver itself after `noisedrift install`",
    ))
}

#[cfg(target_os = "linux")]
pub fn run(common: &CommonArguments, arguments: &IdleArguments) -> Result<()> {
    use crate::platform::blanking::Blanking;
    use crate::settings::default_delay;
    use crate::system::Watcher;

    super::saver::check(&arguments.saver.screens)?;
    common.one_backend()?;
    let Some(instance) = super::saver::lock_instance(crate::mode::Mode::Saver)? else { return Ok(()) };
    let mut saver = std::process::Command::new(crate::system::program::path()?);
    saver.arg("saver").args(flags_for_the_saver());

    let file = common.settings_file().filter(|_| arguments.after.is_none());
    let watcher = Watcher::new(file.iter().map(|file| file.path.clone()));
    let mut after = if arguments.after.is_some() { arguments.after } else { common.stored()?.chosen_delay() };
    let followed = || {
        let read = file.as_ref().filter(|_| watcher.has_changed()).and_then(|file| file.read().ok());
        after = read.filter(|(_, faults)| faults.is_empty()).map_or(after, |(stored, _)| stored.chosen_delay());
        after.unwrap_or_else(|| default_delay(Blanking::of_desktop()).0)
    };
    crate::modes::idle::run(&instance, followed, saver)
}

/// All the flags that were given, except `--after`.
#[cfg(target_os = "linux")]
fn flags_for_the_saver() -> Vec<std::ffi::OsString> {
    let mut parser = super::arguments::command();
    parser.build();
    let matches = parser.clone().get_matches();
    let (Some(idle), Some(given)) = (parser.find_subcommand("idle"), matches.subcommand_matches("idle")) else {
        return Vec::new();
    };
    let is_given = |name: &str| {
        given.try_contains_id(name).is_ok() && given.value_source(name) == Some(clap::parser::ValueSource::CommandLine)
    };
    let flags = idle.get_arguments().filter(|flag| flag.get_id() != "after" && is_given(flag.get_id().as_str()));
    let written = |flag: &clap::Arg| -> Vec<std::ffi::OsString> {
        let name = format!("--{}", flag.get_long().unwrap_or_default());
        let values: Vec<_> = given.get_raw(flag.get_id().as_str()).into_iter().flatten().collect();
        if !flag.get_action().takes_values() || values.is_empty() {
            return vec![name.into()];
        }
        let lists = values.chunks(if flag.get_value_delimiter().is_some() { values.len().max(1) } else { 1 });
        lists.map(|list| [name.as_ref(), list.join(",".as_ref()).as_os_str()].join("=".as_ref())).collect()
    };
    flags.flat_map(written).collect()
}
