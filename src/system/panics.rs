//! Surviving a library's panic.

use std::cell::RefCell;
use std::panic::AssertUnwindSafe;
use std::sync::Once;

use crate::error::{Error, Result, one_line};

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
