//! `=` and the compound assignments.

use quote::quote;
use syn::{Expr, ExprCall, ExprTuple};

use crate::ir::{Arg, Binary, Op, Operand, Overload, Place, Prim, Step, Ty};
use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::exprs::operators::{operator, prim_of};
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{bare, member_name};

const SHORT_LIVED_TARGET: &str = "this `&mut` variable can be pointed only at a variable declared before it, or at a \
                                  part of one; declare the target first, or keep an index";

impl Lowerer<'_> {
    pub fn assign_expr(&mut self, assign: &syn::ExprAssign) -> Lowered<Val> {
        match self.expr(&assign.right)? {
            Val::Never => Ok(Val::Never),
            val => self.assign(&assign.left, val).map(|()| Val::UNIT),
        }
    }

    fn assign(&mut self, target: &Expr, val: Val) -> Lowered<()> {
        let parts: Vec<(Step, &Expr)> = match bare(target) {
            Expr::Infer(_) => return Ok(()),
            Expr::Tuple(ExprTuple { elems, .. }) | Expr::Call(ExprCall { args: elems, .. }) => {
                (0..).map(|index: usize| Step::Field(index.to_string())).zip(elems).collect()
            }
            Expr::Array(array) => (0..).map(|index| Step::Index(Operand::int(index))).zip(&array.elems).collect(),
            Expr::Struct(fields) => {
                fields.fields.iter().map(|f| (Step::Field(member_name(&f.member)), &f.expr)).collect()
            }
            place => return self.written_place(place, &val).and_then(|place| self.assign_to(place, val)),
        };
        let whole = if let Val::Tuple(_) = val { val } else { Val::Place(View::shared(self.spill(val)?)) };
        let (count, rest) = (parts.len(), parts.iter().position(|(_, part)| matches!(part, Expr::Range(_))));
        for (index, (step, part)) in parts.into_iter().enumerate().filter(|(index, _)| Some(*index) != rest) {
            let step = match step {
                _ if rest.is_none_or(|rest| index < rest) => step,
                Step::Field(_) => Step::Field((self.tuple_len(&whole)? + index).saturating_sub(count).to_string()),
                _ => {
                    let len = self.view(whole.clone()).map(|array| self.len(&array.place))?;
                    Step::Index(self.binary(Binary::Sub, &len, &Operand::int(count - index)))
                }
            };
            let value = self.part(&whole, step)?;
            let value = self.take(value);
            self.assign(part, value)?;
        }
        Ok(())
    }

    /// Lowers the left of an assignment. If plain code made the `&mut`, as in `*rows.last_mut().unwrap() = val`,
    /// an active `val` reaches what that code borrows.
    fn written_place(&mut self, target: &Expr, val: &Val) -> Lowered<Val> {
        let place = match bare(target) {
            Expr::Index(entry) if matches!(bare(&entry.index), Expr::Tuple(_)) => self.written_entry(entry)?,
            _ => self.structure(target, None)?,
        };
        if matches!(&place, Val::Place(view) if !view.mutable) && self.is_tracked(val) {
            self.promote_lenders(target);
        }
        Ok(place)
    }

    fn assign_to(&mut self, target: Val, val: Val) -> Lowered<()> {
        if let Val::Slot(slot) = target {
            let written = match &val {
                Val::Ref(view) if self.slot_accepts(slot, view) => {
                    self.lend_to_variable(view);
                    self.write_slot(slot, view)
                }
                _ => self.refuse(SHORT_LIVED_TARGET),
            };
            return written.inspect_err(|reason| self.materialize(slot, &reason.message));
        }
        let place = self.writable(target, &val)?;
        let value = self.operand(val)?;
        self.store(place, value);
        Ok(())
    }

    /// The place that `val` is about to be written to.
    fn writable(&mut self, target: Val, val: &Val) -> Lowered<Place> {
        match target {
            Val::Place(view) if view.mutable => Ok(view.place),
            Val::Place(view) => {
                if self.is_tracked(val) {
                    self.promote(view.place.root);
                }
                self.unseen_reference(&view.place)
            }
            other if self.holds_exclusive_view(&other) => {
                self.refuse("a value that holds a `&mut` to an active value cannot be reassigned; bind a new one")
            }
            _ => self.refuse("an iterator or closure over active values cannot be reassigned; bind a new one"),
        }
    }

    pub fn compound_assign(&mut self, expr: &syn::ExprBinary) -> Lowered<Val> {
        let checkpoint = self.checkpoint();
        let val = self.expr(&expr.right)?;
        if let Val::Never = val {
            return Ok(val);
        }
        let middle = self.block.len();
        let target = self.written_place(&expr.left, &val)?;
        let place = self.writable(target.clone(), &val)?;
        // Only on two primitives is the right side evaluated first.
        let is_primitive = |ty: Ty| ty.is_scalar() && !ty.is_generic_float();
        let (left, right) = (self.vars.place_ty(&place), self.ty(&val));
        let is_overloaded = [&left, &right].iter().any(|ty| **ty != Ty::Unknown && !is_primitive((*ty).clone()));
        if self.in_library || is_primitive(left) && !is_overloaded || !self.order_shows(&checkpoint, middle) {
            return self.update_place(expr, target, val);
        }
        self.rollback(&checkpoint);
        let is_primitive = if is_overloaded { Operand::FALSE } else { self.is_primitive(place, &checkpoint) };
        let right_first = |this: &mut Self| {
            let val = this.expr(&expr.right)?;
            this.written_place(&expr.left, &val).and_then(|target| this.update_place(expr, target, val))
        };
        self.choose(is_primitive, right_first, |this| {
            let target = this.written_place(&expr.left, &Val::UNIT)?;
            this.expr(&expr.right).and_then(|val| this.update_place(expr, target, val))
        })
    }

    fn update_place(&mut self, expr: &syn::ExprBinary, target: Val, val: Val) -> Lowered<Val> {
        let place = self.writable(target, &val)?;
        let operator = operator(&expr.op).ok_or_else(|| self.unsupported(PLAIN_CODE))?;
        let ty = self.value_ty(&place);
        let updated = match (prim_of(operator), &ty) {
            (Some(prim), Ty::Float(kind)) => {
                return self.as_float(val, kind).map(|value| self.update(prim, place, value));
            }
            (Some(prim), ty) if !ty.is_scalar() => {
                if !self.is_tracked(&val) && !self.tracked.contains(&place.root) {
                    return self.constant_update(expr, place, val);
                }
                let old = self.duplicate(place.clone());
                self.overloaded(Overload::Assign(prim), vec![old.into(), val])?
            }
            _ => {
                let old = self.load(place.clone());
                self.integer_operator(Op::Binary(operator), vec![old.into(), val], ty)?.into()
            }
        };
        let updated = self.operand(updated)?;
        self.store(place, updated);
        Ok(Val::UNIT)
    }

    /// `place op= val` on constants of unknown type.
    fn constant_update(&mut self, expr: &syn::ExprBinary, place: Place, val: Val) -> Lowered<Val> {
        // As plain code, a right side that only looks at an active value would seem to carry it to the place.
        if !self.needs_lowering(&expr.right) {
            return self.refuse(PLAIN_CODE);
        }
        let (op, args) = (&expr.op, vec![Arg::Mut(place), self.arg(val)?]);
        self.plain_statement(Vec::new(), quote!(*(__arg0) #op __arg1;), args, None);
        Ok(Val::UNIT)
    }

    /// `place op= value` on floats.
    pub fn update(&mut self, prim: Prim, place: Place, value: Operand) -> Val {
        let ty = self.vars.operand_ty(&value);
        self.vars[place.root].ty.refine(&place.path, &ty);
        if matches!(prim, Prim::Add | Prim::Sub) {
            self.effect(Op::Update(prim), [Arg::Mut(place), value.into()]);
        } else {
            let old = self.load(place.clone());
            let ty = self.vars.operand_ty(&old).unify(&ty);
            let new = self.op(Op::Math(prim), [old.into(), value.into()], ty);
            self.store(place, new);
        }
        Val::UNIT
    }
}
