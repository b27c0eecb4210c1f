//! Whether the reverse sweep computes a forward value again, or is handed it.

use std::collections::{HashMap, HashSet};

use super::memory::Memory;
use crate::ir::*;
use crate::passes::activity::Activity;

pub const DEFAULT_OPS_PER_BYTE: f64 = 0.5;

/// A value at the end of a longer chain of definitions is stored, which keeps planning linear in the body's size.
const MAX_CHAIN: usize = 48;

pub struct Definition {
    /// How many blocks are around it.
    pub depth: usize,
    /// The depth of the innermost loop body around it, or 0.
    pub frame: usize,
    pub inst: Option<Inst>,
    pub is_loop_index: bool,
}

pub struct Policy<'a> {
    pub activity: &'a Activity,
    pub memory: &'a Memory,
    pub definitions: HashMap<Var, Definition>,
    /// The variables that reverse code names itself, which are at hand whatever is decided.
    pub named: HashSet<Var>,
    /// For each open block, the last forward position that the reverse sweep has not undone yet.
    pub horizons: Vec<Position>,
    pub free: HashMap<(Var, Position), bool>,
    /// How far back along a chain of definitions the current question has gone.
    pub chain: usize,
}

impl Policy<'_> {
    /// The instruction to run again for `var`, if that is better than storing it.
    pub fn recomputation(&mut self, vars: &Vars, var: Var) -> Option<Inst> {
        let inst = self.repeatable(vars, var)?.clone();
        let is_cheap = match &inst.op {
            Op::Math(prim) => prim.is_cheap(),
            op => matches!(op, Op::Use | Op::Binary(_) | Op::Not | Op::Len | Op::Runtime(Helper::RangeAt)),
        };
        let in_loop = self.definitions[&var].frame > 0;
        // Outside loops a stored value costs one register, so only what needs no other value is worth repeating.
        let is_lookup = is_cheap && !matches!(inst.op, Op::Math(_));
        let worthwhile = !self.is_storable(vars, var)
            || ((in_loop || is_lookup) && self.is_free(vars, var))
            || (in_loop
                && is_cheap
                && inputs(&inst).all(|input| self.named.contains(&input) || self.is_free_input(vars, var, input)));
        worthwhile.then_some(inst)
    }

    /// The definition of `var`, if running it where it is now needed gives the same value.
    fn repeatable(&self, vars: &Vars, var: Var) -> Option<&Inst> {
        let definition = self.definitions.get(&var)?;
        let inst = definition.inst.as_ref().filter(|inst| inst.is_pure() && matches!(vars[var].role, Role::Value))?;
        let allocates = matches!(inst.op, Op::Construct(_) | Op::Unwrap | Op::Runtime(Helper::Outline))
            || inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)));
        let horizon = self.horizons[definition.depth];
        let is_available = |arg: &Arg| match arg.place() {
            Some(place) if !self.is_plain_value(vars, place) => self.can_reread(vars, inst, place, horizon),
            _ => arg.root().is_none_or(|root| self.is_storable(vars, root) || self.is_lookup(vars, root)),
        };
        (!allocates && inst.args.iter().all(is_available)).then_some(inst)
    }

    /// Whether the place is just a value that is defined once.
    fn is_plain_value(&self, vars: &Vars, place: &Place) -> bool {
        place.as_var().is_some_and(|var| {
            matches!(vars[var].role, Role::Value | Role::Join) && !matches!(vars[var].ty, Ty::Seq(..))
        })
    }

    /// Whether `var` has an unknown type but can be had again from parameters and constants.
    fn is_lookup(&self, vars: &Vars, var: Var) -> bool {
        let reads_own_memory =
            |inst: &Inst| inst.args.iter().filter_map(Arg::place).any(|place| vars[place.root].role.is_writable());
        self.repeatable(vars, var).is_some_and(|inst| !reads_own_memory(inst))
    }

    fn can_reread(&self, vars: &Vars, inst: &Inst, place: &Place, horizon: Position) -> bool {
        let is_written = matches!(vars[place.root].role, Role::Mutable | Role::Exclusive);
        // Storing one scalar is cheaper than undoing every write to its variable.
        let is_element = place.path.iter().any(|step| matches!(step, Step::Index(_) | Step::Element(_)));
        let is_moved = matches!(inst.op, Op::Use)
            && vars[place.root].role.is_owned()
            && place.has_only_fields()
            && !vars.place_ty(place).is_copy();
        (!is_written || (is_element && !matches!(inst.op, Op::Len | Op::Runtime(_))))
            && !is_moved
            && self.memory.can_reread(place.root, inst.position)
            && !self.memory.timeline.is_written_between(place.root, inst.position, horizon)
    }

    /// Whether `var` can be had in its loop without storing anything for each iteration.
    fn is_free(&mut self, vars: &Vars, var: Var) -> bool {
        let key = (var, self.horizons[self.definitions[&var].depth]);
        if let Some(known) = self.free.get(&key) {
            return *known;
        }
        if self.chain == MAX_CHAIN {
            return false;
        }
        self.chain += 1;
        let inputs: Option<Vec<_>> = self.repeatable(vars, var).map(|inst| inputs(inst).collect());
        let is_free = inputs.is_some_and(|inputs| inputs.into_iter().all(|input| self.is_free_input(vars, var, input)));
        self.chain -= 1;
        self.free.insert(key, is_free);
        is_free
    }

    fn is_free_input(&mut self, vars: &Vars, user: Var, input: Var) -> bool {
        let Some(definition) = self.definitions.get(&input).filter(|_| vars[input].role.is_owned()) else {
            return true;
        };
        definition.is_loop_index || definition.frame < self.definitions[&user].frame || self.is_free(vars, input)
    }

    /// Whether `var` is known to borrow nothing, and can be copied if the forward sweep goes on to move it.
    pub fn is_storable(&self, vars: &Vars, var: Var) -> bool {
        let ty = &vars[var].ty;
        !ty.holds_reference()
            && (*ty == Ty::Record
                || ty.is_fully_known()
                || (self.activity.is_active(var) && !self.may_be_reference(vars, var)))
    }

    pub fn may_be_reference(&self, vars: &Vars, var: Var) -> bool {
        let inst = self.definitions.get(&var).and_then(|definition| definition.inst.as_ref());
        vars[var].ty == Ty::Unknown
            && match (&vars[var].role, inst) {
                (Role::Join, _) => true,
                (Role::Value, Some(inst)) => match (&inst.op, inst.args.first()) {
                    (Op::Use, Some(Arg::Value(Operand::Var(source)))) => self.may_be_reference(vars, *source),
                    (Op::Use, Some(source)) => {
                        source.place().is_some_and(|place| place.path.is_empty() || place.path.contains(&Step::Payload))
                    }
                    (op, _) => {
                        matches!(op, Op::Forward(..) | Op::Call(_) | Op::Construct(Constructor::Binding) | Op::Unwrap)
                    }
                },
                _ => false,
            }
    }
}

fn inputs(inst: &Inst) -> impl Iterator<Item = Var> {
    inst.args.iter().flat_map(Arg::vars)
}
