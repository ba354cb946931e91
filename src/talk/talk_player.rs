//! A window's source of pictures: the talk's while there is one, and otherwise the player's.

use std::sync::Arc;
use std::time::Instant;

use super::Talk;
use super::renderer::TalkRenderer;
use crate::engine::{FrameSource, Gap, Player, State};
use crate::error::Result;
use crate::frame::View;
use crate::picture::Picture;
use crate::render::Mix;
use crate::scene::Scene;

pub struct TalkPlayer {
    pub(super) renderer: Option<TalkRenderer>,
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
        talk.pages.update(&talk.deck, talk.place, window.canvas)?;
        // A talk that has been read again may need a kernel that was not opened.
        if self.renderer.as_ref().is_none_or(|renderer| talk.needs_textbook() && !renderer.has_textbook) {
            self.renderer = TalkRenderer::open(&mut self.player.backends, talk)?;
        }
        match &mut self.renderer {
            Some(renderer) => renderer.advance(&mut self.player, state, talk, now, window, present_ms),
            None => self.player.advance(state, now, window, present_ms),
        }
    }
}

impl FrameSource for TalkPlayer {
    fn around(player: Player) -> Self {
        Self { renderer: None, player }
    }

    fn player(&self) -> &Player {
        &self.player
    }

    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()> {
        let Some(renderer) = &mut self.renderer else { return self.player.use_gap(state, gap) };
        let Some((comparison, live)) = &mut renderer.lanes.comparison else { return Ok(()) };
        comparison.advance(&mut self.player.backends, gap, *live)
    }

    fn scene(&self) -> Option<&Arc<Scene>> {
        self.renderer.as_ref().and_then(|renderer| renderer.scene.as_ref()).or(self.player.scene())
    }

    fn picture(&self) -> Option<Mix<Picture<'_>>> {
        self.renderer.as_ref().and_then(|renderer| renderer.picture.picture()).or_else(|| self.player.picture())
    }
}
