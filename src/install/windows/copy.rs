//! The copies of the program that Windows starts. They open no console, and outlast the folder that was unpacked.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;

use crate::error::{Error, Result};
use crate::install::{Change, read};
use crate::system::files;

pub const SAVER: &str = "noisedrift.scr";

pub fn path(name: &str) -> Result<PathBuf> {
    Ok(files::state_folder()?.join(name))
}

/// Writes the copy at `path`, or without `installs` removes it.
pub(super) fn change(path: &Path, program: &Path, installs: bool) -> Result<Option<Change>> {
    // The settings window may be this very copy, and a running program cannot be removed.
    if same_file::is_same_file(path, program).unwrap_or(false) {
        return Ok(None);
    }
    let contents = installs.then(|| without_console(read(program)?.unwrap_or_default())).transpose()?;
    Ok(Change::to_own_file(path, contents)?.map(|Change { what, make }| {
        let path = path.to_owned();
        let make = move || {
            await_unused(&path);
            make()
        };
        Change { what, make: Box::new(make) }
    }))
}

/// Windows keeps a program's file in use for a moment after its process has released its lock, and for as long as the
/// process that draws a still picture runs.
fn await_unused(program: &Path) {
    const LONGEST: Duration = Duration::from_secs(10);
    let refusal = || File::options().write(true).open(program).err()?.raw_os_error();
    let started = Instant::now();
    while refusal() == Some(ERROR_SHARING_VIOLATION as i32) && started.elapsed() < LONGEST {
        std::thread::sleep(Duration::from_millis(100));
    }
}

/// A `.scr` is this same program marked as a GUI one, for which Windows opens no console.
fn without_console(mut program: Vec<u8>) -> Result<Vec<u8>> {
    const HEADER_POINTER: usize = 0x3c;
    const SUBSYSTEM: usize = 92;
    const WINDOWS_GUI: u16 = 2;
    let pointer = program.get(HEADER_POINTER..).and_then(|bytes| bytes.first_chunk()).copied();
    let header = pointer.and_then(|pointer| program.get_mut(u32::from_le_bytes(pointer) as usize..));
    let subsystem = header
        .filter(|header| header.starts_with(b"PE\0\0"))
        .and_then(|header| header.get_mut(SUBSYSTEM..SUBSYSTEM + 2));
    subsystem
        .ok_or_else(|| Error::failure("this program's file is damaged"))?
        .copy_from_slice(&WINDOWS_GUI.to_le_bytes());
    Ok(program)
}
