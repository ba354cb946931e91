//! The settings panel's numbers: the dials, the look's parameters and the fields.

use egui::{CollapsingHeader, DragValue, Ui};

use super::widgets::{row, slider};
use crate::editor::{DIALS, EditCommand, dial_of};
use crate::field::{Field, Fractal, MAX_OCTAVES};
use crate::scene::Scene;
use crate::settings::Value;

pub fn dials(ui: &mut Ui, playing: &Scene, commands: &mut Vec<EditCommand>) {
    let mut scene = playing.clone();
    for key in DIALS {
        let Some(value) = dial_of(&mut scene, key) else { continue };
        if row(ui, key.name, |ui| ui.add(slider(value, key.range()))).changed() {
            commands.push(EditCommand::Set(key, Some(Value::Number(*value))));
        }
    }
    if ui.button("Each scene's own").clicked() {
        commands.extend(DIALS.map(|key| EditCommand::Set(key, None)));
    }
}

pub fn edit_look(ui: &mut Ui, scene: &mut Scene) {
    for param in &mut scene.look.params {
        row(ui, &param.name, |ui| ui.add(slider(&mut param.value, param.range.clone())));
    }
    for colour in &mut scene.look.colours {
        row(ui, &colour.name, |ui| ui.color_edit_button_srgb(&mut colour.value));
    }
    if let Some(camera) = &mut scene.camera {
        row(ui, "flight speed", |ui| {
            ui.add(slider(&mut camera.speed, 0.0..=1.0).logarithmic(true).smallest_positive(0.005))
        });
        row(ui, "horizon", |ui| ui.add(slider(&mut camera.horizon, 0.0..=1.0)));
    }
    row(ui, "seed", |ui| {
        let number = ui.add(DragValue::new(&mut scene.seed).speed(0.1));
        if ui.button("New seed").clicked() {
            scene.seed = fastrand::u32(..1_000_000);
        }
        number
    });
}

pub fn edit_fields(ui: &mut Ui, scene: &mut Scene) {
    for (index, field) in scene.fields.iter_mut().enumerate() {
        let title = field.name.as_ref().map_or(format!("field {index}"), |name| format!("field {index}: {name}"));
        CollapsingHeader::new(title).show(ui, |ui| edit_field(ui, field));
    }
}

fn edit_field(ui: &mut Ui, field: &mut Field) {
    ui.horizontal(|ui| Fractal::ALL.map(|fractal| ui.radio_value(&mut field.fractal, fractal, fractal.name())));
    row(ui, "frequency", |ui| ui.add(slider(&mut field.frequency, 0.1..=64.0).logarithmic(true)));
    row(ui, "octaves", |ui| ui.add(slider(&mut field.octaves, 1..=MAX_OCTAVES)));
    row(ui, "lacunarity", |ui| ui.add(slider(&mut field.lacunarity, 1.0..=3.0)));
    row(ui, "persistence", |ui| ui.add(slider(&mut field.persistence, 0.05..=1.0)));
    row(ui, "speed", |ui| ui.add(slider(&mut field.speed, -0.1..=0.1)));
    if let Some(warp) = &mut field.warp {
        row(ui, "warp", |ui| ui.add(slider(&mut warp.strength, -2.0..=2.0)));
    }
    let axes = [
        ("drift", &mut field.drift[..], 0.1, 0.0002),
        ("stretch", &mut field.stretch, 10.0, 0.005),
        ("offset", &mut field.offset, 1e6, 0.005),
    ];
    for (name, values, limit, step) in axes {
        for (value, axis) in values.iter_mut().zip(["x", "y", "z"]) {
            let drag = DragValue::new(value).range(-limit..=limit).clamp_existing_to_range(false).speed(step);
            row(ui, &format!("{name} {axis}"), |ui| ui.add(drag));
        }
    }
}
