//! The expected answers. This module is also built as a crate of its own, which the generated programs link to.

pub mod check;
pub mod dual;
pub mod jet;
pub mod random;
pub mod trace;
