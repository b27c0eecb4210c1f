//! What lowering takes a name to mean, and how rustc is made to confirm it.

pub mod claims;
pub mod imports;
pub mod inactive;
pub mod witness;
