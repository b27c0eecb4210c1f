//! The tangent traits for an owned block of floats, and for a type whose tangent is another type.

use super::operand::{Lengths, Operand, Outcome};
use crate::__private::{Keep, Mismatch, Passing};
use crate::{Differentiable, Real, Tangent};

/// What a block holds: floats, or the pairs of a float and its tangent that forward mode's `map` makes.
pub trait Entry: Tangent<Shape: Default> + Copy + PartialEq + 'static {
    #[inline(always)]
    fn filled(fill: f32) -> Self {
        Self::of_shape(&Default::default(), fill)
    }
}

impl<T: Real> Entry for T {}

impl<T: Real> Entry for (T, T) {}

/// How a view is passed: by value, except that what the reverse sweep keeps is a copy that borrows nothing.
pub struct ByView<T>(T);

impl<T> Passing for ByView<T> {
    type Binding<'a, Part: 'a> = Part;

    #[inline]
    fn bind<Part: Differentiable>(part: &Part) -> Part {
        part.duplicated()
    }
}

/// Stands for a view of the copy beside it.
pub struct ViewOfCopy;

impl<T, V: Outcome<T>> Keep<V> for ByView<T> {
    type Kept = (ViewOfCopy, V::Tangent);

    #[inline]
    fn keep(view: V) -> Self::Kept {
        (ViewOfCopy, view.value())
    }
}

#[inline]
pub fn compare<T>(value: &impl Operand<T>, gradient: &impl Operand<T>) -> Result<(), Mismatch> {
    let shapes = (value.operand_shape(), gradient.operand_shape());
    let lengths = (shapes.0.lengths(), shapes.1.lengths());
    let (value, gradient) = (lengths.0.as_ref(), lengths.1.as_ref());
    let pairs = value.iter().copied().zip(gradient.iter().copied()).chain([(value.len(), gradient.len())]);
    pairs
        .into_iter()
        .find(|(a, b)| a != b)
        .map_or(Ok(()), |(value, gradient)| Err(Mismatch::Length { value, gradient }))
}

/// `Differentiable`, for a type that `Operand::copied` turns into its tangent. `|this, numbers| update` puts a changed
/// copy back.
macro_rules! differentiable_as_copy {
    ($(
        [$($generics:tt)*] $type:ty $(where [$($bounds:tt)*])? => $tangent:ty, $passing:ty,
        |$this:ident| $shape:expr, |$copy:pat_param| $update:expr;
    )*) => {$(const _: () = {
        use $crate::__private::Mismatch;
        use $crate::foreign::kernel::operand::Operand;
        use $crate::{Differentiable, Tangent};

        #[allow(unused_variables)]
        impl<$($generics)*> Differentiable for $type $(where $($bounds)*)? {
            type Tangent = $tangent;
            type Passing = $passing;

            #[inline]
            fn tangent_shape(&self) -> <$tangent as Tangent>::Shape {
                let $this = self;
                $shape
            }

            #[inline]
            fn tangent_mismatch(&self, tangent: &$tangent) -> Result<(), Mismatch> {
                $crate::foreign::kernel::tangent::compare::<T>(self, tangent)
            }

            #[inline]
            fn each_number(&self, paired: Option<&$tangent>, visit: &mut impl FnMut(f64, f64)) {
                Operand::<T>::copied(self).each_number(paired, visit);
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&$tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                let mut copy = Operand::<T>::copied(self);
                copy.update_numbers(paired, update);
                let ($this, $copy) = (self, copy);
                $update;
            }

            #[inline]
            fn duplicated(&self) -> Self {
                Clone::clone(self)
            }
        }
    };)*};
}

/// Makes an owned block its own tangent. `Rows` is the same block with each entry's rows.
macro_rules! own_tensor_tangent {
    (
        [$($generics:tt)*] $type:ty, count = $count:expr,
        Shape = $shape:ty, |$at:ident, $fill:ident| $filled:expr,
        Rows<G> = $rows:ty, |$this:ident, $row:ident| $repeated:expr
    ) => {const _: () = {
        use $crate::__private::{Accumulate, ByValue, Grid, Infallible, Mismatch, Present, Row};
        use $crate::foreign::kernel::operand::{Numbers, Operand};
        use $crate::{Differentiable, Tangent};

        impl<$($generics)*> Differentiable for $type {
            type Tangent = Self;
            type Passing = ByValue;

            #[inline]
            fn tangent_shape(&self) -> $shape {
                Operand::<T>::operand_shape(self)
            }

            #[inline]
            fn tangent_mismatch(&self, tangent: &Self) -> Result<(), Mismatch> {
                $crate::foreign::kernel::tangent::compare::<T>(self, tangent)
            }

            #[inline]
            fn each_number(&self, paired: Option<&Self>, visit: &mut impl FnMut(f64, f64)) {
                let mut paired = paired.map(|all| all.iter());
                self.iter().for_each(|number| number.each_number(paired.as_mut().and_then(Iterator::next), visit));
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&Self>, update: &mut impl FnMut(f64, f64) -> f64) {
                let mut paired = paired.map(|all| all.iter());
                self.iter_mut().for_each(|number| number.update_numbers(paired.as_mut().and_then(Iterator::next), update));
            }

            #[inline]
            fn duplicated(&self) -> Self {
                self.clone()
            }
        }

        impl<$($generics)*> Tangent for $type {
            type Shape = $shape;
            type Presence = Present;
            type Boxing = $crate::tangent::Bare;
            type Provenance = $crate::tangent::BuiltIn;

            #[inline]
            fn of_shape($at: &$shape, fill: f32) -> Self {
                let $fill = T::filled(fill);
                $filled
            }
        }

        impl<$($generics)*> Accumulate<Self> for $type {
            #[inline]
            fn accumulate(&mut self, other: &Self) {
                self.numbers_mut().as_mut().accumulate(other.numbers().as_ref());
            }

            #[inline(always)]
            fn in_place(&mut self) -> Option<&mut Self> {
                Some(self)
            }

            #[inline(always)]
            fn adopt(term: Self, _: impl FnOnce() -> Self) -> Self {
                term
            }
        }

        impl<$($generics)*> $crate::tangent::Carrier for $type {}
        impl<$($generics)*> Infallible for $type {}

        impl<$($generics)*> Grid for $type {
            const FLOATS: Option<usize> = match ($count, T::FLOATS) {
                (Some(count), Some(each)) => Some(count * each),
                _ => None,
            };
            type Rows<G: Row> = $rows;

            #[inline(always)]
            fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
                $crate::tangent::grid::set_among(Numbers::<T>::numbers_mut(self).as_mut(), index, value)
            }

            #[inline(always)]
            fn rows<G: Row>(&self, row: &G) -> $rows {
                let ($this, $row) = (self, T::filled(0.0).rows(row));
                $repeated
            }

            #[inline(always)]
            fn each_row<G: Row>(&self, rows: &mut $rows, visit: &mut impl FnMut(f64, &mut G)) {
                self.iter().zip(rows.iter_mut()).for_each(|(entry, rows)| entry.each_row(rows, visit));
            }
        }
    };};
}
