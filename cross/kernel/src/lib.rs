//! One differentiated kernel, and the checks that each target runs on it.

#![no_std]

use core::array;
use core::hint::black_box;

use autodiff_core::differentiable;
use num_traits::Float;

/// Not a whole number of vectors, so that the scalar tail runs too.
const LEN: usize = 43;

/// The misfit of a sum of exponentials.
#[differentiable(reverse, wrt(rates))]
pub fn misfit(rates: &[f32], weights: &[f32], observed: f32) -> f32 {
    let predicted: f32 = rates.iter().zip(weights).map(|(rate, weight)| weight * (-rate).exp()).sum();
    (predicted - observed) * (predicted - observed)
}

/// Zero if all is well, or else the number of the check that failed.
#[must_use]
pub extern "C" fn failed_check<const HAS_SIMD: bool>() -> u32 {
    if !matches_closed_form() {
        1
    } else if sums_in_lanes() != HAS_SIMD {
        2
    } else {
        0
    }
}

fn matches_closed_form() -> bool {
    let rates: [f32; LEN] = array::from_fn(|i| 0.1 * i as f32 - 1.0);
    let weights: [f32; LEN] = array::from_fn(|i| 1.0 / (1 + i % 5) as f32);
    let mut gradient = [0.0; LEN];
    let value = misfit::vjp(black_box(&rates), &mut gradient, black_box(&weights), 2.0, 1.0);

    let terms: [f64; LEN] = array::from_fn(|i| f64::from(weights[i]) * f64::from(-rates[i]).exp());
    let miss = terms.iter().sum::<f64>() - 2.0;
    let is_close = |found: f32, expected: f64| (f64::from(found) / expected - 1.0).abs() < 1e-5;
    is_close(value, miss * miss) && (0..LEN).all(|i| is_close(gradient[i], -2.0 * miss * terms[i]))
}

/// Whether the vector loop ran. In source order each 1 is rounded away after 2²⁴, but lanes add them up apart from it.
fn sums_in_lanes() -> bool {
    const LARGE: f32 = (1 << 24) as f32;
    let weights: [f32; LEN] = array::from_fn(|i| if i == 0 { LARGE } else { 1.0 });
    misfit::vjp(black_box(&[0.0; LEN]), &mut [0.0; LEN], black_box(&weights), LARGE, 1.0) > 0.0
}

/// The script gives each run a time limit, so a panic is a failure.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        core::hint::spin_loop();
    }
}
