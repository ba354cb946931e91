//! Keeping the key frames on either side of a frame, and drawing the one after them a little with each frame.

use std::ops::Range;

use wgpu::CommandEncoder;

use super::between::Key;
use super::depth::draft_size;
use super::pass::{LIGHT, USAGE};
use super::{FieldTexture, Objects, Painter, PassStamps, Pipelines};
use crate::frame::{Between, Frame, KeySeries};

/// Computing a key's fields counts as this share of its work.
const FIELDS_SHARE: f64 = 0.125;
/// Work that is overdue is done at this many keys a frame, or at that many times the usual rate if that is more.
const CATCHING_UP: f64 = 0.125;
const CATCHING_UP_FACTOR: f64 = 3.0;
/// A first picture is not delayed by more frames than this, even if the back end is too slow to keep up.
const LONGEST_DELAY: u32 = 40;
/// One band of one pass takes about this long. Thinner ones would leave much of a large GPU idle.
const BAND_MS: f64 = 2.0;
/// Each piece of a key costs the host time of its own, so a fast GPU is given several steps at once.
const SHORTEST_DRAW_MS: f64 = 1.0;
const MOST_BANDS: u32 = 64;
/// Until a key has been timed.
const USUAL_BANDS: u32 = 16;

/// When keys are drawn. It makes no difference to the pictures.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pace {
    /// Each is drawn whole, by the first frame that needs it.
    OnDemand,
    /// The next one is drawn ahead. One that is needed and missing, as after an edit, is still drawn at once.
    Ahead,
    /// The same, but nothing is drawn at once, and the frame has no picture until all keys are on schedule.
    Gradual,
}

/// What the owner of [`KeyFrames`] must do next.
pub enum Task<'a> {
    /// Start computing this frame's fields.
    StartFields(&'a Frame),
    /// Call [`KeyFrames::plan`] once those fields are there.
    Plan(&'a Frame),
    /// Call [`KeyFrames::draw`].
    Draw(Bands),
}

pub struct Bands {
    steps: Range<usize>,
    /// Of all the key's steps.
    pub share: f64,
    pub is_last: bool,
    /// The frame cannot be made without them.
    pub is_urgent: bool,
}

/// The key that is being drawn.
struct Drawing {
    index: i64,
    frame: Frame,
    /// Those that remain, and so `None` until it is planned.
    steps: Option<Range<usize>>,
}

impl Drawing {
    fn progress(&self) -> f64 {
        let drawn = self.steps.as_ref().map_or(0.0, |steps| steps.start as f64 / steps.end as f64);
        FIELDS_SHARE + (1.0 - FIELDS_SHARE) * drawn
    }
}

pub struct KeyFrames {
    device: wgpu::Device,
    painter: Painter,
    series: Option<KeySeries>,
    /// Key `n` is in slot `n % 3`, with its index once it is whole.
    slots: [(Option<i64>, Option<Key>); 3],
    drawing: Option<Drawing>,
    position: f64,
    pace: Pace,
    /// How much of the key after the present two should be drawn by now.
    due: f64,
    /// The work that this frame may still do for keys that can wait, in keys.
    allowance: f64,
    delayed_frames: u32,
    /// What drawing a whole key takes, without its fields. It sets the number of bands.
    pub key_ms: Option<f64>,
}

impl KeyFrames {
    pub fn new(pipelines: &Pipelines) -> Self {
        Self {
            device: pipelines.device.clone(),
            painter: Painter::new(pipelines),
            series: None,
            slots: Default::default(),
            drawing: None,
            position: 0.0,
            pace: Pace::OnDemand,
            due: 0.0,
            allowance: 0.0,
            delayed_frames: 0,
            key_ms: None,
        }
    }

    /// Begins a frame. Call [`Self::next_task`] until there is none, and then [`Self::pair`].
    pub fn begin(&mut self, Between { series, position }: &Between, pace: Pace) {
        let mut advance = (position - std::mem::replace(&mut self.position, *position)).max(0.0);
        if !self.is_of(series) {
            self.series = Some(series.clone());
            self.slots.iter_mut().for_each(|(index, _)| *index = None);
            (self.drawing, advance) = (None, 0.0);
        }
        self.delayed_frames += u32::from(pace == Pace::Gradual && self.delayed_frames <= LONGEST_DELAY);
        self.pace = if pace == Pace::Gradual && self.delayed_frames > LONGEST_DELAY { Pace::Ahead } else { pace };
        // It is finished a frame early. If frames are about as far apart as keys, it might never be used.
        let draws_ahead = pace != Pace::OnDemand && advance < 1.0;
        self.due = if draws_ahead { position - position.floor() + 2.0 * advance } else { 0.0 };
        self.allowance = CATCHING_UP.max(CATCHING_UP_FACTOR * advance);
    }

    pub fn is_of(&self, series: &KeySeries) -> bool {
        self.series.as_ref() == Some(series)
    }

    /// Whether frames are going by without a picture, by choice.
    pub fn is_delaying(&self) -> bool {
        self.pace == Pace::Gradual
    }

    pub fn next_task(&mut self) -> Option<Task<'_>> {
        let Some((index, missing)) = self.overdue() else {
            // A fast GPU draws a key at once. The host prepares the next one's fields meanwhile, before that has a slot.
            let is_idle = self.due > 0.0 && self.drawing.is_none() && self.whole(self.first() + 2).is_some();
            return if is_idle && self.allowance > 0.0 { self.start(self.first() + 3) } else { None };
        };
        let is_urgent = index < self.first() + 2 && !self.is_delaying();
        if !is_urgent && self.allowance <= 0.0 {
            return None;
        }
        self.drawing.take_if(|drawing| drawing.index != index);
        if self.drawing.is_none() {
            return self.start(index);
        }
        let drawing = self.drawing.as_ref()?;
        let Some(Range { start, end }) = drawing.steps else { return Some(Task::Plan(&drawing.frame)) };
        let (step, work) =
            ((1.0 - FIELDS_SHARE) / end as f64, if is_urgent { 1.0 } else { missing.min(self.allowance) });
        let fewest = self.key_ms.map_or(0.0, |ms| end as f64 * SHORTEST_DRAW_MS / ms);
        let count = ((work / step).max(fewest).ceil() as usize).clamp(1, end - start);
        self.allowance -= count as f64 * step;
        let share = count as f64 / end as f64;
        Some(Task::Draw(Bands { steps: start..start + count, share, is_last: start + count == end, is_urgent }))
    }

    fn start(&mut self, index: i64) -> Option<Task<'_>> {
        self.allowance -= FIELDS_SHARE;
        let frame = self.series.as_ref()?.key(index);
        Some(Task::StartFields(&self.drawing.insert(Drawing { index, frame, steps: None }).frame))
    }

    /// `fields` must stay as they are until the next [`Task::StartFields`].
    pub fn plan(&mut self, encoder: &mut CommandEncoder, fields: &FieldTexture) {
        let Some(Drawing { index, frame, steps }) = &mut self.drawing else { return };
        let size = draft_size(frame).filter(|_| frame.keys_hold_draft()).unwrap_or(frame.drawn.size);
        let (held, key) = &mut self.slots[slot_of(*index)];
        let mut texture = key.take().map(|key| key.texture);
        let texture = self.device.sized_texture(&mut texture, "key frame", size, LIGHT, USAGE).clone();
        // Rounded down, because a key has several passes, and each further band makes it take longer.
        let bands = self.key_ms.map_or(USUAL_BANDS, |ms| ((ms / BAND_MS) as u32).clamp(1, MOST_BANDS));
        *steps = Some(0..self.painter.plan_key(encoder, frame, fields, &texture, bands));
        (*held, *key) =
            (None, Some(Key { frame: frame.clone(), pose: frame.flight().map(|flight| flight.pose), texture }));
    }

    pub fn draw(&mut self, encoder: &mut CommandEncoder, bands: Bands, stamps: PassStamps) {
        if let Some(steps) = self.drawing.as_mut().and_then(|drawing| drawing.steps.as_mut()) {
            steps.start = bands.steps.end;
        }
        self.painter.record_steps(encoder, bands.steps, stamps);
        if let Some(Drawing { index, .. }) = self.drawing.take_if(|_| bands.is_last) {
            self.slots[slot_of(index)].0 = Some(index);
        }
    }

    /// The keys before and after the frame, if it can be made.
    pub fn pair(&self) -> Option<[&Key; 2]> {
        let pair = [self.whole(self.first())?, self.whole(self.first() + 1)?];
        (!self.is_delaying() || self.overdue().is_none()).then_some(pair)
    }

    fn first(&self) -> i64 {
        self.position.floor() as i64
    }

    fn whole(&self, index: i64) -> Option<&Key> {
        let (held, key) = &self.slots[slot_of(index)];
        key.as_ref().filter(|_| *held == Some(index))
    }

    /// The first key that is behind schedule, and by how much of a key.
    fn overdue(&self) -> Option<(i64, f64)> {
        let index = (self.first()..self.first() + 3).find(|&index| self.whole(index).is_none())?;
        let progress = self.drawing.as_ref().filter(|drawing| drawing.index == index).map_or(0.0, Drawing::progress);
        let missing = if index < self.first() + 2 { 1.0 } else { self.due } - progress;
        (missing > 0.0).then_some((index, missing))
    }
}

fn slot_of(index: i64) -> usize {
    index.rem_euclid(3) as usize
}

#[cfg(all(test, feature = "app"))]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::frame::{Detail, View};
    use crate::scene::Scene;

    #[derive(Debug)]
    struct Played {
        /// The keys whose fields it started.
        started: u32,
        /// The share of a key.
        drawn: f64,
        has_picture: bool,
    }

    /// 400 frames at 60 Hz.
    fn play(name: &str, key_ms: Option<f64>) -> Vec<Played> {
        let (gpu, scene) = (crate::gpu::Gpu::for_tests(), Arc::new(Scene::built_in(name).unwrap()));
        let (mut keys, fields, mut has_picture) =
            (KeyFrames::new(&gpu.pipelines), FieldTexture::blank(&gpu.device), false);
        keys.key_ms = key_ms;
        // Nothing is submitted.
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut step = |index: u32| {
            let frame = Frame::new(scene.clone(), 100.7 + f64::from(index) / 60.0, View::whole([320, 1080]));
            let between = frame.at_detail(Detail::Keyframes, &scene.look).between.unwrap();
            keys.begin(&between, if has_picture { Pace::Ahead } else { Pace::Gradual });
            let (mut started, mut drawn) = (0, 0.0);
            while let Some(task) = keys.next_task() {
                match task {
                    Task::StartFields(_) => started += 1,
                    Task::Plan(_) => keys.plan(&mut encoder, &fields),
                    Task::Draw(bands) => {
                        drawn += bands.share;
                        keys.draw(&mut encoder, bands, PassStamps::default());
                    }
                }
            }
            has_picture = keys.pair().is_some();
            Played { started, drawn, has_picture }
        };
        (0..400).map(&mut step).collect()
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn on_a_fast_gpu_each_keys_fields_are_started_once_and_right_after_the_key_before() {
        let frames = play("sea", Some(0.5));
        let steady = frames[60..].array_windows();
        assert!(steady.clone().all(|[last, frame]| frame.has_picture && frame.started == u32::from(last.drawn > 0.0)));
        assert_eq!(steady.filter(|[_, frame]| frame.drawn == 1.0).count(), 35);
    }

    #[test]
    #[ignore = "needs a graphics adapter"]
    fn no_frame_draws_much_of_a_key_even_as_a_scene_starts() {
        let frames = play("dunes", None);
        let first = frames.iter().position(|frame| frame.has_picture).unwrap();
        assert!(first <= 30 && frames[first..].iter().all(|frame| frame.has_picture), "{first}");
        assert!(frames.iter().all(|frame| frame.drawn <= 0.2), "{frames:?}");
        assert!(frames[first + 1..].iter().all(|frame| frame.drawn <= 1.0 / 32.0), "{frames:?}");
    }
}
