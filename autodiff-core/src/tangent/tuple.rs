//! Tangents of tuples.

use super::{Absent, Accumulate, Bare, ByValue, Carrier, Differentiable, Grid, Infallible, Mismatch, Presence, Row};
use super::{Tangent, total_floats};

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
            const IS_SEALED: bool = $($item::IS_SEALED)&&*;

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
            type Boxing = Bare;
            type Provenance = super::BuiltIn;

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

        impl<$($item),*> Carrier for ($($item,)*) {}
        impl<$($item: Infallible),*> Infallible for ($($item,)*) {}

        impl<$($item: Grid),*> Grid for ($($item,)*) {
            const FLOATS: Option<usize> = total_floats(&[$($item::FLOATS),*]);
            type Rows<R: Row> = ($($item::Rows<R>,)*);

            #[inline(always)]
            fn set_float(&mut self, mut index: usize, value: f64) -> Option<usize> {
                $(index = self.$index.set_float(index, value)?;)*
                Some(index)
            }

            #[inline(always)]
            fn rows<R: Row>(&self, row: &R) -> Self::Rows<R> {
                ($(self.$index.rows(row),)*)
            }

            #[inline(always)]
            fn each_row<R: Row>(&self, rows: &mut Self::Rows<R>, visit: &mut impl FnMut(f64, &mut R)) {
                $(self.$index.each_row(&mut rows.$index, visit);)*
            }
        }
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
