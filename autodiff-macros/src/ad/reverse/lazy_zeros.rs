//! Moves the adjoint of a value that is moved. See the runtime's `Tangent::hollow`.
//!
//! An adjoint of zeros that first gets a whole term, or goes to a callee that takes it, starts hollow instead. It is
//! filled before anything else names it.

use std::cell::Cell;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Sweeps;
use super::in_place::addition;
use super::moves::lies_in;
use crate::ir::*;

pub fn move_adjoints(Sweeps { vars, reverse, params, .. }: &mut Sweeps) {
    let flag = vars.add(Name::Given("may_be_hollow".to_owned()), Ty::Bool, Role::Value, Span::call_site());
    each_block_mut(reverse, &mut |block| {
        let mut index = 0;
        while index < block.len() {
            start_hollow(block, index, vars, flag);
            index += 1;
        }
    });
    for param in params.iter_mut().filter(|param| vars[param.var].role.is_owned()) {
        let is_handed_over = |stmt: &&mut Stmt| {
            addition(stmt).is_some_and(|(sum, term)| sum.as_var() == param.adjoint && can_take(vars, term))
        };
        if let Some(stmt) = reverse.iter_mut().rfind(is_handed_over).filter(|_| !vars[param.var].ty.is_copy()) {
            absorb(stmt);
            param.is_taken = true;
        }
    }
}

fn start_hollow(block: &mut Block, index: usize, vars: &mut Vars, flag: Var) {
    let Stmt::Inst(inst) = &block[index] else { return };
    let (place, shape, code) = match (&inst.op, &inst.args[..]) {
        (Op::Runtime(Helper::Zero), [shape]) => (inst.results[0].into(), shape, quote!(__rt::hollow(__arg0))),
        (Op::Runtime(Helper::Reset), [Arg::Mut(place), shape]) => {
            (place.clone(), shape, quote!(__rt::reset_hollow(__arg0, __arg1)))
        }
        _ => return,
    };
    let (shape, span) = (shape.clone(), inst.span);
    let dry = Hollow { place, shape, span, vars, flag, is_touched: Cell::new(false), is_unfilled: None };
    if !(dry.place.has_only_fields() && !vars.place_ty(&dry.place).is_copy() && dry.follow(block, index + 1, false)) {
        return;
    }
    let Hollow { place, shape, is_touched, .. } = dry;
    let is_unfilled =
        is_touched.get().then(|| vars.add(Name::Given("is_unfilled".to_owned()), Ty::Bool, Role::Mutable, span));
    if let Stmt::Inst(inst) = &mut block[index] {
        inst.op = Op::Pure(Code(code));
    }
    Hollow { place, shape, span, vars, flag, is_touched, is_unfilled }.follow(block, index + 1, true);
    if let Some(is_unfilled) = is_unfilled {
        block.insert(index + 1, Inst::new([is_unfilled], Op::Use, [Operand::TRUE.into()], span).into());
    }
}

struct Hollow<'a> {
    place: Place,
    shape: Arg,
    span: Span,
    vars: &'a Vars,
    /// A `bool` for any test to define.
    flag: Var,
    /// Whether something names a field while the place is hollow.
    is_touched: Cell<bool>,
    /// That may empty a `Vec`, which a second filling would take for a hollow one. So this variable allows just one.
    is_unfilled: Option<Var>,
}

impl Hollow<'_> {
    /// Whether anything can be moved into the place, if it is hollow at `start`. With `edits`, does so, and sees that
    /// it is filled by the end of the block.
    fn follow(&self, block: &mut Block, start: usize, edits: bool) -> bool {
        let (mut has_moved, mut fill, mut touches) = (false, (block.len(), self.fill()), Vec::new());
        let mut is_filled = false;
        for (index, stmt) in block.iter_mut().enumerate().skip(start).filter(|(_, stmt)| self.is_named_in(stmt)) {
            if let Some(is_whole) = self.moves_in(stmt) {
                has_moved = true;
                if edits {
                    absorb(stmt);
                }
                if !is_whole {
                    continue;
                }
                fill.0 = index + 1;
            } else if let Some(lending) = self.lent_to_callee(stmt) {
                (has_moved, fill) = (true, (index, lending));
            } else if let Stmt::If(branch) = stmt {
                let sides = if branch.is_scope() { 1 } else { 2 };
                let mut sides = [&mut branch.then, &mut branch.otherwise].into_iter().take(sides).collect::<Vec<_>>();
                if sides.iter_mut().any(|side| self.follow(side, 0, false)) {
                    sides.into_iter().filter(|_| edits).for_each(|side| _ = self.follow(side, 0, true));
                    (has_moved, is_filled) = (true, true);
                }
                fill.0 = index;
            } else if let Some(guard) = self.touches_field(stmt) {
                self.is_touched.set(true);
                touches.extend(guard.map(|stmt| (index, stmt)));
                continue;
            } else {
                fill.0 = index;
            }
            break;
        }
        touches.extend((!is_filled).then_some(fill));
        touches.into_iter().rev().filter(|_| edits).for_each(|(index, stmt)| block.insert(index, stmt));
        has_moved
    }

    fn is_named_in(&self, stmt: &Stmt) -> bool {
        let mut found = false;
        each_inst(std::slice::from_ref(stmt), &mut |inst| found |= self.mentions(inst) > 0);
        found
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
        let Stmt::Inst(inst) = stmt else { return None };
        let field = inst.places().find(|place| lies_in(place, &self.place) && **place != self.place)?;
        (self.mentions(inst) == 1 && is_inline(field)).then(|| {
            let test = Inst::new(
                [self.flag],
                Op::Pure(Code(quote!(__rt::may_be_hollow(__arg0)))),
                [Arg::Ref(field.clone())],
                self.span,
            );
            [
                test.into(),
                Stmt::If(If { condition: self.flag.into(), then: vec![self.fill()], otherwise: Block::new() }),
            ]
        })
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
        Inst::new([], Op::Pure(Code(code)), args, self.span).into()
    }
}

/// Whether the way to it leads through no `Vec`.
fn is_inline(place: &Place) -> bool {
    place.path.iter().all(|step| matches!(step, Step::Field(_) | Step::Variant(..) | Step::Payload))
}

/// Whether the term of an addition is an adjoint that can be emptied.
fn can_take(vars: &Vars, term: &Place) -> bool {
    vars[term.root].is_tangent
        && !vars.place_ty(term).peeled().is_copy()
        && !term.path.iter().any(|step| matches!(step, Step::Range { .. } | Step::Assume(_) | Step::Deref))
}

fn absorb(stmt: &mut Stmt) {
    if let Stmt::Inst(inst) = stmt
        && let Some(term) = inst.args[1].source()
    {
        (inst.op, inst.args[1]) = (Op::Pure(Code(quote!(__rt::absorb(__arg0, __arg1)))), Arg::Mut(term));
    }
}
