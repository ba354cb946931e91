//! The settings panel: the gallery, palettes, and every number of the scene.

use std::collections::HashMap;
use std::sync::Arc;

use egui::{Color32, Rect, Response, RichText, Sense, Stroke, StrokeKind, TextEdit, TextureHandle, Ui, Vec2, vec2};

use super::sliders::{dials, edit_scene};
use super::{FAINT, TEXT, saver};
use crate::engine::{Exhibit, SceneCommand, SceneStatus};
use crate::picture::Photo;
use crate::scene::{NO_FILES, Palette, colour};

const WIDTH: f32 = 324.0;
const GAP: f32 = 6.0;

pub struct SettingsPanel {
    swatches: Vec<(&'static str, Palette)>,
    thumbnails: HashMap<String, (Arc<Photo>, TextureHandle)>,
    palette_text: String,
    save_name: String,
}

impl Default for SettingsPanel {
    fn default() -> Self {
        let swatches =
            Palette::built_in_names().filter_map(|name| Some((name, Palette::find(name, NO_FILES).ok()?))).collect();
        Self { swatches, thumbnails: HashMap::new(), palette_text: String::new(), save_name: String::new() }
    }
}

impl SettingsPanel {
    pub fn show(&mut self, ui: &mut Ui, status: &SceneStatus, height: f32) -> Vec<SceneCommand> {
        let mut commands = Vec::new();
        ui.set_width(WIDTH + 12.0);
        ui.set_max_height(height);
        ui.spacing_mut().item_spacing = vec2(GAP, 5.0);
        ui.spacing_mut().slider_width = 160.0;
        egui::ScrollArea::vertical().max_height(height).auto_shrink([false, true]).show(ui, |ui| {
            ui.set_width(WIDTH);
            heading(ui, "Scene");
            self.gallery(ui, status, &mut commands);
            heading(ui, "Palette");
            self.palettes(ui, status, &mut commands);
            heading(ui, "Every scene");
            dials(ui, &status.playing, &mut commands);
            ui.collapsing("Screensaver", |ui| commands.extend(saver::edit(ui, status.saver).map(SceneCommand::Saver)));
            heading(ui, "This scene");
            let mut edited = status.written.clone();
            edit_scene(ui, &mut edited);
            if edited != status.written {
                commands.push(SceneCommand::Edit(edited.into()));
            }
            commands.extend(
                text_entry(ui, &mut self.save_name, "a name for this picture", "Save as").map(SceneCommand::SaveAs),
            );
        });
        commands
    }

    fn gallery(&mut self, ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<SceneCommand>) {
        let width = (WIDTH - 2.0 * GAP) / 3.0;
        for row in status.gallery.chunks(3) {
            ui.horizontal(|ui| {
                for exhibit in row {
                    let name = &exhibit.scene.name;
                    let response = tile(ui, vec2(width, width * 9.0 / 16.0), name);
                    let texture = self.thumbnail(ui, exhibit);
                    let (painter, rect) = (ui.painter_at(response.rect), response.rect);
                    match texture {
                        Some(texture) => {
                            painter.image(texture, rect, Rect::from_x_y_ranges(0.0..=1.0, 0.0..=1.0), Color32::WHITE)
                        }
                        None => painter.rect_filled(rect, 0.0, Color32::from_gray(30)),
                    };
                    painter.rect_filled(rect.with_min_y(rect.bottom() - 15.0), 0.0, Color32::from_black_alpha(150));
                    painter.text(
                        rect.left_bottom() + vec2(5.0, -1.0),
                        egui::Align2::LEFT_BOTTOM,
                        name,
                        egui::FontId::proportional(11.5),
                        TEXT,
                    );
                    outline(ui, &response, *name == status.written.name);
                    if response.on_hover_text(&exhibit.scene.description).clicked() {
                        commands.push(SceneCommand::Show(name.into()));
                    }
                }
            });
        }
    }

    fn thumbnail(&mut self, ui: &Ui, exhibit: &Exhibit) -> Option<egui::TextureId> {
        let (name, photo) = (&exhibit.scene.name, exhibit.thumbnail.as_ref().filter(|photo| !photo.rgb.is_empty())?);
        if self.thumbnails.get(name).is_none_or(|(known, _)| !Arc::ptr_eq(known, photo)) {
            let image = egui::ColorImage::from_rgb(photo.size.map(|side| side as usize), photo.bytes());
            self.thumbnails.insert(
                name.clone(),
                (photo.clone(), ui.ctx().load_texture(name, image, egui::TextureOptions::LINEAR)),
            );
        }
        Some(self.thumbnails.get(name)?.1.id())
    }

    fn palettes(&mut self, ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<SceneCommand>) {
        let own = std::iter::once(("the scene's own", &status.written.palette, true));
        let choices: Vec<_> = own.chain(self.swatches.iter().map(|(name, palette)| (*name, palette, false))).collect();
        for row in choices.chunks(5) {
            ui.horizontal(|ui| {
                for &(name, palette, is_own) in row {
                    let response = tile(ui, vec2((WIDTH - 4.0 * GAP) / 5.0, 18.0), name);
                    paint_ramp(ui, response.rect, palette);
                    if is_own {
                        let label = Rect::from_center_size(response.rect.center(), vec2(28.0, 13.0));
                        ui.painter().rect_filled(label, 3.0, Color32::from_black_alpha(170));
                        ui.painter().text(
                            label.center(),
                            egui::Align2::CENTER_CENTER,
                            "own",
                            egui::FontId::proportional(11.0),
                            TEXT,
                        );
                    }
                    outline(ui, &response, is_own != status.palette_is_replaced && *palette == status.playing.palette);
                    if response.on_hover_text(name).clicked() {
                        commands.push(SceneCommand::Palette((!is_own).then(|| name.into())));
                    }
                }
            });
        }
        // Several lines, because a pasted GIMP or JASC palette needs its line ends.
        ui.horizontal(|ui| {
            let entry = TextEdit::multiline(&mut self.palette_text)
                .hint_text("paste colours, a link or a gradient")
                .desired_rows(1);
            let typed = ui.add(entry.desired_width(WIDTH - 70.0));
            let is_whole = typed.changed() && Palette::find(&self.palette_text, NO_FILES).is_ok();
            if ui.button("Use").clicked() || is_whole {
                commands.push(SceneCommand::Palette(Some(self.palette_text.clone().into())));
            }
        });
        ui.label(RichText::new("or drop a palette file or a picture on the window").size(11.5).color(FAINT));
    }
}

fn heading(ui: &mut Ui, text: &str) {
    ui.add_space(2.0);
    ui.label(RichText::new(text).size(15.0).color(Color32::WHITE));
}

/// A button that its caller paints.
fn tile(ui: &mut Ui, size: Vec2, label: &str) -> Response {
    let response = ui.allocate_response(size, Sense::CLICK);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
    response
}

fn outline(ui: &Ui, response: &Response, is_chosen: bool) {
    if is_chosen || response.hovered() {
        ui.painter().rect_stroke(
            response.rect,
            0.0,
            Stroke::new(2.0, if is_chosen { Color32::WHITE } else { FAINT }),
            StrokeKind::Outside,
        );
    }
}

fn paint_ramp(ui: &Ui, rect: Rect, palette: &Palette) {
    const STEPS: u32 = 16;
    let mut mesh = egui::Mesh::default();
    for step in 0..=STEPS {
        let share = f64::from(step) / f64::from(STEPS);
        let [red, green, blue] =
            colour::oklab_to_linear(palette.at(share)).map(|light| (255.0 * colour::encode_srgb(light)).round() as u8);
        for y in [rect.top(), rect.bottom()] {
            mesh.colored_vertex(
                egui::pos2(rect.left() + rect.width() * share as f32, y),
                Color32::from_rgb(red, green, blue),
            );
        }
        if step > 0 {
            mesh.add_triangle(2 * step - 2, 2 * step - 1, 2 * step);
            mesh.add_triangle(2 * step - 1, 2 * step, 2 * step + 1);
        }
    }
    ui.painter().add(mesh);
}

/// The text, once its button or Enter is pressed.
fn text_entry(ui: &mut Ui, text: &mut String, hint: &str, button: &str) -> Option<String> {
    let entry = |ui: &mut Ui| {
        let typed = ui.add(TextEdit::singleline(text).hint_text(hint).desired_width(WIDTH - 70.0));
        ui.button(button).clicked() || (typed.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
    };
    ui.horizontal(entry).inner.then(|| text.clone())
}
