//! Numerical routines that take closures, as their authors write them.

use autodiff_core::{Differentiable, detach, differentiable};
use num_traits::Float;

#[differentiable(hessian)]
fn bisect(mut f: impl FnMut(f64) -> f64, mut a: f64, mut b: f64) -> f64 {
    assert!(f(a) * f(b) < 1e9, "no bracket");
    debug_assert!(f(a).is_finite());
    assert_ne!(f(b), 1e9);
    assert!(!format!("{} {v}", a, v = f(a)).is_empty());
    if !f(b).is_finite() {
        return 0.0;
    }
    if a > 1e9 {
        panic!("bad {}", f(a));
    }
    for _ in 0..4 {
        let m = (a * f(b) - b * f(a)) / (f(b) - f(a));
        a = b;
        b = 0.5 * (m + a);
    }
    b
}

#[differentiable(hessian)]
fn newton(f: impl Fn(f64) -> f64, df: impl Fn(f64) -> f64, mut x: f64) -> f64 {
    for _ in 0..3 {
        x -= f(x) / df(x);
    }
    x
}

#[differentiable(hessian)]
fn secant(f: impl Fn(f64) -> f64, x: f64) -> f64 {
    newton(|v| f(v) - 1.0, |v| (f(v + 0.1) - f(v)) / 0.1, x)
}

#[differentiable(hessian)]
fn secant_beside<F: Fn(f64) -> f64>(f: F, x: f64) -> f64 {
    newton(&f, |v| (f(v + 0.1) - f(v)) / 0.1, x)
}

#[differentiable(hessian)]
fn trapezoid<T: Float, F: Fn(T) -> T>(f: F, a: T, b: T) -> T {
    (f(a) + f(b)) * (b - a)
}

#[differentiable(hessian)]
fn explicit_steps<const N: usize>(f: impl Fn(f64, &[f64; N]) -> [f64; N], mut y: [f64; N], h: f64) -> [f64; N] {
    for s in 0..3 {
        let k = f(s as f64, &y);
        y = std::array::from_fn(|i| y[i] + h * k[i]);
    }
    y
}

#[differentiable(hessian)]
fn oscillator(_t: f64, y: &[f64; 2]) -> [f64; 2] {
    [y[1], -y[0].sin()]
}

#[differentiable(hessian)]
fn descend(cost: &impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    (0..x.len())
        .map(|i| {
            let mut p = x.to_vec();
            p[i] += 0.1;
            x[i] - (cost(&p) - cost(x))
        })
        .collect()
}

#[differentiable(hessian)]
fn mapped(v: &[f64], f: fn(f64) -> f64) -> Vec<f64> {
    v.iter().copied().map(f).collect()
}

#[differentiable(hessian)]
fn wave(x: f64) -> f64 {
    x * x.cos()
}

#[differentiable(hessian)]
fn fallible<E>(mut f: impl FnMut(f64) -> Result<f64, E>, x: f64) -> Result<f64, E> {
    let a = f(x)?;
    f(a)
}

#[differentiable(hessian)]
fn indexed(n: usize, f: impl Fn(usize) -> f64) -> f64 {
    (0..n).map(f).sum()
}

#[differentiable(hessian)]
fn adaptive(f: &dyn Fn(f64) -> f64, a: f64, b: f64, d: u32) -> f64 {
    if d == 0 {
        f(0.5 * (a + b)) * (b - a)
    } else {
        let m = 0.5 * (a + b);
        adaptive(f, a, m, d - 1) + adaptive(f, m, b, d - 1)
    }
}

#[differentiable(hessian)]
fn adaptive_generic<F: Fn(f64) -> f64>(f: &F, a: f64, b: f64, d: u32) -> f64 {
    if d == 0 {
        f(0.5 * (a + b)) * (b - a)
    } else {
        let m = 0.5 * (a + b);
        adaptive_generic(f, a, m, d - 1) + adaptive_generic(f, m, b, d - 1)
    }
}

#[differentiable(hessian)]
fn optional(x: f64, cb: Option<&dyn Fn(usize)>) -> f64 {
    if let Some(cb) = cb {
        cb(1)
    }
    x * x
}

#[differentiable(hessian)]
fn with_params<P>(f: fn(f64, &P) -> f64, p: &P, x: f64) -> f64 {
    f(x, p) * f(2.0 * x, p)
}

#[derive(Differentiable)]
struct Parameters {
    a: f64,
}

#[differentiable(hessian)]
fn model(x: f64, p: &Parameters) -> f64 {
    (x * p.a).sin()
}

struct Lcg(u64);

impl Lcg {
    fn draw(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 40) as f64 / 16777216.0
    }
}

#[differentiable(hessian)]
fn sampled(mut draw: impl FnMut() -> f64, s: f64) -> f64 {
    (0..4).map(|_| (draw() * s).exp()).sum()
}

#[differentiable(hessian)]
fn fixed_point(f: impl Fn(f64) -> f64, mut x: f64) -> f64 {
    #[checkpoint(snapshots = 2)]
    for _ in 0..9 {
        x = f(x);
    }
    x
}

#[differentiable(hessian)]
fn each(v: &mut [f64], mut f: impl FnMut(usize, &mut f64)) {
    for (i, e) in v.iter_mut().enumerate() {
        f(i, e)
    }
}

#[differentiable(hessian)]
fn drive(mut f: impl FnMut(f64, &[f64], &mut Vec<f64>), y: &mut Vec<f64>) {
    let mut k = vec![0.0; y.len()];
    for _ in 0..2 {
        f(0.1, y, &mut k);
        for i in 0..y.len() {
            y[i] += k[i];
        }
    }
}

#[differentiable(hessian)]
fn doubled(f: &dyn Fn(f64) -> f64, x: f64) -> f64 {
    newton(f, f, x) * newton(|v| f(v) - x, f, x)
}

#[differentiable(hessian)]
fn restarted(mut f: impl FnMut(f64) -> f64, x: f64) -> f64 {
    bisect(&mut f, x, x + 3.0) * bisect(&mut f, x - 1.0, x + 1.0)
}

type Activation = fn(f64) -> f64;
type Integrand<'a> = dyn Fn(f64) -> f64 + 'a;

#[differentiable(hessian)]
fn aliased(activation: Activation, integrand: &Integrand<'_>, x: f64) -> f64 {
    activation(integrand(x)) * x
}

#[derive(Differentiable)]
struct Schedule {
    scale: f64,
    #[differentiable(skip)]
    decay: fn(f64) -> f64,
}

#[differentiable(hessian)]
impl Schedule {
    fn new(scale: f64, decay: fn(f64) -> f64) -> Self {
        Self { scale, decay }
    }

    fn replace(&mut self, decay: Activation) {
        self.decay = decay;
    }

    fn at(&self, step: u8) -> f64 {
        self.scale.sin() * detach((self.decay)(f64::from(step)))
    }
}

curved! { x;
    asserted { bisect(|v| v.exp() - x[0], x[1], x[2] + 3.0) }
    asserted_with_state { let mut s = x[3]; bisect(|v| { s = 0.5 * s + 0.1 * x[0]; v - s }, x[1], x[2] + 3.0) * s }
    lent_twice { let mut s = x[3]; restarted(|v| { s = 0.5 * s + 0.1 * x[0]; v - s }, x[1]) * s }
    last_value_kept { let mut last = 0.5; let root = restarted(|v| { last = v * x[0]; v - x[2] }, x[1]); root * last.sin() }
    total_only_added_to { let mut total = x[3]; let mut calls = 0; let root = restarted(|v| { total += v; calls += 1; v - x[2] }, x[1]); root * total / calls as f64 }
    borrowed_with_no_captures { adaptive(&|v| v.sin() * v, x[0], x[1], 1) * { let mut y = x.to_vec(); drive(&mut |t: f64, y: &[f64], k: &mut Vec<f64>| k[0] = t * y[1] * y[2], &mut y); y[0] } }
    mutable_argument_only_read { let (mut v, mut total) = (x.to_vec(), 1.0); each(&mut v, |_, e| total *= e.sin() + *e); total * v[1] }
    mutable_sequence_only_read { let (mut y, mut total) = (x.to_vec(), x[0]); drive(|t, y, k| total += (k[0] + t) * y[1] * total, &mut y); total }
    type_aliases { let last: Activation = if x[3] > 0.0 { wave } else { f64::cos }; aliased(wave, &|v| v * x[0], x[1]) * last(x[2]) }
    stored_pointers { let mut schedule = Schedule::new(x[0] * x[1], wave); let first = schedule.at(2); schedule.replace(f64::sqrt); first * schedule.at(3) * Schedule::new(x[2], |t| t * 0.5).at(1) }
    snapshots_in_a_closure { let mut total: f64 = x[0]; let mut y = x.to_vec(); each(&mut y, |_, e| { #[checkpoint(snapshots = 2)] for _ in 0..4 { let sum = &mut total; *sum = (*sum + *e).sin(); } }); total * y[1] }
    boxed_choice { let k = x[0]; let g: Box<dyn Fn(f64) -> f64> = match x.len() { 0 => panic!("empty"), 6 => Box::new(move |v| (v * k).sin()), _ => Box::new(wave) }; adaptive(&*g, x[1], x[2], 1) * trapezoid(&g, x[1], x[3]) }
    choice_passed_on { let f = if x.len() > 2 { f64::exp } else { f64::sin }; trapezoid(f, x[0], x[1]) * x.iter().copied().map(f).sum::<f64>() }
    choice_called_with_a_constant { let f: fn(f64) -> f64 = if x[0] > 0.0 { f64::exp } else { |v| v.to_bits() as f64 * 1e-19 }; f(2.0) * x[0] * x[1] }
    two_wrappers_of_a_parameter { secant(|v| (v * x[0]).exp(), x[1]) }
    a_parameter_beside_its_wrapper { secant_beside(|v| (v * x[0]).exp(), x[1]) }
    one_parameter_twice { doubled(&|v| 3.0 + (v * x[0]).sin(), x[1]) }
    two_closures { let k = x[0]; newton(|v| v * v * k - x[2], |v| 2.0 * v * k, x[1]) }
    generic_float { trapezoid(|t| t * x[0], x[1], x[2]) * trapezoid(f64::exp, x[0], x[1]) * trapezoid(wave, x[0], x[1]) }
    arrays { explicit_steps(|_, y| [y[1] * x[0], -y[0]], [x[1], x[2]], 0.1)[0] * explicit_steps(oscillator, [x[3], x[4]], x[5])[1] }
    slices { descend(&|p| p.iter().map(|v| (v * x[0]).sin()).sum(), x).iter().map(|v| v * v).sum() }
    pointer_given_to_map { mapped(x, wave).iter().product() }
    fallible_closure { fallible(|v| if v > 100.0 { Err("big") } else { Ok(v.sin() * x[0]) }, x[1]).unwrap() }
    integer_argument { indexed(3, |i| x[i] * x[i + 1]) }
    recursion { adaptive(&|v| (v * x[0]).sin(), x[1], x[2], 2) * adaptive_generic(&wave, x[1], x[3], 2) }
    optional_observer { optional(x[0], None) }
    generic_parameters { with_params(model, &Parameters { a: x[0] }, x[1]) }
    generator { let mut rng = Lcg(1); sampled(|| rng.draw(), x[0]) }
    generator_used_around { let mut rng = Lcg(1); let first = rng.draw(); sampled(|| rng.draw() * x[1], x[0]) * first * rng.draw() }
    snapshots { fixed_point(|v| (v * x[0]).cos(), x[1]) }
    element_visitor { let mut v = x.to_vec(); let mut run = 1.0; each(&mut v, |i, e| { run *= *e; *e = run + i as f64 }); v[2] * v[5] }
    counted_right_hand_side { let mut y = x.to_vec(); let mut n = 0; drive(|t, y, k| { n += 1; for i in 0..y.len() { k[i] = t * y[i].sin() * x[0]; } }, &mut y); y[0] * y[1] * n as f64 }
    chosen_by_if { let f: fn(f64) -> f64 = if x[0] > x[1] { f64::sin } else { wave }; f(x[2]) * trapezoid(f, x[3], x[4]) }
    chosen_by_match { let f = match x.len() { 1 => f64::sin, 6 => wave, _ => f64::cos }; f(x[2]) }
    typed_locals { let f: fn(f64) -> f64 = wave; let g: &dyn Fn(f64) -> f64 = &|v| v * x[0]; f(g(x[1])) }
    boxed_local { let g: Box<dyn Fn(f64) -> f64> = Box::new(|v| v * x[0]); g(x[1]) }
}
