//! A CUDA context writing into the very texture that wgpu reads.
//!
//! One timeline semaphore orders each frame on the GPU, with no wait on the host: Vulkan releases
//! the texture and signals n + 1; CUDA waits for that, writes, and signals n + 2; Vulkan waits for
//! that and takes the texture back. `gpu::vulkan` is the Vulkan half.

use std::ptr::null_mut;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys;

use super::driver::{Driver, Owned, cu};
use super::launcher::{Launcher, Stopwatch, Surface, array_descriptor};
use crate::backend::{Backend, Computed};
use crate::error::{Error, Result};
use crate::field::{Job, Shape};
use crate::gpu::vulkan::{Exporter, Handle, Timeline};
use crate::gpu::{Gpu, Timer};
use crate::render::{FieldTexture, Kernel};
use crate::system::threads::Task;
use crate::timing::Timing;

/// Fields are dropped in this order, which is the reverse of their creation.
struct Target {
    surface: Surface,
    _array: Owned<sys::CUmipmappedArray>,
    _memory: Owned<sys::CUexternalMemory>,
    texture: FieldTexture,
}

impl Target {
    fn new(driver: &Arc<Driver>, exporter: &Exporter, shape: Shape) -> Result<Self> {
        let (texture, handle, size) = exporter.texture(shape)?;
        let layout = sys::CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
            offset: 0,
            arrayDesc: array_descriptor(shape),
            numLevels: 1,
            reserved: [0; 16],
        };
        // SAFETY: the handle is a dedicated allocation of `size` bytes, holding an image that
        // `layout` describes. Each object is dropped before the one that it was made from.
        unsafe {
            let memory = Owned::new(
                driver,
                |memory| import_memory(memory, handle, size),
                |memory| cu!(cuDestroyExternalMemory(memory)),
            )?;
            let map = |array: &mut _| cu!(cuExternalMemoryGetMappedMipmappedArray(array, memory.handle, &layout));
            let array = Owned::new(driver, map, |array| cu!(cuMipmappedArrayDestroy(array)))?;
            let mut level = null_mut();
            cu!(cuMipmappedArrayGetLevel(&mut level, array.handle, 0))?;
            Ok(Self { surface: Surface::new(driver, level)?, _array: array, _memory: memory, texture })
        }
    }
}

/// Fills in a descriptor's handle and runs `$import`. CUDA takes over a file descriptor when the
/// import succeeds, but never a Windows handle.
macro_rules! with_handle {
    ($descriptor:ident, $handle:ident, $import:expr) => {{
        #[cfg(target_os = "linux")]
        {
            $descriptor.handle.fd = std::os::fd::AsRawFd::as_raw_fd(&$handle);
            $import.map(|()| std::mem::forget($handle))
        }
        #[cfg(windows)]
        {
            $descriptor.handle.win32.handle = std::os::windows::io::AsRawHandle::as_raw_handle(&$handle);
            $import
        }
    }};
}

unsafe fn import_memory(memory: &mut sys::CUexternalMemory, handle: Handle, size: u64) -> Result<()> {
    use sys::CUexternalMemoryHandleType as Type;
    let type_ = if cfg!(windows) {
        Type::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32
    } else {
        Type::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD
    };
    // SAFETY: zero is a valid value of the union; the caller vouches for the handle.
    unsafe {
        let flags = sys::CUDA_EXTERNAL_MEMORY_DEDICATED;
        let mut descriptor =
            sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC { type_, handle: std::mem::zeroed(), size, flags, reserved: [0; 16] };
        with_handle!(descriptor, handle, cu!(cuImportExternalMemory(memory, &descriptor)))
    }
}

unsafe fn import_timeline(semaphore: &mut sys::CUexternalSemaphore, handle: Handle) -> Result<()> {
    use sys::CUexternalSemaphoreHandleType as Type;
    let type_ = if cfg!(windows) {
        Type::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32
    } else {
        Type::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
    };
    // SAFETY: as for memory.
    unsafe {
        let mut descriptor =
            sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { type_, handle: std::mem::zeroed(), flags: 0, reserved: [0; 16] };
        with_handle!(descriptor, handle, cu!(cuImportExternalSemaphore(semaphore, &descriptor)))
    }
}

/// Waits for each frame on its own thread. If CUDA dies with a frame queued, as it can after a
/// suspend, this signals in its place; the render thread may by then be blocked behind that signal.
struct Watchdog {
    /// The timeline's value after each frame. This is dropped first, which ends the thread that `_task` waits for.
    frames: Sender<u64>,
    _task: Task<()>,
    fault: Arc<OnceLock<Error>>,
}

impl Watchdog {
    fn new(launcher: &Launcher, timeline: Arc<Timeline>) -> Result<Self> {
        let (frames, queued) = channel();
        let fault = Arc::new(OnceLock::new());
        let (driver, stream, seen) = (launcher.driver.clone(), launcher.stream.clone(), fault.clone());
        let watch = move || {
            for written in queued {
                if let Err(error) = driver.bind().and_then(|()| stream.wait()) {
                    seen.get_or_init(|| error);
                    timeline.force(written);
                }
            }
            Ok(())
        };
        Ok(Self { frames, _task: Task::start("cuda-watchdog", watch)?, fault })
    }

    fn check(&self) -> Result<()> {
        self.fault.get().cloned().map_or(Ok(()), Err)
    }
}

/// Dropped in this order: CUDA finishes, then Vulkan, and only then does the texture go.
pub struct SharedRoute {
    watchdog: Watchdog,
    semaphore: Owned<sys::CUexternalSemaphore>,
    timeline: Arc<Timeline>,
    target: Option<Target>,
    /// Spans the hand-over both ways, and the kernels between.
    timer: Timer<Stopwatch>,
    stopwatches: Vec<Stopwatch>,
    launcher: Launcher,
    exporter: Exporter,
    gpu: Gpu,
    description: String,
    /// The timeline's last value.
    turn: u64,
}

impl SharedRoute {
    pub fn new(driver: Arc<Driver>, kernel: Kernel, gpu: &Gpu, description: String) -> Result<Self> {
        let exporter = Exporter::new(gpu)?;
        if exporter.uuid() != driver.uuid {
            return Err(Error::failure("the picture is drawn by another GPU"));
        }
        // A trial, so that a driver which cannot share is found out while copying is still an option.
        let target = Some(Target::new(&driver, &exporter, Shape { width: 64, height: 64, fields: 2 })?);
        let (timeline, handle) = Timeline::new(&exporter)?;
        let timeline = Arc::new(timeline);
        // SAFETY: the handle is a timeline semaphore's, and the calls are a matching pair.
        let semaphore = unsafe {
            Owned::new(
                &driver,
                |semaphore| import_timeline(semaphore, handle),
                |semaphore| cu!(cuDestroyExternalSemaphore(semaphore)),
            )
        }?;
        let launcher = Launcher::new(driver, kernel)?;
        let watchdog = Watchdog::new(&launcher, timeline.clone())?;
        Ok(Self {
            watchdog,
            semaphore,
            timeline,
            target,
            timer: Timer::new(gpu),
            stopwatches: Vec::new(),
            launcher,
            exporter,
            gpu: gpu.clone(),
            description,
            turn: 0,
        })
    }

    fn write(&mut self, job: &Job, target: &Target) -> Result<()> {
        let mut stopwatch = self.stopwatches.pop().map_or_else(|| Stopwatch::new(&self.launcher.driver), Ok)?;
        let (released, written) = (self.turn + 1, self.turn + 2);
        self.turn = written;
        self.timer.begin();
        self.timeline.release(&target.texture, released)?;

        let stream = self.launcher.stream.handle;
        // SAFETY: the parameters are plain numbers, valid at zero. The target has the job's shape,
        // and is dropped only after the watchdog or the device has been waited for.
        let queued = unsafe {
            let mut wait: sys::CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS = std::mem::zeroed();
            let mut signal: sys::CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS = std::mem::zeroed();
            (wait.params.fence.value, signal.params.fence.value) = (released, written);
            cu!(cuWaitExternalSemaphoresAsync(&self.semaphore.handle, &wait, 1, stream))
                .and_then(|()| self.launcher.launch(job, &target.surface, &mut stopwatch))
                .and_then(|()| cu!(cuSignalExternalSemaphoresAsync(&self.semaphore.handle, &signal, 1, stream)))
        };
        // Vulkan waits only for a signal that really is queued.
        let acquired =
            queued.and_then(|()| self.timeline.acquire(&target.texture, written, || self.timer.end(stopwatch)));
        let _ = self.watchdog.frames.send(written);
        acquired
    }
}

impl Backend for SharedRoute {
    fn device(&self) -> String {
        self.description.clone()
    }

    fn start(&mut self, job: &Job) -> Result<()> {
        self.gpu.poll()?;
        self.watchdog.check()?;
        self.launcher.driver.bind()?;
        if self.target.as_ref().is_some_and(|target| target.texture.shape != job.shape()) {
            self.gpu.wait()?;
            self.target = None;
        }
        let target =
            self.target.take().map_or_else(|| Target::new(&self.launcher.driver, &self.exporter, job.shape()), Ok)?;
        let outcome = self.write(job, &target);
        self.target = Some(target);
        outcome
    }

    fn poll(&mut self, _wait: bool) -> Result<Option<Computed<'_>>> {
        self.watchdog.check()?;
        Ok(self.target.as_ref().map(|target| Computed::Texture(&self.gpu, &target.texture)))
    }

    fn timing(&mut self) -> Option<Timing> {
        let (round_trip_ms, stopwatch) = self.timer.finished()?;
        let reading = self.launcher.driver.bind().and_then(|()| stopwatch.read());
        self.stopwatches.push(stopwatch);
        let (host_ms, device_ms) = reading.ok()?;
        Some(Timing { field_ms: host_ms + device_ms, transfer_ms: (round_trip_ms - device_ms).max(0.0) })
    }
}
