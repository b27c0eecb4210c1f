//! The custom rules of a matrix's inverse `X`, whose tangent is `-X dA X`.
//!
//! The slopes of a quotient by the determinant would overflow and cancel long before these do.

macro_rules! inverse {
    ($($module:ident $F:ident $M:ident $n:literal;)*) => {$(
        pub mod $module {
            use glam::$M;

            use crate::__private::strong_mul;
            use crate::foreign::model::with_slopes_of;
            use crate::{detach, differentiable};

            /// `a * b`, where a term with a zero factor is zero even against infinity or NaN.
            #[inline]
            fn product(a: $M, b: $M) -> $M {
                let plain = a * b;
                if !plain.is_nan() {
                    return plain;
                }
                let (a, b) = (a.to_cols_array_2d(), b.to_cols_array_2d());
                let entry = |row: usize, column: &[$F; $n]| (0..$n).map(|k| strong_mul(a[k][row], column[k])).sum();
                $M::from_cols_array_2d(&b.map(|column| core::array::from_fn(|row| entry(row, &column))))
            }

            #[inline]
            pub fn pull(matrix: &$M, gradient: &mut $M, seed: $M) -> $M {
                let inverse = matrix.inverse();
                *gradient -= product(product(inverse.transpose(), seed), inverse.transpose());
                inverse
            }

            #[differentiable(reverse, crate = crate)]
            #[inline]
            pub fn push(matrix: &$M, dot: &$M) -> ($M, $M) {
                let (inverse, dot): ($M, $M) = (matrix.inverse(), *dot);
                (inverse, -with_slopes_of(detach(product(product(inverse, dot), inverse)), inverse * dot * inverse))
            }
        }
    )*};
}

inverse! {
    mat2 f32 Mat2 2; mat3 f32 Mat3 3; mat4 f32 Mat4 4;
    dmat2 f64 DMat2 2; dmat3 f64 DMat3 3; dmat4 f64 DMat4 4;
}
