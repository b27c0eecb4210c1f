//! One binary, so that the suite links once.

// The programs under test spell one computation in many ways on purpose.
#![allow(clippy::style, clippy::complexity, clippy::perf, clippy::suspicious)]

/// Makes a test of each body: a function of the slice `$x` of six numbers, checked against finite differences.
macro_rules! programs {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(reverse)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            autodiff_tests::check::check_gradient(program, |x, dx, seed| program::vjp(x, dx, seed));
        }
    )*};
}

/// Makes a test of each body, in every mode.
macro_rules! curved {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(hessian)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            autodiff_tests::check::check_all_modes(program, program::grad, program::jvp, program::hvp);
        }
    )*};
}

/// Makes a test of each body, a function of the slice `$x`, by handing it and its derivatives to `$check`.
macro_rules! traced {
    ($x:ident, $check:expr; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(reverse, forward)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            $check(program, program::value_and_grad, program::jvp);
        }
    )*};
}

/// Weights each element by its position, so that a wrong order changes the gradient.
#[autodiff_core::differentiable(reverse)]
fn weigh(v: &[f64]) -> f64 {
    v.iter().enumerate().map(|(i, v)| (i + 1) as f64 * v.sin()).sum()
}

mod algorithms;
mod aliasing;
mod allocation;
mod borrowing;
mod bounds;
mod calls;
mod checkpoint;
mod closures;
mod collections;
mod constants;
mod containers;
mod control_flow;
mod conversions;
mod crate_macros;
mod decisions;
mod failures;
mod faithful;
mod fields;
mod flattening;
mod floats;
mod forward;
mod functions;
mod implicit;
mod indexing;
mod iterators;
mod itertools;
mod jacobians;
mod kernels;
mod layers;
mod lending;
mod lints;
mod listed;
mod lists;
mod local_macros;
mod marking;
mod mutation;
mod namesakes;
mod nesting;
mod number_traits;
mod objects;
mod optional_outputs;
mod optionals;
mod options;
mod passing;
mod promises;
mod reductions;
mod repetition;
mod second_order;
mod sizes;
mod slices;
mod solvers;
mod special;
mod spelling;
mod standard;
mod types;
mod underived;
mod unused;
mod wrappers;
mod zeros;
