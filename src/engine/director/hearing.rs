//! What the director does with the news from the disk.

use std::time::Instant;

use super::current::Current;
use super::errands::{Cause, News};
use super::playlist::Playlist;
use super::tunings::key_of;
use super::{Director, QUICK_FADE, UNATTENDED_FADE, opening};
use crate::scene::{Scene, Tuning};
use crate::system::note;

impl Director {
    pub(super) fn hear(&mut self, now: Instant, clock: f64, news: News) {
        match news {
            News::Scene(_, Cause::Playlist { since, fade_seconds, .. }, Ok(scene))
                if self.unfit.includes(&scene) && self.has_others_to_try() =>
            {
                self.failures += 1;
                self.play_next(since, fade_seconds);
            }
            News::Scene(source, cause, Ok(scene)) => {
                let (seed, since, fade_seconds) = match cause {
                    Cause::Playlist { seed, since, fade_seconds } => (Some(seed), since, fade_seconds),
                    Cause::Settings if self.flags.saver.is_some() => (None, clock, UNATTENDED_FADE),
                    Cause::User | Cause::Opened | Cause::Settings => (None, clock, QUICK_FADE),
                    Cause::Saved { since } => (None, since, QUICK_FADE),
                };
                if let Cause::User | Cause::Saved { .. } = cause {
                    self.unsaved.remember(now, "scene", Some(source.to_string_lossy().as_ref().into()));
                }
                self.current =
                    Current::new(source, *scene, seed, (&self.tunings, &self.preferences), since, fade_seconds);
                self.history.end_step();
                if let Some(earlier) =
                    self.restoring.take().filter(|earlier| key_of(earlier) == key_of(&self.current.written))
                {
                    self.restore(now, &earlier);
                }
                self.shown_since = self.shown_since.max(since);
                self.failures = 0;
            }
            News::Scene(_, Cause::Playlist { since, fade_seconds, .. }, Err(error)) => {
                self.messages.push(opening::passed_over(&error));
                self.failures += 1;
                if self.has_others_to_try() {
                    self.play_next(since, fade_seconds);
                }
            }
            News::Scene(_, _, Err(error)) => self.messages.push(error.to_string()),
            News::Reloaded(scene) => self.current.reload(*scene, &self.tunings),
            News::Problem(problem) => {
                if let Some(problem) = &problem
                    && self.problem() != Some(problem)
                {
                    note(problem);
                }
                self.problem = problem;
            }
            News::Palette(chosen, how) => {
                let earlier = std::mem::replace(&mut self.preferences.palette, chosen);
                if let Some(how) = how {
                    self.palette_was_chosen(now, earlier, how);
                }
            }
            News::PaletteOfSnapshot(palette) => {
                let palette = palette.unwrap_or(self.current.untuned.palette.clone());
                self.edit(now, Scene { palette, ..self.current.written.clone() });
            }
            News::TuningMoved(from, to) => {
                if from == key_of(&self.current.written) {
                    // A seed that was chosen in place of the playlist's stays.
                    self.current.seed = self.current.seed.and(Some(self.current.written.seed));
                }
                let tuning = self.tunings.set(now, from, Tuning::default());
                if let Some(to) = to {
                    self.tunings.set(now, to, tuning);
                }
            }
            News::Settings { earlier, now } => {
                self.preferences.follow(&earlier, &now);
                self.settings = Some(*now);
            }
            News::Playlist(names) => {
                self.playlist = names.map(|names| Playlist::new(names, fastrand::Rng::new()));
                self.play_next(clock, QUICK_FADE);
            }
            News::PlaylistRenamed(names) => {
                self.playlist = names.map(|names| Playlist::new(names, fastrand::Rng::new()))
            }
            News::Dwell(dwell) => self.dwell = dwell,
            News::Exhibits(exhibits) => self.showroom.scenes = exhibits,
            News::Swatches(palettes) => self.showroom.palettes = palettes,
            News::Message(message) => self.messages.push(message),
        }
    }
}
