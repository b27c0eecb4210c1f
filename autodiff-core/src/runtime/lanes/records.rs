//! Pushing and popping a vector's worth of records. They lie as the scalar loop would leave them, so the loop that
//! pops them need not be vectorized as the one that pushed them was.

use super::super::{Extent, Source, Tape, Wide};
use super::{Chunk, Lanes, Mask};
use crate::Real;

/// A float, a `bool`, or a tuple of them.
pub trait Record<T: Real>: Copy {
    type Vectors: Vectors<T, Record = Self>;

    fn blank() -> Self;
}

/// A record for each lane.
pub trait Vectors<T: Real>: Copy {
    type Record: Copy;

    fn record(self, lane: usize) -> Self::Record;

    fn from_records(record: impl Fn(usize) -> Self::Record) -> Self;

    #[inline(always)]
    fn transposed(self) -> Each<T, Self::Record> {
        T::Wide::each(|lane| self.record(lane))
    }

    #[inline(always)]
    fn from_transposed(records: Each<T, Self::Record>) -> Self {
        Self::from_records(|lane| records.as_ref()[lane])
    }
}

type Each<T, R> = <<T as Real>::Wide as Wide<T>>::Each<R>;

macro_rules! single {
    ($($record:ty => $vector:ident { $($shortcuts:tt)* })*) => {$(
        impl<T: Real> Record<T> for $record {
            type Vectors = $vector<T>;

            #[inline(always)]
            fn blank() -> Self {
                Self::default()
            }
        }

        impl<T: Real> Vectors<T> for $vector<T> {
            type Record = $record;

            #[inline(always)]
            fn record(self, lane: usize) -> $record {
                self.lane(lane)
            }

            #[inline(always)]
            fn from_records(record: impl Fn(usize) -> $record) -> Self {
                Self::gather(record)
            }

            $($shortcuts)*
        }
    )*};
}

single! {
    bool => Mask {}
    T => Lanes {
        #[inline(always)]
        fn transposed(self) -> Each<T, T> {
            self.0.to_array()
        }

        #[inline(always)]
        fn from_transposed(records: Each<T, T>) -> Self {
            Self(T::Wide::from_array(records))
        }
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
        }

        impl<T: Real, $($item: Vectors<T>),*> Vectors<T> for ($($item,)*) {
            type Record = ($($item::Record,)*);

            #[inline(always)]
            fn record(self, lane: usize) -> Self::Record {
                ($(self.$index.record(lane),)*)
            }

            #[inline(always)]
            fn from_records(record: impl Fn(usize) -> Self::Record) -> Self {
                ($($item::from_records(|lane| record(lane).$index),)*)
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11 M 12 N 13 O 14 P 15 Q 16 R 17 S 18 U 19);

/// A tape or a `Vec`.
pub trait Pile {
    type Item;

    fn pile_up(&mut self, items: &[Self::Item]);

    /// How many of the last items are side by side.
    fn in_a_row(&mut self) -> usize;

    /// Moves the last items out, in their order. They must be side by side.
    fn take_top(&mut self, into: &mut [Self::Item]);

    fn take_one(&mut self) -> Self::Item;
}

impl<S: Source, E: Extent, R: Copy> Pile for Tape<'_, S, E, R> {
    type Item = R;

    #[inline(always)]
    fn pile_up(&mut self, items: &[R]) {
        self.push_all(items);
    }

    #[inline(always)]
    fn in_a_row(&mut self) -> usize {
        self.latest_run_len()
    }

    #[inline(always)]
    fn take_top(&mut self, into: &mut [R]) {
        self.pop_all(into);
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
    fn in_a_row(&mut self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn take_top(&mut self, into: &mut [R]) {
        let rest = self.len() - into.len();
        into.copy_from_slice(&self[rest..]);
        self.truncate(rest);
    }

    #[inline(always)]
    fn take_one(&mut self) -> R {
        super::super::saved(self.pop())
    }
}

impl<T: Real> Chunk<T> {
    // Each branch has its own array, so that a whole chunk's stays in registers.
    #[inline(always)]
    pub fn push<V: Vectors<T>>(self, pile: &mut impl Pile<Item = V::Record>, vectors: V) {
        if self.repeated() == 0 {
            pile.pile_up(vectors.transposed().as_ref());
        } else {
            // A copy of variable length would be a call.
            let records = vectors.transposed();
            for lane in self.fresh_lanes() {
                pile.pile_up(&records.as_ref()[lane..=lane]);
            }
        }
    }

    #[inline(always)]
    pub fn pop<R: Record<T>>(self, pile: &mut impl Pile<Item = R>) -> R::Vectors {
        if self.repeated() == 0 && pile.in_a_row() >= Lanes::<T>::WIDTH {
            let mut records = T::Wide::each(|_| R::blank());
            pile.take_top(records.as_mut());
            Vectors::from_transposed(records)
        } else {
            let mut records = T::Wide::each(|_| R::blank());
            for lane in self.fresh_lanes().rev() {
                records.as_mut()[lane] = pile.take_one();
            }
            // Seeing these lanes, the optimizer would move the other branch's one at a time too, and stall on reloads.
            Vectors::from_transposed(core::hint::black_box(records))
        }
    }
}
