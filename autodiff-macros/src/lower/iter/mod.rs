//! Iterators, lowered to loops by one mechanism.
//!
//! An [`Iter`] is a tree with the shape of `std`'s adaptors, each of which is [defined](super::library::iterators) in
//! the library. A consumer either *drives* it through a loop of its own, or *pulls* one item, as `next` does. Where
//! every item can be computed from its position, the loop is a counted one.
//!
//! Nobody can see which items were asked for until a closure is involved, so up to there the adaptors fold into
//! one [`Indexed`] source.

mod adaptor;
mod consume;
mod drive;
mod flatten;
mod indexed;
mod itertools;
mod lists;
mod owned;
mod pull;
mod source;
mod state;
mod syntax;
mod trust;
mod zip;

pub use self::adaptor::Request;
use self::indexed::Ending;
pub use self::indexed::Indexed;
use super::Val;
use super::library::iterators::{Kind, Property};
use crate::ir::Var;

#[derive(Clone)]
pub struct Iter {
    kind: Kind,
    /// The adaptor's first fields, which are its inner iterators.
    parts: Vec<Iter>,
    /// The rest. State gets a variable only once that is needed, so that loops keep known bounds.
    values: Vec<Val>,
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum End {
    Front,
    Back,
}

/// The method through which `std` would ask for the items. A few adaptors behave differently in each.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Pace {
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

    /// How the adaptor asks its inner iterators.
    fn below(self, iter: &Iter) -> Self {
        let pace = match (&iter.kind, self.end) {
            (Kind::Rev, End::Front) => return Self { end: End::Back, ..self },
            (Kind::Rev, End::Back) => return Self { end: End::Front, ..self },
            (Kind::ByFold, _) => Pace::Fold,
            (Kind::ByTryFold, _) => Pace::TryFold,
            (Kind::InPlace, _) => Pace::InPlace,
            (Kind::StepBy, End::Front) => Pace::Next,
            (Kind::Take, End::Back) => self.pace,
            _ if iter.is(Property::Stops) && self.pace != Pace::Next => Pace::TryFold,
            _ => self.pace,
        };
        Self { pace, ..self }
    }
}

impl From<Kind> for Iter {
    fn from(kind: Kind) -> Self {
        Self { kind, parts: Vec::new(), values: Vec::new() }
    }
}

impl From<Indexed> for Iter {
    fn from(items: Indexed) -> Self {
        Kind::Indexed(items.into()).into()
    }
}

impl Iter {
    fn then<const N: usize>(self, kind: Kind, values: [Val; N]) -> Self {
        Self { kind, parts: vec![self], values: values.into() }
    }

    pub fn borrowed(self) -> Self {
        self.then(Kind::Borrowed, [])
    }

    /// The iterator that a method taking a reference works on.
    fn referent(mut self) -> Self {
        if let Kind::Borrowed = self.kind { self.parts.remove(0).referent() } else { self }
    }

    fn is(&self, property: Property) -> bool {
        self.kind.adaptor().properties.contains(&property)
    }

    fn any(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.parts.iter().any(|part| part.any(test))
    }

    /// `None` unless it has its items by position, with no closure.
    fn ending(&self) -> Option<Ending> {
        match &self.kind {
            Kind::Indexed(items) => Some(items.ending),
            Kind::Cursor => self.parts[0].ending(),
            _ => None,
        }
    }

    /// Whether it goes on to a `repeat`, with no adaptor that could stop that or see its items.
    fn is_endless(&self) -> bool {
        let hands_on = self.is(Property::Silent) && !matches!(self.kind, Kind::Take | Kind::Zip);
        self.ending() == Some(Ending::Never) || hands_on && self.parts.iter().any(Self::is_endless)
    }

    fn is_of_tree(&self) -> bool {
        matches!(self.kind, Kind::Ordered) || matches!(self.kind, Kind::Copied) && self.parts[0].is_of_tree()
    }

    fn is_flattened(&self) -> bool {
        self.any(&|part| part.is(Property::Flattens))
    }

    /// Whether a program could tell that it was asked for an item that nothing uses.
    fn is_observable(&self) -> bool {
        self.any(&|part| match &part.kind {
            Kind::Indexed(items) => items.ending == Ending::Overflow,
            Kind::Plain(plain) => !plain.is_quiet,
            // Rows that are iterators were made by a closure, or are constants that a variable held.
            _ => !part.is(Property::Silent) && !part.is(Property::Flattens),
        })
    }

    /// Whether it passes over items that a program could see being made.
    fn skips_observably(&self) -> bool {
        self.any(&|part| matches!(part.kind, Kind::Skip | Kind::StepBy) && part.is_observable())
    }

    /// Whether a program could tell by which method it is asked for items, or that it is asked once it has none.
    fn shows_its_pace(&self) -> bool {
        self.has_observable_zip() || self.skips_observably()
    }

    /// Whether `std` marks it as a `FusedIterator`.
    fn is_fused(&self) -> bool {
        !self.any(&|part| matches!(part.kind, Kind::Plain(_)) || part.is(Property::Unfused))
    }

    /// Whether it may give an item after it has given `None`.
    fn may_resume(&self) -> bool {
        match self.kind {
            Kind::Plain(plain) => !plain.is_quiet,
            Kind::Fuse | Kind::Head => false,
            _ => self.is(Property::Unfused) || self.parts.iter().any(Self::may_resume),
        }
    }
}
