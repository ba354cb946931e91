//! Palettes and themes: choosing one, editing its stops, and pasting one.

use egui::{Align2, Color32, Event, FontId, Key, KeyboardShortcut, Modifiers, Rect, TextEdit, Ui, WidgetInfo, vec2};

use super::widgets::{GAP, WIDTH, share_of_row, tile};
use crate::editor::{EditCommand, SceneStatus};
use crate::scene::{NO_FILES, Palette, Srgb};
use crate::ui::{TEXT, faint};

const PALETTE_COLUMNS: usize = 8;
const THEME_COLUMNS: usize = 6;
/// A picture or a GIMP gradient may have hundreds.
const MOST_STOPS: usize = 32;

pub struct Colours {
    plain: Vec<(String, Palette)>,
    themes: Vec<(String, Palette)>,
    typed: String,
}

impl Default for Colours {
    fn default() -> Self {
        let built_in =
            Palette::built_in_names().filter_map(|name| Some((name.into(), Palette::find(name, NO_FILES).ok()?)));
        let (themes, plain) = built_in.partition(|(_, palette)| palette.background().is_some());
        Self { plain, themes, typed: String::new() }
    }
}

impl Colours {
    pub fn show(&mut self, ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) {
        let own = std::iter::once((None, &status.tuned.palette));
        let plain: Vec<_> = own.chain(named(&self.plain)).collect();
        let kept: Vec<_> = named(&status.swatches).collect();
        let themes: Vec<_> = named(&self.themes).collect();
        swatches(ui, &plain, PALETTE_COLUMNS, status, commands);
        swatches(ui, &themes, THEME_COLUMNS, status, commands);
        ui.horizontal_wrapped(|ui| stops(ui, status, commands));
        ui.horizontal(|ui| commands.extend(self.entry(ui).map(|text| EditCommand::Palette(Some(text.into())))));
        // The user's palettes come last, so that adding one does not move the colour picker that is editing it.
        swatches(ui, &kept, THEME_COLUMNS, status, commands);
    }

    /// It has several lines, because a pasted file needs its line ends. Enter adds none.
    fn entry(&mut self, ui: &mut Ui) -> Option<String> {
        let entry = TextEdit::multiline(&mut self.typed)
            .hint_text("paste colours or a theme, or drop a file")
            .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
            .desired_rows(1);
        let response = ui.add(entry.desired_width(WIDTH - 52.0));
        let (is_pasted, is_entered) = ui.input(|input| {
            let is_pasted = input.events.iter().any(|event| matches!(event, Event::Paste(_)));
            (is_pasted, input.key_pressed(Key::Enter) && !input.modifiers.shift)
        });
        let is_asked = ui.button("Use").clicked() || (response.has_focus() && is_entered);
        let is_whole = (is_asked || (response.changed() && is_pasted)) && Palette::find(&self.typed, NO_FILES).is_ok();
        // Text that is not a palette stays in the box to be corrected. It is still tried, because it may name a file.
        if is_whole { Some(std::mem::take(&mut self.typed)) } else { is_asked.then(|| self.typed.clone()) }
    }
}

fn named(palettes: &[(String, Palette)]) -> impl Iterator<Item = (Option<&str>, &Palette)> {
    palettes.iter().map(|(text, palette)| (Some(text.as_str()), palette))
}

fn swatches(
    ui: &mut Ui,
    choices: &[(Option<&str>, &Palette)],
    columns: usize,
    status: &SceneStatus,
    commands: &mut Vec<EditCommand>,
) {
    for row in choices.chunks(columns) {
        let width = share_of_row(columns);
        ui.horizontal(|ui| {
            commands.extend(row.iter().filter_map(|&(text, palette)| swatch(ui, width, text, palette, status)))
        });
    }
}

/// Without `text`, the swatch stands for the scene's own palette.
fn swatch(ui: &mut Ui, width: f32, text: Option<&str>, palette: &Palette, status: &SceneStatus) -> Option<EditCommand> {
    let label: String = text.unwrap_or("the scene's own").chars().take(120).collect();
    let paint = |ui: &Ui, rect: Rect| match palette.background() {
        Some(_) => {
            paint_theme(ui, rect, palette, text.map_or(Some("own"), |text| Palette::is_built_in(text).then_some(text)))
        }
        None => paint_ramp(ui, rect, palette, text.is_none().then_some("own")),
    };
    let height = if width > share_of_row(PALETTE_COLUMNS) { 28.0 } else { 20.0 };
    let response = tile(ui, vec2(width, height), &label, text == status.palette_text.as_deref(), paint);
    response.on_hover_text(label).clicked().then(|| EditCommand::Palette(text.map(Into::into)))
}

fn stops(ui: &mut Ui, status: &SceneStatus, commands: &mut Vec<EditCommand>) {
    let palette = &status.playing.palette;
    ui.label(faint("edit"));
    ui.spacing_mut().interact_size.x = 28.0;
    for (index, mut stop) in palette.stops().enumerate().take(MOST_STOPS) {
        let response = ui.color_edit_button_srgb(&mut stop);
        let name = if index == 0 && palette.background().is_some() {
            "background".into()
        } else {
            format!("colour {}", index + 1)
        };
        response.widget_info(|| WidgetInfo::labeled(egui::Role::ColorWell, true, &name));
        let edited = palette.with_stop(index, stop);
        if response.changed() && edited != *palette {
            commands.push(EditCommand::Recolour(edited));
        }
    }
    if let Some(text) = status.palette_text.as_ref().filter(|text| status.settings.palettes.contains(text)) {
        ui.add_space(GAP);
        if ui.button("Forget").on_hover_text("Takes its swatch away").clicked() {
            commands.extend([EditCommand::Palette(None), EditCommand::ForgetPalette(text.clone())]);
        }
    }
}

fn opaque([red, green, blue]: Srgb) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

fn paint_theme(ui: &Ui, rect: Rect, theme: &Palette, name: Option<&str>) {
    let stops: Vec<Color32> = theme.stops().take(6).map(opaque).collect();
    let (painter, [background, accents @ ..]) = (ui.painter_at(rect), &stops[..]) else { return };
    painter.rect_filled(rect, 2.0, *background);
    let height = if name.is_some() { 7.5 } else { rect.height() / 2.0 };
    for (accent, place) in accents.iter().zip(0u8..) {
        let across = 9.0 * (f32::from(place) - (accents.len() - 1) as f32 / 2.0);
        painter.circle_filled(rect.center_bottom() + vec2(across, -height), 3.5, *accent);
    }
    let ink = if theme.is_light_theme() { Color32::from_gray(40) } else { TEXT };
    let short = name.and_then(|name| name.split('-').next()).unwrap_or_default();
    painter.text(rect.center_top() + vec2(0.0, 2.0), Align2::CENTER_TOP, short, FontId::proportional(10.0), ink);
}

fn paint_ramp(ui: &Ui, rect: Rect, palette: &Palette, name: Option<&str>) {
    const STEPS: f32 = 16.0;
    for step in 0..STEPS as u8 {
        let shares = [step, step + 1].map(|edge| f32::from(edge) / STEPS);
        let [left, right] = shares.map(|share| rect.left() + rect.width() * share);
        let colours = shares.map(|share| opaque(palette.srgb_at(share.into())));
        let part = rect.with_min_x(left).with_max_x(right);
        ui.painter().add(egui::Shape::gradient_rect(part, egui::Direction::LeftToRight, colours));
    }
    if let Some(name) = name {
        let backing = Rect::from_center_size(rect.center(), vec2(28.0, 13.0));
        ui.painter().rect_filled(backing, 3.0, Color32::from_black_alpha(170));
        ui.painter().text(rect.center(), Align2::CENTER_CENTER, name, FontId::proportional(11.0), TEXT);
    }
}
