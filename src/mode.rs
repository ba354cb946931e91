//! The three ways in which the program shows scenes, and how each behaves.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    Window,
    Saver,
    Wallpaper,
}

#[derive(Clone, Copy)]
pub struct Policy {
    /// The share of the time that drawing may take, summed over all monitors.
    pub time_share: f64,
    /// Replaces the governor's own lowest frame rate.
    pub lowest_fps: Option<f64>,
    /// Prefers the integrated GPU, keeps the governor on, and draws no more frames than the motion needs.
    pub saves_power: bool,
    /// On battery, the time share and the frame rate are halved.
    pub halves_on_battery: bool,
    /// In the desktop's power-saver mode, the picture stands still.
    pub pauses_in_power_saver: bool,
    /// Nobody is editing the scene, so changes fade in, no scene may flash, and a bad flag is skipped.
    pub is_unattended: bool,
    /// The settings' `[light]` and `[dark]` tables apply.
    pub follows_scheme: bool,
    /// The `hour` setting defaults to `now`.
    pub follows_sun: bool,
    pub ends_on_input: bool,
    /// `saver_black_after` applies.
    pub may_go_black: bool,
    /// `saver_clock` applies.
    pub may_show_clock: bool,
}

impl Mode {
    pub const ALL: [Self; 3] = [Self::Window, Self::Saver, Self::Wallpaper];
    /// The modes that can be installed.
    pub const BACKGROUND: [Self; 2] = [Self::Saver, Self::Wallpaper];

    pub fn name(self) -> &'static str {
        ["window", "screensaver", "wallpaper"][self as usize]
    }

    pub fn policy(self) -> Policy {
        let is_background = self != Self::Window;
        Policy {
            time_share: [1.0, 0.25, 0.05][self as usize],
            // To stay within so small a share, the wallpaper may almost stand still.
            lowest_fps: (self == Self::Wallpaper).then_some(1.0),
            saves_power: is_background,
            halves_on_battery: self == Self::Wallpaper,
            pauses_in_power_saver: self == Self::Wallpaper,
            is_unattended: is_background,
            follows_scheme: is_background,
            follows_sun: is_background,
            ends_on_input: self == Self::Saver,
            may_go_black: self == Self::Saver,
            may_show_clock: self == Self::Saver,
        }
    }
}
