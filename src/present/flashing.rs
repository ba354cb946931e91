//! Which scenes a screen watches for flashes, and what it does about one that flashes too often.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::recovery::Graphics;
use crate::engine::{FrameSource, State};
use crate::error::Result;
use crate::scene::Scene;

/// A scene's flashes still count for a second after it has faded out. Within this time, they are not attributed to the
/// next scene.
const CARRY_OVER: Duration = Duration::from_secs(2);

/// Whether the picture may be presented. If not, its scene is replaced from the next frame on.
pub fn is_safe_to_show(graphics: &mut Graphics<impl FrameSource>, state: &mut State, now: Instant) -> Result<bool> {
    let Graphics { source, flash_guard, .. } = graphics;
    let recent = state.flashing.clone().filter(|(_, when)| now - *when < CARRY_OVER).map(|(scene, _)| scene);
    // The built-in scenes are tested, so a window does not watch them.
    let is_watched = |scene: &&Arc<Scene>| state.limits_flashes(scene) || !scene.files.is_empty() || recent.is_some();
    let Some((scene, picture)) = source.scene().filter(is_watched).zip(source.picture()) else {
        *flash_guard = None;
        return Ok(true);
    };
    if flash_guard.get_or_insert_default().admits(source.player().gpu(), picture, now)? {
        return Ok(true);
    }
    let is_limited = state.limits_flashes(scene) || recent.as_ref().is_some_and(|recent| state.limits_flashes(recent));
    if recent.is_none_or(|recent| recent == *scene) {
        state.flashing = Some((scene.clone(), now));
        if !is_limited {
            let warning = "flashes more than three times a second, which can cause seizures. It will not be \
                shown as a screensaver or a wallpaper, or from a picture or a link";
            state.announce(now, format!("The scene `{}` {warning}", scene.name));
        }
    }
    Ok(!is_limited)
}
