//! Derivatives across casts and conversions.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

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

/// Entries of the form `Source => Result, |source, result| add to the source, add to the result;`.
macro_rules! conversions {
    ($([$($generics:tt)*] $source:ty => $result:ty, |$from:pat_param, $to:pat_param| $back:expr, $forth:expr;)*) => {$(
        impl<$($generics)*> $crate::__private::Converted<$result> for $source {
            #[inline]
            fn add_converted(&mut self, $to: &$result) {
                let $from = self;
                $back;
            }

            #[inline]
            fn convert_into(&self, $to: &mut $result) {
                let $from = self;
                $forth;
            }
        }
    )*};
}
#[cfg(feature = "nalgebra")]
pub(crate) use conversions;

conversions! {
    [S: Real, R: Real] S => R, |from, to| *from += S::narrowed(to.widened()), *to += R::narrowed(from.widened());
    [S: Real] S => NoTangent, |_, _| {}, {};
    [S: Real] S => Option<NoTangent>, |_, _| {}, {};
    [R: ?Sized] NoTangent => R, |_, _| {}, {};
    [S: Real, R: Real] S => Option<R>, |from, to| *from += S::narrowed(to.map_or(0.0, R::widened)),
    to.iter_mut().for_each(|to| *to += R::narrowed(from.widened()));
}

/// `From` and `TryFrom`, between sequences of the same elements.
macro_rules! sequences {
    ($($generics:tt $source:ty => $result:ty;)*) => {
        conversions! {$(
            $generics $source => $result, |from, to| from.accumulate(to), to.accumulate(from);
            $generics $source => Result<$result, NoTangent>,
            |from, to| to.iter().for_each(|to| from.accumulate(to)), to.iter_mut().for_each(|to| to.accumulate(from));
        )*}
    };
}

sequences! {
    [T: Tangent, const N: usize] [T] => [T; N];
    [T: Tangent, const N: usize] [T; N] => [T; N];
}

#[cfg(feature = "alloc")]
sequences! {
    [T: Tangent] [T] => Vec<T>;
    [T: Tangent] Vec<T> => Vec<T>;
    [T: Tangent, const N: usize] Vec<T> => [T; N];
    [T: Tangent, const N: usize] [T; N] => Vec<T>;
}

macro_rules! tuples {
    ($($tuple:ty, $array:ty: ($($index:tt)*);)*) => {
        conversions! {$(
            [T: Tangent] $tuple => $array,
            |from, to| { $(from.$index.accumulate(&to[$index]);)* }, { $(to[$index].accumulate(&from.$index);)* };
            [T: Tangent] $tuple => $tuple, |from, to| from.accumulate(to), to.accumulate(from);
            [T: Tangent] $array => $tuple, |from, to| to.convert_into(from), to.add_converted(from);
        )*}
    };
}

tuples! {
    (T, T), [T; 2]: (0 1);
    (T, T, T), [T; 3]: (0 1 2);
    (T, T, T, T), [T; 4]: (0 1 2 3);
}

#[inline]
pub fn add_converted<Source: Converted<Result> + ?Sized, Result: ?Sized>(source: &mut Source, result: &Result) {
    source.add_converted(result);
}

/// What `num-traits`' casts need of two numbers' tangents.
pub trait Cast<Result>: Converted<Result> + Converted<Option<Result>> {}

impl<Result, Source: Converted<Result> + Converted<Option<Result>>> Cast<Result> for Source {}
