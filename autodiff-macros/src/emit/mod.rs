//! The back end: IR as tokens, and the hidden functions of the calling convention around it.

mod call;
pub mod checks;
pub mod custom_rule;
pub mod effects;
mod exactness;
mod expr;
mod extent;
pub mod float_rules;
pub mod forward_half;
mod inlining;
mod lambda;
mod linear_expr;
mod linear_signature;
pub mod linearized_fn;
pub mod names;
pub mod operator_bounds;
mod passing;
mod place;
pub mod recursion;
pub mod run;
pub mod sibling;
mod spill;
mod split;
mod stmt;
pub mod types;
pub mod vector_form;
