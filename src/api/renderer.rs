use wgpu::{CommandEncoder, Texture, TextureFormat, TextureUsages};

use super::error::public;
use super::scene::check_time;
use super::{Error, Scene, View};
use crate::frame::Frame;
use crate::render::{self, Finisher, Form, Mix, PassStamps, Pipelines, Recorder};

/// Records a scene, or just its fields, into your encoder. It never submits, waits or starts a
/// thread. The first frame of a scene compiles its shaders.
///
/// It keeps its textures from frame to frame, so use a separate renderer for each animated picture.
/// Encoders and targets must be those of its device: wgpu reports anything else, and a lack of
/// memory, as that device's own error.
///
/// ```
/// use noisedrift::{Error, Renderer, Scene, View, wgpu};
///
/// fn draw_once(device: &wgpu::Device, queue: &wgpu::Queue, target: &wgpu::Texture) -> Result<(), Error> {
///     let view = View::new(target.width(), target.height())?;
///     let mut encoder = device.create_command_encoder(&Default::default());
///     Renderer::new(device)?.draw(&mut encoder, &Scene::built_in("aurora")?, 12.0, view, target)?;
///     queue.submit([encoder.finish()]);
///     Ok(())
/// }
/// ```
pub struct Renderer {
    device: wgpu::Device,
    recorder: Recorder,
    finisher: Option<(TextureFormat, Finisher)>,
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("Renderer").finish_non_exhaustive()
    }
}

impl Renderer {
    /// The device needs no feature, and no limit above [`wgpu::Limits::downlevel_defaults`].
    pub fn new(device: &wgpu::Device) -> Result<Self, Error> {
        let mut lacking = None;
        wgpu::Limits::downlevel_defaults().check_limits_with_fail_fn(&device.limits(), true, |limit, needed, has| {
            lacking = Some(Error::UnsupportedDevice(format!("the device's {limit} is {has}, and {needed} is needed")));
        });
        if let Some(error) = lacking {
            return Err(error);
        }
        Ok(Self { device: device.clone(), recorder: Recorder::new(&Pipelines::new(device)), finisher: None })
    }

    /// Fills `target` with `view` of `scene`, `seconds` after the scene's start. A view with fewer
    /// pixels than the target is cheaper, and is enlarged smoothly.
    ///
    /// `target` has the usage `RENDER_ATTACHMENT` and one layer. `Rgba8Unorm`, `Bgra8Unorm`, their
    /// `Srgb` forms and `Rgb10a2Unorm` get dithered sRGB; `Rgba16Float` gets linear light.
    pub fn draw(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        seconds: f64,
        view: View,
        target: &Texture,
    ) -> Result<(), Error> {
        check_time(seconds)?;
        let formats = [&Finisher::SCREEN_FORMATS[..], &[Form::Light.format()]].concat();
        check_target(target, &formats, TextureUsages::RENDER_ATTACHMENT)?;
        if target.depth_or_array_layers() != 1 {
            return Err(Error::InvalidTarget("the target must have one layer".into()));
        }
        scene.look_check.get_or_init(|| render::check(&scene.inner.look).map_err(public)).clone()?;
        let frame = Frame::new(scene.inner.clone(), seconds, view.0);
        let light = self.recorder.record(encoder, &frame, None, PassStamps::default()).map_err(public)?;
        self.finisher.take_if(|(format, _)| *format != target.format());
        let (_, finisher) =
            self.finisher.get_or_insert_with(|| (target.format(), Finisher::new(&self.device, target.format())));
        let usage = Some(TextureUsages::RENDER_ATTACHMENT);
        let largest_level =
            target.create_view(&wgpu::TextureViewDescriptor { mip_level_count: Some(1), usage, ..Default::default() });
        finisher.record(encoder, Some(Mix::of(light)), &largest_level, view.0.origin, PassStamps::default());
        Ok(())
    }

    /// Writes each of the scene's fields into one layer of `target`. They have the same values as
    /// [`Fields`](super::Fields).
    ///
    /// `target` is `R32Float`, has the usage `COPY_DST` and the view's size, and has at least as many
    /// layers as the scene has fields.
    pub fn draw_fields(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        seconds: f64,
        view: View,
        target: &Texture,
    ) -> Result<(), Error> {
        check_time(seconds)?;
        check_target(target, &[TextureFormat::R32Float], TextureUsages::COPY_DST)?;
        let ([width, height], layers) = (view.0.size, scene.field_count() as u32);
        if [target.width(), target.height()] != view.0.size || target.depth_or_array_layers() < layers {
            return Err(Error::InvalidTarget(format!(
                "the target must be {width}x{height}, with {layers} or more layers"
            )));
        }
        let fields = self
            .recorder
            .record_fields(encoder, &view.0.bare_job(&scene.inner, seconds), PassStamps::default())
            .map_err(public)?;
        for layer in 0..scene.field_count() {
            let (source, size) = fields.layer(layer);
            encoder.copy_texture_to_texture(source, wgpu::TexelCopyTextureInfo { texture: target, ..source }, size);
        }
        Ok(())
    }
}

fn check_target(target: &Texture, formats: &[TextureFormat], usage: TextureUsages) -> Result<(), Error> {
    let wanted = if !formats.contains(&target.format()) {
        format!("have a format among {formats:?}, not {:?}", target.format())
    } else if !target.usage().contains(usage) {
        format!("have the usage {usage:?}")
    } else if target.dimension() != wgpu::TextureDimension::D2 || target.sample_count() != 1 {
        "be two-dimensional, with one sample".into()
    } else {
        return Ok(());
    };
    Err(Error::InvalidTarget(format!("the target must {wanted}")))
}
