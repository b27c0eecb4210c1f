//! A part of a struct that nothing uses contributes nothing, through callees and operators.

use std::ops::{Add, AddAssign, Mul, Sub};

use autodiff_core::{Differentiable, Workspace, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Pair {
    a: f64,
    b: f64,
}

#[derive(Clone, Copy, Differentiable)]
struct Packed([f64; 2]);

#[derive(Clone, Copy, Differentiable)]
struct Nested {
    inner: Pair,
}

#[differentiable(reverse)]
mod operators {
    use super::*;

    impl Add for Pair {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { a: self.a + other.a, b: self.b + other.b }
        }
    }

    /// It drops half of its right operand.
    impl Sub for Pair {
        type Output = Self;

        fn sub(self, other: Self) -> Self {
            Self { a: self.a - other.a, b: self.b }
        }
    }

    /// It selects.
    impl Mul for Pair {
        type Output = Self;

        fn mul(self, other: Self) -> Self {
            if self.a > 0.0 { self } else { other }
        }
    }

    /// It overwrites half of its left operand.
    impl AddAssign for Pair {
        fn add_assign(&mut self, other: Self) {
            self.a += other.a;
            self.b = other.b;
        }
    }

    impl Pair {
        pub fn roots(a: f64, b: f64) -> Self {
            Self { a: a.sqrt(), b: b.sqrt() }
        }

        pub fn left(self) -> f64 {
            self.a
        }

        pub fn left_by_a_callee(&self) -> f64 {
            self.left()
        }

        pub fn total(self) -> f64 {
            self.a + self.b
        }

        pub fn shift(&mut self) -> f64 {
            self.b += 1.0;
            self.a
        }

        pub fn larger(self) -> f64 {
            self.a.max(self.b)
        }
    }

    impl Packed {
        pub fn left(self) -> f64 {
            self.0[0]
        }

        pub fn left_twice(self) -> f64 {
            0.5 * (self.0[0] + self.0[0usize])
        }
    }

    impl Nested {
        pub fn left(self) -> f64 {
            self.inner.a
        }
    }
}

const ZERO: Pair = Pair { a: 0.0, b: 0.0 };

/// Each body gives the root of `a`, and leaves that of `b` unused.
macro_rules! unused {
    ($a:ident, $b:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse)]
            fn f($a: f64, $b: f64) -> f64 { $($body)* }
            for poison in [0.0, -1.0] {
                assert_eq!(f::value_and_grad(4.0, poison), (2.0, (0.25, 0.0)));
                let (mut d_a, mut d_b) = (0.0, 0.0);
                f::vjp(4.0, &mut d_a, poison, &mut d_b, 1.0);
                f::vjp_in(&mut Workspace::new(), 4.0, &mut d_a, poison, &mut d_b, 1.0).unwrap();
                assert_eq!((d_a, d_b), (0.5, 0.0));
            }
        }
    )*};
}

unused! { a, b;
    a_field { Pair::roots(a, b).a }
    a_field_in_a_callee { Pair::roots(a, b).left() }
    a_field_two_calls_down { Pair::roots(a, b).left_by_a_callee() }
    a_nested_field { Nested { inner: Pair::roots(a, b) }.left() }
    an_element { Packed([a.sqrt(), b.sqrt()]).left() }
    an_element_beside_one_used_twice { Packed([a.sqrt(), b.sqrt()]).left_twice() }
    a_receiver_that_is_written { Pair::roots(a, b).shift() }
    the_loser_of_max { Pair::roots(a, b).larger() }
    half_of_an_operand { -(ZERO - Pair::roots(a, b)).total() }
    an_operand_not_selected { (Pair { a: a.sqrt(), b: 0.0 } * Pair::roots(b, b)).total() }
    a_field_that_an_operator_overwrites { let mut p = Pair::roots(a, b); p += ZERO; p.total() }
    a_field_that_is_overwritten { let mut p = Pair::roots(a, b); p.b = 0.0; p.total() }
    a_variable_that_is_overwritten { let mut p = Pair::roots(b, b); let _ = p; p = Pair { a: a.sqrt(), b: 0.0 }; p.total() }
    a_field_that_update_syntax_replaces { Pair { b: 0.0, ..Pair::roots(a, b) }.total() }
    a_zeroth_power { let p = Pair::roots(a, b); p.a * p.b.powi(0) }
}

#[differentiable(reverse)]
fn all_used(a: f64, b: f64) -> f64 {
    (Pair::roots(a, b) + Pair { a, b }).total()
}

#[test]
fn a_zero_seed_adds_nothing() {
    let (mut d_a, mut d_b) = (1.0, 1.0);
    all_used::vjp(4.0, &mut d_a, 0.0, &mut d_b, 0.0);
    assert_eq!((d_a, d_b), (1.0, 1.0));
    all_used::vjp(4.0, &mut d_a, 1.0, &mut d_b, 2.0);
    assert_eq!((d_a, d_b), (3.5, 4.0));
}

#[test]
fn a_struct_gives_what_floats_do() {
    #[differentiable(reverse)]
    fn through_struct(a: f64, weight: f64) -> f64 {
        weight * (Pair::roots(a, a) + ZERO).total()
    }
    #[differentiable(reverse)]
    fn on_floats(a: f64, weight: f64) -> f64 {
        weight * (a.sqrt() + a.sqrt())
    }
    assert_eq!([through_struct::grad(0.0, 0.0), on_floats::grad(0.0, 0.0)], [(0.0, 0.0); 2]);
}

#[test]
fn more_parameters_than_a_tangent_tuple_holds() {
    #[differentiable(reverse)]
    #[rustfmt::skip]
    fn f(a: f64, b: f64, c: f64, d: f64, e: f64, g: f64, h: f64, i: f64, j: f64, k: f64, l: f64, m: f64, n: f64) -> f64 {
        Pair::roots(a, n).left() + b + c + d + e + g + h + i + j + k + l + m
    }
    let gradient = f::grad(4.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0);
    assert_eq!((gradient.0, gradient.1, gradient.12), (0.25, 1.0, 0.0));
}
