//! Differentiation: the table of partials, and the two modes.

pub mod guards;
pub mod linearize;
pub mod partials;
pub mod reverse;
