//! Takes the tests for zero out of derivative products, to a path that is seldom run.
//!
//! A strong product differs from a plain one only where that is NaN, and arithmetic passes a NaN on. So a run of
//! arithmetic is done plainly, and again as it stands if a NaN comes out of it:
//!
//! ```text
//! a = strong_mul(seed, p); d_y += a; b = strong_mul(a, q); d_x += b
//!
//! (a, b) = products(|chain| { a = chain.mul(seed, p); b = chain.mul(a, q) }); d_y += a; d_x += b
//! ```
//!
//! It is the last pass over a sweep.

mod retry;

use proc_macro2::Span;

pub use self::retry::{can_run_twice, try_weak_zeros};
use crate::ir::*;

/// Which strong products to try plainly.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Products {
    All,
    /// Scalar tangents keep their tests, with which the optimizer drops all that a constant zero reaches.
    OfVectors,
}

/// `kept` are the variables that are used after the block.
pub fn try_plainly(block: &mut Block, vars: &mut Vars, kept: impl IntoIterator<Item = Var>, products: Products) {
    let mut uses = use_counts([&block[..]], vars.len());
    kept.into_iter().for_each(|var| uses[var.index()] += 1);
    Rewriter { vars, uses, products, chain: None, varying: None, hoisted: Block::new(), lenders: VarMap::new() }
        .block(block);
}

struct Rewriter<'a> {
    vars: &'a mut Vars,
    uses: Vec<usize>,
    products: Products,
    chain: Option<Var>,
    /// What the innermost loop defines or writes, if there is one.
    varying: Option<VarSet>,
    /// The tests that go before that loop.
    hoisted: Block,
    /// What each of the vectorizer's views borrows.
    lenders: VarMap<Vec<Var>>,
}

/// Instructions that share one test.
#[derive(Default)]
struct Run {
    /// Strong products, and arithmetic on their results.
    work: Vec<Inst>,
    made: VarSet,
    /// What has to wait for the test, and all that it gives or writes.
    waiting: Vec<Inst>,
    awaited: VarSet,
    named: VarSet,
}

impl Rewriter<'_> {
    fn block(&mut self, block: &mut Block) {
        let mut run = Run::default();
        for mut stmt in std::mem::take(block) {
            match stmt {
                Stmt::Inst(inst) if can_wait(&inst) => self.inst(inst, &mut run, block),
                _ => {
                    self.finish(&mut run, block);
                    self.inside(&mut stmt, block);
                    block.push(stmt);
                }
            }
        }
        self.finish(&mut run, block);
    }

    fn inside(&mut self, stmt: &mut Stmt, before: &mut Block) {
        match stmt {
            Stmt::Loop(repeat) => {
                let outer = (self.varying.replace(varying_in(repeat)), std::mem::take(&mut self.hoisted));
                self.block(&mut repeat.body);
                before.append(&mut self.hoisted);
                (self.varying, self.hoisted) = outer;
            }
            Stmt::Inst(Inst { op: Op::LambdaPullback(pullback), .. }) => {
                try_plainly(&mut pullback.forward, self.vars, pullback.kept.clone(), self.products);
                try_plainly(&mut pullback.reverse, self.vars, [], self.products);
            }
            other => other.blocks_mut().into_iter().for_each(|inner| self.block(inner)),
        }
    }

    fn inst(&mut self, inst: Inst, run: &mut Run, block: &mut Block) {
        let lenders = |var: Var| self.lenders.get(&var).into_iter().flatten().copied().chain([var]);
        let inputs: Vec<_> = inst.inputs().flat_map(lenders).collect();
        let written: Vec<_> = inst.written().flat_map(|place| lenders(place.root)).collect();
        if let Some(view) = inst.result().filter(|result| self.vars[*result].ty == Ty::Record) {
            self.lenders.insert(view, inputs.iter().copied().filter(|var| self.vars[*var].ty != Ty::Int).collect());
        }
        let names = |set: &VarSet| inputs.iter().any(|var| set.contains(var));
        let is_arithmetic = self.is_arithmetic(&inst);
        let is_work = |run: &Run| is_arithmetic && (chain_method(&inst.op).is_some() || names(&run.made));
        // A sweep that runs code again defines its variables a second time.
        if inst.results.iter().any(|var| run.named.contains(var)) || (is_work(run) && names(&run.awaited)) {
            self.finish(run, block);
        }
        let is_work = is_work(run);
        if !is_work && !names(&run.made) && !names(&run.awaited) && !self.disturbs(&inst, run) {
            return block.push(inst.into());
        }
        run.named.extend(inputs.iter().chain(&inst.results));
        if is_work {
            run.made.extend(&inst.results);
            run.work.push(inst);
        } else {
            run.awaited.extend(inst.results.iter().chain(&written));
            run.waiting.push(inst);
        }
    }

    /// Whether its result is NaN wherever an operand that it uses is.
    fn is_arithmetic(&self, inst: &Inst) -> bool {
        use Prim::*;
        let passes_nan_on = chain_method(&inst.op).is_some()
            || matches!(inst.op, Op::Math(Add | Sub | Mul | Div | Neg | Select) | Op::Method("plus_product") | Op::Use);
        let is_wanted = |result: Var| match &self.vars[result] {
            VarInfo { role: Role::Value, ty: Ty::Lanes(_), .. } => true,
            VarInfo { role: Role::Value, ty: Ty::Float(_), .. } => self.products == Products::All,
            _ => false,
        };
        passes_nan_on && inst.result().is_some_and(is_wanted) && inst.places().next().is_none()
    }

    /// Whether it writes or moves something that the run may name, or may have borrowed.
    fn disturbs(&self, inst: &Inst, run: &Run) -> bool {
        let takes = |arg: &&Arg| matches!(arg, Arg::Mut(_)) || !self.vars.arg_ty(arg).is_copy();
        inst.args.iter().filter(takes).filter_map(Arg::root).any(|root| {
            let is_generated = self.vars[root].is_tangent || self.vars[root].ty == Ty::Record;
            run.named.contains(&root) || !(is_generated || run.waiting.is_empty())
        })
    }

    fn finish(&mut self, run: &mut Run, block: &mut Block) {
        let Run { work, made, waiting, .. } = std::mem::take(run);
        let (work, tail) = split_tail(self.without_unused(work), &made);
        let mut inner_uses = VarMap::<usize>::new();
        work.iter().flat_map(Inst::inputs).for_each(|var| *inner_uses.or_default(var) += 1);
        let leaves = |var: &Var| self.uses[var.index()] > inner_uses.get(var).copied().unwrap_or(0);
        let outputs: Vec<_> = work.iter().filter_map(Inst::result).filter(leaves).collect();
        let products = (!outputs.is_empty()).then(|| self.products(work, outputs, &made));
        block.extend(products.into_iter().chain(tail).chain(waiting).map(Stmt::from));
    }

    fn without_unused(&mut self, work: Vec<Inst>) -> Vec<Inst> {
        let is_used = |inst: &Inst| {
            let is_used = self.uses[inst.results[0].index()] > 0;
            inst.inputs().filter(|_| !is_used).for_each(|var| self.uses[var.index()] -= 1);
            is_used
        };
        let mut work: Vec<_> = work.into_iter().rev().filter(is_used).collect();
        work.reverse();
        work
    }

    fn products(&mut self, mut work: Vec<Inst>, outputs: Vec<Var>, made: &VarSet) -> Inst {
        let (span, tested) = (work[0].span, last_outputs(&work, &outputs));
        let steady = self.steady_factors(&work).filter(|factors| factors.len() <= tested.len());
        if let (None, [only @ Inst { op: Op::Math(Prim::StrongMul), .. }]) = (&steady, &work[..]) {
            return Inst { op: Op::Runtime(Helper::Product), ..only.clone() };
        }
        let has_extreme_factor = steady.and_then(|factors| self.any_is_extreme(factors, span));
        let inputs = work.iter().flat_map(Inst::inputs).filter(|var| !made.contains(var));
        let inputs: VarSet = inputs.chain(has_extreme_factor).collect();
        let chain = *self.chain.get_or_insert_with(|| self.vars.record("chain", span));
        work.iter_mut().for_each(|inst| multiply_with(chain, inst));
        let test = has_extreme_factor.map_or(NanTest::Results(tested), NanTest::Foreseen);
        let run = ProductRun { chain, work: work.into_iter().map(Stmt::from).collect(), test };
        Inst::new(outputs, Op::Products(run.into()), inputs.iter().map(Arg::from), span)
    }

    /// Tests the factors before the loop.
    fn any_is_extreme(&mut self, factors: Vec<Var>, span: Span) -> Option<Var> {
        let mut test = |op: Op, args: &[Var]| {
            self.vars.define(&mut self.hoisted, op, args.iter().map(|var| Arg::from(*var)), Ty::Bool, span)
        };
        let answers: Vec<_> =
            factors.into_iter().map(|factor| test(Op::Runtime(Helper::IsExtreme), &[factor])).collect();
        let any = answers.into_iter().reduce(|a, b| test(Op::Binary(Binary::Or), &[a, b]))?;
        self.vars[any].name = Name::Given("has_extreme_factor".into());
        Some(any)
    }

    /// For each product, a factor that is the same throughout the loop, if all have one. Unless one of those is zero
    /// or not finite no test can matter.
    fn steady_factors(&self, work: &[Inst]) -> Option<Vec<Var>> {
        let (varying, mut factors) = (self.varying.as_ref()?, VarSet::new());
        for product in work.iter().filter(|inst| chain_method(&inst.op).is_some()) {
            let last_two = product.args[product.args.len() - 2..].iter().filter_map(Arg::root);
            let steady: Vec<_> = last_two.filter(|var| !varying.contains(var) && self.vars.is_value(*var)).collect();
            if !steady.iter().any(|var| factors.contains(var)) {
                factors.insert(*steady.first()?);
            }
        }
        Some(factors.iter().collect())
    }
}

/// Takes off the steps that lead to no product and join no two results. They can as well follow the test.
fn split_tail(work: Vec<Inst>, made: &VarSet) -> (Vec<Inst>, Vec<Inst>) {
    let (mut head, mut tail, mut needed) = (Vec::new(), Vec::new(), VarSet::new());
    for inst in work.into_iter().rev() {
        let joins = inst.roots().filter(|var| made.contains(var)).count() > 1;
        if chain_method(&inst.op).is_some() || joins || needed.contains(&inst.results[0]) {
            needed.extend(inst.roots());
            head.push(inst);
        } else {
            tail.push(inst);
        }
    }
    head.reverse();
    tail.reverse();
    (head, tail)
}

/// The outputs whose NaN would not show in another.
fn last_outputs(work: &[Inst], outputs: &[Var]) -> Vec<Var> {
    let mut shown = VarSet::new();
    for inst in work.iter().rev().filter(|inst| !matches!(inst.op, Op::Math(Prim::Select))) {
        if shown.contains(&inst.results[0]) || outputs.contains(&inst.results[0]) {
            shown.extend(inst.roots());
        }
    }
    outputs.iter().copied().filter(|output| !shown.contains(output)).collect()
}

/// If it is a strong product, the method of the runtime's `Chain` that takes its place.
fn chain_method(op: &Op) -> Option<&'static str> {
    match op {
        Op::Math(Prim::StrongMul) => Some("mul"),
        Op::Math(Prim::StrongDiv) => Some("div"),
        Op::Method("plus_strong_product") => Some("plus_product"),
        _ => None,
    }
}

/// Has a strong product multiply as `chain` does.
fn multiply_with(chain: Var, inst: &mut Inst) {
    if let Some(method) = chain_method(&inst.op) {
        inst.op = Op::Method(method);
        inst.args.insert(0, Arg::Ref(chain.into()));
    }
}

/// Whether it touches nothing but its arguments, so that it can change places with instructions on others.
fn can_wait(inst: &Inst) -> bool {
    use Helper::*;
    match inst.op {
        Op::Use | Op::Store | Op::Update(_) | Op::Math(_) | Op::Binary(_) | Op::Not | Op::Len => true,
        Op::Method(_) | Op::Gather(..) | Op::Elementwise(_) | Op::Construct(Constructor::Tuple) => true,
        Op::Lanes(function, _) => matches!(function, "splat" | "splat_mask" | "stream" | "stream_mut" | "downcast"),
        Op::Runtime(helper) => matches!(helper, Real | RangeAt | Add),
        _ => false,
    }
}
