//! The ladder: each back end in turn draws the whole picture, and is timed while no other runs.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::background::Background;
use super::step::{Lanes, StepContext, StepRenderer};
use super::{Ladder, LadderRow};
use crate::backend::{Backends, Kind};
use crate::engine::{Comparison, Gap, Lane, Live};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::scene::Scene;
use crate::system::energy::{Attention, Reading};
use crate::timing::Samples;

/// The least time for which a back end draws. Where its energy is metered, that takes as long again.
const TURN: Duration = Duration::from_millis(2200);
/// A device whose timer gives no readings must not hold up the talk.
const MOST_FIELDS_UNTIMED: u32 = 300;
const WARM_LOOKS: usize = 15;
/// The energy counters lag by about this much.
pub const SETTLING: Duration = Duration::from_millis(400);

/// The work that is timed, whatever scene the talk shows. `bench` times it too, so the figures can be checked.
pub fn benchmark() -> Result<Arc<Scene>> {
    Scene::built_in("warp").map(Arc::new)
}

struct Turn {
    scene: Arc<Scene>,
    /// `None` once the fields have been timed.
    comparison: Option<Comparison>,
    live: Live,
    /// The start of the frames whose energy is measured. `fields` counts them.
    began: Instant,
    fields: u32,
    last_finished: Instant,
    first_reading: Option<Reading>,
}

impl Turn {
    fn begin(lane: &Lane, context: &mut StepContext) -> Result<Self> {
        let (scene, now, is_gpu) = (benchmark()?, context.now, context.backends.is_gpu(lane.wanted.kind));
        context.findings.ladder.rungs.push(LadderRow::new(lane.wanted, lane.pane.device(), is_gpu));
        let job = Frame::new(scene.clone(), 0.0, View::whole(context.canvas)).job;
        let comparison = Some(Comparison::new(context.backends, job, &[lane.wanted]));
        Ok(Self {
            scene,
            comparison,
            live: Live::default(),
            began: now,
            fields: 0,
            last_finished: now,
            first_reading: None,
        })
    }
}

pub struct LadderStep {
    /// Whether to measure anew even if there are figures for this picture already.
    starts_over: bool,
    /// The lane whose turn it is.
    next: Option<usize>,
    turn: Option<Turn>,
    afterwards: Background,
}

impl LadderStep {
    pub fn new(starts_over: bool) -> Self {
        Self { starts_over, next: None, turn: None, afterwards: Background::default() }
    }

    /// Keeps the finished rungs if they are of this picture. Returns the first lane without one.
    fn begin(&self, lanes: &Lanes, context: &mut StepContext) -> Result<usize> {
        let findings = &mut *context.findings;
        if self.starts_over || findings.ladder.size != context.canvas {
            findings.ladder = Ladder { scene: benchmark()?.name.clone(), size: context.canvas, ..Ladder::default() };
            findings.rungs_finished = 0;
        }
        findings.ladder.rungs.truncate(findings.rungs_finished);
        findings.rungs_planned = lanes.lanes.len();
        let is_measured = |lane: &Lane| findings.ladder.rungs.iter().any(|rung| rung.method == lane.wanted);
        Ok(lanes.lanes.iter().rposition(is_measured).map_or(0, |last| last + 1))
    }
}

impl StepRenderer for LadderStep {
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool> {
        let (now, index) = (context.now, self.next.map_or_else(|| self.begin(lanes, context), Ok)?);
        self.next = Some(index);
        let Some(lane) = lanes.lanes.get_mut(index) else {
            return self.afterwards.advance(lanes, context).map(|_| true);
        };
        let turn = self.turn.take().map_or_else(|| Turn::begin(lane, context), Ok)?;
        let turn = self.turn.insert(turn);
        // The look's timings are taken now, because the next picture discards them.
        let looks: Vec<f64> = std::iter::from_fn(|| lane.pane.colour_stage.timing()).collect();
        let frame = Frame::new(turn.scene.clone(), context.elapsed.as_secs_f64(), View::whole(context.canvas));
        if !lane.is_stand_in() && context.play(lane, frame)? {
            turn.fields += 1;
            turn.last_finished = now;
        }
        context.attention = match context.findings.idle_watts {
            Some(_) if lane.wanted.kind.has_kernels() => Attention::Close,
            Some(idle) if idle.cpu.is_some() => Attention::Relaxed,
            _ => Attention::Off,
        };
        turn.first_reading = turn.first_reading.or(context.energy.filter(|reading| reading.at > turn.began + SETTLING));
        let watts = watts_above_idle(lane, turn, context);

        let findings = &mut *context.findings;
        let Some(LadderRow { stages: [field, transfer, look, present], joules, .. }) = findings.ladder.rungs.last_mut()
        else {
            return Ok(true);
        };
        while let Some(timing) = lane.pane.timing() {
            turn.comparison.iter_mut().for_each(|comparison| comparison.observe(lane.wanted, timing));
        }
        turn.live = Live { method: Some(lane.wanted), device_ms: lane.pane.device_ms() };
        if let Some(comparison) = turn.comparison.take_if(|comparison| comparison.is_finished()) {
            if let Some((_, figures)) = comparison.figures().next() {
                field.clone_from(&figures.field_ms);
                transfer.clone_from(&figures.transfer_ms);
            }
            // The GPU has been kept busy until now, which says nothing of a frame's energy.
            if context.attention != Attention::Off && context.backends.has_hardware() {
                turn.began = now;
                turn.fields = 0;
                turn.first_reading = None;
            }
        }
        // While the fields are being timed, only the latest timings of the look are kept, since the GPU's clocks are still rising.
        let kept = if turn.comparison.is_some() { WARM_LOOKS } else { Samples::KEPT };
        looks.into_iter().for_each(|ms| look.push_among_last(kept, ms));
        if turn.fields > 0 && context.input.present_ms > 0.0 {
            present.push(context.input.present_ms);
        }
        let is_timed = field.count() > 0 && look.count() > 0 && present.count() > 0;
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
            self.turn = None;
        }
        findings.remark = if self.turn.is_some() { format!("now on {}", lane.wanted.name()) } else { String::new() };
        Ok(false)
    }

    fn use_gap(&mut self, backends: &mut Backends, gap: Gap) -> Result<()> {
        let Some(Turn { comparison: Some(comparison), live, .. }) = &mut self.turn else { return Ok(()) };
        comparison.advance(backends, gap, *live)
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
