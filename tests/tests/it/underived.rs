//! Generators, loggers and settings beside active arguments, whose types have no derive.

use std::fmt::Write;

use autodiff_core::differentiable;

struct Noise {
    state: u32,
}

impl Noise {
    fn seeded(state: u32) -> Self {
        Self { state }
    }

    fn draw(&mut self) -> f64 {
        self.state = self.state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        f64::from(self.state >> 8) / f64::from(1 << 24)
    }
}

#[differentiable(hessian)]
impl Noise {
    fn around(&mut self, mean: f64, spread: f64) -> f64 {
        mean + spread.exp() * (self.draw() - 0.5)
    }
}

fn noise() -> Noise {
    Noise::seeded(3)
}

#[derive(Default)]
struct Journal {
    lines: Vec<String>,
}

#[derive(Clone, Copy)]
enum Shape {
    Soft,
    Hard,
}

#[derive(Clone)]
struct Settings {
    gain: f64,
}

trait Rng {
    fn unit(&mut self) -> f64;
}

impl Rng for Noise {
    fn unit(&mut self) -> f64 {
        self.draw()
    }
}

#[differentiable(hessian)]
fn jitter(value: f64, noise: &mut Noise) -> f64 {
    (value * noise.draw()).sin()
}

#[differentiable(hessian)]
fn jitter_twice(value: f64, noise: &mut Noise) -> f64 {
    jitter(jitter(value, noise), noise) * noise.around(value, value)
}

#[differentiable(hessian)]
fn generic<R: Rng>(value: f64, source: &mut R) -> f64 {
    (value * source.unit()).cos()
}

#[differentiable(hessian)]
fn anonymous(value: f64, source: &mut impl Rng, other: &mut dyn Rng) -> f64 {
    (value * source.unit() + other.unit()).cos()
}

#[differentiable(hessian)]
fn noted(value: f64, journal: &mut Journal, out: &mut impl Write) -> f64 {
    journal.lines.push("called".to_owned());
    let _ = out.write_str("called");
    value * value
}

#[differentiable(hessian)]
fn shaped(value: f64, shapes: &[Shape], settings: &Settings) -> f64 {
    let mut total = value;
    for shape in shapes {
        total = match shape {
            Shape::Soft => total.tanh(),
            Shape::Hard => total * total * settings.gain,
        };
    }
    total
}

#[derive(autodiff_core::Differentiable)]
struct Sampler {
    mean: f64,
    seed: u32,
}

curved! { x;
    a_generator_in_a_loop {
        let mut source = Noise { state: 1 };
        let mut total = source.draw();
        for value in x {
            total += jitter(*value * total, &mut source) * source.draw();
        }
        total
    }
    a_generator_from_a_function {
        let (mut total, mut first) = (0.0, 1.0);
        let mut a = noise();
        let mut b = Noise::seeded(9);
        for value in x {
            total += jitter_twice(*value, &mut a) * b.around(first, *value);
            first = total.sin();
        }
        total
    }
    a_generator_behind_a_trait {
        let mut rng = Noise::seeded(4);
        let mut other: Noise = noise();
        generic(x[0] * x[1], &mut rng) * anonymous(x[2], &mut rng, &mut other)
    }
    seeded_from_an_active_value {
        let sampler = Sampler { mean: x[0], seed: 5 };
        let mut first = Noise::seeded(sampler.seed);
        let mut second = Noise { state: sampler.seed + 1 };
        jitter(sampler.mean, &mut first) * second.draw() + jitter(x[1], &mut second) * jitter(x[2], &mut Noise::seeded(sampler.seed))
    }
    a_logger {
        let mut journal = Journal::default();
        let mut text = String::new();
        let y = noted(x[0], &mut journal, &mut text) * noted(x[1], &mut journal, &mut text);
        y * (journal.lines.len() + text.len()) as f64
    }
    settings {
        shaped(x[0] * x[1], &[Shape::Hard, Shape::Soft], &Settings { gain: 0.7 })
    }
}

#[test]
fn such_a_parameter_has_no_gradient() {
    let (mut source, mut twin) = (noise(), noise());
    let (slope, draw): (f64, f64) = (jitter::grad(0.5, &mut source), twin.draw());
    assert_eq!((slope, source.state), ((0.5 * draw).cos() * draw, twin.state));
}
