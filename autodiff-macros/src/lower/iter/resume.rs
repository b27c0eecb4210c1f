//! An iterator's state: keeping it between items, copying it, and telling the length from it.

use quote::quote;

use super::{Held, Iter, Stage, State, Walk};
use crate::ir::{self, Arg, Block, Op, Operand, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val};

pub const NEEDS_POSITIONS: &str =
    "this needs the position of each item, which an earlier adaptor has lost; `collect` first";

const SHARED_STATE: &str =
    "the copy of this iterator would share something that its closure changes; `collect` it first";

/// What running through an iterator would do, besides giving its items.
pub struct Rehearsal {
    /// It writes a variable that is not the iterator's own.
    pub writes: bool,
    /// It runs code that the macro cannot see.
    pub calls: bool,
    pub item: Option<Val>,
}

impl State {
    pub(super) fn variable(&self) -> Var {
        match self {
            Self::Variable(var) => *var,
            Self::Initial(_) => unreachable!("a state gets its variable before any item passes"),
        }
    }
}

impl Iter {
    /// Whether all its state is in variables, as that of an iterator in a `mut` binding is.
    pub(super) fn is_resumable(&self) -> bool {
        !self.any(&|part| matches!(part, Self::Indexed(_)))
            && !self.has_stage(|stage| {
                matches!(stage, Stage::Peekable(None) | Stage::Flatten(None))
                    || matches!(stage.clone().state(), Some((State::Initial(_), _)))
            })
    }
}

impl Lowerer<'_> {
    /// The same iterator, with its state in variables so that it can be pulled from.
    pub(in super::super) fn resumable(&mut self, mut iter: Iter) -> Iter {
        match &mut iter {
            Iter::Indexed(items) => {
                let (next, end) = (self.state("next", Operand::int(0)), self.state("end", items.len.clone()));
                return Iter::Cursor { items: items.clone(), next, end };
            }
            Iter::Adapted(inner, stage) => match &mut **stage {
                Stage::Flatten(None) => return self.resumable_flatten((**inner).clone()),
                Stage::Peekable(held @ None) => *held = Some(self.nothing_held("peeked")),
                stage => self.hold_state(stage),
            },
            _ => {}
        }
        iter.parts_mut().iter_mut().for_each(|part| *part = self.resumable(part.clone()));
        iter
    }

    pub(super) fn nothing_held(&mut self, name: &str) -> Held {
        let none = self.pure(quote!(__rt::None), [], Ty::Maybe(Ty::Unknown.into()));
        Held { item: self.state(name, none), is_held: self.state("is_held", Operand::FALSE) }
    }

    pub(super) fn hold_state(&mut self, stage: &mut Stage) {
        let is_users = matches!(stage, Stage::Scan { .. });
        if let Some((state, name)) = stage.state() {
            let var = self.variable_of(state, name);
            self.tracked.extend(is_users.then_some(var));
        }
    }

    pub(super) fn variable_of(&mut self, state: &mut State, name: &str) -> Var {
        if let State::Initial(value) = state {
            *state = State::Variable(self.state(name, value.clone()));
        }
        state.variable()
    }

    pub(super) fn value_of(&mut self, state: &State) -> Operand {
        match state {
            State::Initial(value) => value.clone(),
            State::Variable(var) => self.load((*var).into()),
        }
    }

    /// A state without a variable is never read again.
    pub(super) fn set(&mut self, state: &State, value: Operand) {
        if let State::Variable(var) = state {
            self.store((*var).into(), value);
        }
    }

    /// `ExactSizeIterator::len`
    pub(super) fn exact_len(&mut self, iter: &Iter) -> Lowered<Operand> {
        self.len_with(iter, &quote!(::core::iter::ExactSizeIterator::len(__arg0)))
    }

    /// The upper bound of `size_hint`, or `usize::MAX`.
    pub(super) fn most_items(&mut self, iter: &Iter) -> Lowered<Operand> {
        self.len_with(iter, &quote!(::core::iter::Iterator::size_hint(__arg0).1.unwrap_or(usize::MAX)))
    }

    fn len_with(&mut self, iter: &Iter, of_plain: &proc_macro2::TokenStream) -> Lowered<Operand> {
        let lens = iter.parts().iter().map(|part| self.len_with(part, of_plain)).collect::<Lowered<Vec<_>>>()?;
        Ok(match (iter, &lens[..]) {
            (Iter::Indexed(_) | Iter::Cursor { .. }, _) => self.as_indexed(iter).expect("just checked").len,
            (Iter::Plain(plain), _) => self.plain_op(of_plain.clone(), [Arg::Ref(plain.var.into())], Ty::Int),
            (Iter::Borrowed(_), [len]) => len.clone(),
            (Iter::Chain(_), [first, second]) => self.usize_method("saturating_add", first, second),
            (Iter::Zip(_), [first, second]) => self.usize_method("min", first, second),
            (Iter::Adapted(_, stage), [len]) => self.len_after(stage, len)?,
            _ => return Err(self.unsupported(NEEDS_POSITIONS)),
        })
    }

    fn len_after(&mut self, stage: &Stage, len: &Operand) -> Lowered<Operand> {
        Ok(match stage {
            Stage::Map(_) | Stage::Generate(_) | Stage::Moved(_) | Stage::Copied | Stage::Inspect(_) => len.clone(),
            Stage::Enumerate { .. } | Stage::Rev | Stage::Peekable(None) | Stage::Paced(_) => len.clone(),
            Stage::Take { remaining } => {
                let count = self.value_of(remaining);
                self.usize_method("min", len, &count)
            }
            Stage::Skip { gap } | Stage::StepBy { gap, .. } => {
                let gap = self.value_of(gap);
                let len = self.usize_method("saturating_sub", len, &gap);
                if let Stage::StepBy { step, .. } = stage { self.usize_method("div_ceil", &len, step) } else { len }
            }
            Stage::Fuse { is_live, .. } => {
                let is_live = self.value_of(is_live);
                self.zero_unless(is_live, len.clone())
            }
            Stage::Peekable(Some(held)) => {
                let (is_held, has_item) = (self.load(held.is_held.into()), self.is_present(&held.item.into()));
                let with_held = |this: &mut Self| {
                    let more = this.usize_method("saturating_add", len, &Operand::int(1));
                    Ok(this.zero_unless(has_item, more).into())
                };
                let len = self.choose(is_held, with_held, |_| Ok(len.clone().into()))?;
                self.integer(len)?
            }
            _ => return Err(self.unsupported(NEEDS_POSITIONS)),
        })
    }

    fn zero_unless(&mut self, holds: Operand, len: Operand) -> Operand {
        self.pure(quote!(usize::from(__arg0) * __arg1), [holds.into(), len.into()], Ty::Int)
    }

    pub(super) fn clone_iterator(&mut self, iter: Iter) -> Lowered<Iter> {
        // A closure's copy has its own variables, but not its own copy of a closure or an iterator that it holds.
        if iter.is_observable() && self.rehearse(&iter)?.writes {
            return Err(self.unsupported(SHARED_STATE));
        }
        Ok(self.with_own_state(iter))
    }

    fn with_own_state(&mut self, mut iter: Iter) -> Iter {
        match &mut iter {
            Iter::Cursor { next: a, end: b, .. } | Iter::FlatCursor { row: a, column: b, .. } => {
                [a, b].into_iter().for_each(|var| self.copy_variable(var));
            }
            Iter::Plain(plain) => self.clone_real(&mut plain.var),
            Iter::Generator(function) => **function = self.read((**function).clone()),
            Iter::Adapted(_, stage) => self.copy_stage(stage),
            _ => {}
        }
        iter.parts_mut().iter_mut().for_each(|part| *part = self.with_own_state(part.clone()));
        iter
    }

    fn copy_stage(&mut self, stage: &mut Stage) {
        if let Some(function) = stage.function() {
            *function = self.read(function.clone());
        }
        if let Some((state, _)) = stage.state()
            && let State::Variable(var) | State::Initial(Operand::Var(var)) = *state
        {
            *state = State::Initial(self.duplicate(var.into()));
        }
        match stage {
            Stage::Moved(items) => self.clone_real(items),
            Stage::Peekable(Some(Held { item, is_held })) => {
                [item, is_held].into_iter().for_each(|var| self.copy_variable(var));
            }
            Stage::Flatten(Some((Held { item, is_held }, column))) => {
                [item, is_held, column].into_iter().for_each(|var| self.copy_variable(var));
            }
            _ => {}
        }
    }

    fn copy_variable(&mut self, var: &mut Var) {
        let value = self.duplicate((*var).into());
        *var = self.state("copy", value);
    }

    fn clone_real(&mut self, items: &mut Var) {
        let code = quote!(::core::clone::Clone::clone(__arg0));
        let copy = self.plain_op(code, [Arg::Ref((*items).into())], Ty::Unknown);
        *items = self.state("items", copy);
    }

    pub(super) fn rehearse(&mut self, iter: &Iter) -> Lowered<Rehearsal> {
        let first_own = self.vars.len();
        let mut rehearsal = Rehearsal { writes: false, calls: false, item: None };
        let (block, ()) = self.discarding(|this| {
            let copy = this.with_own_state(iter.clone());
            this.walk(&copy, Walk::FORWARD, &mut |_, item| {
                rehearsal.item = Some(item);
                Ok(())
            })
        })?;
        ir::each_inst(&block, &mut |inst| {
            rehearsal.writes |= inst.written().any(|place| place.root.index() < first_own);
            rehearsal.calls |= matches!(inst.op, Op::Opaque(_) | Op::Call(_));
        });
        Ok(rehearsal)
    }

    /// The statements that `build` would emit.
    pub(super) fn discarding<T>(&mut self, build: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(Block, T)> {
        let checkpoint = self.checkpoint();
        let built = self.nested(build);
        self.rollback(&checkpoint);
        built
    }
}
