use std::f32::consts::TAU;

use super::*;

const RATE: u32 = 16_000;

fn analyse(seconds: u32, wave: impl FnMut(f32) -> f32) -> Vec<Sound> {
    Analyser::new(RATE).analyse((0..seconds * RATE).map(|index| index as f32 / RATE as f32).map(wave)).collect()
}

fn drum(time: f32, per_second: f32) -> f32 {
    (TAU * 70.0 * time).sin() * (-25.0 * (time * per_second).fract() / per_second).exp()
}

/// The steps at which `values` stop rising and begin to fall.
fn peaks(values: impl Iterator<Item = f32>) -> Vec<usize> {
    let (mut last, mut is_rising) = (0.0, false);
    let is_peak = |&(_, value): &(usize, f32)| {
        let change = value - last;
        if change.abs() < 1e-5 {
            return false;
        }
        last = value;
        std::mem::replace(&mut is_rising, change > 0.0) && !is_rising
    };
    values.enumerate().filter(is_peak).map(|(step, _)| step).collect()
}

#[test]
fn a_tone_fills_its_own_band_however_quiet_it_is() {
    for (band, hertz) in [60.0, 700.0, 7000.0].into_iter().enumerate() {
        for volume in [0.9, 0.003] {
            let last = *analyse(4, |time| volume * (TAU * hertz * time).sin()).last().unwrap();
            assert!(last[band] > 0.9 && last[3] == 0.0, "{hertz} Hz: {last:?}");
            assert!((0..3_usize).all(|other| other.abs_diff(band) < 2 || last[other] < 0.1), "{hertz} Hz: {last:?}");
        }
    }
}

#[test]
fn each_drum_is_a_beat_and_silence_is_exactly_nothing() {
    let heard =
        analyse(
            13,
            |time| if (1.0..9.0).contains(&time) { drum(time, 2.0) + 0.05 * (TAU * 900.0 * time).sin() } else { 0.0 },
        );
    let beats = peaks(heard.iter().map(|sound| sound[3]));
    assert!(beats.len() == 16 && beats.iter().all(|step| step % 50 < 12), "{beats:?}");
    assert!(heard[..99].iter().chain(&heard[1150..]).all(|sound| *sound == [0.0; 4]));
}

#[test]
fn no_music_makes_any_mix_of_the_four_flash_more_than_three_times_a_second() {
    let mut random = fastrand::Rng::with_seed(1);
    for per_second in [1.4, 2.9, 3.1, 4.0, 6.0, 9.0, 15.0] {
        let mut bursts = [0.0; 3];
        let erratic = analyse(30, |time| {
            if random.f32() < per_second / RATE as f32 {
                bursts = [(); 3].map(|()| random.f32().powi(4));
            }
            let tones =
                bursts.iter().zip([60.0, 700.0, 7000.0]).map(|(volume, hertz)| volume * (TAU * hertz * time).sin());
            if random.f32() < 1e-4 { f32::NAN } else { tones.sum() }
        });
        for heard in [erratic, analyse(10, |time| drum(time, per_second))] {
            assert!(heard.as_flattened().iter().all(|value| (0.0..=1.0).contains(value)));
            for weights in (0..20).map(|_| [(); 4].map(|()| random.f32() - 0.5)) {
                let flashes = peaks(
                    heard.iter().map(|sound| sound.iter().zip(weights).map(|(value, weight)| value * weight).sum()),
                );
                assert!(!flashes.is_empty() || per_second > 3.0);
                // Four whole flashes lie between five peaks.
                assert!(flashes.windows(5).all(|five| five[4] - five[0] > STEPS as usize), "{per_second}: {flashes:?}");
            }
        }
    }
}
