//! In edition 2015 a `use`, and a path that starts with `::`, start from the crate's root.

#![cfg(test)]

extern crate autodiff_core;
extern crate autodiff_tests;

mod units {
    #[autodiff_core::differentiable(hessian)]
    pub fn squash(x: f64) -> f64 {
        x / (1.0 + x * x)
    }
}

mod model {
    use autodiff_core::{differentiable, Differentiable};
    use autodiff_tests::check::check_all_modes;
    use std::ops::Mul;
    use units;

    mod nested {
        #[autodiff_core::differentiable(hessian)]
        pub fn cube(x: f64) -> f64 {
            x * x * x
        }
    }

    #[derive(Clone, Copy, Differentiable)]
    struct Point {
        x: f64,
        y: f64,
    }

    #[differentiable(hessian)]
    impl Mul<f64> for Point {
        type Output = Point;

        fn mul(self, by: f64) -> Point {
            Point { x: self.x * by, y: self.y * by }
        }
    }

    trait Area {
        fn area(&self) -> f64;
    }

    #[differentiable(hessian)]
    impl Area for Point {
        fn area(&self) -> f64 {
            self.x * self.y
        }
    }

    #[differentiable(hessian)]
    fn wave(x: f64) -> f64 {
        x * x.sin()
    }

    #[differentiable(hessian)]
    fn twice<F: Fn(f64) -> f64>(f: F, x: f64) -> f64 {
        f(f(x))
    }

    fn middle() -> ::std::ops::Range<usize> {
        1..3
    }

    #[differentiable(hessian)]
    fn program(x: &[f64]) -> f64 {
        let mut total: f64 = x.iter().map(|&v| wave(v)).sum();
        total += nested::cube(x[0]) * units::squash(x[1]) + ::units::squash(x[2]) + twice(wave, x[3]);
        let (scaled, part) = (vec![Point { x: x[4], y: x[5] } * total; 2], middle());
        scaled[1].area() + x[part][1] * total
    }

    #[test]
    fn paths_mean_what_they_do_in_the_function() {
        check_all_modes(program, program::grad, program::jvp, program::hvp);
    }
}
