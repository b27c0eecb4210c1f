//! Groups of templates. A program draws on only a few, so that each comes up often enough to meet the others.

mod bounds;
pub mod effects;
mod indirect;
mod names;
mod numerics;
mod order;
mod references;
mod signatures;
mod standard;
pub mod sum_types;

use super::functions::Helper;
use crate::program::Sort;

pub struct Topic {
    pub name: &'static str,
    /// The variables that `f` starts with, besides the usual ones.
    pub state: &'static str,
    /// A program gets at most one.
    pub helpers: &'static [Helper],
    pub templates: &'static [(Sort, &'static str)],
}

/// Effects are not here, because they are meant to meet every topic more often.
pub const ALL: &[&Topic] = &[
    &bounds::BOUNDS,
    &bounds::CONVERSIONS,
    &indirect::CLOSURES,
    &indirect::OBJECTS,
    &indirect::STATEFUL,
    &names::MACROS,
    &names::SHADOWS,
    &numerics::KINKS,
    &numerics::THRESHOLDS,
    &numerics::WIDTHS,
    &order::OPERANDS,
    &order::OR_PATTERNS,
    &order::RESUMED,
    &references::LENDING,
    &references::VIEWS,
    &signatures::GENERICS,
    &signatures::RULES,
    &signatures::TRAITS,
    &signatures::WRT,
    &standard::COLLECTIONS,
    &standard::LISTS,
    &standard::LOCAL_MACROS,
    &sum_types::ENUMS,
    &sum_types::RESULTS,
];
