//! What this computer is, and how much memory it has to spare.

pub mod heap;

use serde::Serialize;
use sysinfo::{CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

use crate::error::{Error, Result};

#[derive(Clone, Debug, Default, Serialize)]
pub struct Machine {
    pub version: &'static str,
    pub os: &'static str,
    pub cpu: String,
    pub cores: usize,
    pub simd: &'static str,
    pub adapter: Option<String>,
}

impl Machine {
    pub fn describe(simd: &'static str, adapter: Option<String>) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        Self {
            version: env!("CARGO_PKG_VERSION"),
            os: std::env::consts::OS,
            cpu: system.cpus().first().map_or("unknown", |cpu| cpu.brand().trim()).into(),
            cores: system.cpus().len(),
            simd,
            adapter,
        }
    }

    pub fn processor(&self) -> String {
        format!("{}, {} cores", self.cpu, self.cores)
    }

    pub fn graphics(&self) -> &str {
        self.adapter.as_deref().unwrap_or("no graphics adapter")
    }
}

/// Refuses work that would not fit. An allocation is no test of that: the system grants what it does
/// not have, and kills the process when it is touched.
pub fn check_memory(bytes: u64, what: impl std::fmt::Display) -> Result<()> {
    spare_memory().filter(|&spare| bytes > spare).map_or(Ok(()), |spare| Err(too_large(what, bytes, spare)))
}

pub fn too_large(what: impl std::fmt::Display, bytes: u64, spare: u64) -> Error {
    Error::TooLarge(format!(
        "{what} needs about {} MiB of memory, and {} MiB are free; ask for less",
        bytes >> 20,
        spare >> 20
    ))
}

pub fn spare_memory() -> Option<u64> {
    let system = System::new_with_specifics(RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()));
    let free = Some(system.available_memory()).filter(|&free| free > 0).map(|free| free + system.free_swap());
    let in_group = system.cgroup_limits().map(|group| group.total_memory.saturating_sub(group.rss));
    [free, in_group, address_space()].into_iter().flatten().min()
}

/// What `ulimit -v` leaves.
#[cfg(target_os = "linux")]
fn address_space() -> Option<u64> {
    let limit = rustix::process::getrlimit(rustix::process::Resource::As).current?;
    Some(limit.saturating_sub(Usage::now()?.mapped_bytes))
}

#[cfg(not(target_os = "linux"))]
fn address_space() -> Option<u64> {
    None
}

/// What this process holds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Usage {
    pub resident_bytes: u64,
    pub mapped_bytes: u64,
    /// Allocated and not freed, by the drivers too.
    pub heap_bytes: Option<u64>,
    pub descriptors: Option<usize>,
}

impl Usage {
    pub fn now() -> Option<Self> {
        let (mut system, id) = (System::new(), sysinfo::get_current_pid().ok()?);
        let wanted = sysinfo::ProcessRefreshKind::nothing().without_tasks().with_memory();
        system.refresh_processes_specifics(sysinfo::ProcessesToUpdate::Some(&[id]), false, wanted);
        let process = system.process(id)?;
        Some(Self {
            resident_bytes: process.memory(),
            mapped_bytes: process.virtual_memory(),
            heap_bytes: heap::bytes_in_use(),
            descriptors: process.open_files(),
        })
    }

    /// The lower of each figure.
    pub fn least(self, other: Self) -> Self {
        Self {
            resident_bytes: self.resident_bytes.min(other.resident_bytes),
            mapped_bytes: self.mapped_bytes.min(other.mapped_bytes),
            heap_bytes: self.heap_bytes.min(other.heap_bytes),
            descriptors: self.descriptors.min(other.descriptors),
        }
    }
}
