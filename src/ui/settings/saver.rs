//! The screensaver's and the wallpaper's part of the settings panel.

use egui::{Label, SliderClamping, Ui};

use super::widgets::{faint, row, slider};
use crate::engine::{SceneCommand, SceneStatus};
use crate::settings::{BLACK_AFTER, FPS, Monitors, Role};

/// Returns the one that the user would turn off.
pub fn edit(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<SceneCommand>) -> Option<Role> {
    let (mut edited, mut stopped) = (status.saver, None);
    for (role, pinned) in Role::ALL.into_iter().zip(&status.choices.pinned) {
        ui.horizontal(|ui| {
            stopped = stopped.or(ui.button(format!("Turn {} off…", role.name())).clicked().then_some(role));
            let Some(name) = pinned else { return };
            let release = ui.button("Release").on_hover_text("It goes back to the playlist, or to the window's scene");
            if release.clicked() {
                commands.push(SceneCommand::Unpin(role));
            }
            ui.add(Label::new(faint(&format!("shows {name}"))).truncate());
        });
    }
    ui.add_enabled_ui(status.choices.pinned[Role::Saver as usize].is_none(), |ui| {
        ui.checkbox(&mut edited.shuffle, "the screensaver shuffles the scenes")
    });
    ui.horizontal(|ui| {
        ui.label("monitors");
        Monitors::NAMED.map(|(name, monitors)| ui.selectable_value(&mut edited.monitors, monitors, name))
    });
    for (value, usual, allowed, label, hint) in [
        (&mut edited.black_after, 0.0..=120.0, BLACK_AFTER, "black after", "Minutes; 0 is never"),
        (
            &mut edited.battery_fps,
            5.0..=60.0,
            FPS,
            "fps on battery",
            "The wallpaper takes half of its own rate at most",
        ),
    ] {
        let mut slid = *value;
        if row(ui, label, |ui| ui.add(slider(&mut slid, usual).clamping(SliderClamping::Never)))
            .on_hover_text(hint)
            .changed()
        {
            *value = slid.round().clamp(*allowed.start(), *allowed.end());
        }
    }
    if edited != status.saver {
        commands.push(SceneCommand::Saver(edited));
    }
    stopped
}
