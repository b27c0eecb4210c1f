//! What a caller may do with a differentiated function besides calling it once, as a type.
//!
//! The macro sees one function at a time. So each forward half returns the least of its own level and its callees'.

use core::marker::PhantomData;

use super::{Decider, Ground, Height, Keep, Origin, keep};
use crate::Differentiable;

pub trait Effects: Decider {
    /// Whether running it again does nothing that a program could notice.
    const IS_PURE: bool;
    /// Pure, and with no tape, so that it leaves nothing behind in the arena.
    type IsLight: Answer;
    /// Light, and quicker to run again than its pullback is to store.
    type IsCheap: Answer;
    type Height: Height;
}

macro_rules! levels {
    ($($(#[$doc:meta])* $level:ident: $is_pure:literal, $is_light:ty, $is_cheap:ty;)*) => {$(
        $(#[$doc])*
        pub struct $level;

        impl Decider for $level {}

        impl Effects for $level {
            const IS_PURE: bool = $is_pure;
            type IsLight = $is_light;
            type IsCheap = $is_cheap;
            type Height = Ground;
        }
    )*};
}

levels! {
    /// It has plain code, which must run exactly once.
    Impure: false, No, No;
    Pure: true, No, No;
    Light: true, Yes, No;
    Cheap: true, Yes, Yes;
}

/// No calls.
impl Effects for () {
    const IS_PURE: bool = true;
    type IsLight = Yes;
    type IsCheap = Yes;
    type Height = Ground;
}

impl<A: Effects, B: Effects> Effects for (A, B) {
    const IS_PURE: bool = A::IS_PURE && B::IS_PURE;
    type IsLight = <A::IsLight as Answer>::And<B::IsLight>;
    type IsCheap = <A::IsCheap as Answer>::And<B::IsCheap>;
    type Height = <A::Height as Height>::Max<B::Height>;
}

/// The effects of one call, which rustc infers from [`Self::of`] wherever that is.
pub struct CallSite<E>(PhantomData<E>);

impl<E> CallSite<E> {
    pub const UNKNOWN: Self = Self(PhantomData);

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn of<Value, Pullback>(&self, given: (Value, Pullback, E)) -> (Value, Pullback, E) {
        given
    }
}

impl<E: Decider> Decider for CallSite<E> {
    const DECIDES: bool = E::DECIDES;
}

impl<E: Effects> Effects for CallSite<E> {
    const IS_PURE: bool = E::IS_PURE;
    type IsLight = E::IsLight;
    type IsCheap = E::IsCheap;
    type Height = E::Height;
}

/// The effects of a function's calls. If those form a cycle, rustc prints this name, and the closure keeps it from
/// printing the endless type inside.
pub struct IfTheCallsFormACycleAddRecursiveToOneFunction<F>(PhantomData<F>);

/// The closure is never called. It captures nothing, since a type that held `E` twice would double at each level of calls.
#[inline(always)]
pub fn of_calls<E, F: FnOnce() -> E>(_: E, _: F) -> IfTheCallsFormACycleAddRecursiveToOneFunction<F> {
    IfTheCallsFormACycleAddRecursiveToOneFunction(PhantomData)
}

impl<F: FnOnce() -> E, E: Decider> Decider for IfTheCallsFormACycleAddRecursiveToOneFunction<F> {
    const DECIDES: bool = E::DECIDES;
}

impl<F: FnOnce() -> E, E: Effects> Effects for IfTheCallsFormACycleAddRecursiveToOneFunction<F> {
    const IS_PURE: bool = E::IS_PURE;
    type IsLight = E::IsLight;
    type IsCheap = E::IsCheap;
    type Height = E::Height;
}

/// A `bool` that can choose a type.
pub trait Answer {
    type And<Other: Answer>: Answer;
    type Otherwise<T>;
    type Either<IfYes, IfNo>;

    fn otherwise<T>(value: T) -> Self::Otherwise<T>;

    fn or<T>(kept: Self::Otherwise<T>, again: impl FnOnce() -> T) -> T;

    fn change<New, Old>(value: Old, change: impl FnOnce(Old) -> New) -> Self::Either<New, Old>;

    fn change_back<New, Old>(value: Self::Either<New, Old>, change: impl FnOnce(New) -> Old) -> Old;
}

pub enum Yes {}
pub enum No {}

impl Answer for Yes {
    type And<Other: Answer> = Other;
    type Otherwise<T> = ();
    type Either<IfYes, IfNo> = IfYes;

    #[inline(always)]
    fn otherwise<T>(_: T) {}

    #[inline(always)]
    fn or<T>((): (), again: impl FnOnce() -> T) -> T {
        again()
    }

    #[inline(always)]
    fn change<New, Old>(value: Old, change: impl FnOnce(Old) -> New) -> New {
        change(value)
    }

    #[inline(always)]
    fn change_back<New, Old>(value: New, change: impl FnOnce(New) -> Old) -> Old {
        change(value)
    }
}

impl Answer for No {
    type And<Other: Answer> = Self;
    type Otherwise<T> = T;
    type Either<IfYes, IfNo> = IfNo;

    #[inline(always)]
    fn otherwise<T>(value: T) -> T {
        value
    }

    #[inline(always)]
    fn or<T>(kept: T, _: impl FnOnce() -> T) -> T {
        kept
    }

    #[inline(always)]
    fn change<New, Old>(value: Old, _: impl FnOnce(Old) -> New) -> Old {
        value
    }

    #[inline(always)]
    fn change_back<New, Old>(value: Old, _: impl FnOnce(New) -> Old) -> Old {
        value
    }
}

/// Whether a type contains itself. The derive shadows this with an inherent constant where it does.
pub trait Nesting {
    const __IS_NESTED: PhantomData<No> = PhantomData;
}

impl<T: ?Sized> Nesting for T {}

#[inline(always)]
pub fn if_nested<A: Answer, New, Old>(
    _: PhantomData<A>,
    value: Old,
    change: impl FnOnce(Old) -> New,
) -> A::Either<New, Old> {
    A::change(value, change)
}

/// What a call gave, or nothing if it is going to be made again.
pub struct Unless<A: Answer, T>(A::Otherwise<T>);

#[inline(always)]
pub fn unless_light<E: Effects, T>(_: E, given: T) -> Unless<E::IsLight, T> {
    Unless(E::IsLight::otherwise(given))
}

#[inline(always)]
pub fn unless_cheap<E: Effects, T>(_: E, given: T) -> Unless<E::IsCheap, T> {
    Unless(E::IsCheap::otherwise(given))
}

#[inline(always)]
pub fn pullback_again<A: Answer, R, Pullback, E>(
    kept: Unless<A, Pullback>,
    call: impl FnOnce() -> (R, Pullback, E),
) -> Pullback {
    A::or(kept.0, || call().1)
}

/// What was kept of a call whose result, an `R`, is needed too. It may come with the result's [`Origin`].
pub trait KeptCall<R, Pullback> {
    type Result;

    fn or_again(self, call: impl FnOnce() -> (R, Pullback)) -> (Self::Result, Pullback);
}

impl<A: Answer, R: Differentiable<Passing: Keep<R, Kept = Kept>>, Kept, Pullback> KeptCall<R, Pullback>
    for Unless<A, (Kept, Pullback)>
{
    type Result = Kept;

    #[inline(always)]
    fn or_again(self, call: impl FnOnce() -> (R, Pullback)) -> (Kept, Pullback) {
        A::or(self.0, || {
            let (result, pullback) = call();
            (keep(result), pullback)
        })
    }
}

impl<A: Answer, R, Kept, Pullback, O: Origin<R, Kept = Kept>> KeptCall<R, Pullback>
    for (Unless<A, (Kept, Pullback)>, &O)
{
    type Result = Kept;

    #[inline(always)]
    fn or_again(self, call: impl FnOnce() -> (R, Pullback)) -> (Kept, Pullback) {
        A::or(self.0.0, || {
            let (result, pullback) = call();
            (self.1.keep(result), pullback)
        })
    }
}

#[inline(always)]
pub fn both_again<K: KeptCall<R, Pullback>, R, Pullback, E>(
    kept: K,
    call: impl FnOnce() -> (R, Pullback, E),
) -> (K::Result, Pullback) {
    kept.or_again(|| {
        let (result, pullback, _) = call();
        (result, pullback)
    })
}
