//! What a piece of forward code takes from outside it, and whether the reverse sweep can have that again.

use super::plan::Planner;
use crate::analysis::timeline::extent;
use crate::ir::*;

/// How the reverse sweep gets each outside variable of the code that it runs again.
#[derive(Default)]
pub struct Inputs {
    /// At hand, as for any reverse code.
    pub supplied: Vec<Var>,
    /// Not changed by the code, but changed or gone later, and so copied once.
    pub copied: Vec<Var>,
    /// Read and written, and so carried from one iteration to the next.
    pub state: Vec<Var>,
    /// Only written. Running the code again leaves those writes out.
    pub outputs: VarSet,
    /// Where the code starts.
    pub position: Position,
}

/// How far the user has said that we may go.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Licence {
    /// Only code that is known to have no effects, and only copies of scalars.
    Proven,
    /// Any code, and copies of values that are known to be `Clone` and to borrow nothing.
    Repeat,
    /// Copies of unknown values too, which is a compile error if they cannot be made.
    CopyAnything,
}

/// Why code cannot be run again, in the user's words.
pub type Obstacle = String;

#[derive(Default)]
struct Access {
    is_read: bool,
    is_written: bool,
}

impl Planner<'_> {
    /// `own` are defined around the code by whoever runs it.
    pub(super) fn inputs(&self, code: &[Stmt], own: &[Var], licence: Licence) -> Result<Inputs, Obstacle> {
        let mut has_effects = false;
        each_inst(code, &mut |inst| has_effects |= may_have_effects(inst));
        if has_effects && licence == Licence::Proven {
            return Err("it has calls or plain code that may not be safe to repeat".to_owned());
        }
        let mut first = None;
        each_inst(code, &mut |inst| first = first.or(Some(inst.position).filter(|position| *position > Position(0))));
        let mut inputs =
            Inputs { position: first.or(extent(code).map(|e| e.1)).unwrap_or_default(), ..Inputs::default() };

        let is_outside = |var: &Var| self.policy.survey.definitions.contains_key(var) && !own.contains(var);
        for (var, access) in accesses(code).into_entries().filter(|(var, _)| is_outside(var)) {
            let list = match access {
                Access { is_read: false, .. } => {
                    inputs.outputs.insert(var);
                    continue;
                }
                Access { is_written: false, .. } if self.is_at_hand(var, inputs.position) => &mut inputs.supplied,
                _ if !self.can_copy(var, licence) => {
                    return Err(format!("the reverse sweep cannot keep {}", super::explain::name(&self.vars, var)));
                }
                Access { is_written: false, .. } => &mut inputs.copied,
                Access { is_written: true, .. } => &mut inputs.state,
            };
            list.push(var);
        }
        Ok(inputs)
    }

    fn is_at_hand(&self, var: Var, position: Position) -> bool {
        let (info, policy) = (&self.vars[var], &self.policy);
        let can_reread = policy.memory.can_reread(var, position);
        match info.role {
            _ if matches!(info.ty, Ty::Seq(SeqKind::Vec, _)) && policy.memory.is_passed_on(&var.into()) => false,
            Role::Value | Role::Join if info.ty.is_copy() && policy.is_storable(&self.vars, var) => true,
            Role::Value | Role::Join if policy.is_storable(&self.vars, var) => can_reread,
            // What it points to is stored.
            Role::Value if policy.activity.is_active(var) && policy.may_be_reference(&self.vars, var) => true,
            Role::Value | Role::Join => {
                !info.ty.holds_reference() && policy.is_lookup(&self.vars, var, self.horizon(var))
            }
            // A copy of one scalar is cheaper than undoing every write to it.
            Role::Mutable => can_reread && !info.ty.is_scalar(),
            _ => can_reread && self.params.contains(&var),
        }
    }

    fn can_copy(&self, var: Var, licence: Licence) -> bool {
        let info = &self.vars[var];
        let is_ours = info.role.is_owned() || (matches!(info.role, Role::Exclusive) && self.params.contains(&var));
        let needed = match &info.ty {
            ty if !is_ours || ty.holds_reference() || *ty == Ty::Closure => return false,
            ty if ty.is_scalar() && info.role.is_owned() => Licence::Proven,
            _ if self.policy.is_storable(&self.vars, var) => Licence::Repeat,
            _ => Licence::CopyAnything,
        };
        needed <= licence
    }
}

fn may_have_effects(inst: &Inst) -> bool {
    match &inst.op {
        Op::Opaque(opaque) => opaque.form != Form::Diverges,
        op => matches!(op, Op::Call(_) | Op::Forward(..) | Op::Lambda(_)),
    }
}

/// The variable that the instruction writes without looking at it.
pub fn blind_target(inst: &Inst) -> Option<Var> {
    inst.args.first()?.root().filter(|_| matches!(inst.op, Op::Store | Op::Update(_) | Op::Push))
}

/// How the code uses each variable that it does not define.
fn accesses(code: &[Stmt]) -> VarMap<Access> {
    let (mut accesses, mut defined) = (VarMap::<Access>::new(), VarSet::new());
    each_stmt(code, &mut |stmt| {
        defined.extend(stmt.defined());
        let mut uses = stmt.own_uses();
        match stmt {
            Stmt::Inst(inst) => {
                inst.written().for_each(|place| accesses.or_default(place.root).is_written = true);
                uses.drain(..usize::from(blind_target(inst).is_some()));
            }
            Stmt::Loop(inner) => defined.extend(inner.kind.index()),
            _ => {}
        }
        uses.into_iter().for_each(|var| accesses.or_default(var).is_read = true);
    });
    defined.iter().for_each(|var| _ = accesses.remove(&var));
    accesses
}
