use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::check::panic_message;
use ndarray::{Array, Array1, Array2, Array3, ArrayD, ArrayView1, ArrayView2, Axis, Ix2, NewAxis, Order, ShapeBuilder};
use ndarray::{Zip, array, s};

/// A different weight for each element, and a curve so that a linear rule has second derivatives to pass on.
#[differentiable(hessian)]
fn weigh(a: ArrayD<f64>) -> f64 {
    let flat = a.to_shape(a.len()).unwrap();
    flat.iter().enumerate().map(|(i, element)| (0.3 * element + i as f64).sin()).sum()
}

#[differentiable(hessian)]
fn weigh2(a: ArrayView2<f64>) -> f64 {
    weigh(a.to_owned().into_dyn())
}

#[differentiable(hessian)]
fn filled(x: &[f64], rows: usize, columns: usize) -> Array2<f64> {
    Array2::from_shape_fn((rows, columns), |(i, j)| (x[(i + 2 * j) % 6] + (i * i + 3 * j) as f64).sin())
}

programs! {
    x;
    constructors {
        let v = Array1::from_vec(x[..3].to_vec()) + Array1::from_shape_fn(3, |i| x[i] * x[5]);
        let mut a = Array2::from_diag(&v) + Array2::from_diag_elem(3, x[4]) * Array2::from_elem((3, 3), x[3]);
        a[[0, 1]] = x[2];
        a[(2, 0)] += a[(1, 1)] * a[[0, 1]];
        a += &Array2::<f64>::ones((a.shape()[0], a.ncols()));
        let backwards = ArrayView2::from_shape((2, 3).strides((-3_isize as usize, 1)), x).unwrap();
        weigh2(a.view()) + weigh2(backwards) + weigh(Array::from_shape_vec((2, 3).f(), x.to_vec()).unwrap().into_dyn())
    }
    broadcasting {
        let (a, row, column) = (filled(x, 3, 4), ArrayView1::from(&x[2..]), filled(x, 3, 1) + 2.0);
        let mut b = (&a + &row) * &column - &row / &column;
        b *= &row;
        b -= x[0];
        b /= x[1];
        weigh2((x[2] * -b + x[3] / (a + 3.0)).view()) + weigh2(row.broadcast((2, 4)).unwrap())
    }
    elementary_functions {
        let a = filled(x, 2, 3) * 0.4 + 0.5;
        let first = a.exp() + a.ln() * a.sqrt() + a.powi(3) * a.powf(x[0]) + a.recip() + (&a - 0.77).abs() + a.tanh();
        weigh2((first + a.sin() * a.cos() + a.atan() * a.ln_1p() + a.exp_m1()).view())
    }
    slices {
        let cube = Array3::from_shape_fn((2, 3, 4), |(i, j, k)| x[(i + j + k) % 6] * x[k]);
        let a = cube.index_axis(Axis(1), 2);
        let mut total = weigh2(cube.slice(s![-1, ..;-2, 1..])) + weigh2(a.t()) + weigh2(cube.slice(s![1, NewAxis, 0, ..-1;2]));
        for i in 0..a.nrows() {
            total += a.row(i).dot(&a.row(1 - i)) * a.column(i).sum() + a.diag()[i].powi(2);
        }
        total + weigh(cube.select(Axis(2), &[3, 0, 3]).permuted_axes([1, 2, 0]).into_dyn())
    }
    reshaping {
        let a = filled(x, 3, 4);
        let by_columns = a.to_shape(((2, 6), Order::ColumnMajor)).unwrap();
        let again = a.clone().into_shape_with_order(vec![6, 2]).unwrap().into_dimensionality::<Ix2>().unwrap();
        weigh2(by_columns.into_owned().view()) + weigh(again.reversed_axes().insert_axis(Axis(1)).into_dyn())
    }
    reductions {
        let a = filled(x, 3, 4);
        a.sum() * a.mean().unwrap() + weigh(a.sum_axis(Axis(0)).into_dyn()) + weigh(a.t().mean_axis(Axis(0)).unwrap().into_dyn())
    }
    products {
        let (a, b, v) = (filled(x, 9, 7), filled(x, 8, 7), Array1::from_shape_fn(7, |i| x[i % 6]));
        weigh2(a.dot(&b.t()).view()) + weigh(a.dot(&v).into_dyn()) + weigh(v.dot(&b.t()).into_dyn()) + v.dot(&a.row(1))
            + weigh2(filled(x, 2, 3).dot(&filled(x, 3, 4)).view())
    }
    closures {
        let (mut a, b, data) = (filled(x, 2, 3), filled(x, 3, 2), array![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
        a.mapv_inplace(|element| element * x[0]);
        let mut out = Array2::<f64>::zeros(a.raw_dim());
        Zip::from(&mut out).and(&a).and(b.t()).for_each(|out, &a, &b| *out = a * b.exp());
        out += &a.mapv(f64::tanh);
        let mixed = Zip::from(&out).and(&data).map_collect(|out, data| out * data);
        let largest = Zip::from(&a).fold(f64::NEG_INFINITY, |largest, &element| largest.max(element));
        weigh2(mixed.view()) + weigh2(data.mapv(|element| (element * x[1]).sin()).view()) + largest
    }
}

#[derive(Differentiable)]
struct Layer {
    weights: Array2<f32>,
    bias: Array1<f32>,
}

#[differentiable(reverse, wrt(layer))]
fn energy(layer: &Layer, batch: &Array2<f32>) -> f32 {
    let mut total = 0.0;
    for i in 0..batch.nrows() {
        total += (layer.weights.dot(&batch.row(i)) + &layer.bias).mapv(|output| output * output).sum();
    }
    total
}

#[test]
fn gradients_are_arrays_in_any_layout() {
    let (layer, batch) = (Layer { weights: Array2::eye(2), bias: array![0.0, 1.0] }, array![[1.0, 2.0]]);
    let mut gradient = layer.zero_tangent();
    gradient.weights = array![[0.0, 0.0], [100.0, 0.0]].reversed_axes();
    energy::vjp(&layer, &mut gradient, &batch, 1.0);
    assert_eq!((gradient.weights, gradient.bias), (array![[2.0, 104.0], [6.0, 12.0]], array![2.0, 6.0]));
}

#[test]
fn a_zip_of_different_shapes_panics() {
    #[differentiable(reverse)]
    fn paired(a: &Array2<f64>, b: &Array2<f64>) -> f64 {
        Zip::from(a).and(b).fold(0.0, |total, a, b| total + a * b)
    }
    assert!(panic_message(|| paired::grad(&Array2::ones((2, 3)), &Array2::ones((3, 2)))).contains("differ in shape"));
}

#[test]
fn a_zero_factor_gives_zero_against_infinity() {
    #[differentiable(reverse, forward)]
    fn roots(a: &Array2<f64>) -> f64 {
        a.dot(a).sum().sqrt() + (a * a).sqrt().sum() + (a * &a.sqrt()).sum()
    }
    for side in [2, 8] {
        let zeros = Array2::zeros((side, side));
        assert_eq!((roots::jvp(&zeros, &Array2::ones((side, side))).1, roots::grad(&zeros)), (0.0, zeros));
    }
}
