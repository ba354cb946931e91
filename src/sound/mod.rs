//! Hearing what the computer plays, as the few numbers that a frame takes. Samples are used and dropped.

mod bands;
mod motion;
#[cfg_attr(target_os = "linux", path = "pulse.rs")]
#[cfg_attr(windows, path = "wasapi.rs")]
#[cfg_attr(not(any(target_os = "linux", windows)), path = "absent.rs")]
mod tap;
#[cfg(test)]
mod tests;

use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use bands::Bands;
use motion::Motion;
use tap::Tap;

use crate::error::Result;
use crate::scene::Sound;
use crate::sync::lock;
use crate::system::{guard, note, threads};

/// Times a second that the sound is judged.
pub const STEPS: u32 = 100;
/// An output that sends nothing for this long is silent.
const TIMEOUT: Duration = Duration::from_millis(100);
const LOOK_ROUND: Duration = Duration::from_secs(1);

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
    let (mut analyser, mut has_complained) = (Analyser::new(48_000), false);
    while latest.strong_count() > 0 {
        let outcome = guard(|| {
            let mut tap = Tap::open(TIMEOUT)?;
            analyser.bands = Bands::new(tap.rate());
            has_complained = true;
            follow(&mut tap, &mut analyser, latest)
        });
        if let Err(cause) = outcome {
            if !std::mem::replace(&mut has_complained, true) {
                note(format_args!("carrying on without sound: {cause}"));
            }
            feed_silence(&mut analyser, latest);
        }
    }
}

/// Until another output has become the default.
fn follow(tap: &mut Tap, analyser: &mut Analyser, latest: &Weak<Mutex<Sound>>) -> Result<()> {
    let mut last_look = Instant::now();
    while let Some(latest) = latest.upgrade() {
        let samples =
            tap.read()?.unwrap_or_else(|| vec![0.0; (f64::from(tap.rate()) * TIMEOUT.as_secs_f64()) as usize]);
        if let Some(sound) = analyser.analyse(samples).last() {
            *lock(&latest) = sound;
        }
        if last_look.elapsed() >= LOOK_ROUND {
            last_look = Instant::now();
            if !tap.is_default()? {
                break;
            }
        }
    }
    Ok(())
}

/// Takes about as long as is worth waiting before another try.
fn feed_silence(analyser: &mut Analyser, latest: &Weak<Mutex<Sound>>) {
    let Some(latest) = latest.upgrade() else { return };
    while *lock(&latest) != Sound::default() {
        *lock(&latest) = analyser.motion.step(Default::default());
        std::thread::sleep(Duration::from_secs(1) / STEPS);
    }
    std::thread::sleep(LOOK_ROUND);
}
