//! Reads what surrounds a body: the attribute's options, the signature, and the spelling of types.

pub mod body;
pub mod cfg;
pub mod exprs;
pub mod fragments;
pub mod likely_float;
pub mod macros;
pub mod mentions;
pub mod options;
pub mod patterns;
pub mod rule;
pub mod signature;
pub mod steering;
pub mod types;
