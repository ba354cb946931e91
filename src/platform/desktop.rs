//! Which desktop this is.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Desktop {
    Gnome,
    Kde,
    Cinnamon,
    Mate,
    Xfce,
    /// Any other desktop that runs XDG's autostart files.
    Complete,
    /// A bare compositor or window manager, which starts only what its own configuration names.
    Bare {
        file: &'static str,
        keyword: &'static str,
    },
    /// A bare compositor with two configuration languages.
    Hyprland,
    Unknown,
}

impl Desktop {
    pub fn current() -> Self {
        Self::named(&current_names())
    }

    /// The most particular name comes first, as in `ubuntu:GNOME`.
    fn named(names: &str) -> Self {
        let known = |name: &str| match name {
            "gnome" | "budgie" => Some(Self::Gnome),
            "kde" => Some(Self::Kde),
            "x-cinnamon" | "cinnamon" => Some(Self::Cinnamon),
            "mate" => Some(Self::Mate),
            "xfce" => Some(Self::Xfce),
            "lxqt" | "lxde" | "pantheon" | "deepin" | "unity" | "cosmic" | "niri" => Some(Self::Complete),
            "sway" => Some(Self::Bare { file: "sway's config", keyword: "exec" }),
            "i3" => Some(Self::Bare { file: "i3's config", keyword: "exec --no-startup-id" }),
            "hyprland" => Some(Self::Hyprland),
            _ => None,
        };
        names.to_lowercase().split(':').find_map(known).unwrap_or(Self::Unknown)
    }
}

/// These desktops draw their wallpaper and their icons in one window, so nothing can go between the two.
pub fn live_wallpaper_hides_icons() -> bool {
    matches!(Desktop::current(), Desktop::Xfce | Desktop::Mate)
}

/// Whether this is a session of Plasma 6 or later, where the wallpaper is our plugin.
pub fn is_plasma_6() -> bool {
    let version = std::env::var("KDE_SESSION_VERSION").ok().and_then(|version| version.parse::<u32>().ok());
    Desktop::current() == Desktop::Kde && version.is_some_and(|version| version >= 6)
}

pub fn current_names() -> String {
    std::env::var("XDG_CURRENT_DESKTOP").unwrap_or_default()
}

pub fn has_variable(name: &str) -> bool {
    std::env::var_os(name).is_some_and(|value| !value.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_known_name_counts() {
        let found = ["ubuntu:GNOME", "KDE", "X-Cinnamon", "Unity:GNOME", "GNOME-ish", ""].map(Desktop::named);
        assert_eq!(
            found,
            [Desktop::Gnome, Desktop::Kde, Desktop::Cinnamon, Desktop::Complete, Desktop::Unknown, Desktop::Unknown]
        );
    }
}
