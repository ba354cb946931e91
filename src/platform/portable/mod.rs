//! What winit can do on every system. Where it falls short, these call on that system's own folder.

pub mod monitors;
pub mod placement;
pub mod refresh;
pub mod saver;
