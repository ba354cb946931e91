//! A window's source of pictures: the talk's while there is one, and otherwise the player's.

use std::sync::Arc;
use std::time::Instant;

use super::Talk;
use super::act::Moment;
use super::stage::Stage;
use crate::engine::{FrameSource, Gap, Player, State};
use crate::error::Result;
use crate::frame::View;
use crate::picture::Picture;
use crate::render::Mix;
use crate::scene::Scene;

pub struct TalkPlayer {
    stage: Option<Stage>,
    /// The scene that the stage is drawing.
    staged: Option<Arc<Scene>>,
    pub player: Player,
}

impl TalkPlayer {
    /// As [`Player::advance`]. The scene plays on while a talk's back ends are starting.
    pub fn advance(
        &mut self,
        state: &mut State,
        talk: Option<&mut Talk>,
        now: Instant,
        window: View,
        present_ms: f64,
    ) -> Result<bool> {
        state.is_comparing = talk.is_some();
        let Some(talk) = talk else {
            let had_stage = self.stage.take().is_some();
            return Ok(self.player.advance(state, now, window, present_ms)? || had_stage);
        };
        talk.follow_source(now);
        if !self.stage.as_ref().is_some_and(|stage| stage.suits(talk)) {
            self.stage = Stage::open(&mut self.player.backends, talk)?;
        }
        let Some(stage) = &mut self.stage else { return self.player.advance(state, now, window, present_ms) };
        self.player.rest()?;
        let usual_scene = state.showing.scene.clone();
        let Player { backends, admission, .. } = &mut self.player;
        let wanted = stage.scene(backends, talk).unwrap_or(&usual_scene).clone();
        let Some(admitted) = admission.admit(backends, state, &wanted, window, now)? else { return Ok(false) };
        let scene = self.staged.insert(admitted.scene).clone();
        let is_paused = state.clock.paused || scene.speed == 0.0;
        let moment = Moment { now, scene, usual_scene, clock: state.clock.time(), is_paused, window, present_ms };
        stage.advance(&mut self.player.backends, talk, &moment, &mut state.statistics)
    }
}

impl FrameSource for TalkPlayer {
    fn around(player: Player) -> Self {
        Self { stage: None, staged: None, player }
    }

    fn player(&self) -> &Player {
        &self.player
    }

    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()> {
        match &mut self.stage {
            Some(stage) => stage.use_gap(&mut self.player.backends, gap),
            None => self.player.use_gap(state, gap),
        }
    }

    fn scene(&self) -> Option<&Arc<Scene>> {
        self.stage.as_ref().and(self.staged.as_ref()).or(self.player.scene())
    }

    fn picture(&self) -> Option<Mix<Picture<'_>>> {
        self.stage.as_ref().and_then(Stage::picture).or_else(|| self.player.picture())
    }
}
