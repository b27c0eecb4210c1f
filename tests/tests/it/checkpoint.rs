//! Policies and attributes change what is stored, and never the gradient.

use std::cell::Cell;

use autodiff_core::{Differentiable, Workspace, WorkspaceFull, detach, differentiable};
use autodiff_tests::check::{assert_close, panic_message, sample};

use crate::weigh;

#[derive(Differentiable)]
struct Body {
    position: [f64; 2],
    history: Vec<f64>,
    bounces: u32,
}

#[differentiable(reverse)]
fn stir(v: &mut [f64], rate: f64) {
    for i in 1..v.len() {
        v[i] = (v[i] + rate * v[i - 1]).sin();
    }
}

#[differentiable(reverse)]
fn iterated(mut x: f64, times: usize) -> f64 {
    for _ in 0..times {
        x = (x + 0.3).sin();
    }
    x
}

programs! {
    x;
    snapshots_of_scalars_with_an_output {
        let (mut a, mut b, mut sum) = (x[0], x[1], 0.0);
        #[checkpoint(snapshots = 2)]
        for i in 3..20 {
            (a, b) = (b.sin() * x[i % 6], a + 0.1 * i as f64);
            sum += a * b;
        }
        sum + a
    }
    snapshots_of_a_vec_that_earlier_and_later_code_reads {
        let mut v = x.to_vec();
        let before = weigh(&v);
        #[checkpoint(snapshots = 3)]
        for _ in 0..9 {
            stir(&mut v, x[0]);
        }
        let middle = weigh(&v);
        v[2] *= v[3];
        before * middle * weigh(&v)
    }
    snapshots_of_a_struct_whose_vec_grows {
        let mut body = Body { position: [x[0], x[1]], history: Vec::new(), bounces: 0 };
        #[checkpoint(snapshots = 2)]
        while body.history.len() < 11 {
            body.position = [body.position[1].cos(), body.position[0] * x[2]];
            body.history.push(body.position[0]);
            if body.position[1] < 0.0 {
                body.bounces += 1;
            }
        }
        weigh(&body.history) * f64::from(body.bounces + 1)
    }
    snapshots_with_one_slot_and_an_early_exit {
        let mut a = x[0];
        #[checkpoint(snapshots = 1)]
        for i in 0..50 {
            a = (a * x[1]).cos();
            if i == 6 {
                break;
            }
            a += x[2];
        }
        a
    }
    snapshots_inside_snapshots_with_inputs_that_change_later {
        let (mut a, mut rate, mut table) = (x[0], x[1], [1.0, 2.0, 3.0]);
        #[checkpoint(snapshots = 2)]
        for round in 0..5 {
            #[checkpoint(snapshots = 2)]
            for i in 0..round {
                a = (a * rate + table[i % 3]).sin();
            }
            rate += 0.1 * a;
            table[round % 3] += 1.0;
        }
        a * rate
    }
    snapshots_of_a_random_generator {
        let (mut a, mut seed) = (x[0], std::num::Wrapping(7_u32));
        #[checkpoint(snapshots = 3)]
        for _ in 0..12 {
            seed = seed * std::num::Wrapping(1_664_525) + std::num::Wrapping(1);
            a = (a + f64::from(seed.0 >> 29)).sin() * x[1];
        }
        a
    }
    a_recomputed_loop_with_inner_tapes {
        let mut v = x.to_vec();
        #[checkpoint(recompute)]
        for step in 0..4 {
            let mut carry = x[step];
            for value in &mut v {
                carry = (carry * *value).cos();
                *value += carry;
            }
        }
        weigh(&v)
    }
    recomputed_calls {
        #[checkpoint(recompute)]
        let a = iterated(x[0], 5);
        let mut sum = a;
        for i in 0..3 {
            #[checkpoint(recompute)]
            let b = iterated(a * x[i], i) * weigh(&x[i..]);
            sum *= b;
        }
        sum
    }
    independent_iterations_with_inner_recurrences {
        let mut scale = x[5];
        let mut outputs = Vec::new();
        for point in x {
            let mut horner = 0.0;
            for coefficient in x {
                horner = (horner * point + coefficient * scale).sin();
            }
            outputs.push(if horner > 0.0 { horner.exp() } else { horner * scale });
        }
        scale *= scale;
        weigh(&outputs) * scale
    }
    counters_that_go_up_and_down {
        let (mut up, mut down, mut a) = (0, 11_i32, x[0]);
        let stride = x.len() / 3;
        while down > 0 {
            a = (a * x[up % 6] * f64::from(down) / 8.0).sin();
            up += stride;
            if up > 7 {
                break;
            }
            down -= 2;
            a += x[(up + 1) % 6];
        }
        a
    }
}

#[test]
fn snapshots_leave_a_mut_argument_as_the_function_does() {
    #[differentiable(reverse)]
    fn stirred(v: &mut [f64], rate: f64) {
        #[checkpoint(snapshots = 2)]
        for _ in 0..7 {
            stir(v, rate);
        }
    }
    #[differentiable(reverse)]
    fn stored(v: &mut [f64], rate: f64) {
        (0..7).for_each(|_| stir(v, rate));
    }
    let [ours, reference] = [stirred::vjp, stored::vjp].map(|vjp| {
        let (mut v, mut d_v, mut d_rate) = (sample(5, 0), sample(5, 1), 0.0);
        vjp(&mut v, &mut d_v, 0.7, &mut d_rate);
        [v, d_v, vec![d_rate]].concat()
    });
    assert_close(&ours, &reference, 1e-13, "values and gradients");
}

#[test]
fn effects_run_once_when_only_the_function_asks_to_recompute() {
    #[differentiable(reverse, checkpoint = recompute, wrt(x))]
    fn counted(mut x: f64, calls: &Cell<usize>) -> f64 {
        for _ in 0..3 {
            detach(calls.set(calls.get() + 1));
            for _ in 0..2 {
                x *= x;
            }
        }
        x
    }
    let calls = Cell::new(0);
    assert_eq!((counted::grad(1.0, &calls), calls.get()), (64.0, 3));
}

#[test]
fn one_iteration_too_many_panics_and_names_the_loop() {
    const LOOP_LINE: u32 = line!() + 4;
    #[differentiable(reverse)]
    fn halved(mut x: f64) -> f64 {
        #[max_iters(3)]
        while x > 1.0 {
            x = x.sqrt() - 0.5;
        }
        x
    }
    assert!(halved::grad(30.0) > 0.0);
    assert_eq!(
        panic_message(|| halved::grad(1e3)),
        format!("the loop at line {LOOP_LINE} ran past its `#[max_iters(3)]`")
    );
}

#[test]
fn a_large_bound_does_not_overflow_the_stack() {
    #[differentiable(reverse)]
    fn long<const N: usize>(mut x: f64) -> f64 {
        #[max_iters(10_000_000)]
        for _ in 0..2 {
            for _ in 0..N {
                x *= x;
            }
        }
        x
    }
    assert_eq!(long::grad::<500_000>(0.0), 0.0);
    assert_eq!(long::grad::<2>(1.0), 16.0);
}

#[test]
fn a_workspace_of_any_size_gives_the_gradient_or_an_error() {
    #[differentiable(reverse)]
    fn inner(v: &mut Vec<f64>) {
        #[checkpoint(snapshots = 2)]
        for _ in 0..4 {
            let rate = v[0];
            stir(v, rate);
            v.push(rate);
        }
    }
    #[differentiable(reverse)]
    fn outer(x: &[f64]) -> f64 {
        let mut v = x.to_vec();
        for _ in 0..2 {
            inner(&mut v);
            v.pop();
        }
        weigh(&v)
    }
    let (x, mut growable) = (sample(3, 0), Workspace::new());
    outer::vjp_in(&mut growable, &x, &mut [0.0; 3], 1.0).unwrap();
    let run = |size| {
        let (mut bytes, mut dx) = (vec![0; size + 1], vec![0.0; 3]);
        outer::vjp_in(&mut Workspace::over(&mut bytes[1..]), &x, &mut dx, 1.0).map(|value| (value, dx))
    };
    let enough = growable.high_water() + 15;
    assert!(matches!(run(0), Err(WorkspaceFull { .. })));
    assert_eq!(run(enough), Ok(outer::value_and_grad(&x)));
    assert!((0..enough).filter_map(|size| run(size).ok()).all(|result| result == outer::value_and_grad(&x)));
}

/// Checks a function's `EXPLAIN` against the growth of its storage from 100 iterations to 200, and gives that growth.
macro_rules! bytes_per_iteration {
    ($float:ty, ($($option:tt)*), |$x:ident, $n:ident| $body:block) => {{
        #[differentiable(reverse, explain, $($option)*)]
        fn program($x: $float, $n: usize) -> $float $body
        let held = |n| {
            let mut workspace = Workspace::new();
            program::vjp_in(&mut workspace, 0.5, &mut 0.0, n, 1.0).unwrap();
            workspace.high_water()
        };
        let bytes = (held(200) - held(100)) / 100;
        let claim = if bytes == 0 { "loop stores nothing".to_owned() } else { format!("loop stores {bytes} bytes per") };
        assert!(program::EXPLAIN.contains(&claim), "{claim}:\n{}", program::EXPLAIN);
        (bytes, program::EXPLAIN)
    }};
}

macro_rules! oscillator {
    ($float:ty $(, $($option:tt)*)?) => {
        bytes_per_iteration!($float, ($($($option)*)?), |x, n| {
            let (mut a, mut b) = (x, x);
            for _ in 0..n {
                let mixed = a * b;
                let wave = (mixed + a).exp();
                (a, b) = (wave * (a - b), mixed * mixed);
            }
            a + b
        })
        .0
    };
}

#[test]
fn explain_gives_the_bytes_that_a_workspace_holds_under_each_policy() {
    assert_eq!(oscillator!(f64, checkpoint = store), 40);
    assert_eq!(oscillator!(f64), 24);
    assert_eq!(oscillator!(f64, checkpoint = recompute), 16);
    assert_eq!(oscillator!(f64, ops_per_byte = 10), 16);
    assert_eq!(oscillator!(f32), 12);
}

#[test]
fn an_attribute_on_a_let_overrides_the_policy() {
    let (bytes, text) = bytes_per_iteration!(f64, (), |x, n| {
        let mut sum = 0.0;
        for i in 0..n {
            #[checkpoint(store)]
            let wave = (x * i as f64).exp();
            sum += wave * x;
        }
        sum
    });
    assert_eq!(bytes, 16);
    assert!(text.contains("`wave` (8 bytes)"), "{text}");
}

#[test]
fn a_while_loop_stores_neither_its_counter_nor_its_test() {
    let (bytes, text) = bytes_per_iteration!(f64, (), |x, n| {
        let (mut a, mut i) = (x, 0);
        while i < n {
            a = a * a + x * i as f64;
            i += 1;
        }
        a
    });
    assert_eq!(bytes, 8);
    assert!(text.contains("inverted: `i`"), "{text}");
}

#[test]
fn independent_iterations_keep_storage_for_one_of_them() {
    let (bytes, text) = bytes_per_iteration!(f64, (), |x, n| {
        let mut sum = 0.0;
        for i in 0..n {
            let mut a = i as f64;
            for _ in 0..10 {
                a = (a * x).sin();
            }
            sum += a;
        }
        sum * sum
    });
    assert_eq!(bytes, 0);
    assert!(text.contains("runs each iteration again"), "{text}");
}

#[test]
fn a_branch_is_counted_with_its_tag_and_padding() {
    let (bytes, _) = bytes_per_iteration!(f64, (), |x, n| {
        let mut a = x;
        for _ in 0..n {
            if a > 0.2 {
                a = (a * 3.0).sin();
            } else {
                a += 1.0;
            }
        }
        a
    });
    assert_eq!(bytes, 24);
}

#[test]
fn a_recurrence_stores_the_product_of_its_partials() {
    let (bytes, text) = bytes_per_iteration!(f64, (), |x, n| {
        let mut a = x;
        for _ in 0..n {
            a = (a.exp().sin() * a.cos()).tanh();
        }
        a
    });
    assert_eq!(bytes, 8);
    assert!(!text.contains("recomputed"), "{text}");
}

#[test]
fn a_constant_recurrence_is_run_again_in_its_own_order() {
    let (bytes, _) = bytes_per_iteration!(f64, (), |x, n| {
        let (mut sum, mut power) = (0.0, 1.0);
        for _ in 0..n {
            sum += (x * power).sin();
            power *= 0.9;
        }
        sum * sum
    });
    assert_eq!(bytes, 0);
}

programs! {
    x;
    folded_partials_with_several_inputs {
        let (mut a, mut b) = (x[0], x[1]);
        for _ in 0..5 {
            let inner = (a - b).sin() / (2.0 + a.cos());
            (a, b) = (-(inner * inner.exp()).atan() - b, a.max(b).cos() * x[2]);
        }
        a * b
    }
    a_constant_recurrence_beside_a_sum {
        let mut total = 0.0;
        for t in [0.3, -0.7] {
            let (mut value, mut power) = (1.0, 1.0);
            for coefficient in x {
                value -= coefficient * power;
                power *= t;
            }
            total += value * value * power;
        }
        total
    }
    fused_sums_with_arithmetic_between_and_after {
        let mut sum = x[0] * x[1];
        for v in x {
            sum -= v.exp();
        }
        let half = sum / x.len() as f64;
        let (mut squares, mut count) = (0.0, 0.0_f64);
        for w in x.windows(2) {
            sum += w[0] * w[1];
            squares += (w[0] - w[1]).powi(2);
            count += 1.0;
        }
        sum += weigh(x);
        3.0 * (half - sum) + squares + count.floor()
    }
    a_sum_that_a_slope_needs_is_not_fused {
        let sum: f64 = x.iter().map(|v| v * v).sum();
        sum * x[0] + x.iter().map(|v| v.sin()).sum::<f64>()
    }
    two_closures_that_capture_one_variable {
        #[differentiable(reverse)]
        fn both<const N: usize>(f: impl Fn(f64) -> f64, g: impl Fn(f64) -> f64, y: &f64) -> f64 {
            f(*y) * g(*y) * N as f64
        }
        let k = x[0].sin();
        both::<3>(|v| v * k * x[1], |v| v + k + x[2], &x[3])
    }
}

#[test]
fn a_fused_sum_gives_its_value_and_its_panics() {
    #[differentiable(reverse, explain)]
    fn mean_square<T: num_traits::Float>(x: &[T], divisor: usize, n: usize) -> T {
        let mut sum = T::zero();
        for i in 0..n {
            let _unused = i / divisor;
            sum = sum + x[i] * x[i];
        }
        sum / (T::one() + T::one())
    }
    assert!(mean_square::EXPLAIN.contains("both sweeps in one pass"), "{}", mean_square::EXPLAIN);
    assert_eq!(mean_square::value_and_grad(&[3.0_f32; 40], 1, 40), (180.0, vec![3.0; 40]));
    assert_eq!(mean_square::vjp_in(&mut Workspace::over(&mut []), &[3.0], &mut [0.0], 1, 1, 0.0), Ok(4.5));
    assert!(panic_message(|| mean_square::grad(&[3.0; 40], 1, 41)).contains("out of bounds"));
    assert!(panic_message(|| mean_square::grad(&[3.0; 40], 0, 40)).contains("divide by zero"));
}

#[test]
fn recursion_keeps_its_values_in_the_workspace() {
    #[differentiable(reverse)]
    fn power(x: f64, n: u32) -> f64 {
        let parts = vec![x; 1];
        if n == 0 { 1.0 } else { parts[0] * power(x, n - 1) }
    }
    let run = |size| {
        let mut slope = 0.0;
        power::vjp_in(&mut Workspace::over(&mut vec![0; size]), 2.0, &mut slope, 5, 1.0).map(|value| (value, slope))
    };
    assert_eq!(run(4000), Ok((32.0, 80.0)));
    assert!(run(100).is_err());
}

#[test]
fn snapshots_of_an_iterator_over_half_of_a_constant() {
    #[differentiable(reverse)]
    fn f(mut x: f64) -> f64 {
        let table = [5.0, 7.0, 2.0, 3.0];
        let mut factors = table.split_at(2).1.iter().copied().peekable();
        #[checkpoint(snapshots = 1)]
        while let Some(factor) = factors.next() {
            x *= x * factor;
        }
        x
    }
    assert_eq!(f::value_and_grad(1.0), (12.0, 48.0));
}

#[test]
fn snapshots_of_an_iterator_over_a_local_table() {
    #[differentiable(reverse)]
    fn f(mut x: f64) -> f64 {
        let (table, repeats) = (vec![2.0, 3.0], [1, 1]);
        let mut factors = table.iter().zip(repeats.iter());
        #[checkpoint(snapshots = 1)]
        for _ in 0..2 {
            let (factor, repeat) = factors.next().unwrap();
            x *= x * factor * f64::from(*repeat);
        }
        x
    }
    assert_eq!(f::value_and_grad(1.0), (12.0, 48.0));
}

programs! { x;
    snapshots_over_what_a_pattern_took_from_a_local_table {
        let (table, mut state): ([f64; 3], f64) = ([0.3, 1.2, 0.8], x[0]);
        let mut left = &table[..];
        while let [first, rest @ ..] = left {
            left = rest;
            #[checkpoint(snapshots = 1)]
            for v in x {
                state = (state * v + *first).sin();
            }
        }
        state
    }
}
