//! What the tests of several modules share.

pub mod cases;
#[cfg(all(feature = "app", target_os = "linux"))]
#[path = "../../tests/compilers/mod.rs"]
mod compilers;
#[cfg(feature = "app")]
pub mod window;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2011), failure_persistence: None, ..Config::default() }
}
