//! The frames on which every back end is compared with the `noise` crate.

use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};

use crate::field::{Field, Fields, Fractal, Grid, Job, MAX_FIELDS, MAX_OCTAVES, Warp, reference};
use crate::scene::Scene;

pub const TEN_YEARS: f64 = 315_576_000.0;

pub fn expected(job: &Job) -> Fields {
    reference::fields(job).unwrap()
}

pub fn built_in(name: &str, size: [u32; 2], time: f64) -> Job {
    Scene::built_in(name).unwrap().job(time, Grid::canvas(size))
}

/// A field on each coarse grid, each of which warps a finer one.
pub fn on_every_grid(size: [u32; 2]) -> Job {
    let warped = |name: &str, source: &str, frequency: u32| {
        format!("{{name = '{name}', frequency = {frequency}, octaves = 1, warp = {{x = '{source}', strength = 0.01}}}}")
    };
    let chain = [warped("b", "a", 2), warped("c", "b", 11), warped("d", "c", 30), warped("e", "d", 200)].join(", ");
    let scene = Scene::from_toml(&format!("field = [{{name = 'a', octaves = 1}}, {chain}]")).unwrap();
    let job =
        scene.job(3.0, Grid { size, origin: [0.3, 0.1], pitch: 1e-3 }).thinned(|field| field > 0, [-13, 21], 0.01);
    assert_eq!(job.sheets().map(|sheet| sheet.layers.len()).collect::<Vec<_>>(), [2, 2, 2, 4]);
    job
}

/// Runs `compute` on the fixed frames and on `random` seeded random ones.
pub fn hold_against_the_crate(random: u32, mut compute: impl FnMut(&Job) -> Fields) {
    for job in fixed_jobs() {
        if let Err(problem) = compare(&job, &compute(&job), 1e-4) {
            panic!("{problem} in {:?} at {} s on {:?}", job.fields, job.time, job.fine.grid);
        }
    }
    let compute = RefCell::new(compute);
    let config = Config { max_shrink_iters: 200, ..crate::testing::seeded(random) };
    let outcome = TestRunner::new(config)
        .run(&jobs(), |job| compare(&job, &compute.borrow_mut()(&job), 1e-3).map_err(TestCaseError::fail));
    if let Err(proptest::test_runner::TestError::Fail(problem, job)) = &outcome {
        panic!("{problem} in {:?} at {} s on {:?}", job.fields, job.time, job.fine.grid);
    }
    outcome.unwrap();
}

fn compare(job: &Job, fields: &Fields, warped_tolerance: f32) -> Result<(), String> {
    assert_eq!(fields.shape, job.shape());
    let expected = expected(job);
    for (layer, field) in job.fine.layers.iter().map(|layer| &job.fields[layer.field]).enumerate() {
        let error = fields.max_difference(&expected, layer);
        if error > if field.warp.is_some() { warped_tolerance } else { 1e-4 } {
            return Err(format!("field {layer} is off by {error:e}"));
        }
    }
    Ok(())
}

fn fixed_jobs() -> Vec<Job> {
    let mut jobs = Vec::new();
    for name in ["flat", "warp"] {
        for (size, time) in
            [([1, 1], 0.0), ([1921, 3], 1.5), ([3, 1081], 37.0), ([480, 270], 0.0), ([333, 517], TEN_YEARS)]
        {
            jobs.push(built_in(name, size, time));
        }
    }
    jobs.extend([[1, 1], [131, 67], [700, 5]].map(on_every_grid));
    let custom = |text: &str, size, time| Scene::from_toml(text).unwrap().job(time, Grid::canvas(size));
    // Many cells, each tall enough for the polynomial, and a slice near the middle: where values reach the clamp.
    for time in [0.4, 0.5, 7.6] {
        let job = custom("field = [{frequency = 64, octaves = 1, speed = 0.015625}]", [900, 700], time);
        assert!(expected(&job).values().iter().any(|value| value.abs() == 1.0), "this frame must reach the clamp");
        jobs.push(job);
    }
    jobs.push(custom(
        "seed = 4294967295\nfield = [{octaves = 12}, {fractal = 'ridged', frequency = 256, octaves = 12}]",
        [70, 70],
        TEN_YEARS,
    ));
    jobs.push(custom("field = [{frequency = 0}, {stretch = [0, 0]}, {frequency = 9000, octaves = 3}, {lacunarity = 0.3, frequency = 90}]", [16384, 2], 3.0));
    jobs
}

fn jobs() -> impl Strategy<Value = Job> {
    let size = prop_oneof![
        1 => Just([1, 1]),
        1 => Just([1921, 3]),
        6 => [1..150u32, 1..150u32],
        2 => [1..20u32, 300..900u32],
    ];
    let seed = prop_oneof![Just(u32::MAX), u32::MAX - 130.., any::<u32>()];
    let time = prop_oneof![Just(0.0), 0.0..100.0, 0.0..TEN_YEARS, Just(TEN_YEARS)];
    let fields = prop::collection::vec(fields(), 1..=MAX_FIELDS);
    // Zoomed in, so that some fields are smooth enough to be enlarged.
    let thinning = prop::option::weighted(0.25, (any::<u8>(), [-99..99, -99..99], 1.0..999.0));
    (size, seed, time, fields, thinning).prop_map(|(size, seed, time, mut fields, thinning)| {
        make_ordinary(&mut fields, f64::from(size[0]) / f64::from(size[1]));
        let Some((wanted, first, zoom)) = thinning else { return Job::exact(fields, seed, time, Grid::canvas(size)) };
        let (last, grid) = (fields.len() - 1, Grid::canvas(size));
        let job = Job::exact(fields, seed, time, Grid { pitch: grid.pitch / zoom, ..grid });
        job.thinned(|field| field == last || wanted >> field & 1 != 0, first, 0.1)
    })
}

fn fields() -> impl Strategy<Value = Field> {
    let fractal = prop::sample::select(&Fractal::ALL[..]);
    let frequency = prop_oneof![3 => 0.1..8.0, 1 => 8.0..256.0];
    let lacunarity = prop_oneof![Just(2.0), 1.2..3.0];
    let stretch = prop_oneof![Just([1.0, 1.0]), [-2.0..2.0, -2.0..2.0]];
    let drift = prop_oneof![Just([0.0, 0.0]), [-0.1..0.1, -0.1..0.1]];
    let source = || prop::option::weighted(0.9, 0..MAX_FIELDS);
    let warp =
        prop::option::of(([source(), source()], -1.2..1.2).prop_map(|(sources, strength)| Warp { sources, strength }));
    let offset = [-500.0..500.0, -500.0..500.0, -500.0..500.0];
    (fractal, frequency, 1..=MAX_OCTAVES, lacunarity, 0.2..0.9, -1.0..1.0, drift, stretch, offset, warp).prop_map(
        |(fractal, frequency, octaves, lacunarity, persistence, speed, drift, stretch, offset, warp)| Field {
            reach: Field::default().reach,
            name: None,
            fractal,
            frequency,
            octaves,
            lacunarity,
            persistence,
            speed,
            drift,
            stretch,
            offset,
            warp,
        },
    )
}

/// Brings random fields within what `docs/scenes.md` calls ordinary, and points warps backwards.
fn make_ordinary(fields: &mut [Field], aspect: f64) {
    // How many times a field's warps amplify a rounding error in their sources.
    let mut gains: Vec<f64> = Vec::new();
    for (layer, field) in fields.iter_mut().enumerate() {
        let across = (aspect * field.stretch[0].abs()).max(field.stretch[1].abs()).max(1.0);
        field.frequency = field.frequency.min(256.0 / across);
        field.persistence = field.persistence.min(1.1 / field.lacunarity);
        field.warp = field.warp.filter(|_| layer > 0);
        let mut gain = 1.0;
        if let Some(warp) = &mut field.warp {
            warp.sources = warp.sources.map(|source| source.map(|source| source % layer));
            let inherited = warp.sources.iter().flatten().map(|&source| gains[source]).fold(1.0, f64::max);
            let slope = field.frequency * field.octaves as f64;
            let most = 200.0 / (inherited * slope);
            warp.strength = warp.strength.clamp(-most, most);
            gain = slope * (across + warp.strength.abs() * inherited);
        }
        gains.push(gain);
    }
}
