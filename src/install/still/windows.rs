//! The wallpaper's settings on Windows.

use std::path::Path;
use std::rc::Rc;

use windows_registry::CURRENT_USER;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    SPI_SETDESKWALLPAPER, SPIF_SENDCHANGE, SPIF_UPDATEINIFILE, SystemParametersInfoW,
};

use super::{Group, Key, Wanted, as_text};
use crate::error::{Context, Error, Result};
use crate::install::choice::Setting;
use crate::install::registry::{FAILED, get};
use crate::platform::windows::power::DESKTOP;

const PLACE: &str = r"HKCU\Control Panel\Desktop\Wallpaper";
const NAMES: [&str; 3] = ["Wallpaper", "WallpaperStyle", "TileWallpaper"];

pub fn place() -> Option<&'static str> {
    Some(PLACE)
}

pub fn can_span() -> bool {
    true
}

pub fn locks_over_a_picture() -> bool {
    false
}

pub fn settings(wanted: &Wanted) -> Result<Vec<Group>> {
    const FILL: &str = "10";
    const SPAN: &str = "22";
    /// This and higher types are a slideshow and Windows spotlight.
    const SLIDESHOW: u32 = 2;
    let explorer = CURRENT_USER.open(r"Software\Microsoft\Windows\CurrentVersion\Explorer\Wallpapers");
    let is_changing = explorer.and_then(|key| key.get_u32("BackgroundType")).is_ok_and(|kind| kind >= SLIDESHOW);
    // With a picture for each monitor, the value names Explorer's own copy, which our picture would overwrite.
    if is_changing || get(DESKTOP, NAMES[0]).is_some_and(|path| path.ends_with("TranscodedWallpaper")) {
        return Err(Error::failure(
            "a slideshow, Windows spotlight or a picture for each monitor could not be put back, so it stays; choose one picture or a colour as the background first",
        ));
    }
    let values = [as_text(wanted.picture)?, if wanted.spans { SPAN } else { FILL }, "0"];
    Ok(vec![NAMES.into_iter().zip(values).map(|(name, value)| (Rc::new(Value(name)) as Key, value.into())).collect()])
}

pub fn setting_named(name: &str) -> Option<Key> {
    NAMES.into_iter().map(|name| Rc::new(Value(name)) as Key).find(|key| key.name() == name)
}

struct Value(&'static str);

impl Setting for Value {
    fn name(&self) -> String {
        format!(r"HKCU\{DESKTOP}\{}", self.0)
    }

    fn read(&self) -> Result<Option<String>> {
        Ok(get(DESKTOP, self.0))
    }

    /// Windows reads the style only when it is given a picture, so each change gives it the picture again.
    #[expect(unsafe_code, reason = "Win32 is a C API")]
    fn write(&self, value: Option<&str>) -> Result<()> {
        let key = CURRENT_USER.create(DESKTOP).context(FAILED)?;
        let store = |name, value: Option<&str>| match value {
            Some(value) => key.set_string(name, value).context(FAILED),
            None => get(DESKTOP, name).map_or(Ok(()), |_| key.remove_value(name).context(FAILED)),
        };
        store(self.0, value)?;
        let picture = get(DESKTOP, NAMES[0]);
        let path = picture.as_deref().unwrap_or_default();
        let mut wide: Vec<u16> = path.encode_utf16().chain([0]).collect();
        let flags = SPIF_UPDATEINIFILE | SPIF_SENDCHANGE;
        // SAFETY: the path is a local, and ends in a zero.
        let is_shown = unsafe { SystemParametersInfoW(SPI_SETDESKWALLPAPER, 0, wide.as_mut_ptr().cast(), flags) } != 0;
        // That call stores an empty value where there was none.
        store(NAMES[0], picture.as_deref())?;
        // An earlier picture may have been deleted since.
        if is_shown || !Path::new(path).exists() {
            Ok(())
        } else {
            Err(Error::Failure(format!("Windows refuses {path}")))
        }
    }
}
