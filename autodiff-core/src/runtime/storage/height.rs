//! Keeps a pullback from growing with the tree of calls below it.
//!
//! A pullback holds those of its callees, so with two calls in each function its size doubles at each level. Every
//! fifth such level therefore moves them to the arena. Stable Rust cannot choose a type by a size, so levels are counted.

use super::{Memory, Source, Stowed};
use crate::__private::{Answer, Decider, Effects, No, Yes};

/// How many levels of functions with several calls a pullback holds in itself.
pub trait Height {
    /// The height of such a function, if this is the greatest of its callees'.
    type Caller: Height;
    /// Whether that function stows their pullbacks, and the opposite.
    type Stows: Answer;
    type Holds: Answer;
    type Max<Other: Height>: Height;
    type AtLeast1: Height;
    type AtLeast2: Height;
    type AtLeast3: Height;
}

pub enum Ground {}
pub enum First {}
pub enum Second {}
pub enum Third {}
pub enum Top {}

macro_rules! heights {
    ($($height:ty: $caller:ty, $stows:ty, $holds:ty, |$other:ident| $max:ty, [$one:ty, $two:ty, $three:ty];)*) => {$(
        impl Height for $height {
            type Caller = $caller;
            type Stows = $stows;
            type Holds = $holds;
            type Max<$other: Height> = $max;
            type AtLeast1 = $one;
            type AtLeast2 = $two;
            type AtLeast3 = $three;
        }
    )*};
}

heights! {
    Ground: First, No, Yes, |Other| Other, [First, Second, Third];
    First: Second, No, Yes, |Other| Other::AtLeast1, [First, Second, Third];
    Second: Third, No, Yes, |Other| Other::AtLeast2, [Second, Second, Third];
    Third: Top, No, Yes, |Other| Other::AtLeast3, [Third, Third, Third];
}

#[cfg(feature = "alloc")]
heights!(Top: Ground, Yes, No, |Other| Top, [Top, Top, Top];);
// There may be no arena.
#[cfg(not(feature = "alloc"))]
heights!(Top: Top, No, Yes, |Other| Top, [Top, Top, Top];);

/// The effects of the calls in a function that holds several of their pullbacks.
pub struct Several<E>(pub E);

impl<E: Effects> Several<E> {
    #[inline(always)]
    pub fn stow<'w, S: Source, T>(
        &self,
        memory: Memory<'w, S>,
        pullbacks: T,
    ) -> Stowed<'w, <E::Height as Height>::Stows, T> {
        Stowed::new(memory, pullbacks)
    }
}

impl<E: Decider> Decider for Several<E> {
    const DECIDES: bool = E::DECIDES;
}

impl<E: Effects> Effects for Several<E> {
    const IS_PURE: bool = E::IS_PURE;
    type IsLight = <<E::Height as Height>::Holds as Answer>::And<E::IsLight>;
    type IsCheap = <<E::Height as Height>::Holds as Answer>::And<E::IsCheap>;
    type Height = <E::Height as Height>::Caller;
}
