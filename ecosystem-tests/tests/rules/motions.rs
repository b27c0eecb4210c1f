use autodiff_core::differentiable;
use autodiff_tests::check::assert_close;
use nalgebra::{Isometry2, Isometry3, Matrix3, Point2, Point3, Quaternion, Rotation2, Rotation3, Translation2};
use nalgebra::{Translation3, Unit, UnitComplex, UnitQuaternion, Vector2, Vector3};

#[differentiable(hessian)]
fn weigh(values: &[Vector3<f64>]) -> f64 {
    values.iter().enumerate().map(|(i, v)| (v.dot(&Vector3::new(0.3, -0.5, 0.2)) + i as f64).sin()).sum()
}

#[differentiable(hessian)]
fn weigh2(values: &[Vector2<f64>]) -> f64 {
    values.iter().enumerate().map(|(i, v)| (0.3 * v.x - 0.5 * v.y + i as f64).sin()).sum()
}

const V: Vector3<f64> = Vector3::new(0.4, -1.1, 0.7);

programs! {
    x;
    points {
        let (p, q, v) = (Point3::new(x[0], x[1], x[2]), Point3::from_slice(&x[3..]), V * x[0]);
        let t = Translation3::new(x[5], x[3], x[1]) * Translation3::from(v).inverse();
        let moved = [p + v, p - v, -p * x[1], x[2] * q / x[4], t * p, Matrix3::from_diagonal(&v) * q, Point3::from(v)];
        let others: (Point3<f64>, Translation3<f64>) = (v.into(), v.into());
        weigh(&moved.map(|p| p.coords)) + weigh(&[p - q, others.1.vector]) + p.y * t.z * others.0[1] + q.to_homogeneous().z
    }
    quaternions {
        let v = Vector3::from_column_slice(&x[3..]);
        let (a, b) = (Quaternion::new(x[0], x[1], x[2], x[3]), Quaternion::from_parts(x[1], v));
        let c = (a * b.conjugate() + x[4] * a - b / x[5] * x[0]).normalize();
        weigh(&[(-c).imag()]) + c.scalar() * a.norm() + a.dot(&b) * b.norm_squared() + c.i * c.j + c.k * c.w
    }
    unit_quaternions {
        let (v, p) = (Vector3::from_column_slice(&x[3..]), Point3::from_slice(&x[..3]));
        let (axis, a) = (Unit::new_normalize(v), UnitQuaternion::from_euler_angles(x[0], x[1], x[2]));
        let (b, c) = (UnitQuaternion::from_axis_angle(&axis, x[0]), UnitQuaternion::from_scaled_axis(v));
        let d = UnitQuaternion::from_quaternion(Quaternion::new(x[0], x[1], x[2], x[3])) / a * b.inverse();
        weigh(&[a * v, (b * p).coords, c.transform_vector(&V), d.transform_point(&p).coords, (a * axis).into_inner()])
            + weigh(&[d.inverse_transform_vector(&v), c.inverse_transform_point(&p).coords, d.scaled_axis()])
            + weigh(&[d.to_rotation_matrix() * V]) + d.angle() * a.angle_to(&c) + d.quaternion().i * d.w
    }
    small_rotations {
        let q = UnitQuaternion::new(Vector3::from_column_slice(&x[..3]) * 0.015);
        weigh(&[(q * V - V) * 50.0, q.scaled_axis() * 50.0])
    }
    rotation_matrices {
        let (v, p) = (Vector3::from_column_slice(&x[3..]), Point3::from_slice(&x[..3]));
        let (a, b) = (Rotation3::from_euler_angles(x[0], x[1], x[2]), Rotation3::new(v));
        let c = Rotation3::from_axis_angle(&Unit::new_unchecked(v), x[0]) * a.inverse();
        let d = Rotation3::from_matrix_unchecked(b.matrix() * a);
        weigh(&[c * V, (b * p).coords, a.transform_vector(&v), d.transform_point(&p).coords, d.into_inner() * V])
            + weigh(&[a.inverse_transform_vector(&v), b.inverse_transform_point(&p).coords]) + a[(0, 2)]
    }
    isometries {
        let (v, p) = (Vector3::from_column_slice(&x[3..]), Point3::from_slice(&x[..3]));
        let a = Isometry3::new(p.coords, v);
        let mut b = Isometry3::from_parts(v.into(), UnitQuaternion::new(p.coords)).inverse();
        b *= a * Isometry3::translation(x[0], 1.0, x[4]) * (a.translation * b.rotation);
        weigh(&[(b * p).coords, b * V, a.transform_vector(&V), a.transform_point(&p).coords, b.translation.vector])
            + weigh(&[b.inverse_transform_point(&p).coords, b.rotation * V])
    }
    the_plane {
        let (v, p, turn) = (Vector2::new(x[0], x[1]), Point2::new(x[2], x[3]), UnitComplex::new(x[4]));
        let a = Isometry2::new(v, x[5]);
        let b = Isometry2::from_parts(Translation2::new(x[3], x[1]), turn * a.rotation).inverse() * (a.translation * turn);
        weigh2(&[turn.inverse() * v, (turn * p).coords, Rotation2::new(x[5]) * v, (b * p).coords, b * v])
            + weigh2(&[a.transform_vector(&v), a.transform_point(&p).coords, b.inverse_transform_point(&p).coords])
            + b.rotation.angle().sin() + b.rotation.im
    }
}

#[test]
fn no_rotation_has_slopes() {
    #[differentiable(hessian)]
    fn logarithm(v: Vector3<f64>) -> f64 {
        UnitQuaternion::from_scaled_axis(v).scaled_axis().dot(&V)
    }
    assert_close(logarithm::grad(Vector3::zeros()).as_slice(), V.as_slice(), 1e-15, "gradient");
    assert_close(logarithm::hvp(Vector3::zeros(), V).as_slice(), &[0.0; 3], 1e-15, "hvp");
}

#[test]
fn the_gradient_by_a_pose_has_its_fields() {
    #[differentiable(reverse)]
    fn height(pose: &Isometry3<f32>) -> f32 {
        (pose * Point3::new(1.0, 0.0, 0.0)).y + pose.translation.x
    }
    let gradient = height::grad(&Isometry3::identity());
    assert_eq!(gradient.translation.vector, Vector3::new(1.0, 1.0, 0.0));
    assert_eq!(gradient.rotation, Quaternion::new(0.0, 0.0, 0.0, 2.0));
}
