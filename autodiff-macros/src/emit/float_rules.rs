//! What the runtime has for each float operation: a marker type with its `Slopes`, or for a step a check of its name.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::stmt::Emitter;
use crate::abi;
use crate::ad::linearize::formula_tangents;
use crate::ad::partials::{self, Formulas, Partial};
use crate::ir::{Block, FloatKind, Name, Operand, Overload, Prim, Role, Ty, Vars};
use crate::lean::Each;
use crate::opt::dead_code::{self, Panics};

pub fn float_rules() -> TokenStream {
    let (mut rules, mut steps) = (TokenStream::new(), Vec::new());
    for &prim in Prim::ALL.iter().filter(|prim| !prim.is_function()) {
        if prim.is_step() {
            steps.push(abi::receiver_method(prim.name(), Span::call_site()));
            continue;
        }
        let [first, second] = [0, 1].each(|directions| slopes(prim, directions));
        for overload in [Overload::Prim(prim)].into_iter().chain(prim.can_assign().then_some(Overload::Assign(prim))) {
            let name = format_ident!("{}", overload.rule_name());
            rules.extend(quote! {
                #[derive(Default)]
                pub struct #name;

                impl Slopes<0> for #name { #first }
                impl Slopes<1> for #name { #second }
            });
        }
    }
    quote! {
        #rules

        /// A type whose `floor` and the like are known to be piecewise constant. A marked type has these methods itself.
        pub trait Steps {
            #(fn #steps(&self) {})*
        }
    }
}

/// The items of `Slopes`: the operation's partials, linearized once for each direction.
fn slopes(prim: Prim, directions: usize) -> TokenStream {
    let (mut vars, mut block, span) = (Vars::default(), Block::new(), Span::call_site());
    let kind = FloatKind::Generic("T".to_owned());
    let mut declare = |name: String| vars.add(Name::Given(name), Ty::Float(kind.clone()), Role::Value, span);
    let mut three = |prefix: &str| ["a", "b", "c"].each(|name| declare(format!("{prefix}{name}")));
    let (values, directions) = (three(""), Vec::from_iter((0..directions).map(|index| three(&format!("d{index}_")))));
    let operands: Vec<Operand> = values[..prim.arity()].iter().copied().map(Operand::from).collect();

    let formulas = Formulas::new(&mut vars, &mut block, kind, span);
    let (result, constant) = (formulas.primal(prim, &operands), |value| formulas.constant(value));
    // For each operand, a slope to store and the function that multiplies a seed by it, or else the product itself.
    let (nothing, scaled) = (quote!(T::neg_zero()), quote!(G::scaled));
    let mut factors = [0, 1, 2].each(|index| match index < prim.arity() {
        false => (None, nothing.clone()),
        true => match partials::partial(&formulas, prim, &operands, &result, index) {
            Partial::Zero => (None, nothing.clone()),
            Partial::One => (None, quote!(seed)),
            Partial::MinusOne => (None, quote!(-seed)),
            Partial::Times(slope) => (slope.var(), scaled.clone()),
            Partial::Over(divisor) => (formulas.primal(Prim::Recip, &[divisor]).var(), scaled.clone()),
            Partial::Where(chosen) => {
                (formulas.term(chosen).select(constant(1.0), constant(0.0)).operand().var(), quote!(if_used))
            }
        },
    });
    for direction in &directions {
        let (inputs, slopes) = (values.into_iter().zip(*direction), [0, 1, 2].each(|index| factors[index].0));
        let tangents = formula_tangents(&mut vars, &mut block, inputs, &slopes);
        let tangents = [0, 1, 2].each(|index| tangents[index].as_ref().and_then(Operand::var));
        factors = tangents.each(|tangent| (tangent, if tangent.is_some() { &scaled } else { &nothing }.clone()));
    }

    let stored: Vec<_> = factors.iter().filter_map(|(slope, _)| *slope).collect();
    dead_code::remove(&mut block, &vars, stored.clone(), Panics::AlreadyChecked);
    let mut emitter = Emitter::new(&vars, format_ident!("rt"));
    let [a, b, c] = values.each(|var| emitter.name(var));
    let directions: Vec<_> = directions.into_iter().map(|direction| direction.each(|var| emitter.name(var))).collect();
    let (body, count, order) = (emitter.sweep(&block, stored.clone()), stored.len(), directions.len());
    let stored: Vec<_> = stored.into_iter().map(|var| emitter.name(var)).collect();
    let second = if prim == Prim::Powi { quote!(#b as i32) } else { quote!(real::<T>(#b)) };
    let directions = directions.iter().map(|direction| quote!([#(#direction),*]));
    let mut positions = 0usize..;
    let products = factors.each(|(slope, times)| match slope.and_then(|_| positions.next()) {
        Some(position) => quote!(#times(stored[#position], seed)),
        None => times,
    });
    quote! {
        type Stored<T: Real> = [T; #count];

        #[inline(always)]
        fn slopes<T: Real>(#a: T, [#b, #c]: [f64; 2], [#(#directions),*]: [[T; 3]; #order]) -> [T; #count] {
            let (#b, #c) = (#second, real::<T>(#c));
            #body
            [#(#stored),*]
        }

        #[inline(always)]
        fn times<G: ZeroKind, T: Real>(stored: [T; #count], seed: T) -> [T; 3] {
            [#(#products),*]
        }
    }
}
