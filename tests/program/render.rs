use noise::{Fbm, MultiFractal, NoiseFn, Perlin};

use crate::sandbox::{Sandbox, largest_difference};

fn fbm(seed: u32, octaves: usize) -> Fbm<Perlin> {
    Fbm::new(seed).set_octaves(octaves).set_frequency(2.0).set_lacunarity(2.0).set_persistence(0.5)
}

fn check_npy(sandbox: &Sandbox, backend: &str) {
    // Wider than one tile.
    let (width, height) = (4101, 5);
    sandbox.succeed(&format!(
        "render --scene warp --size {width}x{height} --time 12 --seed 40 --backend {backend} -o f.npy"
    ));
    let bytes = std::fs::read(sandbox.path("f.npy")).unwrap();
    let start = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert!(bytes.starts_with(b"\x93NUMPY\x01\x00") && start % 64 == 0 && bytes[start - 1] == b'\n');
    let header = str::from_utf8(&bytes[10..start]).unwrap().trim_end();
    assert_eq!(header, "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 5, 4101), }");

    let values: Vec<f32> = bytes[start..].as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect();
    assert_eq!(values.len(), 3 * width * height);
    let fractals = [fbm(40, 4), fbm(56, 4), fbm(72, 6)];
    for index in 0..width * height {
        let [x, y] = [index % width, index / width].map(|pixel| (pixel as f64 + 0.5) / height as f64);
        let [a, b] = [0, 1].map(|field| fractals[field].get([x, y, 0.6]));
        for (field, expected) in [a, b, fractals[2].get([x + 0.5 * a, y + 0.5 * b, 0.6])].into_iter().enumerate() {
            let error = (f64::from(values[field * width * height + index]) - expected).abs();
            assert!(error < 1e-4, "{backend}: field {field}, sample {index} is off by {error}");
        }
    }
}

#[test]
fn npy_holds_the_crates_values_in_c_order() {
    for backend in ["auto", "cpu", "reference"] {
        check_npy(&Sandbox::without_driver(), backend);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn npy_from_wgpu_holds_them_too_on_vulkan_and_opengl() {
    check_npy(&Sandbox::new(), "wgpu");
    check_npy(&Sandbox::new().with("WGPU_BACKEND", "gl"), "wgpu");
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn nvidia_npy_from_cuda_holds_them_too_with_and_without_vulkan() {
    check_npy(&Sandbox::new(), "cuda");
    check_npy(&Sandbox::new().with("WGPU_BACKEND", "gl"), "cuda");
}

#[test]
fn without_a_driver_any_scene_renders_as_plain_with_one_line_to_say_so() {
    let sandbox = Sandbox::without_driver();
    let outcome = sandbox.succeed("render --scene classic --size 64x48 --palette red,blue -o a.PNG");
    assert_eq!(outcome.stderr.lines().count(), 1);
    assert!(outcome.stderr.contains("Other looks need a"), "{}", outcome.stderr);
    let picture = sandbox.picture("a.PNG");
    assert_eq!(picture.dimensions(), (64, 48));
    assert!(
        picture.pixels().all(|pixel| pixel[0] > pixel[1] && pixel[2] > pixel[1]),
        "every pixel is between red and blue"
    );
    assert_eq!(sandbox.succeed("render --scene flat --size 8x8 -o b.png").stderr, "");
}

#[test]
fn render_is_repeatable_and_follows_time_and_seed() {
    let sandbox = Sandbox::without_driver();
    let render = |flags: &str| {
        sandbox.succeed(&format!("render --scene flat --size 96x54 -o a.png {flags}"));
        std::fs::read(sandbox.path("a.png")).unwrap()
    };
    assert!(render("") == render("--threads 3 --seed 7 --time 0"));
    assert!(render("") != render("--seed 8") && render("") != render("--time -1"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_route_gives_the_same_picture() {
    let render = |sandbox: Sandbox, flags: &str| {
        sandbox.succeed(&format!("render --scene flat --size 4200x40 -o a.png {flags}"));
        sandbox.picture("a.png")
    };
    let expected = render(Sandbox::without_driver(), "--backend reference");
    for flags in ["--backend wgpu", "--backend wgpu --kernel textbook", "--backend cpu --simd portable"] {
        assert!(largest_difference(&render(Sandbox::new(), flags), &expected) <= 1, "{flags}");
    }
    assert!(largest_difference(&render(Sandbox::new().with("WGPU_BACKEND", "gl"), "--backend wgpu"), &expected) <= 1);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn every_scene_renders_at_odd_sizes_and_on_opengl() {
    let (vulkan, opengl) = (Sandbox::new(), Sandbox::new().with("WGPU_BACKEND", "gl"));
    for scene in vulkan.succeed("scenes").stdout.lines().filter_map(|line| line.split(' ').next()) {
        for size in ["1x1", "1921x3", "67x41"] {
            vulkan.succeed(&format!("render --scene {scene} --size {size} -o a.png"));
        }
        opengl.succeed(&format!("render --scene {scene} --size 67x41 -o a.png"));
        assert!(largest_difference(&vulkan.picture("a.png"), &opengl.picture("a.png")) <= 2, "{scene}");
    }
}

/// Vulkan passes a frame's place between its keys as immediate data, and OpenGL in a buffer.
#[test]
#[ignore = "needs a graphics adapter"]
fn frames_between_keys_are_the_same_on_opengl() {
    for scene in ["silk", "dunes", "nebula"] {
        let [vulkan, opengl] = ["vulkan", "gl"].map(|api| {
            let sandbox = Sandbox::new().with("WGPU_BACKEND", api);
            sandbox.succeed(&format!("render --scene {scene} --size 160x90 --time 20.5 --detail keyframes -o a.png"));
            sandbox.picture("a.png")
        });
        assert!(largest_difference(&vulkan, &opengl) <= 2, "{scene}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn threads_also_bounds_the_colouring() {
    let sandbox = Sandbox::without_driver().with("RAYON_NUM_THREADS", "9");
    let render = crate::process::Process::start(
        &mut sandbox.command("render --threads 1 --size 64x64 --duration 9999 -o %d.png"),
    );
    crate::process::eventually("a picture", || sandbox.path("0.png").exists().then_some(()));
    // The main one, one for signals, one for fields and one for colours.
    assert!(render.proc("status").contains("Threads:\t4\n"), "{}", render.proc("status"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_file_has_full_detail_unless_auto_is_asked_for() {
    let sandbox = Sandbox::new();
    let [usual, full, auto] = ["", "--detail full", "--detail AUTO"].map(|flag| {
        sandbox.succeed(&format!("render --scene classic --size 640x360 -o out.png {flag}"));
        sandbox.picture("out.png")
    });
    assert!(usual == full && auto != full && auto.iter().zip(full.iter()).all(|(a, b)| a.abs_diff(*b) <= 2));
    assert!(sandbox.run("render --detail ful -o out.png").stderr.contains("did you mean `full`?"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_single_picture_from_key_frames_is_that_frame_of_a_sequence() {
    let (sandbox, render) = (Sandbox::new(), "render --scene dunes --size 160x90");
    sandbox.succeed(&format!("{render} --detail keyframes --time 10 --duration 3 --fps 2 -o %d.png"));
    let alone = |detail: &str| {
        sandbox.succeed(&format!("{render} --detail {detail} --time 12.5 -o alone.png"));
        largest_difference(&sandbox.picture("alone.png"), &sandbox.picture("5.png"))
    };
    assert!(alone("keyframes") == 0 && alone("full") > 0);
}
