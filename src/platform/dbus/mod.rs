//! Desktop services on D-Bus.

pub mod bus;
pub mod kwin;
pub mod mutter;
