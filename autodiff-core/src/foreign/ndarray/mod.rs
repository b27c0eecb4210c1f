//! `ndarray`'s owned arrays and shared views.

mod layout;
mod rules;
mod types;

pub use self::rules::*;

steps!([S: ndarray::RawData, D] ndarray::ArrayBase<S, D>);
