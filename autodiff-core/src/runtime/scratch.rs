//! The derivative of a constant temporary that is a method's receiver.
//!
//! The caller cannot see whether the method takes `&mut self`, so it offers one. A method whose `self` is a constant
//! writes no derivative there, and loses nothing by ignoring it.

use super::{Direction, Feed, FromAdjoint, NotInWrt};

pub struct Scratch<Derivative>(pub Derivative);

macro_rules! scratch {
    ($($adapter:ident::$method:ident for $($taker:ty),*;)*) => {$(
        impl<Had> $adapter<Scratch<Had>> for NotInWrt {
            #[inline(always)]
            fn $method(_: Scratch<Had>) -> Self {
                Self
            }
        }

        $(impl<'a, D: ?Sized, Had> $adapter<Scratch<Had>> for $taker
        where
            Self: $adapter<Had>,
        {
            #[inline(always)]
            fn $method(Scratch(had): Scratch<Had>) -> Self {
                Self::$method(had)
            }
        })*
    )*};
}

scratch! {
    FromAdjoint::from_adjoint for Option<&'a mut D>, &'a mut D;
    Feed::fed for Direction<'a, D>, &'a mut D;
}
