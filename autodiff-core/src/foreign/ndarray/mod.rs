//! `ndarray`'s owned arrays and shared views.

mod layout;
mod rules;
mod types;

pub use self::rules::*;
