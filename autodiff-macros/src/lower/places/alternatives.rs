//! The patterns that one arm of a `match` stands for.

use syn::{Expr, Pat};

use crate::lower::Lowerer;
use crate::syntax::patterns::bindings;
use crate::visit::{self, Visit, VisitMut};

/// A guard that fails is tried again for each later alternative that matches, so each gets an arm of its own.
pub fn tries(pattern: &Pat) -> Vec<Pat> {
    let Pat::Guard(guarded) = pattern else { return vec![pattern.clone()] };
    let mut splitter = Splitter { takes: 0, count: None, is_rerun_seen: may_act(&guarded.guard) };
    splitter.visit_pat_mut(&mut (*guarded.pat).clone());
    let Some(count) = splitter.count else { return vec![pattern.clone()] };
    let case = |takes| {
        let mut case = guarded.clone();
        Splitter { takes, count: None, ..splitter }.visit_pat_mut(&mut case.pat);
        tries(&Pat::Guard(case))
    };
    (0..count).flat_map(case).collect()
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

fn may_act(expr: &Expr) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, expr: &Expr) {
            self.0 |= matches!(expr, Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Block(_));
            visit::visit_expr(self, expr);
        }
    }
    let mut finder = Finder(false);
    finder.visit_expr(expr);
    finder.0
}

impl Lowerer<'_> {
    /// A lone name with arms after it is a constant in whatever case it is written, or else it binds and leaves them
    /// unreachable. As a path, rustc still decides which.
    pub fn as_constant(&self, pattern: &Pat) -> Option<Pat> {
        match pattern {
            Pat::Ident(syn::PatIdent { ident, by_ref: None, mutability: None, subpat: None, .. })
                if !ident.to_string().starts_with(char::is_uppercase) && self.scope.get(ident).is_none() =>
            {
                Some(Pat::Path(syn::parse_quote!(#ident)))
            }
            Pat::Or(cases) => {
                let mut cases = cases.clone();
                for case in &mut cases.cases {
                    *case = self.as_constant(case).unwrap_or_else(|| case.clone());
                }
                Some(Pat::Or(cases))
            }
            _ => None,
        }
    }
}
