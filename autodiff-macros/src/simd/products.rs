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

use proc_macro2::Literal;

use super::vectorize::{Accesses, float_kind, would_vectorize};
use crate::ir::*;
use crate::lean::Each;
use crate::opt::copy::{fresh_copy, is_plain_nest};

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
            && let Some(ahead) = split(Builder::new(vars, repeat.span), repeat, product)
        {
            block.extend(ahead);
            has_found = true;
        }
        block.push(stmt);
    });
    has_found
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
        let is_running = multiplication.args.iter().filter_map(only_source).any(is_load);
        // The loop may have to start over.
        (is_running && !vars[product].exactness.is_always() && Accesses::of(body).writes_only(product))
            .then_some(product)
    })
}

/// Returns the code to run before the loop, which is left with the iterations that remain.
fn split(mut out: Builder<'_>, repeat: &mut Loop, product: Var) -> Option<Block> {
    let Loop { kind, mut body, .. } = fresh_copy(repeat, out.vars);
    let LoopKind::Range { index, start, end, order: Order::Ascending } = kind else { return None };
    let kind = float_kind(&body, out.vars)?;
    let (float, width, zero) = (Ty::Float(kind.clone()), Operand::int(PARTS), Operand::int(0));
    let [block, part, last_part] = ["block", "part", "part"].each(|name| out.named(name, Ty::Int, Role::Value));
    let parts = out.named("parts", Ty::Seq(SeqKind::Array, float.clone().into()), Role::Mutable);
    let element = |part: Var| Place::from(parts).then(Step::Index(part.into()));

    each_inst_mut(&mut body, &mut |inst| {
        let places = inst.args.iter_mut().filter_map(Arg::place_mut);
        places.filter(|place| place.root == product).for_each(|place| *place = element(part));
    });
    let one_block = out.block(|out| {
        let first = out.int(Op::Binary(Binary::Mul), &[&block.into(), &width]);
        let steps = out.int(Op::Binary(Binary::Add), &[&first, &part.into()]);
        out.define(index, Op::Runtime(Helper::RangeAt), [start.clone(), end.clone(), steps].each(Arg::from));
        out.code.extend(body);
    });
    let one_block = Loop::counted(part, width.clone(), one_block, out.span);
    would_vectorize(&one_block, out.vars).then_some(())?;

    let trips = out.int(Op::Runtime(Helper::RangeLen), &[&start, &end]);
    let count = out.int(Op::Runtime(Helper::BlocksOf), &[&width, &trips, &Operand::int(MIN_TRIPS)]);
    let has_blocks = out.op(Op::Binary(Binary::Gt), [count.clone().into(), zero.clone().into()], Ty::Bool);
    let is_waived = out.op(Op::IsWaived(out.vars[product].exactness), [], Ty::Bool);
    let is_split = out.op(Op::Binary(Binary::And), [has_blocks.into(), is_waived.into()], Ty::Bool);
    let (done, sizes) =
        (out.named("multiplied", Ty::Int, Role::Mutable), out.named("sizes", Ty::Record, Role::Mutable));
    out.define(done, Op::Use, [zero.into()]);
    out.when(is_split, |out| {
        let one = out.constant(1.0, &Ty::Float(kind));
        let (one, len) = (out.op(Op::Use, [one.into()], float.clone()), Code::new(Literal::usize_unsuffixed(PARTS)));
        out.define(parts, Op::Construct(Constructor::RepeatArray(len)), [one.into()]);
        out.define(sizes, Op::Runtime(Helper::NoSizes), [Arg::Ref(parts.into())]);
        out.count(block, count.clone(), |out| {
            out.code.push(Stmt::Loop(one_block));
            let grown =
                out.op(Op::Runtime(Helper::WithSizes), [sizes, parts].each(|var| Arg::Ref(var.into())), Ty::Record);
            out.store(sizes.into(), grown.into());
        });
        let first = out.read(product.into());
        let are_safe = out.op(Op::Runtime(Helper::AreSafe), [Arg::Ref(sizes.into()), first.into()], Ty::Bool);
        out.when(are_safe, |out| {
            out.count(last_part, width.clone(), |out| {
                let factors = [product.into(), element(last_part)].each(|place| Arg::from(out.read(place)));
                let new = out.op(Op::Math(Prim::Mul), factors, float);
                out.store(product.into(), new.into());
            });
            let covered = out.int(Op::Binary(Binary::Mul), &[&count, &width]);
            out.store(done.into(), covered);
        });
    });

    let done = out.read(done.into());
    let rest = out.int(Op::Runtime(Helper::RangeAt), &[&start, &end, &done.into()]);
    repeat.kind = LoopKind::Range { index: repeat.kind.index()?, start: rest, end, order: Order::Ascending };
    Some(out.code)
}
