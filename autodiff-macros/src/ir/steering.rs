//! What the user's attributes say about storing values for the reverse sweep.

use super::{Code, Var};

/// How the reverse sweep gets a forward value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Checkpoint {
    #[default]
    Auto,
    Store,
    Recompute,
}

/// The attributes on one loop. Each count is a constant expression.
#[derive(Clone, Debug, Default)]
pub struct Steering {
    pub checkpoint: Checkpoint,
    pub snapshots: Option<Code>,
    pub max_iters: Option<Code>,
}

impl Steering {
    pub fn is_silent(&self) -> bool {
        self.checkpoint == Checkpoint::Auto && self.snapshots.is_none() && self.max_iters.is_none()
    }
}

/// A bound on a loop's iterations.
#[derive(Clone, Debug)]
pub enum Extent {
    Unbounded,
    /// A constant `usize`.
    AtMost(Code),
    OneMoreThan(Code),
    /// How far a constant expression or a const parameter, of any integer type, is on one side of zero.
    Named(Code, Side),
    Sum(Box<[Self; 2]>),
    Product(Box<[Self; 2]>),
    /// The length of a value's type, which rustc gives to this variable's type.
    Inferred(Var),
}

impl Extent {
    pub fn inferred(&self) -> Vec<Var> {
        match self {
            Self::Inferred(var) => vec![*var],
            Self::Sum(parts) | Self::Product(parts) => parts.iter().flat_map(Self::inferred).collect(),
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Above,
    Below,
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Above { Self::Below } else { Self::Above }
    }
}
