//! Matrix-level rules, for any type that is a block of floats.
//!
//! The real operation always computes the value. Its derivatives come from a [`Kernel`], which sees each operand as
//! plain numbers, so one kernel serves every size, storage and library. `rules!` ties a method to its kernel, and
//! [`operators!`] an operator.

#[macro_use]
pub mod operator;
#[macro_use]
pub mod tangent;

pub mod call;
pub mod linear;
pub mod operand;
pub mod pairwise;
pub mod product;
pub mod scalar;
pub mod walk;

use self::operand::Whole;
use crate::__private::strong_mul;
use crate::{Real, Tangent};

/// An operand or a result. The last axis varies fastest. A float has no axes, and a constant has one of length 0.
#[derive(Clone, Copy)]
pub struct Tensor<'a, T> {
    pub lengths: &'a [usize],
    /// Empty, unless the kernel asked for them.
    pub numbers: &'a [T],
}

/// Where an operation is differentiated. `Y` is its result's tangent.
pub struct At<'a, T, Y: Tangent> {
    pub operands: &'a [Tensor<'a, T>],
    pub result: Tensor<'a, T>,
    /// Whether an unused NaN has to be kept out of the gradient.
    pub has_strong_zeros: bool,
    result_shape: Y::Shape,
}

impl<T, Y: Whole<T>> At<'_, T, Y> {
    /// Lends zeros of the result's size. They are on the heap only if the result is.
    #[inline(always)]
    pub fn with_scratch<const N: usize>(&self, work: impl FnOnce([&mut [T]; N])) {
        let mut zeros: [Y; N] = core::array::from_fn(|_| Y::of_shape(&self.result_shape, 0.0));
        work(zeros.each_mut().map(Y::numbers_mut).each_mut().map(AsMut::as_mut));
    }
}

/// The tangent of each operand that has one.
pub type Dots<'a, T> = [Option<&'a [T]>];

/// The gradient of each operand that has one.
pub type Sums<'a, T> = [Option<&'a mut [T]>];

/// The derivatives of one operation. Each method adds to its last argument.
pub trait Kernel<T: Real> {
    type Keeps: Keeps;

    const READS_RESULT: bool = false;

    /// The Jacobian times `dots`. `tangent` starts as zero.
    fn jvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, tangent: &mut [T]);

    /// The transposed Jacobian times `seed`.
    fn vjp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, seed: &[T], sums: &mut Sums<'_, T>);

    /// The derivative of `vjp` along `dots`.
    fn hvp<Y: Whole<T>>(&self, at: &At<'_, T, Y>, dots: &Dots<'_, T>, seed: &[T], sums: &mut Sums<'_, T>);

    /// One length of an operator's result, counting axes from the last.
    #[inline(always)]
    fn result_length(operands: [&[usize]; 2], axis: usize) -> usize {
        walk::common_length(operands, axis)
    }
}

/// Whether a kernel is given its operands' numbers.
pub trait Keeps {
    type Copy<V>;

    fn keep<V>(copy: impl FnOnce() -> V) -> Self::Copy<V>;

    fn kept<V>(copy: &Self::Copy<V>) -> Option<&V>;
}

/// For a linear operation, which then costs nothing to remember.
pub enum Nothing {}

pub enum Copies {}

impl Keeps for Nothing {
    type Copy<V> = ();

    #[inline(always)]
    fn keep<V>(_: impl FnOnce() -> V) {}

    #[inline(always)]
    fn kept<V>((): &()) -> Option<&V> {
        None
    }
}

impl Keeps for Copies {
    type Copy<V> = V;

    #[inline(always)]
    fn keep<V>(copy: impl FnOnce() -> V) -> V {
        copy()
    }

    #[inline(always)]
    fn kept<V>(copy: &V) -> Option<&V> {
        Some(copy)
    }
}

/// For an operand whose type fixes its size.
#[inline(always)]
pub fn array<T: Copy, const N: usize>(numbers: &[T]) -> [T; N] {
    crate::__private::saved(numbers.try_into().ok())
}

/// `sum += factor * terms`. Here and in [`inner`], a term with a zero factor is zero even against infinity or NaN.
#[inline(always)]
pub fn add_scaled<T: Real>(sum: &mut [T], factor: T, terms: &[T]) {
    if factor != T::zero() && factor.is_finite() {
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * *term);
    } else if factor != T::zero() {
        sum.iter_mut().zip(terms).for_each(|(sum, term)| *sum += strong_mul(factor, *term));
    }
}

#[inline(always)]
pub fn inner<T: Real>(a: &[T], b: &[T]) -> T {
    let plain = plain_inner(a, b);
    if plain.is_nan() { a.iter().zip(b).fold(T::zero(), |sum, (a, b)| sum + strong_mul(*a, *b)) } else { plain }
}

/// It has four running sums, so that it vectorizes.
#[inline(always)]
fn plain_inner<T: Real>(a: &[T], b: &[T]) -> T {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<4>(), b.as_chunks::<4>(), [T::neg_zero(); 4]);
    for (a, b) in a.iter().zip(b) {
        sums = core::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    a_rest.iter().zip(b_rest).fold((sums[0] + sums[2]) + (sums[1] + sums[3]), |sum, (a, b)| sum + *a * *b)
}
