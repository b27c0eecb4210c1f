//! What a caller may do with a differentiated function besides calling it once, as a type.
//!
//! The macro sees one function at a time. So each forward half returns the least of its own level and its callees'.

use core::marker::PhantomData;

pub trait Effects {
    /// Whether running it again does nothing that a program could notice.
    const IS_PURE: bool;
}

/// It has plain code, which must run exactly once.
pub struct Impure;

impl Effects for Impure {
    const IS_PURE: bool = false;
}

pub struct Pure;

impl Effects for Pure {
    const IS_PURE: bool = true;
}

impl<A: Effects, B: Effects> Effects for (A, B) {
    const IS_PURE: bool = A::IS_PURE && B::IS_PURE;
}

/// The effects of one call, which rustc infers from [`Self::of`] wherever that is.
pub struct CallSite<E>(PhantomData<E>);

impl<E> CallSite<E> {
    pub const UNKNOWN: Self = Self(PhantomData);

    #[inline(always)]
    pub fn of<Value, Pullback>(&self, (value, pullback, _): (Value, Pullback, E)) -> (Value, Pullback) {
        (value, pullback)
    }
}

impl<E: Effects> Effects for CallSite<E> {
    const IS_PURE: bool = E::IS_PURE;
}
