//! Bounds on loops, as values whose types give a tape its length.

use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::GenericParam;

use super::stmt::Emitter;
use crate::ad::reverse::Sweeps;
use crate::ir::*;
use crate::syntax::signature::{OwnerKind, Signature};
use crate::syntax::types::last_segment;

/// The names that stable Rust allows in no const argument, unless one is the whole of it, and whether each is a `usize`.
pub fn generic_names(signature: &Signature) -> HashMap<String, bool> {
    let owner = &signature.owner;
    let entry = |param: &GenericParam| match param {
        GenericParam::Const(param) => {
            Some((param.ident.to_string(), last_segment(&param.ty).is_some_and(|segment| segment.ident == "usize")))
        }
        GenericParam::Type(param) => Some((param.ident.to_string(), false)),
        GenericParam::Lifetime(_) => None,
    };
    let is_self_generic = owner.kind == OwnerKind::Trait || !owner.generics.params.is_empty();
    let params = owner.generics.params.iter().chain(&signature.generics.params);
    params.filter_map(entry).chain(is_self_generic.then(|| ("Self".to_owned(), false))).collect()
}

impl Emitter<'_> {
    /// Moves the tapes out of the pullback, which is inlined. That lets the optimizer leave an array where it was
    /// filled, and not copy it into the closure.
    pub(super) fn take_tapes(&mut self, sweeps: &Sweeps) -> TokenStream {
        let rt = self.rt();
        let made = sweeps.forward.iter().filter_map(|stmt| match stmt {
            Stmt::Inst(Inst { op: Op::NewTape { .. }, results, .. }) => results.first(),
            _ => None,
        });
        let tapes = made.filter(|tape| sweeps.captured.contains(tape)).map(|tape| self.name(*tape));
        quote!(#(#rt::without_alloc! { let mut #tapes = { #tapes }; })*)
    }

    /// An array's length may be inferred from a use that only the forward sweep has, so the two sweeps share it.
    pub(super) fn share_lengths(&mut self, sweeps: &Sweeps) -> TokenStream {
        let (rt, mut names) = (self.rt(), Vec::new());
        each_stmt(&sweeps.reverse, &mut |stmt| {
            if let Stmt::Loop(Loop { kind: LoopKind::Build { result, like: None, .. }, .. }) = stmt
                && !self.lengths.contains_key(result)
            {
                let name = self.names.fresh_ident("length");
                self.lengths.insert(*result, name.clone());
                names.push(name);
            }
        });
        let types = self.share_number_types(sweeps);
        quote!(#(let #names = #rt::array_from_fn(|_| ());)* #(let #types = ::core::marker::PhantomData;)*)
    }

    /// So may the type of a variable that is made of literals, which would otherwise be an `i32` or an `f64`.
    fn share_number_types(&mut self, sweeps: &Sweeps) -> Vec<Ident> {
        let (vars, mut open, mut names) = (self.vars, VarSet::new(), Vec::new());
        each_inst(&sweeps.reverse, &mut |inst| {
            let is_open = |arg: &Arg| match arg {
                Arg::Value(Operand::Lit(Lit::Int(_, suffix) | Lit::Float(_, suffix))) => suffix.is_empty(),
                other => other.root().is_some_and(|var| open.contains(&var)),
            };
            let has_open_type = match inst.op {
                Op::Binary(Binary::Shl | Binary::Shr) => is_open(&inst.args[0]),
                Op::Use | Op::Binary(_) | Op::Math(_) | Op::Not | Op::Pure(_) => inst.args.iter().all(is_open),
                _ => false,
            };
            let is_number = |var: &Var| matches!(vars[*var].ty, Ty::Int | Ty::FLOAT) && vars[*var].annotation.is_none();
            match inst.result().filter(|var| has_open_type && is_number(var)) {
                Some(var) if vars[var].spelling == Spelling::Generated => drop(open.insert(var)),
                Some(var) if !self.number_types.contains_key(&var) => {
                    names.push(self.names.fresh_ident("number_type"));
                    self.number_types.extend(names.last().map(|name| (var, name.clone())));
                }
                _ => {}
            }
        });
        // Likewise a counter between two literals, unless indexing settles its type.
        each_stmt(&sweeps.reverse, &mut |stmt| {
            if let Stmt::Loop(Loop {
                kind: LoopKind::Range { index, start: Operand::Lit(_), end: Operand::Lit(_), .. },
                body,
                ..
            }) = stmt
            {
                let (mut is_used, mut is_index) = (false, false);
                each_inst(body, &mut |inst| {
                    is_used |= inst.roots().any(|var| var == *index);
                    is_index |= inst.places().flat_map(Place::index_vars).any(|var| var == *index);
                });
                if is_used && !is_index && !self.number_types.contains_key(index) {
                    names.push(self.names.fresh_ident("number_type"));
                    self.number_types.extend(names.last().map(|name| (*index, name.clone())));
                }
            }
        });
        names
    }

    pub(super) fn extent(&mut self, extent: &Extent) -> TokenStream {
        let rt = self.rt();
        let mut pair = |[a, b]: &[Extent; 2]| [self.extent(a), self.extent(b)];
        match extent {
            Extent::Sum(terms) => {
                let terms = pair(terms);
                quote!(#rt::Plus(#(#terms),*))
            }
            Extent::Product(factors) => {
                let factors = pair(factors);
                quote!((#(#factors),*))
            }
            Extent::Inferred(var) => self.name(*var).into_token_stream(),
            Extent::AtMost(count) => self.times(count, Side::Above),
            Extent::Named(count, side) => self.times(count, *side),
            Extent::OneMoreThan(count) => {
                let count = self.times(count, Side::Above);
                quote!(#rt::Plus(#count, #rt::Times::<1>))
            }
            Extent::Unbounded => quote!(#rt::Unbounded),
        }
    }

    fn times(&self, count: &Code, side: Side) -> TokenStream {
        let rt = self.rt();
        match (self.generic_names.get(&count.for_message()), side) {
            (Some(true), Side::Above) => quote!(#rt::Times::<#count>),
            (Some(true), Side::Below) => quote!(#rt::Times::<0>),
            _ if self.is_generic(quote!(#count)) => quote!(#rt::Unbounded),
            (_, Side::Above) => quote!(#rt::Times::<{ #rt::above_zero((#count) as i128) }>),
            (_, Side::Below) => quote!(#rt::Times::<{ #rt::above_zero(-((#count) as i128)) }>),
        }
    }

    pub(super) fn is_generic(&self, tokens: TokenStream) -> bool {
        tokens.into_iter().any(|token| match token {
            TokenTree::Group(group) => self.is_generic(group.stream()),
            other => self.generic_names.contains_key(&other.to_string()),
        })
    }
}
