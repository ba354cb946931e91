//! The compiled kernels, which every route launches.

use crate::field::{Corner, MAX_FIELDS, MAX_OCTAVES};
use crate::render::Entry;

/// With the NUL that drivers need.
pub const PTX: &str = concat!(include_str!("../../../shaders/field.ptx"), "\0");
const _: () = assert!(size_of::<crate::field::FieldPlan>() == 640, "shaders/field.cu asserts the same size");

/// The corner tables of the largest scene.
pub const TABLE_BYTES: usize = MAX_FIELDS * MAX_OCTAVES * size_of::<[Corner; 256]>();

pub fn symbol(entry: Entry) -> String {
    let octaves = entry.octaves.map(|count| format!("_{count}")).unwrap_or_default();
    format!("{}{octaves}{}_{}", entry.function, if entry.reads_warp { "_warped" } else { "" }, entry.fractal.name())
}

pub fn symbols() -> impl Iterator<Item = &'static str> {
    PTX.split(".entry ").skip(1).filter_map(|rest| rest.split('(').next())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::{Field, Fractal, Warp};
    use crate::render::Kernel;

    #[test]
    fn the_ptx_has_every_entry_point_and_suits_old_drivers() {
        assert!(PTX.contains(".version 7.8") && PTX.contains(".target sm_50"));
        assert!(symbols().any(|known| known == symbol(Entry::ENLARGING)));
        for kernel in Kernel::ALL {
            for warp in [None, Some(Warp { sources: [Some(0); 2], strength: 1.0 })] {
                for (fractal, octaves) in
                    Fractal::ALL.into_iter().flat_map(|fractal| (1..=12).map(move |count| (fractal, count)))
                {
                    let name = symbol(kernel.entry(&Field { fractal, octaves, warp, ..Field::default() }));
                    assert!(symbols().any(|known| known == name), "{name}");
                }
            }
        }
    }
}
