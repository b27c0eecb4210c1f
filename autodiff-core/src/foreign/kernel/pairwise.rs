//! A float operation on matching elements, with the slopes and the conventions that it has on floats.

use super::operand::Whole;
use super::walk::broadcast;
use super::{At, Copies, Dots, Kernel, Sums};
use crate::__private::{Masked, Slopes};
use crate::{Real, Tangent};

/// The operands are broadcast. The result is added up along the axes that it lacks, as an inner product's is.
#[derive(Default)]
pub struct Pairwise<Op>(pub Op);

impl<Op> Pairwise<Op> {
    /// Gives `visit` each pair's slopes along `dots`, and its positions in the operands and the result.
    #[inline(always)]
    fn each_pair<T: Real, const N: usize>(
        at: &At<'_, T, impl Tangent>,
        dots: [&Dots<'_, T>; N],
        mut visit: impl FnMut(Op::Stored<T>, [usize; 3]),
    ) where
        Op: Slopes<N>,
    {
        let (a, b) = (at.operands[0], at.operands[1]);
        broadcast([a.lengths, b.lengths, at.result.lengths], |[i, j, k]| {
            let entry = |dot: Option<&[T]>, position: usize| dot.map_or(T::zero(), |dot| dot[position]);
            let directions = dots.map(|dots| [entry(dots[0], i), entry(dots[1], j), T::zero()]);
            visit(Op::slopes(a.numbers[i], [b.numbers[j].widened(), 0.0], directions), [i, j, k]);
        });
    }

    #[inline(always)]
    fn spread<T: Real, const N: usize>(
        at: &At<'_, T, impl Tangent>,
        dots: [&Dots<'_, T>; N],
        seed: &[T],
        sums: &mut Sums<'_, T>,
    ) where
        Op: Slopes<N>,
    {
        Self::each_pair(at, dots, |slopes, [i, j, k]| {
            let [by_a, by_b, _] = Op::times::<Masked, T>(slopes, seed[k]);
            sums[0].iter_mut().for_each(|sum| sum[i] += by_a);
            sums[1].iter_mut().for_each(|sum| sum[j] += by_b);
        });
    }
}

impl<T: Real, Op: Slopes<0> + Slopes<1>> Kernel<T> for Pairwise<Op> {
    type Keeps = Copies;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        let times = <Op as Slopes<0>>::times::<Masked, T>;
        Self::each_pair(at, [], |slopes, [i, j, k]| {
            dots[0].into_iter().for_each(|dot| tangent[k] += times(slopes, dot[i])[0]);
            dots[1].into_iter().for_each(|dot| tangent[k] += times(slopes, dot[j])[1]);
        });
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        Self::spread(at, [], seed, sums);
    }

    #[inline]
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>) {
        Self::spread(at, [dots], seed, sums);
    }
}
