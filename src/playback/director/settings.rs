//! Reading and saving the settings file of a running program, and acting on the values that change.

use super::{Director, record_problem};
use crate::error::Error;
use crate::platform::scheme::Scheme;
use crate::playback::sources::{PaletteSource, SceneSource};
use crate::scene::DEFAULT_SCENE;
use crate::settings::{Stored, keys};
use crate::system::note;

impl Director {
    /// Has the settings and the palette read if they were saved. A slow check also asks for the colour scheme, and
    /// retries failed saves.
    pub(super) fn poll_settings(&mut self, is_slow_check: bool) {
        self.request_palette(true);
        let Some(file) = self.settings_file.clone() else { return };
        let (watcher, follows_scheme) = (self.settings_watcher.clone(), self.mode().policy().follows_scheme);
        let is_scheme_due = is_slow_check && self.sources().depends_on_scheme();
        let read = move || {
            let contents = watcher.has_changed().then(|| file.read());
            let has_new_tables = follows_scheme && matches!(&contents, Some(Ok((read, _))) if read.depends_on_scheme());
            let scheme = (is_scheme_due || has_new_tables).then(Scheme::of_desktop).flatten();
            (contents.is_some() || scheme.is_some()).then_some((contents, scheme))
        };
        self.request(read, |this, clock, (contents, scheme)| {
            // A portal that fails to answer once must not flip the picture.
            scheme.into_iter().for_each(|scheme| this.live.set_scheme(scheme));
            let fault = contents.and_then(|read| read.map_or_else(Some, |contents| this.adopt(contents)));
            this.messages.extend(fault.map(|fault| fault.to_string()));
            this.apply_settings(clock, true);
        });
        if is_slow_check {
            self.retry_saves();
        }
    }

    /// Has the user's changes saved now.
    pub fn save_settings(&mut self) {
        self.request_save(false);
    }

    /// The file is read first, since it may have a newer value by now.
    pub(super) fn retry_saves(&mut self) {
        let Some(file) = self.settings_file.clone().filter(|_| self.live.has_failed_saves()) else { return };
        let read = move || file.read().ok();
        self.request(read, |this, clock, contents| {
            this.adopt(contents);
            this.request_save(true);
            this.apply_settings(clock, true);
        });
    }

    fn request_save(&mut self, is_retry: bool) {
        let changes = self.live.begin_save(is_retry);
        let Some(file) = self.settings_file.clone().filter(|_| !changes.is_empty()) else { return };
        let save = move || Some((file.save(&changes), changes));
        self.request(save, move |this, clock, (outcome, changes)| {
            this.live.finish_save(&changes, outcome.is_ok());
            let message = match outcome.map(|contents| this.adopt(contents)) {
                Ok(_) => is_retry.then(|| "The changes that could not be saved earlier are saved now".into()),
                Err(error) => (!is_retry).then(|| error.to_string()),
            };
            this.messages.extend(message);
            this.apply_settings(clock, true);
        });
    }

    /// A file with a fault changes nothing, so that a typo cannot make a dim picture bright. Returns the fault.
    fn adopt(&mut self, (stored, faults): (Stored, Vec<Error>)) -> Option<Error> {
        if faults.is_empty() {
            stored.unknown_keys.iter().filter(|key| !self.sources().stored.unknown_keys.contains(key)).for_each(note);
            self.live.file_was_read(stored);
        }
        faults.into_iter().next()
    }

    /// Acts on each difference between the values in force and those last applied.
    pub(super) fn apply_settings(&mut self, clock: f64, is_from_outside: bool) {
        let now = self.sources().settings();
        let earlier = std::mem::replace(&mut self.settings, now.clone());
        self.style.set_numbers(self.live.sources());
        if (earlier.hour, earlier.place) != (now.hour, now.place) {
            self.follow_real_sky(clock);
        }
        self.channels.iter_mut().for_each(|channel| channel.schedule.dwell = now.dwell);
        self.follow_monitors();
        let has_new_playlist = earlier.playlist != now.playlist;
        if !is_from_outside && (has_new_playlist || earlier.dwell != now.dwell) {
            self.hold_playlist(clock);
        }
        if is_from_outside && earlier.palette != now.palette {
            let named_in = self.flags.files.named_in(self.sources().resolve(keys::PALETTE).1);
            self.palette = now.palette.map(|text| PaletteSource::new(text, named_in));
            if self.palette.is_some() { self.request_palette(false) } else { self.use_palette(None) }
        }
        let has_new_scene = is_from_outside && (has_new_playlist || earlier.scene != now.scene);
        if has_new_scene || has_new_playlist {
            (self.awaited, self.choices) = (None, self.choices + 1);
        }
        if has_new_scene && now.playlist.is_none() {
            let source = SceneSource::named_in(now.scene.unwrap_or(DEFAULT_SCENE.into()), self.scenes_named_in());
            self.request_settings_scene(source, false);
        }
        if has_new_playlist {
            // The old playlist must not take another turn while the new one is being looked up.
            self.channels.iter_mut().for_each(|channel| channel.schedule.set_playlist(Vec::new()));
            self.has_missing = false;
            self.list_playlist(is_from_outside);
        }
    }

    /// With `is_reload`, the palette is read only if its file was saved.
    fn request_palette(&mut self, is_reload: bool) {
        let Some(source) = self.palette.clone() else { return };
        let read = move || (!is_reload || source.watcher.has_changed()).then(|| (source.read(), source));
        self.request(read, move |this, _, (palette, source)| match palette {
            _ if this.palette.as_ref().is_none_or(|wanted| wanted.text != source.text) => {}
            Ok(palette) => this.use_palette(Some((source, palette))),
            Err(cause) if is_reload => record_problem(&mut this.palette_problem, Some(cause)),
            Err(cause) => {
                let origin = this.sources().resolve(keys::PALETTE).1;
                this.messages.push(this.flags.files.in_settings(origin, &cause).to_string());
            }
        });
    }
}
