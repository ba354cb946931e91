//! The crate as another program calls it.

use image::RgbImage;
use noise::{Fbm, MultiFractal, NoiseFn, Perlin};
use noisedrift::{Error, Fields, Renderer, Scene, View, wgpu};
use wgpu::{TextureFormat as Format, TextureUsages as Usage};

use crate::sandbox::{Sandbox, largest_difference};

#[test]
fn fields_are_the_crates_values_in_any_part_of_the_canvas() {
    let scene = Scene::parse("\u{feff}speed = 2\r\n[[field]]\r\noctaves = 3").unwrap().with_seed(9);
    let view = View::new(300, 200).unwrap().part(100, 50, 200, 100).unwrap().part(7, 3, 65, 9).unwrap();
    let mut fields = Fields::default();
    assert_eq!(fields.row(0, 0), None);
    fields.compute(&scene, 5.0, view).unwrap();
    let fbm = Fbm::<Perlin>::new(9).set_octaves(3).set_frequency(2.0).set_lacunarity(2.0);
    for y in 0..9 {
        for (x, &value) in (0..).zip(fields.row(0, y).unwrap()) {
            let expected = fbm.get([(107.5 + f64::from(x)) / 200.0, (53.5 + f64::from(y)) / 200.0, 0.5]);
            assert!((f64::from(value) - expected).abs() < 1e-4, "{x}, {y}");
        }
    }
    assert_eq!((fields.row(0, 8).unwrap().len(), fields.row(0, 9), fields.row(usize::MAX, 0)), (65, None, None));
}

#[test]
fn bad_arguments_are_errors_of_their_own_kind() {
    let (scene, view) = (Scene::built_in("FLAT").unwrap(), View::new(4, 4).unwrap());
    assert!(matches!(Scene::built_in("inc"), Err(Error::UnknownScene(said)) if said.contains("`ink`")));
    assert!(matches!(scene.clone().with_palette("Cargo.toml"), Err(Error::InvalidPalette(_))));
    // That file exists, and must not be read.
    for text in ["", "\0", "look = 'docs/examples/ripples.wgsl'\n[[field]]"] {
        assert!(matches!(Scene::parse(text), Err(Error::InvalidScene(_))), "{text}");
    }
    for refused in [
        View::new(0, 1),
        View::new(1, 16385),
        view.part(0, 0, 0, 1),
        view.part(u32::MAX, 0, 2, 1),
        view.part(0, 1, 1, u32::MAX),
    ] {
        assert!(matches!(refused, Err(Error::InvalidView(_))), "{refused:?}");
    }
    for time in [f64::NAN, f64::NEG_INFINITY, 1e300] {
        assert!(matches!(Fields::default().compute(&scene, time, view), Err(Error::InvalidTime(_))));
    }
}

#[test]
fn every_built_in_scene_is_finite_at_the_limits_of_time_and_size() {
    let mut fields = Fields::default();
    for scene in Scene::built_in_names().map(|name| Scene::built_in(name).unwrap().with_seed(u32::MAX)) {
        for (time, width, height) in [(3.2e9, 16384, 1), (-3.2e9, 1, 16384), (0.0, 1, 1)] {
            fields.compute(&scene, time, View::new(width, height).unwrap()).unwrap();
            assert!(fields.row(scene.field_count() - 1, height - 1).unwrap().iter().all(|value| value.is_finite()));
        }
    }
}

/// With wgpu's own error handler, which panics.
struct Caller {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Caller {
    fn new(required_limits: wgpu::Limits) -> Self {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::PRIMARY,
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
        Self { device, queue }
    }

    fn texture(&self, [width, height, depth_or_array_layers]: [u32; 3], format: Format, usage: Usage) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | Usage::COPY_SRC,
            view_formats: &[],
        })
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// Of a texture 64 texels wide.
    fn read(&self, texture: &wgpu::Texture) -> Vec<[u8; 4]> {
        let size = u64::from(256 * texture.height() * texture.depth_or_array_layers());
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(256), rows_per_image: Some(texture.height()) };
        let mut encoder = self.encoder();
        encoder.copy_texture_to_buffer(
            texture.as_image_copy(),
            wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
            texture.size(),
        );
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
        self.queue.submit([encoder.finish()]);
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().as_chunks().0.to_vec()
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn several_frames_in_one_encoder_are_the_programs_pictures_and_the_cpus_fields() {
    let (caller, sandbox) = (Caller::new(wgpu::Limits::downlevel_defaults()), Sandbox::new());
    let (mut renderer, view) =
        (Renderer::new(&caller.device).unwrap(), View::new(128, 72).unwrap().part(64, 36, 64, 36).unwrap());
    let frames =
        [("flow", 3.0, Format::Rgba8Unorm), ("flow", 40.0, Format::Rgba8Unorm), ("ink", 3.0, Format::Rgba8UnormSrgb)];
    let targets = frames.map(|(_, _, format)| caller.texture([64, 36, 1], format, Usage::RENDER_ATTACHMENT));
    let (warp, layers) =
        (Scene::built_in("warp").unwrap(), caller.texture([64, 36, 3], Format::R32Float, Usage::COPY_DST));
    // What goes into an encoder that is then dropped is missed by no later frame.
    for is_submitted in [false, true] {
        let mut encoder = caller.encoder();
        renderer.draw_fields(&mut encoder, &warp, 7.0, view, &layers).unwrap();
        for ((name, time, _), target) in frames.iter().zip(&targets) {
            renderer.draw(&mut encoder, &Scene::built_in(name).unwrap(), *time, view, target).unwrap();
        }
        caller.queue.submit(is_submitted.then(|| encoder.finish()));
    }

    for ((name, time, _), target) in frames.iter().zip(&targets) {
        sandbox.succeed(&format!("render --scene {name} --time {time} --size 128x72 --backend wgpu -o whole.png"));
        let expected = image::imageops::crop_imm(&sandbox.picture("whole.png"), 64, 36, 64, 36).to_image();
        let drawn =
            RgbImage::from_raw(64, 36, caller.read(target).iter().flat_map(|texel| &texel[..3]).copied().collect());
        assert!(largest_difference(&drawn.unwrap(), &expected) <= 2, "{name} at {time}");
    }
    let mut fields = Fields::default();
    fields.compute(&warp, 7.0, view).unwrap();
    let expected: Vec<f32> =
        (0..3 * 36).flat_map(|row| fields.row(row / 36, row as u32 % 36).unwrap()).copied().collect();
    assert!(
        caller
            .read(&layers)
            .into_iter()
            .zip(expected)
            .all(|(bytes, value)| (f32::from_le_bytes(bytes) - value).abs() < 1e-4)
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_renderer_refuses_what_wgpu_would_panic_on() {
    let without_compute = Caller::new(wgpu::Limits::downlevel_webgl2_defaults());
    assert!(matches!(Renderer::new(&without_compute.device), Err(Error::UnsupportedDevice(_))));

    let caller = Caller::new(wgpu::Limits::downlevel_defaults());
    let (mut renderer, mut encoder) = (Renderer::new(&caller.device).unwrap(), caller.encoder());
    let (scene, view) = (Scene::built_in("warp").unwrap(), View::new(8, 8).unwrap());
    for (size, format, usage) in [
        ([8, 8, 1], Format::Rgba8Unorm, Usage::COPY_DST),
        ([8, 8, 3], Format::Rgba8Unorm, Usage::RENDER_ATTACHMENT | Usage::COPY_DST),
        ([8, 8, 1], Format::Depth32Float, Usage::RENDER_ATTACHMENT),
        ([8, 8, 2], Format::R32Float, Usage::COPY_DST),
        ([8, 9, 3], Format::R32Float, Usage::COPY_DST),
    ] {
        let target = caller.texture(size, format, usage);
        for outcome in [
            renderer.draw(&mut encoder, &scene, 0.0, view, &target),
            renderer.draw_fields(&mut encoder, &scene, 0.0, view, &target),
        ] {
            assert!(matches!(outcome, Err(Error::InvalidTarget(_))), "{size:?}, {format:?}: {outcome:?}");
        }
    }
    let target = caller.texture([16, 16, 1], Format::Rgba16Float, Usage::RENDER_ATTACHMENT);
    let mut draw = |scene: &Scene, time, view| renderer.draw(&mut encoder, scene, time, view, &target);
    let broken = Scene::parse_with("look = 'a.wgsl'\n[[field]]", |_| Some("fn look(".into())).unwrap();
    assert!(matches!(draw(&broken, 0.0, view), Err(Error::InvalidLook(said)) if said.starts_with("a.wgsl")));
    assert!(matches!(draw(&scene, f64::NAN, view), Err(Error::InvalidTime(_))));
    assert!(matches!(draw(&scene, 0.0, View::new(16384, 1).unwrap()), Err(Error::TooLarge(_))));
    assert_eq!(draw(&scene, 0.0, view), Ok(()));
    caller.queue.submit([encoder.finish()]);
}
