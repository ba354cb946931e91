use std::sync::Arc;

use super::Error;
use super::error::public;
use crate::scene::{self, MAX_SECONDS, NO_FILES, Palette, Texts};

/// Noise fields, a look and a palette, all valid. Clones are cheap.
///
/// ```
/// use noisedrift::{Error, Scene};
///
/// let scene = Scene::built_in("ink")?.with_seed(7).with_palette("navy, teal, white")?;
/// assert_eq!(scene.field_count(), 5);
/// assert!(matches!(Scene::parse("[[field]]\noctaves = 99"), Err(Error::InvalidScene(_))));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    pub(super) inner: Arc<scene::Scene>,
    /// Whether the look compiles, once a renderer has asked.
    #[cfg(feature = "wgpu")]
    pub(super) look_check: Arc<std::sync::OnceLock<Result<(), Error>>>,
}

impl Scene {
    fn new(scene: scene::Scene) -> Self {
        Self {
            inner: scene.into(),
            #[cfg(feature = "wgpu")]
            look_check: Arc::default(),
        }
    }

    /// The names that [`Self::built_in`] knows. Later releases may have more.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        scene::Scene::built_in_names()
    }

    /// A built-in scene, by its name in any letter case.
    pub fn built_in(name: &str) -> Result<Self, Error> {
        scene::Scene::built_in(name).map(Self::new).map_err(public)
    }

    /// Parses the text of a scene file, as `docs/scenes.md` describes it. The scene must not name another file.
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::parse_with(text, |_| None)
    }

    /// Like [`Self::parse`], for a scene that names the file of a look or a palette. `read` gives the text of a file
    /// that the scene names, or `None` if there is no such file. Nothing is read in any other way.
    ///
    /// ```
    /// let look = "fn look(position: vec2f) -> vec3f { return palette(abs(field(0u))); }";
    /// let read = |name: &str| (name == "mine.wgsl").then(|| look.to_owned());
    /// noisedrift::Scene::parse_with("look = 'mine.wgsl'\n[[field]]", read)?;
    /// # Ok::<(), noisedrift::Error>(())
    /// ```
    pub fn parse_with(text: &str, read: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let files = Texts(|name: &str| read(name).map(|text| without_mark(&text).to_owned()));
        let parsed = scene::Scene::parse("scene", "scene", without_mark(text), &files);
        parsed.map(Self::new).map_err(public)
    }

    /// Replaces the seed, which gives another random pattern.
    #[must_use]
    pub fn with_seed(mut self, seed: u32) -> Self {
        Arc::make_mut(&mut self.inner).seed = seed;
        self
    }

    /// Replaces the palette. `text` is a built-in palette's name, a list of colours, or any other text format in
    /// `docs/palettes.md`. The palette then lights the scene instead of any `[sky]`.
    pub fn with_palette(mut self, text: &str) -> Result<Self, Error> {
        let palette = Palette::find(without_mark(text), NO_FILES).map_err(public)?;
        self.inner = Arc::unwrap_or_clone(self.inner).with_palette(palette).into();
        Ok(self)
    }

    /// Sets the time of day, from 0 to 24. The sun rises at 6 and sets at 18. A scene with no `[sky]` is unchanged.
    ///
    /// ```
    /// let noon = noisedrift::Scene::built_in("range")?.with_hour(12.0)?;
    /// assert!(matches!(noon.with_hour(25.0), Err(noisedrift::Error::InvalidTime(_))));
    /// # Ok::<(), noisedrift::Error>(())
    /// ```
    pub fn with_hour(mut self, hour: f64) -> Result<Self, Error> {
        if !scene::HOUR.contains(&hour) {
            return Err(Error::InvalidTime(format!("the hour must be from 0 to 24, not {hour}")));
        }
        self.inner = Arc::unwrap_or_clone(self.inner).with_hour(hour).into();
        Ok(self)
    }

    /// The number of fields, from 1 to 8.
    pub fn field_count(&self) -> usize {
        self.inner.fields.len()
    }
}

/// `std::fs::read_to_string` keeps a byte-order mark.
fn without_mark(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

pub(super) fn check_time(seconds: f64) -> Result<(), Error> {
    if seconds.abs() <= MAX_SECONDS {
        return Ok(());
    }
    Err(Error::InvalidTime(format!("the time must be from -{MAX_SECONDS} to {MAX_SECONDS} seconds, not {seconds:e}")))
}
