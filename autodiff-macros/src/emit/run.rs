//! Calling a function's forward half and then its pullback, which every public function of reverse mode comes down to.
//!
//! The code names each gradient `d_x_` and the seed `seed_`. It defines `value_` and `effects_`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use super::forward_half::Body;
use super::passing::Passes;
use super::recursion::Recursion;
use super::sibling::hygienic;
use super::types::{Api, argument, borrowed};
use crate::ir::{Inst, Op, Stmt, each_stmt};
use crate::syntax::signature::{Parameter, Passing};
use crate::syntax::types::bare;

pub struct Run<'a> {
    pub api: &'a Api<'a>,
    pub body: &'a Body<'a>,
}

/// Where the gradients come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gradients {
    /// They are the parameters of a [`vjp`](Run::declarations).
    Given,
    /// The same, or else [new](Run::fits_new) ones.
    GivenOrNew,
    /// They are variables that hold new zeros. Those of directions are optional, as the type `W_` says.
    New,
}

impl Run<'_> {
    /// The parameters of `vjp`, with `extra` after the receiver or else first.
    pub fn declarations(&self, extra: Option<TokenStream>) -> TokenStream {
        let (api, rt) = (self.api, &self.api.rt);
        let has_receiver = api.signature.params.first().is_some_and(|param| param.is_receiver);
        let (first, second) = if has_receiver { (None, extra) } else { (extra, None) };
        let declaration = |param: &Parameter| {
            let (declaration, extra) = (api.declaration(param), second.iter().filter(|_| param.is_receiver));
            quote!(#declaration #(, #extra)*)
        };
        let params = api.followed(&declaration, &|param| {
            let (gradient, ty) = (api.local("d_", param), api.borrowed_gradient(param));
            if param.is_direction { quote!(#gradient: #rt::Option<#ty>) } else { quote!(#gradient: #ty) }
        });
        let (first, seed) =
            (first.iter(), (!api.signature.returns_unit()).then(|| api.tangent(&api.signature.output)).into_iter());
        hygienic!(#(#first,)* #params #(seed_: #seed,)*)
    }

    /// Whether the function can leave its sums to the pullback. A trait's method may be overridden by one that cannot.
    pub fn is_fused(&self) -> bool {
        matches!(self.body, Body::Sweeps { sweeps, .. } if sweeps.is_fused) && !self.api.signature.owner.is_trait()
    }

    /// Whether it can then deliver its result, which only a float can be.
    pub fn delivers(&self) -> bool {
        self.is_fused() && matches!(self.body, Body::Sweeps { sweeps, .. } if sweeps.vars[sweeps.result].ty.is_float())
    }

    pub fn written(&self) -> impl Iterator<Item = &Parameter> {
        self.api.active().filter(|param| param.passing == Passing::Exclusive)
    }

    /// Whether the code needs a `bool` called `is_new_`. That says that the gradients are zeros and the seed is one, and
    /// that they are to be given the shapes that the forward sweep leaves.
    pub fn fits_new(&self) -> bool {
        self.written().next().is_some() || self.api.fallible_float().is_some()
    }

    /// The `Memory` of a function that is given no workspace, as a temporary: some of the stack, and then the heap.
    pub fn own_memory(&self, zeros: &TokenStream) -> TokenStream {
        let (rt, words) = (&self.api.rt, syn::Index::from(self.stack_bytes() / 16));
        quote!(#rt::stack_space::<#words>().arena().memory(#zeros))
    }

    /// Statements that define such an `arena_`.
    pub fn own_arena(&self) -> TokenStream {
        let (rt, words) = (&self.api.rt, syn::Index::from(self.stack_bytes() / 16));
        match words.index {
            0 => hygienic!(let arena_ = #rt::Arena::empty();),
            _ => hygienic!(let mut space_ = #rt::stack_space::<#words>(); let arena_ = space_.arena();),
        }
    }

    /// Space that is never written costs nothing but the probing of its pages.
    fn stack_bytes(&self) -> usize {
        let may_call = matches!(self.body, Body::Missing(_)) || self.body.recursion() == Recursion::Sure;
        let mut bytes = if may_call { 16 << 10 } else { 0 };
        let Body::Sweeps { sweeps, .. } = self.body else { return bytes };
        for sweep in [&sweeps.forward, &sweeps.reverse] {
            each_stmt(sweep, &mut |stmt| match stmt {
                Stmt::Loop(repeat) if repeat.steering.max_iters.is_some() => bytes = 64 << 10,
                Stmt::Inst(Inst { op: Op::Forward(..) | Op::NewTape { .. }, .. }) => bytes = bytes.max(16 << 10),
                _ => {}
            });
        }
        bytes
    }

    /// Panics if a gradient that must have its argument's shape from the start does not.
    pub fn early_checks(&self) -> TokenStream {
        let checked = self.api.active().filter(|param| !param.is_direction && !may_change_shape(param));
        checked.map(|param| self.check(param)).collect()
    }

    fn check(&self, param: &Parameter) -> TokenStream {
        let gradient = self.api.local("d_", param);
        let (what, value) = (format!("the gradient of `{}`", param.name), borrowed(param, &param.name));
        self.api.check_shape(&what, &param.referent, &value, &quote!(&*#gradient))
    }

    /// Whether [`Self::code`] can blame its caller.
    pub fn has_late_checks(&self) -> bool {
        self.written().any(may_change_shape) || !self.seed_check().is_empty()
    }

    fn seed_check(&self) -> TokenStream {
        let checked = Some(&self.api.signature.output).filter(|_| !self.api.signature.returns_unit());
        checked.iter().map(|ty| self.api.check_shape("the seed", ty, &hygienic!(&value_), &hygienic!(&seed_))).collect()
    }

    /// Both sweeps, on the function's own parameters.
    pub fn code(&self, memory: &TokenStream, gradients: Gradients) -> TokenStream {
        self.code_on(&Vec::from_iter(self.api.signature.params.iter().map(argument)), memory, gradients)
    }

    /// Both sweeps. The pullback undoes the writes to `&mut` arguments, so their final values are put back afterwards.
    pub fn code_on(&self, args: &[TokenStream], memory: &TokenStream, gradients: Gradients) -> TokenStream {
        let (api, rt) = (self.api, &self.api.rt);
        let modes = api.each(|param| if is_handed_again(param) { quote!(#rt::Again) } else { quote!(#rt::Once) });
        let forward = api.call_forward_half(&quote!((#memory, #modes)), args);
        let [mut checks, mut keep, mut put_back]: [TokenStream; 3] = Default::default();
        for param @ Parameter { name, .. } in self.written() {
            let (gradient, kept) = (api.local("d_", param), api.local("final_", param));
            checks.extend(match gradients {
                Gradients::Given => quote!(),
                Gradients::GivenOrNew => hygienic!(if is_new_ { #rt::Fits::refit(&*#name, #gradient); }),
                Gradients::New => quote!(#rt::Fits::refit(&*#name, &mut #gradient);),
            });
            checks.extend((may_change_shape(param) && gradients != Gradients::New).then(|| self.check(param)));
            if may_change_shape(param) {
                keep.extend(quote!(let #kept = #rt::Owned::<#rt::Active>::owned_copy(&*#name);));
                put_back.extend(quote!(#rt::Owned::<#rt::Active>::overwrite_with(#name, #kept);));
            } else {
                let complaint = format!(
                    "the final value of the slice `{name}` has to be kept during the reverse sweep, and there is no heap: \
                     take an array, call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
                );
                keep.extend(quote!(let #kept = #rt::tape!(#memory, #complaint, #rt::Unbounded).holding(#name);));
                put_back.extend(quote!(#kept.put_back(#name);));
            }
        }
        if gradients == Gradients::GivenOrNew && api.fallible_float().is_some() {
            checks.extend(hygienic!(let seed_ = if is_new_ { #rt::ones(&value_) } else { seed_ };));
        }
        checks.extend((gradients != Gradients::New).then(|| self.seed_check()));
        let slots = api.signature.params.iter().zip(args).map(|(param, arg)| self.slot(param, arg, gradients));
        let seed = if api.signature.returns_unit() { quote!(#rt::NoTangent) } else { hygienic!(seed_) };
        let opened = Passes::of(api, self.body).map(|_| quote!(.0));
        let reverse = hygienic!(pullback_ #opened(#(#slots,)* #seed); #put_back);
        // Only a workspace can run out.
        let reverse =
            if gradients == Gradients::GivenOrNew { quote!(if #memory.is_whole() { #reverse }) } else { reverse };
        hygienic!(let (value_, pullback_, effects_) = #forward; #checks #keep #reverse)
    }

    fn slot(&self, param: &Parameter, arg: &TokenStream, gradients: Gradients) -> TokenStream {
        let (rt, name) = (&self.api.rt, self.api.local("d_", param));
        if let Some(closure) = &param.closure {
            let (name, marker) = (&param.name, quote!(#rt::PhantomData));
            let again = if closure.may_change() { quote!(#rt::None) } else { quote!(#rt::Some(&#name)) };
            return quote!(((#marker, #again), #rt::None));
        }
        let gradient = match (gradients, param.is_direction) {
            _ if !param.is_active => quote!(()),
            (Gradients::New, true) => quote!(W_::gradient(&mut #name)),
            (Gradients::New, false) => quote!(#rt::Some(&mut #name)),
            (_, true) => name.into_token_stream(),
            (_, false) => quote!(#rt::Some(#name)),
        };
        match param.passing {
            Passing::Value if param.is_active => quote!((#rt::Unread, #gradient)),
            Passing::Value => quote!((#rt::Unread, #rt::NotInWrt)),
            Passing::Shared => quote!(#rt::slot(#arg, #gradient)),
            Passing::Exclusive if param.is_active => quote!(#rt::slot(&mut *#arg, #gradient)),
            Passing::Exclusive => quote!(#rt::slot((), #gradient)),
        }
    }
}

/// The gradient of a `&mut` argument has the shape of its final value, which only a slice is sure to keep.
fn may_change_shape(param: &Parameter) -> bool {
    param.passing == Passing::Exclusive && !matches!(bare(&param.referent), Type::Slice(_))
}

fn is_handed_again(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Exclusive && param.is_active && param.can_be_held())
}
