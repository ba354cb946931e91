//! The drawing core: records fields, look and finish into the caller's encoder, on the caller's
//! device. It never opens a device, submits, waits, starts a thread, or reads a clock or the disk.

mod atmosphere;
mod between;
mod daylight;
mod depth;
mod effects;
mod explain;
mod field_pass;
mod field_texture;
mod finish;
mod kernel;
mod key_frames;
mod limits;
mod names;
mod objects;
mod painter;
mod palette_texture;
mod pass;
mod passes;
mod pipelines;
mod probe;
mod program;
mod recorder;
mod space;
mod stamps;
#[cfg(test)]
pub mod testing;
mod theming;
mod uniforms;

#[cfg(feature = "app")]
pub use between::IMMEDIATE_BYTES;
pub use field_pass::FieldPass;
pub use field_texture::FieldTexture;
pub use finish::{Finisher, Mix, begin_pass};
pub use kernel::{Batch, Entry, Kernel};
pub use key_frames::{Bands, KeyFrames, Pace, Task};
pub use objects::{Objects, buffer_binding, size_of_view};
pub use painter::{Form, Painted, Painter, Source, fits};
pub use pipelines::Pipelines;
pub use probe::Probe;
pub use program::check;
pub use recorder::Recorder;
pub use stamps::{PassStamps, Stamps};
