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
const PATIENCE: Duration = Duration::from_millis(100);
const LOOK_ROUND: Duration = Duration::from_secs(1);

/// Turns samples into [`Sound`].
pub struct Ear {
    bands: Bands,
    motion: Motion,
}

impl Ear {
    pub fn new(samples_a_second: u32) -> Self {
        Self { bands: Bands::new(samples_a_second), motion: Motion::default() }
    }

    /// Takes one channel, and gives a value for each step that it completes.
    pub fn hear(&mut self, samples: impl IntoIterator<Item = f32>) -> impl Iterator<Item = Sound> {
        samples.into_iter().filter_map(|sample| self.bands.push(sample).map(|heard| self.motion.step(heard)))
    }
}

/// Listens until its last clone is dropped.
#[derive(Clone)]
pub struct Listener(Arc<Mutex<Sound>>);

impl Listener {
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
    let (mut ear, mut has_complained) = (Ear::new(48_000), false);
    while latest.strong_count() > 0 {
        let outcome = guard(|| {
            let mut tap = Tap::open(PATIENCE)?;
            ear.bands = Bands::new(tap.rate());
            has_complained = true;
            follow(&mut tap, &mut ear, latest)
        });
        if let Err(cause) = outcome {
            if !std::mem::replace(&mut has_complained, true) {
                note(format_args!("carrying on without sound: {cause}"));
            }
            fall_silent(&mut ear, latest);
        }
    }
}

/// Until another output has become the default.
fn follow(tap: &mut Tap, ear: &mut Ear, latest: &Weak<Mutex<Sound>>) -> Result<()> {
    let mut last_look = Instant::now();
    while let Some(latest) = latest.upgrade() {
        let samples =
            tap.read()?.unwrap_or_else(|| vec![0.0; (f64::from(tap.rate()) * PATIENCE.as_secs_f64()) as usize]);
        if let Some(sound) = ear.hear(samples).last() {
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
fn fall_silent(ear: &mut Ear, latest: &Weak<Mutex<Sound>>) {
    let Some(latest) = latest.upgrade() else { return };
    while *lock(&latest) != Sound::default() {
        *lock(&latest) = ear.motion.step(Default::default());
        std::thread::sleep(Duration::from_secs(1) / STEPS);
    }
    std::thread::sleep(LOOK_ROUND);
}
