//! Gradients that need no tape allocate nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::hint::black_box;

use autodiff_core::differentiable;
use autodiff_tests::exported::dot;

thread_local! {
    // Per thread, because other tests run at the same time.
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes unchanged to the system allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations<R>(f: impl FnOnce() -> R) -> usize {
    let before = ALLOCATIONS.get();
    black_box(f());
    ALLOCATIONS.get() - before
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
