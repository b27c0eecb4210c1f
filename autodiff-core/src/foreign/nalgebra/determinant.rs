//! Determinants. The gradient is the matrix of cofactors, which a singular matrix has too.

use nalgebra::allocator::Allocator;
use nalgebra::{Cholesky, DefaultAllocator, Dim, DimMin, LU, OMatrix};
use num_traits::Float;

use super::types::Element;
use crate::__private::{real, strong_mul};
use crate::Tangent;
use crate::foreign::kernel::scalar::Potential;
use crate::foreign::kernel::{At, inner};

/// Up to this size a determinant has a closed form, so that minors are cheap.
const SMALL: usize = 3;

/// The determinant of this matrix.
pub struct Determinant<M>(pub M);

/// The logarithm of the determinant.
pub struct LnDeterminant<F>(pub F);

/// The matrix that the factors came from.
pub fn unfactored<T: Element, D: DimMin<D, Output = D>>(factors: &LU<T, D, D>) -> OMatrix<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let mut matrix = factors.l() * factors.u();
    factors.p().inv_permute_rows(&mut matrix);
    matrix
}

/// The determinant and the transposed inverse. From the same factors, their product is accurate even near singularity.
fn inverted<T: Element, D: DimMin<D, Output = D>>(matrix: &OMatrix<T, D, D>) -> Option<(T, OMatrix<T, D, D>)>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let factors = (matrix.nrows() > SMALL).then(|| matrix.transpose().lu())?;
    Some((factors.determinant(), factors.try_inverse()?))
}

fn cofactors<T: Element, D: DimMin<D, Output = D>>(matrix: &OMatrix<T, D, D>) -> OMatrix<T, D, D>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    let minor = |row, column, _| {
        let mut replaced = matrix.clone();
        replaced.fill_column(column, T::zero());
        replaced[(row, column)] = T::one();
        replaced.determinant()
    };
    inverted(matrix).map_or_else(|| matrix.map_with_location(minor), |(determinant, inverse)| inverse * determinant)
}

/// `X dAᵀ X`, which is minus the tangent of `X = A⁻ᵀ`.
fn through<T: Element, D: Dim>(inverse: &OMatrix<T, D, D>, dot: &[T]) -> OMatrix<T, D, D>
where
    DefaultAllocator: Allocator<D, D>,
{
    let (side, _) = inverse.shape_generic();
    inverse * OMatrix::from_row_slice_generic(side, side, dot) * inverse
}

impl<T: Element, D: DimMin<D, Output = D>> Potential<T> for Determinant<OMatrix<T, D, D>>
where
    DefaultAllocator: Allocator<D, D> + Allocator<D>,
{
    fn slopes(&self, _: &At<'_, T, impl Tangent>, dot: Option<&[T]>, mut take: impl FnMut(T, &[T])) {
        let Some(dot) = dot else { return take(T::one(), cofactors(&self.0).as_slice()) };
        // The two terms cancel as the condition number grows.
        let is_well_conditioned =
            |inverse: &OMatrix<T, D, D>| self.0.amax() * inverse.amax() < Float::powf(T::epsilon(), real(-0.25));
        if let Some((determinant, inverse)) = inverted(&self.0).filter(|(_, inverse)| is_well_conditioned(inverse)) {
            take(strong_mul(determinant, inner(inverse.as_slice(), dot)), inverse.as_slice());
            return take(-determinant, through(&inverse, dot).as_slice());
        }
        // A cofactor is linear in each column but its own.
        for (column, moved) in dot.chunks_exact(self.0.nrows()).enumerate() {
            let mut replaced = self.0.clone();
            replaced.column_mut(column).copy_from_slice(moved);
            let mut slopes = cofactors(&replaced);
            slopes.fill_column(column, T::zero());
            take(T::one(), slopes.as_slice());
        }
    }
}

impl<T: Element, D: Dim> Potential<T> for LnDeterminant<Cholesky<T, D>>
where
    DefaultAllocator: Allocator<D, D>,
{
    fn slopes(&self, _: &At<'_, T, impl Tangent>, dot: Option<&[T]>, mut take: impl FnMut(T, &[T])) {
        match (self.0.inverse(), dot) {
            (inverse, None) => take(T::one(), inverse.as_slice()),
            (inverse, Some(dot)) => take(-T::one(), through(&inverse, dot).as_slice()),
        }
    }
}
