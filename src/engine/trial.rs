//! Trying a user's look on a few pixels, and then on more, before it is given a whole frame. A frame that
//! has been submitted cannot be stopped, and a look of a few lines can make one take hours.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Pane;
use crate::backend::{Backends, Kind};
use crate::error::{Error, Result};
use crate::frame::{Frame, View};
use crate::gpu::Gpu;
use crate::render::Form;
use crate::scene::Scene;
use crate::system::quarantine::{self, Marker};

/// The longest that a live frame may take. Windows resets a GPU after two seconds.
const LONGEST_FRAME: Duration = Duration::from_secs(1);
/// The governor's lowest resolution. A look that is too slow even for that is given up.
const LEAST_SCALE: f64 = 0.25;
/// A picture that takes this long is mostly the look's own work, so its time can be scaled up.
const LONG_ENOUGH: Duration = Duration::from_millis(200);
const MOST_GROWTH: f64 = 64.0;
/// Each edit of a look is another look.
const KEPT: usize = 64;

/// How fast a look draws.
#[derive(Clone, Copy)]
pub struct Speed {
    pixels_a_second: f64,
    /// Otherwise the look is at least that fast, and may be much faster.
    is_exact: bool,
}

impl Speed {
    /// For drawing that is not live: fails if the device would be given up as hung before it had drawn `view`.
    pub fn check(pane: &mut Pane, gpu: Option<&Gpu>, scene: &Arc<Scene>, view: View) -> Result<()> {
        let Some(gpu) = gpu.filter(|_| !scene.look.is_built_in) else { return Ok(()) };
        let speed = Self::measure(pane, gpu, scene, view, gpu.wait_limit())?;
        pane.rest()?;
        if speed.scale(view, gpu.wait_limit()) >= 1.0 {
            return Ok(());
        }
        let (name, seconds, [width, height]) = (&scene.look.name, speed.seconds(view), view.size);
        Err(Error::InvalidLook(format!(
            "{name}: the look is too slow here. It would take about {seconds:.0} s for {width}x{height} pixels, and the limit is {} s; try a smaller --size",
            gpu.wait_limit().as_secs()
        )))
    }

    /// Draws ever more pixels, until it is known whether `view` takes under `limit`.
    fn measure(pane: &mut Pane, gpu: &Gpu, scene: &Arc<Scene>, view: View, limit: Duration) -> Result<Self> {
        let wanted = pixels(view);
        let mut draw = |count: f64| {
            let small = View::whole(view.size).scaled((count / wanted).sqrt());
            // Otherwise it would not draw the same frame twice.
            pane.rest()?;
            let (frame, started) = (Frame::new(scene.clone(), 0.0, small), Instant::now());
            pane.draw(frame, Form::Finished)?;
            gpu.wait().map(|()| (pixels(small), started.elapsed()))
        };
        // A software adapter compiles the look as it first runs it.
        draw(1.0)?;
        let mut count = 1.0;
        loop {
            let (drawn, mut time) = draw(count)?;
            if time >= LONG_ENOUGH {
                // The machine may have been busy with something else.
                time = time.min(draw(count)?.1);
            }
            let speed = Self { pixels_a_second: drawn / time.as_secs_f64(), is_exact: time >= LONG_ENOUGH };
            if speed.is_exact || speed.scale(view, limit) >= 1.0 || count >= wanted {
                return Ok(speed);
            }
            count = (count * (2.0 * LONG_ENOUGH.div_duration_f64(time)).min(MOST_GROWTH)).min(wanted);
        }
    }

    /// The share of `view`, each way, that can be drawn within `limit`.
    fn scale(self, view: View, limit: Duration) -> f64 {
        (self.pixels_a_second * limit.as_secs_f64() / pixels(view)).sqrt().min(1.0)
    }

    fn seconds(self, view: View) -> f64 {
        pixels(view) / self.pixels_a_second
    }
}

fn pixels(view: View) -> f64 {
    f64::from(view.size[0]) * f64::from(view.size[1])
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Compiling,
    /// At up to this share of the view, each way.
    Usable(f64),
    Refused(String),
}

/// What is known of users' looks on one device.
#[derive(Default)]
pub struct Trials {
    /// By the look's source. `None` is in quarantine.
    speeds: Vec<(Arc<str>, Option<Speed>)>,
}

impl Trials {
    pub fn verdict(&mut self, backends: &mut Backends, scene: &Arc<Scene>, view: View) -> Result<Verdict> {
        let Some(gpu) = backends.gpu().filter(|_| !scene.look.is_built_in).cloned() else {
            return Ok(Verdict::Usable(1.0));
        };
        let source = &scene.look.source;
        let is_enough = |speed: Speed| speed.is_exact || speed.scale(view, LONGEST_FRAME) >= 1.0;
        let speed = match self.speeds.iter().rfind(|(known, _)| known == source) {
            Some(&(_, speed)) if speed.is_none_or(is_enough) => speed,
            _ if quarantine::contains(source) => self.remember(source, None),
            _ if !backends.prepare(scene, Kind::Cpu.folded())? => return Ok(Verdict::Compiling),
            _ => {
                gpu.suspect(None);
                let (marker, mut pane) = (Marker::first_use(source), Pane::new(backends, Kind::Cpu.folded())?);
                let measured = Speed::measure(&mut pane, &gpu, scene, view, LONGEST_FRAME);
                if gpu.has_hung_or_been_lost() {
                    marker.keep();
                }
                self.remember(source, Some(measured?))
            }
        };
        let name = &scene.name;
        Ok(match speed {
            Some(speed) if speed.scale(view, LONGEST_FRAME) >= LEAST_SCALE => {
                Verdict::Usable(speed.scale(view, LONGEST_FRAME))
            }
            Some(speed) => Verdict::Refused(format!(
                "The scene `{name}` is not shown: its look is too slow here, at about {:.0} s a frame",
                speed.seconds(view)
            )),
            None => Verdict::Refused(format!(
                "The scene `{name}` is not shown: its look has hung or crashed this program. To try it again, edit the look, or open it with --scene"
            )),
        })
    }

    fn remember(&mut self, source: &Arc<str>, speed: Option<Speed>) -> Option<Speed> {
        if self.speeds.len() == KEPT {
            self.speeds.remove(0);
        }
        self.speeds.push((source.clone(), speed));
        speed
    }
}
