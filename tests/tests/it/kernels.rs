//! Slice loops at every length to past two vector widths, with and without SIMD.

mod maths;
mod untyped;

use std::iter::Sum;
use std::ops::AddAssign;

use autodiff_core::differentiable;
use autodiff_tests::check::{assert_close, finite_differences, panic_message, sample};
use num_traits::Float;

type Plain<T> = fn(&[T], &[T], T, T) -> T;
type Gradient<T> = fn(&[T], &[T], T, T) -> (T, (Vec<T>, Vec<T>, T));

/// Compares with finite differences of the `f64` function. With `exact`, the value must have its bits.
fn check<T: Float + Into<f64>>(reference: Plain<f64>, gradient: Gradient<T>, exact: Option<Plain<T>>) {
    let tolerance = (T::epsilon().into() * 1e3).max(1e-5);
    for len in 0..=40 {
        let point: Vec<T> = sample(2 * len + 1, len).into_iter().map(|x| T::from(x).unwrap()).collect();
        let (x, y, c) = (&point[..len], &point[len..2 * len], point[2 * len]);
        let (value, (dx, dy, dc)) = gradient(x, y, c, T::zero());

        let widen = |values: &[T]| values.iter().map(|x| (*x).into()).collect::<Vec<f64>>();
        let flat = |p: &[f64]| reference(&p[..len], &p[len..2 * len], p[2 * len], 0.0);
        let what = format!("{} at length {len}", std::any::type_name::<T>());
        assert_close(&[value.into()], &[flat(&widen(&point))], tolerance, &what);
        assert_close(&widen(&[dx, dy, vec![dc]].concat()), &finite_differences(flat, &widen(&point)), tolerance, &what);
        if let Some(plain) = exact {
            assert_eq!(value.integer_decode(), plain(x, y, c, T::zero()).integer_decode(), "{what}");
        }
    }
}

/// Each body reads two slices of one length, an active scalar and a constant zero.
macro_rules! kernels {
    ($x:ident, $y:ident, $c:ident, $zero:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        #[allow(unused_variables)]
        fn $name() {
            #[differentiable(reverse, wrt($x, $y, $c))]
            fn double($x: &[f64], $y: &[f64], $c: f64, $zero: f64) -> f64 { $($body)* }
            #[differentiable(reverse, wrt($x, $y, $c))]
            fn single($x: &[f32], $y: &[f32], $c: f32, $zero: f32) -> f32 { $($body)* }
            #[differentiable(reverse, wrt($x, $y, $c))]
            fn generic<T: Float + Sum + AddAssign>($x: &[T], $y: &[T], $c: T, $zero: T) -> T { $($body)* }
            #[differentiable(reverse, wrt($x, $y, $c), simd = false)]
            fn scalar<T: Float + Sum + AddAssign>($x: &[T], $y: &[T], $c: T, $zero: T) -> T { $($body)* }

            check(double, double::value_and_grad, None);
            check(double, single::value_and_grad, None);
            check::<f64>(double, generic::value_and_grad, None);
            check::<f32>(double, generic::value_and_grad, None);
            check::<f64>(double, scalar::value_and_grad, Some(scalar));
            check::<f32>(double, scalar::value_and_grad, Some(scalar));
        }
    )*};
}

kernels! { x, y, c, zero;
    dot { x.iter().zip(y).map(|(&a, &b)| a * b * c).sum() }
    transcendental {
        let mut s = zero;
        for i in 0..x.len() {
            s += (x[i] * c).sin() * y[i].exp() + x[i].abs().ln().tanh();
        }
        s
    }
    two_sums { let (mut s, mut q) = (zero, c); for i in 0..x.len() { s += x[i]; q = q - y[i] * x[i]; } s * q }
    maximum { x.iter().fold(c, |m, &a| m.max(a)) * y.iter().fold(c, |m, &b| (b * b).min(m)) }
    branches {
        let mut s = zero;
        for i in 0..x.len() {
            if x[i] > zero {
                s += x[i].sqrt() * c;
            } else if y[i] > zero {
                s += y[i].ln();
            }
        }
        s
    }
    skipped_items { let mut s = zero; for (&a, &b) in x.iter().zip(y) { if a < zero { continue; } s += a.ln() * b; } s }
    guarded_read {
        let mut s = zero;
        for i in 0..x.len() {
            if i > 0 {
                s += x[i - 1] * y[i];
            }
            if i + 2 < x.len() {
                s += x[i + 2] * c;
            }
        }
        s
    }
    neighbours { (2..x.len()).map(|i| x[i - 2] * x[i] - x[i - 1].powi(3) * y[i - 1]).sum() }
    windows { x.windows(2).map(|w| (w[1] - w[0] * w[0]).powi(2) * c).sum() }
    fixed_and_moving_reads { (0..x.len()).map(|i| x[i] * x[0] + x[x.len() - 1 - i] * x[i] * y[i / 2]).sum() }
    gather { (0..x.len()).map(|i| x[i * i % x.len()] * y[i]).sum() }
    strided { x.chunks_exact(3).zip(y.iter().rev()).map(|(p, &b)| p[0] * p[2] * b).sum() }
    recurrence {
        let mut s = c;
        for i in 0..x.len() {
            s = (s * x[i]).cos() * c.sin() * y[i].sin() * x[i].recip().tanh();
        }
        s
    }
    running_sum_is_read { let (mut s, mut t) = (zero, zero); for i in 0..x.len() { s += x[i]; t += s * y[i]; } t }
    last_value_is_kept {
        let (mut s, mut last) = (zero, c);
        for i in 0..x.len() {
            last = x[i] * y[i];
            s += last;
        }
        s * last
    }
    collected_map {
        let v: Vec<_> = x.iter().map(|&a| (a * c).sin()).collect();
        v.iter().zip(y).map(|(&a, &b)| a * b).sum()
    }
    in_place {
        let mut v = x.to_vec();
        for (a, &b) in v.iter_mut().zip(y) {
            *a = *a * *a * b + c;
        }
        v.iter().map(|&a| a * a).sum()
    }
    masked_in_place {
        let mut v = x.to_vec();
        for i in 0..v.len() {
            if v[i] > zero {
                v[i] = v[i].ln() * y[i];
            }
        }
        v.iter().map(|&a| a * a).sum()
    }
    in_place_reads_ahead {
        let mut v = x.to_vec();
        for i in 1..v.len() {
            v[i - 1] = v[i - 1] * v[i];
        }
        v.into_iter().sum()
    }
    overlapping_writes {
        let mut v = vec![c; x.len() + 1];
        for i in 0..x.len() {
            v[i] += x[i];
            v[i + 1] = y[i] * x[i];
        }
        v.iter().map(|&a| a * a).sum()
    }
    stencil_steps {
        let (mut now, mut next) = (x.to_vec(), y.to_vec());
        for _ in 0..2 {
            for i in 5..x.len() {
                next[i] = (now[i - 5] * now[i - 4] + now[i - 3] * y[i - 1]).sin() + now[i - 1] * y[i] + now[i] * c;
            }
            std::mem::swap(&mut now, &mut next);
        }
        now.iter().map(|&a| a * a).sum()
    }
    polynomial_terms { x.iter().zip(y).map(|(&a, &b)| (a * b + c) * (a * c - b) * (c - b * b) * (a * a - b * c)).sum() }
    triangle { let mut s = zero; for i in 0..x.len() { for j in 0..i { s += (x[i] - x[j]).cos() * y[j]; } } s }
    in_place_reads_behind {
        let mut v = x.to_vec();
        for i in 1..v.len() {
            v[i] = v[i] + v[i - 1].sin() * y[i].cos();
        }
        v.into_iter().sum()
    }
    halves_in_place {
        let mut v = x.to_vec();
        let half = v.len() / 3;
        for i in 0..v.len() - half {
            v[i + half] = (v[i] * y[i]).sin() * c.exp().tanh() + v[i + half].exp().ln();
        }
        v.iter().map(|&a| a * a).sum()
    }
    horner {
        let mut s = zero;
        for i in 0..x.len() {
            let mut value = c;
            for j in 0..y.len().min(5) {
                value = value * x[i] + y[j];
            }
            s += value.sin();
        }
        s
    }
    long_product {
        let mut p = c;
        for i in 0..x.len() * 3 {
            p = p * (x[i / 3] * y[i % x.len()]).cos().abs().sqrt().sqrt().max(c.cos().abs().sqrt());
        }
        p
    }
    maximum_of_exponentials {
        let (mut m, mut s) = (zero, c);
        for i in 0..x.len() {
            m = m.max((x[i] * c).exp().tanh() * y[i].exp());
            s += x[i];
        }
        m * s
    }
    log_sum_exp {
        let m = x.iter().fold(c, |m, &a| m.max(a));
        m + x.iter().fold((c - m).exp(), |s, &a| s + (a - m).exp()).ln()
    }
}

#[test]
fn a_tied_maximum_goes_to_exactly_one_element() {
    #[differentiable(reverse)]
    fn largest(x: &[f32]) -> f32 {
        x.iter().copied().fold(f32::NEG_INFINITY, f32::max)
    }
    for len in 2..=40 {
        let mut x = vec![2.0; len];
        x[len / 2] = f32::NAN;
        let mut gradient = largest::grad(&x);
        assert_eq!(gradient[len / 2], 0.0);
        gradient.retain(|slope| *slope != 0.0);
        assert_eq!(gradient, [1.0], "at length {len}");
    }
}

#[test]
fn a_masked_lane_poisons_nothing() {
    #[differentiable(reverse)]
    fn entropy(x: &[f64], c: f64) -> f64 {
        x.iter().map(|&p| if p > 0.0 { c * p * p.ln() } else { 0.0 }).sum()
    }
    for masked in [0.0, -1.0, f64::NEG_INFINITY, f64::NAN] {
        for lane in 0..19 {
            let (mut x, mut expected) = (vec![1.0; 19], vec![2.0; 19]);
            (x[lane], expected[lane]) = (masked, 0.0);
            assert_eq!(entropy::value_and_grad(&x, 2.0), (0.0, (expected, 0.0)));
        }
    }
}

/// `0.1 * 10.0` rounds to one, but is more than that if the product is fused into the subtraction.
#[test]
fn an_exact_zero_stays_on_its_kink() {
    #[differentiable(reverse)]
    fn hinges(x: &[f64]) -> f64 {
        x.iter().map(|v| (1.0 - v * 10.0).abs() + (1.0 - v * 10.0).sqrt().floor()).sum()
    }
    #[differentiable(reverse)]
    fn gaps(x: &[f64]) -> Vec<f64> {
        x.iter().map(|v| v * 10.0 - 1.0).collect()
    }
    let x = [0.1; 19];
    assert_eq!(hinges::value_and_grad(&x), (0.0, vec![-10.0; 19]));
    assert_eq!(gaps::vjp(&x, &mut [0.0; 19], vec![1.0; 19]), [0.0; 19]);
}

#[test]
fn a_sum_of_calls_is_run_once() {
    #[differentiable(reverse)]
    fn cubes(x: &[f64]) -> f64 {
        x.iter().map(|v| v * v * v).sum()
    }
    #[differentiable(reverse, explain)]
    fn in_batches(x: &[f64]) -> f64 {
        let mut total = 1.0;
        #[checkpoint(recompute)]
        for batch in x.chunks(2) {
            let part: f64 = cubes(batch);
            total += part;
        }
        0.5 * total
    }
    assert!(in_batches::EXPLAIN.contains("runs both sweeps in one pass"), "{}", in_batches::EXPLAIN);
    assert_eq!(in_batches::value_and_grad(&[1.0, 2.0, 4.0]), (37.0, vec![1.5, 6.0, 24.0]));
}

fn assert_both_sweeps_vectorized(explanation: &str) {
    assert_eq!(explanation.matches("sweep is vectorized").count(), 2, "{explanation}");
}

#[test]
fn small_arrays_and_tuples_in_a_vector_loop() {
    #[differentiable(reverse, wrt(x, y, c), explain)]
    fn areas(x: &[f64], y: &[f64], c: f64, _zero: f64) -> f64 {
        let cross = |a: [f64; 2], b: (f64, f64)| a[0] * b.1 - a[1] * b.0;
        (1..x.len()).map(|i| c * cross([x[i - 1], y[i - 1]], (x[i], y[i]))).sum()
    }
    assert_both_sweeps_vectorized(areas::EXPLAIN);
    check(areas, areas::value_and_grad, None);
}

#[test]
fn indices_from_plain_code_that_a_closure_declares() {
    fn halves(len: usize) -> (usize, usize) {
        (len / 2, len - len / 2)
    }
    #[differentiable(reverse, wrt(x, y, c), explain)]
    fn folded(x: &[f64], y: &[f64], c: f64, _zero: f64) -> f64 {
        let (short, long) = halves(x.len());
        let at = |start: usize, i: usize| x[start + i] * y[start + i];
        let pair = |a, b, i| at(a, i) * at(b, i) * at(0, i);
        (0..x.len() / 2).map(|i| c * pair(short, long, i)).sum()
    }
    assert_both_sweeps_vectorized(folded::EXPLAIN);
    check(folded, folded::value_and_grad, None);
}

#[test]
fn a_vector_loop_repeats_arithmetic_that_a_scalar_loop_stores() {
    macro_rules! scaled_sums {
        ($name:ident, $($option:tt)*) => {
            #[differentiable(reverse, explain, $($option)*)]
            fn $name(x: &[f64], out: &mut [f64]) {
                for (out, v) in out.iter_mut().zip(x) {
                    *out = x[0] * ((v + 1.0) + (v + 2.0) + (v + 3.0) + (v + 4.0) + (v + 5.0));
                }
            }
        };
    }
    scaled_sums!(vector, simd = true);
    scaled_sums!(scalar, simd = false);
    assert!(vector::EXPLAIN.contains("loop stores 8 bytes"), "{}", vector::EXPLAIN);
    assert!(scalar::EXPLAIN.contains("loop stores 16 bytes"), "{}", scalar::EXPLAIN);
    let (mut dx, mut expected) = ([0.0; 19], [10.0; 19]);
    vector::vjp(&[2.0; 19], &mut dx, &mut [0.0; 19], &mut [1.0; 19]);
    expected[0] += 19.0 * 25.0;
    assert_eq!(dx, expected);
}

#[test]
fn a_short_slice_panics_only_where_it_is_reached() {
    #[differentiable(reverse)]
    fn shifted(x: &[f64], y: &[f64], by: usize) -> f64 {
        (0..x.len()).map(|i| x[i] * y[i + by]).sum()
    }
    #[differentiable(reverse)]
    fn masked(x: &[f64], y: &[f64]) -> f64 {
        (0..x.len()).map(|i| if x[i] > 0.0 { x[i] * y[i] } else { 0.0 }).sum()
    }
    let (mut x, y) = (vec![2.0; 32], [3.0; 33]);
    let expected = (vec![3.0; 32], [&[0.0], &x[..]].concat());
    assert_eq!(shifted::value_and_grad(&x, &y, 1), (192.0, expected));
    for by in [2, 33, 34] {
        assert_eq!(panic_message(|| shifted::grad(&x, &y, by)), panic_message(|| shifted(&x, &y, by)));
    }
    x[20..].fill(0.0);
    let expected = ([[3.0; 20].as_slice(), &[0.0; 12]].concat(), vec![2.0; 20]);
    assert_eq!(masked::value_and_grad(&x, &y[..20]), (120.0, expected));
}
