//! Named fields, most of which `nalgebra` gives through `Deref`.

use nalgebra::{Dim, Isometry, Matrix, Point, Quaternion, RawStorageMut, SVector, Scalar, Translation};

macro_rules! coordinates {
    ($($trait:ident $writer:ident $reader:ident $field:ident $index:literal)*) => {
        accessors! {$(
            $trait $writer $reader $field {
                [T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>] Matrix<T, R, C, S> => T: [[$index]],
                [T: Scalar, const D: usize] Point<T, D> => T: [.coords[$index]],
                [T, const D: usize] Translation<T, D> => T: [.vector[$index]]
            }
        )*}
    };
}

macro_rules! entries {
    ($($trait:ident $writer:ident $reader:ident $field:ident $position:tt)*) => {
        accessors! {$(
            $trait $writer $reader $field {
                [T, R: Dim, C: Dim, S: RawStorageMut<T, R, C>] Matrix<T, R, C, S> => T: [[$position]]
            }
        )*}
    };
}

coordinates! {
    __CoordinateX d_x r_x x 0 __CoordinateY d_y r_y y 1 __CoordinateZ d_z r_z z 2
    __CoordinateW d_w r_w w 3 __CoordinateA d_a r_a a 4 __CoordinateB d_b r_b b 5
}

entries! {
    __M11 d_m11 r_m11 m11 (0, 0) __M12 d_m12 r_m12 m12 (0, 1)
    __M13 d_m13 r_m13 m13 (0, 2) __M14 d_m14 r_m14 m14 (0, 3)
    __M21 d_m21 r_m21 m21 (1, 0) __M22 d_m22 r_m22 m22 (1, 1)
    __M23 d_m23 r_m23 m23 (1, 2) __M24 d_m24 r_m24 m24 (1, 3)
    __M31 d_m31 r_m31 m31 (2, 0) __M32 d_m32 r_m32 m32 (2, 1)
    __M33 d_m33 r_m33 m33 (2, 2) __M34 d_m34 r_m34 m34 (2, 3)
    __M41 d_m41 r_m41 m41 (3, 0) __M42 d_m42 r_m42 m42 (3, 1)
    __M43 d_m43 r_m43 m43 (3, 2) __M44 d_m44 r_m44 m44 (3, 3)
}

accessors! {
    __QuaternionI d_i r_i i { [T] Quaternion<T> => T: [.coords[0]] }
    __QuaternionJ d_j r_j j { [T] Quaternion<T> => T: [.coords[1]] }
    __QuaternionK d_k r_k k { [T] Quaternion<T> => T: [.coords[2]] }
    __QuaternionW d_w r_w w { [T] Quaternion<T> => T: [.coords[3]] }
    __Coords d_coords r_coords coords {
        [T: Scalar, const D: usize] Point<T, D> => SVector<T, D>, [T] Quaternion<T> => SVector<T, 4>
    }
    __Vector d_vector r_vector vector { [T, const D: usize] Translation<T, D> => SVector<T, D> }
    __PoseRotation d_rotation r_rotation rotation { [T, R, const D: usize] Isometry<T, R, D> => R }
    __PoseTranslation d_translation r_translation translation {
        [T, R, const D: usize] Isometry<T, R, D> => Translation<T, D>
    }
}
