//! What every generated function has: its attributes and head, and lists with an item for each parameter.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, parse_quote};

use super::types::{Api, generic_names};
use crate::syntax::signature::{OwnerKind, Parameter, Passing};

/// `quote!`, for code whose variables no name of the user's can meet. Each ends in `_`, like any of the macro's own.
macro_rules! hygienic {
    ($($code:tt)*) => { quote::quote_spanned!(proc_macro2::Span::mixed_site()=> $($code)*) };
}

pub(crate) use hygienic;

/// A tuple is a tangent up to this length.
pub const MAX_TUPLE: usize = 12;

/// Generated code is not the user's to fix.
pub fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(unused, nonstandard_style, irrefutable_let_patterns, unreachable_pub, private_bounds, private_interfaces)]
        #[allow(unconditional_panic, arithmetic_overflow, unused_qualifications, rust_2018_idioms, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
    }
}

/// A generated function. It is `#[inline]`, so that an unused one is never compiled.
pub struct Sibling<'a> {
    api: &'a Api<'a>,
    name: Ident,
    generics: Generics,
    attributes: TokenStream,
    is_always_inlined: bool,
    is_visible: bool,
}

impl Api<'_> {
    /// A function that users call. In `doc`, `{}` stands for the name of the function that is differentiated.
    pub fn public(&self, suffix: &str, doc: &str) -> Sibling<'_> {
        let doc = doc.replace("{}", &self.signature.name.to_string());
        Sibling { attributes: quote!(#[doc = #doc]), ..self.hidden(self.sibling(suffix)) }
    }

    /// A function that other generated code calls.
    pub fn hidden(&self, name: Ident) -> Sibling<'_> {
        let (generics, attributes) = (self.generics(), quote!(#[doc(hidden)]));
        Sibling { api: self, name, generics, attributes, is_always_inlined: false, is_visible: true }
    }

    /// A function that only its siblings call, by [`Self::call_private`].
    pub fn private(&self, suffix: &str) -> Sibling<'_> {
        let hidden = self.hidden(self.hidden_sibling(suffix));
        if self.signature.owner.is_trait() {
            return hidden;
        }
        Sibling { attributes: TokenStream::new(), is_visible: false, ..hidden }
    }

    /// The path to a sibling, with the function's own generic arguments and then `more`.
    pub fn path_to(&self, name: &Ident, more: TokenStream) -> TokenStream {
        let own = generic_names(&self.signature.generics);
        quote!(Self::#name::<#(#own,)* #more>)
    }

    pub fn call_private(&self, suffix: &str, generics: TokenStream, args: &TokenStream) -> TokenStream {
        let path = self.path_to(&self.hidden_sibling(suffix), generics);
        quote!(#path(#args))
    }

    pub fn call_public(&self, suffix: &str, args: &TokenStream) -> TokenStream {
        let path = self.path_to(&self.sibling(suffix), TokenStream::new());
        quote!(#path(#args))
    }

    /// The variable for something that belongs to a parameter, such as `d_x_`.
    pub fn local(&self, prefix: &str, param: &Parameter) -> Ident {
        let stem = |param: &Parameter| param.name.to_string().trim_start_matches("r#").trim_end_matches('_').to_owned();
        let twins =
            self.signature.params[..self.position(param)].iter().filter(|other| stem(other) == stem(param)).count();
        Ident::new(&format!("{prefix}{}_{}", stem(param), "_".repeat(twins)), Span::mixed_site())
    }

    /// What `part` gives for each parameter, each with its comma.
    pub fn each<T: ToTokens>(&self, part: impl Fn(&Parameter) -> T) -> TokenStream {
        let parts = self.signature.params.iter().map(part);
        quote!(#(#parts,)*)
    }

    /// The same, where an active parameter is followed by its gradient, its tangent or its buffer.
    pub fn followed(
        &self,
        part: &dyn Fn(&Parameter) -> TokenStream,
        follower: &dyn Fn(&Parameter) -> TokenStream,
    ) -> TokenStream {
        self.each(|param| {
            let (part, follower) = (part(param), param.is_active.then(|| follower(param)).into_iter());
            quote!(#part #(, #follower)*)
        })
    }

    /// What `part` gives for the one active parameter, or else a tuple of that for each.
    pub fn gathered(&self, part: &dyn Fn(&Parameter) -> TokenStream) -> TokenStream {
        match &self.active().map(part).collect::<Vec<_>>()[..] {
            [only] => only.clone(),
            parts => quote!((#(#parts),*)),
        }
    }

    /// Whether a gradient has more parts than a tangent's tuple may. Inside, it is then tuples of tuples.
    pub fn is_grouped(&self) -> bool {
        self.active().count() > MAX_TUPLE
    }

    /// Like [`gathered`](Self::gathered), but always a tangent.
    pub fn grouped(&self, part: &dyn Fn(&Parameter) -> TokenStream) -> TokenStream {
        if self.is_grouped() { in_groups(self.active().map(part).collect()) } else { self.gathered(part) }
    }

    /// The [variables](Self::local) with this prefix, [grouped](Self::grouped).
    pub fn grouped_locals(&self, prefix: &str) -> TokenStream {
        self.grouped(&|param| self.local(prefix, param).into_token_stream())
    }

    pub fn gathered_locals(&self, prefix: &str) -> TokenStream {
        self.gathered(&|param| self.local(prefix, param).into_token_stream())
    }

    /// A grouped gradient, as users get it.
    pub fn flattened(&self, gradient: TokenStream) -> TokenStream {
        let (grouped, flat) = (self.grouped_locals("part_"), self.gathered_locals("part_"));
        if self.is_grouped() { quote!({ let #grouped = #gradient; #flat }) } else { gradient }
    }
}

/// A tuple of the parts, or of groups of them.
pub fn in_groups(parts: Vec<TokenStream>) -> TokenStream {
    if parts.len() <= MAX_TUPLE {
        return quote!((#(#parts,)*));
    }
    in_groups(parts.chunks(MAX_TUPLE).map(|group| quote!((#(#group,)*))).collect())
}

impl Sibling<'_> {
    pub fn always_inlined(self) -> Self {
        Self { is_always_inlined: true, ..self }
    }

    /// For a function that runs the body once, and so is inlined wherever the user's is.
    pub fn inlined_alike(self) -> Self {
        Self { is_always_inlined: self.api.signature.is_always_inlined, ..self }
    }

    pub fn must_use(mut self) -> Self {
        self.attributes.extend(quote!(#[must_use]));
        self
    }

    /// Has a failed check blame the caller, unless there are no `checks`.
    pub fn checking(mut self, checks: bool) -> Self {
        self.attributes.extend(checks.then(|| quote!(#[track_caller])));
        self
    }

    pub fn generic(mut self, params: TokenStream) -> Self {
        let more: Generics = parse_quote!(<#params>);
        self.generics.params.extend(more.params);
        self
    }

    pub fn with_generics(self, generics: Generics) -> Self {
        Self { generics, ..self }
    }

    /// For a function that needs a float result.
    pub fn of_float(self) -> Self {
        Self { generics: self.api.float_result_generics(), ..self }
    }

    pub fn define(self, params: &TokenStream, output: &dyn ToTokens, body: TokenStream) -> TokenStream {
        let inline = if self.is_always_inlined { quote!(#[inline(always)]) } else { quote!(#[inline]) };
        let head = self.head(params, output, inline);
        quote!(#head { #body })
    }

    /// An `output` with no tokens is left out.
    fn head(self, params: &TokenStream, output: &dyn ToTokens, inline: TokenStream) -> TokenStream {
        let (Self { api, name, attributes, .. }, (generics, _, bounds)) = (&self, self.generics.split_for_impl());
        // The other kinds of owner are in a block that has these.
        let allow = api.signature.owner.is_trait().then(allowed_lints);
        let visibility = self.is_visible.then_some(&api.visibility);
        let arrow = (!output.to_token_stream().is_empty()).then(|| quote!(->));
        quote!(#attributes #inline #allow #visibility fn #name #generics(#params) #arrow #output #bounds)
    }
}

/// A function that differentiated callers use. A method has two: one for a method call, and one for a call by path.
pub struct Entry {
    pub by_path: Ident,
    pub by_method: Ident,
    pub generics: Generics,
    /// The pattern and type of the modes, which come first but for a receiver, or a free function itself.
    pub modes: Option<[TokenStream; 2]>,
    /// What the body calls each parameter.
    pub values: Vec<Ident>,
    /// The types that it returns beside the result.
    pub beside: Option<TokenStream>,
    /// `None` for a declaration.
    pub body: Option<TokenStream>,
}

impl Entry {
    pub fn define(self, api: &Api<'_>) -> TokenStream {
        let (Self { by_path, by_method, generics, modes, values, beside, body }, signature) = (self, api.signature);
        let (rt, precondition, (pattern, modes_ty)) = (&api.rt, &signature.precondition, modes.map(Into::into).unzip());
        let with_beside = |value: syn::Type| beside.as_ref().map_or(quote!(#value), |beside| quote!((#value, #beside)));
        let receiver = signature.params.first().filter(|param| param.is_receiver);
        // A receiver is always borrowed, since the caller cannot know whether the method would have consumed it.
        let (first, rebind, lent) = match (receiver, values.first()) {
            (Some(Parameter { name, passing: Passing::Value, .. }), this) => {
                (quote!(&#name,), quote!(let #this = #rt::duplicate(#name).get();), quote!(&#this))
            }
            (Some(param @ Parameter { name, .. }), this) => {
                let declaration = api.declaration(param);
                (quote!(#declaration,), quote!(let #this = #name;), quote!(#this))
            }
            (None, _) => {
                let plain = api.is_free().then(|| api.witness_type()).into_iter();
                (quote!(#(_: #plain,)*), quote!(), quote!())
            }
        };
        let skipped = usize::from(receiver.is_some());
        let (rest, types) =
            (&values[skipped..], signature.params[skipped..].iter().map(|param| api.passed_type(param)));
        let pattern = pattern.map(|pattern| if body.is_some() { pattern } else { quote!(_) }).into_iter();
        let (name, modes_ty) = (if receiver.is_some() { &by_method } else { &by_path }, Vec::from_iter(modes_ty));
        let params = quote!(#first #(#pattern: #modes_ty,)* #(#rest: #types),*);
        let own = api.hidden(name.clone()).with_generics(generics.clone());
        let (output, lenses) = (with_beside(api.hidden_result(&signature.output, &generics)), api.lens_makers());
        let opened = signature.params.iter().zip(&values).filter_map(|(param, name)| api.open_optional(param, name));
        let mut functions = match (body, api.imports()) {
            (Some(body), imports) => own.inlined_alike().define(
                &params,
                &output,
                quote!(#imports #precondition #rebind #lenses #(#opened)* #body),
            ),
            (None, _) => own.head(&params, &output, quote!()).into_iter().chain(quote!(;)).collect(),
        };
        if receiver.is_some() && signature.owner.kind != OwnerKind::TraitImpl {
            let (names, (generics, types, output)) = (generic_names(&generics), api.without_self(&generics));
            let modes = Vec::from_iter(modes_ty.iter().map(|_| hygienic!(modes_)));
            let output = with_beside(api.hidden_result(&output, &generics));
            functions.extend(signature.owner.unmarked_trait().map(|_| {
                let advice = quote!(#rt::MarkTheTraitOrCallThisAsAMethod);
                quote!(#[doc(hidden)] pub const #by_path: #advice = #advice;)
            }));
            functions.extend(api.hidden(api.by_path(by_path)).with_generics(generics).inlined_alike().define(
                &quote!(#(#modes: #modes_ty,)* #(#values: #types),*),
                &output,
                quote!(Self::#by_method::<#(#names),*>(#lent, #(#modes,)* #(#rest),*)),
            ));
        }
        functions
    }
}
