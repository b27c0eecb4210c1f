//! rustc calls a method that has no derivative, where the trait has one.

use autodiff_core::{Differentiable, differentiable};

#[differentiable(reverse)]
trait Spring {
    fn energy(&self, stretch: f64) -> f64 {
        stretch * stretch
    }
}

#[derive(Differentiable)]
struct Stiff(f64);

impl Spring for Stiff {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch.powi(4)
    }
}

#[differentiable(reverse)]
fn unmarked_override(spring: &Stiff, stretch: f64) -> f64 {
    spring.energy(stretch)
}

#[derive(Differentiable)]
struct Soft(f64);

#[differentiable(reverse)]
impl Spring for Soft {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch
    }
}

impl Soft {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch.sin()
    }
}

#[differentiable(reverse)]
fn unmarked_inherent_method(spring: &Soft, stretch: f64) -> f64 {
    spring.energy(stretch)
}

#[derive(Differentiable)]
struct Slack(f64);

#[differentiable(reverse)]
impl Spring for Slack {}

impl Slack {
    fn energy(&self, stretch: f64) -> f64 {
        self.0 * stretch.max(0.0)
    }
}

#[differentiable(reverse)]
fn inherent_method_beside_a_default(spring: &Slack, stretch: f64) -> f64 {
    spring.energy(stretch)
}

#[differentiable(reverse)]
trait Damper {
    fn loss(&self, speed: f64) -> f64
    where
        Self: Sized,
    {
        speed * speed
    }
}

#[differentiable(reverse)]
impl Damper for Slack {}

impl Slack {
    fn loss(&self, speed: f64) -> f64 {
        self.0 * speed.abs()
    }
}

#[differentiable(reverse)]
fn inherent_method_beside_a_bounded_default(damper: &Slack, speed: f64) -> f64 {
    damper.loss(speed)
}

#[differentiable(reverse)]
trait Load {
    fn force(&self, time: f64) -> f64;
}

impl Load for Slack {
    fn force(&self, time: f64) -> f64 {
        self.0 * time
    }
}

#[differentiable(reverse)]
fn unmarked_impl(load: &Slack, time: f64) -> f64 {
    load.force(time)
}

#[derive(Differentiable)]
struct Scaled<T>(T);

#[differentiable(reverse)]
impl<T: Differentiable> Load for Scaled<T> {
    fn force(&self, time: f64) -> f64 {
        time
    }
}

impl Scaled<f64> {
    fn force(&self, time: f64) -> f64 {
        self.0 * time
    }
}

#[differentiable(reverse)]
fn inherent_method_of_one_instance(load: &Scaled<f64>, time: f64) -> f64 {
    load.force(time)
}

fn main() {
    let _ = inherent_method_of_one_instance::grad(&Scaled(1.0), 2.0);
    let _ = unmarked_impl::grad(&Slack(1.0), 2.0);
    let _ = inherent_method_beside_a_bounded_default::grad(&Slack(1.0), 2.0);
    let _ = inherent_method_beside_a_default::grad(&Slack(1.0), 2.0);
    let _ = unmarked_override::grad(&Stiff(1.0), 2.0);
    let _ = unmarked_inherent_method::grad(&Soft(1.0), 2.0);
}
