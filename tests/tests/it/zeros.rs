//! A derivative product with a zero factor is zero, whatever the other factor is.

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::assert_close;

type Alias = f64;

#[derive(Clone, Copy, Differentiable)]
struct Gap {
    across: f64,
}

#[differentiable(hessian)]
impl std::ops::Mul for Gap {
    type Output = f64;

    fn mul(self, other: Self) -> f64 {
        self.across * other.across
    }
}

#[differentiable(hessian)]
fn square(v: f64) -> f64 {
    v * v
}

#[differentiable(hessian)]
fn root(v: Alias) -> Alias {
    v.sqrt()
}

#[differentiable(hessian)]
fn applied(f: impl Fn(f64) -> f64, v: f64) -> f64 {
    f(v)
}

/// Each term is summed over ordinary numbers with a singular one among them, at which it has the given slope. There are
/// enough of them for vectors, and the ordinary ones must not be disturbed.
macro_rules! singular {
    ($v:ident; $($name:ident at $at:expr => $slope:expr; { $($term:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(hessian)]
            fn f(x: &[f64]) -> f64 {
                let mut total = 0.0;
                for &$v in x {
                    total += { $($term)* };
                }
                total
            }
            let ordinary = (f(&[0.7 + 1e-6]) - f(&[0.7 - 1e-6])) / 2e-6;
            for (len, place) in [(1, 0), (37, 3), (37, 36)] {
                let (mut x, mut expected, mut added) = (vec![0.7; len], vec![ordinary; len], vec![0.0; len]);
                (x[place], expected[place]) = ($at, $slope);
                f::vjp(&x, &mut added, 1.0);
                let ones = vec![1.0; len];
                for gradient in [f::grad(&x), added, f::grad_and_hvp(&x, &ones).0] {
                    assert_close(&gradient, &expected, 1e-6, "gradient");
                }
                assert_close(&[f::jvp(&x, &ones).1], &[expected.iter().sum()], 1e-6, "jvp");
            }
        }
    )*};
}

singular! { v;
    a_distance_of_zero at 0.0 => 0.0; { (v * v).sqrt() }
    a_flat_factor_of_a_root at 0.0 => 0.0; { v * v.sqrt() }
    beside_a_finite_term at 0.0 => 3.0; { (v * v).sqrt() + 3.0 * v }
    a_saturated_logistic at -900.0 => 0.0; { 1.0 / (1.0 + (-v).exp()) }
    a_quotient_by_infinity at 900.0 => 0.0; { v.sqrt() / (2.0 + v.exp()) }
    an_infinite_divisor_of_an_infinite_slope at 0.0 => 0.0; { (1.0 / (v * v).recip()).sqrt() }
    across_calls at 0.0 => 0.0; { root(square(v)) }
    through_an_operator at 0.0 => 0.0; { (Gap { across: v } * Gap { across: v }).sqrt() }
    through_a_closure at 0.0 => 0.0; { applied(|u| u * v, v).sqrt() }
    through_a_buffer at 0.0 => 0.0; { let mut squares = vec![0.0; 2]; squares[1] = v * v; squares[1].sqrt() }
    a_nan_that_is_used_stays at -1.0 => f64::NAN; { v.sqrt() * 2.0 + v }
    an_infinite_slope_stays at 0.0 => f64::INFINITY; { (v + v * v).sqrt() }
}

#[test]
fn a_norm_of_zeros() {
    #[differentiable(reverse, forward)]
    fn norm(x: &[f64]) -> f64 {
        x.iter().map(|x| x * x).sum::<f64>().sqrt()
    }
    let mut added = [0.0; 19];
    norm::vjp(&[0.0; 19], &mut added, 1.0);
    assert_eq!((norm::grad(&[0.0; 19]), added, norm::jvp(&[0.0; 19], &[1.0; 19]).1), (vec![0.0; 19], [0.0; 19], 0.0));
}

#[test]
fn a_steady_factor_that_is_extreme() {
    #[differentiable(reverse, wrt(x))]
    fn dot(x: &[f64], weights: &[f64]) -> f64 {
        x.iter().zip(weights).map(|(x, weight)| x * weight).sum()
    }
    for (seed, weight) in [(0.0, f64::INFINITY), (0.0, f64::NAN), (f64::INFINITY, 0.0)] {
        let mut added = [1.0; 19];
        dot::vjp(&[1.0; 19], &mut added, &[weight; 19], seed);
        assert_eq!(added, [1.0; 19]);
    }
}

#[test]
fn slopes_multiplied_out_in_a_recurrence() {
    #[differentiable(reverse)]
    fn drain(mut level: f64, steps: usize) -> f64 {
        for _ in 0..steps {
            level -= 0.1 * level * level.sqrt().sin();
        }
        level
    }
    assert_eq!(drain::grad(0.0, 5), 1.0);
}

#[differentiable(reverse = ruled_vjp, forward = ruled_jvp)]
fn ruled(v: f64) -> f64 {
    v.sqrt()
}

fn ruled_vjp(v: f64, d_v: &mut f64, seed: f64) -> f64 {
    *d_v += seed * 0.5 / v.sqrt();
    ruled(v)
}

fn ruled_jvp(v: f64, dot_v: f64) -> (f64, f64) {
    (ruled(v), dot_v * 0.5 / v.sqrt())
}

#[differentiable(reverse = scale_vjp, forward = scale_jvp)]
fn scale(target: &mut [f64], by: f64) {
    target[0] *= by.sqrt();
}

fn scale_vjp(target: &mut [f64], d_target: &mut [f64], by: f64, d_by: &mut f64) {
    *d_by += d_target[0] * target[0] * 0.5 / by.sqrt();
    d_target[0] *= by.sqrt();
    scale(target, by);
}

fn scale_jvp(target: &mut [f64], dot_target: &mut [f64], by: f64, dot_by: f64) {
    dot_target[0] = dot_target[0] * by.sqrt() + dot_by * target[0] * 0.5 / by.sqrt();
    scale(target, by);
}

#[test]
fn a_custom_rule_that_is_unused_or_unmoved_contributes_nothing() {
    #[differentiable(reverse, forward)]
    fn f(a: f64, b: f64) -> f64 {
        let (curved, mut scaled) = (ruled(a), [a]);
        scale(&mut scaled, a);
        if a >= 0.0 { curved + scaled[0] + b } else { a * b }
    }
    assert_eq!((f::grad(-2.0, 3.0), f::grad(4.0, 3.0)), ((3.0, -2.0), (3.25, 1.0)));
    assert_eq!((f::jvp(0.0, 0.0, 3.0, 1.0).1, f::jvp(4.0, 1.0, 3.0, 0.0).1), (1.0, 3.25));
}
