//! The app: a row of tabs over the running picture, and under it a sheet with one view.

mod colours;
mod desktop;
mod dialog;
mod edit;
mod export;
mod gallery;
mod monitors;
mod parameters;
mod playlist;
mod scenes;
mod slider;
mod style_sliders;
mod widgets;

use egui::{Align2, Area, Button, Context, Id, Margin, Rect, Sense, Ui, vec2};

pub use desktop::DesktopStatus;
pub use dialog::Dialog;
pub use export::ExportStatus;

use super::{Action, EDGE};
use crate::editor::{EditCommand, SceneStatus};
use crate::settings::{Key, KeyPath, Value};

/// The tabs' height, with the gap under them.
const TABS_HEIGHT: f32 = 50.0;
const MARGIN: f32 = 16.0;
/// How much of the sheet is left while a slider that changes the picture is dragged.
const FADED: f32 = 0.12;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Scenes,
    Desktop,
    Monitors,
    Playlist,
    Edit,
    Export,
}

const TABS: [(Tab, &str, &str); 6] = [
    (Tab::Scenes, "Scenes", "Choose a scene, its colours and its time of day"),
    (Tab::Desktop, "Desktop", "Screensaver, wallpaper and lock screen"),
    (Tab::Monitors, "Monitors", "What each monitor shows"),
    (Tab::Playlist, "Playlist", "Let several scenes take turns"),
    (Tab::Edit, "Edit", "Change this scene, and save it as your own"),
    (Tab::Export, "Export", "Save a picture or a video, or copy a link"),
];

impl Tab {
    /// Whether it shows the state of the desktop, which takes other programs to find out.
    pub fn needs_desktop(self) -> bool {
        matches!(self, Self::Desktop | Self::Monitors)
    }

    /// The views in which the picture is being judged are narrow.
    fn width(self, window: f32) -> f32 {
        let wanted = match self {
            Self::Scenes => (0.7 * window).clamp(900.0, 1330.0),
            Self::Desktop | Self::Monitors | Self::Playlist => 880.0,
            Self::Edit | Self::Export => 440.0,
        };
        wanted.min(window - 2.0 * EDGE).max(200.0)
    }
}

/// What a view is given, and what it asks for.
struct TabContext<'a> {
    scene: &'a SceneStatus,
    actions: &'a mut Vec<Action>,
    dialog: Option<Dialog>,
}

impl TabContext<'_> {
    fn send(&mut self, action: impl Into<Action>) {
        self.actions.push(action.into());
    }

    fn set(&mut self, key: &'static Key, value: Option<Value>) {
        self.send(EditCommand::Set(key, value));
    }

    /// The value in the file, even where a flag hides it.
    fn stored(&self, path: KeyPath) -> Option<&Value> {
        self.scene.sources.stored.get(path)
    }
}

#[derive(Default)]
pub struct App {
    pub tab: Tab,
    pub desktop: DesktopStatus,
    pub export_status: ExportStatus,
    colours: colours::Colours,
    edit: edit::Edit,
    export: export::ExportView,
    monitors: monitors::MonitorsView,
}

/// Where the app lies in the window, and the dialog that a button has opened.
pub struct Shown {
    pub tabs: Rect,
    pub sheet: Rect,
    pub dialog: Option<Dialog>,
}

impl App {
    pub fn show(&mut self, context: &Context, scene: &SceneStatus, actions: &mut Vec<Action>) -> Shown {
        let mut tab = TabContext { scene, actions, dialog: None };
        let area = |name: &str, drop: f32| {
            let corner = vec2(-EDGE, EDGE + drop);
            Area::new(Id::unique(name))
                .anchor(Align2::RIGHT_TOP, corner)
                .fade_in(false)
                .constrain(false)
                .sense(Sense::CLICK)
        };
        let tabs = area("tabs", 0.0).show(context, |ui| {
            widgets::use_style(ui);
            widgets::sheet().inner_margin(Margin::same(6)).show(ui, |ui| ui.horizontal(|ui| self.tabs(ui, &mut tab)));
        });
        let window = context.content_rect().size();
        let size = vec2(self.tab.width(window.x), (window.y - TABS_HEIGHT - 2.0 * EDGE).max(160.0));
        let hides_picture = self.tab == Tab::Scenes && slider::is_dragged(context);
        let fading = context.animate_bool_with_time(Id::unique("fading"), hides_picture, 0.35);
        let sheet = area("sheet", TABS_HEIGHT).show(context, |ui| {
            widgets::use_style(ui);
            ui.set_opacity(egui::lerp(1.0..=FADED, fading * fading));
            widgets::sheet().inner_margin(MARGIN).show(ui, |ui| {
                ui.set_width(size.x - 2.0 * MARGIN);
                ui.set_max_height(size.y - 2.0 * MARGIN);
                ui.push_id(self.tab as u8, |ui| self.contents(ui, &mut tab));
            });
        });
        Shown { tabs: tabs.response.rect, sheet: sheet.response.rect, dialog: tab.dialog }
    }

    fn tabs(&mut self, ui: &mut Ui, tab: &mut TabContext) {
        // In a narrow window the keys have to do for undo and redo.
        let is_narrow = ui.ctx().content_rect().width() < 660.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.spacing_mut().button_padding.x = if is_narrow { 5.0 } else { 9.0 };
        for (listed, name, tip) in TABS {
            if ui.add(Button::selectable(self.tab == listed, name)).on_hover_text(tip).clicked() {
                self.tab = listed;
            }
        }
        ui.separator();
        let state = tab.scene.state;
        let steps = [
            ("Undo", state.can_undo, super::keys::UNDO, EditCommand::Undo),
            ("Redo", state.can_redo, super::keys::REDO, EditCommand::Redo),
        ];
        for (name, is_possible, keys, command) in steps.into_iter().filter(|_| !is_narrow) {
            let button = ui.add_enabled(is_possible, Button::new(name).frame_when_inactive(false));
            if button.on_hover_text(ui.ctx().format_shortcut(&keys)).clicked() {
                tab.send(command);
            }
        }
        if ui.add(Button::new("Close").frame_when_inactive(false)).on_hover_text("Show only the picture (S)").clicked()
        {
            tab.send(Action::ToggleSettings);
        }
    }

    fn contents(&mut self, ui: &mut Ui, tab: &mut TabContext) {
        match self.tab {
            Tab::Scenes => scenes::show(ui, tab, &self.colours),
            Tab::Desktop => widgets::scroll(ui, 0.0, |ui| desktop::show(ui, tab, &self.desktop)),
            Tab::Monitors => self.monitors.show(ui, tab, self.desktop.overview.as_ref()),
            Tab::Playlist => playlist::show(ui, tab),
            Tab::Edit => self.edit.show(ui, tab, &mut self.colours),
            Tab::Export => widgets::scroll(ui, 0.0, |ui| self.export.show(ui, tab, &self.export_status)),
        }
    }
}
