//! Choosing a palette, and the user's own swatches.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Editor, When};
use crate::catalog::DiskResolver;
use crate::error::Result;
use crate::playback::PaletteSource;
use crate::scene::{NO_FILES, Palette, Scene, Sky};
use crate::settings::{Value, keys};

/// Beyond this, the oldest swatch is dropped.
const MOST_SWATCHES: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Picked,
    /// Made from the palette in use.
    Edited,
    /// It shows in this window only.
    Dropped,
}

impl Editor {
    pub(super) fn load_palette(&mut self, text: Option<OsString>, choice: Choice) {
        let settings = self.director.flags.files.settings_path().to_owned();
        let read = || text.map(|text| read_palette(text, settings)).transpose();
        self.request(read, move |editor, when, palette| editor.choose_palette(when, palette, choice));
    }

    fn choose_palette(&mut self, when: When, palette: Option<(PaletteSource, Palette)>, choice: Choice) {
        let current = self.director.current();
        if current.tuned.has_own_style() {
            let (tuned, own) = (current.tuned.clone(), &current.untuned);
            let edited = match palette {
                Some((_, palette)) => tuned.with_palette(palette),
                None => {
                    let sky = tuned.sky.zip(own.sky).map(|(sky, own)| Sky { enabled: own.enabled, ..sky });
                    Scene { palette: own.palette.clone(), sky, ..tuned }
                }
            };
            return self.edit(when, edited);
        }
        if choice != Choice::Edited {
            self.history.end_step();
        }
        let made_from = self.director.palette().filter(|_| choice == Choice::Edited).map(|shown| shown.text.clone());
        self.history.record(when.now, self.present_palette());
        let text = palette.as_ref().map(|(source, _)| source.text.clone().into_string()).transpose();
        self.director.use_palette(palette);
        // The settings are UTF-8, and cannot name every file.
        let Ok(text) = text else { return };
        if let Some(text) = text.as_ref().filter(|text| !Palette::is_built_in(text)) {
            // An edit replaces the swatch that it was made from, unless that is a file.
            let replaced = made_from.as_ref().and_then(|earlier| earlier.to_str());
            self.change_swatches(when, replaced.filter(|earlier| Palette::find(earlier, NO_FILES).is_ok()), Some(text));
        }
        if choice != Choice::Dropped {
            self.set(when, keys::PALETTE, text.map(Value::text));
        }
    }

    pub(super) fn change_swatches(&mut self, when: When, removed: Option<&str>, added: Option<&str>) {
        let mut kept = self.director.settings().palettes.clone();
        kept.retain(|text| Some(text.as_str()) != removed);
        kept.extend(added.filter(|added| !kept.iter().any(|text| text == added)).map(String::from));
        kept.drain(..kept.len().saturating_sub(MOST_SWATCHES));
        self.set(when, keys::PALETTES, Value::list(&kept));
        self.list_swatches(kept);
    }

    pub(super) fn list_swatches(&mut self, texts: Vec<String>) {
        let settings = self.director.flags.files.settings_path().to_owned();
        let read =
            move |text: String| DiskResolver(&settings).palette(text.as_ref()).ok().map(|palette| (text, palette));
        let read_all = || Ok(texts.into_iter().filter_map(read).collect());
        self.request(read_all, |editor, _, swatches| editor.gallery.swatches = swatches);
    }
}

/// The source that is returned has a text of one line, which finds the same palette from any folder.
fn read_palette(text: OsString, settings: PathBuf) -> Result<(PaletteSource, Palette)> {
    // A typed or dropped name is relative to the working folder, and a swatch's to the settings.
    let named_in = if Path::new(&text).is_file() { PathBuf::new() } else { settings };
    let file = DiskResolver(&named_in).palette_file(&text).and_then(|file| std::path::absolute(file).ok());
    let name = text.to_str().filter(|name| Palette::is_built_in(name)).map(|name| name.trim().to_lowercase());
    let mut source = PaletteSource::new(text, named_in);
    let palette = source.read()?;
    source.text = file.map_or_else(|| name.unwrap_or_else(|| palette.to_string()).into(), OsString::from);
    Ok((source, palette))
}
