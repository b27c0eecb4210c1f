//! What a piece of forward code takes from outside it, and whether the reverse sweep can have that again.

use super::Planner;
use crate::ad::reverse::explain::name;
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

impl Inputs {
    pub fn is_output_of(&self, inst: &Inst) -> bool {
        blind_target(inst).is_some_and(|var| self.outputs.contains(&var))
    }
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

impl Planner<'_> {
    /// `own` is defined around the code by whoever runs it.
    pub(super) fn inputs(&self, code: &[Stmt], own: Option<Var>, licence: Licence) -> Result<Inputs, Obstacle> {
        if licence == Licence::Proven && any_inst(code, &may_have_effects) {
            return Err("it has calls or plain code that may not be safe to repeat".to_owned());
        }
        let mut first = None;
        each_inst(code, &mut |inst| first = first.or(Some(inst.position).filter(|position| *position > Position(0))));
        let mut inputs = Inputs { position: first.unwrap_or_default(), ..Inputs::default() };

        let (inside, written, mut read) = (bound_in(code), written_in(code), VarSet::new());
        let blind = |stmt: &Stmt| usize::from(stmt.inst().and_then(blind_target).is_some());
        each_stmt(code, &mut |stmt| read.extend(&stmt.own_uses()[blind(stmt)..]));
        let is_outside =
            |var: &Var| self.tbr.definitions.contains_key(var) && !inside.contains(var) && own != Some(*var);
        inputs.outputs = written.iter().filter(|var| is_outside(var) && !read.contains(var)).collect();
        for var in read.iter().filter(is_outside) {
            match written.contains(&var) {
                false if self.is_at_hand(var, inputs.position) => inputs.supplied.push(var),
                _ if !self.can_copy(var, licence) => {
                    return Err(format!("the reverse sweep cannot keep {}", name(self.vars, var)));
                }
                false => inputs.copied.push(var),
                true => inputs.state.push(var),
            }
        }
        Ok(inputs)
    }

    fn is_param(&self, var: Var) -> bool {
        self.cx.function.params.iter().any(|param| param.var == var)
    }

    fn is_at_hand(&self, var: Var, position: Position) -> bool {
        let (info, policy) = (&self.vars[var], self.policy);
        let can_reread = self.cx.memory.can_reread(var, position);
        match info.role {
            _ if matches!(info.ty, Ty::Seq(SeqKind::Vec, _)) && self.cx.memory.is_passed_on(&var.into()) => false,
            Role::Value | Role::Join if info.ty.is_copy() && policy.is_storable(var) => true,
            Role::Value | Role::Join if policy.is_storable(var) => can_reread,
            // What it points to is stored.
            Role::Value if self.cx.activity.is_active(var) && policy.may_be_reference(var) => true,
            Role::Value | Role::Join => !info.ty.holds_reference() && policy.is_lookup(var, self.horizon(var)),
            // A copy of one scalar is cheaper than undoing every write to it.
            Role::Mutable => can_reread && !info.ty.is_scalar(),
            _ => can_reread && self.is_param(var),
        }
    }

    fn can_copy(&self, var: Var, licence: Licence) -> bool {
        let info = &self.vars[var];
        let is_ours = info.role.is_owned() || (matches!(info.role, Role::Exclusive) && self.is_param(var));
        let needed = match &info.ty {
            ty if !is_ours || info.borrows || ty.holds_reference() || *ty == Ty::Closure => return false,
            ty if ty.is_scalar() && info.role.is_owned() => Licence::Proven,
            _ if self.policy.is_storable(var) => Licence::Repeat,
            _ => Licence::CopyAnything,
        };
        needed <= licence
    }
}

fn may_have_effects(inst: &Inst) -> bool {
    match &inst.op {
        Op::Opaque(opaque) => opaque.form != Form::Diverges,
        op => matches!(op, Op::Call(_) | Op::Forward(..) | Op::Lambda(_) | Op::Overloaded(Overload::Convert)),
    }
}

/// The variable that the instruction writes without looking at it.
pub fn blind_target(inst: &Inst) -> Option<Var> {
    inst.args.first()?.root().filter(|_| matches!(inst.op, Op::Store | Op::Update(_) | Op::Push))
}
