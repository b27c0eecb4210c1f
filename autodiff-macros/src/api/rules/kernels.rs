//! Matrix-level rules: methods of other crates whose derivatives come from a kernel of `foreign/kernel`.
//!
//! ```text
//! impl<T: Element, R: Dim, C: Dim, S: Storage<T, R, C>> Matrix<T, R, C, S> {
//!     #[also(magnitude)]
//!     fn norm(&self) -> T { Norm }
//! }
//! ```
//!
//! The signature is the real method's, and the body makes the kernel. It may name the arguments or else the `result`.
//! `T` is the float. A parameter marked `#[constant]` is not shown to the kernel.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, FnArg, ImplItemFn, ReturnType, Stmt, Token, Type, parse_quote};

use super::Extension;
use crate::abi::{forward_function, forward_method, hidden_jvp, linearized_name};
use crate::emit::checks::{Which, receiver_fn};
use crate::errors::Errors;
use crate::lean::Each;
use crate::syntax::body::each_ident;
use crate::syntax::signature::Passing;

impl Extension {
    /// Adds the method under its own name, and under each in its `#[also(..)]`.
    pub(super) fn add_kernel(&mut self, method: &ImplItemFn, errors: &mut Errors) {
        self.first.get_or_insert(method.sig.ident.clone());
        let lists = method.attrs.iter().filter(|attribute| attribute.path().is_ident("also"));
        let aliases = lists.flat_map(|list| list.parse_args_with(Punctuated::<Ident, Token![,]>::parse_terminated));
        for ident in [method.sig.ident.clone()].into_iter().chain(aliases.flatten()) {
            let method = ImplItemFn { sig: syn::Signature { ident, ..method.sig.clone() }, ..method.clone() };
            let Ok(rule) = Rule::read(&method).map_err(|error| errors.push(error)) else { return };
            rule.hidden_functions().iter().for_each(|(head, body)| self.add(head, body));
            if method.sig.receiver().is_some() {
                let passing = if rule.consumes_receiver() { Passing::Value } else { Passing::Shared };
                self.declarations.extend(receiver_fn(
                    &method.sig.ident,
                    Some(passing),
                    &Which::Only,
                    &quote!(crate::__private),
                ));
            }
        }
    }
}

struct Rule<'a> {
    signature: &'a syn::Signature,
    output: &'a Type,
    kernel: &'a Expr,
    kernel_ty: &'a syn::Path,
    /// Each argument's type as an operand, and a reference to it.
    operands: Vec<(TokenStream, TokenStream)>,
    /// The parameters but for the receiver.
    params: Vec<(&'a syn::Pat, &'a Type)>,
}

impl<'a> Rule<'a> {
    fn read(method: &'a ImplItemFn) -> syn::Result<Self> {
        let malformed = || syn::Error::new_spanned(method, "expected `fn name(..) -> Output { Kernel(..) }`");
        let (ReturnType::Type(_, output), [Stmt::Expr(kernel, None)]) = (&method.sig.output, &method.block.stmts[..])
        else {
            return Err(malformed());
        };
        let Expr::Path(kernel_ty) = (if let Expr::Call(call) = kernel { &call.func } else { kernel }) else {
            return Err(malformed());
        };
        let (mut operands, mut params) = (Vec::new(), Vec::new());
        for input in &method.sig.inputs {
            let typed = match input {
                FnArg::Typed(typed) => typed,
                FnArg::Receiver(receiver) => {
                    operands.push((quote!(Self), receiver.self_token.to_token_stream()));
                    continue;
                }
            };
            let name = &typed.pat;
            operands.push(match &*typed.ty {
                _ if !typed.attrs.is_empty() => (quote!(crate::NoTangent), quote!(&crate::NoTangent)),
                Type::Reference(reference) => (reference.elem.to_token_stream(), quote!(#name)),
                ty => (quote!(#ty), quote!(&#name)),
            });
            params.push((&*typed.pat, &*typed.ty));
        }
        Ok(Self { signature: &method.sig, output, kernel, kernel_ty: &kernel_ty.path, operands, params })
    }

    /// The head and the body of what a caller uses in reverse mode, in forward mode and in second order.
    fn hidden_functions(&self) -> [(TokenStream, TokenStream); 3] {
        let Self { output, kernel_ty, .. } = self;
        let (module, rt) = (quote!(crate::foreign::kernel), quote!(crate::__private));
        let (name, span, count) = (self.signature.ident.to_string(), Span::call_site(), self.operands.len());
        let (is_method, linearized) = (self.signature.receiver().is_some(), linearized_name(Some(&name)));
        let forward = if is_method { forward_method } else { forward_function };

        let types: Vec<_> = self.operands.iter().map(|(ty, _)| ty).collect();
        let records: Vec<_> = types.iter().map(|ty| quote!(#module::call::RecordOf<T, #kernel_ty, #ty>)).collect();
        let tangent = quote!(<#output as #module::operand::Outcome<T>>::Tangent);
        let call = quote!(#module::call::Call<T, #kernel_ty, #tangent, (#(#records,)*)>);
        let directed = quote!(#module::call::Directed<#call, (#(#module::call::KeptDot<T, #kernel_ty, #records>,)*)>);

        let dots: Vec<_> = (0..count).map(|index| format_ident!("dot_{index}")).collect();
        let directions = quote! {
            #(#dots: #rt::Direction<'_, <#types as #module::operand::Operand<T>>::Gradient>,)*
            _: ::core::marker::PhantomData<Pass>
        };
        let (run, dots) = (self.run(), quote!((#(#dots.0,)*)));
        let pushed = quote!(#run let tangent = call.tangent(#module::operand::Outcome::<T>::zeros(&result), #dots););
        let [first, second] =
            [count, 2 * count + 1].each(|count| (0..=count).map(|index| format_ident!("Mode{index}")));
        [
            (
                self.head(&forward(&name, span), first.collect(), None, &quote!((#output, #call, #rt::Pure))),
                quote!(#run (result, call, #rt::Pure)),
            ),
            (
                self.head(
                    &hidden_jvp(&linearized, is_method, span),
                    Vec::new(),
                    Some(&directions),
                    &quote!((#output, #tangent)),
                ),
                quote!(#pushed (result, tangent)),
            ),
            (
                self.head(
                    &forward(&linearized, span),
                    second.collect(),
                    Some(&directions),
                    &quote!(((#output, #tangent), #directed, #rt::Pure)),
                ),
                quote!(#pushed ((result, tangent), call.directed(#dots), #rt::Pure)),
            ),
        ]
    }

    /// A caller's turbofish leaves one `_` for the pass, and one for the memory and each mode.
    fn head(
        &self,
        name: &Ident,
        modes: Vec<Ident>,
        directions: Option<&TokenStream>,
        output: &TokenStream,
    ) -> TokenStream {
        let (mut generics, operand) = (self.signature.generics.clone(), quote!(crate::foreign::kernel::operand));
        generics.params.extend(directions.map(|_| -> syn::GenericParam { parse_quote!(Pass) }));
        generics.params.extend(modes.iter().map(|mode| -> syn::GenericParam { parse_quote!(#mode) }));
        let (result, bounds) = (self.output, &mut generics.make_where_clause().predicates);
        bounds.push(parse_quote!(#result: #operand::Outcome<T>));
        bounds.extend(
            self.operands.iter().map(|(ty, _)| -> syn::WherePredicate { parse_quote!(#ty: #operand::Operand<T>) }),
        );
        bounds.extend(self.consumes_receiver().then(|| -> syn::WherePredicate { parse_quote!(Self: Clone) }));

        let borrow = self.consumes_receiver().then(|| quote!(&));
        let receiver = self.signature.receiver().map(|receiver| quote!(#borrow #receiver,));
        let modes = (!modes.is_empty()).then(|| quote!(_: (#(#modes,)*),));
        let (params, (generics, _, bounds)) =
            (self.params.iter().map(|(name, ty)| quote!(#name: #ty)), generics.split_for_impl());
        quote!(fn #name #generics(#receiver #modes #(#params,)* #directions) -> #output #bounds)
    }

    /// A receiver is always borrowed, since the caller cannot know whether the method would have consumed it.
    fn consumes_receiver(&self) -> bool {
        self.signature.receiver().is_some_and(|receiver| !matches!(receiver.kind, syn::ReceiverKind::Reference(..)))
    }

    /// Statements that run the real method, and define its `result` and the `call`.
    fn run(&self) -> TokenStream {
        let Self { signature: syn::Signature { ident: name, .. }, output, kernel, kernel_ty, .. } = self;
        let callee = match self.signature.receiver().map(|receiver| receiver.self_token) {
            None => quote!(Self::#name),
            Some(this) if self.consumes_receiver() => quote!(Clone::clone(#this).#name),
            Some(this) => quote!(#this.#name),
        };
        // The rule's own tokens, which `macro_rules!` may have given a hygiene of their own.
        let (mut result, mut is_after) = (format_ident!("result"), false);
        each_ident(kernel.to_token_stream(), &mut |ident| {
            if ident == "result" {
                (result, is_after) = (ident.clone(), true);
            }
        });
        let (args, call) = (self.params.iter().map(|(name, _)| name), quote!(crate::foreign::kernel::call));
        let records = self.operands.iter().map(|(ty, value)| quote!(#call::record::<T, #kernel_ty, #ty>(#value)));
        let mut steps = [quote!(let kernel = #kernel;), quote!(let #result: #output = #callee(#(#args),*);)];
        if is_after {
            steps.reverse();
        }
        quote! {
            let records = (#(#records,)*);
            #(#steps)*
            let (call, result) = (#call::Call::new(kernel, records, Some(&#result)), #result);
        }
    }
}
