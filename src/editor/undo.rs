//! Undo and redo. Every step goes by way of the store, so that they take effect in the order in which they were asked for.

use super::history::{Direction, UndoStep};
use super::scene_files::is_listed;
use super::{Editor, STYLE_KEYS, When};
use crate::playback::{SceneSource, tuning_key};
use crate::scene::{Scene, Tuning};
use crate::settings::{Value, keys};

impl Editor {
    pub(super) fn undo_or_redo(&mut self, direction: Direction) {
        let flags = self.director.flags.clone();
        match self.history.take_last(direction) {
            Some(UndoStep::Tuning(source, wanted)) => self.request(
                move || Ok((source.read(&flags), source)),
                move |editor, when, (scene, source)| {
                    if tuning_key(&wanted) != tuning_key(&editor.director.current().tuned) {
                        match scene {
                            Ok(scene) => editor.return_to(when, source, scene),
                            Err(cause) => return editor.show_message(cause.to_string()),
                        }
                    }
                    editor.history.keep_replaced(direction, editor.present_tuning());
                    // Only its values are taken, because its files may have been edited since.
                    let untuned = &editor.director.current().untuned;
                    editor.tune(when, Tuning::between(untuned, &wanted).applied_to(untuned));
                },
            ),
            Some(UndoStep::StyleValues(wanted)) => self.request(
                || Ok(()),
                move |editor, when, ()| {
                    let present = editor.style_values();
                    editor.history.keep_replaced(direction, UndoStep::StyleValues(present.clone()));
                    for ((key, wanted), _) in
                        STYLE_KEYS.into_iter().zip(wanted).zip(present).filter(|((_, a), b)| a != b)
                    {
                        editor.set(when, key, wanted);
                    }
                },
            ),
            // The setting is restored even if its file is missing, as it may have been before.
            Some(UndoStep::Palette { shown, stored }) => self.request(
                || Ok(shown.and_then(|source| source.read().ok().map(|palette| (source, palette)))),
                move |editor, when, palette| {
                    editor.history.keep_replaced(direction, editor.present_palette());
                    editor.director.use_palette(palette);
                    if editor.stored(keys::PALETTE) != stored.as_ref() {
                        editor.set(when, keys::PALETTE, stored);
                    }
                },
            ),
            None if direction == Direction::Undo => self.show_message("There is nothing to undo".into()),
            None => self.show_message("There is nothing to redo".into()),
        }
    }

    fn return_to(&mut self, when: When, source: SceneSource, scene: Scene) {
        let show = if is_listed(&self.director.flags.files, &scene) { Self::choose_scene } else { Self::show_scene };
        show(self, when, source, scene);
    }

    pub(super) fn present_tuning(&self) -> UndoStep {
        UndoStep::Tuning(self.director.source().clone(), self.director.current().tuned.clone().into())
    }

    pub(super) fn present_palette(&self) -> UndoStep {
        UndoStep::Palette { shown: self.director.palette().cloned(), stored: self.stored(keys::PALETTE).cloned() }
    }

    pub(super) fn style_values(&self) -> [Option<Value>; 4] {
        STYLE_KEYS.map(|key| self.director.sources().resolve(key).0)
    }
}
