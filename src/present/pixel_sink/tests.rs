#![expect(unsafe_code, reason = "window handles are raw pointers")]

use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::num::NonZeroU32;
use std::process::{Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;

use wgpu::rwh::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat};
use x11rb::xcb_ffi::XCBConnection;

use super::{Softbuffer, Target};
use crate::platform::target::PixelSink;
use crate::system::allocations::HELD;

#[derive(Debug)]
struct Root(XCBConnection);

impl Root {
    fn id(&self) -> u32 {
        self.0.setup().roots[0].root
    }
}

impl HasWindowHandle for Root {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        // SAFETY: a window is only a number.
        Ok(unsafe { WindowHandle::borrow_raw(XcbWindowHandle::new(self.id().try_into().unwrap()).into()) })
    }
}

impl HasDisplayHandle for Root {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.0.get_raw_xcb_connection()), 0);
        // SAFETY: the borrow keeps the connection alive.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl Target for Root {
    fn before_present(&self) {}
}

#[test]
#[ignore = "needs Xvfb"]
fn frames_shown_on_x11_leave_nothing_behind() {
    const FRAMES: u32 = 100_000;
    // It ends with its last client.
    let arguments = "-displayfd 1 -screen 0 8x8x24 -nolisten tcp -terminate".split(' ');
    let mut server = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let root = Arc::new(Root(XCBConnection::connect(Some(&CString::new(format!(":{number}")).unwrap())).unwrap().0));

    let mut pixel_sink = Softbuffer::new(&(root.clone() as Arc<dyn Target>)).unwrap();
    let before = HELD.get();
    for frame in 1..=FRAMES {
        let mut fill = |pixels: &mut [u32]| {
            pixels.fill(frame);
            Ok(())
        };
        pixel_sink.show([NonZeroU32::MIN; 2], &mut fill).unwrap();
    }
    let kept = HELD.get() - before;
    assert!(kept < 300_000, "{kept} bytes");
    let shown = root.0.get_image(ImageFormat::Z_PIXMAP, root.id(), 0, 0, 1, 1, !0).unwrap().reply().unwrap();
    assert_eq!(shown.data, FRAMES.to_ne_bytes());

    drop((pixel_sink, root));
    server.wait().unwrap();
}
