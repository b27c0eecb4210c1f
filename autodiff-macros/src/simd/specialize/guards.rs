//! The conditions on which a specialized version runs. They fold to constants, and run none of the user's code.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

use crate::ir::*;

#[derive(PartialEq)]
pub enum Guard {
    /// The place is a number, or a slice of numbers, of this type.
    Holds(Place, Ty),
    /// The function has a vector form that takes this many floats.
    HasLanes(Code, FloatKind, usize),
}

impl Guard {
    /// Every index is left out, since the guard may be far from where it is computed.
    pub fn holds(mut place: Place, ty: Ty) -> Self {
        place.path.iter_mut().flat_map(Step::operands_mut).for_each(|index| *index = Operand::int(0));
        Self::Holds(place, ty)
    }

    /// Whether only vectors would make up for it. A helper's vector form is slow on scalars, and a field of an element
    /// is so often not a number that the second version would mostly cost compile time.
    pub fn is_for_vectors(&self) -> bool {
        !matches!(self, Self::Holds(place, ty) if !ty.is_scalar() || place.has_only_fields())
    }

    pub fn root(&self) -> Option<Var> {
        if let Self::Holds(place, _) = self { Some(place.root) } else { None }
    }

    /// The code that defines `result` as whether they all pass.
    pub fn all(guards: &[Self], result: Var, span: Span) -> Inst {
        let (mut args, mut answers) = (Vec::new(), Vec::new());
        for guard in guards {
            answers.push(match guard {
                Self::Holds(place, ty) => {
                    let (ty, subject) = (spelled(ty), ident(&Placeholder::Arg(args.len()).name()));
                    args.push(Arg::Ref(place.clone()));
                    let subject = quote!(if false { __rt::type_of(#subject) } else { ::core::marker::PhantomData });
                    quote!(__rt::downcast::<#ty, _>(#subject).get())
                }
                Self::HasLanes(path, kind, arity) => with_vector_form(
                    path,
                    &spelled(&Ty::Float(kind.clone())),
                    *arity,
                    |form| quote!(__rt::SIMD && #form(__rt::any_lanes()).is_some()),
                ),
            });
        }
        Inst::new([result], Op::Pure(Code(quote!(#((#answers))&&*))), args, span)
    }
}

/// The code that `using` makes of a function's vector form, or of a stand-in that gives `None`.
pub fn with_vector_form(
    path: &Code,
    float: &TokenStream,
    arity: usize,
    using: impl FnOnce(TokenStream) -> TokenStream,
) -> TokenStream {
    let (code, path) = (using(quote!(__callee::__lanes::<#float, #arity>)), for_import(path));
    // The inner import shadows the first only if the function has a companion.
    quote!({ use __rt::{Plain1 as __callee, WithoutLanes as _}; { use #path as __callee; #code } })
}

pub fn spelled(ty: &Ty) -> TokenStream {
    match ty {
        Ty::Seq(_, element) => {
            let element = spelled(element);
            quote!([#element])
        }
        Ty::Float(kind) => kind.name().map(ident).into_token_stream(),
        _ => quote!(usize),
    }
}

pub fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}
