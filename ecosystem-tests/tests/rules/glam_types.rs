use autodiff_core::differentiable;
use glam::{Affine3, DAffine2, DAffine3, DMat2, DMat3, DMat4, DQuat, DVec2, DVec3, DVec4, Mat4, Quat, Vec3, Vec4};

#[differentiable(hessian)]
fn weigh(values: &[DVec3]) -> f64 {
    values.iter().enumerate().map(|(i, v)| (i + 1) as f64 * v.dot(DVec3::new(0.3, -0.5, 0.2))).sum()
}

const POINT: DVec3 = DVec3::new(0.4, -1.1, 0.7);

programs! {
    x;
    vectors {
        let (a, b, k) = (DVec3::from_slice(x), DVec3::from_array([x[3], x[4], x[5]]), x[0] * x[5]);
        let mut c = a * b - a / b + -a * k;
        c += k * b / x[1];
        c.y *= c[2];
        let total: DVec3 = [a, b].iter().map(|v| v * k).sum();
        weigh(&[c, total, a + k, b - k, DVec3::splat(k), a.cross(b), a.normalize(), b.normalize_or_zero()])
            + weigh(&[a.lerp(b, k), a.project_onto(b), a.reflect(b), a.abs(), a.min(b), a.max(b)])
            + weigh(&[a.clamp(-b.abs(), b.abs())])
            + a.length() * b.length_squared() + a.distance(b) * b.distance_squared(POINT)
            + a.angle_between(b) + a.element_sum() * b.to_array()[1]
    }
    the_plane {
        let (a, b) = (DVec2::new(x[0], x[1]), DVec2::from_angle(x[2]));
        let m = DMat2::from_angle(x[3]) + DMat2::from_cols(a, b) * 0.1;
        let moved = DAffine2::from_angle_translation(x[4], a) * DAffine2::from_scale(b + 2.0) * DAffine2::from_angle(x[5]);
        a.perp_dot(b.rotate(a.perp())) + a.to_angle() + m.determinant() + m.inverse().mul_vec2(a).x
            + moved.inverse().transform_point2(b).y + moved.transform_vector2(a).x + moved.translation.y
    }
    matrices {
        let a = DVec3::from_slice(x);
        let m = DMat3::from_cols(a, DVec3::from_slice(&x[3..]), a * a) + DMat3::from_diagonal(a.abs() + 6.0);
        let n = (x[0] * m - m.transpose()).mul_mat3(&-m);
        weigh(&[m.inverse() * a, 0.01 * n.col(1), 0.01 * n.row(2), m.mul_vec3(POINT)]) + 0.01 * m.determinant()
    }
    four_by_four_matrices {
        let entries: [f64; 16] = std::array::from_fn(|i| x[i % 6] * (0.3 + 0.04 * i as f64));
        let m = DMat4::from_cols_array(&entries) + DMat4::IDENTITY * 5.0;
        let v = m.inverse() * DVec4::from_slice(&x[1..]);
        v.dot(DVec4::new(1.0, 2.0, -3.0, 4.0)) + 0.01 * (m.determinant() + (m * m).w_axis.z)
    }
    quaternions {
        let (v, q) = (DVec3::from_slice(&x[3..]), DQuat::from_slice(x));
        let turns = DQuat::from_rotation_x(x[0]) * DQuat::from_rotation_y(x[1]).mul_quat(DQuat::from_rotation_z(x[2]));
        let others = [DQuat::from_axis_angle(v, x[0]), DQuat::from_scaled_axis(v), (q + turns * x[4]).normalize()];
        weigh(&[q * v, turns.inverse().mul_vec3(v), q.conjugate().xyz()]) + weigh(&others.map(|q| q * POINT))
    }
    rotation_matrices {
        let (v, q) = (DVec3::from_slice(&x[3..]), DQuat::from_slice(x));
        let turns = DMat3::from_rotation_x(x[0]) * DMat3::from_rotation_y(x[1]) * DMat3::from_rotation_z(x[2]);
        weigh(&[turns * v, DMat3::from_quat(q) * v, DMat3::from_axis_angle(v, x[0]) * POINT])
    }
    transforms {
        let (v, q) = (DVec3::from_slice(&x[3..]), DQuat::from_slice(x).normalize());
        let a = DAffine3::from_scale_rotation_translation(v.abs() + 1.0, q, v) * DAffine3::from_rotation_y(x[0]);
        let a = a.inverse() * DAffine3::from_translation(v * v) * DAffine3::from_quat(q);
        let m = DMat4::from_rotation_translation(q, v) * DMat4::from_scale(v) * DMat4::from_translation(-v);
        let m = m * DMat4::from_rotation_x(x[1]) * DMat4::from_rotation_z(x[2]);
        weigh(&[a.transform_point3(v), a.transform_vector3(POINT), m.transform_point3(POINT), m.transform_vector3(v)])
    }
}

#[test]
fn single_precision_gradients_have_the_values_types() {
    #[differentiable(reverse)]
    fn height(pose: &Affine3, m: Mat4, v: Vec4, axis: Vec3) -> f32 {
        pose.transform_point3(Quat::from_scaled_axis(axis) * Vec3::X).y + (m * v).z
    }
    let (d_pose, d_m, d_v, d_axis) = height::grad(&Affine3::IDENTITY, Mat4::IDENTITY, Vec4::W, Vec3::ZERO);
    assert_eq!((d_pose.translation, d_pose.matrix3.x_axis), (Vec3::Y, Vec3::Y));
    assert_eq!((d_m.w_axis, d_v), (Vec4::Z, Vec4::Z));
    // No rotation is where `from_scaled_axis` takes a branch that hides its slope.
    assert_eq!(d_axis, Vec3::Z);
}

#[test]
fn norms_at_the_origin_and_at_the_ends_of_the_range() {
    #[differentiable(hessian)]
    fn lengths(v: DVec2) -> f64 {
        v.length() + DVec3::new(v.x, 0.0, v.y).distance(DVec3::ZERO) + DQuat::from_xyzw(0.0, v.x, v.y, 0.0).length()
    }
    assert_eq!(lengths::grad_and_hvp(DVec2::ZERO, DVec2::X), (DVec2::ZERO, DVec2::ZERO));
    assert_eq!(lengths::jvp(DVec2::ZERO, DVec2::X), (0.0, 0.0));
    for scale in [f64::from_bits(1), 1e-200, 1e200, 4e307] {
        assert!(lengths::grad(DVec2::new(3.0, -4.0) * scale).abs_diff_eq(DVec2::new(1.8, -2.4), 1e-15), "{scale:e}");
    }
}

#[test]
fn small_slopes_do_not_cancel() {
    #[differentiable(reverse)]
    fn cosine(v: DVec2) -> f64 {
        v.normalize().x
    }
    assert!((cosine::grad(DVec2::new(1.0, 1e-10)) / DVec2::new(1e-20, -1e-10)).abs_diff_eq(DVec2::ONE, 1e-15));

    #[differentiable(reverse)]
    fn angle(v: DVec3) -> f64 {
        v.angle_between(DVec3::X)
    }
    assert_eq!([1e-200, 0.0].map(|tilt| angle::grad(DVec3::new(2.0, tilt, 0.0)).y), [0.5, 0.0]);

    #[differentiable(reverse)]
    fn corner(m: DMat3) -> f64 {
        m.inverse().x_axis.x
    }
    let slopes = corner::grad(DMat3::from_diagonal(DVec3::new(0.5, 1e-170, 3.0)));
    assert!(slopes.abs_diff_eq(DMat3::from_diagonal(-4.0 * DVec3::X), 1e-14));
}

#[test]
fn the_slope_goes_to_the_component_that_is_returned() {
    #[differentiable(reverse)]
    fn clamped(v: DVec4, low: DVec4, high: DVec4) -> f64 {
        v.clamp(low, high).element_sum()
    }
    let found = clamped::grad(DVec4::new(-0.0, 1.0, f64::NAN, 2.0), DVec4::ZERO, DVec4::ONE);
    assert_eq!(found, (DVec4::X + DVec4::Y, DVec4::Z, DVec4::W));

    #[differentiable(reverse)]
    fn extremes(a: DVec2, b: DVec2) -> f64 {
        (a.max(b) + a.min(b)).element_sum()
    }
    assert_eq!(extremes::grad(DVec2::new(1.0, f64::NAN), DVec2::new(f64::NAN, 1.0)), (DVec2::ZERO, DVec2::splat(2.0)));
}
