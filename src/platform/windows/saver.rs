//! What a Windows screensaver needs beyond winit.

#![expect(unsafe_code, reason = "Win32 is a C API")]

use std::ffi::c_void;
use std::num::NonZeroIsize;
use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::rwh::Win32WindowHandle;
use windows_sys::Win32::Foundation::{HWND, RECT};
use windows_sys::Win32::Graphics::Gdi::{BLACK_BRUSH, GetStockObject};
use windows_sys::Win32::System::Power::{
    DEVICE_NOTIFY_SUBSCRIBE_PARAMETERS, POWERBROADCAST_SETTING, PowerSettingRegisterNotification,
};
use windows_sys::Win32::System::SystemServices::GUID_CONSOLE_DISPLAY_STATE;
use windows_sys::Win32::UI::WindowsAndMessaging::{
    DEVICE_NOTIFY_CALLBACK, GCLP_HBRBACKGROUND, GetClientRect, PBT_POWERSETTINGCHANGE, SetClassLongPtrW,
    SetForegroundWindow,
};
use winit::dpi::{PhysicalPosition, PhysicalSize};
use winit::monitor::MonitorHandle;
use winit::window::{Window, WindowAttributes};

static DISPLAY_IS_OFF: AtomicBool = AtomicBool::new(false);

/// Where Windows cannot say, the display counts as on.
pub fn watch_display() {
    unsafe extern "system" fn reported(_: *const c_void, kind: u32, setting: *const c_void) -> u32 {
        if kind == PBT_POWERSETTINGCHANGE && !setting.is_null() {
            // SAFETY: this kind of notice comes with a setting, whose data is the display's state.
            let state = unsafe { (*setting.cast::<POWERBROADCAST_SETTING>()).Data[0] };
            DISPLAY_IS_OFF.store(state == 0, Ordering::Relaxed);
        }
        0
    }
    let recipient =
        Box::new(DEVICE_NOTIFY_SUBSCRIBE_PARAMETERS { Callback: Some(reported), Context: std::ptr::null_mut() });
    let mut registration = std::ptr::null_mut();
    // SAFETY: the recipient is leaked, and so outlives the registration, which is never ended.
    unsafe {
        PowerSettingRegisterNotification(
            &GUID_CONSOLE_DISPLAY_STATE,
            DEVICE_NOTIFY_CALLBACK,
            Box::into_raw(recipient).cast(),
            &mut registration,
        );
    }
}

pub fn is_display_off() -> bool {
    DISPLAY_IS_OFF.load(Ordering::Relaxed)
}

/// winit's windows have no background, and are white until their first frame.
pub fn paint_black(window: &Window) {
    // SAFETY: winit's id holds the window's handle, and stock brushes last for ever.
    unsafe { SetClassLongPtrW(u64::from(window.id()) as HWND, GCLP_HBRBACKGROUND, GetStockObject(BLACK_BRUSH) as _) };
}

pub fn focus(window: &Window) {
    // SAFETY: Windows checks the handle, which is what winit's id holds.
    unsafe { SetForegroundWindow(u64::from(window.id()) as HWND) };
}

/// A plain window does not follow its monitor's place, size or scale by itself.
pub fn fit(window: &Window, monitor: Option<&MonitorHandle>) {
    let Some(monitor) = monitor else { return };
    if window.outer_position().ok() != Some(monitor.position()) || window.inner_size() != monitor.size() {
        window.set_outer_position(monitor.position());
        let _ = window.request_inner_size(monitor.size());
    }
}

/// `None` if there is no such window.
pub fn client_size(window: u64) -> Option<PhysicalSize<u32>> {
    let mut client = RECT::default();
    // SAFETY: Windows checks the handle, and the rectangle is a local.
    let exists = unsafe { GetClientRect(window as HWND, &mut client) } != 0;
    exists.then(|| PhysicalSize::new(client.right.unsigned_abs(), client.bottom.unsigned_abs()))
}

pub fn child_of(parent: u64, size: PhysicalSize<u32>) -> WindowAttributes {
    let parent = NonZeroIsize::new(parent as isize).map(|parent| Win32WindowHandle::new(parent).into());
    let attributes = Window::default_attributes()
        .with_position(PhysicalPosition::new(0, 0))
        .with_inner_size(size)
        .with_active(false);
    // SAFETY: the parent was there a moment ago; if it has gone since, making the window fails.
    unsafe { attributes.with_parent_window(parent) }
}
