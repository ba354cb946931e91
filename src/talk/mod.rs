//! A talk: steps that explain the noise and compare the back ends. [`Talk`] is its plain data, which
//! the slides read, and `TalkRenderer` holds all that is lost with a graphics device.

mod background;
mod built_in;
mod conclusion;
mod deck;
mod experiment;
mod findings;
mod ladder;
mod lesson;
mod listing;
mod markup;
mod measuring;
mod page_cache;
mod pages;
mod passage;
mod pdf;
mod pictures;
mod proof;
mod race;
mod recorder;
mod recording;
mod renderer;
mod script;
mod slide_picture;
pub mod slides;
mod slow_motion;
mod source;
mod speaker_notes;
mod step;
mod talk_player;
#[cfg(test)]
mod tests;
mod threads;
mod warm_up;

use std::path::PathBuf;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

pub use built_in::built_in_talk;
pub use deck::Scenes;
use deck::{Deck, Slide};
pub use experiment::BUDGET_MS;
use experiment::Experiment;
use findings::Absence;
pub use findings::{Findings, Ladder, LadderRow, LatticeSketch, Strip};
use page_cache::PageCache;
pub use recorder::Recorder;
pub use recording::Recording;
use script::Step;
pub use script::{Script, Show};
use slides::ChartView;
use speaker_notes::SpeakerNotes;
pub use talk_player::TalkPlayer;

use crate::backend::Kind;
use crate::error::{Error, Result};
use crate::system::energy::Meter;
use crate::system::note;

/// The steps that need every back end timed alone.
const ON_THE_LADDER: [Show; 3] = [Show::Ladder, Show::Threads, Show::Result];
/// How long `--auto` shows each bullet or panel before the next.
const REVEAL_SECONDS: f64 = 2.5;

/// What a clicker or a key asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TalkCommand {
    Next,
    Previous,
    First,
    /// One digit of a step's number.
    Digit(u8),
    /// Goes to the step whose number was typed.
    Jump,
    Race,
    Blank,
    Heavier,
    Lighter,
    ToggleDetails,
    ToggleAxis,
}

#[derive(Default)]
pub struct Talk {
    deck: Deck,
    place: usize,
    /// Counts entries into steps, so that the renderer knows when to begin one.
    steps_entered: u64,
    /// How many clicks the present step has had, and the step's time at the last of them.
    clicks: usize,
    clicked_at: f64,
    /// The digits that have been typed since the last other key.
    typed_number: Option<usize>,
    pub is_blank: bool,
    /// Whether hints and notices go to the terminal alone. They stay on screen in a race that is not part of a talk.
    has_speaker: bool,
    /// Whether the steps follow each other by the clock, round and round.
    is_automatic: bool,
    /// The back ends that take part. If it is empty, all that can run do.
    backends: Vec<Kind>,
    /// How many times the race's pixels are doubled, or below 0 halved.
    doublings: i32,
    pub chart: ChartView,
    pub findings: Findings,
    recorder: Option<Recorder>,
    pages: PageCache,
    meter: Option<Meter>,
    /// A new deck arrives each time that the talk's files are saved.
    saved_decks: Option<Receiver<Deck>>,
    speaker_notes: Option<SpeakerNotes>,
}

impl Talk {
    fn new(deck: Deck, backends: Vec<Kind>, is_automatic: bool) -> Self {
        let meter = deck.shows_any(&ON_THE_LADDER).then(Meter::start);
        let chart = ChartView { has_details: false, is_linear: true };
        Self { deck, backends, is_automatic, meter, chart, has_speaker: true, ..Self::default() }
    }

    pub fn race(backends: Vec<Kind>) -> Self {
        Self { backends, ..Self::default() }
    }

    /// If `file` is given, the talk is read again from it whenever that is saved.
    pub fn open(
        script: &Script,
        file: Option<PathBuf>,
        scenes: Scenes,
        backends: Vec<Kind>,
        is_automatic: bool,
    ) -> Result<Self> {
        let deck = Deck::prepare(script, &scenes)?;
        deck.warnings.iter().for_each(note);
        let saved_decks = file.map(|file| source::follow(file, script, &deck, scenes)).transpose()?;
        Ok(Self { saved_decks, speaker_notes: Some(SpeakerNotes::start()?), ..Self::new(deck, backends, is_automatic) })
    }

    pub fn record_with(&mut self, recorder: Recorder) -> Result<()> {
        self.recorder = Some(recorder);
        let has_figures = self.measures(&ON_THE_LADDER) || self.measures(&Experiment::ALL.map(Experiment::show));
        let refusal = || Error::input("there is nothing to record: no step of this talk measures a time");
        has_figures.then_some(()).ok_or_else(refusal)
    }

    /// Shows a recording's `findings` in place of measuring them.
    pub fn replay(&mut self, findings: Findings) {
        self.findings = findings;
        let experiments = Experiment::ALL.map(|experiment| (vec![experiment.show()], experiment.name()));
        for (shows, name) in [(ON_THE_LADDER.to_vec(), "ladder")].into_iter().chain(experiments) {
            if self.measures(&shows) {
                note(format_args!("the recording has no `{name}`, so that will be measured on this machine"));
            }
        }
        self.meter = self.meter.take().filter(|_| self.measures(&ON_THE_LADDER));
    }

    /// Whether the talk has one of these steps, with no recording of it.
    fn measures(&self, shows: &[Show]) -> bool {
        shows.iter().any(|&show| self.deck.shows_any(&[show]) && self.findings.recording_of(show).is_none())
    }

    /// The caption that suits the back ends on screen.
    fn caption(&self) -> &str {
        let Step { show, caption, caption_without_gpu, .. } = self.step();
        caption_without_gpu.as_ref().filter(|_| !self.findings.has_gpu(*show)).unwrap_or(caption)
    }

    fn slide(&self) -> &Slide {
        &self.deck.slides[self.place]
    }

    fn step(&self) -> &Step {
        &self.slide().step
    }

    /// Whether any step compares the textbook kernel with ours.
    fn needs_textbook(&self) -> bool {
        self.measures(&ON_THE_LADDER) || self.measures(&[Show::Load])
    }

    pub fn handle_command(&mut self, command: TalkCommand) {
        let typed_number = self.typed_number.take();
        match command {
            TalkCommand::Digit(digit) => {
                self.typed_number = Some(typed_number.unwrap_or(0).saturating_mul(10).saturating_add(digit.into()));
            }
            TalkCommand::Jump => typed_number.into_iter().for_each(|number| self.jump(number)),
            // As in slide programs, any other key brings a blank screen back, and does nothing else.
            _ if self.is_blank => self.is_blank = false,
            TalkCommand::Next if self.clicks < self.slide().clicks() => self.reveal(self.clicks + 1),
            TalkCommand::Next if self.place + 1 < self.deck.slides.len() => self.enter(self.place + 1),
            TalkCommand::Previous if self.clicks > 0 => self.reveal(self.clicks - 1),
            TalkCommand::Previous if self.place > 0 => {
                self.enter(self.place - 1);
                self.reveal(self.slide().clicks());
            }
            TalkCommand::First => {
                if let Some(speaker_notes) = &mut self.speaker_notes {
                    speaker_notes.began = Instant::now();
                }
                self.enter(0);
            }
            TalkCommand::Race => {
                if let Some(place) = self.deck.slides.iter().position(|slide| slide.step.show == Show::Race) {
                    self.enter(place);
                }
            }
            TalkCommand::Blank => self.is_blank = true,
            TalkCommand::Heavier if self.step().show == Show::Race => self.doublings += 1,
            TalkCommand::Lighter if self.step().show == Show::Race => self.doublings -= 1,
            TalkCommand::ToggleDetails => self.chart.has_details ^= true,
            TalkCommand::ToggleAxis => self.chart.is_linear ^= true,
            TalkCommand::Next | TalkCommand::Previous | TalkCommand::Heavier | TalkCommand::Lighter => {}
        }
    }

    fn enter(&mut self, place: usize) {
        self.place = place;
        self.steps_entered += 1;
        self.doublings = 0;
        self.findings.clear_step();
        self.reveal(0);
        self.print_notes();
    }

    /// `number` counts from 1, as in the terminal.
    fn jump(&mut self, number: usize) {
        let last = self.deck.slides.len();
        if (1..=last).contains(&number) {
            self.is_blank = false;
            self.enter(number - 1);
        } else {
            self.tell_speaker(format!("There is no step {number}; the steps are 1 to {last}."));
        }
    }

    fn reveal(&mut self, clicks: usize) {
        (self.clicks, self.clicked_at) = (clicks, self.findings.seconds);
    }

    fn leave_out(&mut self, kind: Kind, why: String) {
        if self.findings.absent.iter().all(|absence| absence.kind != kind) {
            let absence = Absence { kind, why };
            self.tell_speaker(absence.to_string());
            self.findings.absent.push(absence);
        }
    }

    fn tell_speaker(&self, message: String) {
        self.speaker_notes.iter().for_each(|speaker_notes| speaker_notes.say(&message));
    }

    fn print_notes(&self) {
        if let Some(speaker_notes) = self.speaker_notes.as_ref().filter(|_| self.findings.is_warm) {
            speaker_notes.print(&self.deck, self.place);
        }
    }

    /// Stays on the present step, also if that has moved.
    fn replace_deck(&mut self, deck: Deck) {
        let same = deck
            .slides
            .iter()
            .enumerate()
            .filter(|(_, slide)| slide.step == *self.step() && slide.page == self.slide().page);
        let nearest = same.map(|(place, _)| place).min_by_key(|place| place.abs_diff(self.place));
        let earlier_show = self.step().show;
        self.place = nearest.unwrap_or(self.place.min(deck.slides.len() - 1));
        self.deck = deck;
        self.clicks = self.clicks.min(self.slide().clicks());
        if self.meter.is_none() && self.measures(&ON_THE_LADDER) {
            self.meter = Some(Meter::start());
        }
        if self.step().show == earlier_show { self.print_notes() } else { self.enter(self.place) }
    }

    /// `seconds` count from the start of the step, which starts again when the window is resized.
    fn set_time(&mut self, seconds: f64) {
        (self.findings.seconds, self.clicked_at) = (seconds, self.clicked_at.min(seconds));
        let is_due = self.is_automatic && !self.is_blank && seconds - self.clicked_at >= REVEAL_SECONDS;
        if is_due && self.clicks < self.slide().clicks() {
            self.reveal(self.clicks + 1);
        }
    }

    /// Whether bullets or panels are still to come, or the last of them has only just come.
    fn is_revealing(&self) -> bool {
        let (clicks, seconds) = (self.slide().clicks(), self.findings.seconds);
        match clicks {
            0 => self.step().show == Show::Fold && seconds < slides::FOLD_SECONDS,
            _ => self.clicks < clicks || seconds - self.clicked_at < REVEAL_SECONDS,
        }
    }

    /// `done_since` is when the step had shown all that it has to show.
    fn move_on_if_due(&mut self, now: Instant, done_since: Instant) {
        let is_due = now.saturating_duration_since(done_since) >= Duration::from_secs_f64(self.step().seconds);
        if self.is_automatic && is_due && !self.is_blank && self.deck.slides.len() > 1 {
            self.enter((self.place + 1) % self.deck.slides.len());
        }
    }
}
