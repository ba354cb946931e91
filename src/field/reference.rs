//! The definition of a field: the `noise` crate, pixel by pixel, in f64.

use noise::{Billow, Fbm, MultiFractal, NoiseFn, Perlin, RidgedMulti};

use super::{Enlargement, Fields, Fractal, Job, Layer, MAX_FIELDS, Sheet, bands};
use crate::error::Result;

/// Some tens of microseconds of work.
const COLUMNS_PER_CHECK: usize = 32;

/// Fills `out`, laid out as [`Job::shape`] says, unless `should_continue` returns false first.
pub fn compute(job: &Job, out: &mut [f32], should_continue: &(impl Fn() -> bool + Sync)) -> Result<()> {
    let mut coarse = Vec::new();
    for sheet in &job.coarse {
        let mut fields = Fields::new(sheet.shape())?;
        fill(job, sheet, &coarse, fields.values_mut(), should_continue);
        coarse.push(fields);
    }
    fill(job, &job.fine, &coarse, out, should_continue);
    Ok(())
}

fn fill(job: &Job, sheet: &Sheet, coarse: &[Fields], out: &mut [f32], should_continue: &(impl Fn() -> bool + Sync)) {
    let shape = sheet.shape();
    let fractals: Vec<_> = sheet.layers.iter().map(|layer| fractal(job, layer.field)).collect();
    bands::for_each(out, shape.stride(), |row, out| {
        // The destination may be write-combining memory, which is only fast for long runs.
        let mut line = vec![0.0; out.len()];
        for column in 0..shape.width {
            if column % COLUMNS_PER_CHECK == 0 && !should_continue() {
                return;
            }
            let centre = [sheet.grid.centre(0, column), sheet.grid.centre(1, row)];
            let mut values = [0.0; MAX_FIELDS];
            for (layer, &Layer { field: index, from }) in sheet.layers.iter().enumerate() {
                let field = &job.fields[index];
                let [x, y] = [0, 1].map(|axis| {
                    let push = field.warp.and_then(|warp| Some(warp.strength * values[warp.sources[axis]?]));
                    centre[axis] * field.stretch[axis]
                        + field.offset[axis]
                        + field.drift[axis] * job.time
                        + push.unwrap_or(0.0)
                });
                values[index] = match from {
                    None => fractals[layer].get([x, y, field.offset[2] + field.speed * job.time]),
                    Some(from) => enlarged(from, coarse, column, row),
                };
                line[layer * shape.pitch() + column] = values[index] as f32;
            }
        }
        out.copy_from_slice(&line);
    });
}

fn enlarged(from: Enlargement, coarse: &[Fields], column: usize, row: usize) -> f64 {
    let ((left, across), (top, down)) = (from.taps(0, column), from.taps(1, row));
    let sample = |x: usize, y: usize| coarse[usize::from(from.sheet)].row(from.layer.into(), top + y)[left + x];
    (0..4).flat_map(|y| (0..4).map(move |x| across[x] * down[y] * f64::from(sample(x, y)))).sum()
}

pub fn fields(job: &Job) -> Result<Fields> {
    let mut fields = Fields::new(job.shape())?;
    compute(job, fields.values_mut(), &|| true)?;
    Ok(fields)
}

fn fractal(job: &Job, index: usize) -> Box<dyn NoiseFn<f64, 3> + Sync> {
    let field = &job.fields[index];
    // `new(seed)` would make the same sources, but its `seed + octave` overflows near `u32::MAX`.
    let sources = (0..field.octaves).map(|octave| Perlin::new(job.octave_seed(index, octave))).collect();
    macro_rules! build {
        ($fractal:ident) => {
            Box::new(
                $fractal::<Perlin>::new(0)
                    .set_octaves(field.octaves)
                    .set_frequency(field.frequency)
                    .set_lacunarity(field.lacunarity)
                    .set_persistence(field.persistence)
                    .set_sources(sources),
            )
        };
    }
    match field.fractal {
        Fractal::Fbm => build!(Fbm),
        Fractal::Billow => build!(Billow),
        Fractal::Ridged => build!(RidgedMulti),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::Grid;
    use crate::scene::Scene;
    use crate::testing::cases;

    /// The documented formula, written out with none of the code above.
    #[test]
    fn it_is_the_documented_formula() {
        let scene = Scene::from_toml(
            "seed = 5\nfield = [{name = 'a', fractal = 'billow', octaves = 2}, {fractal = 'ridged', frequency = 3, octaves = 7, \
             lacunarity = 2.1, persistence = 0.6, speed = 0.2, drift = [0.1, -0.2], stretch = [2, 0.5], offset = [1, 2, 3], \
             warp = {y = 'a', strength = 0.25}}]",
        );
        let fields = cases::expected(&scene.unwrap().job(4.0, Grid::canvas([9, 5])));
        let (x, y) = (7.5 / 5.0, 3.5 / 5.0);
        let billow =
            Billow::<Perlin>::new(5).set_octaves(2).set_frequency(2.0).set_lacunarity(2.0).set_persistence(0.5);
        let ridged =
            RidgedMulti::<Perlin>::new(21).set_octaves(7).set_frequency(3.0).set_lacunarity(2.1).set_persistence(0.6);
        let a = billow.get([x, y, 0.2]);
        let b = ridged.get([x * 2.0 + 1.0 + 0.4, y * 0.5 + 2.0 - 0.8 + 0.25 * a, 3.8]);
        assert!((f64::from(fields.row(0, 3)[7]) - a).abs() < 1e-7);
        assert!((f64::from(fields.row(1, 3)[7]) - b).abs() < 1e-7);
    }
}
