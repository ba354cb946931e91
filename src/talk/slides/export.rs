//! The chart as SVG and PNG for slides, and its samples as CSV.

use std::path::Path;

use egui::{Color32, Rect, Shape, pos2};

use super::figure::{Figure, Mark, Style, band};
use super::{BACKGROUND, ChartView, MARGIN, PAGE, QUIET, chart, paint, svg};
use crate::error::{Error, Result};
use crate::overlay::{Overlay, new_context, raster};
use crate::picture::{Photo, Pixels};
use crate::system::files::{self, AtomicFile};
use crate::system::machine::Machine;
use crate::talk::{Ladder, LadderRow};

const PICTURE: [u32; 2] = [1920, 1080];

/// Writes `SCENE.svg` and `SCENE.png`, the same with `-light`, and `SCENE.csv`.
pub fn save_chart(ladder: &Ladder, machine: &Machine, view: ChartView, folder: &Path) -> Result<()> {
    if ladder.rungs.iter().all(|rung| rung.ms().is_none()) {
        return Err(Error::input("there is no chart yet: the ladder makes it"));
    }
    let page = Rect::from_min_size(pos2(0.0, 0.0), PAGE);
    let (mut figure, inside) = (Figure::default(), page.shrink(MARGIN));
    figure.fill(page.expand(2.0), BACKGROUND);
    figure.text(band(inside, 28.0, 70.0), "One frame of Perlin noise", Style::new(56.0).bold());
    let recorded = ladder.rungs.iter().find_map(|rung| rung.recorded_on.as_ref());
    let recorded = recorded.map(|date| format!("Recorded on {date} with ")).unwrap_or_default();
    let hardware = format!("{recorded}{}; {}", machine.processor(), machine.graphics());
    figure.text(band(inside, 98.0, 44.0), hardware, Style::new(30.0).colour(QUIET));
    let area = band(inside, 170.0, (1.2 * chart::height(ladder.rungs.len())).min(700.0));
    chart::draw(&mut figure, ladder, &ladder.scene, 0, view, area);

    let file = |ending: &str| folder.join(format!("{}{ending}", ladder.scene));
    let save = |figure: &Figure, variant: &str| {
        files::write(&file(&format!("{variant}.svg")), svg::svg(figure, page))?;
        photograph(figure).save(AtomicFile::new(&file(&format!("{variant}.png")))?)
    };
    files::make_folder(folder)?;
    save(&figure, "")?;
    figure.marks.iter_mut().for_each(put_on_white);
    save(&figure, "-light")?;
    let mut samples = AtomicFile::new(&file(".csv"))?;
    samples.write(|out| Ok(write_samples(ladder, csv::Writer::from_writer(out))?))?;
    samples.finish()
}

/// Bars keep their colours, and so does the black type on them.
fn put_on_white(mark: &mut Mark) {
    let darkened = |colour: Color32| match colour.to_array() {
        [red, green, blue, _] if red == green && green == blue => Color32::from_gray(255 - red),
        _ => colour.lerp_to_gamma(Color32::BLACK, 0.35),
    };
    match mark {
        Mark::Shape(Shape::Rect(rect)) if rect.fill == BACKGROUND => rect.fill = Color32::WHITE,
        Mark::Shape(Shape::LineSegment { stroke, .. }) => stroke.color = darkened(stroke.color),
        Mark::Text(_, _, style) if style.colour != Color32::BLACK => style.colour = darkened(style.colour),
        _ => {}
    }
}

fn photograph(figure: &Figure) -> Photo {
    let (context, mut overlay) = (new_context(), Overlay::default());
    let size = egui::vec2(PICTURE[0] as f32, PICTURE[1] as f32);
    let input = egui::RawInput { screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), size)), ..Default::default() };
    let mut output = context.run_ui(input, |ui| paint::paint(figure, ui, size.x / PAGE.x));
    overlay.update(&context, &mut output);
    let mut pixels = Pixels::default();
    pixels.resize(PICTURE);
    raster::draw(&overlay, &mut pixels.values, PICTURE);
    Photo { size: PICTURE, rgb: pixels.values.into_iter().map(Pixels::unpack).collect() }
}

fn write_samples(ladder: &Ladder, mut table: csv::Writer<impl std::io::Write>) -> csv::Result<()> {
    // A spreadsheet would run a name that begins like a formula.
    let text =
        |name: &str| if name.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{name}") } else { name.into() };
    table.write_record(["scene", "width", "height", "backend", "device", "stage", "sample", "ms"])?;
    let [width, height] = ladder.size;
    for LadderRow { method, device, stages, recorded_on, .. } in &ladder.rungs {
        let device = &recorded_on.as_ref().map_or(device.clone(), |date| format!("{device} (recorded on {date})"));
        let (scene, backend, device) = (text(&ladder.scene), method.label(), text(device));
        for (stage, samples) in LadderRow::STAGES.iter().zip(stages) {
            for (index, ms) in samples.recent(samples.count()).into_iter().enumerate() {
                table.serialize((&scene, width, height, &backend, &device, stage, index, ms))?;
            }
        }
    }
    Ok(table.flush()?)
}
