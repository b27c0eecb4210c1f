types! {
    complex: C = num_complex::Complex32, num_complex::Complex64;
}

cases! {
    complex;
    new(re: F, im: F) -> C { C::new(re, im) }
    from_polar(r: F, theta: F) -> C { C::from_polar(r, theta) }
    cis(phase: F) -> C { C::cis(phase) }
    to_polar(z: C) -> (F, F) { z.to_polar() }
    norm(z: C) -> F { z.norm() }
    norm_sqr(z: C) -> F { z.norm_sqr() }
    arg(z: C) -> F { z.arg() }
    scale(z: C, k: F) -> [C; 2] { [z.scale(k), z.unscale(k)] }
    arithmetic(a: C, b: C) -> [C; 5] { [a + b, a - b, a * b, a / b, -a] }
    real_on_the_right(z: C, k: F) -> [C; 4] { [z + k, z - k, z * k, z / k] }
    real_on_the_left(z: C, k: F) -> [C; 4] { [k + z, k - z, k * z, k / z] }
    sum_and_product(a: C, b: C) -> [C; 2] { [[a, b].into_iter().sum(), [a, b].into_iter().product()] }
    powi(z: C) -> [C; 5] { [z.powi(-3), z.powi(-1), z.powi(0), z.powi(1), z.powi(4)] }
    powu(z: C) -> [C; 4] { [z.powu(0), z.powu(1), z.powu(2), z.powu(7)] }
    powf(z: C, k: F) -> C { z.powf(k) }
    fixed_powers(z: C) -> [C; 3] { [z.powf(2.0), z.powf(-0.3), z.powc(C::new(1.5, 0.5))] }
    powc(z: C, w: C) -> C { z.powc(w) }
    exp(z: C) -> C { z.exp() }
    ln(z: C) -> C { z.ln() }
    sqrt(z: C) -> C { z.sqrt() }
    cbrt(z: C) -> C { z.cbrt() }
    sin(z: C) -> C { z.sin() }
    cos(z: C) -> C { z.cos() }
    tan(z: C) -> C { z.tan() }
    sinh(z: C) -> C { z.sinh() }
    cosh(z: C) -> C { z.cosh() }
    tanh(z: C) -> C { z.tanh() }
    #[NeedsValue]
    asin(z: C) -> C { z.asin() }
    #[NeedsValue]
    acos(z: C) -> C { z.acos() }
    atan(z: C) -> C { z.atan() }
    #[NeedsValue]
    asinh(z: C) -> C { z.asinh() }
    acosh(z: C) -> C { z.acosh() }
    atanh(z: C) -> C { z.atanh() }
    inv(z: C) -> C { z.inv() }
    conj(z: C) -> C { z.conj() }
}
