//! What gradients take from the heap.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use autodiff_core::{Workspace, detach, differentiable};
use autodiff_tests::exported::dot;

thread_local! {
    // Per thread, because other tests run at the same time.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
    static STEPS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes unchanged to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub(crate) fn allocations<R>(f: impl FnOnce() -> R) -> usize {
    let before = ALLOCATIONS.get();
    black_box(f());
    ALLOCATIONS.get() - before
}

pub(crate) fn bytes_allocated<R>(f: impl FnOnce() -> R) -> usize {
    let before = BYTES.get();
    black_box(f());
    BYTES.get() - before
}

#[differentiable(reverse)]
fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2).map(|w| 100.0 * (w[1] - w[0] * w[0]).powi(2) + (1.0 - w[0]).powi(2)).sum()
}

#[differentiable(reverse)]
fn squared_dot(x: &[f64], y: &[f64]) -> f64 {
    dot(x, y).powi(2)
}

#[test]
fn a_sum_over_a_slice_allocates_nothing() {
    let (x, mut dx) = ([0.5; 1001], [0.0; 1001]);
    assert_eq!(allocations(|| rosenbrock::vjp(&x, &mut dx, 1.0)), 0);
    assert_eq!(dx[500], -1.0);
}

#[test]
fn a_call_allocates_nothing() {
    let (x, mut dx, mut dy) = ([0.5; 1001], [0.0; 1001], [0.0; 1001]);
    assert_eq!(allocations(|| squared_dot::vjp(&x, &mut dx, &x, &mut dy, 1.0)), 0);
    assert_eq!(dx[0], 250.25);
}

#[test]
fn grad_allocates_only_its_result() {
    assert_eq!(allocations(|| rosenbrock::grad(&[0.5; 1001])), 1);
}

#[differentiable(reverse)]
fn root(target: f64) -> f64 {
    let mut x = target;
    #[max_iters(2000)]
    while (x * x - target).abs() > 1e-9 {
        x -= 0.01 * (x * x - target) / x;
    }
    x
}

#[test]
fn a_bounded_loop_allocates_nothing() {
    assert_eq!(allocations(|| root::grad(4.0)), 0);
    assert!((root::grad(4.0) - 0.25).abs() < 1e-6);
}

#[differentiable(reverse)]
fn relax(u: &mut [f64], rate: f64) {
    for i in 1..u.len() {
        u[i] += rate * (u[i - 1] - u[i]).sin();
    }
}

#[differentiable(reverse)]
fn relaxed(u: &mut [f64], rate: f64, steps: usize) -> f64 {
    let mut step = 0;
    while step < steps {
        relax(u, rate);
        step += 1;
    }
    u.iter().map(|u| u * u).sum()
}

#[test]
fn a_warmed_up_workspace_allocates_nothing() {
    let mut workspace = Workspace::new();
    let mut run = || {
        let (mut u, mut d_u, mut d_rate) = (std::array::from_fn::<_, 50, _>(|i| i as f64), [0.0; 50], 0.0);
        (relaxed::vjp_in(&mut workspace, &mut u, &mut d_u, 0.1, &mut d_rate, 300, 1.0).unwrap(), d_rate, u)
    };
    let (first, mut second) = (run(), None);
    assert_eq!(allocations(|| second = Some(run())), 0);
    assert_eq!(second, Some(first));
}

#[test]
fn a_callee_with_a_tape_does_not_allocate_at_each_call() {
    let count = |steps| allocations(|| relaxed::vjp(&mut [0.5; 20], &mut [0.0; 20], 0.1, &mut 0.0, steps, 1.0));
    let (short, long) = (count(1000), count(10_000));
    assert!(long - short <= 7, "{short} allocations for 1,000 calls, and {long} for 10,000");
}

#[differentiable(reverse)]
fn pendulum(mut angle: f64, mut speed: f64, steps: usize) -> f64 {
    #[checkpoint(snapshots = 32)]
    for _ in 0..steps {
        detach(STEPS.set(STEPS.get() + 1));
        speed -= 1e-5 * angle.sin();
        angle += 1e-5 * speed;
    }
    angle
}

#[differentiable(reverse)]
fn stored_pendulum(mut angle: f64, mut speed: f64, steps: usize) -> f64 {
    for _ in 0..steps {
        speed -= 1e-5 * angle.sin();
        angle += 1e-5 * speed;
    }
    angle
}

/// Griewank's least number of steps run without storing, to reverse `steps` of them from `snapshots` states.
fn binomial_optimum(steps: u64, snapshots: u64) -> u64 {
    let choose = |n: u64, k: u64| (1..=k).fold(1, |product, i| product * (n - k + i) / i);
    let repeats = (0..).find(|repeats| choose(snapshots + repeats, *repeats) >= steps).unwrap();
    repeats * steps - choose(snapshots + repeats, repeats - 1)
}

#[test]
fn a_million_steps_fit_in_four_kilobytes_with_the_fewest_repeats() {
    const MILLION: usize = 1_000_000;
    let (mut bytes, mut d_angle, mut d_speed) = ([0; 4000], 0.0, 0.0);
    let mut workspace = Workspace::over(&mut bytes);
    let run = || pendulum::vjp_in(&mut workspace, 1.0, &mut d_angle, 0.0, &mut d_speed, MILLION, 1.0).unwrap();
    assert_eq!(allocations(run), 0);
    // Each step is also run once to be reversed, and the last one once more for the function's value.
    assert_eq!(STEPS.get() as u64, binomial_optimum(MILLION as u64, 32) + MILLION as u64 + 1);
    assert_eq!((d_angle, d_speed), stored_pendulum::grad(1.0, 0.0, MILLION));
}

#[differentiable(reverse)]
fn pendulum_until(mut angle: f64, mut speed: f64, steps: usize) -> f64 {
    let mut done = 0;
    #[checkpoint(snapshots = 8)]
    while done < steps {
        detach(STEPS.set(STEPS.get() + 1));
        speed -= 1e-5 * angle.sin();
        angle += 1e-5 * speed;
        done += 1;
    }
    angle
}

#[test]
fn an_unknown_number_of_steps_repeats_little_more_than_a_known_one() {
    for steps in [10, 100, 1000, 20_000] {
        let mut gradient = (0.0, 0.0);
        STEPS.set(0);
        assert_eq!(allocations(|| gradient = pendulum_until::grad(1.0, 0.0, steps)), 0);
        assert_eq!(gradient, stored_pendulum::grad(1.0, 0.0, steps));
        let (run, optimum) = (STEPS.get() as u64, binomial_optimum(steps as u64, 8) + steps as u64);
        assert!(run <= optimum + optimum / 4, "{run} evaluations for {steps} steps, where {optimum} would do");
    }
}
