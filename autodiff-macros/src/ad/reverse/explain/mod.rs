//! What the planner decided, for `EXPLAIN` and `GRAPH`.

mod graph;
mod text;

use proc_macro2::Span;

use super::Verdict;
use super::layout::Layout;
use crate::ir::*;

pub struct Explanation {
    pub text: String,
    pub graph: String,
}

#[derive(Default)]
pub struct Report {
    pub fates: VarMap<Fate>,
    /// The forward instruction of each variable in `fates`, if it has one.
    pub sources: VarMap<Inst>,
    /// What each branch's `Option` holds.
    pub branches: VarMap<Vec<Var>>,
    pub loops: Vec<LoopNote>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Stored,
    Recomputed,
    Inverted,
}

impl Fate {
    /// Its word in the text, and its colour in the graph.
    fn style(self) -> (&'static str, &'static str) {
        [("stored", "orange"), ("recomputed", "lightblue"), ("inverted", "palegreen")][self as usize]
    }
}

pub struct LoopNote {
    pub span: Span,
    pub method: Method,
    /// Why it is not run again, though an attribute asked for that.
    pub declined: Option<String>,
}

/// How a loop is reversed, with what it keeps for each iteration or snapshot.
pub enum Method {
    Tape(Vec<Var>),
    Replay(Vec<Var>),
    Fused,
    Snapshots(Code, Vec<Var>),
}

impl Report {
    /// `verdicts` are the vectorizer's on each sweep, if it ran.
    pub fn explain(&self, function: &Function, vars: &Vars, verdicts: Option<&[Vec<Verdict>; 2]>) -> Explanation {
        Explanation { text: text::text(self, vars, verdicts), graph: graph::graph(self, function, vars) }
    }

    /// The layout of the part of a record whose types are known. The rest is added to `unknown`.
    fn layout(&self, vars: &Vars, record: &[Var], unknown: &mut Vec<Var>) -> Layout {
        let part = |var: &Var| match (self.branches.get(var), Layout::of(&vars[*var].ty)) {
            (Some(inner), _) => Some(self.layout(vars, inner, unknown).optional()),
            (None, None) => {
                unknown.extend((!self.is_shape_of_unknown(vars, *var)).then_some(*var));
                None
            }
            (None, known) => known,
        };
        Layout::tuple(record.iter().filter_map(part).collect::<Vec<_>>())
    }

    /// Most such shapes take no room, and they would bury the rest.
    fn is_shape_of_unknown(&self, vars: &Vars, var: Var) -> bool {
        self.sources.get(&var).is_some_and(|inst| {
            inst.op.is_shape()
                && !matches!(vars.arg_ty(&inst.args[0]).peeled(), Ty::Seq(SeqKind::Vec | SeqKind::Slice, _))
        })
    }

    /// A value, as its author would know it.
    fn describe(&self, vars: &Vars, var: Var) -> String {
        let Some(inst) = self.sources.get(&var) else { return name(vars, var) };
        let read = inst.args.first().and_then(Arg::place).map(|place| place_name(vars, place));
        match (&vars[var].name, &inst.op, read) {
            (name, Op::Forward(callee, _), _) if inst.results[1] == var => {
                let is_wrapper = matches!(name, Name::Given(name) if name == "call");
                let unless = if is_wrapper { " (nothing, if it can be made again)" } else { "" };
                format!("what the call of `{}` keeps{unless}", callee_name(callee))
            }
            (_, Op::Residual(overload), _) => format!("the slopes of `{}`", overload.rule_name()),
            (_, op, Some(read)) if op.is_shape() => format!("the shape of {read}"),
            (Name::Given(_), ..) => name(vars, var),
            (Name::Prefixed("old_", _), _, Some(read)) => format!("the overwritten {read}"),
            (Name::Prefixed("first_", _), _, Some(read)) => format!("{read} before the loop"),
            (_, Op::Use, Some(read)) => read,
            (_, op, _) => format!("the result of `{}`", op_name(op)),
        }
    }
}

pub fn name(vars: &Vars, var: Var) -> String {
    if let Name::Given(name) = &vars[vars.original(var)].name { format!("`{name}`") } else { "a temporary".to_owned() }
}

fn place_name(vars: &Vars, place: &Place) -> String {
    let root = match (&vars[place.root].name, &vars[place.root].role) {
        (Name::Given(root), _) => root.clone(),
        (_, Role::Global(path)) => path.for_message(),
        _ => return name(vars, place.root),
    };
    let step = |step: &Step| match step {
        Step::Field(member) | Step::Variant(_, member) => format!(".{member}"),
        Step::Index(_) | Step::Element(_) | Step::Range { .. } | Step::Through { .. } => "[..]".to_owned(),
        _ => String::new(),
    };
    format!("`{root}{}`", place.path.iter().map(step).collect::<String>())
}

fn callee_name(callee: &Callee) -> String {
    match callee {
        Callee::Free { path, .. } => path.for_message(),
        Callee::Associated { name, .. } | Callee::Method { name, .. } => name.clone(),
        Callee::Closure => "a closure".to_owned(),
        Callee::Linearized(callee) => format!("the tangent of {}", callee_name(callee)),
    }
}

fn op_name(op: &Op) -> String {
    match op {
        Op::Math(prim) | Op::Overloaded(Overload::Prim(prim)) => {
            prim.symbol().map_or(prim.name().to_owned(), String::from)
        }
        Op::Overloaded(overload) => overload.rule_name().to_owned(),
        Op::Binary(binary) => binary.symbol().to_owned(),
        Op::Call(callee) | Op::Forward(callee, _) => callee_name(callee),
        Op::Convert(_) => "as".to_owned(),
        Op::Use | Op::Same(_) => "=".to_owned(),
        Op::Len => "len".to_owned(),
        Op::Not => "!".to_owned(),
        _ => "..".to_owned(),
    }
}
