use crate::demo::on_show;
use crate::desktop::Window;
use crate::sandbox::Sandbox;
use crate::window::title;

fn with_library(sandbox: Sandbox, flags: &str) -> Sandbox {
    super::with_library(sandbox, "libcuda.so", include_str!("libcuda.c"), flags)
}

#[test]
#[ignore = "needs Xvfb and a C compiler"]
fn a_library_that_cannot_start_is_one_line_and_a_fallback() {
    for (flags, reason) in [
        ("-DEMPTY", "the CUDA library lacks cuInit"),
        ("-DINIT=100", "there is no CUDA device"),
        ("-DLOAD=222", "the driver refuses our kernels"),
    ] {
        let sandbox = with_library(Sandbox::without_driver(), flags);
        let refused = sandbox.run("render -o out.npy --backend cuda");
        assert!(refused.code == Some(1) && refused.stderr.lines().count() == 1 && refused.stderr.contains(reason));
        assert!(sandbox.succeed("bench --size 8x8 --duration 0").stderr.contains(reason));
        assert!(sandbox.succeed("doctor").stdout.contains(reason));

        let window = Window::open(&sandbox, "--size 480x360 --backend cuda");
        let said = format!("cuda is not available, using cpu: {reason}");
        window
            .shows("cpu in place of cuda", |shot| title(shot) == Some("cpu") && sandbox.text("stderr").contains(&said));
    }
}

#[test]
#[ignore = "needs a C compiler"]
fn doctor_and_soak_catch_a_back_end_that_computes_the_wrong_thing() {
    let sandbox = with_library(Sandbox::without_driver(), "");
    let doctor = sandbox.run("doctor");
    assert!(doctor.code == Some(1) && doctor.stdout.contains("PROBLEM: Pretend GPU"), "{}", doctor.stdout);
    let soak = sandbox.run("soak --frames 10 --size 32x18 --backend cuda");
    assert!(soak.code == Some(1) && soak.stderr.contains("cuda is off by"), "{}", soak.stderr);
}

#[test]
#[ignore = "needs Xvfb and a C compiler"]
fn the_saver_loads_cuda_only_when_asked() {
    let (sandbox, server) = (with_library(Sandbox::without_driver(), ""), crate::desktop::Server::xvfb("64x64"));
    for (flags, is_loaded) in [("", false), ("--backend cuda", true)] {
        let saver = server.launch(&mut sandbox.logged(&format!("saver --palette white,white {flags}")));
        server.shows("a white saver", |shot| shot.iter().all(|&level| level == 255));
        assert_eq!(saver.proc("maps").contains("libcuda"), is_loaded);
    }
}

fn dies_in_mid_run(sandbox: &Sandbox, route: &str, fallback: &str) {
    let window = Window::open(sandbox, &format!("--size 480x360 --scene flat --backend cuda --cuda-route {route}"));
    window.shows("cuda", |shot| title(shot) == Some("cuda"));
    sandbox.write("cuda-fails", "");
    window.shows("the fallback", |shot| title(shot) == Some(fallback));
    window.press("q");
    assert_eq!(window.closed(), Some(0));
    assert!(sandbox.text("stderr").contains("cuda failed: CUDA failed (cuStreamSynchronize: error 719)"));

    std::fs::remove_file(sandbox.path("cuda-fails")).unwrap();
    let window = Window::open(
        sandbox,
        &format!(
            "demo --race --size 800x450 --scene flat --palette grey --backend cuda,reference --cuda-route {route}"
        ),
    );
    window.shows("cuda in the race", |shot| on_show(shot) == ["cuda", "reference"]);
    sandbox.write("cuda-fails", "");
    window.shows("a stand-in in the race", |shot| on_show(shot) == [fallback, "reference"]);
    window.press("q");
    assert_eq!(window.closed(), Some(0));
}

#[test]
#[ignore = "needs Xvfb and a C compiler"]
fn a_context_that_dies_in_mid_run_is_replaced_and_labelled() {
    dies_in_mid_run(&with_library(Sandbox::without_driver(), ""), "copied", "cpu");
}

#[test]
#[ignore = "needs Xvfb and an NVIDIA GPU"]
fn nvidia_a_signal_that_never_comes_blocks_nothing() {
    dies_in_mid_run(&with_library(Sandbox::new(), "-DREAL -Wl,--no-as-needed -l:libcuda.so.1"), "shared", "wgpu");
}

#[test]
#[ignore = "needs a C compiler"]
fn a_route_that_was_asked_for_is_never_replaced_by_another() {
    let sandbox = with_library(Sandbox::without_driver(), "");
    for route in ["inline", "shared"] {
        let refused = sandbox.run(&format!("render -o out.npy --backend cuda --cuda-route {route}"));
        let reason = format!("no {route} route: there is no graphics device");
        assert!(refused.code == Some(1) && refused.stderr.contains(&reason), "{}", refused.stderr);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU and a C compiler"]
fn nvidia_an_inline_route_that_launches_nothing_is_found_out_and_the_next_takes_over() {
    let said = super::vulkan::with_loader(Sandbox::new(), "-DDROPS_LAUNCHES").succeed("doctor").stdout;
    let cuda = said.lines().find(|line| line.starts_with("cuda")).unwrap();
    assert!(cuda.contains("ok, off by") && cuda.contains("shared texture (a trial frame was off by"), "{said}");
}
