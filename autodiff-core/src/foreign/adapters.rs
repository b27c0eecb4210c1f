//! The impls that are alike for every foreign type.

/// Makes a `Copy` type with public fields its own tangent. Its rows in a Jacobian are those of an array of the fields,
/// or else of their tuple or the only one.
macro_rules! own_tangent {
    ($generics:tt $type:ty = $zero:expr, [$part:ty; $count:literal] { $($field:ident),* }) => {
        own_tangent!($generics $type = $zero, [$part; $count], |this| [$(this.$field),*], { $($field),* });
    };
    ($generics:tt $type:ty = $zero:expr, { $($field:ident: $part:ty),* }) => {
        own_tangent!($generics $type = $zero, ($($part),*), |this| ($(this.$field),*), { $($field),* });
    };
    ([$($generics:tt)*] $type:ty = $zero:expr, $parts:ty, |$this:ident| $packed:expr, { $($field:ident),* }) => {
        impl<$($generics)*> crate::Differentiable for $type {
            type Tangent = Self;
            type Passing = crate::__private::ByValue;

            #[inline]
            fn tangent_shape(&self) {}

            #[inline]
            fn tangent_mismatch(&self, _: &Self) -> Result<(), crate::__private::Mismatch> {
                Ok(())
            }

            #[inline]
            fn each_number(&self, paired: Option<&Self>, visit: &mut impl FnMut(f64, f64)) {
                $(self.$field.each_number(paired.map(|all| &all.$field), visit);)*
            }

            #[inline]
            fn update_numbers(&mut self, paired: Option<&Self>, update: &mut impl FnMut(f64, f64) -> f64) {
                $(self.$field.update_numbers(paired.map(|all| &all.$field), update);)*
            }

            #[inline]
            fn duplicated(&self) -> Self {
                *self
            }
        }

        impl<$($generics)*> crate::Tangent for $type {
            type Shape = ();
            type Presence = crate::__private::Present;
            type Boxing = crate::tangent::Bare;
            type Provenance = crate::tangent::BuiltIn;

            #[inline]
            #[allow(clippy::field_reassign_with_default)]
            fn of_shape((): &(), fill: f32) -> Self {
                let mut filled: Self = $zero;
                $(filled.$field = crate::Tangent::of_shape(&Default::default(), fill);)*
                filled
            }
        }

        impl<$($generics)*> crate::__private::Accumulate<Self> for $type {
            #[inline]
            fn accumulate(&mut self, other: &Self) {
                $(crate::__private::add(&mut self.$field, &other.$field);)*
            }
        }

        impl<$($generics)*> crate::tangent::Carrier for $type {}
        impl<$($generics)*> crate::__private::Infallible for $type {}

        #[allow(unused_parens)]
        impl<$($generics)*> crate::__private::Grid for $type {
            const FLOATS: Option<usize> = <$parts as crate::__private::Grid>::FLOATS;
            type Rows<G: crate::__private::Row> = <$parts as crate::__private::Grid>::Rows<G>;

            #[inline(always)]
            fn set_float(&mut self, mut index: usize, value: f64) -> Option<usize> {
                $(index = self.$field.set_float(index, value)?;)*
                Some(index)
            }

            #[inline(always)]
            fn rows<G: crate::__private::Row>(&self, row: &G) -> Self::Rows<G> {
                let $this = self;
                crate::__private::Grid::rows(&$packed, row)
            }

            #[inline(always)]
            fn each_row<G: crate::__private::Row>(&self, rows: &mut Self::Rows<G>, visit: &mut impl FnMut(f64, &mut G)) {
                let $this = self;
                crate::__private::Grid::each_row(&$packed, rows, visit);
            }
        }
    };
}

/// Gives one operation the rules of another, whose operands are the same but for references.
#[cfg(any(feature = "glam", feature = "num-complex"))]
macro_rules! same_rule {
    ([$($generics:tt)*] $op:ident($a:ty, $b:ty, $c:ty) as $base:ident($base_a:ty, $base_b:ty)) => {const _: () = {
        use crate::__private::{Rule, Tangents, op};

        impl<Mode, $($generics)*> Rule<Mode, op::$op, $b, $c> for $a where $base_a: Rule<Mode, op::$base, $base_b, $c> {
            type A = <$base_a as Rule<Mode, op::$base, $base_b, $c>>::A;
            type B = <$base_a as Rule<Mode, op::$base, $base_b, $c>>::B;
            type C = <$base_a as Rule<Mode, op::$base, $base_b, $c>>::C;
            type Output = <$base_a as Rule<Mode, op::$base, $base_b, $c>>::Output;

            #[inline(always)]
            fn derivative_at(&self, b: &$b, c: &$c, dots: Tangents<'_, Self::A, Self::B, Self::C>) -> Self::Output {
                <$base_a as Rule<Mode, op::$base, $base_b, $c>>::derivative_at(self, b, c, dots)
            }
        }
    };};
}
