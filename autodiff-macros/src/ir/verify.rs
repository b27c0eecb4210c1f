//! Checks the IR's invariants, so that a faulty pass is named at once and never shows as a wrong number:
//!
//! - a variable is named only where its definition is in scope, and read only where every path has assigned it;
//! - only a variable whose role [is writable](Role::is_writable) is written;
//! - an operation has as many arguments as it takes, and the types that are known agree;
//! - no jump or hole is left.

use super::*;

#[cfg(test)]
thread_local! {
    /// The name of each pass that has run, with the IR that it left.
    pub static TRACE: std::cell::RefCell<Vec<(String, String)>> = const { std::cell::RefCell::new(Vec::new()) };
}

/// Panics at the first fault.
pub fn after(pass: &str, routines: &[Routine<'_>]) {
    #[cfg(test)]
    TRACE.with_borrow_mut(|trace| trace.push((pass.to_owned(), routines.iter().map(Routine::to_string).collect())));
    for routine in routines {
        let mut verifier = Verifier { vars: routine.vars, in_scope: VarSet::new(), unassigned: VarSet::new() };
        if let Err(fault) = verifier.block(&routine.inputs, &[routine.body], &routine.outputs) {
            panic!("after the pass `{pass}`, {fault}, in:\n{routine}");
        }
    }
}

type Verdict = Result<(), String>;

struct Verifier<'a> {
    vars: &'a Vars,
    in_scope: VarSet,
    /// Declared, and without a value on some path to here.
    unassigned: VarSet,
}

impl Verifier<'_> {
    /// One scope, made of `parts` in turn.
    fn block(&mut self, inputs: &[Var], parts: &[&[Stmt]], outputs: &[Var]) -> Verdict {
        let outer = self.in_scope.clone();
        self.in_scope.extend(inputs);
        for stmt in parts.iter().copied().flatten() {
            self.stmt(stmt)?;
            self.in_scope.extend(stmt.defined());
        }
        outputs.iter().try_for_each(|output| self.read(*output))?;
        self.in_scope = outer;
        Ok(())
    }

    /// A block that may not run at all.
    fn body(&mut self, inputs: &[Var], parts: &[&[Stmt]], output: Option<Var>) -> Verdict {
        let before = self.unassigned.clone();
        self.block(inputs, parts, output.as_slice())?;
        self.unassigned = before;
        Ok(())
    }

    fn stmt(&mut self, stmt: &Stmt) -> Verdict {
        match stmt {
            Stmt::Inst(inst) => {
                self.inst(inst).map_err(|fault| format!("{fault} at `{}`", print::inst(self.vars, inst)))?;
            }
            Stmt::Declare(var) => _ = self.unassigned.insert(*var),
            Stmt::If(branch) => {
                self.operand(&branch.condition, &Ty::Bool)?;
                let before = self.unassigned.clone();
                self.block(&[], &[&branch.then], &[])?;
                if !branch.is_scope() {
                    let after_then = std::mem::replace(&mut self.unassigned, before);
                    self.block(&[], &[&branch.otherwise], &[])?;
                    self.unassigned.extend(after_then.iter());
                }
            }
            Stmt::Loop(Loop { kind, body, exits, .. }) => {
                exits.iter().try_for_each(|exit| self.operand(&(*exit).into(), &Ty::Bool))?;
                if let LoopKind::Range { start, end, .. } = kind {
                    [start, end].into_iter().try_for_each(|bound| self.operand(bound, &Ty::Int))?;
                }
                let element = if let LoopKind::Build { element, .. } = kind { element.var() } else { None };
                self.body(kind.index().as_slice(), &[body], element)?;
            }
            Stmt::Labelled(..) | Stmt::Break(_) | Stmt::Hole(_) => return Err("a jump or a hole is left".to_owned()),
        }
        if stmt.diverges() {
            self.unassigned = VarSet::new();
        }
        Ok(())
    }

    fn inst(&mut self, inst: &Inst) -> Verdict {
        // Plain code's arguments say only what it may write, and rustc sees the rest.
        let assigns = matches!(inst.op, Op::Store | Op::Opaque(_));
        for var in inst.written().filter_map(Place::as_var).filter(|_| assigns) {
            self.unassigned.remove(&var);
        }
        inst.inputs().try_for_each(|var| self.read(var))?;
        inst.results.iter().for_each(|result| _ = self.unassigned.remove(result));
        let is_lent = matches!(inst.op, Op::Pullback(_) | Op::Pure(_));
        if !is_lent && inst.written().any(|place| !self.vars[place.root].role.is_writable()) {
            return Err("a constant is written".to_owned());
        }
        match &inst.op {
            Op::Lambda(lambda) => self.body(&lambda.params, &[&lambda.body], lambda.result.var()),
            Op::Gather(lane, body, value) => self.body(&[*lane], &[body], value.var()),
            Op::LambdaPullback(pullback) => {
                let LambdaPullback { lent, params, forward, reverse, seed, .. } = &**pullback;
                let params = params.iter().flat_map(|(value, gradient)| [value, gradient]);
                self.body(&Vec::from_iter(params.chain(lent).chain([seed]).copied()), &[forward, reverse], None)
            }
            _ if self.is_well_typed(inst) => Ok(()),
            _ => Err("the arguments do not fit the operation".to_owned()),
        }
    }

    fn is_well_typed(&self, inst: &Inst) -> bool {
        let args: Vec<_> = inst.args.iter().map(|arg| self.vars.arg_ty(arg)).collect();
        let gives = |ty: &Ty| inst.results.iter().all(|result| self.vars[*result].ty.may_be(ty));
        let writes = matches!(inst.args.first(), Some(Arg::Mut(_)));
        let is_real = |ty: &Ty| ty.may_be(&Ty::FLOAT) || matches!(ty, Ty::Lanes(_));
        match (&inst.op, &args[..]) {
            (Op::Use, [source]) => gives(source),
            (Op::Store | Op::Swap | Op::Update(_), [target, value]) => writes && target.may_be(value),
            (Op::Push, [vec, value]) => writes && vec.after(&Step::Element(Operand::UNIT)).may_be(value),
            (Op::Math(Prim::Select), [_, yes, no]) => yes.may_be(no) && gives(yes),
            (Op::Math(prim @ (Prim::Powi | Prim::PowiSlope)), [base, integers @ ..]) => {
                args.len() == prim.arity() && integers.iter().all(|ty| ty.may_be(&Ty::Int)) && gives(base)
            }
            // A vector's method may take a scalar.
            (Op::Math(prim), [first, rest @ ..]) => {
                let fits = |arg: &Ty| gives(arg) || matches!(first, Ty::Lanes(_)) && arg.is_float();
                args.len() == prim.arity() && is_real(first) && gives(first) && rest.iter().all(fits)
            }
            (Op::Binary(_), [left, right]) => left.may_be(right),
            (Op::CheckIndex, [index, len]) => index.may_be(&Ty::Int) && len.may_be(&Ty::Int),
            (Op::Len, [_]) => gives(&Ty::Int),
            (
                Op::Use | Op::Store | Op::Swap | Op::Update(_) | Op::Push | Op::Binary(_) | Op::CheckIndex | Op::Len,
                _,
            ) => false,
            _ => true,
        }
    }

    fn operand(&self, operand: &Operand, ty: &Ty) -> Verdict {
        let Some(var) = operand.var() else { return Ok(()) };
        if self.vars[var].ty.may_be(ty) { self.read(var) } else { self.fault(var, "has the wrong type") }
    }

    fn read(&self, var: Var) -> Verdict {
        match () {
            () if self.unassigned.contains(&var) => self.fault(var, "may have no value"),
            () if self.in_scope.contains(&var) || matches!(self.vars[var].role, Role::Global(_)) => Ok(()),
            () => self.fault(var, "is not in scope"),
        }
    }

    fn fault(&self, var: Var, what: &str) -> Verdict {
        Err(format!("`{}` {what}", print::var(self.vars, var)))
    }
}

impl Ty {
    /// Whether the two could describe one type, references apart.
    fn may_be(&self, other: &Self) -> bool {
        let are_alike = |a: &FloatKind, b: &FloatKind| a == b || a.name().is_none() || b.name().is_none();
        match (self.peeled(), other.peeled()) {
            (Self::Unknown | Self::Record | Self::Constant, _) | (_, Self::Unknown | Self::Record | Self::Constant) => {
                true
            }
            (Self::Float(a), Self::Float(b)) | (Self::Lanes(a), Self::Lanes(b)) => are_alike(a, b),
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.may_be(b)),
            (Self::Seq(_, a), Self::Seq(_, b))
            | (Self::Collection(_, a), Self::Collection(_, b))
            | (Self::Maybe(a), Self::Maybe(b)) => a.may_be(b),
            (Self::Struct | Self::Derived(_), Self::Struct | Self::Derived(_)) => true,
            (a, b) => a == b,
        }
    }
}
