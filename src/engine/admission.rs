//! Deciding whether a scene may be shown, and what is shown in place of one that may not.

use std::sync::Arc;
use std::time::Instant;

use super::State;
use super::trial::{Trials, Verdict};
use crate::backend::Backends;
use crate::error::Result;
use crate::frame::View;
use crate::scene::{DEFAULT_SCENE, Scene};

/// A scene that can be drawn.
#[derive(Clone)]
pub struct Admitted {
    pub scene: Arc<Scene>,
    /// The largest share of the view, each way, that its look can draw in time.
    pub scale: f64,
    pub is_substitute: bool,
}

#[derive(Default)]
pub struct Admission {
    pub trials: Trials,
    /// The scene that was last refused, and what takes its place.
    substitution: Option<[Arc<Scene>; 2]>,
}

impl Admission {
    /// `wanted`, or else the default scene with a message. `None` while its look is being compiled.
    pub fn admit(
        &mut self,
        backends: &mut Backends,
        state: &mut State,
        wanted: &Arc<Scene>,
        view: View,
        now: Instant,
    ) -> Result<Option<Admitted>> {
        let verdict = if state.has_seen_flashing(wanted) && state.limits_flashes(wanted) {
            let name = &wanted.name;
            Verdict::Refused(format!("The scene `{name}` is not shown: it flashes more than three times a second"))
        } else {
            self.trials.verdict(backends, wanted, view)?
        };
        Ok(match verdict {
            Verdict::Compiling => None,
            Verdict::Usable(scale) => Some(Admitted { scene: wanted.clone(), scale, is_substitute: false }),
            Verdict::Refused(why) => {
                let earlier = self.substitution.take().filter(|[refused, _]| refused == wanted);
                // The message stays for as long as it is true, but gives way to newer ones.
                if earlier.is_none() || state.notice(now).is_none() {
                    state.announce(now, why);
                }
                let scene = earlier.map_or_else(|| substitute_for(wanted), |[_, scene]| Ok(scene))?;
                self.substitution = Some([wanted.clone(), scene.clone()]);
                Some(Admitted { scene, scale: 1.0, is_substitute: true })
            }
        })
    }
}

/// It is no brighter and no faster than `refused`, which has the user's settings in it.
fn substitute_for(refused: &Scene) -> Result<Arc<Scene>> {
    let scene = Scene::built_in(DEFAULT_SCENE)?;
    Ok(Scene { brightness: refused.brightness, speed: scene.speed.min(refused.speed), ..scene }.into())
}
