//! Applies keys, clicks and changed files to the window's scene and engine.

use std::sync::Arc;
use std::time::Instant;

use super::{EditCommand, Editor, When};
use crate::backend::{Availability, Kind};
use crate::engine::{Budget, FrameSource, Offscreen, Player, State};
use crate::error::Result;
use crate::frame::Frame;
use crate::playback::Director;
use crate::render::Kernel;
use crate::system::files::{self, AtomicFile};
use crate::timing::frame_rate;

/// What a key or a click asks of the engine.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    UseBackend(Kind),
    NextBackend,
    ToggleKernel,
    TogglePause,
    Edit(EditCommand),
}

pub struct Controls {
    pub editor: Editor,
    /// Of the monitor that the screen is on.
    pub refresh_hz: Option<f64>,
}

impl Controls {
    pub fn new(director: Director) -> Self {
        Self { editor: Editor::new(director), refresh_hz: None }
    }

    /// Call it once a frame. It passes the current scene and any messages to `state`, and draws one thumbnail.
    pub fn tick(&mut self, state: &mut State, player: &mut Player, now: Instant) -> Result<()> {
        self.editor.tick(When { now, clock: state.clock.time() });
        let director = &mut self.editor.director;
        state.showing = director.showing();
        state.set_budget(Budget {
            fps: frame_rate(director.settings().fps, self.refresh_hz),
            share: state.policy.time_share,
            refresh_hz: self.refresh_hz,
        });
        director.messages.drain(..).for_each(|message| state.announce(now, message));
        self.editor.gallery.draw_next(player)
    }

    pub fn apply(&mut self, state: &mut State, player: &Player, now: Instant, command: Command) {
        let availability = |kind: Kind| player.backends.availability(kind);
        let is_missing = |kind: Kind| matches!(availability(kind), Availability::Missing(_));
        match command {
            Command::UseBackend(kind) => match availability(kind) {
                Availability::Missing(why) => state.announce(now, format!("{} is not available: {why}", kind.name())),
                _ => state.wanted = Some(kind),
            },
            Command::NextBackend => {
                let from = state.wanted.filter(|&kind| !is_missing(kind)).unwrap_or(player.kind());
                state.wanted = Kind::ALL.into_iter().cycle().skip(from as usize + 1).find(|&kind| !is_missing(kind));
            }
            Command::ToggleKernel => {
                state.kernel = if state.kernel == Kernel::Folded { Kernel::Textbook } else { Kernel::Folded }
            }
            Command::TogglePause => state.clock.paused ^= true,
            Command::Edit(command) => {
                self.editor.handle_command(When { now, clock: state.clock.time() }, command);
                state.showing = self.editor.director.showing();
            }
        }
    }

    /// Draws the scene again at `size`, whatever the governor is doing, and has it saved among the
    /// user's pictures.
    pub fn screenshot(&mut self, state: &State, player: &Player, size: [u32; 2]) -> Result<()> {
        let (scene, backends) = (player.scene().unwrap_or(&state.showing.scene), &player.backends);
        let scene = Arc::new(scene.starting_at(state.clock.time()));
        let mut offscreen = Offscreen::new(backends, backends.automatic().folded())?;
        let photo = offscreen.draw(size, |view| Frame::new(scene.clone(), 0.0, view))?.clone();
        self.editor.write(move || {
            let files::Reservation { path, .. } = &files::reserve_among_pictures(&scene.name, ".png")?;
            photo.save_with(AtomicFile::new(path)?, Some(&scene))?;
            Ok(format!("Saved {}", path.display()))
        });
        Ok(())
    }
}
