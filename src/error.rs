//! The one error type. Its two kinds are the two failing exit codes.

use std::cell::RefCell;
use std::fmt::Display;
use std::panic::AssertUnwindSafe;
use std::sync::Once;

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

/// Writes a line to standard error, and to the log if one is kept. Unlike `eprintln!`, it survives
/// a closed stream.
pub fn note(message: impl Display) {
    use std::io::Write;
    let _ = writeln!(std::io::stderr(), "noisedrift: {message}");
    crate::log::append(&message);
}

thread_local! {
    /// Set inside [`guard`], to what the last panic said.
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Turns a panic into an error. wgpu and egui-wgpu panic in places when the device is lost under
/// them, so the caller must throw away all that `work` touched on the device.
pub fn guard<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            let said = panic.payload_as_str().unwrap_or("a library gave up");
            if CAUGHT.with_borrow_mut(|caught| caught.as_mut().map(|caught| *caught = one_line(said))).is_none() {
                usual(panic);
            }
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let outcome = std::panic::catch_unwind(AssertUnwindSafe(work));
    let said = CAUGHT.replace(outer).unwrap_or_default();
    outcome.unwrap_or(Err(Error::Failure(said)))
}

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
