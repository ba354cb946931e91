//! Playing a scene frame by frame, on whichever back end is wanted and works.
//!
//! Each frame paints the fields that were started one frame earlier, then starts the next. Every
//! back end so has a whole period to work in, none is waited for, and all lag time equally.

use std::sync::Arc;
use std::time::Instant;

use super::admission::{Admission, Admitted};
use super::state::FLIGHT_FPS;
use super::timings::Timings;
use super::{Fade, Gap, Lane, Live, Overload, State};
use crate::backend::{Availability, Backends, Kind};
use crate::error::Result;
use crate::frame::{Detail, Frame, Framing, View, key_interval, pixels_per_second};
use crate::gpu::{Gpu, WarmUpLoad};
use crate::picture::{Picture, look_of};
use crate::render::{Form, Mix};
use crate::scene::Scene;
use crate::timing::Needs;

/// The most of the time between two frames that a burst fills.
const LONGEST_FILL_MS: f64 = 100.0;

/// The scene that keeps moving while the next one fades in over it.
struct Leaving {
    lane: Lane,
    shown: Admitted,
    fade: Fade,
}

pub struct Player {
    pub lane: Lane,
    leaving: Option<Leaving>,
    pub backends: Backends,
    pub admission: Admission,
    /// The state's scene and its id, once that is compiled.
    showing: Option<(Admitted, u64)>,
    /// What the overlay's figures were measured on.
    workload: Option<(Arc<Scene>, View, Detail)>,
    pub timings: Timings,
    /// Only during the governor's burst.
    burst_load: Option<WarmUpLoad>,
    /// The back end that the user has been told cannot run.
    reported_missing: Option<Kind>,
}

impl Player {
    pub fn new(mut backends: Backends) -> Result<Self> {
        // `cpu` always opens at once; the first frame moves on to what is wanted.
        let lane = Lane::open(&mut backends, Kind::Cpu.folded())?;
        Ok(Self {
            lane,
            leaving: None,
            backends,
            admission: Admission::default(),
            showing: None,
            workload: None,
            timings: Timings::default(),
            burst_load: None,
            reported_missing: None,
        })
    }

    pub fn gpu(&self) -> Option<&Gpu> {
        self.backends.gpu()
    }

    /// The back end that is running, which need not be the one that the user wants.
    pub fn kind(&self) -> Kind {
        self.lane.pane.method.kind
    }

    /// In pixels, which may be fewer than the window's.
    pub fn canvas(&self) -> [u32; 2] {
        self.workload.as_ref().map_or([0; 2], |(_, view, _)| view.canvas)
    }

    /// Records one frame. `present_ms` is what showing the last one cost. Returns whether there is a
    /// new picture; after an error the player must be rebuilt.
    pub fn advance(&mut self, state: &mut State, now: Instant, window: View, present_ms: f64) -> Result<bool> {
        state.governor.key_use = state.key_use();
        let is_fresh = self.collect(state, now, present_ms)?;
        self.follow(state, now, window)?;
        let was_fading = self.leaving.is_some();
        self.fade(state, now, window)?;
        let Some((shown @ Admitted { scene, .. }, _)) = &self.showing else { return Ok(is_fresh) };

        // This changes whenever sound begins or ends.
        let interval = key_interval(scene, look_of(scene, self.backends.gpu()), window, state.sound);
        state.governor.needs.keys_a_second = interval.map(|interval| scene.speed / interval);
        let frame = frame_of(shown, state, window, self.gpu());
        let workload = Some((scene.clone(), frame.view, state.detail()));
        if self.workload != workload {
            self.workload = workload;
            self.timings.workload_changed(state, &self.backends);
            state.governor.burst.cancel();
            state.governor.needs = needs_of(scene, state, window, self.backends.gpu());
        }
        let is_shown_as_it_is =
            frame.framing() == Framing::whole(window.size) && self.leaving.is_none() && state.headroom == 1.0;
        self.lane.request(&mut self.backends, frame, if is_shown_as_it_is { Form::Finished } else { Form::Light })?;
        Ok(is_fresh || was_fading)
    }

    /// Stops drawing, so that something else, such as a talk, can have the machine.
    pub fn rest(&mut self) -> Result<()> {
        self.leaving = None;
        self.timings.start_over();
        if self.showing.take().is_some() { self.lane.pane.rest() } else { Ok(()) }
    }

    fn collect(&mut self, state: &mut State, now: Instant, present_ms: f64) -> Result<bool> {
        let is_fresh = self.lane.collect(&mut self.backends)?;
        let has_gpu = self.backends.has_hardware();
        state.governor.spares_a_gpu = state.policy.saves_power && has_gpu;
        state.overload = match &self.showing {
            _ if !has_gpu => Some(Overload::NoGpu),
            Some((_, id)) if state.governor.falls_short() => Some(Overload::TooSlow { id: *id }),
            _ => None,
        };
        let pane = &mut self.lane.pane;
        if is_fresh {
            state.statistics.count_field(pane.method);
        }
        // Few frames between keys compute any fields.
        let mut is_timed = is_fresh && pane.uses_keys();
        while let Some(timing) = pane.timing() {
            state.statistics.record(pane.method, timing);
            self.timings.observe(pane.method, timing);
            is_timed = true;
        }
        // A fade draws two scenes for a moment, so its timings describe neither.
        if let Some(work) = pane.work(present_ms).filter(|_| is_timed && state.is_governed() && self.leaving.is_none())
        {
            state.governor.observe(now, work);
        }
        Ok(is_fresh)
    }

    /// Switches to the state's scene and back end. Until they are compiled, the picture carries on as it is.
    fn follow(&mut self, state: &mut State, now: Instant, window: View) -> Result<()> {
        let (method, wanted) = (self.choose_backend(state, now).with(state.kernel), state.showing.clone());
        let admitted = self.admission.admit(&mut self.backends, state, &wanted.scene, window, now)?;
        let Some(admitted) = admitted else { return Ok(()) };
        // An edit that makes a look too slow leaves the last good version on screen, as one that does not compile does.
        let last_good = self.showing.as_ref().filter(|(shown, id)| {
            admitted.is_substitute && !shown.is_substitute && *id == wanted.id && shown.scene.look != wanted.scene.look
        });
        let last_good = last_good.filter(|(shown, _)| !state.has_seen_flashing(&shown.scene));
        let admitted = last_good.map_or(admitted, |(shown, _)| shown.clone());
        if !self.backends.prepare(&admitted.scene, method)? {
            return Ok(());
        }
        if method != self.lane.pane.method {
            self.lane.switch(&mut self.backends, method)?;
        }
        let earlier = self.showing.replace((admitted, wanted.id));
        if earlier.as_ref().is_none_or(|(_, id)| *id != wanted.id) {
            state.governor.shortfalls = 0;
        }
        // A pane with no picture yet has nothing to fade from, and can serve the new scene.
        if let Some((shown, id)) = earlier
            && id != wanted.id
            && self.lane.pane.picture().is_some()
        {
            let arriving = Lane::open(&mut self.backends, self.lane.pane.method)?;
            let lane = std::mem::replace(&mut self.lane, arriving);
            self.leaving = Some(Leaving { lane, shown, fade: Fade::new(wanted.fade_seconds) });
        }
        Ok(())
    }

    fn fade(&mut self, state: &State, now: Instant, window: View) -> Result<()> {
        let Some(Leaving { lane, shown, fade }) = &mut self.leaving else { return Ok(()) };
        lane.collect(&mut self.backends)?;
        while lane.pane.timing().is_some() {}
        let has_light = |lane: &Lane| lane.pane.picture().is_some_and(|picture| picture.form() == Form::Light);
        if has_light(lane) && has_light(&self.lane) && !fade.advance(now) {
            self.leaving = None;
            return Ok(());
        }
        let frame = frame_of(shown, state, window, self.backends.gpu());
        lane.request(&mut self.backends, frame, Form::Light)
    }

    /// The wanted back end, or the next in line if that is missing.
    fn choose_backend(&mut self, state: &mut State, now: Instant) -> Kind {
        let wanted = state.wanted.unwrap_or_else(|| self.backends.automatic());
        match self.backends.availability(wanted) {
            Availability::Ready => wanted,
            Availability::Unstarted | Availability::Starting => {
                self.backends.start_cuda();
                if self.workload.is_some() { self.kind() } else { self.backends.automatic() }
            }
            Availability::Missing(why) => {
                let fallback = self.backends.fallback(wanted);
                let should_report = state.wanted.is_some() || self.backends.failure(wanted).is_some();
                if should_report && self.reported_missing.replace(wanted) != Some(wanted) {
                    state
                        .announce(now, format!("{} is not available, using {}: {why}", wanted.name(), fallback.name()));
                }
                fallback
            }
        }
    }
}

/// What a screen gets its pictures from: a [`Player`], or something that is built on one.
/// It is dropped with its graphics device, and made again.
pub trait FrameSource {
    fn around(player: Player) -> Self;

    fn player(&self) -> &Player;

    /// The one that is being drawn.
    fn scene(&self) -> Option<&Arc<Scene>>;

    fn picture(&self) -> Option<Mix<Picture<'_>>>;

    /// Measures timings, if they are wanted, in the gap after a frame has been presented.
    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()>;
}

impl FrameSource for Player {
    fn around(player: Player) -> Self {
        player
    }

    fn player(&self) -> &Player {
        self
    }

    fn use_gap(&mut self, state: &mut State, gap: Gap) -> Result<()> {
        let pane = &self.lane.pane;
        // A fade draws two scenes, and so leaves less time than either.
        let Some(frame) = pane.frame().filter(|_| self.leaving.is_none()) else { return Ok(()) };
        let is_moving = !state.clock.paused && frame.scene.speed != 0.0;
        self.burst_load.take_if(|_| !state.governor.burst.is_running());
        if state.governor.burst.is_running() && is_moving {
            self.burst_load = self.burst_load.take().or_else(|| WarmUpLoad::new(self.backends.gpu()));
            let ms = (gap.ms - pane.device_ms() - 1.0).clamp(0.0, LONGEST_FILL_MS);
            self.burst_load.iter_mut().for_each(|load| load.submit(ms));
        }
        let live =
            Live { method: (is_moving && !pane.uses_keys()).then_some(pane.method), device_ms: pane.device_ms() };
        self.timings.advance(state, &mut self.backends, (frame, pane.method.kind), gap, live)
    }

    fn picture(&self) -> Option<Mix<Picture<'_>>> {
        match &self.leaving {
            Some(leaving) => leaving.fade.mix(leaving.lane.pane.picture(), self.lane.pane.picture()),
            None => self.lane.pane.picture().map(Mix::of),
        }
    }

    fn scene(&self) -> Option<&Arc<Scene>> {
        self.showing.as_ref().map(|(shown, _)| &shown.scene)
    }
}

fn needs_of(scene: &Scene, state: &State, window: View, gpu: Option<&Gpu>) -> Needs {
    let look = look_of(scene, gpu);
    let fps = match scene.camera {
        _ if !state.policy.saves_power => f64::INFINITY,
        Some(_) if key_interval(scene, look, window, Default::default()).is_some() => FLIGHT_FPS,
        _ => pixels_per_second(scene, look, window),
    };
    let least_fps = if scene.camera.is_some() { FLIGHT_FPS } else { 0.0 };
    Needs { scale: 1.0 / state.detail().spacing(scene, look, window.canvas[1]), fps, least_fps, ..state.governor.needs }
}

fn frame_of(Admitted { scene, scale, .. }: &Admitted, state: &State, window: View, gpu: Option<&Gpu>) -> Frame {
    let view = fitting_view(scene, window, state.quality().scale.min(*scale), gpu);
    Frame { headroom: state.headroom, sound: state.sound, ..Frame::new(scene.clone(), state.clock.time(), view) }
        .at_detail(state.detail(), look_of(scene, gpu))
        .dimmed(state.light)
}

/// `window` at `scale`, or smaller if the device's largest texture demands it. Finishing then
/// enlarges the picture's light rather than its fields, so lighting shows no facets.
pub fn fitting_view(scene: &Arc<Scene>, window: View, mut scale: f64, gpu: Option<&Gpu>) -> View {
    loop {
        let view = window.scaled(scale);
        if view.size == [1, 1] || gpu.is_none_or(|gpu| gpu.fits(&Frame::new(scene.clone(), 0.0, view))) {
            return view;
        }
        scale *= 0.9;
    }
}
