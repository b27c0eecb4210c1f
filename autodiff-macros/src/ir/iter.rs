//! Iterators over the parts of an instruction, which every pass runs many times.

use super::{Arg, Operand, Step, Var};

/// What `pick` finds in each item. Unlike a chain of adapters, it is compiled once, and is quick without optimization.
pub struct Picks<'a, Item, Found> {
    items: &'a [Item],
    pick: fn(&'a Item) -> Option<Found>,
}

pub fn picks<'a, Item, Found>(items: &'a [Item], pick: fn(&'a Item) -> Option<Found>) -> Picks<'a, Item, Found> {
    Picks { items, pick }
}

impl<Item, Found> Iterator for Picks<'_, Item, Found> {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        while let [first, rest @ ..] = self.items {
            self.items = rest;
            if let Some(found) = (self.pick)(first) {
                return Some(found);
            }
        }
        None
    }
}

/// For each argument, its root and then the variables that index it.
pub struct NamedVars<'a> {
    pub(super) args: &'a [Arg],
    /// What is left of the argument before those.
    pub(super) path: &'a [Step],
    /// The length of a range whose start was the last operand.
    pub(super) len: Option<&'a Operand>,
}

impl Iterator for NamedVars<'_> {
    type Item = Var;

    fn next(&mut self) -> Option<Var> {
        loop {
            let operand = match (self.len, self.path, self.args) {
                (Some(len), ..) => {
                    self.len = None;
                    len
                }
                (_, [step, rest @ ..], _) => {
                    self.path = rest;
                    match step {
                        Step::Index(index) | Step::Element(index) | Step::Through { lens: index, .. } => index,
                        Step::Range { start, len } => {
                            self.len = Some(len);
                            start
                        }
                        Step::Field(_)
                        | Step::Variant(..)
                        | Step::Payload
                        | Step::Deref
                        | Step::InSome
                        | Step::Downcast(_) => {
                            continue;
                        }
                    }
                }
                (.., [arg, rest @ ..]) => {
                    self.args = rest;
                    match arg {
                        Arg::Value(operand) => operand,
                        Arg::Read(place) | Arg::Duplicate(place) | Arg::Ref(place) | Arg::Mut(place) => {
                            self.path = &place.path;
                            return Some(place.root);
                        }
                    }
                }
                _ => return None,
            };
            if let Operand::Var(var) = operand {
                return Some(*var);
            }
        }
    }
}
