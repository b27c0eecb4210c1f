//! Points, rotations and rigid motions.

use nalgebra::{Const, Isometry, Point, Quaternion, Rotation, SMatrix, SVector, Translation, U1, U4, Unit};
use nalgebra::{UnitComplex, UnitQuaternion, Vector4};
use num_complex::Complex;

use super::{Sides, kind};
use crate::__private::{ByValue, conversions};
use crate::foreign::kernel::add_scaled;
use crate::foreign::kernel::operand::{Numbers, Operand, Row, Whole, numbers, operands};
use crate::{Differentiable, Real, Tangent};

type Column<const D: usize> = Sides<Const<D>, U1>;

/// The tangents of `Isometry2` and `Isometry3`.
type Motion2<T> = Isometry<T, Complex<T>, 2>;
type Motion3<T> = Isometry<T, Quaternion<T>, 3>;

own_tangent!([T: Real, const D: usize] Point<T, D> = Point::origin(), { coords: SVector<T, D> });
own_tangent!([T: Real, const D: usize] Translation<T, D> = Translation::identity(), { vector: SVector<T, D> });
own_tangent!([T: Real] Quaternion<T> = Quaternion::from_vector(Vector4::zeros()), { coords: Vector4<T> });
own_tangent! {
    [T: Real] Motion2<T> = Isometry { translation: Translation::identity(), rotation: Complex::default() },
    { translation: Translation<T, 2>, rotation: Complex<T> }
}
own_tangent! {
    [T: Real] Motion3<T> = Isometry { translation: Translation::identity(), rotation: Tangent::of_shape(&(), 0.0) },
    { translation: Translation<T, 3>, rotation: Quaternion<T> }
}

/// The numbers of a value whose fields are apart. They are put back when the loan ends.
struct Gathered<'a, T: Real, V: Differentiable, const N: usize>(&'a mut V, [T; N]);

#[inline(always)]
fn gathered<T: Real, const N: usize>(value: &impl Differentiable) -> [T; N] {
    let (mut numbers, mut count) = ([T::zero(); N], 0);
    value.each_number(None, &mut |number, _| (numbers[count], count) = (T::narrowed(number), count + 1));
    numbers
}

#[inline(always)]
fn gathered_mut<T: Real, V: Differentiable, const N: usize>(value: &mut V) -> Gathered<'_, T, V, N> {
    let numbers = gathered(value);
    Gathered(value, numbers)
}

impl<T: Real, V: Differentiable, const N: usize> AsMut<[T]> for Gathered<'_, T, V, N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        &mut self.1
    }
}

impl<T: Real, V: Differentiable, const N: usize> Drop for Gathered<'_, T, V, N> {
    #[inline(always)]
    fn drop(&mut self) {
        let mut numbers = self.1.into_iter();
        self.0.update_numbers(None, &mut |old, _| numbers.next().map_or(old, T::widened));
    }
}

numbers! {
    [T: Real, const D: usize] Point<T, D> as T, |p| p.coords.as_slice(), p.coords.as_mut_slice();
    [T: Real, const D: usize] Translation<T, D> as T, |t| t.vector.as_slice(), t.vector.as_mut_slice();
    [T: Real] Quaternion<T> as T, |q| q.coords.as_slice(), q.coords.as_mut_slice();
    [T: Real] Complex<T> as T, |z| gathered::<T, 2>(z), gathered_mut::<T, _, 2>(z);
    [T: Real] Motion2<T> as T, |m| gathered::<T, 4>(m), gathered_mut::<T, _, 4>(m);
    [T: Real] Motion3<T> as T, |m| gathered::<T, 7>(m), gathered_mut::<T, _, 7>(m);
}

operands! {
    [T: Real, const D: usize] Point<T, D> as T => Self, kind::Point, Column<D>, |p| Sides(Const, U1), *p;
    [T: Real, const D: usize] Translation<T, D> as T => Self, kind::Translation, Column<D>, |t| Sides(Const, U1), *t;
    [T: Real] Quaternion<T> as T => Self, kind::Quaternion, Column<4>, |q| Sides(U4, U1), *q;
    [T: Real] Complex<T> as T => Self, kind::Complex, Column<2>, |z| Sides(Const, U1), *z;
    [T: Real] Motion2<T> as T => Self, (), Row<4>, |m| Row, *m;
    [T: Real] Motion3<T> as T => Self, (), Row<7>, |m| Row, *m;

    [T: Real, X: Whole<T>] Unit<X> as T => X, X::Kind, <X as Operand<T>>::Shape,
    |unit| X::operand_shape(unit), X::copied(unit);
    [T: Real, const D: usize] Rotation<T, D> as T => SMatrix<T, D, D>, kind::Rotation, Sides<Const<D>, Const<D>>,
    |rotation| Sides(Const, Const), *rotation.matrix();
    [T: Real] Isometry<T, UnitComplex<T>, 2> as T => Motion2<T>, kind::Isometry<kind::Complex>, Row<4>,
    |pose| Row, Isometry { translation: pose.translation, rotation: *pose.rotation };
    [T: Real] Isometry<T, UnitQuaternion<T>, 3> as T => Motion3<T>, kind::Isometry<kind::Quaternion>, Row<7>,
    |pose| Row, Isometry { translation: pose.translation, rotation: *pose.rotation };
}

differentiable_as_copy! {
    [T: Real, const D: usize] Unit<SVector<T, D>> => SVector<T, D>, ByValue,
    |unit| Sides(Const, U1), |copy| *unit = Unit::new_unchecked(copy);
    [T: Real] UnitQuaternion<T> => Quaternion<T>, ByValue, |unit| (), |copy| *unit = Unit::new_unchecked(copy);
    [T: Real] UnitComplex<T> => Complex<T>, ByValue, |unit| (), |copy| *unit = Unit::new_unchecked(copy);
    [T: Real, const D: usize] Rotation<T, D> => SMatrix<T, D, D>, ByValue,
    |rotation| Sides(Const, Const), |copy| *rotation = Rotation::from_matrix_unchecked(copy);
    [T: Real] Isometry<T, UnitComplex<T>, 2> => Motion2<T>, ByValue, |pose| (),
    |copy| (pose.translation, pose.rotation) = (copy.translation, Unit::new_unchecked(copy.rotation));
    [T: Real] Isometry<T, UnitQuaternion<T>, 3> => Motion3<T>, ByValue, |pose| (),
    |copy| (pose.translation, pose.rotation) = (copy.translation, Unit::new_unchecked(copy.rotation));
}

has_operators! {
    [T: Real, const D: usize] Point<T, D>, [T: Real, const D: usize] Translation<T, D>,
    [T: Real, const D: usize] Rotation<T, D>, [T: Real, R, const D: usize] Isometry<T, R, D>,
    [T: Real] Quaternion<T>, [T: Real] UnitQuaternion<T>, [T: Real] UnitComplex<T>,
    [T: Real, const D: usize] Unit<SVector<T, D>>,
}

/// `into`, between types that hold the same numbers.
macro_rules! same_numbers {
    ($($source:ty => $result:ty),*) => {
        conversions! {$(
            [T: Real, const D: usize] $source => $result,
            |source, result| add_numbers::<T>(source, result), add_numbers::<T>(result, source);
        )*}
    };
}

#[inline]
fn add_numbers<T: Real>(sum: &mut impl Numbers<T>, terms: &impl Numbers<T>) {
    add_scaled(sum.numbers_mut().as_mut(), T::one(), terms.numbers().as_ref());
}

same_numbers! {
    [T; D] => SVector<T, D>, SVector<T, D> => [T; D], [T; D] => Point<T, D>, Point<T, D> => [T; D],
    SVector<T, D> => Point<T, D>, SVector<T, D> => Translation<T, D>
}
