//! Energy counters: NVML's for NVIDIA GPUs and RAPL's for processors. They are read on a thread of
//! their own, because one reading can take longer than a frame.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use nvml_wrapper::Nvml;

use crate::sync::lock;
use crate::system::{files, threads};

/// NVML's counter changes ten times a second. Polling it this often tells when it changed, which is the reading's time.
const FAST_INTERVAL: Duration = Duration::from_millis(4);
const SLOW_INTERVAL: Duration = Duration::from_millis(100);
/// Idle power varies by this share of itself, so a smaller rise above it cannot be measured.
const NOISE: f64 = 0.01;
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

    /// How far all sensors together are above `idle`. `None` if the difference is within their noise.
    pub fn above(self, idle: Self) -> Option<f64> {
        Some(self.combined(idle, |busy, idle| busy - idle).total()).filter(|&more| more > NOISE * idle.total())
    }

    fn total(self) -> f64 {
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

/// How often the counters are polled. Polling NVML takes processor time, which would slow the back ends on the CPU.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PollRate {
    Off,
    Slow,
    #[default]
    Fast,
}

#[derive(Default)]
struct Shared {
    poll_rate: PollRate,
    latest: Option<Reading>,
}

/// Dropping it ends its thread.
pub struct Meter {
    shared: Arc<Mutex<Shared>>,
}

impl Meter {
    pub fn start() -> Self {
        let shared = Arc::default();
        let theirs = Arc::downgrade(&shared);
        // Without the thread there are no readings, which is as if there were no counters.
        let _ = threads::spawn("energy", move || sample(&theirs));
        Self { shared }
    }

    pub fn set_poll_rate(&self, poll_rate: PollRate) {
        lock(&self.shared).poll_rate = poll_rate;
    }

    /// `None` before the first reading, and on a machine with no counters.
    pub fn latest(&self) -> Option<Reading> {
        lock(&self.shared).latest.filter(|reading| reading.joules != BySensor::default())
    }
}

fn sample(shared: &Weak<Mutex<Shared>>) {
    let (nvml, mut packages) = (Nvml::init().ok(), Package::all(Path::new("/sys/class/powercap")));
    let mut last_gpu = None;
    while let Some(shared) = shared.upgrade() {
        let poll_rate = lock(&shared).poll_rate;
        let gpu = nvml.as_ref().filter(|_| poll_rate != PollRate::Off).and_then(gpu_joules);
        if poll_rate != PollRate::Off && (std::mem::replace(&mut last_gpu, gpu) != gpu || gpu.is_none()) {
            let reading = Reading { at: Instant::now(), joules: BySensor { gpu, cpu: cpu_joules(&mut packages) } };
            lock(&shared).latest = Some(reading);
        }
        let is_fast = poll_rate == PollRate::Fast && gpu.is_some();
        std::thread::sleep(if is_fast { FAST_INTERVAL } else { SLOW_INTERVAL });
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
        let folders = files::list(powercap).filter(is_package);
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
    fn power_within_the_noise_of_idle_is_not_reported() {
        let watts = |gpu| BySensor { gpu: Some(gpu), cpu: None };
        assert_eq!([110.0, 100.5, 90.0].map(|busy| watts(busy).above(watts(100.0))), [Some(10.0), None, None]);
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
