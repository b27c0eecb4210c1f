//! Blocks, branches, loops and jumps.

use quote::quote;
use syn::{BinOp, Block, Expr, Ident, Lifetime, Pat, Type};

use super::steering::{Limit, has_snapshots};
use crate::ir::*;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::hygiene::is_same_name;
use crate::syntax::macros::{as_expr, may_declare};
use crate::syntax::patterns::{is_success, split_guard, tries};
use crate::syntax::types::has_lifetime;

/// Somewhere that `break`, `continue` or `return` can go.
pub struct Target {
    name: Option<Ident>,
    kind: TargetKind,
    /// The end of the block, or of one iteration.
    end: Label,
}

#[derive(Clone, Copy, PartialEq)]
enum TargetKind {
    Function,
    Block,
    Loop { exit: Label },
}

impl Lowerer<'_> {
    /// Lowers a block's statements into the current block of the IR.
    pub fn statements(&mut self, block: &Block, expected: Option<&Type>) -> Lowered<Val> {
        self.enter_block(block);
        let value = self.with_own_names(|this| this.each_statement(block, expected));
        self.leave_block();
        value
    }

    fn each_statement(&mut self, block: &Block, expected: Option<&Type>) -> Lowered<Val> {
        let (mut value, mut has_local) = (Val::UNIT, false);
        for (index, stmt) in block.stmts.iter().enumerate() {
            let is_last = index + 1 == block.stmts.len();
            value = match stmt {
                syn::Stmt::Local(local) => {
                    self.steered_local(local).inspect(|_| has_local |= self.may_need_drop(local))?
                }
                syn::Stmt::Item(item) => {
                    self.local_macro(item);
                    Val::UNIT
                }
                syn::Stmt::Expr(expr, None) if is_last => self.tail(expr, expected)?,
                syn::Stmt::Expr(expr, _) => self.statement(expr)?,
                syn::Stmt::Macro(call) if may_declare(call) => {
                    self.unknown_statement(&call.mac, &block.stmts[index + 1..])?
                }
                syn::Stmt::Macro(call) => {
                    let expr = as_expr(&call.mac);
                    if is_last && call.semi_token.is_none() { self.expr(&expr)? } else { self.statement(&expr)? }
                }
            };
            if matches!(value, Val::Never) {
                break;
            }
        }
        self.drops.has_local = has_local;
        Ok(value)
    }

    fn statement(&mut self, expr: &Expr) -> Lowered<Val> {
        self.temporary_scope(expr, |this| {
            let val = this.expr(expr)?;
            this.drop_moved(&val);
            Ok(if let Val::Never = val { val } else { Val::UNIT })
        })
    }

    pub fn block_expr(&mut self, block: &syn::ExprBlock, expected: Option<&Type>) -> Lowered<Val> {
        let body = |this: &mut Self| this.own_block(&block.block, expected);
        if block.label.is_none() { body(self) } else { self.targeted(block.label.as_ref(), TargetKind::Block, body) }
    }

    /// Lowers `body` as a block that a jump may leave.
    fn targeted(
        &mut self,
        name: Option<&syn::Label>,
        kind: TargetKind,
        body: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        self.labelled(|this, end| {
            this.targets.push(Target { name: name.map(|label| label.name.ident.clone()), kind, end });
            let val = body(this);
            this.targets.pop();
            val
        })
    }

    /// The body of a function or closure.
    pub fn returning(&mut self, may_return: bool, body: impl FnOnce(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        if may_return { self.targeted(None, TargetKind::Function, body) } else { body(self) }
    }

    pub fn return_with(&mut self, val: Val) -> Lowered<Val> {
        let target = self.targets.iter().rfind(|target| target.kind == TargetKind::Function);
        let exit = target.ok_or_else(|| self.unsupported("`return` has nothing to leave here"))?.end;
        // The reverse sweep runs such a loop again, where nothing else gives an `Err` its type.
        let is_own = self.in_snapshots && self.inlining_depth == 0 && !has_lifetime(self.output);
        let needs_type = is_own && matches!(self.types.read(self.output), Ty::Maybe(_));
        let val = if needs_type { self.ascribe(val, self.output)? } else { val };
        Ok(self.jump(exit, val))
    }

    fn target(&self, label: Option<&Lifetime>) -> Lowered<&Target> {
        let named = |is_meant: fn(&Ident, &Ident) -> bool| {
            self.targets.iter().rfind(|target| match label {
                Some(label) => target.name.as_ref().is_some_and(|name| is_meant(name, &label.ident)),
                None => matches!(target.kind, TargetKind::Loop { .. }),
            })
        };
        // A `macro_rules!` can put two labels with one name in scope.
        named(is_same_name)
            .or_else(|| named(Ident::eq))
            .ok_or_else(|| self.unsupported("this jump is not inside its loop"))
    }

    pub fn break_expr(&mut self, jump: &syn::ExprBreak) -> Lowered<Val> {
        let val = jump.expr.as_ref().map_or(Ok(Val::UNIT), |expr| self.expr(expr))?;
        let (&Target { kind: TargetKind::Loop { exit }, .. } | &Target { end: exit, .. }) =
            self.target(jump.label.as_ref())?;
        Ok(self.jump(exit, val))
    }

    pub fn continue_expr(&mut self, jump: &syn::ExprContinue) -> Lowered<Val> {
        match *self.target(jump.label.as_ref())? {
            Target { kind: TargetKind::Loop { .. }, end, .. } => Ok(self.jump(end, Val::UNIT)),
            _ => self.refuse("`continue` needs a loop"),
        }
    }

    /// `val?`
    pub fn try_value(&mut self, val: Val) -> Lowered<Val> {
        if let (Some(status), Val::Maybe { present, payload: Some(payload) }) = (self.status(&val), val.clone()) {
            self.unless(present, |this| this.propagate(Some(status.into())))?;
            return Ok(self.take(*payload));
        }
        let source = if let Val::Maybe { .. } = val { None } else { Some(self.view(val.clone())?) };
        let (val, failure) = (source.clone().map_or(val, Val::Place), source.map(|view| view.place));
        if let Some(place) = failure.clone().filter(|_| !self.is_tracked(&val)) {
            let present = self.is_present(&place);
            self.unless(present, |this| this.propagate(failure))?;
            let ty = self.vars.place_ty(&place.then(Step::Payload));
            return Ok(self.plain_op(quote!(__arg0.into_iter().next().unwrap()), [Arg::Read(place)], ty).into());
        }
        let (present, payload) = self.as_maybe(val)?;
        self.unless(present, |this| this.propagate(failure))?;
        Ok(payload.map_or(Val::Never, |payload| self.take(payload)))
    }

    fn propagate(&mut self, failure: Option<Place>) -> Lowered<Val> {
        // The library's `?` converts nothing, and may be all that tells rustc the error's type.
        let converted = failure.map(|place| match self.in_library {
            true => self.pure(quote!(__rt::same_failure(__arg0)), [Arg::Read(place)], Ty::Unknown),
            false => {
                let code = Code::meaning(Meaning::Failure, quote!(__rt::propagate(__arg0)));
                let op = Op::Opaque(Opaque { code, refusal: None, form: Form::Expression });
                self.op(op, [Arg::Read(place)], Ty::Unknown)
            }
        });
        self.return_with(converted.map_or(Val::NONE, Val::from))
    }

    pub fn if_expr(&mut self, branch: &syn::ExprIf, expected: Option<&Type>) -> Lowered<Val> {
        self.conditional(
            &branch.cond,
            |this| this.own_block(&branch.then_branch, expected).map(|val| this.unsized_for(val, expected)),
            |this| {
                let val =
                    branch.else_branch.as_ref().map_or(Ok(Val::UNIT), |(_, other)| this.expecting(other, expected));
                val.map(|val| this.unsized_for(val, expected))
            },
        )
    }

    /// Where a slice is expected, each branch may borrow a sequence of another type.
    fn unsized_for(&mut self, val: Val, expected: Option<&Type>) -> Val {
        let wants_slice =
            |ty: &Type| matches!(self.types.read(ty), Ty::Ref(target) if matches!(*target, Ty::Seq(SeqKind::Slice, _)));
        match &val {
            Val::Ref(view)
                if !view.mutable && !self.in_library && self.is_tracked(&val) && expected.is_some_and(wants_slice) =>
            {
                let len = self.len(&view.place);
                Val::Ref(self.subslice(view, &Operand::int(0), &len))
            }
            _ => val,
        }
    }

    fn conditional(
        &mut self,
        condition: &Expr,
        then: impl Fn(&mut Self) -> Lowered<Val>,
        otherwise: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let clauses = conjuncts(condition);
        if !clauses.iter().any(|clause| matches!(clause, Expr::Let(_))) {
            let holds = self.condition(condition)?;
            return self.choose(holds, then, otherwise);
        }
        self.labelled(|this, done| {
            this.labelled(|this, failed| {
                let val = this.temporary_scope(condition, |this| {
                    clauses.iter().try_for_each(|clause| this.require(clause, failed))?;
                    then(this)
                })?;
                Ok(this.jump(done, val))
            })?;
            otherwise(this)
        })
    }

    /// Leaves `failed` unless the clause holds, and binds what it binds.
    fn require(&mut self, clause: &Expr, failed: Label) -> Lowered<()> {
        let leave = |this: &mut Self| Ok(this.jump(failed, Val::UNIT));
        let Expr::Let(binding) = clause else {
            let holds = self.condition(clause)?;
            return self.unless(holds, leave);
        };
        let scrutinee = self.scrutinee(&binding.expr, &[&binding.pat])?;
        let holds = self.test(&binding.pat, &scrutinee)?;
        self.unless(holds, leave)?;
        self.bind_tested(&binding.pat, scrutinee)
    }

    pub fn condition(&mut self, expr: &Expr) -> Lowered<Operand> {
        let val = self.temporary_scope(expr, |this| this.expr(expr))?;
        let holds = self.scalar(val)?;
        holds.var().into_iter().for_each(|var| self.vars[var].ty = Ty::Bool);
        Ok(holds)
    }

    pub fn match_expr(&mut self, cases: &syn::ExprMatch, expected: Option<&Type>) -> Lowered<Val> {
        let scrutinee = self.scrutinee(&cases.expr, &cases.arms.iter().map(|arm| &arm.pat).collect::<Vec<_>>())?;
        self.labelled(|this, done| {
            let arms =
                cases.arms.iter().flat_map(|arm| tries(&arm.pat).into_iter().map(|pattern| (pattern, &arm.body)));
            let arms: Vec<_> = arms.collect();
            for (index, (pattern, body)) in arms.iter().enumerate() {
                // rustc has checked that the arms are exhaustive.
                let is_last = index + 1 == arms.len();
                let constant = this.as_constant(pattern).filter(|_| !is_last);
                let pattern = constant.as_ref().unwrap_or(pattern);
                let holds = if is_last { Operand::TRUE } else { this.test(pattern, &scrutinee)? };
                let arm = |this: &mut Self| {
                    this.bind_tested(split_guard(pattern).0, scrutinee.clone())?;
                    let val = this.tail(body, expected).map(|val| this.unsized_for(val, expected))?;
                    this.jump(done, val);
                    Ok(())
                };
                this.with_own_names(|this| this.when(holds.clone(), arm))?;
                if holds == Operand::TRUE {
                    break;
                }
            }
            Ok(Val::Never)
        })
    }

    /// What patterns are matched against: a place stays a place.
    pub fn scrutinee(&mut self, expr: &Expr, patterns: &[&Pat]) -> Lowered<Val> {
        self.promote_split(patterns, expr);
        let val = match () {
            () if self.any_promoted(patterns) => self.structure(expr, None),
            () if patterns.iter().any(|pattern| is_success(pattern)) => self.fallible(expr),
            () => self.lazy(expr, None),
        }?;
        val.root().into_iter().for_each(|var| self.drops.leave_over(var));
        Ok(self.resolve_slot(val))
    }

    /// Emits a loop, lowering the body again if it made a reference from outside point somewhere new.
    pub fn repeat(&mut self, kind: LoopKind, body: &mut dyn FnMut(&mut Self) -> Lowered<()>) -> Lowered<()> {
        let (checkpoint, outer_slots, span) = (self.checkpoint(), 0..self.slots.len(), self.span);
        loop {
            let alternatives = self.slot_alternatives(outer_slots.clone());
            let (block, ()) = self.nested(&mut *body)?;
            if self.slot_alternatives(outer_slots.clone()) == alternatives {
                self.block.push(Stmt::Loop(Loop::new(kind, block, span)));
                return Ok(());
            }
            self.rollback(&checkpoint);
        }
    }

    fn iteration(&mut self, label: Option<&syn::Label>, exit: Label, body: &Block, limit: &Limit) -> Lowered<Val> {
        self.count_iteration(limit);
        self.targeted(label, TargetKind::Loop { exit }, |this| this.statements(body, None))
    }

    pub fn loop_expr(
        &mut self,
        label: Option<&syn::Label>,
        test: Option<&Expr>,
        body: &Block,
        limit: &Limit,
    ) -> Lowered<Val> {
        self.labelled(|this, exit| {
            let run = |this: &mut Self| this.iteration(label, exit, body, limit);
            this.repeat(LoopKind::Forever, &mut |this| match test {
                Some(test) => this.conditional(test, run, |this| Ok(this.jump(exit, Val::UNIT))).map(drop),
                None => run(this).map(drop),
            })?;
            Ok(Val::Never)
        })
    }

    pub fn for_expr(&mut self, each: &syn::ExprForLoop, limit: &Limit) -> Lowered<Val> {
        let must_index = has_snapshots(&each.attrs) && self.take_apart_borrows(&each.expr);
        let items = self.iterator(&each.expr, must_index || self.any_promoted(&[&each.pat]))?;
        self.span = if self.in_library { self.span } else { each.for_token.span };
        self.labelled(|this, exit| {
            this.drive(&items, &mut |this, item| {
                if matches!(each.pat.as_ref(), Pat::Wild(_)) && !this.in_library {
                    this.keep_item(&item);
                }
                this.bind_irrefutable(&each.pat, item)?;
                this.iteration(each.label.as_ref(), exit, &each.body, limit).map(drop)
            })?;
            Ok(Val::UNIT)
        })
    }
}

fn conjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        other => vec![other],
    }
}
