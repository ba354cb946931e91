//! Where the output cannot be heard. macOS has had a way only since 14.2, and a program that links it
//! does not start on earlier ones.

use std::time::Duration;

use crate::error::{Error, Result};

pub enum Tap {}

impl Tap {
    pub fn open(_: Duration) -> Result<Self> {
        Err(Error::failure("only Linux and Windows let us hear the output"))
    }

    pub fn rate(&self) -> u32 {
        match *self {}
    }

    pub fn read(&mut self) -> Result<Option<Vec<f32>>> {
        match *self {}
    }

    pub fn is_default(&mut self) -> Result<bool> {
        match *self {}
    }
}
