//! Every rule for a foreign type, against finite differences of the real operation.

use autodiff_tests::check::{assert_close, check_gradient, finite_differences, sample};

/// Makes a test of each body, a function of the slice `$x` of six numbers, in all three modes.
macro_rules! programs {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(hessian)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            crate::check_all(program, program::vjp, program::jvp, program::hvp);
        }
    )*};
}

type Jvp = fn(&[f64], &[f64]) -> (f64, f64);

fn check_all(
    f: fn(&[f64]) -> f64,
    vjp: fn(&[f64], &mut [f64], f64) -> f64,
    jvp: Jvp,
    hvp: fn(&[f64], &[f64]) -> Vec<f64>,
) {
    check_gradient(f, vjp);
    let (x, v, mut gradient) = (sample(6, 1), sample(6, 2), [0.0; 6]);
    let value = vjp(&x, &mut gradient, 1.0);
    let slope = gradient.iter().zip(&v).map(|(slope, step)| slope * step).sum();
    assert_close(&<[f64; 2]>::from(jvp(&x, &v)), &[value, slope], 1e-10, "jvp");
    assert_close(&hvp(&x, &v), &finite_differences(|x| jvp(x, &v).1, &x), 1e-5, "hvp");
}

mod complex;
mod geometry;
