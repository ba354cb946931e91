//! Draws the picture and the overlay into a render target on the graphics device.

use std::collections::HashMap;

use crate::gpu::{Gpu, Timer, size_of_view};
use crate::ui::overlay::Overlay;

const SOURCE: &str = concat!(
    include_str!("../../shaders/colour.wgsl"),
    include_str!("../../shaders/spline.wgsl"),
    include_str!("../../shaders/present.wgsl")
);

pub struct Compositor {
    pub gpu: Gpu,
    /// For a picture of the target's size, and for a smaller one.
    pipelines: [wgpu::RenderPipeline; 2],
    bilinear: wgpu::Sampler,
    /// The picture and the pipeline that the bindings were made for.
    bound: Option<(wgpu::TextureView, usize, wgpu::BindGroup)>,
    egui: egui_wgpu::Renderer,
    /// The revision of each overlay texture that the device has.
    uploaded: HashMap<egui::TextureId, u64>,
    timer: Timer<()>,
    /// What the device last took to draw.
    pub device_ms: f64,
}

impl Compositor {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = gpu.shader("present", SOURCE);
        let constants = [("SURFACE_ENCODES", f64::from(u8::from(format.is_srgb())))];
        let pipeline = |entry_point| {
            gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some("present"),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some("cover"),
                    compilation_options: Default::default(),
                    buffers: &[],
                },
                primitive: Default::default(),
                depth_stencil: None,
                multisample: Default::default(),
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: Some(entry_point),
                    compilation_options: wgpu::PipelineCompilationOptions {
                        constants: &constants,
                        ..Default::default()
                    },
                    targets: &[Some(format.into())],
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        let pipelines = ["copy", "enlarge"].map(pipeline);
        let bilinear = gpu.bilinear_sampler();
        let egui = egui_wgpu::Renderer::new(
            &gpu.device,
            format,
            egui_wgpu::RendererOptions { dithering: false, ..Default::default() },
        );
        Self {
            gpu: gpu.clone(),
            pipelines,
            bilinear,
            bound: None,
            egui,
            uploaded: HashMap::new(),
            timer: Timer::occasional(gpu),
            device_ms: 0.0,
        }
    }

    /// With no picture yet, the overlay stands on black.
    pub fn draw(&mut self, target: &wgpu::TextureView, picture: Option<&wgpu::TextureView>, overlay: &Overlay) {
        while let Some((elapsed, ())) = self.timer.finished() {
            self.device_ms = elapsed;
        }
        self.upload_textures(overlay);
        let gpu = &self.gpu;
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: size_of_view(target),
            pixels_per_point: overlay.pixels_per_point,
        };
        let mut encoder = self.timer.begin("present");
        if !overlay.primitives.is_empty() {
            self.egui.update_buffers(&gpu.device, &gpu.queue, &mut encoder, &overlay.primitives, &screen);
        }
        let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
        let attachments =
            [Some(wgpu::RenderPassColorAttachment { view: target, depth_slice: None, resolve_target: None, ops })];
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some("present"),
            color_attachments: &attachments,
            ..Default::default()
        };
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        if let Some(picture) = picture {
            let route = usize::from(size_of_view(picture) != size_of_view(target));
            let pipeline = &self.pipelines[route];
            let resources =
                [(0, wgpu::BindingResource::TextureView(picture)), (1, wgpu::BindingResource::Sampler(&self.bilinear))];
            self.bound.take_if(|bound| (&bound.0, bound.1) != (picture, route));
            let bind = || (picture.clone(), route, gpu.bind("present", &pipeline.get_bind_group_layout(0), &resources));
            let (_, _, bindings) = self.bound.get_or_insert_with(bind);
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, &*bindings, &[]);
            pass.draw(0..3, 0..1);
        }
        self.egui.render(&mut pass, &overlay.primitives, &screen);
        drop(pass);
        self.timer.submit(None, encoder, ());
    }

    fn upload_textures(&mut self, overlay: &Overlay) {
        for (id, _) in self.uploaded.extract_if(|id, _| !overlay.textures.contains_key(id)) {
            self.egui.free_texture(&id);
        }
        for (&id, texture) in &overlay.textures {
            if self.uploaded.insert(id, texture.revision) != Some(texture.revision) {
                let whole = egui::epaint::ImageDelta::full(
                    egui::ImageData::Color(texture.image.clone()),
                    egui::TextureOptions::LINEAR,
                );
                self.egui.update_texture(&self.gpu.device, &self.gpu.queue, id, &whole);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use wgpu::{TextureFormat, TextureUsages};

    use super::*;
    use crate::gpu::{Readback, testing};

    #[test]
    fn the_shader_is_valid() {
        assert_eq!(testing::validate(SOURCE).entry_points.len(), 3);
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn srgb_plain_and_ten_bit_surfaces_show_the_same_colours() {
        let gpu = testing::open();
        let picture = gpu.texture(
            "picture",
            [256, 1],
            TextureFormat::Rgba8Unorm,
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        );
        let greys: Vec<u8> = (0..=255).flat_map(|level| [level, level, level, 255]).collect();
        gpu.queue.write_texture(
            picture.texture().as_image_copy(),
            &greys,
            Default::default(),
            picture.texture().size(),
        );
        for (format, top) in [
            (TextureFormat::Rgba8Unorm, 255),
            (TextureFormat::Rgba8UnormSrgb, 255),
            (TextureFormat::Rgb10a2Unorm, 1023),
        ] {
            let target =
                gpu.texture("target", [256, 1], format, TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC);
            Compositor::new(&gpu, format).draw(&target, Some(&picture), &Overlay::default());
            let mut levels = Vec::new();
            let red =
                |texel: &[u8; 4]| (f64::from(u32::from_le_bytes(*texel) & top) * 255.0 / f64::from(top)).round() as u8;
            let take = |_, row: &[u8]| levels.extend(row.as_chunks().0.iter().map(red));
            Readback::default().rows(&gpu, target.texture().as_image_copy(), target.texture().size(), take).unwrap();
            assert_eq!(levels, (0..=255).collect::<Vec<u8>>(), "{format:?}");
        }
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn an_enlarged_picture_has_no_corners() {
        let gpu = testing::open();
        let picture = gpu.texture(
            "picture",
            [8, 1],
            TextureFormat::Rgba8Unorm,
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        );
        let spike: Vec<u8> = [0, 0, 0, 255, 0, 0, 0, 0].into_iter().flat_map(|level| [level; 4]).collect();
        gpu.queue.write_texture(
            picture.texture().as_image_copy(),
            &spike,
            Default::default(),
            picture.texture().size(),
        );
        let target = gpu.texture(
            "target",
            [64, 8],
            TextureFormat::Rgba8Unorm,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        );
        Compositor::new(&gpu, TextureFormat::Rgba8Unorm).draw(&target, Some(&picture), &Overlay::default());
        let mut pixels = [0; 64 * 8];
        crate::render::download(&gpu, &mut Readback::default(), &target, &mut pixels).unwrap();
        let row: Vec<i32> = pixels[..64].iter().map(|pixel| (pixel & 255) as i32).collect();
        assert!((row[27] - 169).abs() <= 2 && (row[28] - 169).abs() <= 2, "the peak stays in its place: {row:?}");
        // A cubic B-spline bends by at most 2 * 255 / 8² a pixel; bilinear corners would reach 32.
        assert!(row.windows(3).all(|three| (three[0] - 2 * three[1] + three[2]).abs() <= 11), "{row:?}");
    }
}
