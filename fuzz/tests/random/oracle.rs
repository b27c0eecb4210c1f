//! The oracle follows the kink table, and rejects derivatives that break a promise.

use autodiff_fuzz::oracle::check::{Case, Subject};
use autodiff_fuzz::oracle::dual::{Double, Float};
use autodiff_fuzz::oracle::jet::Jet;
use autodiff_fuzz::oracle::trace;

fn moving(value: f64, slope: f64) -> Double {
    Double::new(Jet { slope, ..Jet::constant(value) })
}

#[test]
fn kinks_take_the_side_of_the_sign_bit() {
    assert_eq!([0.0, -0.0].map(|zero| moving(zero, 1.0).abs().jet().slope), [1.0, -1.0]);
    let slopes = |a: Double, b: Double| [a.max(b).jet().slope, a.min(b).jet().slope];
    assert_eq!(slopes(moving(0.5, 1.0), moving(0.5, 2.0)), [1.0, 2.0]);
    assert_eq!(slopes(moving(-0.0, 1.0), moving(0.0, 2.0)), [2.0, 1.0]);
    assert_eq!(slopes(moving(f64::NAN, 1.0), moving(0.5, 2.0)), [2.0, 2.0]);
    assert_eq!(slopes(Double::lit(0.5).literal(), moving(0.5, 2.0)), [2.0, 0.0]);
}

#[test]
fn a_tie_in_a_reduction_stays_open_past_an_equal_element() {
    let tied = moving(-0.0, 1.0).max(moving(0.0, 0.0));
    assert!(moving(0.0, 0.0).max(tied).jet().slope.is_nan());
    assert_eq!(tied.max(moving(0.5, 2.0)).jet().slope, 2.0);
}

#[test]
fn a_zero_factor_wins_against_infinity() {
    let zero = moving(0.0, 1.0);
    assert_eq!(zero.sqrt().jet().slope, f64::INFINITY);
    assert_eq!([zero * zero.sqrt(), (zero * zero).sqrt()].map(|y| y.jet().slope), [0.0, 0.0]);
}

/// Checks `vjp` as the derivative of a function that has one effect, and a branch that rounding could flip.
fn check(vjp: fn(&[f64], &mut [f64], f64) -> f64) -> Result<usize, String> {
    fn plain(x: &[f64]) -> f64 {
        trace::note(1, 0);
        if x[0] * x[1] == -x[0] * -x[1] { x[0] } else { x[1] }
    }
    fn twin(x: &[Double]) -> Double {
        trace::note(1, 0);
        if x[0] * x[1] == -x[0] * -x[1] { x[0] } else { x[1] }
    }
    Case::Double(Subject { plain, twin, vjp: Some(vjp), jvp: None, hvp: None, is_exact: false, is_coarse: false })
        .check()
}

fn vjp_of_element(index: usize, notes: usize, x: &[f64], dx: &mut [f64], seed: f64) -> f64 {
    for _ in 0..notes {
        trace::note(1, 0);
    }
    dx[index] += seed;
    x[index]
}

#[test]
fn a_repeated_effect_or_another_branch_is_a_mismatch() {
    assert_eq!(check(|x, dx, seed| vjp_of_element(0, 1, x, dx, seed)), Ok(5));
    assert!(check(|x, dx, seed| vjp_of_element(0, 2, x, dx, seed)).is_err_and(|why| why.contains("event 1")));
    assert!(check(|x, dx, seed| vjp_of_element(1, 1, x, dx, seed)).is_err_and(|why| why.contains("the value")));
}
