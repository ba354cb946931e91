use crate::sandbox::Sandbox;

/// Only its header: a PNG of 20000x20000.
fn huge_picture() -> Vec<u8> {
    let mut png = Vec::new();
    image::GrayImage::new(1, 1).write_to(&mut std::io::Cursor::new(&mut png), image::ImageFormat::Png).unwrap();
    png[16..24].copy_from_slice(&[20_000u32.to_be_bytes(); 2].concat());
    let crc_step = |crc: u32, _| (crc >> 1) ^ (0xedb8_8320 * (crc & 1));
    let crc = !png[12..29].iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), crc_step));
    png[29..33].copy_from_slice(&crc.to_be_bytes());
    png
}

fn within_2_gib(sandbox: &Sandbox, arguments: &str) -> std::process::Output {
    let mut capped = sandbox.other("sh", "-c");
    capped.arg(format!("ulimit -v 2097152; exec \"$0\" {arguments}")).arg(env!("CARGO_BIN_EXE_noisedrift"));
    capped.output().unwrap()
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_large_picture_is_tiled_to_fit_2_gib() {
    // Each thread takes address space, so the machine's cores must not decide.
    let sandbox = Sandbox::new().with("LP_NUM_THREADS", "2");
    sandbox.write("eight.toml", "[[field]]\noctaves = 1\n".repeat(8));
    let output =
        within_2_gib(&sandbox, "render -o out.png --scene eight.toml --size 4096x4096 --threads 2 --adapter software");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn everything_beyond_a_limit_is_refused_by_name_within_2_gib() {
    let sandbox = Sandbox::without_driver();
    sandbox.write("long.toml", "# padding\n".repeat(110_000));
    sandbox.write("huge.png", huge_picture());
    for (name, text) in [
        ("nine", "[[field]]\n".repeat(9).as_str()),
        ("thirteen", "[[field]]\noctaves = 13"),
        ("nan", "[[field]]\nspeed = nan"),
        ("infinite", "[[field]]\ndrift = [0, -inf]"),
        ("itself", "[[field]]\nname = 'a'\nwarp.x = 'a'"),
        ("later", "[[field]]\nwarp.y = 'b'\n[[field]]\nname = 'b'"),
    ] {
        sandbox.write(&format!("{name}.toml"), text);
    }
    for (arguments, message) in [
        ("--scene long.toml", "limit of 1 MiB"),
        ("--scene /dev/zero", "limit of 1 MiB"),
        ("--palette /dev/urandom", "limit of 1 MiB"),
        ("--config /dev/zero", "limit of 1 MiB"),
        ("demo --talk /dev/zero", "limit of 1 MiB"),
        ("--palette huge.png", "limit of 100 megapixels"),
        ("--scene nine.toml", "1 to 8 times"),
        ("--scene thirteen.toml", "from 1 to 12"),
        ("--scene nan.toml", "not nan"),
        ("--scene infinite.toml", "not [0, -inf]"),
        ("--scene itself.toml", "must name an earlier field"),
        ("--scene later.toml", "must name an earlier field"),
        ("--time inf", "must be a number"),
        ("--size 16385x1", "from 1 to 16384"),
        ("--size 16384x16384", "MiB of memory"),
        ("render -o out.png --size 16384x16384", "MiB of memory"),
        ("render -o out.png --scene flow --size 16x16384", "MiB of memory"),
        ("bench --size 16384x16384", "MiB of memory"),
        ("soak --size 16384x16384", "MiB of memory"),
    ] {
        let output = within_2_gib(&sandbox, arguments);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(message), "{arguments}: {said}");
    }
}
