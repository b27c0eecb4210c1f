//! Storage that the caller provides for the reverse sweep.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use core::fmt;

use crate::runtime::{Arena, Lent, Memory};

/// Where `vjp_in` keeps what the reverse sweep needs. One workspace serves any number of calls and functions.
///
/// ```
/// use autodiff_core::{Workspace, differentiable};
///
/// #[differentiable(reverse)]
/// fn iterate(mut x: f64, steps: usize) -> f64 {
///     for _ in 0..steps {
///         x = x * x;
///     }
///     x
/// }
///
/// let (mut bytes, mut slope) = ([0; 64], 0.0);
/// let mut workspace = Workspace::over(&mut bytes);
/// assert_eq!(iterate::vjp_in(&mut workspace, 1.0, &mut slope, 3, 1.0), Ok(1.0));
/// assert_eq!(slope, 8.0);
/// assert!(iterate::vjp_in(&mut workspace, 1.0, &mut slope, 100, 1.0).is_err());
/// ```
pub struct Workspace<'bytes> {
    buffer: Buffer<'bytes>,
    high_water: usize,
}

enum Buffer<'bytes> {
    Fixed(&'bytes mut [u8]),
    /// Only its spare capacity is used.
    #[cfg(feature = "alloc")]
    Growable(Vec<u128>),
}

#[cfg(feature = "alloc")]
impl Workspace<'static> {
    /// A workspace on the heap. It grows as needed and keeps its memory, so a call that fits allocates nothing.
    #[must_use]
    pub const fn new() -> Self {
        Self { buffer: Buffer::Growable(Vec::new()), high_water: 0 }
    }
}

#[cfg(feature = "alloc")]
impl Default for Workspace<'static> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'bytes> Workspace<'bytes> {
    /// A workspace that has only `bytes`, and needs no allocator.
    #[must_use]
    pub const fn over(bytes: &'bytes mut [u8]) -> Self {
        Self { buffer: Buffer::Fixed(bytes), high_water: 0 }
    }

    /// The most bytes that it has held at once. That many, and 15 more for alignment, are enough for [`Self::over`].
    #[must_use]
    pub const fn high_water(&self) -> usize {
        self.high_water
    }

    #[doc(hidden)]
    #[inline]
    pub fn __lend<R>(&mut self, work: impl FnOnce(Memory<'_, Lent>) -> R) -> Result<R, WorkspaceFull> {
        let measured = |arena: &Arena<'_>| {
            let value = work(Memory::of(arena));
            (if arena.has_run_out() { Err(WorkspaceFull) } else { Ok(value) }, arena.high_water())
        };
        let (result, held) = match &mut self.buffer {
            Buffer::Fixed(bytes) => Arena::within(bytes, measured),
            #[cfg(feature = "alloc")]
            Buffer::Growable(words) => {
                let (result, held) = measured(&Arena::growing(words.spare_capacity_mut()));
                if held > words.capacity() * size_of::<u128>() {
                    *words = Vec::with_capacity(held.div_ceil(size_of::<u128>()));
                }
                (result, held)
            }
        };
        self.high_water = self.high_water.max(held);
        result
    }
}

impl fmt::Debug for Workspace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("high_water", &self.high_water).finish_non_exhaustive()
    }
}

/// The error of `vjp_in` when a workspace over fixed bytes is too small.
///
/// The function has run, so its `&mut` arguments hold their final values. The gradients may be partly added to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WorkspaceFull;

impl fmt::Display for WorkspaceFull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the workspace is too small; give it more bytes, or store less with `#[checkpoint(..)]`")
    }
}

impl core::error::Error for WorkspaceFull {}
