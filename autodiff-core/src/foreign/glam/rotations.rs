//! Quaternions, and the matrices of rotations.

macro_rules! rotations {
    ($F:ident $V2:ident $V3:ident $M2:ident $M3:ident $Q:ident) => {
        euclidean!($F $Q from_xyzw 4: x y z w);

        rules! {
            impl $Q {
                fn from_axis_angle(axis: $V3, angle: $F) -> Self {
                    let v = axis * (0.5 * angle).sin();
                    Self::from_xyzw(v.x, v.y, v.z, (0.5 * angle).cos())
                }
                fn from_scaled_axis(v: $V3) -> Self {
                    let square: $F = v.length_squared();
                    // Near zero the series has the slopes that the quotient loses.
                    let (sine, cosine): ($F, $F) = if square < 0.25 {
                        let tail = 1.0 - square / 288.0 * (1.0 - square / 440.0 * (1.0 - square / 624.0));
                        let sine = 0.5 - square / 48.0 * (1.0 - square / 80.0 * (1.0 - square / 168.0 * tail));
                        (sine, (1.0 - square * sine * sine).sqrt())
                    } else {
                        let angle = square.sqrt();
                        ((0.5 * angle).sin() / angle, (0.5 * angle).cos())
                    };
                    Self::from_xyzw(v.x * sine, v.y * sine, v.z * sine, cosine)
                }
                fn from_rotation_x(angle: $F) -> Self { Self::from_axis_angle($V3::X, angle) }
                fn from_rotation_y(angle: $F) -> Self { Self::from_axis_angle($V3::Y, angle) }
                fn from_rotation_z(angle: $F) -> Self { Self::from_axis_angle($V3::Z, angle) }
                fn xyz(self) -> $V3 { $V3::new(self.x, self.y, self.z) }
                fn conjugate(self) -> Self { Self::from_xyzw(-self.x, -self.y, -self.z, self.w) }
                fn inverse(self) -> Self { self.conjugate() }
                fn mul_quat(self, q: Self) -> Self { self * q }
                fn mul_vec3(self, v: $V3) -> $V3 { self * v }

                fn mul(self, q: Self) -> Self {
                    let (a, b) = (self.xyz(), q.xyz());
                    let v = b * self.w + a * q.w + a.cross(b);
                    Self::from_xyzw(v.x, v.y, v.z, self.w * q.w - a.dot(b))
                }
                fn mul(self, v: $V3) -> $V3 {
                    let (axis, w): ($V3, $F) = (self.xyz(), self.w);
                    v * (w * w - axis.dot(axis)) + axis * (v.dot(axis) * 2.0) + axis.cross(v) * (2.0 * w)
                }
            }

            impl $M2 {
                fn from_angle(angle: $F) -> Self {
                    let turned = $V2::from_angle(angle);
                    Self::from_cols(turned, turned.perp())
                }
            }

            impl $M3 {
                fn from_axis_angle(axis: $V3, angle: $F) -> Self {
                    let (sine, cosine) = angle.sin_cos();
                    // `1 - cosine` cancels at a small angle.
                    let versine: $F = 2.0 * (0.5 * angle).sin().powi(2);
                    let turn = |v: $V3| v * cosine + axis.cross(v) * sine + axis * (axis.dot(v) * versine);
                    Self::from_cols(turn($V3::X), turn($V3::Y), turn($V3::Z))
                }
                fn from_quat(q: $Q) -> Self {
                    let turn = |v: $V3| v + q.xyz().cross(q.xyz().cross(v) + v * q.w) * 2.0;
                    Self::from_cols(turn($V3::X), turn($V3::Y), turn($V3::Z))
                }
                fn from_rotation_x(angle: $F) -> Self {
                    let (sine, cosine) = angle.sin_cos();
                    Self::from_cols($V3::X, $V3::new(0.0, cosine, sine), $V3::new(0.0, -sine, cosine))
                }
                fn from_rotation_y(angle: $F) -> Self {
                    let (sine, cosine) = angle.sin_cos();
                    Self::from_cols($V3::new(cosine, 0.0, -sine), $V3::Y, $V3::new(sine, 0.0, cosine))
                }
                fn from_rotation_z(angle: $F) -> Self {
                    let (sine, cosine) = angle.sin_cos();
                    Self::from_cols($V3::new(cosine, sine, 0.0), $V3::new(-sine, cosine, 0.0), $V3::Z)
                }
            }
        }
    };
}
