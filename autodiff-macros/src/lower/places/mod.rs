//! Binding and writing: `let`, assignment, patterns, and when values are dropped.

pub mod assign;
pub mod binding;
pub mod drops;
mod listed;
pub mod pattern;
pub mod wrappers;
