//! Checks each program against finite differences, with tapes in arrays and in a workspace.

use autodiff_core::{Differentiable, Workspace, check_gradient};
use no_alloc::bounded::*;
use no_alloc::models::*;
use no_alloc::unbounded::*;

const X: Input = [0.7, -0.4, 0.9, 0.3];

#[track_caller]
fn assert_gradient<T: Differentiable>(function: impl Fn(&T) -> f32, input: &T, gradient: &T::Tangent) {
    let worst = check_gradient(|input| function(input).into(), input, gradient, 1e-3);
    assert!(worst.error < 2e-3, "{worst}");
}

macro_rules! check {
    ($($f:ident $(($argument:expr))?),* $(,)?) => {
        mod matches_finite_differences {
            use super::*;
            $(
                #[test]
                fn $f() {
                    let (mut own, mut lent) = ([0.0; 4], [0.0; 4]);
                    super::$f::vjp(&X, &mut own, $($argument,)? 1.0);
                    super::$f::vjp_in(&mut Workspace::over(&mut [0; 4096]), &X, &mut lent, $($argument,)? 1.0).unwrap();
                    assert_gradient(|x| super::$f(x, $($argument)?), &X, &own);
                    assert_eq!(own, lent);
                }
            )*
        }
    };
}

check! {
    literal, constant, narrow_constant, constant_by_path, constant_arithmetic, constant_from_floats,
    const_generic_arithmetic, local_constant, signed_range,
    const_generic, generic_float, array_length, array_by_value, adaptors, windows_and_chunks, part_of_an_array, strided,
    triangular, early_exit, newton, limited(6), limited_slice, snapshots(100), online_snapshots, slice_sum, recomputed,
    stored, filter_energy, in_place, shuffled, matrix_power, with_closure,
}

#[test]
fn a_network_in_derived_structs() {
    let hidden = Layer { weights: [X, X.map(f32::cos), X.map(|v| -v * v)], biases: [0.1, -0.2, 0.3] };
    let network = Network { hidden, output: Layer { weights: [[0.5, -0.6, 0.7]], biases: [0.1] } };
    let batch = [(X, 1.0), (X.map(f32::sin), -1.0)];
    assert_gradient(|network| network.loss(&batch), &network, &network.loss_grad(&batch));
    assert_gradient(|network| network.fed_back(X), &network, &network.fed_back_grad(X).0);
    let inputs = batch.map(|(input, _)| input);
    assert_gradient(|network| network.activity(&inputs), &network, &network.activity_grad(&inputs));
}

/// Checks the gradient of `values · X` after an update in place, and that `vjp` leaves the updated values.
#[track_caller]
fn assert_update(update: impl Fn(&mut Input), vjp: impl FnOnce(&mut Input, &mut Input)) {
    let updated = |x: &Input| {
        let mut values = *x;
        update(&mut values);
        values
    };
    let (mut values, mut adjoints) = (X, X);
    vjp(&mut values, &mut adjoints);
    assert_eq!(values, updated(&X));
    assert_gradient(|x| updated(x).iter().zip(X).map(|(value, weight)| value * weight).sum(), &X, &adjoints);
}

#[test]
fn a_mutable_array() {
    assert_update(|cells| diffuse(cells, 0.3), |cells, adjoints| diffuse::vjp(cells, adjoints, 0.3, &mut 0.0));
}

#[test]
fn a_mutable_slice_in_a_workspace() {
    assert_update(
        |values| running_product(values),
        |values, adjoints| running_product::vjp_in(&mut Workspace::over(&mut [0; 256]), values, adjoints).unwrap(),
    );
}

#[test]
fn a_workspace_is_enough_or_says_that_it_is_not() {
    let run = |workspace: &mut Workspace<'_>| {
        let mut gradient = [0.0; 4];
        recurrence::vjp_in(workspace, &X, &mut gradient, 1.0).map(|_| gradient)
    };
    let mut bytes = [0; 256];
    let mut workspace = Workspace::over(&mut bytes);
    let gradient = run(&mut workspace).unwrap();
    assert_gradient(|x: &Input| recurrence(x), &X, &gradient);
    let held = workspace.high_water();
    assert_eq!(run(&mut Workspace::over(&mut bytes[1..][..held + 15])), Ok(gradient));
    assert!(run(&mut Workspace::over(&mut bytes[..held / 2])).is_err());
}

#[test]
fn a_workspace_serves_what_no_array_can() {
    struct Three;
    impl Schedule for Three {
        const STEPS: usize = 3;
    }
    let (mut bytes, mut slopes) = ([0; 1024], [0.0; 3]);
    let workspace = &mut Workspace::over(&mut bytes);
    as_long_as::vjp_in(workspace, 0.7, &mut slopes[0], &Queue(3), 1.0).unwrap();
    scheduled::vjp_in::<Three>(workspace, 0.7, &mut slopes[1], 1.0).unwrap();
    nested::vjp_in(workspace, 0.7, &mut slopes[2], 3, 1.0).unwrap();
    for slope in slopes {
        assert_gradient(|x| nested(*x, 3), &0.7, &slope);
    }
}

#[test]
fn forward_mode_and_second_order() {
    let along = |x: &Input| second_order::jvp(x, &X).1;
    let dot: f32 = second_order::grad(&X).iter().zip(X).map(|(slope, step)| slope * step).sum();
    assert!((along(&X) - dot).abs() < 1e-5);
    assert_gradient(along, &X, &second_order::hvp(&X, &X));
}

#[test]
#[should_panic = "ran past its `#[max_iters(STEPS)]`"]
fn one_iteration_too_many_names_the_loop() {
    let _ = limited::grad(&X, 7);
}
