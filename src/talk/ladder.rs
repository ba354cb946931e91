//! The ladder: each back end in turn draws the whole picture, and is timed while no other runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::Background;
use super::step::{Lanes, StepContext, StepRenderer};
use super::{Ladder, LadderRow, Show};
use crate::backend::Kind;
use crate::engine::{Comparison, Lane, Live};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::scene::Scene;
use crate::system::energy::{PollRate, Reading};
use crate::timing::Samples;

/// The least time for which a back end draws. Where its energy is metered, that takes as long again.
const TURN: Duration = Duration::from_millis(2200);
/// A device whose timer gives no readings must not hold up the talk.
const MOST_FIELDS_UNTIMED: u32 = 300;
const WARM_LOOKS: usize = 15;
/// The first of them may still wait for the GPU, so their median needs a few more.
const FEWEST_PRESENT_TIMINGS: usize = 5;
/// The energy counters lag by about this much.
pub const SETTLING: Duration = Duration::from_millis(400);

/// The work that is timed, whatever scene the talk shows. `bench` times it too, so the figures can be checked.
pub const BENCHMARK: &str = "warp";

pub fn benchmark() -> Result<Arc<Scene>> {
    Scene::built_in(BENCHMARK).map(Arc::new)
}

struct Turn {
    scene: Arc<Scene>,
    /// The start of the frames whose energy is measured. `fields` counts them.
    began: Instant,
    fields: u32,
    last_finished: Instant,
    first_reading: Option<Reading>,
}

#[derive(Default)]
pub struct LadderStep {
    /// The lane whose turn it is.
    next: Option<usize>,
    turn: Option<Turn>,
    afterwards: Background,
}

/// Returns the first lane that is still to be measured. The `ladder` step measures them all again, and other steps
/// keep the finished rungs if those are of this canvas.
fn first_unmeasured(lanes: &Lanes, StepContext { step, findings, canvas, .. }: &mut StepContext) -> Result<usize> {
    if *step == Show::Ladder || findings.ladder.size != *canvas {
        findings.ladder = Ladder { scene: benchmark()?.name.clone(), size: *canvas, ..Ladder::default() };
        findings.rungs_finished = 0;
    }
    findings.ladder.rungs.truncate(findings.rungs_finished);
    findings.rungs_planned = lanes.lanes.len();
    let is_measured = |lane: &Lane| findings.ladder.rungs.iter().any(|rung| rung.method == lane.wanted);
    Ok(lanes.lanes.iter().rposition(is_measured).map_or(0, |last| last + 1))
}

impl StepRenderer for LadderStep {
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool> {
        let (now, index) = (context.now, self.next.map_or_else(|| first_unmeasured(lanes, context), Ok)?);
        self.next = Some(index);
        let Some(lane) = lanes.lanes.get_mut(index) else {
            // A back end that has failed has no rung, and the ladder is whole without it.
            context.findings.rungs_planned = context.findings.rungs_finished;
            return self.afterwards.advance(lanes, context).map(|_| true);
        };
        let turn = if let Some(turn) = &mut self.turn {
            turn
        } else {
            let (scene, is_gpu) = (benchmark()?, context.backends.is_gpu(lane.wanted.kind));
            context.findings.ladder.rungs.push(LadderRow::new(lane.wanted, lane.pane.device(), is_gpu));
            let job = Frame::new(scene.clone(), 0.0, View::whole(context.canvas)).job;
            lanes.comparison = Some((Comparison::new(context.backends, job, &[lane.wanted]), Live::default()));
            self.turn.insert(Turn { scene, began: now, fields: 0, last_finished: now, first_reading: None })
        };
        // The look's timings are taken now, because the next picture discards them.
        let looks: Vec<f64> = std::iter::from_fn(|| lane.pane.colour_stage.timing()).collect();
        let frame = Frame::new(turn.scene.clone(), context.findings.seconds, View::whole(context.canvas));
        if !lane.is_stand_in() && context.play(lane, frame)? {
            turn.fields += 1;
            turn.last_finished = now;
        }
        context.poll_rate = match context.findings.idle_watts {
            Some(_) if lane.wanted.kind.has_kernels() => PollRate::Fast,
            Some(idle) if idle.cpu.is_some() => PollRate::Slow,
            _ => PollRate::Off,
        };
        turn.first_reading = turn.first_reading.or(context.energy.filter(|reading| reading.at > turn.began + SETTLING));
        let watts = watts_above_idle(lane, turn, context);

        let findings = &mut *context.findings;
        let Some(LadderRow { stages: [field, transfer, look, present], joules, .. }) = findings.ladder.rungs.last_mut()
        else {
            return Ok(true);
        };
        let timings: Vec<_> = std::iter::from_fn(|| lane.pane.timing()).collect();
        if let Some((comparison, live)) = &mut lanes.comparison {
            timings.into_iter().for_each(|timing| comparison.observe(lane.wanted, timing));
            *live = Live { method: Some(lane.wanted), device_ms: lane.pane.device_ms() };
        }
        if let Some((comparison, _)) = lanes.comparison.take_if(|(comparison, _)| comparison.is_finished()) {
            if let Some((_, figures)) = comparison.figures().next() {
                field.clone_from(&figures.field_ms);
                transfer.clone_from(&figures.transfer_ms);
            }
            // The GPU has been kept busy until now, which says nothing of a frame's energy.
            if context.poll_rate != PollRate::Off && context.backends.has_hardware() {
                turn.began = now;
                turn.fields = 0;
                turn.first_reading = None;
            }
        }
        // The GPU's clocks are still rising while the fields are timed, so only the look's latest timings are kept.
        let kept = if lanes.comparison.is_some() { WARM_LOOKS } else { Samples::KEPT };
        looks.into_iter().for_each(|ms| look.push_among_last(kept, ms));
        // While the fields are timed, presenting may have to wait for the work that keeps the GPU busy.
        if lanes.comparison.is_none() && turn.fields > 0 && context.present_ms > 0.0 {
            present.push(context.present_ms);
        }
        let is_timed = field.count() > 0 && look.count() > 0 && present.count() >= FEWEST_PRESENT_TIMINGS;
        let has_drawn_enough = now - turn.began >= TURN && turn.fields > 0;
        let is_over = has_drawn_enough && (is_timed || turn.fields > MOST_FIELDS_UNTIMED);
        if is_over || lane.is_stand_in() {
            let seconds_a_frame = (turn.last_finished - turn.began).as_secs_f64() / f64::from(turn.fields.max(1));
            *joules = watts.map(|watts| watts * seconds_a_frame);
            // A stand-in's figures are not those of the back end that the rung names.
            findings.ladder.rungs.pop_if(|_| lane.is_stand_in());
            findings.rungs_finished = findings.ladder.rungs.len();
            lane.pane.rest()?;
            self.next = Some(index + 1);
            (self.turn, lanes.comparison) = (None, None);
        }
        findings.remark = if self.turn.is_some() { format!("now on {}", lane.wanted.name()) } else { String::new() };
        Ok(false)
    }
}

/// `None` unless there is a counter for the chip that does this lane's work.
fn watts_above_idle(lane: &Lane, turn: &Turn, context: &StepContext) -> Option<f64> {
    let watts = context.energy?.watts_since(turn.first_reading?)?;
    let adapter = context.backends.gpu().map(|gpu| gpu.adapter.get_info());
    let sensor = match (lane.wanted.kind, adapter) {
        (Kind::Cuda, _) => watts.gpu,
        (Kind::Wgpu, Some(adapter)) if adapter.vendor == crate::gpu::NVIDIA => watts.gpu,
        (Kind::Wgpu, Some(adapter)) if adapter.device_type == wgpu::DeviceType::DiscreteGpu => None,
        _ => watts.cpu,
    };
    sensor.and(watts.above(context.findings.idle_watts?))
}
