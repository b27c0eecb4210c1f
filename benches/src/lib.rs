//! What the benchmarks share.

use std::time::{Duration, Instant};

/// The least time per call of each job, in nanoseconds. The jobs take turns, so that they see the same machine.
pub fn fastest<const N: usize>(mut jobs: [&mut dyn FnMut(); N]) -> [f64; N] {
    const ROUNDS: usize = 60;
    const BATCH: Duration = Duration::from_millis(2);
    let time = |job: &mut dyn FnMut(), calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| job());
        start.elapsed()
    };
    let calls = jobs
        .each_mut()
        .map(|job| (0..30).map(|power| 1 << power).find(|calls| time(job, *calls) >= BATCH).unwrap_or(1));
    let mut best = [f64::INFINITY; N];
    for _ in 0..ROUNDS {
        for ((job, calls), best) in jobs.iter_mut().zip(calls).zip(&mut best) {
            *best = best.min(time(job, calls).as_secs_f64() * 1e9 / f64::from(calls));
        }
    }
    best
}

/// `len` reproducible values in -1..1.
pub fn samples(len: usize, seed: usize) -> Vec<f64> {
    (0..len).map(|i| ((i * i + seed) as f64 * 0.7391).sin()).collect()
}

/// # Panics
///
/// If the two gradients differ by more than rounding.
pub fn assert_agree(what: &str, found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (index, (a, b)) in found.iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= 1e-9 * (1e-3 + b.abs()), "{what}: entry {index} is {a}, not {b}");
    }
}
