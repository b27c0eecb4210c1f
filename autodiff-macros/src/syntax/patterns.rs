//! Small questions about patterns.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, Ident, Pat, PatIdent};

use super::exprs::{is_capitalised, standard_variant};
use super::walk::{Node, idents};
use crate::visit::{self, VisitMut};

pub fn split_guard(pattern: &Pat) -> (&Pat, Option<&Expr>) {
    if let Pat::Guard(guarded) = pattern { (&guarded.pat, Some(&guarded.guard)) } else { (pattern, None) }
}

/// The patterns and macros in a pattern, itself included, but not those in its guards.
fn nodes(pattern: &Pat) -> Vec<Node<'_>> {
    let mut nodes = Vec::new();
    Node::Pat(pattern).walk(&mut |node| {
        nodes.push(node);
        !matches!(node, Node::Expr(_))
    });
    nodes
}

/// Every lone name in the pattern, once.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    let mut found = Vec::<&PatIdent>::new();
    for node in nodes(pattern) {
        if let Node::Pat(Pat::Ident(binding)) = node
            && found.iter().all(|known| known.ident != binding.ident)
        {
            found.push(binding);
        }
    }
    found
}

/// Whether a macro in the pattern is given a name that it might bind.
pub fn hides_names(pattern: &Pat) -> bool {
    let may_bind = |name: &Ident| name.to_string().starts_with(char::is_lowercase);
    nodes(pattern).iter().any(|node| matches!(node, Node::Macro(call) if idents(&call.tokens).iter().any(may_bind)))
}

/// A name with nothing around it, which may be a constant's.
pub fn lone_name(binding: &PatIdent) -> Option<&Ident> {
    (binding.by_ref.is_none() && binding.mutability.is_none() && binding.subpat.is_none()).then_some(&binding.ident)
}

pub fn is_error(pattern: &Pat) -> bool {
    matches!(pattern, Pat::TupleStruct(tuple) if standard_variant(&tuple.path) == "Err")
}

pub fn is_success(pattern: &Pat) -> bool {
    matches!(split_guard(pattern).0, Pat::TupleStruct(tuple) if standard_variant(&tuple.path) == "Ok")
}

pub fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        other => matches!(other, Pat::Rest(_)),
    }
}

pub fn subpatterns(pattern: &Pat) -> Vec<&Pat> {
    match pattern {
        Pat::Tuple(tuple) => tuple.elems.iter().collect(),
        Pat::TupleStruct(tuple) => tuple.elems.iter().collect(),
        Pat::Slice(slice) => slice.elems.iter().collect(),
        Pat::Struct(fields) => fields.fields.iter().map(|field| &*field.pat).collect(),
        Pat::Reference(reference) => vec![&reference.pat],
        _ => Vec::new(),
    }
}

/// The pattern as a pure test, which moves nothing out of the value.
pub fn without_bindings(pattern: &Pat) -> TokenStream {
    struct Eraser;
    impl VisitMut for Eraser {
        fn visit_pat_mut(&mut self, pattern: &mut Pat) {
            visit::visit_pat_mut(self, pattern);
            let Pat::Ident(binding) = pattern else { return };
            match &binding.subpat {
                Some((_, inner)) => *pattern = (**inner).clone(),
                None if is_capitalised(&binding.ident) => {}
                None => *pattern = Pat::Verbatim(quote!(_)),
            }
        }

        fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
            field.colon_token.get_or_insert_default();
            self.visit_pat_mut(&mut field.pat);
        }
    }
    let mut pattern = pattern.clone();
    Eraser.visit_pat_mut(&mut pattern);
    quote!(#pattern)
}

/// The patterns that one arm stands for. A guard that fails is tried again for each later alternative that matches,
/// so each gets an arm of its own.
pub fn tries(pattern: &Pat) -> Vec<Pat> {
    let Pat::Guard(guarded) = pattern else { return vec![pattern.clone()] };
    let may_act =
        |node| matches!(node, Node::Expr(Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Block(_)));
    let is_rerun_seen = Node::Expr(&guarded.guard).any(&may_act);
    let case = |takes| {
        let (mut case, mut splitter) = (guarded.clone(), Splitter { takes, count: None, is_rerun_seen });
        splitter.visit_pat_mut(&mut case.pat);
        (splitter.count, Pat::Guard(case))
    };
    case(0).0.map_or(vec![pattern.clone()], |count| (0..count).flat_map(|takes| tries(&case(takes).1)).collect())
}

/// Replaces the first list of alternatives that a guard could tell apart by one of them.
struct Splitter {
    takes: usize,
    /// How many there were.
    count: Option<usize>,
    is_rerun_seen: bool,
}

impl VisitMut for Splitter {
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match &*pattern {
            _ if self.count.is_some() => {}
            Pat::Or(cases) if self.is_rerun_seen || !bindings(pattern).is_empty() => {
                self.count = Some(cases.cases.len());
                *pattern = cases.cases[self.takes].clone();
            }
            _ => visit::visit_pat_mut(self, pattern),
        }
    }
}
