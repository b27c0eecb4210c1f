//! Lowering keeps the program's meaning: a derivative has its function's value, effects and drops.

mod drops;
mod names;
mod order;
mod scopes;
