//! Small pictures of the scenes, for the settings panel.

use std::path::PathBuf;
use std::sync::Arc;

use super::Offscreen;
use crate::backend::{Backends, Kind};
use crate::error::Result;
use crate::frame::Frame;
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

    /// Draws one missing thumbnail, once its look is compiled.
    pub fn draw_next(&mut self, backends: &mut Backends) -> Result<()> {
        if let Some(Exhibit { scene, thumbnail, is_drawn, .. }) =
            self.exhibits.iter_mut().find(|exhibit| !exhibit.is_drawn)
            && backends.prepare(scene, Kind::Cpu.folded())?
        {
            // Set first, so that one which takes the device down is not tried again.
            *is_drawn = true;
            let mut offscreen = Offscreen::new(backends, Kind::Cpu.folded())?;
            *thumbnail = Some(offscreen.draw(THUMBNAIL, |view| Frame::new(scene.clone(), 0.0, view))?.clone().into());
        }
        Ok(())
    }
}
