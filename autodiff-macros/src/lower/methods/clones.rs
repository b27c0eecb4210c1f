//! `clone`, which has its original's derivative only if it changes no float.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote_spanned};

use crate::ir::{Arg, Code, Meaning, Op, Operand, Place, SeqKind, Ty};
use crate::lower::{Lowered, Lowerer, Val};

impl Lowerer<'_> {
    pub(super) fn clone_of(&mut self, target: Val) -> Lowered<Val> {
        Ok(match target {
            // Cloning a `&[T]` gives the reference.
            Val::Place(view) if matches!(self.vars.place_ty(&view.place), Ty::Seq(SeqKind::Slice, _)) => Val::Ref(view),
            Val::Place(view) if self.vars.place_ty(&view.place).is_fully_known() => self.duplicate(view.place).into(),
            Val::Place(view) => self.checked_clone(view.place, "clone").into(),
            Val::Operand(Operand::Var(var)) if !self.vars[var].ty.is_fully_known() => {
                self.checked_clone(var.into(), "clone").into()
            }
            Val::Operand(Operand::Var(var)) => self.duplicate(var.into()).into(),
            Val::Tuple(items) => Val::Tuple(items.into_iter().map(|item| self.clone_of(item)).collect::<Lowered<_>>()?),
            other => other,
        })
    }

    /// What the user's `clone` or `to_owned` gives, checked against the original.
    pub(super) fn checked_clone(&mut self, place: Place, method: &str) -> Operand {
        let method = format_ident!("{method}", span = self.span);
        let [source, copy] = ["source_", "copy_"].map(|name| syn::Ident::new(name, Span::mixed_site()));
        let code = quote_spanned! {Span::call_site().located_at(self.span)=>
            match __arg0 {
                #source => match (*#source).#method() { #copy => { __rt::Cloned(#source, &#copy).check(); #copy } }
            }
        };
        let ty = self.vars.place_ty(&place);
        self.op(Op::Same(Code::meaning(Meaning::Copy, code)), [Arg::Ref(place)], ty)
    }

    /// Checks, as [`Self::checked_clone`] does, the `elements` that are about to be copied in some other way.
    pub fn check_clones(&mut self, source: Arg, elements: TokenStream) {
        let is_active = source.root().is_some_and(|root| self.is_tracked_var(root));
        if is_active && !self.in_library && !self.vars.arg_ty(&source).is_fully_known() {
            let check = quote_spanned!(Span::call_site().located_at(self.span)=> __rt::Elements(#elements).check());
            self.pure(check, [source], Ty::UNIT);
        }
    }
}
