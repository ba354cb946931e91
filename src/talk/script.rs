//! The talk file: which steps, in which order, with which words.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result, one_line};
use crate::scene::table::{Source, Table};
use crate::system::files;

pub const BUILT_IN_TALK: &str = include_str!("../../assets/talk.toml");
/// In letters: more would not read from the back row.
const LONGEST_TITLE: usize = 60;
const LONGEST_CAPTION: usize = 200;
const USUAL_SECONDS: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Show {
    Lattice,
    Octaves,
    Warp,
    Colour,
    Ladder,
    Race,
    Proof,
    Difference,
    Load,
    Result,
}

const SHOWS: [(&str, Show); 11] = [
    ("lattice", Show::Lattice),
    ("octaves", Show::Octaves),
    ("warp", Show::Warp),
    ("colour", Show::Colour),
    ("color", Show::Colour),
    ("ladder", Show::Ladder),
    ("race", Show::Race),
    ("proof", Show::Proof),
    ("difference", Show::Difference),
    ("load", Show::Load),
    ("result", Show::Result),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub show: Show,
    pub title: String,
    pub caption: String,
    /// How long `--auto` stays once the step has shown everything.
    pub seconds: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// A scene's name or file.
    pub scene: Option<PathBuf>,
    /// At least one.
    pub steps: Vec<Step>,
}

impl Script {
    pub fn built_in() -> Result<Self> {
        Self::parse("the built-in talk", BUILT_IN_TALK, Path::new(""))
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&path.display().to_string(), &files::read_text(path)?, path)
    }

    /// The race alone, with no words.
    pub fn race() -> Self {
        let step = Step { show: Show::Race, title: String::new(), caption: String::new(), seconds: USUAL_SECONDS };
        Self { scene: None, steps: vec![step] }
    }

    pub fn parse(origin: &str, text: &str, file: &Path) -> Result<Self> {
        let source = Source::parse(origin, text)?;
        let root = source.root();
        root.require_version(1)?;
        root.allow_only(&["version", "scene", "step"])?;
        let steps = root.tables("step")?.iter().map(step).collect::<Result<Vec<_>>>()?;
        if steps.is_empty() {
            return Err(Error::Input(format!("{origin}: a talk needs at least one [[step]]")));
        }
        Ok(Self { scene: root.text("scene")?.map(|name| files::file_or_name(file, name)), steps })
    }

    /// Whether any step times the back ends one at a time.
    pub(super) fn measures(&self) -> bool {
        self.steps.iter().any(|step| matches!(step.show, Show::Ladder | Show::Result))
    }
}

fn step(table: &Table) -> Result<Step> {
    table.allow_only(&["show", "title", "caption", "seconds"])?;
    let words = |key: &str, longest: usize| match one_line(table.text(key)?.unwrap_or_default()) {
        words if words.chars().count() > longest => {
            Err(table.error(key, format_args!("is longer than {longest} letters")))
        }
        words => Ok(words),
    };
    Ok(Step {
        show: table.choice("show", &SHOWS)?.ok_or_else(|| table.error("show", "is missing from this step"))?,
        title: words("title", LONGEST_TITLE)?,
        caption: words("caption", LONGEST_CAPTION)?,
        seconds: table.number("seconds", 0.0..=3600.0)?.unwrap_or(USUAL_SECONDS),
    })
}
