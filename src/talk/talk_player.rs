//! A window's source of pictures: the talk's while there is one, and otherwise the player's.

use std::sync::Arc;
use std::time::Instant;

use super::Talk;
use super::renderer::TalkRenderer;
use super::step::FrameInput;
use crate::engine::{FrameSource, Gap, Player, State};
use crate::error::Result;
use crate::frame::View;
use crate::picture::Picture;
use crate::render::Mix;
use crate::scene::Scene;

pub struct TalkPlayer {
    renderer: Option<TalkRenderer>,
    /// The scene that the talk is drawing.
    talk_scene: Option<Arc<Scene>>,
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
            let had_talk = self.renderer.take().is_some();
            return Ok(self.player.advance(state, now, window, present_ms)? || had_talk);
        };
        if let Some(deck) = talk.saved_decks.as_ref().and_then(|decks| decks.try_iter().last()) {
            talk.replace_deck(deck);
        }
        if !self.renderer.as_ref().is_some_and(|renderer| renderer.suits(talk)) {
            self.renderer = TalkRenderer::open(&mut self.player.backends, talk)?;
        }
        let Some(renderer) = &mut self.renderer else { return self.player.advance(state, now, window, present_ms) };
        self.player.rest()?;
        let usual_scene = state.showing.scene.clone();
        let Player { backends, admission, .. } = &mut self.player;
        let wanted = renderer.scene(backends, talk).unwrap_or(&usual_scene).clone();
        let Some(admitted) = admission.admit(backends, state, &wanted, window, now)? else { return Ok(false) };
        let scene = self.talk_scene.insert(admitted.scene).clone();
        let is_paused = state.clock.paused || scene.speed == 0.0;
        let input = FrameInput { now, scene, usual_scene, clock: state.clock.time(), is_paused, window, present_ms };
        renderer.advance(&mut self.player.backends, talk, &input, &mut state.statistics)
    }
}

impl FrameSource for TalkPlayer {
    fn around(player: Player) -> Self {
        Self { renderer: None, talk_scene: None, player }
    }

    fn player(&self) -> &Player {
        &self.player
    }

    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()> {
        match &mut self.renderer {
            Some(renderer) => renderer.use_gap(&mut self.player.backends, gap),
            None => self.player.use_gap(state, gap),
        }
    }

    fn scene(&self) -> Option<&Arc<Scene>> {
        self.renderer.as_ref().and(self.talk_scene.as_ref()).or(self.player.scene())
    }

    fn picture(&self) -> Option<Mix<Picture<'_>>> {
        self.renderer.as_ref().and_then(TalkRenderer::picture).or_else(|| self.player.picture())
    }
}
