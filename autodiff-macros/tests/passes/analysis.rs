//! The passes that check and mark a function, and the verifier that follows every pass.

use proc_macro2::Span;

use super::step;
use crate::ir::*;

#[test]
fn a_constant_that_meets_an_active_value_in_plain_code_must_be_sealed() {
    let function = "fn f(x: f64, log: &Log) -> f64 { log.note(x); x }";
    step("sealing", "reverse, wrt(x)", function).changes("sealed &log", 0, 1);
}

#[test]
fn only_a_value_that_decides_is_exact() {
    let function =
        "fn f(x: f64, y: f64) -> f64 { let a = x.sin(); let b = y.sin(); if a > 0.0 { b.exp() } else { b } }";
    step("exactness", "reverse", function).changes("a: exact f64", 0, 1).has("x: exact f64", 1).has("b: f64", 1);
}

#[test]
#[should_panic(expected = "is not in scope")]
fn the_verifier_rejects_a_use_before_its_definition() {
    let mut vars = Vars::default();
    let mut out = Builder::new(&mut vars, Span::call_site());
    let first = out.math(Prim::Sin, &[&Operand::float(1.0)], &Ty::FLOAT);
    let (result, body) = (out.math(Prim::Exp, &[&first], &Ty::FLOAT), out.code);
    let mut function = Function { vars, params: Vec::new(), body, result, items: Default::default() };
    function.pass("backwards", |function| function.body.reverse());
}
