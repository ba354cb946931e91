//! Small pictures of the scenes, for the settings panel.

use std::path::PathBuf;
use std::sync::Arc;

use super::trial::Verdict;
use super::{Offscreen, Player};
use crate::backend::Kind;
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::picture::Photo;
use crate::scene::Scene;

pub const THUMBNAIL: [u32; 2] = [192, 108];

#[derive(Clone, Debug)]
pub struct Exhibit {
    /// What finds it.
    pub source: PathBuf,
    pub scene: Arc<Scene>,
    /// Until it is drawn, one of the scene as it was.
    pub thumbnail: Option<Arc<Photo>>,
    pub is_drawn: bool,
}

#[derive(Default)]
pub struct Gallery {
    pub exhibits: Vec<Exhibit>,
}

impl Gallery {
    pub fn replace(&mut self, mut exhibits: Vec<Exhibit>) {
        for new in exhibits.iter_mut().filter(|new| !new.is_drawn) {
            if let Some(old) = self.exhibits.iter().find(|old| old.source == new.source) {
                new.thumbnail = old.thumbnail.clone();
                new.is_drawn = old.is_drawn && old.scene == new.scene;
            }
        }
        self.exhibits = exhibits;
    }

    /// Draws one missing thumbnail, once its look is compiled. A look that is too slow gets none.
    pub fn draw_next(&mut self, Player { backends, admission, .. }: &mut Player) -> Result<()> {
        let missing = self.exhibits.iter_mut().find(|exhibit| !exhibit.is_drawn);
        let Some(Exhibit { scene, thumbnail, is_drawn, .. }) = missing else { return Ok(()) };
        // Set first, so that one which takes the device down is not tried again.
        *is_drawn = true;
        match admission.trials.verdict(backends, scene, View::whole(THUMBNAIL))? {
            Verdict::Usable(1.0) if backends.prepare(scene, Kind::Cpu.folded())? => {
                let mut offscreen = Offscreen::new(backends, Kind::Cpu.folded())?;
                *thumbnail =
                    Some(offscreen.draw(THUMBNAIL, |view| Frame::new(scene.clone(), 0.0, view))?.clone().into());
            }
            Verdict::Usable(1.0) | Verdict::Compiling => *is_drawn = false,
            Verdict::Usable(_) | Verdict::Refused(_) => {}
        }
        Ok(())
    }
}
