//! Linear systems, inverses and the Cholesky factor. Their derivatives reuse the factors that the value was found with.

use nalgebra::allocator::Allocator;
use nalgebra::{DMatrixViewMut, DefaultAllocator, Dim, PermutationSequence};

use super::layout::{Gemm, each_entry, form};
use super::types::Element;
use crate::__private::strong_mul;
use crate::Real;
use crate::foreign::kernel::operand::Whole;
use crate::foreign::kernel::product::{Factor, Form, add_product};
use crate::foreign::kernel::{At, Copies, Dots, Kernel, Sums, Tensor, add_scaled, inner};

/// `sum += scale * a * b`
#[inline(always)]
fn multiply<T: Element>(sum: (&mut [T], Form), scale: T, a: Factor<'_, T>, b: Factor<'_, T>) {
    add_product::<T, Gemm<false>>(sum, scale, a, b, true);
}

#[inline(always)]
fn flipped(form: Form, is_transposed: bool) -> Form {
    if is_transposed { form.transposed() } else { form }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Triangle {
    Lower,
    Upper,
    /// The lower one, with ones on the diagonal.
    UnitLower,
}

/// Solves for each column of `b`, with one triangle of `matrix` or its transpose.
#[inline(always)]
fn substitute<T: Real>(matrix: Tensor<'_, T>, triangle: Triangle, is_transposed: bool, b: &mut [T]) {
    let (n, is_upper) = (form(matrix.lengths).rows, triangle == Triangle::Upper);
    for b in b.chunks_exact_mut(n) {
        for step in 0..n {
            let j = if is_upper == is_transposed { step } else { n - 1 - step };
            let (column, others) = (&matrix.numbers[j * n..][..n], if is_upper { 0..j } else { j + 1..n });
            if is_transposed {
                let known = inner(&column[others.clone()], &b[others.clone()]);
                b[j] -= known;
            }
            if triangle != Triangle::UnitLower {
                b[j] = if b[j] == T::zero() || column[j].is_infinite() { T::zero() } else { b[j] / column[j] };
            }
            if !is_transposed {
                let found = b[j];
                add_scaled(&mut b[others.clone()], -found, &column[others]);
            }
        }
    }
}

/// The first operand of a solve.
pub trait System<T: Element> {
    /// Replaces `b` by `A⁻¹ b`, or by `A⁻ᵀ b`.
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T, Y>, is_transposed: bool, b: &mut [T]);

    /// The part of the operand that is `A`, if that is not all of it, and whether `A` is its transpose.
    #[inline(always)]
    fn part(&self) -> Option<(Triangle, bool)> {
        None
    }

    /// `sum -= dA x`, or `dAᵀ x`.
    #[inline(always)]
    fn subtract<Y: Whole<T>>(&self, at: &At<'_, T, Y>, sum: &mut [T], dot: &[T], is_transposed: bool, x: &[T]) {
        let (square, tall) = (flipped(form(at.operands[0].lengths), is_transposed), form(at.result.lengths));
        let Some((triangle, flips)) = self.part() else {
            return multiply((sum, tall), -T::one(), (dot, square), (x, tall));
        };
        each_term(tall, (triangle, flips != is_transposed), |entry, [i, j]| sum[i] -= strong_mul(dot[entry], x[j]));
    }

    /// Adds `g` to the gradient of `B`, and `-g xᵀ` to that of `A`.
    #[inline(always)]
    fn spread<Y: Whole<T>>(&self, at: &At<'_, T, Y>, g: &[T], x: &[T], sums: &mut Sums<'_, T>) {
        let (square, tall) = (form(at.operands[0].lengths), form(at.result.lengths));
        sums[1..].iter_mut().flatten().for_each(|sum| add_scaled(sum, T::one(), g));
        match (&mut sums[0], self.part()) {
            (None, _) => {}
            (Some(sum), None) => multiply((sum, square), -T::one(), (g, tall), (x, tall.transposed())),
            (Some(sum), Some(part)) => each_term(tall, part, |entry, [i, j]| sum[entry] -= strong_mul(g[i], x[j])),
        }
    }
}

/// For a triangle: visits the position of each `Aᵢⱼ`, with those of rows `i` and `j` in each column of `x`.
#[inline(always)]
fn each_term(x: Form, (triangle, is_transposed): (Triangle, bool), mut visit: impl FnMut(usize, [usize; 2])) {
    each_entry(&[x.rows; 2], |i, j, position| {
        let rows = if is_transposed { [j, i] } else { [i, j] };
        if i == j || (i < j) == (triangle == Triangle::Upper) {
            (0..x.columns).for_each(|column| visit(position, rows.map(|row| x.position(row, column))));
        }
    });
}

pub struct ByCholesky;

pub struct ByLu<D: Dim>(pub PermutationSequence<D>)
where
    DefaultAllocator: Allocator<D>;

/// A triangle, or with `true` its transpose.
pub struct ByTriangle(pub Triangle, pub bool);

/// The result is the inverse.
pub struct ByResult;

impl<T: Element> System<T> for ByCholesky {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T, Y>, _: bool, b: &mut [T]) {
        substitute(at.operands[0], Triangle::Lower, false, b);
        substitute(at.operands[0], Triangle::Lower, true, b);
    }
}

impl<T: Element, D: Dim> System<T> for ByLu<D>
where
    DefaultAllocator: Allocator<D>,
{
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T, Y>, is_transposed: bool, b: &mut [T]) {
        let Form { rows, columns, .. } = form(at.result.lengths);
        if is_transposed {
            substitute(at.operands[0], Triangle::Upper, true, b);
            substitute(at.operands[0], Triangle::UnitLower, true, b);
            self.0.inv_permute_rows(&mut DMatrixViewMut::from_slice(b, rows, columns));
        } else {
            self.0.permute_rows(&mut DMatrixViewMut::from_slice(b, rows, columns));
            substitute(at.operands[0], Triangle::UnitLower, false, b);
            substitute(at.operands[0], Triangle::Upper, false, b);
        }
    }
}

impl<T: Element> System<T> for ByTriangle {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T, Y>, is_transposed: bool, b: &mut [T]) {
        substitute(at.operands[0], self.0, is_transposed != self.1, b);
    }

    #[inline(always)]
    fn part(&self) -> Option<(Triangle, bool)> {
        Some((self.0, self.1))
    }
}

impl<T: Element> System<T> for ByResult {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T, Y>, is_transposed: bool, b: &mut [T]) {
        let square = form(at.result.lengths);
        at.with_scratch(|[product]| {
            multiply((product, square), T::one(), (at.result.numbers, flipped(square, is_transposed)), (b, square));
            b.copy_from_slice(product);
        });
    }
}

/// `X = A⁻¹ B`, where `B` is the second operand or else the identity.
pub struct Solve<S>(pub S);

impl<T: Element, S: System<T>> Kernel<T> for Solve<S> {
    type Keeps = Copies;

    const READS_RESULT: bool = true;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        dots[1..].iter().flatten().for_each(|dot| add_scaled(tangent, T::one(), dot));
        if let Some(dot) = dots[0] {
            self.0.subtract(at, tangent, dot, false, at.result.numbers);
        }
        self.0.solve(at, false, tangent);
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        at.with_scratch(|[g]| {
            g.copy_from_slice(seed);
            self.0.solve(at, true, g);
            self.0.spread(at, g, at.result.numbers, sums);
        });
    }

    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        at.with_scratch(|[g, dot_g, dot_x]| {
            g.copy_from_slice(seed);
            self.0.solve(at, true, g);
            self.jvp(at, dots, dot_x);
            self.0.spread(at, g, dot_x, &mut sums[..1]);
            if let Some(dot) = dots[0] {
                self.0.subtract(at, dot_g, dot, true, g);
                self.0.solve(at, true, dot_g);
                self.0.spread(at, dot_g, at.result.numbers, sums);
            }
        });
    }
}

/// `L`, whose tangent is `L Φ(L⁻¹ dA L⁻ᵀ)`. `Φ` keeps the lower triangle and halves the diagonal.
pub struct CholeskyFactor;

fn halve_lower<T: Real>(lengths: &[usize], matrix: &mut [T]) {
    each_entry(lengths, |i, j, position| match i.cmp(&j) {
        core::cmp::Ordering::Less => matrix[position] = T::zero(),
        core::cmp::Ordering::Equal => matrix[position] = matrix[position] / (T::one() + T::one()),
        core::cmp::Ordering::Greater => {}
    });
}

/// Replaces `M` by `L⁻¹ M L⁻ᵀ`, or by `L⁻ᵀ M L⁻¹`.
fn sandwich<T: Real>(l: Tensor<'_, T>, is_transposed: bool, matrix: &mut [T]) {
    for _ in 0..2 {
        substitute(l, Triangle::Lower, is_transposed, matrix);
        each_entry(l.lengths, |i, j, position| {
            if i < j {
                matrix.swap(position, form(l.lengths).position(j, i));
            }
        });
    }
}

impl CholeskyFactor {
    /// Sets `w` to `Φ(L⁻¹ dA L⁻ᵀ)`, and adds `L w` to `dot_l`.
    fn add_tangent<T: Element>(l: Tensor<'_, T>, dot: &[T], w: &mut [T], dot_l: &mut [T]) {
        let square = form(l.lengths);
        w.copy_from_slice(dot);
        sandwich(l, false, w);
        halve_lower(l.lengths, w);
        multiply((dot_l, square), T::one(), (l.numbers, square), (w, square));
    }

    /// Turns zeros into `Φ(aᵀ b)`.
    fn lower_product<T: Element>(lengths: &[usize], a: &[T], b: &[T], product: &mut [T]) {
        let square = form(lengths);
        multiply((product, square), T::one(), (a, square.transposed()), (b, square));
        halve_lower(lengths, product);
    }

    fn spread<T: Real>(l: Tensor<'_, T>, middle: &mut [T], sums: &mut Sums<'_, T>) {
        sandwich(l, true, middle);
        sums.iter_mut().flatten().for_each(|sum| add_scaled(sum, T::one(), middle));
    }
}

impl<T: Element> Kernel<T> for CholeskyFactor {
    type Keeps = Copies;

    const READS_RESULT: bool = true;

    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        let Some(dot) = dots[0] else { return };
        at.with_scratch(|[w]| Self::add_tangent(at.result, dot, w, tangent));
    }

    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        at.with_scratch(|[p]| {
            Self::lower_product(at.result.lengths, at.result.numbers, seed, p);
            Self::spread(at.result, p, sums);
        });
    }

    /// With `P = Φ(Lᵀ seed)` and `dL = L W`, the middle of the sandwich becomes `dP - Wᵀ P - P W`.
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        let (Some(dot), l, square) = (dots[0], at.result, form(at.result.lengths)) else { return };
        at.with_scratch(|[w, dot_l, p, middle]| {
            Self::add_tangent(l, dot, w, dot_l);
            Self::lower_product(l.lengths, l.numbers, seed, p);
            Self::lower_product(l.lengths, dot_l, seed, middle);
            multiply((middle, square), -T::one(), (w, square.transposed()), (p, square));
            multiply((middle, square), -T::one(), (p, square), (w, square));
            Self::spread(l, middle, sums);
        });
    }
}
