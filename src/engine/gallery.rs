//! Small pictures of the scenes, for the settings panel.

use std::sync::Arc;

use super::{Library, Offscreen, Photo};
use crate::backend::{Backends, Kernel, Kind};
use crate::error::Result;
use crate::render::{self, Frame};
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
    /// Reads the scenes again, and keeps the thumbnails of those that are unchanged.
    pub fn refresh(&mut self, library: &Library) {
        let exhibit = |scene: Scene| {
            let known = self.exhibits.iter().find(|exhibit| *exhibit.scene == scene).cloned();
            known.unwrap_or(Exhibit { scene: scene.into(), thumbnail: None })
        };
        self.exhibits =
            library.catalog().into_iter().flatten().filter(|scene| !scene.is_benchmark()).map(exhibit).collect();
    }

    /// Draws one missing thumbnail: each compiles a look, and a frame has time for no more.
    pub fn draw_next(&mut self, backends: &Backends) -> Result<()> {
        let Some(Exhibit { scene, thumbnail }) = self.exhibits.iter_mut().find(|exhibit| exhibit.thumbnail.is_none())
        else {
            return Ok(());
        };
        let thumbnail = thumbnail.insert(Arc::default());
        if render::check(&scene.look).is_ok() {
            let mut offscreen = Offscreen::new(backends, Kind::Cpu, Kernel::Folded)?;
            *thumbnail = Arc::new(offscreen.draw(THUMBNAIL, |view| Frame::new(scene.clone(), 0.0, view))?.clone());
        }
        Ok(())
    }
}
