//! Functions that are inlined, unrolled or taken apart. They are written out, since declarations in a macro are not read.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::check_all_modes;

macro_rules! check {
    ($($function:ident)*) => {$(check_all_modes($function, $function::grad, $function::jvp, $function::hvp);)*};
}

#[derive(Clone, Copy, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiable(hessian)]
impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

#[differentiable(hessian)]
impl Sub<&Point> for &Point {
    type Output = Point;

    fn sub(self, other: &Point) -> Point {
        Point { x: self.x - other.x, y: self.y - other.y }
    }
}

#[differentiable(hessian)]
impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, by: f64) -> Self {
        Self::new(self.x * by, self.y * by)
    }
}

#[differentiable(hessian)]
impl Neg for Point {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

/// Not what `+` does, so that taking one for the other shows.
#[differentiable(hessian)]
impl AddAssign for Point {
    fn add_assign(&mut self, other: Self) {
        self.x += other.y;
        self.y *= other.x;
    }
}

#[differentiable(hessian)]
impl Point {
    fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    fn polar(&self) -> (f64, f64) {
        if self.x > 99.0 {
            return (self.x, 0.0);
        }
        (self.dot(*self).sqrt(), self.y.atan2(self.x))
    }

    fn turn(&mut self, angle: f64) {
        let (sin, cos) = angle.sin_cos();
        *self = Self::new(cos * self.x - sin * self.y, sin * self.x + cos * self.y);
    }
}

#[differentiable(hessian)]
fn springs(x: &[f64]) -> f64 {
    let mut points = vec![Point { x: 0.25, y: 3.0 }; 4];
    for i in 0..x.len() / 2 {
        points[i] = Point::new(0.5, -0.5) + Point::new(x[2 * i], x[2 * i + 1]) * 0.75;
    }
    let mut energy = 0.0;
    for i in 1..points.len() {
        let (length, angle) = (&points[i] - &points[i - 1]).polar();
        points[i].turn(angle.sin());
        let pull = -points[i - 1];
        points[i] += pull;
        energy += length * points[i].dot(pull);
    }
    energy
}

#[differentiable(reverse, explain)]
fn spread(x: &[f64], y: &[f64]) -> f64 {
    let mut sum = 0.0;
    for i in 0..x.len() {
        let offset = Point::new(x[i], y[i]) + Point::new(y[i], 1.0) * 0.5;
        sum += offset.dot(offset);
    }
    sum
}

#[test]
fn methods_and_operators() {
    check!(springs);
    assert_eq!(spread::grad(&[1.0; 20], &[2.0; 20]), (vec![4.0; 20], vec![7.0; 20]));
    assert!(spread::EXPLAIN.contains("reverse sweep is vectorized"), "{}", spread::EXPLAIN);
}

const SIDE: usize = 4 / 2;
const STEP: f64 = 1.0 / 8.0;

type Matrix = [[f64; SIDE]; SIDE];

#[differentiable(hessian)]
fn product(a: &Matrix, b: &Matrix) -> Matrix {
    let mut c = [[0.0; SIDE]; SIDE];
    for i in 0..SIDE {
        for j in 0..SIDE {
            c[i][j] = (0..SIDE).map(|k| a[i][k] * b[k][j]).sum();
        }
    }
    c
}

#[differentiable(hessian)]
fn powers(x: &[f64]) -> f64 {
    let a: Matrix = from_fn(|i| from_fn(|j| 0.5 * STEP * x[i * SIDE + j] + if i == j { x[4] } else { 0.0 }));
    let mut power = a;
    for step in 0..x.len() {
        power = product(&power, &a);
        power[step % SIDE][0] += x[step] * STEP;
    }
    power[0][1] * power[1][0]
}

#[differentiable(hessian)]
fn extremes(x: &[f64]) -> f64 {
    let values = [x[0] * x[1], x[2].sin(), x[3] * x[3]];
    values.iter().copied().fold(f64::NEG_INFINITY, f64::max) * values.iter().copied().fold(x[4], f64::min)
}

#[differentiable(hessian)]
fn second_of_pair(pair: &[f64]) -> f64 {
    pair[1] * pair[1]
}

#[differentiable(hessian)]
fn pairs(x: &[f64]) -> f64 {
    x.chunks(2).map(second_of_pair).product()
}

#[test]
fn small_arrays() {
    check!(powers extremes pairs);
}

#[test]
#[should_panic(expected = "out of bounds")]
fn an_inlined_callee_sees_only_its_slice() {
    #[differentiable(reverse)]
    fn short(x: &[f64]) -> f64 {
        second_of_pair(&x[..1])
    }
    let _ = short::grad(&[1.0, 2.0]);
}

const THIRD: f32 = 1.0 / 3.0;

#[differentiable(reverse)]
fn narrow(x: f32) -> f32 {
    x * (THIRD * 0.7 + 0.1)
}

#[test]
fn constants_are_rounded_as_their_type_is() {
    assert_eq!(narrow::value_and_grad(3.0), (narrow(3.0), narrow(1.0)));
}

mod imperial {
    use autodiff_core::{Differentiable, differentiable};

    pub const STEP: f64 = 0.3;

    #[derive(Differentiable)]
    pub struct Point {
        pub x: f64,
        hidden: f64,
    }

    #[differentiable(hessian)]
    impl Point {
        pub fn new(x: f64, y: f64) -> Self {
            Self { x: x * STEP, hidden: y.sin() }
        }

        pub fn dot(self, other: Self) -> f64 {
            self.x * other.hidden
        }
    }

    #[differentiable(hessian)]
    pub fn stepped(x: f64) -> f64 {
        (x * STEP).sin()
    }
}

#[differentiable(hessian)]
fn stepped(x: f64) -> f64 {
    x * x * STEP
}

#[differentiable(hessian)]
fn by_path(x: &[f64]) -> f64 {
    let theirs = imperial::Point::new(x[0], x[1]).dot(imperial::Point::new(x[2], x[3]));
    theirs * imperial::stepped(x[4]) * stepped(x[5] + imperial::STEP)
        + Point::new(x[0], STEP).dot(Point::new(x[1], x[2]))
}

#[differentiable(hessian)]
fn by_inner_import(x: &[f64]) -> f64 {
    let inner = {
        use imperial::{STEP, stepped};
        stepped(x[0]) * STEP
    };
    inner * stepped(x[1]) * STEP
}

#[differentiable(hessian)]
fn by_own_item(x: &[f64]) -> f64 {
    const SIDE: usize = 3;
    let stepped = |value: f64| value.cos();
    (0..SIDE).map(|i| stepped(x[i])).product()
}

#[differentiable(hessian)]
fn by_parameter<const SIDE: usize>(x: &[f64]) -> f64 {
    (0..SIDE).map(|i| x[i].sin()).product()
}

#[differentiable(hessian)]
fn of_five(x: &[f64]) -> f64 {
    by_parameter::<5>(x)
}

#[test]
fn a_name_means_what_its_scope_says() {
    check!(by_path by_inner_import by_own_item of_five);
}

#[cfg(test)]
const TERMS: usize = 4;
#[cfg(not(test))]
const TERMS: usize = 2;

#[cfg(not(test))]
#[differentiable(hessian)]
fn term(x: f64) -> f64 {
    x
}

#[cfg(test)]
#[differentiable(hessian)]
fn term(x: f64) -> f64 {
    x.exp()
}

#[differentiable(hessian)]
fn configured(x: &[f64]) -> f64 {
    (0..TERMS).map(|i| term(x[i]) * x[i + 1]).sum()
}

#[test]
fn only_what_is_compiled_counts() {
    check!(configured);
}

#[differentiable(hessian)]
impl Point {
    fn stretched(&mut self, by: f64) -> &mut Self {
        self.x *= by;
        self
    }
}

#[differentiable(hessian)]
#[allow(unused_assignments)]
fn overwritten(x: &[f64]) -> f64 {
    let mut last = x[0];
    (last, last) = (Point { x: x[1], y: last }.stretched(2.0).stretched(3.0).x, x[2]);
    last.sin()
}

#[test]
fn a_lent_value_that_goes_unused() {
    check!(overwritten);
}

struct Identity;

impl std::ops::Index<[usize; 2]> for Identity {
    type Output = f64;

    fn index(&self, [row, column]: [usize; 2]) -> &f64 {
        if row == column { &1.0 } else { &0.25 }
    }
}

#[differentiable(hessian)]
fn keyed(x: &[f64]) -> f64 {
    let (weights, mut sum) = (Identity, 0.0);
    for i in 0..x.len() {
        sum += weights[[i, 1]] * x[i].sin();
    }
    sum
}

#[test]
fn an_array_that_is_an_index_stays_whole() {
    check!(keyed);
}

struct Reading {
    time: f64,
    level: f64,
}

#[differentiable(reverse, explain)]
fn misfit(rate: f64, readings: &[Reading]) -> f64 {
    let mut level = 0.0;
    for reading in readings {
        level = rate * (level + reading.time) - reading.level;
    }
    level
}

#[test]
fn the_fields_of_plain_data_have_their_types() {
    let readings = [Reading { time: 1.0, level: 0.5 }, Reading { time: 2.0, level: 0.25 }];
    assert_eq!(misfit::value_and_grad(3.0, &readings), (13.25, 7.5));
    assert!(misfit::EXPLAIN.contains("loop stores 8 bytes per iteration"), "{}", misfit::EXPLAIN);
}

#[derive(Differentiable)]
struct Triple {
    values: [f64; 3],
}

#[differentiable(hessian)]
fn read_twice(x: &[f64]) -> f64 {
    let triple = Triple { values: [x[0], x[1], x[2]] };
    let _unused = triple.values.iter().map(|&value| value * value).sum::<f64>();
    (&triple.values[..]).iter().map(|&value| value.sin()).sum::<f64>()
}

#[test]
fn an_unused_read_does_not_hide_a_later_one() {
    check!(read_twice);
}
