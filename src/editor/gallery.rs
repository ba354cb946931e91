//! The scenes and the user's swatches that the app lists. Each thumbnail shows what a click on it would give.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Editor;
use crate::backend::Kind;
use crate::engine::{Offscreen, Player, Verdict};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::picture::Photo;
use crate::render;
use crate::scene::{Palette, Scene};

const THUMBNAIL: [u32; 2] = [384, 216];
/// The built-in scenes' thumbnails, as JPEG files. With these, the gallery opens without compiling a look.
const STORED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/thumbnails.rs"));
/// Thumbnails are drawn again once a slider has been still for this long.
const REDRAW_DELAY: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub struct SceneEntry {
    /// The name that finds it.
    pub source: PathBuf,
    pub scene: Arc<Scene>,
    /// Until the new thumbnail is drawn, this is an earlier one.
    pub thumbnail: Option<Arc<Photo>>,
    pub is_drawn: bool,
}

impl SceneEntry {
    pub fn new((source, scene): (PathBuf, Scene)) -> Self {
        // A look that does not compile has no thumbnail to wait for.
        let is_broken = !scene.look.is_built_in && render::check(&scene.look).is_err();
        let stored = STORED.iter().find(|(name, _)| *name == scene.name && scene.files.is_empty());
        let thumbnail = stored.and_then(|(_, file)| image::load_from_memory(file).ok()).map(|picture| {
            let picture = picture.into_rgb8();
            Arc::new(Photo { size: picture.dimensions().into(), rgb: picture.pixels().map(|pixel| pixel.0).collect() })
        });
        Self { source, scene: scene.into(), is_drawn: is_broken || thumbnail.is_some(), thumbnail }
    }
}

#[derive(Default)]
pub struct Gallery {
    is_open: bool,
    /// The scenes as they are in their files.
    listed: Vec<SceneEntry>,
    /// The same with the tuning and the settings.
    pub entries: Vec<SceneEntry>,
    /// Each with the text that finds it.
    pub swatches: Vec<(String, Palette)>,
    last_change: Option<Instant>,
    /// A thumbnail holds up its frame, so on a slow machine the next one waits while the user's clicks are answered.
    next_draw_after: Option<Instant>,
}

impl Editor {
    /// Thumbnails are kept up to date only while it is open.
    pub fn open_gallery(&mut self, is_open: bool) {
        self.gallery.is_open = is_open;
        if is_open {
            self.list_scenes();
            self.list_swatches(self.director.settings().palettes.clone());
        }
    }

    pub(super) fn list_scenes(&mut self) {
        let files = self.director.flags.files.clone();
        self.request(
            move || Ok(files.gallery_scenes().map(SceneEntry::new).collect()),
            |editor, when, listed| {
                editor.gallery.listed = listed;
                editor.gallery.record_change(when.now);
            },
        );
    }
}

impl Gallery {
    pub(super) fn record_change(&mut self, now: Instant) {
        self.last_change = self.is_open.then_some(now);
    }

    /// After a change, marks the thumbnails that it has made stale.
    pub(super) fn update(&mut self, now: Instant, as_shown: impl Fn(&Scene) -> Scene) {
        let is_due =
            |last: &mut Instant| self.entries.is_empty() || now.saturating_duration_since(*last) >= REDRAW_DELAY;
        if self.last_change.take_if(is_due).is_none() {
            return;
        }
        let entry = |listed: &SceneEntry| {
            // The speed makes no difference to the first frame.
            let scene = Arc::new(Scene { speed: listed.scene.speed, ..as_shown(&listed.scene) });
            let is_drawn = listed.is_drawn && (listed.thumbnail.is_none() || scene == listed.scene);
            let mut new = SceneEntry { scene, is_drawn, ..listed.clone() };
            if let Some(old) = self.entries.iter().find(|old| old.source == new.source && !new.is_drawn) {
                (new.thumbnail, new.is_drawn) = (old.thumbnail.clone(), old.is_drawn && old.scene == new.scene);
            }
            new
        };
        self.entries = self.listed.iter().map(entry).collect();
    }

    /// Draws one missing thumbnail, once its look is compiled. A look that is too slow gets none.
    pub fn draw_next(&mut self, Player { backends, admission, .. }: &mut Player) -> Result<()> {
        let started = Instant::now();
        let missing = self.entries.iter_mut().filter(|entry| !entry.is_drawn && self.next_draw_after < Some(started));
        // First those that have no picture at all, and then the flights, which the app shows first.
        let missing = missing.min_by_key(|entry| (entry.thumbnail.is_some(), entry.scene.camera.is_none()));
        let Some(SceneEntry { scene, thumbnail, is_drawn, .. }) = missing else { return Ok(()) };
        // Set first, so that one which takes the device down is not tried again.
        *is_drawn = true;
        match admission.trials.verdict(backends, scene, View::whole(THUMBNAIL))? {
            Verdict::Usable(1.0) if backends.prepare(scene, Kind::Cpu.folded())? => {
                let mut offscreen = Offscreen::new(backends, Kind::Cpu.folded())?;
                *thumbnail =
                    Some(offscreen.draw(THUMBNAIL, |view| Frame::new(scene.clone(), 0.0, view))?.clone().into());
                self.next_draw_after = Some(Instant::now() + started.elapsed());
            }
            Verdict::Usable(1.0) | Verdict::Compiling => *is_drawn = false,
            Verdict::Usable(_) | Verdict::Refused(_) => {}
        }
        Ok(())
    }
}
