//! Must not build: the loop has no bound, and `vjp` has no heap.

fn main() {
    no_alloc::unbounded::recurrence::vjp(&[1.0], &mut [0.0], 1.0);
}
