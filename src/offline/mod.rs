//! The commands that need no display: `render`, `bench`, `soak` and `doctor`.

pub mod bench;
pub mod doctor;
mod energy;
mod ffmpeg;
pub mod inputs;
mod npy;
mod raw;
pub mod render;
mod repeats;
pub mod report;
pub mod soak;
mod still;
mod track;
mod video;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::error::{Error, Result};

fn cannot_run(kind: crate::backend::Kind) -> impl Fn(Error) -> Error {
    move |cause| Error::Failure(format!("the {} back end cannot run: {cause}", kind.name()))
}

fn progress_bar(frames: u64) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} frames, {eta} left").map_err(Error::failure)?;
    Ok(ProgressBar::new(frames).with_style(style).with_finish(ProgressFinish::AndClear))
}
