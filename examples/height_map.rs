//! Writes a 16-bit height map of mountains. It needs none of the crate's features:
//!
//!     cargo run --release --no-default-features --example height_map > mountains.pgm

use std::io::{BufWriter, Write};

use noisedrift::{Fields, Scene, View};

const SIDE: u32 = 1024;
const MOUNTAINS: &str = "
    [[field]]
    name = 'bend'
    octaves = 3

    [[field]]
    fractal = 'ridged'
    frequency = 3
    octaves = 8
    persistence = 0.9
    warp = { x = 'bend', y = 'bend', strength = 0.15 }
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut fields = Fields::default();
    fields.compute(&Scene::parse(MOUNTAINS)?.with_seed(2011), 0.0, View::new(SIDE, SIDE)?)?;

    let mut out = BufWriter::new(std::io::stdout().lock());
    writeln!(out, "P5 {SIDE} {SIDE} 65535")?;
    for height in (0..SIDE).filter_map(|y| fields.row(1, y)).flatten() {
        out.write_all(&((32767.5 * (height + 1.0)) as u16).to_be_bytes())?;
    }
    Ok(out.flush()?)
}
