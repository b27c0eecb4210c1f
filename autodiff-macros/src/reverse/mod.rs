//! Reverse mode: from a function to its forward and reverse sweeps.
//!
//! [`adjoint`] pairs each forward instruction with the code that undoes its effect on derivatives. [`plan`] then
//! decides how that code gets the forward values it names, and assembles both sweeps. [`memory`] says which memory
//! can be read again, and which writes must be undone for that.
//!
//! The adjoint of a variable `x` is named `d_x`.

mod adjoint;
mod lambda;
mod ledger;
mod memory;
mod plan;
mod policy;
mod transpose;

use std::collections::HashSet;

use self::memory::Memory;
pub use self::policy::DEFAULT_OPS_PER_BYTE;
use crate::ir::{Block, Checkpoint, Function, Inst, Loop, Operand, Position, Var, Vars};
use crate::passes::activity::Activity;
use crate::vectorize::vectorize;

/// The options that reverse mode answers to.
#[derive(Clone, Copy)]
pub struct Settings {
    pub checkpoint: Checkpoint,
    pub ops_per_byte: f64,
    pub explain: bool,
    pub simd: bool,
    pub strong_zero: bool,
}

pub struct Sweeps {
    pub vars: Vars,
    pub forward: Block,
    pub result: Var,
    /// The forward variables that the reverse sweep captures.
    pub captured: Vec<Var>,
    pub reverse: Block,
    pub seed: Var,
    pub params: Vec<SweptParam>,
}

pub struct SweptParam {
    pub var: Var,
    /// What the reverse sweep adds the parameter's gradient to, if it is active.
    pub adjoint: Option<Var>,
    /// Whether the reverse sweep reads what the parameter points to.
    pub is_reread: bool,
}

/// A forward statement together with its part of the reverse sweep.
enum Node {
    Inst {
        forward: Inst,
        reverse: Block,
    },
    Declare(Var),
    If {
        condition: Operand,
        sides: [Region; 2],
    },
    /// `header.body` is empty. `opening` runs before the reversed loop.
    Loop {
        header: Loop,
        opening: Block,
        body: Region,
    },
    /// Reverse code that belongs to no instruction.
    Reverse(Block),
}

#[derive(Default)]
struct Region {
    /// Each node with the last forward position up to its end.
    nodes: Vec<(Node, Position)>,
}

/// `unheld` are the reference parameters that the reverse sweep cannot be given again.
pub fn differentiate(function: &Function, activity: &Activity, unheld: &HashSet<Var>, settings: Settings) -> Sweeps {
    let mut memory = Memory::new(function, activity, unheld);
    // Undoing a write needs its indices, which may be read from other memory whose writes must then be undone.
    loop {
        let adjoint = adjoint::derive(function, activity, &memory, settings);
        let (mut sweeps, rereads) = plan::assemble(function, activity, &memory, adjoint);
        if !memory.note_rereads(rereads) {
            if settings.simd {
                vectorize(&mut sweeps.forward, &mut sweeps.vars);
                vectorize(&mut sweeps.reverse, &mut sweeps.vars);
            }
            return sweeps;
        }
    }
}
