//! What the tests of shaders share.

use super::*;

pub fn open() -> Gpu {
    Gpu::open(Request::default()).expect("this test needs a graphics adapter")
}

/// Parses and validates WGSL with no device.
pub fn validate(source: &str) -> wgpu::naga::Module {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    let module =
        wgpu::naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    outcome.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    assert!(!module.entry_points.is_empty());
    module
}

/// Holds a WGSL struct's size and offsets against its Rust twin's.
macro_rules! assert_same_layout {
    ($module:expr, $name:literal, $rust:ty, $($field:ident),*) => {{
        let (_, found) = $module.types.iter().find(|(_, found)| found.name.as_deref() == Some($name)).unwrap();
        let wgpu::naga::TypeInner::Struct { members, span } = &found.inner else { panic!("not a struct") };
        let offsets: Vec<_> = members.iter().map(|member| (member.name.as_deref().unwrap(), member.offset as usize)).collect();
        assert_eq!(offsets, [$((stringify!($field), std::mem::offset_of!($rust, $field))),*]);
        assert_eq!(*span as usize, size_of::<$rust>());
    }};
}
pub(crate) use assert_same_layout;
