//! `idle`, `wallpaper` and `install`, on real desktops.

mod desk;
mod desktop_settings;
mod gnome;
mod idle;
mod install;
mod login;
mod plasma;
mod services;
mod session;
mod still;
mod wallpaper;
mod x11_wallpaper;

use image::RgbImage;
use login::Login;
use session::Session;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// How much of the screen has that colour.
fn share(shot: &RgbImage, colour: [u8; 3]) -> f64 {
    let is_near =
        |pixel: &&image::Rgb<u8>| pixel.0.iter().zip(colour).all(|(found, wanted)| found.abs_diff(wanted) <= 2);
    shot.pixels().filter(is_near).count() as f64 / shot.pixels().len() as f64
}
