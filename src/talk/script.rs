//! The talk file: which steps, in which order, with which words.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use unicode_normalization::UnicodeNormalization;

use super::built_in_talk;
use crate::error::{Error, Result, one_line};
use crate::scene::table::{Source, Table};
use crate::system::files;

/// In letters: more would not read from the back row.
const LONGEST_TITLE: usize = 60;
const LONGEST_CAPTION: usize = 200;
const USUAL_SECONDS: f64 = 6.0;
const KEYS: [&str; 4] = ["show", "title", "seconds", "notes"];
/// Every step has these too, except `slides`, which fills the screen.
const SCENE_KEYS: [&str; 4] = ["caption", "caption_without_gpu", "scene", "fallback"];

#[derive(Clone, Copy, Debug, Default, PartialEq, ValueEnum)]
pub enum Show {
    Lattice,
    Octaves,
    #[value(alias = "distort")]
    Warp,
    #[default]
    #[value(alias = "color")]
    Colour,
    Fold,
    Code,
    Ladder,
    Threads,
    Race,
    Proof,
    Difference,
    Load,
    Scaling,
    Divergence,
    Bandwidth,
    Result,
    Title,
    Text,
    Slides,
    Picture,
    Link,
}

impl Show {
    /// Whether it sets the back ends against each other.
    pub fn compares(self) -> bool {
        matches!(self, Self::Ladder | Self::Threads | Self::Race | Self::Proof | Self::Difference | Self::Result)
            || matches!(self, Self::Load | Self::Scaling | Self::Divergence | Self::Bandwidth)
    }

    fn keys(self) -> Vec<&'static str> {
        let own: &[&str] = match self {
            Self::Slides => return [&KEYS[..], &["file", "pages"]].concat(),
            Self::Title => &["text"],
            Self::Text => &["text", "reveal"],
            Self::Picture => &["file"],
            Self::Code => &["file", "lines"],
            Self::Link => &["url"],
            _ => &[],
        };
        [&KEYS[..], &SCENE_KEYS, own].concat()
    }
}

/// One `[[step]]` table. A key that it lacks is empty or `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    pub show: Show,
    pub text: String,
    /// Whether `**` and backticks in the text mean bold and code. Talks of version 1 show them as typed.
    pub has_markup: bool,
    /// Whether bullets, or the panels of `fold`, wait for clicks.
    pub reveals_by_click: bool,
    pub url: String,
    /// A picture, a deck of slides, or code. A `code` step without one shows our kernels.
    pub file: Option<PathBuf>,
    /// The first and the last line of the code, counted from 1.
    pub lines: Option<[usize; 2]>,
    /// The first and the last of the slides, counted from 1.
    pub pages: Option<[usize; 2]>,
    pub title: String,
    pub caption: String,
    /// In place of the caption when no GPU takes part in the step.
    pub caption_without_gpu: Option<String>,
    /// For the speaker alone.
    pub notes: String,
    /// How long `--auto` stays once the step has shown everything.
    pub seconds: f64,
    /// A scene's name or file, in place of the talk's; and one for a machine that cannot show that well.
    pub scene: Option<PathBuf>,
    pub fallback: Option<PathBuf>,
}

impl Step {
    /// Whether its title stands at the top of the screen.
    pub fn has_header(&self) -> bool {
        !self.title.is_empty() && !matches!(self.show, Show::Title | Show::Slides)
    }

    /// Its title, or what it shows.
    pub fn name(&self) -> String {
        let show = self.show.to_possible_value().filter(|_| self.title.is_empty());
        show.map_or(self.title.clone(), |show| show.get_name().into())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// Its name in messages.
    pub origin: String,
    /// A scene's name or file.
    pub scene: Option<PathBuf>,
    /// At least one.
    pub steps: Vec<Step>,
}

impl Script {
    pub fn built_in() -> Result<Self> {
        Self::parse("the built-in talk", &built_in_talk(), Path::new(""))
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::read_text(path)?, path)
    }

    pub fn parse(origin: &str, text: &str, file: &Path) -> Result<Self> {
        let source = Source::parse(origin, text)?;
        let root = source.root();
        let version = version(&root)?;
        root.allow_only(&["version", "scene", "step"])?;
        let steps = root.tables("step")?.iter().map(|table| step(table, file, version)).collect::<Result<Vec<_>>>()?;
        if steps.is_empty() {
            return Err(Error::Input(format!("{origin}: a talk needs at least one [[step]]")));
        }
        Ok(Self { origin: origin.into(), scene: scene(&root, "scene", file)?, steps })
    }

    /// The files that its steps name, whether or not they are there, and those in its folders of slides.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let named = self.steps.iter().flat_map(|step| [&step.file, &step.scene, &step.fallback]).flatten().cloned();
        named.chain(self.steps.iter().flat_map(|step| &step.file).flat_map(|folder| files::list(folder)))
    }
}

/// A talk that states no version is of version 1.
fn version(root: &Table) -> Result<i64> {
    let written = root.get("version").and_then(|item| item.as_integer().or_else(|| item.as_str()?.parse().ok()));
    let version = written.unwrap_or(1).clamp(1, 2);
    root.require_version(version).map(|()| version)
}

fn scene(table: &Table, key: &str, file: &Path) -> Result<Option<PathBuf>> {
    Ok(table.text(key)?.map(|name| files::file_or_name(file, name.as_ref())))
}

fn step(table: &Table, file: &Path, version: i64) -> Result<Step> {
    let shows = Show::value_variants().iter().filter_map(|&show| Some((show.to_possible_value()?, show)));
    let shows: Vec<_> = shows.collect();
    let names = shows.iter().flat_map(|(value, show)| value.get_name_and_aliases().map(|name| (name, *show)));
    let show = table.choice("show", &names.collect::<Vec<_>>())?;
    let mut keys: Vec<_> =
        shows.iter().filter(|(_, it)| show.is_none_or(|show| show == *it)).flat_map(|(_, it)| it.keys()).collect();
    keys.sort_unstable();
    keys.dedup();
    table.allow_only(&keys)?;
    let show = show.ok_or_else(|| table.error("show", "is missing from this step"))?;
    // Composed, because the fonts have `é` but not every accent as a letter of its own.
    let composed = |text: &str| one_line(text).nfc().collect::<String>();
    let words = |key: &str, longest: usize| match composed(table.text(key)?.unwrap_or_default()) {
        words if words.chars().count() > longest => {
            Err(table.error(key, format_args!("is longer than {longest} letters")))
        }
        words => Ok(words),
    };
    if show == Show::Title {
        required(table, "title")?;
    }
    let text = if show == Show::Text { required(table, "text")? } else { table.text("text")?.unwrap_or_default() };
    let reveal = table.read("reveal", "true or false", toml_edit::Item::as_bool)?;
    let has_file =
        matches!(show, Show::Picture | Show::Slides) || table.get("file").is_some() || table.get("lines").is_some();
    Ok(Step {
        show,
        text: text.into(),
        has_markup: version > 1,
        reveals_by_click: reveal.unwrap_or(version > 1 && matches!(show, Show::Text | Show::Fold)),
        url: if show == Show::Link { url(table)? } else { String::new() },
        file: if has_file { Some(files::near(file, required(table, "file")?.trim().as_ref())) } else { None },
        lines: range(table, "lines", "line")?,
        pages: range(table, "pages", "page")?,
        title: words("title", LONGEST_TITLE)?,
        caption: words("caption", LONGEST_CAPTION)?,
        caption_without_gpu: table
            .get("caption_without_gpu")
            .map(|_| words("caption_without_gpu", LONGEST_CAPTION))
            .transpose()?,
        notes: table.text("notes")?.unwrap_or_default().into(),
        seconds: table.number("seconds", 0.0..=3600.0)?.unwrap_or(USUAL_SECONDS),
        scene: scene(table, "scene", file)?,
        fallback: scene(table, "fallback", file)?,
    })
}

fn required<'a>(table: &'a Table, key: &str) -> Result<&'a str> {
    match table.text(key)? {
        Some(text) if text.trim().is_empty() => Err(table.error(key, "is empty")),
        text => text.ok_or_else(|| table.error(key, "is missing from this step")),
    }
}

fn url(table: &Table) -> Result<String> {
    match required(table, "url")?.trim() {
        url if url.contains(char::REPLACEMENT_CHARACTER) => {
            Err(table.error("url", "has letters that cannot be read; save the file as UTF-8"))
        }
        url if url.contains(char::is_whitespace) => Err(table.error("url", "has a space in it; write %20")),
        url => Ok(url.into()),
    }
}

fn range(table: &Table, key: &str, unit: &str) -> Result<Option<[usize; 2]>> {
    table.read(key, format_args!("the first and the last {unit}, as in [10, 24]"), |item| {
        let numbers = item.as_array()?.iter().map(|number| usize::try_from(number.as_integer()?).ok());
        let [first, last] = numbers.collect::<Option<Vec<_>>>()?.try_into().ok()?;
        (1..=last).contains(&first).then_some([first, last])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decomposed_accents_are_composed_before_letters_are_counted() {
        let title = "e\u{301}".repeat(LONGEST_TITLE);
        let text = format!("[[step]]\nshow = 'race'\ntitle = '{title}'\ncaption = 'A\u{30a}'");
        let step = Script::parse("", &text, Path::new("")).unwrap().steps.remove(0);
        assert_eq!((step.title, step.caption), ("\u{e9}".repeat(LONGEST_TITLE), "\u{c5}".into()));
    }
}
