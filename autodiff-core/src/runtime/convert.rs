//! Derivatives across casts and conversions.

use super::Accumulate;
use crate::{NoTangent, Real, Tangent};

/// `+=` in either direction across a cast, `From` or `TryFrom`.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through a conversion that has no rule",
    note = "convert with a `#[differentiable]` function, or wrap the value in `detach(..)`"
)]
pub trait Converted<Result: ?Sized> {
    fn add_converted(&mut self, result: &Result);

    fn convert_into(&self, result: &mut Result);
}

impl<Source: Real, Result: Real> Converted<Result> for Source {
    #[inline]
    fn add_converted(&mut self, result: &Result) {
        *self += Self::narrowed(result.widened());
    }

    #[inline]
    fn convert_into(&self, result: &mut Result) {
        *result += Result::narrowed(self.widened());
    }
}

impl<Source: Real> Converted<NoTangent> for Source {
    #[inline]
    fn add_converted(&mut self, _: &NoTangent) {}

    #[inline]
    fn convert_into(&self, _: &mut NoTangent) {}
}

impl<Result: ?Sized> Converted<Result> for NoTangent {
    #[inline]
    fn add_converted(&mut self, _: &Result) {}

    #[inline]
    fn convert_into(&self, _: &mut Result) {}
}

impl<Source: Real, Result: Real> Converted<Option<Result>> for Source {
    #[inline]
    fn add_converted(&mut self, result: &Option<Result>) {
        *self += Self::narrowed(result.map_or(0.0, Real::widened));
    }

    #[inline]
    fn convert_into(&self, result: &mut Option<Result>) {
        result.iter_mut().for_each(|result| *result += Result::narrowed(self.widened()));
    }
}

macro_rules! converted_sequence {
    ($([$($generics:tt)*] $source:ty => $($result:ty),*;)*) => {$(
        converted_sequence!(@each [$($generics)*] $source => $($result),*);
    )*};
    (@each $generics:tt $source:ty => $($result:ty),*) => {$(
        converted_sequence!(@one $generics $source => $result);
    )*};
    (@one [$($generics:tt)*] $source:ty => $result:ty) => {
        impl<T: Tangent, $($generics)*> Converted<$result> for $source {
            #[inline]
            fn add_converted(&mut self, result: &$result) {
                self.accumulate(result);
            }

            #[inline]
            fn convert_into(&self, result: &mut $result) {
                result.accumulate(self);
            }
        }

        impl<T: Tangent, $($generics)*> Converted<Result<$result, NoTangent>> for $source {
            #[inline]
            fn add_converted(&mut self, result: &Result<$result, NoTangent>) {
                if let Ok(result) = result {
                    self.accumulate(result);
                }
            }

            #[inline]
            fn convert_into(&self, result: &mut Result<$result, NoTangent>) {
                result.iter_mut().for_each(|result| result.accumulate(self));
            }
        }
    };
}

converted_sequence! {
    [const N: usize] [T] => [T; N];
    [const N: usize] [T; N] => [T; N];
}

#[cfg(feature = "alloc")]
converted_sequence! {
    [] [T] => alloc::vec::Vec<T>;
    [] alloc::vec::Vec<T> => alloc::vec::Vec<T>;
    [const N: usize] alloc::vec::Vec<T> => [T; N];
    [const N: usize] [T; N] => alloc::vec::Vec<T>;
}

macro_rules! converted_tuple {
    ($($length:literal: $($item:ident $index:tt)*;)*) => {$(
        impl<T: Tangent> Converted<[T; $length]> for ($($item,)*) {
            #[inline]
            fn add_converted(&mut self, result: &[T; $length]) {
                $(self.$index.accumulate(&result[$index]);)*
            }

            #[inline]
            fn convert_into(&self, result: &mut [T; $length]) {
                result.add_converted(self);
            }
        }

        impl<T: Tangent> Converted<($($item,)*)> for [T; $length] {
            #[inline]
            fn add_converted(&mut self, result: &($($item,)*)) {
                $(self[$index].accumulate(&result.$index);)*
            }

            #[inline]
            fn convert_into(&self, result: &mut ($($item,)*)) {
                result.add_converted(self);
            }
        }
    )*};
}

converted_tuple! {
    2: T 0 T 1;
    3: T 0 T 1 T 2;
    4: T 0 T 1 T 2 T 3;
}

#[inline]
pub fn add_converted<Source: Converted<Result> + ?Sized, Result: ?Sized>(source: &mut Source, result: &Result) {
    source.add_converted(result);
}
