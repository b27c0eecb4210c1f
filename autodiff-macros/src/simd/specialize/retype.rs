//! Rewrites code over open types as code over floats of one type and `usize`s.
//!
//! The result must compile even where its guards fail, so it reaches open types only through
//! [`Step::Downcast`], and keeps none of the user's own code that was written for a value which it has retyped.

use proc_macro2::Span;
use quote::quote;

use super::guards::{Guard, spelled};
use super::loads::{self, is_open};
use super::numbers;
use crate::ir::*;

/// The runtime's stand-ins and tuples go no further.
const MAX_ARGUMENTS: usize = 8;

#[derive(Default)]
pub struct Retyped {
    /// Copies in, and out again, the outside scalars that `body` works on.
    pub before: Block,
    pub body: Block,
    pub after: Block,
    pub guards: Vec<Guard>,
}

/// `code` must have variables of its own, since their types are changed.
pub fn retype(mut code: Block, vars: &mut Vars, kind: &FloatKind) -> Option<Retyped> {
    let locals = loads::separate(&mut code, vars);
    let indices = numbers::indices(&code, vars, &locals)?;
    let retyped: VarSet = locals.iter().filter(|var| is_open(&vars[*var].ty)).collect();
    for var in locals.iter() {
        let info = &mut vars[var];
        if retyped.contains(&var) {
            (info.ty, info.annotation) = (if indices.contains(&var) { Ty::Int } else { Ty::Float(kind.clone()) }, None);
        } else if info.ty.peeled().is_scalar() && info.ty.peeled().float_kind().is_none_or(|own| own == kind) {
            info.annotation.take_if(|_| info.ty.holds_reference());
            info.ty = info.ty.peeled().clone();
        } else {
            return None;
        }
    }
    let mut written = Vec::new();
    each_inst(&code, &mut |inst| {
        written.extend(inst.written().map(|place| (place.clone(), matches!(inst.op, Op::Store))))
    });
    let ((copies, casts, made), out) = (Default::default(), Builder::new(vars, Span::call_site()));
    let mut retyper = Retyper { out, kind, locals, retyped, written, copies, casts, made };
    Some(Retyped { body: retyper.block(code)?, ..retyper.made })
}

fn index_cast() -> Code {
    Code::meaning(Meaning::AsIndex, quote!(__rt::as_index(__arg0)))
}

struct Retyper<'a> {
    out: Builder<'a>,
    kind: &'a FloatKind,
    locals: VarSet,
    retyped: VarSet,
    /// Each written place, and whether it is overwritten.
    written: Vec<(Place, bool)>,
    /// The outside scalars that the code has its own copies of.
    copies: Vec<(Place, Var)>,
    /// The `usize` for each other integer, within the current block.
    casts: VarMap<Var>,
    made: Retyped,
}

impl Retyper<'_> {
    fn block(&mut self, block: Block) -> Option<Block> {
        let (outer, casts) = (std::mem::take(&mut self.out.code), self.casts.clone());
        for mut stmt in block {
            if let Stmt::Inst(inst) = stmt {
                self.out.span = inst.span;
                self.inst(inst)?;
                continue;
            }
            if stmt.own_uses().iter().any(|var| self.retyped.contains(var)) {
                return None;
            }
            for inner in stmt.blocks_mut() {
                *inner = self.block(std::mem::take(inner))?;
            }
            self.out.code.push(stmt);
        }
        self.casts = casts;
        Some(std::mem::replace(&mut self.out.code, outer))
    }

    fn float(&self) -> Ty {
        Ty::Float(self.kind.clone())
    }

    fn inst(&mut self, mut inst: Inst) -> Option<()> {
        let is_retyped = |var: Var| self.retyped.contains(&var);
        let takes_retyped = inst.inputs().any(is_retyped);
        let gives_retyped = inst.result().is_some_and(is_retyped);
        let ty = inst.result().map(|result| self.out.vars[result].ty.clone());
        let is_literal = |arg: &Arg| matches!(arg, Arg::Value(Operand::Lit(Lit::Int(_, suffix))) if suffix.is_empty());
        match (inst.op.clone(), ty) {
            // Its type came from a use that this version may not have.
            (Op::Use | Op::Binary(_), Some(Ty::Int)) if inst.args.iter().all(is_literal) => return None,
            (Op::Use, Some(ty)) => inst.args[0] = self.source(&inst.args[0], &ty, gives_retyped)?,
            (Op::Store | Op::Update(_) | Op::Push, _) => self.write(&mut inst)?,
            (Op::Math(prim) | Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)), Some(ty)) => {
                inst.op = if ty.is_float() { Op::Math(prim) } else { Op::Binary(Binary::of(prim)?) };
                let count = if prim == Prim::Powi { 1 } else { inst.args.len() };
                let (numbers, exponent) = inst.args.split_at_mut(count);
                exponent.iter().flat_map(Arg::vars).all(|var| !self.retyped.contains(&var)).then_some(())?;
                self.operands(numbers)?;
                // A partial may name the result of `Math`, so a variable that changes gets a copy of it.
                if ty.is_float() && self.out.vars[inst.results[0]].role.is_writable() {
                    let value = self.out.op(inst.op, inst.args, ty);
                    (inst.op, inst.args) = (Op::Use, vec![value.into()]);
                }
            }
            (Op::Binary(Binary::Shl | Binary::Shr), _) if takes_retyped || gives_retyped => return None,
            (Op::Binary(_), _) if takes_retyped => self.operands(&mut inst.args)?,
            (Op::Call(Callee::Free { path, generics: None, imports }), _)
                if imports.0.is_empty() && !matches!(path.means(), Meaning::Keyed(_)) =>
            {
                return self.call(&path, inst);
            }
            (Op::Convert(code) | Op::Pure(code), Some(ty)) if *code.means() == Meaning::Cast => {
                return self.cast(inst, &ty);
            }
            (Op::Runtime(helper @ (Helper::EmptySum | Helper::EmptyProduct)), Some(Ty::Float(_))) => {
                let empty = Operand::float(if helper == Helper::EmptySum { -0.0 } else { 1.0 });
                (inst.op, inst.args) = (Op::Use, vec![self.operand(&empty)?.into()]);
            }
            // The other version makes this check at compile time.
            (Op::Runtime(Helper::Sealed), _) => return Some(()),
            (Op::Binary(_) | Op::Not | Op::Len | Op::Pure(_) | Op::CheckIndex | Op::Runtime(_), _)
                if !takes_retyped && !gives_retyped => {}
            _ => return None,
        }
        self.out.code.push(inst.into());
        Some(())
    }

    fn source(&mut self, source: &Arg, ty: &Ty, is_retyped: bool) -> Option<Arg> {
        let Some(place) = source.source() else {
            return if ty.is_float() { self.operand(source.operand()?).map(Arg::from) } else { Some(source.clone()) };
        };
        // An integer or a `bool` whose type is known keeps it.
        if !ty.is_float() && !is_retyped {
            return source.vars().all(|var| !self.retyped.contains(&var)).then(|| source.clone());
        }
        let place = self.place(place, ty)?;
        Some(match place.as_var().filter(|var| matches!(self.out.vars[*var].role, Role::Value)) {
            Some(var) if self.out.vars[var].ty == *ty => self.operand(&var.into())?.into(),
            _ => Arg::Read(place),
        })
    }

    fn write(&mut self, inst: &mut Inst) -> Option<()> {
        let (target, value) = (inst.args[0].source()?, inst.args[1].operand()?);
        if !self.out.vars.operand_ty(value).is_float() {
            return inst.inputs().all(|var| !self.retyped.contains(&var)).then_some(());
        }
        inst.args[1] = self.operand(value)?.into();
        if matches!(inst.op, Op::Push) {
            return (self.out.vars.place_ty(&target) == Ty::Seq(SeqKind::Vec, self.float().into())).then_some(());
        }
        inst.args[0] = Arg::Mut(self.place(target, &self.float())?);
        Some(())
    }

    fn operands(&mut self, args: &mut [Arg]) -> Option<()> {
        args.iter_mut().try_for_each(|arg| self.operand(arg.operand()?).map(|operand| *arg = operand.into()))
    }

    /// The operand as a float of the one type or a `usize`.
    fn operand(&mut self, operand: &Operand) -> Option<Operand> {
        Some(match (operand, self.out.vars.operand_ty(operand)) {
            (Operand::Lit(Lit::Int(_, suffix)), _) if !suffix.is_empty() && suffix != "usize" => return None,
            (_, Ty::Float(own)) if own != FloatKind::Inferred && own != *self.kind => return None,
            (Operand::Lit(Lit::Float(..)), _) if matches!(self.kind, FloatKind::Generic(_)) => {
                self.out.op(Op::Runtime(Helper::Real), [operand.clone().into()], self.float()).into()
            }
            (Operand::Var(var), Ty::Int) if !self.retyped.contains(var) => {
                let cast = self.casts.get(var).copied();
                let cast = cast.unwrap_or_else(|| self.out.op(Op::Pure(index_cast()), [(*var).into()], Ty::Int));
                self.casts.insert(*var, cast);
                cast.into()
            }
            _ => operand.clone(),
        })
    }

    /// The place as one that holds a `ty`.
    fn place(&mut self, place: Place, ty: &Ty) -> Option<Place> {
        if self.locals.contains(&place.root) {
            return place.path.is_empty().then_some(place);
        }
        // Only a sequence is sure to take an index that has become a `usize`.
        let (last, mut known) = (place.path.len().saturating_sub(1), Place::from(place.root));
        let is_open = is_open(&self.out.vars.place_ty(&place));
        for (depth, step) in place.path.iter().enumerate() {
            let is_sequence =
                matches!(self.out.vars.place_ty(&known).peeled(), Ty::Seq(..)) || (depth == last && is_open);
            let is_retyped =
                step.operands().into_iter().filter_map(Operand::var).any(|var| self.retyped.contains(&var));
            known = (is_sequence || !is_retyped).then(|| known.then(step.clone()))?;
        }
        if !is_open {
            // A known integer may be of any type, and cannot stand for a `usize`.
            return (ty.is_float() && self.out.vars.place_ty(&place) == *ty).then_some(place);
        }
        if let Some((sequence, Step::Index(index))) = place.split_last() {
            let (index, slice) = (self.operand(index)?, Ty::Seq(SeqKind::Slice, ty.clone().into()));
            return Some(self.downcast(sequence, slice).then(Step::Index(index)));
        }
        Some(self.scalar(place, ty))
    }

    fn downcast(&mut self, place: Place, ty: Ty) -> Place {
        self.require(Guard::holds(place.clone(), ty.clone()));
        place.then(Step::Downcast(ty))
    }

    fn require(&mut self, guard: Guard) {
        if !self.made.guards.contains(&guard) {
            self.made.guards.push(guard);
        }
    }

    /// A constant is read once, and a variable that is assigned is worked on in a copy, where idioms can be found.
    fn scalar(&mut self, place: Place, ty: &Ty) -> Place {
        let downcast = self.downcast(place.clone(), ty.clone());
        let writes = || self.written.iter().filter(|(written, _)| !written.is_visibly_disjoint(&place));
        let is_assigned = place.path.is_empty() && writes().any(|(_, overwrites)| *overwrites);
        if !place.has_only_fields() || (writes().next().is_some() && !is_assigned) {
            return downcast;
        }
        if let Some((_, copy)) = self.copies.iter().find(|(known, _)| *known == downcast) {
            return (*copy).into();
        }
        let role = if is_assigned { Role::Mutable } else { Role::Value };
        let copy = self.out.vars.add(Name::Prefixed("number_", place.root), ty.clone(), role, self.out.span);
        self.made.before.push(Inst::new([copy], Op::Use, [Arg::Read(downcast.clone())], self.out.span).into());
        if is_assigned {
            self.made.after.extend(self.out.block(|out| {
                let last = out.read(copy.into());
                out.store(downcast.clone(), last.into());
            }));
        }
        self.retyped.insert(copy);
        self.copies.push((downcast, copy));
        copy.into()
    }

    fn cast(&mut self, mut inst: Inst, ty: &Ty) -> Option<()> {
        let (source, is_generic) = (self.out.vars.arg_ty(&inst.args[0]), matches!(self.kind, FloatKind::Generic(_)));
        inst.op = match (&source, ty, &inst.op) {
            (Ty::Int, Ty::Float(_), _) if is_generic => {
                let cast = Op::Pure(Code::meaning(Meaning::Cast, quote!(__arg0 as f64)));
                inst.args = vec![self.out.op(cast, inst.args, Ty::FLOAT).into()];
                Op::Runtime(Helper::Real)
            }
            (Ty::Int, Ty::Float(_), _) => {
                let float = spelled(ty);
                Op::Pure(Code::meaning(Meaning::Cast, quote!(__arg0 as #float)))
            }
            _ if inst.result().is_some_and(|result| self.retyped.contains(&result)) => return None,
            (Ty::Int | Ty::Float(_), Ty::Int, Op::Pure(code)) if !(is_generic && source.is_float()) => {
                Op::Pure(code.clone())
            }
            _ => return None,
        };
        self.out.code.push(inst.into());
        Some(())
    }

    /// The helper gives its value and its slopes together, and the value takes on the slopes of a linear model.
    fn call(&mut self, path: &Code, mut inst: Inst) -> Option<()> {
        let (float, arity) = (self.float(), inst.args.len());
        let is_floats = inst.args.iter().all(|arg| self.out.vars.arg_ty(arg).is_float())
            && self.out.vars[inst.result()?].ty == float;
        (is_floats && arity <= MAX_ARGUMENTS).then_some(())?;
        self.operands(&mut inst.args)?;
        self.require(Guard::HasLanes(path.clone(), self.kind.clone(), arity));

        let results =
            self.out.op(Op::Elementwise(path.clone()), inst.args.clone(), Ty::Tuple(vec![float.clone(); arity + 1]));
        let (value, mut model) = (self.out.read(Place::from(results).field(0)), None);
        for (index, arg) in inst.args.iter().enumerate().filter(|(_, arg)| arg.root().is_some()) {
            let slope = self.out.read(Place::from(results).field(index + 1));
            let term = self.out.op(Op::Math(Prim::Mul), [arg.clone(), slope.into()], float.clone());
            let added = |sum: Var| self.out.op(Op::Math(Prim::Add), [sum.into(), term.into()], float.clone());
            model = Some(model.map_or(term, added));
        }
        let sloped = self.out.op(Op::Math(Prim::SlopedAs), [value.into(), model?.into()], float);
        self.out.define(inst.results[0], Op::Use, [sloped.into()]);
        Some(())
    }
}
