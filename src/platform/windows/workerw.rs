//! The wallpaper on Windows: children of the window that Explorer keeps behind its icons.

#![expect(unsafe_code, reason = "Win32 is a C API")]

use std::ptr::{null, null_mut};

use windows_sys::Win32::Foundation::{HWND, POINT, RECT};
use windows_sys::Win32::Graphics::Dwm::{DWMWA_CLOAKED, DwmGetWindowAttribute};
use windows_sys::Win32::Graphics::Gdi::ScreenToClient;
use windows_sys::Win32::UI::Shell::{QUNS_NOT_PRESENT, QUNS_RUNNING_D3D_FULL_SCREEN, SHQueryUserNotificationState};
use windows_sys::Win32::UI::WindowsAndMessaging::*;
use windows_sys::core::{PCWSTR, w};
use winit::monitor::MonitorHandle;
use winit::window::Window;

use crate::error::{Error, Result};
use crate::platform::monitor::Obstacle;

/// This undocumented message makes Explorer create a window between the wallpaper and the icons.
const SPLIT_DESKTOP: u32 = 0x052c;
const ICONS: PCWSTR = w!("SHELLDLL_DefView");
const WORKER: PCWSTR = w!("WorkerW");

/// Dropping it has Explorer paint its own wallpaper again.
pub struct Backdrop {
    parent: HWND,
    /// From 24H2 the icons are our siblings, and we go under them.
    holds_icons: bool,
}

/// Lists the windows of that class, or of any class, in `parent` or at the top level. The frontmost is first.
fn windows(parent: HWND, class: PCWSTR) -> impl Iterator<Item = HWND> {
    let next = move |after: HWND| {
        // SAFETY: Windows checks the handles, and the class is null or a constant.
        Some(unsafe { FindWindowExW(parent, after, class, null()) }).filter(|found| !found.is_null())
    };
    // The count is limited, because windows that are restacked meanwhile could make the list endless.
    std::iter::successors(next(null_mut()), move |&after| next(after)).take(4096)
}

fn extended_style(window: HWND) -> u32 {
    // SAFETY: Windows checks the handle.
    unsafe { GetWindowLongW(window, GWL_EXSTYLE) as u32 }
}

impl Backdrop {
    /// `None` until Explorer has started.
    pub fn find() -> Option<Self> {
        windows(null_mut(), w!("Progman")).find_map(|manager| {
            // SAFETY: the message takes only numbers.
            unsafe { SendMessageTimeoutW(manager, SPLIT_DESKTOP, 0xd, 1, SMTO_ABORTIFHUNG, 1000, null_mut()) };
            if extended_style(manager) & WS_EX_NOREDIRECTIONBITMAP != 0 {
                return windows(manager, ICONS).next().map(|_| Self { parent: manager, holds_icons: true });
            }
            let mut from_icons =
                windows(null_mut(), WORKER).skip_while(|&worker| windows(worker, ICONS).next().is_none());
            Some(Self { parent: from_icons.nth(1)?, holds_icons: false })
        })
    }

    pub fn parent(&self) -> u64 {
        self.parent as u64
    }

    /// False once Explorer has restarted.
    pub fn is_there(&self) -> bool {
        // SAFETY: Windows checks the handle.
        unsafe { IsWindow(self.parent) != 0 }
    }

    /// Whether `child` is under the icons and above Explorer's own wallpaper. Explorer makes a new `WorkerW` when the
    /// user changes that wallpaper, and may put it above us.
    fn is_in_order(&self, child: HWND, icons: HWND) -> bool {
        let workers: Vec<HWND> = windows(self.parent, WORKER).collect();
        let under_icons = windows(self.parent, null()).skip_while(|&window| window != icons);
        under_icons.take_while(|window| !workers.contains(window)).any(|window| window == child)
    }

    /// Moves our child window to `monitor`, under the icons, and makes it ignore input. winit may reset its style at
    /// any time.
    pub fn fit(&self, window: &Window, monitor: &MonitorHandle) -> Result<()> {
        let (child, size) = (u64::from(window.id()) as HWND, monitor.size());
        let mut corner = POINT { x: monitor.position().x, y: monitor.position().y };
        // A parent with no bitmap of its own shows only children that have one.
        let wanted = WS_EX_NOACTIVATE | WS_EX_TRANSPARENT | if self.holds_icons { WS_EX_LAYERED } else { 0 };
        let icons = windows(self.parent, ICONS).next();
        if self.holds_icons && icons.is_none() {
            // Explorer is making them anew.
            return Ok(());
        }
        // SAFETY: Windows checks the handles, and the point is a local.
        unsafe {
            let is_new = extended_style(child) & wanted != wanted;
            if is_new {
                SetWindowLongW(child, GWL_STYLE, GetWindowLongW(child, GWL_STYLE) | WS_DISABLED as i32);
                SetWindowLongW(child, GWL_EXSTYLE, (extended_style(child) | wanted) as i32);
                // Windows ignores this style for a child of a program with no manifest, and reports no error.
                if extended_style(child) & wanted != wanted && IsWindow(child) != 0 {
                    return Err(Error::failure(
                        "Windows refuses the layered window that the live wallpaper needs; this program may have been \
                         built without its manifest. `noisedrift set wallpaper_still true` needs no window",
                    ));
                }
                if self.holds_icons {
                    SetLayeredWindowAttributes(child, 0, 255, LWA_ALPHA);
                }
            }
            let has_moved = window.outer_position().ok() != Some(monitor.position()) || window.inner_size() != size;
            if is_new || has_moved || icons.is_some_and(|icons| !self.is_in_order(child, icons)) {
                ScreenToClient(self.parent, &mut corner);
                let (width, height) = (size.width as i32, size.height as i32);
                SetWindowPos(child, icons.unwrap_or(HWND_TOP), corner.x, corner.y, width, height, SWP_NOACTIVATE);
            }
        }
        Ok(())
    }

    pub fn obstacles(&self) -> Vec<Obstacle> {
        let shell: Vec<HWND> = windows(null_mut(), WORKER).chain(windows(null_mut(), w!("Progman"))).collect();
        let obstacle = |window: HWND| {
            let (mut frame, mut cloaked) = (RECT::default(), 0u32);
            // SAFETY: Windows checks the handle, and writes only to these locals, whose sizes it is told.
            unsafe {
                // Overlays span the screen, and hide nothing.
                if IsWindowVisible(window) == 0
                    || IsIconic(window) != 0
                    || extended_style(window) & WS_EX_TRANSPARENT != 0
                {
                    return None;
                }
                // A window on another virtual desktop is cloaked, for example.
                DwmGetWindowAttribute(window, DWMWA_CLOAKED as u32, (&raw mut cloaked).cast(), 4);
                (cloaked == 0 && GetWindowRect(window, &mut frame) != 0).then(|| Obstacle {
                    position: [frame.left, frame.top].map(f64::from),
                    extent: [
                        f64::from(frame.right) - f64::from(frame.left),
                        f64::from(frame.bottom) - f64::from(frame.top),
                    ],
                    is_maximised: IsZoomed(window) != 0,
                })
            }
        };
        windows(null_mut(), null()).filter(|window| !shell.contains(window)).filter_map(obstacle).collect()
    }
}

impl Drop for Backdrop {
    fn drop(&mut self) {
        // SAFETY: with no path, this takes the user's own wallpaper again, and stores nothing.
        unsafe { SystemParametersInfoW(SPI_SETDESKWALLPAPER, 0, null_mut(), 0) };
    }
}

/// Whether the session is locked, or a screensaver or a game has the screen.
pub fn is_desktop_away() -> bool {
    let mut state = 0;
    // SAFETY: the state is a local.
    unsafe { SHQueryUserNotificationState(&mut state) };
    matches!(state, QUNS_NOT_PRESENT | QUNS_RUNNING_D3D_FULL_SCREEN)
}
