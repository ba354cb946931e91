use super::plain::PlainPainter;
use super::*;
use crate::backend::Computed;
use crate::field::Fields;
use crate::frame::{Frame, View};
use crate::gpu::{Gpu, Readback, Uploader};
use crate::render::{Finisher, Mix, Objects, Painted};
use crate::scene::{Scene, colour};
use crate::timing::Timing;

/// As the CPU finishes it, at its own size.
pub fn finished(gpu: Option<&Gpu>, mix: Mix<Picture>) -> Pixels {
    finished_in_memory(gpu, mix, mix.picture.size())
}

fn finished_in_memory(gpu: Option<&Gpu>, mix: Mix<Picture>, size: [u32; 2]) -> Pixels {
    let mut pixels = Pixels::default();
    pixels.resize(size);
    MemoryFinisher::default().finish(gpu, mix, &mut pixels.values, size, [0; 2]).unwrap();
    pixels
}

fn finish_into(gpu: &Gpu, mix: Mix<Painted>, size: [u32; 2], format: wgpu::TextureFormat) -> Readback {
    let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC;
    let (target, mut readback) = (gpu.device.texture("target", size, format, usage), Readback::default());
    gpu.record(|encoder| {
        drop(Finisher::new(&gpu.device, format).record(encoder, Some(mix), &target, [0; 2], Default::default()))
    });
    readback.record_whole(gpu, &target);
    readback
}

/// As a screen's surface gets it, at its own size.
pub fn finished_by_shader(gpu: &Gpu, mix: Mix<Picture>) -> Pixels {
    let mut pixels = Pixels::default();
    pixels.resize(mix.picture.size());
    let readback =
        finish_into(gpu, mix.filter_map(Picture::texture).unwrap(), pixels.size, wgpu::TextureFormat::Rgba8Unorm);
    read_pixels(gpu, &readback, &mut pixels.values).unwrap();
    pixels
}

/// The first channel of each texel, as a level from 0 to 255.
fn finished_on_device(gpu: &Gpu, mix: Mix<&Light>, size: [u32; 2], format: wgpu::TextureFormat) -> Pixels {
    let upload = |light: &Light| {
        let mut collage = Collage::new(Some(gpu));
        collage.put(View::whole(light.size), Picture::Light(light));
        collage.picture()?.texture().map(|painted| (painted.texture.clone(), painted.framing))
    };
    let textures = mix.filter_map(upload).unwrap();
    let leaving = textures.leaving.as_ref().map(|(picture, share)| (picture, *share));
    let mix = Mix { picture: &textures.picture, leaving };
    let mix = mix.filter_map(|(texture, framing)| Some(Painted { texture, framing: *framing })).unwrap();
    let readback = finish_into(gpu, mix, size, format);
    let top = if format == wgpu::TextureFormat::Rgb10a2Unorm { 1023 } else { 255 };
    let grey = |texel: &[u8; 4]| {
        Pixels::pack([(f64::from(u32::from_le_bytes(*texel) & top) * 255.0 / f64::from(top)).round() as u8; 3])
    };
    let mut values = Vec::new();
    readback.rows(gpu, |_, row| values.extend(row.as_chunks().0.iter().map(grey))).unwrap();
    Pixels { size, values }
}

/// Greys at these sRGB levels, in each of `rows` rows.
fn greys(levels: &[f64], rows: u32) -> Light {
    let row: Vec<_> = levels.iter().map(|level| Light::texel([colour::decode_srgb(level / 255.0); 3])).collect();
    Light { size: [levels.len() as u32, rows], values: row.repeat(rows as usize) }
}

fn frame(scene: &str, view: View) -> Frame {
    Frame::new(Scene::from_toml(scene).unwrap().into(), 7.0, view)
}

fn in_software(frame: &Frame, fields: &Fields) -> Pixels {
    let mut painter = PlainPainter::default();
    painter.paint(frame, fields, Form::Finished);
    finished(None, Mix::of(painter.picture().unwrap()))
}

fn on_device(gpu: &Gpu, frame: &Frame, fields: &Fields) -> Pixels {
    let mut uploader = Uploader::new(gpu, fields.shape).unwrap();
    let mut staging = uploader.staging().unwrap();
    staging
        .fill(|out| {
            out.copy_from_slice(fields.values());
            Ok(())
        })
        .unwrap();
    uploader.upload(staging, Timing::default());
    let mut colour_stage = ColourStage::new(Some(gpu));
    colour_stage.paint(frame, Computed::Texture(gpu, &uploader.texture), Form::Finished).unwrap();
    finished(Some(gpu), Mix::of(colour_stage.picture().unwrap()))
}

/// From below -1 at the left to above 1 at the right.
fn ramp(frame: &Frame) -> Fields {
    let mut fields = Fields::new(frame.job.shape()).unwrap();
    let shape = fields.shape;
    for (index, value) in fields.values_mut().iter_mut().enumerate() {
        *value = 2.2 * (index % shape.pitch()) as f32 / (shape.width - 1) as f32 - 1.1;
    }
    fields
}

impl Pixels {
    /// The largest difference in any channel, and the share of channels that differ.
    pub fn difference(&self, other: &Self) -> (u8, f64) {
        assert_eq!(self.size, other.size);
        let channels = |pixels: &Pixels| pixels.values.iter().copied().flat_map(Pixels::unpack).collect::<Vec<_>>();
        let gaps: Vec<u8> = channels(self).into_iter().zip(channels(other)).map(|(a, b)| a.abs_diff(b)).collect();
        (*gaps.iter().max().unwrap(), gaps.iter().filter(|&&gap| gap > 0).count() as f64 / gaps.len() as f64)
    }
}

#[test]
fn the_cpus_plain_look_keeps_pure_ends_and_blends_in_oklab() {
    let frame = frame("palette = ['black', 'white']\n[[field]]", View::whole([101, 400]));
    let pixels = in_software(&frame, &ramp(&frame));
    let column = |x: usize| pixels.values.iter().skip(x).step_by(101).copied();
    assert!(column(0).all(|pixel| pixel == 0) && column(100).all(|pixel| pixel == 0xff_ffff));
    // Half the lightness is an eighth of the light, which sRGB encodes as 99.09.
    let middle = column(50).map(|pixel| f64::from(pixel & 255)).sum::<f64>() / 400.0;
    assert!((middle - 99.09).abs() < 0.1, "{middle}");
}

#[test]
fn a_dark_ramp_across_4k_has_no_bands() {
    let frame = frame("palette = ['#16171A', '#26282B']\n[[field]]", View::whole([3840, 1024]));
    let fields = ramp(&frame);
    let pixels = in_software(&frame, &fields);
    for x in (0..3840).step_by(7) {
        let light = colour::oklab_to_linear(frame.scene.palette.at(0.5 + 0.5 * f64::from(fields.row(0, 0)[x])));
        let exact = 255.0 * colour::encode_srgb(light[2]);
        let errors: Vec<f64> =
            pixels.values.iter().skip(x).step_by(3840).map(|pixel| f64::from(pixel & 255) - exact).collect();
        let (mean, power) =
            (errors.iter().sum::<f64>() / 1024.0, errors.iter().map(|error| error * error).sum::<f64>() / 1024.0);
        // Rounding alone is off by up to 0.5, and rectangular dither's power falls to 0 in bands.
        assert!(mean.abs() < 0.07 && (power - 0.25).abs() < 0.05, "column {x}: mean {mean}, power {power}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_plain_look_is_the_same_on_the_device_and_the_cpu() {
    let gpu = Gpu::for_tests();
    for palette in ["'lagoon'", "['red', 'lime', 'blue', 'white']", "['#16171A', '#26282B']", "['teal']"] {
        let view = View { origin: [31, 5], size: [1001, 37], ..View::whole([1100, 64]) };
        let frame = frame(&format!("palette = {palette}\n[[field]]"), view);
        let fields = ramp(&frame);
        let (largest, share) = on_device(&gpu, &frame, &fields).difference(&in_software(&frame, &fields));
        assert!(largest <= 1 && share < 0.03, "{palette}: off by {largest}, in {share} of the channels");
    }
}

#[test]
fn light_that_is_finished_later_is_the_picture_that_was_finished_at_once() {
    let frame = frame("palette = 'spectrum'\nbrightness = 0.7\n[[field]]", View::whole([1001, 37]));
    let (fields, mut painter) = (ramp(&frame), PlainPainter::default());
    painter.paint(&frame, &fields, Form::Light);
    let (largest, share) =
        finished(None, Mix::of(painter.picture().unwrap())).difference(&in_software(&frame, &fields));
    assert!(largest <= 1 && share < 0.03, "off by {largest}, in {share} of the channels");
}

/// A second rounding would add to the error's power, and dither that was enlarged would be
/// alike from one pixel to the next.
fn is_dithered_once_at_the_screens_pixels(finish: impl Fn(Mix<&Light>, [u32; 2]) -> Pixels) {
    let (dark, bright) = (greys(&[20.3; 64], 64), greys(&[200.0; 64], 64));
    let faded = 0.75 * colour::decode_srgb(20.3 / 255.0) + 0.25 * colour::decode_srgb(200.0 / 255.0);
    for (leaving, exact) in [(None, 20.3), (Some((&bright, 0.25)), 255.0 * colour::encode_srgb(faded))] {
        for side in [64, 256] {
            let pixels = finish(Mix { picture: &dark, leaving }, [side; 2]);
            let errors: Vec<f64> = pixels.values.iter().map(|pixel| f64::from(pixel & 255) - exact).collect();
            let mean = |values: &mut dyn Iterator<Item = f64>| values.sum::<f64>() / errors.len() as f64;
            let (bias, power) =
                (mean(&mut errors.iter().copied()), mean(&mut errors.iter().map(|error| error * error)));
            let likeness = mean(&mut errors.windows(2).map(|pair| pair[0] * pair[1]));
            assert!(
                bias.abs() < 0.07 && (power - 0.25).abs() < 0.03 && likeness.abs() < 0.02,
                "{exact} at {side}: {bias}, {power}, {likeness}"
            );
        }
    }
}

#[test]
fn a_governed_or_fading_picture_is_dithered_once_by_the_cpu() {
    is_dithered_once_at_the_screens_pixels(|mix, size| {
        finished_in_memory(None, mix.filter_map(|light| Some(Picture::Light(light))).unwrap(), size)
    });
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_governed_or_fading_picture_is_dithered_once_by_the_device() {
    let gpu = Gpu::for_tests();
    is_dithered_once_at_the_screens_pixels(|mix, size| {
        finished_on_device(&gpu, mix, size, wgpu::TextureFormat::Rgba8Unorm)
    });
}

#[test]
fn the_cpu_blends_each_channel_in_both_directions() {
    let picture = Pixels { size: [2, 2], values: vec![0x00_00ff, 0xc8_00ff, 0x00_64ff, 0xc8_64ff] };
    let expected = [0, 25, 75, 100].map(|green| [0, 50, 150, 200].map(|red| Pixels::pack([red, green, 255])));
    let enlarged = finished_in_memory(None, Mix::of(Picture::Finished(&picture)), [4, 4]);
    assert!(enlarged.difference(&Pixels { size: [4, 4], values: expected.concat() }).0 <= 1, "{enlarged:x?}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_screen_format_shows_what_the_cpu_does() {
    let (gpu, light) = (Gpu::for_tests(), greys(&(0..=255).map(f64::from).collect::<Vec<_>>(), 8));
    let expected = finished(None, Mix::of(Picture::Light(&light)));
    for format in Finisher::SCREEN_FORMATS {
        let (largest, share) = finished_on_device(&gpu, Mix::of(&light), light.size, format).difference(&expected);
        assert!(largest <= 1 && share < 0.005, "{format:?}: off by {largest} in {share} of the channels");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn an_enlarged_picture_has_no_corners() {
    let spike = greys(&[0.0, 0.0, 0.0, 255.0, 0.0, 0.0, 0.0, 0.0], 1);
    let pixels = finished_on_device(&Gpu::for_tests(), Mix::of(&spike), [64, 256], wgpu::TextureFormat::Rgba8Unorm);
    let light = |pixel: &u32| 255.0 * colour::decode_srgb(f64::from(pixel & 255) / 255.0);
    let row: Vec<f64> =
        (0..64).map(|x| pixels.values.iter().skip(x).step_by(64).map(light).sum::<f64>() / 256.0).collect();
    assert!((row[27] - 169.0).abs() <= 2.0 && (row[28] - 169.0).abs() <= 2.0, "the peak stays in its place: {row:?}");
    // A cubic B-spline bends by at most 2 * 255 / 8² a pixel; bilinear corners would reach 32.
    assert!(row.windows(3).all(|three| (three[0] - 2.0 * three[1] + three[2]).abs() <= 11.0), "{row:?}");
}
