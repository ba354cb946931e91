//! The one error type. Its two kinds are the two failing exit codes.

use std::fmt::Display;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// Something that the user wrote and can correct.
    #[error("{0}")]
    Input(String),
    /// The machine, a driver or the desktop let us down.
    #[error("{0}")]
    Failure(String),
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    pub fn failure(message: impl Display) -> Self {
        Self::Failure(message.to_string())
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
