//! A pullback that holds its own function's would have an infinite type, so it is put in the arena.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::effects::{Effects, Witnesses};
use super::types::Api;
use crate::ad::reverse::Sweeps;
use crate::ir::{Callee, Code, Inst, Meaning, Op, Place, each_inst};
use crate::lean::Each;
use crate::syntax::members::leads_to;
use crate::syntax::signature::{OwnerKind, Signature};
use crate::syntax::types::last_segment;

/// Whether a function calls itself, directly or through others of its file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Recursion {
    None,
    /// A method calls one of its own name on another value. The derive says whether `Self` contains itself.
    IfNested,
    Sure,
}

impl Recursion {
    pub fn of(signature: &Signature, sweeps: &Sweeps) -> Self {
        let (own_name, owner, mut found) = (signature.name.to_string(), &signature.owner, Self::None);
        // The name may be that of another impl of a generic trait.
        if owner.kind == OwnerKind::TraitImpl
            && owner.implemented.iter().any(|path| path.segments.iter().any(|it| !it.arguments.is_none()))
        {
            return Self::None;
        }
        let has_receiver = signature.params.first().is_some_and(|param| param.is_receiver);
        let receiver = sweeps.params.first().filter(|_| has_receiver).map(|param| param.var);
        let own_type = owner.self_ty.as_ref().and_then(last_segment).map(|segment| segment.ident.to_string());
        // Erasing adds bounds on generic parameters, which a method that does not recurse must not get.
        let may_nest = owner.kind == OwnerKind::Inherent
            && [&owner.generics, &signature.generics]
                .iter()
                .all(|generics| generics.params.len() == generics.const_params().count());
        let starts_at = |path: &Code, item: &str| match path.means() {
            Meaning::Item(first) => first == item,
            other => *other == Meaning::Keyed(crate::abi::key(item)),
        };
        let mut visit = |inst: &Inst| {
            let Op::Forward(callee, _) = &inst.op else { return };
            let is_sure = match if let Callee::Linearized(callee) = callee { &**callee } else { callee } {
                Callee::Free { path, .. } => owner.self_ty.is_none() && starts_at(path, &own_name),
                Callee::Associated { owner, name, .. } => {
                    *name == own_name && (starts_at(owner, "Self") || own_type.iter().any(|ty| starts_at(owner, ty)))
                }
                Callee::Method { name, .. } if *name == own_name && has_receiver => {
                    found = found.max(if may_nest { Self::IfNested } else { Self::None });
                    inst.args[0].place().and_then(Place::as_var) == receiver
                }
                _ => false,
            };
            let is_mutual = || match if let Callee::Linearized(callee) = callee { &**callee } else { callee } {
                Callee::Free { path, .. } => match path.means() {
                    Meaning::Item(name) => {
                        owner.self_ty.is_none() && !owner.is_trait() && leads_to(name, &signature.name, None)
                    }
                    _ => false,
                },
                Callee::Associated { owner: path, name, .. } => {
                    may_nest && starts_at(path, "Self") && leads_to(name, &signature.name, own_type.as_deref())
                }
                Callee::Method { name, .. } => {
                    let is_on_self = has_receiver && inst.args[0].place().and_then(Place::as_var) == receiver;
                    may_nest && is_on_self && leads_to(name, &signature.name, own_type.as_deref())
                }
                _ => false,
            };
            found = if is_sure || is_mutual() { Self::Sure } else { found };
        };
        each_inst(&sweeps.forward, &mut visit);
        each_inst(&sweeps.reverse, &mut visit);
        found
    }

    /// The pullback as the forward half returns it.
    pub(super) fn pullback(
        self,
        Api { signature, rt, .. }: &Api<'_>,
        closure: &TokenStream,
        memory: &TokenStream,
        slots: &[TokenStream],
        seed: &TokenStream,
    ) -> TokenStream {
        match self {
            // Only in a list can a closure have an attribute.
            Self::None if signature.is_always_inlined => quote!((#[inline(always)] #closure,).0),
            Self::None => quote!(#rt::inlined!(#closure)),
            Self::Sure => erased(rt, &quote!((#[inline(always)] #closure,).0), memory, slots, seed),
            Self::IfNested => {
                let given = Ident::new("pullback_", Span::mixed_site());
                let erased = erased(rt, &quote!(#given), memory, slots, seed);
                quote!(#rt::if_nested(Self::__IS_NESTED, #rt::inlined!(#closure), |#given| #erased))
            }
        }
    }

    /// The function's effects, which must not contain themselves either.
    pub(super) fn effects(self, rt: &TokenStream, effects: Effects, witnesses: &Witnesses) -> TokenStream {
        let value = effects.value(rt, witnesses);
        if self == Self::IfNested && effects.is_opaque() {
            quote!(#rt::if_nested(Self::__IS_NESTED, #value, |_| #rt::Impure))
        } else {
            value
        }
    }
}

/// Moves a pullback to the arena, and gives one that calls it there without holding its type.
fn erased(
    rt: &TokenStream,
    pullback: &TokenStream,
    memory: &TokenStream,
    slots: &[TokenStream],
    seed: &TokenStream,
) -> TokenStream {
    let types: Vec<_> = slots.iter().chain([seed]).collect();
    let args: Vec<_> =
        (0..types.len()).map(|index| format_ident!("slot_{index}_", span = Span::mixed_site())).collect();
    let [once, placed] = ["once", "placed"].each(|name| Ident::new(name, Span::mixed_site()));
    quote!({
        let #placed = #memory.place::<_, dyn #rt::FnMut(#(#types),*) + 'm_>(
            move || {
                let mut #once = #rt::Some(#pullback);
                move |#(#args: #types),*| #rt::take_once(&mut #once)(#(#args),*)
            },
            |#once| #once,
        );
        (#[inline(always)] move |#(#args: #types),*| ({ #placed }).content()(#(#args),*),).0
    })
}
