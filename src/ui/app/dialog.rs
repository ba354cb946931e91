//! The questions that come before a scene's file is named or deleted.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Color32, Context, Id, Key, Modal, RichText, TextEdit, Ui};

use super::widgets::{main_button, title, use_style};
use crate::editor::EditCommand;
use crate::scene::Scene;
use crate::ui::{Action, FAINT, panel_frame};

const WIDTH: f32 = 440.0;

/// Each dialog holds the scene that it was opened for, because the scene on screen can change before it is confirmed.
pub enum Dialog {
    SaveAs { scene: Arc<Scene>, name: String },
    Rename { file: PathBuf, name: String },
    Delete { file: PathBuf, name: String },
}

impl Dialog {
    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, actions: &mut Vec<Action>) -> bool {
        let modal = Modal::new(Id::unique("dialog")).frame(
            panel_frame().fill(Color32::from_rgb(24, 26, 33)).stroke((1.0, Color32::from_gray(80))).inner_margin(18),
        );
        let response = modal.show(context, |ui| {
            use_style(ui);
            ui.set_width(WIDTH.min(context.content_rect().width() - 48.0).max(120.0));
            let (verb, is_entered) = self.ask(ui);
            ui.add_space(4.0);
            let buttons =
                |ui: &mut Ui| (ui.add(main_button(verb)).clicked() || is_entered, ui.button("Cancel").clicked());
            ui.horizontal(buttons).inner
        });
        let (is_confirmed, is_cancelled) = response.inner;
        actions.extend(is_confirmed.then(|| self.command().into()));
        !(is_confirmed || is_cancelled || response.should_close())
    }

    /// Returns the word on the button that says yes, and whether Enter has said it.
    fn ask(&mut self, ui: &mut Ui) -> (&'static str, bool) {
        match self {
            Self::SaveAs { scene, name } => {
                title(ui, &format!("Save {} as a new scene", scene.name));
                ("Save scene", name_entry(ui, name))
            }
            Self::Rename { file, name } => {
                title(ui, &format!("Rename {}", file.file_stem().unwrap_or_default().display()));
                ("Rename", name_entry(ui, name))
            }
            Self::Delete { name, .. } => {
                title(ui, &format!("Delete {name}?"));
                ui.label("Its file will be moved to the trash.");
                ("Delete", false)
            }
        }
    }

    fn command(&self) -> EditCommand {
        match self {
            Self::SaveAs { scene, name } => {
                EditCommand::SaveAs { scene: scene.clone(), name: name.clone(), mode: None }
            }
            Self::Rename { file, name } => EditCommand::Rename { file: file.clone(), name: name.clone() },
            Self::Delete { file, .. } => EditCommand::Delete(file.clone()),
        }
    }
}

fn name_entry(ui: &mut Ui, name: &mut String) -> bool {
    let label = ui.label(RichText::new("Name").color(FAINT));
    let entry = ui.add(TextEdit::singleline(name).desired_width(f32::INFINITY)).labelled_by(label.id);
    let is_entered = entry.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let is_ours = |id: Id| ui.ctx().read_response(id).is_some_and(|focused| focused.layer_id == ui.layer_id());
    if !is_entered && !ui.memory(|memory| memory.focused()).is_some_and(is_ours) {
        entry.request_focus();
    }
    is_entered
}
