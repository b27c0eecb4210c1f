//! Dropping real iterators and their items where `std` drops them.

use quote::quote;

use super::drive::Body;
use super::indexed::Item;
use super::{Iter, Plain, Walk};
use crate::ir::{Arg, Operand, Ty, Var};
use crate::lower::library::iterators::Kind;
use crate::lower::{Lowered, Lowerer, Val};

impl Iter {
    /// The variable of the real iterator that it is, or that its outermost adaptor holds.
    pub(super) fn real(&mut self) -> Option<&mut Var> {
        match (&mut self.kind, &mut self.values[..]) {
            (Kind::Plain(plain), _) => Some(&mut plain.var),
            (Kind::Moved, [Val::Operand(Operand::Var(items))]) => Some(items),
            _ => None,
        }
    }

    /// Whether that may do something when it is dropped.
    fn may_drop(&self) -> bool {
        matches!(self.kind, Kind::Moved | Kind::Plain(Plain { is_quiet: false, .. }))
    }

    /// The variables of all such that it owns, in the order that `std` drops them.
    pub(super) fn owned(&mut self) -> Vec<&mut Var> {
        match self.kind {
            _ if self.may_drop() => Vec::from_iter(self.real()),
            Kind::Borrowed => Vec::new(),
            _ => self.parts.iter_mut().flat_map(Self::owned).collect(),
        }
    }

    /// Whether its items may come from one of those, or from one that it borrows.
    pub fn has_real_items(&self) -> bool {
        self.any(&|part| part.may_drop() || matches!(part.item(), Some(Item::Adapted(iter)) if iter.has_real_items()))
    }
}

impl<'l> Lowerer<'l> {
    /// Runs `body` on each item, as a `for` loop does. However that is left, the iterator goes with it.
    pub(in super::super) fn drive(&mut self, iter: &Iter, body: &mut Body<'_, 'l>) -> Lowered<()> {
        let mut iter = iter.clone();
        if self.in_library || iter.owned().is_empty() {
            return self.walk(&iter, Walk::FORWARD, body);
        }
        self.scoped(|this| {
            for var in iter.owned().into_iter().rev() {
                let moved = this.moved_here(*var);
                *var = this.state("items", moved);
            }
            this.walk(&iter, Walk::FORWARD, body).map(|()| Val::UNIT)
        })
        .map(drop)
    }

    /// Calls an adaptor's closure, which drops the constants among its arguments when it returns, if they `may_drop`.
    pub(super) fn hand_over(&mut self, function: &Val, args: Vec<Val>, may_drop: bool) -> Lowered<Val> {
        if may_drop && args.iter().any(|arg| arg.any(&|part| self.unknown_constant(part).is_some())) {
            let checkpoint = self.checkpoint();
            let scoped = self.scoped(|this| {
                let args = args.iter().map(|arg| this.with_constants_moved(arg)).collect();
                let result = this.apply(function, args)?;
                let is_symbolic = |part: &Val| matches!(part, Val::Ref(_) | Val::Pointer(_) | Val::Slot(_));
                match result.is_code() || result.any(&is_symbolic) {
                    true => Err(this.unsupported("the result needs the item to live on")),
                    false => Ok(result),
                }
            });
            if scoped.is_ok() {
                return scoped;
            }
            self.rollback(&checkpoint);
        }
        self.apply(function, args)
    }

    fn unknown_constant(&self, val: &Val) -> Option<Var> {
        let Val::Operand(Operand::Var(var)) = val else { return None };
        (self.vars[*var].ty == Ty::Unknown && !self.is_tracked(val)).then_some(*var)
    }

    fn with_constants_moved(&mut self, val: &Val) -> Val {
        match (val, self.unknown_constant(val)) {
            (Val::Tuple(parts), _) => Val::Tuple(parts.iter().map(|part| self.with_constants_moved(part)).collect()),
            (_, Some(var)) => self.moved_here(var).into(),
            _ => val.clone(),
        }
    }

    /// As plain code, so that no pass takes the move back.
    fn moved_here(&mut self, var: Var) -> Operand {
        self.plain_op(quote!(__arg0), [Arg::Read(var.into())], Ty::Unknown)
    }

    /// Wraps the real iterators that it owns, so that they can be asked how far they are trusted, or let go of.
    pub(super) fn probe(&mut self, iter: &mut Iter) {
        match &mut iter.kind {
            Kind::Borrowed | Kind::Plain(Plain { is_probed: true, .. }) => return,
            Kind::Plain(plain) => plain.is_probed = true,
            _ => iter.parts.iter_mut().for_each(|part| self.probe(part)),
        }
        if let Some(items) = iter.real() {
            let probed = self.plain_op(quote!(__rt::Probed::new(__arg0)), [Arg::Read((*items).into())], Ty::Unknown);
            *items = self.state("items", probed);
        }
    }

    /// Drops a side of a `chain`, which has been probed.
    pub(super) fn release(&mut self, mut side: Iter) -> Val {
        for var in side.owned() {
            self.plain_op(quote!(__rt::Probed::release(__arg0)), [Arg::Mut((*var).into())], Ty::UNIT);
        }
        Val::UNIT
    }

    /// For a method that takes `&mut self`. If the iterator is a temporary, it lasts as long as the statement.
    pub(super) fn leave_over(&mut self, mut iter: Iter) {
        for var in iter.owned() {
            self.drops.note_plain(*var);
            self.drops.leave_over(*var);
        }
    }

    pub(super) fn drop_iterator(&mut self, mut iter: Iter) {
        for var in iter.owned() {
            self.plain_op(quote!(::core::mem::drop(__arg0)), [Arg::Read((*var).into())], Ty::UNIT);
        }
    }
}
