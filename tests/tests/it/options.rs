//! The attribute's options, and `detach`.

use autodiff_core::{detach, differentiable};

#[test]
fn wrt_chooses_parameters_and_keeps_their_order() {
    #[differentiable(reverse, wrt(c, a))]
    fn f(a: f64, b: f64, c: f64) -> f64 {
        a * b + c * c
    }
    assert_eq!(f::grad(2.0, 3.0, 5.0), (3.0, 10.0));
}

#[test]
fn integers_and_text_are_constant_by_default() {
    #[differentiable(reverse)]
    fn f(n: i32, x: f64, flip: bool, name: &str, at: &[usize]) -> f64 {
        x.powi(n) * if flip { -1.0 } else { 1.0 } * (name.len() + at[0]) as f64
    }
    assert_eq!(f::grad(2, 3.0, true, "ab", &[1]), -18.0);
}

#[test]
fn detach_makes_a_constant_of_any_code() {
    fn plain(x: &[f64]) -> f64 {
        x[0] + x[1]
    }
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        x[0] * detach(plain(x)) + detach(f64::from_bits(x[1].to_bits()))
    }
    assert_eq!(f::value_and_grad(&[2.0, 3.0]), (13.0, vec![5.0, 0.0]));
}

mod renamed {
    pub use autodiff_core as runtime;
}

#[test]
fn crate_names_the_runtime() {
    #[differentiable(reverse, crate = crate::options::renamed::runtime)]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|x| x * x).sum()
    }
    assert_eq!(f::grad(&[1.0, 2.0]), [2.0, 4.0]);
}

#[test]
fn a_custom_rule_replaces_the_body() {
    fn straight_through(x: f64, dx: &mut f64, seed: f64) -> f64 {
        *dx += seed;
        quantize(x)
    }
    #[differentiable(reverse = straight_through)]
    fn quantize(x: f64) -> f64 {
        x.round()
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        quantize(2.0 * x).powi(2)
    }
    assert_eq!(f::value_and_grad(1.4), (9.0, 12.0));
}

#[derive(Debug, PartialEq)]
struct Report {
    largest: f64,
    name: String,
}

#[differentiable(hessian, aux)]
fn reported<T: num_traits::Float>(x: &[T], scale: T) -> (T, Report) {
    let mut total = T::zero();
    for &v in x {
        if v < T::zero() {
            return (v * scale, Report { largest: v.to_f64().unwrap(), name: "negative".to_owned() });
        }
        total = total + scale * v * v;
    }
    let report =
        Report { largest: x.iter().fold(T::zero(), |a, &b| a.max(b)).to_f64().unwrap(), name: format!("{}", x.len()) };
    (total, report)
}

#[differentiable(reverse, aux)]
fn with_residual(a: f64) -> (f64, f64) {
    let residual = a - 1.0;
    (residual * residual, residual)
}

#[test]
fn aux_is_a_constant_of_any_type() {
    let value = || (10.0, Report { largest: 2.0, name: "2".to_owned() });
    assert_eq!(reported::value_and_grad(&[1.0, 2.0], 2.0), (value(), (vec![4.0, 8.0], 5.0)));
    assert_eq!(reported::grad(&[1.0, -3.0], 2.0), (vec![0.0, 2.0], -3.0));
    assert_eq!(reported::jvp(&[1.0, 2.0], &[1.0, 0.0], 2.0, 1.0), (value(), 9.0));
    assert_eq!(reported::hvp(&[1.0, 2.0], &[1.0, 0.0], 2.0, 0.0), (vec![4.0, 0.0], 2.0));
    let (mut dx, mut d_scale) = ([0.0; 2], 0.0);
    assert_eq!(reported::vjp(&[1.0, 2.0], &mut dx, 2.0, &mut d_scale, 0.5), value());
    assert_eq!((dx, d_scale), ([2.0, 4.0], 2.5));
    assert_eq!(with_residual::value_and_grad(4.0), ((9.0, 3.0), 6.0));
}
