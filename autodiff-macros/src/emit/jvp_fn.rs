//! The hidden linearized function that differentiated callers use, and the public `jvp` around it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::forward_fn::constant_accessors;
use super::linear_signature::prefixed;
use super::stmt::Emitter;
use super::types::{Api, argument, borrowed, generic_names};
use crate::abi::hidden_jvp;
use crate::ir::{Function, diverges};
use crate::lean::Each;
use crate::syntax::signature::{OwnerKind, Parameter, Passing};

pub enum LinearBody<'a> {
    Function(&'a Function),
    /// A trait's method with no default.
    Required,
    /// An error has been reported. The function still exists, so that its callers add none.
    Failed,
}

/// `api` has the linear signature, and `prefix` is the attributes and visibility.
pub fn linearized_fn(api: &Api<'_>, body: &LinearBody<'_>, prefix: &TokenStream, rt_name: &Ident) -> TokenStream {
    let (signature, rt, precondition) = (api.signature, &api.rt, &api.signature.precondition);
    let (names, code) = match body {
        LinearBody::Function(function) => written(function, rt_name),
        _ => {
            let mut names = api.names_taken();
            (
                signature.params.iter().map(|param| prefixed(&mut names, "_", param)).collect(),
                quote!(::core::unreachable!()),
            )
        }
    };
    let mut generics = api.generics();
    api.remove_closure_types(&mut generics);
    let (own_name, output) = (signature.name.to_string(), &signature.output);
    let [by_path, by_method] = [false, true].each(|is_method| hidden_jvp(&own_name, is_method, Span::call_site()));
    let types: Vec<_> = signature.params.iter().map(|param| api.passed_type(param)).collect();
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let define = |head: TokenStream, rebind: TokenStream| match body {
        LinearBody::Required => quote!(#prefix #head #where_clause;),
        _ => {
            quote!(#prefix #head #where_clause { use #rt as #rt_name; use #rt_name::prelude::*; #precondition #rebind #code })
        }
    };
    let Some(receiver) = signature.params.first().filter(|param| param.is_receiver) else {
        return define(quote!(fn #by_path #impl_generics(#(#names: #types),*) -> #output), quote!());
    };

    // A receiver is always borrowed, since the caller cannot know whether the method would have consumed it.
    let (this, own, rest, rest_types) = (&receiver.name, &names[0], &names[1..], &types[1..]);
    let (declaration, rebind, lent) = match receiver.passing {
        Passing::Value => (quote!(&#this), quote!(let #own = #rt::duplicate(#this).get();), quote!(&#own)),
        _ => (api.declaration(receiver), quote!(let #own = #this;), quote!(#own)),
    };
    let method = define(quote!(fn #by_method #impl_generics(#declaration, #(#rest: #rest_types),*) -> #output), rebind);
    if signature.owner.kind == OwnerKind::TraitImpl {
        return method;
    }
    let (turbofish, (generics, types, output)) = (generic_names(&generics), api.without_self(&generics));
    let (impl_generics, ..) = generics.split_for_impl();
    quote! {
        #method

        #prefix fn #by_path #impl_generics(#(#names: #types),*) -> #output #where_clause {
            Self::#by_method::<#(#turbofish),*>(#lent, #(#rest),*)
        }
    }
}

/// The parameters' names, and the body.
fn written(function: &Function, rt_name: &Ident) -> (Vec<Ident>, TokenStream) {
    let mut emitter = Emitter::new(&function.vars, rt_name.clone());
    let names = function.params.iter().map(|param| emitter.name(param.var)).collect();
    let code = emitter.sweep(&function.body, function.result.var());
    let result = match function.result.var().filter(|_| !diverges(&function.body)) {
        Some(result) => quote::ToTokens::into_token_stream(emitter.name(result)),
        None => quote!(::core::unreachable!()),
    };
    let (items, accessors) = (&function.items, constant_accessors(&emitter, rt_name));
    let reasons = super::exactness::reasons_of_pass(&[&function.body], rt_name);
    (names, quote!(#items #accessors #reasons #code #result))
}

/// The parameters of `jvp` and `hvp`: the function's own, each active one followed by its tangent.
pub struct Directed<'a> {
    pub api: &'a Api<'a>,
    pub tangents: Vec<Ident>,
}

impl<'a> Directed<'a> {
    pub fn new(api: &'a Api<'a>) -> Self {
        let mut names = api.names_taken();
        Self { api, tangents: api.signature.params.iter().map(|param| prefixed(&mut names, "dot_", param)).collect() }
    }

    pub fn params(&self) -> impl Iterator<Item = (&'a Parameter, &Ident)> {
        self.api.signature.params.iter().zip(&self.tangents)
    }

    pub fn declarations(&self) -> TokenStream {
        let declarations = self.params().map(|(param, tangent)| {
            let (declaration, ty) = (self.api.declaration(param), self.api.passed_tangent(param));
            if param.is_active { quote!(#declaration, #tangent: #ty) } else { declaration }
        });
        quote!(#(#declarations),*)
    }

    pub fn checks(&self) -> TokenStream {
        let check = |(param, tangent): (&Parameter, &Ident)| {
            let (rt, what) = (&self.api.rt, format!("the tangent of `{}`", param.name));
            let [value, tangent] = [&param.name, tangent].each(|name| borrowed(param, name));
            quote!(#rt::check_shape(#what, #value, #tangent);)
        };
        self.params().filter(|(param, _)| param.is_active).map(check).collect()
    }

    /// A parameter's tangent, as the linearized function takes it.
    pub fn fed(&self, index: usize) -> TokenStream {
        let (rt, param, tangent) = (&self.api.rt, &self.api.signature.params[index], &self.tangents[index]);
        if let Some(closure) = &param.closure {
            let local = |index| Ident::new(&format!("argument_{index}_"), Span::mixed_site());
            let (name, arguments) = (&param.name, Vec::from_iter((0..closure.inputs.len()).map(local)));
            let tangents = arguments.iter().map(|_| quote!(_));
            return quote!(&|#(#arguments,)* #(#tangents),*| #rt::with_zero_tangent(#name(#(#arguments),*)));
        }
        let borrowed = borrowed(param, tangent);
        if param.passing == Passing::Exclusive {
            quote!(#tangent)
        } else {
            quote!(#rt::Direction(#rt::Some(#borrowed)))
        }
    }
}

impl Api<'_> {
    /// A tangent is passed the way its parameter is.
    pub fn passed_tangent(&self, param: &Parameter) -> TokenStream {
        let gradient = self.gradient(param);
        match param.passing {
            Passing::Value => gradient,
            Passing::Shared => quote!(&#gradient),
            Passing::Exclusive => quote!(&mut #gradient),
        }
    }

    /// What `jvp` returns.
    pub fn jvp_output(&self) -> TokenStream {
        if self.signature.returns_unit() { quote!(()) } else { self.linear_output() }
    }

    /// A statement that compiles only if `rule` has the signature of `jvp`, and otherwise shows that signature.
    pub fn forward_rule_check(&self, rule: &syn::Path) -> TokenStream {
        let types = self.signature.params.iter().map(|param @ Parameter { ty, .. }| {
            let tangent = param.is_active.then(|| self.passed_tangent(param)).into_iter();
            quote!(#ty #(, #tangent)*)
        });
        let output = self.jvp_output();
        quote_spanned!(rule.span()=> let _: fn(#(#types),*) -> #output = #rule;)
    }

    /// The hidden linearized function, by its path from a sibling.
    pub fn hidden_jvp(&self) -> Ident {
        hidden_jvp(&self.linearized_name(), false, Span::call_site())
    }
}

pub fn jvp(api: &Api<'_>, visibility: &TokenStream) -> TokenStream {
    let (directed, rt, name, hidden) = (Directed::new(api), &api.rt, api.sibling("jvp"), api.hidden_jvp());
    let args = api.linear_arguments(&api.plain(), &quote!(()), |index, param| [argument(param), directed.fed(index)]);
    let (declarations, checks, output) = (directed.declarations(), directed.checks(), api.jvp_output());
    let (generics, turbofish) = (api.generics(), api.with_pass(&quote!(())));
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    let call = quote!(Self::#hidden #turbofish(#args));
    let result = if api.signature.returns_unit() { quote!(#call;) } else { quote!(#rt::without_negative_zeros(#call)) };
    let doc = format!(
        "Runs `{}`, and gives its derivative along the tangents that follow the active parameters.\n\n\
         # Panics\n\nWhere the function does, and if a tangent has the wrong shape.",
        api.signature.name
    );
    let inline = api.inline();
    quote! {
        #[doc = #doc]
        #inline
        #[track_caller]
        #visibility fn #name #impl_generics(#declarations) -> #output #where_clause {
            #checks #result
        }
    }
}
