//! One octave of sixteen warped samples, not yet clamped. The fewer cells they touch, the less it costs.
//!
//! Positions are in cells, counted from the middle of the cell that is passed with them.

use fearless_simd::{f32x4, f32x16, i32x16, prelude::*};
use fearless_simd_macros::simd;

use super::{LANES, corner, fade};
use crate::field::Corner;

type Position<S> = [f32x16<S>; 2];

/// One cell's noise as `a + u·b + v·(c + u·d)`, where u and v are [`odd_fade`] of x and y. Each of a, b, c
/// and d is linear in x and y, as a corner's share is.
#[derive(Clone, Copy, bytemuck::Zeroable)]
pub struct Cell([Corner; 4]);

impl Cell {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, table: &[Corner; 256], [x, y]: [u8; 2]) -> Self {
        let centred = |right: u8, down: u8| {
            let &Corner { gx, gy, c, .. } = corner(table, x.wrapping_add(right), y.wrapping_add(down));
            f32x4::load_array(simd, [gx, gy, c + gx * (0.5 - f32::from(right)) + gy * (0.5 - f32::from(down)), 0.0])
        };
        let (a, b, c, d) = (centred(0, 0), centred(1, 0), centred(0, 1), centred(1, 1));
        let (top, bottom, top_rise, bottom_rise) = (a + b, c + d, b - a, d - c);
        let (mean, twist) = ((top + bottom) * 0.25, (bottom_rise - top_rise) * 36.0);
        let (along_x, along_y) = ((top_rise + bottom_rise) * 3.0, (bottom - top) * 3.0);
        Self(bytemuck::cast([mean.to_array(), along_x.to_array(), along_y.to_array(), twist.to_array()]))
    }

    #[inline(always)]
    pub fn noise<S: Simd>(&self, [x, y]: Position<S>) -> f32x16<S> {
        let ([a, b, c, d], u, v) = (&self.0, odd_fade(x), odd_fade(y));
        share(d, x, y).mul_add(u, share(c, x, y)).mul_add(v, share(b, x, y).mul_add(u, share(a, x, y)))
    }
}

/// For samples in `cell`, the next one along x if `WIDE`, and the next along y if `TALL`. All share the bottom
/// right corner of `cell`, and each selects its other three by the side of that on which it lies.
#[inline(always)]
pub fn in_neighbours<S: Simd, const WIDE: bool, const TALL: bool>(
    table: &[Corner; 256],
    cell: [u8; 2],
    [x, y]: Position<S>,
) -> f32x16<S> {
    let (dx, dy) = ([x + 0.5, x - 0.5, x - 1.5], [y + 0.5, y - 0.5, y - 1.5]);
    let (weight_x, weight_y) = (fade(dx[1].abs()), fade(dy[1].abs()));
    let mut rows = dy;
    for row in 0..2 + usize::from(TALL) {
        let at = |column: u8| corner(table, cell[0].wrapping_add(column), cell[1].wrapping_add(row as u8));
        let left = share(at(0), dx[0], dy[row]);
        let outer = if WIDE { dx[1].simd_lt(0.0).select(left, share(at(2), dx[2], dy[row])) } else { left };
        rows[row] = lerp(share(at(1), dx[1], dy[row]), outer, weight_x);
    }
    lerp(rows[1], if TALL { dy[1].simd_lt(0.0).select(rows[0], rows[2]) } else { rows[0] }, weight_y)
}

/// Looks up each sample's own corners.
#[simd]
pub fn in_any_cells<S: Simd>(simd: S, table: &[Corner; 256], cell: [u8; 2], [x, y]: Position<S>) -> f32x16<S> {
    let (x, y) = (x + 0.5, y + 0.5);
    let (dx, dy) = (x - x.floor(), y - y.floor());
    let cells_x = (x.floor().to_int::<i32x16<S>>() + i32::from(cell[0])).to_array();
    let cells_y = (y.floor().to_int::<i32x16<S>>() + i32::from(cell[1])).to_array();
    let mut shares = [dx; 4];
    for (index, share) in shares.iter_mut().enumerate() {
        let (right, down) = (index as u8 % 2, index as u8 / 2);
        let mut corners = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            let (x, y) = ((cells_x[lane] as u8).wrapping_add(right), (cells_y[lane] as u8).wrapping_add(down));
            corners[lane] = f32x4::load_array(simd, bytemuck::cast(*corner(table, x, y)));
        }
        // Four corners go in each vector, and their values are then sorted into gx, gy and c.
        let four = |at: usize| corners[at].combine(corners[at + 1]).combine(corners[at + 2].combine(corners[at + 3]));
        let (low, high) = (four(0).deinterleave(four(4)), four(8).deinterleave(four(12)));
        let ((gx, c), gy) = (low.0.deinterleave(high.0), low.1.unzip_low(high.1));
        *share = (dx - f32::from(right)).mul_add(gx, (dy - f32::from(down)).mul_add(gy, c));
    }
    lerp(lerp(shares[0], shares[1], fade(dx)), lerp(shares[2], shares[3], fade(dx)), fade(dy))
}

/// `(fade(s + 1/2) - 1/2) / 6`, with the square completed, which saves an operation.
#[inline(always)]
fn odd_fade<S: Simd>(s: f32x16<S>) -> f32x16<S> {
    let root = s.mul_add(s, -5.0 / 12.0);
    s * root.mul_add(root, 5.0 / 36.0)
}

#[inline(always)]
fn share<S: Simd>(corner: &Corner, dx: f32x16<S>, dy: f32x16<S>) -> f32x16<S> {
    dx.mul_add(corner.gx, dy.mul_add(corner.gy, corner.c))
}

#[inline(always)]
fn lerp<S: Simd>(from: f32x16<S>, to: f32x16<S>, weight: f32x16<S>) -> f32x16<S> {
    weight.mul_add(to - from, from)
}
