//! What the tests of shaders share.

use std::cell::Cell;

thread_local! {
    /// Textures, buffers, bind groups and pipelines that this thread has made.
    pub static OBJECTS_MADE: Cell<u64> = const { Cell::new(0) };
    /// The pipelines among them.
    pub static COMPILED: Cell<u64> = const { Cell::new(0) };
}

/// Parses and validates WGSL with no device.
pub fn validate(source: &str) -> naga::Module {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    assert!(!module.entry_points.is_empty());
    module
}

/// Checks that a WGSL struct has the same size and offsets as the Rust one.
macro_rules! assert_same_layout {
    ($module:expr, $name:literal, $rust:ty, $($field:ident),*) => {{
        let module = &$module;
        let (_, found) = module.types.iter().find(|(_, found)| found.name.as_deref() == Some($name)).unwrap();
        let naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
        let offsets: Vec<_> = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!(offsets, [$((stringify!($field), std::mem::offset_of!($rust, $field))),*]);
        assert_eq!(*span as usize, size_of::<$rust>());
    }};
}
pub(crate) use assert_same_layout;

/// The names of the overrides that an entry point reaches, in alphabetical order.
#[cfg(feature = "app")]
pub fn overrides_used(source: &str, entry_point: &str) -> Vec<String> {
    let mut module = validate(source);
    module.entry_points.retain(|entry| entry.name == entry_point);
    naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
    let mut names: Vec<String> = module.overrides.iter().filter_map(|(_, used)| used.name.clone()).collect();
    names.sort();
    names
}
