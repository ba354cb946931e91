//! Errors as a Vulkan driver reports them.

use crate::desktop::Window;
use crate::process::{eventually, output_of};
use crate::sandbox::Sandbox;
use crate::window::title;

const TIMEOUT: i32 = 2;
const OUT_OF_MEMORY: i32 = -2;
const DEVICE_LOST: i32 = -4;
const SURFACE_LOST: i32 = -1_000_000_000;
const OUT_OF_DATE: i32 = -1_000_001_004;

/// With `libvulkan.c` in front of the Vulkan loader.
pub fn with_loader(sandbox: Sandbox, flags: &str) -> Sandbox {
    let real = output_of(&mut sandbox.other("cc", "-print-file-name=libvulkan.so.1"));
    // It must remember a failure across a rebuild, which would unload it.
    let flags = format!("-Wl,-z,nodelete -DREAL=\"{}\" {flags}", real.trim());
    super::with_library(sandbox, "libvulkan.so.1", include_str!("libvulkan.c"), &flags)
}

/// A window that presents through `libvulkan.c`.
struct FaultyWindow {
    window: Window,
    sandbox: Sandbox,
}

impl FaultyWindow {
    fn open() -> Self {
        let sandbox = Sandbox::new().with("WGPU_BACKEND", "vulkan").with("WGPU_ADAPTER_NAME", "llvmpipe");
        let sandbox = with_loader(sandbox, "");
        let arguments = "--scene warp --size 480x360 --present surface --backend wgpu";
        let faulty = Self { window: Window::open(&sandbox, arguments), sandbox };
        faulty.moves_on("wgpu");
        faulty
    }

    fn fail(&self, function: &str, code: i32, ended_by: &str) {
        self.sandbox.write("vulkan-fails", format!("{function} {code} {ended_by}\n"));
        eventually(function, || std::fs::remove_file(self.sandbox.path("vulkan-failed")).ok());
    }

    fn recovers(&self, function: &str, code: i32, ended_by: &str) {
        self.fail(function, code, ended_by);
        let is_cured = crate::process::patiently(|| (!self.sandbox.path("vulkan-fails").exists()).then_some(()));
        assert!(is_cured.is_some(), "{function} {code}: {}", self.sandbox.text("stderr"));
        self.moves_on("wgpu");
    }

    fn says(&self, message: &str) {
        eventually(message, || self.sandbox.text("stderr").contains(message).then_some(()));
    }

    fn moves_on(&self, backend: &str) {
        let first = self.window.shows("the overlay", |shot| title(shot) == Some(backend));
        self.window.shows("movement", |shot| {
            title(shot) == Some(backend) && shot.get_pixel(470, 10) != first.get_pixel(470, 10)
        });
    }

    /// Returns what it said.
    fn quit(self) -> String {
        self.window.press("q");
        let (code, said) = (self.window.closed(), self.sandbox.text("stderr"));
        assert!(code == Some(0) && !said.contains("noisedrift: internal error"), "{code:?}: {said}");
        said
    }
}

#[test]
#[ignore = "needs Xvfb, Mesa's Vulkan adapter and a C compiler"]
fn a_surface_that_is_outdated_or_slow_costs_no_restart() {
    let faulty = FaultyWindow::open();
    for function in ["vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        faulty.recovers(function, OUT_OF_DATE, "vkCreateSwapchainKHR");
    }
    faulty.recovers("vkAcquireNextImageKHR", TIMEOUT, "vkCreateSwapchainKHR");
    assert_eq!(faulty.quit(), "");
}

#[test]
#[ignore = "needs Xvfb, Mesa's Vulkan adapter and a C compiler"]
fn a_lost_surface_is_rebuilt_and_one_that_stays_lost_is_done_without() {
    let faulty = FaultyWindow::open();
    for function in ["vkAcquireNextImageKHR", "vkQueuePresentKHR"] {
        faulty.recovers(function, SURFACE_LOST, "vkCreateDevice");
    }
    faulty.fail("vkAcquireNextImageKHR", SURFACE_LOST, "nothing");
    faulty.says("try 3 of 3");
    faulty.moves_on("wgpu");
    assert!(!faulty.quit().contains("CPU alone"));
}

#[test]
#[ignore = "needs Xvfb, Mesa's Vulkan adapter and a C compiler"]
fn a_device_is_rebuilt_whichever_call_reports_its_loss() {
    for functions in [["vkQueueSubmit", "vkAcquireNextImageKHR"], ["vkQueuePresentKHR", "vkGetSemaphoreCounterValue"]] {
        let faulty = FaultyWindow::open();
        functions.iter().for_each(|function| faulty.recovers(function, DEVICE_LOST, "vkCreateDevice"));
        assert_eq!(faulty.quit().matches("Restarting the picture").count(), 2);
    }
}

#[test]
#[ignore = "needs Xvfb, Mesa's Vulkan adapter and a C compiler"]
fn a_device_that_does_not_open_at_once_is_tried_again() {
    let faulty = FaultyWindow::open();
    faulty.sandbox.write("vulkan-fails-next", format!("vkCreateDevice {OUT_OF_MEMORY} vkCreateDevice\n"));
    faulty.fail("vkQueueSubmit", DEVICE_LOST, "vkCreateDevice");
    faulty.says("try 2 of 3: cannot open llvmpipe");
    faulty.moves_on("wgpu");
    faulty.quit();
}

#[test]
#[ignore = "needs Xvfb, Mesa's Vulkan adapter and a C compiler"]
fn without_device_memory_the_cpu_carries_on() {
    let faulty = FaultyWindow::open();
    faulty.sandbox.write("vulkan-fails", format!("vkAllocateMemory {OUT_OF_MEMORY} nothing\n"));
    // Too large for the blocks of memory that wgpu already has.
    faulty.window.resize(3000, 3000);
    faulty.says("Out of Memory");
    faulty.window.resize(480, 360);
    faulty.says("CPU alone");
    faulty.moves_on("cpu");
    assert_eq!(faulty.quit().matches("Restarting the picture").count(), 3);
}
