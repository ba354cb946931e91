//! What the program needs of the operating system.

pub mod energy;
pub mod files;
pub mod interrupt;
pub mod log;
pub mod machine;
mod panics;
pub mod threads;

pub use log::note;
pub use panics::guard;
