//! The settings panel's numbers: the dials, the look's parameters and the fields.

use std::ops::RangeInclusive;

use egui::{CollapsingHeader, DragValue, Slider, Ui};

use crate::engine::{Dial, SceneCommand};
use crate::field::{Field, Fractal, MAX_OCTAVES};
use crate::scene::Scene;

/// A value from a file may lie outside the slider's range, and must not change by being shown.
fn slider<'a, N: egui::emath::Numeric>(value: &'a mut N, range: RangeInclusive<N>, label: &str) -> Slider<'a> {
    Slider::new(value, range).text(label).clamping(egui::SliderClamping::Edits)
}

pub fn dials(ui: &mut Ui, playing: &Scene, commands: &mut Vec<SceneCommand>) {
    for dial in Dial::ALL {
        let mut value = dial.of(playing);
        ui.horizontal(|ui| {
            if ui.add(slider(&mut value, dial.range(), dial.name())).changed() {
                commands.push(SceneCommand::Turn(dial, Some(value)));
            }
            if dial == Dial::Speed && ui.small_button("Reset").clicked() {
                commands.extend(Dial::ALL.map(|dial| SceneCommand::Turn(dial, None)));
            }
        });
    }
}

pub fn edit_scene(ui: &mut Ui, scene: &mut Scene) {
    ui.horizontal(|ui| {
        let label = ui.label("seed");
        ui.add(DragValue::new(&mut scene.seed).speed(0.1)).labelled_by(label.id);
        if ui.button("New seed").clicked() {
            scene.seed = fastrand::u32(..1_000_000);
        }
    });
    for param in &mut scene.look.params {
        ui.add(slider(&mut param.value, param.range.clone(), &param.name.replace('_', " ")));
    }
    for colour in &mut scene.look.colours {
        ui.horizontal(|ui| {
            let button = ui.color_edit_button_srgb(&mut colour.value);
            button.labelled_by(ui.label(colour.name.replace('_', " ")).id);
        });
    }
    if let Some(camera) = &mut scene.camera {
        ui.add(slider(&mut camera.speed, 0.0..=1.0, "flight speed").logarithmic(true).smallest_positive(0.005));
        ui.add(slider(&mut camera.horizon, 0.0..=1.0, "horizon"));
    }
    for (index, field) in scene.fields.iter_mut().enumerate() {
        let title = field.name.as_ref().map_or(format!("field {index}"), |name| format!("field {index}: {name}"));
        CollapsingHeader::new(title).show(ui, |ui| edit_field(ui, field));
    }
}

fn edit_field(ui: &mut Ui, field: &mut Field) {
    ui.horizontal(|ui| Fractal::ALL.map(|fractal| ui.radio_value(&mut field.fractal, fractal, fractal.name())));
    ui.add(slider(&mut field.frequency, 0.1..=64.0, "frequency").logarithmic(true));
    ui.add(slider(&mut field.octaves, 1..=MAX_OCTAVES, "octaves"));
    ui.add(slider(&mut field.lacunarity, 1.0..=3.0, "lacunarity"));
    ui.add(slider(&mut field.persistence, 0.05..=1.0, "persistence"));
    ui.add(slider(&mut field.speed, -0.1..=0.1, "speed"));
    if let Some(warp) = &mut field.warp {
        ui.add(slider(&mut warp.strength, -2.0..=2.0, "warp"));
    }
    let axes = [
        ("drift", &mut field.drift[..], 0.1, 0.0002),
        ("stretch", &mut field.stretch, 10.0, 0.005),
        ("offset", &mut field.offset, 1e6, 0.005),
    ];
    for (name, values, limit, step) in axes {
        ui.horizontal(|ui| {
            let drag = |value| DragValue::new(value).range(-limit..=limit).clamp_existing_to_range(false).speed(step);
            let boxes: Vec<_> = values.iter_mut().map(|value| ui.add(drag(value))).collect();
            let label = ui.label(name);
            boxes.into_iter().for_each(|number| drop(number.labelled_by(label.id)));
        });
    }
}
