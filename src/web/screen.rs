//! A canvas, and the WebGPU device that draws on it.

use std::sync::{Arc, OnceLock};

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::js_sys::Promise;
use web_time::Instant;

use super::PageScene;
use crate::error::{Context, Error, Result};
use crate::frame::{Detail, Frame};
use crate::render::{FieldTexture, Finisher, Mix, PassStamps, Pipelines, Probe, Recorder, Stamps};
use crate::timing::flashes::Flashes;

#[wasm_bindgen]
pub struct Screen {
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    device: wgpu::Device,
    queue: wgpu::Queue,
    fault: Arc<OnceLock<String>>,
    recorder: Recorder,
    uploaded: Option<FieldTexture>,
    finisher: Finisher,
    /// `None` if the browser has no timestamp queries.
    stamps: Option<Stamps>,
    /// Whether the frame that is painted and not yet presented is being timed.
    is_timing_frame: bool,
    probe: Probe<Instant>,
    flashes: Flashes,
    is_flashing: bool,
}

#[wasm_bindgen]
impl Screen {
    pub async fn open(canvas: web_sys::HtmlCanvasElement) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = instance.request_adapter(&Default::default()).await.ok();
        let adapter = adapter.ok_or_else(|| Error::failure("WebGPU offers no graphics adapter here"))?;
        let required_features = adapter.features() & wgpu::Features::TIMESTAMP_QUERY;
        let descriptor = wgpu::DeviceDescriptor { required_features, ..Default::default() };
        let (device, queue) = adapter.request_device(&descriptor).await.context("WebGPU gave no device")?;
        let fault = Arc::new(OnceLock::new());
        let (lost, failed) = (fault.clone(), fault.clone());
        device.set_device_lost_callback(move |_, why| _ = lost.set(format!("the graphics device was lost: {why}")));
        device.on_uncaptured_error(Arc::new(move |error| _ = failed.set(error.to_string())));
        let surface =
            instance.create_surface(wgpu::SurfaceTarget::Canvas(canvas)).context("the canvas has no WebGPU")?;
        let config =
            surface.get_default_config(&adapter, 0, 0).ok_or_else(|| Error::failure("the canvas has no format"))?;
        let pipelines = Pipelines::new(&device);
        let finisher = Finisher::new(&device, config.format);
        Ok(Self {
            stamps: (!required_features.is_empty()).then(|| Stamps::new(&device)),
            is_timing_frame: false,
            probe: Probe::new(&pipelines),
            flashes: Flashes::default(),
            is_flashing: false,
            surface,
            config,
            device,
            queue,
            fault,
            recorder: Recorder::new(&pipelines),
            uploaded: None,
            finisher,
        })
    }

    /// Why the device has failed, if it has. The caller must then open a new screen.
    pub fn fault(&self) -> Option<String> {
        self.fault.get().cloned()
    }

    /// The canvas's size in pixels.
    pub fn resize(&mut self, width: u32, height: u32) {
        if (self.config.width, self.config.height) != (width, height) {
            (self.config.width, self.config.height) = (width, height);
            self.surface.configure(&self.device, &self.config);
        }
    }

    /// Paints a picture of this size, for [`Self::present`]. Returns false if a smaller one stands in for it.
    pub fn draw(&mut self, scene: &PageScene, seconds: f64, width: u32, height: u32, detail: &str) -> Result<bool> {
        let detail = Detail::ALL.into_iter().find(|known| known.name() == detail).unwrap_or(Detail::Full);
        self.paint(&scene.frame(seconds, width, height).at_detail(detail, &scene.0.look), true)
    }

    /// The same, with fields that a `Processor` has computed for it.
    pub fn draw_from(
        &mut self,
        scene: &PageScene,
        seconds: f64,
        width: u32,
        height: u32,
        values: &[f32],
    ) -> Result<()> {
        let frame = scene.frame(seconds, width, height);
        let shape = frame.job.shape();
        let texture = self.uploaded.take().filter(|texture| texture.shape == shape);
        let texture = self.uploaded.insert(texture.map_or_else(|| FieldTexture::new(&self.device, shape), Ok)?);
        for layer in 0..shape.fields {
            let (place, size) = texture.layer(layer);
            self.queue.write_texture(place, bytemuck::cast_slice(values), texture.layout_in_memory(layer), size);
        }
        self.paint(&frame, false).map(drop)
    }

    /// Times the fields of `count` frames, and draws nothing. Browsers' timers are too coarse to time one frame.
    pub fn time_fields(&mut self, scene: &PageScene, seconds: f64, width: u32, height: u32, count: u32) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        for index in 0..count {
            let job = scene.frame(seconds + f64::from(index) / 60.0, width, height).job;
            let stamps = self.stamps.as_ref().map(|stamps| stamps.on_pass(index == 0, index + 1 == count));
            self.recorder.record_fields(&mut encoder, &job, stamps.unwrap_or_default())?;
        }
        self.stamps.iter_mut().for_each(|stamps| stamps.finish(&mut encoder));
        self.queue.submit([encoder.finish()]);
        Ok(())
    }

    pub fn has_timer(&self) -> bool {
        self.stamps.is_some()
    }

    /// Times the next [`Self::draw`] and [`Self::present`].
    pub fn time_next_frame(&mut self) {
        self.is_timing_frame = true;
    }

    /// Call it after each [`Self::done`] until it gives the milliseconds, which are 0 if the reading cannot be true.
    pub fn read_timer(&mut self) -> Option<f64> {
        let stamps = self.stamps.as_mut()?;
        if stamps.can_fetch() {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            stamps.fetch(&mut encoder);
            self.queue.submit([encoder.finish()]);
        }
        stamps.has_arrived().then(|| stamps.read_ms(self.queue.get_timestamp_period()).unwrap_or(0.0))
    }

    /// Whether the picture might flash once too often, and so must be read back before it is presented.
    pub fn awaits_probe(&mut self) -> bool {
        while let Some((grid, shown_at)) = self.probe.take() {
            self.is_flashing = !self.flashes.admit(shown_at, &grid);
        }
        self.probe.pending() > 0 && self.flashes.is_near_limit(Instant::now(), self.probe.pending())
    }

    /// Fills the canvas with the picture. Returns false instead if that would flash too often.
    pub fn present(&mut self) -> Result<bool> {
        let stamps = self.frame_stamps(false, true);
        let is_timed = std::mem::take(&mut self.is_timing_frame);
        if std::mem::take(&mut self.is_flashing) {
            return Ok(false);
        }
        let (wgpu::CurrentSurfaceTexture::Success(target) | wgpu::CurrentSurfaceTexture::Suboptimal(target)) =
            self.surface.get_current_texture()
        else {
            return Err(Error::failure("the canvas gave no texture"));
        };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let view = target.texture.create_view(&Default::default());
        drop(self.finisher.record(&mut encoder, self.recorder.picture().map(Mix::of), &view, [0; 2], stamps));
        self.stamps.iter_mut().filter(|_| is_timed).for_each(|stamps| stamps.finish(&mut encoder));
        self.queue.submit([encoder.finish()]);
        self.queue.present(target);
        Ok(true)
    }

    /// Settles when the device has done all that it was given.
    pub fn done(&self) -> Promise {
        Promise::new(&mut |resolve, _| self.queue.on_submitted_work_done(move || _ = resolve.call0(&JsValue::NULL)))
    }

    fn frame_stamps(&self, is_first: bool, is_last: bool) -> PassStamps {
        let stamps = self.stamps.as_ref().filter(|_| self.is_timing_frame);
        stamps.map(|stamps| stamps.on_pass(is_first, is_last)).unwrap_or_default()
    }

    fn paint(&mut self, frame: &Frame, computes_fields: bool) -> Result<bool> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let (stamps, given) = (self.frame_stamps(true, false), self.uploaded.as_ref().filter(|_| !computes_fields));
        let light = self.recorder.record(&mut encoder, frame, given, stamps)?;
        self.probe.record(&mut encoder, Mix::of(light), Instant::now());
        self.queue.submit([encoder.finish()]);
        Ok(light.framing.pixels == frame.view.size)
    }
}
