//! Keeps a pullback small, by moving what is large in it to the arena.

use proc_macro2::TokenStream;
use quote::quote;

use super::effects::Witnesses;
use super::stmt::Emitter;
use crate::lean::Each;
use crate::reverse::Sweeps;

impl Emitter<'_> {
    /// Code for the end of the forward sweep and the start of the reverse one. It hands over the callees' pullbacks
    /// through the arena, if rustc finds that the calls go deep. See the runtime's `Height`.
    pub(super) fn stow_pullbacks(&mut self, sweeps: &Sweeps, witnesses: &mut Witnesses) -> [TokenStream; 2] {
        if sweeps.pullbacks.is_empty() || witnesses.call_sites.is_empty() {
            return Default::default();
        }
        let (rt, memory, callees) = (self.rt(), self.name(sweeps.memory), witnesses.callees());
        let [several, stowed] = ["several", "stowed"].each(|name| self.names.fresh_ident(name));
        let holders: Vec<_> = sweeps.pullbacks.iter().map(|var| self.name(*var)).collect();
        witnesses.several = Some(several.clone());
        let stowing = quote! {
            let #several = #rt::Several(#callees);
            let #stowed = #several.stow(#memory, (#(#holders,)*));
        };
        [stowing, quote!(let (#(#holders,)*) = #stowed.take();)]
    }
}
