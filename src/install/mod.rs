//! `install` and `uninstall`: registering the screensaver for the current user.
//!
//! Each system lists the [`Change`]s that are still needed, so a second run finds none.

#[cfg(windows)]
mod registry;
#[cfg(not(windows))]
mod unix;
#[cfg(not(windows))]
pub mod xscreensaver;

use std::path::{Path, PathBuf};

#[cfg(windows)]
use registry as system;
#[cfg(not(windows))]
use unix as system;

use crate::error::{Context, Result};
use crate::system::files;

struct Change {
    /// In the imperative: "add noisedrift to ~/.xscreensaver".
    what: String,
    make: Box<dyn FnOnce() -> Result<()>>,
}

impl Change {
    /// `None` if the file is like that already. No `contents` removes it.
    fn to_file(what: String, path: &Path, contents: Option<Vec<u8>>) -> Result<Option<Self>> {
        if read(path)? == contents {
            return Ok(None);
        }
        let path = path.to_owned();
        let make = move || match contents {
            Some(contents) => {
                path.parent().map_or(Ok(()), files::make_folder).and_then(|()| files::write(&path, contents))
            }
            None => std::fs::remove_file(&path).context(format_args!("cannot remove {}", path.display())),
        };
        Ok(Some(Self { what, make: Box::new(make) }))
    }

    /// For a file that is ours alone.
    fn to_own_file(path: &Path, contents: Option<Vec<u8>>) -> Result<Option<Self>> {
        let verb = if contents.is_some() { "write" } else { "remove" };
        Self::to_file(format!("{verb} {}", path.display()), path, contents)
    }
}

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

fn this_program() -> Result<PathBuf> {
    std::env::current_exe().context("cannot find this program's file")
}

pub fn install(dry_run: bool, print: &mut dyn FnMut(String) -> Result<()>) -> Result<()> {
    let program = this_program()?;
    apply(system::changes(&program, true)?, dry_run, print)?;
    print(format!("\n{}", system::advice(&program)?))
}

pub fn uninstall(dry_run: bool, print: &mut dyn FnMut(String) -> Result<()>) -> Result<()> {
    apply(system::changes(&this_program()?, false)?, dry_run, print)
}

fn apply(changes: Vec<Change>, dry_run: bool, print: &mut dyn FnMut(String) -> Result<()>) -> Result<()> {
    if changes.is_empty() {
        return print("Nothing to change.\n".into());
    }
    for Change { what, make } in changes {
        if !dry_run {
            make()?;
        }
        print(format!("{} {what}\n", if dry_run { "Would" } else { "Done:" }))?;
    }
    Ok(())
}
