//! Calling a function's forward half and then its pullback. The public functions share one copy, which rustc checks once.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Type, parse_quote};

use super::forward_fn::Body;
use super::recursion::Recursion;
use super::types::{Api, argument, borrowed};
use crate::abi::forward_function;
use crate::ir::{Inst, Op, Stmt, each_stmt};
use crate::lean::Each;
use crate::syntax::signature::{OwnerKind, Parameter, Passing};
use crate::syntax::types::bare;

pub struct BothSweeps<'a> {
    pub api: &'a Api<'a>,
    body: &'a Body<'a>,
    /// For each parameter, active or not.
    pub gradients: Vec<Ident>,
    pub seed: Ident,
    pub value: Ident,
    pub memory: Ident,
    pub workspace: Ident,
    pullback: Ident,
    effects: Ident,
}

/// What the function that runs both sweeps gives back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gives {
    Nothing,
    Value,
    ValueAndEffects,
}

impl<'a> BothSweeps<'a> {
    pub fn new(api: &'a Api<'a>, body: &'a Body<'a>) -> Self {
        let mut names = api.names_taken();
        let gradient =
            |param: &Parameter| names.fresh_ident(&format!("d_{}", param.name.to_string().trim_start_matches("r#")));
        let gradients = api.signature.params.iter().map(gradient).collect();
        let [seed, value, pullback, effects, memory, workspace] =
            ["seed", "value", "pullback", "effects", "memory", "workspace"].each(|name| names.fresh_ident(name));
        Self { api, body, gradients, seed, value, memory, workspace, pullback, effects }
    }

    pub fn params(&self) -> impl Iterator<Item = (&Parameter, &Ident)> {
        self.api.signature.params.iter().zip(&self.gradients)
    }

    pub fn active(&self) -> Vec<(&Parameter, &Ident)> {
        self.params().filter(|(param, _)| param.is_active).collect()
    }

    /// The parameters of `vjp`, with `extra` after the receiver or else first.
    pub fn declarations(&self, extra: Option<TokenStream>) -> TokenStream {
        let (api, rt, seed, mut extra) = (self.api, &self.api.rt, &self.seed, extra);
        let mut declared = TokenStream::new();
        for (param, gradient) in self.params() {
            let declaration = api.declaration(param);
            let parts =
                if param.is_receiver { [Some(declaration), extra.take()] } else { [extra.take(), Some(declaration)] };
            let parts = parts.iter().flatten();
            declared.extend(quote!(#(#parts,)*));
            if param.is_active {
                let ty = api.gradient(param);
                let ty = if param.is_direction { quote!(#rt::Option<&mut #ty>) } else { quote!(&mut #ty) };
                declared.extend(quote!(#gradient: #ty,));
            }
        }
        let (extra, seed_ty) = (extra.iter(), api.tangent(&api.signature.output));
        let seed = (!api.signature.returns_unit()).then(|| quote!(#seed: #seed_ty,));
        quote!(#declared #(#extra,)* #seed)
    }

    /// The `Memory` of a function that is given no workspace: some of the stack, and then the heap.
    pub fn own_memory(&self, guard: &TokenStream) -> TokenStream {
        let (rt, words) = (&self.api.rt, stack_bytes(self.body) / 16);
        quote!(#rt::stack_space::<#words>().arena().memory(#guard))
    }

    /// Panics if a gradient that must have its argument's shape from the start does not.
    pub fn early_checks(&self) -> TokenStream {
        let (rt, mut checks) = (&self.api.rt, TokenStream::new());
        for (param, gradient) in self.active() {
            if !param.is_direction && !may_change_shape(param) && !self.is_float(&param.referent) {
                let (what, value) = (format!("the gradient of `{}`", param.name), borrowed(param, &param.name));
                checks.extend(quote!(#rt::check_shape(#what, #value, &*#gradient);));
            }
        }
        checks
    }

    fn is_float(&self, ty: &Type) -> bool {
        self.api.signature.types.read(ty).is_float()
    }

    fn written(&self) -> Vec<(&Parameter, &Ident)> {
        self.params().filter(|(param, _)| param.is_active && param.passing == Passing::Exclusive).collect()
    }

    /// The shared function. Its caller makes the [early checks](Self::early_checks).
    pub fn definition(&self, visibility: &TokenStream, gives: Gives) -> TokenStream {
        let (Self { api, memory, .. }, rt, is_new) = (self, &self.api.rt, Ident::new("is_new_", Span::mixed_site()));
        let mut generics = api.generics();
        generics.params.push(parse_quote!(StorageSource: #rt::Source));
        generics.params.push(parse_quote!(const WANTS_RESULT: bool));
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let (name, params, output) =
            (api.hidden_sibling("run"), self.declarations(None), self.output(gives, &generics));
        let flag = (!self.written().is_empty()).then(|| quote!(, #is_new: bool));
        let code = self.code(gives, &quote!(WANTS_RESULT), Some(&is_new));
        quote! {
            #[doc(hidden)]
            #[inline(always)]
            #[track_caller]
            #visibility fn #name #impl_generics(#params #memory: #rt::Memory<'_, StorageSource> #flag) #output #where_clause {
                #code
            }
        }
    }

    /// A call of the shared function. With a `unit_seed`, the gradients are variables that hold new zeros.
    pub fn call(
        &self,
        memory: &TokenStream,
        wants_result: &TokenStream,
        unit_seed: Option<&TokenStream>,
    ) -> TokenStream {
        let (api, seed, is_new) = (self.api, &self.seed, unit_seed.is_some());
        let (borrow, mut args) = (is_new.then(|| quote!(&mut)), TokenStream::new());
        for (Parameter { name, is_active, .. }, gradient) in self.params() {
            args.extend(if *is_active { quote!(#name, #borrow #gradient,) } else { quote!(#name,) });
        }
        let seed = (!api.signature.returns_unit()).then(|| unit_seed.map_or(quote!(#seed,), |one| quote!(#one,)));
        let (name, flag) = (api.hidden_sibling("run"), (!self.written().is_empty()).then(|| quote!(, #is_new)));
        let generics = super::types::generic_names(&api.signature.generics);
        quote!(Self::#name::<#(#generics,)* _, #wants_result>(#args #seed #memory #flag))
    }

    /// A `vjp` that only generated code calls. With `takes_guard`, its first argument is its caller's guard.
    pub fn standalone(&self, name: &Ident, visibility: &TokenStream, gives: Gives, takes_guard: bool) -> TokenStream {
        let (Self { api, memory, .. }, rt, guard) = (self, &self.api.rt, Ident::new("guard_", Span::mixed_site()));
        let mut generics = api.generics();
        generics.params.extend(takes_guard.then(|| -> syn::GenericParam { parse_quote!(__Zeros: #rt::ZeroKind) }));
        let (impl_generics, _, where_clause) = generics.split_for_impl();
        let params = self.declarations(takes_guard.then(|| quote!(#guard: __Zeros)));
        let own_memory = self.own_memory(&if takes_guard { quote!(#guard) } else { quote!(#rt::StrongZeros) });
        let (wants_result, output) = (gives == Gives::Value, self.output(gives, &generics));
        let (checks, code) = (self.early_checks(), self.code(gives, &quote!(#wants_result), None));
        // A `match` keeps the temporaries that the memory borrows.
        quote! {
            #[doc(hidden)]
            #[inline]
            #[track_caller]
            #visibility fn #name #impl_generics(#params) #output #where_clause {
                #checks
                match #own_memory { #memory => { #code } }
            }
        }
    }

    fn output(&self, gives: Gives, generics: &syn::Generics) -> TokenStream {
        let (api, value) = (self.api, &self.api.signature.output);
        match gives {
            Gives::Nothing => TokenStream::new(),
            Gives::Value => quote!(-> #value),
            Gives::ValueAndEffects => {
                let effects = self.body.effects(api).ty(&api.rt, &api.captured(generics));
                quote!(-> (#value, #effects))
            }
        }
    }

    /// `is_new` is a `bool` that says whether the gradients are zeros that may be given another shape.
    fn code(&self, gives: Gives, wants_result: &TokenStream, is_new: Option<&Ident>) -> TokenStream {
        let (Self { api, seed, value, effects, memory, .. }, rt) = (self, &self.api.rt);
        let gives_value = matches!(gives, Gives::Value | Gives::ValueAndEffects);
        // Only a float can be delivered. A trait's method may be overridden by one that delivers nothing.
        let is_fused = matches!(self.body, Body::Sweeps { sweeps, .. } if sweeps.is_fused && (!gives_value || sweeps.vars[sweeps.result].ty.is_float()))
            && !api.signature.owner.is_trait();
        let mut code = self.forward(if is_fused { quote!(#memory.fusing::<#wants_result>()) } else { quote!(#memory) });
        for (param @ Parameter { name, .. }, gradient) in self.written() {
            code.extend(is_new.map(|is_new| quote!(if #is_new { #rt::Fits::refit(&*#name, #gradient); })));
            if may_change_shape(param) && !param.is_direction {
                let what = format!("the gradient of `{name}`");
                code.extend(quote!(#rt::check_shape(#what, &*#name, &*#gradient);));
            }
        }
        if !api.signature.returns_unit() && !self.is_float(&api.signature.output) {
            code.extend(quote!(#rt::check_shape("the seed", &#value, &#seed);));
        }
        code.extend(self.reverse());
        let value = if is_fused { quote!(#memory.delivered(#value)) } else { quote!(#value) };
        code.extend(match gives {
            Gives::Nothing => TokenStream::new(),
            Gives::Value => value,
            Gives::ValueAndEffects => quote!((#value, #effects)),
        });
        code
    }

    fn forward(&self, memory: TokenStream) -> TokenStream {
        let (Self { value, pullback, effects, .. }, call) = (self, self.call_forward(&memory, &argument));
        quote!(let (#value, #pullback, #effects) = #call;)
    }

    /// A call of the forward half.
    pub fn call_forward(&self, memory: &TokenStream, argument: &dyn Fn(&Parameter) -> TokenStream) -> TokenStream {
        let (api, signature, rt) = (self.api, self.api.signature, &self.api.rt);
        let modes =
            self.params().map(|(param, _)| if is_handed_again(param) { quote!(#rt::Again) } else { quote!(#rt::Once) });
        let (args, generics) = (signature.params.iter().map(argument), api.turbofish());
        let inferred = signature.params.iter().map(|_| quote!(_));
        let turbofish = quote!(::<#(#generics,)* _, #(#inferred),*>);
        let (function, plain) = match signature.owner.kind {
            OwnerKind::Free => (format_ident!("__forward"), Some(api.plain())),
            _ => (forward_function(&signature.name.to_string(), Span::call_site()), None),
        };
        let plain = plain.into_iter();
        quote!(Self::#function #turbofish(#(#plain,)* (#memory, #(#modes,)*), #(#args),*))
    }

    /// Runs the pullback. It undoes the writes to `&mut` arguments, so their final values are put back afterwards.
    fn reverse(&self) -> TokenStream {
        let (Self { api, seed, pullback, memory, .. }, rt) = (self, &self.api.rt);
        let slots = self.params().map(|(param, gradient)| self.slot(param, gradient));
        let [mut keep, mut put_back]: [TokenStream; 2] = Default::default();
        for (index, (Parameter { name, referent, .. }, _)) in self.written().into_iter().enumerate() {
            let kept = format_ident!("final_{index}_", span = Span::mixed_site());
            if let Type::Slice(_) = bare(referent) {
                let complaint = format!(
                    "the final value of the slice `{name}` has to be kept during the reverse sweep, and there is no heap: \
                     take an array, call `vjp_in` with a `Workspace`, or enable the `alloc` feature"
                );
                keep.extend(quote!(let #kept = #rt::tape!(#memory, #complaint, #rt::Unbounded).holding(#name);));
                put_back.extend(quote!(#kept.put_back(#name);));
            } else {
                let owned = quote!(#rt::Owned::<#rt::Active>);
                keep.extend(quote!(let #kept = #owned::owned_copy(&*#name);));
                put_back.extend(quote!(#owned::overwrite_with(#name, #kept);));
            }
        }
        let seed = if api.signature.returns_unit() { quote!(#rt::NoTangent) } else { quote!(#seed) };
        quote!(#keep if #memory.is_whole() { use #rt::Opened as _; #pullback.__opened()(#(#slots,)* #seed); #put_back })
    }

    fn slot(&self, param @ Parameter { name, .. }: &Parameter, gradient: &Ident) -> TokenStream {
        let rt = &self.api.rt;
        if let Some(closure) = &param.closure {
            let arguments = closure.inputs.iter().map(|_| quote!(_));
            return quote!((#rt::Unread, #rt::Some(&mut |#(#arguments,)* _| {})));
        }
        let gradient = match param {
            Parameter { is_active: false, .. } => quote!(()),
            Parameter { is_direction: true, .. } => quote!(#gradient),
            _ => quote!(#rt::Some(#gradient)),
        };
        match param.passing {
            Passing::Value if param.is_active => quote!((#rt::Unread, #gradient)),
            Passing::Value => quote!((#rt::Unread, #rt::NotInWrt)),
            Passing::Shared => quote!(#rt::slot(#name, #gradient)),
            Passing::Exclusive if param.is_active => quote!(#rt::slot(&mut *#name, #gradient)),
            Passing::Exclusive => quote!(#rt::slot((), #gradient)),
        }
    }
}

/// Space that is never written costs nothing but the probing of its pages.
fn stack_bytes(body: &Body<'_>) -> usize {
    let Body::Sweeps { sweeps, .. } = body else { return if let Body::Required(_) = body { 16 << 10 } else { 0 } };
    let mut bytes = if matches!(body, Body::Sweeps { recursion: Recursion::Sure, .. }) { 16 << 10 } else { 0 };
    let mut note = |stmt: &Stmt| match stmt {
        Stmt::Loop(repeat) if repeat.steering.max_iters.is_some() => bytes = 64 << 10,
        Stmt::Inst(Inst { op: Op::Forward(..) | Op::NewTape { .. }, .. }) => bytes = bytes.max(16 << 10),
        _ => {}
    };
    each_stmt(&sweeps.forward, &mut note);
    each_stmt(&sweeps.reverse, &mut note);
    bytes
}

/// The gradient of a `&mut` argument has the shape of its final value, which only a slice is sure to keep.
fn may_change_shape(param: &Parameter) -> bool {
    param.passing == Passing::Exclusive && !matches!(bare(&param.referent), Type::Slice(_))
}

fn is_handed_again(param: &Parameter) -> bool {
    param.passing == Passing::Shared || (param.passing == Passing::Exclusive && param.is_active)
}
