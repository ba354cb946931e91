use super::*;
use crate::field::Fields;
use crate::gpu::{Gpu, Readback, Uploader, testing};
use crate::scene::Scene;
use crate::timing::Timing;

fn frame(scene: &str, view: View) -> Frame {
    Frame::new(Scene::from_toml(scene).unwrap().into(), 7.0, view)
}

fn in_software(frame: &Frame, fields: &Fields) -> Pixels {
    let mut painter = SoftwarePainter::default();
    painter.paint(frame, fields);
    painter.picture().unwrap().clone()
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
    let mut painter = Painter::new(gpu);
    painter.paint(frame, &uploader.texture).unwrap();
    let mut pixels = Pixels::default();
    pixels.resize(frame.view.size);
    download(gpu, &mut Readback::default(), painter.picture().unwrap(), &mut pixels.values).unwrap();
    pixels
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
fn the_twin_keeps_pure_ends_and_blends_in_oklab() {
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
        let light =
            crate::scene::colour::oklab_to_linear(frame.scene.palette.at(0.5 + 0.5 * f64::from(fields.row(0, 0)[x])));
        let exact = 255.0 * crate::scene::colour::encode_srgb(light[2]);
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
fn the_shaders_plain_look_matches_its_twin() {
    let gpu = testing::open();
    for palette in ["'lagoon'", "['red', 'lime', 'blue', 'white']", "['#16171A', '#26282B']", "['teal']"] {
        let view = View { origin: [31, 5], size: [1001, 37], ..View::whole([1100, 64]) };
        let frame = frame(&format!("palette = {palette}\n[[field]]"), view);
        let fields = ramp(&frame);
        let (largest, share) = on_device(&gpu, &frame, &fields).difference(&in_software(&frame, &fields));
        assert!(largest <= 1 && share < 0.03, "{palette}: off by {largest}, in {share} of the channels");
    }
}
