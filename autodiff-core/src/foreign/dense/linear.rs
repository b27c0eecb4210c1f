//! Linear operations. Each says which numbers go where, and every mode follows from that.

use super::operand::Whole;
use super::walk::{broadcast, count};
use super::{At, Dots, Kernel, Nothing, Sums};
use crate::__private::real;
use crate::Real;

/// One operand of a linear operation.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub index: usize,
    /// How many numbers the operands before it have.
    pub offset: usize,
    pub lengths: &'a [usize],
}

pub trait Links {
    /// Calls `link(from, to)` for each number of `input` that is added to one of the result.
    fn links(&self, input: Input<'_>, result: &[usize], link: impl FnMut(usize, usize));

    /// What those numbers are multiplied by.
    #[inline(always)]
    fn weight(&self, _input: Input<'_>, _result: &[usize]) -> f64 {
        1.0
    }
}

/// Gives `visit` each operand that has numbers.
#[inline(always)]
fn each_input<T>(at: &At<'_, T>, mut visit: impl FnMut(Input<'_>)) {
    let mut offset = 0;
    for (index, operand) in at.operands.iter().enumerate() {
        if count(operand.lengths) > 0 {
            visit(Input { index, offset, lengths: operand.lengths });
        }
        offset += count(operand.lengths);
    }
}

impl<T: Real, L: Links> Kernel<T> for L {
    type Keeps = Nothing;

    #[inline(always)]
    fn push<Y: Whole<T>>(&self, at: &At<'_, T>, dots: &Dots<'_, T>, tangent: &mut Y) {
        let mut tangent = tangent.numbers_mut();
        let tangent = tangent.as_mut();
        each_input(
            at,
            #[inline(always)]
            |input| {
                let Some(dot) = dots[input.index] else { return };
                let weight: T = real(self.weight(input, at.result.lengths));
                self.links(input, at.result.lengths, |from, to| tangent[to] += weight * dot[from]);
            },
        );
    }

    #[inline(always)]
    fn pull<Y: Whole<T>>(&self, at: &At<'_, T>, seed: &Y, sums: &mut Sums<'_, T>) {
        let seed = seed.numbers();
        let seed = seed.as_ref();
        each_input(
            at,
            #[inline(always)]
            |input| {
                let Some(sum) = &mut sums[input.index] else { return };
                let weight: T = real(self.weight(input, at.result.lengths));
                self.links(input, at.result.lengths, |from, to| sum[from] += weight * seed[to]);
            },
        );
    }

    #[inline(always)]
    fn bend<Y: Whole<T>>(&self, _: &At<'_, T>, _: &Dots<'_, T>, _: &Y, _: &mut Sums<'_, T>) {}
}

/// Entries of the form `Kernel: |this, input, result, link| links`, with an optional `, weight`.
macro_rules! links {
    ($($kernel:ty: |$this:pat_param, $input:ident, $result:ident, $link:ident| $links:expr $(, $weight:expr)?;)*) => {$(
        #[allow(unused_variables, unused_mut)]
        impl $crate::foreign::dense::linear::Links for $kernel {
            #[inline(always)]
            fn links(
                &self,
                $input: $crate::foreign::dense::linear::Input<'_>,
                $result: &[usize],
                mut $link: impl FnMut(usize, usize),
            ) {
                let $this = self;
                $links
            }

            $(#[inline(always)]
            fn weight(&self, $input: $crate::foreign::dense::linear::Input<'_>, $result: &[usize]) -> f64 {
                let $this = self;
                $weight
            })?
        }
    )*};
}
pub(crate) use links;

/// The result depends on no operand's numbers.
pub struct Constant;

/// The operands' numbers, one after another.
#[derive(Default)]
pub struct Joined;

/// The sum of the operands, each repeated along the axes that only the result has, and added up along the others.
#[derive(Default)]
pub struct Sum;

#[derive(Default)]
pub struct Difference;

#[derive(Default)]
pub struct Negation;

/// [`Sum`], over the number of terms.
pub struct Mean;

/// The number at this position.
pub struct Pick(pub usize);

links! {
    Constant: |_, x, y, link| {};
    Joined: |_, x, y, link| (0..count(x.lengths)).for_each(|index| link(index, x.offset + index));
    Sum: |_, x, y, link| broadcast([x.lengths, y], |[from, to]| link(from, to));
    Difference: |_, x, y, link| Sum.links(x, y, link), if x.index == 0 { 1.0 } else { -1.0 };
    Negation: |_, x, y, link| if x.index == 0 { Joined.links(x, y, link) }, -1.0;
    Mean: |_, x, y, link| Sum.links(x, y, link), count(y) as f64 / count(x.lengths) as f64;
    Pick: |Pick(position), x, y, link| link(*position, 0);
}
