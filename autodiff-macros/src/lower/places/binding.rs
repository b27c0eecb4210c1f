//! `let`, and giving a value a name or a type.

use proc_macro2::Span;
use quote::quote;
use syn::{Expr, Ident, Pat, PatIdent, Type};

use crate::ir::{Code, Meaning, Name, Op, Role, Stmt, Ty, Var};
use crate::lower::build::knowledge::Site;
use crate::lower::names::inactive::Question;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{extends_temporaries, is_place};
use crate::syntax::members::maker;
use crate::syntax::patterns::bindings;
use crate::syntax::underived::Underived;

impl Lowerer<'_> {
    pub fn local(&mut self, local: &syn::Local) -> Lowered<Val> {
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            other => (other, None),
        };
        let Some(init) = &local.init else {
            self.declare_bindings(pattern, ty);
            return Ok(Val::UNIT);
        };
        let choice = self.function_choice(pattern, &init.expr, ty);
        if let Some(choice) = choice.as_ref().filter(|choice| !self.can_stay_plain(choice)) {
            let closure = self.choose_function(choice)?;
            return self.bind_irrefutable(pattern, closure).and(Ok(Val::UNIT));
        }
        let (names, iterated) = (bindings(pattern), self.iterated_locals(&init.expr));
        let is_underived = self.is_underived(pattern, ty, &init.expr);
        let val = self.seeking_integers(is_underived, |this| this.initializer(pattern, &init.expr, ty, &iterated))?;
        let is_iterator = self.is_iterator(&init.expr);
        if let Val::Never = val {
            return Ok(val);
        }
        let val = self.resolve_slot(val);
        let val = ty.map_or(Ok(val.clone()), |ty| self.ascribe(val, ty))?;
        if let Some((_, otherwise)) = &init.diverge {
            let holds = self.test(pattern, &val)?;
            self.unless(holds, |this| this.diverging(otherwise))?;
            return self.bind_tested(pattern, val).and(Ok(Val::UNIT));
        }
        self.bind_irrefutable(pattern, val)?;
        self.plain_closures.extend(choice.and_then(|choice| self.scope.val(&choice.name)?.root()));
        let held = names.first().filter(|_| is_underived).and_then(|name| self.scope.val(&name.ident)?.root());
        self.underived.extend(held.filter(|var| matches!(self.vars[*var].ty, Ty::Unknown | Ty::Struct)));
        let iterator = names.first().filter(|_| is_iterator).and_then(|name| self.scope.val(&name.ident)?.root());
        self.plain_iterators.extend(iterator);
        self.loans.borrowers.extend(iterator.filter(|_| !iterated.is_empty()).map(|var| (var, var)));
        Ok(Val::UNIT)
    }

    pub fn underived(&self) -> Underived<'_> {
        Underived { types: self.types, generics: &[], self_ty: None }
    }

    /// Whether it declares a variable that holds a generator or the like, where that matters. Calls do not make it active.
    fn is_underived(&self, pattern: &Pat, ty: Option<&Type>, init: &Expr) -> bool {
        let Pat::Ident(PatIdent { ident, mutability, by_ref: None, .. }) = pattern else { return false };
        let underived = self.underived();
        !self.in_library
            && (mutability.is_some() || maker(init).is_some() && self.needs_lowering(init))
            && ty.map_or_else(|| underived.is_made_by(ident, init), |ty| underived.holds(ty))
    }

    /// `iterated` are the locals that `init` makes an iterator over.
    fn initializer(&mut self, pattern: &Pat, init: &Expr, ty: Option<&Type>, iterated: &[Var]) -> Lowered<Val> {
        // A pattern may borrow from a place, or take only parts of it.
        let takes_value = matches!(pattern, Pat::Ident(PatIdent { by_ref: None, .. })) || !is_place(init);
        let scoped = |this: &mut Self, lower: &dyn Fn(&mut Self) -> Lowered<Val>| {
            if takes_value && !extends_temporaries(init) { this.temporary_scope(init, lower) } else { lower(this) }
        };
        let names = bindings(pattern);
        let is_plain = !names.is_empty() && names.iter().all(|binding| self.is_plain(&binding.ident));
        match (pattern, init) {
            _ if self.in_library => self.lazy(init, ty),
            _ if is_plain && !self.has_tracked_effects(init) && !self.knowledge.taken_apart.has(&names[0].ident) => {
                let question = || Question::Initializer((&names[0].ident).into());
                let val = scoped(self, &|this| this.plain(init).inspect(|val| this.ask(question(), val.var())))?;
                val.var().into_iter().for_each(|var| self.make_plain(var));
                Ok(val)
            }
            (Pat::Ident(binding), _) if self.is_mapped_iterator(&binding.ident, init) || self.is_listing_call(init) => {
                self.iterator(init, false).map(Val::Iter)
            }
            _ if self.any_promoted(&[pattern]) => {
                self.promote_split(&[pattern], init);
                iterated.iter().for_each(|lender| self.promote(*lender));
                scoped(self, &|this| this.structure_or_plain(init, ty))
            }
            // Taken apart, its parts would be moved into a new tuple for each use.
            (Pat::Ident(_), Expr::Tuple(_)) if !self.needs_lowering(init) && !self.guess_ty(init).is_fully_known() => {
                scoped(self, &|this| this.plain(init))
            }
            (_, Expr::Closure(_)) if !self.needs_lowering(init) => {
                self.plain(init).inspect(|closure| self.plain_closures.extend(closure.var()))
            }
            _ => scoped(self, &|this| this.lazy(init, ty)),
        }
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
        self.confirm_type(ty);
        let (known, annotation) = (self.types.read(ty).unify(&self.vars.operand_ty(&value)), self.annotation(ty));
        if annotation.is_none() {
            let name = Ident::new("typed_", Span::mixed_site());
            let code = Code(quote!({ let #name: #ty = __arg0; #name }));
            return Ok(self.op(Op::Same(code), [value.into()], known).into());
        }
        let is_fresh = |var: &Var| {
            matches!(self.vars[*var].name, Name::Temporary)
                && self.vars[*var].annotation.is_none()
                && !self.vars[*var].is_coercible
                && matches!(self.block.last(), Some(Stmt::Inst(inst)) if inst.results == [*var])
        };
        let var = value.var().filter(is_fresh).unwrap_or_else(|| self.copy(value, Role::Value));
        (self.vars[var].ty, self.vars[var].annotation) = (known, annotation);
        self.likely.declare(var, ty);
        Ok(var.into())
    }

    /// The type, if it means the same outside the blocks that it is in.
    pub fn annotation(&self, ty: &Type) -> Option<Code> {
        let meaning = if matches!(ty, Type::Infer(_)) { Meaning::Inferred } else { Meaning::Unknown };
        self.imports.named_in(ty).0.is_empty().then(|| Code::meaning(meaning, ty))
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
            Val::Maybe { .. } if self.holds_exclusive_view(&val) => Ok(val),
            // Other parts could be changed in place.
            Val::Tuple(ref parts)
                if self.holds_exclusive_view(&val) && parts.iter().all(|part| matches!(part, Val::Ref(_))) =>
            {
                Ok(val)
            }
            Val::Ref(view)
                if (is_view || view.mutable) && view.place.index_vars().all(|var| self.vars[var].ty != Ty::Key) =>
            {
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
}
