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
/// Shared machines have slow spells. So each round measures everything once, and every figure is
/// its best median of this many rounds.
const ROUNDS: usize = 4;
const QUICK_NOISE_ONLY: &str = "--quick-noise-only";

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
    while started.elapsed() < Duration::from_millis(500) {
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
    cargo.current_dir(scratch).env("RUSTFLAGS", "-Ctarget-cpu=native").env_remove("CARGO_TARGET_DIR");
    Ok(serde_json::from_value(json_from(cargo.args(["run", "--quiet", "--release", "--", QUICK_NOISE_ONLY]))?)?)
}

/// Every figure once, in milliseconds, by name.
fn round(program: &str, scratch: &Path) -> Outcome<Vec<(String, f64)>> {
    let ours = |backend: &str, scene: &Path, size: &str, threads: &str| -> Outcome<f64> {
        let mut command = Command::new(program);
        command
            .args(["bench", "--json", "--backend", backend, "--size", size, "--threads", threads, "--scene"])
            .arg(scene);
        // With no adapter the fields go to ordinary memory, as quick-noise's do.
        let report = json_from(command.env("WGPU_BACKEND", "noop"))?;
        Ok(report["results"][0]["field_ms"]["p50"].as_f64().ok_or("the report has no field time")?)
    };
    let mut figures = vec![("filling the buffer".into(), time(|frame, out| out.fill(1.0 + frame as f32))?)];
    let (native, dispatched) = (quick_noise_native(scratch)?, quick_noise()?);
    for (index, scene) in ["flat", "warp"].into_iter().enumerate() {
        figures.extend([
            (format!("{scene}: cpu"), ours("cpu", scene.as_ref(), "1080p", "1")?),
            (format!("{scene}: quick-noise, run-time dispatch"), dispatched[index]),
            (format!("{scene}: quick-noise, target-cpu=native"), native[index]),
            (format!("{scene}: reference"), ours("reference", scene.as_ref(), "1080p", "1")?),
            (format!("{scene}: cpu, ten times the pixels"), ours("cpu", scene.as_ref(), "6072x3415", "1")?),
        ]);
    }
    for (name, keys) in [
        ("billow", "fractal = 'billow'"),
        ("ridged", "fractal = 'ridged'"),
        ("lacunarity 2.1 and drift", "lacunarity = 2.1\ndrift = [0.013, 0.021]"),
    ] {
        let file = scratch.join("variant.toml");
        std::fs::write(&file, format!("{}{keys}\n", include_str!("../assets/scenes/flat.toml")))?;
        figures.push((format!("flat: cpu, {name}"), ours("cpu", &file, "1080p", "1")?));
    }
    figures.push(("warp at 4K: cpu, two threads".into(), ours("cpu", "warp".as_ref(), "4k", "2")?));
    figures.push(("warp at 4K: cpu, one thread".into(), ours("cpu", "warp".as_ref(), "4k", "1")?));
    Ok(figures)
}

fn main() -> Outcome<()> {
    if std::env::args().any(|argument| argument == QUICK_NOISE_ONLY) {
        println!("{:?}", quick_noise()?);
        return Ok(());
    }
    let (program, scratch) = option_env!("CARGO_BIN_EXE_noisedrift")
        .zip(option_env!("CARGO_TARGET_TMPDIR"))
        .ok_or("run this with `cargo bench --features rival`")?;
    let scratch = Path::new(scratch).join("cpu-bench");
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
