//! Side effects, unused values and panics.

use autodiff_core::differentiable;
use autodiff_tests::check::panic_message;
use autodiff_tests::exported::{axpy, dot, squares};

#[test]
fn side_effects_run_once_and_in_order() {
    fn note(log: &mut Vec<usize>, event: usize) -> f64 {
        log.push(event);
        log.len() as f64
    }
    #[differentiable(reverse, wrt(x))]
    fn inner(x: f64, log: &mut Vec<usize>) -> f64 {
        note(log, 100) * x * note(log, 101)
    }
    #[differentiable(reverse, wrt(x))]
    fn outer(x: &[f64], log: &mut Vec<usize>) -> f64 {
        let _unused = inner(x[0], log);
        let sum: f64 = x.iter().enumerate().map(|(i, x)| x * note(log, i)).sum();
        inner(sum, log)
    }
    let (mut plain, mut differentiated, x) = (Vec::new(), Vec::new(), [1.0; 19]);
    let (value, gradient) = outer::value_and_grad(&x, &mut differentiated);
    assert_eq!(value, outer(&x, &mut plain));
    assert_eq!(differentiated, plain);
    assert_eq!(gradient, (3..22).map(|count| f64::from(count * 22 * 23)).collect::<Vec<_>>());
}

#[test]
fn random_draws_are_not_repeated() {
    fn draw(state: &mut u64) -> f64 {
        *state = *state * 5 % 23;
        *state as f64
    }
    #[differentiable(reverse)]
    fn f(x: &[f64], state: &mut u64) -> f64 {
        x.iter().map(|x| x * draw(state)).sum()
    }
    let mut state = 1;
    assert_eq!(f::grad(&[1.0; 3], &mut state), [5.0, 2.0, 10.0]);
    assert_eq!(state, 10);
}

#[differentiable(reverse)]
fn roots(x: &[f64]) -> Vec<f64> {
    x.iter().map(|x| x.sqrt()).collect()
}

#[differentiable(reverse)]
fn root_pair(a: f64, b: f64) -> (f64, f64) {
    (a.sqrt(), b.sqrt())
}

/// Each body gives the root of `x[0]`, and computes a NaN or an infinite slope from the rest that it does not use.
macro_rules! unused {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse)]
            fn f($x: &[f64]) -> f64 { $($body)* }
            for poison in [-1.0, 0.0, f64::NAN] {
                let (mut x, mut expected) = (vec![poison; 19], vec![0.0; 19]);
                (x[0], expected[0]) = (4.0, 0.25);
                assert_eq!(f::value_and_grad(&x), (2.0, expected), "with {poison}");
            }
        }
    )*};
}

unused! { x;
    unused_by_a_branch { let bad = x[1].sqrt(); if x[0] > 0.0 { x[0].sqrt() } else { bad } }
    unused_by_an_early_return { let bad = x[1].ln() * x[0]; if x[0] > 0.0 { return x[0].sqrt(); } bad }
    unused_by_max { x[1].sqrt().max(x[0].sqrt()) }
    unused_by_a_reduction { x.iter().map(|x| x.sqrt()).fold(1.0, f64::max) }
    unused_by_a_filter { x.iter().map(|x| x.sqrt()).filter(|root| *root > 1.0).sum() }
    unused_after_an_overwrite { let mut a = 0.0; for x in x.iter().rev() { a = x.sqrt(); } a }
    unused_after_a_reset { let mut s = 0.0; for x in x.iter().rev() { if *x > 1.0 { s = 0.0; } s += x.sqrt(); } s }
    unused_in_a_buffer { let mut v = x.to_vec(); for e in &mut v { *e = e.sqrt(); } v[0] }
    unused_in_a_returned_vec { roots(x)[0] }
    unused_in_a_returned_tuple { root_pair(x[0], x[1]).0 }
    unused_by_a_callee { dot(&roots(x), &[1.0]) }
    unused_default { Some(x[0].sqrt()).filter(|root| *root > 0.0).unwrap_or(x[1].sqrt()) }
    unused_by_an_empty_loop { let (bad, mut s) = (x[1].sqrt(), x[0].sqrt()); for e in &x[19..] { s += bad * e; } s }
    unused_product { let p: f64 = x.iter().map(|x| x.ln()).product(); if p.is_finite() { p } else { x[0].sqrt() } }
}

/// Each body panics on three numbers, in code that the gradient has no need of.
macro_rules! panics {
    ($x:ident; $($name:ident $message:literal { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse)]
            fn f($x: &[f64]) -> f64 { $($body)* }
            for message in [panic_message(|| f(&[1.0; 3])), panic_message(|| f::grad(&[1.0; 3]))] {
                assert!(message.contains($message), "{message}");
            }
        }
    )*};
}

panics! { x;
    panics_on_an_assertion "got 1" { assert!(x[0] < 0.0, "got {}", x[0]); x[0] }
    panics_on_an_unused_index "out of bounds" { let _unused = x[3]; x[0] }
    panics_on_an_unused_range "out of range" { let _unused = &x[1..5]; x[0] }
    panics_past_the_end_of_a_loop "out of bounds" { (0..40).map(|i| x[i]).sum() }
    panics_in_an_unused_loop "out of bounds" { let _unused: f64 = (0..4).map(|i| x[i]).sum(); x[0] }
    panics_on_expect "a fourth" { x.get(3).expect("a fourth"); x[0] }
    panics_on_division_by_zero "divide by zero" { let _unused = 1 / (x.len() - 3); x[0] }
    panics_on_crossed_bounds "min" { let _unused = x[0].clamp(x[1] + 1.0, x[2]); x[0] }
    panics_on_empty_chunks "size" { x.chunks(x.len() - 3).map(|chunk| chunk[0]).sum() }
    panics_on_a_zero_step "step" { x.iter().step_by(x.len() - 3).sum() }
    panics_on_unequal_lengths "length" { let mut v = [0.0; 2]; v.copy_from_slice(x); x[0] }
}

#[test]
fn a_gradient_of_the_wrong_length_panics_before_any_write() {
    let (mut da, mut dx, mut y, mut dy) = (0.0, [0.0; 3], [1.0; 3], [1.0; 5]);
    let message = panic_message(|| axpy::vjp(2.0, &mut da, &[1.0; 3], &mut dx, &mut y, &mut dy));
    assert!(["`y`", "3", "5"].iter().all(|part| message.contains(part)), "{message}");
    assert_eq!((da, dx, dy), (0.0, [0.0; 3], [1.0; 5]));

    let (mut da, mut db) = ([0.0; 3], [0.0; 2]);
    let message = panic_message(|| dot::vjp(&[1.0; 3], &mut da, &[1.0; 3], &mut db, 1.0));
    assert!(["`b`", "3", "2"].iter().all(|part| message.contains(part)), "{message}");
    assert_eq!((da, db), ([0.0; 3], [0.0; 2]));
}

#[test]
fn a_seed_of_the_wrong_length_panics() {
    let message = panic_message(|| squares::vjp(&[1.0; 3], &mut [0.0; 3], vec![1.0; 4]));
    assert!(message.contains('3') && message.contains('4'), "{message}");
}
