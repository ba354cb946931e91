//! Scenes in shuffled order, each with a fresh seed.

use std::path::PathBuf;

pub struct Playlist {
    scenes: Vec<PathBuf>,
    /// What is left of this round, last first.
    round: Vec<PathBuf>,
    last: Option<PathBuf>,
    random: fastrand::Rng,
}

impl Playlist {
    pub fn new(scenes: Vec<PathBuf>, random: fastrand::Rng) -> Self {
        Self { scenes, round: Vec::new(), last: None, random }
    }

    pub fn length(&self) -> usize {
        self.scenes.len()
    }

    /// Every scene comes once a round, and none twice running.
    pub fn advance(&mut self) -> Option<(PathBuf, u32)> {
        if self.round.is_empty() {
            self.round.clone_from(&self.scenes);
            self.random.shuffle(&mut self.round);
            if self.round.last() == self.last.as_ref() {
                self.round.reverse();
            }
        }
        self.last = self.round.pop();
        Some((self.last.clone()?, self.random.u32(..)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn rounds_are_complete_shuffled_and_freshly_seeded() {
        let mut playlist = Playlist::new(["a", "b", "c"].map(PathBuf::from).to_vec(), fastrand::Rng::with_seed(1));
        let (scenes, seeds): (Vec<_>, HashSet<_>) = (0..90).map(|_| playlist.advance().unwrap()).unzip();
        assert!(scenes.chunks(3).all(|round| round.iter().collect::<HashSet<_>>().len() == 3));
        assert!(scenes.windows(2).all(|pair| pair[0] != pair[1]));
        assert!(scenes.chunks(3).collect::<HashSet<_>>().len() > 3);
        assert_eq!(seeds.len(), 90);
    }
}
