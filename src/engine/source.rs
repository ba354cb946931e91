//! What a screen gets its pictures from.

use std::sync::Arc;

use super::{Gap, Player, State};
use crate::error::Result;
use crate::picture::Picture;
use crate::render::Mix;
use crate::scene::Scene;

/// A [`Player`], or something that is built on one. It is dropped with its graphics device, and made again.
pub trait FrameSource {
    fn around(player: Player) -> Self;

    fn player(&self) -> &Player;

    /// The one that is being drawn.
    fn scene(&self) -> Option<&Arc<Scene>>;

    fn picture(&self) -> Option<Mix<Picture<'_>>>;

    /// Measures timings, if they are wanted, in the gap after a frame has been presented.
    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()>;
}
