//! Functions that return `&mut`.

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Copy, Default, Differentiable)]
struct Body {
    position: f64,
    speed: f64,
}

#[differentiable(hessian)]
impl Body {
    fn kick(&mut self, impulse: f64) -> &mut Self {
        self.speed += impulse * self.position.cos();
        self
    }

    fn drift(&mut self, time: f64) -> &mut Self {
        self.position += time * self.speed;
        self
    }

    fn step(&mut self, impulse: f64) -> &mut Self {
        self.kick(impulse).drift(0.5)
    }

    fn checked_kick(&mut self, impulse: f64) -> Result<&mut Self, String> {
        if impulse.abs() > 50.0 {
            return Err("too hard".to_owned());
        }
        Ok(self.kick(impulse))
    }

    fn larger(&mut self) -> &mut f64 {
        if self.position > self.speed { &mut self.position } else { &mut self.speed }
    }

    fn both(&mut self) -> (&mut f64, &mut f64) {
        (&mut self.position, &mut self.speed)
    }

    fn energy(&self) -> f64 {
        self.speed * self.speed + self.position.sin()
    }
}

#[derive(Differentiable)]
struct World {
    bodies: Vec<Body>,
    field: Vec<f64>,
    width: usize,
    visits: usize,
    spare: Option<f64>,
}

impl World {
    fn new() -> Self {
        let bodies = vec![Body { position: 0.3, speed: -0.2 }; 3];
        Self { bodies, field: vec![0.5; 6], width: 3, visits: 0, spare: Some(0.25) }
    }

    fn unmarked(&mut self) -> &mut f64 {
        &mut self.field[5]
    }
}

#[differentiable(hessian)]
impl World {
    fn body(&mut self, index: usize) -> &mut Body {
        self.visits += 1;
        &mut self.bodies[index]
    }

    fn find(&mut self, index: usize) -> Option<&mut Body> {
        self.bodies.get_mut(index)
    }

    fn speed_of(&mut self, index: usize) -> Option<&mut f64> {
        Some(&mut self.find(index)?.speed)
    }

    fn require(&mut self, index: usize) -> Result<&mut Body, usize> {
        self.bodies.get_mut(index).ok_or(index)
    }

    fn largest(&mut self, is_first: bool) -> &mut f64 {
        if is_first {
            return self.body(0).larger();
        }
        self.bodies[2].larger()
    }

    fn first_above(&mut self, limit: f64) -> Option<&mut f64> {
        self.field.iter_mut().find(|value| **value > limit)
    }

    fn row_mut(&mut self, row: usize) -> &mut [f64] {
        &mut self.field[row * self.width..(row + 1) * self.width]
    }

    fn field_mut(&mut self) -> &mut Vec<f64> {
        &mut self.field
    }

    fn spare_mut(&mut self) -> Option<&mut f64> {
        self.spare.as_mut()
    }

    fn visits_mut(&mut self) -> &mut usize {
        &mut self.visits
    }

    fn at(&self, index: usize) -> &Body {
        &self.bodies[index]
    }

    fn last_index(&self) -> usize {
        self.bodies.len() - 1
    }

    fn total(&self) -> f64 {
        let field: f64 = self.field.iter().enumerate().map(|(i, value)| (value * (i + 1) as f64).sin()).sum();
        let bodies: f64 = self.bodies.iter().enumerate().map(|(i, body)| body.energy() * (i + 1) as f64).sum();
        field * bodies + self.spare.unwrap_or(0.0).powi(2) + self.visits as f64 * field
    }
}

#[differentiable(hessian)]
fn middle<T>(values: &mut [T]) -> &mut T {
    let half = values.len() / 2;
    &mut values[half]
}

#[differentiable(hessian)]
fn scale(values: &mut [f64], factor: f64) {
    values.iter_mut().for_each(|value| *value *= factor);
}

#[differentiable(hessian)]
trait Tunable {
    fn knob(&mut self) -> &mut f64;

    fn turn(&mut self, by: f64) -> &mut Self {
        *self.knob() *= by;
        self
    }
}

#[differentiable(hessian)]
impl Tunable for Body {
    fn knob(&mut self) -> &mut f64 {
        &mut self.speed
    }
}

#[differentiable(hessian)]
fn tune<T: Tunable>(it: &mut T, by: f64) {
    it.turn(by).turn(by.sin());
    *it.knob() += by;
}

#[differentiable(hessian)]
fn fallible(body: &mut Body, x: &[f64]) -> Result<f64, String> {
    body.checked_kick(x[0])?.checked_kick(x[1] * x[2])?;
    Ok(body.checked_kick(x[3])?.energy())
}

curved! { x;
    chains_of_builders {
        let mut body = Body::default();
        body.kick(1.0).drift(x[0]).kick(x[1]);
        for value in x {
            body.step(*value).drift(value.sin());
        }
        body.kick(x[2]);
        body.step(x[3]).energy() * body.speed
    }
    a_builder_on_a_temporary {
        Body::default().kick(0.5).drift(x[0]).step(x[1] * x[2]).energy()
    }
    builders_that_may_fail {
        let mut body = Body { position: x[4], speed: x[5] };
        let energy = fallible(&mut body, x).unwrap();
        match body.checked_kick(100.0) {
            Ok(kicked) => kicked.speed = 0.0,
            Err(message) => body.position *= message.len() as f64,
        }
        energy * body.energy()
    }
    writes_through_accessors {
        let mut world = World::new();
        for (i, value) in x.iter().enumerate() {
            world.body(i % 3).speed *= value;
            world.body(i % 2).step(*value);
            *world.body(2).larger() += value * value;
            *world.largest(i % 2 == 0) *= 0.9 + 0.1 * value;
        }
        world.total()
    }
    a_named_reference {
        let mut world = World::new();
        let body = world.body(1);
        body.speed = x[0] * body.position;
        body.kick(x[1]);
        let (position, speed) = body.both();
        *position *= *speed * x[2];
        std::mem::swap(position, speed);
        let seen = *world.largest(false);
        world.total() * seen
    }
    optional_references {
        let mut world = World::new();
        for (i, value) in x.iter().enumerate() {
            if let Some(body) = world.find(i) {
                body.position += value * body.speed;
            }
            let Some(speed) = world.speed_of(i / 2 + 1) else { continue };
            *speed *= value;
            if let Ok(body) = world.require(i) {
                body.drift(*value);
            }
        }
        world.find(0).unwrap().kick(x[0]);
        *world.spare_mut().expect("it has one") *= x[1];
        world.require(1).unwrap().speed += x[2];
        if let Some(value) = world.first_above(0.0) {
            *value *= x[3];
        }
        world.total()
    }
    rows_and_vectors {
        let mut world = World::new();
        world.row_mut(0).copy_from_slice(&x[..3]);
        scale(world.row_mut(1), x[3]);
        for value in world.row_mut(0) {
            *value = (*value * x[4]).sin();
        }
        world.row_mut(1)[2] *= x[5];
        world.field_mut().push(x[0] * x[1]);
        world.field_mut().iter_mut().for_each(|value| *value *= x[2]);
        *world.visits_mut() += 2;
        world.total()
    }
    a_free_function {
        let mut values = x.to_vec();
        *middle(&mut values) *= x[0];
        *middle(&mut values[..3]) += x[1] * x[2];
        values.iter().product()
    }
    another_crate {
        let (mut filter, mut slope) = (autodiff_tests::exported::Filter::default(), 0.0);
        filter.tap(x[0]).tap(x[1]);
        filter.tap(x[4]);
        *filter.level_mut() *= x[2];
        if let Some(tap) = filter.tap_at(1) {
            *tap *= x[3];
        }
        filter.output(Some(&mut slope)) * slope
    }
    a_trait {
        let mut body = Body { position: x[0], speed: x[1] };
        tune(&mut body, x[2]);
        body.energy()
    }
    an_argument_from_the_receiver {
        let mut world = World::new();
        world.body(0).speed = x[0];
        world.body(world.last_index()).speed *= x[1];
        world.at(world.last_index()).energy() * world.total()
    }
    in_loops_that_run_again {
        let mut world = World::new();
        #[checkpoint(recompute)]
        for (i, value) in x.iter().enumerate() {
            world.body(i % 3).step(*value);
        }
        #[checkpoint(snapshots = 2)]
        for (i, value) in x.iter().enumerate() {
            *world.largest(i % 2 == 0) *= value;
        }
        world.total()
    }
    into_a_constant_temporary {
        *middle(&mut [0.5, 1.5, 2.5].to_vec()) * x[0] * x[1]
    }
    an_unmarked_accessor_before_anything_is_active {
        let mut world = World::new();
        *world.unmarked() = 2.0;
        world.body(0).speed = x[0];
        world.total()
    }
}

#[differentiable(hessian)]
fn after(values: &mut Vec<f64>, skipped: usize) -> &mut [f64] {
    &mut values[skipped..]
}

#[differentiable(hessian)]
fn scaled_first(values: &mut [f64], by: f64) -> &mut f64 {
    values[0] *= by;
    &mut values[0]
}

curved! { x;
    a_call_inside_vec {
        let copies = vec![*scaled_first(&mut x.to_vec(), x[1]); 3];
        copies[0] * copies[2]
    }
    a_constant_is_lent_by_an_index_that_a_float_decides {
        let mut weights = vec![0.5, 1.5, 2.5];
        after(&mut weights, if x[0] > 99.0 { 0 } else { 1 }).reverse();
        weights[0] = x[1];
        weights[0] * weights[1] * x[2]
    }
}
