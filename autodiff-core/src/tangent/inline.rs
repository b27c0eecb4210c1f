//! Tangents of the containers that need no heap: arrays, tuples, `Option` and `Result`.

use super::grid::{Grid, Row, total_floats, tuple_grid};
use crate::__private::{Absent, Accumulate, ByValue, Fits, Infallible, Mismatch, Presence, Sink, array_from_fn};
use crate::{Differentiable, NoTangent, Tangent};

/// The walks over a sequence's floats, for its `Differentiable` impl.
macro_rules! sequence_numbers {
    () => {
        #[inline]
        fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
            self.iter().enumerate().for_each(|(i, item)| item.each_number(paired.map(|all| &all[i]), visit));
        }

        #[inline]
        fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
            self.iter_mut().enumerate().for_each(|(i, item)| item.update_numbers(paired.map(|all| &all[i]), update));
        }
    };
}
#[cfg(feature = "alloc")]
pub(super) use sequence_numbers;

impl<T: Differentiable, const N: usize> Differentiable for [T; N] {
    type Tangent = [T::Tangent; N];
    type Passing = ByValue;
    const HAS_DROP: bool = T::HAS_DROP;

    #[inline]
    fn tangent_shape(&self) -> [<T::Tangent as Tangent>::Shape; N] {
        array_from_fn(|i| self[i].tangent_shape())
    }

    sequence_numbers!();

    #[inline]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        self.as_slice().fits(tangent.as_slice())
    }

    #[inline]
    fn duplicated(&self) -> Self {
        array_from_fn(|i| self[i].duplicated())
    }
}

impl<T: Tangent, const N: usize> Tangent for [T; N] {
    type Shape = [T::Shape; N];
    type Presence = T::Presence;
    crate::__not_a_box!();

    #[inline]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
        array_from_fn(|i| T::of_shape(&shape[i], fill))
    }
}

crate::__tangent_plumbing!([T, const N: usize] [T; N]);

impl<T, const N: usize> Sink<[T]> for [T; N] {
    #[inline]
    fn sink(&mut self) -> Option<&mut [T]> {
        Some(self)
    }

    #[inline]
    fn source(&self) -> Option<&[T]> {
        Some(self)
    }
}

crate::__tangent_plumbing!(@unsized [T] [T]);

impl<T: Tangent, const N: usize> Sink<[T; N]> for [T] {
    #[inline]
    fn sink(&mut self) -> Option<&mut [T; N]> {
        self.try_into().ok()
    }

    #[inline]
    fn source(&self) -> Option<&[T; N]> {
        self.try_into().ok()
    }
}

/// Adds any sequence to any other, since one coerces or converts to the other in the function.
macro_rules! accumulate_sequence {
    ($([$($generics:tt)*] $target:ty, $source:ty;)*) => {$(
        impl<T: Tangent, $($generics)*> Accumulate<$source> for $target {
            #[inline]
            fn accumulate(&mut self, other: &$source) {
                self.iter_mut().zip(other.iter()).for_each(|(sum, term)| sum.accumulate(term));
            }
        }
    )*};
}
#[cfg(feature = "alloc")]
pub(super) use accumulate_sequence;

accumulate_sequence! {
    [] [T], [T];
    [const N: usize] [T], [T; N];
    [const N: usize] [T; N], [T];
    [const N: usize] [T; N], [T; N];
}

macro_rules! any_present {
    () => { Absent };
    ($first:ident $($rest:ident)*) => { <$first::Presence as Presence>::Or<any_present!($($rest)*)> };
}

macro_rules! tuples {
    ($(($($item:ident $index:tt),*))*) => {$(
        impl<$($item: Differentiable),*> Differentiable for ($($item,)*) {
            type Tangent = ($($item::Tangent,)*);
            type Passing = ByValue;
            const HAS_DROP: bool = $($item::HAS_DROP)||*;

            #[inline]
            fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
                ($(self.$index.tangent_shape(),)*)
            }

            #[inline]
            fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
                $(self.$index.each_number(paired.map(|all| &all.$index), visit);)*
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                $(self.$index.update_numbers(paired.map(|all| &all.$index), update);)*
            }

            #[inline]
            fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
                $(self.$index.tangent_mismatch(&tangent.$index)?;)*
                Ok(())
            }

            #[inline]
            fn duplicated(&self) -> Self {
                ($(self.$index.duplicated(),)*)
            }
        }

        impl<$($item: Tangent),*> Tangent for ($($item,)*) {
            type Shape = ($($item::Shape,)*);
            type Presence = any_present!($($item)*);
            crate::__not_a_box!();

            #[inline]
            fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
                ($($item::of_shape(&shape.$index, fill),)*)
            }

            #[inline]
            fn hollow(shape: &Self::Shape) -> Self {
                ($($item::hollow(&shape.$index),)*)
            }

            #[inline]
            fn fill_hollow(&mut self, shape: &Self::Shape) {
                $(self.$index.fill_hollow(&shape.$index);)*
            }
        }

        impl<$($item: Tangent),*> Accumulate<Self> for ($($item,)*) {
            #[inline]
            fn accumulate(&mut self, other: &Self) {
                $(self.$index.accumulate(&other.$index);)*
            }

            #[inline]
            fn absorb(&mut self, other: &mut Self) {
                $(self.$index.absorb(&mut other.$index);)*
            }
        }

        crate::__tangent_plumbing!([$($item),*] ($($item,)*));
        impl<$($item: Infallible),*> Infallible for ($($item,)*) {}

        tuple_grid!($($item $index),*);
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11)
}

impl<T: Differentiable> Differentiable for Option<T> {
    type Tangent = Option<T::Tangent>;
    type Passing = ByValue;
    const HAS_DROP: bool = T::HAS_DROP;

    #[inline]
    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
        self.as_ref().map(T::tangent_shape)
    }

    #[inline]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|item| item.each_number(paired.and_then(|other| other.as_ref()), visit));
    }

    #[inline]
    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
        self.iter_mut().for_each(|item| item.update_numbers(paired.and_then(|other| other.as_ref()), update));
    }

    #[inline]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        match (self, tangent) {
            (Some(value), Some(tangent)) => value.tangent_mismatch(tangent),
            (None, None) => Ok(()),
            _ => Err(Mismatch::Variant),
        }
    }

    #[inline]
    fn duplicated(&self) -> Self {
        self.as_ref().map(T::duplicated)
    }
}

impl<T: Tangent> Tangent for Option<T> {
    type Shape = Option<T::Shape>;
    type Presence = T::Presence;
    crate::__not_a_box!();

    #[inline]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
        shape.as_ref().map(|shape| T::of_shape(shape, fill))
    }

    #[inline]
    fn hollow(shape: &Self::Shape) -> Self {
        shape.as_ref().map(T::hollow)
    }

    #[inline]
    fn fill_hollow(&mut self, shape: &Self::Shape) {
        self.iter_mut().zip(shape).for_each(|(payload, shape)| payload.fill_hollow(shape));
    }
}

impl<T: Tangent> Accumulate<Self> for Option<T> {
    #[inline]
    fn accumulate(&mut self, other: &Self) {
        if let (Some(sum), Some(term)) = (self, other) {
            sum.accumulate(term);
        }
    }

    #[inline]
    fn absorb(&mut self, other: &mut Self) {
        if let (Some(sum), Some(term)) = (self, other) {
            sum.absorb(term);
        }
    }
}

crate::__tangent_plumbing!([T] Option<T>);

/// The error is a constant, so the tangent of an `Err` is `Err(NoTangent)`.
impl<T: Differentiable, E> Differentiable for Result<T, E> {
    type Tangent = Result<T::Tangent, NoTangent>;
    type Passing = ByValue;
    const HAS_DROP: bool = T::HAS_DROP;

    #[inline]
    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
        self.as_ref().ok().map(T::tangent_shape)
    }

    #[inline]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        self.iter().for_each(|item| item.each_number(paired.and_then(|other| other.as_ref().ok()), visit));
    }

    #[inline]
    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
        self.iter_mut().for_each(|item| item.update_numbers(paired.and_then(|other| other.as_ref().ok()), update));
    }

    #[inline]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        match (self, tangent) {
            (Ok(value), Ok(tangent)) => value.tangent_mismatch(tangent),
            (Err(_), Err(_)) => Ok(()),
            _ => Err(Mismatch::Variant),
        }
    }

    #[inline]
    fn duplicated(&self) -> Self {
        match self {
            Ok(value) => Ok(value.duplicated()),
            Err(_) => panic!(
                "the derivative needs a copy of this `Err`; make the error `Clone`, or match on the `Result` sooner"
            ),
        }
    }
}

impl<T: Tangent> Tangent for Result<T, NoTangent> {
    type Shape = Option<T::Shape>;
    type Presence = T::Presence;
    crate::__not_a_box!();

    #[inline]
    fn of_shape(shape: &Self::Shape, fill: f32) -> Self {
        Option::of_shape(shape, fill).ok_or(NoTangent)
    }

    #[inline]
    fn hollow(shape: &Self::Shape) -> Self {
        Option::hollow(shape).ok_or(NoTangent)
    }

    #[inline]
    fn fill_hollow(&mut self, shape: &Self::Shape) {
        self.iter_mut().zip(shape).for_each(|(payload, shape)| payload.fill_hollow(shape));
    }
}

impl<T: Tangent> Accumulate<Self> for Result<T, NoTangent> {
    #[inline]
    fn accumulate(&mut self, other: &Self) {
        if let (Ok(sum), Ok(term)) = (self, other) {
            sum.accumulate(term);
        }
    }

    #[inline]
    fn absorb(&mut self, other: &mut Self) {
        if let (Ok(sum), Ok(term)) = (self, other) {
            sum.absorb(term);
        }
    }
}

crate::__tangent_plumbing!([T] Result<T, NoTangent>);
