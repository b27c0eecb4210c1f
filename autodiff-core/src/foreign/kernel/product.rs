//! Matrix products. Each derivative is another product, which the library computes if it is large.

use super::operand::Whole;
use super::{At, Copies, Dots, Kernel, Sums, add_scaled, inner, plain_inner};
use crate::__private::strong_mul;
use crate::{Real, Tangent};

/// How a matrix lies in its numbers.
#[derive(Clone, Copy)]
pub struct Form {
    pub rows: usize,
    pub columns: usize,
    pub is_by_columns: bool,
}

impl Form {
    #[inline(always)]
    pub fn transposed(self) -> Self {
        Self { rows: self.columns, columns: self.rows, is_by_columns: !self.is_by_columns }
    }

    /// The distances to the next row and to the next column.
    #[inline(always)]
    pub fn strides(self) -> (usize, usize) {
        if self.is_by_columns { (1, self.rows) } else { (self.columns, 1) }
    }

    #[inline(always)]
    pub fn position(self, row: usize, column: usize) -> usize {
        row * self.strides().0 + column * self.strides().1
    }
}

pub type Factor<'a, T> = (&'a [T], Form);

/// One library's product.
pub trait Multiply<T: Real> {
    /// Those of the two factors and of the result.
    fn forms(operands: [&[usize]; 2]) -> [Form; 3];

    /// `sum += scale * a * b`, where `sum` is by rows.
    fn add_large_product(sum: &mut [T], scale: T, a: Factor<'_, T>, b: Factor<'_, T>) {
        add_terms(sum, scale, a, b, |a, b| a * b);
    }
}

/// `sum += scale * a * b`. If `has_strong_zeros`, a term with a zero factor is zero even against infinity or NaN.
#[inline(always)]
pub fn add_product<T: Real, M: Multiply<T>>(
    (sum, form): (&mut [T], Form),
    scale: T,
    a: Factor<'_, T>,
    b: Factor<'_, T>,
    has_strong_zeros: bool,
) {
    const SMALL: usize = 6;
    let is_flipped = if form.rows == 1 || form.columns == 1 { form.columns == 1 } else { form.is_by_columns };
    let (a, b) = if is_flipped { ((b.0, b.1.transposed()), (a.0, a.1.transposed())) } else { (a, b) };
    if a.1.rows <= SMALL && a.1.columns <= SMALL && b.1.columns <= SMALL {
        // Here it is quicker to look at the product than at the factors.
        let product = &mut [T::neg_zero(); SMALL * SMALL][..sum.len()];
        add_terms(product, scale, a, b, |a, b| a * b);
        if has_strong_zeros && product.iter().fold(false, |has_nan, entry| has_nan | entry.is_nan()) {
            return add_terms(sum, scale, a, b, strong_mul);
        }
        add_scaled(sum, T::one(), product);
    } else if has_strong_zeros && !(is_finite(a.0) && is_finite(b.0)) {
        add_terms(sum, scale, a, b, strong_mul);
    } else if a.1.rows <= 1 || a.1.columns <= 1 || b.1.columns == 0 {
        add_thin_product(sum, scale, a, b);
    } else {
        M::add_large_product(sum, scale, a, b);
    }
}

#[inline(always)]
fn add_terms<T: Real>(sum: &mut [T], scale: T, a: Factor<'_, T>, b: Factor<'_, T>, times: impl Fn(T, T) -> T) {
    for row in 0..a.1.rows {
        let sum = &mut sum[row * b.1.columns..][..b.1.columns];
        for k in 0..a.1.columns {
            let factor = scale * a.0[a.1.position(row, k)];
            for (column, sum) in sum.iter_mut().enumerate() {
                *sum += times(factor, b.0[b.1.position(k, column)]);
            }
        }
    }
}

/// A row times a matrix, or a column times a row. Packing the factors would cost more than the product.
fn add_thin_product<T: Real>(sum: &mut [T], scale: T, (a, _): Factor<'_, T>, (b, form): Factor<'_, T>) {
    let Form { rows, columns, is_by_columns } = form;
    if b.is_empty() || sum.is_empty() {
        return;
    }
    if rows == 1 {
        sum.chunks_exact_mut(columns).zip(a).for_each(|(sum, a)| add_scaled(sum, scale * *a, b));
    } else if is_by_columns {
        sum.iter_mut().zip(b.chunks_exact(rows)).for_each(|(sum, column)| *sum += scale * inner(a, column));
    } else {
        a.iter().zip(b.chunks_exact(columns)).for_each(|(a, row)| add_scaled(sum, scale * *a, row));
    }
}

/// It vectorizes, but says no for numbers whose squares overflow too.
#[inline(always)]
fn is_finite<T: Real>(numbers: &[T]) -> bool {
    plain_inner(numbers, numbers).is_finite()
}

#[derive(Default)]
pub struct Product<M>(pub M);

impl<M> Product<M> {
    /// Gives each factor the seed times the other one. An unused row or column may hold a NaN.
    #[inline(always)]
    fn spread<T: Real>(at: &At<'_, T, impl Tangent>, factors: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>)
    where
        M: Multiply<T>,
    {
        let [left, right, result] = M::forms([at.operands[0].lengths, at.operands[1].lengths]);
        if let (Some(sum), Some(b)) = (&mut sums[0], factors[1]) {
            add_product::<T, M>((sum, left), T::one(), (seed, result), (b, right.transposed()), at.has_strong_zeros);
        }
        if let (Some(sum), Some(a)) = (&mut sums[1], factors[0]) {
            add_product::<T, M>((sum, right), T::one(), (a, left.transposed()), (seed, result), at.has_strong_zeros);
        }
    }
}

impl<T: Real, M: Multiply<T>> Kernel<T> for Product<M> {
    type Keeps = Copies;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        let [a, b] = [at.operands[0].numbers, at.operands[1].numbers];
        let [left, right, result] = M::forms([at.operands[0].lengths, at.operands[1].lengths]);
        if let Some(dot) = dots[0] {
            add_product::<T, M>((tangent, result), T::one(), (dot, left), (b, right), true);
        }
        if let Some(dot) = dots[1] {
            add_product::<T, M>((tangent, result), T::one(), (a, left), (dot, right), true);
        }
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        Self::spread(at, &[Some(at.operands[0].numbers), Some(at.operands[1].numbers)], seed, sums);
    }

    #[inline(always)]
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        Self::spread(at, dots, seed, sums);
    }

    #[inline(always)]
    fn result_length(operands: [&[usize]; 2], axis: usize) -> usize {
        let [.., result] = M::forms(operands);
        if (axis == 0) == result.is_by_columns { result.rows } else { result.columns }
    }
}
