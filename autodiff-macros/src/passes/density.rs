//! Whether all that a function computes goes into its result. If so, no guard can matter but the seed's.
//!
//! The function must be straight-line arithmetic. What is left to rustc is whether its callees and operators are dense
//! too, and whether a value that is used part by part has more parts.

use super::activity::Activity;
use crate::ir::*;

/// Holds if `place` has no more than `count` parts.
#[derive(Clone, Debug)]
pub struct Coverage {
    pub place: Place,
    pub count: usize,
    /// Whether the parts are elements, and not fields.
    pub is_indexed: bool,
}

#[derive(Clone, Debug)]
pub struct Density {
    /// What must hold of the values that it computes.
    pub inside: Vec<Coverage>,
    /// What must hold for it to use all of its arguments, unless it visibly does not.
    pub arguments: Option<Vec<Coverage>>,
}

/// How much of a value goes on to be used.
enum Used {
    Whole,
    Parts(Vec<(Step, Used)>),
}

impl Used {
    fn mark(&mut self, path: &[Step]) {
        match (self, path) {
            (this, []) => *this = Self::Whole,
            (Self::Parts(parts), [step, rest @ ..]) => {
                let index = parts.iter().position(|(known, _)| known == step).unwrap_or(parts.len());
                if index == parts.len() {
                    parts.push((step.clone(), Self::Parts(Vec::new())));
                }
                parts[index].1.mark(rest);
            }
            (Self::Whole, _) => {}
        }
    }

    /// Adds what must hold for all of `place` to be used. `None` if that cannot be shown.
    fn cover(&self, place: &Place, conditions: &mut Vec<Coverage>) -> Option<()> {
        let Self::Parts(parts) = self else { return Some(()) };
        let (mut fields, mut elements) = (0, Vec::new());
        for (step, part) in parts {
            match step {
                Step::Deref if parts.len() == 1 => return part.cover(&place.then(Step::Deref), conditions),
                Step::Field(_) => fields += 1,
                Step::Index(index) => elements.push(index.as_int()?),
                _ => return None,
            }
            part.cover(&place.then(step.clone()), conditions)?;
        }
        // `0` and `0usize` are different steps.
        let is_each_once = (0..parts.len()).all(|index| elements.contains(&index));
        conditions.push(Coverage { place: place.clone(), count: parts.len(), is_indexed: fields == 0 });
        (is_each_once || fields == parts.len()).then_some(())
    }
}

impl Density {
    /// `None` if some value may go unused.
    pub fn of(function: &Function, activity: &Activity) -> Option<Self> {
        let mut walk =
            Walk { vars: &function.vars, activity, used: VarMap::new(), overwritten: None, inside: Vec::new() };
        walk.used.extend(function.result.var().map(|result| (result, Used::Whole)));
        let params = || function.params.iter().filter(|param| param.is_active).map(|param| param.var);
        let written = params().filter(|param| matches!(function.vars[*param].role, Role::Exclusive));
        walk.used.extend(written.map(|param| (param, Used::Whole)));
        walk.block(&function.body)?;
        let mut arguments = Vec::new();
        let uses_all = params()
            .all(|param| walk.used.get(&param).and_then(|used| used.cover(&param.into(), &mut arguments)).is_some());
        walk.overwritten.is_none().then_some(Self { inside: walk.inside, arguments: uses_all.then_some(arguments) })
    }
}

/// Goes through the statements last first.
struct Walk<'a> {
    vars: &'a Vars,
    activity: &'a Activity,
    used: VarMap<Used>,
    /// A field of a value that is used whole. It is written later on, and has not been read before that.
    overwritten: Option<Place>,
    inside: Vec<Coverage>,
}

impl Walk<'_> {
    fn block(&mut self, block: &[Stmt]) -> Option<()> {
        for stmt in block.iter().rev() {
            match stmt {
                Stmt::Inst(inst) => self.inst(inst)?,
                Stmt::If(branch) if branch.is_scope() => self.block(&branch.then)?,
                _ if self.has_flow(stmt) => return None,
                _ => {}
            }
        }
        Some(())
    }

    fn has_flow(&self, stmt: &Stmt) -> bool {
        let mut found = stmt.defined().iter().any(|var| self.activity.is_active(*var));
        each_inst(std::slice::from_ref(stmt), &mut |inst| {
            found |= self.activity.flows_through(self.vars, inst) || self.writes_active(inst);
        });
        found
    }

    fn writes_active(&self, inst: &Inst) -> bool {
        inst.written().any(|place| self.activity.is_active_at(place.root, inst.position))
    }

    fn inst(&mut self, inst: &Inst) -> Option<()> {
        // A dense callee writes nothing.
        if self.writes_active(inst) && !matches!(inst.op, Op::Call(_)) {
            return self.write(inst).filter(|()| inst.written().all(Place::has_only_fields));
        }
        if !self.activity.flows_through(self.vars, inst) {
            // With plain code it is impure, and nobody asks.
            return (!matches!(inst.op, Op::Opaque(_) | Op::Call(_))).then_some(());
        }
        let passes_all_on = match &inst.op {
            Op::Math(prim) | Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)) => {
                // A product with a literal zero switches a term off.
                let has_zero = inst.args.iter().any(|arg| arg.operand().and_then(Operand::as_float) == Some(0.0));
                let exponent =
                    inst.args.get(1).and_then(Arg::operand).filter(|_| matches!(prim, Prim::Powi | Prim::Powf));
                let is_power =
                    exponent.is_some_and(|exponent| exponent.var().is_none() && exponent.as_int() != Some(0));
                (is_power || !prim.may_drop_an_operand()) && !has_zero
            }
            Op::Construct(Constructor::Struct { has_rest, .. }) => !has_rest,
            Op::Construct(constructor) => {
                matches!(constructor, Constructor::Tuple | Constructor::Array | Constructor::Binding)
            }
            Op::Call(callee) => !matches!(callee, Callee::Closure | Callee::Linearized(_)),
            Op::Use | Op::Same(_) | Op::Overloaded(Overload::SinCos) => true,
            _ => false,
        };
        let result = inst.result().filter(|_| passes_all_on)?;
        self.used.remove(&result)?.cover(&result.into(), &mut self.inside)?;
        self.mark(inst, usize::from(matches!(inst.op, Op::Construct(Constructor::Binding))));
        Some(())
    }

    /// A value that is stored must be used before it is overwritten.
    fn write(&mut self, inst: &Inst) -> Option<()> {
        let (Op::Store | Op::Update(Prim::Add | Prim::Sub), Some(target)) = (&inst.op, inst.args[0].place()) else {
            return None;
        };
        let (Used::Whole, None) = (self.used.get(&target.root)?, &self.overwritten) else { return None };
        match (&inst.op, target.as_var()) {
            (Op::Update(_), _) => {}
            (_, Some(var)) => drop(self.used.remove(&var)),
            (_, None) => self.overwritten = Some(target.clone()),
        }
        self.mark(inst, 1);
        Some(())
    }

    /// Marks the active arguments as used, from the one numbered `first` on.
    fn mark(&mut self, inst: &Inst, first: usize) {
        for arg in &inst.args[first..] {
            if let Some(place) = arg.source().filter(|_| self.activity.is_active_arg(self.vars, arg, inst.position)) {
                self.overwritten.take_if(|field| field.root == place.root && field.path.starts_with(&place.path));
                self.used.or_insert(place.root, Used::Parts(Vec::new())).mark(&place.path);
            }
        }
    }
}
