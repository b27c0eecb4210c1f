//! Data that a function only reads or moves costs its gradient no time or memory, and is not copied unnoticed.

mod mixed;

use std::cell::Cell;

use autodiff_core::{Differentiable, differentiable};

use crate::allocation::bytes_allocated;

#[derive(Differentiable)]
struct Grid {
    cells: Vec<f64>,
    rows: Vec<Vec<f64>>,
    #[differentiable(skip)]
    weights: Vec<f64>,
    total: f64,
}

#[derive(Differentiable)]
struct World {
    grid: Grid,
}

#[differentiable(reverse)]
impl Grid {
    fn cells(&self) -> &[f64] {
        &self.cells
    }

    fn row(&self, i: usize) -> &Vec<f64> {
        &self.rows[i]
    }

    fn after(&self, start: usize) -> &[f64] {
        assert!(start < self.cells.len());
        &self.cells[start..]
    }

    fn weights(&self) -> &[f64] {
        &self.weights
    }

    fn doubled_pair(&self) -> Vec<f64> {
        vec![2.0 * self.cells[0], 2.0 * self.cells[1]]
    }

    fn add_square(&mut self, i: usize) {
        let cell = self.cells()[i];
        self.cells[i] = 0.0;
        self.total += cell * cell;
    }
}

#[differentiable(reverse)]
impl World {
    fn grid(&self) -> &Grid {
        &self.grid
    }
}

#[differentiable(reverse)]
fn tail(x: &[f64]) -> &[f64] {
    &x[1..]
}

#[differentiable(reverse)]
fn nth(x: &[f64], i: usize) -> f64 {
    x[i]
}

#[derive(Differentiable)]
struct State {
    values: Vec<f64>,
    time: f64,
}

#[differentiable(reverse)]
fn relax(mut values: Vec<f64>, i: usize) -> Vec<f64> {
    values[i] += 0.5 * values[i - 1].sin() * values[i];
    values
}

#[differentiable(reverse)]
fn relax_if(values: Vec<f64>, i: usize) -> (Vec<f64>, f64) {
    if i % 3 == 0 {
        return (values, 1.0);
    }
    let old = values[i].cos();
    (relax(values, i), old)
}

#[differentiable(reverse)]
fn advance(state: State, i: usize) -> State {
    State { values: relax(state.values, i), time: state.time.sin() }
}

#[differentiable(reverse)]
fn ignore(_values: Vec<f64>, x: f64) -> f64 {
    x
}

#[differentiable(reverse = halve_rule)]
fn halve(values: Vec<f64>) -> f64 {
    0.5 * values.iter().sum::<f64>()
}

fn halve_rule(values: Vec<f64>, gradient: &mut Vec<f64>, seed: f64) -> f64 {
    gradient.iter_mut().for_each(|slope| *slope += 0.5 * seed);
    halve(values)
}

#[differentiable(reverse)]
fn grid_of(x: &[f64]) -> Grid {
    let weights = vec![1.5; x.len()];
    Grid { cells: x.to_vec(), rows: vec![x.to_vec(), x.iter().map(|v| v * v).collect()], weights, total: 0.0 }
}

/// Checks each gradient, and that its bytes grow only as the length does, though the body takes a step for each element.
macro_rules! linear {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiable(reverse)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            autodiff_tests::check::check_gradient(program, |x, dx, seed| program::vjp(x, dx, seed));
            let x = vec![0.5; 2000];
            let bytes = bytes_allocated(|| program::grad(&x));
            assert!(bytes < 1500 * x.len(), "{bytes} bytes for {} elements", x.len());
        }
    )*};
}

linear! {
    x;
    an_indexed_getter {
        let (grid, mut sum) = (grid_of(x), 0.0);
        for i in 0..x.len() {
            sum += grid.cells()[i] * grid.row(i % 2)[i].sin() * grid.weights()[i];
        }
        sum
    }
    a_named_part {
        let (grid, mut sum) = (grid_of(x), 0.0);
        for i in 0..x.len() {
            let (rest, row) = (grid.after(i), grid.row(1));
            sum += rest[0] * row[i] * rest[rest.len() - 1] * grid.cells[0];
        }
        sum
    }
    a_part_of_a_part {
        let (world, mut sum) = (World { grid: grid_of(x) }, 0.0);
        for i in 0..x.len() {
            sum += world.grid().cells()[i].sin() * world.grid().cells[0];
        }
        sum
    }
    a_part_of_a_slice_that_is_passed_on {
        (0..x.len() - 1).map(|i| tail(x)[i] * nth(tail(x), i) * x[i]).sum()
    }
    a_short_loop_over_a_part {
        let (grid, mut sum) = (grid_of(x), 0.0);
        for i in 0..x.len() {
            sum += grid.after(i).iter().take(3).map(|v| v * v).sum::<f64>().sqrt();
        }
        sum
    }
    a_getter_before_a_write {
        let mut grid = grid_of(x);
        for i in 0..x.len() {
            grid.add_square(i);
        }
        grid.total
    }
    a_result_that_is_no_part {
        let (mut grid, mut sum) = (grid_of(x), 0.0);
        for i in 0..x.len() {
            let pair = grid.doubled_pair();
            grid.cells[0] *= 0.9;
            sum += pair[i % 2] * pair[0];
        }
        sum
    }
    a_moved_vec_that_is_read_between_calls {
        let (mut values, mut sum) = (x.to_vec(), 0.0);
        for i in 1..values.len() {
            values = relax(values, i);
            sum += values[i].sin();
        }
        sum
    }
    a_vec_moved_in_a_tuple_and_in_branches {
        let (mut values, mut sum) = (x.to_vec(), 0.0);
        for i in 1..x.len() {
            if i != 2 {
                let both = relax_if(values, i);
                values = both.0;
                sum += both.1;
            }
        }
        sum * values[x.len() - 1]
    }
    a_vec_moved_in_a_struct {
        let mut state = State { values: x.to_vec(), time: x[0] };
        for i in 1..x.len() {
            state = advance(state, i);
            state.values = relax(state.values, i);
        }
        state.time * state.values[x.len() - 1]
    }
    a_vec_moved_through_a_fold {
        (1..x.len()).fold(x.to_vec(), |values, i| relax(values, i))[x.len() - 1]
    }
    a_vec_that_is_swapped {
        let (mut a, mut b) = (x.to_vec(), x.to_vec());
        for i in 1..x.len() {
            a = relax(a, i);
            b[i] = a[i].sin();
            std::mem::swap(&mut a, &mut b);
        }
        a[x.len() - 1] * b[x.len() - 1]
    }
    a_vec_moved_to_callees_that_do_not_take_it {
        let (a, b) = (relax(x.to_vec(), 1), relax(x.to_vec(), 2));
        let first = a[1] * b[2];
        ignore(a, first) * halve(b)
    }
}

thread_local! {
    static DROPS: Cell<usize> = const { Cell::new(0) };
    static RUNS: Cell<usize> = const { Cell::new(0) };
}

#[derive(Differentiable)]
struct Lease {
    amount: f64,
}

impl Drop for Lease {
    fn drop(&mut self) {
        DROPS.set(DROPS.get() + 1);
    }
}

#[differentiable(reverse)]
fn squared(lease: &Lease) -> f64 {
    lease.amount * lease.amount
}

#[differentiable(reverse)]
fn rent(x: f64) -> f64 {
    let leases = vec![Lease { amount: x }, Lease { amount: 3.0 * x }];
    leases.iter().map(|lease| squared(lease)).sum()
}

#[test]
fn a_value_with_drop_that_is_only_borrowed_is_dropped_once() {
    assert_eq!((rent::grad(2.0), DROPS.get()), (40.0, 2));
}

#[differentiable(hessian)]
fn counted_cube(x: f64) -> f64 {
    RUNS.set(RUNS.get() + 1);
    x * x * x
}

#[differentiable(reverse, forward)]
fn slope_of_cube(x: f64) -> f64 {
    #[checkpoint(recompute)]
    let slope = counted_cube::grad(x);
    slope
}

#[test]
fn a_nested_gradient_with_effects_repeats_them_only_when_allowed() {
    assert_eq!((slope_of_cube::jvp(2.0, 1.0), RUNS.get()), ((12.0, 12.0), 1));
    assert_eq!(slope_of_cube::grad(2.0), 12.0);
}
