//! Passes from IR to IR that do not depend on the mode of differentiation.

pub mod aggregates;
mod coalesce;
pub mod copy;
pub mod dead_code;
pub mod float_kinds;
pub mod hoist;
pub mod idioms;
mod integers;
pub mod numbering;

use self::dead_code::Panics;
use crate::ir::{Function, Program, Role, number};

/// Tidies a function, so that less of it needs differentiating and storing. A new pass is one more line here.
pub fn simplify(function: &mut Function) {
    function.check("input");
    function.pass("order_literals", |f| idioms::order_literals(&mut f.body));
    function.pass("coalesce", coalesce::merge_copies);
    function.pass("integers", integers::learn_integers);
    function.pass("aggregates", |f| aggregates::forward_floats(&mut f.body, &f.vars));
    function.pass("updates", |f| idioms::find_updates(&mut f.body, &f.vars));
    function.pass("selects", |f| idioms::find_selects(&mut f.body, &mut f.vars));
    function.pass("reciprocals", |f| idioms::find_reciprocals(&mut f.body, &f.vars));
    function.pass("hoist", |f| hoist::hoist_invariants(&mut f.body, &f.vars));
    function.pass("numbering", numbering::reuse_values);
    // A closure's parameters include the variables that it captures, which outlive it.
    let captured =
        function.params.iter().map(|param| param.var).filter(|var| matches!(function.vars[*var].role, Role::Mutable));
    let kept = Vec::from_iter(captured);
    function.pass("dead_code", |f| {
        dead_code::remove(&mut f.body, &f.vars, kept.into_iter().chain(f.result.var()), Panics::Keep)
    });
    number(&mut function.body);
}
