//! The passes, in order, for one function.

use std::collections::HashSet;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use crate::emit::companion::{Api, Body, companion};
use crate::errors::Errors;
use crate::front::body::{each_ident, survey};
use crate::front::options::Options;
use crate::front::signature::{Owner, Passing, Signature};
use crate::ir::{self, Callee, Function, Op};
use crate::lower::lower;
use crate::passes::activity::Activity;
use crate::reverse::{self, Sweeps};

pub struct Source<'a> {
    pub visibility: &'a syn::Visibility,
    pub signature: &'a syn::Signature,
    /// `None` for a trait's method with no default.
    pub body: Option<&'a syn::Block>,
}

pub fn runtime_path(options: &Options) -> TokenStream {
    let runtime = &options.runtime;
    quote!(#runtime::__private)
}

/// The code to put beside the function.
pub fn compile(source: &Source<'_>, owner: &Owner, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut found = Errors::default();
    let signature = Signature::read(source.signature, owner, options, &mut found);
    if !found.is_empty() {
        // Still look at the body, so that all the mistakes are reported together.
        source
            .body
            .filter(|_| options.reverse_rule.is_none())
            .map(|body| differentiate(&signature, body, options, &mut found));
        errors.extend(found);
        return TokenStream::new();
    }
    let swept = source
        .body
        .filter(|_| options.reverse_rule.is_none())
        .and_then(|body| differentiate(&signature, body, options, errors));
    let body = match (&swept, &options.reverse_rule, source.body) {
        (Some((function, sweeps)), ..) => Body::Sweeps {
            sweeps,
            items: &function.items,
            is_recursive: options.recursive || calls_itself(&signature, function, sweeps),
        },
        (_, Some(rule), Some(_)) => Body::Rule(rule),
        (.., None) => Body::Required,
        _ => Body::Failed,
    };
    let api = Api { signature: &signature, rt: runtime_path(options) };
    companion(&api, &body, source.visibility, &runtime_name(source))
}

fn differentiate(
    signature: &Signature,
    body: &syn::Block,
    options: &Options,
    errors: &mut Errors,
) -> Option<(Function, Sweeps)> {
    let mut found = Errors::default();
    let items = survey(&signature.name, body, &mut found);
    let analysed = items.map(|items| lower(signature, body, items, &mut found)).map(|mut function| {
        let activity = Activity::of(&function);
        activity.guard(&mut function, &mut found);
        if let (true, Err(fault)) = (found.is_empty(), ir::verify(&function)) {
            found
                .at(signature.name.span(), format!("internal error in `#[differentiable]`, please report it: {fault}"));
        }
        (function, activity)
    });
    let is_sound = found.is_empty();
    errors.extend(found);
    let (function, activity) = analysed.filter(|_| is_sound)?;

    let is_unheld = |(param, _): &(&crate::front::signature::Parameter, _)| {
        param.closure.is_some() || (param.passing != Passing::Value && !param.can_be_held())
    };
    let unheld: HashSet<_> =
        signature.params.iter().zip(&function.params).filter(is_unheld).map(|(_, param)| param.var).collect();
    let Options { checkpoint, ops_per_byte, explain, simd, strong_zero, .. } = *options;
    let settings = reverse::Settings { checkpoint, ops_per_byte, explain, simd, strong_zero };
    let sweeps = reverse::differentiate(&function, &activity, &unheld, settings);
    Some((function, sweeps))
}

/// A pullback that holds its own function's would have an infinite type, so it is boxed.
fn calls_itself(signature: &Signature, function: &Function, sweeps: &Sweeps) -> bool {
    let (own_name, mut found) = (signature.name.to_string(), false);
    let receiver = function.params.first().filter(|_| signature.params[0].is_receiver).map(|param| param.var);
    let own_type = signature
        .owner
        .self_ty
        .as_ref()
        .and_then(crate::front::types::last_segment)
        .map(|segment| segment.ident.to_string());
    ir::each_inst(&[&sweeps.forward[..], &sweeps.reverse[..]].concat(), &mut |inst| {
        found |= match &inst.op {
            Op::Forward(Callee::Free { path, .. }, _) => {
                signature.owner.self_ty.is_none() && path.0.to_string().trim_start_matches("self :: ") == own_name
            }
            Op::Forward(Callee::Associated { owner, name, .. }, _) => {
                let owner = owner.0.clone().into_iter().next().map(|token| token.to_string());
                *name == own_name && (owner.as_deref() == Some("Self") || owner == own_type)
            }
            Op::Forward(Callee::Method { name, .. }, _) => {
                *name == own_name && inst.args[0].place().and_then(ir::Place::as_var) == receiver && receiver.is_some()
            }
            _ => false,
        };
    });
    found
}

/// `rt`, unless the user's code has a use for that name.
fn runtime_name(source: &Source<'_>) -> syn::Ident {
    let mut is_taken = false;
    each_ident(source.body.to_token_stream(), &mut |ident| is_taken |= ident == "rt");
    format_ident!("{}", if is_taken { "__autodiff_rt" } else { "rt" }, span = Span::call_site())
}
