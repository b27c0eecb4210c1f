//! `let`, assignment, and giving values names.

use proc_macro2::Span;
use quote::quote;
use syn::{Expr, ExprCall, ExprTuple, Ident, Pat, PatIdent, Type};

use crate::ir::{Arg, Code, Meaning, Name, Op, Operand, Overload, Place, Prim, Role, Spelling, Step, Stmt, Ty, Var};
use crate::lower::build::knowledge::Site;

use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::exprs::operators::{operator, prim_of};
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{bare, extends_temporaries, is_place, member_name};
use crate::syntax::patterns::bindings;

pub const UNSEEN_REFERENCE: &str = "this writes through a `&mut` that plain code made, so its target is unknown; \
                                    borrow the variable or index it directly";

const SHORT_LIVED_TARGET: &str = "this `&mut` variable can be pointed only at a variable declared before it, or at a \
                                  part of one; declare the target first, or keep an index";

impl Lowerer<'_> {
    pub fn is_promoted(&self, name: &Ident) -> bool {
        let site = Site::from(name);
        self.knowledge.promoted.has(site) && !self.knowledge.plain.has(site)
    }

    fn is_plain(&self, name: &Ident) -> bool {
        !self.in_library && self.knowledge.plain.has(name)
    }

    pub fn local(&mut self, local: &syn::Local) -> Lowered<Val> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            other => (other, None),
        };
        let Some(init) = &local.init else {
            self.declare_bindings(pattern, ty);
            return Ok(Val::UNIT);
        };
        let (names, iterated) = (bindings(pattern), self.iterated_locals(&init.expr));
        let is_plain = !names.is_empty() && names.iter().all(|binding| self.is_plain(&binding.ident));
        let val = if is_plain && !self.has_tracked_effects(&init.expr) {
            let val = self.initializer(pattern, &init.expr, |this| this.plain(&init.expr))?;
            val.var().into_iter().for_each(|var| self.make_plain(var));
            val
        } else if !self.in_library && self.any_promoted(&[pattern]) {
            self.promote_split(&[pattern], &init.expr);
            iterated.iter().for_each(|lender| self.promote(*lender));
            self.initializer(pattern, &init.expr, |this| this.structure_or_plain(&init.expr, ty))?
        } else if !self.in_library
            && matches!((pattern, &*init.expr), (Pat::Ident(_), Expr::Tuple(_)))
            && !self.needs_lowering(&init.expr)
            && !self.guess_ty(&init.expr).is_fully_known()
        {
            // Taken apart, its parts would be moved into a new tuple for each use.
            self.initializer(pattern, &init.expr, |this| this.plain(&init.expr))?
        } else if !self.in_library && matches!(*init.expr, Expr::Closure(_)) && !self.needs_lowering(&init.expr) {
            self.plain(&init.expr).inspect(|closure| self.plain_closures.extend(closure.var()))?
        } else {
            self.initializer(pattern, &init.expr, |this| this.lazy(&init.expr, ty))?
        };
        let is_iterator = self.is_iterator(&init.expr);
        if let Val::Never = val {
            return Ok(val);
        }
        let val = self.resolve_slot(val);
        let val = ty.map_or(Ok(val.clone()), |ty| self.ascribe(val, ty))?;
        match &init.diverge {
            None => {
                self.bind_irrefutable(pattern, val)?;
                let iterator =
                    names.first().filter(|_| is_iterator).and_then(|name| self.scope.val(&name.ident)?.root());
                self.plain_iterators.extend(iterator);
                self.loans.borrowers.extend(iterator.filter(|_| !iterated.is_empty()).map(|var| (var, var)));
            }
            Some((_, otherwise)) => {
                let holds = self.test(pattern, &val)?;
                self.unless(holds, |this| this.diverging(otherwise))?;
                self.bind_tested(pattern, val)?;
            }
        }
        Ok(Val::UNIT)
    }

    fn initializer(&mut self, pattern: &Pat, init: &Expr, lower: impl Fn(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        // A pattern may borrow from a place, or take only parts of it.
        let takes_value = matches!(pattern, Pat::Ident(PatIdent { by_ref: None, .. })) || !is_place(init);
        if takes_value && !extends_temporaries(init) { self.temporary_scope(init, lower) } else { lower(self) }
    }

    /// The `else` of `let .. else`, which rustc has checked never finishes.
    fn diverging(&mut self, block: &Expr) -> Lowered<Val> {
        match self.expr(block)? {
            Val::Never => Ok(Val::Never),
            _ => self.opaque(&syn::parse_quote!(::core::unreachable!()), None, Ty::Unknown),
        }
    }

    fn declare_bindings(&mut self, pattern: &Pat, ty: Option<&Type>) {
        let ty = ty.filter(|_| matches!(pattern, Pat::Ident(_)));
        for binding in bindings(pattern) {
            let role = if self.is_promoted(&binding.ident) { Role::Join } else { Role::Mutable };
            let var = self.new_var(ty.map_or(Ty::Unknown, |ty| self.types.read(ty)), role);
            self.vars[var].annotation = ty.and_then(|ty| self.annotation(ty));
            self.name(var, &binding.ident);
            self.block.push(Stmt::Declare(var));
            self.scope.bind(&binding.ident, Val::Place(View::exclusive(var)));
        }
    }

    /// Tells rustc, and the macro, the type that the user gave a value.
    pub fn ascribe(&mut self, val: Val, ty: &Type) -> Lowered<Val> {
        let is_symbolic = |part: &Val| matches!(part, Val::Ref(_) | Val::Pointer(_) | Val::Never);
        if self.in_library || val.is_code() || val.any(&is_symbolic) {
            return Ok(val);
        }
        let value = self.operand(val)?;
        self.claim_type(ty);
        let (known, annotation) = (self.types.read(ty).unify(&self.vars.operand_ty(&value)), self.annotation(ty));
        if annotation.is_none() {
            let name = Ident::new("typed_", Span::mixed_site());
            let code = Code(quote!({ let #name: #ty = __arg0; #name }));
            return Ok(self.op(Op::Same(code), [value.into()], known).into());
        }
        let is_fresh = |var: &Var| {
            matches!(self.vars[*var].name, Name::Temporary)
                && self.vars[*var].annotation.is_none()
                && matches!(self.block.last(), Some(Stmt::Inst(inst)) if inst.results == [*var])
        };
        let var = value.var().filter(is_fresh).unwrap_or_else(|| self.copy(value, Role::Value));
        (self.vars[var].ty, self.vars[var].annotation) = (known, annotation);
        Ok(var.into())
    }

    /// The type, if it means the same outside the blocks that it is in.
    pub fn annotation(&self, ty: &Type) -> Option<Code> {
        let meaning = if matches!(ty, Type::Infer(_)) { Meaning::Inferred } else { Meaning::Unknown };
        self.imports.named_in(ty).0.is_empty().then(|| Code::meaning(meaning, ty))
    }

    /// Makes `var` the variable behind a binding.
    pub fn name(&mut self, var: Var, name: &Ident) {
        self.vars[var].name = Name::Given(if name == "self" { "this".to_owned() } else { name.to_string() });
        if self.in_library {
            // The user's closures are lowered before the library has written anything active to it.
            self.tracked.insert(var);
            return;
        }
        (self.vars[var].span, self.vars[var].spelling) = (name.span(), Spelling::Users);
        self.sites.insert(var, Site::from(name));
        if self.is_plain(name) || self.knowledge.read_errors.has(self.sites[&var]) {
            self.make_plain(var);
        } else if self.is_promoted(name) {
            self.tracked.insert(var);
        }
    }

    fn make_plain(&mut self, var: Var) {
        self.tracked.remove(&var);
        self.vars[var].is_plain = true;
    }

    pub fn bind_name(&mut self, binding: &PatIdent, val: Val) -> Lowered<()> {
        let name = &binding.ident;
        let val = match (binding.by_ref, val) {
            (None, val) => self.take(val),
            (Some(_), Val::Place(view)) => {
                Val::Ref(View { mutable: view.mutable && binding.mutability.is_some(), ..view })
            }
            (Some(_), val) => self.reference_to(val),
        };
        let val = if let Val::Ref(view) = val { Val::Ref(self.lend(view)) } else { val };
        let bound = match val {
            val if binding.mutability.is_some() && binding.by_ref.is_none() => self.mutable_binding(name, val)?,
            Val::Operand(value) if !self.in_library => {
                let is_unnamed =
                    |var: &Var| matches!(self.vars[*var].role, Role::Value) && !self.sites.contains_key(var);
                let var = value.var().filter(is_unnamed).unwrap_or_else(|| self.copy(value, Role::Value));
                self.name(var, name);
                var.into()
            }
            symbolic => {
                self.keep_plain_parts(&symbolic, name);
                symbolic
            }
        };
        self.scope.bind(name, bound);
        Ok(())
    }

    fn mutable_binding(&mut self, name: &Ident, val: Val) -> Lowered<Val> {
        let site = Site::from(name);
        let is_view = (self.is_tracked(&val) || self.is_promoted(name)) && !self.knowledge.materialized.has(site);
        match val {
            Val::Iter(iter) => Ok(Val::Iter(self.resumable(iter))),
            Val::Closure(_) => Ok(val),
            Val::Ref(view) if is_view || view.mutable => {
                let declarations = self.hole();
                let slot = self.new_slot(declarations, self.vars.len(), view.mutable, Some(site));
                self.write_slot(slot, &view)?;
                Ok(Val::Slot(slot))
            }
            other => {
                let value = self.operand(other)?;
                let var = self.copy(value, Role::Mutable);
                self.name(var, name);
                Ok(Val::Place(View::exclusive(var)))
            }
        }
    }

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
        if parts.iter().any(|(_, part)| matches!(part, Expr::Range(_))) {
            return self.refuse("`..` is not supported on the left of `=`; write `_` for each part");
        }
        let whole = if let Val::Tuple(_) = val { val } else { Val::Place(View::shared(self.spill(val)?)) };
        for (step, part) in parts {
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
                self.refuse(UNSEEN_REFERENCE)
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
