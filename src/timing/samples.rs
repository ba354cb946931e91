//! Percentiles of recent measurements.

use std::collections::VecDeque;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Percentiles {
    pub p50: f64,
    pub p99: f64,
    pub mean: f64,
}

#[derive(Clone, Debug, Default)]
pub struct Samples {
    values: VecDeque<f64>,
    /// Of all samples, dropped ones too.
    pub max: Option<f64>,
}

impl Samples {
    /// Ten minutes at 60 Hz. A screensaver runs for months, so older samples are dropped.
    pub const KEPT: usize = 36_000;

    pub fn push(&mut self, value: f64) {
        self.push_among_last(Self::KEPT, value);
    }

    /// Keeps no more than `count`.
    pub fn push_among_last(&mut self, count: usize, value: f64) {
        if self.values.len() >= count {
            self.values.pop_front();
        }
        self.values.push_back(value);
        self.max = Some(self.max.map_or(value, |max| max.max(value)));
    }

    pub fn count(&self) -> usize {
        self.values.len()
    }

    /// The last `count` samples, oldest first.
    pub fn recent(&self, count: usize) -> Vec<f64> {
        self.values.range(self.values.len().saturating_sub(count)..).copied().collect()
    }

    pub fn percentiles(&self) -> Option<Percentiles> {
        self.recent_percentiles(Self::KEPT)
    }

    /// By nearest rank: each percentile is a value that was really measured.
    pub fn recent_percentiles(&self, count: usize) -> Option<Percentiles> {
        let mut sorted = self.recent(count);
        sorted.sort_by(f64::total_cmp);
        let rank = |percent: usize| sorted.get((sorted.len() * percent).div_ceil(100).checked_sub(1)?).copied();
        Some(Percentiles { p50: rank(50)?, p99: rank(99)?, mean: sorted.iter().sum::<f64>() / sorted.len() as f64 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_nearest_ranks() {
        let mut samples = Samples::default();
        assert_eq!(samples.percentiles(), None);
        (1..=200).rev().for_each(|value| samples.push(f64::from(value)));
        assert_eq!(samples.percentiles(), Some(Percentiles { p50: 100.0, p99: 198.0, mean: 100.5 }));
        assert_eq!(samples.recent_percentiles(1), Some(Percentiles { p50: 1.0, p99: 1.0, mean: 1.0 }));
    }

    #[test]
    fn memory_is_bounded_but_the_maximum_is_kept() {
        let mut samples = Samples::default();
        samples.push(9.0);
        (0..Samples::KEPT).for_each(|_| samples.push(1.0));
        assert_eq!((samples.count(), samples.max), (Samples::KEPT, Some(9.0)));
    }
}
