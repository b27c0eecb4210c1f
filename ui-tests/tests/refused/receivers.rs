//! Rust copies the receiver out of a pointer, and then an argument changes it.

use std::cell::RefCell;

use autodiff_core::differentiable;

#[derive(Clone, Copy)]
struct Tally(u32);

impl Tally {
    fn next(&mut self, _: bool) -> u32 {
        self.0 += 1;
        self.0
    }

    fn is_at(self, count: u32) -> bool {
        self.0 == count
    }
}

#[differentiable(reverse)]
fn behind_a_guard(x: f64) -> f64 {
    let cell = RefCell::new(Tally(0));
    let mut tally = cell.borrow_mut();
    if tally.is_at(tally.next(x > 0.0)) { x } else { x * x }
}

#[differentiable(reverse)]
fn behind_a_borrow_that_plain_code_made(x: f64) -> f64 {
    let mut own = Tally(0);
    let tally = std::convert::identity(&mut own);
    if tally.is_at(tally.next(x > 0.0)) { x } else { x * x }
}

fn main() {}
