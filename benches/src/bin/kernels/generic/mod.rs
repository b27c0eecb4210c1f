//! Four generic functions, which the `echidna` tape can run too.

mod by_hand;
mod ours;

use std::hint::black_box;

use autodiff_bench::{assert_agree, fastest, samples};
use echidna::Reverse;
use ours::{scalar, vector};

/// Checks that the gradients agree, then prints a row of the table. Each closure adds its gradient to the buffer.
fn compare(
    name: &str,
    x: &[f64],
    plain: impl Fn(&[f64]) -> f64,
    mut with_simd: impl FnMut(&[f64], &mut [f64]) -> f64,
    mut without_simd: impl FnMut(&[f64], &mut [f64]) -> f64,
    mut by_hand: impl FnMut(&[f64], &mut [f64]) -> f64,
    on_tape: impl Fn(&[Reverse<f64>]) -> Reverse<f64>,
) {
    let [mut a, mut b, mut c] = [(); 3].map(|()| vec![0.0; x.len()]);
    assert_agree(name, &[with_simd(x, &mut a), without_simd(x, &mut b), by_hand(x, &mut c)], &[plain(x); 3]);
    let expected = echidna::grad(&on_tape, x);
    [&a, &b, &c].into_iter().for_each(|gradient| assert_agree(name, gradient, &expected));

    let [plain, ours, scalar, hand, tape] = fastest([
        &mut || _ = black_box(plain(black_box(x))),
        &mut || _ = black_box(with_simd(black_box(x), black_box(&mut a))),
        &mut || _ = black_box(without_simd(black_box(x), black_box(&mut b))),
        &mut || _ = black_box(by_hand(black_box(x), black_box(&mut c))),
        &mut || _ = black_box(echidna::grad(&on_tape, black_box(x))),
    ]);
    let ratios = [ours, scalar, hand, tape].map(|time| format!("{:.2}", time / plain));
    println!("| {name} | {plain:.0} | {} |", ratios.join(" | "));
}

pub fn print_table() {
    println!("| Function | Value, ns | Ours | Ours, `simd = false` | By hand | echidna |");
    println!("| --- | --- | --- | --- | --- | --- |");
    compare(
        "Rosenbrock, n = 1000",
        &samples(1000, 1),
        vector::rosenbrock,
        |x, dx| vector::rosenbrock::vjp(x, dx, 1.0),
        |x, dx| scalar::rosenbrock::vjp(x, dx, 1.0),
        by_hand::rosenbrock,
        vector::rosenbrock,
    );
    let mut scratch = vec![0.0; 10_000];
    compare(
        "Log-sum-exp, n = 10000",
        &samples(10_000, 2),
        vector::log_sum_exp,
        |x, dx| vector::log_sum_exp::vjp(x, dx, 1.0),
        |x, dx| scalar::log_sum_exp::vjp(x, dx, 1.0),
        |x, dx| by_hand::log_sum_exp(x, dx, &mut scratch),
        vector::log_sum_exp,
    );
    let labels: Vec<_> = samples(10_000, 3).into_iter().map(f64::signum).collect();
    let constant_labels: Vec<_> = labels.iter().copied().map(Reverse::constant).collect();
    compare(
        "Logistic loss, n = 10000",
        &samples(10_000, 4),
        |x| vector::logistic_loss(x, &labels),
        |x, dx| vector::logistic_loss::vjp(x, dx, &labels, 1.0),
        |x, dx| scalar::logistic_loss::vjp(x, dx, &labels, 1.0),
        |x, dx| by_hand::logistic_loss(x, &labels, dx),
        |x| vector::logistic_loss(x, &constant_labels),
    );
    macro_rules! four_numbers {
        ($module:ident) => {
            |x, dx| {
                let (&[a, b, c, d], [da, db, dc, dd]) = (x, dx) else { unreachable!() };
                $module::scalar::vjp(a, da, b, db, c, dc, d, dd, 1.0)
            }
        };
    }
    compare(
        "Scalar, 30 operations",
        &[0.7, -1.3, 0.4, 0.9],
        |x| vector::scalar(x[0], x[1], x[2], x[3]),
        four_numbers!(vector),
        four_numbers!(scalar),
        |x, dx| by_hand::scalar([x[0], x[1], x[2], x[3]], dx),
        |x| vector::scalar(x[0], x[1], x[2], x[3]),
    );
}
