//! Forward mode, and the passes after it.

use super::step;

const DOT: &str = "fn dot(a: &[f64], b: &[f64]) -> f64 { a.iter().zip(b).map(|(p, q)| p * q).sum() }";

#[test]
fn a_tangent_is_scaled_by_the_partial_and_a_constant_has_none() {
    let function = "fn f(x: f64, k: f64) -> f64 { x.sin() + k.exp() }";
    step("linearize", "forward, wrt(x)", function).has("cos x", 1).has("strong_mul dot_x, t", 1).has("mul", 1);
}

#[test]
fn a_write_is_mirrored_on_the_tangent() {
    step("linearize", "forward", "fn f(x: &mut [f64]) { x[0] = x[1]; }")
        .has("store &mut x[0]", 1)
        .has("store &mut dot_x[0]", 1);
}

#[test]
fn a_sum_of_products_is_vectorized() {
    let step = step("vectorize", "forward", DOT);
    assert!(!step.before.contains("lanes") && step.after.contains("lanes.splat"), "{}", step.after);
}

#[test]
fn only_products_of_vectors_share_a_test_for_nan() {
    step("strong_zeros", "forward", DOT).changes("products", 0, 1).has("f64 = strong_mul", 2);
}

#[test]
fn a_small_function_is_tried_with_plain_products() {
    let function = "fn f(x: f64, y: f64) -> f64 { x * y }";
    step("retry", "forward", function).changes("strong_mul", 2, 0).has("mul &chain", 2).has("retried", 1);
}
