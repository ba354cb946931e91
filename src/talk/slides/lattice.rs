//! The lattice and its gradients, over the picture.

use egui::{Color32, Rect, Vec2};

use super::YELLOW;
use super::figure::Figure;
use crate::talk::LatticeSketch;

pub fn draw(figure: &mut Figure, sketch: &LatticeSketch, page: Rect) {
    let at = |share: [f32; 2]| page.lerp_inside(Vec2::from(share));
    let [columns, rows] = &sketch.lines;
    let lines =
        columns.iter().map(|&x| [at([x, 0.0]), at([x, 1.0])]).chain(rows.iter().map(|&y| [at([0.0, y]), at([1.0, y])]));
    lines.for_each(|ends| figure.line(ends, 2.5, Color32::from_white_alpha(170)));
    // Black under yellow, so that they show on any grey.
    for (width, colour) in [(13.0, Color32::BLACK), (7.0, YELLOW)] {
        for &(point, gradient) in &sketch.gradients {
            let (foot, arrow) = (at(point), Vec2::from(gradient) * page.height() * 0.085);
            figure.arrow([foot, foot + arrow], 22.0, width, colour);
            figure.fill(Rect::from_center_size(foot, Vec2::splat(width + 9.0)), colour);
        }
    }
}
