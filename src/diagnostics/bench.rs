//! `bench`: each back end on its own, frame after frame, at a new time each frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::energy::joules_a_frame;
use super::report::{Baseline, Measurement, Report};
use crate::backend::{self, Backends, Kind, Method};
use crate::engine::{Pane, Speed};
use crate::error::{Error, Result};
use crate::export::cannot_run;
use crate::field::{Fields, reference};
use crate::frame::{Detail, Frame, View, key_interval};
use crate::gpu::{Gpu, WarmUpLoad};
use crate::picture::{MemoryFinisher, Pixels, look_of};
use crate::render::{FieldTexture, Form, Kernel, Mix};
use crate::scene::Scene;
use crate::system::{machine, note};
use crate::talk::LadderRow;
use crate::timing::{Percentiles, Samples, milliseconds};

const FEWEST_FRAMES: usize = 3;
/// At very high rates or very low speeds, a run does not wait for a key frame longer than this.
const LONGEST_CYCLE: usize = 600;

pub struct Bench {
    pub scenes: Vec<Arc<Scene>>,
    /// `None` stands for `auto`. An empty list means all that can run.
    pub backends: Vec<Option<Kind>>,
    pub kernel: Kernel,
    pub detail: Detail,
    /// Also time the textbook kernels, a bare fill and `write_texture`.
    pub baselines: bool,
    pub measures_energy: bool,
    /// Sets the time from one frame to the next, and the rate at which energy is measured.
    pub fps: f64,
    pub size: [u32; 2],
    pub time: f64,
    /// For each row of the table.
    pub duration: Duration,
    pub options: backend::Options,
}

impl Bench {
    pub fn run(&self) -> Result<Report> {
        for scene in &self.scenes {
            // Half as much again for the reference's fields.
            let [width, height] = self.size;
            machine::check_memory(
                Pane::bytes_needed(&Frame::new(scene.clone(), 0.0, View::whole(self.size))) * 3 / 2,
                format_args!("--size {width}x{height}"),
            )?;
        }
        let may_use_cuda = self.backends.is_empty() || self.backends.contains(&Some(Kind::Cuda));
        let backends = Backends::new(Gpu::open(self.options.request(may_use_cuda)), self.options.clone());
        let with_kernels = |kind: Kind| match self.baselines && kind.has_kernels() {
            true => [Kernel::Folded, Kernel::Textbook, Kernel::Fill].map(|kernel| kind.with(kernel)).into(),
            false => vec![kind.with(self.kernel)],
        };
        let methods: Vec<Method> = self.kinds(&backends)?.into_iter().flat_map(with_kernels).collect();
        let mut report = Report { machine: backends.machine(), results: Vec::new(), baselines: Vec::new() };
        for scene in &self.scenes {
            let frame = Frame::new(scene.clone(), self.time, View::whole(self.size))
                .at_detail(self.detail, look_of(scene, backends.gpu()));
            Speed::check(&mut Pane::new(&backends, Kind::Cpu.folded())?, backends.gpu(), scene, frame.view)?;
            let expected = reference::fields(&frame.job)?;
            for &method in &methods {
                report.results.push(self.measure(&backends, method, &frame, &expected)?);
            }
            if let Some(gpu) = backends.gpu().filter(|_| self.baselines) {
                report.baselines.push(Baseline {
                    name: "write_texture",
                    scene: scene.name.clone(),
                    transfer_ms: self.write_texture(gpu, &expected)?,
                });
            }
        }
        report.compare_with_reference();
        Ok(report)
    }

    /// A back end that was asked for by name must run; the others are left out with a note.
    fn kinds(&self, backends: &Backends) -> Result<Vec<Kind>> {
        let opens = |kind: Kind| backends.open(kind.with(self.kernel)).map(|_| kind).map_err(cannot_run(kind));
        if self.backends.is_empty() {
            return Ok(Kind::ALL.into_iter().filter_map(|kind| opens(kind).map_err(note).ok()).collect());
        }
        self.backends.iter().map(|kind| opens(kind.unwrap_or_else(|| backends.automatic()))).collect()
    }

    fn measure(&self, backends: &Backends, method: Method, frame: &Frame, expected: &Fields) -> Result<Measurement> {
        let (Method { kind, kernel }, Frame { scene, job, view, between, .. }) = (method, frame);
        let max_error = if kernel == Kernel::Fill {
            None
        } else {
            let fields = backend::compute(backends.open(method)?.as_mut(), job)?.to_memory()?;
            Some(fields.max_error(expected))
        };

        let mut pane = Pane::new(backends, method)?;
        pane.draws_ahead = true;
        // Whole intervals between keys, so that the mean has their true share.
        let interval = between.as_ref().and(key_interval(scene, &scene.look, *view, Default::default()));
        let cycle =
            interval.map_or(1, |seconds| ((seconds / scene.speed * self.fps).round() as usize).clamp(1, LONGEST_CYCLE));
        let [mut field_ms, mut transfer_ms, mut look_ms] = <[Samples; 3]>::default();
        let mut time = self.time;
        let (mut finisher, mut pixels) = (MemoryFinisher::default(), Pixels::default());
        // A frame includes enlarging and dithering the picture, on the same processor that a window would use.
        let mut draw = |pane: &mut Pane| {
            time += 1.0 / self.fps;
            let (frame, form) = pane.at_detail(Frame::new(scene.clone(), time, View::whole(self.size)), self.detail);
            pane.draw(frame, form)?;
            let Some(light) = pane.picture().filter(|_| form == Form::Light) else { return Ok(()) };
            pixels.resize(self.size);
            finisher.finish(backends.gpu(), Mix::of(light), &mut pixels.values, self.size, [0; 2])
        };
        // Otherwise a row would depend on how busy the one before it had kept the GPU.
        WarmUpLoad::run(backends.gpu())?;
        let latency_ms = self.repeat(kind.warm_up_frames(), cycle, |is_warm| {
            draw(&mut pane)?;
            backends.gpu().map_or(Ok(()), Gpu::wait)?;
            while let Some(ms) = pane.colour_stage.timing() {
                if is_warm {
                    look_ms.push(ms);
                }
            }
            while let Some(timing) = pane.timing() {
                if is_warm {
                    field_ms.push(timing.field_ms);
                    transfer_ms.push(timing.transfer_ms);
                }
            }
            Ok(())
        })?;
        // The last frames' timestamps are still on their way.
        backends.gpu().map_or(Ok(()), Gpu::wait)?;
        while pane.colour_stage.timing().is_some() {}
        // Only some pictures are timed, and in a short run those may all be in the warm-up.
        if look_ms.count() == 0 {
            look_ms.push(pane.colour_stage.recent_ms);
        }
        // Only key frames have fields, and the warm-up may have had all of those.
        if field_ms.count() == 0 && between.is_some() {
            field_ms.push(pane.latest_timing().field_ms);
            transfer_ms.push(pane.latest_timing().transfer_ms);
        }
        let mut earlier = None;
        let frame_ms = self.repeat(kind.warm_up_frames(), cycle, |_| {
            draw(&mut pane)?;
            // As in a window, the host prepares one frame while the device finishes the last.
            if let Some(gpu) = backends.gpu() {
                std::mem::replace(&mut earlier, gpu.submit()).map_or(Ok(()), |earlier| gpu.wait_for(Some(earlier)))?;
            }
            while pane.timing().is_some() {}
            Ok(())
        })?;
        let paced = || draw(&mut pane).and_then(|()| backends.gpu().map_or(Ok(()), Gpu::wait));
        let joules =
            self.measures_energy.then(|| joules_a_frame(self.fps, self.duration, paced)).transpose()?.flatten();
        Ok(Measurement {
            backend: kind.name(),
            kernel: kind.has_kernels().then(|| kernel.name()),
            device: pane.device(),
            scene: scene.name.clone(),
            detail: self.detail.name(),
            width: self.size[0],
            height: self.size[1],
            threads: if kind.has_kernels() { 1 } else { self.options.threads },
            frames: field_ms.count(),
            field_ms: summary(&field_ms)?,
            transfer_ms: summary(&transfer_ms)?,
            look_ms: summary(&look_ms)?,
            frame_ms,
            latency_ms,
            joules,
            max_error,
            speed_up: None,
            rung: LadderRow {
                stages: [field_ms, transfer_ms, look_ms, Samples::default()],
                ..LadderRow::new(method, pane.device(), backends.is_gpu(kind))
            },
        })
    }

    /// The usual way to upload: wgpu copies the fields into staging memory of its own.
    fn write_texture(&self, gpu: &Gpu, fields: &Fields) -> Result<Percentiles> {
        let texture = FieldTexture::new(&gpu.device, fields.shape)?;
        WarmUpLoad::run(Some(gpu))?;
        self.repeat(Kind::Cpu.warm_up_frames(), 1, |_| {
            for layer in 0..fields.shape.fields {
                let (destination, size) = texture.layer(layer);
                gpu.queue.write_texture(
                    destination,
                    bytemuck::cast_slice(fields.values()),
                    texture.layout_in_memory(layer),
                    size,
                );
            }
            gpu.queue.submit([]);
            gpu.wait()
        })
    }

    /// Times calls of `frame` by the host's clock for half the duration and a multiple of `cycle`, and tells it
    /// whether the warm-up is over. That lasts a while too, so that idle processors raise their clocks.
    fn repeat(
        &self,
        warm_up_frames: usize,
        cycle: usize,
        mut frame: impl FnMut(bool) -> Result<()>,
    ) -> Result<Percentiles> {
        let (started, mut warmed) = (Instant::now(), 0);
        while warmed < warm_up_frames || (warm_up_frames > 0 && started.elapsed() < self.duration / 10) {
            frame(false)?;
            warmed += 1;
        }
        let (started, mut samples, mut count) = (Instant::now(), Samples::default(), 0);
        while count < FEWEST_FRAMES || started.elapsed() < self.duration / 2 || !count.is_multiple_of(cycle) {
            let frame_started = Instant::now();
            frame(true)?;
            count += 1;
            samples.push(milliseconds(frame_started.elapsed()));
        }
        summary(&samples)
    }
}

fn summary(samples: &Samples) -> Result<Percentiles> {
    samples.percentiles().ok_or_else(|| Error::failure("the device's timer gave no readings"))
}
