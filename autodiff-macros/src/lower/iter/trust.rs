//! How far `std` trusts an iterator's length, which it decides by the iterator's type.
//!
//! With enough trust, `zip` and `take` stop by counting. Without it they stop when an inner iterator gives `None`,
//! and on the way to that a closure may run for an item that is thrown away.

use quote::quote;

use super::indexed::{Item, Yield};
use super::{End, Iter, Pace, Walk};
use crate::ir::{Arg, Operand, Place, SeqKind, Ty};
use crate::lower::library::iterators::{Kind, Property};
use crate::lower::{Lowered, Lowerer};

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

impl Iter {
    /// The adaptor that has been folded into its sources, or else the iterator itself.
    fn unfolded(&self) -> &Self {
        if let Some(Item::Adapted(adaptor)) = self.item() { adaptor } else { self }
    }

    /// The source that is asked first for an item, unless an adaptor hides that from `std`.
    pub(super) fn first_source(&self) -> &Self {
        let iter = self.unfolded();
        let hides = matches!(iter.kind, Kind::StepBy) || iter.is(Property::Flattens);
        iter.parts.first().filter(|_| !hides).map_or(iter, Self::first_source)
    }

    /// The sequence whose elements it may move out.
    fn moved_sequence(&self) -> Option<&Place> {
        let Item::Element(sequence, Yield::Value | Yield::AsBound) = self.item()? else { return None };
        Some(&sequence.place)
    }
}

impl Lowerer<'_> {
    /// The sources whose types decide whether it has `level`, from the last to the first, each with the level that it
    /// must have. `None` if it cannot have it.
    fn deciders<'i>(&mut self, iter: &'i Iter, level: Level) -> Lowered<Option<Vec<(&'i Iter, Level)>>> {
        let iter = iter.unfolded();
        let (itself, is_length) = (Some(vec![(iter, level)]), level == Level::Length);
        let needed = match &iter.kind {
            Kind::Plain(_) => return Ok(itself),
            Kind::Indexed(items) => {
                return Ok(match items.item {
                    Item::Element(_, Yield::Value) if level == Level::Random => None,
                    Item::Element(..) => itself,
                    Item::Count { is_exact: true, .. } | Item::Part { .. } | Item::Listed(_, Yield::Reference) => {
                        Some(Vec::new())
                    }
                    _ => is_length.then(Vec::new),
                });
            }
            // Only rows that are arrays have a length that is trusted, and nothing can find out whether they are.
            _ if is_length && iter.is(Property::Flattens) => {
                let row = self.rehearse(&iter.parts[0])?.item.filter(|row| !row.is_code());
                let may_be_array =
                    row.is_some_and(|row| matches!(self.ty(&row).peeled(), Ty::Seq(SeqKind::Array, _) | Ty::Unknown));
                return Ok(self.deciders(&iter.parts[0], level)?.and(itself).filter(|_| may_be_array));
            }
            Kind::Skip | Kind::StepBy if is_length => Level::Random,
            _ if iter.is(Property::RandomAccess) || is_length && iter.is(Property::TrustedLen) => level,
            _ => return Ok(None),
        };
        let of_parts = iter.parts.iter().rev().map(|part| self.deciders(part, needed));
        Ok(of_parts.collect::<Lowered<Option<Vec<_>>>>()?.map(|deciders| deciders.concat()))
    }

    fn may_have(&mut self, iter: &Iter, level: Level) -> Lowered<bool> {
        Ok(self.deciders(iter, level)?.is_some())
    }

    /// Whether a `zip` or a `take` that is asked in this way may stop by counting.
    pub(super) fn may_count(&mut self, iter: &Iter, walk: Walk) -> Lowered<bool> {
        match walk.pace {
            Pace::Next | Pace::TryFold => self.may_have(iter, Level::Random),
            Pace::Fold | Pace::InPlace => {
                Ok(self.may_have(iter, Level::Length)? || self.may_have(iter, Level::Unchecked)?)
            }
        }
    }

    /// Whether `std` may trust the type though [`Self::is_trusted`] says no.
    pub(super) fn is_in_doubt(&mut self, iter: &Iter, walk: Walk) -> Lowered<bool> {
        let is_unknown = |(source, level): &(&Iter, Level)| match source.kind {
            Kind::Plain(plain) => !plain.is_probed && *level != Level::Length,
            _ => source.is(Property::Flattens),
        };
        match walk.pace {
            Pace::Next | Pace::TryFold => Ok(false),
            Pace::Fold => Ok(self.deciders(iter, Level::Length)?.iter().flatten().any(is_unknown)),
            Pace::InPlace => self.may_count(iter, walk),
        }
    }

    /// The iterator as `collect` or `extend` runs it: by `fold` if its length is trusted, and else by `next`.
    pub(super) fn gathered(&mut self, iter: Iter, is_new: bool) -> Lowered<Iter> {
        if !iter.shows_its_pace() {
            return Ok(iter);
        }
        let is_array = |place| matches!(self.vars.place_ty(place), Ty::Seq(SeqKind::Array, _));
        let may_reuse_memory = is_new && iter.first_source().moved_sequence().is_some_and(|place| !is_array(place));
        Ok(match self.may_have(&iter, Level::Length)? {
            is_sized if may_reuse_memory && (is_sized || self.may_have(&iter, Level::Unchecked)?) => {
                iter.then(Kind::InPlace, [])
            }
            true => iter.then(Kind::ByFold, []),
            false => iter,
        })
    }

    /// Whether it stops by counting. Asking a real iterator may use it up, so this must wait until there are no more items.
    pub(super) fn is_trusted(&mut self, iter: &Iter, walk: Walk) -> Lowered<Operand> {
        if let Pace::Next | Pace::TryFold = walk.pace {
            return self.has_level(iter, walk.end, Level::Random);
        }
        let has_length = self.has_level(iter, walk.end, Level::Length)?;
        let sources = self.deciders(iter, Level::Unchecked)?;
        if walk.pace == Pace::Fold && sources.iter().flatten().all(|(source, _)| source.moved_sequence().is_none()) {
            return Ok(has_length);
        }
        self.short_circuit(walk.pace == Pace::InPlace, has_length, |this| {
            this.has_level(iter, walk.end, Level::Unchecked)
        })
    }

    fn has_level(&mut self, iter: &Iter, end: End, level: Level) -> Lowered<Operand> {
        let Some(mut sources) = self.deciders(iter, level)? else { return Ok(Operand::FALSE) };
        sources.sort_by_key(|(source, _)| matches!(source.kind, Kind::Plain(_)));
        sources.into_iter().try_fold(Operand::TRUE, |all, (source, needed)| {
            let is_next = end == End::Front && level != Level::Length && std::ptr::eq(source, iter.first_source());
            self.short_circuit(true, all, |this| Ok(this.source_has(source, needed, is_next)))
        })
    }

    /// `is_next` says that the source is certain to be asked for an item next.
    fn source_has(&mut self, source: &Iter, level: Level, is_next: bool) -> Operand {
        match (&source.kind, source.item()) {
            (Kind::Plain(plain), _) => {
                let code = match level {
                    Level::Length if plain.is_probed => quote!(__rt::Probed::has_trusted_len(__arg0)),
                    Level::Length => quote!(__rt::has_trusted_len(__arg0)),
                    _ if plain.is_probed => quote!(__rt::Probed::has_random_access(__arg0, #is_next)),
                    _ => return Operand::FALSE,
                };
                self.plain_op(code, [Arg::Mut(plain.var.into())], Ty::Bool)
            }
            (_, Some(Item::Element(sequence, yields))) => {
                let is_any_sequences = matches!(yields, Yield::Reference) || level == Level::Length;
                let code = match (self.vars.place_ty(&sequence.place), level) {
                    (Ty::Seq(..), _) if is_any_sequences => return Operand::TRUE,
                    (Ty::Seq(_, element), Level::Unchecked) if element.is_copy() => return Operand::TRUE,
                    _ if is_any_sequences => quote!(__rt::is_standard_sequence(__arg0)),
                    (_, Level::Random) => quote!(__rt::lends_random_access(__arg0)),
                    _ => quote!(__rt::gives_unchecked_access(__arg0)),
                };
                self.pure(code, [Arg::Ref(sequence.place.clone())], Ty::Bool)
            }
            _ => Operand::FALSE,
        }
    }
}
