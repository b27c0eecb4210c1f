//! When a value has to have the very bits that the function gives it.

use std::ops::{BitAnd, BitOr, BitOrAssign};

use super::Var;

/// A set of reasons, any of which is enough. But for [`Self::ALWAYS`], only the running program knows which hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Exactness(u32);

impl Exactness {
    pub const NEVER: Self = Self(0);
    pub const ALWAYS: Self = Self(1);
    /// The caller decides something by what the function gives it.
    pub const FOR_CALLER: Self = Self(1 << 1);
    /// Some operator in the function is a user's, which may decide something by its operands.
    pub const FOR_OPERATORS: Self = Self(1 << 2);
    pub const ALL: Self = Self(u32::MAX);
    /// The reasons that lie in the function itself and in what it calls.
    pub const OWN: Self = Self(!Self::FOR_CALLER.0);

    /// The callee that gives `result` decides something by its arguments. Several calls may share a reason.
    pub fn for_call(result: Var) -> Self {
        const TAKEN: u32 = 3;
        Self(1 << (TAKEN + result.index() as u32 % (u32::BITS - TAKEN)))
    }

    pub fn includes(self, other: Self) -> bool {
        self & other == other
    }

    pub fn is_always(self) -> bool {
        self.includes(Self::ALWAYS)
    }

    pub fn bits(self) -> u32 {
        self.0
    }
}

impl BitAnd for Exactness {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Exactness {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Exactness {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
