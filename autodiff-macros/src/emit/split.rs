//! Two parts of one sequence as arguments of one call. Lowering has shown that they are disjoint, but the borrow
//! checker cannot see it, so they are split off before the call.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::{Expr, Precedence};
use super::stmt::Emitter;
use crate::ir::{Arg, Inst, Op, Place, Step};

impl Emitter<'_> {
    pub(super) fn split_arguments(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        if !matches!(inst.op, Op::Call(_) | Op::Forward(..) | Op::Pullback(_)) {
            return;
        }
        for (index, a) in inst.args.iter().enumerate() {
            for b in &inst.args[..index] {
                if let (Arg::Mut(a), Arg::Mut(b) | Arg::Ref(b)) | (Arg::Ref(a), Arg::Mut(b)) = (a, b)
                    && let Some(whole) = shared_sequence(a, b)
                {
                    tokens.extend(self.split(&whole, [a, b]));
                }
            }
        }
    }

    fn split(&mut self, whole: &Place, parts: [&Place; 2]) -> TokenStream {
        let (rt, whole) = (self.rt(), self.place(whole, true).at_least(Precedence::Atom));
        let names = parts.map(|_| self.names.fresh_ident("part"));
        let bounds = [0, 1].map(|side| {
            let (name, step) = (&names[side], parts[side].path.last().expect("it is a part"));
            let bounds: Vec<_> = step.operands().into_iter().map(|bound| self.operand(bound).tokens).collect();
            let (part, len) = match step {
                Step::Range { .. } => (Expr::atom(name).dereferenced(), None),
                _ => (Expr::atom(quote!(#name[0])), Some(quote!(1))),
            };
            self.split_parts.push((parts[side].clone(), part));
            quote!((#(#bounds,)* #len))
        });
        quote!(let [#(#names),*] = #rt::two_parts(&mut #whole[..], [#(#bounds),*]);)
    }
}

fn shared_sequence(a: &Place, b: &Place) -> Option<Place> {
    let [a, b] =
        [a, b].map(|part| part.split_last().filter(|(_, step)| matches!(step, Step::Index(_) | Step::Range { .. })));
    a.map(|(whole, _)| whole).filter(|whole| b.is_some_and(|(other, _)| *whole == other))
}
