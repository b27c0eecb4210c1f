//! Programs as firmware writes them. The tests are a crate apart, because their harness would bring `std` in.

#![no_std]

pub mod bounded;
pub mod models;
pub mod unbounded;
