//! Fitting a picture to the window on the CPU.

use crate::render::Pixels;

/// Bilinear: the machines that come here cannot afford the shaders' cubic filter.
pub fn enlarge(picture: &Pixels, out: &mut [u32], size: [u32; 2]) {
    if picture.size == size {
        return out.copy_from_slice(&picture.values);
    }
    // The two source pixels that an output pixel lies between, and the second's weight in 256ths.
    let between = |axis: usize, index: usize| {
        let last = picture.size[axis] as usize - 1;
        let position = ((index as f32 + 0.5) * picture.size[axis] as f32 / size[axis] as f32 - 0.5).max(0.0);
        ((position as usize).min(last), (position as usize + 1).min(last), (position.fract() * 256.0) as u32)
    };
    let columns: Vec<_> = (0..size[0] as usize).map(|x| between(0, x)).collect();
    let mut widened = [(None, vec![0; columns.len()]), (None, vec![0; columns.len()])];
    for (y, out) in out.chunks_mut(columns.len()).enumerate() {
        let (above, below, weight) = between(1, y);
        // Even and odd source rows each have a slot, so every row is widened once.
        for row in [above, below] {
            let (held, pixels) = &mut widened[row % 2];
            if held.replace(row) != Some(row) {
                let source = &picture.values[row * picture.size[0] as usize..];
                pixels.iter_mut().zip(&columns).for_each(|(pixel, &(left, right, weight))| {
                    *pixel = Pixels::mix(source[left], source[right], weight)
                });
            }
        }
        let pairs = widened[above % 2].1.iter().zip(&widened[below % 2].1);
        out.iter_mut().zip(pairs).for_each(|(pixel, (&above, &below))| *pixel = Pixels::mix(above, below, weight));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_blends_each_channel_in_both_directions() {
        let picture = Pixels { size: [2, 2], values: vec![0x00_00ff, 0xc8_00ff, 0x00_64ff, 0xc8_64ff] };
        let mut out = [0; 16];
        enlarge(&picture, &mut out, [4, 4]);
        let expected = [0, 25, 75, 100].map(|green| [0, 50, 150, 200].map(|red| Pixels::pack([red, green, 255])));
        assert_eq!(out, expected.as_flattened());
    }
}
