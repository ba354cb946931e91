//! The chart's axis of milliseconds.

use egui::{Color32, Rect, pos2, vec2};

use super::figure::{Figure, Style};
use super::{FAINT, QUIET};
use crate::talk::{BUDGET_MS, Ladder, LadderRow};

pub const HEIGHT: f32 = 36.0;

pub struct Axis {
    plot: Rect,
    is_linear: bool,
    /// Evenly spaced, from one end to the other; at least two.
    ticks: Vec<f64>,
}

impl Axis {
    /// Whole powers of ten: from 0.01 ms to 100 at the least, so that the axis seldom moves as bars arrive.
    pub fn logarithmic(ladder: &Ladder, plot: Rect) -> Self {
        let powers = || ladder.rungs.iter().filter_map(LadderRow::ms).map(|ms| ms.max(1e-4).log10());
        let lowest = powers().map(|power| (power - 0.15).floor() as i32).fold(-2, i32::min);
        let highest = powers().map(|power| power.ceil() as i32).fold(2, i32::max);
        Self { plot, is_linear: false, ticks: (lowest..=highest).map(|power| 10f64.powi(power)).collect() }
    }

    /// With room for `reference`, the other bars would be too short to see. So that one runs off the end.
    pub fn linear(ladder: &Ladder, plot: Rect) -> Self {
        let times = || ladder.rungs.iter().filter_map(LadderRow::ms);
        let skipped = usize::from(times().count() > 2 && ladder.rung(crate::backend::Kind::Reference).is_some());
        let longest = times().skip(skipped).reduce(f64::max).unwrap_or(1.0);
        let power = 10f64.powf((longest / 5.0).log10().floor());
        let step = [1.0, 2.0, 5.0].map(|digit| digit * power).into_iter().find(|step| 5.0 * step >= longest);
        let step = step.unwrap_or(10.0 * power);
        let ticks = (0..=(longest / step).ceil().max(1.0) as u32).map(|index| f64::from(index) * step);
        Self { plot, is_linear: true, ticks: ticks.collect() }
    }

    /// From 0 to 1 if it is on the axis.
    fn share(&self, ms: f64) -> f64 {
        let spread = |ms: f64| if self.is_linear { ms } else { ms.log10() };
        let [first, last] = [self.ticks[0], self.ticks[self.ticks.len() - 1]].map(spread);
        (spread(ms) - first) / (last - first)
    }

    pub fn holds(&self, ms: f64) -> bool {
        self.share(ms) <= 1.0
    }

    pub fn x(&self, ms: f64) -> f32 {
        self.plot.left() + self.plot.width() * self.share(ms).clamp(0.0, 1.0) as f32
    }

    pub fn draw(&self, figure: &mut Figure) {
        let width = self.plot.width() / (self.ticks.len() - 1) as f32;
        let stride = (70.0 / width).ceil() as usize;
        self.ticks.iter().for_each(|&ms| self.rule(figure, ms, FAINT));
        for &ms in self.ticks.iter().step_by(stride) {
            let room = vec2((width * stride as f32 - 4.0).min(120.0), HEIGHT - 4.0);
            let place = Rect::from_center_size(pos2(self.x(ms), self.plot.bottom() + HEIGHT / 2.0), room);
            // As an f32, three times 0.1 is written 0.3.
            figure.text(place, (ms as f32).to_string(), Style::centred(25.0).colour(QUIET));
        }
    }

    pub fn draw_budget(&self, figure: &mut Figure) {
        if self.holds(BUDGET_MS) {
            self.rule(figure, BUDGET_MS, crate::overlay::BUDGET);
        }
    }

    fn rule(&self, figure: &mut Figure, ms: f64, colour: Color32) {
        figure.line([self.plot.top(), self.plot.bottom()].map(|y| pos2(self.x(ms), y)), 2.5, colour);
    }
}
