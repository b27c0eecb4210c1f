//! Linear systems, inverses and the Cholesky factor. Their derivatives reuse the factors that the value was found with.

use nalgebra::allocator::Allocator;
use nalgebra::{DMatrixViewMut, DefaultAllocator, Dim, PermutationSequence};

use super::layout::{Gemm, each_entry, form};
use super::types::Element;
use crate::__private::strong_mul;
use crate::Real;
use crate::foreign::dense::operand::Whole;
use crate::foreign::dense::product::{Factor, Form, add_product};
use crate::foreign::dense::{At, Copies, Dense, Dots, Kernel, Sums, add_scaled, inner};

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
fn substitute<T: Real>(matrix: Dense<'_, T>, triangle: Triangle, is_transposed: bool, b: &mut [T]) {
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
pub trait System<T> {
    /// Replaces `b` by `A⁻¹ b`, or by `A⁻ᵀ b`.
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T>, is_transposed: bool, b: &mut Y);

    /// The part of the operand that is `A`, if that is not all of it, and whether `A` is its transpose.
    #[inline(always)]
    fn part(&self) -> Option<(Triangle, bool)> {
        None
    }
}

pub struct ByCholesky;

pub struct ByLu<D: Dim>(pub PermutationSequence<D>)
where
    DefaultAllocator: Allocator<D>;

/// A triangle, or with `true` its transpose.
pub struct ByTriangle(pub Triangle, pub bool);

/// The result is the inverse.
pub struct ByResult;

impl<T: Real> System<T> for ByCholesky {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T>, _: bool, b: &mut Y) {
        substitute(at.operands[0], Triangle::Lower, false, b.numbers_mut().as_mut());
        substitute(at.operands[0], Triangle::Lower, true, b.numbers_mut().as_mut());
    }
}

impl<T: Real, D: Dim> System<T> for ByLu<D>
where
    DefaultAllocator: Allocator<D>,
{
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T>, is_transposed: bool, b: &mut Y) {
        let (Form { rows, columns, .. }, mut b) = (form(at.result.lengths), b.numbers_mut());
        if is_transposed {
            substitute(at.operands[0], Triangle::Upper, true, b.as_mut());
            substitute(at.operands[0], Triangle::UnitLower, true, b.as_mut());
            self.0.inv_permute_rows(&mut DMatrixViewMut::from_slice(b.as_mut(), rows, columns));
        } else {
            self.0.permute_rows(&mut DMatrixViewMut::from_slice(b.as_mut(), rows, columns));
            substitute(at.operands[0], Triangle::UnitLower, false, b.as_mut());
            substitute(at.operands[0], Triangle::Upper, false, b.as_mut());
        }
    }
}

impl<T: Real> System<T> for ByTriangle {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T>, is_transposed: bool, b: &mut Y) {
        substitute(at.operands[0], self.0, is_transposed != self.1, b.numbers_mut().as_mut());
    }

    #[inline(always)]
    fn part(&self) -> Option<(Triangle, bool)> {
        Some((self.0, self.1))
    }
}

impl<T: Element> System<T> for ByResult {
    #[inline(always)]
    fn solve<Y: Whole<T>>(&self, at: &At<'_, T>, is_transposed: bool, b: &mut Y) {
        let (square, old) = (form(at.result.lengths), core::mem::replace(b, b.zero_tangent()));
        let inverse = (at.result.numbers, flipped(square, is_transposed));
        multiply((b.numbers_mut().as_mut(), square), T::one(), inverse, (old.numbers().as_ref(), square));
    }
}

/// `X = A⁻¹ B`, where `B` is the second operand or else the identity.
pub struct Solve<S>(pub S);

impl<S> Solve<S> {
    /// For a triangle: visits the position of each `Aᵢⱼ`, with those of rows `i` and `j` in each column of `X`.
    #[inline(always)]
    fn each_term<T>(
        at: &At<'_, T>,
        (triangle, is_transposed): (Triangle, bool),
        mut visit: impl FnMut(usize, [usize; 2]),
    ) {
        let x = form(at.result.lengths);
        each_entry(at.operands[0].lengths, |i, j, position| {
            let rows = if is_transposed { [j, i] } else { [i, j] };
            if i == j || (i < j) == (triangle == Triangle::Upper) {
                (0..x.columns).for_each(|column| visit(position, rows.map(|row| x.position(row, column))));
            }
        });
    }

    /// `sum -= dA x`, or `dAᵀ x`.
    #[inline(always)]
    fn subtract_applied<T: Element>(&self, at: &At<'_, T>, sum: &mut [T], dot: &[T], is_transposed: bool, x: &[T])
    where
        S: System<T>,
    {
        let (square, tall) = (flipped(form(at.operands[0].lengths), is_transposed), form(at.result.lengths));
        match self.0.part() {
            None => multiply((sum, tall), -T::one(), (dot, square), (x, tall)),
            Some((triangle, flips)) => {
                Self::each_term(at, (triangle, flips != is_transposed), |entry, [i, j]| {
                    sum[i] -= strong_mul(dot[entry], x[j])
                });
            }
        }
    }

    /// Adds `g` to the gradient of `B`, and `-g xᵀ` to that of `A`.
    #[inline(always)]
    fn spread<T: Element>(&self, at: &At<'_, T>, g: &[T], x: &[T], sums: &mut Sums<'_, T>)
    where
        S: System<T>,
    {
        let (square, tall) = (form(at.operands[0].lengths), form(at.result.lengths));
        sums[1..].iter_mut().flatten().for_each(|sum| add_scaled(sum, T::one(), g));
        match (&mut sums[0], self.0.part()) {
            (None, _) => {}
            (Some(sum), None) => multiply((sum, square), -T::one(), (g, tall), (x, tall.transposed())),
            (Some(sum), Some(part)) => Self::each_term(at, part, |entry, [i, j]| sum[entry] -= strong_mul(g[i], x[j])),
        }
    }
}

impl<T: Element, S: System<T>> Kernel<T> for Solve<S> {
    type Keeps = Copies;

    const READS_RESULT: bool = true;

    #[inline(always)]
    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        dots[1..].iter().flatten().for_each(|dot| add_scaled(tangent.numbers_mut().as_mut(), T::one(), dot));
        if let Some(dot) = dots[0] {
            self.subtract_applied(at, tangent.numbers_mut().as_mut(), dot, false, at.result.numbers);
        }
        self.0.solve(at, false, tangent);
    }

    #[inline(always)]
    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let mut g = seed.clone();
        self.0.solve(at, true, &mut g);
        self.spread(at, g.numbers().as_ref(), at.result.numbers, sums);
    }

    fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let (mut g, mut dot_g, mut dot_x) = (seed.clone(), seed.zero_tangent(), seed.zero_tangent());
        self.0.solve(at, true, &mut g);
        self.push(at, dots, &mut dot_x);
        self.spread(at, g.numbers().as_ref(), dot_x.numbers().as_ref(), &mut sums[..1]);
        if let Some(dot) = dots[0] {
            self.subtract_applied(at, dot_g.numbers_mut().as_mut(), dot, true, g.numbers().as_ref());
            self.0.solve(at, true, &mut dot_g);
            self.spread(at, dot_g.numbers().as_ref(), at.result.numbers, sums);
        }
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
fn sandwich<T: Real>(l: Dense<'_, T>, is_transposed: bool, matrix: &mut [T]) {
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
    /// `Φ(L⁻¹ dA L⁻ᵀ)`
    fn relative<T: Real, Y: Whole<T>>(l: Dense<'_, T>, dot: &[T], mut relative: Y) -> Y {
        relative.numbers_mut().as_mut().copy_from_slice(dot);
        sandwich(l, false, relative.numbers_mut().as_mut());
        halve_lower(l.lengths, relative.numbers_mut().as_mut());
        relative
    }

    /// `Φ(aᵀ b)`
    fn lower_product<T: Element, Y: Whole<T>>(lengths: &[usize], a: &[T], b: &Y) -> Y {
        let (square, mut product) = (form(lengths), b.zero_tangent());
        multiply(
            (product.numbers_mut().as_mut(), square),
            T::one(),
            (a, square.transposed()),
            (b.numbers().as_ref(), square),
        );
        halve_lower(lengths, product.numbers_mut().as_mut());
        product
    }

    fn spread<T: Real>(l: Dense<'_, T>, middle: &mut [T], sums: &mut Sums<'_, T>) {
        sandwich(l, true, middle);
        sums.iter_mut().flatten().for_each(|sum| add_scaled(sum, T::one(), middle));
    }
}

impl<T: Element> Kernel<T> for CholeskyFactor {
    type Keeps = Copies;

    const READS_RESULT: bool = true;

    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        let (Some(dot), l, square) = (dots[0], at.result, form(at.result.lengths)) else { return };
        let w = Self::relative(l, dot, tangent.clone());
        multiply(
            (tangent.numbers_mut().as_mut(), square),
            T::one(),
            (l.numbers, square),
            (w.numbers().as_ref(), square),
        );
    }

    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let mut p = Self::lower_product(at.result.lengths, at.result.numbers, seed);
        Self::spread(at.result, p.numbers_mut().as_mut(), sums);
    }

    /// With `P = Φ(Lᵀ seed)` and `dL = L W`, the middle of the sandwich becomes `dP - Wᵀ P - P W`.
    fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let (Some(dot), l, square) = (dots[0], at.result, form(at.result.lengths)) else { return };
        let mut dot_l = seed.zero_tangent();
        self.push(at, dots, &mut dot_l);
        let (w, p) = (Self::relative(l, dot, seed.clone()), Self::lower_product(l.lengths, l.numbers, seed));
        let mut middle = Self::lower_product(l.lengths, dot_l.numbers().as_ref(), seed);
        let (w, p, mut middle) = (w.numbers(), p.numbers(), middle.numbers_mut());
        multiply((middle.as_mut(), square), -T::one(), (w.as_ref(), square.transposed()), (p.as_ref(), square));
        multiply((middle.as_mut(), square), -T::one(), (p.as_ref(), square), (w.as_ref(), square));
        Self::spread(l, middle.as_mut(), sums);
    }
}
