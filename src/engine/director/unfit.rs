//! The flights that this machine cannot show well, which the screensaver's shuffle passes over. A flat
//! scene bears a low rate, and a flight does not.

use std::collections::HashSet;

use crate::engine::{Overload, Showing};
use crate::scene::Scene;

#[derive(Default)]
pub struct Unfit {
    has_no_gpu: bool,
    too_slow: HashSet<String>,
}

impl Unfit {
    pub fn includes(&self, scene: &Scene) -> bool {
        scene.camera.is_some() && (self.has_no_gpu || self.too_slow.contains(&scene.name))
    }

    /// Returns whether the screens' `overloads` add the scene that is showing.
    pub fn learn(&mut self, showing: &Showing, overloads: &[Overload]) -> bool {
        let was_included = self.includes(&showing.scene);
        self.has_no_gpu = overloads.contains(&Overload::NoGpu);
        if overloads.contains(&Overload::TooSlow { visit: showing.visit }) {
            self.too_slow.insert(showing.scene.name.clone());
        }
        !was_included && self.includes(&showing.scene)
    }
}
