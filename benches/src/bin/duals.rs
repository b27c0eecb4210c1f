//! Small Jacobians and a Hessian beside `num-dual`'s fixed-size dual numbers, and `hvp` beside a gradient.
//!
//! Both sides compile the same source, and both give the value too.

use std::hint::black_box;

use autodiff_bench::{assert_agree, fastest, samples};
use autodiff_core::differentiable;
use nalgebra::SVector;

/// Defines a function twice: on `f64` with the attribute, and as `$dual_name` on a dual number.
macro_rules! problem {
    (#[$attribute:meta] $dual_name:ident: $dual:ty; fn $name:ident($x:ident: &[_; $inputs:literal]) -> $([_; $outputs:literal])? $body:block) => {
        problem!(@define #[$attribute] $name f64, $x $inputs $($outputs)? $body);
        problem!(@define #[inline] $dual_name $dual, $x $inputs $($outputs)? { use num_dual::DualNum; $body });
    };
    (@define #[$attribute:meta] $name:ident $number:ty, $x:ident $inputs:literal $outputs:literal $body:block) => {
        #[$attribute]
        fn $name($x: &[$number; $inputs]) -> [$number; $outputs] $body
    };
    (@define #[$attribute:meta] $name:ident $number:ty, $x:ident $inputs:literal $body:block) => {
        #[$attribute]
        fn $name($x: &[$number; $inputs]) -> $number $body
    };
}

// A pinhole camera with radial and tangential distortion: an angle-axis rotation, a translation, two focal lengths,
// four distortion coefficients, and the point.
problem! {
    #[differentiable(forward, reverse)] dual_camera: num_dual::DualSVec64<15>;
    fn camera(x: &[_; 15]) -> [_; 2] {
        let [rx, ry, rz, tx, ty, tz, fx, fy, k1, k2, p1, p2, px, py, pz] = *x;
        let angle = (rx * rx + ry * ry + rz * rz).sqrt();
        let (sine, cosine) = angle.sin_cos();
        let (ax, ay, az) = (rx / angle, ry / angle, rz / angle);
        let along = (ax * px + ay * py + az * pz) * (-cosine + 1.0);
        let qx = px * cosine + (ay * pz - az * py) * sine + ax * along + tx;
        let qy = py * cosine + (az * px - ax * pz) * sine + ay * along + ty;
        let qz = pz * cosine + (ax * py - ay * px) * sine + az * along + tz;
        let (u, v) = (qx / qz, qy / qz);
        let radius = u * u + v * v;
        let radial = radius * (k1 + k2 * radius) + 1.0;
        [
            fx * (u * radial + p1 * u * v * 2.0 + p2 * (radius + u * u * 2.0)),
            fy * (v * radial + p2 * u * v * 2.0 + p1 * (radius + v * v * 2.0)),
        ]
    }
}

// A quadrotor with quadratic drag: position, Euler angles, and body-frame velocity and rates.
problem! {
    #[differentiable(forward, reverse)] dual_quadrotor: num_dual::DualSVec64<12>;
    fn quadrotor(x: &[_; 12]) -> [_; 12] {
        let [_, _, height, roll, pitch, yaw, u, v, w, p, q, r] = *x;
        let ((sr, cr), (sp, cp), (sy, cy)) = (roll.sin_cos(), pitch.sin_cos(), yaw.sin_cos());
        let drag = (u * u + v * v + w * w).sqrt() * (height * -1e-4).exp() * 0.2;
        let turn = (q * sr + r * cr) / cp;
        [
            cp * cy * u + (sr * sp * cy - cr * sy) * v + (cr * sp * cy + sr * sy) * w,
            cp * sy * u + (sr * sp * sy + cr * cy) * v + (cr * sp * sy - sr * cy) * w,
            sp * u - sr * cp * v - cr * cp * w,
            p + turn * sp,
            q * cr - r * sr,
            turn,
            r * v - q * w - sp * 9.81 - drag * u,
            p * w - r * u + cp * sr * 9.81 - drag * v,
            q * u - p * v + cp * cr * 9.81 - drag * w - 9.5,
            q * r * -0.8 - p * 0.1,
            p * r * 0.7 - q * 0.1,
            p * q * 0.1 - r * 0.2,
        ]
    }
}

// Two Morse bonds to an atom at the origin, and a harmonic term in the cosine of the angle between them.
problem! {
    #[differentiable(hessian)] dual_molecule: num_dual::Dual2SVec64<6>;
    fn molecule(x: &[_; 6]) -> {
        let [ax, ay, az, bx, by, bz] = *x;
        let (a, b) = ((ax * ax + ay * ay + az * az).sqrt(), (bx * bx + by * by + bz * bz).sqrt());
        let (stretch_a, stretch_b) = (((a - 0.96) * -2.2).exp() - 1.0, ((b - 0.96) * -2.2).exp() - 1.0);
        let bend = (ax * bx + ay * by + az * bz) / (a * b) + 0.25;
        (stretch_a * stretch_a + stretch_b * stretch_b) * 4.8 + bend * bend * 2.3
    }
}

#[differentiable(hessian)]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

fn point<const N: usize>() -> [f64; N] {
    let samples = samples(N, 3);
    std::array::from_fn(|i| 1.0 + 0.5 * samples[i])
}

/// Checks that the two matrices agree, row after row, and prints the times. `value` is the function alone.
fn compare<const N: usize, V, Ours, Theirs>(
    name: &str,
    value: impl Fn(&[f64; N]) -> V,
    (ours, our_rows): (impl Fn(&[f64; N]) -> Ours, impl Fn(Ours) -> Vec<f64>),
    (theirs, their_rows): (impl Fn(&SVector<f64, N>) -> Theirs, impl Fn(Theirs) -> Vec<f64>),
) {
    let (x, vector) = (point::<N>(), SVector::from(point::<N>()));
    assert_agree(name, &our_rows(ours(&x)), &their_rows(theirs(&vector)));
    let [value, ours, theirs] = fastest([
        &mut || _ = black_box(&value(black_box(&x))),
        &mut || _ = black_box(&ours(black_box(&x))),
        &mut || _ = black_box(&theirs(black_box(&vector))),
    ]);
    println!("| {name} | {value:.0} | {ours:.0} | {theirs:.0} | {:.1} |", theirs / ours);
}

fn main() {
    println!("| Problem | Value, ns | Ours, ns | num-dual, ns | Times as fast |\n| --- | --- | --- | --- | --- |");
    compare(
        "Camera, 2 x 15",
        camera,
        (camera::value_and_jacobian, |(_, rows)| rows.concat()),
        (
            |x| num_dual::jacobian(|x| SVector::from(dual_camera(x.as_ref())), x),
            |(_, rows): (_, nalgebra::SMatrix<f64, 2, 15>)| rows.transpose().as_slice().to_vec(),
        ),
    );
    compare(
        "Quadrotor, 12 x 12",
        quadrotor,
        (quadrotor::value_and_jacobian, |(_, rows)| rows.concat()),
        (
            |x| num_dual::jacobian(|x| SVector::from(dual_quadrotor(x.as_ref())), x),
            |(_, rows): (_, nalgebra::SMatrix<f64, 12, 12>)| rows.transpose().as_slice().to_vec(),
        ),
    );
    compare(
        "Molecule's Hessian, 6 x 6",
        molecule,
        (|x| (molecule::value_and_grad(x), molecule::hessian(x)), |(_, rows)| rows.concat()),
        (
            |x| num_dual::hessian(|x| dual_molecule(x.as_ref()), x),
            |(_, _, rows): (_, _, nalgebra::SMatrix<f64, 6, 6>)| rows.as_slice().to_vec(),
        ),
    );

    let (x, v) = (samples(1000, 1), samples(1000, 2));
    let [value, gradient, along, product] = fastest([
        &mut || _ = black_box(rosenbrock(black_box(&x))),
        &mut || _ = black_box(rosenbrock::grad(black_box(&x))),
        &mut || _ = black_box(rosenbrock::jvp(black_box(&x), black_box(&v))),
        &mut || _ = black_box(rosenbrock::hvp(black_box(&x), black_box(&v))),
    ]);
    println!(
        "\n| Rosenbrock, n = 1000 | Value | `grad` | `jvp` | `hvp` | `hvp` over `grad` |\n| --- | --- | --- | --- | --- | --- |"
    );
    println!("| ns | {value:.0} | {gradient:.0} | {along:.0} | {product:.0} | {:.1} |", product / gradient);
}
