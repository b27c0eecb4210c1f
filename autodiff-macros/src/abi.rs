//! The calling convention: the hidden names that a caller and its callee agree on.

use proc_macro2::{Ident, Span};

/// The sibling whose result's type says whose method this is, and how it takes its receiver.
pub fn receiver_method(name: &str, span: Span) -> Ident {
    Ident::new(&format!("{}__add_differentiable_or_use_detach", name.trim_start_matches("r#")), span)
}
