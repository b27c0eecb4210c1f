//! Reads what surrounds a body: the attribute's options, the signature, and the spelling of types.

pub mod body;
pub mod cfg;
pub mod fragments;
pub mod likely_float;
pub mod options;
pub mod rule;
pub mod signature;
pub mod steering;
pub mod types;
