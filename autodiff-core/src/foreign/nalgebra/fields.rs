//! Named fields, most of which `nalgebra` gives through `Deref`.

use autodiff_macros::rules;
use nalgebra::{Dim, Isometry, Matrix, Point, Quaternion, RawStorageMut, SVector, Scalar, Translation};

macro_rules! fields {
    ($($axis:ident $index:literal)*; $($entry:ident $position:tt)*) => {
        rules! {
            impl<T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>> Matrix<T, R, C, S> {
                $(const $axis: T = self[$index];)*
                $(const $entry: T = self[$position];)*
            }

            impl<T: Scalar, const D: usize> Point<T, D> {
                const coords: SVector<T, D> = self.coords;
                $(const $axis: T = self.coords[$index];)*
            }

            impl<T, const D: usize> Translation<T, D> {
                const vector: SVector<T, D> = self.vector;
                $(const $axis: T = self.vector[$index];)*
            }
        }
    };
}

fields! {
    x 0 y 1 z 2 w 3 a 4 b 5;
    m11 (0, 0) m12 (0, 1) m13 (0, 2) m14 (0, 3)
    m21 (1, 0) m22 (1, 1) m23 (1, 2) m24 (1, 3)
    m31 (2, 0) m32 (2, 1) m33 (2, 2) m34 (2, 3)
    m41 (3, 0) m42 (3, 1) m43 (3, 2) m44 (3, 3)
}

rules! {
    impl<T> Quaternion<T> {
        const coords: SVector<T, 4> = self.coords;
        const i: T = self.coords[0];
        const j: T = self.coords[1];
        const k: T = self.coords[2];
        const w: T = self.coords[3];
    }

    impl<T, R, const D: usize> Isometry<T, R, D> {
        const rotation: R = self.rotation;
        const translation: Translation<T, D> = self.translation;
    }
}
