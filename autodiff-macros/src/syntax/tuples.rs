//! How long the tuples or arrays are that a call such as `tuple_windows()` gives. rustc infers that from a later pattern.

use syn::{Block, Expr, ExprMethodCall, Pat, Type};

use super::exprs::bare;
use super::types::type_arguments;
use crate::visit::{self, Visit};

/// Adaptors whose items are those of their receiver.
const PASSING: &[&str] = &["by_ref", "filter", "rev", "skip", "skip_while", "step_by", "take", "take_while"];

/// Without a pattern or a turbofish to go by, pairs are the likeliest. rustc has to confirm the answer.
pub fn tuple_len(call: &ExprMethodCall, body: &Block) -> usize {
    if let Some(Type::Tuple(tuple)) = call.turbofish.iter().flat_map(type_arguments).next() {
        return tuple.elems.len();
    }
    pattern_len(call, body).unwrap_or(2)
}

/// The length of the pattern that takes apart what the call gives.
pub fn pattern_len(call: &ExprMethodCall, body: &Block) -> Option<usize> {
    let mut search = Search { call, variables: Vec::new(), found: None };
    search.visit_block(body);
    search.found
}

struct Search<'a> {
    call: &'a ExprMethodCall,
    variables: Vec<(&'a syn::Ident, &'a Expr)>,
    found: Option<usize>,
}

fn inner(pattern: &Pat) -> &Pat {
    match pattern {
        Pat::Type(typed) => inner(&typed.pat),
        Pat::Reference(reference) => inner(&reference.pat),
        Pat::TupleStruct(some) if some.elems.len() == 1 => inner(&some.elems[0]),
        other => other,
    }
}

impl<'a> Search<'a> {
    /// `pattern` takes apart what `source` gives, be that an iterator or an `Option`.
    fn follow(&mut self, source: &'a Expr, pattern: &Pat) {
        let (Pat::Tuple(syn::PatTuple { elems, .. }) | Pat::Slice(syn::PatSlice { elems, .. })) = inner(pattern) else {
            return;
        };
        let call = match bare(source) {
            Expr::MethodCall(call) => call,
            Expr::Try(attempt) => return self.follow(&attempt.expr, pattern),
            Expr::Path(path) => {
                let Some(at) = self.variables.iter().rposition(|(name, _)| path.path.is_ident(*name)) else { return };
                let later = self.variables.split_off(at);
                self.follow(later[0].1, pattern);
                return self.variables.extend(later);
            }
            _ => return,
        };
        let is_sought =
            call.method == self.call.method && call.method.span().start() == self.call.method.span().start();
        match (call.method.to_string().as_str(), Vec::from_iter(elems).as_slice()) {
            ("split_first_chunk", [Pat::Slice(chunk), _]) | ("split_last_chunk", [_, Pat::Slice(chunk)])
                if is_sought =>
            {
                self.found = Some(chunk.elems.len());
            }
            (name, parts) if is_sought && !name.starts_with("split_") && name != "as_chunks" => {
                self.found = Some(parts.len())
            }
            ("enumerate", [_, item]) => self.follow(&call.receiver, item),
            ("zip" | "zip_eq", [first, second]) => {
                self.follow(&call.receiver, first);
                call.args.iter().for_each(|other| self.follow(other, second));
            }
            ("unwrap" | "expect" | "next" | "last" | "ok_or" | "copied", _) => self.follow(&call.receiver, pattern),
            (name, _) if PASSING.contains(&name) => self.follow(&call.receiver, pattern),
            _ => {}
        }
    }
}

impl<'a> Visit<'a> for Search<'a> {
    fn visit_local(&mut self, local: &'a syn::Local) {
        visit::visit_local(self, local);
        match (inner(&local.pat), &local.init) {
            (Pat::Ident(binding), Some(init)) => self.variables.push((&binding.ident, &init.expr)),
            (pattern, Some(init)) => self.follow(&init.expr, pattern),
            (_, None) => {}
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::ForLoop(each) => self.follow(&each.expr, &each.pat),
            Expr::Let(binding) => self.follow(&binding.expr, &binding.pat),
            Expr::Match(cases) => cases.arms.iter().for_each(|arm| self.follow(&cases.expr, &arm.pat)),
            Expr::MethodCall(call) => {
                if let Some(Expr::Closure(closure)) = call.args.last().map(bare) {
                    closure.inputs.last().into_iter().for_each(|item| self.follow(&call.receiver, item));
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }
}
