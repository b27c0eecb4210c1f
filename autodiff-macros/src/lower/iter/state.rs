//! An iterator's state: keeping it between items, copying it, and telling the length from it.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Iter, Walk};
use crate::ir::{self, Arg, Block, Op, Operand, Ty};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::{Lowered, Lowerer, Val, View};

pub const NEEDS_POSITIONS: &str =
    "this needs the position of each item, which an earlier adaptor has lost; `collect` first";

const SHARED_STATE: &str =
    "the copy of this iterator would share something that its closure changes; `collect` it first";

/// What running through an iterator would do, besides giving its items.
#[derive(Default)]
pub struct Rehearsal {
    /// It writes a variable that is not the iterator's own.
    pub writes: bool,
    /// It runs code that the macro cannot see.
    calls: bool,
    /// The same, but for what lowering wrote itself.
    pub calls_users_code: bool,
    pub item: Option<Val>,
}

impl Iter {
    /// The adaptor's `mut` fields, with their names.
    pub(super) fn state(&mut self) -> impl Iterator<Item = (&'static str, &mut Val)> {
        let fields = self.kind.adaptor().fields[self.parts.len()..].iter().zip(&mut self.values);
        fields.filter_map(|(field, val)| Some((field.strip_prefix("mut ")?, val)))
    }

    /// The inner iterators that it pulls from, as opposed to reading by position.
    fn pulled_parts(&mut self) -> &mut [Self] {
        if let Kind::Cursor | Kind::RowCursor = self.kind { &mut [] } else { &mut self.parts }
    }

    /// Whether all its state is in variables, as that of an iterator in a `mut` binding is.
    pub(super) fn is_resumable(&mut self) -> bool {
        !matches!(self.kind, Kind::Indexed(_) | Kind::Peekable | Kind::Flatten)
            && self.state().all(|(_, state)| matches!(state, Val::Place(_)))
            && self.pulled_parts().iter_mut().all(Self::is_resumable)
    }
}

impl Lowerer<'_> {
    /// The same iterator, with its state in variables so that it can be pulled from.
    pub fn resumable(&mut self, mut iter: Iter) -> Iter {
        let mut iter = match &iter.kind {
            Kind::Indexed(items) => iter.clone().then(Kind::Cursor, [Operand::int(0).into(), items.len.clone().into()]),
            Kind::Peekable => iter.parts.remove(0).then(Kind::Peeking, [self.nothing_held(), Operand::FALSE.into()]),
            Kind::Flatten => self.steppable(iter.parts.remove(0)),
            _ => iter,
        };
        self.give_variables(&mut iter);
        iter.pulled_parts().iter_mut().for_each(|part| *part = self.resumable(part.clone()));
        iter
    }

    pub(super) fn nothing_held(&mut self) -> Val {
        self.pure(quote!(__rt::None), [], Ty::Maybe(Ty::Unknown.into())).into()
    }

    /// Moves the outermost adaptor's state into variables.
    pub(super) fn give_variables(&mut self, iter: &mut Iter) {
        let is_active = iter.is(Property::ActiveState);
        for (name, state) in iter.state() {
            if let Val::Operand(initial) = state {
                let var = self.state(name, initial.clone());
                self.tracked.extend(is_active.then_some(var));
                *state = Val::Place(View { place: var.into(), mutable: true });
            }
        }
    }

    /// How many items a `take` has left to give, or a `skip` to pass over.
    pub(super) fn count_left(&mut self, iter: &Iter) -> Lowered<Operand> {
        self.integer(iter.values[0].clone())
    }

    /// `ExactSizeIterator::len`
    pub(super) fn exact_len(&mut self, iter: &Iter) -> Lowered<Operand> {
        self.len_with(iter, &quote!(::core::iter::ExactSizeIterator::len(__arg0)))
    }

    /// The upper bound of `size_hint`, or `usize::MAX`.
    pub(super) fn most_items(&mut self, iter: &Iter) -> Lowered<Operand> {
        self.len_with(iter, &quote!(::core::iter::Iterator::size_hint(__arg0).1.unwrap_or(usize::MAX)))
    }

    fn len_with(&mut self, iter: &Iter, of_plain: &TokenStream) -> Lowered<Operand> {
        match &iter.kind {
            Kind::Indexed(items) => Ok(items.len.clone()),
            Kind::Plain(plain) => Ok(self.plain_op(of_plain.clone(), [Arg::Ref(plain.var.into())], Ty::Int)),
            _ if iter.is(Property::SameLen) => self.len_with(&iter.parts[0], of_plain),
            _ => {
                let lens = iter.parts.iter().map(|part| self.len_with(part, of_plain).map(Val::from));
                let lens = lens.collect::<Lowered<Vec<_>>>()?;
                let len = self.run(iter, "len", Walk::FORWARD, &[], &lens)?;
                self.integer(len.ok_or_else(|| self.unsupported(NEEDS_POSITIONS))?)
            }
        }
    }

    pub(super) fn clone_iterator(&mut self, mut iter: Iter) -> Lowered<Iter> {
        // A closure's copy has its own variables, but not its own copy of a closure or an iterator that it holds.
        if iter.is_observable() && self.rehearse(&iter)?.writes {
            return self.refuse(SHARED_STATE);
        }
        self.copy_state(&mut iter);
        Ok(iter)
    }

    fn copy_state(&mut self, iter: &mut Iter) {
        for (_, state) in iter.state() {
            state.root().into_iter().for_each(|var| *state = self.duplicate(var.into()).into());
        }
        // Reading a closure copies its state.
        iter.values.iter_mut().for_each(|val| *val = self.read(val.clone()));
        if let Some(items) = iter.real() {
            let copy =
                self.plain_op(quote!(::core::clone::Clone::clone(__arg0)), [Arg::Ref((*items).into())], Ty::Unknown);
            *items = self.state("items", copy);
        }
        iter.parts.iter_mut().for_each(|part| self.copy_state(part));
    }

    pub(super) fn rehearse(&mut self, iter: &Iter) -> Lowered<Rehearsal> {
        let (first_own, mut copy, mut rehearsal) = (self.vars.len(), iter.clone(), Rehearsal::default());
        let pieces = self.drops.plain_pieces;
        let (block, ()) = self.discarding(|this| {
            this.copy_state(&mut copy);
            this.walk(&copy, Walk::FORWARD, &mut |_, item| {
                rehearsal.item = Some(item);
                Ok(())
            })
        })?;
        let is_loud = |part: &Iter| matches!(part.kind, Kind::Plain(plain) if !plain.is_quiet);
        rehearsal.calls_users_code = self.drops.plain_pieces > pieces || iter.any(&is_loud);
        ir::each_inst(&block, &mut |inst| {
            rehearsal.writes |= inst.written().any(|place| place.root.index() < first_own);
            rehearsal.calls |= matches!(inst.op, Op::Opaque(_) | Op::Call(_));
            rehearsal.calls_users_code |= matches!(inst.op, Op::Call(_));
        });
        Ok(rehearsal)
    }

    pub(super) fn has_effects(&mut self, iter: &Iter) -> Lowered<bool> {
        let rehearsal = self.rehearse(iter)?;
        Ok(rehearsal.writes || rehearsal.calls || iter.any(&|part| matches!(part.kind, Kind::Borrowed)))
    }

    /// The statements that `build` would emit.
    pub(super) fn discarding<T>(&mut self, build: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(Block, T)> {
        let checkpoint = self.checkpoint();
        let built = self.nested(build);
        self.rollback(&checkpoint);
        built
    }
}
