//! Reduces the work of a job. Fields that nothing reads are left out, and smooth ones are computed on a coarser grid.

use super::{Enlargement, Grid, Job, Layer, Roughness, Sheet};

pub const MAX_SHEETS: usize = 4;
/// The spacing of each grid in fine samples, the coarsest first. A spacing above 8 would save almost nothing more.
const STEPS: [u32; MAX_SHEETS] = [8, 4, 2, 1];
/// The relative error that is always allowed in a slope taken between neighbouring coarse samples. The slope of the
/// interpolating cubic is far more accurate than that.
const MIN_SLOPE_TOLERANCE: f64 = 0.05;

impl Job {
    /// The cheapest job that delivers the fields that are `wanted`. `first` is the number of its first
    /// sample on the canvas: coarse samples keep their places there, so that tiles agree. Enlarging
    /// may change a field as much as moving it by `shift` samples would.
    pub fn thinned(self, wanted: impl Fn(usize) -> bool, first: [i32; 2], shift: f64) -> Self {
        let coarsest_levels = self.coarsest_levels(shift);
        // Last field first, so that each is known to be needed before its sources are looked at.
        let mut needed = vec![[false; STEPS.len()]; self.fields.len()];
        for (field, &coarsest) in coarsest_levels.iter().enumerate().rev() {
            needed[field][STEPS.len() - 1] |= wanted(field);
            needed[field][coarsest] |= needed[field][coarsest..].contains(&true);
            let sources = self.fields[field].warp.into_iter().flat_map(|warp| warp.pushes());
            for ((source, _), level) in sources.flat_map(|push| (0..=coarsest).map(move |level| (push, level))) {
                needed[source][level] |= needed[field][level];
            }
        }

        let levels = (0..STEPS.len()).filter(|&level| needed.iter().any(|needed| needed[level]));
        let spans = Span { first, size: self.fine.grid.size, step: 1 }.under(levels.collect());
        let mut sheets: Vec<Sheet> = Vec::new();
        for &(level, span) in &spans {
            let layer = |field: usize| {
                let sheet = spans.iter().position(|&(other, _)| other == coarsest_levels[field] && other < level);
                let from = sheet.map(|sheet| span.enlargement(spans[sheet].1, sheet, sheets[sheet].layer_of(field)));
                Layer { field, from }
            };
            let layers = (0..coarsest_levels.len()).filter(|&field| needed[field][level]).map(layer).collect();
            sheets.push(Sheet { grid: span.grid(&self.fine.grid, first), layers });
        }
        Self { fine: sheets.pop().unwrap_or(self.fine), coarse: sheets, ..self }
    }

    /// The coarsest of [`STEPS`] that suits each field. Computing a field without warp costs no more than
    /// enlarging it, so it is computed on whichever grid it is needed.
    fn coarsest_levels(&self, shift: f64) -> Vec<usize> {
        let (pitch, mut coarsest_levels) = (self.fine.grid.pitch, vec![STEPS.len() - 1; self.fields.len()]);
        for (level, &step) in STEPS.iter().enumerate().rev().skip(1) {
            for (field, roughness) in Roughness::of(&self.fields, pitch * f64::from(step)).iter().enumerate() {
                let is_close = roughness.error <= shift * roughness.slope * pitch
                    && roughness.slope_error <= shift.max(MIN_SLOPE_TOLERANCE) * roughness.slope;
                if is_close && self.fields[field].warp.is_some() {
                    coarsest_levels[field] = level;
                }
            }
        }
        coarsest_levels
    }
}

/// A rectangle of every `step`th fine sample, counted in those.
#[derive(Clone, Copy)]
struct Span {
    first: [i32; 2],
    size: [u32; 2],
    step: u32,
}

impl Span {
    /// One for each of `levels`, with all the samples that a cubic needs for the finer ones.
    fn under(mut self, levels: Vec<usize>) -> Vec<(usize, Self)> {
        let mut spans = Vec::new();
        for level in levels.into_iter().rev() {
            let ratio = (STEPS[level] / self.step) as i32;
            if ratio > 1 {
                let first = self.first.map(|first| first.div_euclid(ratio) - 1);
                let last = |axis: usize| (self.first[axis] + self.size[axis] as i32 - 1).div_euclid(ratio) + 2;
                self =
                    Self { first, size: [0, 1].map(|axis| (last(axis) - first[axis] + 1) as u32), step: STEPS[level] };
            }
            spans.insert(0, (level, self));
        }
        spans
    }

    fn grid(self, fine: &Grid, fine_first: [i32; 2]) -> Grid {
        let step = f64::from(self.step);
        let offset = |axis: usize| f64::from(self.first[axis]) * step - f64::from(fine_first[axis]) + 0.5 - 0.5 * step;
        let origin = [0, 1].map(|axis| fine.origin[axis] + offset(axis) * fine.pitch);
        Grid { size: self.size, origin, pitch: fine.pitch * step }
    }

    fn enlargement(self, coarse: Self, sheet: usize, layer: usize) -> Enlargement {
        let step = coarse.step / self.step;
        let start = [0, 1].map(|axis| (self.first[axis] - (coarse.first[axis] + 1) * step as i32) as u32);
        Enlargement { start, step, sheet: sheet as u16, layer: layer as u16 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;
    use crate::testing::cases;

    fn steps(job: &Job) -> Vec<(f64, Vec<usize>)> {
        let fields = |sheet: &Sheet| sheet.layers.iter().map(|layer| layer.field).collect();
        job.sheets().map(|sheet| (sheet.grid.pitch / job.fine.grid.pitch, fields(sheet))).collect()
    }

    #[test]
    fn a_fields_own_numbers_choose_its_grid_and_what_nothing_reads_is_left_out() {
        let thinned = |keys: &str| {
            let text =
                format!("field = [{{name = 'a', octaves = 2}}, {{}}, {{warp = {{y = 'a', strength = 0.1}}, {keys}}}]");
            steps(&Scene::from_toml(&text).unwrap().job(0.0, Grid::canvas([9, 2160])).thinned(
                |field| field == 2,
                [0; 2],
                0.02,
            ))
        };
        assert_eq!(thinned("octaves = 2"), [(8.0, vec![0, 2]), (1.0, vec![2])]);
        assert_eq!(thinned("octaves = 2, frequency = 35"), [(2.0, vec![0, 2]), (1.0, vec![2])]);
        for rough in ["octaves = 9", "frequency = 99", "octaves = 2, stretch = [1, -99]", "fractal = 'ridged'"] {
            assert_eq!(thinned(rough), [(1.0, vec![0, 2])], "{rough}");
        }
    }

    #[test]
    fn an_enlarged_field_and_its_slope_are_as_close_as_promised() {
        for (name, rows, shift) in
            [("contours", 1080, 0.02), ("warp", 2160, 0.2), ("ink", 2160, 0.02), ("embers", 2160, 0.2)]
        {
            let exact = Scene::built_in(name).unwrap().job(37.0, Grid { size: [200, 150], ..Grid::canvas([1, rows]) });
            let field = exact.fields.iter().rposition(|field| field.warp.is_some()).unwrap();
            let thinned = exact.clone().thinned(|wanted| wanted == field, [0; 2], shift);
            assert!(thinned.fine.layers[0].from.is_some(), "{name}");
            let (exact, thinned) = (cases::expected(&exact), cases::expected(&thinned));
            let (mut error, mut slope, mut slope_error) = (0.0, 0.0, 0.0);
            for row in 0..150 {
                for (exact, thinned) in exact.row(field, row).windows(2).zip(thinned.row(0, row).windows(2)) {
                    error += f64::from(exact[0] - thinned[0]).powi(2);
                    slope += f64::from(exact[1] - exact[0]).powi(2);
                    slope_error += f64::from(exact[1] - exact[0] - thinned[1] + thinned[0]).powi(2);
                }
            }
            let found = [error, slope_error].map(|squares| (squares / slope).sqrt());
            assert!(found.iter().all(|&found| found > 0.0 && found < shift), "{name}: {found:?}");
        }
    }
}
