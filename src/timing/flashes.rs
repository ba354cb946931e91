//! Counting flashes as WCAG 2.3.1 defines them, in a coarse grid of the pictures that are shown.
//!
//! A flash is a pair of opposite changes, in luminance or in saturated red. More than three in a second
//! are too many if they cover a quarter of any part of the screen that is a third of it each way.

use web_time::Instant;

/// Columns and rows. `shaders/probe.wgsl` has the same numbers.
pub const GRID: [usize; 2] = [48, 27];
/// Each cell is the mean of this many samples each way.
pub const SAMPLES_A_SIDE: usize = 4;
const AREA: [usize; 2] = [GRID[0] / 3, GRID[1] / 3];
const MOST_CELLS: usize = AREA[0] * AREA[1] / 4;
const MOST_CHANGES: usize = 6;
/// The least change that counts, in luminance and in red.
const THRESHOLDS: [f32; 2] = [0.1, 20.0 / 320.0];
/// A change counts only if its darker end is below this.
const BRIGHT: f32 = 0.8;

/// The mean linear light of each cell, row by row.
pub type Grid = Vec<[f32; 3]>;

/// The grid of a picture in memory. `light_at` is given a column and a row.
pub fn grid_of(size: [u32; 2], light_at: impl Fn(usize, usize) -> [f32; 3]) -> Grid {
    let mut grid = vec![[0.0; 3]; GRID[0] * GRID[1]];
    let [across, down] = GRID.map(|cells| cells * SAMPLES_A_SIDE);
    for (x, y) in (0..down).flat_map(|y| (0..across).map(move |x| (x, y))) {
        let light =
            light_at((2 * x + 1) * size[0] as usize / (2 * across), (2 * y + 1) * size[1] as usize / (2 * down));
        for (mean, light) in grid[y / SAMPLES_A_SIDE * GRID[0] + x / SAMPLES_A_SIDE].iter_mut().zip(light) {
            *mean += light.clamp(0.0, 1.0) / SAMPLES_A_SIDE.pow(2) as f32;
        }
    }
    grid
}

/// One quantity in one cell.
#[derive(Clone, Copy)]
struct Track {
    /// Since the last change.
    lowest: f32,
    highest: f32,
    was_rising: Option<bool>,
    /// The latest is first.
    changes: [Option<Instant>; MOST_CHANGES + 1],
}

impl Track {
    fn new(value: f32) -> Self {
        Self { lowest: value, highest: value, was_rising: None, changes: [None; _] }
    }

    fn follow(&mut self, now: Instant, value: f32, threshold: f32) {
        self.lowest = self.lowest.min(value);
        self.highest = self.highest.max(value);
        let rises = self.was_rising != Some(true) && value - self.lowest >= threshold && self.lowest < BRIGHT;
        let falls = self.was_rising != Some(false) && self.highest - value >= threshold && value < BRIGHT;
        if rises || falls {
            self.changes.rotate_right(1);
            self.changes[0] = Some(now);
            *self = Self { was_rising: Some(rises), changes: self.changes, ..Self::new(value) };
        }
    }

    fn changes_in_last_second(&self, now: Instant) -> usize {
        self.changes.iter().flatten().take_while(|&&time| now.saturating_duration_since(time).as_secs() < 1).count()
    }
}

#[derive(Default)]
pub struct Flashes {
    cells: Vec<[Track; 2]>,
    /// The cells as they would be after the picture in question.
    next: Vec<[Track; 2]>,
}

impl Flashes {
    /// Whether a picture may be shown now. If so, it is counted as shown.
    pub fn admit(&mut self, now: Instant, grid: &[[f32; 3]]) -> bool {
        if self.cells.is_empty() {
            self.cells = grid.iter().map(|&light| quantities(light).map(Track::new)).collect();
        }
        self.next.clone_from(&self.cells);
        for (tracks, &light) in self.next.iter_mut().zip(grid) {
            for ((track, value), threshold) in tracks.iter_mut().zip(quantities(light)).zip(THRESHOLDS) {
                track.follow(now, value, threshold);
            }
        }
        let is_safe = !covers_too_much(&self.next, now, MOST_CHANGES + 1);
        if is_safe {
            std::mem::swap(&mut self.cells, &mut self.next);
        }
        is_safe
    }

    /// Whether so many more pictures could be too much. Until then they can be shown first and counted later.
    pub fn is_near_limit(&self, now: Instant, pictures: usize) -> bool {
        pictures > MOST_CHANGES || covers_too_much(&self.cells, now, MOST_CHANGES + 1 - pictures)
    }
}

/// Luminance, and saturated red.
fn quantities([red, green, blue]: [f32; 3]) -> [f32; 2] {
    let is_saturated = red >= 0.8 * (red + green + blue);
    [0.2126 * red + 0.7152 * green + 0.0722 * blue, if is_saturated { red - green - blue } else { 0.0 }]
}

/// Whether the cells with at least so many changes in the last second fill too much of any area.
fn covers_too_much(cells: &[[Track; 2]], now: Instant, changes: usize) -> bool {
    let is_flashing = |tracks: &[Track; 2]| tracks.iter().any(|track| track.changes_in_last_second(now) >= changes);
    if cells.iter().filter(|tracks| is_flashing(tracks)).count() <= MOST_CELLS {
        return false;
    }
    let flashing: Vec<bool> = cells.iter().map(is_flashing).collect();
    let count_in_area = |left: usize, top: usize| {
        let rows = flashing.chunks(GRID[0]).skip(top).take(AREA[1]);
        rows.flat_map(|row| &row[left..left + AREA[0]]).filter(|&&is_flashing| is_flashing).count()
    };
    (0..=GRID[1] - AREA[1]).any(|top| (0..=GRID[0] - AREA[0]).any(|left| count_in_area(left, top) > MOST_CELLS))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    /// Three seconds at 120 Hz, in which the top left `side` by `side` cells alternate. Returns the
    /// first frame that is refused, and the most changes that were shown in any second.
    fn blink(hz: f64, side: usize, colours: [[f32; 3]; 2]) -> (Option<u32>, usize) {
        let (mut flashes, zero) = (Flashes::default(), Instant::now());
        let (mut refused, mut shown, mut changes) = (None, 0, Vec::new());
        for frame in 0..360 {
            let (now, half) =
                (zero + Duration::from_secs(frame.into()) / 120, (f64::from(frame) * hz / 60.0) as usize % 2);
            let grid = grid_of(GRID.map(|cells| cells as u32), |x, y| colours[if x.max(y) < side { half } else { 0 }]);
            let could_be_refused = flashes.is_near_limit(now, 1);
            if !flashes.admit(now, &grid) {
                assert!(could_be_refused);
                refused.get_or_insert(frame);
            } else if std::mem::replace(&mut shown, half) != half {
                changes.push(frame);
            }
        }
        let in_second_from = |first: &u32| changes.iter().filter(|frame| (*first..first + 120).contains(frame)).count();
        (refused, changes.iter().map(in_second_from).max().unwrap())
    }

    const STROBE: [[f32; 3]; 2] = [[0.0; 3], [1.0; 3]];

    #[test]
    fn three_flashes_a_second_are_shown_and_a_fourth_never_begins() {
        assert_eq!(blink(3.0, 48, STROBE), (None, 6));
        assert_eq!([4.0, 10.0, 60.0].map(|hz| blink(hz, 48, STROBE)), [(Some(105), 6), (Some(42), 6), (Some(7), 6)]);
    }

    #[test]
    fn small_faint_and_bright_changes_do_not_count_but_red_ones_do() {
        for (side, colours, is_refused) in [
            (6, STROBE, false),
            (7, STROBE, true),
            (48, [[0.3; 3], [0.39; 3]], false),
            (48, [[0.3; 3], [0.41; 3]], true),
            (48, [[0.85; 3], [1.0; 3]], false),
            (48, [[0.9, 0.0, 0.0], [0.19; 3]], true),
        ] {
            assert_eq!(blink(10.0, side, colours).0.is_some(), is_refused, "{side} {colours:?}");
        }
    }

    #[test]
    fn the_shader_has_the_same_grid() {
        let expected =
            format!("const GRID = vec2({}u, {}u);\nconst SAMPLES_A_SIDE = {SAMPLES_A_SIDE}u;", GRID[0], GRID[1]);
        assert!(include_str!("../../shaders/probe.wgsl").contains(&expected));
    }
}
