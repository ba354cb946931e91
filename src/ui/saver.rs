//! The screensaver's part of the settings panel.

use egui::{Slider, SliderClamping, Ui};

use crate::settings::{BLACK_AFTER, FPS, Monitors, SaverSettings};

/// The new settings, if the user changed any.
pub fn edit(ui: &mut Ui, saver: SaverSettings) -> Option<SaverSettings> {
    let mut edited = saver;
    ui.checkbox(&mut edited.shuffle, "shuffle the scenes");
    ui.horizontal(|ui| {
        ui.label("monitors");
        for (name, monitors) in Monitors::NAMED {
            ui.selectable_value(&mut edited.monitors, monitors, name);
        }
    });
    ui.spacing_mut().slider_width = 110.0;
    for (value, usual, allowed, label) in [
        (&mut edited.black_after, 0.0..=120.0, BLACK_AFTER, "min to black; 0 is never"),
        (&mut edited.battery_fps, 5.0..=60.0, FPS, "fps on battery"),
    ] {
        let mut slid = *value;
        let response = ui.add(Slider::new(&mut slid, usual).clamping(SliderClamping::Never).text(label));
        if response.changed() {
            *value = slid.round().clamp(*allowed.start(), *allowed.end());
        }
    }
    (edited != saver).then_some(edited)
}
