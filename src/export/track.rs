//! The sound levels at each moment of an animation, from a sound file.

use std::fmt::Display;
use std::io::{BufReader, Read};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use super::ffmpeg::{FILL_GAPS, Ffmpeg, as_file};
use crate::error::{Error, Result};
use crate::scene::Sound;
use crate::sound::{Analyser, STEPS};
use crate::system::interrupt;

const RATE: u32 = 48_000;
/// In seconds: the time for a sound that ends to fade from the picture.
const TAIL: u32 = 3;

pub struct Track {
    steps: Vec<Sound>,
    pub length: Duration,
}

impl Track {
    /// Reads no more than `needed` of it.
    pub fn read(path: &Path, needed: Option<Duration>) -> Result<Self> {
        let refuse = |cause: &dyn Display| Error::Input(format!("--sound {}: {cause}", path.display()));
        path.metadata().map_err(|cause| refuse(&cause))?;
        let mut ffmpeg = Ffmpeg::start(|command| {
            command.arg("-i").arg(as_file(path));
            command.args(needed.iter().flat_map(|needed| ["-t".into(), format!("{:.6}", needed.as_secs_f64())]));
            command
                .args(format!("-map 0:a:0 -af {FILL_GAPS} -ac 1 -ar {RATE} -f f32le pipe:1").split(' '))
                .stdin(Stdio::null())
                .stdout(Stdio::piped());
        })?;
        let (mut output, mut count) = (ffmpeg.process.stdout.take().map(BufReader::new), 0u64);
        let samples = std::iter::from_fn(|| {
            let mut bytes = [0; 4];
            output.as_mut().filter(|_| !interrupt::is_requested())?.read_exact(&mut bytes).ok()?;
            count += 1;
            Some(f32::from_le_bytes(bytes))
        });
        let steps =
            Analyser::new(RATE).analyse(samples.chain(std::iter::repeat_n(0.0, (TAIL * RATE) as usize))).collect();
        interrupt::check()?;
        ffmpeg.wait().map_err(|cause| refuse(&format_args!("it gives no sound: {cause}")))?;
        Ok(Self { steps, length: Duration::from_secs_f64(count as f64 / f64::from(RATE)) })
    }

    pub fn at(&self, seconds: f64) -> Sound {
        self.steps.get((seconds * f64::from(STEPS)) as usize).copied().unwrap_or_default()
    }
}
