//! Keeping the display on with the `caffeinate` program.

use std::process::{Child, Command};
use std::sync::Arc;

use winit::window::Window;

use crate::error::{Context, Result};

pub struct Awake(Child);

impl Awake {
    pub fn keep(_: &Arc<Window>) -> Result<Self> {
        let until_we_end = ["-d", "-w", &std::process::id().to_string()];
        Command::new("caffeinate").args(until_we_end).spawn().map(Self).context("cannot start caffeinate")
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
