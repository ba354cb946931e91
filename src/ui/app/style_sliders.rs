//! The time of day, speed, brightness and zoom, which hold for every scene.

use egui::{Button, Ui};

use super::TabContext;
use super::slider::{Slider, Unit};
use super::widgets::{checkbox, remark};
use crate::editor::STYLE_KEYS;
use crate::scene::HOUR;
use crate::settings::{Hour, Value, keys};

pub fn show(ui: &mut Ui, tab: &mut TabContext) {
    hour(ui, tab);
    let playing = &tab.scene.playing;
    for (key, value, label, unit, tip) in [
        (keys::SPEED, playing.speed, "Speed", Unit::Factor, "How fast everything moves"),
        (keys::BRIGHTNESS, playing.brightness, "Brightness", Unit::Percent, "Dims the picture"),
        (keys::ZOOM, playing.zoom, "Zoom", Unit::Factor, "Shows the scene larger or smaller"),
    ] {
        if let Some(value) = Slider::new(label, key.range(), unit, tip).show(ui, value) {
            tab.set(key, Some(Value::Number(value)));
        }
    }
    let is_set = playing.has_own_style() || STYLE_KEYS.iter().any(|key| tab.scene.sources.resolve(key).0.is_some());
    let reset = ui.add_enabled(is_set, Button::new("Reset the sliders"));
    if reset.on_hover_text("Gives each scene its own time, speed, brightness and zoom again").clicked() {
        STYLE_KEYS.into_iter().for_each(|key| tab.set(key, None));
    }
}

/// It is always shown, so that the sliders under it stay where they are.
fn hour(ui: &mut Ui, tab: &mut TabContext) {
    let (playing, hour) = (&tab.scene.playing, tab.scene.hour);
    let slider = Slider::new("Time of day", HOUR, Unit::TimeOfDay, "Moves the sun and the moon");
    if let Some(hour) = ui.add_enabled_ui(hour.is_some(), |ui| slider.show(ui, hour.unwrap_or(12.0))).inner {
        tab.set(keys::HOUR, Some(Value::Number(hour)));
    }
    ui.horizontal(|ui| match (hour, playing.sky) {
        (None, None) => remark(ui, "This scene has no sun."),
        (None, _) => remark(ui, "Only the original colours follow the sun."),
        _ if playing.has_own_style() => remark(ui, "This scene keeps its own time."),
        (_, sky) => {
            let is_now = sky.is_some_and(|sky| sky.real.is_some());
            let tip = "The wallpaper and the screensaver also do this, unless you set a time";
            if let Some(is_now) = checkbox(ui, is_now, "Follow the real sun and moon", tip) {
                tab.set(keys::HOUR, is_now.then(|| Hour::Now.to_value()));
            }
        }
    });
}
