//! What an expression is while it is being lowered.
//!
//! References, tuples, `Option`s, iterators and closures stay symbolic for as long as they can, so that the IR
//! never has to hold them. [`Lowerer::operand`] makes a real value when something needs one.

use std::rc::Rc;

use quote::quote;

use super::slot::SlotId;
use crate::ir::{Arg, Code, Constructor, Op, Operand, Place, Step, Ty, Var};
use crate::lower::calls::closure::Closure;
use crate::lower::iter::Iter;
use crate::lower::{Lowered, Lowerer};

#[derive(Clone)]
pub enum Val {
    Operand(Operand),
    /// A place that has not been read yet.
    Place(View),
    /// A variable that holds references, not read yet.
    Slot(SlotId),
    Ref(View),
    /// A reference to a symbolic value.
    Pointer(Box<Val>),
    Tuple(Vec<Val>),
    /// An `Option`. The payload means something only where `present` holds.
    Maybe {
        present: Operand,
        payload: Option<Box<Val>>,
    },
    Iter(Iter),
    Closure(Rc<Closure>),
    Function(Rc<syn::ExprPath>),
    /// Control does not get here.
    Never,
}

#[derive(Clone)]
pub struct View {
    pub place: Place,
    pub mutable: bool,
}

impl View {
    pub fn shared(place: impl Into<Place>) -> Self {
        Self { place: place.into(), mutable: false }
    }

    pub fn exclusive(place: impl Into<Place>) -> Self {
        Self { place: place.into(), mutable: true }
    }

    pub fn then(&self, step: Step) -> Self {
        Self { place: self.place.then(step), mutable: self.mutable }
    }

    pub fn into_arg(self) -> Arg {
        if self.mutable { Arg::Mut(self.place) } else { Arg::Ref(self.place) }
    }
}

impl Val {
    pub const UNIT: Self = Self::Operand(Operand::UNIT);
    pub const NONE: Self = Self::Maybe { present: Operand::FALSE, payload: None };

    pub fn some(payload: Self) -> Self {
        Self::Maybe { present: Operand::TRUE, payload: Some(payload.into()) }
    }

    /// The symbolic values directly inside this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Pointer(target) | Self::Maybe { payload: Some(target), .. } => std::slice::from_ref(target),
            Self::Tuple(items) => items,
            _ => &[],
        }
    }

    /// The variable that it has been read into.
    pub fn var(&self) -> Option<Var> {
        if let Self::Operand(operand) = self { operand.var() } else { None }
    }

    /// The variable that it is, or is part of, or points into.
    pub fn root(&self) -> Option<Var> {
        if let Self::Place(view) | Self::Ref(view) = self { Some(view.place.root) } else { self.var() }
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    /// Whether it has a part that only the macro can hold.
    pub fn is_code(&self) -> bool {
        self.any(&|part| matches!(part, Self::Iter(_) | Self::Closure(_)))
    }
}

impl From<Operand> for Val {
    fn from(operand: Operand) -> Self {
        Self::Operand(operand)
    }
}

impl From<Var> for Val {
    fn from(var: Var) -> Self {
        Self::Operand(var.into())
    }
}

impl Lowerer<'_> {
    pub fn ty(&self, val: &Val) -> Ty {
        match val {
            Val::Operand(operand) => self.vars.operand_ty(operand),
            Val::Place(view) => self.vars.place_ty(&view.place),
            Val::Ref(view) => Ty::Ref(self.vars.place_ty(&view.place).into()),
            Val::Pointer(target) => Ty::Ref(self.ty(target).into()),
            Val::Tuple(items) => Ty::Tuple(items.iter().map(|item| self.ty(item)).collect()),
            Val::Maybe { payload, .. } => Ty::Maybe(payload.as_ref().map_or(Ty::Unknown, |val| self.ty(val)).into()),
            Val::Slot(_) | Val::Iter(_) | Val::Closure(_) | Val::Function(_) | Val::Never => Ty::Unknown,
        }
    }

    /// What the body sees of a parameter.
    pub fn passed(&self, var: Var) -> Val {
        let role = &self.vars[var].role;
        if role.is_owned() { var.into() } else { Val::Ref(View { place: var.into(), mutable: role.is_writable() }) }
    }

    /// Reads the value if it is still a place.
    pub fn read(&mut self, val: Val) -> Val {
        match val {
            Val::Place(view) => self.load(view.place).into(),
            Val::Slot(slot) => self.read_slot(slot),
            Val::Closure(closure) => self.copy_closure(closure),
            other => other,
        }
    }

    /// The reference that a slot holds now. Any other value stays as it is.
    pub fn resolve_slot(&mut self, val: Val) -> Val {
        if let Val::Slot(slot) = val { self.read_slot(slot) } else { val }
    }

    /// Like [`read`](Self::read), for a place that Rust would not let us move out of, though the user's code does.
    pub fn take(&mut self, val: Val) -> Val {
        match val {
            Val::Place(view) if !view.place.has_only_fields() => self.duplicate(view.place).into(),
            other => self.read(other),
        }
    }

    /// Makes the value real.
    pub fn operand(&mut self, val: Val) -> Lowered<Operand> {
        let val = if matches!(val, Val::Place(_) | Val::Slot(_)) { self.take(val) } else { val };
        let ty = self.ty(&val);
        Ok(match val {
            Val::Operand(operand) => operand,
            Val::Place(_) | Val::Slot(_) => unreachable!("it has been read"),
            Val::Ref(view) if view.mutable && self.tracked.contains(&view.place.root) => {
                return self.refuse("a `&mut` to an active value cannot be stored here; keep an index instead");
            }
            Val::Ref(view) => self.op(Op::Use, [view.into_arg()], ty),
            Val::Pointer(target) => self.spill(*target).map(|place| self.op(Op::Use, [Arg::Ref(place)], ty))?,
            Val::Tuple(items) if items.is_empty() => Operand::UNIT,
            Val::Tuple(items) => self.construct(Constructor::Tuple, items, ty)?,
            Val::Maybe { present, payload } => self.real_option(present, payload, ty)?,
            Val::Closure(closure) => self.real_closure(&closure)?,
            Val::Function(path) => self.op(Op::Pure(Code(quote!(#path))), [], Ty::Constant),
            Val::Iter(items) => self.passed_iterator(items)?,
            Val::Never => Operand::UNIT,
        })
    }

    pub fn construct(&mut self, constructor: Constructor, parts: Vec<Val>, ty: Ty) -> Lowered<Operand> {
        let args = parts.into_iter().map(|part| self.operand(part).map(Arg::from)).collect::<Lowered<Vec<_>>>()?;
        Ok(self.op(Op::Construct(constructor), args, ty))
    }

    fn real_option(&mut self, present: Operand, payload: Option<Box<Val>>, ty: Ty) -> Lowered<Operand> {
        let none = |this: &mut Self| this.op(Op::Pure(Code(quote!(__rt::None))), [], Ty::Maybe(Ty::Unknown.into()));
        let Some(payload) = payload else { return Ok(none(self)) };
        let some = |this: &mut Self| this.construct(Constructor::Payload(Code(quote!(__rt::Some))), vec![*payload], ty);
        let joined = self.choose(present, |this| Ok(some(this)?.into()), |this| Ok(none(this).into()))?;
        self.operand(joined)
    }

    /// A place that holds the value.
    pub fn spill(&mut self, val: Val) -> Lowered<Place> {
        if let Val::Place(view) = val {
            return Ok(view.place);
        }
        let operand = self.operand(val)?;
        Ok(self.variable(operand).into())
    }

    /// Follows references, as a method call or a field access does.
    pub fn autoderef(&mut self, val: Val) -> Val {
        match self.resolve_slot(val) {
            Val::Ref(view) => self.autoderef(Val::Place(view)),
            Val::Pointer(target) => self.autoderef(*target),
            val @ (Val::Operand(_) | Val::Place(_)) if matches!(self.ty(&val), Ty::Ref(_)) => {
                let target = self.deref(val).unwrap_or(Val::Never);
                self.autoderef(target)
            }
            other => other,
        }
    }

    pub fn deref(&mut self, val: Val) -> Lowered<Val> {
        Ok(match self.resolve_slot(val) {
            Val::Ref(view) => Val::Place(view),
            Val::Pointer(target) => *target,
            boxed @ Val::Closure(_) => boxed,
            Val::Place(view) => {
                // A stored reference to an active value is always shared, even in a `mut` variable.
                let is_shared =
                    self.tracked.contains(&view.place.root) && matches!(self.vars.place_ty(&view.place), Ty::Ref(_));
                Val::Place(View { place: view.place.then(Step::Deref), mutable: view.mutable && !is_shared })
            }
            other => Val::Place(View::shared(self.spill(other)?.then(Step::Deref))),
        })
    }

    /// The place behind any references.
    pub fn view(&mut self, val: Val) -> Lowered<View> {
        match self.autoderef(val) {
            Val::Place(view) => Ok(view),
            other => Ok(View::shared(self.spill(other)?)),
        }
    }

    /// The value behind any references.
    pub fn scalar(&mut self, val: Val) -> Lowered<Operand> {
        let target = self.autoderef(val);
        let read = self.read(target);
        self.operand(read)
    }

    /// The value as an argument, where a reference can stay a view.
    pub fn arg(&mut self, val: Val) -> Lowered<Arg> {
        match self.read(val) {
            Val::Ref(view) => Ok(view.into_arg()),
            Val::Pointer(target) => {
                let target = self.read(*target);
                self.spill(target).map(Arg::Ref)
            }
            other => self.operand(other).map(Arg::from),
        }
    }

    pub fn args(&mut self, vals: Vec<Val>) -> Lowered<Vec<Arg>> {
        vals.into_iter().map(|val| self.arg(val)).collect()
    }

    /// The value as an argument that is only looked at, so that a place is neither moved nor borrowed mutably.
    pub fn inspected(&mut self, val: Val) -> Lowered<Arg> {
        match val {
            Val::Place(view) => Ok(Arg::Read(view.place)),
            Val::Ref(view) => Ok(Arg::Ref(view.place)),
            other => self.arg(other),
        }
    }

    /// Splits an `Option` or `Result` into whether it holds a value, and that value.
    pub fn as_maybe(&mut self, val: Val) -> Lowered<(Operand, Option<Val>)> {
        let by_reference = matches!(self.ty(&val), Ty::Ref(_)) || matches!(val, Val::Slot(_));
        match self.autoderef(val) {
            Val::Maybe { present, payload } => {
                Ok((present, payload.map(|val| if by_reference { self.reference_to(*val) } else { *val })))
            }
            Val::Place(view) if by_reference => {
                Ok((self.is_present(&view.place), Some(Val::Ref(view.then(Step::Payload)))))
            }
            other => {
                // The payload is read later, so it must be in a variable that nothing writes.
                let read = self.read(other);
                let place = self.spill(read)?;
                Ok((self.is_present(&place), Some(Val::Place(View::shared(place.then(Step::Payload))))))
            }
        }
    }

    pub fn reference_to(&self, val: Val) -> Val {
        match val {
            Val::Place(view) => Val::Ref(view),
            Val::Operand(Operand::Var(var)) => Val::Ref(View::shared(var)),
            other => Val::Pointer(other.into()),
        }
    }
}
