//! Small questions about patterns.

use syn::{Expr, Pat, PatIdent};

use crate::visit::{self, Visit};

pub fn split_guard(pattern: &Pat) -> (&Pat, Option<&Expr>) {
    if let Pat::Guard(guarded) = pattern { (&guarded.pat, Some(&guarded.guard)) } else { (pattern, None) }
}

/// Every lone name in the pattern, once.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Finder<'p>(Vec<&'p PatIdent>);
    impl<'p> Visit<'p> for Finder<'p> {
        fn visit_pat_ident(&mut self, binding: &'p PatIdent) {
            if self.0.iter().all(|known| known.ident != binding.ident) {
                self.0.push(binding);
            }
            visit::visit_pat_ident(self, binding);
        }

        fn visit_expr(&mut self, _: &'p Expr) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_pat(pattern);
    finder.0
}
