//! The flights that this machine cannot show well, which the screensaver's shuffle skips. A flat scene still looks
//! good at a low frame rate, but a flight does not.

use std::collections::HashSet;

use crate::engine::{Overload, Showing};
use crate::scene::Scene;

#[derive(Clone, Default)]
pub struct TooSlowScenes {
    has_no_gpu: bool,
    names: HashSet<String>,
}

impl TooSlowScenes {
    pub fn includes(&self, scene: &Scene) -> bool {
        scene.camera.is_some() && (self.has_no_gpu || self.names.contains(&scene.name))
    }

    /// Records the overloads that the outputs report while `showing` is on one of them.
    pub fn record(&mut self, showing: &Showing, overloads: &[Overload]) {
        self.has_no_gpu = overloads.contains(&Overload::NoGpu);
        if overloads.contains(&Overload::TooSlow { id: showing.id }) {
            self.names.insert(showing.scene.name.clone());
        }
    }
}
