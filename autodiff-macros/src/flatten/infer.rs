//! Type inference: what the declarations say is passed along each instruction that ties two types together.
//!
//! Only such ties count as rustc would make too. A reference may be coerced, so none is followed.

use std::collections::HashMap;

use super::{Types, annotation, cast_target, is_by_value};
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::syntax::declared::{Declarations, Declared};
use crate::syntax::signature::{Passing, Signature};

pub struct Inferred {
    pub types: Types,
    /// What each call or operator is of.
    pub callees: HashMap<Position, Declared>,
    /// The values of named constants.
    pub constants: VarMap<Lit>,
}

/// Gives the function's variables their types too.
pub fn infer(
    function: &mut Function,
    signature: &Signature,
    declarations: &mut Declarations,
) -> Result<Inferred, Conflict> {
    let (types, callees, constants, mut stmts) = (Types::default(), HashMap::new(), VarMap::new(), Vec::new());
    each_stmt(&function.body, &mut |stmt| stmts.push(stmt));
    let mut this = Inference {
        vars: &function.vars,
        activity: Activity::of(function),
        declarations,
        found: Inferred { types, callees, constants },
        outlines: VarMap::new(),
        asked: HashMap::new(),
        has_changed: false,
    };
    this.start(function, signature, &stmts)?;
    this.has_changed = true;
    while std::mem::take(&mut this.has_changed) {
        stmts.iter().chain(stmts.iter().rev()).try_for_each(|stmt| this.stmt(stmt))?;
    }
    let found = this.found;
    retype(function, &found);
    Ok(found)
}

struct Inference<'a> {
    vars: &'a Vars,
    activity: Activity,
    declarations: &'a mut Declarations,
    found: Inferred,
    /// The place that each outline is of.
    outlines: VarMap<Place>,
    /// The types for which a callee was last sought in vain.
    asked: HashMap<Position, Vec<(Passing, Concrete)>>,
    has_changed: bool,
}

impl Inference<'_> {
    /// What is known of each variable by itself.
    fn start(&mut self, function: &Function, signature: &Signature, stmts: &[&Stmt]) -> Result<(), Conflict> {
        let mut used: VarSet = function.params.iter().map(|param| param.var).collect();
        stmts.iter().for_each(|stmt| used.extend(stmt.bound().chain(stmt.own_uses())));
        for var in used.iter() {
            let info = &self.vars[var];
            let is_special = info.is_view || info.borrows || info.is_tainted || info.is_coercible || info.is_list;
            let mut ty = if is_special { Concrete::Other } else { Concrete::of(&info.ty) };
            if let Role::Global(path) = &info.role {
                let (declared, value) = self.declarations.constant(path).unwrap_or((Concrete::Open, None));
                self.found.constants.extend(value.map(|value| (var, value)));
                ty.merge(&declared)?;
            } else if let Some(spelled) = &info.annotation {
                declare(&mut ty, self.declarations.spelled(spelled))?;
            }
            self.found.types.0.insert(var, ty);
        }
        for (Param { var, is_active }, param) in function.params.iter().zip(&signature.params) {
            let declared = self.declarations.ty(&param.referent);
            // An alias of an integer has a gradient, if one with nothing in it.
            let is_plain = param.optional.is_none() && (!is_active || declared.ty().may_have_derivative());
            declare(
                self.found.types.0.or_insert(*var, Concrete::Other),
                if is_plain { declared } else { Concrete::Other },
            )?;
        }
        if let Some(result) =
            function.result.var().filter(|_| signature.pair.is_none() && !signature.is_for_callers_only())
        {
            let declared = self.declarations.ty(&signature.output);
            self.refine(&result.into(), &declared)?;
        }
        stmts.iter().filter_map(|stmt| stmt.inst()).try_for_each(|inst| self.start_inst(inst))
    }

    fn start_inst(&mut self, inst: &Inst) -> Result<(), Conflict> {
        let ty = match (&inst.op, &inst.args[..]) {
            // No type can be written on what plain code binds.
            (Op::Opaque(Opaque { form: Form::Statement, .. }), _) | (Op::Use, [Arg::Ref(_) | Arg::Mut(_)]) => {
                self.found.types.0.extend(inst.results.iter().map(|var| (*var, Concrete::Other)));
                return Ok(());
            }
            (Op::Runtime(Helper::Outline), [Arg::Ref(whole)]) => {
                self.outlines.insert(inst.results[0], whole.clone());
                return Ok(());
            }
            (Op::Construct(Constructor::RepeatArray(len)), _) => {
                Concrete::Seq(SeqKind::Array, Concrete::Open.into(), self.declarations.length(len))
            }
            (Op::Construct(Constructor::Struct { path, imports, .. }), _) if imports.0.is_empty() => {
                Some(self.declarations.spelled(path))
                    .filter(|ty| matches!(ty, Concrete::Struct(_)))
                    .unwrap_or(Concrete::Open)
            }
            (Op::Opaque(Opaque { form: Form::Expression, code, .. }), _)
                if inst.result().is_some_and(|result| *self.found.types.of(result) == Concrete::Open) =>
            {
                self.declarations.made_by(code).filter(Concrete::is_settled).unwrap_or(Concrete::Open)
            }
            _ => cast_target(inst).unwrap_or(Concrete::Open),
        };
        inst.result().map_or(Ok(()), |result| self.refine(&result.into(), &ty))
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), Conflict> {
        match stmt {
            Stmt::Inst(inst) => self.inst(inst),
            Stmt::Loop(Loop { kind: LoopKind::Range { index, start, end, .. }, .. }) => {
                self.alike(&[(*index).into(), start.clone().into(), end.clone().into()])
            }
            Stmt::Loop(Loop { kind: LoopKind::Build { index, result, element, like }, .. }) => {
                self.refine(&(*index).into(), &Concrete::USIZE)?;
                let model = like.as_ref().and_then(|like| self.outlines.get(&like.var()?));
                if let Some(Concrete::Seq(SeqKind::Array, _, len)) =
                    model.map(|model| self.found.types.place(model, false))
                {
                    self.refine(&(*result).into(), &Concrete::Seq(SeqKind::Array, Concrete::Open.into(), len))?;
                }
                self.holds(*result, Step::index(0), &element.clone().into())
            }
            _ => Ok(()),
        }
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), Conflict> {
        inst.places().try_for_each(|place| self.indices(place))?;
        let (args, result) = (&inst.args[..], Vec::from_iter(inst.result().map(Arg::from)));
        let with_result = |args: &[Arg]| [args, &result].concat();
        let all = |this: &Self, test: fn(&Concrete) -> bool| args.iter().all(|arg| test(&this.found.types.arg(arg)));
        let is_float: fn(&Concrete) -> bool = |ty| matches!(ty, Concrete::Float(_));
        let is_int: fn(&Concrete) -> bool = |ty| matches!(ty, Concrete::Int(_));
        match (&inst.op, args) {
            (Op::Use, [source]) if is_by_value(source) => self.alike(&with_result(args)),
            (Op::Same(code), [_]) if *code.means() == Meaning::Copy && all(self, is_float) => {
                self.alike(&with_result(args))
            }
            (Op::Same(code), [whole]) if *code.means() == Meaning::Parts && self.found.types.is_tuple(whole) => {
                self.alike(&with_result(args))
            }
            (Op::Store | Op::Update(_), [Arg::Mut(target), value]) if is_by_value(value) => {
                self.alike(&[Arg::Read(target.clone()), value.clone()])
            }
            (Op::Push, [Arg::Mut(vec), value]) if is_by_value(value) => {
                self.alike(&[Arg::Read(vec.then(Step::index(0))), value.clone()])
            }
            (Op::Math(Prim::Select), [_, sides @ ..]) => self.alike(&with_result(sides)),
            (Op::Math(Prim::Powi) | Op::Overloaded(Overload::Prim(Prim::Powi)), [base, exponent])
                if is_float(&self.found.types.arg(base)) =>
            {
                self.refine_arg(exponent, &Concrete::Int(Some("i32")))?;
                self.alike(&with_result(&args[..1]))
            }
            (Op::Math(_) | Op::Overloaded(Overload::Prim(_) | Overload::Assign(_)), _) if all(self, is_float) => {
                self.alike(&with_result(args))
            }
            (Op::Overloaded(Overload::SinCos), [angle]) if all(self, is_float) => {
                self.refine_arg(&result[0], &Concrete::Tuple(vec![self.found.types.arg(angle); 2]))
            }
            (Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)), _)
                if prim.can_assign() && all(self, is_int) =>
            {
                self.alike(&with_result(args))
            }
            (Op::Binary(Binary::Shl | Binary::Shr), _) if all(self, is_int) => self.alike(&with_result(&args[..1])),
            (Op::Binary(binary), _) if all(self, is_int) || all(self, is_float) => {
                self.alike(&if binary.comparison().is_some() { args.to_vec() } else { with_result(args) })
            }
            (Op::Len | Op::Runtime(Helper::Count), _) => self.counts(&result),
            (Op::CheckIndex | Op::Runtime(Helper::CheckRange), _) => self.counts(args),
            (Op::Runtime(Helper::RangeAt), [bounds @ .., _]) => {
                self.alike(&with_result(bounds)).and_then(|()| self.counts(&args[2..]))
            }
            (Op::Runtime(Helper::RangeLen | Helper::InclusiveLen), _) => {
                self.alike(args).and_then(|()| self.counts(&result))
            }
            (Op::Pure(code), _) => match code.means() {
                Meaning::Length => self.counts(&result),
                Meaning::Min | Meaning::AtMostFirst => self.counts(&with_result(args)),
                Meaning::Negation => self.alike(&with_result(args)),
                _ => Ok(()),
            },
            (Op::Construct(constructor), _) => self.construct(constructor, inst.results[0], args),
            (Op::Call(_) | Op::Overloaded(_), _) => self.call(inst),
            _ => Ok(()),
        }
    }

    fn construct(&mut self, constructor: &Constructor, result: Var, args: &[Arg]) -> Result<(), Conflict> {
        let sequence = |kind, len| Concrete::Seq(kind, Concrete::Open.into(), len);
        match (constructor, args) {
            (Constructor::Binding, [whole, Arg::Ref(part)])
                if !matches!(self.found.types.arg(whole), Concrete::Open | Concrete::Other) =>
            {
                self.alike(&[result.into(), Arg::Read(part.clone())])
            }
            (Constructor::ToVec, [Arg::Ref(slice)]) => {
                self.holds(result, Step::index(0), &Arg::Read(slice.then(Step::index(0))))
            }
            (Constructor::RepeatArray(_), [element]) => self.holds(result, Step::index(0), element),
            (Constructor::RepeatVec, [element, len]) => {
                self.counts(std::slice::from_ref(len)).and_then(|()| self.holds(result, Step::index(0), element))
            }
            (Constructor::Tuple | Constructor::Array | Constructor::Vec | Constructor::Struct { .. }, _) => {
                if let Constructor::Array = constructor {
                    self.refine(&result.into(), &sequence(SeqKind::Array, Some(args.len())))?;
                }
                let parts = args.iter().enumerate().filter_map(|(index, arg)| Some((constructor.part(index)?, arg)));
                parts.into_iter().try_for_each(|(step, arg)| self.holds(result, step, arg))
            }
            _ => Ok(()),
        }
    }

    fn call(&mut self, inst: &Inst) -> Result<(), Conflict> {
        if !self.found.callees.contains_key(&inst.position) {
            let callee = self.callee(inst).filter(|callee| callee.params.len() == inst.args.len());
            self.found.callees.extend(callee.map(|callee| (inst.position, callee)));
        }
        let Some(Declared { params, result, .. }) = self.found.callees.get(&inst.position).cloned() else {
            return Ok(());
        };
        for ((passing, param), arg) in params.iter().zip(&inst.args) {
            match (self.found.types.arg(arg), param) {
                _ if is_by_value(arg) && *passing == Passing::Value => self.refine_arg(arg, param)?,
                _ if is_by_value(arg) => {}
                (Concrete::Seq(kind, ..), Concrete::Seq(wanted, element, len)) => {
                    self.refine_arg(arg, &Concrete::Seq(kind, element.clone(), len.filter(|_| kind == *wanted)))?;
                }
                (Concrete::Float(_), Concrete::Float(_)) | (Concrete::Tuple(_), Concrete::Tuple(_)) => {
                    self.refine_arg(arg, param)?
                }
                _ => {}
            }
        }
        let assigns = matches!(inst.op, Op::Overloaded(Overload::Assign(_)));
        self.refine(&inst.results[0].into(), if assigns { &params[0].1 } else { &result })
    }

    fn callee(&mut self, inst: &Inst) -> Option<Declared> {
        let passing = |arg: &Arg| if is_by_value(arg) { Passing::Value } else { Passing::Shared };
        let mut operands = Vec::from_iter(inst.args.iter().map(|arg| (passing(arg), self.found.types.arg(arg))));
        if self.asked.insert(inst.position, operands.clone()).is_some_and(|before| before == operands) {
            return None;
        }
        match &inst.op {
            Op::Call(callee) if !callee.imports().0.is_empty() => None,
            Op::Call(Callee::Free { path, generics: None, .. }) if !matches!(path.means(), Meaning::Keyed(_)) => {
                self.declarations.function(path)
            }
            Op::Call(Callee::Associated { owner, name, generics: None, .. }) => {
                self.declarations.associated(owner, name)
            }
            // Only where a derivative flows does the witness confirm that no trait's method comes first.
            Op::Call(Callee::Method { name, generics: None, .. }) if self.activity.flows_through(self.vars, inst) => {
                self.declarations.method(&operands[0].1, name)
            }
            Op::Overloaded(overload @ (Overload::Prim(prim) | Overload::Assign(prim))) if prim.symbol().is_some() => {
                operands[0].0 = if let Overload::Assign(_) = overload { Passing::Exclusive } else { operands[0].0 };
                self.declarations.operator(overload.rule_name(), &operands)
            }
            _ => None,
        }
    }

    /// An integer that indexes one of `std`'s sequences is a `usize`.
    fn indices(&mut self, place: &Place) -> Result<(), Conflict> {
        for (depth, step) in place.path.iter().enumerate() {
            for var in step.operands().into_iter().filter_map(Operand::var) {
                let whole = || Place { root: place.root, path: place.path[..depth].to_vec() };
                if *self.found.types.of(var) == Concrete::Int(None)
                    && matches!(self.found.types.place(&whole(), false), Concrete::Seq(..))
                {
                    self.refine(&var.into(), &Concrete::USIZE)?;
                }
            }
        }
        Ok(())
    }

    fn counts(&mut self, args: &[Arg]) -> Result<(), Conflict> {
        args.iter().filter(|arg| is_by_value(arg)).try_for_each(|arg| self.refine_arg(arg, &Concrete::USIZE))
    }

    fn holds(&mut self, whole: Var, step: Step, part: &Arg) -> Result<(), Conflict> {
        if is_by_value(part) { self.alike(&[Arg::Read(Place::from(whole).then(step)), part.clone()]) } else { Ok(()) }
    }

    /// They all have one type.
    fn alike(&mut self, args: &[Arg]) -> Result<(), Conflict> {
        let (types, mut common) = (Vec::from_iter(args.iter().map(|arg| self.found.types.arg(arg))), Concrete::Open);
        if types.iter().all(|ty| *ty == types[0]) {
            return Ok(());
        }
        types.iter().try_for_each(|ty| common.merge(ty).map(drop))?;
        args.iter().try_for_each(|arg| self.refine_arg(arg, &common))
    }

    fn refine_arg(&mut self, arg: &Arg, ty: &Concrete) -> Result<(), Conflict> {
        arg.source().map_or(Ok(()), |place| self.refine(&place, ty))
    }

    fn refine(&mut self, place: &Place, ty: &Concrete) -> Result<(), Conflict> {
        let is_int = |step: &Step| {
            step.operands().iter().all(|index| matches!(self.found.types.operand(index), Concrete::Int(_)))
        };
        // A constant is read where it stands, so no type can be written on it.
        if matches!(self.vars[place.root].role, Role::Global(_)) || !place.path.iter().all(is_int) {
            return Ok(());
        }
        let Some(mut part) = self.found.types.0.get_mut(&place.root) else { return Ok(()) };
        for (depth, step) in place.path.iter().enumerate() {
            part = match (part, step) {
                (whole @ Concrete::Seq(..), Step::Range { .. }) if depth + 1 < place.path.len() => whole,
                (Concrete::Seq(_, element, _), Step::Index(_) | Step::Element(_)) => element,
                (Concrete::Tuple(items), Step::Field(index)) => {
                    index.parse().ok().and_then(|index: usize| items.get_mut(index)).ok_or(Conflict)?
                }
                _ => return Ok(()),
            };
        }
        self.has_changed |= part.merge(ty)?;
        Ok(())
    }
}

/// A type that is written out and not modelled, such as a reference, stays so.
fn declare(ty: &mut Concrete, declared: Concrete) -> Result<(), Conflict> {
    let known = std::mem::replace(ty, declared);
    if known == Concrete::Other {
        *ty = known;
        return Ok(());
    }
    ty.merge(&known).map(drop)
}

/// Inlining takes away the calls that rustc infers types from, so those are written on the variables instead.
fn retype(Function { vars, body, .. }: &mut Function, Inferred { types, callees, .. }: &Inferred) {
    each_stmt(body, &mut |stmt| {
        let is_evident = stmt.inst().is_some_and(|inst| match inst.op {
            Op::Pure(_) | Op::Convert(_) => {
                cast_target(inst).is_some() || matches!(inst.op.meaning(), Meaning::Length | Meaning::Min)
            }
            Op::Use | Op::Math(_) | Op::Binary(_) | Op::Not | Op::Overloaded(_) | Op::Same(_) => {
                inst.args.iter().all(|arg| arg.root().is_none() || types.arg(arg).is_settled())
            }
            _ => matches!(inst.op, Op::Len | Op::Runtime(_)) || callees.contains_key(&inst.position),
        });
        for var in stmt.defined().iter().copied() {
            let (ty, info) = (types.of(var), &mut vars[var]);
            match ty {
                Concrete::Open | Concrete::Other | Concrete::Bool | Concrete::Int(None) => {}
                Concrete::Float(FloatKind::Inferred) => {}
                _ if ty.is_scalar() && is_evident => info.annotation = None,
                _ if *ty == Concrete::of(&info.ty) && info.annotation.is_none() && !ty.is_scalar() => {}
                _ if ty.is_settled() || info.annotation.is_none() => info.annotation = annotation(ty),
                _ => {}
            }
        }
    });
    for (var, ty) in types.0.iter() {
        vars[var].ty = ty.refining(&vars[var].ty);
    }
}
