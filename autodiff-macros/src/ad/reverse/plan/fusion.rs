//! Fuses the two sweeps of a loop that only adds up, where the result is linear in its sums.
//!
//! The reverse sweep runs such a loop's body anyway, and its adjoints do not depend on the sums. So when the function
//! is the outermost one, the forward sweep leaves the loop out. The reverse sweep then adds the sums up, works out the
//! result from them again, and delivers it. The runtime's `Deferral` says which case it is.

use std::ops::RangeInclusive;

use proc_macro2::Span;

use super::Planner;
use super::inputs::{Inputs, blind_target};
use crate::ad::reverse::effect;
use crate::analysis::timeline::extent;
use crate::ir::*;
use crate::opt::dead_code::cannot_panic;

pub struct Fusion {
    deferral: Var,
    sums: Vec<Sum>,
    /// What could panic in a fused loop, and so has to run even if nothing uses it.
    pub checked: Vec<Var>,
}

#[derive(Clone, Copy)]
struct Sum {
    /// The forward variable, which lacks the loop's terms after `end`.
    target: Var,
    end: Position,
    /// Where the reverse sweep adds those terms up.
    total: Var,
}

impl Fusion {
    pub fn new(vars: &mut Vars) -> Self {
        let deferral = vars.record("deferral", Span::call_site());
        Self { deferral, sums: Vec::new(), checked: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.sums.len()
    }

    pub fn is_used(&self) -> bool {
        !self.sums.is_empty()
    }
}

/// The instructions that take the sums to the result, if they are plain arithmetic and nothing else sees them.
fn tail<'a>(function: &'a Function, vars: &Vars, sums: &[Sum]) -> Option<Vec<&'a Inst>> {
    let (mut tail, mut short, mut spoiled, mut is_plain) = (Vec::new(), VarSet::new(), VarSet::new(), true);
    let rivals: Vec<_> = sums.iter().map(|sum| other_sides(&function.body, sum.end)).collect();
    for top in &function.body {
        each_stmt(std::slice::from_ref(top), &mut |stmt| {
            let (uses, Stmt::Inst(inst)) = (stmt.own_uses(), stmt) else {
                return is_plain &= !stmt.own_uses().iter().any(|var| short.contains(var));
            };
            let is_rival = |sides: &[RangeInclusive<_>]| sides.iter().any(|side| side.contains(&inst.position));
            let passed = || sums.iter().zip(&rivals).filter(|(sum, sides)| sum.end < inst.position && !is_rival(sides));
            let is_short = |var: &Var| short.contains(var) || passed().any(|(sum, _)| sum.target == *var);
            let (target, is_top) = (blind_target(inst), std::ptr::eq(stmt, top));
            let read = &uses[usize::from(target.is_some())..];
            // What plain code does must not come before a panic that would have prevented it.
            is_plain &= !(matches!(inst.op, Op::Opaque(_)) && passed().next().is_some());
            is_plain &= !read.iter().any(|var| spoiled.contains(var));
            let only_adds = matches!(inst.op, Op::Update(Prim::Add | Prim::Sub)) && !read.iter().any(is_short);
            if only_adds || !uses.iter().any(is_short) {
                return;
            }
            let is_local = |var: Var| vars[var].ty.is_float() && vars[var].role.is_owned();
            match (&inst.op, target, inst.result()) {
                (_, Some(target), _) if is_local(target) => drop(spoiled.insert(target)),
                (Op::Use | Op::Math(_), _, Some(result)) if is_top && cannot_panic(vars, inst) => {
                    is_plain &= is_local(result) && vars.is_value(result);
                    short.insert(result);
                    tail.push(inst);
                }
                // Several results cannot be delivered, but a caller may want none of them.
                (Op::Construct(Constructor::Tuple), _, result) if is_top && result == function.result.var() => {
                    short.extend(result);
                }
                _ => is_plain = false,
            }
        });
    }
    (is_plain && short.contains(&function.result.var()?)).then_some(tail)
}

/// The sides of branches that do not run if the instruction at `position` does.
fn other_sides(block: &[Stmt], position: Position) -> Vec<RangeInclusive<Position>> {
    let span = |side: &Block| extent(side).map(|(first, last)| first..=last);
    let holds = |side: &&Block| span(side).is_some_and(|span| span.contains(&position));
    let around = |stmt: &Stmt| {
        let sides = if let Stmt::If(_) = stmt { stmt.blocks() } else { Vec::new() };
        let own = sides.iter().position(holds)?;
        Some(other_sides(sides[own], position).into_iter().chain(span(sides[1 - own])).collect())
    };
    block.iter().find_map(around).unwrap_or_default()
}

impl Planner<'_> {
    /// Whether the sweeps of this loop, whose iterations are independent, can be fused.
    pub(super) fn can_fuse(&self, source: &Loop, inputs: &Inputs) -> bool {
        let LoopKind::Range { index, .. } = &source.kind else { return false };
        let is_sum = |inst: &Inst, var: Var| {
            let is_local = self.vars[var].ty.is_float() && matches!(self.vars[var].role, Role::Mutable);
            let is_free = self.vars[var].exactness & Exactness::OWN == Exactness::NEVER;
            is_local && is_free && matches!(inst.op, Op::Update(Prim::Add | Prim::Sub))
        };
        let is_other_output =
            |inst: &Inst| inputs.is_output_of(inst) && !blind_target(inst).is_some_and(|var| is_sum(inst, var));
        let only_sums = inputs.state.is_empty() && source.exits.is_empty() && !any_inst(&source.body, &is_other_output);
        let is_needed = |inst: &Inst| inst.result().is_some_and(|var| self.tbr.needs.contains_key(&var));
        let is_nonlinear = |inst: &Inst| {
            matches!(inst.op, Op::Call(_)) || (is_needed(inst) && self.vars[inst.results[0]].ty.is_float())
        };
        // With `simd = false` the terms must be added in the order of the source.
        let can_reorder = self.cx.settings.vectorizer.is_some();
        // No iteration of a fused loop around this one reads a sum from outside it.
        let is_outermost = self.tbr.nesting(*index) == 1;
        let is_inside_fused = self.around().is_fused && inputs.outputs.iter().all(|var| self.tbr.nesting(var) == 0);
        if !(can_reorder && only_sums && (is_outermost || is_inside_fused) && any_inst(&source.body, &is_nonlinear)) {
            return false;
        }
        let end = extent(&source.body).unwrap_or_default().1;
        let sums: Vec<_> = inputs.outputs.iter().map(|var| Sum { target: var, end, total: var }).collect();
        tail(self.cx.function, self.vars, &sums).is_some_and(|tail| !tail.into_iter().any(is_needed))
    }

    /// Has the copy of a loop's body that the reverse sweep runs add to totals of its own.
    pub(super) fn fuse(&mut self, source: &Loop, inputs: &Inputs, body: &mut Block) -> Vec<Var> {
        let (end, mut kept) = (extent(&source.body).unwrap_or_default().1, Vec::new());
        for target in inputs.outputs.iter() {
            let (ty, span) = (self.vars[target].ty.clone(), self.vars[target].span);
            let total = self.vars.add(Name::Prefixed("deferred_", target), ty, Role::Mutable, span);
            each_inst_mut(body, &mut |inst| {
                if blind_target(inst) == Some(target) {
                    inst.args[0] = Arg::Mut(total.into());
                }
            });
            self.fusion.sums.push(Sum { target, end, total });
            kept.push(total);
        }
        let uses = use_counts([&body[..]], self.vars.len());
        each_inst(&source.body, &mut |inst| {
            let is_dropped = |var: &&Var| uses[var.index()] == 0 && !cannot_panic(self.vars, inst);
            self.fusion.checked.extend(inst.results.iter().filter(is_dropped));
        });
        kept.extend(&self.fusion.checked);
        kept
    }

    /// The forward code of a fused loop, to run only where the caller needs the result at once.
    pub(super) fn unless_deferred(&mut self, otherwise: Block) -> Block {
        let mut block = Block::new();
        let defers = self.inst(&mut block, Op::Runtime(Helper::Defers), [self.fusion.deferral.into()], Ty::Bool);
        block.push(Stmt::branch(defers, Block::new(), otherwise));
        block
    }

    /// Starts the totals, and has the reverse sweep end by delivering the result. Returns what it captures for that.
    pub(super) fn finish_fusion(&mut self, forward: &mut Block, reverse: &mut Block) -> Vec<Var> {
        let (deferral, sums) = (self.fusion.deferral, self.fusion.sums.clone());
        let Some(tail) = tail(self.cx.function, self.vars, &sums).filter(|_| self.fusion.is_used()) else {
            return Vec::new();
        };
        for Sum { total, .. } in &sums {
            let op = if self.vars[*total].ty.is_generic_float() { Op::Runtime(Helper::Real) } else { Op::Use };
            reverse.insert(0, Stmt::op([*total], op, [Operand::float(-0.0).into()], self.vars[*total].span));
        }
        let (mut captured, mut made) = (vec![deferral], VarSet::new());
        let mut carry_over = |this: &mut Self, var: Var, reverse: &mut Block| {
            let kept = this.inst(forward, Op::Runtime(Helper::KeepForLater), [deferral.into(), var.into()], Ty::Record);
            captured.push(kept);
            this.inst(reverse, Op::Runtime(Helper::KeptForLater), [kept.into()], this.vars[var].ty.clone())
        };
        let result = self.cx.function.result.clone();
        let can_deliver = self.vars.operand_ty(&result).is_float();
        for inst in tail.into_iter().filter(|_| can_deliver) {
            let (result, mut inst) = (inst.results[0], Inst { position: Position(0), ..inst.clone() });
            if let Some(read) = inst.args[0].place().map(|place| place.root).filter(|read| !made.contains(read)) {
                let (mut value, ty) = (carry_over(self, result, reverse), self.vars[result].ty.clone());
                let position = self.tbr.definitions[&result].ends[0];
                for sum in sums.iter().filter(|sum| sum.target == read && sum.end < position) {
                    let total = self.inst(reverse, Op::Use, [Arg::Read(sum.total.into())], ty.clone());
                    value = self.inst(reverse, Op::Math(Prim::Add), [value.into(), total.into()], ty.clone());
                }
                inst.args[0] = value.into();
            } else {
                for arg in &mut inst.args {
                    if let Some(var) = arg.root().filter(|var| !made.contains(var)) {
                        *arg = carry_over(self, var, reverse).into();
                    }
                }
            }
            made.insert(result);
            reverse.push(inst.into());
        }
        reverse.extend(can_deliver.then(|| effect(Helper::Deliver, [deferral.into(), result.into()])));
        let open = |var: Var, helper| Stmt::op([var], Op::Runtime(helper), [self.memory.into()], Span::call_site());
        forward.splice(..0, [open(deferral, Helper::Deferral), open(self.memory, Helper::InnerMemory)]);
        captured
    }
}
