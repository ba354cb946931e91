//! noisedrift is a program, not a library: [`main`] is all that is public.
//!
//! Each module imports only those above it; `docs/architecture.md` names their jobs.

mod error;

mod sync;

mod field;

mod scene;

mod frame;

mod render;

mod system;

mod catalog;

mod timing;

mod settings;

mod gpu;

mod backend;

mod picture;

mod engine;

mod overlay;

mod talk;

mod ui;

mod host;

mod offline;

mod install;

mod cli;

#[cfg(test)]
mod testing;

#[cfg(any(test, fuzzing))]
mod fuzzing;

pub use cli::main;
#[cfg(fuzzing)]
pub use fuzzing::read_as_every_format;
