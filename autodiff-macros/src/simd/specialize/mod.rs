//! Speculative type specialization: a loop over values of unknown type gets a version in which they are numbers.
//!
//! The macro cannot see that `self.weights` holds floats, or that `sigmoid` is only arithmetic, but rustc can:
//!
//! ```text
//! for i in 0..n { s += sigmoid(self.w[i] * x[i]) }
//!
//! if self.w is a sequence of f64 && sigmoid has a vector form {
//!     for i in 0..n { s += elementwise sigmoid(self.w![i] * x[i]) }
//! } else {
//!     for i in 0..n { s += sigmoid(self.w[i] * x[i]) }
//! }
//! ```
//!
//! The guards are constants, so only one version is left in the program. The first is differentiated and vectorized
//! like any loop over slices. Even if it stays scalar it stores less than the rules for unknown types do,
//! but a helper's vector form is called only from a loop that the vectorizer would take.

mod guards;
mod loads;
mod numbers;
mod retype;

use self::guards::Guard;
pub use self::guards::with_vector_form;
use self::retype::{Retyped, retype};
use crate::analysis::exactness;
use crate::ir::*;
use crate::opt::copy::{fresh_copy, is_plain_nest, name_start};
use crate::opt::hoist;
use crate::opt::idioms;
use crate::opt::numbering;
use crate::simd::vectorize::{MIN_TRIPS, float_kind, would_vectorize};

/// `likely` is the float type to take where a loop names none. Returns whether any loop got a second version.
pub fn version_loops(function: &mut Function, is_active: &dyn Fn(&Inst) -> bool, likely: &FloatKind) -> bool {
    let Function { vars, body, .. } = function;
    let (known_at, unsettled, may_be_empty) = Default::default();
    let mut search = Search { vars, is_active, likely, depth: 0, known_at, unsettled, may_be_empty, has_found: false };
    search.block(body);
    search.has_found
}

/// Leaves a version with helpers' vector forms to where what they give need not be exact. The function has been marked.
pub fn restrict_versions(function: &mut Function) {
    let (Function { vars, body, .. }, mut limits) = (function, VarMap::new());
    rewrite(body, &mut |mut stmt, block| {
        if let Stmt::If(versions) = &mut stmt
            && let Some(holds) = versions.condition.var().filter(|_| vars.is_version_test(&versions.condition))
        {
            match exactness::of_helpers(&versions.then, vars) {
                limit if limit.is_always() => return block.append(&mut versions.otherwise),
                Exactness::NEVER => {}
                limit => drop(limits.insert(holds, limit)),
            }
        }
        block.push(stmt);
    });
    rewrite(body, &mut |stmt, block| match stmt {
        Stmt::Inst(test) if test.result().is_some_and(|holds| limits.contains_key(&holds)) => {
            let (holds, span) = (test.results[0], test.span);
            let [typed, waived] = [(); 2].map(|()| vars.temporary(Ty::Bool, span));
            block.extend([
                Inst { results: vec![typed], ..test }.into(),
                Inst::new([waived], Op::IsWaived(limits[&holds]), [], span).into(),
                Inst::new([holds], Op::Binary(Binary::And), [typed.into(), waived.into()], span).into(),
            ]);
        }
        other => block.push(other),
    });
}

/// The body of a function of floats with every type specialized, and the guard for that, if one is needed.
pub fn whole_function(function: &mut Function, kind: &FloatKind) -> Option<Option<Inst>> {
    let Function { vars, body, result, .. } = function;
    let span = proc_macro2::Span::call_site();
    let value = vars.temporary(Ty::Float(kind.clone()), span);
    body.push(Inst::new([value], Op::Use, [std::mem::replace(result, value.into()).into()], span).into());
    let Retyped { before, body: typed, guards, .. } = retype(std::mem::take(body), vars, kind)?;
    *body = [before, typed].concat();
    crate::opt::simplify(function);
    let holds = function.vars.temporary(Ty::Bool, span);
    Some((!guards.is_empty()).then(|| Guard::all(&guards, holds, span)))
}

struct Search<'a> {
    vars: &'a mut Vars,
    is_active: &'a dyn Fn(&Inst) -> bool,
    likely: &'a FloatKind,
    depth: usize,
    /// The depth of the block from which on rustc knows each local's type.
    known_at: VarMap<usize>,
    /// Variables such as an empty `Vec`, whose types rustc may not have inferred yet. A guard would decide wrongly.
    unsettled: VarSet,
    /// Variables that have been without a value, so that a guard can name them only where the loop reads them.
    may_be_empty: VarSet,
    has_found: bool,
}

/// Guards that go as far out as their variables allow, so that no loop has to store their result.
struct Pending {
    depth: usize,
    code: Block,
}

impl Search<'_> {
    /// Returns the guards that belong before the statement that this block is in.
    fn block(&mut self, block: &mut Block) -> Vec<Pending> {
        let mut outer = Vec::new();
        for mut stmt in std::mem::take(block) {
            let mut pending = Vec::new();
            if let Some((versions, guards)) = if let Stmt::Loop(repeat) = &stmt { self.versions(repeat) } else { None }
            {
                (stmt, pending, self.has_found) = (versions, vec![guards], true);
            } else {
                self.depth += 1;
                stmt.blocks_mut().into_iter().for_each(|inner| pending.extend(self.block(inner)));
                self.depth -= 1;
            }
            block.extend(pending.extract_if(.., |guards| guards.depth >= self.depth).flat_map(|guards| guards.code));
            outer.extend(pending);
            self.note(&stmt);
            block.push(stmt);
        }
        outer
    }

    fn note(&mut self, stmt: &Stmt) {
        self.known_at.extend(stmt.defined().iter().map(|var| (*var, self.depth)));
        if let Stmt::Declare(var) = stmt {
            self.may_be_empty.insert(*var);
        }
        let Stmt::Inst(inst) = stmt else { return };
        let may_move = !matches!(inst.op, Op::Overloaded(_) | Op::Binary(_) | Op::Same(_) | Op::Use);
        let moved = inst.args.iter().filter(|arg| may_move && matches!(arg, Arg::Value(_) | Arg::Read(_)));
        let moved = moved.filter_map(|arg| arg.source()?.as_var()).filter(|var| !self.vars[*var].ty.is_copy());
        self.may_be_empty.extend(moved.filter(|var| matches!(self.vars[*var].role, Role::Mutable)));
        if matches!(inst.op, Op::Store | Op::Push)
            && inst.args[1].root().is_none_or(|var| !self.unsettled.contains(&var))
        {
            let settled = inst.written().map(|place| place.root).filter(|root| self.unsettled.remove(root));
            self.known_at.extend(settled.map(|root| (root, self.depth)));
        }
        let is_open = match &inst.op {
            Op::Opaque(_) | Op::Pure(_) | Op::Convert(_) => true,
            Op::Construct(Constructor::Vec) if inst.args.is_empty() => true,
            _ => inst.roots().any(|var| self.unsettled.contains(&var)),
        };
        let is_unknown = |var: &&Var| !self.vars[**var].ty.is_fully_known() && self.vars[**var].annotation.is_none();
        self.unsettled.extend(inst.results.iter().filter(|_| is_open).filter(is_unknown));
    }

    fn versions(&mut self, repeat: &Loop) -> Option<(Stmt, Pending)> {
        let is_unknown = |inst: &Inst| match inst.op {
            Op::Use | Op::Same(_) | Op::Store => {
                inst.args.iter().any(|arg| *self.vars.arg_ty(arg).peeled() == Ty::Unknown)
                    && inst.results.iter().all(|var| self.vars[*var].ty != Ty::Int)
            }
            _ => matches!(inst.op, Op::Overloaded(_) | Op::Call(_)),
        };
        // Only a call that is differentiated is sure to be of something that can be imported.
        let lacks_derivative = |inst: &Inst| matches!(inst.op, Op::Call(_)) && !(self.is_active)(inst);
        let any = |test: &dyn Fn(&Inst) -> bool| any_inst(&repeat.body, test);
        if !any(&is_unknown) || !any(self.is_active) || any(&lacks_derivative) || !is_plain_nest(repeat, self.vars) {
            return None;
        }
        let kind = float_kind(&repeat.body, self.vars).unwrap_or_else(|| self.likely.clone());
        let (mut otherwise, mut code) = (vec![Stmt::Loop(repeat.clone())], Block::new());
        each_stmt_mut(&mut otherwise, &mut |stmt| {
            if let Stmt::Loop(repeat) = stmt {
                code.extend(name_start(repeat, self.vars));
            }
        });
        let [Stmt::Loop(original)] = &otherwise[..] else { unreachable!("it was made from a loop") };
        let copy = fresh_copy(original, self.vars);
        let Retyped { before, mut body, after, guards } = retype(vec![Stmt::Loop(copy)], self.vars, &kind)?;
        idioms::find_updates(&mut body, self.vars);
        idioms::find_selects(&mut body, self.vars);
        idioms::find_reciprocals(&mut body, self.vars);
        hoist::hoist_invariants(&mut body, self.vars);
        numbering::reuse_in(&mut body, self.vars);

        let roots: Vec<_> = guards.iter().filter_map(Guard::root).collect();
        let is_short =
            matches!(&repeat.kind, LoopKind::Range { end, .. } if end.as_int().is_some_and(|end| end < MIN_TRIPS));
        let gains = match &body[..] {
            [.., Stmt::Loop(typed)] if guards.iter().any(Guard::is_for_vectors) => would_vectorize(typed, self.vars),
            _ => !is_short,
        };
        let mut assigned = VarSet::new();
        each_inst(&repeat.body, &mut |inst| assigned.extend(inst.written().filter_map(Place::as_var)));
        let is_untestable =
            |root| self.unsettled.contains(root) || (self.may_be_empty.contains(root) && assigned.contains(root));
        if !gains || guards.is_empty() || roots.iter().any(is_untestable) {
            return None;
        }
        let holds = self.vars.add(Name::VersionTest, Ty::Bool, Role::Value, repeat.span);
        let depth_of =
            |root| if self.may_be_empty.contains(root) { Some(&self.depth) } else { self.known_at.get(root) };
        let depth = roots.iter().filter_map(depth_of).copied().max().unwrap_or(0);
        let then = [before, body, after].concat();
        code.push(Guard::all(&guards, holds, repeat.span).into());
        Some((Stmt::If(If { condition: holds.into(), then, otherwise }), Pending { depth, code }))
    }
}
