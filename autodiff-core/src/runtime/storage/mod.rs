//! Where the forward sweep leaves values for the reverse sweep. Only this module and `array` have `unsafe` code.
//!
//! Every differentiated function is handed a [`Memory`], and makes a [`Tape`] from it for each loop that stores
//! anything. All tapes of one call share an [`Arena`]. Where there is neither a heap nor a workspace, a tape is an
//! array whose length is its loop's [`Extent`].

#![allow(unsafe_code)]

mod arena;
mod extent;
#[cfg(feature = "alloc")]
mod index;
#[cfg(not(feature = "alloc"))]
mod inline;
mod memory;
mod snapshots;
mod source;
mod spill;
mod stacked;
mod tape;

pub use self::arena::{Arena, stack_space};
pub use self::extent::*;
#[cfg(feature = "alloc")]
pub(crate) use self::index::Index;
pub use self::memory::*;
pub use self::snapshots::{Snapshots, snapshot_of};
pub use self::source::{Fusing, Lent, Own, Source, zeros_of};
pub use self::spill::*;
pub use self::tape::*;
pub use crate::{__inlined as inlined, __tape as tape, __without_alloc as without_alloc};
