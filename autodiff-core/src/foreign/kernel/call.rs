//! What is remembered of one call, and its kernel's derivatives in the convention that `runtime/call.rs` describes.
//!
//! A pullback here is a struct with a name, not a closure: an `impl FnOnce` would capture the lifetime of a view.

use core::marker::PhantomData;

use super::operand::{Lengths, Lent, Numbers, Operand, Outcome, Owned, Whole};
use super::{At, Keeps, Kernel};
use crate::__private::{NotInWrt, StrongZeros, Unread, ZeroKind};
use crate::Real;

/// What is remembered of one operand.
pub struct Record<T, K: Keeps, G: Numbers<T> + ?Sized, S> {
    shape: S,
    copy: K::Copy<G::Owned>,
}

/// The record that the kernel `K` makes of an `A`.
pub type RecordOf<T, K, A> = Record<T, <K as Kernel<T>>::Keeps, <A as Operand<T>>::Gradient, <A as Operand<T>>::Shape>;

#[inline(always)]
pub fn record<T: Real, K: Kernel<T>, A: Operand<T> + ?Sized>(operand: &A) -> RecordOf<T, K, A> {
    Record { shape: operand.operand_shape(), copy: K::Keeps::keep(|| operand.copied()) }
}

pub trait Recorded<T> {
    type Gradient: Numbers<T> + ?Sized;

    fn lent(&self) -> Lent<impl AsRef<[usize]>, impl AsRef<[T]>>;
}

impl<T, K: Keeps, G: Numbers<T> + ?Sized, S: Lengths> Recorded<T> for Record<T, K, G, S> {
    type Gradient = G;

    #[inline(always)]
    fn lent(&self) -> Lent<impl AsRef<[usize]>, impl AsRef<[T]>> {
        Lent(self.shape.lengths(), K::kept(&self.copy).map(Numbers::numbers))
    }
}

/// One call of the operation whose kernel is `K`. `Y` is its result's tangent.
pub struct Call<T: Real, K: Kernel<T>, Y, Records> {
    kernel: K,
    pub(super) records: Records,
    result: <K::Keeps as Keeps>::Copy<Option<Y>>,
    float: PhantomData<T>,
}

impl<T: Real, K: Kernel<T>, Y: Whole<T>, Records> Call<T, K, Y, Records> {
    /// An operator's rule is not shown the `result`.
    #[inline(always)]
    pub fn new(kernel: K, records: Records, result: Option<&impl Outcome<T, Tangent = Y>>) -> Self {
        let result = K::Keeps::keep(|| result.filter(|_| K::READS_RESULT).map(Outcome::value));
        Self { kernel, records, result, float: PhantomData }
    }

    #[inline(always)]
    fn result(&self) -> Option<impl AsRef<[T]>> {
        K::Keeps::kept(&self.result)?.as_ref().map(Y::numbers)
    }
}

/// A call with its operands' tangents, for second derivatives.
pub struct Directed<C, Dots>(pub(super) C, pub(super) Dots);

/// What second order remembers of the tangent of an operand whose record is `R`.
pub type KeptDot<T, K, R> = <<K as Kernel<T>>::Keeps as Keeps>::Copy<Option<Owned<T, <R as Recorded<T>>::Gradient>>>;

type Slot<'a, G> = (Unread, Option<&'a mut G>);

/// A zero seed or tangent contributes nothing, even where the result is NaN.
#[inline(always)]
fn is_used<T: Real>(seed: &impl Numbers<T>) -> bool {
    seed.numbers().as_ref().iter().any(|number| *number != T::zero())
}

/// Defines `$at` for a call, where `$like` has the result's shape.
macro_rules! locate {
    ($at:ident = $call:expr, $like:expr, $has_strong_zeros:expr, $($index:tt)*) => {
        let (shape, lent) = ($like.operand_shape(), ($($call.records.$index.lent(),)*));
        let (operands, result) = ([$(lent.$index.tensor()),*], Lent(shape.lengths(), $call.result()));
        let result_shape = $like.tangent_shape();
        let $at = &At::<T, Y> { operands: &operands, result: result.tensor(), has_strong_zeros: $has_strong_zeros, result_shape };
    };
}

/// Turns a tuple of optional tangents or gradients into an array of optional slices.
macro_rules! flatten {
    ($parts:ident, $($index:tt)*) => {
        let $parts = ($($parts.$index.map(Numbers::numbers),)*);
        let $parts = &[$($parts.$index.as_ref().map(AsRef::as_ref)),*];
    };
    (mut $parts:ident, $($index:tt)*) => {
        let mut $parts = ($($parts.$index.map(Numbers::numbers_mut),)*);
        let $parts = &mut [$($parts.$index.as_mut().map(AsMut::as_mut)),*];
    };
}

/// The impls for each number of operands.
macro_rules! arities {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        arities!(@one $($done)* $next);
        arities!([$($done)* $next] $($rest)*);
    };
    (@one $(($R:ident $slot:ident $dot:ident $index:tt))*) => {
        #[allow(clippy::type_complexity)]
        impl<T: Real, K: Kernel<T>, Y: Whole<T>, $($R: Recorded<T>),*> Call<T, K, Y, ($($R,)*)> {
            /// The result's tangent, given a zero one.
            #[inline(always)]
            pub fn tangent(&self, mut tangent: Y, dots: ($(Option<&$R::Gradient>,)*)) -> Y {
                if !tangent.numbers().as_ref().is_empty() {
                    locate!(at = self, tangent, true, $($index)*);
                    flatten!(dots, $($index)*);
                    self.kernel.jvp(at, dots, tangent.numbers_mut().as_mut());
                }
                tangent
            }

            #[inline(always)]
            pub(super) fn add_gradients<G: ZeroKind>(&self, seed: &Y, sums: ($(Option<&mut $R::Gradient>,)*)) {
                if !G::ARE_STRONG || is_used(seed) {
                    locate!(at = self, seed, G::ARE_STRONG, $($index)*);
                    flatten!(mut sums, $($index)*);
                    self.kernel.vjp(at, seed.numbers().as_ref(), sums);
                }
            }

            #[inline(always)]
            pub(super) fn add_curvature(&self, dots: &($(KeptDot<T, K, $R>,)*), seed: &Y, sums: ($(Option<&mut $R::Gradient>,)*)) {
                let dots = ($(K::Keeps::kept(&dots.$index).and_then(Option::as_ref),)*);
                if [$(dots.$index.is_some_and(is_used)),*].contains(&true) && is_used(seed) {
                    locate!(at = self, seed, true, $($index)*);
                    flatten!(dots, $($index)*);
                    flatten!(mut sums, $($index)*);
                    self.kernel.hvp(at, dots, seed.numbers().as_ref(), sums);
                }
            }

            #[inline(always)]
            pub fn directed(self, dots: ($(Option<&$R::Gradient>,)*)) -> Directed<Self, ($(KeptDot<T, K, $R>,)*)> {
                Directed(self, ($(K::Keeps::keep(|| dots.$index.map(Numbers::owned)),)*))
            }

            #[inline(always)]
            pub fn __opened(self) -> impl FnOnce($(Slot<'_, $R::Gradient>,)* Y) {
                move |$((_, $slot): Slot<'_, $R::Gradient>,)* seed: Y| self.add_gradients::<StrongZeros>(&seed, ($($slot,)*))
            }
        }

        impl<T: Real, K: Kernel<T>, Y: Whole<T>, $($R: Recorded<T>),*>
            Directed<Call<T, K, Y, ($($R,)*)>, ($(KeptDot<T, K, $R>,)*)>
        {
            #[inline(always)]
            pub fn __opened(
                self,
            ) -> impl FnOnce($(Slot<'_, $R::Gradient>,)* $(Slot<'_, $R::Gradient>,)* (Unread, NotInWrt), (Y, Y)) {
                move |$((_, mut $slot): Slot<'_, $R::Gradient>,)* $((_, $dot): Slot<'_, $R::Gradient>,)* _, seeds: (Y, Y)| {
                    self.0.add_gradients::<StrongZeros>(&seeds.0, ($($slot.as_deref_mut(),)*));
                    self.0.add_gradients::<StrongZeros>(&seeds.1, ($($dot,)*));
                    self.0.add_curvature(&self.1, &seeds.1, ($($slot,)*));
                }
            }
        }
    };
}

arities! {
    []
    (R0 s0 d0 0) (R1 s1 d1 1) (R2 s2 d2 2) (R3 s3 d3 3) (R4 s4 d4 4) (R5 s5 d5 5) (R6 s6 d6 6) (R7 s7 d7 7)
    (R8 s8 d8 8) (R9 s9 d9 9) (R10 s10 d10 10) (R11 s11 d11 11) (R12 s12 d12 12) (R13 s13 d13 13) (R14 s14 d14 14)
    (R15 s15 d15 15)
}
