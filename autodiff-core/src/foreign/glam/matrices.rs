//! Square matrices, by column.

macro_rules! matrix {
    ($F:ident $V:ident $M:ident $n:literal $mul_vec:ident $mul_mat:ident $rules:ident: $($axis:ident $c:ident $i:literal),*) => {
        own_tangent!([] $M = $M::ZERO, [$V; $n] { $($axis),* });

        // Second derivatives by a slice need the heap.
        #[cfg(feature = "alloc")]
        rules! {
            impl $M {
                fn from_cols_slice(slice: &[$F]) -> Self { Self::from_cols($($V::from_slice(&slice[$i * $n..])),*) }
            }
        }

        rules! {
            impl $M {
                $(const $axis: $V = self.$axis;)*

                fn from_cols($($axis: $V),*) -> Self {
                    let mut made = Self::ZERO;
                    $(made.$axis = $axis;)*
                    made
                }
                fn from_cols_array(m: &[$F; $n * $n]) -> Self {
                    Self::from_cols($($V::from_array(core::array::from_fn(|row| m[$i * $n + row]))),*)
                }
                fn from_diagonal(diagonal: $V) -> Self { Self::from_cols($(Self::IDENTITY.$axis * diagonal.$c),*) }
                fn col(&self, index: usize) -> $V { [$(self.$axis),*][index] }
                fn row(&self, index: usize) -> $V { $V::new($(self.$axis[index]),*) }
                fn transpose(&self) -> Self { Self::from_cols($(self.row($i)),*) }
                fn $mul_vec(&self, v: $V) -> $V { *self * v }
                fn $mul_mat(&self, m: &Self) -> Self { *self * *m }
                #[rules(inverse::$rules)]
                fn inverse(&self) -> Self { self.inverse() }

                fn neg(self) -> Self { Self::from_cols($(-self.$axis),*) }
                fn add(self, m: Self) -> Self { Self::from_cols($(self.$axis + m.$axis),*) }
                fn sub(self, m: Self) -> Self { Self::from_cols($(self.$axis - m.$axis),*) }
                fn mul(self, k: $F) -> Self { Self::from_cols($(self.$axis * k),*) }
                fn mul(self, v: $V) -> $V { $V::ZERO $(+ self.$axis * v.$c)* }
                fn mul(self, m: Self) -> Self { Self::from_cols($(self * m.$axis),*) }
            }

            impl $F {
                fn mul(self, m: $M) -> $M { m * self }
            }
        }
    };
}

macro_rules! matrices {
    ($F:ident $V2:ident $V3:ident $V4:ident $M2:ident $M3:ident $M4:ident $m2:ident $m3:ident $m4:ident) => {
        matrix!($F $V2 $M2 2 mul_vec2 mul_mat2 $m2: x_axis x 0, y_axis y 1);
        matrix!($F $V3 $M3 3 mul_vec3 mul_mat3 $m3: x_axis x 0, y_axis y 1, z_axis z 2);
        matrix!($F $V4 $M4 4 mul_vec4 mul_mat4 $m4: x_axis x 0, y_axis y 1, z_axis z 2, w_axis w 3);

        rules! {
            impl $M2 {
                fn determinant(&self) -> $F { self.x_axis.perp_dot(self.y_axis) }
            }

            impl $M3 {
                fn determinant(&self) -> $F { self.z_axis.dot(self.x_axis.cross(self.y_axis)) }
            }

            // It expands along the last row, from the 2 by 2 minors of the left and right halves.
            impl $M4 {
                fn determinant(&self) -> $F {
                    let upper = |column: $V4| $V3::new(column.x, column.y, column.z);
                    let ([a, b, c, d], last) = ([0, 1, 2, 3].map(|i| upper(self.col(i))), self.row(3));
                    a.cross(b).dot(c * last.w - d * last.z) + c.cross(d).dot(a * last.y - b * last.x)
                }
            }
        }
    };
}
