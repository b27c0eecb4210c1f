//! Closures, bound and inline.

use autodiff_core::differentiable;

use crate::weigh;

programs! { x;
    called_twice { let f = |a: f64, b: f64| a * b.sin() + x[0]; f(f(x[1], x[2]), x[3]) }
    takes_arrays_and_tuples {
        let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
        let scaled = |pair: (f64, f64)| pair.0 * pair.1.sin();
        let (a, b) = ([x[0], x[1] * x[2]], [x[3], 2.0]);
        scaled((cross(a, b), x[4])) + cross(b, a) * weigh(&a) + a[x.len() % 5] * x[5]
    }
    takes_an_array_as_it_was {
        let product = |a: [f64; 2]| a[0] * a[1];
        let mut first = x[0];
        let before = [first, x[1]];
        first *= x[2];
        let mut after = before;
        after[1] = first * x[3];
        product(before) * product(after).sin() + autodiff_core::detach([x[4], 0.0])[1]
    }
    move_keeps_the_old_value { let mut a = x[0]; let f = move |b: f64| a * b; a *= x[1]; f(a) }
    move_owns_its_state { let mut a = x[0]; let mut f = move |b: f64| { a *= b; a }; f(x[1]) + f(x[2]) * a }
    mutates_its_capture {
        let mut s = 1.0;
        let mut add = |e: f64| s = s * e + 1.0;
        add(x[0]);
        for e in x {
            add(*e);
        }
        s
    }
    pushes_to_its_capture {
        let mut v = Vec::new();
        let mut emit = |e: f64| v.push(e * e);
        emit(x[0]);
        emit(x[3]);
        weigh(&v)
    }
    calls_another {
        let square = |a: f64| a * a;
        let f = |a: f64| square(a + x[0]) * square(a);
        x.iter().copied().map(f).sum()
    }
    returns_early {
        let relu = |a: f64| -> f64 {
            if a < 0.0 {
                return 0.1 * a;
            }
            a * a
        };
        x.iter().map(|e| relu(*e)).sum()
    }
    capture_is_shadowed { let a = x[0]; let f = |b: f64| a * b; let a = x[1]; f(a) }
    returns_a_closure { let times = |a: f64| move |b: f64| a * b; let f = times(x[0]); f(x[1]) * times(x[2])(x[3]) }
    takes_a_mutable_slice {
        let scale = |v: &mut [f64], by: f64| {
            for e in v {
                *e *= by;
            }
        };
        let mut v = x.to_vec();
        scale(&mut v, x[0]);
        scale(&mut v[2..], x[1]);
        weigh(&v)
    }
    computes_an_index { let at = |i: usize, j: usize| i * 3 + j; x[at(0, 1)] * x[at(1, 2)] }
    passed_by_reference { let f = |e: &f64| e * x[0]; x.iter().map(&f).sum::<f64>() * f(&x[1]) }
    question_mark_inside {
        let f = |i: usize| -> Option<f64> { Some(x.get(i)? * x.get(i + 1)?) };
        (0..8).filter_map(f).sum()
    }
    function_bound_to_a_name { let f = f64::sin; f(x[0]) * x[1] }
}

#[test]
fn a_closure_that_gets_only_constants_can_be_passed_to_the_public_functions() {
    #[differentiable(reverse, forward)]
    fn driven<const N: usize>(
        mut state: f64,
        force: impl Fn(f64) -> f64,
        rate: f64,
        weight: &impl Fn(&usize) -> f64,
    ) -> f64 {
        for step in 0..N {
            state = state * rate + force(step as f64) * weight(&step);
        }
        state
    }
    let (offset, weight) = (1.0, |step: &usize| [2.0, 3.0][*step]);
    let force = |time| time + offset;
    assert_eq!(driven::value_and_grad::<2, _, _>(1.0, force, 3.0, &weight), (21.0, (9.0, 8.0)));
    assert_eq!(driven::jvp::<2, _, _>(1.0, 1.0, force, 3.0, 10.0, &weight), (21.0, 89.0));
}

#[test]
fn so_can_one_that_a_method_takes() {
    #[derive(autodiff_core::Differentiable)]
    struct Gain(f64);
    #[differentiable(reverse)]
    impl Gain {
        fn energy<Signal: Fn(usize) -> f64>(&self, signal: Signal) -> f64 {
            (0..3).map(|i| (self.0 * signal(i)).powi(2)).sum()
        }
    }
    assert_eq!(Gain(2.0).energy_grad(|i| i as f64).0, 20.0);
}

#[test]
fn arithmetic_on_copies_of_an_array_is_done_once() {
    #[differentiable(reverse, explain, checkpoint = store)]
    fn twice(x: &[f64], y: f64) -> f64 {
        let wave = |a: [f64; 2]| (a[0] * a[1]).exp();
        x.iter().map(|&v| wave([v, y]) * wave([v, y])).sum()
    }
    #[differentiable(reverse, explain, checkpoint = store)]
    fn once(x: &[f64], y: f64) -> f64 {
        let square = |wave: f64| wave * wave;
        x.iter().map(|&v| square((v * y).exp())).sum()
    }
    let record = |text: &'static str| text.lines().find_map(|line| line.split_once("loop stores")).unwrap().1;
    assert_eq!(record(twice::EXPLAIN), record(once::EXPLAIN));
    assert_eq!(twice::value_and_grad(&[0.0, 0.0], 3.0), (2.0, (vec![6.0, 6.0], 0.0)));
}

#[test]
fn a_call_with_a_closure_under_recompute() {
    #[differentiable(reverse)]
    fn apply(function: impl Fn(f64) -> f64, x: f64) -> f64 {
        function(x)
    }
    #[differentiable(reverse)]
    fn f(x: f64) -> f64 {
        #[checkpoint(recompute)]
        let cube = apply(|square| square * x, x * x);
        cube
    }
    assert_eq!(f::grad(2.0), 12.0);
}
