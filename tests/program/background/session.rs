//! What a test can do on any desktop.

use std::process::Command;

use image::RgbImage;

use crate::desktop::first_accepted;
use crate::process::{Process, output_of};

pub trait Session {
    fn name(&self) -> &str;

    /// Our program. `arguments` are split at spaces.
    fn command(&self, arguments: &str) -> Command;

    fn screenshot(&self) -> RgbImage;

    /// A key that means nothing.
    fn press(&self);

    /// The window that has the keyboard. On sway, which has no such thing, it goes full screen.
    fn maximise(&self);

    fn saver_log(&self) -> String;

    fn start(&self, arguments: &str) -> Process {
        Process::start(&mut self.command(arguments))
    }

    fn run(&self, arguments: &str) -> String {
        output_of(&mut self.command(arguments))
    }

    /// The first screenshot that `accept` likes. It is kept in `target/tmp`.
    fn shows(&self, what: &str, accept: impl FnMut(&RgbImage) -> bool) -> RgbImage {
        first_accepted(&format!("{what} on {}", self.name()), || self.screenshot(), accept)
    }
}
