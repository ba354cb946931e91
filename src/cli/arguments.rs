//! The flags. Scripts depend on their names, so flags may be added but never renamed.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand};

use super::values::{self, BackendChoice};
use crate::backend::CudaRoute;
use crate::field::simd::InstructionSet;
use crate::frame::Detail;
use crate::present::Route;
use crate::render::Kernel;
use crate::scene::{MAX_SECONDS, SPEED, ZOOM};
use crate::settings::{Hour, keys};

/// Animated Perlin noise on CUDA, wgpu and SIMD. With no command, opens a window.
#[derive(Parser)]
#[command(name = "noisedrift", version, args_override_self = true)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Open the window with the app: its scenes and settings
    #[arg(long)]
    pub settings: bool,
    /// Print every command, and the flags that they share
    #[arg(long)]
    pub help_all: bool,
    #[command(flatten)]
    pub common: CommonArguments,
    #[command(flatten)]
    pub window: WindowArguments,
}

/// What `--help` prints: the few things that most people want.
pub const SHORT_HELP: &str = include_str!("../../assets/help.txt");

/// The parser. Every command accepts the common flags, but the help of some commands hides those that they ignore.
pub fn command() -> clap::Command {
    let all = Arguments::command();
    let quiet: [(&str, &[&str]); 6] = [
        ("install", &[]),
        ("uninstall", &[]),
        ("set", &["config"]),
        ("scenes", &["config"]),
        ("new", &["config"]),
        ("doctor", &["config", "adapter", "cuda_route"]),
    ];
    all.clone().mut_subcommands(|subcommand| {
        let Some((_, offered)) = quiet.iter().find(|(name, _)| *name == subcommand.get_name()) else {
            return subcommand;
        };
        let common = all.get_arguments().filter(|flag| flag.is_global_set());
        subcommand.args(common.map(|flag| flag.clone().hide(!offered.contains(&flag.get_id().as_str()))))
    })
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a picture, an animation or the raw fields; needs no display
    Render(RenderArguments),
    /// Time the back ends; needs no display
    Bench(BenchArguments),
    /// Give a talk that explains the noise and compares the back ends
    Demo(DemoArguments),
    /// Check this machine, before a talk or for a bug report
    Doctor,
    /// Draw many frames off screen, and report memory, open files, frame times and errors as JSON
    Soak {
        #[arg(long, value_name = "N", default_value = "100000", allow_negative_numbers = true, value_parser = values::whole_number::<u64>(1..=1_000_000_000))]
        frames: u64,
    },
    /// List the built-in scenes and your own
    Scenes,
    /// Write a scene and a commented look to start from
    New(NewArguments),
    /// Run as a screensaver: over every monitor, or in a host's window
    Saver(SaverArguments),
    /// Stay in the background, and run the screensaver whenever you are away
    Idle(IdleArguments),
    /// Run as the wallpaper
    Wallpaper(WallpaperArguments),
    /// Pause the running wallpaper
    Pause,
    /// Resume the paused wallpaper
    Resume,
    /// Move the running wallpaper on to its next scene
    Next,
    /// Show one setting, or check and save it; running programs apply it at once
    Set(SetArguments),
    /// Set up the screensaver, or the wallpaper, for this user and desktop
    Install {
        #[command(flatten)]
        arguments: InstallArguments,
        /// Set up the wallpaper and show it on the lock screen too; this does not change when the screen locks
        #[arg(long)]
        lock_screen: bool,
    },
    /// Undo `install`
    Uninstall {
        #[command(flatten)]
        arguments: InstallArguments,
        /// Only restore the lock screen's earlier picture; the wallpaper stays
        #[arg(long, conflicts_with = "wallpaper")]
        lock_screen: bool,
    },
    /// Print the manual page, XScreenSaver's settings page or a shell's completions, for packages
    #[command(hide = true)]
    Generate {
        #[arg(value_parser = ["man", "xscreensaver", "bash", "zsh", "fish"])]
        what: String,
    },
}

#[derive(Args)]
pub struct CommonArguments {
    /// A scene's name or file, a .wgsl look, or a .png or a link that noisedrift made
    #[arg(long, global = true, value_name = "NAME|FILE", allow_hyphen_values = true, value_parser = values::scene())]
    pub scene: Option<PathBuf>,
    /// auto, cuda, wgpu, cpu or reference; `bench`, `demo` and `soak` take a comma list
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',', value_parser = values::backend)]
    pub backend: Vec<BackendChoice>,
    /// In pixels, such as 1920x1080 or 4k
    #[arg(long, global = true, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// The scene's time at the start
    #[arg(long, global = true, value_name = "SECONDS", default_value = "0", allow_negative_numbers = true, value_parser = values::number(-MAX_SECONDS..=MAX_SECONDS))]
    pub time: f64,
    /// Replaces the scene's seed
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = values::whole_number::<u32>(0..=u32::MAX))]
    pub seed: Option<u32>,
    /// Replaces the scene's palette: a name, a file or a list of colours
    #[arg(long, global = true, value_name = "TEXT|FILE", allow_hyphen_values = true)]
    pub palette: Option<OsString>,
    /// The time of day in an outdoor scene: 0 to 24, with sunrise at 6 and sunset at 18, or now for the real sun and
    /// moon [default: now for the screensaver and the wallpaper, and otherwise the scene's own]
    #[arg(long, global = true, value_name = "H|now", allow_negative_numbers = true, value_parser = values::hour)]
    pub hour: Option<Hour>,
    /// Sets one of the look's parameters; may be given again
    #[arg(long, global = true, value_name = "NAME=VALUE", value_parser = values::param)]
    pub param: Vec<(String, String)>,
    /// Replaces the scene's zoom: 0.5 to 2.5
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = values::number(ZOOM))]
    pub zoom: Option<f64>,
    /// Replaces the scene's speed: 0 to 4
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = values::number(SPEED))]
    pub speed: Option<f64>,
    /// Keeps light above white: on an HDR display, in EXR, and as 10-bit PQ video
    #[arg(long, global = true)]
    pub hdr: bool,
    /// Moves with what the computer is playing; for `render`, with this file, which becomes the video's track
    #[arg(long, global = true, value_name = "FILE", value_parser = values::path())]
    pub sound: Option<Option<PathBuf>>,
    /// The frame rate, or its upper limit on a screen; it may be a fraction like 30000/1001 [default: 60, or 25 for
    /// a GIF]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = values::fps)]
    pub fps: Option<f64>,
    /// How long a window stays open, an animation lasts, or `bench` spends on each row
    #[arg(long, global = true, value_name = "SECONDS", allow_negative_numbers = true, value_parser = values::duration)]
    pub duration: Option<Duration>,
    /// Threads for work on the CPU [default: one a core]
    #[arg(long, global = true, value_name = "N", allow_negative_numbers = true, value_parser = values::whole_number::<u16>(1..=1024))]
    pub threads: Option<u16>,
    /// The settings file; your scenes are in `scenes` beside it
    #[arg(long, global = true, value_name = "FILE", allow_hyphen_values = true, value_parser = values::path())]
    pub config: Option<PathBuf>,
    /// The graphics adapter, by any part of its name as `doctor` lists it
    #[arg(long, global = true, value_name = "TEXT")]
    pub adapter: Option<String>,
    /// The kernel of cuda and wgpu: folded or textbook
    #[arg(long, global = true, value_name = "NAME", default_value = "folded", value_parser = values::kernel)]
    pub kernel: Kernel,
    /// auto draws the same picture from fewer samples; keyframes draws a few frames a second and
    /// interpolates the rest; full computes every pixel [default: keyframes for the screensaver and the wallpaper,
    /// auto in a window until a back end is picked, and otherwise full]
    #[arg(long, global = true, value_name = "NAME", value_parser = values::detail)]
    pub detail: Option<Detail>,
    /// The instruction set of cpu, such as avx2 or portable [default: the widest]
    #[arg(long, global = true, value_name = "NAME", value_parser = values::instruction_set)]
    pub simd: Option<InstructionSet>,
    /// How cuda's fields reach the look: inline, shared or copied [default: the first that works]
    #[arg(long, global = true, value_name = "ROUTE", value_parser = values::cuda_route)]
    pub cuda_route: Option<CudaRoute>,
}

#[derive(Args, Clone, Default, PartialEq)]
#[command(next_help_heading = "Window")]
pub struct WindowArguments {
    /// Start in full screen
    #[arg(long)]
    pub fullscreen: bool,
    /// The monitor to open on: its name or number, as `doctor` lists them
    #[arg(long, value_name = "NAME|N")]
    pub monitor: Option<String>,
    /// Shuffle these scenes, each time with a fresh seed [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', num_args = 0..=1, default_missing_value = "all", value_parser = values::scene())]
    pub playlist: Option<Vec<PathBuf>>,
    /// How long the playlist stays on each scene [default: 180]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true, value_parser = values::number(keys::DWELL.range()))]
    pub dwell: Option<f64>,
    /// Write frame statistics as JSON at exit
    #[arg(long, value_name = "FILE", allow_hyphen_values = true, value_parser = values::path())]
    pub stats: Option<PathBuf>,
    /// How frames reach the screen: surface, offscreen or cpu [default: the best that works]
    #[arg(long, value_name = "ROUTE", value_parser = values::route)]
    pub present: Option<Route>,
    /// Destroy each graphics device after this long, to rehearse losing one
    #[arg(long, hide = true, value_name = "SECONDS", value_parser = values::duration)]
    pub lose_device: Option<Duration>,
}

#[derive(Args)]
pub struct DemoArguments {
    /// Play this talk file instead of the built-in talk
    #[arg(long, value_name = "FILE", allow_hyphen_values = true, value_parser = values::path())]
    pub talk: Option<PathBuf>,
    /// Show only the race
    #[arg(long, conflicts_with = "talk")]
    pub race: bool,
    /// Advance on a timer, in a loop
    #[arg(long)]
    pub auto: bool,
    /// Save the measurements in a new file, for a day with no GPU
    #[arg(long, value_name = "FILE", allow_hyphen_values = true, value_parser = values::path(), conflicts_with = "race")]
    pub record: Option<PathBuf>,
    /// Show the measurements in this file, labelled as recorded
    #[arg(long, value_name = "FILE", allow_hyphen_values = true, value_parser = values::path())]
    #[arg(conflicts_with_all = ["race", "record"])]
    pub recorded: Option<PathBuf>,
    /// Print the built-in talk file, to start your own from
    #[arg(long)]
    pub print_talk: bool,
    #[command(flatten)]
    pub window: WindowArguments,
}

#[derive(Args)]
pub struct WallpaperArguments {
    /// How the monitors share the picture: span, each, clone or primary [default: span]
    #[arg(long, value_name = "MODE", value_parser = values::monitors)]
    pub monitors: Option<&'static str>,
    /// The highest frame rate on battery [default: 30, or 15 for the wallpaper]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = values::fps)]
    pub battery_fps: Option<f64>,
    #[command(flatten)]
    pub window: WindowArguments,
}

#[derive(Args)]
pub struct IdleArguments {
    /// How long you must be away, such as 90s or 5m; a bare number is minutes [default: well before the desktop
    /// blanks, and at most 5m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true, value_parser = values::after)]
    pub after: Option<Duration>,
    #[command(flatten)]
    pub saver: SaverArguments,
}

#[derive(Args)]
pub struct NewArguments {
    /// A name, to put it among your scenes; or a path, such as ./mine.toml
    #[arg(value_parser = values::path())]
    pub name: PathBuf,
    /// Start from a copy of this scene and its look
    #[arg(long, value_name = "SCENE", value_parser = values::scene())]
    pub from: Option<PathBuf>,
}

#[derive(Args)]
pub struct SetArguments {
    /// A key of the settings file, such as scene or dark.palette
    pub key: String,
    /// The new value; without one, the current value and its source are printed
    #[arg(allow_hyphen_values = true)]
    pub value: Option<String>,
    /// Remove the key instead
    #[arg(long, conflicts_with = "value")]
    pub unset: bool,
}

#[derive(Args)]
pub struct SaverArguments {
    /// Fade to black after this long; 0 is never
    #[arg(long, value_name = "MINUTES", allow_negative_numbers = true, value_parser = values::number(keys::SAVER_BLACK_AFTER.range()))]
    pub black_after: Option<f64>,
    /// Draw in the window that XSCREENSAVER_WINDOW names, or else in the root window
    #[arg(long)]
    pub root: bool,
    /// Draw in this window, given in hex or decimal
    #[arg(long, value_name = "ID", value_parser = values::window_id)]
    pub window_id: Option<u64>,
    #[command(flatten)]
    pub screens: WallpaperArguments,
}

#[derive(Args)]
pub struct InstallArguments {
    /// Say what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Act on the wallpaper; without this, `install` sets up the screensaver and `uninstall` removes both
    #[arg(long)]
    pub wallpaper: bool,
}

#[derive(Args)]
pub struct RenderArguments {
    /// A .png, .jpg or .exr, or a .npy for the raw fields; with --duration: %04d.png, .mp4, .webm, .mov, .mkv, .gif,
    /// or - for a stream that ffmpeg reads
    #[arg(short, long, value_name = "OUT", allow_hyphen_values = true, value_parser = values::path())]
    pub output: PathBuf,
    /// Make the animation end where it began
    #[arg(long = "loop")]
    pub looped: bool,
    /// Bits a channel: 8, or 16 with no dither
    #[arg(long, value_name = "BITS", default_value = "8", value_parser = ["8", "16"])]
    pub depth: String,
    /// Write this field as a height map, in a 16-bit .png or an .exr
    #[arg(long, value_name = "NAME|N")]
    pub field: Option<String>,
}

#[derive(Args)]
pub struct BenchArguments {
    /// Print JSON instead of a table
    #[arg(long)]
    pub json: bool,
    /// Also time the textbook kernels, a bare fill of the texture, and wgpu's write_texture
    #[arg(long)]
    pub baselines: bool,
    /// Also measure the joules of a frame at --fps, where the hardware counts them
    #[arg(long)]
    pub energy: bool,
    /// Also write each scene's chart as SVG and PNG, and its samples as CSV, into this folder
    #[arg(long, value_name = "DIR", allow_hyphen_values = true, value_parser = values::path())]
    pub report: Option<PathBuf>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_short_help_fits_a_terminal_and_names_only_what_there_is() {
        assert!(SHORT_HELP.lines().count() < 24 && SHORT_HELP.lines().all(|line| line.len() < 80));
        let all = command().render_help().to_string();
        for line in SHORT_HELP.lines().filter_map(|line| line.strip_prefix("  ")) {
            let name = line.trim_start_matches("noisedrift ").split(' ').next().unwrap();
            assert!(all.lines().any(|listed| listed.trim_start().starts_with(name)), "{name}");
        }
    }
}
