//! Painting whole pictures in the `plain` look, on all cores.

use rayon::prelude::*;

use super::{Light, Picture, Pixels};
use crate::field::Fields;
use crate::frame::{Frame, PlainTable};
use crate::render::Form;

#[derive(Default)]
pub struct PlainPainter {
    table: Option<(Form, PlainTable)>,
    /// Only the form last painted holds anything.
    finished: Pixels,
    light: Light,
}

impl PlainPainter {
    /// The last picture painted.
    pub fn picture(&self) -> Option<Picture<'_>> {
        self.table.as_ref().map(|(form, _)| match form {
            Form::Finished => Picture::Finished(&self.finished),
            Form::Light => Picture::Light(&self.light),
        })
    }

    pub fn paint(&mut self, frame: &Frame, fields: &Fields, form: Form) {
        self.table.take_if(|(made_for, table)| *made_for != form || !table.suits(frame));
        let (_, table) = self.table.get_or_insert_with(|| match form {
            Form::Finished => (form, PlainTable::of_levels(frame)),
            Form::Light => (form, PlainTable::new(frame, |light| bytemuck::cast(Light::texel(light)))),
        });
        self.finished.resize(if form == Form::Finished { frame.view.size } else { [0; 2] });
        self.light.resize(if form == Form::Light { frame.view.size } else { [0; 2] });
        for_each_row(frame, &mut self.finished.values, |row, out| table.finish_row(frame, fields, row, out));
        for_each_row(frame, &mut self.light.values, |row, out| table.look_up_row(frame, fields, row, out));
    }
}

fn for_each_row<T: Send>(frame: &Frame, out: &mut [T], fill: impl Fn(usize, &mut [T]) + Sync) {
    out.par_chunks_mut(frame.view.size[0] as usize).enumerate().with_min_len(16).for_each(|(row, out)| fill(row, out));
}
