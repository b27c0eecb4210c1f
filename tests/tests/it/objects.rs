//! Marked traits behind `dyn`.

use std::cell::Cell;
use std::rc::Rc;

use autodiff_core::{Differentiable, ObjectTangent, differentiable};

#[differentiable(hessian)]
trait Curve {
    fn height(&self, at: f64) -> f64;

    fn rise(&self, from: f64, to: f64) -> f64 {
        self.height(to) - self.height(from)
    }

    fn sample(&self, points: &[f64], heights: &mut [f64]) {
        for (height, point) in heights.iter_mut().zip(points) {
            *height *= self.height(*point);
        }
    }

    fn stretch(&mut self, by: f64) -> f64;

    fn under(&self, weight: &dyn Fn(f64) -> f64) -> f64 {
        weight(self.height(0.5)) * weight(0.25)
    }

    #[differentiable(skip)]
    fn name(&self) -> String {
        "a curve".to_owned()
    }
}

#[derive(Differentiable)]
struct Wave {
    amplitude: f64,
    harmonics: usize,
    phase: f64,
}

#[differentiable(hessian)]
impl Curve for Wave {
    fn height(&self, at: f64) -> f64 {
        self.amplitude * (self.harmonics as f64 * at + self.phase).sin()
    }

    fn stretch(&mut self, by: f64) -> f64 {
        self.amplitude *= by + self.phase;
        self.amplitude
    }
}

#[derive(Differentiable)]
struct Polynomial(Vec<f64>);

#[differentiable(hessian)]
impl Curve for Polynomial {
    fn height(&self, at: f64) -> f64 {
        self.0.iter().fold(0.0, |sum, coefficient| sum * at + coefficient)
    }

    fn rise(&self, from: f64, to: f64) -> f64 {
        (self.height(to) * from).cos()
    }

    fn stretch(&mut self, by: f64) -> f64 {
        self.0[0] *= by * self.0[1];
        by
    }
}

#[derive(Differentiable)]
struct Bell;

#[differentiable(hessian)]
impl Curve for Bell {
    fn height(&self, at: f64) -> f64 {
        (-at * at).exp()
    }

    fn stretch(&mut self, by: f64) -> f64 {
        by * by
    }
}

#[derive(Differentiable)]
struct Product {
    left: Box<dyn Curve>,
    right: Box<dyn Curve>,
}

#[differentiable(hessian)]
impl Curve for Product {
    fn height(&self, at: f64) -> f64 {
        self.left.height(at) * self.right.height(at)
    }

    fn stretch(&mut self, by: f64) -> f64 {
        self.left.stretch(by) + self.right.stretch(by)
    }
}

fn shelf() -> Vec<Box<dyn Curve>> {
    vec![
        Box::new(Bell),
        Box::new(Polynomial(vec![0.5, -1.0, 2.0])),
        Box::new(Wave { amplitude: 2.0, harmonics: 3, phase: 0.1 }),
    ]
}

#[differentiable(hessian)]
fn chord(curve: &dyn Curve, at: f64) -> f64 {
    curve.height(at) * curve.rise(at, 2.0 * at)
}

#[differentiable(hessian)]
fn chords(curves: &[Box<dyn Curve>], at: f64) -> f64 {
    curves.iter().map(|curve| chord(&**curve, at)).sum()
}

#[differentiable(hessian)]
fn pick(kind: usize, x: &[f64]) -> Box<dyn Curve> {
    if kind == 0 {
        return Box::new(Bell);
    }
    match kind {
        1 => Box::new(Polynomial(x[..3].to_vec())),
        _ => Box::new(Wave { amplitude: x[3], harmonics: kind, phase: x[4] }),
    }
}

#[differentiable(hessian)]
fn consume(curve: Box<dyn Curve>, at: f64) -> f64 {
    curve.height(at)
}

#[derive(Differentiable)]
struct Chain {
    links: Vec<Box<dyn Curve>>,
}

#[differentiable(hessian)]
impl Chain {
    fn of(links: Vec<Box<dyn Curve>>) -> Self {
        Self { links }
    }

    fn apply(&self, start: f64) -> f64 {
        self.links.iter().fold(start, |value, link| link.as_ref().height(value))
    }

    fn tune(&mut self, by: f64) {
        for index in 0..self.links.len() {
            let height = self.links[index].height(by);
            self.links[index].stretch(height);
        }
    }
}

#[differentiable(hessian)]
trait Kernel<T: num_traits::Float>: Send + Sync {
    fn between(&self, a: T, b: T) -> T;
}

#[derive(Differentiable)]
struct Gaussian<T>(T);

#[differentiable(hessian)]
impl<T: num_traits::Float + Send + Sync> Kernel<T> for Gaussian<T> {
    fn between(&self, a: T, b: T) -> T {
        (-self.0 * (a - b) * (a - b)).exp()
    }
}

mod constants {
    use super::*;

    curved! { x;
        in_a_vector { shelf().iter().map(|curve| curve.height(x[0]) * curve.rise(x[1], x[2])).sum() }
        as_a_parameter { shelf().iter().map(|curve| chord(curve.as_ref(), x[0])).sum::<f64>() + chords(&shelf(), x[1]) }
        coerced_at_the_call { chord(&Bell, x[0]) }
        behind_other_pointers {
            let shared: Rc<dyn Curve> = Rc::new(Bell);
            let sent: Box<dyn Curve + Send> = Box::new(Polynomial(vec![1.0, 2.0, 3.0]));
            shared.height(x[0]) * sent.height(x[1])
        }
        with_slices {
            let (curves, mut heights) = (shelf(), [x[3], x[4], x[5]]);
            let before = heights[0] * heights[1];
            for curve in &curves {
                curve.sample(&x[..3], &mut heights);
            }
            before * heights[0] + heights[1] * heights[2]
        }
        with_a_closure { let curves = shelf(); curves[2].under(&|h| (h * x[0]).sin()) }
    }
}

mod active {
    use super::*;

    curved! { x;
        one_box {
            let curve: Box<dyn Curve> = Box::new(Wave { amplitude: x[0], harmonics: 2, phase: x[1] });
            curve.height(x[2]) * curve.name().len() as f64
        }
        listed_and_pushed {
            let mut curves: Vec<Box<dyn Curve>> = vec![Box::new(Bell), Box::new(Polynomial(x[..2].to_vec()))];
            for pair in x.chunks(2) {
                curves.push(Box::new(Wave { amplitude: pair[0], harmonics: 1, phase: pair[1] }));
            }
            curves.iter().map(|curve| curve.rise(x[0], x[5])).sum::<f64>() * chords(&curves, x[2])
        }
        coerced_at_the_call { chord(&Wave { amplitude: x[0], harmonics: 2, phase: x[1] }, x[2]) }
        references_in_an_array {
            let (wave, line) = (Wave { amplitude: x[0], harmonics: 2, phase: x[1] }, Polynomial(vec![x[2], x[3]]));
            let curves: [&dyn Curve; 2] = [&wave, &line];
            curves.iter().map(|curve| curve.height(x[4])).product()
        }
        returned { (0..3).map(|kind| pick(kind, x).height(x[5])).product() }
        nested {
            let inner = Product { left: pick(1, x), right: Box::new(Wave { amplitude: x[0], harmonics: 1, phase: x[5] }) };
            let outer: Box<dyn Curve> = Box::new(Product { left: Box::new(inner), right: pick(2, x) });
            outer.rise(x[1], x[2])
        }
        changed_in_place {
            let mut curves = vec![pick(1, x), pick(2, x), pick(0, x)];
            let mut total = 0.0;
            for round in 0..2 {
                for curve in curves.iter_mut() {
                    total += curve.height(x[round]) * curve.stretch(x[5]);
                }
            }
            total * curves[1].height(0.3)
        }
        boxed_in_an_argument {
            let chain = Chain::of(vec![Box::new(Bell), Box::new(Polynomial(x[..2].to_vec()))]);
            chain.apply(x[2]) * consume(Box::new(Polynomial(x[3..].to_vec())), x[0])
                + chords(&[Box::new(Bell), Box::new(Polynomial(vec![1.0, 2.0]))], x[1])
        }
        boxed_in_a_field {
            let mut chain = Chain { links: vec![Box::new(Polynomial(x[..2].to_vec())), Box::new(Bell), pick(2, x)] };
            let before = chain.apply(x[2]);
            chain.tune(x[3]);
            before * chain.apply(x[4])
        }
        borrowed_from_a_box {
            let curves = [pick(1, x), pick(2, x)];
            let first: &dyn Curve = curves[0].as_ref();
            curves.iter().map(|curve| chord(curve.as_ref(), x[0])).sum::<f64>() * first.height(x[1])
        }
        chosen_by_a_branch {
            let (wave, line) = (Wave { amplitude: x[0], harmonics: 2, phase: x[1] }, Polynomial(vec![x[2], x[3]]));
            let curve: &dyn Curve = if x[4] > x[5] { &wave } else { &line };
            let boxed: Box<dyn Curve> = if x[4] > x[5] { Box::new(Bell) } else { Box::new(Polynomial(x.to_vec())) };
            curve.height(x[0]) * chord(curve, x[1]) * boxed.height(x[2])
        }
        of_a_generic_trait { let kernel: Box<dyn Kernel<f64>> = Box::new(Gaussian(x[0])); kernel.between(x[1], x[2]) }
    }
}

#[test]
fn an_objects_gradient_lists_its_floats() {
    let line = Polynomial(vec![2.0, 1.0]);
    #[differentiable(reverse)]
    fn height(curve: &dyn Curve, at: f64) -> f64 {
        curve.height(at)
    }
    assert_eq!(height::grad(&line, 3.0), (ObjectTangent(vec![3.0, 1.0]), 2.0));
    let mut gradient = line.zero_tangent();
    height::vjp(&line, &mut gradient, 3.0, &mut 0.0, 2.0);
    assert_eq!(gradient.0, [6.0, 2.0]);
}

#[test]
fn a_method_runs_once() {
    thread_local!(static CALLS: Cell<usize> = const { Cell::new(0) });
    #[differentiable(reverse)]
    trait Counted {
        fn square(&self, x: f64) -> f64;
    }
    #[differentiable(reverse)]
    impl Counted for Bell {
        fn square(&self, x: f64) -> f64 {
            CALLS.set(CALLS.get() + 1);
            x * x
        }
    }
    #[differentiable(reverse, wrt(x))]
    fn fourth(counted: &dyn Counted, x: f64) -> f64 {
        counted.square(counted.square(x))
    }
    assert_eq!((fourth::grad(&Bell, 2.0), CALLS.get()), (32.0, 2));
}

#[test]
#[should_panic(expected = "add `#[differentiable]` to its `impl`")]
fn an_unmarked_impl_runs_but_has_no_derivative() {
    struct Flat;
    impl Curve for Flat {
        fn height(&self, at: f64) -> f64 {
            at
        }

        fn stretch(&mut self, by: f64) -> f64 {
            by
        }
    }
    assert_eq!(chord(&Flat, 2.0), 4.0);
    let _ = chord::grad(&Flat, 2.0);
}
