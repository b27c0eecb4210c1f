//! Functions that return `&mut`, from both sides.
//!
//! The callee gives a *lens* in the place of each reference. The caller makes of it a view of the argument, with a
//! [`Step::Through`], so no reference is left in the IR. A caller cannot see that a function lends. It goes by the hints
//! of [`lending_calls`], by a type that it is told, or by a write through the result, and rustc confirms the lens.

use quote::{quote, quote_spanned};
use syn::{Expr, Ident, Type};

use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::lower::build::knowledge::{Knowledge, Site};
use crate::lower::library::{self, Owner};
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{as_path, key_token};
use crate::syntax::lending::{is_declared_not_to_lend, lending_calls, with_lenses};

const UNSEEN_REFERENCE: &str = "this writes through a `&mut` that plain code made, so its target is unknown; \
                                borrow the variable, index it directly, or use a `#[differentiable]` function";
const NOT_LENT: &str = "the `&mut` that this returns must be a part of its first `&mut` parameter, by fields, indices \
                        or `#[differentiable]` functions; return an index instead";

#[derive(Default)]
pub struct Lending {
    /// The parameter that this function's own result points into.
    pub lender: Option<Var>,
    /// For the result of each call that has a `&mut` argument, the first such one and its position.
    arguments: VarMap<(View, usize)>,
    /// The calls that a variable's value may have come from.
    origins: VarMap<Vec<Origin>>,
}

#[derive(Clone)]
struct Origin {
    call: Site,
    name: Ident,
    /// How many `Option`s or `Result`s were opened on the way from the call's result.
    depth: usize,
}

fn is_standard(name: &str) -> bool {
    library::named(&[Owner::Slice, Owner::Vec, Owner::Option, Owner::Iterator], name).is_some()
}

impl Knowledge {
    pub fn note_lending_calls(&mut self, body: &syn::Block) {
        self.lenders.extend(lending_calls(body, is_standard).into_iter().map(|(span, ty)| (span.into(), ty)));
    }
}

impl Lending {
    /// Follows a value into its copies and parts.
    pub fn follow(&mut self, inst: &Inst) {
        let (source, copy) = match (&inst.op, &inst.args[..]) {
            _ if self.origins.is_empty() => return,
            (Op::Use | Op::Same(_) | Op::Construct(Constructor::Binding), [.., source]) => (source, inst.result()),
            (Op::Store, [Arg::Mut(target), source]) => (source, target.as_var()),
            _ => return,
        };
        if let Some((source, copy)) = source.source().zip(copy)
            && let origins @ [_, ..] = &self.origins_of(&source)[..]
        {
            self.origins.or_default(copy).extend_from_slice(origins);
        }
    }

    fn origins_of(&self, place: &Place) -> Vec<Origin> {
        let opened = place.path.iter().take_while(|step| matches!(step, Step::Payload | Step::Element(_))).count();
        let origins = self.origins.get(&place.root).into_iter().flatten();
        origins.map(|origin| Origin { depth: origin.depth + opened, ..origin.clone() }).collect()
    }
}

impl Lowerer<'_> {
    fn lent_by(&self, call: Site) -> Option<&Ty> {
        let Knowledge { lenders, plain_lenders, restored_lenders, .. } = &*self.knowledge;
        lenders.get(&call).filter(|_| !self.in_library && (!plain_lenders.has(call) || restored_lenders.has(call)))
    }

    /// Whether it is a call of the user's that seems to give a `&mut`, through which an active value may be written.
    pub fn may_lend(&self, expr: &Expr) -> bool {
        let is_users = || match expr {
            Expr::MethodCall(call) => {
                !is_standard(&call.method.to_string()) || self.guess_ty(&call.receiver) == Ty::Struct
            }
            other => matches!(other, Expr::Call(_)),
        };
        !self.knowledge.lenders.is_empty()
            && key_token(expr).is_some_and(|span| self.lent_by(span.into()).is_some())
            && is_users()
    }

    /// Emits a call of the user's function.
    pub fn call_that_may_lend(&mut self, callee: Callee, args: Vec<Arg>, ty: Ty) -> Operand {
        let Some(position) = args.iter().position(|arg| matches!(arg, Arg::Mut(_))) else {
            return self.op(Op::Call(callee), args, ty);
        };
        let whole = View::exclusive(args[position].source().expect("it is a place"));
        let ty = self.lent_by(self.span.into()).cloned().unwrap_or(ty);
        let result = self.op(Op::Call(callee), args, ty);
        self.lending.arguments.extend(result.var().map(|var| (var, (whole, position))));
        result
    }

    /// Lowers a call by `lower`, and gives a view for each lens in its result.
    pub fn with_views(
        &mut self,
        call: &Expr,
        expected: Option<&Type>,
        lower: impl FnOnce(&mut Self) -> Lowered<Val>,
    ) -> Lowered<Val> {
        match expected.map(with_lenses) {
            _ if self.in_library => return lower(self),
            Some(Some(ty)) => _ = self.knowledge.lenders.insert(self.span.into(), ty),
            Some(None) if self.lent_by(self.span.into()).is_some() && !is_shared_reference(expected) => {
                self.knowledge.plain_lenders.add(self.span);
            }
            _ => {}
        }
        let (first, val) = (self.vars.len(), lower(self)?);
        let result = val.var().filter(|var| var.index() >= first);
        let Some((result, (whole, position))) =
            result.and_then(|var| Some((var, self.lending.arguments.remove(&var)?)))
        else {
            return Ok(val);
        };
        if self.vars[result].ty.holds_lens() {
            return self.views(result.into(), &whole, position);
        }
        let name = match call {
            Expr::MethodCall(call) => Some(&call.method),
            Expr::Call(call) => as_path(&call.func).and_then(|path| path.segments.last()).map(|last| &last.ident),
            _ => None,
        };
        let origin = name.map(|name| Origin { call: self.span.into(), name: name.clone(), depth: 0 });
        self.lending.origins.insert(result, Vec::from_iter(origin));
        Ok(val)
    }

    fn views(&mut self, result: Place, whole: &View, position: usize) -> Lowered<Val> {
        match self.vars.place_ty(&result) {
            Ty::Lens => {
                let code = quote_spanned!(self.span=> __rt::lent_by::<#position, _>(__arg0));
                let lens = self.pure(code, [Arg::Read(result)], Ty::Lens);
                Ok(Val::Ref(whole.then(Step::Through { lens, call: Site::from(self.span).0 })))
            }
            Ty::Tuple(items) => {
                let items = (0..items.len()).map(|index| self.views(result.field(index), whole, position));
                items.collect::<Lowered<_>>().map(Val::Tuple)
            }
            Ty::Maybe(_) => {
                let (present, payload) = (self.is_present(&result), result.then(Step::Payload));
                let some = |this: &mut Self| this.views(payload, whole, position).map(Val::some);
                let payload = self.choose(present, some, |_| Ok(Val::NONE))?.parts()[0].clone();
                let status = self.pure(quote!(__arg0.map(|_| ())), [Arg::Read(result)], Ty::Maybe(Ty::UNIT.into()));
                Ok(self.outcome(status, payload))
            }
            _ => Ok(self.take(Val::Place(View::shared(result)))),
        }
    }

    /// Refuses a write to a place that does not seem writable. If it lies in a call's result, the next attempt takes
    /// that call to lend.
    pub fn unseen_reference<T>(&mut self, place: &Place) -> Lowered<T> {
        self.learn_lenders(place, Ty::Lens);
        self.refuse(UNSEEN_REFERENCE)
    }

    fn learn_lenders(&mut self, place: &Place, ty: Ty) {
        for origin in self.lending.origins_of(place).iter().filter(|origin| !is_declared_not_to_lend(&origin.name)) {
            let ty = (0..origin.depth).fold(ty.clone(), |ty, _| Ty::Maybe(ty.into()));
            self.knowledge.lenders.entry(origin.call).or_insert(ty);
            if self.knowledge.plain_lenders.has(origin.call) {
                self.knowledge.written_lenders.add(origin.call);
            }
        }
    }

    /// A call needs no lens, and so no attribute, unless a derivative flows through it or through what it lends.
    pub fn find_plain_lenders(&mut self, function: &Function) {
        self.restore_lenders(function);
        let lends = |inst: &Inst| inst.lends(&function.vars);
        if !any_inst(&function.body, &lends) {
            return;
        }
        let (activity, mut calls, mut needed) = (Activity::without_lenses(function), Vec::new(), Vec::new());
        each_inst(&function.body, &mut |inst| {
            if lends(inst) {
                if activity.flows_through(&function.vars, inst) { &mut needed } else { &mut calls }
                    .push(inst.span.into());
            }
            let active = inst.places().filter(|place| activity.is_active_at(place.root, inst.position));
            let through = |step: &Step| if let Step::Through { call, .. } = step { Some(Site(*call)) } else { None };
            needed.extend(active.flat_map(|place| &place.path).filter_map(through));
        });
        self.knowledge.plain_lenders.0.extend(calls.into_iter().filter(|call| !needed.contains(call)));
    }

    /// The plain code that writes through such a call's result may be given more than the call is.
    fn restore_lenders(&mut self, function: &Function) {
        if self.knowledge.written_lenders.0.is_empty() {
            return;
        }
        let activity = Activity::of(function);
        let is_refused = |inst: &Inst| {
            matches!(&inst.op, Op::Opaque(Opaque { refusal: Some(it), .. }) if it.message == UNSEEN_REFERENCE)
                && activity.flows_through(&function.vars, inst)
        };
        if any_inst(&function.body, &is_refused) {
            self.knowledge.restored_lenders.0.extend(&self.knowledge.written_lenders.0);
        }
    }

    /// What a function that returns a `ty` gives for `val`. `made` counts the lenses.
    pub fn lenses(&mut self, val: Val, ty: &Ty, made: &mut usize) -> Lowered<Val> {
        match (self.read(val), ty) {
            (val, ty) if !ty.holds_lens() => Ok(val),
            (Val::Ref(view), Ty::Lens) => {
                *made += 1;
                self.lens(&view.place, *made - 1)
            }
            (Val::Tuple(items), Ty::Tuple(types)) => {
                let items = items.into_iter().zip(types).map(|(item, ty)| self.lenses(item, ty, made));
                items.collect::<Lowered<_>>().map(Val::Tuple)
            }
            (ref val @ Val::Maybe { ref present, payload: Some(ref payload) }, Ty::Maybe(inner)) => {
                let some = |this: &mut Self| this.lenses((**payload).clone(), inner, made).map(Val::some);
                let option = self.choose(present.clone(), some, |_| Ok(Val::NONE))?;
                let Some(status) = self.status(val) else { return Ok(option) };
                let args = [status.into(), self.operand(option)?.into()];
                Ok(self.pure(quote!(__arg0.map(|()| __rt::saved(__arg1))), args, ty.clone()).into())
            }
            (other, _) => {
                other.root().into_iter().for_each(|var| self.learn_lenders(&var.into(), ty.clone()));
                self.refuse(NOT_LENT)
            }
        }
    }

    fn lens(&mut self, part: &Place, position: usize) -> Lowered<Val> {
        let mut places = self.alternatives(part);
        let Some(lender) = self.lending.lender.filter(|lender| places.iter().all(|place| place.root == *lender)) else {
            return self.refuse(NOT_LENT);
        };
        // The function panics if an index is out of bounds, whether or not its result is used.
        self.pure(quote!(_ = __arg0), [Arg::Ref(part.clone())], Ty::UNIT);
        let ty = self.vars[lender].ty.clone();
        let [whole, tangent] =
            ["whole", "d_whole"].map(|name| self.vars.named(name, ty.clone(), Role::Exclusive, self.span));
        self.vars[tangent].is_tangent = true;
        let (mut args, mut indices, mut tag) = (Vec::new(), Vec::new(), self.choice_tag(part));
        places.iter_mut().for_each(|place| place.root = whole);
        for index in
            tag.iter_mut().chain(places.iter_mut().flat_map(|place| &mut place.path).flat_map(Step::operands_mut))
        {
            let own = self.new_var(self.vars.operand_ty(index), Role::Value);
            args.push(std::mem::replace(index, own.into()).into());
            indices.push(own);
        }
        Ok(self.op(Op::Lens(Lens { position, indices, places, tangent }.into()), args, Ty::Lens).into())
    }
}

fn is_shared_reference(ty: Option<&Type>) -> bool {
    ty.is_some_and(|ty| matches!(crate::syntax::types::bare(ty), Type::Reference(_) | Type::Infer(_)))
}
