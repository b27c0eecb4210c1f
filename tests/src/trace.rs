//! Comparing a derivative with its function: the value, the effects and the panics.

use std::cell::RefCell;
use std::panic::catch_unwind;

use crate::check::{assert_close, finite_differences, panic_message, sample};

thread_local! {
    static TRACE: RefCell<Vec<f64>> = const { RefCell::new(Vec::new()) };
}

/// Records `event`, and gives a weight that shows how many came before it.
pub fn seen(event: f64) -> f64 {
    TRACE.with_borrow_mut(|trace| {
        trace.push(event);
        1.0 + 0.01 * trace.len() as f64
    })
}

/// Records its number when it is dropped.
#[derive(Clone)]
pub struct Guard(pub f64);

impl Drop for Guard {
    fn drop(&mut self) {
        seen(-self.0);
    }
}

pub fn traced<R>(run: impl FnOnce() -> R) -> (R, Vec<f64>) {
    TRACE.take();
    (run(), TRACE.take())
}

pub type Function = fn(&[f64]) -> f64;
pub type Reverse = fn(&[f64]) -> (f64, Vec<f64>);
pub type Forward = fn(&[f64], &[f64]) -> (f64, f64);

#[track_caller]
pub fn check(len: usize, f: Function, reverse: Reverse, forward: Forward) {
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
pub fn check_panic(f: Function, reverse: Reverse, forward: Forward) {
    let x = sample(6, 0);
    let expected = panic_message(|| f(&x));
    assert_eq!(panic_message(|| reverse(&x)), expected);
    assert_eq!(panic_message(|| forward(&x, &x)), expected);
}

/// For what only a run can refuse.
#[track_caller]
pub fn check_refusal(fix: &str, f: Function, reverse: Reverse, forward: Forward) {
    let x = sample(6, 0);
    assert!(catch_unwind(|| f(&x)).is_ok());
    for message in [panic_message(|| reverse(&x)), panic_message(|| forward(&x, &x))] {
        assert!(message.contains(fix), "{message}");
    }
}

/// [`check`] with `len` numbers.
pub fn of(len: usize) -> impl Fn(Function, Reverse, Forward) {
    move |f, reverse, forward| check(len, f, reverse, forward)
}
