//! Deciding which scene plays: from the flags, the settings, the playlist and files that are saved. Draws nothing.

mod channel;
mod current;
mod director;
mod flags;
mod opening;
mod schedule;
mod sources;
#[cfg(test)]
mod tests;
mod too_slow;
mod user_files;

pub use current::{Current, Tunings, tuning_key, tuning_key_of_file};
pub use director::Director;
pub use flags::Flags;
pub use sources::{PaletteSource, SceneSource};
pub use user_files::UserFiles;
