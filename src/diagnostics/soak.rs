//! `soak`: the window's player, off screen and as fast as it goes, through scene changes, back-end
//! switches and resizes.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::backend::{self, Backends, Kind};
use crate::engine::{Player, State};
use crate::error::{Error, Result};
use crate::export::{cannot_run, progress_bar};
use crate::field::{WARPED_TOLERANCE, reference};
use crate::frame::View;
use crate::gpu::Gpu;
use crate::playback::Director;
use crate::system::interrupt;
use crate::system::machine::{Machine, Usage};
use crate::timing::{Percentiles, Samples, milliseconds};

/// Long enough that the fields of the frame before would fail the comparison.
const FRAME_STEP: Duration = Duration::from_millis(500);
/// In frames. They have no common factor, so that every change meets every other.
const RESIZE_EVERY: u64 = 53;
const SWITCH_EVERY: u64 = 37;
const SCENE_EVERY: u64 = 499;
const CHECK_EVERY: u64 = 101;
const PARTS: u64 = 10;
/// As in a window. With no limit, the driver's pools would grow to the longest backlog.
const FRAMES_IN_FLIGHT: usize = 2;
/// Before this, the first half of a run has not filled the caches for every scene.
const FEWEST_FRAMES_FOR_GROWTH: u64 = 20_000;
/// Freed memory that the allocator keeps varies by this share.
const RESIDENT_SLACK: f64 = 0.2;
/// Room for the statistics, which take 3.5 MiB once they are full.
const HEAP_SLACK_BYTES: u64 = 4 << 20;

pub struct Soak {
    pub frames: u64,
    /// The largest size that is drawn.
    pub size: [u32; 2],
    /// Empty for all that can run but `reference`.
    pub backends: Vec<Kind>,
    pub options: backend::Options,
}

#[derive(Serialize)]
pub struct Report {
    machine: Machine,
    frames: u64,
    seconds: f64,
    /// Of the last 36,000 frames.
    frame_ms: Option<Percentiles>,
    longest_frame_ms: Option<f64>,
    backends: BTreeMap<&'static str, Checked>,
    /// The lowest figures in each tenth of the run, which depend least on the scene and size.
    usage: Vec<Usage>,
    pub problems: Vec<String>,
}

#[derive(Default, Serialize)]
struct Checked {
    frames: u64,
    checked: u64,
    max_error: f32,
}

impl Soak {
    pub fn run(&self, state: &mut State, mut director: Director) -> Result<Report> {
        let backends = Backends::new(Gpu::open(self.options.request(true)), self.options.clone());
        let opens = |&kind: &Kind| backends.open(kind.folded()).map(|_| kind).map_err(cannot_run(kind));
        let kinds: Vec<Kind> = match self.backends.is_empty() {
            true => [Kind::Cuda, Kind::Wgpu, Kind::Cpu].iter().flat_map(opens).collect(),
            false => self.backends.iter().map(opens).collect::<Result<_>>()?,
        };
        let (machine, started, progress) = (backends.machine(), Instant::now(), progress_bar(self.frames)?);
        let mut player = Player::new(backends)?;
        let (mut random, mut size, mut now) = (fastrand::Rng::with_seed(2011), self.size, started);
        let (mut frame_ms, mut checks, mut usage) = (Samples::default(), BTreeMap::<_, Checked>::new(), Vec::new());
        let (mut problems, mut least, mut in_flight) = (Vec::new(), None::<Usage>, VecDeque::new());

        for frame in 0..self.frames {
            interrupt::check()?;
            now += FRAME_STEP;
            if frame % RESIZE_EVERY == RESIZE_EVERY - 1 {
                size = self.size.map(|side| random.u32(side.div_ceil(4)..=side));
            }
            if frame % SCENE_EVERY == SCENE_EVERY - 1 {
                director.play_next(state.clock.time());
            }
            state.clock.tick(now);
            director.tick(now, state.clock.time());
            state.showing = director.showing();
            let wanted = kinds.iter().cycle().nth((frame / SWITCH_EVERY) as usize % kinds.len().max(1)).copied();
            state.wanted = wanted;
            player.lane.pane.sampling.is_wanted |= frame % CHECK_EVERY == 1;

            let (began, kind) = (Instant::now(), player.kind());
            player.lane.pane.collect(true)?;
            // So that every frame draws, however long compiling takes.
            while !player.backends.prepare(&state.showing.scene, wanted.unwrap_or(kind).with(state.kernel))? {
                std::thread::sleep(Duration::from_millis(1));
            }
            player.advance(state, now, View::whole(size), 0.0)?;
            player.gpu().map_or(Ok(()), |gpu| end_frame(gpu, &mut in_flight))?;
            frame_ms.push(milliseconds(began.elapsed()));
            if kinds.iter().any(|&kind| player.backends.failure(kind).is_some()) {
                return Err(Error::Failure(format!("a back end failed in frame {frame}")));
            }

            let record = checks.entry(kind.name()).or_default();
            record.frames += 1;
            if let Some((sampled, fields)) = player.lane.pane.sampling.taken.take() {
                let error = fields.max_error(&reference::fields(&sampled.job)?);
                record.checked += 1;
                record.max_error = record.max_error.max(error);
                if error > WARPED_TOLERANCE {
                    problems.push(format!(
                        "{} is off by {error:.1e} in frame {frame}, of {}",
                        kind.name(),
                        sampled.scene.name
                    ));
                }
            }
            let ends_a_part = (frame + 1) * PARTS / self.frames > usage.len() as u64;
            if ends_a_part || frame % CHECK_EVERY == 0 {
                least = least.into_iter().chain(Usage::now()).reduce(Usage::least);
            }
            if ends_a_part {
                usage.extend(least.take());
            }
            progress.inc(1);
        }
        if self.frames >= FEWEST_FRAMES_FOR_GROWTH {
            problems.extend(growth(&usage));
        }
        Ok(Report {
            machine,
            frames: self.frames,
            seconds: started.elapsed().as_secs_f64(),
            frame_ms: frame_ms.percentiles(),
            longest_frame_ms: frame_ms.max,
            backends: checks,
            usage,
            problems,
        })
    }
}

fn end_frame(gpu: &Gpu, in_flight: &mut VecDeque<wgpu::SubmissionIndex>) -> Result<()> {
    gpu.poll()?;
    in_flight.extend(gpu.submit());
    if in_flight.len() > FRAMES_IN_FLIGHT { gpu.wait_for(in_flight.pop_front()) } else { Ok(()) }
}

/// A figure has grown if its minimum over the last three parts is above its maximum over the first half.
fn growth(usage: &[Usage]) -> Vec<String> {
    let (early, late) = (&usage[..usage.len() / 2], &usage[usage.len().saturating_sub(3)..]);
    let grown = |what: &str, amount: fn(&Usage) -> Option<u64>, slack: fn(u64) -> u64| {
        let (before, after) = (early.iter().filter_map(amount).max()?, late.iter().filter_map(amount).min()?);
        (after > before + slack(before)).then(|| format!("{what} grew from {before} to {after}"))
    };
    let findings = [
        grown(
            "the bytes in memory",
            |usage| Some(usage.resident_bytes),
            |bytes| (bytes as f64 * RESIDENT_SLACK) as u64,
        ),
        grown("the bytes on the heap", |usage| usage.heap_bytes, |_| HEAP_SLACK_BYTES),
        grown("the open files", |usage| Some(usage.descriptors? as u64), |_| 0),
    ];
    findings.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_steady_rise_is_growth_and_ups_and_downs_are_not() {
        let run = |amount: fn(u64) -> u64| {
            let usage = |step| Usage {
                resident_bytes: amount(step) << 20,
                mapped_bytes: 0,
                heap_bytes: Some(amount(step) << 20),
                descriptors: Some(amount(step) as usize),
            };
            growth(&(0..10).map(usage).collect::<Vec<_>>()).len()
        };
        let rises = [run(|step| 100 + 20 * step), run(|step| 100 + 2 * step), run(|step| 100 + step)];
        assert_eq!((rises, run(|step| 100 + step % 3 * 50)), ([3, 2, 1], 0));
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn frames_that_submit_themselves_count_as_in_flight() {
        let (gpu, mut in_flight) = (Gpu::for_tests(), VecDeque::new());
        for _ in 0..5 {
            gpu.record(|_| ());
            gpu.submit();
            end_frame(&gpu, &mut in_flight).unwrap();
        }
        assert_eq!(in_flight.len(), FRAMES_IN_FLIGHT);
    }
}
