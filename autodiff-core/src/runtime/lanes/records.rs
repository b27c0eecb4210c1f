//! Pushing and popping a vector's worth of records. They lie as the scalar loop would leave them, so the loop that
//! pops them need not be vectorized as the one that pushed them was.

use super::super::{Extent, Source, Tape};
use super::{Chunk, Lanes, Mask, Wide};
use crate::Real;

/// A float, a `bool`, or a tuple of them.
pub trait Record<T: Real>: Copy {
    /// Holds a record in each lane.
    type Vectors: Copy;

    fn blank() -> Self;

    fn transposed(vectors: Self::Vectors) -> Each<T, Self>;

    fn from_transposed(records: Each<T, Self>) -> Self::Vectors;
}

type Each<T, R> = <<T as Real>::Wide as Wide<T>>::Each<R>;

impl<T: Real> Record<T> for T {
    type Vectors = Lanes<T>;

    #[inline(always)]
    fn blank() -> T {
        T::zero()
    }

    #[inline(always)]
    fn transposed(lanes: Lanes<T>) -> Each<T, T> {
        lanes.0.to_array()
    }

    #[inline(always)]
    fn from_transposed(records: Each<T, T>) -> Lanes<T> {
        Lanes(T::Wide::from_array(records))
    }
}

impl<T: Real> Record<T> for bool {
    type Vectors = Mask<T>;

    #[inline(always)]
    fn blank() -> bool {
        false
    }

    #[inline(always)]
    fn transposed(mask: Mask<T>) -> Each<T, bool> {
        T::Wide::each(|lane| mask.lane(lane))
    }

    #[inline(always)]
    fn from_transposed(records: Each<T, bool>) -> Mask<T> {
        Mask::gather(|lane| records.as_ref()[lane])
    }
}

macro_rules! tuples {
    ([$($item:ident $index:tt)*]) => {};
    ([$($item:ident $index:tt)*] $next:ident $position:tt $($rest:tt)*) => {
        tuples!(@one $($item $index)* $next $position);
        tuples!([$($item $index)* $next $position] $($rest)*);
    };
    (@one $($item:ident $index:tt)*) => {
        impl<T: Real, $($item: Record<T>),*> Record<T> for ($($item,)*) {
            type Vectors = ($($item::Vectors,)*);

            #[inline(always)]
            fn blank() -> Self {
                ($($item::blank(),)*)
            }

            #[inline(always)]
            fn transposed(vectors: Self::Vectors) -> Each<T, Self> {
                let fields = ($($item::transposed(vectors.$index),)*);
                T::Wide::each(|lane| ($(fields.$index.as_ref()[lane],)*))
            }

            #[inline(always)]
            fn from_transposed(records: Each<T, Self>) -> Self::Vectors {
                ($($item::from_transposed(T::Wide::each(|lane| records.as_ref()[lane].$index)),)*)
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15 Q 16 R 17 S 18 U 19);

/// A tape or a `Vec`.
pub trait Pile {
    type Item;

    fn pile_up(&mut self, items: &[Self::Item]);

    /// Moves the last items out, in their order, if they are side by side.
    fn take_top(&mut self, into: &mut [Self::Item]) -> bool;

    fn take_one(&mut self) -> Self::Item;
}

impl<S: Source, E: Extent, R: Copy> Pile for Tape<'_, S, E, R> {
    type Item = R;

    #[inline(always)]
    fn pile_up(&mut self, items: &[R]) {
        self.push_all(items);
    }

    #[inline(always)]
    fn take_top(&mut self, into: &mut [R]) -> bool {
        let is_in_a_row = self.latest_run_len() >= into.len();
        if is_in_a_row {
            self.pop_all(into);
        }
        is_in_a_row
    }

    #[inline(always)]
    fn take_one(&mut self) -> R {
        self.pop()
    }
}

#[cfg(feature = "alloc")]
impl<R: Copy> Pile for alloc::vec::Vec<R> {
    type Item = R;

    #[inline(always)]
    fn pile_up(&mut self, items: &[R]) {
        self.extend_from_slice(items);
    }

    #[inline(always)]
    fn take_top(&mut self, into: &mut [R]) -> bool {
        let rest = self.len() - into.len();
        into.copy_from_slice(&self[rest..]);
        self.truncate(rest);
        true
    }

    #[inline(always)]
    fn take_one(&mut self) -> R {
        super::super::saved(self.pop())
    }
}

impl<T: Real> Chunk<T> {
    // Each branch has its own array, so that a whole chunk's stays in registers.
    #[inline(always)]
    pub fn push<R: Record<T>>(self, pile: &mut impl Pile<Item = R>, vectors: R::Vectors) {
        if self.repeated() == 0 {
            pile.pile_up(R::transposed(vectors).as_ref());
        } else {
            // A copy of variable length would be a call.
            let records = R::transposed(vectors);
            for lane in self.fresh_lanes() {
                pile.pile_up(&records.as_ref()[lane..=lane]);
            }
        }
    }

    #[inline(always)]
    pub fn pop<R: Record<T>>(self, pile: &mut impl Pile<Item = R>) -> R::Vectors {
        let mut records = T::Wide::each(|_| R::blank());
        if self.repeated() == 0 && pile.take_top(records.as_mut()) {
            return R::from_transposed(records);
        }
        let mut records = T::Wide::each(|_| R::blank());
        for lane in self.fresh_lanes().rev() {
            records.as_mut()[lane] = pile.take_one();
        }
        // Seeing these lanes, the optimizer would move a whole chunk's one at a time too, and stall on reloads.
        R::from_transposed(core::hint::black_box(records))
    }
}
