//! What drivers, desktops and disks do to a program that runs for long.

mod cuda;
mod device;
mod disk;
mod limits;
pub mod vulkan;

use crate::process::output_of;
use crate::sandbox::Sandbox;

/// With `source`, compiled with `flags`, in place of the system's library of that `name`.
fn with_library(sandbox: Sandbox, name: &str, source: &str, flags: &str) -> Sandbox {
    sandbox.write("library.c", source);
    output_of(&mut sandbox.other("cc", &format!("-shared -fPIC -o {name} library.c {flags}")));
    sandbox.with("LD_LIBRARY_PATH", &format!(".:{}", std::env::var("LD_LIBRARY_PATH").unwrap_or_default()))
}
