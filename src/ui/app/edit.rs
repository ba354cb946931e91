//! The view for changing the scene on screen, and for saving it.

use egui::{Button, Ui};

use super::colours::Colours;
use super::dialog::Dialog;
use super::widgets::{GAP, ROW_HEIGHT, checkbox, main_button, remark, scroll, segments, title};
use super::{TabContext, gallery, parameters};
use crate::editor::EditCommand;
use crate::settings::{Value, keys};

#[derive(Clone, Copy, Default, PartialEq)]
enum Part {
    #[default]
    Look,
    Colours,
    Camera,
    Fields,
    Sound,
}

const PARTS: [(Part, &str); 5] = [
    (Part::Look, "Look"),
    (Part::Colours, "Colours"),
    (Part::Camera, "Camera"),
    (Part::Fields, "Noise"),
    (Part::Sound, "Sound"),
];

#[derive(Default)]
pub struct Edit {
    part: Part,
}

impl Edit {
    pub fn show(&mut self, ui: &mut Ui, tab: &mut TabContext, colours: &mut Colours) {
        let status = tab.scene;
        ui.horizontal(|ui| {
            title(ui, &gallery::name_of(&status.tuned));
            if status.state.is_tuned {
                remark(ui, "Changed, in this window only");
            }
        });
        segments(ui, &mut self.part, &PARTS);
        let mut edited = status.tuned.clone();
        ui.push_id(self.part as u8, |ui| {
            scroll(ui, ROW_HEIGHT + 3.0 * GAP, |ui| match self.part {
                Part::Look => parameters::look(ui, &mut edited, status.hour.is_some()),
                Part::Colours => colours.edit(ui, tab),
                Part::Camera => parameters::camera(ui, &mut edited),
                Part::Fields => parameters::fields(ui, &mut edited),
                Part::Sound => {
                    sound_switch(ui, tab);
                    parameters::sound(ui, &mut edited);
                }
            });
        });
        if edited != status.tuned {
            tab.send(EditCommand::Edit(edited.into()));
        }
        ui.separator();
        ui.horizontal(|ui| files(ui, tab));
    }
}

fn sound_switch(ui: &mut Ui, tab: &mut TabContext) {
    let tip = "It hears only what the computer plays, and never a microphone";
    if let Some(is_on) = checkbox(ui, tab.scene.settings.sound, "Move with the computer's sound", tip) {
        tab.set(keys::SOUND, Some(Value::Switch(is_on)));
    }
    remark(
        ui,
        "This switch applies from the next start. Below, choose what each part of the sound adds at its loudest.",
    );
}

fn files(ui: &mut Ui, tab: &mut TabContext) {
    let status = tab.scene;
    let (state, name) = (status.state, status.tuned.name.clone());
    let mut is_pressed = |button: Button, tip: &str| ui.add(button).on_hover_text(tip).clicked();
    if is_pressed(main_button("Save as…"), "Makes a new scene of what you see") {
        tab.dialog = Some(Dialog::SaveAs { scene: status.playing.clone(), name: status.unused_name() });
    }
    if let Some(file) = status.tuned.files.last().filter(|_| state.is_own).cloned() {
        if is_pressed(Button::new("Rename…"), "The settings follow the new name") {
            tab.dialog = Some(Dialog::Rename { file: file.clone(), name: name.clone() });
        }
        if is_pressed(Button::new("Delete…"), "Moves the scene's file to the trash") {
            tab.dialog = Some(Dialog::Delete { file, name });
        }
    }
    let saving = state.has_file.then_some(("Save", "Writes your changes into the scene's file", EditCommand::Save));
    for (label, tip, command) in saving.into_iter().chain([("Revert", "Discards your changes", EditCommand::Reset)]) {
        if ui.add_enabled(state.is_tuned, Button::new(label)).on_hover_text(tip).clicked() {
            tab.send(command);
        }
    }
}
