//! Where each variable's adjoint is, while the reverse sweep is being written.
//!
//! A float whose uses are all beside its definition has no adjoint variable: the terms are collected and summed once.

use proc_macro2::Span;

use super::parts::Parts;
use crate::ir::*;

#[derive(Clone)]
pub struct Term {
    pub value: Operand,
    pub is_negated: bool,
}

impl From<Operand> for Term {
    fn from(value: Operand) -> Self {
        Self { value, is_negated: false }
    }
}

pub struct Ledger {
    pub vars: Vars,
    /// The reverse code of the current node.
    pub code: Block,
    pub span: Span,
    /// For each open block, the adjoints to declare before the reverse code of its current node.
    declarations: Vec<Block>,
    depth_of: VarMap<usize>,
    pub shapes: VarMap<Var>,
    /// The variables that may be [parts](super::parts), and their other names, each with its borrowed adjoint.
    parts: VarMap<Var>,
    /// Each of those adjoints, with its part.
    pub borrowed: VarMap<Var>,
    stored: VarMap<Var>,
    terms: VarMap<Vec<Term>>,
}

impl Ledger {
    pub fn new(vars: Vars) -> Self {
        let (depth_of, shapes, parts, borrowed, stored, terms) = Default::default();
        Self {
            vars,
            code: Block::new(),
            span: Span::call_site(),
            declarations: Vec::new(),
            depth_of,
            shapes,
            parts,
            borrowed,
            stored,
            terms,
        }
    }

    pub fn enter(&mut self, defined: impl IntoIterator<Item = Var>) {
        self.depth_of.extend(defined.into_iter().map(|var| (var, self.declarations.len())));
        self.declarations.push(Block::new());
    }

    pub fn leave(&mut self) {
        self.declarations.pop();
    }

    pub fn take_declarations(&mut self) -> Block {
        self.declarations.last_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        self.code.push(Inst::new([result], op, args, self.span).into());
        result
    }

    pub fn effect(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.code.push(Inst::new([], op, args, self.span).into());
    }

    pub fn math(&mut self, prim: Prim, operands: &[&Operand], ty: &Ty) -> Operand {
        self.op(Op::Math(prim), operands.iter().map(|operand| Arg::Value((*operand).clone())), ty.clone()).into()
    }

    /// It is negative, since only `-0.0 + x` folds to `x`.
    pub fn zero(&mut self, ty: &Ty) -> Operand {
        self.constant(-0.0, ty)
    }

    pub fn constant(&mut self, value: f64, ty: &Ty) -> Operand {
        match ty {
            Ty::Float(FloatKind::Generic(_)) => {
                self.op(Op::Runtime(Helper::Real), [Operand::float(value).into()], ty.clone()).into()
            }
            _ => Operand::float(value),
        }
    }

    /// A variable for the adjoint of `primal`.
    pub fn adjoint_var(&mut self, primal: Var, role: Role) -> Var {
        let info = &self.vars[primal];
        let ty = if info.ty.peeled().is_float() { info.ty.peeled().clone() } else { info.ty.clone() };
        let var = self.vars.add(Name::Prefixed("d_", primal), ty, role, info.span);
        self.vars[var].is_tangent = true;
        var
    }

    /// Says that the adjoint of `primal` is kept in `adjoint`, which something else defines.
    pub fn provide(&mut self, primal: Var, adjoint: Var) {
        self.stored.insert(primal, adjoint);
    }

    /// Gives each part an adjoint that is borrowed, and that its other names share.
    pub fn borrow_adjoints(&mut self, parts: &Parts) {
        for (name, part) in parts.names() {
            if !self.parts.contains_key(&part) {
                let borrowed = self.adjoint_var(part, Role::Optional);
                self.parts.insert(part, borrowed);
                self.borrowed.insert(borrowed, part);
            }
            self.parts.insert(name, self.parts[&part]);
        }
    }

    pub fn has_adjoint(&self, var: Var) -> bool {
        self.stored.contains_key(&var) || self.terms.contains_key(&var)
    }

    /// The adjoint of a place, as a place. It is declared, as zero, the first time that it is asked for.
    pub fn place(&mut self, primal: &Place) -> Place {
        let Some(borrowed) = self.parts.get(&primal.root).copied() else { return self.own_place(primal) };
        self.own_place(&self.borrowed[&borrowed].into());
        primal.with_root(borrowed)
    }

    fn own_place(&mut self, primal: &Place) -> Place {
        let root = primal.root;
        if !self.stored.contains_key(&root) {
            let (adjoint, code) = (self.adjoint_var(root, Role::Mutable), std::mem::take(&mut self.code));
            let (op, arg) = match self.shapes.get(&root) {
                Some(shape) => (Op::Runtime(Helper::Zero), Arg::Ref((*shape).into())),
                None => (Op::Use, self.zero(&self.vars[adjoint].ty.clone()).into()),
            };
            self.code.push(Inst::new([adjoint], op, [arg], self.vars[root].span).into());
            self.declarations[self.depth_of[&root]].extend(std::mem::replace(&mut self.code, code));
            self.stored.insert(root, adjoint);
        }
        // A reference to a float has the float's adjoint.
        let adjoint = self.stored[&root];
        let is_assumed = matches!(primal.path.last(), Some(Step::Assume(_)));
        if self.vars[adjoint].ty.is_float() && !is_assumed { adjoint.into() } else { primal.with_root(adjoint) }
    }

    /// Whether it is a float that the current block defines once.
    pub fn is_local(&self, var: Var) -> bool {
        let (info, is_here) = (&self.vars[var], |depth: &usize| depth + 1 == self.declarations.len());
        matches!(info.role, Role::Value) && info.ty.is_float() && self.depth_of.get(&var).is_some_and(is_here)
    }

    /// Adds a float to the adjoint of `target`.
    pub fn give(&mut self, target: &Place, term: Term) {
        if let Some(var) = target.as_var().filter(|var| self.is_local(*var)) {
            return self.terms.or_default(var).push(term);
        }
        let (adjoint, ty) = (self.place(target), self.vars.operand_ty(&term.value));
        if self.vars.place_ty(&adjoint).is_float() {
            let prim = if term.is_negated { Prim::Sub } else { Prim::Add };
            self.effect(Op::Update(prim), [Arg::Mut(adjoint), term.value.into()]);
        } else {
            let value = self.settle(term, &ty);
            let value = value.var().unwrap_or_else(|| self.op(Op::Use, [value.into()], ty));
            self.effect(Op::Runtime(Helper::Add), [Arg::Mut(adjoint), Arg::Ref(value.into())]);
        }
    }

    /// Adds the adjoint in `source` to the adjoint of `target`, whatever their types. Nothing may read `source` again
    /// before it is reset, so that [`hollow`](super::hollow) can move it.
    pub fn transfer(&mut self, target: &Place, source: Place) {
        let ty = self.vars.place_ty(&source).peeled().clone();
        if ty.is_float() {
            let value = self.op(Op::Use, [Arg::Read(source)], ty);
            self.give(target, Operand::from(value).into());
        } else {
            let adjoint = self.place(target);
            self.effect(Op::Runtime(Helper::Add), [Arg::Mut(adjoint), Arg::Ref(source)]);
        }
    }

    /// The term as a plain value, with its sign applied.
    pub fn settle(&mut self, term: Term, ty: &Ty) -> Operand {
        if term.is_negated { self.math(Prim::Neg, &[&term.value], ty) } else { term.value }
    }

    /// The whole adjoint of a float, at its definition.
    pub fn total(&mut self, var: Var) -> Option<Term> {
        let ty = self.vars[var].ty.peeled().clone();
        let mut terms = self.terms.remove(&var).unwrap_or_default();
        if let Some(stored) = self.stored.get(&var).copied() {
            // Adding it last keeps the chain from one iteration of a loop to the next short.
            terms.push(Operand::from(self.op(Op::Use, [Arg::Read(stored.into())], ty.clone())).into());
        }
        let total = self.sum_all(terms, &ty)?;
        let is_unnamed = |value: &Var| matches!(self.vars[*value].name, Name::Temporary) && !total.is_negated;
        if let (Name::Given(_), Some(value)) = (&self.vars[var].name, total.value.var().filter(is_unnamed))
            && !self.stored.contains_key(&var)
        {
            self.vars[value].name = Name::Prefixed("d_", var);
        }
        Some(total)
    }

    pub fn sum_all(&mut self, terms: Vec<Term>, ty: &Ty) -> Option<Term> {
        terms.into_iter().reduce(|a, b| self.sum(a, b, ty))
    }

    fn sum(&mut self, a: Term, b: Term, ty: &Ty) -> Term {
        let (a, b) = if a.is_negated && !b.is_negated { (b, a) } else { (a, b) };
        let prim = if a.is_negated == b.is_negated { Prim::Add } else { Prim::Sub };
        Term { value: self.math(prim, &[&a.value, &b.value], ty), ..a }
    }

    /// The whole adjoint of any variable, at its definition, as a variable that can be moved.
    pub fn finished(&mut self, var: Var) -> Var {
        let ty = self.vars[var].ty.clone();
        if !self.terms.contains_key(&var) {
            return self.own_place(&var.into()).root;
        }
        let total = self.total(var).expect("it has terms");
        let value = self.settle(total, &ty);
        value.var().unwrap_or_else(|| self.op(Op::Use, [value.into()], ty))
    }
}
