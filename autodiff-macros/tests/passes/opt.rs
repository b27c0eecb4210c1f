//! The passes of `opt::simplify`, in order.

use super::{Step, step};

fn pass(name: &str, function: &str) -> Step {
    step(name, "reverse", function)
}

#[test]
fn a_negative_literal_goes_to_the_right_of_max() {
    pass("order_literals", "fn f(x: f64) -> f64 { f64::max(-1.0, x) }").changes("max t, x", 1, 0).has("max x, t", 1);
}

#[test]
fn a_temporary_that_is_only_copied_takes_the_name() {
    let function = "fn f(x: f64) -> f64 { let y = if x > 0.0 { x.sin() } else { x }; y * y }";
    pass("coalesce", function).changes("store &mut y", 0, 2).changes("y: f64 = use", 1, 0);
}

#[test]
fn arithmetic_never_defines_a_mutable_variable() {
    pass("coalesce", "fn f(x: f64) -> f64 { let mut y = x.sin(); y *= x; y }").has("t: f64 = sin x", 1);
}

#[test]
fn what_is_copied_to_an_integer_is_one() {
    pass("integers", "fn f(x: &[f64]) -> f64 { let n = count(); let i: usize = n; x[i] }").changes("n: int", 0, 1);
}

#[test]
fn a_float_is_read_from_where_the_array_got_it() {
    let function = "fn f(x: f64, y: f64) -> f64 { let pair = [x, y]; pair[1].sin() }";
    pass("aggregates", function).changes("pair[1]", 1, 0).has("use y", 1);
}

#[test]
fn sums_and_maxima_become_updates() {
    let function = "fn f(x: &[f64]) -> f64 {
        let (mut sum, mut top) = (0.0_f64, 0.0_f64);
        for i in 0..x.len() { sum = x[i] + sum; top = top.max(x[i]); }
        sum * top
    }";
    pass("updates", function).changes("update.add &mut sum", 0, 1).changes("update.max &mut top", 0, 1).lacks("store");
}

#[test]
fn a_maximum_that_the_loop_reads_is_no_update() {
    let function = "fn f(x: &[f64]) -> f64 {
        let (mut sum, mut top) = (0.0_f64, 0.0_f64);
        for i in 0..x.len() { top = top.max(x[i]); sum += top; }
        sum
    }";
    pass("updates", function).lacks("update.max").has("= max", 1);
}

#[test]
fn only_a_cheap_branch_becomes_a_selection() {
    pass("selects", "fn f(x: f64) -> f64 { if x > 0.0 { x } else { 0.1 * x } }").changes("if ", 1, 0).has("select", 1);
    pass("selects", "fn f(x: f64) -> f64 { if x > 0.0 { x } else { x.exp() } }").has("if ", 1).lacks("select");
}

#[test]
fn one_over_a_float_is_its_reciprocal() {
    pass("reciprocals", "fn f(x: f64) -> f64 { 1.0 / x + 2.0 / x }").changes("div", 2, 1).has("recip x", 1);
}

#[test]
fn invariant_arithmetic_leaves_its_loop() {
    let function = "fn f(x: &[f64], k: f64) -> f64 { x.iter().map(|v| v.sin() * k.exp()).sum() }";
    pass("hoist", function).changes("\n  t: f64 = exp k", 0, 1).changes("\n    t: f64 = sin", 1, 1);
}

#[test]
fn a_value_is_reused_until_its_memory_is_written() {
    pass("numbering", "fn f(x: f64) -> f64 { x.sin() * x.sin() }").changes("sin x", 2, 1);
    let function = "fn f(x: &mut [f64]) -> f64 { let a = x[0] * x[0]; x[1] = a; x[0] }";
    pass("numbering", function).changes("use x[0]", 3, 2);
}

#[test]
fn what_is_unused_goes_unless_it_may_panic() {
    let function = "fn f(x: &[f64], k: f64) -> f64 { let _a = k.exp(); let _b = x[3]; k }";
    pass("dead_code", function).changes("exp k", 1, 0).has("x[3]", 1);
}
