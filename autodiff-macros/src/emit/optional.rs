//! Parameters of type `Option<&mut T>`, and their arguments. See the runtime's `optional` module.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Type;

use super::stmt::Emitter;
use super::types::Api;
use crate::ir::{Arg, Operand, Place};
use crate::syntax::signature::Parameter;
use crate::syntax::types::bare;

impl Api<'_> {
    /// The slice that stands for `option`, which is the parameter or a derivative of it.
    fn as_slice(&self, target: &Type, option: TokenStream) -> TokenStream {
        let rt = &self.rt;
        if let Type::Slice(_) = bare(target) {
            quote!(#rt::all_or_none(#option))
        } else {
            quote!(#rt::one_or_none(#option))
        }
    }

    /// What a hidden function starts with, if it calls such a parameter `name`.
    pub(super) fn open_optional(&self, param: &Parameter, name: &Ident) -> Option<TokenStream> {
        let optional = param.optional.as_ref()?;
        let slice =
            self.as_slice(&optional.target, if optional.flag.is_some() { quote!(#name) } else { quote!(#name.0) });
        let flag = optional.flag.iter();
        Some(quote!(#(let #flag = #name.is_some();)* let #name = #slice;))
    }

    /// What its pullback starts with. It has no `value` if it does not read that.
    pub(super) fn open_optional_slot(
        &self,
        param: &Parameter,
        value: Option<&Ident>,
        gradient: &Ident,
    ) -> Option<TokenStream> {
        let (rt, target) = (&self.rt, &param.optional.as_ref()?.target);
        let (slice, gradients) = (self.as_slice(target, quote!(#value)), self.as_slice(target, quote!(#gradient.0)));
        let value = value.into_iter();
        Some(quote!(#(let #value = #rt::Some(#slice);)* let mut #gradient = #gradients;))
    }

    pub(super) fn optional_slot_type(&self, param: &Parameter, is_read: bool) -> Option<TokenStream> {
        let (rt, target) = (&self.rt, &param.optional.as_ref()?.target);
        let (value, gradient) =
            (if is_read { quote!(#rt::Option<&mut #target>) } else { quote!(#rt::Unread) }, self.gradient_of(target));
        Some(quote!((#value, #rt::IfSome<'_, #gradient>)))
    }
}

impl Emitter<'_> {
    /// An argument of a call, or if it `is_tangent`, what a linearized call is fed for one.
    pub(super) fn passed(&mut self, arg: &Arg, is_tangent: bool) -> TokenStream {
        let (rt, tokens) = (self.rt(), self.arg(arg).tokens);
        match arg.place() {
            Some(place) if place.is_in_some() && !is_tangent => quote!(#rt::Some(#tokens)),
            None if is_tangent && *arg == Operand::NONE.into() => quote!(#rt::OfNone),
            _ => tokens,
        }
    }

    /// The value and the adjoint in a pullback's slot, if its argument was `None` or `Some(&mut place)`.
    pub(super) fn optional_slot(&mut self, value: Option<&Arg>, adjoint: Option<&Place>) -> Option<[TokenStream; 2]> {
        let rt = self.rt();
        if value == Some(&Operand::NONE.into()) {
            return Some([quote!(()), quote!(#rt::OfNone)]);
        }
        let adjoint = self.optional(adjoint.filter(|place| place.is_in_some())?);
        Some([value.map_or(quote!(()), |value| self.handed(value)), quote!(#rt::OfSome(#adjoint))])
    }
}
