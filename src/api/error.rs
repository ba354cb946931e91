/// Why a call was refused. Each kind carries a message for people, whose wording may change.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No built-in scene has that name.
    #[error("{0}")]
    UnknownScene(String),
    /// The scene's text, or a file that it names, is incomplete or has a mistake.
    #[error("{0}")]
    InvalidScene(String),
    /// The text is not a palette.
    #[error("{0}")]
    InvalidPalette(String),
    /// The scene's own look does not compile.
    #[error("{0}")]
    InvalidLook(String),
    /// A side is 0 or over 16384, or a part lies outside its view.
    #[error("{0}")]
    InvalidView(String),
    /// The time is not a number within a century of zero.
    #[error("{0}")]
    InvalidTime(String),
    /// The texture's format, usage or shape does not suit the call.
    #[error("{0}")]
    InvalidTarget(String),
    /// The view is too large for the memory or the device. Its parts may not be.
    #[error("{0}")]
    TooLarge(String),
    /// The device cannot run compute shaders, or its limits are below wgpu's downlevel defaults.
    #[error("{0}")]
    UnsupportedDevice(String),
}

/// Not a `From`, which would make the crate's own error type a part of the public interface.
pub(super) fn public(error: crate::error::Error) -> Error {
    use crate::error::Error as Own;
    match error {
        Own::Input(message) => Error::InvalidScene(message),
        Own::UnknownScene(message) => Error::UnknownScene(message),
        Own::InvalidPalette(message) => Error::InvalidPalette(message),
        Own::InvalidLook(message) => Error::InvalidLook(message),
        Own::TooLarge(message) | Own::OutOfResources(message) => Error::TooLarge(message),
        Own::Failure(message) => Error::UnsupportedDevice(message),
    }
}
