//! Shows that a gradient's time and memory grow with the work, and not with the size of the arrays that are updated.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use autodiff_bench::{fastest, samples};
use autodiff_core::differentiable;

#[differentiable(reverse)]
fn stencil_steps(x: &[f64]) -> f64 {
    let mut u = x.to_vec();
    for _ in 0..10 {
        for i in 1..u.len() - 1 {
            u[i] += 0.1 * u[i] * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
    }
    u.iter().map(|v| v * v).sum()
}

#[differentiable(reverse)]
fn scatter_add(x: &[f64]) -> f64 {
    let mut bins = vec![1.0; x.len()];
    for i in 0..x.len() {
        bins[i * 7 % x.len()] += 0.1 * x[i] * bins[i / 2];
    }
    bins.iter().map(|v| v * v).sum()
}

#[differentiable(reverse)]
fn relax(state: &mut [f64], at: usize, rate: f64) {
    state[at] += rate * state[at] * state[at - 1];
}

#[differentiable(reverse)]
fn mut_callee(x: &[f64]) -> f64 {
    let mut state = x.to_vec();
    for (i, rate) in x.iter().enumerate().skip(1) {
        relax(&mut state, i, 0.1 * rate);
    }
    state.iter().map(|v| v * v).sum()
}

#[differentiable(reverse)]
fn recurrence(x: &[f64]) -> f64 {
    x.iter().fold(0.0, |state: f64, v| (0.5 * state + v).tanh())
}

#[differentiable(reverse)]
fn nested_loops(x: &[f64]) -> f64 {
    x.windows(10).map(|window| window.iter().fold(1.0, |state, v| 0.5 * state * v + v)).sum()
}

#[differentiable(reverse)]
fn growing_vec(x: &[f64]) -> f64 {
    let mut history = vec![1.0f64];
    while history.len() < x.len() {
        let at = history.len();
        history.push(x[at] + 0.5 * history[at - 1] * history[at / 2].cos());
    }
    history.iter().sum()
}

#[differentiable(reverse)]
fn recursion(x: &[f64]) -> f64 {
    if x.len() == 1 {
        return x[0];
    }
    let (left, right) = x.split_at(x.len() / 2);
    recursion(left).hypot(recursion(right))
}

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// What `grad` sets aside on the stack, and fills before it turns to the heap.
const STACK_PART: usize = 16 << 10;

/// The job gets a new thread, so that no storage is left over from an earlier call.
fn peak_bytes(job: impl FnOnce() + Send) -> f64 {
    let measure = || {
        let before = LIVE.load(Relaxed);
        PEAK.store(before, Relaxed);
        job();
        (STACK_PART + PEAK.load(Relaxed) - before) as f64
    };
    thread::scope(|scope| scope.spawn(measure).join().expect("the gradient does not panic"))
}

fn main() {
    println!("| Function | n = 1000, µs | n = 10000, µs | Time ratio | n = 1000, kB | n = 10000, kB | Memory ratio |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let (small, large) = (samples(1000, 1), samples(10_000, 1));
    let row = |name: &str, gradient: fn(&[f64]) -> Vec<f64>| {
        let run = |x: &[f64]| drop(black_box(gradient(black_box(x))));
        let [short, long] = fastest([&mut || run(&small), &mut || run(&large)]).map(|time| time / 1e3);
        let [less, more] = [&small, &large].map(|x| peak_bytes(|| run(x)) / 1e3);
        println!(
            "| {name} | {short:.1} | {long:.1} | {:.1} | {less:.0} | {more:.0} | {:.1} |",
            long / short,
            more / less
        );
    };
    row("Ten in-place stencil steps", stencil_steps::grad);
    row("Scatter-add", scatter_add::grad);
    row("`&mut` callee in a loop", mut_callee::grad);
    row("Recurrence", recurrence::grad);
    row("Nested loops", nested_loops::grad);
    row("`while` loop that grows a `Vec`", growing_vec::grad);
    row("Recursion", recursion::grad);
}
