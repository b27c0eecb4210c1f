use autodiff_core::differentiable;

use std::cell::Cell;
use std::collections::HashMap;

#[differentiable(reverse, wrt(x))]
fn through_a_cell(x: f64, cell: &Cell<f64>) -> f64 {
    cell.set(x);
    cell.get()
}

#[differentiable(reverse)]
fn through_a_map(x: f64) -> f64 {
    let mut map = HashMap::new();
    map.insert(0, x);
    map[&0]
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
