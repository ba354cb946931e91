//! Filling memory band by band: on the current rayon pool with the `threads` feature, and
//! otherwise on the calling thread.

#[cfg(feature = "threads")]
pub use pooled::{for_each, threads};
#[cfg(not(feature = "threads"))]
pub use single::{for_each, threads};

#[cfg(feature = "threads")]
mod pooled {
    use rayon::prelude::*;

    pub fn threads() -> usize {
        rayon::current_num_threads()
    }

    /// `fill` is given each band's number and its values.
    pub fn for_each(out: &mut [f32], band_length: usize, fill: impl Fn(usize, &mut [f32]) + Sync) {
        out.par_chunks_mut(band_length).with_max_len(1).enumerate().for_each(|(band, out)| fill(band, out));
    }
}

#[cfg(not(feature = "threads"))]
mod single {
    pub fn threads() -> usize {
        1
    }

    pub fn for_each(out: &mut [f32], band_length: usize, fill: impl Fn(usize, &mut [f32])) {
        out.chunks_mut(band_length).enumerate().for_each(|(band, out)| fill(band, out));
    }
}
