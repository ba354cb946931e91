//! The `cpu` back end beside quick-noise, the fastest library that we know of, on one thread.
//!
//! `cargo bench --features rival` gives quick-noise its run-time dispatch. Its other fast setting
//! needs the whole build made for this processor, so this program then builds and runs itself again
//! that way, and the better figure counts. Ours is always the ordinary release build.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use quick_noise::simd::{Arch, Simd, dispatch_simd};
use quick_noise::{Fbm, Grid, Perlin};
use serde_json::Value;

type Outcome<T> = Result<T, Box<dyn Error>>;

const WIDTH: usize = 1920;
const HEIGHT: usize = 1080;
/// The benchmark scenes' two cells per canvas height, per pixel.
const FREQUENCY: f32 = 2.0 / HEIGHT as f32;
/// A shared machine is slow at times. So each round measures everything once, and every figure is
/// its best median of this many rounds.
const ROUNDS: usize = 4;

fn grid<A: Arch>(frame: u32) -> Grid<3, A> {
    Grid::<3, A>::new(WIDTH, HEIGHT, 1).seed(7).sample_position(0.0, 0.0, f64::from(frame))
}

#[dispatch_simd(A)]
fn quick_noise_flat(frame: u32, out: &mut [f32]) {
    grid::<A>(frame).builder::<Fbm, Perlin>().octaves(6).frequency(FREQUENCY).fill(out);
}

#[dispatch_simd(A)]
fn quick_noise_warp(frame: u32, pushes: &mut [Vec<f32>; 2], out: &mut [f32]) {
    let grid = grid::<A>(frame);
    for (push, seed) in pushes.iter_mut().zip(0..) {
        grid.builder::<Fbm, Perlin>().seed(seed).octaves(4).frequency(FREQUENCY).fill(push);
    }
    let [x, y] = [0, 1].map(|axis| pushes[axis].chunks_exact(Simd::<f32, A>::LANES).map(Simd::<f32, A>::from_slice));
    let z = std::iter::repeat(Simd::<f32, A>::splat(0.0));
    grid.warp_builder::<Fbm, Perlin>(0.5 * HEIGHT as f32, x, y, z).octaves(6).frequency(FREQUENCY).fill(out);
}

fn time(mut work: impl FnMut(u32, &mut [f32])) -> Outcome<f64> {
    let (mut out, mut times) = (vec![0.0; WIDTH * HEIGHT], Vec::new());
    let started = Instant::now();
    // The first frame allocates, and must not be the median.
    while times.len() < 5 || started.elapsed() < Duration::from_millis(500) {
        let frame_started = Instant::now();
        work(times.len() as u32, black_box(&mut out));
        times.push(frame_started.elapsed().as_secs_f64() * 1e3);
    }
    if out.iter().all(|&value| value == 0.0) {
        return Err("a baseline wrote nothing".into());
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

/// `flat` and `warp`, in milliseconds.
fn quick_noise() -> Outcome<[f64; 2]> {
    let mut pushes = [vec![0.0; WIDTH * HEIGHT], vec![0.0; WIDTH * HEIGHT]];
    Ok([time(quick_noise_flat)?, time(|frame, out| quick_noise_warp(frame, &mut pushes, out))?])
}

fn json_from(command: &mut Command) -> Outcome<Value> {
    let output = command.stderr(Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err(format!("{command:?} failed").into());
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}

/// Only quick-noise and this file are built, as a package of their own.
fn quick_noise_native(scratch: &Path) -> Outcome<[f64; 2]> {
    let manifest = format!(
        "[package]\nname = 'native'\nedition = '2024'\n[workspace]\n[[bin]]\nname = 'native'\npath = {:?}\n\
         [dependencies]\nquick-noise = '0.3'\nserde_json = '1'\n[profile.release]\nlto = true\ncodegen-units = 1\n",
        Path::new(env!("CARGO_MANIFEST_DIR")).join(file!())
    );
    std::fs::write(scratch.join("Cargo.toml"), manifest)?;
    std::fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("Cargo.lock"), scratch.join("Cargo.lock"))?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(scratch).env("RUSTFLAGS", "-Ctarget-cpu=native -Awarnings").env_remove("CARGO_TARGET_DIR");
    Ok(serde_json::from_value(json_from(cargo.args(["run", "--quiet", "--release"]))?)?)
}

/// Our library, in the same loop as quick-noise.
#[cfg(feature = "rival")]
fn ours(scene: &str, [width, height]: [u32; 2], threads: usize) -> Outcome<f64> {
    let (scene, view) = (noisedrift::Scene::parse(scene)?, noisedrift::View::new(width, height)?);
    let mut fields = noisedrift::Fields::default();
    let frame = |frame: u32, out: &mut [f32]| {
        let computed = fields.compute(&scene, f64::from(frame) / 60.0, view).ok();
        out[0] = computed.and_then(|()| fields.row(0, 0)).map_or(0.0, |row| row[0]);
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
    Ok(pool.install(|| time(frame).map_err(|error| error.to_string()))?)
}

/// Every figure once, in milliseconds, by name.
#[cfg(feature = "rival")]
fn round(program: &str, scratch: &Path) -> Outcome<Vec<(String, f64)>> {
    let reference = |scene: &str| -> Outcome<f64> {
        let mut command = Command::new(program);
        command.args(["bench", "--json", "--backend", "reference", "--threads", "1", "--scene", scene]);
        let report = json_from(command.env("WGPU_BACKEND", "noop"))?;
        Ok(report["results"][0]["field_ms"]["p50"].as_f64().ok_or("the report has no field time")?)
    };
    let [flat, warp] = [include_str!("../assets/scenes/flat.toml"), include_str!("../assets/scenes/warp.toml")];
    let size = [WIDTH as u32, HEIGHT as u32];
    let mut figures = vec![("filling the buffer".into(), time(|frame, out| out.fill(1.0 + frame as f32))?)];
    let (native, dispatched) = (quick_noise_native(scratch)?, quick_noise()?);
    for (index, (scene, text)) in [("flat", flat), ("warp", warp)].into_iter().enumerate() {
        figures.extend([
            (format!("{scene}: cpu"), ours(text, size, 1)?),
            (format!("{scene}: quick-noise, run-time dispatch"), dispatched[index]),
            (format!("{scene}: quick-noise, target-cpu=native"), native[index]),
            (format!("{scene}: reference"), reference(scene)?),
            (format!("{scene}: cpu, ten times the pixels"), ours(text, [6072, 3415], 1)?),
        ]);
    }
    for (name, keys) in [
        ("billow", "fractal = 'billow'"),
        ("ridged", "fractal = 'ridged'"),
        ("lacunarity 2.1 and drift", "lacunarity = 2.1\ndrift = [0.013, 0.021]"),
    ] {
        figures.push((format!("flat: cpu, {name}"), ours(&format!("{flat}{keys}\n"), size, 1)?));
    }
    figures.push(("warp at 4K: cpu, two threads".into(), ours(warp, [3840, 2160], 2)?));
    figures.push(("warp at 4K: cpu, one thread".into(), ours(warp, [3840, 2160], 1)?));
    Ok(figures)
}

/// As built by [`quick_noise_native`].
#[cfg(not(feature = "rival"))]
fn main() -> Outcome<()> {
    println!("{:?}", quick_noise()?);
    Ok(())
}

#[cfg(feature = "rival")]
fn main() -> Outcome<()> {
    let (program, scratch) =
        (env!("CARGO_BIN_EXE_noisedrift"), Path::new(env!("CARGO_TARGET_TMPDIR")).join("cpu-bench"));
    std::fs::create_dir_all(&scratch)?;

    let mut best = round(program, &scratch)?;
    for _ in 1..ROUNDS {
        best.iter_mut().zip(round(program, &scratch)?).for_each(|((_, best), (_, ms))| *best = ms.min(*best));
    }
    println!("{WIDTH}x{HEIGHT} on one thread unless stated; each also as a multiple of its scene's first row");
    for (name, ms) in &best {
        let first = best.iter().find(|(other, _)| other.split(':').next() == name.split(':').next());
        println!("{name:<42}{ms:>9.3} ms{:>9.2}x", ms / first.map_or(*ms, |(_, first)| *first));
    }
    Ok(())
}
