//! Keeping the display on by setting the thread's execution state.

#![expect(unsafe_code, reason = "Win32 is a C API")]

use std::sync::Arc;

use windows_sys::Win32::System::Power::{
    ES_CONTINUOUS, ES_DISPLAY_REQUIRED, ES_SYSTEM_REQUIRED, SetThreadExecutionState,
};
use winit::window::Window;

use crate::error::{Error, Result};

pub struct Awake;

impl Awake {
    pub fn keep(_: &Arc<Window>) -> Result<Self> {
        // SAFETY: it takes only flags.
        let earlier = unsafe { SetThreadExecutionState(ES_CONTINUOUS | ES_DISPLAY_REQUIRED | ES_SYSTEM_REQUIRED) };
        if earlier == 0 { Err(Error::failure("Windows refused")) } else { Ok(Self) }
    }
}

impl Drop for Awake {
    fn drop(&mut self) {
        // SAFETY: it takes only flags.
        unsafe { SetThreadExecutionState(ES_CONTINUOUS) };
    }
}
