//! The one error type. It has a variant for each kind of failure on which a caller acts.

use std::fmt::Display;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Something that the user wrote and can correct, and that has no variant of its own.
    #[error("{0}")]
    Input(String),
    #[error("{0}")]
    UnknownScene(String),
    #[error("{0}")]
    InvalidPalette(String),
    /// A look does not compile, or breaks a limit.
    #[error("{0}")]
    InvalidLook(String),
    /// The user has asked for more than fits, and nothing was allocated.
    #[error("{0}")]
    TooLarge(String),
    /// Memory has run out, or the work is beyond this device's limits.
    #[error("{0}")]
    OutOfResources(String),
    /// The machine, a driver or the desktop has failed.
    #[error("{0}")]
    Failure(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// An [`Error::Input`] that begins with the name of the file at fault.
    pub fn in_file(path: &std::path::Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }

    pub fn failure(message: impl Display) -> Self {
        Self::Failure(message.to_string())
    }

    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input(_)
            | Self::UnknownScene(_)
            | Self::InvalidPalette(_)
            | Self::InvalidLook(_)
            | Self::TooLarge(_) => 2,
            Self::OutOfResources(_) | Self::Failure(_) => 1,
        }
    }

    /// Whether the same work might succeed on a new device or another back end.
    pub fn is_worth_retrying(&self) -> bool {
        matches!(self, Self::OutOfResources(_) | Self::Failure(_))
    }
}

/// Turns a library's error into a [`Error::Failure`] that says what we were doing.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Failure(format!("{doing}: {cause}")))
    }
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
