//! Attributes on code that was written without them: on single methods, beside unmarked impls, and with any bounds.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use autodiff_core::{Differentiable, differentiable};
use num_traits::{Num, Signed};

#[derive(Clone, Copy, Differentiable)]
struct Point<T> {
    x: T,
    y: T,
}

impl<T> Point<T>
where
    T: num_traits::Float,
{
    #[differentiable(hessian)]
    fn new(x: T, y: T) -> Point<T> {
        Point { x, y }
    }

    // A brace in a comment or a string does not count: }
    fn bits(&self) -> String {
        format!("}} {:?}", self.x.integer_decode())
    }

    #[cfg_attr(test, differentiable(hessian))]
    pub fn length(&self) -> T {
        self.x.hypot(self.y)
    }
}

impl Add for Point<f64> {
    type Output = Point<f64>;

    #[differentiable(hessian)]
    fn add(self, other: Self) -> Self::Output {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Mul<f64> for Point<f64> {
    type Output = Self;

    #[differentiable(hessian)]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

#[differentiable(hessian)]
trait Kernel {
    fn name(&self) -> String;

    fn weight(&self, distance: f64) -> f64;
}

#[derive(Differentiable)]
struct Gaussian(f64);

impl Kernel for Gaussian {
    fn name(&self) -> String {
        format!("Gaussian({})", self.0)
    }

    #[differentiable(hessian)]
    fn weight(&self, distance: f64) -> f64 {
        (-distance * distance * self.0).exp()
    }
}

struct Table(std::collections::HashMap<u64, f64>);

impl Kernel for Table {
    fn name(&self) -> String {
        "a table".to_owned()
    }

    fn weight(&self, distance: f64) -> f64 {
        self.0[&distance.to_bits()]
    }
}

#[differentiable(hessian)]
fn total_weight(kernel: &impl Kernel, distances: &[f64]) -> f64 {
    distances.iter().map(|distance| kernel.weight(*distance)).sum()
}

#[differentiable(hessian)]
fn blend<P: Copy + Add<Output = P> + Mul<f64, Output = P>>(from: P, to: P, share: f64) -> P {
    from * (1.0 - share) + to * share
}

#[differentiable(hessian)]
fn square<T: Mul<Output = T> + Copy>(value: T) -> T {
    value * value
}

#[differentiable(hessian)]
fn mean_square<T: Num + Copy>(values: &[T]) -> T {
    let (mut sum, mut count) = (T::zero(), T::zero());
    for &value in values {
        (sum, count) = (sum + square(value), count + T::one());
    }
    sum / count
}

#[differentiable(hessian)]
fn opposed<T: Signed + Copy>(a: T, b: T) -> T {
    -a * b
}

#[differentiable(hessian)]
fn alternating<T>(first: T, rest: &[T]) -> T
where
    T: Copy + AddAssign + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>,
{
    let mut sum = first;
    for &term in rest {
        sum += -(sum * term - first);
    }
    sum
}

#[differentiable(hessian)]
fn generic_float<T: num_traits::Float>(value: T) -> T {
    square(value.sin())
}

curved! { x;
    single_methods_of_a_generic_impl { Point::new(x[0], x[1] * x[2]).length() }
    single_methods_of_operators { (Point::new(x[0], x[1]) * x[2] + Point::new(x[3], 1.0)).length() }
    a_single_method_of_a_marked_trait { total_weight(&Gaussian(x[0]), &x[1..]) * Gaussian(x[1]).weight(x[2]) }
    operator_bounds_take_floats { blend(x[0], x[1].sin(), x[2]) * generic_float(x[3]) }
    operator_bounds_take_structs { blend(Point::new(x[0], x[1]), Point::new(x[2], x[3]), x[4]).length() }
    operator_bounds_take_integers { x[0].powi(square(2)) * f64::from(mean_square(&[1_u8, 3])) }
    the_bounds_of_num_traits { opposed(mean_square(x), x[0]) }
    assigning_and_unary_bounds { alternating(x[0], &x[1..]) }
}

#[test]
fn what_is_not_marked_is_as_it_was() {
    let table = Table([(1.5_f64.to_bits(), 4.0)].into());
    assert_eq!(
        (total_weight(&table, &[1.5, 1.5]), table.name(), Gaussian(2.0).name()),
        (8.0, "a table".into(), "Gaussian(2)".into())
    );
    assert!(Point::new(1.0, 2.0).bits().starts_with('}'));
}

#[test]
fn a_single_method_has_public_siblings() {
    let gradient = Point::new(3.0, 4.0).length_grad();
    assert_eq!((gradient.x, gradient.y), (0.6, 0.8));
}

#[differentiable(reverse)]
fn logarithm(values: &[f64], scale: f64) -> Result<f64, String> {
    let first = *values.first().ok_or("no values")?;
    if first <= 0.0 { Err(format!("{} values", values.len())) } else { Ok(scale * first.ln()) }
}

#[differentiable(reverse)]
fn root(value: f32) -> Option<f32> {
    (value >= 0.0).then(|| value.sqrt())
}

#[test]
fn a_gradient_is_wrapped_as_the_result_is() {
    assert_eq!(logarithm::value_and_grad(&[1.0, 7.0], 3.0), Ok((0.0, (vec![3.0, 0.0], 0.0))));
    assert_eq!(logarithm::grad(&[-1.0], 3.0), Err("1 values".to_owned()));
    assert_eq!(logarithm::grad(&[], 3.0), Err("no values".to_owned()));
    assert_eq!((root::grad(4.0), root::value_and_grad(-4.0)), (Some(0.25), None));
}

/// Traits that have no attribute, or that one type implements twice.
mod traits {
    use super::*;

    pub trait Curve {
        type Parameter;
        const SEGMENTS: usize;

        fn named(name: &str) -> Self;
        fn at(&self, t: Self::Parameter) -> f64;
        fn shift(&mut self, by: f64);
        fn area(&self) -> f64;
    }

    #[derive(Differentiable)]
    struct Parabola<T>(T, T);

    #[differentiable(hessian)]
    impl Curve for Parabola<f64> {
        type Parameter = f64;
        const SEGMENTS: usize = 3;

        fn named(name: &str) -> Self {
            Self(name.len() as f64, 0.0)
        }

        fn at(&self, t: Self::Parameter) -> f64 {
            self.0 * (t - self.1).powi(2)
        }

        fn shift(&mut self, by: f64) {
            self.1 += by * self.0;
        }

        fn area(&self) -> f64 {
            (0..Self::SEGMENTS).map(|i| self.at(i as f64)).sum()
        }
    }

    trait Measure<Output> {
        fn measure(&self, scale: f64) -> Output;
    }

    impl Measure<(f64, f64)> for Parabola<f64> {
        #[differentiable(hessian)]
        fn measure(&self, scale: f64) -> (f64, f64) {
            (self.0 * scale, self.1 / scale)
        }
    }

    impl Measure<String> for Parabola<f64> {
        fn measure(&self, scale: f64) -> String {
            format!("{}", self.0 * scale)
        }
    }

    #[differentiable(hessian)]
    impl num_traits::Inv for Parabola<f64> {
        type Output = f64;

        fn inv(self) -> Self::Output {
            (self.0 * self.1 + 9.0).recip()
        }
    }

    #[differentiable(hessian)]
    trait Gap<To, Output = f64> {
        fn gap(&self, to: &To) -> Output;
    }

    #[differentiable(hessian)]
    impl Gap<f64> for Parabola<f64> {
        fn gap(&self, to: &f64) -> f64 {
            (self.1 - to).powi(2)
        }
    }

    #[differentiable(hessian)]
    impl Gap<Self> for Parabola<f64> {
        fn gap(&self, to: &Self) -> f64 {
            self.gap(&to.1) * to.0
        }
    }

    #[differentiable(hessian)]
    impl Gap<Self, [f64; 2]> for Gaussian {
        fn gap(&self, to: &Self) -> [f64; 2] {
            [self.0 - to.0, self.0 * to.0]
        }
    }

    #[differentiable(hessian)]
    impl Gap<Self> for Gaussian {
        fn gap(&self, to: &Self) -> f64 {
            (self.0 - to.0).sin()
        }
    }

    curved! { x;
        an_unmarked_trait {
            let mut curve = Parabola(x[0], x[1]);
            curve.shift(x[2]);
            curve.area() * Parabola::named("unit").at(x[3])
        }
        one_of_two_impls_of_an_unmarked_trait {
            let (width, height): (f64, f64) = Parabola(x[0], x[1]).measure(x[2] + 4.0);
            let text: String = Parabola(1.0, 2.0).measure(3.0);
            width.sin() * height * text.len() as f64
        }
        another_crates_trait {
            use num_traits::Inv;
            Parabola(x[0], x[1]).inv()
        }
        impls_told_apart_by_an_argument { Parabola(x[0], x[1]).gap(&Parabola(x[2], x[3])) * Parabola(1.0, x[4]).gap(&x[5]) }
        impls_told_apart_by_the_result {
            let (a, b) = (Gaussian(x[0]), Gaussian(x[1]));
            let both: [f64; 2] = a.gap(&b);
            let one: f64 = b.gap(&a);
            both[0] * both[1] * one
        }
    }
}

/// As in a crate whose derivatives are behind a feature.
mod behind_a_feature {
    #[cfg_attr(test, derive(autodiff_core::Differentiable))]
    struct Tank {
        level: f64,
        #[cfg_attr(test, differentiable(skip))]
        gravity: f64,
    }

    #[cfg_attr(test, autodiff_core::differentiable(reverse))]
    impl Tank {
        #[cfg_attr(test, differentiable(wrt(self)))]
        fn outflow(&self, area: f64) -> f64 {
            area * (2.0 * self.gravity * self.level).sqrt()
        }

        #[cfg_attr(test, differentiable(skip))]
        #[cfg_attr(not(test), differentiable(no_such_option))]
        fn stored(&self) -> f64 {
            f64::from_bits(self.level.to_bits())
        }
    }

    #[test]
    fn inner_options_are_read() {
        let tank = Tank { level: 2.0, gravity: 4.0 };
        assert_eq!((tank.outflow_grad(3.0).level, tank.stored()), (3.0, 2.0));
    }
}

/// Types with no derive, and functions that call one another, with nothing said about either.
mod unprepared {
    use std::collections::HashSet;
    use std::time::Duration;

    use super::*;

    #[derive(Clone, Copy)]
    enum Damping {
        Linear,
        Quadratic,
    }

    impl Damping {
        fn exponent(&self) -> f64 {
            if let Self::Linear = self { 1.0 } else { 2.0 }
        }
    }

    #[derive(Clone)]
    struct Jitter(u32);

    impl Jitter {
        fn draw(&mut self) -> f64 {
            self.0 = (self.0 * 7 + 3) % 11;
            f64::from(self.0) / 11.0
        }
    }

    #[derive(Differentiable)]
    struct Walker {
        step: f64,
        kind: Damping,
        #[differentiable(skip)]
        jitter: Jitter,
    }

    #[differentiable(hessian)]
    impl Walker {
        fn advance(&mut self) -> f64 {
            self.step *= 1.0 + self.jitter.draw();
            self.step.sin() * self.kind.exponent()
        }
    }

    struct Summary {
        rate: f64,
    }

    #[derive(Differentiable)]
    struct Damper {
        rate: f64,
        kind: Damping,
        history: Vec<Option<Damping>>,
        period: Duration,
        tags: std::collections::BTreeSet<String>,
    }

    #[differentiable(hessian)]
    impl Damper {
        fn force(&self, speed: f64) -> f64 {
            match self.kind {
                Damping::Linear => self.rate * speed,
                Damping::Quadratic => self.rate * speed * speed.abs(),
            }
        }

        fn summary(&self) -> Summary {
            Summary { rate: self.rate + (self.history.len() + self.tags.len()) as f64 * self.period.as_secs_f64() }
        }

        fn push(&self, speed: f64, steps: u32) -> f64 {
            if steps == 0 { speed } else { self.pull(self.force(speed).sin(), steps - 1) }
        }

        fn pull(&self, speed: f64, steps: u32) -> f64 {
            Self::push(self, speed + self.rate, steps)
        }
    }

    #[differentiable(hessian)]
    fn damper(rate: f64, is_linear: bool) -> Damper {
        let kind = if is_linear { Damping::Linear } else { Damping::Quadratic };
        Damper { rate, kind, history: vec![None], period: Duration::ZERO, tags: Default::default() }
    }

    #[differentiable(hessian)]
    fn weighted(v: f64, seen: &HashSet<u32>) -> f64 {
        v * v * seen.len() as f64
    }

    #[differentiable(hessian)]
    fn rising(v: f64, n: u32) -> f64 {
        if n == 0 { v } else { falling(v.sin() + 1.0, n - 1) * v }
    }

    #[differentiable(hessian)]
    fn falling(v: f64, n: u32) -> f64 {
        turning(v * 0.5, n)
    }

    #[differentiable(hessian)]
    fn turning(v: f64, n: u32) -> f64 {
        if n == 0 { -v } else { rising(v * v, n - 1) }
    }

    curved! { x;
        fields_with_no_floats { damper(x[0], true).force(x[1]) * damper(x[2], false).force(x[3]) * damper(2.0, true).summary().rate }
        a_standard_type_with_no_floats { weighted(x[0], &HashSet::from([1, 2])) }
        methods_of_constant_fields {
            let mut walker = Walker { step: x[0], kind: Damping::Quadratic, jitter: Jitter(1) };
            (0..3).map(|i| walker.advance() * x[i] * walker.jitter.draw()).sum()
        }
        mutual_recursion { rising(x[0], 5) * falling(x[1], 4) }
        mutual_recursion_of_methods { damper(x[0], false).push(x[1], 3) }
    }
}

/// A stepper that keeps its state only for a caller that wants it.
mod optional_state {
    use super::*;

    #[differentiable(hessian)]
    fn start(v: f64, is_kept: bool) -> Option<[f64; 2]> {
        is_kept.then(|| [v.sin(), v * v])
    }

    #[differentiable(hessian)]
    fn step(v: f64, state: Option<&mut [f64; 2]>, is_kept: bool) -> f64 {
        assert!(state.is_some() == is_kept, "the state must match");
        let Some(state) = state else { return v.exp() };
        state[0] *= v;
        state[0] + state[1] * v
    }

    curved! { x;
        a_temporary_as_the_state { step(x[0], start(x[1], true).as_mut(), true) * step(x[2], start(x[3], false).as_mut(), false) }
    }
}

#[differentiable(hessian)]
fn relaxed(sweep: impl Fn(&[f64], &mut [f64]), state: &[f64]) -> f64 {
    let mut next = vec![0.5; state.len()];
    sweep(state, &mut next);
    next.iter().map(|v| v * v).sum()
}

curved! { x;
    snapshots_in_a_closure_that_fills_a_slice {
        relaxed(|old, new| {
            #[checkpoint(snapshots = 2)]
            for i in 1..old.len() {
                new[i] = (old[i] * new[i - 1]).sin() * x[0];
            }
        }, x)
    }
}

curved! { x;
    a_write_through_a_reference_that_reaches_nothing {
        let mut weights = [x[0]; 3].map(|_| 0.5f64);
        let spring = Point { x: x[1], y: weights[0] };
        let middle = &mut weights[x.len() / 4];
        *middle *= 0.5;
        spring.x.sin() * spring.y
    }
}

mod named_as_its_crate {
    use autodiff_tests::{autodiff_tests, trace::seen};

    curved! {x;
        is_imported_beside_other_items { autodiff_tests(x[0] * x[1]) * seen(0.0).floor().min(1.0) }
        is_called_by_its_path { autodiff_tests::autodiff_tests(x[0]) * x[1] }
    }
}

mod named_as_another_crates_module {
    use autodiff_tests::exported::*;

    curved! {x;
        is_called_through_it { swell::swell(x[0]) * x[1] }
    }
}

mod beside_a_blanket_impl {
    use autodiff_core::{Differentiable, differentiable};

    #[differentiable(hessian)]
    trait Cubed {
        fn cubed(&self, by: f64) -> f64;
    }

    #[differentiable(hessian)]
    impl<T: num_traits::Float + Into<f64>> Cubed for T {
        fn cubed(&self, by: f64) -> f64 {
            (*self * *self * *self).into() * by
        }
    }

    #[derive(Differentiable)]
    struct Side(f64);

    #[differentiable(hessian)]
    impl Side {
        fn cubed(&self, by: f64) -> f64 {
            self.0 * by * by
        }
    }

    struct Count(u8);

    impl Count {
        fn cubed(&self, by: f64) -> f64 {
            f64::from(self.0.pow(3)) * by
        }
    }

    curved! {x;
        each_type_has_its_own_method {
            let (length, side): (f64, _) = (x[0], Side(x[1]));
            length.cubed(x[1]) * side.cubed(x[2]) * Count(2).cubed(0.5)
        }
    }
}
