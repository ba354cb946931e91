//! Whether the desktop is set to light or to dark.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    Light,
    Dark,
}

impl Scheme {
    pub const ALL: [Self; 2] = [Self::Light, Self::Dark];

    /// Also the name of its table in the settings.
    pub fn name(self) -> &'static str {
        ["light", "dark"][self as usize]
    }
}

/// Keeps its connection from one question to the next.
#[derive(Default)]
pub struct SchemeReader {
    #[cfg(target_os = "linux")]
    bus: Option<super::dbus::bus::Bus>,
}

impl SchemeReader {
    /// `None` if the desktop does not say. One with no preference is light.
    pub fn read(&mut self) -> Option<Scheme> {
        self.is_dark().map(|is_dark| if is_dark { Scheme::Dark } else { Scheme::Light })
    }

    #[cfg(target_os = "linux")]
    fn is_dark(&mut self) -> Option<bool> {
        const PREFERS_DARK: u32 = 1;
        let portal =
            ["org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings"];
        self.bus = self.bus.take().or_else(|| super::dbus::bus::Bus::session().ok());
        let answer: zbus::zvariant::OwnedValue =
            self.bus.as_ref()?.call(portal, "Read", &("org.freedesktop.appearance", "color-scheme")).ok()?;
        Some(answer.downcast_ref::<u32>().ok()? == PREFERS_DARK)
    }

    #[cfg(windows)]
    fn is_dark(&mut self) -> Option<bool> {
        let key = windows_registry::CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Themes\Personalize");
        Some(key.ok()?.get_u32("AppsUseLightTheme").ok()? == 0)
    }

    #[cfg(not(any(target_os = "linux", windows)))]
    fn is_dark(&mut self) -> Option<bool> {
        None
    }
}
