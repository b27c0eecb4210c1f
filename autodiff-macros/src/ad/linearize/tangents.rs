//! Where each variable's tangent is, and how to read one.

use quote::quote;

use super::Linearizer;
use crate::ad::{copy_of, placeholder, shape_op};
use crate::ir::*;

#[derive(Clone)]
pub enum Tangent {
    /// That of a float which never changes.
    Term(Operand),
    Stored(Var),
    /// A parameter's, which is an `Option` because the argument may be a constant.
    Optional(Var),
    /// The same, for floats in a slice or an array. For a constant, the variable is the value itself and `is_given` is
    /// false. That way it can always be read, and so loops over it can be vectorized.
    Flagged {
        var: Var,
        is_given: Var,
    },
}

impl Linearizer<'_> {
    /// A new variable that is the tangent of `primal` from now on.
    pub(super) fn tangent_var(&mut self, primal: Var, role: Role) -> Var {
        let vars = &mut self.out.vars;
        let ty = tangent_ty(&vars[primal].ty, role.is_owned());
        let var = vars.add(Name::Prefixed("dot_", primal), ty, role, vars[primal].span);
        (vars[var].is_tangent, vars[var].checkpoint) = (true, vars[primal].checkpoint);
        self.tangents.insert(primal, Tangent::Stored(var));
        var
    }

    /// An instruction that gives the tangent of a value of type `of`.
    pub(super) fn tangent_op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, of: &Ty) -> Var {
        let var = self.out.op(op, args, tangent_ty(of, true));
        self.out.vars[var].is_tangent = true;
        var
    }

    pub(super) fn define(&mut self, primal: Var, term: Operand) {
        let info = &self.out.vars[primal];
        if info.ty.peeled().is_float() && !info.role.is_writable() {
            let is_named = matches!(info.name, Name::Given(_));
            if let Some(var) = term.var().filter(|var| matches!(self.out.vars[*var].name, Name::Temporary)) {
                self.out.vars[var].checkpoint = self.out.vars[primal].checkpoint;
                if is_named {
                    self.out.vars[var].name = Name::Prefixed("dot_", primal);
                }
            }
            self.tangents.insert(primal, Tangent::Term(term));
        } else {
            let role = if info.role.is_writable() { Role::Mutable } else { Role::Value };
            let var = self.tangent_var(primal, role);
            match self.out.code.last_mut() {
                Some(Stmt::Inst(last)) if is_made_for_this(last, &term, self.out.vars) => last.results = vec![var],
                _ => _ = self.out.define(var, Op::Use, [term.into()]),
            }
        }
    }

    pub(super) fn start_at_zero(&mut self, var: Var) {
        self.out.span = self.out.vars[var].span;
        let zero = self.zero_like(&var.into());
        self.define(var, zero);
    }

    /// The place that holds an argument, if a derivative flows from it.
    pub(super) fn active(&self, arg: &Arg) -> Option<Place> {
        let is_active = self.activity.is_active_arg(self.out.vars, arg, self.position);
        arg.source().filter(|place| is_active && self.tangents.contains_key(&place.root))
    }

    /// The tangent of a place in memory, as a place.
    pub(super) fn mirror(&mut self, place: &Place) -> Option<Place> {
        let root = match self.tangents.get(&place.root)?.clone() {
            Tangent::Term(term) => self.variable(term, &self.out.vars[place.root].ty.clone()),
            Tangent::Stored(var) | Tangent::Optional(var) | Tangent::Flagged { var, .. } => var,
        };
        let (mut ty, mut mirrored) = (self.out.vars[place.root].ty.clone(), Place::from(root));
        for step in &place.path {
            // A reference has its target's tangent, so there is nothing to follow.
            if !(*step == Step::Deref && matches!(ty, Ty::Ref(_))) {
                mirrored.path.push(step.clone());
            }
            ty = ty.after(step);
        }
        Some(mirrored)
    }

    pub(super) fn variable(&mut self, tangent: Operand, of: &Ty) -> Var {
        tangent.var().unwrap_or_else(|| self.tangent_op(Op::Use, [tangent.into()], of))
    }

    /// The argument's tangent, borrowed as the argument is, for the runtime's `Loan`. It is `()` for a constant.
    pub(super) fn loan(&mut self, arg: &Arg) -> Arg {
        let Some((place, mirrored)) = self.active(arg).and_then(|place| Some((place.clone(), self.mirror(&place)?)))
        else {
            return Operand::UNIT.into();
        };
        let (code, flag) = match self.tangents[&place.root] {
            Tangent::Optional(var) => {
                let var = placeholder(var);
                (quote!(match #var { __rt::Some(#var) => __rt::Some(__arg0), __rt::None => __rt::None }), None)
            }
            Tangent::Flagged { is_given, .. } => {
                (quote!(if __arg1 { __rt::Some(__arg0) } else { __rt::None }), Some(is_given.into()))
            }
            _ if matches!(arg, Arg::Mut(_)) => return Arg::Mut(mirrored),
            _ => return Arg::Ref(mirrored),
        };
        self.out.op(Op::Pure(Code(code)), [Arg::Ref(mirrored)].into_iter().chain(flag), Ty::Constant).into()
    }

    /// The tangent of a float, unless it is known to be zero.
    pub(super) fn term(&mut self, arg: &Arg) -> Option<Operand> {
        let place = self.active(arg)?;
        match &self.tangents[&place.root] {
            Tangent::Term(term) => Some(term.clone()),
            _ => Some(self.copy(arg, None)),
        }
    }

    /// The argument's tangent, as a value of its own. `home` is where the argument's value is now, if it has moved.
    pub(super) fn copy(&mut self, arg: &Arg, home: Option<&Place>) -> Operand {
        let (ty, source) = (self.out.vars.arg_ty(arg), arg.source());
        let Some(place) = self.active(arg) else {
            let is_evident = ty.peeled().is_scalar() || ty == Ty::UNIT;
            return match home.or(source.as_ref()).filter(|_| !is_evident) {
                Some(home) => self.zero_like(home),
                None => self.zero_of(&ty),
            };
        };
        let (tangent, vars) = (self.tangents[&place.root].clone(), &*self.out.vars);
        let is_coerced = home.is_some_and(|home| vars.place_ty(home).holds_reference()) || ty.holds_reference();
        let is_coerced = is_coerced || vars[place.root].is_coercible;
        let is_exact = match &tangent {
            Tangent::Term(term) => return term.clone(),
            Tangent::Optional(_) => false,
            _ if ty.peeled().is_float() => true,
            Tangent::Flagged { .. } => false,
            Tangent::Stored(var) if place.path.is_empty() => vars[*var].role.is_owned() && !is_coerced,
            Tangent::Stored(_) => ty.is_fully_known() && !is_coerced && !matches!(ty, Ty::Seq(SeqKind::Slice, _)),
        };
        let Some(mirrored) = is_exact.then(|| self.mirror(&place)).flatten() else {
            let fitted = self.fitted(arg, home.unwrap_or(&place));
            self.out.vars[fitted].is_coercible = is_coerced;
            return fitted.into();
        };
        let read = copy_of(mirrored, &tangent_ty(&ty, true));
        let value = Operand::from(self.tangent_op(Op::Use, [read], &ty));
        let Tangent::Flagged { is_given, .. } = tangent else { return value };
        let zero = self.out.zero(&ty);
        self.out.math(Prim::Select, &[&is_given.into(), &value, &zero], ty.peeled())
    }

    /// A copy of the argument's tangent with the type and shape that the value in `home` calls for.
    pub(super) fn fitted(&mut self, arg: &Arg, home: &Place) -> Var {
        let source = arg.source().map_or(Operand::UNIT.into(), |place| self.loan(&Arg::Ref(place)));
        let shape = self.shape(home, home.passes_field() || arg.place().is_some_and(Place::passes_field));
        let (fit, ty) = (Op::Same(Code(quote!(__rt::fitted(__arg0, __arg1)))), self.out.vars.place_ty(home));
        self.tangent_op(fit, [source, shape], &ty)
    }

    pub(super) fn shape(&mut self, place: &Place, may_be_skipped: bool) -> Arg {
        Arg::Ref(self.out.op(shape_op(may_be_skipped), [Arg::Ref(place.clone())], Ty::Record).into())
    }

    pub(super) fn zero_like(&mut self, place: &Place) -> Operand {
        let ty = self.out.vars.place_ty(place);
        if ty.peeled().is_scalar() {
            return self.zero_of(&ty);
        }
        let shape = self.shape(place, true);
        self.tangent_op(Op::Runtime(Helper::Zero), [shape], &ty).into()
    }

    /// The zero tangent of a float, or of something with no derivative.
    fn zero_of(&mut self, ty: &Ty) -> Operand {
        if ty.peeled().is_float() {
            self.out.zero(ty)
        } else {
            self.tangent_op(Op::Pure(Code(quote!(__rt::NoTangent))), [], ty).into()
        }
    }
}

/// Whether `last` makes `tangent`, which nothing else has a name for.
fn is_made_for_this(last: &Inst, tangent: &Operand, vars: &Vars) -> bool {
    let is_fresh = |var: Var| vars[var].is_tangent && matches!(vars[var].name, Name::Temporary);
    last.result().is_some_and(|var| tangent.var() == Some(var) && is_fresh(var) && !vars[var].ty.is_float())
}

/// What is known of the tangent of a `ty`. A slice's is a slice where it is borrowed, and otherwise a `Vec`.
fn tangent_ty(ty: &Ty, is_owned: bool) -> Ty {
    let inner = |ty: &Ty| tangent_ty(ty, true);
    match ty {
        Ty::Ref(target) => inner(target),
        Ty::Seq(SeqKind::Slice, element) if is_owned => Ty::Seq(SeqKind::Vec, inner(element).into()),
        Ty::Seq(kind, element) => Ty::Seq(*kind, inner(element).into()),
        Ty::Tuple(items) if !items.is_empty() => Ty::Tuple(items.iter().map(inner).collect()),
        Ty::Collection(kind, item) => Ty::Collection(*kind, inner(item).into()),
        Ty::Maybe(payload) => Ty::Maybe(inner(payload).into()),
        Ty::Tuple(_) | Ty::Int | Ty::Bool => Ty::Constant,
        other => other.clone(),
    }
}
