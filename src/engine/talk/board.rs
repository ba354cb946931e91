//! What the audience sees behind the words. Every change of subject is a dissolve.

use std::time::{Duration, Instant};

use crate::gpu::Gpu;
use crate::render::{Collage, Fader, Picture, View};

const DISSOLVE: Duration = Duration::from_millis(600);

enum Change {
    None,
    /// The next picture begins a dissolve.
    Awaited,
    Since(Instant),
}

pub struct Board {
    current: Collage,
    earlier: Collage,
    fader: Fader,
    change: Change,
    is_mixed: bool,
    is_fresh: bool,
}

impl Board {
    pub fn new(gpu: Option<&Gpu>) -> Self {
        let (current, earlier) = (Collage::new(gpu), Collage::new(gpu));
        Self { current, earlier, fader: Fader::new(gpu), change: Change::None, is_mixed: false, is_fresh: false }
    }

    pub fn dissolve_to_next(&mut self) {
        let shown = if self.is_mixed { self.fader.picture() } else { self.current.picture() };
        if let Some(shown) = shown {
            self.earlier.put(View::whole(shown.size()), shown);
            self.change = Change::Awaited;
        }
    }

    pub fn put(&mut self, now: Instant, view: View, picture: Picture) {
        self.current.put(view, picture);
        self.is_fresh = true;
        if let Change::Awaited = self.change {
            self.change = Change::Since(now);
        }
    }

    /// Ends a frame. Returns whether there is a new picture.
    pub fn finish(&mut self, now: Instant) -> bool {
        if let Change::Since(began) = self.change {
            let share = now.saturating_duration_since(began).div_duration_f64(DISSOLVE);
            match self.earlier.picture().zip(self.current.picture()).filter(|_| share < 1.0) {
                Some((earlier, current)) => self.fader.mix(earlier, current, share),
                None => self.change = Change::None,
            }
            (self.is_mixed, self.is_fresh) = (matches!(self.change, Change::Since(_)), true);
        }
        std::mem::take(&mut self.is_fresh)
    }

    pub fn picture(&self) -> Option<Picture<'_>> {
        if self.is_mixed { self.fader.picture() } else { self.current.picture() }
    }
}
