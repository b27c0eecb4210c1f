//! Our copies of `std` against `std`: a derivative has the function's value, effects and panics.

mod containers;
mod dropped;
mod ends;
mod moved;
mod resumed;
mod started;
