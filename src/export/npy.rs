//! NumPy's `.npy` format, version 1.0: little-endian float32 of shape (fields, height, width).

use std::io::{self, Seek, SeekFrom, Write};

use crate::field::Fields;
use crate::frame::View;

/// The format wants the data to start at a multiple of 64 bytes; our largest header fits in this.
const HEADER_BYTES: usize = 128;

pub fn write_header(file: &mut impl Write, fields: usize, [width, height]: [u32; 2]) -> io::Result<()> {
    let description = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': ({fields}, {height}, {width}), }}");
    let length = HEADER_BYTES - 10;
    file.write_all(b"\x93NUMPY\x01\x00")?;
    file.write_all(&(length as u16).to_le_bytes())?;
    writeln!(file, "{description:<0$}", length - 1)
}

/// Writes one tile's rows into their places, so that a large canvas is never whole in memory.
pub fn write_tile(file: &mut (impl Write + Seek), tile: View, fields: &Fields) -> io::Result<()> {
    let ([width, height], [left, top]) = (tile.canvas.map(u64::from), tile.origin.map(u64::from));
    for layer in 0..fields.shape.fields {
        for row in 0..fields.shape.height {
            let index = (layer as u64 * height + top + row as u64) * width + left;
            file.seek(SeekFrom::Start(HEADER_BYTES as u64 + 4 * index))?;
            file.write_all(&fields.row(layer, row).iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>())?;
        }
    }
    Ok(())
}
