//! Linear operations. Each says which numbers go where, and every mode follows from that.

use super::operand::Whole;
use super::walk::{broadcast, count};
use super::{At, Dots, Kernel, Nothing, Sums};
use crate::__private::real;
use crate::{Real, Tangent};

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
    fn weight(&self, input: Input<'_>, result: &[usize]) -> f64;
}

/// Gives `visit` each operand that has numbers, with its weight.
#[inline(always)]
fn each_input<T: Real>(links: &impl Links, at: &At<'_, T, impl Tangent>, mut visit: impl FnMut(Input<'_>, T)) {
    let mut offset = 0;
    for (index, operand) in at.operands.iter().enumerate() {
        if count(operand.lengths) > 0 {
            let input = Input { index, offset, lengths: operand.lengths };
            visit(input, real(links.weight(input, at.result.lengths)));
        }
        offset += count(operand.lengths);
    }
}

impl<T: Real, L: Links> Kernel<T> for L {
    type Keeps = Nothing;

    #[inline(always)]
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]) {
        each_input(
            self,
            at,
            #[inline(always)]
            |input, weight| {
                let Some(dot) = dots[input.index] else { return };
                self.links(input, at.result.lengths, |from, to| tangent[to] += weight * dot[from]);
            },
        );
    }

    #[inline(always)]
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>) {
        each_input(
            self,
            at,
            #[inline(always)]
            |input, weight| {
                let Some(sum) = &mut sums[input.index] else { return };
                self.links(input, at.result.lengths, |from, to| sum[from] += weight * seed[to]);
            },
        );
    }

    #[inline(always)]
    fn hvp<Y: Whole<T>>(&self, _: &At<'_, T, Y>, _: &Dots<'_, T>, _: &[T], _: &mut Sums<'_, T>) {}
}

/// Declares kernels, as `Name(fields) => links;` or `.. => links, weight;`. They share the names of [`Links`]' parameters.
macro_rules! links {
    (|$input:ident, $result:ident, $link:ident| $(
        $(#[$attribute:meta])* $name:ident $(<$param:ident: $bound:path>)? $(($($field:ident: $type:ty),*))?
        => $links:expr $(, $weight:expr)?;
    )*) => {$(
        $(#[$attribute])*
        pub struct $name $(<$param>)? $(($(pub $type),*))?;

        #[allow(unused_variables, unused_mut, clippy::neg_multiply)]
        impl $(<$param: $bound>)? Links for $name $(<$param>)? {
            #[inline(always)]
            fn links(&self, $input: Input<'_>, $result: &[usize], mut $link: impl FnMut(usize, usize)) {
                $(let Self($($field),*) = self;)?
                $links
            }

            #[inline(always)]
            fn weight(&self, $input: Input<'_>, $result: &[usize]) -> f64 {
                $(let Self($($field),*) = self;)?
                1.0 $(* $weight)?
            }
        }
    )*};
}
pub(crate) use links;

links! {
    |x, y, link|
    /// The result depends on no operand's numbers.
    Constant => {};
    /// The operands' numbers, one after another.
    #[derive(Default)]
    Joined => (0..count(x.lengths)).for_each(|index| link(index, x.offset + index));
    /// The sum of the operands, each repeated along the axes that only the result has, and added up along the others.
    #[derive(Default)]
    Sum => broadcast([x.lengths, y], |[from, to]| link(from, to));
    #[derive(Default)]
    Difference => Sum.links(x, y, link), if x.index == 0 { 1.0 } else { -1.0 };
    #[derive(Default)]
    Negation => if x.index == 0 { Joined.links(x, y, link) }, -1.0;
    Mean => Sum.links(x, y, link), count(y) as f64 / count(x.lengths) as f64;
    Pick(position: usize) => link(*position, 0);
}
