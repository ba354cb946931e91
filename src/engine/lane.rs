//! A pane for live drawing. It never waits for a compiler, and if its back end fails, the next in
//! line takes over.

use super::Pane;
use crate::backend::{Backends, Method};
use crate::error::{Error, Result};
use crate::frame::Frame;
use crate::render::Form;

pub struct Lane {
    pub wanted: Method,
    pub pane: Pane,
}

impl Lane {
    pub fn open(backends: &mut Backends, wanted: Method) -> Result<Self> {
        let mut pane = Pane::new(backends, wanted).or_else(|error| {
            let next = next_in_line(backends, wanted, error)?;
            Self::open(backends, next).map(|lane| lane.pane)
        })?;
        pane.draws_ahead = true;
        Ok(Self { wanted, pane })
    }

    pub fn is_stand_in(&self) -> bool {
        self.pane.method.kind != self.wanted.kind
    }

    pub fn switch(&mut self, backends: &mut Backends, wanted: Method) -> Result<()> {
        self.wanted = wanted;
        self.run_on(backends, wanted)
    }

    /// Does nothing while the scene is being compiled.
    pub fn request(&mut self, backends: &mut Backends, frame: Frame, form: Form) -> Result<()> {
        if !backends.prepare(&frame.scene, self.pane.method)? {
            return Ok(());
        }
        self.pane.request(frame, form).or_else(|error| self.fail_over(backends, self.pane.method, error))
    }

    /// Returns whether there is a new picture.
    pub fn collect(&mut self, backends: &mut Backends) -> Result<bool> {
        self.pane.collect(false).or_else(|error| self.fail_over(backends, self.pane.method, error).map(|()| false))
    }

    fn run_on(&mut self, backends: &mut Backends, method: Method) -> Result<()> {
        self.pane.switch(backends, method).or_else(|error| self.fail_over(backends, method, error))
    }

    fn fail_over(&mut self, backends: &mut Backends, failed: Method, error: Error) -> Result<()> {
        let next = next_in_line(backends, failed, error)?;
        self.run_on(backends, next)
    }
}

fn next_in_line(backends: &mut Backends, failed: Method, error: Error) -> Result<Method> {
    backends.set_aside(failed.kind, error)?;
    Ok(backends.fallback(failed.kind).folded())
}
