//! The hidden function that gives a function of floats, and its slopes, on vectors; and calls of it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::expr::Expr;
use super::stmt::Emitter;
use super::types::Api;
use crate::ir::*;
use crate::simd::VectorForm;
use crate::simd::specialize::with_vector_form;
use crate::syntax::likely_float::LikelyFloat;

/// The item that names the float type of an alias's size, if one of the variables has that type.
pub fn float_by_size(Api { signature, rt, .. }: &Api<'_>, vars: &Vars) -> Option<TokenStream> {
    let name = Ident::new(LikelyFloat::BY_SIZE, Span::call_site());
    vars.iter().find(|var| vars[*var].ty.float_kind().and_then(FloatKind::name) == Some(LikelyFloat::BY_SIZE))?;
    let alias = LikelyFloat::of(signature).alias?;
    Some(quote!(type #name = <#rt::IsSingle<{ ::core::mem::size_of::<#alias>() == 4 }> as #rt::Precision>::Float;))
}

/// `form` is that of `function`.
pub fn vector_form(api: &Api<'_>, function: &Function, form: &VectorForm) -> TokenStream {
    let (VectorForm { vars, kind, test, code }, Api { signature, alias: rt, .. }) = (form, api);
    let mut emitter = Emitter::new(vars, rt.clone());
    let float = emitter.type_name(&Ty::Float(kind.clone()));
    let is_generic = matches!(kind, FloatKind::Generic(name) if name != LikelyFloat::BY_SIZE);
    let asked = if is_generic { float.clone() } else { quote!(__T) };

    let spellings = signature.params.iter().map(|param| &param.ty).chain([&signature.output]);
    let aliases = spellings.filter(|ty| !signature.types.read(ty).is_float());
    let tests = aliases.map(|alias| quote!(#rt::downcast::<#float, _>(::core::marker::PhantomData::<#alias>).get()));
    let tests = tests.chain(test.iter().map(|test| emitter.inst(test).tokens)).chain(callee_tests(api, function, rt));
    let tests: Vec<_> = tests.collect();

    let inputs: Vec<_> = code.inputs.iter().map(|input| emitter.name(*input)).collect();
    let (body, output) = (emitter.sweep(&code.body, [code.output]), emitter.name(code.output));
    let (items, by_size, arity) = (&function.items, float_by_size(api, vars), syn::Index::from(inputs.len()));
    let lanes = emitter.names.fresh_ident("lanes");
    quote! {
        #[doc(hidden)]
        #[inline(always)]
        pub fn __lanes<#asked: #rt::Real, const __N: usize>(#lanes: [#rt::Lanes<#asked>; __N]) -> #rt::Sloped<#asked, __N> {
            use #rt::prelude::*;
            #items #by_size
            #(if !(#tests) { return #rt::None; })*
            let [#(#inputs),*] = #rt::same_as::<_, [#rt::Lanes<#float>; #arity]>(#lanes)?;
            #body
            #rt::same_as(#output)
        }
    }
}

/// Tests that each function which this one calls is the owner of the vector form that stands in for it, as the forward
/// half would if it ran. Only a call as written lets rustc infer a callee's generic arguments, so the body is repeated
/// in a closure that never runs. That needs the function's own bounds, which either float type may meet.
fn callee_tests(api: &Api<'_>, function: &Function, rt: &Ident) -> Option<TokenStream> {
    let (mut emitter, mut body, mut has_calls) =
        (Emitter::new(&function.vars, rt.clone()), function.body.clone(), false);
    let tests = emitter.after_callee_tests(|emitter| {
        each_inst_mut(&mut body, &mut |inst| {
            let Op::Call(Callee::Free { path, .. }) = &inst.op else { return };
            emitter.span = inst.span;
            let callee = emitter.owner_of(&quote!(__callee), &quote!(#path));
            let args = (0..inst.args.len()).map(|index| format_ident!("{}", Placeholder::Arg(index).name()));
            let path = for_import(path);
            let call = quote!({ use #rt::Plain1 as __callee; { use #path as __callee; (#callee)(#(#args),*) } });
            (inst.op, has_calls) = (Op::Pure(Code::new(call)), true);
        });
        TokenStream::new()
    });
    let params: Vec<_> = has_calls.then(|| function.params.iter().map(|param| emitter.name(param.var)).collect())?;
    let (types, output) = (api.signature.params.iter().map(|param| &param.ty), &api.signature.output);
    let (body, generics) = (emitter.block_with_value(&body, &function.result), api.generics());
    let float = generics.type_params().next().map_or(format_ident!("f64"), |param| param.ident.clone());
    let (impl_generics, _, where_clause) = generics.split_for_impl();
    Some(quote!({
        use #rt::WithoutLanes as _;
        struct __Callees<T>(T);
        impl #impl_generics __Callees<#float> #where_clause {
            #[inline(always)]
            fn __test() -> bool { #tests let _ = |#(mut #params: #types),*| -> #output #body; true }
        }
        __Callees::<f64>::__test() || __Callees::<f32>::__test()
    }))
}

impl Emitter<'_> {
    /// Scalars go through the vector form too, so that a value has the same bits in every loop that computes it.
    pub(super) fn elementwise(&mut self, path: &Code, Inst { args, results, .. }: &Inst) -> Expr {
        let (rt, lane) = (self.rt(), (!self.is_vector(&args[0])).then(|| quote!(.lane(0))));
        let splat = lane.as_ref().map(|_| quote!(#rt::Lanes::splat));
        let vectors: Vec<_> = args.iter().map(|arg| self.arg(arg).tokens).map(|arg| quote!(#splat(#arg))).collect();
        let float = self.vars.place_ty(&Place::from(results[0]).field(0));
        let (both, positions) = (Ident::new("sloped_", Span::mixed_site()), 0..args.len());
        let code = with_vector_form(path, &self.type_name(&float), args.len(), |form| {
            quote! {
                let #both = #rt::saved(#form([#(#vectors),*]));
                (#both.0 #lane, #(#both.1[#positions] #lane),*)
            }
        });
        Expr::loose(self.fill(code, &[]))
    }
}
