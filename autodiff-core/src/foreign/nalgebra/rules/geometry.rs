//! Points, rotations and rigid motions.

use core::ops::Index;

use autodiff_macros::rules;
use nalgebra::{
    Isometry2, Isometry3, Point, Point2, Point3, Quaternion, Rotation, Rotation2, Rotation3, SMatrix, SVector,
};
use nalgebra::{Translation, Translation2, Translation3, Unit, UnitComplex, UnitQuaternion, Vector2, Vector3, Vector4};

use crate::__private::op;
use crate::foreign::kernel::linear::{Difference, Joined, Negation, Pick, Sum};
use crate::foreign::kernel::operand::Number;
use crate::foreign::kernel::pairwise::Pairwise;
use crate::foreign::kernel::product::Product;
use crate::foreign::kernel::scalar::Scalar;
use crate::foreign::nalgebra::formulas::*;
use crate::foreign::nalgebra::layout::{Gemm, Part, Transpose};
use crate::foreign::nalgebra::norms::{Norm, Normalize};
use crate::foreign::nalgebra::types::{Element, kind};

type Spatial = kind::Isometry<kind::Quaternion>;
type Flat = kind::Isometry<kind::Complex>;

operators! {
    add(kind::Point, kind::Matrix) = Sum;
    sub(kind::Point, kind::Matrix) = Difference;
    sub(kind::Point, kind::Point) = Difference;
    neg(kind::Point, ()) = Negation;
    mul(kind::Point, Number) = Pairwise<op::mul>;
    mul(Number, kind::Point) = Pairwise<op::mul>;
    div(kind::Point, Number) = Pairwise<op::div>;
    mul(kind::Matrix, kind::Point) = Product<Gemm<false>>;

    mul(kind::Translation, kind::Point) = Sum;
    mul(kind::Translation, kind::Translation) = Sum;
    mul(kind::Translation, kind::Quaternion) = Joined;
    mul(kind::Translation, kind::Complex) = Joined;

    mul(kind::Rotation, kind::Rotation) = Product<Gemm<false>>;
    mul(kind::Rotation, kind::Matrix) = Product<Gemm<false>>;
    mul(kind::Rotation, kind::Point) = Product<Gemm<false>>;
    mul(kind::Matrix, kind::Rotation) = Product<Gemm<false>>;

    add(kind::Quaternion, kind::Quaternion) = Sum;
    sub(kind::Quaternion, kind::Quaternion) = Difference;
    neg(kind::Quaternion, ()) = Negation;
    mul(kind::Quaternion, Number) = Pairwise<op::mul>;
    mul(Number, kind::Quaternion) = Pairwise<op::mul>;
    div(kind::Quaternion, Number) = Pairwise<op::div>;
    mul(kind::Quaternion, kind::Quaternion) = Hamilton;
    div(kind::Quaternion, kind::Quaternion) = Quotient;
    mul(kind::Quaternion, kind::Matrix) = Rotate;
    mul(kind::Quaternion, kind::Point) = Rotate;

    mul(kind::Complex, kind::Complex) = TurnProduct;
    mul(kind::Complex, kind::Matrix) = TurnProduct;
    mul(kind::Complex, kind::Point) = TurnProduct;

    mul(Spatial, Spatial) = PoseProduct;
    mul(Spatial, kind::Matrix) = PoseVector;
    mul(Spatial, kind::Point) = PosePoint;
    mul(Flat, Flat) = PlanarProduct;
    mul(Flat, kind::Matrix) = PlanarVector;
    mul(Flat, kind::Point) = PlanarPoint;
}

rules! {
    #![kernels]
    impl<T: Element, const D: usize> Point<T, D> {
        fn from_slice(coordinates: &[T]) -> Self { Joined }
        fn from<V>(coordinates: V) -> Self where Self: From<V> { Joined }
    }
    impl<T: Element> Point2<T> { fn new(x: T, y: T) -> Self { Joined } }
    impl<T: Element> Point3<T> {
        fn new(x: T, y: T, z: T) -> Self { Joined }
        fn to_homogeneous(&self) -> Vector4<T> { Joined }
    }

    impl<T: Element, const D: usize> Translation<T, D> {
        fn from<V>(coordinates: V) -> Self where Self: From<V> { Joined }
        fn inverse(&self) -> Self { Negation }
    }
    impl<T: Element> Translation2<T> { fn new(x: T, y: T) -> Self { Joined } }
    impl<T: Element> Translation3<T> { fn new(x: T, y: T, z: T) -> Self { Joined } }

    impl<T: Element, V: nalgebra::Normed<Norm = T>> Unit<V> {
        fn new_normalize(value: V) -> Self { Normalize }
        fn new_unchecked(value: V) -> Self { Joined }
        fn into_inner(self) -> V { Joined }
    }

    impl<T: Element> Quaternion<T> {
        fn new(w: T, i: T, j: T, k: T) -> Self { FromRealFirst }
        fn from_parts(scalar: T, vector: Vector3<T>) -> Self { FromScalarAndVector }
        fn conjugate(&self) -> Self { Conjugate }
        fn normalize(&self) -> Self { Normalize }
        fn imag(&self) -> Vector3<T> { Part(0, 0) }
        fn scalar(&self) -> T { Pick(3) }
        fn norm(&self) -> T { Scalar::<Norm<false>>(Norm) }
        fn norm_squared(&self) -> T { Scalar::<Norm<true>>(Norm) }
        fn dot(&self, other: &Self) -> T { Pairwise::<op::mul>(op::mul) }
    }

    impl<T: Element> UnitQuaternion<T> {
        #[also(new)]
        fn from_scaled_axis(scaled_axis: Vector3<T>) -> Self { FromScaledAxis }
        fn from_axis_angle(axis: &Unit<Vector3<T>>, angle: T) -> Self { FromAxisAngle }
        fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self { FromEulerAngles }
        fn from_quaternion(quaternion: Quaternion<T>) -> Self { Normalize }
        fn quaternion<'a>(&'a self) -> &'a Quaternion<T> { Joined }
        #[also(conjugate)]
        fn inverse(&self) -> Self { Conjugate }
        fn angle(&self) -> T { Angle }
        fn angle_to(&self, other: &Self) -> T { AngleTo }
        fn scaled_axis(&self) -> Vector3<T> { ScaledAxis }
        fn to_rotation_matrix(self) -> Rotation3<T> { ToMatrix }
        fn transform_vector(&self, vector: &Vector3<T>) -> Vector3<T> { Rotate }
        fn transform_point(&self, point: &Point3<T>) -> Point3<T> { Rotate }
        fn inverse_transform_vector(&self, vector: &Vector3<T>) -> Vector3<T> { Unrotate }
        fn inverse_transform_point(&self, point: &Point3<T>) -> Point3<T> { Unrotate }
    }

    impl<T: Element> UnitComplex<T> {
        #[also(from_angle)]
        fn new(angle: T) -> Self { Turn }
        fn angle(&self) -> T { TurnAngle }
        #[also(conjugate)]
        fn inverse(&self) -> Self { TurnInverse }
    }

    impl<T: Element, const D: usize> Rotation<T, D> {
        fn from_matrix_unchecked(matrix: SMatrix<T, D, D>) -> Self { Joined }
        fn matrix<'a>(&'a self) -> &'a SMatrix<T, D, D> { Joined }
        fn into_inner(self) -> SMatrix<T, D, D> { Joined }
        fn index<'a>(&'a self, entry: (usize, usize)) -> &'a T { Part(entry.0, entry.1) }
        #[also(transpose)]
        fn inverse(&self) -> Self { Transpose }
        fn transform_vector(&self, vector: &SVector<T, D>) -> SVector<T, D> { Product::<Gemm<false>>(Gemm) }
        fn transform_point(&self, point: &Point<T, D>) -> Point<T, D> { Product::<Gemm<false>>(Gemm) }
        fn inverse_transform_vector(&self, vector: &SVector<T, D>) -> SVector<T, D> { Product::<Gemm<true>>(Gemm) }
        fn inverse_transform_point(&self, point: &Point<T, D>) -> Point<T, D> { Product::<Gemm<true>>(Gemm) }
    }
    impl<T: Element> Rotation2<T> { fn new(angle: T) -> Self { TurnMatrix } }
    impl<T: Element> Rotation3<T> {
        #[also(new)]
        fn from_scaled_axis(scaled_axis: Vector3<T>) -> Self { MatrixFromScaledAxis }
        fn from_axis_angle(axis: &Unit<Vector3<T>>, angle: T) -> Self { MatrixFromAxisAngle }
        fn from_euler_angles(roll: T, pitch: T, yaw: T) -> Self { MatrixFromEulerAngles }
    }

    impl<T: Element> Isometry3<T> {
        fn new(translation: Vector3<T>, scaled_axis: Vector3<T>) -> Self { Pose }
        fn from_parts(translation: Translation3<T>, rotation: UnitQuaternion<T>) -> Self { Joined }
        fn translation(x: T, y: T, z: T) -> Self { Joined }
        fn inverse(&self) -> Self { PoseInverse }
        fn transform_vector(&self, vector: &Vector3<T>) -> Vector3<T> { PoseVector }
        fn transform_point(&self, point: &Point3<T>) -> Point3<T> { PosePoint }
        fn inverse_transform_point(&self, point: &Point3<T>) -> Point3<T> { PoseUnpoint }
    }

    impl<T: Element> Isometry2<T> {
        fn new(translation: Vector2<T>, angle: T) -> Self { Planar }
        fn from_parts(translation: Translation2<T>, rotation: UnitComplex<T>) -> Self { Joined }
        fn inverse(&self) -> Self { PlanarInverse }
        fn transform_vector(&self, vector: &Vector2<T>) -> Vector2<T> { PlanarVector }
        fn transform_point(&self, point: &Point2<T>) -> Point2<T> { PlanarPoint }
        fn inverse_transform_point(&self, point: &Point2<T>) -> Point2<T> { PlanarUnpoint }
    }
}
