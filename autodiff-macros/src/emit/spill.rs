//! Keeps a pullback small, by moving what is large in it to the arena.

use proc_macro2::TokenStream;
use quote::quote;

use super::effects::Witnesses;
use super::stmt::Emitter;
use crate::ad::reverse::Sweeps;
use crate::ir::{Code, Constructor, Inst, Op, Stmt, Var};
use crate::lean::Each;

/// An array with no more elements than this is surely small. The runtime decides about the others.
const FEW: usize = 256;

/// The arrays that the pullback holds and that may be large, each with the lengths of its dimensions.
pub(super) fn large_arrays(sweeps: &Sweeps) -> Vec<(Var, Vec<&Code>)> {
    let source = |var: Var| match sweeps.forward.iter().find(|stmt| stmt.defined() == [var]) {
        Some(Stmt::Inst(Inst { op, args, .. })) => Some((op, args.first()?.source().and_then(|place| place.as_var()))),
        _ => None,
    };
    let mut arrays = Vec::new();
    for array in sweeps.captured.iter().copied().filter(|var| sweeps.vars[*var].ty.is_copy()) {
        let (mut lengths, mut next) = (Vec::new(), Some(array));
        while let Some((op @ (Op::Use | Op::Construct(Constructor::RepeatArray(_))), from)) = next.and_then(source) {
            lengths.extend(if let Op::Construct(Constructor::RepeatArray(len)) = op { Some(len) } else { None });
            next = from;
        }
        let literal = |len: &&Code| syn::parse2::<syn::LitInt>(quote!(#len)).ok()?.base10_parse::<usize>().ok();
        if lengths
            .iter()
            .try_fold(1, |count: usize, len| count.checked_mul(literal(len)?))
            .is_none_or(|count| count > FEW)
        {
            arrays.push((array, lengths));
        }
    }
    arrays
}

impl Emitter<'_> {
    /// Code for the end of the forward sweep and the start of the reverse one.
    pub(super) fn spill(&mut self, sweeps: &Sweeps, witnesses: &mut Witnesses) -> [TokenStream; 2] {
        let [mut spilling, mut reloading]: [TokenStream; 2] = Default::default();
        let (rt, memory) = (self.rt(), self.name(sweeps.memory));
        let knows_callees = !witnesses.call_sites.is_empty();
        for (array, lengths) in large_arrays(sweeps) {
            // Stable Rust cannot choose a type by a generic length.
            if lengths.iter().any(|len| self.is_generic(quote!(#len))) {
                continue;
            }
            let (array, [site, spilled]) =
                (self.name(array), ["call_site", "spilled"].each(|name| self.names.fresh_ident(name)));
            let large = quote!(#rt::Large::<{ #rt::is_large(1 #(* (#lengths))*) }>);
            spilling.extend(quote!(let #spilled = #large::spill(&#site, #memory, &#array);));
            reloading.extend(quote!(let mut #array = *#spilled;));
            witnesses.call_sites.push(site);
        }
        let [pullbacks, taken] =
            if knows_callees { self.spill_pullbacks(sweeps, witnesses) } else { Default::default() };
        [quote!(#spilling #pullbacks), quote!(#reloading #taken)]
    }

    /// The callees' pullbacks go through the arena if rustc finds that the calls go deep. See the runtime's `Height`.
    fn spill_pullbacks(&mut self, sweeps: &Sweeps, witnesses: &mut Witnesses) -> [TokenStream; 2] {
        if sweeps.pullbacks.is_empty() {
            return Default::default();
        }
        let (rt, memory, callees) = (self.rt(), self.name(sweeps.memory), witnesses.callees());
        let [several, spilled] = ["several", "spilled"].each(|name| self.names.fresh_ident(name));
        let holders: Vec<_> = sweeps.pullbacks.iter().map(|var| self.name(*var)).collect();
        witnesses.several = Some(several.clone());
        let spilling = quote! {
            let #several = #rt::Several(#callees);
            let #spilled = #several.spill(#memory, (#(#holders,)*));
        };
        [spilling, quote!(let (#(#holders,)*) = #spilled.take();)]
    }
}
