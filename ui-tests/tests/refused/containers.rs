use autodiff_core::differentiable;

use std::cell::Cell;
use std::collections::HashMap;

#[differentiable(reverse, wrt(x))]
fn through_a_cell(x: f64, cell: &Cell<f64>) -> f64 {
    cell.set(x);
    cell.get()
}

#[differentiable(reverse)]
fn held_entry(x: f64) -> f64 {
    let mut map = HashMap::from([(1, x)]);
    let entry = map.entry(0);
    *entry.or_insert(x)
}

struct Meters(f64);

#[differentiable(reverse, wrt(length))]
fn not_differentiable(length: &Meters) -> f64 {
    length.0
}

#[differentiable(reverse, wrt(x))]
fn through_a_copy_and_a_cell(x: f64, cell: &Cell<f64>) -> f64 {
    let copy = vec![x];
    cell.set(copy[0]);
    cell.get()
}

fn main() {}
