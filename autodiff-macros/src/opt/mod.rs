//! Passes from IR to IR that do not depend on the mode of differentiation.

pub mod copy;
pub mod dead_code;
pub mod float_kinds;
pub mod hoist;
pub mod idioms;
pub mod numbering;
pub mod parts;
pub mod simplify;
