//! Surviving a library's panic.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, Location};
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
            let said = describe(panic.payload_as_str().unwrap_or_default(), panic.location());
            match CAUGHT.with_borrow_mut(|caught| caught.as_mut().map(|caught| caught.clone_from(&said))) {
                Some(()) => {}
                None if cfg!(test) => usual(panic),
                None => super::note(said),
            }
        }));
    });
    let outer = CAUGHT.replace(Some(String::new()));
    let outcome = std::panic::catch_unwind(AssertUnwindSafe(work));
    let said = CAUGHT.replace(outer).unwrap_or_default();
    outcome.unwrap_or(Err(Error::Failure(said)))
}

/// With its place, for a bug report, but without the folders of the machine that built it.
fn describe(message: &str, place: Option<&Location>) -> String {
    let cause =
        message.strip_prefix("called `").and_then(|rest| Some(rest.split_once(" value")?.1.trim_start_matches(':')));
    let place = place.map_or(String::new(), |place| {
        let parts: Vec<&str> = place.file().split(['/', '\\']).collect();
        let package = parts.iter().rposition(|part| *part == "src").map_or(0, |source| source.saturating_sub(1));
        format!(" (at {}:{})", parts[package..].join("/"), place.line())
    });
    one_line(&format!("internal error{place}: {}", cause.unwrap_or(message))).trim_end_matches(':').into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_keeps_its_cause_and_its_place() {
        let (outcome, line) = (guard(|| Ok("x".parse::<u8>().unwrap())), line!());
        let said = outcome.unwrap_err().to_string();
        assert!(said.starts_with(&format!("internal error (at src/system/panics.rs:{line}): ParseIntError")), "{said}");
    }
}
