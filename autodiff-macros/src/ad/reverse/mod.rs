//! Reverse mode: from a function to its forward and reverse sweeps.
//!
//! [`adjoint`] pairs each forward instruction with the code that undoes its effect on derivatives. [`plan`] then
//! gets that code the forward values it names, as [`policy`] decides, and assembles both sweeps. A loop keeps a tape
//! ([`loops`]) or is run again ([`replay`]). [`memory`] says which memory can be read again, and which writes must be
//! undone for that.
//!
//! The adjoint of a variable `x` is named `d_x`.

mod adjoint;
mod branches;
mod calls;
mod counters;
mod cut;
mod demands;
mod explain;
mod extents;
mod fold;
mod fusion;
mod hollow;
mod in_place;
mod inputs;
mod keep;
mod lambda;
mod layout;
mod ledger;
mod lenses;
mod limits;
mod loops;
mod memory;
mod moves;
mod parts;
mod plan;
mod policy;
mod replay;
mod survey;
mod transpose;
mod twins;
mod widening;

use proc_macro2::Span;

pub use self::demands::ask_operators;
pub use self::explain::Explanation;
pub use self::in_place::spare_temporaries;
use self::memory::Memory;
use crate::analysis::activity::Activity;
use crate::ir::{
    Block, Checkpoint, Exactness, Function, If, Inst, Loop, Operand, Place, Position, Stmt, Var, VarSet, Vars,
};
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
    /// Whether its gradient may be handed to the reverse sweep hollow.
    pub is_taken: bool,
}

/// A forward statement together with its part of the reverse sweep.
enum Node {
    Inst {
        forward: Inst,
        reverse: Block,
    },
    Declare(Var),
    /// A statement on a path that always panics.
    Unreversed(Stmt),
    If {
        condition: Operand,
        sides: [Region; 2],
    },
    /// `opening` runs before the reversed loop, in which `trip` is the number of the iteration.
    Loop {
        source: Loop,
        trip: Var,
        opening: Block,
        body: Region,
    },
    /// The test of a `while` loop. One side leaves the loop, and the other, empty here, is the rest of the body.
    LoopTest(If),
    /// Reverse code that belongs to no instruction.
    Reverse(Block),
}

#[derive(Default)]
struct Region {
    /// Each node with the last forward position up to its end.
    nodes: Vec<(Node, Position)>,
}

impl Node {
    fn has_reverse(&self) -> bool {
        match self {
            Self::Inst { reverse, .. } | Self::Reverse(reverse) => !reverse.is_empty(),
            Self::If { sides, .. } => sides.iter().any(Region::has_reverse),
            Self::Loop { opening, body, .. } => !opening.is_empty() || body.has_reverse(),
            Self::Declare(_) | Self::Unreversed(_) | Self::LoopTest(_) => false,
        }
    }
}

impl Region {
    fn has_reverse(&self) -> bool {
        self.nodes.iter().any(|(node, _)| node.has_reverse())
    }
}

/// `unheld` are the reference parameters that the reverse sweep cannot be given again.
pub fn differentiate(function: &Function, activity: &Activity, unheld: &VarSet, settings: Settings) -> Sweeps {
    let mut memory = Memory::new(function, activity, unheld);
    // Undoing a write needs its indices, which may be read from other memory whose writes must then be undone.
    loop {
        let adjoint = adjoint::derive(function, activity, &memory, settings);
        let plan::Plan { mut sweeps, rereads, report } = plan::assemble(function, activity, &memory, adjoint, settings);
        if !memory.note_rereads(rereads) {
            let Sweeps { vars, forward, reverse, explanation, .. } = &mut sweeps;
            [&mut *forward, reverse].into_iter().for_each(|sweep| demands::tell_callees(sweep, vars));
            // What the reverse sweep computes again goes to no caller.
            let sweeps_and_reasons = [(forward, Exactness::ALL), (reverse, Exactness::OWN)];
            let verdicts = settings
                .vectorizer
                .map(|simd| sweeps_and_reasons.each(|(sweep, reasons)| (simd.run)(sweep, vars, reasons)));
            *explanation = settings.explain.then(|| report.explain(function, vars, verdicts.as_ref()));
            return sweeps;
        }
    }
}
