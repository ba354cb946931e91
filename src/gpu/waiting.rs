//! Waiting for the device, and deciding that it has hung.

use std::sync::Arc;
use std::time::Duration;

use super::{Fault, Gpu};
use crate::error::Result;
use crate::scene::Look;
use crate::sync::lock;
use crate::system::quarantine::Marker;

/// No working frame takes this long. After that the device counts as hung.
pub(super) const TIMEOUT: Duration = Duration::from_secs(15);
const SOFTWARE_TIMEOUT: Duration = Duration::from_secs(600);
/// A user's look has passed a trial at one second a frame, so after this long it is marked in case the run is ended.
const STALLED_SECONDS: u64 = 3;

impl Gpu {
    /// Runs the callbacks of finished work.
    pub fn poll(&self) -> Result<()> {
        self.maintain(wgpu::PollType::Poll).map(drop)
    }

    /// Submits what is recorded, and waits for all work.
    pub fn wait(&self) -> Result<()> {
        self.submit();
        self.wait_for(None)
    }

    /// How long it waits for a frame.
    pub fn wait_limit(&self) -> Duration {
        if self.is_software && self.suspected().is_none() { SOFTWARE_TIMEOUT } else { TIMEOUT }
    }

    /// Names the look that is on screen. If it is a user's and the device hangs, it goes into quarantine.
    pub fn suspect(&self, look: Option<&Look>) {
        *lock(&self.suspect) = look.filter(|look| !look.is_built_in).map(|look| look.source.clone());
    }

    /// The source of that look.
    pub fn suspected(&self) -> Option<Arc<str>> {
        lock(&self.suspect).clone()
    }

    /// Waits for one submission and those before it, or with `None` for all. It counts its waits and does not read a
    /// clock, so time in which the process was stopped is left out.
    pub fn wait_for(&self, submission_index: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let (timeout, limit_seconds, mut marker) = (Some(Duration::from_secs(1)), self.wait_limit().as_secs(), None);
        for seconds in 1..=limit_seconds {
            if self.maintain(wgpu::PollType::Wait { submission_index: submission_index.clone(), timeout })? {
                return Ok(());
            }
            if seconds == STALLED_SECONDS {
                marker = self.suspected().map(|look| Marker::stalled(&look));
            }
        }
        marker.into_iter().for_each(Marker::keep);
        self.fault.get_or_init(|| Fault::Hung(limit_seconds));
        self.check()
    }

    /// Returns false if the time ran out.
    fn maintain(&self, how: wgpu::PollType) -> Result<bool> {
        self.check()?;
        let outcome = self.device.poll(how);
        if let Some(error) = outcome.as_ref().err().filter(|error| !matches!(error, wgpu::PollError::Timeout)) {
            self.fault.get_or_init(|| Fault::Other(error.to_string()));
        }
        self.check().map(|()| outcome.is_ok())
    }
}
