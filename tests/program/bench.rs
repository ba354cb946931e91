use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn json_has_the_promised_keys() {
    let outcome =
        Sandbox::without_driver().succeed("bench --json --size 96x54 --duration 0 --threads 2 --backend cpu,reference");
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(report["machine"]["cpu"].is_string());
    let results = report["results"].as_array().unwrap();
    let rows: Vec<_> =
        results.iter().map(|row| (row["scene"].as_str().unwrap(), row["backend"].as_str().unwrap())).collect();
    assert_eq!(rows, [("flat", "cpu"), ("flat", "reference"), ("warp", "cpu"), ("warp", "reference")]);
    for row in results {
        assert_eq!([&row["width"], &row["height"], &row["threads"]], [96, 54, 2]);
        assert_eq!((&row["detail"], &row["joules"]), (&"full".into(), &Value::Null));
        for key in ["field_ms", "transfer_ms", "frame_ms"] {
            assert!(row[key]["p50"].as_f64().unwrap() <= row[key]["p99"].as_f64().unwrap());
        }
        let error = row["max_error"].as_f64().unwrap();
        assert!(error < 1e-4 && (error > 0.0) == (row["backend"] == "cpu"), "{row}");
    }
    let field_ms = |row: usize| results[row]["field_ms"]["p50"].as_f64().unwrap();
    assert!((results[2]["speed_up"].as_f64().unwrap() * field_ms(2) / field_ms(3) - 1.0).abs() < 1e-9);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn with_key_frames_time_advances_by_the_rate_and_only_keys_have_fields() {
    let keys_timed = |fps: u32| {
        let command = format!(
            "bench --json --scene hills --size 96x54 --duration 0 --backend wgpu --detail keyframes --fps {fps}"
        );
        let report: Value = serde_json::from_str(&Sandbox::new().succeed(&command).stdout).unwrap();
        let row = &report["results"][0];
        assert!(row["detail"] == "keyframes" && row["frame_ms"]["mean"].as_f64().unwrap() > 0.0, "{row}");
        row["frames"].as_u64().unwrap()
    };
    // The shortest run is three frames or one whole interval, which is a second in this scene.
    assert_eq!([60, 1].map(keys_timed), [1, 3]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn baselines_are_rows_of_their_own() {
    let table =
        Sandbox::new().succeed("bench --scene flat --size 96x54 --duration 0 --backend wgpu,cpu --baselines").stdout;
    let names: Vec<_> = table.lines().skip(4).filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(names, ["wgpu", "wgpu-textbook", "wgpu-fill", "cpu", "write_texture"]);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_display_the_bare_program_compares_and_points_to_render() {
    let sandbox = Sandbox::without_driver();
    let outcome = sandbox.succeed("");
    assert!(outcome.stderr.contains("there is no display"), "{}", outcome.stderr);
    for expected in ["\ncpu ", "\nreference ", "speed-up", "noisedrift render -o"] {
        assert!(outcome.stdout.contains(expected), "{}", outcome.stdout);
    }
    assert_eq!(sandbox.run("--duration 1").code, Some(1), "a script that asks for a window must hear that it got none");
}

#[cfg(target_os = "linux")]
#[test]
fn scenes_lists_the_built_in_ones_then_the_users() {
    let sandbox = Sandbox::new();
    sandbox.write("noisedrift/scenes/mine.toml", "# My own.\n[[field]]");
    sandbox.write("noisedrift/scenes/broken.toml", "[[feild]]");
    let outcome = sandbox.succeed("scenes");
    let names: Vec<_> = outcome.stdout.lines().map(|line| line.split(' ').next().unwrap()).collect();
    assert!(names.contains(&"classic") && names.ends_with(&["flat", "warp", "mine"]), "{names:?}");
    assert!(outcome.stderr.contains("broken.toml:1: `feild`"), "{}", outcome.stderr);
}

#[test]
fn a_report_has_the_chart_and_the_samples_and_names_stay_text() {
    let (sandbox, name) = (Sandbox::without_driver(), "=1+1,&amp;");
    sandbox.write(&format!("{name}.toml"), "[[field]]");
    let json =
        sandbox.succeed(&format!("bench --json --size 64x36 --duration 0 --scene {name}.toml --report out/new")).stdout;
    let results = serde_json::from_str::<serde_json::Value>(&json).unwrap()["results"].take();
    let file = |extension: &str| format!("out/new/{name}.{extension}");

    let text = sandbox.text(&file("svg"));
    let svg = roxmltree::Document::parse(&text).unwrap();
    assert!(svg.descendants().any(|node| node.text().is_some_and(|text| text.starts_with(&format!("{name}, 64×36")))));
    let orange = sandbox.picture(&file("png")).pixels().filter(|pixel| pixel.0 == [0xe6, 0x9f, 0x00]).count();
    assert!(orange > 1000, "cpu has no bar");

    let rows: Vec<csv::StringRecord> =
        csv::Reader::from_path(sandbox.path(&file("csv"))).unwrap().records().flatten().collect();
    assert!(rows.iter().all(|row| row[0] == format!("'{name}")));
    for result in results.as_array().unwrap() {
        let samples = rows.iter().filter(|row| row[3] == result["backend"] && &row[5] == "field");
        let mut samples: Vec<f64> = samples.map(|row| row[7].parse::<f64>().unwrap()).collect();
        samples.sort_by(f64::total_cmp);
        assert!((samples[(samples.len() - 1) / 2] - result["field_ms"]["p50"].as_f64().unwrap()).abs() < 1e-9);
    }
}
