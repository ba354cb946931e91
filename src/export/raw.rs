//! A scene's fields as numbers, with no look.

use std::sync::Arc;

use crate::backend::{self, Backend, Backends};
use crate::engine::Tiler;
use crate::error::{Context, Result};
use crate::field::Fields;
use crate::frame::{Frame, View};
use crate::scene::Scene;
use crate::system::interrupt;

pub struct FieldSource {
    pub backend: Box<dyn Backend>,
    pub backends: Backends,
    pub scene: Arc<Scene>,
}

impl FieldSource {
    pub fn compute(&mut self, frame: &Frame) -> Result<Fields> {
        interrupt::check()?;
        backend::compute(self.backend.as_mut(), &frame.job)?.to_memory()
    }

    pub fn heights(&mut self, field: usize, size: [u32; 2], moment: &dyn Fn(View) -> Frame) -> Result<Vec<f32>> {
        let ([width, height], mut values) = (size.map(|side| side as usize), Vec::new());
        values.try_reserve_exact(width * height).context("cannot hold the height map")?;
        values.resize(width * height, 0.0);
        for tile in Tiler::default().tiles(self.backends.gpu(), size, moment)? {
            let (fields, [left, top]) = (self.compute(&moment(tile))?, tile.origin.map(|start| start as usize));
            for (y, row) in values.chunks_mut(width).skip(top).take(tile.size[1] as usize).enumerate() {
                row[left..][..tile.size[0] as usize].copy_from_slice(fields.row(field, y));
            }
        }
        Ok(values)
    }
}
