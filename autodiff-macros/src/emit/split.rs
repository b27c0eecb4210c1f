//! Parts of one sequence, or of one optional adjoint, as arguments of one call. They are disjoint, but the borrow
//! checker cannot see it, so they are split off before the call.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::{Expr, Precedence};
use super::stmt::Emitter;
use crate::ir::{Arg, Inst, Op, Place, Role, Step};
use crate::lean::{Each, sorted_by};

impl Emitter<'_> {
    pub(super) fn split_arguments(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        if !matches!(inst.op, Op::Call(_) | Op::Forward(..) | Op::Pullback(_)) {
            return;
        }
        self.split_optionals(inst, tokens);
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

    fn split_optionals(&mut self, inst: &Inst, tokens: &mut TokenStream) {
        let lent = inst.written().filter(|place| matches!(self.vars[place.root].role, Role::Optional));
        let lent = sorted_by(lent.collect(), |place| place.root);
        for parts in lent.chunk_by(|a, b| a.root == b.root).filter(|parts| parts.len() > 1) {
            let (rt, whole) = (self.rt(), self.name(parts[0].root));
            let borrows: Vec<_> = parts.iter().map(|part| self.borrow(part, true).tokens).collect();
            let names: Vec<_> = parts.iter().map(|_| self.names.fresh_ident("part")).collect();
            let absent = parts.iter().map(|_| quote!(#rt::None));
            tokens.extend(quote! {
                let (#(#names),*) = match #whole.as_deref_mut() {
                    #rt::Some(#whole) => (#(#rt::Some(#borrows)),*),
                    #rt::None => (#(#absent),*),
                };
            });
            self.split_parts.extend(parts.iter().zip(names).map(|(part, name)| ((*part).clone(), Expr::atom(name))));
        }
    }

    fn split(&mut self, whole: &Place, parts: [&Place; 2]) -> TokenStream {
        let (rt, whole) = (self.rt(), self.place(whole, true).at_least(Precedence::Atom));
        let names = parts.map(|_| self.names.fresh_ident("part"));
        let bounds = [0, 1].each(|side| {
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
        [a, b].each(|part| part.split_last().filter(|(_, step)| matches!(step, Step::Index(_) | Step::Range { .. })));
    a.map(|(whole, _)| whole).filter(|whole| b.is_some_and(|(other, _)| *whole == other))
}
