//! A float operation on matching elements, with the slopes and the conventions that it has on floats.

use super::operand::Whole;
use super::walk::broadcast;
use super::{At, Copies, Dots, Kernel, Sums};
use crate::__private::{Bends, Masked, Slopes, strong_mul};
use crate::Real;

/// The operands are broadcast. The result is added up along the axes that it lacks, as an inner product's is.
#[derive(Default)]
pub struct Pairwise<Op>(pub Op);

/// Visits each pair's values, and its positions in the operands and the result.
#[inline(always)]
fn each_pair<T: Real>(at: &At<'_, T>, mut visit: impl FnMut([T; 2], [usize; 3])) {
    let (a, b) = (at.operands[0], at.operands[1]);
    broadcast([a.lengths, b.lengths, at.result.lengths], |[i, j, k]| visit([a.numbers[i], b.numbers[j]], [i, j, k]));
}

impl<T: Real, Op: Slopes<T, Seed = T> + Bends> Kernel<T> for Pairwise<Op> {
    type Keeps = Copies;

    #[inline(always)]
    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        let mut tangent = tangent.numbers_mut();
        let tangent = tangent.as_mut();
        each_pair(at, |[a, b], [i, j, k]| {
            let slopes = Op::slopes(a, b, T::zero());
            dots[0].into_iter().for_each(|dot| tangent[k] += Op::times::<Masked>(slopes, dot[i]).0);
            dots[1].into_iter().for_each(|dot| tangent[k] += Op::times::<Masked>(slopes, dot[j]).1);
        });
    }

    #[inline(always)]
    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let seed = seed.numbers();
        let seed = seed.as_ref();
        each_pair(at, |[a, b], [i, j, k]| {
            let (by_a, by_b, _) = Op::times::<Masked>(Op::slopes(a, b, T::zero()), seed[k]);
            sums[0].iter_mut().for_each(|sum| sum[i] += by_a);
            sums[1].iter_mut().for_each(|sum| sum[j] += by_b);
        });
    }

    #[inline]
    fn bend<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let seed = seed.numbers();
        each_pair(at, |[a, b], positions| {
            let dot = |operand: usize| dots[operand].map_or(T::zero(), |dot| dot[positions[operand]]);
            let bends = Op::by_operand(Op::bends([a, b, T::zero()], [dot(0), dot(1), T::zero()]));
            for ((sum, bend), position) in sums.iter_mut().zip(bends).zip(positions) {
                if let (Some(sum), Some(bend)) = (sum, bend) {
                    sum[position] += strong_mul(bend, seed.as_ref()[positions[2]]);
                }
            }
        });
    }
}
