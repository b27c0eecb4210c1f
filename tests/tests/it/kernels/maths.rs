//! The vector forms of the float methods, against the scalar ones.

use autodiff_core::__private::Lanes;
use autodiff_core::Real;

/// Magnitudes from the least to the greatest, closely spaced where `exp` is neither one nor saturated.
fn inputs<T: Real>() -> Vec<T> {
    let powers = (-1080..1030).map(|power| 1.37 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2));
    let magnitudes =
        powers.chain((0..2000).map(|step| (f64::from(step) * 0.0137).powi(2))).chain([f64::INFINITY, f64::NAN]);
    magnitudes.flat_map(|magnitude| [magnitude, -magnitude]).map(T::narrowed).collect()
}

fn check<T: Real>(name: &str, vector: fn(Lanes<T>) -> Lanes<T>, scalar: fn(T) -> T, ulps: f64) {
    let least = T::min_positive_value();
    for x in inputs::<T>() {
        // The other lanes are ordinary in one vector and extreme in the other, which takes the slow path.
        let [found, beside_extremes] = [T::one(), T::max_value()]
            .map(|other| vector(Lanes::gather(|lane| if lane == 1 { x } else { other })).lane(1));
        let (expected, what) = (scalar(x), format_args!("{name}({x:?}) is {found:?}"));
        let is_same = |a: T, b: T| a.integer_decode() == b.integer_decode() || (a.is_nan() && b.is_nan());
        let error = (found - expected).abs() / expected.abs().max(least) / T::epsilon();
        assert!(is_same(found, expected) || error.widened() <= ulps, "{what}, not {expected:?}");
        assert!(is_same(found, beside_extremes), "{what}, but {beside_extremes:?} beside other values");
    }
}

fn check_all<T: Real>() {
    check::<T>("exp", Lanes::exp, T::exp, 2.0);
    check::<T>("exp_m1", Lanes::exp_m1, T::exp_m1, 4.0);
    check::<T>("tanh", Lanes::tanh, T::tanh, 4.0);
    check::<T>("ln", Lanes::ln, T::ln, 2.0);
    check::<T>("ln_1p", Lanes::ln_1p, T::ln_1p, 2.0);
    check::<T>("signum", Lanes::signum, T::signum, 0.0);
}

#[test]
fn vector_maths_is_accurate_at_every_magnitude() {
    check_all::<f32>();
    check_all::<f64>();
}
