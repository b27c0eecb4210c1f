//! Asking `std` how far it trusts an iterator of unknown type, which decides how a `zip` with it ends.
//!
//! The traits are private, so the way to ask is to run a `zip` that has no items, and see what it does. The other
//! ways in which an iterator's end may show are here too.

use core::mem::needs_drop;
use core::ops::RangeFrom;

use super::Sequence;

/// Whether the sequence's `iter` is a slice's.
#[inline(always)]
pub fn is_standard_sequence<S: Sequence + ?Sized>(_: &S) -> bool {
    S::IS_STANDARD
}

/// Whether its `into_iter` is.
#[inline(always)]
pub fn lends_random_access<S: Sequence + ?Sized>(_: &S) -> bool {
    S::IS_STANDARD && S::IS_REFERENCE
}

/// Whether its `into_iter` may leave elements unread.
#[inline(always)]
pub fn gives_unchecked_access<S: Sequence + ?Sized>(_: &S) -> bool {
    S::IS_STANDARD && (S::IS_REFERENCE || S::MOVES_UNCHECKED && !needs_drop::<S::Element>())
}

/// This takes nothing from `items`.
#[inline]
pub fn has_trusted_len(items: &mut impl Iterator) -> bool {
    let mut was_asked = false;
    (0..1).map(|_| was_asked = true).skip(1).zip(items).for_each(drop);
    !was_asked
}

/// An iterator that can also be asked whether it has random access.
#[derive(Clone)]
pub struct Probed<I: Iterator> {
    /// A reference never has random access, so that question uses the iterator up.
    items: Option<I>,
    answer: Option<bool>,
    /// How many items it had when it was used up, and the first of them, if `zip` asked for that.
    left: usize,
    ahead: Option<I::Item>,
}

impl<I: Iterator> Probed<I> {
    #[inline(always)]
    pub fn new(items: I) -> Self {
        Self { items: Some(items), answer: None, left: 0, ahead: None }
    }

    #[inline]
    pub fn has_trusted_len(&mut self) -> bool {
        // Only one with a trusted length is ever used up.
        self.items.as_mut().is_none_or(has_trusted_len)
    }

    /// To be asked when a `zip` with this iterator has no items left. If the answer is no, the `zip` may still want
    /// one more of this iterator's, and `is_next` says to keep that.
    #[inline]
    pub fn has_random_access(&mut self, is_next: bool) -> bool {
        let answer = self.answer.unwrap_or_else(|| self.probe(is_next));
        *self.answer.insert(answer)
    }

    /// Drops the iterator, as a `chain` does with a side that has ended.
    #[inline]
    pub fn release(&mut self) {
        (self.items, self.left, self.ahead) = (None, 0, None);
    }

    fn probe(&mut self, is_next: bool) -> bool {
        let (left, most) = self.size_hint();
        let Some(items) = self.items.take_if(|items| most == Some(left) && has_trusted_len(items)) else {
            return false;
        };
        self.left = left;
        let mut was_asked = false;
        if left == 0 || !is_next {
            (0..1).map(|_| was_asked = true).skip(1).zip(items).next();
        } else {
            items.map(|item| self.ahead = Some(item)).zip(0..0).next();
        }
        !was_asked && self.ahead.is_none()
    }

    #[cold]
    fn after_probe(&mut self) -> Option<I::Item> {
        self.left = self.left.checked_sub(1)?;
        Some(self.ahead.take().unwrap_or_else(|| overrun()))
    }
}

impl<I: Iterator> Iterator for Probed<I> {
    type Item = I::Item;

    #[inline(always)]
    fn next(&mut self) -> Option<I::Item> {
        match &mut self.items {
            Some(items) => items.next(),
            None => self.after_probe(),
        }
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.items.as_ref().map_or((self.left, Some(self.left)), I::size_hint)
    }
}

impl<I: DoubleEndedIterator> DoubleEndedIterator for Probed<I> {
    #[inline(always)]
    fn next_back(&mut self) -> Option<I::Item> {
        match &mut self.items {
            Some(items) => items.next_back(),
            None if self.left > 1 => overrun(),
            None => self.after_probe(),
        }
    }
}

impl<I: ExactSizeIterator> ExactSizeIterator for Probed<I> {
    #[inline(always)]
    fn len(&self) -> usize {
        self.items.as_ref().map_or(self.left, I::len)
    }
}

/// It gives `()`, so that the code after a call still counts for rustc's inference.
#[cold]
#[track_caller]
pub fn unknown_overrun() {
    overrun()
}

#[track_caller]
fn overrun() -> ! {
    panic!(
        "a `#[differentiable]` function cannot tell how many items this `zip` takes from its longer side; \
         `take` as many as the shorter side has, `collect` first, or wrap a chain that needs no derivative in \
         `detach(..)`"
    )
}

/// For a `take` with nothing left, over `unused` items that `std` may or may not make on its way from the back.
#[inline]
#[track_caller]
pub fn check_spent_take(unused: usize) {
    assert!(
        unused == 0,
        "a `#[differentiable]` function cannot tell whether going backwards through this empty `take` runs the \
         closures before it; `collect` first, or wrap a chain that needs no derivative in `detach(..)`"
    );
}

/// Panics where `start..` would on its way to this item, which it does only in a build that checks for overflow.
#[inline(always)]
pub fn check_open_range<I>(start: I, _item: I, position: usize)
where
    RangeFrom<I>: Iterator,
{
    (start..).nth(position);
}

/// Panics as `count` and `last` of an `iter::repeat` do.
#[cold]
#[track_caller]
pub fn endless() {
    panic!("iterator is infinite")
}
