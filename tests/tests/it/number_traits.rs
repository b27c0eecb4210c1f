//! A crate's own trait for numbers, whose methods have the names of a float's.

use core::ops::{Add, Div, Mul, Neg, Sub};

use autodiff_core::{Differentiable, detach, differentiable};

#[differentiable(hessian)]
trait Quantity:
    Copy
    + PartialOrd
    + From<i16>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    fn sqrt(self) -> Self;
    fn sin(self) -> Self;
    fn powf(self, power: Self) -> Self;

    fn hypot(self, other: Self) -> Self {
        (self * self + other * other).sqrt()
    }

    fn abs(self) -> Self {
        if self < Self::from(0) { -self } else { self }
    }
}

#[differentiable(hessian)]
impl Quantity for f64 {
    fn sqrt(self) -> Self {
        self.sqrt()
    }

    /// Not the float's own, which a derivative must not take it for.
    fn sin(self) -> Self {
        self - self * self * self / 6.0
    }

    fn powf(self, power: Self) -> Self {
        self.powf(power)
    }
}

#[differentiable(hessian)]
fn swing<Q: Quantity>(a: Q, b: Q) -> Q {
    let (two, four) = (Q::from(2), Q::from(4));
    let decides = a * a - four * b;
    let length = a.hypot(b) + two;
    if decides > two { length.sin() * Q::sqrt(length) } else { length.powf(b.abs()) - a.sin() }
}

#[derive(Differentiable)]
enum Peaks<Q> {
    None([Q; 0]),
    One([Q; 1]),
    Two([Q; 2]),
}

#[differentiable(hessian)]
impl<Q> AsRef<[Q]> for Peaks<Q> {
    fn as_ref(&self) -> &[Q] {
        match self {
            Self::None(all) => all,
            Self::One(all) => all,
            &Self::Two(ref all) => all,
        }
    }
}

#[differentiable(hessian)]
fn peaks<Q: Quantity>(a: Q, b: Q, count: usize) -> Peaks<Q> {
    match count {
        0 => Peaks::None([]),
        1 => Peaks::One([a * b]),
        _ => Peaks::Two([a.sin(), a / b.hypot(Q::from(1))]),
    }
}

#[differentiable(hessian)]
fn either<'a>(short: &'a [f64; 2], long: &'a Vec<f64>, is_short: bool) -> &'a [f64] {
    if is_short { short } else { long }
}

curved! {x;
    methods_are_the_impls_own { swing(x[0], x[1]) * swing(x[2] + 4.0, x[3]) }
    as_ref_gives_a_slice {
        let mut total = 0.0;
        for count in 0..3 {
            total += peaks(x[count], x[3], count).as_ref().iter().map(|peak| peak * peak).sum::<f64>();
        }
        let both = peaks(x[4], x[5], 2);
        let all = both.as_ref();
        total * all[1] + all.len() as f64 * all[0]
    }
    branches_borrow_different_sequences {
        let (short, long) = ([x[0], x[1] * x[2]], x.to_vec());
        either(&short, &long, true)[1] * either(&short, &long, false)[5]
    }
}

#[differentiable(hessian)]
trait Stop<Q> {
    #[differentiable(wrt(gap))]
    fn is_reached(&mut self, gap: Q) -> bool;
}

#[derive(Differentiable)]
struct After<Q>(u32, Q);

#[differentiable(hessian)]
impl<Q: Quantity> Stop<Q> for After<Q> {
    #[differentiable(wrt(gap))]
    fn is_reached(&mut self, gap: Q) -> bool {
        self.0 -= 1;
        self.0 == 0 || gap.abs() < self.1
    }
}

#[differentiable(hessian, wrt(start))]
fn settle<Q: Quantity>(start: Q, stop: &mut dyn Stop<Q>) -> Q {
    let mut now = start;
    while !stop.is_reached(now - start) {
        now = now.hypot(start).sqrt();
    }
    now
}

fn exponent(given: impl Into<i32>) -> (i32, bool) {
    (given.into(), true)
}

#[differentiable(hessian)]
fn raised<N: Into<i32>>(x: f64, given: N) -> f64 {
    let (power, is_wanted) = exponent(given);
    if is_wanted { x.powi(power) * power as f64 } else { x }
}

curved! {x;
    a_generic_function_asks_an_object { settle(x[0], detach(&mut After(3, 0.0))) * x[1] }
    a_plain_function_turns_a_parameter_into_integers { raised(x[0], 2) * raised(x[1], 3_u8) }
}
