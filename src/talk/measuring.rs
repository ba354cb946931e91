//! The step that fills an experiment's table, column by column.

use super::background::Background;
use super::experiment::{Cell, Experiment, Row, Table, Timed};
use super::step::{Lanes, StepContext, StepRenderer};
use crate::backend::{Backends, Method};
use crate::engine::{Comparison, Live, Opener, Pane};
use crate::error::Result;
use crate::frame::{Frame, View};
use crate::scene::Scene;
use crate::system::machine;

pub struct Measuring {
    experiment: Experiment,
    has_begun: bool,
    afterwards: Background,
}

impl Measuring {
    pub fn new(experiment: Experiment) -> Self {
        Self { experiment, has_begun: false, afterwards: Background::default() }
    }

    /// Draws one picture, which then stands still, so that drawing takes nothing from the measurements.
    fn begin(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<()> {
        self.has_begun = lanes.background.collect(context.backends)?;
        if self.has_begun {
            context.show(&lanes.background, View::whole(context.canvas));
        } else {
            context.request(&mut lanes.background, context.whole_frame())?;
        }
        let working = lanes.lanes.iter().filter(|lane| !lane.is_stand_in());
        let rows = working.map(|lane| Row {
            method: lane.wanted,
            device: lane.pane.device(),
            is_gpu: context.backends.is_gpu(lane.wanted.kind),
            cells: Vec::new(),
        });
        context.findings.tables.insert(self.experiment, self.experiment.table(rows.collect()));
        Ok(())
    }

    /// Does nothing until the kernels are compiled.
    fn begin_column(&self, table: &mut Table, index: usize, lanes: &mut Lanes, backends: &mut Backends) -> Result<()> {
        let (column, mut scene) = (table.columns[index], Scene::built_in("flat")?);
        scene.fields.iter_mut().for_each(|field| field.octaves = column.octaves);
        let frame = Frame::new(scene.into(), 0.0, View::whole(column.size));
        // CUDA can be on a GPU while the looks are drawn by a software adapter, or by nothing.
        let is_possible = column.timed != Timed::Download || backends.has_hardware();
        let is_tried = |row: &Row| {
            is_possible && self.experiment.goes_on(&row.cells) && backends.failure(row.method.kind).is_none()
        };
        let method = |row: &Row| column.method_for(row.method);
        let methods: Vec<Method> = table.rows.iter().filter(|row| is_tried(row)).map(method).collect();
        for &method in &methods {
            if !backends.prepare(&frame.scene, method)? {
                return Ok(());
            }
        }
        let has_room = machine::check_memory(Pane::bytes_needed(&frame), "").is_ok()
            && backends.gpu().is_none_or(|gpu| gpu.fits(&frame));
        for row in &mut table.rows {
            row.cells.push(match methods.contains(&method(row)) {
                false => Cell::Skipped,
                true if has_room => Cell::Measuring,
                true => Cell::TooLarge,
            });
        }
        let open: Opener = match column.timed {
            Timed::FieldAndTransfer | Timed::Field => Backends::open,
            Timed::RoundTrip => Backends::open_awaited,
            Timed::Download => Backends::open_downloading,
        };
        let mut next = Comparison::new(backends, frame.job, if has_room { &methods } else { &[] }).opening_with(open);
        if let Some((last, _)) = lanes.comparison.take() {
            next.follow(last);
        }
        lanes.comparison = Some((next, Live::default()));
        Ok(())
    }
}

impl StepRenderer for Measuring {
    fn advance(&mut self, lanes: &mut Lanes, context: &mut StepContext) -> Result<bool> {
        let Some(table) = context.findings.tables.get_mut(&self.experiment).filter(|_| self.has_begun) else {
            return self.begin(lanes, context).map(|()| false);
        };
        match &lanes.comparison {
            Some((comparison, _)) if comparison.is_finished() => fill_column(table, comparison),
            Some(_) => return Ok(false),
            None => {}
        }
        if let Some(index) = table.rows.first().map(|row| row.cells.len()).filter(|&it| it < table.columns.len()) {
            return self.begin_column(table, index, lanes, context.backends).map(|()| false);
        }
        lanes.comparison = None;
        self.afterwards.advance(lanes, context).map(|_| true)
    }
}

fn fill_column(Table { columns, rows }: &mut Table, comparison: &Comparison) {
    for Row { method, is_gpu, cells, .. } in rows {
        let Some((cell @ Cell::Measuring, column)) = cells.iter_mut().zip(&*columns).next_back() else { continue };
        let measured = column.method_for(*method);
        let figures = comparison.figures().find(|(method, _)| *method == measured);
        *cell = figures.and_then(|(_, figures)| figures.percentiles()).map_or(Cell::Skipped, |[field, transfer]| {
            match column.timed {
                Timed::Field => Cell::Ms(field.p50),
                Timed::RoundTrip if *is_gpu => Cell::RoundTrip([field.p50, transfer.p50]),
                _ => Cell::Ms(field.p50 + transfer.p50),
            }
        });
    }
}
