//! Methods of a field that has no derivative, in a struct that has one. They need no attribute.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::{Ident, ReceiverKind};

use crate::ir::{Arg, Place, Role, Step, Ty};
use crate::lower::{Lowerer, View};
use crate::syntax::members::{function, is_derived, is_fieldless};

impl Lowerer<'_> {
    /// The receiver of `method`, as a constant if it seems to lie in such a field.
    pub(super) fn constant_field(&mut self, receiver: View, method: &str) -> View {
        let Place { root, path } = &receiver.place;
        let prefix = |len: usize| Place { root: *root, path: path[..len].to_vec() };
        let is_constant = |depth: &usize| {
            let has_no_float = |name: Ident| is_derived(&name) == Some(false) || is_fieldless(&name);
            matches!(path[*depth], Step::Field(_))
                && self.likely.name(&prefix(*depth)).is_some_and(|name| is_derived(&name) == Some(true))
                && self.likely.name(&prefix(depth + 1)).is_some_and(has_no_float)
        };
        let Some(depth) = (0..path.len()).filter(|_| self.tracked.contains(root)).find(is_constant) else {
            return receiver;
        };
        // A derived struct has a tangent for each field that can have one, and this cannot.
        let check = quote_spanned! {Span::call_site().located_at(self.span)=>
            __rt::NoFloat(__rt::part_of_derived(__arg0, __arg1)).get()
        };
        self.pure(check, [depth, depth + 1].map(|len| Arg::Ref(prefix(len))), Ty::Constant);
        let declared = self.likely.name(&receiver.place).filter(|_| !method.starts_with("r#"));
        let declared = declared.and_then(|owner| function(Some(&owner), &Ident::new(method, self.span))?.signature());
        let only_reads = declared.is_some_and(|it| {
            it.receiver().is_some_and(|receiver| !matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_))))
        });
        let mutable = receiver.mutable && !only_reads;
        let constant = self.plain_op(quote!(__arg0), [View { mutable, ..receiver }.into_arg()], Ty::Unknown);
        let reference = self.copy(constant, Role::Mutable);
        self.vars[reference].is_scratch = true;
        View::exclusive(reference)
    }
}
