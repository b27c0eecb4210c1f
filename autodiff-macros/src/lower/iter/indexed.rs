//! Iterators whose items can be computed from their positions.

use super::super::value::{Val, View};
use super::super::{Lowered, Lowerer};
use crate::ir::{Binary, Helper, Operand};

#[derive(Clone)]
pub struct Indexed {
    pub len: Operand,
    pub item: Item,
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
    Pair(Box<Item>, Box<Item>),
    Map(Box<Item>, Box<Val>),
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
    /// Whether computing an item runs the user's code, which skipping it must then do too.
    pub fn runs_closure(&self) -> bool {
        match self {
            Self::Map(..) | Self::Generated(_) => true,
            Self::Pair(a, b) => a.runs_closure() || b.runs_closure(),
            Self::Copied(inner) | Self::Strided { inner, .. } | Self::Reversed { inner, .. } => inner.runs_closure(),
            _ => false,
        }
    }

    /// Whether items that the iterator drops still have an effect, from a closure that changes what it captures.
    pub fn drops_effects(&self, is_dropping: bool) -> bool {
        match self {
            Self::Map(inner, function) => {
                (is_dropping && matches!(&**function, Val::Closure(closure) if closure.has_effects()))
                    || inner.drops_effects(is_dropping)
            }
            Self::Pair(position, inner) if matches!(**position, Self::Position) => inner.drops_effects(is_dropping),
            Self::Pair(a, b) => a.drops_effects(true) || b.drops_effects(true),
            Self::Strided { inner, .. } => inner.drops_effects(true),
            Self::Copied(inner) | Self::Reversed { inner, .. } => inner.drops_effects(is_dropping),
            _ => false,
        }
    }

    /// The bounds of the range that the items are mapped from, and the item for each of its values.
    pub fn over_range(&self) -> Option<(Operand, Operand, Self)> {
        match self {
            Self::Count { start, end, is_exact: true } => Some((start.clone(), end.clone(), Self::Position)),
            Self::Map(inner, function) => {
                let (start, end, inner) = inner.over_range()?;
                Some((start, end, Self::Map(inner.into(), function.clone())))
            }
            _ => None,
        }
    }
}

impl Indexed {
    pub fn wrap(self, wrap: impl FnOnce(Box<Item>) -> Item) -> Self {
        Self { len: self.len, item: wrap(self.item.into()) }
    }

    /// `len` items, from `offset` on in steps of `step`.
    pub fn strided(self, offset: Operand, step: Operand, len: Operand) -> Self {
        Self { len, item: Item::Strided { inner: self.item.into(), offset, step } }
    }
}

impl Lowerer<'_> {
    pub(super) fn item_at(&mut self, item: &Item, position: &Operand) -> Lowered<Val> {
        Ok(match item {
            Item::Position => position.clone().into(),
            Item::Count { start, end, .. } => self.helper(Helper::RangeAt, &[start, end, position]).into(),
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
            Item::Cycled { inner, len } => {
                let position = self.binary(Binary::Rem, position, len);
                self.item_at(inner, &position)?
            }
            Item::Pair(a, b) => Val::Tuple(vec![self.item_at(a, position)?, self.item_at(b, position)?]),
            Item::Map(inner, function) => {
                let inner = self.item_at(inner, position)?;
                self.apply(function, vec![inner])?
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
