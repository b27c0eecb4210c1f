//! A value that decides something is computed as the function computes it, so the derivative takes the same path.

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::assert_close;

#[differentiable(hessian)]
fn total(x: &[f64]) -> f64 {
    x.iter().sum()
}

#[differentiable(hessian)]
fn total_by_a_callee(x: &[f64]) -> f64 {
    total(x)
}

#[differentiable(hessian)]
fn add_up(x: &[f64], sums: &mut [f64]) {
    for v in x {
        sums[1] += v;
    }
}

#[differentiable(hessian)]
fn gate(sum: f64, v: f64) -> f64 {
    if sum > 1.0 { 2.0 * v } else { v }
}

#[differentiable(hessian)]
fn gate_by_a_callee(sum: f64, v: f64) -> f64 {
    gate(sum, v)
}

#[differentiable(hessian)]
fn applied(f: impl Fn(f64) -> f64, v: f64) -> f64 {
    f(v)
}

fn exceeds_one(sum: f64) -> bool {
    sum > 1.0
}

#[derive(Clone, Copy, Differentiable)]
struct Gated(f64);

#[differentiable(hessian)]
impl std::ops::Mul<f64> for Gated {
    type Output = f64;

    fn mul(self, sum: f64) -> f64 {
        if sum > 1.0 { 2.0 * self.0 } else { self.0 }
    }
}

/// Each body is `x[0]` times a factor, which jumps where the sum of `x` passes one. Equal shares of one add up to within
/// rounding of that, on either side as the order has it.
macro_rules! on_the_edge {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(hessian)]
            fn f($x: &[f64]) -> f64 { $($body)* }
            let mut factors = Vec::new();
            for x in (8..90).map(|n| vec![1.0 / f64::from(n); n as usize]) {
                let (factor, ones) = ((f(&x) / x[0]).round(), vec![1.0; x.len()]);
                assert_eq!(f::grad(&x)[0], factor, "gradient of {} shares", x.len());
                assert_eq!(f::jvp(&x, &ones).1, factor, "jvp of {} shares", x.len());
                assert_eq!(f::grad_and_hvp(&x, &ones).0[0], factor, "second order of {} shares", x.len());
                factors.push(factor);
            }
            assert!(factors.iter().any(|factor| *factor != factors[0]), "the factor never jumps");
        }
    )*};
}

on_the_edge! { x;
    a_branch { if x.iter().sum::<f64>() > 1.0 { 2.0 * x[0] } else { x[0] } }
    a_step { x.iter().sum::<f64>().floor() * x[0] }
    a_cast { x.iter().sum::<f64>() as usize as f64 * x[0] }
    an_index { [x[0], 2.0 * x[0]][x.iter().sum::<f64>() as usize] }
    a_sign { x[0].copysign(x.iter().sum::<f64>() - 1.0) }
    plain_code { if exceeds_one(x.iter().sum()) { 2.0 * x[0] } else { x[0] } }
    a_sum_in_a_buffer {
        let mut sums = vec![0.0; 2];
        for v in x { sums[1] += v; }
        if sums[1] > 1.0 { 2.0 * x[0] } else { x[0] }
    }
    a_result { if total(x) > 1.0 { 2.0 * x[0] } else { x[0] } }
    a_result_two_calls_down { if total_by_a_callee(x) > 1.0 { 2.0 * x[0] } else { x[0] } }
    a_result_with_a_derivative { let sum = total(x); if sum > 1.0 { 2.0 * x[0] + (sum - sum) } else { x[0] } }
    a_written_argument { let mut sums = [0.0; 2]; add_up(x, &mut sums); gate(sums[1], x[0]) }
    an_argument { gate(x.iter().sum(), x[0]) }
    an_argument_two_calls_down { gate_by_a_callee(x.iter().sum(), x[0]) }
    from_one_callee_to_another { gate(total_by_a_callee(x), x[0]) }
    an_operand { Gated(x[0]) * x.iter().sum::<f64>() }
    a_captured_value { let sum: f64 = x.iter().sum(); applied(|v| if sum > 1.0 { 2.0 * v } else { v }, x[0]) }
    a_call_in_a_closure { applied(|v| gate(total(x), v), x[0]) }
    a_call_that_is_made_again {
        let mut last = 0.0;
        #[checkpoint(recompute)]
        for _ in 0..2 { last = gate(total(x), x[0]); }
        last
    }
}

#[differentiable(reverse, forward)]
fn weight(v: f64) -> f64 {
    v.exp()
}

#[differentiable(reverse, forward)]
fn kept(weight: f64, cutoff: f64) -> f64 {
    if weight == cutoff { weight } else { 0.0 }
}

#[differentiable(reverse, forward)]
fn kept_weight(v: f64, cutoff: f64) -> f64 {
    if v.exp() == cutoff { v.exp() } else { 0.0 }
}

#[differentiable(reverse, forward)]
fn weights(x: &[f64]) -> Vec<f64> {
    x.iter().map(|v| weight(*v)).collect()
}

/// Each body gives the one exponential that equals the cutoff.
macro_rules! at_the_cutoff {
    ($x:ident, $cutoff:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse, forward)]
            fn f($x: &[f64], $cutoff: f64) -> f64 { $($body)* }
            let x: Vec<f64> = (0..64).map(|i| -0.07 * f64::from(i)).collect();
            for (i, cutoff) in x.iter().map(|v| v.exp()).enumerate() {
                let slopes = [f::grad(&x, cutoff).0[i], f::jvp(&x, &[1.0; 64], cutoff, 0.0).1];
                assert_close(&slopes, &[cutoff; 2], 1e-12, "slopes");
            }
        }
    )*};
}

at_the_cutoff! { x, cutoff;
    an_exponential { x.iter().map(|v| if v.exp() == cutoff { v.exp() } else { 0.0 }).sum() }
    the_result_of_a_helper { x.iter().map(|v| weight(*v)).map(|w| if w == cutoff { w } else { 0.0 }).sum() }
    the_argument_of_a_helper { x.iter().map(|v| kept(v.exp(), cutoff)).sum() }
    from_one_helper_to_another { x.iter().map(|v| kept(weight(*v), cutoff)).sum() }
    inside_a_helper { x.iter().map(|v| kept_weight(*v, cutoff)).sum() }
    the_helpers_of_a_callee { weights(x).iter().map(|w| kept(*w, cutoff)).sum() }
}

#[test]
fn without_simd_callees_keep_the_source_order_too() {
    #[differentiable(reverse, forward, simd = false)]
    fn f(x: &[f64]) -> f64 {
        total(x)
    }
    for x in (8..90).map(|n| vec![1.0 / f64::from(n); n as usize]) {
        assert_eq!([f::value_and_grad(&x).0, f::jvp(&x, &x).0], [f(&x); 2]);
    }
}

/// In source order, the ones are lost beside the large number.
#[test]
fn a_sum_that_decides_nothing_is_still_reordered() {
    #[differentiable(reverse)]
    fn halved(sum: f64) -> f64 {
        0.5 * sum.max(0.0)
    }
    const GAIN: f64 = 2.0;
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        GAIN * halved(total_by_a_callee(x))
    }
    let x: Vec<f64> = (0..256).map(|i| if i == 0 { 2e16 } else { 1.0 }).collect();
    assert_eq!(f(&x), 2e16);
    assert_eq!(f::value_and_grad(&x).0 > 2e16, autodiff_core::__private::SIMD);
}

#[test]
fn a_product_stays_in_range_where_the_source_order_does() {
    #[differentiable(reverse)]
    fn product(x: &[f64]) -> f64 {
        x.iter().product()
    }
    let alternating = |large: f64| Vec::from_iter((0..259).map(|i| if i % 2 == 0 { large } else { 1.0 / large }));
    // One part dips among the subnormal numbers and comes back, while its neighbour stays finite.
    let mut dipping = vec![1.0; 128];
    for (at, factor) in [(0, 1e-160_f64), (16, 1e-160), (32, 1e160), (48, 1e160)] {
        (dipping[at], dipping[at + 1], dipping[at + 2]) = (factor, factor.sqrt().recip(), factor.sqrt().recip());
    }
    for x in [alternating(1e30), alternating(1e-30), alternating(1.5), dipping] {
        let (value, gradient) = product::value_and_grad(&x);
        let ratios: Vec<f64> = gradient.iter().zip(&x).map(|(slope, factor)| slope * factor / product(&x)).collect();
        assert_close(&[value / product(&x)], &[1.0], 1e-12, "value");
        assert_close(&ratios, &vec![1.0; x.len()], 1e-12, "gradient");
    }
}
