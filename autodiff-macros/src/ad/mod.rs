//! Differentiation: the table of partials, and the two modes.

pub mod linearize;
pub mod partials;
pub mod reverse;
pub mod strong_zeros;
