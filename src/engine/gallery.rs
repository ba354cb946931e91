//! Small pictures of the scenes, for the settings panel.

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
    pub scene: Arc<Scene>,
    /// Empty if the scene's look does not compile.
    pub thumbnail: Option<Arc<Photo>>,
}

#[derive(Default)]
pub struct Gallery {
    pub exhibits: Vec<Exhibit>,
}

impl Gallery {
    /// Keeps the thumbnails of the scenes that are unchanged.
    pub fn replace(&mut self, exhibits: Vec<Exhibit>) {
        let known =
            |new: Exhibit| self.exhibits.iter().find(|exhibit| exhibit.scene == new.scene).cloned().unwrap_or(new);
        self.exhibits = exhibits.into_iter().map(known).collect();
    }

    /// Draws one missing thumbnail, once its look is compiled.
    pub fn draw_next(&mut self, backends: &mut Backends) -> Result<()> {
        let missing = self.exhibits.iter_mut().find(|exhibit| exhibit.thumbnail.is_none());
        if let Some(Exhibit { scene, thumbnail }) = missing
            && backends.prepare(scene, Kind::Cpu.folded())?
        {
            // Set first, so that one which takes the device down is not tried again.
            let thumbnail = thumbnail.insert(Arc::default());
            let mut offscreen = Offscreen::new(backends, Kind::Cpu.folded())?;
            *thumbnail = Arc::new(offscreen.draw(THUMBNAIL, |view| Frame::new(scene.clone(), 0.0, view))?.clone());
        }
        Ok(())
    }
}
