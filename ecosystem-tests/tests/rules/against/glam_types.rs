/// For every kind of vector and for quaternions.
macro_rules! euclidean {
    ($types:ident $n:literal) => {
        cases! {
            $types;
            from_array(a: [F; $n]) -> [V; 2] { [V::from_array(a), V::from_slice(&a)] }
            to_array(a: V) -> [F; $n] { a.to_array() }
            dot(a: V, b: V) -> [F; 2] { [a.dot(b), a.length_squared()] }
            length(a: V) -> F { a.length() }
            normalize(a: V) -> V { a.normalize() }
            linear(a: V, b: V, k: F) -> [V; 5] { [-a, a + b, a - b, a * k, a / k] }
        }
    };
}

macro_rules! dimensions {
    ($($module:ident $n:literal $V:ident $DV:ident $M:ident $DM:ident $mul_vec:ident $mul_mat:ident ($($c:ident)*);)*) => {$(
        mod $module {
            types! {
                sized: V = glam::$V, glam::$DV; M = glam::$M, glam::$DM;
            }

            euclidean!(sized $n);

            cases! {
                sized;
                new($($c: F),*) -> V { V::new($($c),*) }
                with_floats(a: V, k: F) -> [V; 4] { [V::splat(k), a + k, a - k, k * a] }
                by_component(a: V, b: V) -> [V; 5] { [a * b, a / b, a.abs(), a.min(b), a.max(b)] }
                clamp(a: V, low: V, high: V) -> V { a.clamp(low, high) }
                sum_and_product(a: V, b: V) -> [V; 2] { [[a, b].into_iter().sum(), [a, b].into_iter().product()] }
                element_sum(a: V) -> F { a.element_sum() }
                distance(a: V, b: V) -> [F; 2] { [a.distance(b), a.distance_squared(b)] }
                lerp(a: V, b: V, s: F) -> V { a.lerp(b, s) }
                project_onto(a: V, b: V) -> V { a.project_onto(b) }
                reflect(a: V, b: V) -> V { a.reflect(b) }
                #[NeedsValue]
                normalize_or_zero(a: V) -> V { a.normalize_or_zero() }

                from_cols($($c: V),*) -> M { M::from_cols($($c),*) }
                from_cols_array(a: [F; $n * $n]) -> [M; 2] { [M::from_cols_array(&a), M::from_cols_slice(&a)] }
                from_diagonal(a: V) -> M { M::from_diagonal(a) }
                rearranged(m: M) -> (V, V, M) { (m.col(1), m.row($n - 1), m.transpose()) }
                linear_matrices(a: M, b: M, k: F) -> [M; 5] { [-a, a + b, a - b, a * k, k * b] }
                times_vector(m: M, a: V) -> [V; 2] { [m * a, m.$mul_vec(a)] }
                times_matrix(a: M, b: M) -> [M; 2] { [a * b, a.$mul_mat(&b)] }
                determinant(m: M) -> F { m.determinant() }
                #[NeedsValue]
                inverse(m: M) -> M { m.inverse() }
            }
        }
    )*};
}

dimensions! {
    two 2 Vec2 DVec2 Mat2 DMat2 mul_vec2 mul_mat2 (x y);
    three 3 Vec3 DVec3 Mat3 DMat3 mul_vec3 mul_mat3 (x y z);
    four 4 Vec4 DVec4 Mat4 DMat4 mul_vec4 mul_mat4 (x y z w);
}

types! {
    all:
    V = glam::Quat, glam::DQuat;
    Q = glam::Quat, glam::DQuat;
    V2 = glam::Vec2, glam::DVec2;
    V3 = glam::Vec3, glam::DVec3;
    M2 = glam::Mat2, glam::DMat2;
    M3 = glam::Mat3, glam::DMat3;
    M4 = glam::Mat4, glam::DMat4;
    A2 = glam::Affine2, glam::DAffine2;
    A3 = glam::Affine3, glam::DAffine3;
}

euclidean!(all 4);

cases! {
    all;
    plane(a: V2, b: V2) -> (V2, F, V2) { (a.perp(), a.perp_dot(b), a.rotate(b)) }
    from_angle(angle: F) -> (V2, M2, A2) { (V2::from_angle(angle), M2::from_angle(angle), A2::from_angle(angle)) }
    to_angle(a: V2) -> F { a.to_angle() }
    cross(a: V3, b: V3) -> V3 { a.cross(b) }
    angle_between(a: V3, b: V3) -> F { a.angle_between(b) }

    from_xyzw(x: F, y: F, z: F, w: F) -> Q { Q::from_xyzw(x, y, z, w) }
    conjugate(q: Q) -> (Q, Q, V3) { (q.conjugate(), q.inverse(), q.xyz()) }
    quaternion_product(a: Q, b: Q) -> [Q; 2] { [a * b, a.mul_quat(b)] }
    rotated(q: Q, a: V3) -> [V3; 2] { [q * a, q.mul_vec3(a)] }
    #[NeedsValue]
    from_scaled_axis(a: V3) -> Q { Q::from_scaled_axis(a) }
    from_axis_angle(a: V3, k: F) -> (Q, M3) { (Q::from_axis_angle(a, k), M3::from_axis_angle(a, k)) }
    from_quat(q: Q) -> M3 { M3::from_quat(q) }
    quaternion_turns(k: F) -> [Q; 3] { [Q::from_rotation_x(k), Q::from_rotation_y(k), Q::from_rotation_z(k)] }
    matrix_turns(k: F) -> [M3; 3] { [M3::from_rotation_x(k), M3::from_rotation_y(k), M3::from_rotation_z(k)] }

    planar_parts(m: M2, a: V2) -> [A2; 3] { [A2::from_mat2_translation(m, a), A2::from_translation(a), A2::from_scale(a)] }
    planar_motion(angle: F, a: V2) -> A2 { A2::from_angle_translation(angle, a) }
    planar_transform(t: A2, a: V2) -> [V2; 2] { [t.transform_point2(a), t.transform_vector2(a)] }
    planar_product(a: A2, b: A2) -> A2 { a * b }
    #[NeedsValue]
    planar_inverse(t: A2) -> A2 { t.inverse() }
    affine_product(a: A3, b: A3) -> A3 { a * b }
    #[NeedsValue]
    affine_inverse(t: A3) -> A3 { t.inverse() }
}

macro_rules! spatial {
    ($($module:ident $T:ident;)*) => {$(
        mod $module {
            use super::all;

            cases! {
                all;
                parts(m: M3, a: V3) -> [$T; 3] { [$T::from_mat3_translation(m, a), $T::from_translation(a), $T::from_scale(a)] }
                from_quat(q: Q, a: V3) -> [$T; 2] { [$T::from_quat(q), $T::from_rotation_translation(q, a)] }
                scaled(a: V3, q: Q, b: V3) -> $T { $T::from_scale_rotation_translation(a, q, b) }
                from_axis_angle(a: V3, angle: F) -> $T { $T::from_axis_angle(a, angle) }
                turns(k: F) -> [$T; 3] { [$T::from_rotation_x(k), $T::from_rotation_y(k), $T::from_rotation_z(k)] }
                transform(t: $T, a: V3) -> [V3; 2] { [t.transform_point3(a), t.transform_vector3(a)] }
            }
        }
    )*};
}

spatial!(affine A3; homogeneous M4;);
