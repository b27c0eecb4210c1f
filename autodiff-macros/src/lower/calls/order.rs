//! Where the order of two evaluations depends on a type that only rustc knows.
//!
//! Both orders are lowered, under a test of that type which costs nothing at run time.

use quote::quote;
use syn::ExprMethodCall;

use crate::abi::receiver_method;
use crate::ir::*;
use crate::lower::build::builder::Checkpoint;
use crate::lower::build::scope::Site;
use crate::lower::method::Method;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::mentions::{Access, Mentions};

/// What some statements do that others could notice.
#[derive(Default)]
struct Footprint {
    named: VarSet,
    written: VarSet,
    has_effects: bool,
}

impl Footprint {
    fn of(block: &[Stmt]) -> Self {
        let mut footprint = Self::default();
        each_inst(block, &mut |inst| {
            footprint.named.extend(inst.inputs());
            footprint.written.extend(inst.written().map(|place| place.root));
            footprint.has_effects |= matches!(inst.op, Op::Opaque(_) | Op::Call(_));
        });
        footprint
    }

    fn disturbs(&self, other: &Self) -> bool {
        (self.has_effects && other.has_effects) || self.written.iter().any(|var| other.named.contains(&var))
    }
}

impl Lowerer<'_> {
    /// Whether it matters that the statements since `start` up to `middle` come before those after it.
    pub fn order_shows(&self, start: &Checkpoint, middle: usize) -> bool {
        let (first, second) = (&self.block[start.statements..middle], &self.block[middle..]);
        if first.is_empty() || second.is_empty() {
            return false;
        }
        let (first, second) = (Footprint::of(first), Footprint::of(second));
        first.disturbs(&second) || second.disturbs(&first)
    }

    /// Whether the place, which was lowered after `start` and has been rolled back, is a primitive number.
    pub fn is_primitive(&mut self, mut place: Place, start: &Checkpoint) -> Operand {
        let is_entry = |var: Var| self.vars[var].ty == Ty::Constant;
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
        let writes = |(name, access): &(syn::Ident, Access)| match self.scope.get(name).map(|binding| &binding.val) {
            Some(Val::Place(view)) => view.place.root == place.root && *access >= Access::MaybeWrite,
            Some(Val::Ref(view)) => view.mutable && view.place.root == place.root,
            other => other.is_some_and(|val| val.is_code() || matches!(val, Val::Slot(_))),
        };
        Mentions::of(expr).names.iter().any(writes)
    }

    /// Lowers the arguments and the call. A receiver that is passed by value is copied before the arguments can change
    /// it, and one that is borrowed cannot be changed by them.
    pub fn method_in_order(&mut self, receiver: Val, call: &ExprMethodCall, method: &Method<'_>) -> Lowered<Val> {
        let late = |this: &mut Self| {
            this.exprs(&call.args).and_then(|args| this.written_method(receiver.clone(), &call.method, method, args))
        };
        let target = if matches!(receiver, Val::Ref(_)) { self.autoderef(receiver.clone()) } else { receiver.clone() };
        let (Val::Place(view), true) = (&target, call.args.iter().any(|arg| self.may_write(arg, &target))) else {
            return late(self);
        };
        let site = Site::of(&call.method);
        if !self.in_library && self.knowledge.watched.contains(&site) && !self.knowledge.overtaken.contains(&site) {
            return self.watching_receiver(&view.place, receiver, call, method);
        }
        if self.in_library || !self.knowledge.overtaken.contains(&site) {
            let start = self.block.len();
            let args = self.exprs(&call.args)?;
            let is_written = Footprint::of(&self.block[start..]).written.contains(&view.place.root);
            let result = self.written_method(receiver, &call.method, method, args)?;
            self.assumptions.overtaken.extend(result.root().filter(|_| is_written).map(|var| (site, var)));
            return Ok(result);
        }
        let which = receiver_method(&method.name, self.span);
        let whole = || [Arg::Ref(view.place.clone())];
        let is_copied = self.pure(quote!(__rt::takes_value(__arg0, |this| this.#which())), whole(), Ty::Bool);
        let early = |this: &mut Self| {
            let copy = Op::Same(Code(quote!(__rt::Overtaken(__arg0).get())));
            let copy = this.op(copy, whole(), this.vars.place_ty(&view.place));
            this.exprs(&call.args).and_then(|args| this.written_method(copy.into(), &call.method, method, args))
        };
        self.choose(is_copied, early, late)
    }

    /// The same for a method that no derivative flows through, which need not be marked and so cannot be asked how it
    /// takes its receiver. If the arguments have changed that, it is by value.
    fn watching_receiver(
        &mut self,
        place: &Place,
        receiver: Val,
        call: &ExprMethodCall,
        method: &Method<'_>,
    ) -> Lowered<Val> {
        let whole = || Arg::Ref(place.clone());
        let before = self.plain_op(quote!(__rt::Watched(__arg0).get()), [whole()], Ty::Unknown);
        let (before, args) = (self.variable(before), self.exprs(&call.args)?);
        let has_changed =
            self.plain_op(quote!(__arg0.differs_from(__arg1)), [Arg::Ref(before.into()), whole()], Ty::Bool);
        let early = |this: &mut Self| {
            let copy = this.plain_op(quote!(__arg0.copy()), [before.into()], this.vars.place_ty(place));
            this.written_method(copy.into(), &call.method, method, args.clone())
        };
        self.choose(has_changed, early, |this| this.written_method(receiver, &call.method, method, args.clone()))
    }
}
