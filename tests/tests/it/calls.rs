//! Calls between functions, recursion, and the shapes of parameters and results.

use autodiff_core::differentiable;
use autodiff_tests::exported::{self, axpy, cube as third_power, dot, polar, squares};

use crate::weigh;

#[differentiable(reverse)]
fn pairwise_product(x: &[f64]) -> f64 {
    match x {
        [] => 1.0,
        [only] => *only,
        _ => pairwise_product(&x[..x.len() / 2]) * pairwise_product(&x[x.len() / 2..]),
    }
}

#[differentiable(reverse, recursive)]
fn even(x: f64, n: u32) -> f64 {
    if n == 0 { x } else { odd(x.sin(), n - 1) * x }
}

#[differentiable(reverse)]
fn odd(x: f64, n: u32) -> f64 {
    if n == 0 { -x } else { even(x * x, n - 1) + x }
}

#[differentiable(hessian)]
#[inline(always)]
fn counted_powers(x: f64, n: u8) -> (u8, f64) {
    if n == 0 { (0, 1.0) } else { (n, counted_powers(x, n - 1).1 * x + x) }
}

#[differentiable(hessian)]
#[inline(always)]
fn always_inlined(x: &[f64]) -> f64 {
    x.iter().fold(1.0, |state, v| (state * v).sin())
}

curved! { x;
    callees_that_are_always_inlined { always_inlined(x) * always_inlined(&x[1..]) + counted_powers(x[0], 3).1 }
    an_integer_beside_a_float_is_declared_later {
        let (count, sum) = counted_powers(x[0], 2);
        let scaled = |by: u8, value: f64| f64::from(by) * value;
        scaled(count, sum) * scaled(count, x[1])
    }
    equal_literals_keep_their_declared_types {
        let wide = |n: u32, v: f64| f64::from(n.wrapping_mul(n)) * v;
        let narrow = |n: u8, v: f64| f64::from(n.wrapping_mul(n)) * v;
        x.iter().map(|&v| wide(20, v) * narrow(20, v) * wide(20, v) * 1e-7).sum()
    }
}

#[differentiable(reverse)]
fn butterfly(v: &mut [f64]) {
    if v.len() > 1 {
        let (low, high) = v.split_at_mut(v.len() / 2);
        butterfly(low);
        butterfly(high);
        for (a, b) in low.iter_mut().zip(high) {
            (*a, *b) = (*a * *b, *a - *b);
        }
    }
}

#[differentiable(reverse)]
fn record(log: &mut Vec<f64>, total: &mut f64, x: f64) -> f64 {
    *total *= x;
    log.push(*total);
    *total + x
}

#[differentiable(reverse)]
fn trace<const N: usize>(m: &[[f64; N]; N]) -> f64 {
    (0..N).map(|i| m[i][i] * m[0][i]).sum()
}

#[differentiable(reverse)]
fn scaled(mut v: Vec<f64>, (by, offset): (f64, f64)) -> (Vec<f64>, usize) {
    v.iter_mut().for_each(|e| *e = *e * by + offset);
    let len = v.len();
    (v, len)
}

#[differentiable(reverse)]
fn tail(x: &[f64]) -> &[f64] {
    &x[1..]
}

programs! { x;
    returned_slice { tail(x)[0] * weigh(tail(tail(x))) }
    across_crates { third_power(x[0]) * exported::cube(x[1]) + autodiff_tests::exported::dot(&x[..3], &x[3..]) }
    as_a_function_value { x.iter().copied().map(third_power).sum() }
    same_and_overlapping_slices { dot(x, x) * dot(&x[1..], x) }
    constant_argument { dot(x, &[1.0, 2.0, 3.0]) * third_power(2.0) }
    mutating_callee_in_a_loop {
        let mut y = vec![1.0f64; 6];
        for i in 0..3 {
            let a = y[i].sin();
            axpy(a, x, &mut y[i..]);
        }
        weigh(&y)
    }
    two_halves_of_one_buffer {
        let mut v = x.to_vec();
        let (a, b) = v.split_at_mut(3);
        axpy(a[0], a, b);
        axpy(x[1], b, a);
        weigh(&v)
    }
    argument_overwritten_after_the_call {
        let mut v = x.to_vec();
        let a = dot(&v, &v);
        v[0] = a;
        v.reverse();
        dot(&v, x)
    }
    array_and_vec_results { let [a, b] = polar(x[0], x[1]); a * weigh(&squares(&squares(x))) + b * polar(x[2], a)[1] }
    growing_parameter {
        let (mut log, mut total) = (Vec::new(), 1.0);
        let s: f64 = x.iter().map(|e| record(&mut log, &mut total, *e)).sum();
        s * weigh(&log) + total
    }
    owned_parameter { let (v, n) = scaled(x.to_vec(), (x[0], x[1])); weigh(&v) / n as f64 }
    const_generic { trace(&[[x[0], x[1]], [x[2], x[3]]]) * trace::<1>(&[[x[4]]]) }
    recursion { pairwise_product(x) }
    mutual_recursion { even(x[0], 5) * odd(x[1], 2) }
    recursion_in_place { let mut v = x.to_vec(); butterfly(&mut v); weigh(&v) }
    nested_function { #[differentiable(reverse)] fn inner(a: f64) -> f64 { a * a } inner(x[0]) * x[1] }
}

#[test]
fn a_mutable_parameter_turns_its_final_adjoint_into_the_initial_one() {
    let (mut log, mut total) = (vec![7.0], 2.0);
    let (mut d_log, mut d_total, mut dx) = (vec![1.0, 10.0], 100.0, 0.5);
    let value = record::vjp(&mut log, &mut d_log, &mut total, &mut d_total, 3.0, &mut dx, 1000.0);
    assert_eq!((value, log, total), (9.0, vec![7.0, 6.0], 6.0));
    assert_eq!((d_log, d_total, dx), (vec![1.0], 3330.0, 3220.5));
}

#[test]
fn a_unit_result_takes_no_seed() {
    let (mut y, mut dy, mut da, mut dx) = ([1.0, 1.0], [1.0, 10.0], 0.0, [0.5, 0.5]);
    axpy::vjp(2.0, &mut da, &[3.0, 4.0], &mut dx, &mut y, &mut dy);
    assert_eq!((y, dy, da, dx), ([7.0, 9.0], [1.0, 10.0], 43.0, [2.5, 20.5]));
}

#[test]
fn a_seed_has_the_shape_of_the_result() {
    let (mut d_radius, mut d_angle, mut dx) = (0.0, 0.0, [0.0; 2]);
    assert_eq!(polar::vjp(2.0, &mut d_radius, 0.0, &mut d_angle, [3.0, 5.0]), [2.0, 0.0]);
    assert_eq!((d_radius, d_angle), (3.0, 10.0));
    assert_eq!(squares::vjp(&[1.0, 2.0], &mut dx, vec![3.0, 5.0]), [1.0, 4.0]);
    assert_eq!(dx, [6.0, 20.0]);
}

#[test]
fn a_gradient_has_the_shape_of_its_parameter() {
    #[differentiable(reverse)]
    fn f(rows: &[Vec<f64>], pair: (f64, [f32; 2]), bias: Option<f64>) -> f64 {
        rows[1][0] * pair.0 + f64::from(pair.1[1]) * bias.unwrap_or(0.0)
    }
    let gradient = f::grad(&[vec![], vec![2.0, 1.0]], (3.0, [4.0, 5.0]), Some(6.0));
    assert_eq!(gradient, (vec![vec![], vec![3.0, 0.0]], (2.0, [0.0, 6.0]), Some(5.0)));
    assert_eq!(trace::grad(&[[1.0, 2.0], [3.0, 4.0]]), [[2.0, 4.0], [0.0, 2.0]]);
}

#[test]
fn a_function_with_the_c_abi() {
    #[differentiable(hessian)]
    extern "C" fn cube(x: f64) -> f64 {
        x * x * x
    }
    #[differentiable(hessian)]
    fn doubled(x: f64) -> f64 {
        2.0 * cube(x)
    }
    assert_eq!((cube::grad(2.0), doubled::jvp(2.0, 1.0), doubled::hessian(2.0)), (12.0, (16.0, 24.0), 24.0));
}

/// If a caller's type held its callee's twice, this would take hours to compile.
#[test]
fn a_long_chain_of_calls() {
    macro_rules! chain {
        ($last:ident) => {
            #[differentiable(reverse)]
            fn $last(x: f64) -> f64 {
                x * x
            }
        };
        ($caller:ident $callee:ident $($rest:ident)*) => {
            #[differentiable(reverse)]
            fn $caller(x: f64) -> f64 {
                $callee(x) + x
            }
            chain!($callee $($rest)*);
        };
    }
    chain!(a b c d e f g h i j k l m n o p q r s t u v w y z);
    assert_eq!(a::value_and_grad(3.0), (81.0, 30.0));
}
