//! Windows' battery saver, and the times after which it starts the screensaver and turns the display off.

#![expect(unsafe_code, reason = "Win32 is a C API")]

use std::ptr::null_mut;
use std::time::Duration;

use windows_registry::{CURRENT_USER, LOCAL_MACHINE};
use windows_sys::Win32::Foundation::{ERROR_SUCCESS, LocalFree};
use windows_sys::Win32::System::Power::{
    GetSystemPowerStatus, PowerGetActiveScheme, PowerReadACValueIndex, PowerReadDCValueIndex, SYSTEM_POWER_STATUS,
};
use windows_sys::Win32::System::SystemServices::{GUID_VIDEO_POWERDOWN_TIMEOUT, GUID_VIDEO_SUBGROUP};

/// Set in `BatteryFlag` if there is no battery, or if Windows cannot say.
const NO_BATTERY: u8 = 128;

fn status() -> Option<SYSTEM_POWER_STATUS> {
    let mut status = SYSTEM_POWER_STATUS::default();
    // SAFETY: the status is a local.
    (unsafe { GetSystemPowerStatus(&mut status) } != 0).then_some(status)
}

pub fn is_battery_saver_on() -> bool {
    status().is_some_and(|status| status.SystemStatusFlag == 1)
}

/// In seconds, on mains and, if there is one, on battery. Windows has one screensaver delay for both. 0 is never.
pub fn display_timeouts() -> [u32; 2] {
    let has_battery = status().is_some_and(|status| status.BatteryFlag & NO_BATTERY == 0);
    let (group, setting) = (&GUID_VIDEO_SUBGROUP, &GUID_VIDEO_POWERDOWN_TIMEOUT);
    let (mut scheme, mut on_mains, mut on_battery) = (null_mut(), 0, 0);
    // SAFETY: Windows writes only to these locals. It allocates the scheme, which is freed after its last use.
    unsafe {
        if PowerGetActiveScheme(null_mut(), &mut scheme) == ERROR_SUCCESS {
            PowerReadACValueIndex(null_mut(), scheme, group, setting, &mut on_mains);
            if has_battery {
                PowerReadDCValueIndex(null_mut(), scheme, group, setting, &mut on_battery);
            }
            LocalFree(scheme.cast());
        }
    }
    [on_mains, on_battery]
}

/// The user's key with the screensaver's settings and the wallpaper's.
pub const DESKTOP: &str = r"Control Panel\Desktop";

/// `None` if no screensaver would ever start.
pub fn saver_timeout() -> Option<Duration> {
    let get = |name| CURRENT_USER.open(DESKTOP).and_then(|key| key.get_string(name)).ok();
    let has_saver = get("SCRNSAVE.EXE").is_some_and(|saver| !saver.is_empty());
    let is_active = get("ScreenSaveActive").is_some_and(|active| active == "1") && (has_saver || locks_with_saver());
    get("ScreenSaveTimeOut")?.trim().parse().ok().filter(|&seconds| is_active && seconds > 0).map(Duration::from_secs)
}

/// Whether the session locks when the screensaver starts: by "On resume, display logon screen", or by a policy.
pub fn locks_with_saver() -> bool {
    let is_secure = |key| CURRENT_USER.open(key).and_then(|key| key.get_string("ScreenSaverIsSecure"));
    let machine = LOCAL_MACHINE.open(r"Software\Microsoft\Windows\CurrentVersion\Policies\System");
    [DESKTOP, r"Software\Policies\Microsoft\Windows\Control Panel\Desktop"]
        .into_iter()
        .flat_map(is_secure)
        .any(|flag| flag.trim() != "0")
        || machine.and_then(|key| key.get_u32("InactivityTimeoutSecs")).is_ok_and(|seconds| seconds > 0)
}
