//! Emitting instructions, and the integer and slice arithmetic that the rest of lowering builds on.

use proc_macro2::TokenStream;

use crate::ir::*;
use crate::lower::{Lowered, Lowerer, Unsupported, Val, View};

/// A point that lowering can return to.
pub struct Checkpoint {
    pub statements: usize,
    pub vars: usize,
    holes: usize,
    scope: usize,
    checks: usize,
}

impl Lowerer<'_> {
    pub fn unsupported(&self, message: impl Into<String>) -> Unsupported {
        Unsupported { span: self.span, message: message.into() }
    }

    pub fn refuse<T>(&self, message: &str) -> Lowered<T> {
        Err(self.unsupported(message))
    }

    pub fn new_var(&mut self, ty: Ty, role: Role) -> Var {
        self.vars.add(Name::Temporary, ty, role, self.span)
    }

    pub fn emit(&mut self, mut inst: Inst) {
        self.with_imports(&mut inst);
        self.emit_as_it_is(inst);
    }

    pub fn emit_as_it_is(&mut self, inst: Inst) {
        let carried = || inst.roots().any(|root| self.is_tracked_var(root));
        if inst.op.carries_derivative() && carried() {
            self.tracked.extend(&inst.results);
            // Plain code is only suspected of writing; the activity analysis decides whether that matters.
            if !matches!(inst.op, Op::Opaque(_)) {
                inst.written().for_each(|place| self.promote(place.root));
            }
        }
        self.check_loans(&inst);
        self.lending.follow(&inst);
        self.likely.follow(&inst);
        self.drops.note(&inst);
        self.emit_for_alternatives(inst);
    }

    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Operand {
        let result = self.new_var(ty, Role::Value);
        self.emit(Inst::new([result], op, args, self.span));
        result.into()
    }

    pub fn effect(&mut self, op: Op, args: impl IntoIterator<Item = Arg>) {
        self.emit(Inst::new([], op, args, self.span));
    }

    pub fn pure(&mut self, code: impl Into<Code>, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Operand {
        self.op(Op::Pure(code.into()), args, ty)
    }

    /// Panics with `message` unless `condition` holds. Unlike plain code, this may be repeated.
    pub fn check(&mut self, condition: TokenStream, message: &str, args: impl IntoIterator<Item = Arg>) {
        self.pure(quote::quote!(::core::assert!(#condition, #message)), args, Ty::UNIT);
    }

    pub fn check_above_zero(&mut self, count: &Operand, what: &str) {
        if count.as_int().is_none_or(|count| count == 0) {
            self.check(quote::quote!(__arg0 != 0), &format!("{what} must be above 0"), [count.clone().into()]);
        }
    }

    pub fn helper(&mut self, helper: Helper, operands: &[&Operand]) -> Operand {
        self.op(Op::Runtime(helper), operands.iter().map(|operand| Arg::Value((*operand).clone())), Ty::Int)
    }

    pub fn variable(&mut self, operand: Operand) -> Var {
        operand.var().unwrap_or_else(|| self.copy(operand, Role::Value))
    }

    pub fn copy(&mut self, operand: Operand, role: Role) -> Var {
        let var = self.new_var(self.vars.operand_ty(&operand), role);
        self.emit(Inst::new([var], Op::Use, [operand.into()], self.span));
        var
    }

    /// A mutable variable of the lowering's own.
    pub fn state(&mut self, name: &str, initial: Operand) -> Var {
        let var = self.copy(initial, Role::Mutable);
        self.vars[var].name = Name::Given(name.to_owned());
        var
    }

    pub fn load(&mut self, place: Place) -> Operand {
        if let Some(var) = place.as_var().filter(|var| matches!(self.vars[*var].role, Role::Value))
            && !self.choices.contains_key(&var)
        {
            return var.into();
        }
        let ty = self.value_ty(&place);
        self.op(Op::Use, [Arg::Read(place)], ty)
    }

    /// The type of a place that is read or written whole, whose last index is therefore not a range.
    pub fn value_ty(&self, place: &Place) -> Ty {
        place
            .split_last()
            .map_or_else(|| self.vars.place_ty(place), |(base, step)| self.vars.place_ty(&base).after(step))
    }

    pub fn duplicate(&mut self, place: Place) -> Operand {
        let ty = self.vars.place_ty(&place);
        if ty.is_copy() { self.load(place) } else { self.op(Op::Use, [Arg::Duplicate(place)], ty) }
    }

    pub fn store(&mut self, place: Place, value: Operand) {
        let ty = self.vars.operand_ty(&value);
        self.vars[place.root].ty.refine(&place.path, &ty);
        self.effect(Op::Store, [Arg::Mut(place), value.into()]);
    }

    /// Integer or `bool` arithmetic, folded where that is free.
    pub fn binary(&mut self, binary: Binary, a: &Operand, b: &Operand) -> Operand {
        let flag = |holds| if holds { Operand::TRUE } else { Operand::FALSE };
        match (binary, a.as_int(), b.as_int()) {
            (Binary::Add | Binary::Sub, _, Some(0)) | (Binary::Mul | Binary::Div, _, Some(1)) => return a.clone(),
            (Binary::Add, Some(0), _) | (Binary::Mul, Some(1), _) => return b.clone(),
            (Binary::Add, Some(a), Some(b)) if a.checked_add(b).is_some() => return Operand::int(a + b),
            (Binary::Sub, Some(a), Some(b)) if a >= b => return Operand::int(a - b),
            (Binary::Lt, Some(a), Some(b)) => return flag(a < b),
            (Binary::Eq, Some(a), Some(b)) => return flag(a == b),
            (Binary::And, ..) if *a == Operand::TRUE => return b.clone(),
            (Binary::And, ..) if *b == Operand::TRUE => return a.clone(),
            _ => {}
        }
        let ty = if binary.comparison().is_some() { Ty::Bool } else { self.vars.operand_ty(a) };
        let ty = if ty == Ty::Bool { ty } else { Ty::Int };
        self.op(Op::Binary(binary), [a.clone().into(), b.clone().into()], ty)
    }

    pub fn not(&mut self, flag: Operand) -> Operand {
        match flag {
            Operand::TRUE => Operand::FALSE,
            Operand::FALSE => Operand::TRUE,
            flag => self.op(Op::Not, [flag.into()], Ty::Bool),
        }
    }

    /// `a.method(b)` on `usize`s.
    pub fn usize_method(&mut self, method: &str, a: &Operand, b: &Operand) -> Operand {
        let meaning = match method {
            "min" => Meaning::Min,
            "saturating_sub" | "div_ceil" => Meaning::AtMostFirst,
            _ => Meaning::Unknown,
        };
        let method = quote::format_ident!("{method}");
        self.pure(
            Code::meaning(meaning, quote::quote!(usize::#method(__arg0, __arg1))),
            [a.clone().into(), b.clone().into()],
            Ty::Int,
        )
    }

    pub fn is_present(&mut self, place: &Place) -> Operand {
        self.op(Op::Runtime(Helper::IsPresent), [Arg::Ref(place.clone())], Ty::Bool)
    }

    pub fn len(&mut self, place: &Place) -> Operand {
        match place.path.last() {
            Some(Step::Range { len, .. }) => len.clone(),
            _ => self.op(Op::Len, [Arg::Ref(place.clone())], Ty::Int),
        }
    }

    /// An array as long as `like`, with copies of the first elements of `sequence`.
    pub fn array_like(&mut self, like: Operand, sequence: &View) -> Lowered<Val> {
        self.build(Some(like), |this, index| {
            let element = this.element(sequence, &index);
            Ok(this.duplicate(element.place).into())
        })
    }

    /// The element at `index`, which the caller knows to be in bounds.
    pub fn element(&mut self, sequence: &View, index: &Operand) -> View {
        match sequence.place.split_last() {
            Some((base, Step::Range { start, .. })) => {
                let index = self.binary(Binary::Add, start, index);
                self.part_of_range(sequence, base.then(Step::Index(index)))
            }
            _ => sequence.then(Step::Index(index.clone())),
        }
    }

    pub fn checked_element(&mut self, sequence: &View, index: &Operand) -> View {
        if let Some(Step::Range { len, .. }) = sequence.place.path.last()
            && index.as_int().zip(len.as_int()).is_none_or(|(index, len)| index >= len)
        {
            self.effect(Op::CheckIndex, [index.clone().into(), len.clone().into()]);
        }
        self.element(sequence, index)
    }

    /// The sub-slice that the caller knows to be in bounds.
    pub fn subslice(&mut self, sequence: &View, start: &Operand, len: &Operand) -> View {
        match sequence.place.split_last() {
            Some((base, Step::Range { start: offset, .. })) => {
                let start = self.binary(Binary::Add, offset, start);
                self.part_of_range(sequence, base.then(Step::Range { start, len: len.clone() }))
            }
            _ => sequence.then(Step::Range { start: start.clone(), len: len.clone() }),
        }
    }

    fn part_of_range(&mut self, range: &View, place: Place) -> View {
        self.loans.note_part(&range.place, &place);
        View { place, mutable: range.mutable }
    }

    /// The names that `lower` binds go out of scope after it.
    pub fn with_own_names<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.depth();
        let lowered = lower(self);
        self.scope.truncate(depth);
        lowered
    }

    /// The statements that `build` emits, with its own scope for names.
    pub fn nested<T>(&mut self, build: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<(Block, T)> {
        let outer = std::mem::take(&mut self.block);
        let built = self.with_own_names(build);
        let block = std::mem::replace(&mut self.block, outer);
        Ok((block, built?))
    }

    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self) -> Lowered<()>) -> Lowered<()> {
        self.either(condition, then, |_| Ok(()))
    }

    pub fn unless(&mut self, condition: Operand, otherwise: impl FnOnce(&mut Self) -> Lowered<Val>) -> Lowered<()> {
        self.either(condition, |_| Ok(()), |this| otherwise(this).map(drop))
    }

    pub fn either(
        &mut self,
        condition: Operand,
        then: impl FnOnce(&mut Self) -> Lowered<()>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<()>,
    ) -> Lowered<()> {
        match condition {
            Operand::TRUE => then(self),
            Operand::FALSE => otherwise(self),
            condition => {
                let (then, otherwise) = (self.nested(then)?.0, self.nested(otherwise)?.0);
                self.block.push(Stmt::If(If { condition, then, otherwise }));
                Ok(())
            }
        }
    }

    /// Reserves a place for statements here.
    pub fn hole(&mut self) -> usize {
        self.holes.push(Block::new());
        self.block.push(Stmt::Hole(self.holes.len() - 1));
        self.holes.len() - 1
    }

    pub fn fill<T>(&mut self, hole: usize, build: impl FnOnce(&mut Self) -> Lowered<T>) -> Lowered<T> {
        let (block, built) = self.nested(build)?;
        self.holes[hole].extend(block);
        Ok(built)
    }

    /// The block with each hole replaced by its statements.
    pub fn filled(&mut self, block: Block) -> Block {
        let mut filled = Block::new();
        for mut stmt in block {
            if let Stmt::Hole(hole) = stmt {
                let content = std::mem::take(&mut self.holes[hole]);
                filled.extend(self.filled(content));
            } else {
                stmt.blocks_mut().into_iter().for_each(|inner| *inner = self.filled(std::mem::take(inner)));
                filled.push(stmt);
            }
        }
        filled
    }

    /// A function without holes or jumps, which takes over the variables.
    pub fn assemble(&mut self, params: Vec<Param>, body: Block, result: Operand) -> Function {
        let (body, vars) = (self.filled(body), std::mem::take(&mut self.vars));
        let mut function = Function { vars, params, body, result, items: Default::default() };
        super::jumps::eliminate(&mut function);
        number(&mut function.body);
        function
    }

    pub fn checkpoint(&self) -> Checkpoint {
        let (statements, vars, holes) = (self.block.len(), self.vars.len(), self.holes.len());
        Checkpoint { statements, vars, holes, scope: self.scope.depth(), checks: self.checks.len() }
    }

    pub fn rollback(&mut self, checkpoint: &Checkpoint) {
        self.block.truncate(checkpoint.statements);
        self.scope.truncate(checkpoint.scope);
        self.checks.truncate(checkpoint.checks);
        self.joins.iter_mut().for_each(|join| join.incoming.retain(|(hole, _)| *hole < checkpoint.holes));
    }

    /// The value of an index or a length. Using it so shows that it is an integer.
    pub fn integer(&mut self, val: Val) -> Lowered<Operand> {
        let operand = self.scalar(val)?;
        if let Some(var) = operand.var().filter(|var| self.vars[*var].ty == Ty::Unknown) {
            self.vars[var].ty = Ty::Int;
        }
        Ok(operand)
    }
}
