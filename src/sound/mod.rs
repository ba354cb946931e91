//! Records what the computer plays, and reduces it to the four levels that a frame takes. No samples are kept.

mod bands;
mod motion;
#[cfg(target_os = "linux")]
mod pulse;
#[cfg(test)]
mod tests;
#[cfg(windows)]
mod wasapi;

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use bands::Bands;
use motion::Motion;
#[cfg(target_os = "linux")]
use pulse::record_default_output;
#[cfg(windows)]
use wasapi::record_default_output;

use crate::error::Result;
use crate::scene::Sound;
use crate::sync::lock;
use crate::system::{guard, note, threads};

/// How many times a second the levels are computed.
pub const STEPS: u32 = 100;
/// An output that sends nothing for this long is silent.
const TIMEOUT: Duration = Duration::from_millis(100);
/// How often it checks which output is the default, or tries again to open one.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// A recording of the default output, in one channel.
struct OutputRecording {
    /// Samples a second.
    rate: u32,
    /// Returns the next samples, or `None` if nothing came within [`TIMEOUT`].
    read: Box<dyn FnMut() -> Result<Option<Vec<f32>>>>,
    /// Whether the output that is recorded is still the default one.
    is_default: Box<dyn FnMut() -> Result<bool>>,
}

/// macOS has had a way only since 14.2, and a program that links it does not start on earlier versions.
#[cfg(not(any(target_os = "linux", windows)))]
fn record_default_output() -> Result<OutputRecording> {
    Err(crate::error::Error::failure("only Linux and Windows let us hear the output"))
}

/// Turns samples into [`Sound`].
pub struct Analyser {
    bands: Bands,
    motion: Motion,
}

impl Analyser {
    pub fn new(samples_a_second: u32) -> Self {
        Self { bands: Bands::new(samples_a_second), motion: Motion::default() }
    }

    /// Takes one channel, and gives a value for each step that it completes.
    pub fn analyse(&mut self, samples: impl IntoIterator<Item = f32>) -> impl Iterator<Item = Sound> {
        samples.into_iter().filter_map(|sample| self.bands.push(sample).map(|heard| self.motion.step(heard)))
    }
}

/// Listens until its last clone is dropped.
#[derive(Clone)]
pub struct SoundCapture(Arc<Mutex<Sound>>);

impl SoundCapture {
    pub fn start() -> Result<Self> {
        let latest = Arc::new(Mutex::new(Sound::default()));
        let shared = Arc::downgrade(&latest);
        threads::spawn("sound", move || listen(&shared)).map(|_| Self(latest))
    }

    pub fn now(&self) -> Sound {
        *lock(&self.0)
    }
}

fn listen(latest: &Weak<Mutex<Sound>>) {
    let (mut analyser, mut suppresses_warning) = (Analyser::new(48_000), false);
    while latest.strong_count() > 0 {
        let outcome = guard(|| {
            let mut recording = record_default_output()?;
            analyser.bands = Bands::new(recording.rate);
            suppresses_warning = true;
            follow(&mut recording, &mut analyser, latest)
        });
        if let Err(cause) = outcome {
            if !std::mem::replace(&mut suppresses_warning, true) {
                note(format_args!("carrying on without sound: {cause}"));
            }
            feed_silence(&mut analyser, latest);
        }
    }
}

/// Analyses the samples until another output has become the default.
fn follow(recording: &mut OutputRecording, analyser: &mut Analyser, latest: &Weak<Mutex<Sound>>) -> Result<()> {
    let mut last_check = Instant::now();
    while let Some(latest) = latest.upgrade() {
        let samples = (recording.read)()?
            .unwrap_or_else(|| vec![0.0; (f64::from(recording.rate) * TIMEOUT.as_secs_f64()) as usize]);
        if let Some(sound) = analyser.analyse(samples).last() {
            *lock(&latest) = sound;
        }
        if last_check.elapsed() >= CHECK_INTERVAL {
            last_check = Instant::now();
            if !(recording.is_default)()? {
                break;
            }
        }
    }
    Ok(())
}

/// Lets the levels fall to zero, and then waits before the next try.
fn feed_silence(analyser: &mut Analyser, latest: &Weak<Mutex<Sound>>) {
    let Some(latest) = latest.upgrade() else { return };
    while *lock(&latest) != Sound::default() {
        *lock(&latest) = analyser.motion.step(Default::default());
        std::thread::sleep(Duration::from_secs(1) / STEPS);
    }
    std::thread::sleep(CHECK_INTERVAL);
}
