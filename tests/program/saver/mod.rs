//! The screensaver, against the real programs that host one.

mod hack;
mod install;
pub mod power;
pub mod wayland;
mod wine;
mod x11;

use std::path::PathBuf;
use std::process::Command;

use image::{GenericImageView, RgbImage};

use crate::process::{copy_of_program, unprivileged};
use crate::sandbox::{Sandbox, largest_difference};

/// Still and smooth, so that it looks the same at any moment and at any of the governor's resolutions.
const STILL: &str = "palette = ['#803010', '#f0e070']\nfield = [{speed = 0, octaves = 1}]";

/// With settings that choose the still scene.
fn still_sandbox(sandbox: Sandbox) -> Sandbox {
    sandbox.write("noisedrift/scenes/still.toml", STILL);
    sandbox.write("noisedrift/config.toml", "version = 1\nscene = 'still'\nsaver_shuffle = false\n");
    sandbox
}

fn still_picture(sandbox: &Sandbox, width: u32, height: u32) -> RgbImage {
    sandbox.write("expected.toml", STILL);
    sandbox.succeed(&format!("render --scene expected.toml --size {width}x{height} -o expected.png"));
    sandbox.picture("expected.png")
}

fn part(picture: &RgbImage, [x, y, width, height]: [u32; 4]) -> RgbImage {
    if x + width <= picture.width() && y + height <= picture.height() {
        picture.view(x, y, width, height).to_image()
    } else {
        RgbImage::new(1, 1)
    }
}

/// The allowance is for the dither of a picture that the governor has made smaller.
fn is_like(picture: &RgbImage, expected: &RgbImage) -> bool {
    picture.dimensions() == expected.dimensions() && largest_difference(picture, expected) <= 8
}

fn is_black(picture: &RgbImage) -> bool {
    picture.width() > 1 && picture.iter().all(|&level| level == 0)
}
