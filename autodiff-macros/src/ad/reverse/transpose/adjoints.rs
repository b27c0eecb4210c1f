//! Where each variable's adjoint is, while the reverse sweep is being written.
//!
//! A float whose uses are all beside its definition has no adjoint variable: the terms are collected and summed once.

use super::Transposer;
use crate::ad::reverse::SweptParam;
use crate::ad::reverse::projections::Projections;
use crate::ad::terms::Term;
use crate::ir::*;

#[derive(Default)]
pub struct Adjoints {
    /// For each open block, the adjoints to declare before the reverse code of its current node.
    declarations: Vec<Block>,
    depth_of: VarMap<usize>,
    variables: VarMap<Var>,
    terms: VarMap<Vec<Term>>,
    pub shapes: VarMap<Var>,
    /// The borrowed adjoint of each result that may be a projection, and the other way round.
    borrowed: VarMap<Var>,
    pub borrowers: VarMap<Var>,
    /// For each open loop, the projections from outside it that it names.
    pub unbound: Vec<VarSet>,
    /// The final value of each running maximum or minimum. The step that equals it gets the adjoint.
    pub extrema: VarMap<Var>,
    /// For the result of a conversion, the sum that takes its adjoint.
    pub wide_sums: VarMap<Var>,
}

impl Adjoints {
    pub fn new(vars: &mut Vars, projections: &Projections) -> Self {
        let borrowed: VarMap<_> =
            projections.results().map(|var| (var, adjoint_var(vars, var, Role::Optional))).collect();
        Self { borrowers: borrowed.iter().map(|(var, adjoint)| (*adjoint, var)).collect(), borrowed, ..Self::default() }
    }

    pub fn enter<'v>(&mut self, defined: impl Iterator<Item = &'v Var>) {
        self.depth_of.extend(defined.map(|var| (*var, self.declarations.len())));
        self.declarations.push(Block::new());
    }

    pub fn leave(&mut self) {
        self.declarations.pop();
    }

    pub fn take_declarations(&mut self) -> Block {
        self.declarations.last_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Whether it is a float that the current block defines once.
    pub fn is_local(&self, vars: &Vars, var: Var) -> bool {
        vars.is_value(var) && vars[var].ty.is_float() && self.depth_of.get(&var) == Some(&(self.declarations.len() - 1))
    }
}

fn adjoint_var(vars: &mut Vars, primal: Var, role: Role) -> Var {
    let VarInfo { ty, span, .. } = &vars[primal];
    let var = vars.add(
        Name::Prefixed("d_", primal),
        if ty.peeled().is_float() { ty.peeled() } else { ty }.clone(),
        role,
        *span,
    );
    vars[var].is_tangent = true;
    var
}

impl Transposer<'_> {
    /// Makes the variable in which the caller lends an active parameter's gradient. That is a reference's adjoint.
    pub(super) fn parameter(&mut self, &Param { var, is_active }: &Param) -> SweptParam {
        let info = &self.out.vars[var];
        let is_written = matches!(info.role, Role::Exclusive) && !info.is_forwarded && info.ty != Ty::Closure;
        let role = if is_written { Role::Exclusive } else { Role::Optional };
        let adjoint = is_active.then(|| adjoint_var(self.out.vars, var, role));
        self.adjoints.variables.extend(Some(var).filter(|var| !self.out.vars[*var].role.is_owned()).zip(adjoint));
        SweptParam { var, adjoint, is_reread: false, is_taken: false }
    }

    /// Adds a by-value parameter's adjoint to its gradient.
    pub(super) fn hand_over(&mut self, &SweptParam { var, adjoint: gradient, .. }: &SweptParam) {
        let Some(gradient) = gradient.filter(|_| self.out.vars[var].role.is_owned() && self.has_adjoint(var)) else {
            return;
        };
        let (gradient, adjoint) = (Arg::Mut(gradient.into()), self.finished(var));
        match self.out.vars[var].ty {
            Ty::Float(_) => self.out.effect(Op::Update(Prim::Add), [gradient, adjoint.into()]),
            _ => self.out.effect(Op::Runtime(Helper::Add), [gradient, Arg::Ref(adjoint.into())]),
        }
    }

    pub(super) fn has_adjoint(&self, var: Var) -> bool {
        self.adjoints.variables.contains_key(&var) || self.adjoints.terms.contains_key(&var)
    }

    /// The adjoint of a place, as a place.
    pub(super) fn adjoint(&mut self, primal: &Place) -> Place {
        let root = self.cx.memory.projections.resolved(primal.root);
        let own = self.own_adjoint(root);
        // A reference to a float has the float's adjoint.
        let is_float =
            self.out.vars[own].ty.is_float() && !matches!(primal.path.last(), Some(Step::Downcast(_) | Step::InSome));
        match self.adjoints.borrowed.get(&root) {
            None if is_float => own.into(),
            borrowed => primal.with_root(*borrowed.unwrap_or(&own)),
        }
    }

    /// It is declared, as zero, the first time that it is asked for.
    fn own_adjoint(&mut self, var: Var) -> Var {
        if !self.adjoints.variables.contains_key(&var) {
            let adjoint = adjoint_var(self.out.vars, var, Role::Mutable);
            let declaration = self.out.block(|out| {
                let (op, arg) = match self.adjoints.shapes.get(&var) {
                    Some(shape) => (Op::Runtime(Helper::Zero), Arg::Ref((*shape).into())),
                    None => (Op::Use, out.zero(&out.vars[adjoint].ty.clone()).into()),
                };
                out.code.push(Stmt::op([adjoint], op, [arg], out.vars[var].span));
            });
            self.adjoints.declarations[self.adjoints.depth_of[&var]].extend(declaration);
            self.adjoints.variables.insert(var, adjoint);
        }
        self.adjoints.variables[&var]
    }

    /// Adds a float to the adjoint of `target`.
    pub(super) fn accumulate(&mut self, target: &Place, term: Term) {
        if let Some(var) = target.as_var().filter(|var| self.adjoints.is_local(self.out.vars, *var)) {
            return self.adjoints.terms.or_default(var).push(term);
        }
        let (adjoint, ty) = (self.adjoint(target), self.out.vars.operand_ty(&term.value));
        if self.out.vars.place_ty(&adjoint).is_float() {
            let prim = if term.is_negated { Prim::Sub } else { Prim::Add };
            self.out.effect(Op::Update(prim), [Arg::Mut(adjoint), term.value.into()]);
        } else {
            let value = self.in_variable(term, ty);
            self.out.effect(Op::Runtime(Helper::Add), [Arg::Mut(adjoint), Arg::Ref(value.into())]);
        }
    }

    /// Adds the adjoint in `source` to the adjoint of `target`, whatever their types. Nothing may read `source` again
    /// before it is reset, so that [`lazy_zeros`](crate::ad::reverse::lazy_zeros) can move it.
    pub(super) fn transfer(&mut self, target: &Place, source: Place) {
        if self.out.vars.place_ty(&source).peeled().is_float() {
            let value = self.out.read(source);
            self.accumulate(target, value.into());
        } else {
            let adjoint = self.adjoint(target);
            self.out.effect(Op::Runtime(Helper::Add), [Arg::Mut(adjoint), Arg::Ref(source)]);
        }
    }

    /// The whole adjoint of a float, at its definition.
    pub(super) fn total(&mut self, var: Var) -> Option<Term> {
        let (ty, variable) = (self.out.vars[var].ty.peeled().clone(), self.adjoints.variables.get(&var));
        let mut terms = self.adjoints.terms.remove(&var).unwrap_or_default();
        // Adding it last keeps the chain from one iteration of a loop to the next short.
        terms.extend(variable.map(|variable| self.out.read((*variable).into()).into()));
        let total = Term::sum(&mut self.out, terms, &ty)?;
        if let (Some(value), None, false) = (total.value.var(), variable, total.is_negated)
            && let (Name::Given(_), Name::Temporary) = (&self.out.vars[var].name, &self.out.vars[value].name)
        {
            self.out.vars[value].name = Name::Prefixed("d_", var);
        }
        Some(total)
    }

    /// The whole adjoint of any variable, at its definition, as a variable that can be moved.
    pub(super) fn finished(&mut self, var: Var) -> Var {
        if !self.adjoints.terms.contains_key(&var) {
            return self.own_adjoint(var);
        }
        let total = self.total(var).expect("it has terms");
        self.in_variable(total, self.out.vars[var].ty.clone())
    }

    fn in_variable(&mut self, term: Term, ty: Ty) -> Var {
        let value = term.signed(&mut self.out, &ty);
        value.var().unwrap_or_else(|| self.out.op(Op::Use, [value.into()], ty))
    }
}
