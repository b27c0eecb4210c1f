//! How far `std` trusts an iterator's length, which it decides by the iterator's type.
//!
//! With enough trust, `zip` and `take` stop by counting. Without it they stop when an inner iterator gives `None`,
//! and on the way to that a closure may run for an item that is thrown away.

use quote::quote;

use super::indexed::Yield;
use super::{End, Iter, Pace, Plain, Stage, Walk};
use crate::ir::{Arg, Operand, Place, SeqKind, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val};

/// As much of an iterator's type as trust depends on.
#[derive(Clone)]
pub enum Shape {
    /// A half-open range, or parts of a slice.
    Random,
    Elements(Place, Yield),
    /// Any other source whose length is trusted.
    Sized,
    Untrusted,
    /// Its length may be trusted, and nothing can find out.
    Unknown,
    Plain(Plain),
    /// An adaptor that keeps the length, but not random access.
    Counted(Box<Shape>),
    Skip(Box<Shape>),
    StepBy(Box<Shape>),
    Both(Box<[Shape; 2]>),
}

/// The private traits of `std`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    /// `TrustedRandomAccess`, which implies the others.
    Random,
    /// `TrustedRandomAccessNoCoerce`: also an owned sequence of `Copy` elements.
    Unchecked,
    /// `TrustedLen`
    Length,
}

/// A question about a type, whose answer may be yes.
pub struct Trust {
    shape: Shape,
    walk: Walk,
}

impl Shape {
    /// The inner shapes, each with the level that it must have for this one to have `level`. `None` if it cannot.
    fn needs(&self, level: Level) -> Option<Vec<(&Self, Level)>> {
        match (self, level) {
            (Self::Elements(_, Yield::Value), Level::Random) => None,
            (Self::Random | Self::Elements(..) | Self::Plain(_), _) | (Self::Sized | Self::Unknown, Level::Length) => {
                Some(Vec::new())
            }
            (Self::Skip(inner) | Self::StepBy(inner), Level::Length) => Some(vec![(inner, Level::Random)]),
            (Self::Counted(inner), Level::Length) | (Self::Skip(inner), _) => Some(vec![(inner, level)]),
            (Self::Both(sides), _) => Some(sides.iter().map(|side| (side, level)).collect()),
            _ => None,
        }
    }

    /// The sources that decide whether it has `level`, from the last to the first. `None` if it cannot have it.
    fn deciders(&self, level: Level) -> Option<Vec<(&Self, Level)>> {
        let needs = self.needs(level)?;
        if needs.is_empty() {
            return Some(vec![(self, level)]);
        }
        Some(needs.into_iter().rev().map(|(inner, level)| inner.deciders(level)).collect::<Option<Vec<_>>>()?.concat())
    }

    fn may_have(&self, level: Level) -> bool {
        self.deciders(level).is_some()
    }

    /// The real iterator that is certain to be asked first for an item from the front.
    fn first_asked(&self) -> Option<Var> {
        match self {
            Self::Plain(plain) => Some(plain.var),
            Self::Skip(inner) | Self::StepBy(inner) => inner.first_asked(),
            Self::Both(sides) => sides[0].first_asked(),
            _ => None,
        }
    }

    /// Whether the first source is a `Vec`, or may be, whose memory `collect` could use again.
    fn may_own_memory(&self, is_array: &dyn Fn(&Place) -> bool) -> bool {
        match self {
            Self::Elements(place, Yield::Value | Yield::AsBound) => !is_array(place),
            Self::Counted(inner) | Self::Skip(inner) => inner.may_own_memory(is_array),
            Self::Both(sides) => sides[0].may_own_memory(is_array),
            _ => false,
        }
    }
}

impl Trust {
    /// Whether `std` may trust the type though [`Lowerer::is_trusted`] says no.
    pub fn is_in_doubt(&self) -> bool {
        let is_unknown = |(source, level): &(&Shape, Level)| match source {
            Shape::Plain(plain) => !plain.is_probed && *level != Level::Length,
            other => matches!(other, Shape::Unknown),
        };
        match self.walk.pace {
            Pace::Next | Pace::TryFold => false,
            Pace::Fold => self.shape.deciders(Level::Length).is_some_and(|sources| sources.iter().any(is_unknown)),
            Pace::InPlace => true,
        }
    }
}

impl Lowerer<'_> {
    /// What decides whether a `zip` of these stops by counting. `None` if it never does.
    pub(super) fn trust_in(&mut self, sides: &[Iter; 2], walk: Walk) -> Lowered<Option<Trust>> {
        let shape = Shape::Both([self.shape(&sides[0])?, self.shape(&sides[1])?].into());
        let is_possible = match walk.pace {
            Pace::Next | Pace::TryFold => shape.may_have(Level::Random),
            Pace::Fold | Pace::InPlace => shape.may_have(Level::Length) || shape.may_have(Level::Unchecked),
        };
        Ok(is_possible.then_some(Trust { shape, walk }))
    }

    pub(super) fn random_access(&mut self, iter: &Iter) -> Lowered<Option<Trust>> {
        let shape = self.shape(iter)?;
        Ok(shape.may_have(Level::Random).then_some(Trust { shape, walk: Walk::FORWARD }))
    }

    /// The iterator as `collect` or `extend` runs it: by `fold` if its length is trusted, and else by `next`.
    pub(super) fn gathered(&mut self, iter: Iter, is_new: bool) -> Lowered<Iter> {
        if !iter.has_observable_zip() && !iter.skips_observably() {
            return Ok(iter);
        }
        let shape = self.shape(&iter)?;
        let is_array = |place: &Place| matches!(self.vars.place_ty(place), Ty::Seq(SeqKind::Array, _));
        let is_sized = shape.may_have(Level::Length);
        let pace = if is_new && shape.may_own_memory(&is_array) && (is_sized || shape.may_have(Level::Unchecked)) {
            Pace::InPlace
        } else if is_sized {
            Pace::Fold
        } else {
            Pace::Next
        };
        Ok(iter.then(Stage::Paced(pace)))
    }

    /// The answer. Asking a real iterator may use it up, so this must wait until the `zip` has no more items.
    pub(super) fn is_trusted(&mut self, trust: &Trust) -> Lowered<Operand> {
        let Trust { shape, walk: Walk { pace, .. } } = trust;
        if let Pace::Next | Pace::TryFold = pace {
            return self.has_level(trust, Level::Random);
        }
        let has_length = self.has_level(trust, Level::Length)?;
        let owns = |(source, _): &(&Shape, Level)| matches!(source, Shape::Elements(_, Yield::Value | Yield::AsBound));
        if *pace == Pace::Fold && !shape.deciders(Level::Unchecked).is_some_and(|sources| sources.iter().any(owns)) {
            return Ok(has_length);
        }
        self.short_circuit(*pace == Pace::InPlace, has_length, |this| this.has_level(trust, Level::Unchecked))
    }

    fn has_level(&mut self, Trust { shape, walk }: &Trust, level: Level) -> Lowered<Operand> {
        let asked_next = shape.first_asked().filter(|_| walk.end == End::Front);
        let Some(mut sources) = shape.deciders(level) else { return Ok(Operand::FALSE) };
        sources.sort_by_key(|(source, _)| matches!(source, Shape::Plain(_)));
        sources.into_iter().try_fold(Operand::TRUE, |all, (source, level)| {
            self.short_circuit(true, all, |this| Ok(this.source_has(source, level, asked_next)))
        })
    }

    fn source_has(&mut self, source: &Shape, level: Level, asked_next: Option<Var>) -> Operand {
        match source {
            Shape::Plain(plain) => {
                let is_next = asked_next == Some(plain.var);
                let code = match level {
                    Level::Length if plain.is_probed => quote!(__rt::Probed::has_trusted_len(__arg0)),
                    Level::Length => quote!(__rt::has_trusted_len(__arg0)),
                    _ if plain.is_probed => quote!(__rt::Probed::has_random_access(__arg0, #is_next)),
                    _ => return Operand::FALSE,
                };
                self.plain_op(code, [Arg::Mut(plain.var.into())], Ty::Bool)
            }
            Shape::Elements(place, yields) => {
                let is_lent = matches!(yields, Yield::Reference);
                let code = match (self.vars.place_ty(place), level) {
                    (Ty::Seq(..), _) if is_lent || level == Level::Length => return Operand::TRUE,
                    (Ty::Seq(_, element), Level::Unchecked) if element.is_copy() => return Operand::TRUE,
                    _ if is_lent || level == Level::Length => quote!(__rt::is_standard_sequence(__arg0)),
                    (_, Level::Random) => quote!(__rt::lends_random_access(__arg0)),
                    _ => quote!(__rt::gives_unchecked_access(__arg0)),
                };
                self.pure(code, [Arg::Ref(place.clone())], Ty::Bool)
            }
            Shape::Unknown => Operand::FALSE,
            _ => Operand::TRUE,
        }
    }

    fn shape(&mut self, iter: &Iter) -> Lowered<Shape> {
        let mut parts = iter.parts().iter().map(|part| self.shape(part)).collect::<Lowered<Vec<_>>>()?;
        let mut part = || parts.remove(0);
        Ok(match iter {
            Iter::Indexed(items) | Iter::Cursor { items, .. } => items.shape.clone(),
            Iter::FlatCursor { rows, .. } => {
                let (_, row) = self.discarding(|this| this.item_at(&rows.item, &Operand::int(0)))?;
                self.flattened_shape(&rows.shape, Some(row))
            }
            Iter::Plain(plain) => Shape::Plain(*plain),
            Iter::Generator(_) => Shape::Untrusted,
            Iter::Borrowed(_) => Shape::Counted(part().into()),
            Iter::Chain(_) => Shape::Counted(Shape::Both([part(), part()].into()).into()),
            Iter::Zip(_) => Shape::Both([part(), part()].into()),
            Iter::Adapted(inner, stage) => match **stage {
                Stage::Map(_) | Stage::Generate(_) | Stage::Moved(_) | Stage::Copied => part(),
                Stage::Enumerate { .. } | Stage::Fuse { .. } | Stage::Paced(_) => part(),
                Stage::Take { .. } | Stage::Rev | Stage::Peekable(_) => Shape::Counted(part().into()),
                Stage::Skip { .. } => Shape::Skip(part().into()),
                Stage::StepBy { .. } => Shape::StepBy(part().into()),
                Stage::Flatten(_) => {
                    let row = self.rehearse(inner)?.item;
                    self.flattened_shape(&part(), row)
                }
                _ => Shape::Untrusted,
            },
        })
    }

    /// Only rows that are arrays have a length that is trusted.
    fn flattened_shape(&self, outer: &Shape, row: Option<Val>) -> Shape {
        let may_be_array = row.is_some_and(|row| {
            !row.is_code() && matches!(self.ty(&row).peeled(), Ty::Seq(SeqKind::Array, _) | Ty::Unknown)
        });
        if may_be_array && outer.may_have(Level::Length) { Shape::Unknown } else { Shape::Untrusted }
    }
}
