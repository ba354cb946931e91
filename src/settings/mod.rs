//! The user's settings: which there are, the file that holds them, and which values are in force.

mod edit;
mod file;
pub mod keys;
mod live;
mod resolve;
mod salvage;
mod stored;
#[cfg(test)]
mod tests;
mod value;

pub use file::SettingsFile;
pub use keys::{Key, Settings};
pub use live::{LiveSettings, SAVE_DELAY};
#[cfg(not(windows))]
pub use resolve::saver_delay;
pub use resolve::{FlagValues, Origin, Sources};
pub use stored::{Change, KeyPath, Stored};
pub use value::{Kind, Monitors, Timings, Value, means_all};
