//! Where the order of two evaluations depends on a type that only rustc knows.
//!
//! Both orders are lowered, under a test of that type which costs nothing at run time.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::{ExprMethodCall, Ident};

use crate::ir::*;
use crate::lower::build::builder::Checkpoint;
use crate::lower::names::inactive::Question;
use crate::lower::names::witness::Obligation;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::mentions::{Access, Mentions};

/// Makes a call from its receiver and its arguments' values.
type Finish<'a, Lowerer> = dyn Fn(&mut Lowerer, Val, Vec<Val>) -> Lowered<Val> + 'a;

/// Whether `second` could notice what `first` does.
fn disturbs(first: &[Stmt], second: &[Stmt]) -> bool {
    let has_effects = |block| any_inst(block, &|inst| matches!(inst.op, Op::Opaque(_) | Op::Call(_)));
    let written = written_in(first);
    has_effects(first) && has_effects(second)
        || any_inst(second, &|inst| inst.inputs().any(|var| written.contains(&var)))
}

impl Lowerer<'_> {
    /// Whether it matters that the statements since `start` up to `middle` come before those after it.
    pub fn order_shows(&self, start: &Checkpoint, middle: usize) -> bool {
        let (first, second) = (&self.block[start.statements..middle], &self.block[middle..]);
        disturbs(first, second) || disturbs(second, first)
    }

    /// Whether the place, which was lowered after `start` and has been rolled back, is a primitive number.
    pub fn is_primitive(&mut self, mut place: Place, start: &Checkpoint) -> Operand {
        let is_entry = |var: Var| matches!(self.vars[var].ty, Ty::Constant | Ty::Key);
        if place.root.index() >= start.vars || place.index_vars().any(is_entry) {
            return Operand::TRUE;
        }
        place.path.iter_mut().flat_map(Step::operands_mut).for_each(|index| *index = Operand::int(0));
        let ty = quote!(if false { __rt::type_of(__arg0) } else { ::core::marker::PhantomData });
        self.pure(quote!(__rt::Primitive(#ty).get()), [Arg::Ref(place)], Ty::Bool)
    }

    /// Whether the expression may write the variable that `val` is part of.
    pub fn may_write(&self, expr: &syn::Expr, val: &Val) -> bool {
        let Val::Place(View { place, mutable: true }) = val else { return false };
        self.scope.mentioned(&Mentions::of(expr)).into_iter().any(|(val, access)| match val {
            Val::Place(view) => view.place.root == place.root && access >= Access::MaybeWrite,
            Val::Ref(view) => view.mutable && view.place.root == place.root,
            other => other.is_code() || matches!(other, Val::Slot(_)),
        })
    }

    /// Lowers the arguments, and has `finish` make the call.
    ///
    /// Rust lets the arguments change a receiver only if it has been copied for the call. So where they may, a `Copy`
    /// receiver is copied first, and the call is given that copy unless the method borrows it mutably.
    pub fn method_in_order(&mut self, receiver: Val, call: &ExprMethodCall, finish: &Finish<'_, Self>) -> Lowered<Val> {
        let target = if matches!(receiver, Val::Ref(_)) { self.autoderef(receiver.clone()) } else { receiver.clone() };
        let may_change = !self.in_library && call.args.iter().any(|arg| self.may_write(arg, &target));
        let outer = std::mem::replace(&mut self.likely.seeks_readers, may_change);
        let (start, args, middle) = (self.checkpoint(), self.exprs(&call.args), self.block.len());
        self.likely.seeks_readers = outer;
        let mut args = args?;
        if !self.in_library && !may_change {
            self.hold_constant_receiver(&target, start.statements);
        }
        self.coerce_wrappers(&call.method, &mut args)?;
        let result = finish(self, receiver.clone(), args)?;
        let (Val::Place(View { place, .. }), true) = (&target, may_change) else { return Ok(result) };
        let writes = |block| written_in(block).contains(&place.root);
        let (ty, is_users) = (self.vars.place_ty(place), self.is_users_call(&result));
        let is_borrowed = matches!(ty, Ty::Seq(SeqKind::Vec | SeqKind::Slice, _))
            || self.ty(&result).holds_lens()
            || !is_users && (writes(&self.block[middle..]) || borrows(&result, place.root));
        if is_borrowed || !writes(&self.block[start.statements..middle]) {
            return Ok(result);
        }

        self.rollback(&start);
        let whole = || [Arg::Ref(place.clone())];
        let is_copy = self.pure(quote!(__rt::IsCopy(__arg0).get()), whole(), Ty::Bool);
        let copy = |this: &mut Self| {
            Ok(Val::some(this.op(Op::Same(quote!(__rt::Overtaken(__arg0).get()).into()), whole(), ty).into()))
        };
        let copy = self.choose(is_copy.clone(), copy, |_| Ok(Val::NONE))?.parts()[0].clone();
        let guarded = self.pure(quote!(__rt::Guarded(__arg0).get()), whole(), Ty::Ref(Ty::Constant.into()));
        let args = self.exprs(&call.args)?;
        self.pure(quote!(__rt::unchanged(__arg0, ())), [guarded.into()], Ty::UNIT);
        let only_reads = if is_users { self.only_reads(place, call, &args)? } else { Operand::TRUE };
        let takes_copy = self.binary(Binary::And, &is_copy, &only_reads);
        // The copy stays where it is, since the call has to compile however it borrows.
        let copy = Val::Place(View::exclusive(self.spill(copy)?));
        let early = |this: &mut Self| finish(this, copy, args.clone());
        let question = Question::Active((&call.method).into(), Obligation::CopiedReceiver);
        self.choose(takes_copy, early, |this| {
            finish(this, receiver, args.clone()).inspect(|result| this.ask(question, result.root()))
        })
    }

    /// A constant may be a `&mut` that plain code made, out of which Rust would copy the receiver before the arguments
    /// change it. So the statements from `start` on, which are the arguments, run under a borrow of it.
    fn hold_constant_receiver(&mut self, receiver: &Val, start: usize) {
        let place =
            if let Val::Place(view) = receiver { Some(view.place.clone()) } else { receiver.var().map(Place::from) };
        let Some(place) = place.filter(|place| self.sites.contains_key(&place.root) && !self.is_tracked(receiver))
        else {
            return;
        };
        let may_change =
            |inst: &Inst| matches!(inst.op, Op::Opaque(_) | Op::Call(_)) && inst.roots().any(|var| var == place.root);
        if self.vars[place.root].ty == Ty::Unknown && any_inst(&self.block[start..], &may_change) {
            let held = self.new_var(Ty::Ref(Ty::Constant.into()), Role::Value);
            self.block.insert(start, Stmt::op([held], Op::Use, [Arg::Ref(place)], self.span));
            self.pure(quote!(__rt::unchanged(__arg0, ())), [held.into()], Ty::UNIT);
        }
    }

    /// Whether the user's method takes its receiver by value or by `&`. It need not be marked, so rustc is shown the
    /// call on a probe, which notes how it is borrowed. The index leaves before the call is made.
    fn only_reads(&mut self, receiver: &Place, call: &ExprMethodCall, args: &[Val]) -> Lowered<Operand> {
        let (mut named, mut passed) = (vec![Arg::Ref(receiver.clone())], Vec::new());
        for arg in args {
            // A closure has no value in the IR, and any other with as many parameters will do.
            if let Val::Closure(closure) = self.autoderef(arg.clone()) {
                let (borrow, ignored) =
                    (matches!(arg, Val::Pointer(_)).then(|| quote!(&)), vec![quote!(_); closure.arity()]);
                passed.push(quote!(#borrow |#(#ignored),*| __rt::resolve::never()));
                continue;
            }
            let (name, arg) = (format_ident!("__arg{}", named.len()), self.call_arg(arg.clone())?);
            passed.push(match arg {
                Arg::Mut(_) => quote!(__rt::resolve::place_like(#name)),
                Arg::Ref(_) | Arg::Value(Operand::Lit(_)) => quote!(#name),
                _ => quote!(*#name),
            });
            named.push(arg.source().map_or(arg, Arg::Ref));
        }
        let (method, turbofish, probe) = (&call.method, &call.turbofish, Ident::new("probe_", Span::mixed_site()));
        let code = quote!({
            let mut #probe = __rt::Probe::of(__arg0);
            'probe: { (*#probe)[{ break 'probe; 0 }].#method #turbofish(#(#passed),*); }
            #probe.is_only_read()
        });
        Ok(self.pure(self.imports.for_calls(&code).around(code), named, Ty::Bool))
    }
}

/// Whether a standard method's result still points into its receiver.
fn borrows(result: &Val, receiver: Var) -> bool {
    result.is_code() || result.any(&|part| matches!(part, Val::Ref(view) if view.place.root == receiver))
}
