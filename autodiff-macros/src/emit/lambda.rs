//! Closures: those that are passed to a callee, their pullbacks, and runs of products with strong zeros.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::expr::Expr;
use super::stmt::Emitter;
use crate::ir::*;

/// The longest tuple that is one of the runtime's `Products`.
const MAX_PRODUCTS: usize = 4;

/// A closure that waits for the call that takes it.
pub struct Written {
    pub code: TokenStream,
    /// How a function that is not hidden is passed it.
    borrow: TokenStream,
    /// For a name, the runtime's `Named`, which knows whether it is a marked function's.
    pub named: Option<TokenStream>,
}

impl Emitter<'_> {
    /// `None` unless the instruction makes a closure, whose code is `expr`.
    pub(super) fn written_closure(&mut self, inst: &Inst, expr: &Expr) -> Option<Written> {
        let (borrow, named) = match &inst.op {
            Op::Lambda(lambda) if lambda.borrow == Borrow::Exclusive => (quote!(&mut), None),
            Op::Lambda(lambda) if lambda.borrow == Borrow::Shared => (quote!(&), None),
            Op::Lambda(_) | Op::LambdaPullback(_) | Op::NamedPullback(_) => (quote!(), None),
            Op::Named(named) => (quote!(), Some(self.name_marker(&named.callee))),
            _ => return None,
        };
        Some(Written { code: expr.tokens.clone(), borrow, named })
    }

    /// An argument that is a closure. A function that `is_hidden` takes it behind `dyn`.
    pub(super) fn closure_argument(&mut self, arg: &Arg, is_hidden: bool) -> Option<TokenStream> {
        let var = arg.root().filter(|var| self.vars[*var].ty == Ty::Closure)?;
        let (rt, name) = (self.rt(), self.name(var));
        Some(match self.closures.get(&var) {
            Some(Written { code, borrow, .. }) if !is_hidden => quote!(#borrow #code),
            Some(Written { code, named: None, .. }) => quote!(&mut #code),
            Some(Written { code, named: Some(named), .. }) if self.vars[var].is_tangent => {
                quote!(#named.linearization(&mut #code))
            }
            // The tuple keeps rustc from taking the function for the `dyn` that it is coerced to.
            Some(Written { code, named: Some(named), .. }) => quote!((#named.argument(&mut #rt::Some(#code)),).0),
            // A parameter is behind `dyn`, and a second reference gives it a size again.
            None if matches!(arg, Arg::Mut(_)) => quote!(&mut &mut *#name),
            None if is_hidden => quote!(&mut &*#name),
            None => quote!(&#name),
        })
    }

    /// The slot of a closure, unless the two are another argument's value and adjoint.
    pub(super) fn closure_slot(&mut self, again: Option<&Arg>, adjoint: Option<&Place>) -> Option<TokenStream> {
        let (rt, span) = (self.rt(), self.span);
        let [again, adjoint] = [again.and_then(Arg::root), adjoint.map(|place| place.root)];
        again.or(adjoint).filter(|var| self.vars[*var].ty == Ty::Closure)?;
        let [again, adjoint] = [again, adjoint].map(|var| var.map(|var| (var, self.name(var))));
        let value = match again.as_ref().map(|(var, name)| (*var, name, self.closures.get(var))) {
            Some((var, _, Some(Written { code, named: Some(named), .. }))) => {
                let adjoint = &self.closures[&adjoint.expect("a name has an adjoint").0].code;
                let slot = if self.vars[var].is_tangent { quote!(linear_slot) } else { quote!(slot) };
                return Some(quote_spanned!(span=> #named.#slot(&#code, &mut #adjoint)));
            }
            Some((.., Some(Written { code, .. }))) => quote!((#rt::PhantomData, #rt::Some(&#code))),
            Some((_, name, None)) => quote!((#rt::PhantomData, #rt::Some(&*#name))),
            None => quote_spanned!(span=> #rt::changing()),
        };
        let adjoint = match adjoint.as_ref().map(|(var, name)| (name, self.closures.get(var))) {
            Some((_, Some(Written { code, .. }))) => quote!(#rt::Some(&mut #code)),
            Some((name, None)) => {
                quote!(match &mut #name { #rt::Some(#name) => #rt::Some(&mut **#name), #rt::None => #rt::None })
            }
            None => quote!(#rt::None),
        };
        Some(quote!((#value, #adjoint)))
    }

    /// `closure` is the variable that it makes.
    pub(super) fn lambda(&mut self, lambda: &Lambda, closure: Var) -> TokenStream {
        let names: Vec<_> = lambda.params.iter().map(|var| self.name(*var)).collect();
        let types = lambda.params.iter().map(|var| &self.vars[*var].annotation);
        let params = if self.vars[closure].is_tangent {
            quote!((#(#names,)*))
        } else {
            names
                .iter()
                .zip(types)
                .map(|(name, ty)| ty.as_ref().map_or(quote!(#name,), |ty| quote!(#name: #ty,)))
                .collect()
        };
        // The calls in it are not the function's own.
        let call_sites = self.call_sites.take();
        let body = self.block_with_value(&lambda.body, &lambda.result);
        self.call_sites = call_sites;
        quote!(|#params| #body)
    }

    /// `args` starts with the adjoints of what the closure captures.
    pub(super) fn lambda_pullback(&mut self, pullback: &LambdaPullback, args: &[Arg]) -> TokenStream {
        let mut lent = TokenStream::new();
        for (adjoint, outer) in pullback.lent.iter().zip(args.iter().filter_map(Arg::place)) {
            if self.vars[*adjoint].ty == Ty::Closure && self.vars[outer.root].ty == Ty::Record {
                let (name, cell) = (self.name(*adjoint), self.name(outer.root));
                lent.extend(quote!(let mut #name = #cell.borrow_mut(); let mut #name = #name.as_deref_mut();));
                continue;
            }
            let is_optional = matches!(self.vars[*adjoint].role, Role::Optional);
            let (name, outer) =
                (self.name(*adjoint), if is_optional { self.optional(outer) } else { self.borrow(outer, true).tokens });
            lent.extend(quote!(let mut #name = #outer;));
        }
        for (_, gradient) in pullback.params.iter().filter(|(_, var)| matches!(self.vars[*var].role, Role::Exclusive)) {
            let (rt, gradient) = (self.rt(), self.name(*gradient));
            lent.extend(quote!(let #gradient = #rt::saved(#gradient);));
        }
        let (values, gradients): (Vec<_>, Vec<_>) =
            pullback.params.iter().map(|(value, gradient)| (self.name(*value), self.name(*gradient))).unzip();
        let (forward, reverse) =
            (self.sweep(&pullback.forward, pullback.kept.clone()), self.sweep(&pullback.reverse, []));
        let seed = self.name(pullback.seed);
        quote!(|(#(#values,)*), (#(mut #gradients,)*), mut #seed| { #lent #forward #reverse })
    }

    /// Both calls of the closure have to be inlined, for its argument to be a constant.
    pub(super) fn products(&mut self, run: &ProductRun, results: &[Var]) -> TokenStream {
        let (rt, zeros, chain) = (self.rt(), self.zeros.clone(), self.name(run.chain));
        let (function, flag) = match run.test {
            NanTest::Results(_) => (quote!(products), None),
            NanTest::Foreseen(flag) => (quote!(products_with), Some(self.name(flag))),
        };
        let body = self.closure_body(&run.work, results, &mut |this| {
            this.grouped_results(run, results, &mut |this, var| this.operand(&var.into()).tokens)
        });
        let flag = flag.into_iter();
        quote!(#rt::#function(#zeros, #(#flag,)* #[inline(always)] |#chain| #body))
    }

    /// The results, as an expression or a pattern whose type says how to test them.
    pub(super) fn grouped_results(
        &mut self,
        run: &ProductRun,
        results: &[Var],
        write: &mut dyn FnMut(&mut Self, Var) -> TokenStream,
    ) -> TokenStream {
        let (rt, [mut parts, mut vectors, mut untested]) = (self.rt(), Default::default());
        for var in results {
            let group: &mut Vec<_> = match &run.test {
                NanTest::Results(tested) if !tested.contains(var) => &mut untested,
                NanTest::Results(_) if !self.vars[*var].ty.is_float() => &mut vectors,
                _ => &mut parts,
            };
            group.push(write(self, *var));
        }
        parts.extend(if vectors.len() > 1 { vec![quote!([#(#vectors),*])] } else { vectors });
        let untested = (!untested.is_empty()).then(|| in_tuples(&untested));
        parts.extend(untested.map(|untested| quote!(#rt::Untested(#untested))));
        in_tuples(&parts)
    }
}

fn in_tuples(parts: &[TokenStream]) -> TokenStream {
    match parts {
        [only] => only.clone(),
        _ if parts.len() <= MAX_PRODUCTS => quote!((#(#parts),*)),
        _ => in_tuples(&Vec::from_iter(parts.chunks(MAX_PRODUCTS).map(in_tuples))),
    }
}
