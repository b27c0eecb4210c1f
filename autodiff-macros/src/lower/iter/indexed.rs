//! Iterators whose items can be computed from their positions.

use quote::quote;

use super::{End, Iter, Walk};
use crate::ir::{Helper, Operand, Ty};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::methods::Method;
use crate::lower::{Lowered, Lowerer, Val, View};

#[derive(Clone)]
pub struct Indexed {
    pub(super) len: Operand,
    pub(super) item: Item,
    pub(super) ending: Ending,
}

/// What comes after all the items that anyone can ask for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exhausted,
    /// `iter::repeat`
    Never,
    /// An open range, whose items a program can see being asked for, since one of them may panic.
    Overflow,
}

#[derive(Clone)]
pub enum Item {
    /// The position itself.
    Position,
    /// `end` only ties the integer types together; `is_exact` says that it is also where the items stop.
    Count {
        start: Operand,
        end: Operand,
        is_exact: bool,
    },
    /// The item of a range with this start and no end.
    OpenCount(Operand),
    Element(View, Yield),
    /// A window or a chunk, which closures of the library give.
    Part {
        at: Val,
        remainder: Option<Val>,
    },
    Repeat(Val),
    /// The elements of a list of `&mut`s.
    Listed(Vec<Val>, Yield),
    /// An adaptor whose parts are all indexed, and whose state has been read.
    Adapted(Iter),
}

#[derive(Clone, Copy)]
pub enum Yield {
    Reference,
    Value,
    /// A reference if the sequence turns out to be one.
    AsBound,
}

impl Iter {
    /// Whether a walk from this end reaches each item by its position alone, and runs no closure on the way there.
    pub(super) fn is_counted(&self, end: End) -> bool {
        let below = Walk::by_next(end).below(self).end;
        match self.kind {
            Kind::Indexed(_) => true,
            Kind::Skip | Kind::StepBy => false,
            Kind::Take | Kind::Zip if end == End::Back && self.is_observable() => false,
            _ => self.is(Property::Indexable) && self.parts.iter().all(|part| part.is_counted(below)),
        }
    }

    pub(super) fn items(&self) -> &Indexed {
        let Kind::Indexed(items) = &self.kind else { unreachable!("only indexed items have positions") };
        items
    }

    pub(super) fn item(&self) -> Option<&Item> {
        if let Kind::Indexed(items) = &self.kind { Some(&items.item) } else { None }
    }

    fn indexed_parts(&mut self) -> impl Iterator<Item = &mut Indexed> {
        self.parts
            .iter_mut()
            .filter_map(|part| if let Kind::Indexed(items) = &mut part.kind { Some(&mut **items) } else { None })
    }
}

impl Indexed {
    pub(super) fn new(len: Operand, item: Item) -> Self {
        Self { len, item, ending: Ending::Exhausted }
    }

    /// If its items are mapped from a range, gives the range's bounds and takes the range's values for positions.
    pub(super) fn take_range(&mut self) -> Option<(Operand, Operand)> {
        match &mut self.item {
            Item::Count { start, end, is_exact: true } => {
                let bounds = (start.clone(), end.clone());
                self.item = Item::Position;
                Some(bounds)
            }
            Item::Adapted(iter) if iter.is(Property::SameLen) && iter.method("at", End::Front).is_none() => {
                iter.indexed_parts().next()?.take_range()
            }
            _ => None,
        }
    }

    /// Lets its open ranges wrap, and gives items that do nothing but check them, at the same positions.
    pub(super) fn take_checks(&mut self) -> Vec<Self> {
        let len = self.len.clone();
        match &mut self.item {
            Item::OpenCount(start) => {
                let wrapping = Item::Count { start: start.clone(), end: start.clone(), is_exact: false };
                vec![Self::new(len, std::mem::replace(&mut self.item, wrapping))]
            }
            Item::Adapted(iter) if !matches!(iter.kind, Kind::Rev | Kind::Cycle) => {
                let checks: Vec<_> = iter.indexed_parts().flat_map(Self::take_checks).collect();
                let strided = |check: Self| match iter.kind {
                    Kind::Skip | Kind::StepBy | Kind::Cursor => {
                        Self::new(len.clone(), Item::Adapted(Iter { parts: vec![check.into()], ..iter.clone() }))
                    }
                    _ => check,
                };
                checks.into_iter().map(strided).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Lowerer<'_> {
    /// The items that an indexable iterator has left, closures and all.
    pub(super) fn indexed(&mut self, iter: &Iter) -> Lowered<Indexed> {
        if let Kind::Indexed(items) = &iter.kind {
            return Ok((**items).clone());
        }
        let mut fixed = iter.clone();
        for part in &mut fixed.parts {
            *part = self.indexed(part)?.into();
        }
        fixed.state().for_each(|(_, state)| *state = self.read(state.clone()));
        Ok(Indexed::new(self.exact_len(&fixed)?, Item::Adapted(fixed)))
    }

    /// The item at `position`, in a walk from this end.
    pub(super) fn item_at(&mut self, items: &Indexed, end: End, position: &Operand) -> Lowered<Val> {
        Ok(match &items.item {
            Item::Position => position.clone().into(),
            Item::Count { start, end, .. } => self.helper(Helper::RangeAt, &[start, end, position]).into(),
            Item::OpenCount(start) => {
                let count = self.helper(Helper::RangeAt, &[start, start, position]);
                let args = [start, &count, position].map(|operand| operand.clone().into());
                self.pure(quote!(__rt::check_open_range(__arg0, __arg1, __arg2)), args, Ty::UNIT);
                count.into()
            }
            Item::Element(sequence, yields) => {
                let element = self.element(sequence, position);
                match yields {
                    Yield::Reference => Val::Ref(element),
                    Yield::Value => self.duplicate(element.place).into(),
                    Yield::AsBound => {
                        let bound = self.part_of_value(sequence, element);
                        self.take(bound)
                    }
                }
            }
            Item::Part { at, .. } => self.apply(at, vec![position.clone().into()])?,
            Item::Repeat(val @ Val::Operand(_)) => self.copied(val.clone())?,
            Item::Repeat(val) => self.take(val.clone()),
            Item::Listed(elements, Yield::Reference) => Val::Pointer(self.listed_element(elements, position)?.into()),
            Item::Listed(elements, _) => self.listed_element(elements, position)?,
            Item::Adapted(iter) => match self.run(iter, "at", Walk::by_next(end), &[], &[position.clone().into()])? {
                Some(item) => item,
                None => {
                    let item = self.item_at(iter.parts[0].items(), end, position)?;
                    self.pass(iter, item, Walk::by_next(end), &[])?
                }
            },
        })
    }

    pub(super) fn copied(&mut self, item: Val) -> Lowered<Val> {
        self.method(item, &Method::named("clone"), Vec::new())
    }
}
