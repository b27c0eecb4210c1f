//! Every rule for a foreign type, against finite differences of the real operation.

/// Makes a test of each body, a function of the slice `$x` of six numbers, in all three modes.
macro_rules! programs {
    ($x:ident; $($name:ident { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[autodiff_core::differentiable(hessian)]
            fn program($x: &[f64]) -> f64 { $($body)* }
            autodiff_tests::check::check_all_modes(program, program::grad, program::jvp, program::hvp);
        }
    )*};
}

mod against;
mod arrays;
mod complex;
mod glam_types;
mod matrices;
mod motions;
