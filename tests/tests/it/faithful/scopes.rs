//! Imports, macros and hygiene.

#![allow(non_upper_case_globals)]

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::check_all_modes;
use autodiff_tests::trace::of;

const SCALE: f64 = 3.0;

#[differentiable(reverse, forward)]
fn bend(v: f64) -> f64 {
    v * v
}

mod other {
    use autodiff_core::{Differentiable, differentiable};

    pub const SCALE: f64 = 5.0;
    pub const LEN: usize = 3;
    pub type Real = f64;

    #[derive(Differentiable)]
    pub enum Shape {
        Disc(f64),
        Ring { outer: f64 },
    }

    #[differentiable(reverse, forward)]
    pub fn twist(v: f64) -> f64 {
        v.sin()
    }

    #[differentiable(reverse, forward)]
    pub fn bend(v: f64) -> f64 {
        v.cos()
    }

    pub trait Halve {
        fn half(self) -> f64;
    }

    impl Halve for u32 {
        fn half(self) -> f64 {
            f64::from(self) / 2.0
        }
    }

    #[differentiable(reverse, forward)]
    pub trait Mirror {
        fn mirrored(&self) -> f64;
    }

    #[differentiable(reverse, forward)]
    impl Mirror for super::Knob {
        fn mirrored(&self) -> f64 {
            -self.0.exp()
        }
    }
}

#[derive(Differentiable)]
pub struct Knob(f64);

trait HalveDown {
    fn half(&self) -> f64;
}

impl HalveDown for u32 {
    fn half(&self) -> f64 {
        f64::from(*self / 2)
    }
}

macro_rules! rate {
    () => {
        2.0
    };
}

macro_rules! in_thousands {
    ($name:ident) => {
        let $name = $name / 1000.0;
    };
}

macro_rules! letters {
    ($name:ident) => {{
        let _ = &$name;
        stringify!($name).len() as f64
    }};
}

const even: usize = 0;

traced! { x, of(4);
    a_glob_stays_in_its_block { let inner = { use other::*; x[0] * SCALE }; inner.sin() + x[1] * SCALE }
    a_named_import_stays_in_its_block { let inner = { use other::{SCALE, bend}; bend(x[0]) * SCALE }; inner * bend(x[1]) * SCALE }
    a_trait_stays_in_its_block { let n = 5_u32; let inner = { use other::Halve as _; x[0] * n.half() }; inner.sin() + x[1] * n.half() }
    a_marked_trait_is_imported_in_a_block { let knob = Knob(x[0]); let inner = { use other::Mirror; knob.mirrored() }; inner * x[1] }
    types_and_variants_are_imported_in_a_block {
        let mut total = 0.0;
        for i in 0..2 {
            use other::{Shape::*, *};
            let shape: Shape = if i == 0 { Disc(x[0]) } else { Ring { outer: x[1] } };
            let size: Real = match shape { Disc(radius) => radius, Ring { outer } => twist(outer) };
            let copies = [size; LEN];
            total += copies[2] * size;
        }
        total
    }
    an_item_in_a_block_sees_its_imports {
        let inner = { use other::SCALE; const TWICE: f64 = 2.0 * SCALE; fn thrice() -> f64 { 3.0 * SCALE } x[0] * TWICE + x[1] * thrice() };
        inner.sin() * SCALE
    }
    an_item_stays_in_its_block {
        let inner = { const SCALE: f64 = 7.0; #[differentiable(reverse, forward)] fn bend(v: f64) -> f64 { v.exp() * SCALE } bend(x[0]) * SCALE };
        inner.sin() + bend(x[1]) * SCALE
    }
    a_closure_keeps_the_imports_of_its_block { let scaled = { use other::*; |v: f64| v * SCALE }; scaled(x[0]).sin() * SCALE }
    a_macro_stays_in_its_block { let inner = { macro_rules! rate { () => { 7.0 }; } x[0] * rate!() }; inner.sin() + x[1] * rate!() }
    a_macro_declares_a_number_again { let mass = 250.0; in_thousands!(mass); x[0] * mass }
    a_macro_declares_a_variable_in_plain_code { let mass = { let grams = 250.0; in_thousands!(grams); grams }; x[0] * mass }
    a_macro_sees_names_as_written {
        let gain = vec![1.0];
        let gain = [gain[0] + 1.0].to_vec();
        let (first, width) = (letters!(gain), 2.0);
        let second = letters!(width);
        let width = width * 2.0;
        x[0] * first + x[1] * second + x[2] * letters!(width)
    }
    a_constant_in_lower_case_is_compared {
        (0..4).map(|i| match i % 2 { even => x[i], _ => x[i] * x[i] }).sum()
    }
    braces_may_hold_any_text { let area = x[0] * x[1]; assert!(area.is_finite(), "{}", "{m²}"); area }
    a_table_may_be_static { static STEPS: [f64; 2] = [0.5, 1.5]; x[0] * STEPS[1] }
}

macro_rules! model {
    ($name:ident($x:ident, $own:ident, $label:lifetime) = $term:expr) => {
        #[differentiable(hessian)]
        fn $name($x: &[f64]) -> f64 {
            let ($own, scale) = (3.0_f64, 4.0);
            let mut total = $term * 2.0 + vec![1.0 - $term][0] + (-$term).exp();
            $label: for i in 0..2 {
                'rows: for j in 0..2 {
                    total += $x[i] * $x[j + 2] * f64::from_bits((scale - $own).to_bits());
                    if j == 0 {
                        continue $label;
                    }
                    break 'rows;
                }
                total *= 2.0;
            }
            total
        }
    };
}

model!(made(x, scale, 'rows) = x[0].sin() - x[1]);

#[test]
fn a_function_that_a_macro_makes_keeps_grouping_and_hygiene() {
    let x = [0.5, 0.25, 2.0, 3.0];
    let term = 0.5_f64.sin() - 0.25;
    assert_eq!(made(&x), term * 2.0 + (1.0 - term) + (-term).exp() + 0.5 * 2.0 + 0.25 * 2.0);
    check_all_modes(made, made::grad, made::jvp, made::hvp);
}

#[differentiable(hessian)]
fn gain(v: f64, gain: f64) -> f64 {
    v.sin() * gain
}

#[test]
fn a_parameter_has_its_functions_name() {
    assert_eq!(gain::grad(0.0, 2.0), (2.0, 0.0));
    assert_eq!(gain::hessian(0.0, 2.0).0, (0.0, 1.0));
}

#[allow(dead_code)]
mod constants_in_lower_case {
    use super::*;

    macro_rules! constants {
        ($($name:ident)*) => { $(const $name: f64 = 1.5;)* };
    }

    constants!(a b c f t1 t2 d_x dot_x seed value result memory modes guard sum index other shape this);

    #[derive(Clone, Copy, Differentiable)]
    struct Mass(f64);

    #[differentiable(hessian)]
    impl std::ops::Mul for Mass {
        type Output = f64;

        fn mul(self, right: Self) -> f64 {
            self.0 * right.0
        }
    }

    curved! { x;
        do_not_meet_generated_names { x.iter().map(|v| (Mass(*v) * Mass(x[0] * t1)).sin()).sum::<f64>() * seed }
    }
}

curved! { x;
    a_raw_name_is_the_plain_name {
        let r#a = x[1];
        let a = a * x[0];
        let scaled = |r#in: f64| r#in * r#a;
        scaled(x[1].sin())
    }
}

curved! { x;
    a_glob_is_checked_beside_inner_items {
        let inner = {
            const SCALE: f64 = 7.0;
            enum Side { Left }
            let scaled = { use Side::*; match Left { Left => x[0].sin() } };
            scaled * SCALE
        };
        inner * x[1] * SCALE
    }
}
