//! What lowering takes a name to mean, and how rustc is made to confirm it.

pub mod imports;
pub mod inactive;
pub mod likely;
pub mod obligations;
pub mod witness;
