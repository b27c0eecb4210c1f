//! Whether the reverse sweep computes a forward value again, or is handed it.
//!
//! Every policy is one minimum cut, between the values that the forward sweep has and those that reverse code needs.
//! Storing a value costs its bytes. Computing it costs its arithmetic, and makes its inputs needed in turn. The policies
//! differ only in what they charge for arithmetic.

use super::min_cut::{Network, SINK, SOURCE, UNCUTTABLE};
use super::to_be_recorded::{Definition, Frame, ToBeRecorded};
use crate::ad::reverse::Context;
use crate::ad::reverse::layout::Layout;
use crate::ad::reverse::moves::{can_move_from, spare_arguments};
use crate::ir::*;

/// A longer chain of definitions is broken by a stored value, which keeps planning linear in the body's size.
const MAX_CHAIN: usize = 64;

/// How many times a loop is taken to run.
const TRIPS: f64 = 8.0;

/// In a loop a tie goes to computing, even if that needs a value or two from before the loop. In additions.
const TIE: f64 = 0.5;

/// The fewest lanes that a vector has.
const LANES: f64 = 4.0;

pub struct Policy<'a> {
    cx: Context<'a>,
    vars: &'a Vars,
    tbr: &'a ToBeRecorded,
    /// The values that the cut would have computed again.
    recomputed: VarSet,
    /// Those of them that are computed again whatever it costs.
    forced: VarSet,
}

impl<'a> Policy<'a> {
    pub fn new(cx: Context<'a>, vars: &'a Vars, tbr: &'a ToBeRecorded) -> Self {
        let mut policy = Self { cx, vars, tbr, recomputed: VarSet::new(), forced: VarSet::new() };
        (policy.recomputed, policy.forced) = policy.cut();
        policy
    }

    /// The instruction to run again for `var`, if that is better than storing it. The reverse sweep has undone the
    /// forward one as far back as `horizon`.
    pub fn recomputation(&self, var: Var, horizon: Position) -> Option<Inst> {
        let is_better = self.recomputed.contains(&var) || !self.is_storable(var);
        let mut inst = self.repeatable(var, horizon).filter(|_| is_better)?.clone();
        if self.can_spare_arguments(var, &inst) {
            // Other reverse code may need them too.
            spare_arguments(&mut inst, &|place| !self.vars.place_ty(place).is_copy());
        }
        Some(inst)
    }

    /// Whether `var` is worth a call that is only light, and not cheap. See the runtime's `Effects`.
    pub fn is_thrifty(&self, var: Var) -> bool {
        self.forced.contains(&var) || self.checkpoint(var) == Checkpoint::Recompute
    }

    fn checkpoint(&self, var: Var) -> Checkpoint {
        self.cx.checkpoint(self.vars[var].checkpoint)
    }

    /// Whether `inst` is an active operation in a loop that can be run again on copies of its arguments.
    fn can_spare_arguments(&self, var: Var, inst: &Inst) -> bool {
        let was_copied = |var: Var| self.tbr.inst(var).is_some_and(|inst| is_load(self.vars, inst));
        let can_spare = |arg: &Arg| match (arg, self.vars.arg_ty(arg)) {
            (Arg::Mut(_), _) | (_, Ty::Seq(SeqKind::Vec, _)) => false,
            (_, ty) if *ty.peeled() == Ty::Closure => false,
            _ if arg.root().is_some_and(|root| self.vars[root].borrows) => false,
            (_, ty) => {
                ty.is_copy() || arg.root().is_some_and(|root| self.cx.activity.is_active(root) || was_copied(root))
            }
        };
        self.frame(var).is_some()
            && match &inst.op {
                // Only the uses of its result say what a conversion converts to.
                Op::Overloaded(Overload::Convert) => false,
                // A rule copies the operands in any case.
                Op::Overloaded(Overload::Tangent { .. }) | Op::Forward(Callee::Linearized(_), _) => false,
                Op::Overloaded(_) => self.cx.activity.is_active(var),
                Op::Use => {
                    matches!(&inst.args[0], Arg::Duplicate(place) if is_plain_value(self.vars, place))
                        && can_spare(&inst.args[0])
                }
                // An attribute that asks for the call to be made again needs no proof.
                Op::Forward(..) => self.vars[var].checkpoint == Checkpoint::Auto && inst.args.iter().all(can_spare),
                Op::Construct(Constructor::Struct { has_rest: false, .. }) => {
                    self.cx.activity.is_active(var) && inst.args.iter().all(can_spare)
                }
                _ => false,
            }
    }

    /// The values to compute again, and those among them that leave no choice.
    fn cut(&self) -> (VarSet, VarSet) {
        let (order, candidates) = self.candidates();
        // What can be had in its loop without storing anything for each iteration, and what is the same in all of them.
        let (mut free, mut invariant) = (VarSet::new(), VarSet::new());
        for (var, inst) in order.iter().filter_map(|var| Some((*var, candidates.get(var)?))) {
            let is_outer = |input: Var| self.tbr.definitions.get(&input).is_none_or(|at| at.frame != self.frame(var));
            let is_free = |input: Var| is_outer(input) || !self.is_value(input) || free.contains(&input);
            free.extend(inst.inputs().all(is_free).then_some(var));
            let is_fixed = inst.inputs().all(|input| is_outer(input) || invariant.contains(&input));
            invariant.extend((is_fixed && matches!(inst.op, Op::Math(_)) && self.frame(var).is_some()).then_some(var));
        }
        let is_costly = |var: &Var| self.is_value(*var) && !free.contains(var) && self.bytes(*var) > 0;
        let taped: VarSet =
            self.tbr.needs.keys().filter(is_costly).filter_map(|var| Some(self.frame(var)?.trip)).collect();

        let (mut network, mut nodes, mut forced) = (Network::new(), VarMap::<(usize, usize)>::new(), VarSet::new());
        for var in order {
            let (made, had, frame) = (network.node(), network.node(), self.frame(var));
            let weight = |cost: f64| (cost * 64.0 * TRIPS.powi(self.tbr.nesting(var).min(12) as i32)) as u128;
            // A vector's iterations share each operation, but no bytes.
            let lanes = if frame.is_some_and(|frame| frame.suits_vectors) { LANES } else { 1.0 };
            let storing = self.bytes(var) as f64 * self.cx.settings.ops_per_byte * lanes;
            // Where nothing else is stored, storing one value would cost a tape and the loop's vector form.
            let spares_tape = free.contains(&var) && frame.is_some_and(|frame| !taped.contains(&frame.trip));
            // The compiler moves an invariant out of the loop.
            let is_forced = !self.is_storable(var)
                || invariant.contains(&var)
                || (spares_tape && self.checkpoint(var) != Checkpoint::Store);
            forced.extend(is_forced.then_some(var));

            let inst = candidates.get(&var).filter(|inst| is_forced || !self.would_move(var, inst));
            let (computing, keeping) = match inst {
                Some(_) if is_forced => (0, UNCUTTABLE),
                _ => (
                    inst.and_then(|inst| self.cost(var, inst, storing)).map_or(UNCUTTABLE, weight),
                    weight(storing + if frame.is_some() { TIE } else { 0.0 }) + 1,
                ),
            };
            network.edge(SOURCE, made, computing);
            network.edge(made, had, keeping);
            for (_, input) in inst.into_iter().flat_map(|inst| inst.inputs()).filter_map(|input| nodes.get(&input)) {
                network.edge(*input, made, UNCUTTABLE);
            }
            if self.tbr.needs.contains_key(&var) {
                network.edge(had, SINK, UNCUTTABLE);
            }
            nodes.insert(var, (made, had));
        }
        let is_in_reverse = network.cut();
        (nodes.iter().filter(|(_, (made, _))| is_in_reverse[*made]).map(|(var, _)| var).collect(), forced)
    }

    /// Only a value that is `Copy` can be used again without a thought for who else needs it.
    fn would_move(&self, var: Var, inst: &Inst) -> bool {
        let only_looks = matches!(inst.op, Op::Residual(_)) || (self.frame(var).is_some() && is_load(self.vars, inst));
        let takes_more = inst.args.iter().any(|arg| !self.vars.arg_ty(arg).is_copy());
        !only_looks && takes_more && !self.can_spare_arguments(var, inst)
    }

    /// A guess, where the type is unknown.
    fn bytes(&self, var: Var) -> usize {
        const UNKNOWN: usize = 16;
        match self.tbr.source(var).map(|inst| (&inst.op, &inst.args[..])) {
            Some((op, _)) if op.is_shape() => 0,
            // The slopes of a sum of floats take no room, while a user's operator keeps its operands.
            Some((Op::Residual(Overload::Prim(prim) | Overload::Assign(prim)), args))
                if matches!(prim, Prim::Add | Prim::Sub | Prim::Neg) =>
            {
                let is_of_floats = args.iter().any(|arg| self.vars.arg_ty(arg).peeled().is_float());
                if is_of_floats || self.frame(var).is_none() { 0 } else { UNKNOWN - 1 }
            }
            Some((Op::Residual(_), [_, _, ..])) if self.frame(var).is_some() => 2 * UNKNOWN,
            _ if self.tbr.is_pullback(var) => 4 * UNKNOWN,
            _ => Layout::of(&self.vars[var].ty).map_or(UNKNOWN, |layout| layout.size),
        }
    }

    fn frame(&self, var: Var) -> Option<Frame> {
        self.tbr.definitions[&var].frame
    }

    /// How far back the reverse sweep is in the block of `input`, when it computes `user` at `horizon`.
    fn horizon_of(&self, input: Var, user: &Definition, horizon: Position) -> Option<Position> {
        let depth = self.tbr.definitions.get(&input)?.depth();
        Some(if depth == user.depth() { horizon } else { user.ends[depth] })
    }

    /// Whether the variable has to be stored or computed. Parameters behind references and indices are just there.
    pub fn is_value(&self, var: Var) -> bool {
        self.tbr.definitions.contains_key(&var) && !self.tbr.indices.contains(&var) && self.vars[var].role.is_owned()
    }

    /// The values that could come to be needed, in order, and the instructions of those that can be computed again.
    fn candidates(&self) -> (Vec<Var>, VarMap<&Inst>) {
        let (mut horizons, mut order, mut candidates) = (self.tbr.needs.clone(), Vec::new(), VarMap::new());
        for var in self.tbr.order.iter().rev().copied().filter(|var| self.is_value(*var)) {
            let Some(horizon) = horizons.get(&var).copied() else { continue };
            order.push(var);
            let Some(inst) = self.repeatable(var, horizon) else { continue };
            candidates.insert(var, inst);
            for input in inst.inputs().filter(|input| self.is_value(*input)) {
                let reached = self.horizon_of(input, &self.tbr.definitions[&var], horizon).expect("it is a value");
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

    /// What running `inst` again costs, in additions, or `None` if the policy forbids it.
    fn cost(&self, var: Var, inst: &Inst, storing: f64) -> Option<f64> {
        let starts_undoing = inst.places().any(|place| {
            let last = self.cx.memory.timeline.writes(place.root).last().filter(|write| write.latest >= inst.position);
            last.is_some_and(|write| !self.cx.memory.must_undo(place.root, write.position))
        });
        let arithmetic = match &inst.op {
            // The values that are overwritten get stored instead, and there are often fewer of those.
            _ if starts_undoing => return Some(0.9 * storing),
            Op::Use | Op::Same(_) | Op::Len => return Some(0.0),
            // Dividing by a literal takes a shift or a multiplication.
            Op::Binary(Binary::Div | Binary::Rem) if inst.args[1].root().is_some() => 6.0,
            Op::Binary(_) | Op::Runtime(_) if self.vars[var].ty == Ty::Int => return Some(0.0),
            Op::Math(prim)
            | Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim))
            | Op::Residual(Overload::Prim(prim) | Overload::Assign(prim)) => prim.cost().into(),
            Op::Elementwise(_) | Op::Overloaded(_) | Op::Residual(_) => Prim::EXPENSIVE.into(),
            // Much of a callee is often needed only for its result.
            Op::Forward(..) if inst.results[0] == var => 12.0,
            Op::Forward(..) => 4.0,
            _ => 1.0,
        };
        match self.checkpoint(var) {
            Checkpoint::Auto => Some(arithmetic),
            Checkpoint::Store => None,
            Checkpoint::Recompute => Some(0.0),
        }
    }

    /// The definition of `var`, if running it at `horizon` gives the same value.
    fn repeatable(&self, var: Var, horizon: Position) -> Option<&Inst> {
        let definition = self.tbr.definitions.get(&var)?;
        let inst = self.tbr.inst(var).filter(|_| self.vars.is_value(var))?;
        let is_spared = self.can_spare_arguments(var, inst);
        let allocates =
            matches!(inst.op, Op::Construct(_) | Op::Unwrap | Op::Runtime(Helper::Outline | Helper::TangentOutline))
                || inst.args.iter().any(|arg| matches!(arg, Arg::Duplicate(_)));
        if !is_spared && (allocates || !inst.is_pure()) {
            return None;
        }
        let is_lookup = |input| self.horizon_of(input, definition, horizon).is_some_and(|at| self.is_lookup(input, at));
        // An operand is copied for its rule in any case, even if it is a reference.
        let can_be_kept = |input: Var| {
            (is_spared || (matches!(inst.op, Op::Residual(_)) && definition.frame.is_some()))
                && self.cx.activity.is_active(input)
                && self.may_be_reference(input)
        };
        let is_available = |arg: &Arg| match arg.place() {
            Some(place) if !is_plain_value(self.vars, place) => self.can_reread(inst, place, horizon),
            _ => arg.root().is_none_or(|root| self.is_storable(root) || can_be_kept(root) || is_lookup(root)),
        };
        // A shape is smaller than its value, and borrows nothing.
        // Nor is a `Result` kept for the sake of a part: its error goes on, and may be one that cannot be copied.
        let is_part = |place: &Place| place.path.last() == Some(&Step::Payload) && matches!(inst.op, Op::Use);
        let measures_own =
            (inst.op.is_shape() || matches!(inst.op, Op::Runtime(Helper::IsPresent)) || inst.places().any(is_part))
                && inst.args[0].root().is_some_and(|root| self.vars[root].role.is_owned());
        // Handing a value on again would take it from whatever else needs it.
        let hands_on = matches!(inst.op, Op::Use)
            && !is_spared
            && inst.args[0].source().is_some_and(|source| is_plain_value(self.vars, &source))
            && !self.vars[var].ty.is_copy()
            && (self.is_storable(var) || inst.args[0].root().is_some_and(|source| self.is_call_result(source)));
        (!measures_own && !hands_on && inst.args.iter().all(is_available)).then_some(inst)
    }

    /// Whether `var`, whatever its type, can be had again from parameters and constants.
    pub fn is_lookup(&self, var: Var, horizon: Position) -> bool {
        let reads_own_memory = |inst: &Inst| inst.places().any(|place| self.vars[place.root].role.is_writable());
        self.repeatable(var, horizon).is_some_and(|inst| !reads_own_memory(inst))
    }

    fn can_reread(&self, inst: &Inst, place: &Place, horizon: Position) -> bool {
        let is_written = matches!(self.vars[place.root].role, Role::Mutable | Role::Exclusive);
        // Storing one scalar is cheaper than undoing every write to its variable.
        let is_element = place.path.iter().any(|step| matches!(step, Step::Index(_) | Step::Element(_)));
        let is_moved =
            matches!(inst.op, Op::Use) && can_move_from(self.vars, place) && !self.vars.place_ty(place).is_copy();
        // One number is cheaper to store than a lent struct is to hold, which may take a copy of all of it.
        let VarInfo { role, ty, .. } = &self.vars[place.root];
        let is_lone_field = matches!((role, ty), (Role::Shared, Ty::Derived(_)))
            && place.has_only_fields()
            && self.vars.place_ty(place).is_scalar()
            && inst.result().is_some_and(|var| self.frame(var).is_none());
        (!is_written || (is_element && !matches!(inst.op, Op::Len | Op::Runtime(_))))
            && !is_moved
            && !is_lone_field
            && !(may_be_large(self.vars, inst, place) && self.cx.memory.would_copy(place))
            && self.cx.memory.can_reread(place.root, inst.position)
            && !self.cx.memory.timeline.is_written_between(place.root, inst.position, horizon)
    }

    /// Whether `var` is known to borrow nothing, and can be copied if the forward sweep goes on to move it.
    pub fn is_storable(&self, var: Var) -> bool {
        let ty = &self.vars[var].ty;
        !ty.holds_reference()
            && !self.vars[var].borrows
            && (*ty == Ty::Record
                || ty.is_fully_known()
                || (self.cx.activity.is_active(var) && (self.is_call_result(var) || !self.may_be_reference(var))))
    }

    fn is_call_result(&self, var: Var) -> bool {
        self.tbr.inst(var).is_some_and(|inst| matches!(inst.op, Op::Forward(..)))
    }

    pub fn may_be_reference(&self, var: Var) -> bool {
        let is_callees_result = |place: &Place| {
            matches!(self.tbr.source(place.root), Some(Inst { op: Op::Forward(Callee::Linearized(_), _), .. }))
                && *place == Place::from(place.root).field(0)
        };
        let (info, inst) = (&self.vars[var], self.tbr.inst(var).map(|inst| (&inst.op, &inst.args[..])));
        let is_value = self.vars.is_value(var);
        // The receiver of a method, where it is a temporary.
        let is_receiver = matches!((&info.role, &info.name), (Role::Mutable, Name::Temporary));
        match inst {
            _ if info.ty != Ty::Unknown || info.is_tangent || info.borrows => false,
            _ if matches!(info.role, Role::Join) || (is_value && info.is_view) => true,
            _ if !is_value && !is_receiver => false,
            Some((Op::Use, [Arg::Value(Operand::Var(source))])) => self.may_be_reference(*source),
            Some((Op::Use, [source])) => source.place().is_some_and(|place| {
                is_callees_result(place) || (is_value && (place.path.is_empty() || place.path.contains(&Step::Payload)))
            }),
            Some((Op::Call(_) | Op::Construct(Constructor::Binding) | Op::Unwrap, _)) => is_value,
            other => matches!(other, Some((Op::Forward(..), _))),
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
    matches!((&inst.op, &inst.args[..]), (Op::Use, [Arg::Read(place)]) if !can_move_from(vars, place))
}

/// Whether the place is just a value that is defined once.
fn is_plain_value(vars: &Vars, place: &Place) -> bool {
    let VarInfo { role, ty, .. } = &vars[place.root];
    place.path.is_empty() && matches!(role, Role::Value | Role::Join) && !matches!(ty, Ty::Seq(..))
}
