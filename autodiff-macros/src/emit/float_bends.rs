//! The runtime's second derivatives for floats: the tangents of the rows in the table of partials.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::stmt::Emitter;
use crate::ad::linearize::formula_tangents;
use crate::ad::partials::{self, Formulas, Partial};
use crate::ir::{Block, FloatKind, Name, Operand, Overload, Prim, Role, Ty, Vars};
use crate::lean::Each;
use crate::opt::dead_code::{self, Panics};

pub fn float_bends() -> TokenStream {
    Prim::ALL.iter().copied().filter(|prim| prim.has_runtime_rule()).map(bends).collect()
}

fn bends(prim: Prim) -> TokenStream {
    let (mut vars, mut block, span) = (Vars::default(), Block::new(), Span::call_site());
    let kind = FloatKind::Generic("T".to_owned());
    let [values, tangents] = [["a", "b", "c"], ["d_a", "d_b", "d_c"]].each(|names| {
        names.map(|name| vars.add(Name::Given(name.to_owned()), Ty::Float(kind.clone()), Role::Value, span))
    });
    let operands: Vec<_> = values[..prim.arity()].iter().copied().map(Operand::from).collect();

    let formulas = Formulas::new(&mut vars, &mut block, kind, span);
    let result = formulas.primal(prim, &operands);
    let slope = |index| match partials::partial(&formulas, prim, &operands, &result, index) {
        Partial::Times(slope) => slope.var(),
        Partial::Over(divisor) => formulas.primal(Prim::Recip, &[divisor]).var(),
        Partial::Zero | Partial::One | Partial::MinusOne | Partial::Where(_) => None,
    };
    let slopes = [0, 1, 2].each(|index| (index < prim.arity()).then(|| slope(index)).flatten());
    let bends = formula_tangents(&mut vars, &mut block, values.into_iter().zip(tangents), &slopes);
    let stored: Vec<_> = bends.iter().flatten().filter_map(Operand::var).collect();
    dead_code::remove(&mut block, &vars, stored.clone(), Panics::AlreadyChecked);

    let mut emitter = Emitter::new(&vars, format_ident!("rt"));
    let [values, tangents] = [values, tangents].each(|side| side.map(|var| emitter.name(var)));
    let (body, count, mut positions) = (emitter.sweep(&block, stored.clone()), stored.len(), 0usize..);
    let stored: Vec<_> = stored.into_iter().map(|var| emitter.name(var)).collect();
    let by_operand = bends.iter().map(|bend| match bend.as_ref().and_then(|_| positions.next()) {
        Some(position) => quote!(Some(stored[#position])),
        None => quote!(None),
    });
    let is_assigning = prim.symbol().is_some() && prim.arity() == 2;
    let rules = [Overload::Prim(prim)].into_iter().chain(is_assigning.then_some(Overload::Assign(prim)));
    let definition = quote! {
        type Stored<T: Real> = [T; #count];

        #[inline(always)]
        fn bends<T: Real>([#(#values),*]: [T; 3], [#(#tangents),*]: [T; 3]) -> [T; #count] {
            use crate::__private as rt;
            #body
            [#(#stored),*]
        }

        #[inline(always)]
        fn by_operand<T: Real>(stored: [T; #count]) -> [Option<T>; 3] {
            [#(#by_operand),*]
        }
    };
    let rules = rules.map(|overload| format_ident!("{}", overload.rule_name()));
    quote!(#(#[allow(unused, clippy::all)] impl Bends for op::#rules { #definition })*)
}
