//! Keeps a command from writing over a file that it reads.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// The files that a command reads, each with the word that messages use for it.
#[derive(Default)]
pub struct Inputs(Vec<(&'static str, PathBuf)>);

impl Inputs {
    pub fn add(&mut self, kind: &'static str, paths: impl IntoIterator<Item = PathBuf>) {
        // Only regular files are compared: that opens them, and opening a pipe would block.
        self.0.extend(paths.into_iter().filter(|path| path.is_file()).map(|path| (kind, path)));
    }

    /// Fails if `output` is one of the inputs, by any spelling of its path or through any link.
    pub fn check_output(&self, output: &Path) -> Result<()> {
        let is_same = |input: &Path| output.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
        match self.0.iter().find(|(_, input)| is_same(input)) {
            Some((kind, input)) => Err(Error::Input(format!(
                "writing {} would replace the {kind} {}, which is an input; choose another name for the output",
                output.display(),
                input.display()
            ))),
            None => Ok(()),
        }
    }
}
