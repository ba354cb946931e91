//! The questions that come before a file is named or deleted, or the desktop is changed.

use std::path::PathBuf;
use std::sync::Arc;

use egui::{Button, Color32, Context, Id, Key, Modal, RichText, TextEdit, Ui};

use super::{ACCENT, Action, BUDGET, FAINT, ground};
use crate::editor::{EditCommand, SceneStatus};
use crate::error::Result;
use crate::install::Job;
use crate::mode::Mode;
use crate::scene::Scene;
use crate::settings::{Value, keys};

const WIDTH: f32 = 440.0;

/// What [`Job::plan`] has said.
pub type Plan = Result<[Vec<String>; 2]>;

/// Each dialog holds the scene that it was opened for, because the scene on screen can change before it is confirmed.
pub enum Dialog {
    SaveAs { scene: Arc<Scene>, name: String },
    Rename { file: PathBuf, name: String },
    Delete { file: PathBuf, name: String },
    Desktop { job: Job, scene: Arc<Scene>, saved_as: Option<String>, plan: Option<Plan> },
}

impl Dialog {
    /// Sends for its plan.
    pub fn for_job(job: Job, status: &SceneStatus, actions: &mut Vec<Action>) -> Self {
        actions.push(Action::Plan(job));
        let saved_as = (!status.state.is_as_named).then(|| status.unused_name());
        Self::Desktop { job, scene: status.playing.clone(), saved_as, plan: None }
    }

    /// Returns whether it stays open.
    pub fn show(&mut self, context: &Context, actions: &mut Vec<Action>) -> bool {
        let modal = Modal::new(Id::unique("dialog"))
            .frame(ground().fill(Color32::from_rgb(24, 26, 33)).stroke((1.0, Color32::from_gray(80))).inner_margin(18));
        let response = modal.show(context, |ui| {
            ui.set_width(WIDTH.min(context.content_rect().width() - 48.0).max(120.0));
            ui.spacing_mut().item_spacing.y = 8.0;
            let (verb, is_entered) = self.ask(ui, actions);
            ui.add_space(4.0);
            let buttons = |ui: &mut Ui| {
                let is_confirmed =
                    ui.add_enabled(verb.is_some(), Button::new(verb.unwrap_or("Go ahead")).fill(ACCENT)).clicked();
                (is_confirmed || is_entered, ui.button("Cancel").clicked())
            };
            ui.horizontal(buttons).inner
        });
        let (is_confirmed, is_cancelled) = response.inner;
        if is_confirmed {
            actions.extend(self.actions());
        }
        !(is_confirmed || is_cancelled || response.should_close())
    }

    /// Returns the word on the button that says yes, if there can be a yes; and whether Enter has said it.
    fn ask(&mut self, ui: &mut Ui, actions: &mut Vec<Action>) -> (Option<&'static str>, bool) {
        let title = |ui: &mut Ui, text: &str| drop(ui.label(RichText::new(text).size(18.0).color(Color32::WHITE)));
        match self {
            Self::SaveAs { scene, name } => {
                title(ui, &format!("Save {} as a new scene", scene.name));
                (Some("Save scene"), name_entry(ui, name))
            }
            Self::Rename { file, name } => {
                title(ui, &format!("Rename {}", file.file_stem().unwrap_or_default().display()));
                (Some("Rename"), name_entry(ui, name))
            }
            Self::Delete { name, .. } => {
                title(ui, &format!("Delete {name}?"));
                ui.label("Its file will be moved to the trash.");
                (Some("Delete"), false)
            }
            Self::Desktop { job, scene, saved_as, plan } => {
                let (mode, scene) = (job.mode.name(), &scene.name);
                title(
                    ui,
                    &if job.installs {
                        format!("Use {scene} as your {mode}?")
                    } else {
                        format!("Turn the {mode} off?")
                    },
                );
                let may_lock = cfg!(target_os = "linux") && job.installs && job.mode == Mode::Wallpaper;
                if may_lock && ui.checkbox(&mut job.lock_screen, "On the lock screen too").changed() {
                    *plan = None;
                    actions.push(Action::Plan(*job));
                }
                let saving = saved_as.iter().map(|name| format!("save it, as it is now, under the name {name}"));
                let pinning =
                    format!("make {} the {mode}'s scene, in the settings", saved_as.as_ref().unwrap_or(scene));
                let ours: Vec<String> = saving.chain([pinning]).filter(|_| job.installs).collect();
                (show_plan(ui, &ours, plan.as_ref()).then_some("Go ahead"), false)
            }
        }
    }

    fn actions(&self) -> Vec<Action> {
        match self {
            Self::SaveAs { scene, name } => {
                vec![EditCommand::SaveAs { scene: scene.clone(), name: name.clone(), mode: None }.into()]
            }
            Self::Rename { file, name } => vec![EditCommand::Rename { file: file.clone(), name: name.clone() }.into()],
            Self::Delete { file, .. } => vec![EditCommand::Delete(file.clone()).into()],
            Self::Desktop { job, scene, saved_as, .. } => {
                let choice = match saved_as.clone() {
                    Some(name) => Some(EditCommand::SaveAs { scene: scene.clone(), name, mode: Some(job.mode) }),
                    None => {
                        keys::SCENE.in_mode(job.mode).map(|key| EditCommand::Set(key, Some(Value::text(&scene.name))))
                    }
                };
                choice.filter(|_| job.installs).map(Action::from).into_iter().chain([Action::Install(*job)]).collect()
            }
        }
    }
}

fn name_entry(ui: &mut Ui, name: &mut String) -> bool {
    let label = ui.label(RichText::new("name").color(FAINT));
    let entry = ui.add(TextEdit::singleline(name).desired_width(f32::INFINITY)).labelled_by(label.id);
    let is_entered = entry.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    let is_ours = |id: Id| ui.ctx().read_response(id).is_some_and(|focused| focused.layer_id == ui.layer_id());
    if !is_entered && !ui.memory(|memory| memory.focused()).is_some_and(is_ours) {
        entry.request_focus();
    }
    is_entered
}

/// Returns whether there is anything to do.
fn show_plan(ui: &mut Ui, ours: &[String], plan: Option<&Plan>) -> bool {
    let [changes, advice] = match plan {
        Some(Ok(plan)) => plan,
        Some(Err(cause)) => {
            ui.colored_label(BUDGET, cause.to_string());
            return false;
        }
        None => {
            ui.label("Looking at this desktop…");
            return false;
        }
    };
    let has_changes = ours.len() + changes.len() > 0;
    ui.label(if has_changes { "This will:" } else { "It is off already." });
    for change in ours.iter().chain(changes) {
        ui.label(format!("•  {change}"));
    }
    for line in advice {
        ui.label(RichText::new(line).color(FAINT));
    }
    has_changes
}
