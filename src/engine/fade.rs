//! The progress of a cross-fade.

use std::time::Instant;

use crate::picture::Picture;
use crate::render::Mix;
use crate::timing::ease;

pub struct Fade {
    seconds: f64,
    /// When it began, and the share of the light that the leaving picture still has.
    course: Option<(Instant, f64)>,
}

impl Fade {
    pub fn new(seconds: f64) -> Self {
        Self { seconds, course: None }
    }

    /// It begins with the first call, so make that once both pictures are there, as light.
    /// Returns whether it is still going.
    pub fn advance(&mut self, now: Instant) -> bool {
        let began = self.course.map_or(now, |(began, _)| began);
        let progress = now.saturating_duration_since(began).as_secs_f64() / self.seconds;
        self.course = Some((began, 1.0 - ease(progress.min(1.0))));
        progress < 1.0
    }

    /// Until it has begun, the leaving picture shows alone.
    pub fn mix<'a>(&self, leaving: Option<Picture<'a>>, arriving: Option<Picture<'a>>) -> Option<Mix<Picture<'a>>> {
        match self.course {
            Some((_, share)) => Some(Mix { picture: arriving?, leaving: Some((leaving?, share)) }),
            None => leaving.map(Mix::of),
        }
    }
}
