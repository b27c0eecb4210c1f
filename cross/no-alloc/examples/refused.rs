//! Must not build: each call stores an unbounded amount, and `vjp` has no heap.

use no_alloc::unbounded::{nested, recurrence, running_product};

fn main() {
    recurrence::vjp(&[1.0], &mut [0.0], 1.0);
    running_product::vjp(&mut [1.0], &mut [0.0]);
    nested::vjp(1.0, &mut 0.0, 2, 1.0);
}
