//! The C library's allocator, which the drivers use too. Only glibc's can be queried and tuned.

pub use system::{bytes_in_use, limit_free_memory, release_free_memory};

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
    /// and the process grows for hours as threads come and go. Setting a threshold stops that.
    pub fn limit_free_memory() {
        const OWN_MAPPING_FROM_BYTES: libc::c_int = 1 << 20;
        // SAFETY: it only sets a number in the allocator, under its lock.
        unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, OWN_MAPPING_FROM_BYTES) };
    }

    /// Free pages that lie between blocks in use are otherwise kept, and a closed device leaves megabytes of them.
    pub fn release_free_memory() {
        // SAFETY: it only discards pages that are free, under the allocator's locks.
        unsafe { libc::malloc_trim(0) };
    }

    #[test]
    fn free_pages_between_blocks_in_use_go_back_to_the_system() {
        let block = || std::hint::black_box(vec![1u8; 100_000]);
        let (blocks, _between): (Vec<_>, Vec<_>) = (0..500).map(|_| (block(), block())).unzip();
        // SAFETY: it only reads a constant.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let pages: Vec<_> = blocks.iter().map(|block| (block.as_ptr().addr() + 1000).next_multiple_of(page)).collect();
        let is_resident = |&&address: &&usize| {
            let mut flags = 0;
            // SAFETY: it reads no memory at the address, and writes one byte for one page.
            unsafe { libc::mincore(address as *mut _, 1, &mut flags) };
            flags & 1 == 1
        };
        assert!(pages.iter().filter(is_resident).count() > 400);
        drop(blocks);
        release_free_memory();
        assert!(pages.iter().filter(is_resident).count() < 250);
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

    pub fn limit_free_memory() {}

    pub fn release_free_memory() {}
}
