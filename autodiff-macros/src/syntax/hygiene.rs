//! Telling apart two names that are spelled alike, one of which a `macro_rules!` made.
//!
//! Stable Rust lets a macro copy a span's hygiene but not compare it. It shows only in the span's debug text, which is
//! no contract. So the text is never parsed, and is trusted only if it agrees with what `std` does promise of
//! `mixed_site`, `located_at` and `resolved_at`. Otherwise all names count as one [`Hygiene`], and rustc is asked to
//! [confirm](confirm_alike) that, so that a body which needs them told apart does not compile.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;
use syn::ext::IdentExt;

use super::exprs::is_capitalised;
use super::mentions::Mentions;
use super::walk::{idents, is_punct, leaves};
use crate::visit::Visit;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hygiene(u64);

impl Hygiene {
    pub fn of(span: Span) -> Self {
        if Self::is_readable(span) { Self::read(span) } else { Self(0) }
    }

    /// At one fixed location, so that nothing else can differ.
    fn read(span: Span) -> Self {
        let mut hasher = DefaultHasher::new();
        format!("{:?}", Span::call_site().resolved_at(span)).hash(&mut hasher);
        Self(hasher.finish())
    }

    /// A property of the compiler, so any `sample` gives the same answer.
    fn is_readable(sample: Span) -> bool {
        static IS_READABLE: OnceLock<bool> = OnceLock::new();
        *IS_READABLE.get_or_init(|| {
            let mixed = Span::mixed_site();
            Self::read(mixed) != Self::read(Span::call_site())
                && Self::read(sample) == Self::read(mixed.resolved_at(sample))
                && Self::read(mixed) == Self::read(mixed.located_at(sample))
        })
    }
}

/// Whether the two are one name, in spelling and in hygiene.
pub fn is_same_name(a: &Ident, b: &Ident) -> bool {
    a.unraw() == b.unraw() && Hygiene::of(a.span()) == Hygiene::of(b.span())
}

/// Statements that compile only if `used` sees the variable `declared`.
pub fn confirm_sees(used: &Ident, declared: &Ident) -> TokenStream {
    quote!(let #declared = __rt::resolve::Probed; let _: __rt::resolve::Probed = #used;)
}

/// Where hygiene cannot be read, checks that the variables and labels that are spelled alike see one another.
pub fn confirm_alike(params: &[&syn::Pat], body: &syn::Block) -> Vec<TokenStream> {
    if Hygiene::is_readable(body.brace_token.span.join()) {
        return Vec::new();
    }
    let mut mentions = Mentions::default();
    params.iter().for_each(|pattern| mentions.visit_pat(pattern));
    mentions.visit_block(body);
    let (tokens, mut declared) = (leaves(body), mentions.bound);
    for definition in tokens.windows(3).filter(|three| is_punct(&three[0], '\'') && is_punct(&three[2], ':')) {
        declared.extend(idents(&definition[1]));
    }
    declared.retain(|name| name != "self" && !is_capitalised(name));
    let used: Vec<_> = idents(body).into_iter().chain(mentions.names.into_iter().map(|(name, _)| name)).collect();
    let uses_of =
        |name| used.iter().filter(|used| is_same_name(used, name)).map(|used| confirm_sees(used, name)).collect();
    declared.iter().map(uses_of).collect()
}
