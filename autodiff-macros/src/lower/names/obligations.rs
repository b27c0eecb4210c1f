//! Noting each name that lowering takes for a standard or a marked item, for the [witness](super::witness) to confirm.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall, ExprPath, Ident, Type};

use super::inactive::Question;
use super::witness::{Check, Obligation};
use crate::ir::for_import;
use crate::ir::{Prim, SeqKind, Ty, Var};
use crate::lower::Lowerer;
use crate::lower::build::knowledge::Site;
use crate::lower::exprs::guess::NUMBER_TESTS;
use crate::lower::library::{self, Mark, Owner, Receiver};
use crate::syntax::exprs::bare;
use crate::syntax::hygiene::{confirm_sees, is_same_name};
use crate::syntax::members::{may_be_from_blanket_impl, owners_of_unmarked};
use crate::syntax::types::spelled_as_constant;
use crate::syntax::walk::idents;

/// Methods of standard traits that every container takes its receiver for in the same way.
const TRAIT_METHODS: &[&str] = &["clone", "clone_from", "to_owned", "into", "try_into", "into_iter", "into_vec"];

impl Lowerer<'_> {
    pub fn confirm(&mut self, name: &Ident, obligation: Obligation) {
        if !self.in_library {
            self.checks.push(Check::At(Site::from(name), obligation));
        }
    }

    fn check_alone(&mut self, code: TokenStream) {
        if !self.in_library {
            let code = self.imports.all().around(code);
            self.checks.push(Check::Alone(code));
        }
    }

    /// Notes that the call is about to be taken apart. Should it turn out to be a call of the user's, that withdraws this.
    pub fn confirm_method(&mut self, call: &ExprMethodCall) {
        let (method, name, arity) = (&call.method, call.method.to_string(), call.args.len() + 1);
        let receiver = self.guess_ty(&call.receiver);
        if let Some(only) =
            number_trait(&name, arity).filter(|_| receiver.peeled().is_float() || arity == 1 && name != "neg")
        {
            self.confirm(method, Obligation::TraitMethod(only));
        }
        if name == "into" && arity == 1 && !receiver.is_fully_known() && !matches!(receiver.peeled(), Ty::Seq(..)) {
            self.confirm(method, Obligation::Into);
        }
        let is_floats = Prim::method(&name, arity).is_some()
            || NUMBER_TESTS.contains(&name.as_str())
            || matches!(name.as_str(), "sin_cos" | "to_bits");
        // A method that takes a number by value is the first that rustc tries on one.
        if is_floats && !receiver.is_scalar() && *receiver.peeled() != Ty::Int {
            self.confirm(method, Obligation::FloatMethod);
        }
        let is_slice = matches!(&receiver, Ty::Ref(target) if matches!(**target, Ty::Seq(SeqKind::Slice, _)));
        if is_slice || receiver.peeled().is_scalar() || self.is_iterator(&call.receiver) {
            return;
        }
        let is_iterators = self.is_iterator_method(call) && !self.is_source(call);
        if is_iterators && !matches!(bare(&call.receiver), Expr::MethodCall(inner) if is_adaptor(inner))
            || is_adaptor(call) && receiver == Ty::Unknown && !self.needs_lowering(&call.receiver)
        {
            self.confirm(method, Obligation::IteratorMethod);
        }
        if !is_iterators && !is_floats && !TRAIT_METHODS.contains(&name.as_str()) {
            self.confirm(method, Obligation::ContainerMethod(receivers(&name)));
        }
    }

    /// The call has turned out to be of the user's method, which gives `result`.
    pub fn withdraw_method(&mut self, method: &Ident, result: Var) {
        self.withdraw_obligations(method);
        self.pending.push((Question::Active(method.into(), Obligation::MarkedMethod), result));
        let rivals = owners_of_unmarked(method);
        let is_rivals = || self.likely.receiver_name(result).is_none_or(|name| rivals.iter().any(|it| name == it));
        if !rivals.is_empty() && is_rivals() && may_be_from_blanket_impl(method) {
            self.pending.push((Question::Active(method.into(), Obligation::Inherent), result));
        }
        if Prim::named(&method.to_string()).is_some() {
            self.pending.push((Question::Active(method.into(), Obligation::NoFloat), result));
        }
    }

    pub fn withdraw_obligations(&mut self, method: &Ident) {
        let site = Site::from(method);
        self.checks.retain(
            |check| !matches!(check, Check::At(other, it) if *other == site && !matches!(it, Obligation::Dereferenced)),
        );
    }

    /// Notes that the function that `path` names is taken for `item`.
    pub fn confirm_item(&mut self, path: &ExprPath, owner: TokenStream) {
        if let Some(last) = path.path.segments.last() {
            let name = &last.ident;
            self.confirm(name, Obligation::Item(quote!(#owner::#name)));
        }
    }

    /// `vec!` and `dbg!` are replaced by what the standard ones do.
    pub fn confirm_macro(&mut self, path: &syn::Path) {
        self.confirm_macro_from(path, quote!(__rt::resolve::macros), quote!(()));
    }

    /// The macro is taken for the one in `module`, which can be called with `argument`.
    pub fn confirm_macro_from(&mut self, path: &syn::Path, module: TokenStream, argument: TokenStream) {
        let Some(name) = path.segments.last().map(|last| &last.ident) else { return };
        let import = (path.segments.len() > 1).then(|| for_import(path)).map(|path| quote!(use #path;));
        self.check_alone(quote!(#import { use #module::*; #name!(#argument); }));
    }

    /// `itertools`' trait takes its receivers by value, so if that is in scope, no other trait's method can come first.
    pub fn confirm_itertools(&mut self, method: &Ident) {
        let same = quote!(__rt::resolve::import_your_function_under_another_name);
        self.check_alone(quote_spanned! {Span::call_site().located_at(method.span())=>
            #same(&<::core::iter::Empty<()> as ::itertools::Itertools>::all_equal, &<::core::iter::Empty<()>>::all_equal)
        });
    }

    /// A lone name in a pattern is taken to bind, though a constant may be in lower case too.
    pub fn confirm_binding(&mut self, name: &Ident) {
        if !self.scope.has(name) {
            self.check_alone(quote!(let #name @ _ = ();));
        }
    }

    /// A name is taken for the variable that is spelled alike, though a macro may have made only one of them.
    pub fn confirm_variable(&mut self, used: &Ident, declared: &Ident) {
        if !self.in_library && used != "self" && !is_same_name(used, declared) {
            self.check_alone(confirm_sees(used, declared));
        }
    }

    /// A block's glob import could hide a variable from outside the block.
    pub fn confirm_variables_beside(&mut self, glob: &syn::Item, block: &syn::Block) {
        let mut names = idents(block);
        names.retain(|name| name != "self" && self.scope.has(name));
        for name in names {
            let probe = quote!(let _: __rt::resolve::Probed = #name;);
            self.check_alone(quote!(let #name = __rt::resolve::Probed; { #[allow(unused_imports)] #glob #probe }));
        }
    }

    /// A parameter is taken for a constant because its type seems to have no derive.
    pub fn confirm_underived(&mut self, ty: &Type) {
        let span = Span::call_site().located_at(ty.span());
        let marker = quote!(::core::marker::PhantomData::<#ty>);
        self.check_alone(quote_spanned!(span=> { use __rt::Fallback as _; __rt::resolve::Underived(#marker).get() }));
    }

    /// Some types are taken for constants by their names.
    pub fn confirm_type(&mut self, ty: &Type) {
        spelled_as_constant(self.types, ty, &quote!(__rt)).into_iter().for_each(|code| self.check_alone(code));
    }
}

/// Whether it is spelled like an adaptor that an array or an `Option` may have too, and is more than a copy.
fn is_adaptor(call: &ExprMethodCall) -> bool {
    let adaptor = library::named(&[Owner::Iterator], &call.method.to_string());
    adaptor.is_some_and(|method| method.gives_iterator() && method.is(Mark::Ambiguous))
        && !["clone", "cloned", "copied"].iter().any(|name| call.method == name)
}

/// The trait that gives floats this method.
fn number_trait(name: &str, arity: usize) -> Option<TokenStream> {
    Some(match (name, arity) {
        ("add" | "sub" | "mul" | "div" | "rem", 2) => {
            let operator = format_ident!("{}{}", name[..1].to_uppercase(), name[1..]);
            quote!(::core::ops::#operator)
        }
        ("neg", 1) => quote!(::core::ops::Neg),
        ("to_f64" | "to_f32", 1) => quote!(__rt::resolve::ToPrimitive),
        _ => return None,
    })
}

/// How a `Vec`, an array, a slice and an `Option` take the receiver of the standard method with this name.
fn receivers(name: &str) -> TokenStream {
    let how = |owner, otherwise| match library::named(&[owner], name).map(|method| method.receiver()) {
        Some(Receiver::Value) => quote!(Value),
        Some(Receiver::Shared) => quote!(Shared),
        Some(Receiver::Exclusive) => quote!(Exclusive),
        None => otherwise,
    };
    let (vec, array) = (how(Owner::Vec, quote!(AsSlice)), how(Owner::Array, quote!(AsSlice)));
    let writes = library::named(library::SEQUENCE, name).is_some_and(|method| method.writes());
    let slice = if writes { quote!(ExclusiveSlice) } else { quote!(First) };
    let option = how(Owner::Option, quote!(Value));
    quote!(#vec #array #slice #option)
}

/// What has the standard function `owner::name`, for an owner that stands for a type or a trait of the standard library.
pub fn standard_owner(owner: &str, owner_ty: &Ty, name: &str) -> Option<TokenStream> {
    if let Some(only) = [1, 2].into_iter().find_map(|arity| number_trait(name, arity)) {
        return Some(only);
    }
    let is_primitive = owner_ty.is_scalar() && !owner_ty.is_generic_float();
    Some(match (owner, name) {
        (_, "clone" | "clone_from") => quote!(::core::clone::Clone),
        (_, "into") => quote!(::core::convert::Into),
        (_, "try_into") => quote!(::core::convert::TryInto),
        (_, "into_iter") => quote!(::core::iter::IntoIterator),
        (_, "extend") => quote!(::core::iter::Extend),
        ("Vec", _) if library::named(&[Owner::Vec], name).is_some() && !matches!(name, "as_ref" | "as_mut") => {
            quote!(__rt::Vec)
        }
        ("Option", _) => quote!(::core::option::Option),
        ("Result", _) => quote!(::core::result::Result),
        ("Iterator", _) => quote!(::core::iter::Iterator),
        ("FloatCore", _) => quote!(__rt::resolve::FloatCore),
        ("Real", _) => quote!(__rt::resolve::RealNumber),
        ("Float", _) => quote!(__rt::Float),
        ("[]", "map") => quote!(<[_; _]>),
        ("[]", _) => quote!(<[_]>),
        _ if is_primitive => {
            let primitive = format_ident!("{owner}");
            quote!(::core::primitive::#primitive)
        }
        _ if owner_ty.is_float() => {
            let parameter = format_ident!("{owner}");
            quote!(#parameter)
        }
        _ => return None,
    })
}
