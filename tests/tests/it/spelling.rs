//! Names as other people choose them: against the conventions, or the same as a module's.

#![allow(nonstandard_style)]

use autodiff_core::{Differentiable, differentiable};

#[differentiable(hessian)]
fn Gibbs(T: f64, p: f64) -> f64 {
    T * (p * p + 1.0).ln()
}

#[derive(Clone, Copy, Differentiable)]
struct span(f64, f64);

#[differentiable(hessian)]
impl span {
    fn Width(of: span) -> f64 {
        of.1 * of.1 - of.0
    }
}

#[derive(Differentiable)]
enum Mixture {
    dry,
    wet(f64),
}

struct settings {
    gain: f64,
}

#[differentiable(hessian)]
fn humid(T: f64, mixture: Mixture, with: settings) -> f64 {
    match mixture {
        Mixture::dry => T * with.gain,
        Mixture::wet(share) => T * share.sin(),
    }
}

#[differentiable(hessian)]
fn on_diagonal(f: impl Fn(f64, f64) -> f64, x: f64) -> f64 {
    f(x, x)
}

mod smooth_ramp {
    #[autodiff_core::differentiable(hessian)]
    pub fn smooth_ramp<T: num_traits::Float>(x: T, depth: u32) -> T {
        if depth == 0 { x.exp().ln_1p() } else { smooth_ramp(x * x, depth - 1) }
    }

    #[test]
    fn has_its_derivatives_in_its_module() {
        assert_eq!(smooth_ramp::grad(0.0, 0), 0.5);
    }
}

use smooth_ramp::smooth_ramp;

mod kernels {
    mod bell_curve {
        #[autodiff_core::differentiable(hessian)]
        pub fn bell_curve(x: f64, width: f64) -> f64 {
            (-x * x / (1.0 + width * width)).exp()
        }
    }

    pub use bell_curve::*;
}

struct Watch {
    last: f64,
}

#[derive(Differentiable)]
struct Decay {
    level: f64,
}

#[differentiable(hessian)]
impl Decay {
    fn is_spent(&mut self, by: f64) -> bool {
        self.level *= by * by / (1.0 + by * by);
        self.level.abs() < 1e-3
    }
}

impl Watch {
    fn is_calm(&mut self, now: f64) -> bool {
        core::mem::replace(&mut self.last, now) < now
    }
}

curved! {x;
    functions_in_upper_case {
        let Gibbs = Gibbs(x[0], x[1]);
        Gibbs * span::Width(span(x[2], x[3])) + on_diagonal(self::Gibbs, x[4])
    }
    variants_and_types_in_lower_case {
        humid(x[0], Mixture::dry, settings { gain: 2.0 }) * humid(x[1], Mixture::wet(x[2]), settings { gain: 3.0 })
    }
    functions_named_as_their_modules {
        let each: f64 = x.iter().map(|&v| kernels::bell_curve(v, x[0])).sum();
        each * smooth_ramp(x[1], 1) + smooth_ramp::<f64>(x[2], 0) + on_diagonal(kernels::bell_curve, x[3])
    }
    questions_that_change_their_receivers {
        let (mut decay, mut watch) = (Decay { level: x[0] }, Watch { last: 0.0 });
        if decay.is_spent(x[1]) && watch.is_calm(x[2]) { x[3] } else { decay.level * x[4] }
    }
}

mod decay {
    #[autodiff_core::differentiable(reverse)]
    pub fn decay(time: f64) -> f64 {
        (-2.0 * time).exp()
    }
}

use decay::*;

mod growth {}

mod elsewhere {
    #[autodiff_core::differentiable(reverse)]
    pub fn growth(time: f64) -> f64 {
        (2.0 * time).exp()
    }
}

#[test]
fn a_module_that_is_not_in_the_way_leaves_the_companion_its_name() {
    assert_eq!((decay(0.0), decay::decay::grad(0.0), elsewhere::growth::grad(0.0)), (1.0, -2.0, 2.0));
}
