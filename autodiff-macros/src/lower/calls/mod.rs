//! Calls of functions and closures.

pub mod call;
pub mod chosen;
pub mod closure;
mod constant_field;
pub mod lambda;
pub mod lending;
pub mod named;
pub mod objects;
pub mod optional;
pub mod order;
pub mod path;
