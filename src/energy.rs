//! Energy counters: NVML's for NVIDIA GPUs and RAPL's for processors. They are read on a thread of
//! their own, because one reading can take longer than a frame.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use nvml_wrapper::Nvml;

/// NVML's counter moves about this often.
const INTERVAL: Duration = Duration::from_millis(100);
/// Over less time, the counters' steps would swamp the result.
const SHORTEST_SPAN: Duration = Duration::from_secs(1);

/// Joules, or watts. `None` where there is no counter that we may read.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BySensor {
    pub gpu: Option<f64>,
    pub cpu: Option<f64>,
}

impl BySensor {
    fn combined(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        let both = |ours: Option<f64>, theirs: Option<f64>| Some(combine(ours?, theirs?));
        Self { gpu: both(self.gpu, other.gpu), cpu: both(self.cpu, other.cpu) }
    }

    pub fn above(self, idle: Self) -> Self {
        self.combined(idle, |busy, idle| busy - idle)
    }

    pub fn total(self) -> f64 {
        self.gpu.unwrap_or(0.0) + self.cpu.unwrap_or(0.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub at: Instant,
    pub joules: BySensor,
}

impl Reading {
    /// `None` if the two are too close together to tell.
    pub fn watts_since(self, earlier: Self) -> Option<BySensor> {
        let span = self.at.checked_duration_since(earlier.at).filter(|&span| span >= SHORTEST_SPAN)?;
        Some(self.joules.combined(earlier.joules, |now, then| (now - then) / span.as_secs_f64()))
    }
}

/// Dropping it ends its thread.
pub struct Meter {
    latest: Arc<Mutex<Option<Reading>>>,
}

impl Meter {
    pub fn start() -> Self {
        let latest = Arc::new(Mutex::new(None));
        let slot = Arc::downgrade(&latest);
        let sample = move || {
            let (nvml, mut packages) = (Nvml::init().ok(), Package::all(Path::new("/sys/class/powercap")));
            while let Some(slot) = slot.upgrade() {
                let joules = BySensor { gpu: nvml.as_ref().and_then(gpu_joules), cpu: cpu_joules(&mut packages) };
                *slot.lock().unwrap_or_else(PoisonError::into_inner) = Some(Reading { at: Instant::now(), joules });
                drop(slot);
                std::thread::sleep(INTERVAL);
            }
        };
        // Without the thread there are no readings, which is as if there were no counters.
        let _ = std::thread::Builder::new().name("energy".into()).spawn(sample);
        Self { latest }
    }

    /// `None` before the first reading, and on a machine with no counters.
    pub fn latest(&self) -> Option<Reading> {
        self.latest
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .filter(|reading| reading.joules != BySensor::default())
    }
}

fn gpu_joules(nvml: &Nvml) -> Option<f64> {
    let millijoules = |index| nvml.device_by_index(index).ok()?.total_energy_consumption().ok();
    (0..nvml.device_count().ok()?).filter_map(millijoules).map(|used| used as f64 / 1e3).reduce(|a, b| a + b)
}

fn cpu_joules(packages: &mut [Package]) -> Option<f64> {
    packages.iter_mut().map(Package::joules).reduce(|a, b| Some(a? + b?))?
}

/// One processor's RAPL counter, in microjoules. It wraps every few minutes.
struct Package {
    folder: PathBuf,
    last: u64,
    total: u64,
}

fn read_number(folder: &Path, name: &str) -> Option<u64> {
    std::fs::read_to_string(folder.join(name)).ok()?.trim().parse().ok()
}

impl Package {
    fn all(powercap: &Path) -> Vec<Self> {
        // The other zones are parts of a package, or a second view of one.
        let is_package = |folder: &PathBuf| {
            folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"intel-rapl:"))
                && std::fs::read_to_string(folder.join("name")).is_ok_and(|name| name.starts_with("package"))
        };
        let folders = powercap.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_package);
        folders.filter_map(|folder| Some(Self { last: read_number(&folder, "energy_uj")?, folder, total: 0 })).collect()
    }

    fn joules(&mut self) -> Option<f64> {
        let now = read_number(&self.folder, "energy_uj")?;
        let wrapped = if now < self.last { read_number(&self.folder, "max_energy_range_uj")? } else { 0 };
        self.total += (now + wrapped).saturating_sub(std::mem::replace(&mut self.last, now));
        Some(self.total as f64 / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rapl_counts_whole_packages_once_and_across_a_wrap() {
        let powercap = tempfile::tempdir().unwrap();
        let set = |energy: &str| {
            for (zone, name) in
                [("intel-rapl:0", "package-0"), ("intel-rapl:0:0", "core"), ("intel-rapl-mmio:0", "package-0")]
            {
                let folder = powercap.path().join(zone);
                std::fs::create_dir_all(&folder).unwrap();
                for (file, text) in [("name", name), ("energy_uj", energy), ("max_energy_range_uj", "10000000\n")] {
                    std::fs::write(folder.join(file), text).unwrap();
                }
            }
        };
        set("9000000\n");
        let mut packages = Package::all(powercap.path());
        set("2000000\n");
        assert_eq!(cpu_joules(&mut packages), Some(3.0));
        assert_eq!(cpu_joules(&mut []), None);
    }

    #[test]
    fn power_needs_a_long_enough_span() {
        let start = Instant::now();
        let reading =
            |ms, gpu| Reading { at: start + Duration::from_millis(ms), joules: BySensor { gpu: Some(gpu), cpu: None } };
        assert_eq!(reading(2000, 250.0).watts_since(reading(0, 50.0)), Some(BySensor { gpu: Some(100.0), cpu: None }));
        assert_eq!(reading(200, 250.0).watts_since(reading(0, 50.0)), None);
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn nvidia_energy_counts_up() {
        let nvml = Nvml::init().unwrap();
        let before = gpu_joules(&nvml).unwrap();
        std::thread::sleep(SHORTEST_SPAN);
        assert!(gpu_joules(&nvml).unwrap() > before);
    }
}
