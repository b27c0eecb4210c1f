//! The formulas of geometry. They follow `nalgebra`'s own, so they also hold for a rotation that is not of unit length.
//!
//! A quaternion is `[i, j, k, w]`, a matrix is by columns, and an isometry is its translation and then its rotation.

use autodiff_macros::rules;

use crate::__private::real;
use crate::Real;

rules! {
    fn cross<T: Real>(a: [T; 3], b: [T; 3]) -> [T; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    fn perp<T: Real>(a: [T; 2], b: [T; 2]) -> [T; 1] { [a[0] * b[1] - a[1] * b[0]] }

    fn cross_matrix<T: Real>([x, y, z]: [T; 3]) -> [T; 9] { [T::zero(), z, -y, -z, T::zero(), x, y, -x, T::zero()] }

    fn conjugate<T: Real>([i, j, k, w]: [T; 4]) -> [T; 4] { [-i, -j, -k, w] }

    fn from_real_first<T: Real>([w]: [T; 1], [i]: [T; 1], [j]: [T; 1], [k]: [T; 1]) -> [T; 4] { [i, j, k, w] }

    fn from_scalar_and_vector<T: Real>([w]: [T; 1], [i, j, k]: [T; 3]) -> [T; 4] { [i, j, k, w] }

    fn hamilton<T: Real>(a: [T; 4], b: [T; 4]) -> [T; 4] {
        [
            a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
            a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
            a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
            a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
        ]
    }

    fn quotient<T: Real>(a: [T; 4], b: [T; 4]) -> [T; 4] { hamilton(a, conjugate(b)) }

    fn rotate<T: Real>([i, j, k, w]: [T; 4], [x, y, z]: [T; 3]) -> [T; 3] {
        let two: T = real(2.0);
        let (a, b, c) = (two * (j * z - k * y), two * (k * x - i * z), two * (i * y - j * x));
        [w * a + (j * c - k * b) + x, w * b + (k * a - i * c) + y, w * c + (i * b - j * a) + z]
    }

    fn unrotate<T: Real>(q: [T; 4], v: [T; 3]) -> [T; 3] { rotate(conjugate(q), v) }

    fn from_axis_angle<T: Real>([x, y, z]: [T; 3], [angle]: [T; 1]) -> [T; 4] {
        let half: T = real(0.5);
        let (sine, cosine) = (half * angle).sin_cos();
        [x * sine, y * sine, z * sine, cosine]
    }

    // Near no rotation, the closed form hides its slopes and then loses them to cancellation.
    fn from_scaled_axis<T: Real>([x, y, z]: [T; 3]) -> [T; 4] {
        let (square, half): (T, T) = (x * x + y * y + z * z, real(0.5));
        let (scale, w): (T, T) = if square < real::<T>(1e-2) {
            let [a, b, c, d]: [T; 4] = [24.0, 80.0, 168.0, 288.0].map(|n| real::<T>(1.0 / n));
            let scale = half * (T::one() - square * a * (T::one() - square * b * (T::one() - square * c * (T::one() - square * d))));
            (scale, (T::one() - square * scale * scale).sqrt())
        } else {
            let angle = square.sqrt();
            ((half * angle).sin() / angle, (half * angle).cos())
        };
        [x * scale, y * scale, z * scale, w]
    }

    fn from_euler_angles<T: Real>([roll]: [T; 1], [pitch]: [T; 1], [yaw]: [T; 1]) -> [T; 4] {
        let half: T = real(0.5);
        let ((sr, cr), (sp, cp), (sy, cy)) = ((half * roll).sin_cos(), (half * pitch).sin_cos(), (half * yaw).sin_cos());
        [sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy]
    }

    fn angle<T: Real>([i, j, k, w]: [T; 4]) -> [T; 1] {
        let half = i.hypot(j).hypot(k).atan2(w.abs());
        [half + half]
    }

    fn angle_to<T: Real>(a: [T; 4], b: [T; 4]) -> [T; 1] { angle(quotient(b, a)) }

    // The series is that of `atan(t) / t`, for the same reason.
    fn scaled_axis<T: Real>([i, j, k, w]: [T; 4]) -> [T; 3] {
        let (square, two): (T, T) = (i * i + j * j + k * k, real(2.0));
        let scale: T = if square < real::<T>(1e-3) * w * w {
            let (t, [a, b, c, d, e]): (T, [T; 5]) = (square / (w * w), [3.0, 5.0, 7.0, 9.0, 11.0].map(|n| real::<T>(1.0 / n)));
            two / w * (T::one() - t * (a - t * (b - t * (c - t * (d - t * e)))))
        } else {
            let (length, sign): (T, T) = (square.sqrt(), if w < T::zero() { -two } else { two });
            sign * length.atan2(w.abs()) / length
        };
        [i * scale, j * scale, k * scale]
    }

    fn to_matrix<T: Real>([i, j, k, w]: [T; 4]) -> [T; 9] {
        let (ii, jj, kk, ww, two): (T, T, T, T, T) = (i * i, j * j, k * k, w * w, real(2.0));
        [
            ww + ii - jj - kk, two * (i * j + w * k), two * (i * k - w * j),
            two * (i * j - w * k), ww - ii + jj - kk, two * (j * k + w * i),
            two * (i * k + w * j), two * (j * k - w * i), ww - ii - jj + kk,
        ]
    }

    fn matrix_from_scaled_axis<T: Real>(v: [T; 3]) -> [T; 9] { to_matrix(from_scaled_axis(v)) }

    fn matrix_from_euler_angles<T: Real>(roll: [T; 1], pitch: [T; 1], yaw: [T; 1]) -> [T; 9] {
        to_matrix(from_euler_angles(roll, pitch, yaw))
    }

    fn matrix_from_axis_angle<T: Real>([x, y, z]: [T; 3], [angle]: [T; 1]) -> [T; 9] {
        let (s, c) = angle.sin_cos();
        let t = T::one() - c;
        [
            x * x * t + c, x * y * t + z * s, x * z * t - y * s,
            x * y * t - z * s, y * y * t + c, y * z * t + x * s,
            x * z * t + y * s, y * z * t - x * s, z * z * t + c,
        ]
    }

    fn pose<T: Real>([x, y, z]: [T; 3], scaled_axis: [T; 3]) -> [T; 7] {
        let q: [T; 4] = from_scaled_axis(scaled_axis);
        [x, y, z, q[0], q[1], q[2], q[3]]
    }

    fn pose_vector<T: Real>(p: [T; 7], v: [T; 3]) -> [T; 3] { rotate([p[3], p[4], p[5], p[6]], v) }

    fn pose_point<T: Real>(p: [T; 7], v: [T; 3]) -> [T; 3] {
        let v: [T; 3] = pose_vector(p, v);
        [v[0] + p[0], v[1] + p[1], v[2] + p[2]]
    }

    fn pose_unpoint<T: Real>(p: [T; 7], v: [T; 3]) -> [T; 3] {
        unrotate([p[3], p[4], p[5], p[6]], [v[0] - p[0], v[1] - p[1], v[2] - p[2]])
    }

    fn pose_product<T: Real>(a: [T; 7], b: [T; 7]) -> [T; 7] {
        let t: [T; 3] = pose_point(a, [b[0], b[1], b[2]]);
        let q: [T; 4] = hamilton([a[3], a[4], a[5], a[6]], [b[3], b[4], b[5], b[6]]);
        [t[0], t[1], t[2], q[0], q[1], q[2], q[3]]
    }

    fn pose_inverse<T: Real>(p: [T; 7]) -> [T; 7] {
        let t: [T; 3] = pose_unpoint(p, [T::zero(); 3]);
        [t[0], t[1], t[2], -p[3], -p[4], -p[5], p[6]]
    }

    fn turn<T: Real>([angle]: [T; 1]) -> [T; 2] { [angle.cos(), angle.sin()] }

    fn turn_matrix<T: Real>([angle]: [T; 1]) -> [T; 4] { [angle.cos(), angle.sin(), -angle.sin(), angle.cos()] }

    fn turn_angle<T: Real>([re, im]: [T; 2]) -> [T; 1] { [im.atan2(re)] }

    fn turn_inverse<T: Real>([re, im]: [T; 2]) -> [T; 2] { [re, -im] }

    fn turn_product<T: Real>([re, im]: [T; 2], [x, y]: [T; 2]) -> [T; 2] { [re * x - im * y, im * x + re * y] }

    fn planar<T: Real>([x, y]: [T; 2], [angle]: [T; 1]) -> [T; 4] { [x, y, angle.cos(), angle.sin()] }

    fn planar_vector<T: Real>(p: [T; 4], v: [T; 2]) -> [T; 2] { turn_product([p[2], p[3]], v) }

    fn planar_point<T: Real>([x, y, re, im]: [T; 4], v: [T; 2]) -> [T; 2] {
        [re * v[0] - im * v[1] + x, im * v[0] + re * v[1] + y]
    }

    fn planar_unpoint<T: Real>([x, y, re, im]: [T; 4], v: [T; 2]) -> [T; 2] { turn_product([re, -im], [v[0] - x, v[1] - y]) }

    fn planar_product<T: Real>([x, y, re, im]: [T; 4], b: [T; 4]) -> [T; 4] {
        [re * b[0] - im * b[1] + x, im * b[0] + re * b[1] + y, re * b[2] - im * b[3], im * b[2] + re * b[3]]
    }

    fn planar_inverse<T: Real>([x, y, re, im]: [T; 4]) -> [T; 4] { [-re * x - im * y, im * x - re * y, re, -im] }
}
