//! Jacobians in each shape and each mode.

use std::cell::Cell;

use autodiff_core::{Differentiable, Jacobian, NoTangent, detach, differentiable};
use autodiff_tests::check::panic_message;

#[derive(Differentiable, Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
    id: u8,
}

#[derive(Differentiable)]
enum Reading {
    Level(f64),
    Missing,
}

/// The same tests, with each set of modes.
macro_rules! in_modes {
    ($($name:ident: $($mode:ident),+;)*) => {$(
        mod $name {
            use super::*;

            #[differentiable($($mode),+)]
            mod subject {
                use super::{Point, Reading};

                pub fn polar(at: [f64; 2], scale: f32) -> [f64; 3] {
                    [at[0] * at[1], at[0] * f64::from(scale), 1.0]
                }

                pub fn products(x: &[f64], count: usize) -> Vec<f64> {
                    (0..count).map(|i| x[i] * x[i + 1]).collect()
                }

                pub fn turned(point: &Point) -> (Point, Option<f64>, Reading) {
                    let reading = if point.x > 0.0 { Reading::Level(point.y * 5.0) } else { Reading::Missing };
                    (Point { x: -point.y, y: point.x * point.x, id: 1 }, Some(point.x), reading)
                }

                pub fn step(state: &mut [f64; 2], rate: f64, log: &mut Vec<u8>) -> f64 {
                    log.push(1);
                    *state = [state[0] + rate * state[1], state[1] * log.len() as f64];
                    state[0] * state[0]
                }

                pub fn wide<const N: usize>(x: &[f64; N], out: &mut [f64; N]) {
                    for i in 0..N {
                        out[i] = x[i] * x[(i + 1) % N];
                    }
                }
            }

            #[test]
            fn an_array_has_one_gradient_for_each_element() {
                let (value, jacobian) = subject::polar::value_and_jacobian([2.0, 3.0], 5.0);
                assert_eq!(value, [6.0, 10.0, 1.0]);
                assert_eq!(format!("{jacobian:?}"), "[([3.0, 2.0], 0.0), ([5.0, 0.0], 2.0), ([0.0, 0.0], 0.0)]");
            }

            #[test]
            fn a_vec_has_them_too() {
                let x = [2.0, 3.0, 4.0];
                assert_eq!(subject::products::jacobian(&x, 2), [[3.0, 2.0, 0.0], [0.0, 4.0, 3.0]]);
                assert_eq!(subject::products::jacobian(&x, 1), [[3.0, 2.0, 0.0]]);
                assert!(subject::products::jacobian(&[], 0).is_empty());
            }

            #[test]
            fn derived_types_keep_their_fields_and_variants() {
                let (point, payload, reading) = subject::turned::jacobian(&Point { x: 3.0, y: 1.0, id: 0 });
                assert_eq!((point.x.x, point.x.y, point.y.x, point.y.y, point.id), (0.0, -1.0, 6.0, 0.0, NoTangent));
                assert_eq!(payload.map(|row| row.x), Some(1.0));
                assert!(matches!(reading, Jacobian::<Reading, PointTangent>::Level(PointTangent { y: 5.0, .. })));
            }

            #[test]
            fn mutable_arguments_end_as_one_call_leaves_them() {
                let (mut state, mut log) = ([1.0, 2.0], vec![0]);
                assert_eq!(subject::step::jacobian(&mut state, 0.5, &mut log), ([4.0, 2.0], 8.0));
                assert_eq!((state, log), ([2.0, 4.0], vec![0, 1]));
            }

            #[test]
            fn buffers_get_the_result_and_then_the_final_values() {
                let (mut by_state, mut by_rate) = ([9.0; 6], [9.0; 3]);
                let value = subject::step::jacobian_into(&mut [1.0, 2.0], &mut by_state, 0.5, &mut by_rate, &mut vec![0]);
                assert_eq!((value, by_state, by_rate), (4.0, [4.0, 2.0, 1.0, 0.5, 0.0, 2.0], [8.0, 2.0, 0.0]));
            }

            #[test]
            fn filling_a_buffer_allocates_nothing() {
                let (x, mut out, mut rows) = (std::array::from_fn(|i| i as f64), [0.0; 20], [[9.0; 20]; 20]);
                let fill = || subject::wide::jacobian_into(&x, rows.as_flattened_mut(), &mut out, &mut []);
                assert_eq!(crate::allocation::allocations(fill), 0);
                let entry = |i, j| if j == i { x[(i + 1) % 20] } else if j == (i + 1) % 20 { x[i] } else { 0.0 };
                assert_eq!(rows, std::array::from_fn(|i| std::array::from_fn(|j| entry(i, j))));
                assert_eq!(out[3], 12.0);
            }

            #[test]
            fn a_buffer_of_the_wrong_length_panics() {
                let message = panic_message(|| subject::polar::jacobian_into([2.0, 3.0], &mut [0.0; 5], 5.0, &mut []));
                assert_eq!(message, "the buffer for `at` has length 5, but its Jacobian has 3 rows of 2");
            }
        }
    )*};
}

in_modes! {
    forward: forward;
    reverse: reverse;
    both: forward, reverse;
}

#[differentiable(forward, reverse, wrt(x))]
fn counted(x: &[f64], rows: usize, runs: &Cell<usize>) -> Vec<f64> {
    detach(runs.set(runs.get() + 1));
    (0..rows).map(|i| x[i % x.len()].exp()).collect()
}

#[test]
fn with_both_modes_the_shape_chooses() {
    let passes = |rows, columns| {
        let runs = Cell::new(0);
        assert_eq!(counted::jacobian(&vec![0.0; columns], rows, &runs)[1][1], 1.0);
        runs.get() - 1
    };
    assert_eq!((passes(2, 30), passes(30, 2)), (2, 2));
}

struct Unique;

/// This compiles, though its Jacobian would not.
#[differentiable(hessian, wrt(x))]
fn consumes(x: f64, _token: Unique, _sink: &mut dyn std::io::Write) -> f64 {
    x * x
}

#[test]
fn an_argument_that_cannot_be_copied_rules_out_only_the_matrices() {
    assert_eq!(consumes::jvp(3.0, 1.0, Unique, &mut std::io::sink()), (9.0, 6.0));
}
