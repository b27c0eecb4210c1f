//! What `simd = true` adds to reverse mode, apart from the vectorizer's own work on the finished sweeps.

pub mod assume;
mod helper;
mod products;
pub mod vectorize;

use proc_macro2::{Ident, TokenStream};

pub use self::helper::VectorForm;
use crate::ad::reverse::{Settings, Vectorizer};
use crate::analysis::activity::Activity;
use crate::analysis::exactness::{self, Boundary};
use crate::emit::companion::Api;
use crate::emit::vector_form::{float_by_size, vector_form};
use crate::ir::{self, FloatKind, Function};
use crate::opt::dead_code::{self, Panics};
use crate::opt::float_kinds;
use crate::syntax::likely_float::LikelyFloat;
use crate::syntax::signature::{OwnerKind, Passing, Signature};

pub const VECTORIZER: Vectorizer = Vectorizer { is_long_range: vectorize::is_long_range, run: vectorize::vectorize };

/// The function with its loops rewritten so that more of them can be vectorized once it is differentiated.
/// It is marked for exactness.
pub fn with_vector_loops(
    function: &Function,
    activity: &Activity,
    signature: &Signature,
    rt: &TokenStream,
    boundary: Boundary,
) -> Option<(Function, Activity)> {
    let mut has_loop = false;
    ir::each_stmt(&function.body, &mut |stmt| has_loop |= matches!(stmt, ir::Stmt::Loop(_)));
    let (likely, mut rewritten) = has_loop.then(|| (LikelyFloat::of(signature), function.clone()))?;
    float_kinds::settle_float_kinds(&mut rewritten, &signature.types.read(&signature.output));
    let is_versioned =
        assume::version_loops(&mut rewritten, &|inst| activity.flows_through(&function.vars, inst), &likely.kind);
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
    assume::restrict_versions(&mut rewritten);
    let Function { vars, body, result, items, .. } = &mut rewritten;
    items.extend(likely.alias.map(|alias| float_by_size(&alias, rt)));
    dead_code::remove(body, vars, result.var(), Panics::Keep);
    ir::number(body);
    let activity = Activity::of(&rewritten);
    Some((rewritten, activity))
}

/// The vector form of a free function from floats to a float, for its callers' loops.
pub fn helper_form(function: &Function, api: &Api<'_>, settings: Settings, rt_name: &Ident) -> Option<TokenStream> {
    let Api { signature, rt } = api;
    let likely = LikelyFloat::of(signature);
    let is_generic = matches!(&likely.kind, FloatKind::Generic(_)) && likely.alias.is_none();
    let is_of_floats = signature.owner.kind == OwnerKind::Free
        && signature.generics.params.len() == usize::from(is_generic)
        && !signature.params.is_empty()
        && signature.params.iter().all(|param| param.passing == Passing::Value && likely.may_be(signature, &param.ty))
        && likely.may_be(signature, &signature.output);
    let mut form = is_of_floats.then(|| helper::vector_form(function, &likely.kind, settings))??;
    form.items.extend(likely.alias.map(|alias| float_by_size(&alias, rt)));
    Some(vector_form(&form, signature, rt, rt_name))
}
