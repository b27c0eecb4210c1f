//! Operators, and methods with a float's name. A table gives the kernel for each pair of kinds of operand.

use core::ops;

use super::Kernel;
use super::call::{Call, Directed, KeptDot, RecordOf, Recorded, record};
use super::operand::{Lengths, Numbers, Operand, Whole};
use crate::__private::{Accumulate, Adjoints, Pull, PullTangent, StrongZeros, ZeroKind, op};
use crate::{NoTangent, Real};

/// An entry in the table, implemented for the kind of the first operand.
pub trait Between<Op, Second> {
    type Kernel: Default;
}

/// Entries of the form `op(First, Second) = Kernel;`.
macro_rules! operators {
    ($($op:ident($first:ty, $second:ty) = $kernel:ty;)*) => {$(
        impl $crate::foreign::dense::operator::Between<$crate::__private::op::$op, $second> for $first {
            type Kernel = $kernel;
        }
    )*};
}

/// What an operation gives, and the one whose entry it uses.
pub trait Applied<A, B> {
    type Output;
    type Entry;
}

macro_rules! applied {
    ($($op:ident $assign:ident $trait:ident)*; $($method:ident)*) => {
        $(
            impl<A: ops::$trait<B>, B> Applied<A, B> for op::$op {
                type Output = A::Output;
                type Entry = Self;
            }

            impl<A, B> Applied<A, B> for op::$assign {
                type Output = A;
                type Entry = op::$op;
            }
        )*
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

/// A tangent that can be made from its shape.
pub trait Zeros {
    /// `length` counts axes from the last. Neither argument is used where the type fixes it.
    fn zeros_of(rank: usize, length: impl Fn(usize) -> usize) -> Self;
}

/// For a tangent whose type fixes its shape.
macro_rules! fixed_zeros {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> $crate::foreign::dense::operator::Zeros for $type {
            #[inline(always)]
            fn zeros_of(_: usize, _: impl Fn(usize) -> usize) -> Self {
                $crate::Tangent::of_shape(&(), -0.0)
            }
        }
    )*};
}

fixed_zeros!([] f32, [] f64);

/// The operation `Self` on an `A` and a `B`.
pub trait Operator<T: Real, A, B> {
    type A: Whole<T> + Zeros;
    type B: Whole<T> + Zeros;
    type Output: Whole<T> + Zeros;
    type Residual: Pull;
    type Curvature: PullTangent;

    fn residual(a: &A, b: &B) -> Self::Residual;

    fn tangent(a: &A, b: &B, dots: (Option<&Self::A>, Option<&Self::B>)) -> Self::Output;

    fn curvature(a: &A, b: &B, dots: (Option<&Self::A>, Option<&Self::B>)) -> Self::Curvature;
}

impl<T: Real, Op, A, B, K, GA, GB, Y> Operator<T, A, B> for Op
where
    Op: Applied<A, B, Output: Operand<T, Gradient = Y>>,
    A: Operand<T, Gradient = GA, Kind: Between<Op::Entry, B::Kind, Kernel = K>>,
    B: Operand<T, Gradient = GB>,
    K: Kernel<T> + Default,
    GA: Whole<T> + Zeros,
    GB: Whole<T> + Zeros,
    Y: Whole<T> + Zeros,
{
    type A = GA;
    type B = GB;
    type Output = Y;
    type Residual = Call<T, K, Y, (RecordOf<T, K, A>, RecordOf<T, K, B>)>;
    type Curvature = Directed<Self::Residual, (KeptDot<T, K, RecordOf<T, K, A>>, KeptDot<T, K, RecordOf<T, K, B>>)>;

    #[inline(always)]
    fn residual(a: &A, b: &B) -> Self::Residual {
        Call::new(K::default(), (record::<T, K, A>(a), record::<T, K, B>(b)), None::<&Y>)
    }

    #[inline(always)]
    fn tangent(a: &A, b: &B, dots: (Option<&GA>, Option<&GB>)) -> Y {
        let shapes = (a.operand_shape(), b.operand_shape());
        let lengths = (shapes.0.lengths(), shapes.1.lengths());
        let lengths = [lengths.0.as_ref(), lengths.1.as_ref()];
        let zeros = Y::zeros_of(lengths[0].len().max(lengths[1].len()), |axis| K::result_length(lengths, axis));
        Self::residual(a, b).tangent(zeros, dots)
    }

    #[inline(always)]
    fn curvature(a: &A, b: &B, dots: (Option<&GA>, Option<&GB>)) -> Self::Curvature {
        Self::residual(a, b).directed(dots)
    }
}

#[inline(always)]
fn zeros<T, R: Recorded<T, Gradient: Zeros + Sized>>(record: &R) -> R::Gradient {
    let lent = record.lent();
    let lengths = lent.0.as_ref();
    Zeros::zeros_of(lengths.len(), |axis| super::walk::length(lengths, axis))
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A, B, GA, GB> Pull for Call<T, K, Y, (A, B)>
where
    A: Recorded<T, Gradient = GA>,
    B: Recorded<T, Gradient = GB>,
    GA: Numbers<T> + Zeros,
    GB: Numbers<T> + Zeros,
{
    type Seed = Y;
    type A = GA;
    type B = GB;
    type C = NoTangent;

    #[inline(always)]
    fn pull<G: ZeroKind>(self, seed: Y) -> (GA, GB, NoTangent) {
        self.gradients::<G>(&seed)
    }

    #[inline(always)]
    fn pull_into<G: ZeroKind, SumA, SumB>(self, seed: Y, mut a: Option<&mut SumA>, mut b: Option<&mut SumB>)
    where
        SumA: Accumulate<GA> + ?Sized,
        SumB: Accumulate<GB> + ?Sized,
    {
        let mut apart = (None, None);
        let sums = (
            a.as_deref_mut().map(|a| a.in_place().unwrap_or_else(|| apart.0.insert(zeros(&self.records.0)))),
            b.as_deref_mut().map(|b| b.in_place().unwrap_or_else(|| apart.1.insert(zeros(&self.records.1)))),
        );
        self.add_gradients::<G>(&seed, sums);
        a.into_iter().zip(apart.0).for_each(|(sum, term)| sum.accumulate(&term));
        b.into_iter().zip(apart.1).for_each(|(sum, term)| sum.accumulate(&term));
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A, B, GA, GB> Call<T, K, Y, (A, B)>
where
    A: Recorded<T, Gradient = GA>,
    B: Recorded<T, Gradient = GB>,
    GA: Numbers<T> + Zeros,
    GB: Numbers<T> + Zeros,
{
    #[inline(always)]
    fn gradients<G: ZeroKind>(&self, seed: &Y) -> (GA, GB, NoTangent) {
        let (mut a, mut b) = (zeros(&self.records.0), zeros(&self.records.1));
        self.add_gradients::<G>(seed, (Some(&mut a), Some(&mut b)));
        (a, b, NoTangent)
    }
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, A, B, GA, GB> PullTangent
    for Directed<Call<T, K, Y, (A, B)>, (KeptDot<T, K, A>, KeptDot<T, K, B>)>
where
    A: Recorded<T, Gradient = GA>,
    B: Recorded<T, Gradient = GB>,
    GA: Numbers<T> + Zeros,
    GB: Numbers<T> + Zeros,
{
    type Seed = Y;
    type A = GA;
    type B = GB;
    type C = NoTangent;

    #[inline(always)]
    fn pull_tangent(self, seed: Y) -> Adjoints<GA, GB, NoTangent> {
        let Self(call, dots) = self;
        let (mut a, mut b) = (zeros(&call.records.0), zeros(&call.records.1));
        call.bend(&dots, &seed, (Some(&mut a), Some(&mut b)));
        ((a, b, NoTangent), call.gradients::<StrongZeros>(&seed))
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
        use $crate::__private::{Curved, Linear, Rule, Tangents};
        use $crate::NoTangent;
        use $crate::foreign::dense::operator::Operator;

        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Op> Rule<Op, $b, ()> for $a where Op: Operator<T, Self, $b> {
            type Residual = Op::Residual;

            #[inline(always)]
            fn residual_of(&self, b: &$b, (): &()) -> Op::Residual {
                Op::residual(self, b)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Op> Linear<Op, $b, ()> for $a where Op: Operator<T, Self, $b> {
            type A = Op::A;
            type B = Op::B;
            type C = NoTangent;
            type Output = Op::Output;

            #[inline(always)]
            fn tangent_of(&self, b: &$b, (): &(), d: Tangents<'_, Op::A, Op::B, NoTangent>) -> Op::Output {
                Op::tangent(self, b, (d.0, d.1))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*, Op> Curved<Op, $b, ()> for $a where Op: Operator<T, Self, $b> {
            type Residual = Op::Curvature;

            #[inline(always)]
            fn curvature_of(&self, b: &$b, (): &(), d: Tangents<'_, Op::A, Op::B, NoTangent>) -> Op::Curvature {
                Op::curvature(self, b, (d.0, d.1))
            }
        }
    };};
}
