//! What the settings panel offers: the scenes, each as a click would show it, and the user's palettes.

use std::time::{Duration, Instant};

use crate::engine::Exhibit;
use crate::scene::{Palette, Scene};

/// Thumbnails wait for a slider to come to rest.
const REST: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Showroom {
    pub is_open: bool,
    /// As their files have them.
    pub scenes: Vec<Exhibit>,
    /// Each with the text that finds it.
    pub palettes: Vec<(String, Palette)>,
    last_change: Option<Instant>,
}

impl Showroom {
    pub fn note_change(&mut self, now: Instant) {
        self.last_change = self.is_open.then_some(now);
    }

    /// `Some` once after each change.
    pub fn take_exhibits(&mut self, now: Instant, as_shown: impl Fn(&Scene) -> Scene) -> Option<Vec<Exhibit>> {
        self.last_change.take_if(|last| now.saturating_duration_since(*last) >= REST)?;
        Some(
            self.scenes
                .iter()
                .map(|listed| Exhibit { scene: as_shown(&listed.scene).into(), ..listed.clone() })
                .collect(),
        )
    }
}
