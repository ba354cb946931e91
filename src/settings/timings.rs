//! How much of the timings the window shows.

use toml_edit::{Item, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Timings {
    #[default]
    Line,
    Panel,
    Hidden,
}

impl Timings {
    pub(super) const WANTED: &str = "true, false or \"line\"";

    pub(super) fn read(item: &Item) -> Option<Self> {
        let is_line = item.as_str().is_some_and(|text| text.trim().eq_ignore_ascii_case("line"));
        item.as_bool()
            .map(|is_shown| if is_shown { Self::Panel } else { Self::Hidden })
            .or(is_line.then_some(Self::Line))
    }

    pub fn to_value(self) -> Value {
        if self == Self::Line { "line".into() } else { (self == Self::Panel).into() }
    }

    pub fn next(self) -> Self {
        [Self::Panel, Self::Hidden, Self::Line][self as usize]
    }
}
