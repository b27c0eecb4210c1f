//! Runs counted loops several iterations at a time, in any sweep.
//!
//! The vector loop goes first and the scalar loop finishes what is left. The vector loop runs no iteration
//! that would step off the end of a slice, so such a panic still comes from the scalar loop. A loop that
//! this module does not fully understand is left as it is.
//!
//! Inner loops come first. Where one of them stays scalar, the loop around it is tried: each lane then runs the
//! inner loops for its own outer iteration, in step with the other lanes.

mod accesses;
mod builder;
mod frame;
mod function;
mod indices;
mod records;
mod rounding;
mod statements;
mod streams;
mod sums;
mod values;

pub use self::accesses::Accesses;
pub use self::frame::{MIN_TRIPS, float_kind, is_long_range};
pub use self::function::{VectorCode, vectorize_function};
use self::rounding::Rounding;
use crate::ad::reverse::Verdict;
use crate::ir::*;

pub type Obstacle = &'static str;

type Widened<T> = Result<T, Obstacle>;

const NOT_COUNTED: Obstacle = "it does not count through a range";
const STOPS_EARLY: Obstacle = "it can stop early";
const TOO_SHORT: Obstacle = "it is shorter than a vector";
const INNER_LOOPS_ARE: Obstacle = "the loops inside it are vectorized instead";
const NO_FLOAT_TYPE: Obstacle = "its floats are not all of one known type";
const NOT_NUMBERS: Obstacle = "it handles values other than single numbers";
const UNSPECIALIZED: Obstacle = "only if its types turn out not to be plain numbers, or a helper not to be arithmetic";
const CALLS: Obstacle = "it makes a call or runs plain code";
const CARRIES: Obstacle = "an iteration uses a value from the one before";
const MAY_COLLIDE: Obstacle = "an iteration may read what another writes";
const MAY_PANIC: Obstacle = "a branch guards an index or an operation that could panic";
const UNEVEN: Obstacle = "the loops inside it do not run alike in every iteration";
const RECORDS: Obstacle = "it stores values that are not floats, or stores them in a branch";
const MUST_REPEAT: Obstacle = "its sum goes into a maximum or minimum, so both sweeps must add in one order";
const DECIDES: Obstacle = "its sum decides a branch or goes to other code that may, so it is added in source order";
const NO_GAIN: Obstacle = "it has too little arithmetic to pay for reaching memory lane by lane";

/// Returns a verdict for each loop in the block, inner loops first. `reasons` are those for exactness that count there.
pub fn vectorize(block: &mut Block, vars: &mut Vars, reasons: Exactness) -> Vec<Verdict> {
    let mut search = Search { rounding: Rounding::of(block, vars, reasons), vars, verdicts: Vec::new() };
    search.block(block);
    search.verdicts
}

/// Whether all the work of the loop would be done in vectors.
pub fn would_vectorize(repeat: &Loop, vars: &mut Vars) -> bool {
    vectorize(&mut vec![Stmt::Loop(repeat.clone())], vars, Exactness::NEVER).last().is_some_and(Verdict::is_served)
}

impl Verdict {
    fn is_served(&self) -> bool {
        matches!(self.obstacle, None | Some(INNER_LOOPS_ARE))
    }
}

struct Search<'a> {
    vars: &'a mut Vars,
    rounding: Rounding,
    verdicts: Vec<Verdict>,
}

impl Search<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            match &mut stmt {
                Stmt::Loop(repeat) => block.extend(self.repeat(repeat)),
                Stmt::If(versions) if self.vars.is_version_test(&versions.condition) => {
                    self.block(&mut versions.then);
                    let first = self.verdicts.len();
                    self.block(&mut versions.otherwise);
                    let scalar = self.verdicts[first..].iter_mut().filter(|verdict| !verdict.is_served());
                    scalar.for_each(|verdict| verdict.obstacle = Some(UNSPECIALIZED));
                }
                other => other.blocks_mut().into_iter().for_each(|inner| self.block(inner)),
            }
            block.push(stmt);
        }
    }

    /// Returns the code to run before the loop, which is left with the iterations that remain.
    fn repeat(&mut self, repeat: &mut Loop) -> Block {
        let (scalar, first_inner) = (repeat.clone(), self.verdicts.len());
        self.block(&mut repeat.body);
        let inner = &mut self.verdicts[first_inner..];
        let outcome = if !inner.is_empty() && inner.iter().all(Verdict::is_served) {
            Err(INNER_LOOPS_ARE)
        } else {
            frame::vector_loop(&scalar, self.vars, &self.rounding)
        };
        let (ahead, obstacle) = match outcome {
            Ok((ahead, rest)) => {
                inner.iter_mut().for_each(|verdict| verdict.obstacle = None);
                repeat.kind = rest;
                (ahead, None)
            }
            Err(obstacle) => (Block::new(), Some(obstacle)),
        };
        self.verdicts.push(Verdict { span: repeat.span, obstacle });
        ahead
    }
}
