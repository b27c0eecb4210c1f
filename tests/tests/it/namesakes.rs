//! A user's items that have the names of standard ones. Those that are refused are in the UI tests.

use std::ops::{Div, Index, Neg};

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Copy, Differentiable)]
struct Arrow {
    x: f64,
    y: f64,
}

#[differentiable(hessian)]
impl Arrow {
    fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    fn len(&self) -> f64 {
        self.x.hypot(self.y)
    }

    fn capacity(&self) -> f64 {
        self.x * self.y
    }

    fn floor(self) -> Self {
        Self { x: self.x.floor(), y: self.y.floor() }
    }
}

#[differentiable(hessian)]
impl Div<f64> for Arrow {
    type Output = Self;

    fn div(self, by: f64) -> Self {
        Self::new(self.x / by, self.y / by)
    }
}

#[differentiable(hessian)]
fn arrows(x: &[f64]) -> Vec<Arrow> {
    x.chunks(2).map(|pair| Arrow::new(pair[0], pair[1])).collect()
}

#[derive(Clone, Copy, Differentiable)]
enum Damping {
    None,
    Some(f64),
    Err(f64),
}

#[differentiable(hessian)]
fn damped(damping: Damping, speed: f64) -> f64 {
    match damping {
        Damping::None => speed,
        Damping::Some(rate) => rate * speed,
        Damping::Err(rate) => rate * rate * speed,
    }
}

struct Steps;

impl Index<f64> for Steps {
    type Output = f64;

    fn index(&self, at: f64) -> &f64 {
        if at > 0.0 { &2.0 } else { &3.0 }
    }
}

#[differentiable(hessian, wrt(value))]
impl Steps {
    fn expect(&self, value: f64) -> f64 {
        value * value
    }
}

#[differentiable(hessian)]
fn cube(x: f64) -> f64 {
    x * x * x
}

macro_rules! info {
    ($($field:tt)*) => {
        let _ = stringify!($($field)*);
    };
}

curved! { x;
    len_beside_a_float { let arrow = Arrow::new(x[0], x[1]); arrow.len() * x[2] }
    len_as_the_result { let arrow = Arrow::new(x[0], x[1]); let length = arrow.len(); length }
    len_with_a_floats_method { let arrow = Arrow::new(x[0], x[1]); arrow.len().ln() }
    len_added_up { let all = arrows(x); all.iter().map(|arrow| arrow.len()).sum::<f64>() / all.len() as f64 }
    len_in_a_condition { let arrow = Arrow::new(x[0], x[1]); if arrow.len() > 1.5 { x[2].sin() } else { x[3].cos() } }
    len_beside_a_field { let (arrow, rest) = (Arrow::new(x[0], x[1]), Arrow::new(x[2], x[3])); (arrow.len() - rest.x).powi(2) }
    len_that_scales_its_receiver { let arrow = Arrow::new(x[0], x[1]); (arrow / arrow.len()).x }
    capacity { let arrow = Arrow { x: x[0], y: x[1] }; arrow.capacity() * x[2] }
    len_of_a_plain_vec { let all = arrows(x); all.len() as f64 * x[0].sin() }
    a_floor_that_is_a_step { let arrow = Arrow::new(x[0], x[1]); arrow.floor().x * x[2].sin() }
    variants { damped(Damping::None, x[0]) + damped(Damping::Some(x[1]), x[2]) + damped(Damping::Err(x[3]), x[4]) }
    an_index_that_is_a_float { let (steps, at) = (Steps, cube(x[0])); steps[at] * at }
    expect_on_a_constant { let (steps, value) = (Steps, cube(x[0])); steps.expect(value) }
    neg_as_a_method { x[0].neg().exp() }
    a_log_of_fields { let (mut sum, _cubed) = (x[0], cube(x[1])); sum *= x[2]; info!(sum, ?_cubed); sum }
}

mod composition {
    use autodiff_core::{Differentiable, differentiable};

    #[derive(Differentiable)]
    struct Affine(f64, f64);

    #[differentiable(hessian)]
    impl Affine {
        fn of(scale: f64) -> Self {
            Self(scale, scale.sin())
        }

        fn then(&self, next: &Self) -> Self {
            Self(next.0 * self.0, next.0 * self.1 + next.1)
        }
    }

    curved! { x;
        a_method_named_then { Affine::of(x[0]).then(&Affine::of(x[1])).then(&Affine::of(0.5)).1 }
    }
}
