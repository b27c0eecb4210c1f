//! Our copies of `std` against `std`: a derivative has the function's value, effects and panics.

use std::cell::RefCell;
use std::panic::catch_unwind;

use autodiff_tests::check::{assert_close, finite_differences, panic_message, sample};

thread_local! {
    static TRACE: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// Records `event`, and gives a weight that shows how many came before it.
fn seen(event: f64) -> f64 {
    TRACE.with_borrow_mut(|trace| {
        trace.push(event);
        1.0 + 0.01 * trace.len() as f64
    })
}

/// Records its number when it is dropped.
#[derive(Clone)]
struct Guard(f64);

impl Drop for Guard {
    fn drop(&mut self) {
        seen(-self.0);
    }
}

fn traced<R>(run: impl FnOnce() -> R) -> (R, Vec<f64>) {
    TRACE.take();
    (run(), TRACE.take())
}

type Function = fn(&[f64]) -> f64;
type Reverse = fn(&[f64]) -> (f64, Vec<f64>);
type Forward = fn(&[f64], &[f64]) -> (f64, f64);

#[track_caller]
fn check(len: usize, f: Function, reverse: Reverse, forward: Forward) {
    let mut has_slope = false;
    for (x, direction) in (0..5).map(|seed| (sample(len, seed), sample(len, seed + 9))) {
        let (value, trace) = traced(|| f(&x));
        let ((reverse_value, gradient), reverse_trace) = traced(|| reverse(&x));
        let ((forward_value, slope), forward_trace) = traced(|| forward(&x, &direction));
        assert_close(&reverse_trace, &trace, 1e-12, &format!("effects in reverse mode at {x:?}"));
        assert_close(&forward_trace, &trace, 1e-12, &format!("effects in forward mode at {x:?}"));
        assert_close(&[reverse_value, forward_value], &[value; 2], 1e-12, &format!("values at {x:?}"));
        let expected = finite_differences(|x| traced(|| f(x)).0, &x);
        assert_close(&gradient, &expected, 1e-5, &format!("gradient at {x:?}"));
        let along = gradient.iter().zip(&direction).map(|(slope, step)| slope * step).sum();
        assert_close(&[slope], &[along], 1e-10, &format!("jvp at {x:?}"));
        has_slope |= gradient.iter().any(|slope| *slope != 0.0);
    }
    assert!(has_slope, "the program is constant, so it checks nothing");
}

#[track_caller]
fn check_panic(f: Function, reverse: Reverse, forward: Forward) {
    let x = sample(6, 0);
    let expected = panic_message(|| f(&x));
    assert_eq!(panic_message(|| reverse(&x)), expected);
    assert_eq!(panic_message(|| forward(&x, &x)), expected);
}

/// For what only a run can refuse.
#[track_caller]
fn check_refusal(fix: &str, f: Function, reverse: Reverse, forward: Forward) {
    let x = sample(6, 0);
    assert!(catch_unwind(|| f(&x)).is_ok());
    for message in [panic_message(|| reverse(&x)), panic_message(|| forward(&x, &x))] {
        assert!(message.contains(fix), "{message}");
    }
}

/// Makes a test of each body, a function of the slice `$x`, by handing it and its derivatives to `$check`.
macro_rules! like_std {
    ($x:ident, $check:expr; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(reverse, forward)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            $check(program, program::value_and_grad, program::jvp);
        }
    )*};
}

/// [`check`] with `len` numbers.
fn of(len: usize) -> impl Fn(Function, Reverse, Forward) {
    move |f, reverse, forward| check(len, f, reverse, forward)
}

mod containers;
mod dropped;
mod ends;
mod moved;
mod resumed;
mod started;
