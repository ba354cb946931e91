//! The scene that is leaving, which keeps moving while the next one fades in over it.

use std::time::Instant;

use super::Pane;
use super::director::Cut;
use crate::error::Result;
use crate::render::{Fader, Frame, Picture};
use crate::timing::ease;

pub struct Transition {
    pane: Pane,
    pub cut: Cut,
    /// When the arriving scene's first picture came.
    began: Option<Instant>,
}

impl Transition {
    pub fn new(pane: Pane, cut: Cut) -> Self {
        Self { pane, cut, began: None }
    }

    /// `next` is the leaving scene's next frame. Returns whether the fade is still going.
    pub fn advance(&mut self, fader: &mut Fader, arriving: Option<Picture>, now: Instant, next: Frame) -> Result<bool> {
        self.pane.collect(false)?;
        while self.pane.timing().is_some() {}
        if let Some((leaving, arriving)) = self.pane.picture().zip(arriving) {
            let progress = (now - *self.began.get_or_insert(now)).as_secs_f64() / self.cut.seconds;
            if progress >= 1.0 {
                return Ok(false);
            }
            fader.mix(leaving, arriving, ease(progress));
        }
        self.pane.request(next)?;
        Ok(true)
    }

    pub fn picture<'a>(&'a self, fader: &'a Fader) -> Option<Picture<'a>> {
        if self.began.is_some() { fader.picture() } else { self.pane.picture() }
    }
}
