//! What can be read off the user's syntax without lowering it: options, signatures, types, and questions about code.

pub mod body;
pub mod bounds;
pub mod callee;
pub mod cfg;
pub mod closures;
pub mod enclosing;
pub mod expansion;
pub mod exprs;
pub mod fragments;
pub mod hygiene;
pub mod items;
pub mod lending;
pub mod likely_float;
pub mod macros;
pub mod mentions;
pub mod options;
pub mod patterns;
pub mod signature;
pub mod source;
pub mod steering;
pub mod survey;
pub mod tuples;
pub mod types;
pub mod underived;
pub mod walk;
