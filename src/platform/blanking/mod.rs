//! How soon the desktop itself dims, blanks or locks the screen. Its settings are only read.

#[cfg(target_os = "linux")]
mod linux;

use std::time::Duration;

/// Times without input. `None` if it never does that, or does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Blanking {
    pub dims: Option<Duration>,
    /// The earlier of blanking and locking.
    pub blanks: Option<Duration>,
}

impl Blanking {
    /// It may run other programs, but only at first and after a change, so it can be polled.
    pub fn of_desktop() -> Self {
        let [dims, blanks] = seconds().map(|all| {
            // Zero and negative numbers mean never.
            let times = all.into_iter().flatten().flat_map(Duration::try_from_secs_f64);
            times.filter(|time| !time.is_zero()).min()
        });
        Self { dims, blanks }
    }
}

#[cfg(target_os = "linux")]
use linux::seconds;

#[cfg(windows)]
fn seconds() -> [Vec<Option<f64>>; 2] {
    [Vec::new(), super::windows::power::display_timeouts().map(|seconds| Some(seconds.into())).into()]
}

#[cfg(not(any(target_os = "linux", windows)))]
fn seconds() -> [Vec<Option<f64>>; 2] {
    Default::default()
}
