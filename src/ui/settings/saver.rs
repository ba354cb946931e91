//! The screensaver's and the wallpaper's part of the settings panel.

use egui::{Label, SliderClamping, Ui};

use super::widgets::{row, slider};
use crate::editor::{EditCommand, SceneStatus};
use crate::mode::Mode;
use crate::settings::keys::{self, KEYS, Row, Scope};
use crate::settings::{Key, Kind, Value, desktop_default_so_far};
use crate::ui::faint;

/// Returns the mode whose "Turn off" button was clicked, if any.
pub fn edit(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) -> Option<Mode> {
    let (value_of, mut stopped) = (|key: &'static Key| status.sources.resolve(key).0, None);
    for mode in Mode::BACKGROUND {
        ui.horizontal(|ui| {
            stopped = stopped.or(ui.button(format!("Turn {} off…", mode.name())).clicked().then_some(mode));
            let Some((key, Some(Value::Text(name)))) = keys::SCENE.in_mode(mode).map(|key| (key, value_of(key))) else {
                return;
            };
            let release = ui.button("Release").on_hover_text("It goes back to the playlist, or to the window's scene");
            commands.extend(release.clicked().then_some(EditCommand::Set(key, None)));
            ui.add(Label::new(faint(format!("shows {}", name.display()))).truncate());
        });
    }
    // Windows keeps the delay in its own dialog.
    for &key in
        KEYS.iter().filter(|&&key| key.scope == Scope::Background && !(cfg!(windows) && key == keys::SAVER_AFTER))
    {
        let Some((layout, value)) = key.row.as_ref().zip(value_of(key).or_else(|| desktop_default_so_far(key))) else {
            continue;
        };
        let has_effect = key != keys::SAVER_SHUFFLE || value_of(keys::SAVER_SCENE).is_none();
        let edited = ui.add_enabled_ui(has_effect, |ui| setting_row(ui, key, layout, value.clone())).inner;
        commands.extend((edited != value).then_some(EditCommand::Set(key, Some(edited))));
        if key == keys::SAVER_AFTER && value_of(key).is_some() && ui.button("Follow the desktop's delays").clicked() {
            commands.push(EditCommand::Set(key, None));
        }
    }
    stopped
}

/// Returns the value as the user has left it.
fn setting_row(ui: &mut Ui, key: &Key, layout: &Row, mut value: Value) -> Value {
    let response = match (&key.kind, &mut value) {
        (Kind::Switch, Value::Switch(is_on)) => ui.checkbox(is_on, layout.label),
        (Kind::Number(range), Value::Number(number)) => {
            let mut slid = *number;
            let response = row(ui, layout.label, |ui| {
                ui.add(slider(&mut slid, layout.slider.clone()).clamping(SliderClamping::Never))
            });
            if response.changed() {
                *number = slid.round().clamp(*range.start(), *range.end());
            }
            response
        }
        (Kind::Choice(choices), value) => {
            let buttons = |ui: &mut Ui| {
                let label = ui.label(layout.label);
                choices.iter().for_each(|&choice| _ = ui.selectable_value(value, Value::text(choice), choice));
                label
            };
            ui.horizontal(buttons).inner
        }
        _ => ui.label(layout.label),
    };
    response.on_hover_text(key.help);
    value
}
