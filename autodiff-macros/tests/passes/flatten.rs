//! What needs no declarations. `tests/tests/it/flattening.rs` has the rest.

use super::step;

#[test]
fn a_short_loop_is_unrolled() {
    let function = "fn f(x: &[f64]) -> f64 { let mut p = 1.0; for i in 0..3 { p *= x[2 * i]; } p }";
    step("expand", "reverse", function).changes("for ", 1, 0).changes("x[4]", 0, 1);
}

#[test]
fn a_steered_loop_is_not() {
    let function = "fn f(x: &[f64]) -> f64 { let mut p = 1.0; #[checkpoint(store)] for i in 0..3 { p *= x[i]; } p }";
    step("expand", "reverse", function).changes("for ", 1, 1);
}

#[test]
fn an_array_with_constant_indices_becomes_variables() {
    let function = "fn f(x: f64) -> f64 { let mut a = [x, x]; a[1] = a[0] * a[1]; a[1] }";
    step("scalarize", "reverse", function).changes("a[1]", 3, 0);
}

#[test]
fn an_array_with_an_index_that_varies_stays_whole() {
    let function = "fn f(x: f64, i: usize) -> f64 { let mut a = [x, x]; a[i] = x * x; a[1] }";
    step("scalarize", "reverse", function).changes("a[1]", 1, 1);
}
