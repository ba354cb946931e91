//! `install` and `uninstall`: setting up the screensaver and the wallpaper for the current user.
//!
//! Each system lists the [`Change`]s that are still needed, so a second run finds none.

mod choice;
#[cfg(target_os = "linux")]
mod folder;
mod launch;
pub mod overview;
mod presence;
pub mod still;
#[cfg(not(windows))]
pub mod unix;
#[cfg(windows)]
pub mod windows;

use std::fmt::Display;
use std::path::Path;

pub use system::starts_wallpaper_at_login;
#[cfg(not(windows))]
use unix as system;
#[cfg(windows)]
use windows as system;

use crate::error::{Context, Error, Result};
use crate::mode::Mode;
use crate::system::daemon::Daemon;
use crate::system::program::path as this_program;
use crate::system::{files, print};

struct Change {
    /// A description in the imperative, such as "add noisedrift to ~/.xscreensaver".
    what: String,
    make: Box<dyn FnOnce() -> Result<()>>,
}

impl Change {
    /// `None` if the file is like that already. No `contents` removes it.
    fn to_file(what: String, path: &Path, contents: Option<Vec<u8>>) -> Result<Option<Self>> {
        let earlier = read(path)?;
        if earlier == contents {
            return Ok(None);
        }
        let path = path.to_owned();
        let make = move || match contents {
            Some(contents) => replace(&path, earlier, &contents),
            None => std::fs::remove_file(&path).context(format_args!("cannot remove {}", path.display())),
        };
        Ok(Some(Self { what, make: Box::new(make) }))
    }

    /// Like [`Self::to_file`], for a file that nothing but noisedrift writes.
    fn to_own_file(path: &Path, contents: Option<Vec<u8>>) -> Result<Option<Self>> {
        let verb = if contents.is_some() { "write" } else { "remove" };
        Self::to_file(format!("{verb} {}", path.display()), path, contents)
    }
}

fn make(change: Option<Change>) -> Result<()> {
    change.map_or(Ok(()), |change| (change.make)())
}

/// `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some).context(format_args!("cannot read {}", path.display())),
    }
}

/// Replaces the file unless it differs from `earlier`, which means that someone has saved it since it was read.
fn replace(path: &Path, earlier: Option<Vec<u8>>, contents: &[u8]) -> Result<()> {
    path.parent().map_or(Ok(()), files::make_folder)?;
    let is_written = files::write_if(path, contents, || read(path).is_ok_and(|now| now == earlier))?;
    is_written
        .then_some(())
        .ok_or_else(|| Error::Failure(format!("another program has just changed {}; try again", path.display())))
}

/// Why something that is installed cannot start.
pub struct Fault {
    mode: Mode,
    cause: String,
    is_fixed_by_installing: bool,
}

impl Fault {
    fn needs_installing(cause: String, mode: Mode) -> Self {
        Self { mode, cause, is_fixed_by_installing: true }
    }

    fn missing_program(entry: impl Display, program: &str, mode: Mode) -> Self {
        Self::needs_installing(format!("{entry} starts {program}, which does not exist"), mode)
    }

    #[cfg(not(windows))]
    fn other(cause: impl Display, mode: Mode) -> Self {
        Self { mode, cause: cause.to_string(), is_fixed_by_installing: false }
    }

    fn into_error(self) -> Error {
        let flag = if self.mode == Mode::Wallpaper { " --wallpaper" } else { "" };
        let advice = self.is_fixed_by_installing.then(|| format!("; run `noisedrift install{flag}` again"));
        Error::Failure(self.cause + &advice.unwrap_or_default())
    }
}

pub fn install(job: Job, dry_run: bool) -> Result<()> {
    apply(changes(&[job])?, dry_run)?;
    let choosing =
        (job.mode == Mode::Wallpaper).then(|| "`noisedrift set wallpaper_scene NAME` chooses what it shows.".into());
    job.advice()?.into_iter().chain(choosing).try_for_each(|line| print(line + "\n"))
}

/// Installing or uninstalling the screensaver or the wallpaper.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Job {
    pub mode: Mode,
    pub installs: bool,
    /// Installing the wallpaper also puts it on the lock screen. Without this the lock screen is left as it is.
    /// Uninstalling always restores the lock screen. With this set, the desktop's wallpaper stays installed.
    pub lock_screen: bool,
}

impl Job {
    pub fn new(mode: Mode, installs: bool) -> Self {
        Self { mode, installs, lock_screen: false }
    }

    fn is_only_for_lock_screen(self) -> bool {
        self.lock_screen && !self.installs
    }

    fn changes(self) -> Result<Vec<Change>> {
        let changes = match self.is_only_for_lock_screen() {
            true => system::leaving_lock_screen()?,
            false => system::changes(&this_program()?, self)?,
        };
        if self.mode == Mode::Wallpaper { still::with_changes(self, changes) } else { Ok(changes) }
    }

    fn advice(self) -> Result<Vec<String>> {
        let on_stills = if self.mode == Mode::Wallpaper { still::advice(self) } else { Vec::new() };
        Ok([system::advice(&this_program()?, self)?, on_stills].concat())
    }

    fn run(self) -> Result<()> {
        changes(&[self])?.into_iter().try_for_each(|change| (change.make)())
    }
}

pub fn uninstall(jobs: &[Job], dry_run: bool) -> Result<()> {
    apply(changes(jobs)?, dry_run)
}

/// The jobs' changes, and those of the launcher, which stays for as long as either mode is installed.
fn changes(jobs: &[Job]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for job in jobs {
        changes.extend(job.changes()?);
    }
    #[cfg(any(target_os = "linux", windows))]
    {
        let is_left = |mode: Mode| {
            let has_parts = || Job::new(mode, false).changes().map_or(true, |changes| !changes.is_empty());
            jobs.iter().all(|job| job.mode != mode || job.is_only_for_lock_screen()) && has_parts()
        };
        let installs = jobs.iter().any(|job| job.installs);
        if installs || !Mode::BACKGROUND.into_iter().any(is_left) {
            changes.extend(system::launcher::changes(&this_program()?, installs)?);
        }
    }
    Ok(changes)
}

/// For `doctor`: what is installed and what is running, each with its topic.
pub fn status() -> Vec<(&'static str, String)> {
    let list = |all: Vec<String>| if all.is_empty() { "nothing".into() } else { all.join("; ") };
    let installed = this_program().and_then(|program| system::installed(&program));
    let running = Daemon::ALL.into_iter().flat_map(Daemon::running_copies);
    let mut lines =
        vec![("installed", installed.map_or_else(|why| why.to_string(), list)), ("running", list(running.collect()))];
    lines.push(("saver after", system::delay()));
    lines.extend(still::status().map(|status| ("still", status)));
    lines
}

/// For `doctor`: what is installed and cannot start.
pub fn faults() -> Vec<Error> {
    this_program().iter().flat_map(|program| system::faults(program)).map(Fault::into_error).collect()
}

fn apply(changes: Vec<Change>, dry_run: bool) -> Result<()> {
    if changes.is_empty() {
        return print("Nothing to change.\n");
    }
    for Change { what, make } in changes {
        if !dry_run {
            make()?;
        }
        print(format!("{} {what}\n", if dry_run { "Would" } else { "Done:" }))?;
    }
    Ok(())
}
