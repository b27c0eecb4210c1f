//! Passes and analyses that do not depend on the mode of differentiation.

pub mod activity;
pub mod assume;
pub mod copy;
pub mod dead_code;
pub mod exactness;
pub mod float_kinds;
pub mod guards;
pub mod hoist;
mod idioms;
mod integers;
pub mod jumps;
pub mod numbering;
pub mod parts;
pub mod products;
mod sealing;
pub mod simplify;
pub mod timeline;
