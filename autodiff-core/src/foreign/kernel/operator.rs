//! Operators, and methods with a float's name. A table gives the kernel for each pair of kinds of operand.

use core::ops;

use super::Kernel;
use super::call::{Call, Directed, KeptDot, RecordOf, Recorded, record};
use super::operand::{Operand, Whole};
use super::walk::length;
use crate::__private::{Accumulate, Pull, ZeroKind, mode, op};
use crate::{NoTangent, Real, Tangent};

/// An entry in the table, implemented for the kind of the first operand.
pub trait Between<Op, Second> {
    type Kernel: Default;
}

/// Entries of the form `op(First, Second) = Kernel;`.
macro_rules! operators {
    ($($op:ident($first:ty, $second:ty) = $kernel:ty;)*) => {$(
        impl $crate::foreign::kernel::operator::Between<$crate::__private::op::$op, $second> for $first {
            type Kernel = $kernel;
        }
    )*};
}

/// What an operation gives, and the one whose entry it uses.
pub trait Applied<A, B> {
    type Output;
    type Entry;
}

/// The operations that have [`Applied`]. With no parameter, it shows rustc that conversions are not among them.
pub trait IsApplied {}

macro_rules! applied {
    ($($op:ident $assign:ident $trait:ident)*; $($method:ident)*) => {
        $(
            impl IsApplied for op::$op {}
            impl IsApplied for op::$assign {}

            impl<A: ops::$trait<B>, B> Applied<A, B> for op::$op {
                type Output = A::Output;
                type Entry = Self;
            }

            impl<A, B> Applied<A, B> for op::$assign {
                type Output = A;
                type Entry = op::$op;
            }
        )*
        $(impl IsApplied for op::$method {})*
        $(impl<A, B> Applied<A, B> for op::$method {
            type Output = A;
            type Entry = Self;
        })*
    };
}

applied! {
    add add_assign Add sub sub_assign Sub mul mul_assign Mul div div_assign Div;
    neg abs recip sqrt cbrt powi powf exp exp2 exp_m1 ln ln_1p log2 log10
    sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
}

/// The shape of a tangent, which an operator's rule has to work out, since it is shown no result.
pub trait FromLengths {
    /// `length` counts axes from the last. Neither argument is used where the type fixes it.
    fn from_lengths(rank: usize, length: impl Fn(usize) -> usize) -> Self;
}

impl FromLengths for () {
    #[inline(always)]
    fn from_lengths(_: usize, _: impl Fn(usize) -> usize) {}
}

/// The record of an operator's operand.
pub trait Side<T>: Recorded<T, Gradient: Whole<T> + Tangent<Shape: FromLengths>> {
    #[inline(always)]
    fn zeros(&self) -> Self::Gradient {
        let lent = self.lent();
        let lengths = lent.0.as_ref();
        Tangent::of_shape(&FromLengths::from_lengths(lengths.len(), |axis| length(lengths, axis)), -0.0)
    }
}

impl<T, R: Recorded<T, Gradient: Whole<T> + Tangent<Shape: FromLengths>>> Side<T> for R {}

/// The operation `Self` on an `A` and a `B`. It is the runtime's `Rule`, with the float named.
pub trait Operator<Mode, T, A, B> {
    type A;
    type B;
    type Output;

    fn derivative(a: &A, b: &B, dots: (Option<&Self::A>, Option<&Self::B>)) -> Self::Output;
}

impl<Mode, T: Real, Op, A, B, K, GA, GB, Y> Operator<Mode, T, A, B> for Op
where
    Op: Applied<A, B, Output: Operand<T, Gradient = Y>>,
    A: Operand<T, Gradient = GA, Kind: Between<Op::Entry, B::Kind, Kernel = K>>,
    B: Operand<T, Gradient = GB>,
    K: Kernel<T> + Default,
    Y: Whole<T>,
    GA: Whole<T>,
    GB: Whole<T>,
    Mode: Of<Call<T, K, Y, (RecordOf<T, K, A>, RecordOf<T, K, B>)>, GA, GB>,
{
    type A = GA;
    type B = GB;
    type Output = Mode::Output;

    #[inline(always)]
    fn derivative(a: &A, b: &B, dots: (Option<&GA>, Option<&GB>)) -> Mode::Output {
        Mode::of(Call::new(K::default(), (record::<T, K, A>(a), record::<T, K, B>(b)), None::<&Y>), dots)
    }
}

/// What a mode makes of a call whose operands have the tangents `A` and `B`.
pub trait Of<Call, A, B> {
    type Output;

    fn of(call: Call, dots: (Option<&A>, Option<&B>)) -> Self::Output;
}

impl<Call, A, B> Of<Call, A, B> for mode::reverse {
    type Output = Call;

    #[inline(always)]
    fn of(call: Call, _: (Option<&A>, Option<&B>)) -> Call {
        call
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T> + Tangent<Shape: FromLengths>, A: Side<T>, B: Side<T>>
    Of<Call<T, K, Y, (A, B)>, A::Gradient, B::Gradient> for mode::forward
{
    type Output = Y;

    #[inline(always)]
    fn of(call: Call<T, K, Y, (A, B)>, dots: (Option<&A::Gradient>, Option<&B::Gradient>)) -> Y {
        let (a, b) = (call.records.0.lent(), call.records.1.lent());
        let lengths @ [a, b] = [a.0.as_ref(), b.0.as_ref()];
        let shape = FromLengths::from_lengths(a.len().max(b.len()), |axis| K::result_length(lengths, axis));
        call.tangent(Y::of_shape(&shape, -0.0), dots)
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A: Side<T>, B: Side<T>> Of<Call<T, K, Y, (A, B)>, A::Gradient, B::Gradient>
    for mode::hessian
{
    type Output = Directed<Call<T, K, Y, (A, B)>, (KeptDot<T, K, A>, KeptDot<T, K, B>)>;

    #[inline(always)]
    fn of(call: Call<T, K, Y, (A, B)>, dots: (Option<&A::Gradient>, Option<&B::Gradient>)) -> Self::Output {
        call.directed(dots)
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A: Side<T>, B: Side<T>> Pull for Call<T, K, Y, (A, B)> {
    type Seed = Y;
    type A = A::Gradient;
    type B = B::Gradient;
    type C = NoTangent;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: Y) -> (Self::A, Self::B, NoTangent) {
        let (mut a, mut b) = (self.records.0.zeros(), self.records.1.zeros());
        self.add_gradients::<G>(&seed, (Some(&mut a), Some(&mut b)));
        (a, b, NoTangent)
    }

    #[inline(always)]
    fn pull_into<G: ZeroKind, SumA, SumB>(self, seed: Y, mut a: Option<&mut SumA>, mut b: Option<&mut SumB>)
    where
        SumA: Accumulate<Self::A> + ?Sized,
        SumB: Accumulate<Self::B> + ?Sized,
    {
        let mut apart = (None, None);
        let sums = (
            a.as_deref_mut().map(|a| a.in_place().unwrap_or_else(|| apart.0.insert(self.records.0.zeros()))),
            b.as_deref_mut().map(|b| b.in_place().unwrap_or_else(|| apart.1.insert(self.records.1.zeros()))),
        );
        self.add_gradients::<G>(&seed, sums);
        a.into_iter().zip(apart.0).for_each(|(sum, term)| sum.accumulate(&term));
        b.into_iter().zip(apart.1).for_each(|(sum, term)| sum.accumulate(&term));
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A: Side<T>, B: Side<T>> Pull
    for Directed<Call<T, K, Y, (A, B)>, (KeptDot<T, K, A>, KeptDot<T, K, B>)>
{
    type Seed = Y;
    type A = (A::Gradient, A::Gradient);
    type B = (B::Gradient, B::Gradient);
    type C = (NoTangent, NoTangent);

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: Y) -> (Self::A, Self::B, Self::C) {
        let Self(call, dots) = self;
        let (mut a, mut b) = (call.records.0.zeros(), call.records.1.zeros());
        call.add_curvature(&dots, &seed, (Some(&mut a), Some(&mut b)));
        let (d_a, d_b, _) = call.pull::<G>(seed);
        ((a, d_a), (b, d_b), Default::default())
    }
}

/// Sends the runtime's rules to the table where this type is an operand: first, or after a float.
macro_rules! has_operators {
    ($([$($generics:tt)*] $type:ty),* $(,)?) => {$(
        has_operators!(@one [$($generics)*, B] $type, B);
        has_operators!(@one [$($generics)*, B] &$type, B);
        has_operators!(@one [$($generics)*] T, $type);
        has_operators!(@one ['b, $($generics)*] T, &'b $type);
    )*};
    (@one [$($generics:tt)*] $a:ty, $b:ty) => {const _: () = {
        use $crate::__private::{Rule, Tangents};
        use $crate::NoTangent;
        use $crate::foreign::kernel::operator::{IsApplied, Operator};

        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Mode, Op> Rule<Mode, Op, $b, ()> for $a where Op: IsApplied + Operator<Mode, T, Self, $b> {
            type A = Op::A;
            type B = Op::B;
            type C = NoTangent;
            type Output = Op::Output;

            #[inline(always)]
            fn derivative_at(&self, b: &$b, (): &(), dots: Tangents<'_, Op::A, Op::B, NoTangent>) -> Op::Output {
                Op::derivative(self, b, (dots.0, dots.1))
            }
        }
    };};
}
