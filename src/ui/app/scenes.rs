//! The home view: the gallery, and beside it what applies to whichever scene is chosen.

use egui::{Align, Layout, Ui, vec2};

use super::colours::Colours;
use super::gallery::{self, Mark};
use super::widgets::{GAP, main_button, remark, scroll, title};
use super::{TabContext, style_sliders};
use crate::editor::EditCommand;
use crate::install::overview::Feature;
use crate::settings::{Value, keys};
use crate::ui::Action;

const SIDE_WIDTH: f32 = 276.0;
const TILE_WIDTH: f32 = 168.0;
const BUTTON_HEIGHT: f32 = 30.0;

pub fn show(ui: &mut Ui, tab: &mut TabContext, colours: &Colours) {
    let room = ui.available_size();
    if room.x < SIDE_WIDTH + 1.5 * TILE_WIDTH {
        scroll(ui, BUTTON_HEIGHT + GAP, |ui| {
            scenes(ui, tab);
            choices(ui, tab, colours);
        });
        return use_as_buttons(ui, tab);
    }
    ui.horizontal_top(|ui| {
        let column = Layout::top_down(Align::Min);
        ui.allocate_ui_with_layout(vec2(room.x - SIDE_WIDTH - 2.0 * GAP, room.y), column, |ui| {
            ui.push_id("gallery", |ui| scroll(ui, 0.0, |ui| scenes(ui, tab)));
        });
        ui.add_space(GAP);
        ui.allocate_ui_with_layout(vec2(SIDE_WIDTH, room.y), column, |ui| {
            scroll(ui, BUTTON_HEIGHT + GAP, |ui| choices(ui, tab, colours));
            use_as_buttons(ui, tab);
        });
    });
}

fn scenes(ui: &mut Ui, tab: &mut TabContext) {
    let shown = &tab.scene.tuned;
    let clicked = gallery::show(ui, &tab.scene.gallery, (TILE_WIDTH, Mark::Outline), |entry| {
        (&entry.scene.name, entry.scene.files.last()) == (&shown.name, shown.files.last())
    });
    if let Some(entry) = clicked {
        tab.send(EditCommand::Show(entry.source.clone()));
    }
}

fn choices(ui: &mut Ui, tab: &mut TabContext, colours: &Colours) {
    let scene = &tab.scene.tuned;
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        title(ui, &gallery::name_of(scene));
        // Two lines are kept for it, so that the controls do not move from one scene to the next.
        ui.vertical(|ui| {
            ui.set_min_height(32.0);
            remark(ui, &scene.description);
        });
    });
    colours.choose(ui, tab);
    style_sliders::show(ui, tab);
}

fn use_as_buttons(ui: &mut Ui, tab: &mut TabContext) {
    let width = (ui.available_width() - GAP) / 2.0;
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding.x = 0.0;
        for feature in [Feature::Wallpaper, Feature::Saver] {
            let (label, name) = (format!("Use as {}", feature.name()), feature.name());
            let tip = match tab.scene.state.is_as_named {
                true => format!("Gives the {name} this scene, and turns it on"),
                false => format!(
                    "Saves this scene as {}, gives it to the {name}, and turns that on",
                    tab.scene.unused_name()
                ),
            };

            if ui.add_sized([width, BUTTON_HEIGHT], main_button(&label)).on_hover_text(tip).clicked() {
                use_as(tab, feature);
            }
        }
    });
}

fn use_as(tab: &mut TabContext, feature: Feature) {
    let (status, mode) = (tab.scene, feature.mode());
    match keys::SCENE.in_mode(mode).filter(|_| status.state.is_as_named) {
        Some(key) => tab.set(key, Some(Value::text(&status.tuned.name))),
        None => tab.send(EditCommand::SaveAs {
            scene: status.playing.clone(),
            name: status.unused_name(),
            mode: Some(mode),
        }),
    }
    tab.send(Action::Turn(feature, true));
}
