//! Every back end against the `noise` crate, through the trait that the program uses.

use super::*;
use crate::error::Error;
use crate::testing::cases;

fn check_against_the_crate(backends: &Backends, kind: Kind, kernel: Kernel, random: u32) -> String {
    let mut backend = backends.open(kind.with(kernel)).unwrap();
    cases::hold_against_the_crate(random, |job| compute(backend.as_mut(), job).unwrap().to_memory().unwrap());
    if let Some(gpu) = backends.gpu() {
        gpu.wait().unwrap();
    }
    backend.device()
}

pub fn without_gpu() -> Backends {
    Backends::new(Err(Error::failure("no driver")), Options::default())
}

pub fn with_gpu() -> Backends {
    Backends::new(Ok(Gpu::for_tests()), Options::default())
}

#[test]
fn host_back_ends_match_the_crate_in_memory() {
    check_against_the_crate(&without_gpu(), Kind::Cpu, Kernel::Folded, 20);
    check_against_the_crate(&without_gpu(), Kind::Reference, Kernel::Folded, 5);
}

#[test]
fn a_slow_frame_is_polled_without_waiting_and_abandoned_for_the_next() {
    let mut backend = without_gpu().open(Kind::Reference.folded()).unwrap();
    backend.start(&cases::built_in("warp", [3840, 2160], 0.0)).unwrap();
    assert!(backend.poll(false).unwrap().is_none());
    let small = cases::built_in("flat", [40, 30], 1.0);
    let fields = compute(backend.as_mut(), &small).unwrap().to_memory().unwrap();
    assert_eq!(fields.max_difference(&cases::expected(&small), 0), 0.0);
}

#[test]
fn without_an_adapter_auto_is_cpu_and_wgpu_says_why_not() {
    assert_eq!(without_gpu().automatic(), Kind::Cpu);
    assert_eq!(without_gpu().availability(Kind::Wgpu), Availability::Missing("no driver".into()));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn host_back_ends_match_the_crate_once_uploaded() {
    check_against_the_crate(&with_gpu(), Kind::Cpu, Kernel::Folded, 40);
    check_against_the_crate(&with_gpu(), Kind::Reference, Kernel::Folded, 5);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn wgpu_matches_the_crate() {
    let backends = with_gpu();
    check_against_the_crate(&backends, Kind::Wgpu, Kernel::Folded, 200);
    check_against_the_crate(&backends, Kind::Wgpu, Kernel::Textbook, 200);
}

/// In both kernels, the three branches are fBm, billows, and billows upside down.
fn check_branches(backends: &Backends, kind: Kind) {
    let job = cases::built_in("flat", [70, 9], 3.0);
    let mut billowing = job.clone();
    billowing.fields[0].fractal = crate::field::Fractal::Billow;
    let [fbm, billows] = [&job, &billowing].map(cases::expected);
    for (kernel, axis) in [(Kernel::BranchByColumn, 0), (Kernel::BranchByRow, 1)] {
        let fields = compute(backends.open(kind.with(kernel)).unwrap().as_mut(), &job).unwrap().to_memory().unwrap();
        for (x, y) in (0..9).flat_map(|y| (0..70).map(move |x| (x, y))) {
            let expected = [fbm.row(0, y)[x], billows.row(0, y)[x], -billows.row(0, y)[x]][[x, y][axis] % 3];
            assert!((fields.row(0, y)[x] - expected).abs() < 1e-5, "{kernel:?} at {x}, {y}");
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_branching_kernels_do_the_same_work_by_row_and_by_column() {
    check_branches(&with_gpu(), Kind::Wgpu);
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_has_the_same_branching_kernels() {
    check_branches(&with_gpu(), Kind::Cuda);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_download_is_only_a_transfer_and_a_round_trip_has_one_only_on_a_device() {
    let backends = with_gpu();
    let parts = |mut backend: Box<dyn Backend>| {
        let timing = (0..20).find_map(|_| {
            compute(backend.as_mut(), &cases::built_in("warp", [70, 9], 0.0)).unwrap();
            backends.gpu().unwrap().wait().unwrap();
            backend.timing()
        });
        timing.map(|timing| [timing.field_ms > 0.0, timing.transfer_ms > 0.0])
    };
    assert_eq!(parts(backends.open_downloading(Kind::Wgpu.with(Kernel::Fill)).unwrap()), Some([false, true]));
    assert_eq!(parts(backends.open_awaited(Kind::Wgpu.folded()).unwrap()), Some([true, true]));
    assert_eq!(parts(backends.open_awaited(Kind::Cpu.folded()).unwrap()), Some([true, false]));
}

pub fn by_route(route: CudaRoute) -> Backends {
    Backends::new(Ok(Gpu::for_tests()), Options { cuda_route: Some(route), ..Options::default() })
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_inline_comes_first_and_it_and_the_shared_texture_match_the_crate() {
    for (backends, route) in [(with_gpu(), ", inline"), (by_route(CudaRoute::Shared), ", shared texture")] {
        for kernel in [Kernel::Folded, Kernel::Textbook] {
            let device = check_against_the_crate(&backends, Kind::Cuda, kernel, 200);
            assert!(device.contains(route), "{device}");
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_copies_match_the_crate() {
    for backends in [by_route(CudaRoute::Copied), without_gpu()] {
        let device = check_against_the_crate(&backends, Kind::Cuda, Kernel::Folded, 60);
        assert!(device.contains("copied"), "{device}");
    }
}

/// A broken hand-over would show as the frame before or after, or as a mixture.
#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_frames_queued_back_to_back_are_never_stale() {
    [CudaRoute::Inline, CudaRoute::Shared].map(by_route).iter().for_each(frames_are_never_stale);
}

fn frames_are_never_stale(backends: &Backends) {
    let (mut cuda, mut cpu) = (backends.open(Kind::Cuda.folded()).unwrap(), backends.open(Kind::Cpu.folded()).unwrap());
    for frame in 0..300 {
        let job = cases::built_in("warp", [1920, 1080], f64::from(frame));
        let output = compute(cuda.as_mut(), &job).unwrap();
        backends.gpu().unwrap().submit();
        if frame % 20 == 19 {
            let (ours, expected) =
                (output.to_memory().unwrap(), compute(cpu.as_mut(), &job).unwrap().to_memory().unwrap());
            assert!((0..3).all(|layer| ours.max_difference(&expected, layer) < 1e-4), "frame {frame}");
        }
    }
}
