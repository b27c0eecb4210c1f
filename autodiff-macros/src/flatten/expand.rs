//! Writes a function again now that its types are known: with plain arithmetic for what was overloaded, and with the
//! values of its constants.

use proc_macro2::Span;

use super::infer::Inferred;
use super::{Leaves, Types, arithmetic_size, cast_target, is_by_value};
use crate::ir::*;
use crate::syntax::declared::Declarations;
use crate::syntax::options::Options;

/// How many operations inlining and unrolling may add to a function. Second order makes many times the code of each.
const GROWTH: usize = 2000;
const GROWTH_WITH_HESSIAN: usize = 500;

/// Returns whether it has inlined or unrolled anything.
pub fn expand(
    function: &mut Function,
    inferred: &mut Inferred,
    declarations: &mut Declarations,
    options: &Options,
    leaves: Leaves<'_>,
) -> bool {
    let (budget, out) = (
        if options.hessian { GROWTH_WITH_HESSIAN } else { GROWTH },
        Builder::new(&mut function.vars, Span::call_site()),
    );
    let mut expander = Expander { out, inferred, declarations, options, leaves, budget, has_grown: false };
    function.body = expander.nested(std::mem::take(&mut function.body));
    expander.has_grown
}

pub struct Expander<'a> {
    pub out: Builder<'a>,
    pub inferred: &'a mut Inferred,
    pub declarations: &'a mut Declarations,
    pub options: &'a Options,
    pub leaves: Leaves<'a>,
    pub budget: usize,
    pub has_grown: bool,
}

impl Expander<'_> {
    pub fn types(&self) -> &Types {
        &self.inferred.types
    }

    pub fn nested(&mut self, block: Block) -> Block {
        let outer = std::mem::take(&mut self.out.code);
        self.block(block);
        std::mem::replace(&mut self.out.code, outer)
    }

    pub fn block(&mut self, block: Block) {
        for stmt in block {
            match stmt {
                Stmt::Inst(inst) => self.inst(inst),
                Stmt::If(branch) => self.branch(branch),
                Stmt::Loop(repeat) => self.repeat(repeat),
                other => self.out.code.push(other),
            }
        }
    }

    fn branch(&mut self, If { condition, then, otherwise }: If) {
        let (then, otherwise) = (self.nested(then), self.nested(otherwise));
        // Other code may be what rustc infers a type from, and what plain code makes is dropped at the end of its block.
        let is_arithmetic = |side: &Block| arithmetic_size(side, self.types()).is_some();
        match self.value(&condition) {
            Operand::Lit(Lit::Bool(holds)) if is_arithmetic(&then) && is_arithmetic(&otherwise) => {
                self.out.code.extend(if holds { then } else { otherwise });
            }
            _ => self.out.code.push(Stmt::If(If { condition, then, otherwise })),
        }
    }

    /// The literal that the operand is known to be, or else the operand.
    pub fn value(&self, operand: &Operand) -> Operand {
        operand
            .var()
            .and_then(|var| self.inferred.constants.get(&var))
            .map_or(operand.clone(), |it| Operand::Lit(it.clone()))
    }

    pub fn inst(&mut self, mut inst: Inst) {
        self.out.span = inst.span;
        if !matches!(inst.op, Op::Opaque(_)) {
            inst.args = std::mem::take(&mut inst.args).into_iter().map(|arg| self.arg(arg)).collect();
        }
        let result = inst.result().map_or(Concrete::Other, |result| self.types().of(result).clone());
        let all = |test: fn(&Concrete) -> bool| inst.args.iter().all(|arg| test(&self.types().arg(arg)));
        let (are_scalars, are_floats) = (all(Concrete::is_scalar), all(|ty| matches!(ty, Concrete::Float(_))));
        let are_ints = all(|ty| matches!(ty, Concrete::Int(_)));
        match (&inst.op, &inst.args[..], &result) {
            (Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)), _, Concrete::Float(_))
                if are_floats || *prim == Prim::Powi && are_scalars =>
            {
                let value = self.math(*prim, &inst.args, &result);
                (inst.op, inst.args) = (Op::Use, vec![value.into()]);
            }
            (Op::Overloaded(Overload::SinCos), [angle], _) if are_floats => {
                let ty = self.types().arg(angle);
                let both = [Prim::Sin, Prim::Cos].map(|prim| Arg::from(self.math(prim, &inst.args, &ty)));
                (inst.op, inst.args) = (Op::Construct(Constructor::Tuple), both.into());
            }
            (Op::Overloaded(Overload::Prim(prim) | Overload::Assign(prim)), ..) if are_ints && prim.can_assign() => {
                inst.op = Op::Binary(Binary::of(*prim).expect("it is an operator"));
                inst.args = self.scalars(&inst.args);
            }
            (Op::Binary(_), ..) if are_ints || are_floats => inst.args = self.scalars(&inst.args),
            (Op::Same(code), ..) if *code.means() == Meaning::Copy && are_floats => {
                (inst.op, inst.args) = (Op::Use, self.scalars(&inst.args));
            }
            (Op::Same(code), [whole], _) if *code.means() == Meaning::Parts && self.types().is_tuple(whole) => {
                inst.op = Op::Use;
            }
            (Op::Convert(code), ..) if *code.means() == Meaning::Cast && are_ints => inst.op = Op::Pure(code.clone()),
            (Op::Convert(_), [source], _) if cast_target(&inst) == Some(self.types().arg(source)) => inst.op = Op::Use,
            (Op::Construct(Constructor::Binding), [whole, Arg::Ref(part)], _)
                if result.scalars().is_some()
                    && !matches!(self.types().arg(whole), Concrete::Open | Concrete::Other) =>
            {
                (inst.op, inst.args) = (Op::Use, vec![copy(part.clone(), &result)]);
            }
            (Op::Runtime(helper @ (Helper::EmptySum | Helper::EmptyProduct)), _, Concrete::Float(_))
                if result.is_settled() =>
            {
                (inst.op, inst.args) =
                    (Op::Use, vec![Operand::float(if *helper == Helper::EmptySum { -0.0 } else { 1.0 }).into()]);
            }
            (op, [whole], _) if op.is_length() || matches!(op, Op::Runtime(Helper::Count)) => {
                if let Some(whole) =
                    whole.source().filter(|whole| matches!(self.types().place(whole, false), Concrete::Seq(..)))
                {
                    return self.length(inst, whole);
                }
            }
            (Op::Call(_) | Op::Overloaded(_), ..) if self.inline(&inst) => return,
            _ => {}
        }
        self.emit(inst);
    }

    /// Adds an instruction whose arguments have been through [`Self::arg`].
    fn emit(&mut self, mut inst: Inst) {
        self.spell_literals(&mut inst);
        let result = inst.result().filter(|var| self.out.vars.is_value(*var));
        match (folded(&inst, result.map_or(&Concrete::Other, |var| self.types().of(var))), result) {
            (Some(Lit::Unit), None) => return,
            (Some(value), Some(result)) => {
                (inst.op, inst.args) = (Op::Use, vec![Operand::Lit(value.clone()).into()]);
                self.inferred.constants.insert(result, value);
            }
            _ => {}
        }
        self.out.code.push(inst.into());
    }

    /// A new variable for what the operation gives.
    pub fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: &Concrete) -> Var {
        let result = self.inferred.types.add(self.out.vars, ty, self.out.span);
        self.inst(Inst::new([result], op, args, self.out.span));
        result
    }

    fn math(&mut self, prim: Prim, args: &[Arg], ty: &Concrete) -> Var {
        let operands = self.scalars(args);
        self.op(Op::Math(prim), operands, ty)
    }

    /// The numbers that the arguments are or refer to, as operands.
    fn scalars(&mut self, args: &[Arg]) -> Vec<Arg> {
        let scalar = |arg: &Arg| match arg.place() {
            Some(place) => {
                let read = self.op(Op::Use, [Arg::Read(place.clone())], &self.types().arg(arg));
                self.arg(read.into())
            }
            None => arg.clone(),
        };
        args.iter().map(scalar).collect()
    }

    fn length(&mut self, mut inst: Inst, whole: Place) {
        let len = match (whole.path.last(), self.types().place(&whole, false)) {
            (Some(Step::Range { len, .. }), _) => Some(len.clone()),
            (_, Concrete::Seq(_, _, len)) => len.filter(|_| self.is_in_bounds(&whole)).map(Operand::int),
            _ => None,
        };
        if let (Concrete::Seq(_, _, Some(len)), Some(result)) =
            (self.types().place(&whole, false), inst.result().filter(|var| self.out.vars.is_value(*var)))
        {
            self.inferred.constants.insert(result, Lit::Int(len as u128, "usize".to_owned()));
        }
        (inst.op, inst.args) = len.map_or((Op::Len, vec![Arg::Ref(whole)]), |len| (Op::Use, vec![len.into()]));
        self.emit(inst);
    }

    /// Whether reaching the place cannot panic.
    pub fn is_in_bounds(&self, place: &Place) -> bool {
        place.path.iter().enumerate().all(|(depth, step)| {
            let whole = || self.types().place(&Place { root: place.root, path: place.path[..depth].to_vec() }, false);
            match step {
                Step::Index(index) => {
                    matches!((whole(), index.as_int()), (Concrete::Seq(_, _, Some(len)), Some(at)) if at < len)
                }
                other => matches!(other, Step::Field(_) | Step::Range { .. }),
            }
        })
    }

    /// A float stays a variable, since literals count for more than their values at kinks and against NaN.
    fn arg(&mut self, mut arg: Arg) -> Arg {
        let whole = arg.source().and_then(|place| place.as_var()).filter(|_| is_by_value(&arg));
        if let Some(value @ (Lit::Int(..) | Lit::Bool(_))) = whole.and_then(|var| self.inferred.constants.get(&var)) {
            return Operand::Lit(value.clone()).into();
        }
        if let Some(place) = arg.place_mut() {
            let steps = std::mem::take(&mut place.path);
            steps.into_iter().for_each(|step| self.step(place, step));
        }
        arg
    }

    /// Extends the place. As after lowering, nothing that counts from the start of a range follows one.
    fn step(&mut self, place: &mut Place, mut step: Step) {
        for operand in step.operands_mut() {
            *operand = self.value(operand).as_int().map_or(operand.clone(), Operand::int);
        }
        let is_int = step.operands().iter().all(|index| matches!(self.types().operand(index), Concrete::Int(_)));
        let step = match (step, self.types().place(place, false)) {
            (Step::Variant(_, member), Concrete::Struct(_)) => Step::Field(member),
            (Step::Element(index), Concrete::Seq(SeqKind::Array, ..)) => Step::Index(index),
            (step, _) => step,
        };
        let is_offset =
            |outer: &mut Step| matches!((outer, &step), (Step::Range { .. }, Step::Index(_) | Step::Range { .. }));
        let Some(Step::Range { start: offset, len: room }) = place.path.pop_if(|outer| is_int && is_offset(outer))
        else {
            return place.path.push(step);
        };
        if let Step::Index(index) = &step {
            self.inst(Inst::new([], Op::CheckIndex, [index.clone().into(), room.into()], self.out.span));
        }
        let mut step = step;
        let first = step.operands_mut().swap_remove(0);
        *first = self.op(Op::Binary(Binary::Add), [offset.into(), first.clone().into()], &Concrete::USIZE).into();
        self.step(place, step);
    }

    /// Gives the literals their types, where no other operand does. An ordinary factor or term can be a literal too.
    fn spell_literals(&self, inst: &mut Inst) {
        let result = inst.result().map_or(Concrete::Other, |var| self.types().of(var).clone());
        let target = inst.written().next().map(|target| self.types().place(target, true));
        for (index, arg) in inst.args.iter_mut().enumerate() {
            let constant = arg
                .source()
                .and_then(|place| self.inferred.constants.get(&place.as_var()?))
                .filter(|_| is_by_value(arg));
            let constant = constant.map(|value| Operand::Lit(value.clone())).filter(|value| match inst.op {
                Op::Math(Prim::Add | Prim::Sub | Prim::Mul | Prim::Div) => {
                    value.as_float().is_some_and(|it| (it as f32).is_normal())
                }
                _ => matches!(inst.op, Op::Use),
            });
            constant.into_iter().for_each(|value| *arg = value.into());
            let Arg::Value(Operand::Lit(Lit::Int(_, suffix) | Lit::Float(_, suffix))) = arg else { continue };
            let ty = match (&inst.op, &result) {
                (Op::Store, _) => target.as_ref(),
                (Op::Binary(Binary::Shl | Binary::Shr) | Op::Construct(Constructor::RepeatVec), _) if index > 0 => None,
                (Op::Use | Op::Binary(_), _) => Some(&result),
                (Op::Construct(_), Concrete::Seq(_, element, _)) => Some(&**element),
                (Op::Construct(Constructor::Tuple), Concrete::Tuple(items)) => items.get(index),
                _ => None,
            };
            if let Some(name) = ty.and_then(Concrete::suffix).filter(|_| suffix.is_empty()) {
                name.clone_into(suffix);
            }
        }
    }
}

/// Reads a place and leaves it as it is.
pub fn copy(place: Place, ty: &Concrete) -> Arg {
    if ty.ty().is_copy() { Arg::Read(place) } else { Arg::Duplicate(place) }
}

/// What the instruction gives, if its operands are literals and it does not panic. A check that passes gives `()`.
fn folded(inst: &Inst, ty: &Concrete) -> Option<Lit> {
    let literal = |arg: &Arg| if let Arg::Value(Operand::Lit(literal)) = arg { Some(literal.clone()) } else { None };
    let literals: Vec<_> = inst.args.iter().map(literal).collect::<Option<_>>()?;
    // A `usize` has at least these bits on every target with floats.
    let number = |literal: &Lit| if let Lit::Int(value, _) = literal { u32::try_from(*value).ok() } else { None };
    let numbers: Option<Vec<_>> = literals.iter().map(number).collect();
    let count = match (&inst.op, &literals[..], numbers.as_deref()) {
        (Op::Use, [only], _) => return (ty.is_scalar() && ty.is_settled()).then(|| only.clone()),
        (Op::Math(prim), ..) => return folded_float(*prim, &literals, ty),
        (Op::Not, [Lit::Bool(flag)], _) => return Some(Lit::Bool(!flag)),
        (Op::Binary(Binary::And), [Lit::Bool(a), Lit::Bool(b)], _) => return Some(Lit::Bool(*a && *b)),
        (Op::Binary(Binary::Or), [Lit::Bool(a), Lit::Bool(b)], _) => return Some(Lit::Bool(*a || *b)),
        (Op::CheckIndex, _, Some(&[index, len])) => return (index < len).then_some(Lit::Unit),
        (Op::Runtime(Helper::CheckRange), _, Some(&[start, end, len])) => {
            return (start <= end && end <= len).then_some(Lit::Unit);
        }
        (Op::Binary(binary), _, Some(&[a, b])) => match binary {
            Binary::Add => a.checked_add(b),
            Binary::Sub => a.checked_sub(b),
            Binary::Mul => a.checked_mul(b),
            Binary::Div => a.checked_div(b),
            Binary::Rem => a.checked_rem(b),
            _ => return binary.holds(a.cmp(&b)).map(Lit::Bool),
        },
        (Op::Runtime(Helper::RangeLen), _, Some(&[start, end])) => Some(end.saturating_sub(start)),
        (Op::Runtime(Helper::InclusiveLen), _, Some(&[start, last])) => {
            Some(last.checked_add(1)?.saturating_sub(start))
        }
        (Op::Runtime(Helper::RangeAt), _, Some(&[start, _, steps])) => start.checked_add(steps),
        (op, _, Some(&[a, b])) if *op.meaning() == Meaning::Min => Some(a.min(b)),
        _ => None,
    };
    count.filter(|_| *ty == Concrete::USIZE).map(|count| Lit::Int(count.into(), "usize".to_owned()))
}

/// Only an ordinary factor is worth having. For `f32`, rounding twice gives what its own operation does.
fn folded_float(prim: Prim, literals: &[Lit], ty: &Concrete) -> Option<Lit> {
    let suffix = ty.suffix()?.to_owned();
    let value = |literal: &Lit| match literal {
        Lit::Float(digits, _) if suffix == "f32" => digits.parse::<f32>().ok().map(f64::from),
        Lit::Float(digits, _) => digits.parse().ok(),
        _ => None,
    };
    let result = match (prim, &literals.iter().map(value).collect::<Option<Vec<f64>>>()?[..]) {
        (Prim::Add, [a, b]) => a + b,
        (Prim::Sub, [a, b]) => a - b,
        (Prim::Mul, [a, b]) => a * b,
        (Prim::Div, [a, b]) => a / b,
        _ => return None,
    };
    let digits = if suffix == "f32" { format!("{:?}", result as f32) } else { format!("{result:?}") };
    (result > 0.0 && (result as f32).is_normal()).then_some(Lit::Float(digits, suffix))
}
