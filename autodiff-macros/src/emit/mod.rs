//! The back end: the only part that writes tokens.

mod both_sweeps;
pub mod companion;
pub mod derive;
mod effects;
mod expr;
mod extent;
pub mod float_bends;
pub mod float_rules;
mod forward_fn;
mod jacobian;
mod jvp_fn;
mod lambda;
mod linear_expr;
pub mod linear_operator;
mod linear_signature;
pub mod names;
pub mod nested;
pub mod operator;
mod place;
mod public_fns;
pub mod recursion;
pub mod second_order;
mod split;
mod stmt;
mod types;
pub mod vector_form;
