//! Structs, enums, methods, operators, traits, closure parameters and custom rules.

use std::ops::{Add, Index, Mul, Neg, SubAssign};

use autodiff_core::{Differentiable, NoTangent, Parameters, check_gradient, detach, differentiable};
use autodiff_tests::exported::Spring;

#[derive(Clone, Copy, Debug, Differentiable)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiable(reverse)]
mod geometry {
    use super::{Add, Index, Mul, Neg, Point, SubAssign};

    impl Point {
        pub fn length(self) -> f64 {
            self.x.hypot(self.y)
        }

        pub fn abs(&self) -> Self {
            Self { x: self.x.abs(), y: 2.0 * self.y.abs() }
        }

        pub fn max(&self) -> f64 {
            self.x.max(self.y)
        }

        pub fn stretch(&mut self, by: f64) {
            self.x *= by * self.y;
        }

        #[differentiable(skip)]
        pub fn quadrant(&self) -> u8 {
            (self.x.to_bits() >> 63) as u8
        }
    }

    impl Add for Point {
        type Output = Self;

        fn add(self, other: Self) -> Self {
            Self { x: self.x + other.x, y: self.y + other.y }
        }
    }

    impl Mul<f64> for &Point {
        type Output = Point;

        fn mul(self, by: f64) -> Point {
            Point { x: self.x * by, y: self.y * by }
        }
    }

    impl Neg for Point {
        type Output = Self;

        fn neg(self) -> Self {
            &self * -1.0
        }
    }

    impl SubAssign for Point {
        fn sub_assign(&mut self, other: Self) {
            *self = *self + -other;
        }
    }

    impl Index<usize> for Point {
        type Output = f64;

        fn index(&self, axis: usize) -> &f64 {
            match axis {
                0 => &self.x,
                _ => &self.y,
            }
        }
    }

    pub fn cross(a: Point, b: Point) -> f64 {
        a.x * b.y - a.y * b.x
    }
}

#[derive(Differentiable)]
enum Shape {
    Disc(f64),
    Frame { outer: Point, inner: Box<Shape> },
    Empty,
}

#[differentiable(reverse, recursive)]
fn area(shape: &Shape) -> f64 {
    match shape {
        Shape::Disc(radius) => 3.0 * radius * radius,
        Shape::Frame { outer, inner } => outer.x * outer.y - area(inner),
        Shape::Empty => 0.0,
    }
}

struct Settings {
    gain: f64,
    ticks: u32,
}

#[derive(Differentiable)]
struct Filter {
    taps: Vec<f32>,
    limit: Option<f64>,
    calls: usize,
    #[differentiable(skip)]
    settings: Settings,
}

#[differentiable(reverse)]
impl Filter {
    fn response(&self, input: f64) -> f64 {
        let sum: f32 = self.taps.iter().map(|tap| tap * tap).sum();
        (self.settings.gain * f64::from(sum) * input).min(self.limit.unwrap_or(f64::INFINITY))
    }
}

#[differentiable(reverse)]
trait Penalty {
    fn at(&self, value: f64) -> f64;

    fn total(&self, values: &[f64]) -> f64 {
        values.iter().map(|value| self.at(*value)).sum()
    }
}

#[differentiable(reverse)]
impl Penalty for Point {
    fn at(&self, value: f64) -> f64 {
        self.x * (value - self.y).powi(2)
    }
}

#[differentiable(reverse)]
fn penalize(penalty: &impl Penalty, values: &[f64]) -> f64 {
    penalty.total(values).sqrt()
}

#[differentiable(reverse)]
fn iterate(step: impl Fn(f64, &[f64]) -> f64, start: f64, data: &[f64]) -> f64 {
    let mut state = start;
    for i in 0..3 {
        state = step(state, &data[i..]);
    }
    state
}

#[differentiable(reverse)]
fn iterate_twice<F: Fn(f64, &[f64]) -> f64>(step: &F, start: f64, data: &[f64]) -> f64 {
    iterate(step, iterate(step, start, data), data)
}

#[differentiable(reverse = square_all_vjp)]
fn square_all(values: &mut [f64], scale: f64) {
    values.iter_mut().for_each(|value| *value = f64::from_bits((*value * *value * scale).to_bits()));
}

fn square_all_vjp(values: &mut [f64], d_values: &mut [f64], scale: f64, d_scale: &mut f64) {
    for (value, d_value) in values.iter().zip(d_values) {
        *d_scale += *d_value * value * value;
        *d_value *= 2.0 * value * scale;
    }
    square_all(values, scale);
}

#[differentiable(reverse)]
fn scaled(value: f64, text: &str) -> Result<f64, Box<dyn std::error::Error>> {
    let factor: f64 = text.parse()?;
    Ok(factor * value * value)
}

programs! { x;
    operators_and_methods {
        let (a, mut b) = (Point { x: x[0], y: x[1] }, Point { x: x[2], y: x[3] });
        b -= &a * x[4];
        b.stretch(x[5]);
        geometry::cross(a, b) + (a + -b).abs().length() * b[1] + f64::from(detach(a.quadrant()))
    }
    a_method_with_an_integers_name { (&Point { x: x[0], y: x[1] } * x[2]).max() }
    update_syntax_and_patterns {
        let points: Vec<_> = x.chunks(2).map(|pair| Point { x: pair[0], y: pair[1] }).collect();
        let Point { x: first, y } = Point { y: x[5].exp(), ..points[1] };
        first * y + points.into_iter().map(Point::length).sum::<f64>()
    }
    enums_and_boxes {
        let outer = Point { x: x[0], y: x[1] };
        area(&Shape::Frame { outer, inner: Box::new(Shape::Disc(x[2])) }) * x[3] + area(&Shape::Empty)
    }
    traits_through_generics { penalize(&Point { x: x[0].exp(), y: x[1] }, &x[2..]) }
    struct_from_another_crate { Spring::new(x[0], x[1]).energy(x[2]) }
    closure_captures_what_later_changes {
        let (mut gain, mut table) = (x[0], vec![x[1], x[2]]);
        let first = iterate(|state, rest| (gain * state).sin() + rest[0] * table[1], x[3], x);
        gain *= first;
        table[1] *= gain;
        iterate(|state, _| state * gain + table[1], first, x)
    }
    closure_passed_on {
        let step = |state: f64, rest: &[f64]| state.cos() * rest[1];
        iterate_twice(&step, x[0], x)
    }
    rule_with_a_mutable_argument {
        let mut values = x[..4].to_vec();
        let before = values[0] * values[1];
        square_all(&mut values, x[4]);
        square_all(&mut values[1..], 0.5);
        before * crate::weigh(&values)
    }
    result_with_a_boxed_error { scaled(x[0], "1.5").unwrap() * scaled(x[1], "no").unwrap_or(x[2]) }
    slice_chosen_from_a_constant {
        const TABLE: [f64; 2] = [0.3, 1.2];
        let (mut product, mut rest) = (x[0], if x[0] > 9.0 { &x[1..] } else { &TABLE[..] });
        while let [first, tail @ ..] = rest {
            rest = tail;
            product *= first + x[1];
        }
        product * Some(x[2]).or(None::<f64>).unwrap_or(0.5)
    }
    borrow_outlives_reassignment {
        let mut row = tail(x);
        let first = &row[0];
        row = tail(row);
        first * row[0].sin()
    }
}

#[differentiable(reverse)]
fn tail(values: &[f64]) -> &[f64] {
    &values[1..]
}

#[test]
fn methods_get_siblings() {
    let (value, gradient) = Point { x: 3.0, y: 4.0 }.length_value_and_grad();
    assert_eq!((value, gradient.x, gradient.y), (5.0, 0.6, 0.8));

    let (mut point, mut d_by) = (Point { x: 2.0, y: 3.0 }, 0.0);
    let mut d_point = PointTangent { x: 1.0, y: 10.0 };
    point.stretch_vjp(&mut d_point, 5.0, &mut d_by);
    assert_eq!((point.x, d_point.x, d_point.y, d_by), (30.0, 15.0, 20.0, 6.0));
}

#[test]
fn a_function_in_a_module_gets_a_companion() {
    let (d_a, d_b) = geometry::cross::grad(Point { x: 1.0, y: 2.0 }, Point { x: 3.0, y: 4.0 });
    assert_eq!([d_a.x, d_a.y, d_b.x, d_b.y], [4.0, -3.0, -2.0, 1.0]);
}

#[test]
fn a_struct_gradient_crosses_crates() {
    let (d_spring, d_length) = Spring::new(4.0, 1.0).energy_grad(3.0);
    let mut flat = [0.0; 2];
    d_spring.copy_to_flat(&mut flat);
    assert_eq!((d_spring.stiffness, flat, d_length), (2.0, [2.0, -8.0], 8.0));
}

#[test]
fn skipped_and_integer_fields_are_constant() {
    let mut filter =
        Filter { taps: vec![1.0, 2.0], limit: Some(100.0), calls: 7, settings: Settings { gain: 3.0, ticks: 1 } };
    let (gradient, d_input) = filter.response_grad(2.0);
    assert_eq!(
        (&gradient.taps[..], gradient.limit, gradient.calls, d_input),
        (&[12.0, 24.0][..], Some(0.0), NoTangent, 15.0)
    );
    assert_eq!(
        format!("{:?}", gradient.clone()),
        "FilterTangent { taps: [12.0, 24.0], limit: Some(0.0), calls: NoTangent, settings: NoTangent }"
    );

    assert_eq!((filter.parameter_count(), filter.tangent_dot(&gradient)), (3, 60.0));
    filter.add_scaled(0.25, &gradient);
    assert_eq!((&filter.taps[..], filter.calls, filter.settings.ticks), (&[4.0, 8.0][..], 7, 1));
    filter.copy_from_flat(&[1.0, 2.0, 3.0]);
    assert_eq!((filter.taps, filter.limit), (vec![1.0, 2.0], Some(3.0)));
}

#[test]
fn the_checker_finds_the_wrong_entry() {
    let point = Point { x: 3.0, y: 4.0 };
    let mut gradient = point.length_grad();
    assert!(check_gradient(|point| point.length(), &point, &gradient, 1e-6).error < 1e-8);
    gradient.y += 0.1;
    let worst = check_gradient(|point| point.length(), &point, &gradient, 1e-6);
    assert_eq!(worst.index, 1);
    assert!((worst.error - 0.1).abs() < 1e-6, "{worst}");
}

#[test]
fn imported_variants_are_built_by_their_lone_names() {
    #[derive(Clone, Copy, Differentiable)]
    enum Ball {
        Flying { height: f64, speed: f64 },
        Rolling { speed: f64 },
    }
    use Ball::{Flying, Rolling};
    #[differentiable(reverse)]
    fn energy(height: f64, speed: f64) -> f64 {
        match if height > 0.0 { Flying { height, speed } } else { Rolling { speed: 2.0 * speed } } {
            Flying { height, speed } => 10.0 * height + speed * speed,
            Rolling { speed } => speed * speed,
        }
    }
    assert_eq!([energy::grad(1.0, 3.0), energy::grad(0.0, 3.0)], [(10.0, 6.0), (0.0, 24.0)]);
}

#[test]
fn a_types_own_name_is_known_to_be_no_sequence() {
    #[derive(Differentiable)]
    struct Arrow(f64, f64);
    #[differentiable(reverse)]
    impl Arrow {
        fn len(&self) -> f64 {
            self.0.hypot(self.1)
        }

        fn total(first: &Arrow, second: &Arrow) -> f64 {
            first.len() + second.len()
        }
    }
    let (first, second) = Arrow::total_grad(&Arrow(0.0, 2.0), &Arrow(-3.0, 0.0));
    assert_eq!([first.0, first.1, second.0, second.1], [0.0, 1.0, -1.0, 0.0]);
}

#[test]
fn an_operand_inside_a_parameter() {
    #[differentiable(reverse)]
    fn scaled(point: &Option<Point>, by: &Option<f64>) -> f64 {
        match (point, by) {
            (Some(point), Some(by)) => (point * *by).x + point.length(),
            _ => 0.0,
        }
    }
    let (by_point, by_factor) = scaled::grad(&Some(Point { x: 2.0, y: 0.0 }), &Some(3.0));
    assert_eq!((by_point.unwrap().x, by_factor), (4.0, Some(2.0)));
}

#[test]
fn an_index_impl_that_branches() {
    #[derive(Differentiable)]
    struct Ends {
        first: f64,
        last: f64,
        inner: [f64; 2],
    }
    #[differentiable(reverse)]
    impl std::ops::Index<usize> for Ends {
        type Output = f64;

        fn index(&self, i: usize) -> &f64 {
            if i == 0 {
                &self.first
            } else if i < 3 {
                let at = i - 1;
                &self.inner[at]
            } else {
                &self.last
            }
        }
    }
    #[differentiable(reverse)]
    fn links(ends: &Ends) -> f64 {
        (0..3).map(|i| ends[i] * ends[i + 1]).sum()
    }
    let gradient = links::grad(&Ends { first: 1.0, inner: [2.0, 3.0], last: 5.0 });
    assert_eq!((gradient.first, gradient.inner, gradient.last), (2.0, [4.0, 7.0], 3.0));
}

#[derive(Differentiable)]
struct Borrowing<'a, T: 'a> {
    weights: &'a [T],
    bias: Option<&'a T>,
    name: &'a str,
}

#[derive(Differentiable)]
struct Viewing<'a, T>(&'a T);

#[differentiable(reverse, forward)]
fn borrowed_fields(model: &Borrowing<'_, f64>, scale: Viewing<'_, [f64; 1]>) -> f64 {
    model.weights[0] * model.weights[1] * scale.0[0] + model.name.len() as f64
}

#[test]
fn a_generic_type_may_borrow_its_numbers() {
    let model = Borrowing { weights: &[2.0, 3.0], bias: Some(&1.0), name: "model" };
    let (gradient, of_scale) = borrowed_fields::grad(&model, Viewing(&[5.0]));
    assert_eq!((&gradient.weights[..], gradient.bias, of_scale.0), (&[15.0, 10.0][..], Some(0.0), [6.0]));
    assert_eq!(borrowed_fields::jvp(&model, &gradient, Viewing(&[5.0]), of_scale), (35.0, 361.0));
}

#[derive(Clone, Differentiable)]
enum Reading {
    Plain(f64),
    Tagged(usize, f64),
}

curved! { x;
    an_or_pattern_lends_a_part_of_a_constant {
        let (mut first, mut second) = (Reading::Plain(2.0), Reading::Tagged(1, 3.0));
        let (Reading::Plain(ref mut value) | Reading::Tagged(_, ref mut value)) = first;
        *value = *value * x[0];
        match &mut second {
            Reading::Plain(value) | Reading::Tagged(_, value) => *value = *value * x[1],
        }
        match (first, second) {
            (Reading::Plain(a), Reading::Tagged(1, b)) => a * b,
            _ => 0.0,
        }
    }
}
