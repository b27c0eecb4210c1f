//! Lowering, checked through the IR's text form.

use crate::errors::Errors;
use crate::ir::{Function, verify};
use crate::syntax::options::Options;
use crate::syntax::signature::{Owner, Signature};

fn lowered(function: syn::ItemFn) -> Function {
    let mut errors = Errors::default();
    let signature = Signature::read(&function.sig, &Owner::default(), &Options::default(), &mut errors);
    let (lowered, _) = super::lower(&signature, &function.block, |_| {}, &mut errors);
    assert!(errors.is_empty());
    lowered
}

/// The text form without the variables' numbers, which any change to lowering moves.
fn text(function: &Function) -> String {
    let mut is_number = false;
    let keeps = |c: &char| {
        is_number = *c == '#' || (is_number && c.is_ascii_digit());
        !is_number
    };
    function.to_string().chars().filter(keeps).collect()
}

#[test]
fn a_chain_becomes_one_counted_loop() {
    let function = lowered(syn::parse_quote! {
        fn dot(a: &[f64], b: &[f64]) -> f64 { a.iter().zip(b).map(|(p, q)| p * q).sum() }
    });
    let text = text(&function);
    assert_eq!((text.matches("for ").count(), text.matches("update.add &mut sum").count()), (1, 1), "{text}");
    assert!(!text.contains("opaque"), "{text}");
}

#[test]
fn an_early_return_needs_no_flag() {
    let function = lowered(syn::parse_quote! {
        fn root(x: f64) -> f64 { if x < 0.0 { return x.exp(); } x.sqrt() }
    });
    let text = text(&function);
    assert!(text.contains("} else {") && !text.contains("done"), "{text}");
}

#[test]
fn the_verifier_rejects_a_use_before_its_definition() {
    let mut function = lowered(syn::parse_quote! { fn wave(x: f64) -> f64 { x.sin().exp() } });
    assert_eq!(verify(&function), Ok(()));
    function.body.reverse();
    assert!(verify(&function).is_err_and(|fault| fault.contains("not in scope")));
}

#[test]
fn constant_arithmetic_in_an_active_loop_can_be_repeated() {
    let function = lowered(syn::parse_quote! {
        fn weighted(x: &[f64], order: &[usize], rows: &[Vec<u8>], width: usize) -> f64 {
            let mut sum = 0.0;
            for i in (0..order.len() - 1).step_by(width) {
                let j = usize::min(order[i] * 2 + 1, rows[i].len()) % width.pow(2);
                let weight = match i % 3 { 0 => 1.0, _ => (-(j as f64) / f64::from(rows[i][j])).exp() };
                if i.is_multiple_of(2) && !rows[j].is_empty() && weight.is_finite() {
                    sum += weight * x.windows(width).map(|w| w[j]).sum::<f64>();
                }
            }
            sum
        }
    });
    let text = text(&function);
    assert!(!text.contains("opaque") && !text.contains("call"), "{text}");
}
