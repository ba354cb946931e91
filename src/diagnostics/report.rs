//! What `bench` found, as JSON and as a table.

use std::fmt;

use serde::Serialize;

use crate::backend::Kind;
use crate::frame::Detail;
use crate::system::machine::Machine;
use crate::talk::{Ladder, LadderRow};
use crate::timing::{Percentiles, format_ms};

const HEADINGS: [&str; 8] = ["field", "field p99", "transfer", "look", "frame", "latency", "speed-up", "max error"];

#[derive(Serialize)]
pub struct Report {
    pub machine: Machine,
    pub results: Vec<Measurement>,
    pub baselines: Vec<Baseline>,
}

#[derive(Serialize)]
pub struct Measurement {
    pub backend: &'static str,
    pub kernel: Option<&'static str>,
    #[serde(skip)]
    pub rung: LadderRow,
    pub device: String,
    pub scene: String,
    pub detail: &'static str,
    pub width: u32,
    pub height: u32,
    pub threads: usize,
    pub frames: usize,
    pub field_ms: Percentiles,
    pub transfer_ms: Percentiles,
    pub look_ms: Percentiles,
    /// From one picture to the next, drawn back to back.
    pub frame_ms: Percentiles,
    /// From asking for one picture to having it.
    pub latency_ms: Percentiles,
    /// The energy of one frame, above idle.
    pub joules: Option<f64>,
    pub max_error: Option<f32>,
    /// The median field time of `reference`, divided by this row's.
    pub speed_up: Option<f64>,
}

#[derive(Serialize)]
pub struct Baseline {
    pub name: &'static str,
    pub scene: String,
    pub transfer_ms: Percentiles,
}

impl Report {
    /// One for each scene, the slowest back end first. The bare fills compute nothing, and are left out.
    pub fn ladders(&self) -> impl Iterator<Item = Ladder> {
        self.results.chunk_by(|a, b| a.scene == b.scene).map(|rows| {
            let mut rows: Vec<&Measurement> = rows.iter().collect();
            rows.sort_by(|a, b| b.field_ms.p50.total_cmp(&a.field_ms.p50));
            let rungs = rows.iter().filter(|row| row.max_error.is_some()).map(|row| row.rung.clone()).collect();
            Ladder { scene: rows[0].scene.clone(), size: [rows[0].width, rows[0].height], rungs, one_core_ms: None }
        })
    }

    pub fn compare_with_reference(&mut self) {
        for scene in self.results.chunk_by_mut(|a, b| a.scene == b.scene) {
            let reference_ms =
                scene.iter().find(|row| row.backend == Kind::Reference.name()).map(|row| row.field_ms.p50);
            for row in scene.iter_mut().filter(|row| row.max_error.is_some()) {
                row.speed_up = reference_ms.map(|reference_ms| reference_ms / row.field_ms.p50);
            }
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}; {}", self.machine.processor(), self.machine.graphics())?;
        let line = |name: &str, figures: [&str; 8], device: &str| {
            format!("{name:<14}{}  {device}\n", figures.map(|figure| format!("{figure:>10}")).concat())
        };
        for scene in self.results.chunk_by(|a, b| a.scene == b.scene) {
            let Measurement { scene: name, detail, width, height, .. } = &scene[0];
            // The median frame between keys has none of their work.
            let has_keys = *detail == Detail::Keyframes.name();
            let exception = if has_keys { ", but the frame is a mean" } else { "" };
            writeln!(out, "\n{name}, {width}x{height}, {detail} detail; medians in ms{exception}")?;
            out.write_str(&line("back end", HEADINGS, "device"))?;
            for row in scene {
                let medians = [row.field_ms, row.transfer_ms, row.look_ms, row.latency_ms];
                let [field, transfer, look, latency] = medians.map(|ms| format_ms(ms.p50));
                let frame = format_ms(if has_keys { row.frame_ms.mean } else { row.frame_ms.p50 });
                let worst = format_ms(row.field_ms.p99);
                let speed_up =
                    row.speed_up.map_or("-".into(), |times| format!("{times:.0$}x", usize::from(times < 100.0)));
                let error = row.max_error.map_or("-".into(), |error| format!("{error:.1e}"));
                let energy = row.joules.map(|joules| format!("; {joules:.3} J a frame")).unwrap_or_default();
                let figures = [&*field, &worst, &transfer, &look, &frame, &latency, &speed_up, &error];
                out.write_str(&line(&row.rung.method.label(), figures, &(row.device.clone() + &energy)))?;
            }
            for Baseline { name, transfer_ms, .. } in self.baselines.iter().filter(|baseline| baseline.scene == *name) {
                out.write_str(&line(name, ["-", "-", &format_ms(transfer_ms.p50), "-", "-", "-", "-", "-"], ""))?;
            }
        }
        Ok(())
    }
}
