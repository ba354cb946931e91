//! The controls for a scene's own numbers.

use egui::{CollapsingHeader, DragValue, Ui};

use super::slider::{Slider, Unit};
use super::widgets::{as_label, heading, label_cell, remark, row, segments};
use crate::field::{Field, Fractal, MAX_OCTAVES};
use crate::scene::{SOUND_NAMES, Scene};

const DEGREES: Unit = Unit::Whole("°");

pub fn look(ui: &mut Ui, scene: &mut Scene, has_sky: bool) {
    for param in &mut scene.look.params {
        let unit = if param.range == (0.0..=1.0) { Unit::Percent } else { Unit::None };
        Slider::new(&as_label(&param.name), param.range.clone(), unit, &param.help).edit(ui, &mut param.value);
    }
    for colour in &mut scene.look.colours {
        row(ui, &as_label(&colour.name), &colour.help, |ui| ui.color_edit_button_srgb(&mut colour.value));
    }
    row(ui, "Variation", "The seed. Each number gives another picture of the same kind", |ui| {
        let number = ui.add(DragValue::new(&mut scene.seed).speed(0.1));
        if ui.button("Try another").clicked() {
            scene.seed = fastrand::u32(..1_000_000);
        }
        number
    });
    if let Some(sky) = scene.sky.as_mut().filter(|_| has_sky) {
        ui.separator();
        heading(ui, "Weather");
        Slider::new("Haze", 0.0..=5.0, Unit::Factor, "How thick the air is").edit(ui, &mut sky.haze);
        Slider::new("Cloud cover", 0.0..=1.0, Unit::Percent, "How much of the sky is cloud").edit(ui, &mut sky.clouds);
    }
}

pub fn camera(ui: &mut Ui, scene: &mut Scene) {
    let Some(camera) = &mut scene.camera else { return remark(ui, "This scene is flat, so it has no camera.") };
    let speed = Slider::new("Flight speed", 0.002..=0.5, Unit::None, "In the scene's own units, each second");
    speed.logarithmic().limits(-10.0..=10.0).edit(ui, &mut camera.speed);
    for (label, range, unit, tip, value) in [
        ("Horizon", 0.0..=1.0, Unit::Percent, "How far down the picture the horizon lies", &mut camera.horizon),
        ("Wander", 0.0..=1.0, Unit::Percent, "How much the path winds, banks and climbs", &mut camera.wander),
        ("Look right", -180.0..=180.0, DEGREES, "The yaw. Below zero it looks left", &mut camera.yaw),
        ("Look up", -90.0..=90.0, DEGREES, "The pitch. Below zero it looks down", &mut camera.pitch),
        ("Lean right", -45.0..=45.0, DEGREES, "The roll. Below zero it leans left", &mut camera.roll),
    ] {
        Slider::new(label, range, unit, tip).edit(ui, value);
    }
}

pub fn fields(ui: &mut Ui, scene: &mut Scene) {
    remark(ui, "The picture is made from these fields of Perlin noise.");
    for (index, field) in scene.fields.iter_mut().enumerate() {
        let title = field.name.as_deref().map_or(format!("Field {index}"), as_label);
        CollapsingHeader::new(title).id_salt(index).show(ui, |ui| one_field(ui, field));
    }
}

fn one_field(ui: &mut Ui, field: &mut Field) {
    row(ui, "Kind", "How the layers are combined", |ui| {
        segments(ui, &mut field.fractal, &Fractal::ALL.map(|fractal| (fractal, fractal.name())))
    });
    let frequency = Slider::new("Frequency", 0.1..=64.0, Unit::None, "A higher one gives smaller shapes");
    frequency.logarithmic().edit(ui, &mut field.frequency);
    let octaves =
        Slider::new("Layers", 1.0..=MAX_OCTAVES as f64, Unit::Whole(""), "The octaves. Each adds finer detail");
    field.octaves = octaves.show(ui, field.octaves as f64).map_or(field.octaves, |count| count as usize);
    let tip = "The lacunarity: how much finer each layer is than the last";
    Slider::new("Layer spacing", 1.0..=3.0, Unit::Factor, tip).edit(ui, &mut field.lacunarity);
    let tip = "The persistence: how strong each layer is, compared with the last";
    Slider::new("Roughness", 0.05..=1.0, Unit::Percent, tip).edit(ui, &mut field.persistence);
    Slider::new("Rate of change", -0.1..=0.1, Unit::None, "How fast the shapes change").edit(ui, &mut field.speed);
    if let Some(warp) = &mut field.warp {
        Slider::new("Warp", -2.0..=2.0, Unit::None, "How far other fields push this one").edit(ui, &mut warp.strength);
    }
    for (name, tip, values, limit, step) in [
        ("Drift", "How fast it slides across and down", &mut field.drift[..], 0.1, 0.0002),
        ("Stretch", "Scales each axis of the noise", &mut field.stretch, 10.0, 0.005),
        ("Offset", "Where in the noise it begins", &mut field.offset, 1e6, 0.005),
    ] {
        ui.horizontal(|ui| {
            let label = label_cell(ui, name, tip);
            ui.spacing_mut().button_padding.x = 4.0;
            for (value, axis) in values.iter_mut().zip(["x ", "y ", "z "]) {
                let number = DragValue::new(value).range(-limit..=limit).clamp_existing_to_range(false).speed(step);
                ui.add(number.prefix(axis).min_decimals(2)).labelled_by(label.id);
            }
        });
    }
}

pub fn sound(ui: &mut Ui, scene: &mut Scene) {
    for param in &mut scene.look.params {
        let bound: Vec<&str> =
            SOUND_NAMES.into_iter().zip(param.sound_gains).filter(|(_, it)| *it != 0.0).map(|(it, _)| it).collect();
        let follows = if bound.is_empty() { String::new() } else { format!(": follows {}", bound.join(", ")) };
        let span = param.range.end() - param.range.start();
        CollapsingHeader::new(as_label(&param.name) + &follows).id_salt(&param.name).show(ui, |ui| {
            for (name, gain) in SOUND_NAMES.into_iter().zip(&mut param.sound_gains) {
                Slider::new(&as_label(name), -span..=span, Unit::None, "").edit(ui, gain);
            }
        });
    }
}
