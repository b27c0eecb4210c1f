//! Iterators, lowered to loops by one mechanism.
//!
//! An iterator is a [`Source`] followed by [`Stage`]s. For as long as every item can be computed from its position,
//! adaptors fold into an [`Indexed`] source and the loop is a counted one. Any other adaptor is a stage, which can
//! skip an item or end the loop. A consumer either *drives* the iterator through a loop of its own, or *pulls* one
//! item, as `zip` and `next` do.

mod adapt;
mod indexed;
mod resume;
mod run;
mod syntax;

use self::indexed::Indexed;
use super::value::Val;
use crate::ir::{Operand, Var};

#[derive(Clone)]
pub struct Iter {
    source: Source,
    stages: Vec<Stage>,
}

#[derive(Clone)]
enum Source {
    Indexed(Indexed),
    /// Indexed items of which those from `next` up to `end` are left.
    Cursor {
        items: Indexed,
        next: Var,
        end: Var,
    },
    /// The same items, taken from the end.
    BackCursor {
        items: Indexed,
        next: Var,
        end: Var,
    },
    /// A variable that holds a real iterator over constants.
    Plain(Var),
    /// A closure that gives an `Option`.
    Generator(Box<Val>),
    Chain {
        first: Box<Iter>,
        second: Box<Iter>,
    },
    Flatten(Box<Iter>),
    /// A flattened iterator that has got as far as item `column` of its `row`.
    FlatCursor {
        rows: Indexed,
        row: Var,
        column: Var,
    },
    /// `held` is an `Option` with what `inner` last gave, which is the next item if `is_held`.
    Peekable {
        inner: Box<Iter>,
        held: Var,
        is_held: Var,
    },
    /// Another iterator, which goes on from wherever this one stops.
    Borrowed(Box<Iter>),
}

#[derive(Clone)]
enum Stage {
    Map(Val),
    Inspect(Val),
    Filter(Val),
    FilterMap(Val),
    MapWhile(Val),
    TakeWhile(Val),
    SkipWhile {
        test: Val,
        is_skipping: Var,
    },
    Scan {
        state: Box<Val>,
        step: Val,
    },
    Copied,
    Enumerate {
        count: Var,
    },
    Take {
        remaining: Var,
    },
    /// Drops items while `gap` is positive, and after keeping one sets it to `then`.
    Skip {
        gap: Var,
        then: Operand,
    },
    Zip(Iter),
}

impl Stage {
    /// Whether it treats each item alike, whichever came before it.
    fn ignores_order(&self) -> bool {
        matches!(self, Self::Map(_) | Self::Filter(_) | Self::FilterMap(_) | Self::Copied | Self::Inspect(_))
    }

    /// Whether something in it changes as items pass, which two copies of the iterator must not share.
    fn has_state(&self) -> bool {
        match self {
            Self::Map(f)
            | Self::Inspect(f)
            | Self::Filter(f)
            | Self::FilterMap(f)
            | Self::MapWhile(f)
            | Self::TakeWhile(f) => {
                matches!(f, Val::Closure(closure) if closure.has_effects())
            }
            other => !matches!(other, Self::Copied),
        }
    }
}

impl From<Source> for Iter {
    fn from(source: Source) -> Self {
        Self { source, stages: Vec::new() }
    }
}

impl From<Indexed> for Iter {
    fn from(items: Indexed) -> Self {
        Source::Indexed(items).into()
    }
}

impl Iter {
    fn then(mut self, stage: Stage) -> Self {
        self.stages.push(stage);
        self
    }

    fn as_indexed(&self) -> Option<&Indexed> {
        match &self.source {
            Source::Indexed(items) if self.stages.is_empty() => Some(items),
            _ => None,
        }
    }
}
