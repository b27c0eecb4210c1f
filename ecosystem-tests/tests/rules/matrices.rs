use autodiff_core::{Differentiable, check_gradient, differentiable};
use autodiff_tests::check::{assert_close, panic_message};
use nalgebra::{Cholesky, DMatrix, DVector, DVectorView, Matrix2, Matrix2x3, Matrix3, Matrix4, RowDVector, RowVector3};
use nalgebra::{Vector2, Vector3, Vector4};

/// A different weight for each entry, and a curve so that a linear rule has second derivatives to pass on.
#[differentiable(hessian)]
fn weigh(m: &DMatrix<f64>) -> f64 {
    m.iter().enumerate().map(|(i, entry)| (0.3 * entry + i as f64).sin()).sum()
}

#[differentiable(hessian)]
fn weigh3(m: Matrix3<f64>) -> f64 {
    m.iter().enumerate().map(|(i, entry)| (0.3 * entry + i as f64).sin()).sum()
}

#[differentiable(hessian)]
fn weigh_vector(v: &DVector<f64>) -> f64 {
    v.iter().enumerate().map(|(i, entry)| (0.3 * entry + i as f64).sin()).sum()
}

/// Not symmetric, and with a heavy diagonal if `shift` is large.
#[differentiable(hessian, wrt(x))]
fn filled(x: &[f64], rows: usize, columns: usize, shift: f64) -> DMatrix<f64> {
    let entry = |i: usize, j: usize| (x[(i + 2 * j) % 6] + (i * i + 3 * j) as f64).sin();
    DMatrix::from_fn(rows, columns, entry) + DMatrix::identity(rows, columns) * shift
}

#[differentiable(hessian)]
fn length_of(view: DVectorView<'_, f64>) -> f64 {
    view.norm()
}

programs! {
    x;
    constructors {
        let (a, b) = (Vector3::new(x[0], x[1], 2.0), Vector3::from([x[2], x[3], x[4]]));
        let mut m = Matrix3::from_columns(&[a, b, Vector3::from_element(x[5])]) + Matrix3::from_diagonal(&a);
        m.set_column(1, &Vector3::from_column_slice(&x[3..]));
        m.set_row(2, &RowVector3::new(x[0], x[2], x[4]));
        m[(0, 1)] *= x[2];
        m.m23 = x[1] * m.m31;
        let wide = Matrix2x3::from_row_slice(x) - Matrix2x3::new(x[5], 1.0, x[3], x[2], x[1], 0.0) * 0.3;
        let c: Vector3<f64> = [x[1], x[3], x[5]].into();
        weigh3(m + wide.tr_mul(&wide)) + weigh3(Matrix3::from_fn(|i, j| c[i] * x[j]) + Matrix3::from_diagonal_element(x[0]))
    }
    dynamic_constructors {
        let mut m = DMatrix::from_row_slice(2, 3, x) + DMatrix::from_column_slice(2, 3, x) * 0.3;
        let (rows, columns) = m.shape();
        m += DMatrix::from_vec(rows, columns, x.iter().map(|x| x * x).collect()) + DMatrix::zeros(rows, columns);
        m -= DMatrix::from_element(m.nrows(), m.ncols(), x[1]) + DMatrix::from_diagonal_element(2, 3, x[4]);
        m.set_column(2, &DVector::from_fn(2, |i, _| x[i] * x[5]));
        m.set_row(0, &RowDVector::from_row_slice(&x[1..4]));
        let v = DVector::from_vec(x[..3].to_vec()) + DVector::from_element(3, x[3]);
        weigh(&m) + weigh(&DMatrix::from_diagonal(&v))
    }
    arithmetic {
        let (a, b, k) = (Vector3::from_column_slice(&x[..3]), Vector3::from_row_slice(&x[3..]), x[0] * x[5]);
        let mut c = -a + k * b - a / x[4];
        c *= x[1];
        c /= x[2];
        c.y *= c[2];
        let total: Vector3<f64> = [a, b].iter().map(|v| v * k).sum();
        weigh3(Matrix3::from_columns(&[c, total.abs(), a.cross(&b)]) + b.cross_matrix())
            + weigh3(Matrix3::from_columns(&[a.component_mul(&b), a.component_div(&b), a.add_scalar(k).scale(x[1]).unscale(x[3])]))
            + a.xy().perp(&Vector2::new(x[4], x[5])) * a.to_homogeneous().xyz().map(|t| t * k).z
    }
    reductions {
        let (m, v) = (filled(x, 3, 4, 0.0), Vector4::from_column_slice(&x[2..]));
        let square = m.columns(1, 3);
        m.sum() * m.mean() + m.max() * v.min() + m.norm() * v.norm_squared() + square.trace() * v.dot(&m.row_sum().transpose())
            + weigh(&m.normalize()) + v.try_normalize(1e-9).unwrap().w + m.row_mean()[2] * m.column_mean()[1]
            + weigh_vector(&m.column_sum()) * weigh_vector(&square.diagonal())
    }
    views {
        let (m, fixed) = (filled(x, 4, 5, 0.0), Matrix4::from_fn(|i, j| x[i] * x[j + 2]));
        let mut total = weigh(&m.view((1, 2), (3, 2)).into_owned()) + weigh(&m.rows(1, 2).transpose());
        for j in 0..m.ncols() {
            let column = m.column(j);
            total += column.dot(&fixed.column(j % 4)) * column[1] + length_of(column) * m[(j % 4, j)];
        }
        let corner = fixed.fixed_view::<3, 3>(1, 0) * 2.0 + fixed.fixed_rows::<3>(0).fixed_columns::<3>(1);
        total + weigh3(corner) + m.row(2).iter().map(|entry| entry * entry).sum::<f64>() + m.row(1).clone_owned().norm()
    }
    products {
        let (a, b, v) = (filled(x, 9, 7, 0.0), filled(x, 7, 8, 1.0), DVector::from_fn(7, |i, _| x[i % 6]));
        let mut small = Matrix3::from_fn(|i, j| x[i] * x[j + 3]);
        small *= small.transpose();
        let outer = &v * (v.transpose() * &b);
        weigh(&(&a * &b)) + weigh(&b.tr_mul(&a.transpose())) + weigh_vector(&(&a * &v)) + weigh(&outer) + weigh3(small * 0.1)
    }
    products_with_one_short_side {
        let (tall, wide) = (filled(x, 9, 3, 0.0), filled(x, 3, 8, 1.0));
        weigh(&(&tall * &wide)) + weigh(&(tall.transpose() * &tall)) + weigh(&tall.tr_mul(&filled(x, 9, 2, 0.0)))
    }
    an_operand_twice_or_constant {
        let (a, data) = (filled(x, 7, 7, 0.0), DMatrix::from_fn(7, 7, |i, j| (i as f64 - 0.3 * j as f64).cos()));
        let square = &a * &a;
        let moved = square;
        weigh(&(&data * &moved - &a * &data)) + weigh(&moved)
    }
    inverses_and_determinants {
        let (large, small) = (filled(x, 7, 7, 4.0), Matrix3::from_fn(|i, j| x[i + j] * x[5 - j]) + Matrix3::identity() * 9.0);
        weigh(&(large.clone().try_inverse().unwrap() * 9.0)) + weigh3(small.try_inverse().unwrap() * 9.0)
            + 1e-4 * large.determinant() + 1e-2 * small.determinant()
    }
    singular_determinants {
        let mut m = filled(x, 4, 4, 0.0);
        m.set_column(3, &DVector::from_fn(4, |i, _| x[i]));
        let twice = m.column(1) * 2.0;
        m.set_column(2, &twice);
        (m.determinant() + Matrix2::new(x[0], x[1], x[2], x[3]).determinant()).sin()
    }
    lu_solves {
        // The heavy diagonal is in the wrong rows, so that they are exchanged.
        let shifted = filled(x, 7, 7, 5.0);
        let lu = DMatrix::from_fn(7, 7, |i, j| shifted[((i + 2) % 7, j)]).lu();
        let v = DVector::from_fn(7, |i, _| x[i % 6]);
        weigh(&lu.solve(&filled(x, 7, 8, 0.0)).unwrap()) + weigh_vector(&lu.solve(&v).unwrap())
            + weigh(&lu.try_inverse().unwrap()) + 1e-4 * lu.determinant()
    }
    cholesky_solves {
        let factors = filled(x, 4, 4, 6.0).cholesky().unwrap();
        let fixed = Cholesky::new(Matrix2::new(9.0 + x[0], x[1], x[2], 9.0 + x[3])).unwrap();
        weigh(&factors.solve(&filled(x, 4, 2, 0.0))) + weigh(&factors.l()) + weigh(&factors.inverse())
            + factors.ln_determinant() + 0.1 * fixed.determinant() + fixed.solve(&Vector2::new(x[4], 1.0)).y * fixed.unpack().m21
    }
    triangular_solves {
        let (a, b) = (filled(x, 5, 5, 3.0), filled(x, 5, 2, 1.0));
        weigh(&a.solve_lower_triangular(&b).unwrap()) + 2.0 * weigh(&a.solve_upper_triangular(&b).unwrap())
            + 3.0 * weigh(&a.tr_solve_lower_triangular(&b).unwrap()) + 4.0 * weigh(&a.tr_solve_upper_triangular(&b).unwrap())
    }
}

#[derive(Clone, Differentiable)]
struct Layer {
    weights: DMatrix<f32>,
    bias: Vector2<f32>,
}

#[differentiable(reverse, forward)]
fn output(layer: &Layer, input: Vector3<f32>) -> Vector2<f32> {
    (layer.bias + &layer.weights * input).map(f32::tanh)
}

#[test]
fn gradients_and_jacobians_have_the_values_types() {
    #[differentiable(reverse)]
    fn first(layer: &Layer) -> f32 {
        output(layer, Vector3::new(1.0, 2.0, 3.0)).x
    }
    let layer = Layer { weights: DMatrix::zeros(2, 3), bias: Vector2::zeros() };
    let gradient = first::grad(&layer);
    assert_eq!(gradient.weights, DMatrix::from_row_slice(2, 3, &[1.0, 2.0, 3.0, 0.0, 0.0, 0.0]));
    assert!(check_gradient(|layer| first(layer).into(), &layer, &gradient, 1e-2).error < 1e-2);
    assert_eq!(output::jacobian(&layer, Vector3::x())[1].0.bias, Vector2::y());
}

#[test]
fn a_gradient_of_another_shape_panics() {
    let message = panic_message(|| weigh::vjp(&DMatrix::zeros(2, 3), &mut DMatrix::zeros(3, 2), 1.0));
    assert!(message.contains("has length 2, but the value has length 3"), "{message}");
}

#[test]
fn a_singular_matrix_has_cofactors() {
    #[differentiable(reverse)]
    fn determinant(m: Matrix4<f64>) -> f64 {
        m.determinant()
    }
    let diagonal = |entries| Matrix4::from_diagonal(&Vector4::from(entries));
    assert_eq!(determinant::grad(diagonal([2.0, 0.0, 3.0, 4.0])), diagonal([0.0, 24.0, 0.0, 0.0]));
}

#[test]
fn an_unused_row_may_be_nan() {
    #[differentiable(reverse)]
    fn first_row(a: &DMatrix<f64>, v: &DVector<f64>) -> f64 {
        let _unused = (a.norm(), a.map(f64::sqrt));
        (a * v)[0]
    }
    let a = DMatrix::from_row_slice(2, 2, &[1.0, 2.0, f64::NAN, f64::INFINITY]);
    assert_close(first_row::grad(&a, &DVector::repeat(2, 1.0)).1.as_slice(), &[1.0, 2.0], 0.0, "by the vector");
}

#[test]
fn a_zero_seed_or_tangent_gives_zero() {
    #[differentiable(hessian)]
    fn spoiled(m: &DMatrix<f64>, v: &DVector<f64>, k: f64) -> f64 {
        let by_inverse = m.clone().try_inverse().map_or(0.0, |inverse| inverse.sum());
        let by_lu = m.clone().lu().solve(v).map_or(0.0, |x| x.sum());
        let by_triangle = m.solve_lower_triangular(v).map_or(0.0, |x| x.sum());
        let by_factor = m.clone().cholesky().map_or(0.0, |factor| factor.l().sum() + factor.ln_determinant());
        let rest = m.determinant() + v.norm() + v.norm_squared() + v.normalize().sum() + (m * v).sum();
        let all = by_inverse + by_lu + by_triangle + by_factor + rest;
        if k > 0.0 { k * k } else { all + k }
    }
    for (side, entry, element) in
        [(2, 1e-320, 0.0), (2, f64::INFINITY, 1.0), (8, 1.0, f64::INFINITY), (8, 1.0, f64::NAN)]
    {
        let (m, v) = (DMatrix::from_diagonal_element(side, side, entry), DVector::repeat(side, element));
        let zeros = |k: f64| (m.zero_tangent(), v.zero_tangent(), k);
        let (d_m, d_v, _) = zeros(0.0);
        assert_eq!(spoiled::grad_and_hvp(&m, &m, &v, &v, 3.0, 1.0), (zeros(6.0), zeros(2.0)));
        assert_eq!(spoiled::jvp(&m, &d_m, &v, &d_v, -3.0, 1.0).1, 1.0);
        assert_eq!(spoiled::hvp(&m, &d_m, &v, &d_v, -3.0, 1.0), zeros(0.0));
    }
}

#[test]
fn a_zero_slope_gives_zero_against_an_infinite_seed() {
    #[differentiable(reverse)]
    fn roots(m: &DMatrix<f64>, v: &DVector<f64>) -> f64 {
        (m * v).sum().sqrt() + v.norm_squared().sqrt() + v.norm().sqrt() + v.dot(v).sqrt()
    }
    for side in [2, 8] {
        let (m, v) = (DMatrix::zeros(side, side), DVector::zeros(side));
        assert_eq!(roots::grad(&m, &v), (m, v));
    }
}

#[test]
fn an_unused_column_of_a_solution_may_be_nan() {
    #[differentiable(reverse)]
    fn first_column(m: Matrix2<f64>, b: Matrix2<f64>) -> f64 {
        m.lu().solve(&b).unwrap()[(0, 0)] + m.solve_upper_triangular(&b).unwrap()[(0, 0)]
    }
    let (by_m, _) = first_column::grad(Matrix2::identity(), Matrix2::new(1.0, f64::NAN, 2.0, f64::INFINITY));
    assert_eq!(by_m, Matrix2::new(-2.0, -4.0, 0.0, 0.0));
}

#[test]
fn a_norm_has_slopes_where_its_square_is_out_of_range() {
    #[differentiable(reverse)]
    fn norm(v: Vector2<f64>) -> f64 {
        v.norm()
    }
    for scale in [1e-200, 1e200] {
        assert_close(norm::grad(Vector2::new(3.0, -4.0) * scale).as_slice(), &[0.6, -0.8], 1e-15, "the slopes");
    }
}
