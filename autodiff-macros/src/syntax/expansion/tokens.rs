//! Tokens as `macro_rules!` counts them, for which `+=` and `'a` are one each.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};

use super::marks;

const OPERATORS: &[&str] = &[
    "::", "->", "<-", "=>", "==", "!=", "<=", ">=", "&&", "||", "..", "...", "..=", "<<", ">>", "<<=", ">>=", "+=",
    "-=", "*=", "/=", "%=", "^=", "&=", "|=",
];

#[derive(Clone)]
pub struct Token(pub Vec<TokenTree>);

impl Token {
    /// Without marks. A group has none.
    pub fn text(&self) -> String {
        let leaves = self.0.iter().filter(|tree| !matches!(tree, TokenTree::Group(_)));
        leaves.map(|tree| marks::split(tree).0).collect()
    }

    pub fn group(&self) -> Option<&Group> {
        if let TokenTree::Group(group) = &self.0[0] { Some(group) } else { None }
    }

    pub fn is_group(&self, delimiter: Delimiter) -> bool {
        self.group().is_some_and(|group| group.delimiter() == delimiter)
    }

    fn continues_with(&self, next: &TokenTree) -> bool {
        match (self.0.last(), next) {
            (Some(TokenTree::Punct(last)), TokenTree::Ident(_)) => last.as_char() == '\'',
            (Some(TokenTree::Punct(last)), TokenTree::Punct(next)) => {
                last.spacing() == Spacing::Joint && OPERATORS.contains(&format!("{}{next}", self.text()).as_str())
            }
            _ => false,
        }
    }
}

pub fn split(stream: TokenStream) -> Vec<Token> {
    let mut tokens = Vec::<Token>::new();
    for tree in stream {
        match tokens.last_mut().filter(|last| last.continues_with(&tree)) {
            Some(last) => last.0.push(tree),
            None => tokens.push(Token(vec![tree])),
        }
    }
    // Or it would join whatever an expansion puts after it.
    for token in &mut tokens {
        if let Some(TokenTree::Punct(last)) = token.0.last_mut() {
            let span = last.span();
            *last = Punct::new(last.as_char(), Spacing::Alone);
            last.set_span(span);
        }
    }
    tokens
}

pub fn joined(tokens: &[Token]) -> TokenStream {
    tokens.iter().flat_map(|token| token.0.clone()).collect()
}
