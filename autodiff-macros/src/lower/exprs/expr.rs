//! Deciding how to lower an expression, and the simple cases.

use std::rc::Rc;

use quote::{ToTokens, quote};
use syn::{Expr, ExprPath, Member, RangeLimits, Type, UnOp};

use super::opaque::PLAIN_CODE;
use crate::ir::*;
use crate::lean::Each;
use crate::lower::build::scope::Binding;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::coercions::{is_open_box, opens_box};
use crate::syntax::exprs::{bare, key_token, last_name, member_name, owner_name, standard_variant};
use crate::syntax::mentions::Mentions;
use crate::syntax::objects::holds_object;

impl Lowerer<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Lowered<Val> {
        self.expecting(expr, None)
    }

    /// `expected` is the expression's type where the user spelled it.
    pub fn expecting(&mut self, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        let val = self.lazy(expr, expected)?;
        Ok(self.likely_integer(&val).unwrap_or_else(|| self.read(val)))
    }

    /// Lowers the expression, leaving a place unread.
    pub fn lazy(&mut self, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        let loans = self.loans.count();
        let val = if self.in_library {
            self.structure(expr, expected)
        } else if self.is_transparent(expr) || self.needs_lowering(expr) || self.may_lend(expr) {
            self.structure_or_plain(expr, expected)
        } else {
            self.plain(expr)
        }?;
        self.loans.end_unless_in(&val, loans);
        self.coerced(val, expr, expected)
    }

    pub fn plain(&mut self, expr: &Expr) -> Lowered<Val> {
        self.located(expr, |this| this.opaque(expr, this.refusal(PLAIN_CODE), this.guess_ty(expr)))
    }

    pub fn structure_or_plain(&mut self, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        let checkpoint = self.checkpoint();
        match self.structure(expr, expected) {
            Err(reason) if !Mentions::of(expr).jumps => {
                self.rollback(&checkpoint);
                let refusal = Refusal { span: reason.span, message: reason.message.clone() };
                self.located(expr, |this| this.opaque(expr, Some(refusal), this.guess_ty(expr))).map_err(|_| reason)
            }
            lowered => lowered,
        }
    }

    /// Runs `lower`, which takes `expr` apart.
    pub fn at<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        if let (Expr::MethodCall(call), false) = (expr, self.in_library) {
            self.find_wrapped_receiver(call);
            self.confirm_method(call);
        }
        self.located(expr, lower)
    }

    /// Runs `lower` with errors and instructions attributed to `expr`.
    pub fn located<T>(&mut self, expr: &Expr, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.span;
        self.span = key_token(expr).filter(|_| !self.in_library).unwrap_or(outer);
        let lowered = lower(self);
        self.span = outer;
        lowered
    }

    /// Takes the expression apart.
    pub fn structure(&mut self, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        self.at(expr, |this| match expr {
            Expr::Paren(_) | Expr::Group(_) => this.lazy(bare(expr), expected),
            Expr::Lit(literal) => Ok(this.literal(&literal.lit).into()),
            Expr::Path(path) => Ok(this.path(path)),
            Expr::Field(field) => {
                let base = this.lazy(&field.base, None)?;
                this.field_owner(base, &member_name(&field.member)).and_then(|base| this.field(base, &field.member))
            }
            Expr::Index(index) => this.index(&index.expr, &index.index),
            Expr::Reference(borrow) => this.borrow(&borrow.expr, borrow.mutability.is_some()),
            Expr::Unary(unary) => match unary.op {
                UnOp::Deref(_) => this.lazy(&unary.expr, None).and_then(|val| this.explicit_deref(val)),
                UnOp::Neg(_) => this.expr(&unary.expr).and_then(|val| this.negate(val)),
                _ => this.expr(&unary.expr).and_then(|val| this.complement(val)),
            },
            Expr::Binary(binary) => this.binary_expr(binary),
            Expr::Cast(cast) if is_open_box(cast) => this.open_box(&cast.expr),
            Expr::Cast(cast) => this.cast(cast),
            Expr::Assign(assign) => this.assign_expr(assign),
            Expr::Tuple(tuple) if tuple.elems.is_empty() => Ok(Val::UNIT),
            Expr::Tuple(tuple) => this.exprs(&tuple.elems).map(Val::Tuple),
            Expr::Array(array) => this.sequence_literal(SeqKind::Array, array.elems.iter()),
            Expr::Repeat(repeat) => this.repeat_literal(repeat),
            Expr::Struct(literal) => this.struct_literal(literal),
            Expr::Range(_) => this.iterator(expr, true).map(Val::Iter),
            Expr::Closure(closure) => this.closure(closure),
            Expr::MethodCall(call) if opens_box(call) => this.box_content(&call.receiver),
            Expr::Call(call) => this.with_views(expr, expected, |this| this.call_expr(call, expected)),
            Expr::MethodCall(call) => this.with_views(expr, expected, |this| this.method_call(call, expected)),
            Expr::Macro(call) => this.macro_expr(expr, &call.mac),
            Expr::Block(block) => this.block_expr(block, expected),
            Expr::If(branch) => this.if_expr(branch, expected),
            Expr::Match(cases) => this.match_expr(cases, expected),
            Expr::Loop(inner) => this.steered_loop(&inner.attrs, |this, limit| {
                this.loop_expr(inner.label.as_ref(), None, &inner.body, limit)
            }),
            Expr::While(inner) => this.steered_loop(&inner.attrs, |this, limit| {
                this.loop_expr(inner.label.as_ref(), Some(&inner.cond), &inner.body, limit)
            }),
            Expr::ForLoop(each) => this.steered_loop(&each.attrs, |this, limit| this.for_expr(each, limit)),
            Expr::Break(jump) => this.break_expr(jump),
            Expr::Continue(jump) => this.continue_expr(jump),
            Expr::Try(attempt) => {
                let val = this.fallible(&attempt.expr)?;
                let val = this.read(val);
                this.try_value(val)
            }
            Expr::Return(leave) => {
                let expected = Some(this.output).filter(|ty| this.inlining_depth == 0 && holds_object(ty));
                let val = leave.expr.as_ref().map_or(Ok(Val::UNIT), |expr| this.expecting(expr, expected))?;
                this.return_with(val)
            }
            Expr::Unsafe(_) => {
                let message = "active values cannot be used in `unsafe` code; \
                               move it to a function with a custom rule, or wrap it in `detach(..)`";
                this.errors.at(this.span, message);
                this.refuse(message)
            }
            _ => this.refuse(PLAIN_CODE),
        })
        .inspect(|val| {
            val.var().filter(|_| !self.in_library).into_iter().for_each(|var| self.likely.note_made(var, expr))
        })
    }

    pub fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Lowered<Vec<Val>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn literal(&mut self, literal: &syn::Lit) -> Operand {
        let known = match literal {
            syn::Lit::Bool(flag) => Some(Lit::Bool(flag.value)),
            syn::Lit::Float(float) => Some(Lit::Float(float_digits(float.base10_digits()), float.suffix().to_owned())),
            syn::Lit::Int(int) if int.suffix().starts_with('f') => {
                Some(Lit::Float(float_digits(int.base10_digits()), int.suffix().to_owned()))
            }
            syn::Lit::Int(int) => int.base10_parse().ok().map(|value| Lit::Int(value, int.suffix().to_owned())),
            _ => None,
        };
        let ty = if matches!(literal, syn::Lit::Char(_) | syn::Lit::Byte(_)) { Ty::Int } else { Ty::Constant };
        known.map_or_else(|| self.pure(quote!(#literal), [], ty), Operand::Lit)
    }

    pub fn names_variable(&self, path: &ExprPath) -> bool {
        path.path.get_ident().is_some_and(|name| self.scope.has(name))
    }

    fn path(&mut self, path: &ExprPath) -> Val {
        if let Some(used) = path.path.get_ident()
            && let Some(Binding { name, val }) = self.scope.get(used).cloned()
        {
            self.confirm_variable(used, &name);
            // A promoted reference becomes a slot, whose offsets a snapshot can copy.
            if let (true, Val::Place(view), Ty::Ref(_)) = (self.in_snapshots, &val, self.ty(&val)) {
                self.promote(view.place.root);
            }
            self.take_apart_borrower(&val);
            return val;
        }
        let name = last_name(&path.path);
        let variant = standard_variant(&path.path);
        if variant == "None" && path.path.segments.iter().all(|segment| segment.arguments.is_none()) {
            return Val::NONE;
        }
        // Only an enum's name shows that something in lower case is a value.
        let is_unowned = !name.starts_with(char::is_uppercase) && path.path.segments.len() == 1;
        if is_unowned || self.names_function(path) || variant == "Some" || variant == "Ok" {
            return Val::Function(Rc::new(path.clone()));
        }
        let tokens = match self.imports.named_in(path) {
            imports if imports.0.is_empty() || self.types.constants.contains(&name) => path.to_token_stream(),
            imports => {
                let reference = imports.around(quote!(&#path));
                quote!((*#reference))
            }
        };
        let (key, ty) = (tokens.to_string(), self.constant_ty(&path.path));
        let declare = || self.vars.add(Name::Temporary, ty, Role::Global(tokens.into()), self.span);
        Val::Place(View::shared(*self.globals.entry(key).or_insert_with(declare)))
    }

    pub fn field(&mut self, base: Val, member: &Member) -> Lowered<Val> {
        match (self.autoderef(base), member) {
            (Val::Tuple(items), Member::Unnamed(index)) if (index.index as usize) < items.len() => {
                Ok(items[index.index as usize].clone())
            }
            (base, _) => Ok(Val::Place(self.view(base)?.then(Step::Field(member_name(member))))),
        }
    }

    fn index(&mut self, base: &Expr, index: &Expr) -> Lowered<Val> {
        let base = self.lazy(base, None).and_then(|base| self.indexed_value(base))?;
        if let Some(elements) = self.listed(&base).filter(|_| !matches!(bare(index), Expr::Range(_))) {
            return self.expr(index).and_then(|index| self.checked_listed_element(&elements, index));
        }
        let base = self.view(base)?;
        if let Expr::Range(range) = bare(index) {
            let is_sequence = matches!(self.vars.place_ty(&base.place), Ty::Seq(..));
            if !is_sequence && !self.tracked.contains(&base.place.root) && !self.in_library {
                // It may be a string, so rustc does the slicing.
                let range = self.opaque(index, None, Ty::Constant)?;
                let part = base.then(Step::Index(self.operand(range)?));
                if part.mutable {
                    return Ok(Val::Place(part));
                }
                return self.operand(Val::Ref(part)).and_then(|reference| self.deref(reference.into()));
            }
            let (start, end, len) = self.range_bounds(&base, range)?;
            self.effect(Op::Runtime(Helper::CheckRange), [start.clone(), end.clone(), len].each(Into::into));
            let count = self.binary(Binary::Sub, &end, &start);
            return Ok(Val::Place(self.subslice(&base, &start, &count)));
        }
        let position = self.expr(index)?;
        if let Some(element) = self.map_element(&base, &position) {
            return element;
        }
        if matches!(position, Val::Tuple(_)) && self.tracked.contains(&base.place.root) {
            let element = self.call_method(Val::Ref(View::shared(base.place)), "index", None, vec![position])?;
            return self.deref(element);
        }
        // A variable or a call may give a range or a map's key.
        // A constant may be a table with a float for an index, whose other uses then have derivatives.
        let is_table = matches!(self.vars.place_ty(&base.place), Ty::Unknown | Ty::Collection(..))
            && !self.tracked.contains(&base.place.root);
        let is_number = match bare(index) {
            Expr::Binary(_) | Expr::Cast(_) | Expr::Index(_) | Expr::Unary(_) => true,
            Expr::Path(_) if is_table && !self.in_library => false,
            Expr::Path(_) | Expr::Field(_) => self.is_tracked(&position),
            _ => false,
        };
        let position = if is_number { self.integer(position)? } else { self.operand(position)? };
        let is_sequence = matches!(self.vars.place_ty(&base.place).peeled(), Ty::Seq(..));
        if !is_sequence && self.tracked.contains(&base.place.root) && self.likely.is_located(&base.place) {
            return Ok(self.entry(&base, position));
        }
        Ok(Val::Place(match self.vars.operand_ty(&position) {
            Ty::Int => self.checked_element(&base, &position),
            _ => base.then(Step::Index(position)),
        }))
    }

    /// The start and end of `range` in `sequence`, and the sequence's length.
    pub fn range_bounds(&mut self, sequence: &View, range: &syn::ExprRange) -> Lowered<(Operand, Operand, Operand)> {
        let mut bound = |bound: &Option<Box<Expr>>| {
            bound.as_ref().map(|expr| self.expr(expr).and_then(|val| self.integer(val))).transpose()
        };
        let (start, end) = (bound(&range.start)?, bound(&range.end)?);
        let len = self.len(&sequence.place);
        let end = match (end, &range.limits) {
            (Some(last), RangeLimits::Closed(_)) => self.binary(Binary::Add, &last, &Operand::int(1)),
            (end, _) => end.unwrap_or_else(|| len.clone()),
        };
        Ok((start.unwrap_or(Operand::int(0)), end, len))
    }

    fn borrow(&mut self, target: &Expr, mutable: bool) -> Lowered<Val> {
        let is_underived = mutable && self.underived().is_result_of(target);
        match self.seeking_integers(is_underived, |this| this.lazy(target, None))? {
            Val::Place(view) if mutable && !view.mutable => {
                self.promote(view.place.root);
                self.unseen_reference(&view.place)
            }
            Val::Place(view) => Ok(Val::Ref(self.lend(View { place: view.place, mutable }))),
            val @ (Val::Operand(_) | Val::Tuple(_) | Val::Maybe { .. })
                if mutable && !self.holds_exclusive_view(&val) =>
            {
                let value = self.operand(val)?;
                let temporary = self.copy(value, Role::Mutable);
                self.underived.extend(is_underived.then_some(temporary));
                Ok(Val::Ref(View::exclusive(temporary)))
            }
            Val::Iter(iter) if mutable => Ok(Val::Pointer(Val::Iter(self.resumable(iter)).into())),
            Val::Closure(mut closure) => {
                Rc::make_mut(&mut closure).is_lent_mutably = mutable;
                Ok(Val::Pointer(Val::Closure(closure).into()))
            }
            val => Ok(self.reference_to(val)),
        }
    }

    pub fn sequence_literal<'e>(&mut self, kind: SeqKind, elements: impl Iterator<Item = &'e Expr>) -> Lowered<Val> {
        let elements = self.exprs(elements)?;
        if self.stays_listed(&elements) {
            return Ok(Val::Tuple(elements));
        }
        let ty = elements.iter().fold(Ty::Unknown, |ty, element| ty.unify(&self.ty(element)));
        let constructor = if kind == SeqKind::Vec { Constructor::Vec } else { Constructor::Array };
        Ok(self.construct(constructor, elements, Ty::Seq(kind, ty.into()))?.into())
    }

    fn repeat_literal(&mut self, repeat: &syn::ExprRepeat) -> Lowered<Val> {
        let element = self.expr(&repeat.expr)?;
        let ty = Ty::Seq(SeqKind::Array, self.ty(&element).into());
        let len = repeat.len.to_token_stream();
        let len =
            if self.types.constants.contains(&len.to_string()) { len } else { self.imports.named_in(&len).around(len) };
        Ok(self.construct(Constructor::RepeatArray(Code(len)), vec![element], ty)?.into())
    }

    fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Lowered<Val> {
        let members: Vec<_> = literal.fields.iter().map(|field| member_name(&field.member)).collect();
        let mut values = self.exprs(literal.fields.iter().map(|field| &field.expr))?;
        if let Some(rest) = &literal.rest {
            let rest = self.lazy(rest, None)?;
            if self.is_tracked(&rest) {
                let place = self.spill(rest)?;
                let copy = self.duplicate(place);
                let updated = self.copy(copy, Role::Mutable);
                for (member, value) in members.into_iter().zip(values) {
                    let value = self.operand(value)?;
                    self.store(Place::from(updated).field(member), value);
                }
                return Ok(self.load(updated.into()).into());
            }
            values.push(self.read(rest));
        }
        self.construct_struct(&literal.path, self.variant_of(&literal.path, false), members, values)
    }

    /// A value beyond the `members` is the one after `..`.
    pub fn construct_struct(
        &mut self,
        path: &dyn ToTokens,
        variant: Option<Variant>,
        members: Vec<String>,
        values: Vec<Val>,
    ) -> Lowered<Val> {
        let (has_rest, imports) = (values.len() > members.len(), self.imports.named_in(&path));
        let constructor = Constructor::Struct { path: Code::new(path), variant, members, has_rest, imports };
        Ok(self.construct(constructor, values, Ty::Struct)?.into())
    }

    /// The enum variant that `path` names. A lone name may be a struct or an imported variant; a derived struct
    /// answers to both, so `assume_variant` says which to assume.
    pub fn variant_of(&self, path: &syn::Path, assume_variant: bool) -> Option<Variant> {
        let name = last_name(path);
        let is_variant = name != "Self" && (assume_variant || owner_name(path).starts_with(char::is_uppercase));
        is_variant.then(|| Variant { path: Code(path.to_token_stream()), name, imports: self.imports.named_in(path) })
    }
}

/// `1` and `1.` as `1.0`, so that a method can follow.
fn float_digits(digits: &str) -> String {
    let digits = digits.trim_end_matches('.');
    if digits.contains(['.', 'e', 'E']) { digits.to_owned() } else { format!("{digits}.0") }
}
