//! The commands that need no display: `render` and `bench`.

pub mod bench;
mod npy;
pub mod render;
pub mod report;
mod video;

use crate::error::Error;

fn cannot_run(kind: crate::backend::Kind) -> impl Fn(Error) -> Error {
    move |cause| Error::Failure(format!("the {} back end cannot run: {cause}", kind.name()))
}
