//! `jacobian`, `value_and_jacobian`, `jacobian_into` and `hessian`: whole matrices, from many passes.
//!
//! Each pass gets its own copies of the arguments that it consumes or changes. The runtime's drivers have the rest.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::Type;

use super::{jvp, second};
use crate::emit::sibling::{Sibling, hygienic, in_groups};
use crate::emit::types::{Api, borrowed};
use crate::ir::{FloatKind, Ty};
use crate::syntax::signature::{Parameter, Passing};

/// Whether there is a matrix, and the arguments can be passed again for it.
fn has_matrix(api: &Api<'_>) -> bool {
    let outlives_call = |param: &Parameter| match &param.ty {
        Type::Reference(syn::TypeReference { lifetime: Some(lifetime), mutability: Some(_), .. }) => {
            api.signature.generics.lifetimes().all(|own| own.lifetime != *lifetime)
        }
        _ => false,
    };
    api.active().next().is_some() && !api.signature.params.iter().any(outlives_call)
}

/// The Jacobian's functions, for the modes that there are.
pub(super) fn jacobians(api: &Api<'_>, has_reverse: bool, has_forward: bool) -> TokenStream {
    let (rt, signature, output) = (&api.rt, api.signature, &api.signature.output);
    if !has_matrix(api) {
        return TokenStream::new();
    }
    let is_plain_float = matches!(signature.types.read(output), Ty::Float(FloatKind::F32 | FloatKind::F64));
    if has_reverse && is_plain_float && signature.params.iter().all(|param| param.passing != Passing::Exclusive) {
        return one_row(api);
    }
    let (result, gradient, finals) =
        (api.tangent(output), api.grouped_gradients(), written(api, &|param| api.tangent(&param.referent)));
    let outputs = quote!((#result, #finals));
    let [definition, by_columns] = if has_forward { by_columns(api, &outputs) } else { Default::default() };
    let passes = match (has_reverse.then(|| by_rows(api)), has_forward) {
        (Some(by_rows), true) => hygienic! {
            if const { #rt::may_go_forward::<#outputs, #gradient>() } && #rt::goes_forward(&matrix_, &outputs_, &zero_) {
                #by_columns
            } else {
                #by_rows
            }
        },
        (by_rows, _) => by_rows.unwrap_or(by_columns),
    };
    let (params, opening) = (api.each(|param| api.declaration(param)), opening(api));
    let finals = written(api, &|Parameter { name, .. }| quote!(#rt::zeros(&*#name)));
    let shared = api.private("matrix").generic(quote!(M_: #rt::Matrix<#outputs, #gradient>)).define(
        &hygienic!(#params start_: impl #rt::FnOnce(&#outputs, &#gradient) -> M_),
        &quote!((#output, M_)),
        hygienic! {
            #opening
            let outputs_ = (#rt::zeros(&value_), #finals);
            let mut matrix_ = start_(&outputs_, &zero_);
            #passes
            (value_, matrix_)
        },
    );
    let (args, empty, row) = (
        api.each(|param| param.name.clone()),
        empty_rows(api, &result, &hygienic!(&outputs_.0), &hygienic!(zero_)),
        api.gradients(),
    );
    let call = |start: TokenStream| api.call_private("matrix", quote!(_), &hygienic!(#args |outputs_, zero_| #start));
    let (nested, flat) = (call(empty), call(hygienic!(#rt::blocks(outputs_, buffers_))));
    let both = hygienic!(let (value_, matrix_) = #nested; (value_, matrix_.0));
    let nested = (!signature.returns_unit())
        .then(|| in_shape(api, &quote!(#rt::Rows<#result, #row>), quote!(#nested.1.0), both));
    let flat = into_buffers(api, &quote!(#flat.0));
    quote!(#definition #shared #nested #flat)
}

/// The Jacobian of a float is its gradient.
fn one_row(api: &Api<'_>) -> TokenStream {
    let (rt, args) = (&api.rt, api.each(|param| param.name.clone()));
    let (alone, both) = (api.call_public("grad", &args), api.call_public("value_and_grad", &args));
    let (flat, grouped) = (api.gathered_locals("part_"), api.grouped_locals("part_"));
    let row =
        if api.is_grouped() { hygienic!({ let (value_, #flat) = #both; (value_, #grouped) }) } else { both.clone() };
    [in_shape(api, &api.gradients(), alone, both), into_buffers(api, &hygienic!(#rt::one_row(buffers_, #row)))]
        .into_iter()
        .collect()
}

/// `jacobian` and `value_and_jacobian`, with these bodies.
fn in_shape(api: &Api<'_>, ty: &TokenStream, alone: TokenStream, both: TokenStream) -> TokenStream {
    let (params, output) = (api.each(|param| api.declaration(param)), &api.signature.output);
    let doc = "The result of `{}`, with each float replaced by its gradient.";
    let alone = api.public("jacobian", doc).must_use().define(&params, ty, alone);
    let doc = format!("The value of `{{}}`, and [`Self::{}`].", api.sibling("jacobian"));
    let both = api.public("value_and_jacobian", &doc).must_use().define(&params, &quote!((#output, #ty)), both);
    quote!(#alone #both)
}

/// `jacobian_into`, where `fill` is given the `buffers_`.
fn into_buffers(api: &Api<'_>, fill: &TokenStream) -> TokenStream {
    let (rt, buffer) = (&api.rt, |param: &Parameter| api.local("d_", param));
    let params = api.followed(&|param| api.declaration(param), &|param| {
        [buffer(param).into_token_stream(), quote!(: &mut [E_])].into_iter().collect()
    });
    let blocks = api.active().map(|param| {
        let (name, value, entries) = (param.name.to_string(), borrowed(param, &param.name), buffer(param));
        quote!(#rt::block(#name, #value, #entries))
    });
    let doc = "Runs `{}`, and fills the buffer that follows each active parameter with the derivatives by it, row after row. \
               The rows are the floats of the result, and then those of the `&mut` parameters. An empty buffer is skipped.\n\n\
               # Panics\n\nWhere the function does, and if a buffer has the wrong length.";
    let function = api.public("jacobian_into", doc).generic(quote!(E_: #rt::Real));
    function.define(&params, &api.signature.output, hygienic!(let buffers_ = [#(#blocks),*]; #fill))
}

/// Each column is one product with the Hessian.
pub(super) fn hessian(api: &Api<'_>) -> TokenStream {
    if !has_matrix(api) {
        return TokenStream::new();
    }
    let (rt, ty, row) = (&api.rt, api.grouped_gradients(), api.gradients());
    let args = api.followed(&|param| again(api, param), &|param| jvp::passed(param, &api.local("dot_", param)));
    let sweep = second::call(api, &quote!(P_), "Product", &args, &quote!(#rt::on_tangent()));
    let (outputs, push) = (quote!((#ty, #rt::NoTangent)), quote!((#sweep.product, #rt::NoTangent)));
    let [definition, columns] = columns(api, api.private("products").of_float(), "products", &outputs, &push);
    let output = api.gathered(&|param| {
        let tangent = api.tangent(&param.referent);
        quote!(#rt::Rows<#tangent, #row>)
    });
    let (opening, rows) = (opening(api), api.flattened(hygienic!(matrix_.0)));
    let empty = empty_rows(api, &ty, &hygienic!(&zero_), &hygienic!(&zero_));
    let body = hygienic!(#opening let mut matrix_ = #empty; #columns #rows);
    let function = api.public("hessian", "The Jacobian of the gradient of `{}`.").must_use().of_float();
    [definition, function.define(&api.each(|param| api.declaration(param)), &output, body)].into_iter().collect()
}

/// A matrix of zeros for a `result` of the type `ty`, where `zero` is the grouped gradient. Both are references.
fn empty_rows(api: &Api<'_>, ty: &TokenStream, result: &TokenStream, zero: &TokenStream) -> TokenStream {
    let rt = &api.rt;
    if !api.is_grouped() {
        return quote!(#rt::nested(#result, #zero));
    }
    let (spare, flat, grouped) =
        (quote!(::core::clone::Clone::clone(#zero)), api.gathered_locals("flat_"), api.grouped_locals("part_"));
    let [flats, parts] = ["flat_", "part_"].map(|prefix| api.active().map(move |param| api.local(prefix, param)));
    let (row, row_ty) = (api.flattened(spare.clone()), api.gradients());
    quote! {
        #rt::Nested::<#ty, #row_ty, _>(
            #rt::Grid::rows(#result, &#row),
            #rt::Regrouped::<#row_ty, _>(#spare, |#flat, #grouped| { #(#rt::swap(#flats, #parts);)* }),
        )
    }
}

/// What `part` gives for each active `&mut` parameter, as a tuple that is a tangent.
fn written(api: &Api<'_>, part: &dyn Fn(&Parameter) -> TokenStream) -> TokenStream {
    let (rt, parts) =
        (&api.rt, Vec::from_iter(api.active().filter(|param| param.passing == Passing::Exclusive).map(part)));
    if parts.is_empty() { quote!(#rt::NoTangent) } else { in_groups(parts) }
}

fn written_tangents(api: &Api<'_>) -> TokenStream {
    written(api, &|param| api.local("dot_", param).into_token_stream())
}

fn is_passed_again(api: &Api<'_>, param: &Parameter) -> bool {
    param.passing == Passing::Shared || api.is_copy(param)
}

/// The argument if that can be passed again, and otherwise a reference to it as it was passed.
fn original(api: &Api<'_>, param: &Parameter) -> Ident {
    if is_passed_again(api, param) && !param.is_receiver { param.name.clone() } else { api.local("original_", param) }
}

/// The argument for one more pass.
fn again(api: &Api<'_>, param: &Parameter) -> TokenStream {
    let (rt, kind, original, referent) = (&api.rt, api.kind(param), original(api, param), &param.referent);
    match param.passing {
        _ if is_passed_again(api, param) => quote!(#original),
        Passing::Exclusive => quote! {
            ::core::borrow::BorrowMut::<#referent>::borrow_mut(&mut #rt::repeated_target::<#kind, _>(#original).get())
        },
        _ => quote!(#rt::repeated::<#kind, _>(#original).get()),
    }
}

/// The import that [`again`] needs, if any.
fn imports(api: &Api<'_>) -> Option<TokenStream> {
    api.signature.params.iter().any(|param| !is_passed_again(api, param)).then(|| api.imports())
}

/// Names the originals and the `zero_` gradient, and then gets the `value_` of the function itself on the real arguments.
fn opening(api: &Api<'_>) -> TokenStream {
    let (rt, plain, imports) = (&api.rt, api.plain(), imports(api));
    let originals = api.signature.params.iter().map(|param @ Parameter { name, referent, .. }| {
        let (original, kind) = (original(api, param), api.kind(param));
        match param.passing {
            _ if is_passed_again(api, param) => param.is_receiver.then(|| quote!(let #original = #name;)),
            Passing::Exclusive => Some(quote! {
                let #original = #rt::repeated_target::<#kind, _>(&*#name).get();
                let #original = ::core::borrow::Borrow::<#referent>::borrow(&#original);
            }),
            _ => Some(quote!(let #original = &#name;)),
        }
    });
    let zeros = api.grouped(&|param| {
        let value = borrowed(param, &param.name);
        quote!(#rt::zeros(#value))
    });
    let args = api.each(
        |param @ Parameter { name, .. }| {
            if param.passing == Passing::Exclusive { quote!(&mut *#name) } else { again(api, param) }
        },
    );
    hygienic!(#imports #(#originals)* let zero_ = #zeros; let value_ = #plain(#args);)
}

/// A function that sets columns to what `push` gives for the seed in the tangents `dot_x_`, and a call of it.
fn columns(
    api: &Api<'_>,
    function: Sibling<'_>,
    suffix: &str,
    outputs: &TokenStream,
    push: &TokenStream,
) -> [TokenStream; 2] {
    let (rt, gradient, imports, originals) =
        (&api.rt, api.grouped_gradients(), imports(api), api.each(|param| original(api, param)));
    let params = api.each(|param @ Parameter { ty, referent, .. }| match original(api, param) {
        original if is_passed_again(api, param) => quote!(#original: #ty),
        original => quote!(#original: &(#referent)),
    });
    let seeds = api.grouped(&|param| [quote!(mut), api.local("dot_", param).into_token_stream()].into_iter().collect());
    let next = api.call_private(suffix, quote!(P_::Next), &hygienic!(#originals zero_, matrix_));
    let first = api.call_private(suffix, quote!(#rt::Nth<0>), &hygienic!(#originals &zero_, &mut matrix_));
    let definition = function.generic(quote!(P_: #rt::Pass)).define(
        &hygienic!(#params zero_: &#gradient, matrix_: &mut impl #rt::Matrix<#outputs, #gradient>),
        &quote!(),
        hygienic! {
            #imports
            #rt::columns::<P_, _, _>(matrix_, zero_, |#seeds| #push);
            if const { #rt::has_next::<P_, #gradient>() } { #next; }
        },
    );
    [definition, quote!(#first;)]
}

fn by_columns(api: &Api<'_>, outputs: &TokenStream) -> [TokenStream; 2] {
    let call = api.call_linearized(&quote!(P_), &|param| {
        let (rt, tangent, mutability) =
            (&api.rt, api.local("dot_", param), (param.passing == Passing::Exclusive).then(|| quote!(mut)));
        [again(api, param), quote!(#rt::feed(&#mutability #tangent))]
    });
    let finals = written_tangents(api);
    columns(api, api.private("columns"), "columns", outputs, &hygienic!({ let result_ = #call.1; (result_, #finals) }))
}

/// The gradient of a `&mut` argument starts as its part of the seed.
fn by_rows(api: &Api<'_>) -> TokenStream {
    let args = api.followed(&|param| again(api, param), &|param| api.local("d_", param).into_token_stream());
    let seed = (!api.signature.returns_unit()).then(|| hygienic!(seed_));
    let [sums, seeds] = ["d_", "dot_"].map(|prefix| {
        api.active().filter(|param| param.passing == Passing::Exclusive).map(move |param| api.local(prefix, param))
    });
    let (rt, finals, gradients, vjp) =
        (&api.rt, written_tangents(api), api.grouped_locals("d_"), api.call_public("vjp", &quote!(#args #seed)));
    hygienic! {
        #rt::rows(&mut matrix_, &outputs_, &zero_, |(seed_, #finals), #gradients| {
            #(*#sums = #seeds;)*
            #vjp;
        });
    }
}
