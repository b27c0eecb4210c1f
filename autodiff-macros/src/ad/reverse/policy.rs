//! Whether the reverse sweep computes a forward value again, or is handed it.
//!
//! Every policy is one minimum cut, between the values that the forward sweep has and those that reverse code needs.
//! Storing a value costs its bytes. Computing it costs its arithmetic, and makes its inputs needed in turn. The policies
//! differ only in what they charge for arithmetic.

use super::Settings;
use super::cut::{Network, SINK, SOURCE, UNCUTTABLE};
use super::layout::Layout;
use super::memory::Memory;
use super::survey::Survey;
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::lean::insert_once;

/// A longer chain of definitions is broken by a stored value, which keeps planning linear in the body's size.
const MAX_CHAIN: usize = 64;

/// How many times a loop is taken to run.
const TRIPS: f64 = 8.0;

/// The fewest lanes that a vector has.
const LANES: f64 = 4.0;

pub struct Policy<'a> {
    pub activity: &'a Activity,
    pub memory: &'a Memory,
    pub survey: Survey,
    pub settings: Settings,
    /// The values that the cut would have computed again.
    recomputed: VarSet,
    /// Those of them that are computed again whatever it costs.
    forced: VarSet,
}

/// What a callee must be like for the reverse sweep to call it again. See the runtime's `Effects`.
#[derive(Clone, Copy)]
pub enum Repetition {
    IfCheap,
    IfLight,
}

impl<'a> Policy<'a> {
    pub fn new(vars: &Vars, activity: &'a Activity, memory: &'a Memory, survey: Survey, settings: Settings) -> Self {
        let mut policy = Self { activity, memory, survey, settings, recomputed: VarSet::new(), forced: VarSet::new() };
        (policy.recomputed, policy.forced) = policy.cut(vars);
        policy
    }

    /// The instruction to run again for `var`, if that is better than storing it. The reverse sweep has undone the
    /// forward one as far back as `horizon`.
    pub fn recomputation(&self, vars: &Vars, var: Var, horizon: Position) -> Option<Inst> {
        let is_better = self.recomputed.contains(&var) || !self.is_storable(vars, var);
        let mut inst = self.repeatable(vars, var, horizon).filter(|_| is_better)?.clone();
        if self.can_spare_arguments(vars, var, &inst) {
            // Other reverse code may need them too.
            let is_receiver = |index| index == 0 && matches!(inst.op, Op::Forward(Callee::Method { .. }, _));
            for (index, arg) in inst.args.iter_mut().enumerate().filter(|(_, arg)| !vars.arg_ty(arg).is_copy()) {
                if let (Arg::Value(_) | Arg::Read(_), Some(source), false) = (&arg, arg.source(), is_receiver(index)) {
                    *arg = Arg::Duplicate(source);
                }
            }
        }
        Some(inst)
    }

    pub fn repetition(&self, vars: &Vars, var: Var) -> Repetition {
        let is_thrifty = self.forced.contains(&var) || self.checkpoint(vars[var].checkpoint) == Checkpoint::Recompute;
        if is_thrifty { Repetition::IfLight } else { Repetition::IfCheap }
    }

    /// Whether `inst` is an active operation in a loop that can be run again on copies of its arguments.
    fn can_spare_arguments(&self, vars: &Vars, var: Var, inst: &Inst) -> bool {
        let was_copied = |var: Var| {
            let source = self.survey.definitions.get(&var).and_then(|definition| definition.inst());
            source.is_some_and(|inst| is_load(vars, inst))
        };
        let can_spare = |arg: &Arg| match (arg, vars.arg_ty(arg)) {
            (Arg::Mut(_), _) | (_, Ty::Seq(SeqKind::Vec, _)) => false,
            (_, ty) if *ty.peeled() == Ty::Closure => false,
            (_, ty) => ty.is_copy() || arg.root().is_some_and(|root| self.activity.is_active(root) || was_copied(root)),
        };
        self.frame(var).is_some()
            && match &inst.op {
                // A rule copies the operands in any case.
                Op::Overloaded(Overload::Tangent { .. }) | Op::Forward(Callee::Linearized(_), _) => false,
                Op::Overloaded(_) => self.activity.is_active(var),
                Op::Use => {
                    matches!(&inst.args[0], Arg::Duplicate(place) if is_plain_value(vars, place))
                        && can_spare(&inst.args[0])
                }
                // An attribute that asks for the call to be made again needs no proof.
                Op::Forward(..) => vars[var].checkpoint == Checkpoint::Auto && inst.args.iter().all(can_spare),
                Op::Construct(Constructor::Struct { has_rest: false, .. }) => {
                    self.activity.is_active(var) && inst.args.iter().all(can_spare)
                }
                _ => false,
            }
    }

    /// The attribute nearest to it, or else the function's option.
    pub fn checkpoint(&self, asked: Checkpoint) -> Checkpoint {
        if asked == Checkpoint::Auto { self.settings.checkpoint } else { asked }
    }

    /// The values to compute again, and those among them that leave no choice.
    fn cut(&self, vars: &Vars) -> (VarSet, VarSet) {
        let (order, candidates) = self.candidates(vars);
        let free = self.free(vars, &order, &candidates);
        let is_costly = |var: &Var| self.is_value(vars, *var) && !free.contains(var) && self.bytes(vars, *var) > 0;
        let mut taped = Vec::new();
        self.survey.needs.keys().filter(is_costly).for_each(|var| insert_once(&mut taped, self.frame(var)));

        let (mut network, mut nodes) = (Network::new(), VarMap::<(usize, usize)>::new());
        let (mut invariant, mut forced) = (VarSet::new(), VarSet::new());
        for var in order {
            // The compiler moves such a value out of the loop.
            let is_fixed = |input: Var| {
                invariant.contains(&input)
                    || self.survey.definitions.get(&input).is_none_or(|input| input.frame != self.frame(var))
            };
            let is_arithmetic = |inst: &&Inst| matches!(inst.op, Op::Math(_)) && inst.inputs().all(is_fixed);
            invariant.extend(
                candidates.get(&var).is_some_and(is_arithmetic).then_some(var).filter(|_| self.frame(var).is_some()),
            );
            let (made, had) = (network.node(), network.node());
            let weight = |cost: f64| (cost * 64.0 * TRIPS.powi(self.survey.nesting(var).min(12) as i32)) as u128;
            let bytes = self.bytes(vars, var) as f64;
            let storing = bytes * self.settings.ops_per_byte * self.lanes(var);
            // Where nothing else is stored, storing one value would cost a tape and the loop's vector form.
            let spares_tape = free.contains(&var) && self.frame(var).is_some() && !taped.contains(&self.frame(var));
            let is_forced = !self.is_storable(vars, var)
                || invariant.contains(&var)
                || (spares_tape && self.checkpoint(vars[var].checkpoint) != Checkpoint::Store);
            // Only a value that is `Copy` can be used again without a thought for who else needs it.
            let moves = |inst: &Inst| {
                let only_looks =
                    matches!(inst.op, Op::Residual(_)) || (self.frame(var).is_some() && is_load(vars, inst));
                !only_looks
                    && inst.args.iter().any(|arg| !vars.arg_ty(arg).is_copy())
                    && !self.can_spare_arguments(vars, var, inst)
            };
            forced.extend(is_forced.then_some(var));
            match candidates.get(&var).filter(|inst| is_forced || !moves(inst)) {
                Some(inst) => {
                    let cost =
                        if is_forced { 0 } else { self.cost(vars, var, inst, storing).map_or(UNCUTTABLE, weight) };
                    network.edge(SOURCE, made, cost);
                    network.edge(made, had, if is_forced { UNCUTTABLE } else { weight(storing) + 1 });
                    for (_, input) in inst.inputs().filter_map(|input| nodes.get(&input)) {
                        network.edge(*input, made, UNCUTTABLE);
                    }
                }
                None => {
                    network.edge(SOURCE, made, UNCUTTABLE);
                    network.edge(made, had, weight(storing) + 1);
                }
            }
            if self.survey.needs.contains_key(&var) {
                network.edge(had, SINK, UNCUTTABLE);
            }
            nodes.insert(var, (made, had));
        }
        let is_in_reverse = network.cut();
        (nodes.iter().filter(|(_, (made, _))| is_in_reverse[*made]).map(|(var, _)| var).collect(), forced)
    }

    /// A guess, where the type is unknown.
    fn bytes(&self, vars: &Vars, var: Var) -> usize {
        const UNKNOWN: usize = 16;
        let Some(inst) = &self.survey.definitions[&var].source else {
            return Layout::of(&vars[var].ty).map_or(UNKNOWN, |layout| layout.size);
        };
        match &inst.op {
            Op::Runtime(Helper::Shape | Helper::FieldShape) => 0,
            // The slopes of a sum of floats take no room, while a user's operator keeps its operands.
            Op::Residual(Overload::Prim(prim) | Overload::Assign(prim))
                if matches!(prim, Prim::Add | Prim::Sub | Prim::Neg) =>
            {
                let is_of_floats = inst.args.iter().any(|arg| vars.arg_ty(arg).peeled().is_float());
                if is_of_floats || self.frame(var).is_none() { 0 } else { UNKNOWN - 1 }
            }
            Op::Residual(_) if inst.args.len() > 1 && self.frame(var).is_some() => 2 * UNKNOWN,
            Op::Forward(..) if inst.results[1] == var => 4 * UNKNOWN,
            _ => Layout::of(&vars[var].ty).map_or(UNKNOWN, |layout| layout.size),
        }
    }

    /// How many iterations share one operation of the loop around `var`. They share no bytes.
    fn lanes(&self, var: Var) -> f64 {
        let is_vectorized = self.frame(var).is_some_and(|frame| self.survey.loops[frame].suits_vectors);
        if is_vectorized { LANES } else { 1.0 }
    }

    fn frame(&self, var: Var) -> Option<usize> {
        self.survey.definitions[&var].frame
    }

    /// Whether the variable has to be stored or computed. Parameters behind references and indices are just there.
    fn is_value(&self, vars: &Vars, var: Var) -> bool {
        self.survey.definitions.get(&var).is_some_and(|definition| !definition.is_loop_index)
            && vars[var].role.is_owned()
    }

    /// The values that could come to be needed, in order, and the instructions of those that can be computed again.
    fn candidates(&self, vars: &Vars) -> (Vec<Var>, VarMap<&Inst>) {
        let (mut horizons, mut order, mut candidates) = (self.survey.needs.clone(), Vec::new(), VarMap::new());
        for var in self.survey.order.iter().rev().copied().filter(|var| self.is_value(vars, *var)) {
            let Some(horizon) = horizons.get(&var).copied() else { continue };
            order.push(var);
            let Some(inst) = self.repeatable(vars, var, horizon) else { continue };
            candidates.insert(var, inst);
            let user = &self.survey.definitions[&var];
            for input in inst.inputs().filter(|input| self.is_value(vars, *input)) {
                let depth = self.survey.definitions[&input].depth();
                let reached = if depth == user.depth() { horizon } else { user.ends[depth] };
                let known = horizons.or_insert(input, reached);
                *known = reached.max(*known);
            }
        }
        order.reverse();
        let mut chains = VarMap::new();
        for var in &order {
            let Some(inst) = candidates.get(var) else { continue };
            match inst.inputs().filter_map(|input| chains.get(&input)).max().map_or(1, |longest| longest + 1) {
                chain if chain <= MAX_CHAIN => drop(chains.insert(*var, chain)),
                _ => drop(candidates.remove(var)),
            }
        }
        (order, candidates)
    }

    /// The values that can be had in their loop without storing anything for each of its iterations.
    fn free(&self, vars: &Vars, order: &[Var], candidates: &VarMap<&Inst>) -> VarSet {
        let mut free = VarSet::new();
        for var in order {
            let is_free =
                |input| !self.is_value(vars, input) || self.frame(input) != self.frame(*var) || free.contains(&input);
            if candidates.get(var).is_some_and(|inst| inst.inputs().all(is_free)) {
                free.insert(*var);
            }
        }
        free
    }

    /// What running `inst` again costs, in additions, or `None` if the policy forbids it.
    fn cost(&self, vars: &Vars, var: Var, inst: &Inst, storing: f64) -> Option<f64> {
        let starts_undoing = inst.places().any(|place| {
            let last = self.memory.timeline.writes(place.root).last().filter(|write| write.latest >= inst.position);
            last.is_some_and(|write| !self.memory.must_undo(place.root, write.position))
        });
        let arithmetic = match &inst.op {
            // The values that are overwritten get stored instead, and there are often fewer of those.
            _ if starts_undoing => return Some(0.9 * storing),
            Op::Use | Op::Same(_) | Op::Len => return Some(0.0),
            // Dividing by a literal takes a shift or a multiplication.
            Op::Binary(Binary::Div | Binary::Rem) if inst.args[1].root().is_some() => 6.0,
            Op::Binary(_) | Op::Runtime(_) if vars[var].ty == Ty::Int => return Some(0.0),
            Op::Math(prim)
            | Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim))
            | Op::Residual(Overload::Prim(prim) | Overload::Assign(prim)) => prim.cost().into(),
            Op::Elementwise(_) | Op::Overloaded(_) | Op::Residual(_) => Prim::EXPENSIVE.into(),
            // Much of a callee is often needed only for its result.
            Op::Forward(..) if inst.results[0] == var => 12.0,
            Op::Forward(..) => 4.0,
            _ => 1.0,
        };
        match self.checkpoint(vars[var].checkpoint) {
            Checkpoint::Auto => Some(arithmetic),
            Checkpoint::Store => None,
            Checkpoint::Recompute => Some(0.0),
        }
    }

    /// The definition of `var`, if running it at `horizon` gives the same value.
    fn repeatable(&self, vars: &Vars, var: Var, horizon: Position) -> Option<&Inst> {
        let definition = self.survey.definitions.get(&var)?;
        let inst = definition.inst().filter(|_| matches!(vars[var].role, Role::Value))?;
        let is_spared = self.can_spare_arguments(vars, var, inst);
        let allocates =
            matches!(inst.op, Op::Construct(_) | Op::Unwrap | Op::Runtime(Helper::Outline | Helper::TangentOutline))
                || inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)));
        if !is_spared && (allocates || !inst.is_pure()) {
            return None;
        }
        let is_lookup = |input: Var| {
            let depth = self.survey.definitions.get(&input).map(|input| input.depth());
            depth.is_some_and(|depth| {
                self.is_lookup(vars, input, if depth == definition.depth() { horizon } else { definition.ends[depth] })
            })
        };
        // An operand is copied for its rule in any case, even if it is a reference.
        let can_be_kept = |input: Var| {
            (is_spared || (matches!(inst.op, Op::Residual(_)) && definition.frame.is_some()))
                && self.activity.is_active(input)
                && self.may_be_reference(vars, input)
        };
        let is_available = |arg: &Arg| match arg.place() {
            Some(place) if !is_plain_value(vars, place) => self.can_reread(vars, inst, place, horizon),
            _ => arg.root().is_none_or(|root| self.is_storable(vars, root) || can_be_kept(root) || is_lookup(root)),
        };
        // A shape is smaller than its value, and borrows nothing.
        let measures_own = matches!(inst.op, Op::Runtime(Helper::Shape | Helper::FieldShape))
            && inst.args[0].root().is_some_and(|root| vars[root].role.is_owned());
        // Handing a value on again would take it from whatever else needs it.
        let hands_on = matches!(inst.op, Op::Use)
            && !is_spared
            && inst.args[0].source().is_some_and(|source| is_plain_value(vars, &source))
            && !vars[var].ty.is_copy()
            && (self.is_storable(vars, var) || inst.args[0].root().is_some_and(|source| self.is_call_result(source)));
        (!measures_own && !hands_on && inst.args.iter().all(is_available)).then_some(inst)
    }

    /// Whether `var`, whatever its type, can be had again from parameters and constants.
    pub fn is_lookup(&self, vars: &Vars, var: Var, horizon: Position) -> bool {
        let reads_own_memory = |inst: &Inst| inst.places().any(|place| vars[place.root].role.is_writable());
        self.repeatable(vars, var, horizon).is_some_and(|inst| !reads_own_memory(inst))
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
            && !(may_be_large(vars, inst, place) && self.memory.would_copy(place))
            && self.memory.can_reread(place.root, inst.position)
            && !self.memory.timeline.is_written_between(place.root, inst.position, horizon)
    }

    /// Whether `var` is known to borrow nothing, and can be copied if the forward sweep goes on to move it.
    pub fn is_storable(&self, vars: &Vars, var: Var) -> bool {
        let ty = &vars[var].ty;
        !ty.holds_reference()
            && (*ty == Ty::Record
                || ty.is_fully_known()
                || (self.activity.is_active(var) && (self.is_call_result(var) || !self.may_be_reference(vars, var))))
    }

    fn is_call_result(&self, var: Var) -> bool {
        let source = self.survey.definitions.get(&var).and_then(|definition| definition.inst());
        matches!(source.map(|inst| &inst.op), Some(Op::Forward(..)))
    }

    pub fn may_be_reference(&self, vars: &Vars, var: Var) -> bool {
        let inst = self.survey.definitions.get(&var).and_then(|definition| definition.inst());
        let is_callees_result = |place: &Place| {
            let made = self.survey.definitions.get(&place.root).and_then(|definition| definition.source.as_ref());
            matches!(made.map(|inst| &inst.op), Some(Op::Forward(Callee::Linearized(_), _)))
                && *place == Place::from(place.root).field(0)
        };
        vars[var].ty == Ty::Unknown
            && !vars[var].is_tangent
            && match (&vars[var].role, inst) {
                (Role::Join, _) => true,
                (Role::Value, _) if vars[var].is_view => true,
                // The receiver of a method, where it is a temporary.
                (Role::Mutable, Some(inst)) if matches!(vars[var].name, Name::Temporary) => match inst.op {
                    Op::Use => {
                        let source = inst.args[0].operand().and_then(Operand::var);
                        source.is_some_and(|source| self.may_be_reference(vars, source))
                            || inst.args[0].place().is_some_and(is_callees_result)
                    }
                    ref op => matches!(op, Op::Forward(..)),
                },
                (Role::Value, Some(inst)) => match (&inst.op, inst.args.first()) {
                    (Op::Use, Some(Arg::Value(Operand::Var(source)))) => self.may_be_reference(vars, *source),
                    (Op::Use, Some(source)) => source.place().is_some_and(|place| {
                        place.path.is_empty() || place.path.contains(&Step::Payload) || is_callees_result(place)
                    }),
                    (op, _) => {
                        matches!(op, Op::Forward(..) | Op::Call(_) | Op::Construct(Constructor::Binding) | Op::Unwrap)
                    }
                },
                _ => false,
            }
    }
}

/// Whether `inst` reads `place` as it would a long sequence, and not a small struct or array.
fn may_be_large(vars: &Vars, inst: &Inst, place: &Place) -> bool {
    matches!(vars[place.root].ty, Ty::Seq(SeqKind::Vec, _))
        || place.index_vars().next().is_some()
        || matches!(inst.op, Op::Len | Op::Pure(_))
}

/// Whether it reads a value out of memory that it cannot be moved from, which shows that it is `Copy`.
fn is_load(vars: &Vars, inst: &Inst) -> bool {
    let is_moved = |place: &Place| vars[place.root].role.is_owned() && place.has_only_fields();
    matches!((&inst.op, &inst.args[..]), (Op::Use, [Arg::Read(place)]) if !is_moved(place))
}

/// Whether the place is just a value that is defined once.
fn is_plain_value(vars: &Vars, place: &Place) -> bool {
    place
        .as_var()
        .is_some_and(|var| matches!(vars[var].role, Role::Value | Role::Join) && !matches!(vars[var].ty, Ty::Seq(..)))
}
