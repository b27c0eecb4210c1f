//! Sorting as a list of swaps, which a derivative can follow.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::storage::Index;
use super::{Sequence, len};

/// The swaps that `sort_by` or `sort_unstable_by` amounts to.
pub fn sorting_swaps<S: Sequence + ?Sized>(
    sequence: &S,
    is_stable: bool,
    mut compare: impl FnMut(&S::Element, &S::Element) -> Ordering,
) -> Vec<(usize, usize)> {
    let mut order: Vec<Index<S::Element>> = (0..len(sequence)).map(Index::new).collect();
    let by_element =
        |a: &Index<_>, b: &Index<_>| compare(sequence.sequence_item(a.get()), sequence.sequence_item(b.get()));
    if is_stable {
        order.sort_by(by_element)
    } else {
        order.sort_unstable_by(by_element)
    }
    swaps_into(order.iter().map(Index::get))
}

/// The same for `select_nth_unstable_by`.
#[track_caller]
pub fn selecting_swaps<S: Sequence + ?Sized>(
    sequence: &S,
    nth: usize,
    mut compare: impl FnMut(&S::Element, &S::Element) -> Ordering,
) -> Vec<(usize, usize)> {
    let mut order: Vec<Index<S::Element>> = (0..len(sequence)).map(Index::new).collect();
    order.select_nth_unstable_by(nth, |a, b| compare(sequence.sequence_item(a.get()), sequence.sequence_item(b.get())));
    swaps_into(order.iter().map(Index::get))
}

/// The same for `sort_by_cached_key`.
pub fn cached_key_swaps<S: Sequence + ?Sized, K: Ord>(
    sequence: &S,
    mut key: impl FnMut(&S::Element) -> K,
) -> Vec<(usize, usize)> {
    let mut order: Vec<usize> = (0..len(sequence)).collect();
    order.sort_by_cached_key(|index| key(sequence.sequence_item(*index)));
    swaps_into(order.into_iter())
}

/// `order` has, for each position, the index of the element that ends up there.
fn swaps_into(order: impl ExactSizeIterator<Item = usize>) -> Vec<(usize, usize)> {
    let mut position_of: Vec<usize> = (0..order.len()).collect();
    let (mut element_at, mut swaps) = (position_of.clone(), Vec::new());
    for (target, element) in order.enumerate() {
        let source = position_of[element];
        if source != target {
            swaps.push((target, source));
            position_of[element_at[target]] = source;
            element_at.swap(target, source);
        }
    }
    swaps
}

/// What `sort` asks of two elements. It calls `lt`, which need not agree with `cmp`, and looks only for `Less`.
pub fn by_less<T: Ord>(a: &T, b: &T) -> Ordering {
    if a.lt(b) { Ordering::Less } else { Ordering::Greater }
}

pub fn by_key<S: Sequence + ?Sized, K: Ord>(
    _: &S,
    mut key: impl FnMut(&S::Element) -> K,
) -> impl FnMut(&S::Element, &S::Element) -> Ordering {
    move |a, b| by_less(&key(a), &key(b))
}
