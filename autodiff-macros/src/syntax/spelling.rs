//! Names that go against Rust's conventions, as `F(t)` for a function and `Phase::gas` for a variant do.
//!
//! The crate's [source](super::source) tells. Neither kind of item compiles where it is taken for the other.

use syn::{Ident, Path};

use super::exprs::is_capitalised;
use super::members::{function, has_variant};
use super::source::{Declaration, definitions};

/// Whether a path that is no variable names a function, and not a constructor or a constant.
pub fn names_function(path: &Path) -> bool {
    let Some(name) = path.segments.last().map(|last| &last.ident) else { return false };
    match (owning_type(path), is_capitalised(name)) {
        (Some(owner), true) => function(Some(owner), name).is_some(),
        (Some(owner), false) => !has_variant(owner, name),
        (None, true) => is_only(name, |it| *it == Declaration::Function),
        (None, false) => !is_type(name),
    }
}

/// The name before the last, unless that is a module's.
pub fn owning_type(path: &Path) -> Option<&Ident> {
    path.segments.iter().nth_back(1).map(|owner| &owner.ident).filter(|owner| is_capitalised(owner) || is_type(owner))
}

fn is_type(name: &Ident) -> bool {
    is_only(name, |it| matches!(it, Declaration::Type { .. }))
}

fn is_only(name: &Ident, test: fn(&Declaration) -> bool) -> bool {
    let found = definitions(name);
    !found.is_empty() && found.iter().all(test)
}
