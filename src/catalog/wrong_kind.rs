//! Says what a file is when it was given as a scene but is something else.

use std::path::Path;

use super::DiskResolver;
use super::decode::picture_format;
use crate::error::Error;
use crate::scene::table::Source;
use crate::scene::wgsl::Code;
use crate::scene::{Look, Palette};
use crate::system::files;

/// `cause` is why `path` could not be read as a scene. It is returned if the file is of no other known kind.
pub fn explain(path: &Path, cause: Error) -> Error {
    let origin = path.display().to_string();
    if let Some(format) = picture_format(path) {
        return Error::Input(format!(
            "{origin}: a {format} picture carries no scene, only a PNG that noisedrift wrote does; \
             to use its colours, give it with --palette"
        ));
    }
    // A pipe can be read only once.
    let Some(text) = path.is_file().then(|| files::read_text(path).ok()).flatten() else { return cause };
    let is_theme = Palette::read(path, &DiskResolver(path)).map(|palette| palette.background().is_some());
    let is_toml = files::extension(path) == "toml" || Source::parse("", &text).is_ok();
    // A broken scene may hold shader code or colours too.
    if text.to_lowercase().contains("[[field") || text.contains("wgsl =") {
        cause
    } else if is_theme.is_ok_and(|is_theme| is_theme || !is_toml) {
        Error::Input(format!("{origin}: this is a palette, not a scene; give it with --palette"))
    } else if is_toml {
        cause
    } else if let Err(glsl) = Look::refuse_glsl(&origin, &text) {
        glsl
    } else if Code::new(&text).declared().contains("look") {
        Error::Input(format!("{origin}: this is a look, so its name must end in .wgsl"))
    } else {
        cause
    }
}
