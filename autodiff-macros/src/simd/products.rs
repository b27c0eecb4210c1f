//! Splits a long product into several that do not wait for each other, so that both sweeps can be vectorized.
//!
//! ```text
//! for i in 0..n { p *= f(i) }
//!
//! let mut parts = [1.0; PARTS];
//! for block in 0..n / PARTS { for k in 0..PARTS { parts[k] *= f(block * PARTS + k) } }
//! if no part came near overflow or underflow { for k in 0..PARTS { p *= parts[k] }; done = n / PARTS * PARTS }
//! for i in done..n { p *= f(i) }
//! ```
//!
//! It runs before differentiation because the reverse of a product is a recurrence, which no later pass could split.

use proc_macro2::{Literal, Span};
use quote::quote;

use crate::ad::partials::Formulas;
use crate::ir::*;
use crate::lean::Each;
use crate::opt::copy::{fresh_copy, is_plain_nest};
use crate::simd::vectorize::would_vectorize;

/// A whole number of vectors on every target.
const PARTS: usize = 16;

/// Shorter products lose more in multiplying the parts together than they gain.
const MIN_TRIPS: usize = 4 * PARTS;

/// Returns whether there was one to split. The function has been marked for exactness.
pub fn split_products(function: &mut Function) -> bool {
    let Function { vars, params, body, .. } = function;
    // Where there is no heap, a loop with a constant bound has a tape of that length, which the split loops would lack.
    let mut unbounded: Vec<_> = params.iter().map(|param| param.var).collect();
    each_inst(body, &mut |inst| {
        let is_slice = |arg| matches!(vars.arg_ty(arg).peeled(), Ty::Seq(SeqKind::Slice | SeqKind::Vec, _));
        unbounded.extend(inst.result().filter(|_| matches!(inst.op, Op::Len) && is_slice(&inst.args[0])));
        let is_derived = inst.roots().all(|var| unbounded.contains(&var));
        let is_arithmetic =
            matches!(inst.op, Op::Binary(_) | Op::Pure(_)) && inst.args.iter().any(|arg| arg.root().is_some());
        unbounded.extend(inst.result().filter(|_| is_arithmetic && is_derived));
    });
    let mut has_found = false;
    rewrite(body, &mut |mut stmt, block| {
        if let Stmt::Loop(repeat) = &mut stmt
            && matches!(repeat.kind, LoopKind::Range { end: Operand::Var(end), .. } if unbounded.contains(&end))
            && is_plain_nest(repeat, vars)
            && let Some(product) = running_product(&repeat.body, vars)
            && let Some(ahead) = (Splitter { vars, span: repeat.span, code: Block::new() }).split(repeat, product)
        {
            block.extend(ahead);
            has_found = true;
        }
        block.push(stmt);
    });
    has_found
}

fn written_outside(body: &[Stmt]) -> VarSet {
    let (mut locals, mut written) = (VarSet::new(), VarSet::new());
    each_stmt(body, &mut |stmt| locals.extend(stmt.defined()));
    each_inst(body, &mut |inst| {
        written.extend(inst.written().map(|place| place.root).filter(|var| !locals.contains(var)))
    });
    written
}

/// A float from outside that the body multiplies once, which is all that it does.
fn running_product(body: &[Stmt], vars: &Vars) -> Option<Var> {
    let uses = use_counts([body], vars.len());
    let insts = || body.iter().filter_map(|stmt| if let Stmt::Inst(inst) = stmt { Some(inst) } else { None });
    let only_source =
        |arg: &Arg| insts().find(|inst| inst.result().is_some_and(|var| arg == &var.into() && uses[var.index()] == 1));
    insts().filter(|inst| matches!(inst.op, Op::Store)).find_map(|store| {
        let product =
            store.args[0].place()?.as_var().filter(|var| vars[*var].ty.is_float() && uses[var.index()] == 2)?;
        let multiplication = only_source(&store.args[1]).filter(|inst| matches!(inst.op, Op::Math(Prim::Mul)))?;
        let is_load = |inst: &Inst| matches!(inst.op, Op::Use) && inst.args[0] == Arg::Read(product.into());
        // The loop may have to start over.
        let is_alone = written_outside(body).iter().eq([product]);
        (is_alone
            && !vars[product].exactness.is_always()
            && multiplication.args.iter().filter_map(only_source).any(is_load))
        .then_some(product)
    })
}

struct Splitter<'a> {
    vars: &'a mut Vars,
    span: Span,
    code: Block,
}

impl Splitter<'_> {
    /// Returns the code to run before the loop, which is left with the iterations that remain.
    fn split(mut self, repeat: &mut Loop, product: Var) -> Option<Block> {
        let mut blocks = fresh_copy(repeat, self.vars);
        let kind = crate::simd::vectorize::float_kind(&blocks.body, self.vars)?;
        let LoopKind::Range { index, start, end, order: Order::Ascending } = blocks.kind.clone() else { return None };
        let (float, width) = (Ty::Float(kind.clone()), Operand::int(PARTS));
        let [block, part, last_part] = ["block", "part", "part"].each(|name| self.named(name, Ty::Int, Role::Value));
        let parts = self.named("parts", Ty::Seq(SeqKind::Array, float.clone().into()), Role::Mutable);
        let element = |part: Var| Place::from(parts).then(Step::Index(part.into()));

        each_inst_mut(&mut blocks.body, &mut |inst| {
            let places = inst.args.iter_mut().filter_map(Arg::place_mut);
            places.filter(|place| place.root == product).for_each(|place| *place = element(part));
        });
        let first = self.int(Op::Binary(Binary::Mul), [block.into(), width.clone()]);
        let steps = self.int(Op::Binary(Binary::Add), [first, part.into()]);
        let position = [start.clone(), end.clone(), steps].each(Arg::from);
        self.code.push(Inst::new([index], Op::Runtime(Helper::RangeAt), position, self.span).into());
        self.code.append(&mut blocks.body);
        let one_block = self.finish_loop(part, width.clone());
        if !would_vectorize(&one_block, self.vars) {
            return None;
        }

        let trips = self.int(Op::Runtime(Helper::RangeLen), [start.clone(), end.clone()]);
        let args = [trips.clone(), Operand::int(MIN_TRIPS)];
        let count = self.int(Op::Pure(Code(quote!(__rt::blocks_of::<#PARTS>(__arg0, __arg1)))), args);
        let has_blocks = self.op(Op::Binary(Binary::Gt), [count.clone().into(), Operand::int(0).into()], Ty::Bool);
        let is_waived = self.op(Op::IsWaived(self.vars[product].exactness), [], Ty::Bool);
        let is_split = self.op(Op::Binary(Binary::And), [has_blocks.into(), is_waived.into()], Ty::Bool);
        let done = self.named("multiplied", Ty::Int, Role::Mutable);
        self.code.push(Inst::new([done], Op::Use, [Operand::int(0).into()], self.span).into());
        let mut ahead = std::mem::replace(&mut self.code, vec![Stmt::Loop(one_block)]);

        let sizes = self.named("sizes", Ty::Record, Role::Mutable);
        let grown =
            self.op(Op::Runtime(Helper::WithSizes), [Arg::Ref(sizes.into()), Arg::Ref(parts.into())], Ty::Record);
        self.store(sizes, grown.into());
        let all_blocks = self.finish_loop(block, count.clone());

        let old = self.op(Op::Use, [Arg::Read(product.into())], float.clone());
        let factor = self.op(Op::Use, [Arg::Read(element(last_part))], float.clone());
        let new = self.op(Op::Math(Prim::Mul), [old.into(), factor.into()], float.clone());
        self.store(product, new.into());
        let combine = self.finish_loop(last_part, width.clone());
        self.code.push(Stmt::Loop(combine));
        let covered = self.int(Op::Binary(Binary::Mul), [count, width]);
        self.store(done, covered);
        let accept = std::mem::take(&mut self.code);

        let one = Formulas::new(self.vars, &mut self.code, kind, self.span).constant(1.0).operand();
        let (one, len) = (self.op(Op::Use, [one.into()], float.clone()), Literal::usize_unsuffixed(PARTS));
        let ones = Op::Construct(Constructor::RepeatArray(Code(quote!(#len))));
        self.code.extend([
            Inst::new([parts], ones, [one.into()], self.span).into(),
            Inst::new([sizes], Op::Runtime(Helper::NoSizes), [Arg::Ref(parts.into())], self.span).into(),
            Stmt::Loop(all_blocks),
        ]);
        let first = self.op(Op::Use, [Arg::Read(product.into())], float);
        let are_safe = self.op(Op::Runtime(Helper::AreSafe), [Arg::Ref(sizes.into()), first.into()], Ty::Bool);
        self.code.push(Stmt::If(If { condition: are_safe.into(), then: accept, otherwise: Block::new() }));
        ahead.push(Stmt::If(If {
            condition: is_split.into(),
            then: std::mem::take(&mut self.code),
            otherwise: Block::new(),
        }));

        let done = self.op(Op::Use, [Arg::Read(done.into())], Ty::Int);
        let rest = self.int(Op::Runtime(Helper::RangeAt), [start, end, done.into()]);
        if let LoopKind::Range { start, .. } = &mut repeat.kind {
            *start = rest;
        }
        ahead.append(&mut self.code);
        Some(ahead)
    }

    fn store(&mut self, target: Var, value: Operand) {
        self.code.push(Inst::new([], Op::Store, [Arg::Mut(target.into()), value.into()], self.span).into());
    }

    fn named(&mut self, name: &str, ty: Ty, role: Role) -> Var {
        self.vars.add(Name::Given(name.to_owned()), ty, role, self.span)
    }

    fn op(&mut self, op: Op, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Var {
        let result = self.vars.temporary(ty, self.span);
        self.code.push(Inst::new([result], op, args, self.span).into());
        result
    }

    fn int(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Operand {
        self.op(op, operands.into_iter().map(Arg::from), Ty::Int).into()
    }

    /// Makes the code so far the body of a loop from zero.
    fn finish_loop(&mut self, index: Var, end: Operand) -> Loop {
        let kind = LoopKind::Range { index, start: Operand::int(0), end, order: Order::Ascending };
        Loop::new(kind, std::mem::take(&mut self.code), self.span)
    }
}
