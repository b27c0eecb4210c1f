//! What the integration tests share: a gradient checker, and functions to call from another crate.

pub mod check;
pub mod exported;
pub mod strict;

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

#[cfg(doctest)]
#[doc = include_str!("../../docs/checkpointing.md")]
struct Checkpointing;

#[cfg(doctest)]
#[doc = include_str!("../../docs/forward.md")]
struct Forward;
