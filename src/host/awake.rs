//! Keeping the display on, and screensavers off, during a talk.

use std::sync::Arc;

use winit::window::Window;

use crate::error::{Result, note};

/// The display may sleep again once this is dropped.
pub struct Awake {
    _hold: Option<system::Hold>,
}

impl Awake {
    /// A desktop that refuses is no reason not to begin.
    pub fn keep(window: &Arc<Window>) -> Self {
        let refused = |error| note(format_args!("the display may go to sleep: {error}"));
        Self { _hold: system::Hold::take(window).map_err(refused).ok() }
    }
}

#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "winit hands out its Wayland objects as raw pointers")]
mod system {
    use std::process::{Command, Stdio};
    use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
    use std::time::Duration;

    use smithay_client_toolkit::reexports::client::backend::{Backend, ObjectId};
    use smithay_client_toolkit::reexports::client::globals::{GlobalListContents, registry_queue_init};
    use smithay_client_toolkit::reexports::client::protocol::wl_registry::{self, WlRegistry};
    use smithay_client_toolkit::reexports::client::protocol::wl_surface::WlSurface;
    use smithay_client_toolkit::reexports::client::{
        Connection, Dispatch, EventQueue, Proxy, QueueHandle, delegate_noop,
    };
    use smithay_client_toolkit::reexports::protocols::wp::idle_inhibit::zv1::client::{
        zwp_idle_inhibit_manager_v1::ZwpIdleInhibitManagerV1, zwp_idle_inhibitor_v1::ZwpIdleInhibitorV1,
    };
    use wgpu::rwh::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
    use x11rb::protocol::xproto::{ConnectionExt, ScreenSaver};

    use super::*;
    use crate::error::Context;

    const RESET_INTERVAL: Duration = Duration::from_secs(1);
    /// XScreenSaver keeps its own idle time, of a minute at the least.
    const RESETS_A_DEACTIVATION: u32 = 30;

    pub enum Hold {
        X11 { _running: Sender<()> },
        Wayland { inhibitor: ZwpIdleInhibitorV1, _queue: EventQueue<Deaf>, _window: Arc<Window> },
    }

    impl Hold {
        pub fn take(window: &Arc<Window>) -> Result<Self> {
            let display = window.display_handle().context("no display")?.as_raw();
            let (RawDisplayHandle::Wayland(display), Ok(RawWindowHandle::Wayland(surface))) =
                (display, window.window_handle().map(|handle| handle.as_raw()))
            else {
                return Self::on_x11();
            };
            // SAFETY: both pointers are the window's, which the hold keeps until the rest is dropped.
            let (backend, surface) = unsafe {
                let backend = Backend::from_foreign_display(display.display.as_ptr().cast());
                (backend, ObjectId::from_ptr(WlSurface::interface(), surface.surface.as_ptr().cast()))
            };
            let connection = Connection::from_backend(backend);
            let surface = surface.and_then(|id| WlSurface::from_id(&connection, id)).context("no surface")?;
            let (globals, queue) = registry_queue_init::<Deaf>(&connection).context("no registry")?;
            let manager: ZwpIdleInhibitManagerV1 =
                globals.bind(&queue.handle(), 1..=1, ()).context("the compositor has no idle-inhibit")?;
            let inhibitor = manager.create_inhibitor(&surface, &queue.handle(), ());
            Ok(Self::Wayland { inhibitor, _queue: queue, _window: window.clone() })
        }

        /// Resetting the server's idle time holds off DPMS and the desktops' savers alike.
        fn on_x11() -> Result<Self> {
            let ((server, _), (running, ended)) = (x11rb::connect(None).context("no X display")?, channel());
            let reset = move || {
                for count in 0u32.. {
                    let _ = server.force_screen_saver(ScreenSaver::RESET).map(|request| request.check());
                    if count.is_multiple_of(RESETS_A_DEACTIVATION) {
                        let mut command = Command::new("xscreensaver-command");
                        let _ = command.arg("-deactivate").stdout(Stdio::null()).stderr(Stdio::null()).status();
                    }
                    if ended.recv_timeout(RESET_INTERVAL) != Err(RecvTimeoutError::Timeout) {
                        return;
                    }
                }
            };
            std::thread::Builder::new().name("awake".into()).spawn(reset).context("cannot start a thread")?;
            Ok(Self::X11 { _running: running })
        }
    }

    impl Drop for Hold {
        fn drop(&mut self) {
            if let Self::Wayland { inhibitor, .. } = self {
                inhibitor.destroy();
            }
        }
    }

    pub struct Deaf;

    impl Dispatch<WlRegistry, GlobalListContents> for Deaf {
        fn event(
            _: &mut Self,
            _: &WlRegistry,
            _: wl_registry::Event,
            _: &GlobalListContents,
            _: &Connection,
            _: &QueueHandle<Self>,
        ) {
        }
    }

    delegate_noop!(Deaf: ZwpIdleInhibitManagerV1);
    delegate_noop!(Deaf: ZwpIdleInhibitorV1);
}

#[cfg(windows)]
#[expect(unsafe_code, reason = "Win32 is a C API")]
mod system {
    use windows_sys::Win32::System::Power::{
        ES_CONTINUOUS, ES_DISPLAY_REQUIRED, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
    };

    use super::*;

    pub struct Hold;

    impl Hold {
        pub fn take(_: &Arc<Window>) -> Result<Self> {
            // SAFETY: it takes only flags.
            let earlier = unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_DISPLAY_REQUIRED | ES_SYSTEM_REQUIRED) };
            if earlier == 0 { Err(crate::error::Error::failure("Windows refused")) } else { Ok(Self) }
        }
    }

    impl Drop for Hold {
        fn drop(&mut self) {
            // SAFETY: it takes only flags.
            unsafe { SetThreadExecutionState(ES_CONTINUOUS) };
        }
    }
}

#[cfg(not(any(target_os = "linux", windows)))]
mod system {
    use std::process::{Child, Command};

    use super::*;
    use crate::error::Context;

    pub struct Hold(Child);

    impl Hold {
        pub fn take(_: &Arc<Window>) -> Result<Self> {
            let until_we_end = ["-d", "-w", &std::process::id().to_string()];
            Command::new("caffeinate").args(until_we_end).spawn().map(Self).context("cannot start caffeinate")
        }
    }

    impl Drop for Hold {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}
