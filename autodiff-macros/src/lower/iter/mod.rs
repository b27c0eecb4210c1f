//! Iterators, lowered to loops by one mechanism.
//!
//! An [`Iter`] is a tree with the shape of `std`'s adaptors, and each node asks those below it for the items that
//! `std`'s would ask for. A consumer either *drives* it through a loop of its own, or *pulls* one item, as `next`
//! does. Where every item can be computed from its position, the loop is a counted one.
//!
//! Nobody can see which items were asked for until a closure is involved, so up to there the adaptors fold into
//! one [`Indexed`] source.

mod adapt;
mod consume;
mod counted;
mod drive;
mod flatten;
mod indexed;
mod owned;
mod peek;
mod pull;
mod resume;
mod skip;
mod source;
mod syntax;
mod trust;
mod zip;

use self::indexed::{Ending, Indexed};
use super::Val;
use crate::ir::{Operand, Var};

#[derive(Clone)]
pub enum Iter {
    /// Its items run no closure.
    Indexed(Indexed),
    /// Such items, of which those from `next` up to `end` are left.
    Cursor {
        items: Indexed,
        next: Var,
        end: Var,
    },
    /// A flattened iterator that has got as far as item `column` of its `row`.
    FlatCursor {
        rows: Indexed,
        row: Var,
        column: Var,
    },
    Plain(Plain),
    /// A closure that gives an `Option`.
    Generator(Box<Val>),
    /// Another iterator, which goes on from wherever this one stops.
    Borrowed(Box<Iter>),
    Chain(Box<[Iter; 2]>),
    Zip(Box<[Iter; 2]>),
    Adapted(Box<Iter>, Box<Stage>),
}

/// A variable that holds a real iterator over constants.
#[derive(Clone, Copy)]
pub struct Plain {
    var: Var,
    /// It only walks along a borrowed collection.
    is_quiet: bool,
    /// It is wrapped in the runtime's `Probed`.
    is_probed: bool,
}

#[derive(Clone)]
pub enum Stage {
    Map(Val),
    /// Replaces each item by what a closure without arguments gives.
    Generate(Val),
    /// Replaces each item by one from the real iterator in this variable, which has as many.
    Moved(Var),
    Copied,
    Inspect(Val),
    Filter(Val),
    FilterMap(Val),
    MapWhile(Val),
    TakeWhile {
        test: Val,
        is_live: State,
    },
    SkipWhile {
        test: Val,
        is_skipping: State,
    },
    Scan {
        state: State,
        step: Val,
    },
    Enumerate {
        count: State,
    },
    Take {
        remaining: State,
    },
    Skip {
        gap: State,
    },
    /// `gap` items come before the next one that is kept.
    StepBy {
        gap: State,
        step: Operand,
    },
    Rev,
    /// Ends for good once it has found nothing at the end `at`, or at either.
    Fuse {
        is_live: State,
        at: Option<End>,
    },
    Peekable(Option<Held>),
    /// With the row that it has reached, and how many items of that are gone.
    Flatten(Option<(Held, Var)>),
    /// Says which of `std`'s methods a consumer would use.
    Paced(Pace),
}

/// Something that changes as items pass. It gets a variable only once that is needed, so that loops keep known bounds.
#[derive(Clone)]
pub enum State {
    Initial(Operand),
    Variable(Var),
}

/// `item` is an `Option` with what an inner iterator last gave, which is still to be used if `is_held`.
#[derive(Clone, Copy)]
pub struct Held {
    item: Var,
    is_held: Var,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Front,
    Back,
}

/// The method through which `std` would ask for the items. A few adaptors behave differently in each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    Next,
    TryFold,
    Fold,
    /// A `Vec` is collected into its own memory, if the sizes of the items allow. Otherwise this is `Fold`.
    InPlace,
}

#[derive(Clone, Copy)]
struct Walk {
    end: End,
    pace: Pace,
}

impl Walk {
    const FORWARD: Self = Self::by_next(End::Front);

    const fn by_next(end: End) -> Self {
        Self { end, pace: Pace::Next }
    }

    /// For an adaptor that may stop early, and so cannot hand `fold` on.
    fn stoppable(self) -> Self {
        if self.pace == Pace::Next { self } else { Self { pace: Pace::TryFold, ..self } }
    }

    /// How the stage asks its inner iterator.
    fn below(self, stage: &Stage) -> Self {
        match stage {
            Stage::Rev => Self { end: if self.end == End::Front { End::Back } else { End::Front }, ..self },
            Stage::Paced(pace) => Self { pace: *pace, ..self },
            Stage::Take { .. } | Stage::TakeWhile { .. } | Stage::MapWhile(_) | Stage::Scan { .. } => self.stoppable(),
            Stage::StepBy { .. } => Self::by_next(self.end),
            _ => self,
        }
    }
}

impl Stage {
    fn function(&mut self) -> Option<&mut Val> {
        match self {
            Self::Map(f) | Self::Generate(f) | Self::Inspect(f) | Self::Filter(f) | Self::FilterMap(f) => Some(f),
            Self::MapWhile(f) | Self::TakeWhile { test: f, .. } | Self::SkipWhile { test: f, .. } => Some(f),
            Self::Scan { step, .. } => Some(step),
            _ => None,
        }
    }

    /// With the name for its variable.
    fn state(&mut self) -> Option<(&mut State, &'static str)> {
        match self {
            Self::TakeWhile { is_live, .. } | Self::Fuse { is_live, .. } => Some((is_live, "is_live")),
            Self::SkipWhile { is_skipping, .. } => Some((is_skipping, "is_skipping")),
            Self::Scan { state, .. } => Some((state, "state")),
            Self::Enumerate { count } => Some((count, "count")),
            Self::Take { remaining } => Some((remaining, "remaining")),
            Self::Skip { gap } | Self::StepBy { gap, .. } => Some((gap, "gap")),
            _ => None,
        }
    }

    /// Whether all it does is to choose, count or copy items.
    fn is_silent(&self) -> bool {
        matches!(self, Self::Enumerate { .. } | Self::Take { .. } | Self::Skip { .. } | Self::StepBy { .. })
            || matches!(self, Self::Copied | Self::Rev | Self::Fuse { .. } | Self::Peekable(_) | Self::Paced(_))
    }
}

impl From<Indexed> for Iter {
    fn from(items: Indexed) -> Self {
        Self::Indexed(items)
    }
}

impl Iter {
    pub fn borrowed(self) -> Self {
        if let Self::Borrowed(_) = self { self } else { Self::Borrowed(self.into()) }
    }

    /// The iterator that a method taking a reference works on.
    fn referent(self) -> Self {
        if let Self::Borrowed(inner) = self { *inner } else { self }
    }

    fn then(self, stage: Stage) -> Self {
        Self::Adapted(self.into(), stage.into())
    }

    fn parts(&self) -> &[Self] {
        match self {
            Self::Borrowed(inner) | Self::Adapted(inner, _) => std::slice::from_ref(inner),
            Self::Chain(sides) | Self::Zip(sides) => &sides[..],
            _ => &[],
        }
    }

    fn parts_mut(&mut self) -> &mut [Self] {
        match self {
            Self::Borrowed(inner) | Self::Adapted(inner, _) => std::slice::from_mut(inner),
            Self::Chain(sides) | Self::Zip(sides) => &mut sides[..],
            _ => &mut [],
        }
    }

    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    fn has_stage(&self, test: fn(&Stage) -> bool) -> bool {
        self.any(&|part| matches!(part, Self::Adapted(_, stage) if test(stage)))
    }

    /// `None` unless it has its items by position, with no closure.
    fn ending(&self) -> Option<Ending> {
        if let Self::Indexed(items) | Self::Cursor { items, .. } = self { Some(items.ending) } else { None }
    }

    /// Whether it goes on to a `repeat`, with no adaptor that could stop that or see its items.
    fn is_endless(&self) -> bool {
        match self {
            Self::Chain(sides) => sides.iter().any(Self::is_endless),
            Self::Adapted(inner, stage) => {
                stage.is_silent() && !matches!(**stage, Stage::Take { .. }) && inner.is_endless()
            }
            source => source.ending() == Some(Ending::Never),
        }
    }

    fn is_flattened(&self) -> bool {
        self.has_stage(|stage| matches!(stage, Stage::Flatten(_)))
            || self.any(&|part| matches!(part, Self::FlatCursor { .. }))
    }

    /// Whether a program could tell that it was asked for an item that nothing uses.
    fn is_observable(&self) -> bool {
        self.any(&|part| match part {
            Self::Plain(plain) => !plain.is_quiet,
            Self::Generator(_) | Self::Borrowed(_) => true,
            // Rows that are iterators were made by a closure, or are constants that a variable held.
            Self::Adapted(_, stage) => !stage.is_silent() && !matches!(**stage, Stage::Flatten(_)),
            source => source.ending() == Some(Ending::Overflow),
        })
    }

    /// Whether `std` marks it as a `FusedIterator`.
    fn is_fused(&self) -> bool {
        !self.any(&|part| matches!(part, Self::Plain(_) | Self::Generator(_)))
            && !self.has_stage(|stage| matches!(stage, Stage::MapWhile(_) | Stage::Scan { .. }))
    }
}
