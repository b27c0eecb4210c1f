//! The runtime's rules for floats, written from the table of partials.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::stmt::Emitter;
use crate::ad::partials::{self, Formulas, Partial};
use crate::ir::{Block, FloatKind, Name, Operand, Overload, Prim, Role, Ty, Var, Vars};
use crate::lean::Each;

pub fn float_rules() -> TokenStream {
    let prims = Prim::ALL.iter().copied().filter(|prim| prim.has_runtime_rule());
    let assigning = prims.clone().filter(|prim| prim.symbol().is_some() && prim.arity() == 2).map(Overload::Assign);
    prims.map(Overload::Prim).chain(assigning).map(rule).collect()
}

fn rule(overload: Overload) -> TokenStream {
    let (Overload::Prim(prim) | Overload::Assign(prim)) = overload else { unreachable!("`sin_cos` has no row") };
    let (mut vars, mut block, span) = (Vars::default(), Block::new(), Span::call_site());
    let kind = FloatKind::Generic("T".to_owned());
    let params =
        ["a", "b", "c"].each(|name| vars.add(Name::Given(name.to_owned()), Ty::Float(kind.clone()), Role::Value, span));
    let operands: Vec<Operand> = params[..prim.arity()].iter().map(|var| (*var).into()).collect();

    let formulas = Formulas::new(&mut vars, &mut block, kind, span);
    let result = formulas.primal(prim, &operands);
    let (mut stored, mut products) = (Vec::<Var>::new(), Vec::new());
    for index in 0..params.len() {
        let partial = if index < prim.arity() {
            partials::partial(&formulas, prim, &operands, &result, index)
        } else {
            Partial::Zero
        };
        let mut keep = |slope: Operand| {
            let position = syn::Index::from(stored.len());
            stored.extend(slope.var());
            quote!(stored.#position)
        };
        let (one, times) = (|| formulas.constant(1.0), |slope| quote!(G::scaled(#slope, seed)));
        products.push(match partial {
            Partial::Zero => quote!(T::zero()),
            Partial::One => quote!(seed),
            Partial::MinusOne => quote!(-seed),
            Partial::Times(slope) => times(keep(slope)),
            Partial::Over(divisor) => times(keep((one() / formulas.term(divisor)).operand())),
            Partial::Where(chosen) => {
                let share = keep(formulas.term(chosen).select(one(), formulas.constant(0.0)).operand());
                quote!(if_used(#share, seed))
            }
        });
    }

    crate::opt::dead_code::remove(&mut block, &vars, stored.clone(), crate::opt::dead_code::Panics::AlreadyChecked);
    let mut emitter = Emitter::new(&vars, format_ident!("rt"));
    let ([a, b, c], body) = (params.map(|var| emitter.name(var)), emitter.sweep(&block, stored.clone()));
    let (types, stored): (Vec<_>, Vec<_>) = stored.iter().map(|var| (quote!(T), emitter.name(*var))).unzip();
    let name = format_ident!("{}", overload.rule_name());
    quote! {
        #[derive(Default)]
        pub struct #name;

        #[allow(unused_variables, clippy::all)]
        impl<T: Real> Slopes<T> for #name {
            type Stored = (#(#types,)*);
            type Seed = T;

            #[inline(always)]
            fn slopes(#a: T, #b: T, #c: T) -> Self::Stored {
                #body
                (#(#stored,)*)
            }

            #[inline(always)]
            fn times<G: ZeroKind>(stored: Self::Stored, seed: T) -> (T, T, T) {
                (#(#products),*)
            }
        }
    }
}
