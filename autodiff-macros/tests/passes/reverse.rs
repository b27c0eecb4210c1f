//! Reverse mode, and the passes around it. The text is the forward sweep and then the reverse sweep.

use super::{Step, step};

fn sweeps(function: &str) -> Step {
    step("reverse", "reverse, simd = false", function)
}

fn recurrence(attribute: &str) -> Step {
    sweeps(&format!(
        "fn f(x: f64, n: usize) -> f64 {{ let mut y = x; {attribute} for _ in 0..n {{ y = y.sin().exp(); }} y }}"
    ))
}

#[test]
fn a_loop_over_unknown_types_gets_a_version_for_floats() {
    let function =
        "fn f(m: &Model, x: &[f64]) -> f64 { let mut s = 0.0; for i in 0..x.len() { s += m.w[i] * x[i]; } s }";
    step("versioning", "reverse", function).changes("for ", 1, 2).changes("f64 = mul", 0, 1).has("overloaded.mul", 1);
}

#[test]
fn an_expensive_value_is_a_residual() {
    sweeps("fn f(x: f64) -> f64 { let y = x.exp(); y }")
        .has("exp x", 1)
        .has("-> (y, result)", 1)
        .has("strong_mul d_y, y", 1);
}

#[test]
fn independent_iterations_need_no_tape() {
    sweeps("fn f(x: &[f64]) -> f64 { x.iter().map(|v| v.exp()).sum() }")
        .has("= exp", 2)
        .lacks("Tape")
        .lacks("backwards");
}

#[test]
fn a_recurrence_tapes_one_preaccumulated_slope() {
    recurrence("")
        .has("Tape::push", 1)
        .has("  t: f64 = Tape::pop", 1)
        .has("backwards", 1)
        .has("= cos", 1)
        .has("= exp", 1);
}

#[test]
fn a_checkpointed_loop_has_snapshots_in_place_of_a_tape() {
    recurrence("#[checkpoint(snapshots = 4)]").has("Snapshots::binomial", 1).has("= exp", 3).lacks("Tape::push");
}

#[test]
fn an_induction_variable_is_inverted() {
    let function =
        "fn f(x: &[f64]) -> f64 { let (mut i, mut s) = (0, 0.0); while i < x.len() { s += x[i]; i += 2; } s }";
    sweeps(function).has("stepped_up first_i, 2, trip", 1).lacks("Tape");
}

#[test]
fn a_write_to_a_mutable_parameter_is_undone() {
    sweeps("fn f(x: &mut [f64]) { x[0] = x[0] * x[1]; }")
        .has("store &mut x[0], old_x", 1)
        .has("store &mut d_x[0], -0.0", 1);
}

#[test]
fn a_sum_takes_one_pass_where_it_may_be_reordered() {
    let function = "fn f(x: &[f64]) -> f64 { x.iter().map(|v| v.exp()).sum() }";
    step("reverse", "reverse", function).has("Deferral::deliver", 1);
    sweeps(function).lacks("Deferral");
}

#[test]
fn an_operator_adds_to_its_operands_adjoints_in_place() {
    step("in_place", "reverse", "fn f(a: &M, b: &M) -> M { a * b }").changes("= pull ", 1, 0).has("pull_into", 1);
}

#[test]
fn the_adjoint_of_a_moved_value_is_moved() {
    let function = "fn f(v: Vec<f64>) -> Vec<f64> { g(v) }";
    step("lazy_zeros", "reverse", function).changes("= zero ", 1, 0).changes("absorb", 0, 1);
}

#[test]
fn each_operator_on_unknown_types_is_asked_whether_it_decides() {
    step("operators", "reverse", "fn f(a: M, b: M) -> M { a * b + a }").changes("RuleOf::is", 0, 2);
}

#[test]
fn a_run_of_strong_products_shares_one_test() {
    let function = "fn f(x: f64, y: f64) -> f64 { (x * y).sin() }";
    step("strong_zeros", "reverse", function).changes("strong_mul", 3, 0).has("products", 1);
}

#[test]
fn an_iteration_updates_an_outer_adjoint_once() {
    let function = "fn f(k: f64, n: usize) -> f64 { let mut y = k; for _ in 0..n { y = (k * y).max(k / y); } y }";
    step("sums", "reverse", function).changes("&mut d_k,", 3, 2);
}

#[test]
fn a_sine_and_a_cosine_are_each_others_slopes() {
    sweeps("fn f(x: f64) -> f64 { x.sin() * x.cos() }").has("= sin", 1).has("= cos", 1);
}

#[test]
fn a_nest_that_only_adds_up_takes_one_pass() {
    let function = "fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() { for j in 0..i { s += (x[i] * x[j]).exp(); } }
        s
    }";
    step("reverse", "reverse", function).has("Deferral::defers", 2);
}

#[test]
fn what_only_a_branch_uses_is_reversed_inside_it() {
    let function = "fn f(x: &[f64]) -> f64 {
        let mut s = 0.0;
        for i in 0..x.len() { let r = x[i] * x[i]; if r < 2.0 { s += r * r; } }
        s
    }";
    sweeps(function).has("\n      update.add &mut d_x[i]", 1);
}
