//! Affine transforms, as their own types and as 4 by 4 matrices.

macro_rules! affine {
    ($A:ident $M:ident $V:ident $linear:ident $new:ident $point:ident $vector:ident $n:literal: $($axis:ident)*) => {
        own_tangent!([] $A = $A::ZERO, [$V; $n] { $($axis),* });

        rules! {
            impl $A {
                const $linear: $M = self.$linear;
                const translation: $V = self.translation;

                fn $new(linear: $M, translation: $V) -> Self { $A { $linear: linear, translation } }
                fn from_translation(translation: $V) -> Self { Self::$new($M::IDENTITY, translation) }
                fn from_scale(scale: $V) -> Self { Self::$new($M::from_diagonal(scale), $V::ZERO) }
                fn $point(&self, point: $V) -> $V { self.$linear * point + self.translation }
                fn $vector(&self, vector: $V) -> $V { self.$linear * vector }
                fn inverse(&self) -> Self {
                    let linear = self.$linear.inverse();
                    Self::$new(linear, -(linear * self.translation))
                }

                fn mul(self, a: Self) -> Self { Self::$new(self.$linear * a.$linear, self.$point(a.translation)) }
            }
        }
    };
}

/// The constructors that `Affine3` and `Mat4` both make from a matrix and a translation.
macro_rules! spatial {
    ($F:ident $V3:ident $M3:ident $Q:ident $T:ident) => {
        rules! {
            impl $T {
                fn from_quat(q: $Q) -> Self { Self::from_rotation_translation(q, $V3::ZERO) }
                fn from_rotation_translation(q: $Q, shift: $V3) -> Self {
                    Self::from_mat3_translation($M3::from_quat(q), shift)
                }
                fn from_scale_rotation_translation(scale: $V3, q: $Q, shift: $V3) -> Self {
                    Self::from_mat3_translation($M3::from_quat(q) * $M3::from_diagonal(scale), shift)
                }
                fn from_axis_angle(axis: $V3, angle: $F) -> Self {
                    Self::from_mat3_translation($M3::from_axis_angle(axis, angle), $V3::ZERO)
                }
                fn from_rotation_x(angle: $F) -> Self {
                    Self::from_mat3_translation($M3::from_rotation_x(angle), $V3::ZERO)
                }
                fn from_rotation_y(angle: $F) -> Self {
                    Self::from_mat3_translation($M3::from_rotation_y(angle), $V3::ZERO)
                }
                fn from_rotation_z(angle: $F) -> Self {
                    Self::from_mat3_translation($M3::from_rotation_z(angle), $V3::ZERO)
                }
            }
        }
    };
}

macro_rules! transforms {
    ($F:ident $V2:ident $V3:ident $V4:ident $M2:ident $M3:ident $M4:ident $Q:ident $A2:ident $A3:ident) => {
        affine!($A2 $M2 $V2 matrix2 from_mat2_translation transform_point2 transform_vector2 3: x_axis y_axis z_axis);
        affine!($A3 $M3 $V3 matrix3 from_mat3_translation transform_point3 transform_vector3 4: x_axis y_axis z_axis w_axis);
        spatial!($F $V3 $M3 $Q $A3);
        spatial!($F $V3 $M3 $Q $M4);

        rules! {
            impl $A2 {
                fn from_angle(angle: $F) -> Self { Self::from_angle_translation(angle, $V2::ZERO) }
                fn from_angle_translation(angle: $F, shift: $V2) -> Self {
                    Self::from_mat2_translation($M2::from_angle(angle), shift)
                }
            }

            impl $M4 {
                fn from_mat3_translation(m: $M3, shift: $V3) -> Self {
                    let column = |v: $V3, w: $F| $V4::new(v.x, v.y, v.z, w);
                    Self::from_cols(column(m.x_axis, 0.0), column(m.y_axis, 0.0), column(m.z_axis, 0.0), column(shift, 1.0))
                }
                fn from_translation(shift: $V3) -> Self { Self::from_mat3_translation($M3::IDENTITY, shift) }
                fn from_scale(scale: $V3) -> Self { Self::from_mat3_translation($M3::from_diagonal(scale), $V3::ZERO) }
                fn transform_point3(&self, point: $V3) -> $V3 {
                    self.transform_vector3(point) + $V3::new(self.w_axis.x, self.w_axis.y, self.w_axis.z)
                }
                fn transform_vector3(&self, v: $V3) -> $V3 {
                    let moved = self.x_axis * v.x + self.y_axis * v.y + self.z_axis * v.z;
                    $V3::new(moved.x, moved.y, moved.z)
                }
            }
        }
    };
}
