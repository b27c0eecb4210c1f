//! Reverse mode: from a function to its forward and reverse sweeps.
//!
//! [`transpose`] pairs each forward instruction with its reverse code. [`plan`] then gets that code the forward values
//! that it names, by recomputing them or as *residuals*, and assembles both sweeps. [`memory`] says which memory can be
//! read again, and which writes must be undone for that.
//!
//! The adjoint of a variable `x` is named `d_x`.

mod demands;
mod explain;
mod in_place;
mod layout;
mod lazy_zeros;
mod memory;
mod moves;
mod plan;
mod projections;
mod sinking;
mod sums;
mod transpose;

use proc_macro2::Span;

pub use self::explain::Explanation;
use self::memory::Memory;
use super::strong_zeros::{self, Products};
use crate::analysis::activity::Activity;
use crate::ir::*;
use crate::lean::Each;

/// The options that reverse mode answers to.
#[derive(Clone, Copy)]
pub struct Settings {
    pub checkpoint: Checkpoint,
    pub ops_per_byte: f64,
    pub explain: bool,
    pub vectorizer: Option<Vectorizer>,
}

/// The later stage that makes vector loops in the finished sweeps, those of closures too.
#[derive(Clone, Copy)]
pub struct Vectorizer {
    /// Whether a loop has enough iterations for it.
    pub is_long_range: fn(&Loop) -> bool,
    pub run: fn(&mut Block, &mut Vars, Exactness) -> Vec<Verdict>,
}

/// What the vectorizer made of one loop.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub span: Span,
    /// Why it stays scalar, to follow "not vectorized: ". `None` if it is vectorized.
    pub obstacle: Option<&'static str>,
}

pub struct Sweeps {
    pub vars: Vars,
    /// The runtime's `Memory`, which the caller hands in.
    pub memory: Var,
    pub forward: Block,
    pub result: Var,
    /// The forward variables that the reverse sweep captures.
    pub captured: Vec<Var>,
    /// Those of them that hold the pullbacks of calls, if it has room for several.
    pub pullbacks: Vec<Var>,
    pub reverse: Block,
    pub seed: Var,
    /// The place in a parameter that the result refers to, if it is one.
    pub returned: Option<Place>,
    pub params: Vec<SweptParam>,
    /// Whether the result can be left to the reverse sweep, which saves a pass. Only a float is delivered.
    pub is_fused: bool,
    /// What stands for the rule of each operation on unknown types. The emitter defines them.
    pub operators: Vec<Var>,
    pub explanation: Option<Explanation>,
}

pub struct SweptParam {
    pub var: Var,
    /// What the reverse sweep adds the parameter's gradient to, if it is active.
    pub adjoint: Option<Var>,
    /// Whether the reverse sweep reads what the parameter points to.
    pub is_reread: bool,
    /// Whether its gradient may be handed to the reverse sweep as a [lazy zero](lazy_zeros).
    pub is_taken: bool,
}

/// What both stages know of the function.
#[derive(Clone, Copy)]
struct Context<'a> {
    function: &'a Function,
    activity: &'a Activity,
    memory: &'a Memory,
    settings: Settings,
}

impl Context<'_> {
    /// What an attribute has asked for, or else the function's option.
    fn checkpoint(&self, asked: Checkpoint) -> Checkpoint {
        if asked == Checkpoint::Auto { self.settings.checkpoint } else { asked }
    }
}

/// `unheld` are the reference parameters that the reverse sweep cannot be given again.
pub fn differentiate(function: &Function, activity: &Activity, unheld: &VarSet, settings: Settings) -> Sweeps {
    let mut memory = Memory::new(function, activity, unheld);
    // Undoing a write needs its indices, which may be read from other memory whose writes must then be undone.
    let (mut sweeps, report) = loop {
        let cx = Context { function, activity, memory: &memory, settings };
        let (mut sweeps, transposed) = transpose::transpose(cx);
        let (rereads, report) = plan::assemble(cx, transposed, &mut sweeps);
        if !memory.note_rereads(rereads) {
            break (sweeps, report);
        }
    };
    let Sweeps { vars, forward, reverse, explanation, .. } = &mut sweeps;
    [&mut *forward, reverse].into_iter().for_each(|sweep| demands::tell_callees(sweep, vars));
    sinking::sink_into_branches(reverse, vars);
    // What the reverse sweep computes again goes to no caller.
    let both = [(forward, Exactness::ALL), (reverse, Exactness::OWN)];
    let verdicts = settings.vectorizer.map(|simd| both.each(|(sweep, reasons)| (simd.run)(sweep, vars, reasons)));
    *explanation = settings.explain.then(|| report.explain(function, vars, verdicts.as_ref()));
    sweeps
}

/// The passes over finished sweeps. A new one is one more line here.
pub fn optimize(sweeps: &mut Sweeps, products: Products) {
    sweeps.pass("in_place", in_place::spare_temporaries);
    sweeps.pass("lazy_zeros", lazy_zeros::move_adjoints);
    sweeps.pass("operators", demands::ask_operators);
    sweeps.pass("sums", sums::merge_updates);
    sweeps.pass("strong_zeros", |Sweeps { vars, forward, reverse, captured, result, .. }| {
        strong_zeros::try_plainly(forward, vars, captured.iter().copied().chain([*result]), products);
        strong_zeros::try_plainly(reverse, vars, [], products);
    });
}

/// Defines `inner` as a memory whose storage is taken back at the end of the block.
fn open_scope(vars: &mut Vars, outer: Var, inner: Var) -> Block {
    let (scope, span) = (vars.record("scope", Span::call_site()), Span::call_site());
    vec![
        Stmt::op([scope], Op::Runtime(Helper::OpenScope), [outer.into()], span),
        Stmt::op([inner], Op::Runtime(Helper::ScopeMemory), [Arg::Ref(scope.into())], span),
    ]
}

/// Whether the code makes a tape, or calls something that might.
fn uses_memory(code: &[Stmt]) -> bool {
    any_inst(code, &|inst| match inst.op {
        Op::Runtime(helper) => matches!(helper, Helper::OpenScope | Helper::StopIfFull | Helper::Defers),
        _ => matches!(inst.op, Op::Forward(..) | Op::ForwardAgain(..) | Op::NewTape { .. }),
    })
}

/// A call of the runtime's that gives nothing.
fn effect(helper: Helper, args: impl IntoIterator<Item = Arg>) -> Stmt {
    Stmt::op([], Op::Runtime(helper), args, Span::call_site())
}

fn pullback_position(code: &[Stmt]) -> Option<usize> {
    code.iter().position(|stmt| matches!(stmt, Stmt::Inst(Inst { op: Op::Pullback(_), .. })))
}
