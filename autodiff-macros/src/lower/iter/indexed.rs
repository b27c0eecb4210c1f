//! Iterators whose items can be computed from their positions.

use quote::quote;

use super::End;
use super::trust::Shape;
use crate::ir::{Binary, Helper, Operand, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val, View};

#[derive(Clone)]
pub struct Indexed {
    pub len: Operand,
    pub item: Item,
    pub shape: Shape,
    pub ending: Ending,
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
    Window {
        sequence: View,
        size: Operand,
    },
    /// `total` is `None` where every chunk is full.
    Chunk {
        sequence: View,
        size: Operand,
        total: Option<Operand>,
    },
    /// Chunks counted from the end.
    BackChunk {
        sequence: View,
        size: Operand,
        total: Operand,
    },
    Repeat(Box<Val>),
    /// What a closure without arguments gives.
    Generated(Box<Val>),
    /// What a real iterator has at this end.
    Moved(Var, End),
    Pair(Box<Item>, Box<Item>),
    /// With whether the inner item may have a destructor.
    Map(Box<Item>, Box<Val>, bool),
    Copied(Box<Item>),
    /// The inner item at `offset + position * step`.
    Strided {
        inner: Box<Item>,
        offset: Operand,
        step: Operand,
    },
    /// The inner item at `len - 1 - position`.
    Reversed {
        inner: Box<Item>,
        len: Operand,
    },
    /// The inner item at `position % len`.
    Cycled {
        inner: Box<Item>,
        len: Operand,
    },
}

#[derive(Clone, Copy)]
pub enum Yield {
    Reference,
    Value,
    /// A reference if the sequence turns out to be one.
    AsBound,
}

impl Item {
    /// The bounds of the range that the items are mapped from, and the item for each of its values.
    pub fn over_range(&self) -> Option<(Operand, Operand, Self)> {
        match self {
            Self::Count { start, end, is_exact: true } => Some((start.clone(), end.clone(), Self::Position)),
            Self::Map(inner, function, may_drop) => {
                let (start, end, inner) = inner.over_range()?;
                Some((start, end, Self::Map(inner.into(), function.clone(), *may_drop)))
            }
            _ => None,
        }
    }

    /// Lets its open ranges wrap, and gives items that do nothing but check them, at the same positions.
    pub fn take_checks(&mut self) -> Vec<Self> {
        match self {
            Self::OpenCount(start) => {
                let wrapping = Self::Count { start: start.clone(), end: start.clone(), is_exact: false };
                vec![std::mem::replace(self, wrapping)]
            }
            Self::Pair(a, b) => [a.take_checks(), b.take_checks()].concat(),
            Self::Map(inner, ..) | Self::Copied(inner) => inner.take_checks(),
            Self::Strided { inner, offset, step } => {
                let strided =
                    |check: Self| Self::Strided { inner: check.into(), offset: offset.clone(), step: step.clone() };
                inner.take_checks().into_iter().map(strided).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Indexed {
    pub fn new(len: Operand, item: Item, shape: Shape) -> Self {
        Self { len, item, shape, ending: Ending::Exhausted }
    }

    pub fn wrap(self, wrap: impl FnOnce(Box<Item>) -> Item) -> Self {
        Self { item: wrap(self.item.into()), ..self }
    }

    pub fn shaped(self, shape: fn(Box<Shape>) -> Shape) -> Self {
        Self { shape: shape(self.shape.into()), ..self }
    }

    /// `len` items, from `offset` on in steps of `step`.
    pub fn strided(self, offset: Operand, step: Operand, len: Operand) -> Self {
        Self { len, item: Item::Strided { inner: self.item.into(), offset, step }, ..self }
    }

    pub fn reversed(self) -> Self {
        let len = self.len.clone();
        self.wrap(|inner| Item::Reversed { inner, len }).shaped(Shape::Counted)
    }

    pub fn enumerated(self, first: Operand) -> Self {
        let count = Item::Strided { inner: Item::Position.into(), offset: first, step: Operand::int(1) };
        self.wrap(|item| Item::Pair(count.into(), item))
    }
}

impl Lowerer<'_> {
    pub(super) fn taken(&mut self, items: Indexed, count: &Operand) -> Indexed {
        let len = self.usize_method("min", &items.len, count);
        let items = items.strided(Operand::int(0), Operand::int(1), len).shaped(Shape::Counted);
        Indexed { ending: Ending::Exhausted, ..items }
    }

    pub(super) fn paired(&mut self, first: Indexed, second: Indexed) -> Indexed {
        let len = self.usize_method("min", &first.len, &second.len);
        let shape = Shape::Both([first.shape, second.shape].into());
        Indexed::new(len, Item::Pair(first.item.into(), second.item.into()), shape)
    }

    /// What a cursor has left.
    pub(super) fn remaining(&mut self, items: &Indexed, next: Var, end: Var) -> Indexed {
        let (next, end) = (self.load(next.into()), self.load(end.into()));
        let len = self.binary(Binary::Sub, &end, &next);
        items.clone().strided(next, Operand::int(1), len)
    }

    pub(super) fn item_at(&mut self, item: &Item, position: &Operand) -> Lowered<Val> {
        Ok(match item {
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
            Item::Window { sequence, size } => Val::Ref(self.subslice(sequence, position, size)),
            Item::Chunk { sequence, size, total } => {
                let start = self.binary(Binary::Mul, position, size);
                let len = total.as_ref().map_or(size.clone(), |total| {
                    let left = self.binary(Binary::Sub, total, &start);
                    self.usize_method("min", size, &left)
                });
                Val::Ref(self.subslice(sequence, &start, &len))
            }
            Item::BackChunk { sequence, size, total } => {
                let taken = self.binary(Binary::Mul, position, size);
                let end = self.binary(Binary::Sub, total, &taken);
                let len = self.usize_method("min", size, &end);
                let start = self.binary(Binary::Sub, &end, &len);
                Val::Ref(self.subslice(sequence, &start, &len))
            }
            Item::Repeat(val) if matches!(**val, Val::Operand(_)) => self.copied(*val.clone())?,
            Item::Repeat(val) => self.take(*val.clone()),
            Item::Generated(function) => self.apply(function, Vec::new())?,
            Item::Moved(items, end) => {
                let item = self.plain_next(*items, *end);
                self.plain_payload(item)?
            }
            Item::Cycled { inner, len } => {
                let position = self.binary(Binary::Rem, position, len);
                self.item_at(inner, &position)?
            }
            Item::Pair(a, b) => Val::Tuple(vec![self.item_at(a, position)?, self.item_at(b, position)?]),
            Item::Map(inner, function, may_drop) => {
                let inner = self.item_at(inner, position)?;
                self.hand_over(function, vec![inner], *may_drop)?
            }
            Item::Copied(inner) => {
                let inner = self.item_at(inner, position)?;
                self.copied(inner)?
            }
            Item::Strided { inner, offset, step } => {
                let distance = self.binary(Binary::Mul, position, step);
                let position = self.binary(Binary::Add, offset, &distance);
                self.item_at(inner, &position)?
            }
            Item::Reversed { inner, len } => {
                let last = self.binary(Binary::Sub, len, &Operand::int(1));
                let position = self.binary(Binary::Sub, &last, position);
                self.item_at(inner, &position)?
            }
        })
    }

    pub(super) fn copied(&mut self, item: Val) -> Lowered<Val> {
        self.method(item, &super::super::method::Method::named("clone"), Vec::new())
    }
}
