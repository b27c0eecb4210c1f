//! What every other layer stands on: emitting IR, scopes, and the symbolic values that expressions become.

pub mod builder;
pub mod join;
pub mod jumps;
pub mod knowledge;
pub mod loan;
pub mod outcome;
pub mod scope;
pub mod slot;
pub mod tracking;
pub mod value;
