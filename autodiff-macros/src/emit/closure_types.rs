//! The types by which a closure parameter crosses the hidden functions. The runtime's `closures` module describes them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Generics, Ident, Type, WherePredicate, parse_quote};

use super::types::Api;
use crate::ir::Ty;
use crate::syntax::closures::{ClosureBound, ClosureKind, is_exclusive};
use crate::syntax::pointers::aliased;
use crate::syntax::signature::{Parameter, Passing};
use crate::syntax::types::{bare, last_segment};

impl Api<'_> {
    pub fn takes_closure(&self) -> bool {
        self.signature.params.iter().any(|param| param.closure.is_some())
    }

    /// A closure is passed behind `dyn`, because a pullback's type would hold on to whatever its own type borrows.
    pub fn passed_type(&self, param: &Parameter) -> TokenStream {
        let (rt, Some(closure)) = (&self.rt, &param.closure) else { return param.ty.to_token_stream() };
        let call = call_syntax(closure);
        match closure {
            _ if closure.may_change() => quote!(&mut dyn #rt::FnMut #call),
            // Callers lend every closure mutably, and that of a name gets its parameter's type only from an exact match.
            ClosureBound { is_tupled: true, .. } => quote!(&mut dyn #rt::Fn #call),
            _ => quote!(&dyn #rt::Fn #call),
        }
    }

    pub fn remove_closure_types(&self, generics: &mut Generics) {
        let closures = self.signature.params.iter().filter(|param| param.closure.is_some());
        let names: Vec<_> =
            closures.filter_map(|param| last_segment(&param.referent)).map(|segment| &segment.ident).collect();
        generics
            .params
            .retain(|param| !matches!(param, syn::GenericParam::Type(param) if names.contains(&&param.ident)));
        let bounds_closure = |ty: &Type| last_segment(ty).is_some_and(|segment| names.contains(&&segment.ident));
        let predicates = &mut generics.make_where_clause().predicates;
        predicates
            .retain(|predicate| !matches!(predicate, WherePredicate::Type(bound) if bounds_closure(&bound.bounded_ty)));
    }

    /// The slot of a closure parameter, which holds the closure again and its adjoint. Any constant can fill it unless it
    /// `is_needed`.
    pub(super) fn closure_slot(&self, closure: &ClosureBound, is_needed: bool) -> TokenStream {
        let (rt, call, inputs, seed) = (&self.rt, call_syntax(closure), &closure.inputs, self.tangent(&closure.output));
        let gradients = inputs.iter().map(|input| self.input_gradient(input));
        let kind = match (is_needed, closure.may_change()) {
            (false, _) => quote!(Unread),
            (true, false) => quote!(Unchanging),
            (true, true) => quote!(Changing),
        };
        quote! {(
            #rt::ClosureValue<#rt::#kind, dyn #rt::Fn #call + '_>,
            #rt::Option<&mut dyn #rt::FnMut((#(#inputs,)*), (#(#rt::Option<&mut #gradients>,)*), #seed)>,
        )}
    }

    fn input_gradient(&self, input: &Type) -> TokenStream {
        match (bare(input), self.signature.types.read(input)) {
            (Type::Reference(reference), Ty::Ref(target)) if *target != Ty::Constant => {
                self.gradient_of(&reference.elem)
            }
            (other, _) => self.gradient_of(other),
        }
    }

    pub(super) fn linear_closure(&self, closure: &ClosureBound) -> ClosureBound {
        let tangent = |input: &Type| {
            let (mutability, gradient) = (is_exclusive(input).then(|| quote!(mut)), self.input_gradient(input));
            parse_quote!(&#mutability #gradient)
        };
        let inputs = closure.inputs.iter().cloned().chain(closure.inputs.iter().map(tangent)).collect();
        let (output, tangent) = (&closure.output, self.tangent(&closure.output));
        ClosureBound { kind: closure.kind, inputs, output: parse_quote!((#output, #tangent)), is_tupled: true }
    }

    /// A public function's closure and its linearization, as a linearized function takes them. It only gets constants.
    pub fn constant_closure(&self, name: &Ident, closure: &ClosureBound) -> [TokenStream; 2] {
        let (rt, arguments) = (&self.rt, argument_names(closure));
        let tangents = arguments.iter().map(|_| quote!(_));
        let pattern = quote!((#(#arguments,)* #(#tangents,)*));
        if !closure.may_change() {
            return [quote!(&#name), quote!(&mut |#pattern| #rt::with_zero_tangent(#name(#(#arguments),*)))];
        }
        let (own, call) = owning_call(closure, quote!(#name));
        [
            quote!(&mut |#(#arguments),*| #rt::never()),
            quote!(&mut { #own move |#pattern| #rt::with_zero_tangent(#call) }),
        ]
    }
}

/// The parameter's type in that of the function itself, where a function pointer stands for a closure of any type.
pub(super) fn witness(param: &Parameter) -> TokenStream {
    let is_generic = |ty: &Type| last_segment(ty).is_some() && aliased(ty).is_none();
    let Some(closure) = param.closure.as_ref().filter(|_| is_generic(&param.referent)) else {
        return param.ty.to_token_stream();
    };
    let call = call_syntax(closure);
    match param.passing {
        Passing::Value => quote!(fn #call),
        Passing::Shared => quote!(&fn #call),
        Passing::Exclusive => quote!(&mut fn #call),
    }
}

/// What follows `Fn` or `fn`.
fn call_syntax(ClosureBound { inputs, output, is_tupled, .. }: &ClosureBound) -> TokenStream {
    if *is_tupled { quote!(((#(#inputs,)*)) -> #output) } else { quote!((#(#inputs),*) -> #output) }
}

fn argument_names(closure: &ClosureBound) -> Vec<Ident> {
    (0..closure.inputs.len()).map(|index| format_ident!("argument_{index}_", span = Span::mixed_site())).collect()
}

/// A statement that takes over a closure which is not `Fn`, and a call of it that an `FnMut` can make.
fn owning_call(closure: &ClosureBound, value: TokenStream) -> (TokenStream, TokenStream) {
    let (own, arguments) = (Ident::new("closure_", Span::mixed_site()), argument_names(closure));
    match closure.kind {
        ClosureKind::FnOnce => (
            quote!(let mut #own = ::core::option::Option::Some(#value);),
            quote!(#own.take().unwrap()(#(#arguments),*)),
        ),
        _ => (quote!(let mut #own = #value;), quote!(#own(#(#arguments),*))),
    }
}

/// Such a closure as a hidden function takes it.
pub(super) fn as_changing(closure: &ClosureBound, value: TokenStream) -> TokenStream {
    let ((own, call), arguments) = (owning_call(closure, value), argument_names(closure));
    quote!(&mut { #own move |#(#arguments),*| #call })
}
