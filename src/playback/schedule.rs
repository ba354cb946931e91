//! When the playlist moves on, and to which scene. This is pure: it reads no clock and no file.

use std::path::PathBuf;

/// One scene's stay on screen.
#[derive(Clone)]
pub struct Turn {
    pub scene: PathBuf,
    pub seed: u32,
    /// The clock's time at which it begins.
    pub since: f64,
    pub fade_seconds: f64,
}

pub struct Schedule {
    /// Empty if there is no playlist.
    scenes: Vec<PathBuf>,
    /// What is left of this round, last first.
    round: Vec<PathBuf>,
    last: Option<PathBuf>,
    random: fastrand::Rng,
    /// Seconds for each turn.
    pub dwell: f64,
    /// When the present turn began.
    pub since: f64,
    /// Turns that have been skipped in a row.
    skipped: usize,
}

impl Schedule {
    pub fn new(scenes: Vec<PathBuf>, dwell: f64, since: f64, random: fastrand::Rng) -> Self {
        Self { scenes, round: Vec::new(), last: None, random, dwell, since, skipped: 0 }
    }

    /// The same playlist at the same times, in another order.
    pub fn reshuffled(&mut self) -> Self {
        Self::new(self.scenes.clone(), self.dwell, self.since, self.random.fork())
    }

    pub fn set_playlist(&mut self, scenes: Vec<PathBuf>) {
        if scenes != self.scenes {
            (self.scenes, self.round) = (scenes, Vec::new());
        }
    }

    /// The turn that has become due. Turns begin at whole multiples of the dwell, so that monitors change together.
    pub fn due(&mut self, clock: f64, fade_seconds: f64) -> Option<Turn> {
        let turns = Some(((clock - self.since) / self.dwell).floor()).filter(|&turns| turns >= 1.0)?;
        self.next(self.since + turns * self.dwell, fade_seconds)
    }

    /// Every scene comes once a round, and none twice in a row. `None` if there is no playlist.
    pub fn next(&mut self, since: f64, fade_seconds: f64) -> Option<Turn> {
        if self.round.is_empty() {
            self.round.clone_from(&self.scenes);
            self.random.shuffle(&mut self.round);
            if self.round.last() == self.last.as_ref() {
                self.round.reverse();
            }
        }
        let scene = self.last.insert(self.round.pop()?).clone();
        self.since = since;
        Some(Turn { scene, seed: self.random.u32(..), since, fade_seconds: fade_seconds.min(self.dwell / 2.0) })
    }

    /// The turn to try in place of one that cannot be shown. `None` once a whole round has been tried, which twice the
    /// playlist's length is sure to include.
    pub fn skip(&mut self, turn: &Turn) -> Option<Turn> {
        self.skipped += 1;
        if self.skipped > 2 * self.scenes.len() { None } else { self.next(turn.since, turn.fade_seconds) }
    }

    /// A scene came on screen at `since`, from the playlist or not.
    pub fn record_start(&mut self, since: f64) {
        (self.since, self.skipped) = (self.since.max(since), 0);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn schedule() -> Schedule {
        Schedule::new(["a", "b", "c"].map(PathBuf::from).to_vec(), 10.0, 0.0, fastrand::Rng::with_seed(1))
    }

    #[test]
    fn rounds_are_complete_shuffled_and_freshly_seeded() {
        let mut schedule = schedule();
        let turns = (0..90).map(|_| schedule.next(0.0, 1.0).unwrap());
        let (scenes, seeds): (Vec<_>, HashSet<_>) = turns.map(|turn| (turn.scene, turn.seed)).unzip();
        assert!(scenes.chunks(3).all(|round| round.iter().collect::<HashSet<_>>().len() == 3));
        assert!(scenes.windows(2).all(|pair| pair[0] != pair[1]));
        assert!(scenes.chunks(3).collect::<HashSet<_>>().len() > 3);
        assert_eq!(seeds.len(), 90);
    }

    #[test]
    fn turns_keep_their_times_however_seldom_it_is_asked() {
        let mut schedule = schedule();
        let starts =
            [9.9, 10.7, 11.0, 73.0].map(|clock| schedule.due(clock, 8.0).map(|turn| (turn.since, turn.fade_seconds)));
        assert_eq!(starts, [None, Some((10.0, 5.0)), None, Some((70.0, 5.0))]);
    }
}
