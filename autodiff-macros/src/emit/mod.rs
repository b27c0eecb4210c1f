//! The back end: the only part that writes tokens.

pub mod companion;
mod expr;
pub mod float_rules;
mod forward_fn;
mod names;
mod place;
mod public_fns;
mod stmt;
mod types;
