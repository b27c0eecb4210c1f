//! A user's own containers: trees, and matrices with `Index` and `IndexMut`.

use std::ops::{Index, IndexMut};

use autodiff_core::{Differentiable, Workspace, differentiable};
use autodiff_tests::check::check_all_modes;

#[derive(Clone, Differentiable)]
enum Formula {
    Leaf(f64),
    Product(Box<Formula>, Box<Formula>),
    Sum(Vec<Self>),
}

#[differentiable(hessian)]
impl Formula {
    fn value(&self) -> f64 {
        match self {
            Self::Leaf(value) => value.sin(),
            Self::Product(left, right) => left.value() * right.value(),
            Self::Sum(terms) => terms.iter().map(|term| term.value()).sum(),
        }
    }

    fn scale(&mut self, by: f64) {
        match self {
            Self::Leaf(value) => *value *= by,
            Self::Product(left, _) => left.scale(by * by),
            Self::Sum(terms) => terms.iter_mut().for_each(|term| term.scale(by)),
        }
    }
}

#[test]
fn a_trees_methods_call_themselves_on_its_branches() {
    #[differentiable(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut tree = Formula::Leaf(x[0]);
        for pair in x[1..5].chunks(2) {
            let sum = Formula::Sum(vec![tree, Formula::Leaf(pair[0])]);
            tree = Formula::Product(Box::new(sum), Box::new(Formula::Leaf(pair[1])));
        }
        tree.scale(0.5 * x[5]);
        tree.value()
    }
    check_all_modes(f, |x| f::grad(x), |x, v| f::jvp(x, v), |x, v| f::hvp(x, v));
}

#[test]
fn passing_a_call_on_to_another_type_is_no_recursion() {
    #[derive(Differentiable)]
    struct Square(f64);
    #[derive(Differentiable)]
    enum Shape {
        Square(Square),
        Point,
    }
    #[differentiable(reverse)]
    impl Square {
        fn area(&self) -> f64 {
            self.0 * self.0
        }
    }
    #[differentiable(reverse)]
    impl Shape {
        fn area(&self) -> f64 {
            if let Self::Square(square) = self { square.area() } else { 0.0 }
        }
    }
    let (shape, mut workspace) = (Shape::Square(Square(3.0)), Workspace::new());
    let mut gradient = shape.zero_tangent();
    assert_eq!(shape.area_vjp_in(&mut workspace, &mut gradient, 1.0), Ok(9.0));
    assert!(matches!(gradient, ShapeTangent::Square(SquareTangent(6.0))));
    assert_eq!((workspace.high_water(), Shape::Point.area()), (0, 0.0));
}

#[derive(Clone, Differentiable)]
struct Matrix<T> {
    columns: usize,
    entries: Vec<T>,
}

#[derive(Clone, Copy, Differentiable)]
struct Fixed<const N: usize>([[f64; N]; N]);

#[derive(Clone, Copy, Differentiable)]
struct Vector<const N: usize>([f64; N]);

#[differentiable(hessian)]
mod indexing {
    use super::{Fixed, Index, IndexMut, Matrix, Vector};
    use super::{FixedTangent, MatrixTangent, VectorTangent};

    impl<T> Index<(usize, usize)> for Matrix<T> {
        type Output = T;

        fn index(&self, (row, column): (usize, usize)) -> &T {
            &self.entries[row * self.columns + column]
        }
    }

    impl<T> IndexMut<(usize, usize)> for Matrix<T> {
        fn index_mut(&mut self, at: (usize, usize)) -> &mut Self::Output {
            assert!(at.1 < self.columns, "no such column");
            &mut self.entries[at.0 * self.columns + at.1]
        }
    }

    impl<const N: usize> Index<(usize, usize)> for Fixed<N> {
        type Output = f64;

        fn index(&self, (row, column): (usize, usize)) -> &f64 {
            &self.0[column][row]
        }
    }

    impl<const N: usize> IndexMut<(usize, usize)> for Fixed<N> {
        fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
            &mut self.0[column][row]
        }
    }

    impl<const N: usize> Index<usize> for Vector<N> {
        type Output = f64;

        fn index(&self, axis: usize) -> &f64 {
            &self.0[N - 1 - axis]
        }
    }

    impl<const N: usize> IndexMut<usize> for Vector<N> {
        fn index_mut(&mut self, axis: usize) -> &mut f64 {
            &mut self.0[N - 1 - axis]
        }
    }
}

#[test]
fn a_matrix_is_written_by_a_tuple() {
    #[differentiable(hessian)]
    fn eliminate(matrix: &mut Matrix<f64>) {
        let factor = matrix[(1, 0)] / matrix[(0, 0)];
        for column in 0..matrix.columns {
            matrix[(1, column)] -= factor * matrix[(0, column)];
            matrix[(0, column)] *= matrix[(1, 2)];
        }
    }
    #[differentiable(hessian)]
    fn f(x: &[f64]) -> f64 {
        let mut matrix = Matrix { columns: 3, entries: x.to_vec() };
        eliminate(&mut matrix);
        matrix[(0, 0)] = matrix[(1, 1)].sin();
        matrix.entries.iter().map(|entry| entry.atan()).sum()
    }
    check_all_modes(f, |x| f::grad(x), |x, v| f::jvp(x, v), |x, v| f::hvp(x, v));
}

#[test]
fn const_generic_containers_are_read_and_written() {
    #[differentiable(hessian)]
    fn f(x: &[f64]) -> f64 {
        let (mut matrix, mut vector) = (Fixed([[x[0], x[1]], [x[2], x[3]]]), Vector([x[4], x[5]]));
        for i in 0..2 {
            matrix[(i, 1)] += vector[i] * matrix[(1, 0)];
            vector[i] *= matrix[(0, i)];
        }
        vector[0] * matrix.0[1][1] + vector.0[0].sin()
    }
    check_all_modes(f, |x| f::grad(x), |x, v| f::jvp(x, v), |x, v| f::hvp(x, v));
}

#[test]
fn a_traits_method_recurses() {
    #[differentiable(reverse, recursive)]
    trait Weight {
        fn weight(&self) -> f64;
    }
    #[derive(Differentiable)]
    struct Node(f64, Vec<Node>);
    #[differentiable(reverse, recursive)]
    impl Weight for Node {
        fn weight(&self) -> f64 {
            self.0 * self.1.iter().map(|child| child.weight()).product::<f64>()
        }
    }
    let gradient = Node(2.0, vec![Node(3.0, vec![]), Node(5.0, vec![])]).weight_grad();
    assert_eq!([gradient.0, gradient.1[0].0, gradient.1[1].0], [15.0, 10.0, 6.0]);
}
