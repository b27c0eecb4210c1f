//! Moves the adjoint of a value that is moved, where it would be added to zeros.
//!
//! An adjoint of zeros that first gets a whole term, or goes to a callee that takes it, starts as a *lazy zero*, whose
//! `Vec`s are empty. It is filled with real zeros before anything else names it.
//! See the runtime's `Tangent::hollow`.

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Sweeps;
use super::in_place::addition;
use super::moves::lies_in;
use crate::ir::*;

pub fn move_adjoints(Sweeps { vars, reverse, params, .. }: &mut Sweeps) {
    let flag = vars.named("may_be_hollow", Ty::Bool, Role::Value, Span::call_site());
    each_block_mut(reverse, &mut |block| {
        let mut index = 0;
        while index < block.len() {
            start_lazily(block, index, vars, flag);
            index += 1;
        }
    });
    for param in params.iter_mut().filter(|param| vars[param.var].role.is_owned() && !vars[param.var].ty.is_copy()) {
        let hands_over = |(sum, term): (&Place, &Place)| sum.as_var() == param.adjoint && can_take(vars, term);
        if let Some(stmt) = reverse.iter_mut().rfind(|stmt| addition(stmt).is_some_and(hands_over)) {
            absorb(stmt);
            param.is_taken = true;
        }
    }
}

fn start_lazily(block: &mut Block, index: usize, vars: &mut Vars, flag: Var) {
    let Stmt::Inst(inst @ Inst { op: Op::Runtime(Helper::Zero | Helper::Reset), .. }) = &block[index] else { return };
    let (place, shape, code) = match &inst.args[..] {
        [Arg::Mut(place), shape] => (place.clone(), shape.clone(), quote!(__rt::reset_hollow(__arg0, __arg1))),
        args => (inst.results[0].into(), args[0].clone(), quote!(__rt::hollow(__arg0))),
    };
    let (span, lazy) = (inst.span, Inst { op: Op::Pure(Code(code)), ..inst.clone() });
    let can_be_moved = place.has_only_fields() && !vars.place_ty(&place).is_copy();
    let mut zero = LazyZero { place, shape, span, vars, flag, is_touched: false, is_unfilled: None };
    if can_be_moved && zero.follow(block, index + 1, false) {
        zero.is_unfilled = zero.is_touched.then(|| zero.vars.named("is_unfilled", Ty::Bool, Role::Mutable, span));
        zero.follow(block, index + 1, true);
        let unfilled = zero.is_unfilled.map(|var| Stmt::op([var], Op::Use, [Operand::TRUE.into()], span));
        block.splice(index..=index, [lazy.into()].into_iter().chain(unfilled));
    }
}

struct LazyZero<'a> {
    place: Place,
    shape: Arg,
    span: Span,
    vars: &'a mut Vars,
    /// A `bool` for any test to define.
    flag: Var,
    /// Whether something names a field before the place is filled.
    is_touched: bool,
    /// That may empty a `Vec`, which a second filling would take for a lazy zero. So this variable allows just one.
    is_unfilled: Option<Var>,
}

impl LazyZero<'_> {
    /// Whether anything can be moved into the place, if it is a lazy zero at `start`. With `edits`, does so, and sees
    /// that it is filled by the end of the block.
    fn follow(&mut self, block: &mut Block, start: usize, edits: bool) -> bool {
        let (mut has_moved, mut guards, mut fill) = (false, Vec::new(), Some((block.len(), self.fill())));
        for (index, stmt) in block.iter_mut().enumerate().skip(start) {
            if !any_inst(std::slice::from_ref(stmt), &|inst| self.mentions(inst) > 0) {
                continue;
            } else if let Some(is_whole) = self.moves_in(stmt) {
                has_moved = true;
                if edits {
                    absorb(stmt);
                }
                if !is_whole {
                    continue;
                }
                fill = Some((index + 1, self.fill()));
            } else if let Some(lending) = self.lent_to_callee(stmt) {
                (has_moved, fill) = (true, Some((index, lending)));
            } else if let Some(guard) = self.touches_field(stmt) {
                self.is_touched = true;
                guards.extend(guard.map(|stmt| (index, stmt)));
                continue;
            } else if let Stmt::If(branch) = stmt
                && (self.follow(&mut branch.then, 0, false) || self.follow(&mut branch.otherwise, 0, false))
            {
                let count = if branch.is_scope() { 1 } else { 2 };
                stmt.blocks_mut()
                    .into_iter()
                    .take(count)
                    .filter(|_| edits)
                    .for_each(|side| _ = self.follow(side, 0, true));
                (has_moved, fill) = (true, None);
            } else {
                fill = Some((index, self.fill()));
            }
            break;
        }
        guards.into_iter().chain(fill).rev().filter(|_| edits).for_each(|(index, stmt)| block.insert(index, stmt));
        has_moved
    }

    fn mentions(&self, inst: &Inst) -> usize {
        let overlaps = |place: &Place| !place.is_visibly_disjoint(&self.place);
        inst.args.iter().filter(|arg| arg.root() == Some(self.place.root) && arg.place().is_none_or(overlaps)).count()
    }

    /// If it adds a term that can be moved to the place or to one of its fields, whether it is to the whole.
    fn moves_in(&self, stmt: &Stmt) -> Option<bool> {
        let (sum, term) = addition(stmt).filter(|(sum, term)| lies_in(sum, &self.place) && sum.root != term.root)?;
        (is_inline(sum) && can_take(self.vars, term)).then(|| *sum == self.place)
    }

    /// If it is a pullback that gets the place for an argument that was moved, what has to come before it.
    fn lent_to_callee(&self, stmt: &Stmt) -> Option<Stmt> {
        let Stmt::Inst(inst @ Inst { op: Op::Pullback(slots), args, .. }) = stmt else { return None };
        let pullback = args[0].operand()?.var().filter(|_| self.mentions(inst) == 1)?;
        let mut parts = args[2..].iter();
        let position = slots.iter().position(|slot| {
            let value = slot.has_value.then(|| parts.next());
            let adjoint = slot.has_adjoint.then(|| parts.next()).flatten();
            value.is_none() && adjoint.and_then(Arg::place) == Some(&self.place)
        })?;
        let code = quote!(__rt::fill_unless(__rt::Takes(__arg2).get(), #position, __arg0, __arg1));
        Some(self.call(code, Some(Arg::Ref(pullback.into()))))
    }

    /// If it names just one field of the place, what has to come before it. Most fields have nothing to fill.
    fn touches_field(&self, stmt: &Stmt) -> Option<[Stmt; 2]> {
        let inst = stmt.inst().filter(|inst| self.mentions(inst) == 1)?;
        let field = inst.places().find(|place| lies_in(place, &self.place) && **place != self.place)?;
        let test = Op::Pure(Code(quote!(__rt::may_be_hollow(__arg0))));
        let test = Stmt::op([self.flag], test, [Arg::Ref(field.clone())], self.span);
        is_inline(field).then(|| [test, Stmt::branch(self.flag, vec![self.fill()], Block::new())])
    }

    fn fill(&self) -> Stmt {
        self.call(quote!(__rt::fill(__arg0, __arg1)), None)
    }

    fn call(&self, mut code: TokenStream, more: Option<Arg>) -> Stmt {
        let mut args: Vec<_> = [Arg::Mut(self.place.clone()), self.shape.clone()].into_iter().chain(more).collect();
        if let Some(is_unfilled) = self.is_unfilled {
            let flag = Ident::new(&Placeholder::Arg(args.len()).name(), Span::call_site());
            code = quote!(if ::core::mem::take(#flag) { #code });
            args.push(Arg::Mut(is_unfilled.into()));
        }
        Stmt::op([], Op::Pure(Code(code)), args, self.span)
    }
}

/// Whether the way to it leads through no `Vec`.
fn is_inline(place: &Place) -> bool {
    place.path.iter().all(|step| matches!(step, Step::Field(_) | Step::Variant(..) | Step::Payload))
}

/// Whether the term of an addition is an adjoint that can be emptied.
fn can_take(vars: &Vars, term: &Place) -> bool {
    vars[term.root].is_tangent
        // An object's tangent has no `Vec`s to give.
        && !vars[vars.original(term.root)].is_coercible
        && !vars.place_ty(term).peeled().is_copy()
        && !term
            .path
            .iter()
            .any(|step| matches!(step, Step::Range { .. } | Step::Downcast(_) | Step::Deref | Step::Through { .. }))
}

fn absorb(stmt: &mut Stmt) {
    if let Stmt::Inst(inst) = stmt
        && let Some(term) = inst.args[1].source()
    {
        (inst.op, inst.args[1]) = (Op::Pure(Code(quote!(__rt::absorb(__arg0, __arg1)))), Arg::Mut(term));
    }
}
