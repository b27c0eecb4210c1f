//! What `simd = true` adds to reverse mode, apart from the vectorizer's own work on the finished sweeps.

mod helper;
mod products;
pub mod specialize;
pub mod vectorize;

pub use self::helper::{VectorForm, vector_form};
use crate::ad::reverse::Vectorizer;
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::ir::{self, Function};
use crate::opt::dead_code::{self, Panics};
use crate::opt::float_kinds;
use crate::syntax::likely_float::LikelyFloat;
use crate::syntax::signature::Signature;

pub const VECTORIZER: Vectorizer = Vectorizer { is_long_range: vectorize::is_long_range, run: vectorize::vectorize };

/// The function with its loops rewritten so that more of them can be vectorized once it is differentiated.
/// It is marked for exactness.
pub fn with_vector_loops(
    function: &Function,
    activity: &Activity,
    signature: &Signature,
    boundary: Boundary,
) -> Option<(Function, Activity)> {
    let has_loop = ir::any_stmt(&function.body, &|stmt| matches!(stmt, ir::Stmt::Loop(_)));
    let (likely, mut rewritten) = has_loop.then(|| (LikelyFloat::of(signature), function.clone()))?;
    float_kinds::settle_float_kinds(&mut rewritten, &signature.types.read(&signature.output));
    let is_versioned =
        specialize::version_loops(&mut rewritten, &|inst| activity.flows_through(&function.vars, inst), &likely.kind);
    let mark = |function: &mut Function| {
        ir::number(&mut function.body);
        exactness::mark(function, boundary);
    };
    mark(&mut rewritten);
    if products::split_products(&mut rewritten) {
        mark(&mut rewritten);
    } else if !is_versioned {
        return None;
    }
    specialize::restrict_versions(&mut rewritten);
    let Function { vars, body, result, .. } = &mut rewritten;
    dead_code::remove(body, vars, result.var(), Panics::Keep);
    ir::number(body);
    let activity = Activity::of(&rewritten);
    Some((rewritten, activity))
}
