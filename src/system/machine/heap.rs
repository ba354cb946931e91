//! The C library's allocator, which the drivers use too. Only glibc's can be asked.

pub use system::{bytes_in_use, keep_little_spare};

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator is a C library")]
mod system {
    pub fn bytes_in_use() -> Option<u64> {
        // SAFETY: it only reads the allocator's counters, under their locks. These wrap at 4 GiB, but
        // `mallinfo2` would not link on a glibc from before 2021.
        let counters = unsafe { libc::mallinfo() };
        Some(u64::from(counters.uordblks.cast_unsigned()) + u64::from(counters.hblkhd.cast_unsigned()))
    }

    /// After it has seen a large block, glibc lets every thread's arena keep megabytes that are free,
    /// and the process swells for hours as threads come and go. Setting a threshold stops that.
    pub fn keep_little_spare() {
        const OWN_MAPPING_FROM_BYTES: libc::c_int = 1 << 20;
        // SAFETY: it only sets a number in the allocator, under its lock.
        unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, OWN_MAPPING_FROM_BYTES) };
    }

    #[test]
    fn memory_that_was_never_touched_counts() {
        let held = std::hint::black_box(Vec::<u8>::with_capacity(1 << 28));
        assert!(bytes_in_use() > Some(held.capacity() as u64));
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
mod system {
    pub fn bytes_in_use() -> Option<u64> {
        None
    }

    pub fn keep_little_spare() {}
}
