//! What is run a second time, and what must not be.

use std::cell::Cell;
use std::ops::{Add, Mul};

use autodiff_core::{Differentiable, Workspace, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Pair(f64, f64);

#[differentiable(reverse)]
impl Mul<f64> for Pair {
    type Output = Self;

    fn mul(self, by: f64) -> Self {
        Self(self.0 * by, self.1 * by)
    }
}

#[differentiable(reverse)]
impl Add for Pair {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[differentiable(reverse)]
impl Pair {
    fn at(&self, x: f64) -> f64 {
        self.0 * x + self.1
    }

    fn exp_at(&self, x: f64) -> f64 {
        self.at(x).exp()
    }

    fn larger(&self) -> &f64 {
        if self.0 > self.1 { &self.0 } else { &self.1 }
    }
}

thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });

#[differentiable(reverse)]
fn counted_square(x: f64) -> f64 {
    CALLS.set(CALLS.get() + 1);
    x * x
}

#[test]
fn an_unused_nan_is_kept_out_by_the_second_try() {
    #[differentiable(reverse)]
    fn f(x: f64, y: f64) -> f64 {
        (Pair(x, y.sqrt()) * x).0
    }
    assert_eq!(f::value_and_grad(3.0, -1.0), (9.0, (6.0, 0.0)));
    assert_eq!(f::grad(3.0, -1.0), (6.0, 0.0));
    assert_eq!(f::grad(3.0, 4.0), (6.0, 0.0));
}

#[test]
fn a_callees_plain_code_rules_out_a_second_try() {
    #[differentiable(reverse)]
    fn middle(x: f64) -> f64 {
        counted_square(x)
    }
    #[differentiable(reverse)]
    fn f(x: f64, y: f64) -> f64 {
        (Pair(x, y.sqrt()) * middle(x)).0
    }
    assert_eq!((f::grad(2.0, -1.0), CALLS.get()), ((12.0, 0.0), 1));
}

#[test]
fn an_argument_that_cannot_be_copied_gets_one_try() {
    struct Token(f64);
    #[differentiable(reverse, wrt(x, y))]
    fn f(x: Vec<f64>, y: f64, token: Token) -> f64 {
        (Pair(x[0], y.sqrt()) * token.0).0
    }
    assert_eq!(f::grad(vec![2.0], -1.0, Token(5.0)), (vec![5.0], 0.0));
}

#[test]
fn a_rule_inside_an_operator_cannot_swallow_the_first_trys_nan() {
    fn doubled_vjp(x: f64, d_x: &mut f64, seed: f64) -> f64 {
        if seed.abs() > 0.0 {
            *d_x += 2.0 * seed;
        }
        2.0 * x
    }
    #[differentiable(reverse = doubled_vjp)]
    fn doubled(x: f64) -> f64 {
        2.0 * x
    }
    #[derive(Clone, Copy, Differentiable)]
    struct Doubler(f64);
    #[differentiable(reverse)]
    impl Mul<f64> for Doubler {
        type Output = f64;

        fn mul(self, by: f64) -> f64 {
            doubled(self.0 * by)
        }
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        (Pair(3.0, f64::INFINITY) * (Doubler(x) * 5.0)).0
    }
    assert_eq!(f::grad(1.0), 30.0);
}

#[test]
fn a_sum_over_pure_calls_stores_nothing() {
    #[differentiable(reverse, wrt(line))]
    fn loss(line: &Pair, samples: &[(f64, f64)]) -> f64 {
        samples.iter().map(|&(x, y)| (line.exp_at(x) - y).powi(2)).sum()
    }
    let (line, mut workspace) = (Pair(1.0, -2.0), Workspace::new());
    let mut gradient = line.zero_tangent();
    assert_eq!(loss::vjp_in(&mut workspace, &line, &mut gradient, &[(2.0, 4.0); 100], 1.0), Ok(900.0));
    assert_eq!((gradient.0, gradient.1, workspace.high_water()), (-1200.0, -600.0, 0));
}

#[test]
fn a_loop_tapes_a_callee_with_plain_code() {
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| counted_square(*v).powi(2)).sum()
    }
    assert_eq!((f::grad(&[1.0, 2.0, 3.0]), CALLS.get()), (vec![4.0, 32.0, 108.0], 3));
}

#[test]
fn a_loop_tapes_a_callee_that_has_a_tape() {
    #[differentiable(reverse)]
    fn fourth_power(mut x: f64) -> f64 {
        for _ in 0..2 {
            x *= x;
        }
        x
    }
    #[differentiable(reverse)]
    fn f(x: &[f64]) -> f64 {
        x.iter().map(|v| fourth_power(*v) * v).sum()
    }
    assert_eq!(f::grad(&[1.0, 2.0]), [5.0, 80.0]);
}

#[test]
fn a_call_that_is_made_again_may_return_a_reference() {
    #[differentiable(reverse)]
    fn f(pairs: &[Pair]) -> f64 {
        pairs.iter().map(|pair| (pair.larger() * 2.0) * pair.0).sum()
    }
    let gradient = f::grad(&[Pair(3.0, 1.0), Pair(2.0, 5.0)]);
    assert_eq!([gradient[0].0, gradient[0].1, gradient[1].0, gradient[1].1], [12.0, 0.0, 10.0, 4.0]);
}

#[test]
fn a_recurrence_through_operators_stores_only_its_state() {
    #[differentiable(reverse)]
    fn f(mut state: Pair, rate: f64, steps: usize) -> f64 {
        for _ in 0..steps {
            state = state + state * rate * 0.5;
        }
        state.at(1.0)
    }
    let (state, mut workspace, mut d_rate) = (Pair(1.0, 2.0), Workspace::new(), 0.0);
    let value = f::vjp_in(&mut workspace, state, &mut state.zero_tangent(), 2.0, &mut d_rate, 4, 1.0);
    assert_eq!((value, d_rate, workspace.high_water()), (Ok(48.0), 48.0, 4 * size_of::<Pair>()));
}

#[test]
fn operators_on_a_type_that_is_not_copy_are_recomputed_from_copies() {
    #[derive(Differentiable)]
    struct Column(Vec<f64>);
    #[differentiable(reverse)]
    impl Mul<f64> for Column {
        type Output = Self;

        fn mul(self, by: f64) -> Self {
            Self(self.0.iter().map(|v| v * by).collect())
        }
    }
    #[differentiable(reverse)]
    fn f(rate: f64) -> f64 {
        let mut column = Column(vec![1.0, 2.0]);
        for _ in 0..2 {
            column = column * rate * rate * 2.0;
        }
        column.0[1]
    }
    assert_eq!(f::value_and_grad(2.0), (128.0, 256.0));
}

#[test]
fn a_function_calls_itself_in_a_loop() {
    #[differentiable(reverse)]
    fn tree(x: &[f64], depth: usize) -> f64 {
        if depth == 0 { 1.0 } else { x.iter().map(|v| v * tree(x, depth - 1)).sum() }
    }
    assert_eq!(tree::value_and_grad(&[1.0, 2.0], 3), (27.0, vec![27.0, 27.0]));
}
