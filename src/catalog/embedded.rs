//! The scene that a PNG of ours carries.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::error::{Error, Result};
use crate::scene::{NoFileAccess, Scene};
use crate::system::files::MAX_TEXT_BYTES;

/// The keyword of the text chunk that holds a scene's file.
pub const SCENE_KEYWORD: &str = "noisedrift scene";

/// `None` if the file is no PNG.
pub fn scene(name: &str, path: &Path) -> Option<Result<Scene>> {
    let text = text(path)?.and_then(|text| match text {
        Some(text) if text.len() as u64 <= MAX_TEXT_BYTES => Ok(text),
        Some(_) => Err(Error::input("its scene is larger than the limit of 1 MiB")),
        None => Err(Error::input("this picture carries no scene; as a palette, it gives its colours")),
    });
    let parse = |text: String| Scene::parse(name, &path.display().to_string(), &text, &NoFileAccess);
    Some(
        text.map_err(|cause| Error::in_file(path, cause))
            .and_then(parse)
            .map(|scene| Scene { is_snapshot: true, ..scene }),
    )
}

pub fn has_scene(path: &Path) -> bool {
    matches!(text(path), Some(Ok(Some(_))))
}

fn text(path: &Path) -> Option<Result<Option<String>>> {
    // A pipe can be read only once.
    let mut file = BufReader::new(path.is_file().then(|| File::open(path))?.ok()?);
    let start = std::io::BufRead::fill_buf(&mut file).ok()?;
    (image::guess_format(start).ok()? == image::ImageFormat::Png).then(|| chunk(png::Decoder::new(file)))
}

/// Other programs may store the text in another of PNG's three ways, and after the pixels.
fn chunk(decoder: png::Decoder<BufReader<File>>) -> Result<Option<String>> {
    let (mut reader, limit) = (decoder.read_info().map_err(unreadable)?, MAX_TEXT_BYTES as usize + 1);
    reader.finish().map_err(unreadable)?;
    let info = reader.info();
    let text = if let Some(mut chunk) = info.utf8_text.iter().find(|chunk| chunk.keyword == SCENE_KEYWORD).cloned() {
        chunk.decompress_text_with_limit(limit).and_then(|()| chunk.get_text())
    } else if let Some(mut chunk) =
        info.compressed_latin1_text.iter().find(|chunk| chunk.keyword == SCENE_KEYWORD).cloned()
    {
        chunk.decompress_text_with_limit(limit).and_then(|()| chunk.get_text())
    } else {
        let chunk = info.uncompressed_latin1_text.iter().find(|chunk| chunk.keyword == SCENE_KEYWORD);
        return Ok(chunk.map(|chunk| chunk.text.clone()));
    };
    // The library's error type does not tell these two causes apart.
    text.map(Some).map_err(|_| Error::input("its scene is larger than the limit of 1 MiB, or is damaged"))
}

fn unreadable(cause: png::DecodingError) -> Error {
    match cause {
        png::DecodingError::LimitsExceeded => {
            Error::input("it holds too much text or other metadata to read; a scene may take up to 1 MiB")
        }
        _ => Error::Input(format!("the PNG is cut short or damaged: {cause}")),
    }
}
