//! What generated code calls, under the name `rt`. Only `Real` is public API.

mod adjoint;
mod auxiliary;
mod call;
mod closures;
#[cfg(feature = "alloc")]
mod collections;
mod container;
mod convert;
mod direction;
mod downcast;
mod effects;
mod entry;
mod exactness;
mod failure;
mod faithful;
mod float;
mod lanes;
mod lent;
mod listed;
#[cfg(feature = "alloc")]
mod objects;
mod optional;
mod passing;
mod pointee;
mod primal;
#[warn(missing_docs)]
mod real;
pub mod resolve;
mod rules;
mod scratch;
mod sealed;
#[cfg(feature = "alloc")]
mod sorting;
mod special;
mod stand_ins;
mod storage;
mod strong_zeros;
mod trust;

pub use core::clone::Clone;
pub use core::marker::PhantomData;
pub use core::mem::swap;
pub use core::ops::{Fn, FnMut, FnOnce};
pub use core::prelude::v1::Option::{self, None, Some};
pub use core::prelude::v1::Result::{self, Ok};
pub use core::primitive::usize;
pub use num_traits::Float;

pub use self::adjoint::*;
pub use self::auxiliary::Aux;
pub use self::call::*;
pub use self::closures::*;
#[cfg(feature = "alloc")]
pub use self::collections::*;
pub use self::container::*;
pub use self::convert::*;
pub use self::direction::*;
pub use self::downcast::*;
pub use self::effects::*;
pub use self::entry::*;
pub use self::exactness::*;
pub use self::failure::*;
pub use self::faithful::*;
pub use self::float::*;
pub use self::lanes::*;
pub use self::lent::*;
pub use self::listed::Listed;
#[cfg(feature = "alloc")]
pub use self::objects::*;
pub use self::optional::*;
pub use self::passing::*;
pub use self::pointee::*;
pub use self::primal::*;
pub use self::real::Real;
pub use self::rules::*;
pub use self::scratch::Scratch;
pub use self::sealed::*;
#[cfg(feature = "alloc")]
pub use self::sorting::*;
pub use self::special::*;
pub use self::stand_ins::*;
pub use self::storage::*;
pub use self::strong_zeros::*;
pub use self::trust::*;
#[cfg(feature = "alloc")]
pub use crate::__objects as objects;
pub use crate::array::array_from_fn;
pub use crate::tangent::*;
pub use crate::{__if_alloc as if_alloc, __unmarked_trait as unmarked_trait};
#[cfg(feature = "alloc")]
pub use alloc::{boxed::Box, vec::IntoIter, vec::Vec};

/// Keeps its input only where there is an allocator. Generated code cannot test our features itself.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($item:tt)*) => { $($item)* };
}

/// Keeps its input only where there is an allocator. Generated code cannot test our features itself.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __if_alloc {
    ($($item:tt)*) => {};
}

/// Keeps the second form of an `impl`. The macro that comes with a marked trait keeps the first.
#[doc(hidden)]
#[macro_export]
macro_rules! __unmarked_trait {
    ($marked:tt { $($unmarked:tt)* }) => { $($unmarked)* };
}
