//! Value numbering: reuses a scalar that is already at hand instead of computing or loading it again.

use std::collections::HashMap;

use crate::ir::*;

pub fn reuse_values(Function { vars, body, result, .. }: &mut Function) {
    let same_as = reuse_in(body, vars);
    substitute(&same_as, result);
}

/// Returns, for each variable that is no longer needed, the one that stands in for it.
pub fn reuse_in(block: &mut Block, vars: &mut Vars) -> VarMap<Var> {
    let (known, added, versions, same_as) = Default::default();
    let mut numbering = Numbering { vars, known, added, versions, same_as };
    numbering.block(block);
    numbering.same_as
}

fn substitute(same_as: &VarMap<Var>, operand: &mut Operand) {
    if let Some(same) = operand.var().and_then(|var| same_as.get(&var)) {
        *operand = (*same).into();
    }
}

/// What a value was computed from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    operator: Operator,
    args: Vec<Arg>,
    /// The version of each argument that is in memory.
    versions: Vec<Option<usize>>,
    declared: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operator {
    Use,
    Math(Prim),
    Binary(Binary),
    Not,
    Len,
    RangeAt,
}

struct Numbering<'a> {
    vars: &'a mut Vars,
    known: HashMap<Key, Var>,
    /// The keys of `known`, in the order that they came into scope.
    added: Vec<Key>,
    /// Goes up at each write, so that a load's key stops matching.
    versions: VarMap<usize>,
    same_as: VarMap<Var>,
}

impl Numbering<'_> {
    fn block(&mut self, block: &mut Block) {
        let (outer, mut locals) = (self.added.len(), Vec::new());
        for mut stmt in std::mem::take(block) {
            // A sweep that runs code again defines its variables a second time.
            for var in stmt.bound() {
                self.same_as.remove(&var);
                *self.versions.or_default(var) += 1;
            }
            if !matches!(stmt, Stmt::Loop(Loop { kind: LoopKind::Build { .. }, .. })) {
                stmt.replace_operands(&mut |operand| substitute(&self.same_as, operand));
            }
            if let Stmt::Loop(repeat) = &stmt {
                each_inst(&repeat.body, &mut |inst| self.note_writes(inst));
            }
            stmt.blocks_mut().into_iter().for_each(|inner| self.block(inner));
            match stmt {
                Stmt::Inst(inst) => {
                    locals.extend(inst.result().filter(|var| matches!(self.vars[*var].role, Role::Mutable)));
                    self.inst(inst, &locals, block);
                }
                other => block.push(other),
            }
        }
        for key in self.added.split_off(outer) {
            self.known.remove(&key);
        }
    }

    fn inst(&mut self, mut inst: Inst, locals: &[Var], block: &mut Block) {
        let target = inst.written().next().and_then(Place::as_var).filter(|var| self.vars[*var].ty.is_scalar());
        // While a local's value is at hand, `+=` is ordinary arithmetic and the local need not be read at all.
        if let (Op::Update(prim), Some(var)) = (&inst.op, target.filter(|var| locals.contains(var)))
            && let Some(old) = self.known.get(&self.load_key(var)).copied()
        {
            let new = self.vars.temporary(self.vars[var].ty.clone(), inst.span);
            self.vars[new].exactness = self.vars[var].exactness;
            block.push(Inst::new([new], Op::Math(*prim), [old.into(), inst.args[1].clone()], inst.span).into());
            inst = Inst::new([], Op::Store, [Arg::Mut(var.into()), new.into()], inst.span);
        }
        self.note_writes(&inst);
        match (&inst.op, inst.result()) {
            (Op::Store, _) => self.holds(target, &inst.args[1]),
            (_, Some(var)) if !self.vars[var].ty.is_scalar() => {}
            (Op::Use, Some(var)) if matches!(self.vars[var].role, Role::Mutable) => {
                self.holds(Some(var), &inst.args[0])
            }
            (_, Some(var)) if self.vars.is_value(var) => self.define(var, &mut inst),
            _ => {}
        }
        block.push(inst.into());
    }

    fn define(&mut self, var: Var, inst: &mut Inst) {
        let copied =
            inst.args.first().and_then(Arg::operand).and_then(Operand::var).filter(|_| matches!(inst.op, Op::Use));
        // A declared type may be all that settles the value's, so only a value declared alike can stand in for it.
        let declared = self.vars[var].annotation.clone();
        let is_alike = |same: &Var| declared.is_none() || self.vars[*same].annotation == declared;
        let key = self.key(inst);
        let is_typed_literal =
            matches!((&inst.op, &inst.args[..]), (Op::Use, [Arg::Value(Operand::Lit(Lit::Int(..)))]))
                && declared.as_ref().is_some_and(|ty| *ty.means() != Meaning::Inferred);
        let what = key.clone().or_else(|| is_typed_literal.then(|| self.key_of(Operator::Use, &inst.args)));
        let declared_key = what.filter(|_| declared.is_some()).map(|what| Key { declared: declared.clone(), ..what });
        let known = [&declared_key, &key].into_iter().filter_map(|key| self.known.get(key.as_ref()?).copied());
        let same = copied.into_iter().chain(known).find(is_alike);
        match same.filter(|same| *same != var && self.vars[*same].ty.is_scalar()) {
            Some(same) => {
                *inst = Inst { op: Op::Use, args: vec![same.into()], ..inst.clone() };
                self.same_as.insert(var, same);
                self.vars[same].exactness = self.vars[same].exactness | self.vars[var].exactness;
                if matches!(self.vars[same].name, Name::Temporary) {
                    self.vars[same].name = self.vars[var].name.clone();
                }
            }
            // No derivative passes through a plain variable, so it can stand in for no other.
            None if self.vars[var].is_plain => {}
            None => [declared_key, key].into_iter().flatten().for_each(|key| self.remember(key, var)),
        }
    }

    fn holds(&mut self, target: Option<Var>, value: &Arg) {
        let value = value.operand().and_then(Operand::var).filter(|value| self.vars[*value].ty.is_scalar());
        if let (Some(target), Some(value)) = (target, value) {
            self.remember(self.load_key(target), value);
        }
    }

    fn remember(&mut self, key: Key, var: Var) {
        if !self.known.contains_key(&key) {
            self.known.insert(key.clone(), var);
            self.added.push(key);
        }
    }

    fn note_writes(&mut self, inst: &Inst) {
        inst.written().for_each(|place| *self.versions.or_default(place.root) += 1);
    }

    fn load_key(&self, var: Var) -> Key {
        self.key_of(Operator::Use, &[Arg::Read(var.into())])
    }

    /// Two instructions with only literals may have different types, so they have no key.
    fn key(&self, inst: &Inst) -> Option<Key> {
        // The arguments that give the result its type.
        let (operator, typing) = match inst.op {
            Op::Math(Prim::Select) => (Operator::Math(Prim::Select), &inst.args[1..]),
            Op::Math(Prim::Powi) => (Operator::Math(Prim::Powi), &inst.args[..1]),
            Op::Math(prim) => (Operator::Math(prim), &inst.args[..]),
            Op::Binary(shift @ (Binary::Shl | Binary::Shr)) => (Operator::Binary(shift), &inst.args[..1]),
            Op::Binary(binary) => (Operator::Binary(binary), &inst.args[..]),
            Op::Runtime(Helper::RangeAt) => (Operator::RangeAt, &inst.args[..2]),
            Op::Use => (Operator::Use, &inst.args[..]),
            Op::Not => (Operator::Not, &inst.args[..]),
            Op::Len => (Operator::Len, &inst.args[..]),
            _ => return None,
        };
        let is_in_variant = inst.places().flat_map(|place| &place.path).any(|step| matches!(step, Step::Variant(..)));
        (typing.iter().any(|arg| arg.root().is_some()) && !is_in_variant).then(|| self.key_of(operator, &inst.args))
    }

    fn key_of(&self, operator: Operator, args: &[Arg]) -> Key {
        let versions = args.iter().filter_map(Arg::place).map(|place| self.versions.get(&place.root).copied());
        Key { operator, args: args.to_vec(), versions: versions.collect(), declared: None }
    }
}
