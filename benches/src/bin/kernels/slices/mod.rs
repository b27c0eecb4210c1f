//! Ten loops over slices of `f64`.

mod by_hand;
mod ours;

use std::hint::black_box;

use autodiff_bench::{assert_agree, fastest, samples};
use ours::{scalar, vector};

/// Returns the value at the first slice, and adds the gradient to the second.
type Gradient<'a> = &'a mut dyn FnMut(&[f64], &mut [f64]) -> f64;

/// Checks that the gradients agree and prints a row of the table. Returns our speed-up over the other two.
fn compare(name: &str, len: usize, plain: &dyn Fn(&[f64]) -> f64, gradients: [Gradient; 3]) -> [f64; 2] {
    let (x, [with_simd, without_simd, by_hand]) = (samples(len, 1), gradients);
    let [mut a, mut b, mut c] = [(); 3].map(|()| vec![0.0; len]);
    assert_agree(name, &[with_simd(&x, &mut a), without_simd(&x, &mut b), by_hand(&x, &mut c)], &[plain(&x); 3]);
    [&a, &b].into_iter().for_each(|gradient| assert_agree(name, gradient, &c));

    let [plain, ours, scalar, hand] = fastest([
        &mut || _ = black_box(plain(black_box(&x))),
        &mut || _ = black_box(with_simd(black_box(&x), black_box(&mut a))),
        &mut || _ = black_box(without_simd(black_box(&x), black_box(&mut b))),
        &mut || _ = black_box(by_hand(black_box(&x), black_box(&mut c))),
    ]);
    let ratios = [ours / plain, scalar / plain, hand / plain, scalar / ours, hand / ours];
    println!("| {name} | {plain:.0} | {} |", ratios.map(|ratio| format!("{ratio:.2}")).join(" | "));
    [scalar / ours, hand / ours]
}

/// Compares the versions of `$kernel`, whose arguments after the first are constants.
macro_rules! row {
    ($name:literal, $len:expr, $kernel:ident($($constant:expr),*) $(, $scratch:expr)?) => {
        compare($name, $len, &|x| vector::$kernel(x, $($constant),*), [
            &mut |x, dx| vector::$kernel::vjp(x, dx, $($constant,)* 1.0),
            &mut |x, dx| scalar::$kernel::vjp(x, dx, $($constant,)* 1.0),
            &mut |x, dx| by_hand::$kernel(x, dx, $($constant,)* $($scratch)?),
        ])
    };
}

pub fn print_table() {
    const N: usize = 1000;
    let (data, matrix, coefficients) = black_box((samples(N, 2), samples(100 * 100, 3), samples(16, 4)));
    let groups: Vec<_> = black_box((0..N).map(|i| i * 7919 % 701).collect());
    let mut scratch = vec![0.0; N];

    println!(
        "| Kernel | Value, ns | Ours | Ours, `simd = false` | By hand | Gain from SIMD | Our speed-up over by hand |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let gains = [
        row!("Three-point stencil", N, stencil()),
        row!("Matrix-vector product", 100, matrix_vector(&matrix)),
        row!("All pairs", 200, pairs()),
        row!("Poisson loss by gather", N, gather(&groups, &data)),
        row!("Horner's rule", N, horner(&coefficients)),
        row!("Softplus by a helper", N, helper()),
        row!("Huber loss", N, huber(&data)),
        row!("Cosine similarity", N, cosine(&data)),
        row!("Arc length", N, arc_length()),
        row!("Product", N, product(), &mut scratch),
    ];
    let [over_scalar, over_hand] =
        [0, 1].map(|column| gains.iter().map(|row| row[column]).product::<f64>().powf(1.0 / gains.len() as f64));
    println!("| Geometric mean | | | | | {over_scalar:.2} | {over_hand:.2} |");
}
