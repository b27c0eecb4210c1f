//! Expressions and control flow, and the code that stays as the user wrote it.

pub mod captures;
pub mod control;
pub mod expr;
pub mod failures;
pub mod guess;
pub mod macros;
pub mod opaque;
pub mod operators;
pub mod steering;
