//! The back end: the only part that writes tokens.

pub mod companion;
pub mod derive;
mod expr;
pub mod float_rules;
mod forward_fn;
mod lambda;
mod names;
pub mod operator;
mod place;
mod public_fns;
mod stmt;
mod types;
