//! What keys, clicks and saved files do to a screen that has a user in front of it.

use std::time::Instant;

use super::gallery::Gallery;
use super::{Budget, Director, Offscreen, Player, SceneCommand, State};
use crate::backend::{Availability, Kind};
use crate::error::Result;
use crate::frame::Frame;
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
    Scene(SceneCommand),
}

pub struct Controls {
    pub director: Director,
    pub gallery: Gallery,
    /// Of the monitor that the screen is on.
    pub refresh_hz: Option<f64>,
}

impl Controls {
    pub fn new(director: Director) -> Self {
        Self { director, gallery: Gallery::default(), refresh_hz: None }
    }

    /// Once a frame: passes on what the director has decided and heard, and draws a thumbnail.
    pub fn tick(&mut self, state: &mut State, player: &mut Player, now: Instant) -> Result<()> {
        self.director.tick(now, state.clock.time());
        state.showing = self.director.showing();
        state.set_budget(Budget {
            fps: frame_rate(self.director.preferences.fps, self.refresh_hz),
            share: 1.0,
            lowest_fps: None,
        });
        for message in self.director.take_messages() {
            state.announce(now, message);
        }
        if let Some(exhibits) = self.director.take_exhibits(now) {
            self.gallery.replace(exhibits);
        }
        self.gallery.draw_next(player)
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
            Command::Scene(command) => {
                self.director.obey(now, state.clock.time(), command);
                state.showing = self.director.showing();
            }
        }
    }

    /// Draws the scene again at `size`, whatever the governor is doing, and has it saved among the
    /// user's pictures.
    pub fn screenshot(&mut self, state: &State, player: &Player, size: [u32; 2]) -> Result<()> {
        let (scene, backends) = (player.scene().unwrap_or(&state.showing.scene).clone(), &player.backends);
        let mut offscreen = Offscreen::new(backends, backends.automatic().folded())?;
        let photo = offscreen.draw(size, |view| Frame::new(scene.clone(), state.clock.time(), view))?.clone();
        let scene = scene.starting_at(state.clock.time());
        self.director.write(move || {
            let files::Reservation { path, .. } = &files::reserve_among_pictures(&scene.name, ".png")?;
            photo.save_with(AtomicFile::new(path)?, Some(&scene))?;
            Ok(format!("Saved {}", path.display()))
        });
        Ok(())
    }

    /// A file that cannot be used is on show for as long as that lasts.
    pub fn notice(&self, state: &State, now: Instant) -> Option<String> {
        self.director.problem().map(ToString::to_string).or_else(|| state.notice(now).map(String::from))
    }
}
