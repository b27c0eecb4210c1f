//! Rust that the IR carries from lowering to emission without modelling it.

use std::fmt;
use std::hash::{Hash, Hasher};

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};

use super::Var;

/// Tokens that can be spliced into other tokens. All that a pass may know of them is their [`Meaning`].
///
/// A [`Placeholder`] in them stands for a variable or an argument, and `__rt` for the runtime.
#[derive(Clone, Default)]
pub struct Code {
    tokens: TokenStream,
    meaning: Meaning,
}

/// What some code does, as whoever wrote it has said. `a` and `b` are its arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Unknown,
    /// `a as T`
    Cast,
    /// A generic float made by one of `FromPrimitive`'s functions.
    FromPrimitive,
    /// A copy of `a`, if that is a number or a reference to one.
    Copy,
    /// The reference `a`, for plain code that is given what it points to as well.
    Alias,
    /// The tuple `a`, or a tuple of references to its parts if it is a reference.
    Parts,
    /// What `?` returns for `a`. Only its use tells its type.
    Failure,
    /// `-a`, of an integer.
    Negation,
    NegativeInteger,
    /// The length of `a`, which may not be a sequence.
    Length,
    /// `a`, of any integer type, as a `usize`.
    AsIndex,
    /// The smaller of two `usize`s.
    Min,
    /// A `usize` that is at most `a`.
    AtMostFirst,
    /// The type `_`.
    Inferred,
    /// A path that starts at the item of this name in the current module, or at `Self`.
    Item(String),
    /// A path to the function with this key, whose companion a module hides. See the runtime's `FunctionKey`.
    Keyed(u64),
}

#[allow(non_snake_case)]
pub fn Code(tokens: TokenStream) -> Code {
    Code::new(tokens)
}

impl Code {
    pub fn new(tokens: impl ToTokens) -> Self {
        Self::meaning(Meaning::Unknown, tokens)
    }

    pub fn meaning(meaning: Meaning, tokens: impl ToTokens) -> Self {
        Self { tokens: tokens.into_token_stream(), meaning }
    }

    /// Code that the compiler itself has put together as text.
    pub fn written(meaning: Meaning, text: &str) -> Self {
        Self { tokens: text.parse().expect("it is made of tokens"), meaning }
    }

    pub fn means(&self) -> &Meaning {
        &self.meaning
    }

    /// A [cast](Meaning::Cast) of `source`, in parentheses.
    pub fn cast_of(&self, source: &TokenStream) -> TokenStream {
        let cast = self.tokens.clone().into_iter().skip(1);
        quote!((#source #(#cast)*))
    }

    /// The text, to show to a person.
    pub fn for_message(&self) -> String {
        self.tokens.to_string()
    }
}

impl From<TokenStream> for Code {
    fn from(tokens: TokenStream) -> Self {
        Self::new(tokens)
    }
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.meaning.fmt(f)
    }
}

/// Equal code is spelled alike, token for token.
impl PartialEq for Code {
    fn eq(&self, other: &Self) -> bool {
        are_alike(self.tokens.clone(), other.tokens.clone())
    }
}

impl Eq for Code {}

/// Tokens are slow to walk, and seldom all that tells two keys apart.
impl Hash for Code {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

fn are_alike(a: TokenStream, b: TokenStream) -> bool {
    let mut others = b.into_iter();
    let is_matched = |token| match (token, others.next()) {
        (TokenTree::Ident(a), Some(TokenTree::Ident(b))) => a == b,
        (TokenTree::Punct(a), Some(TokenTree::Punct(b))) => a.as_char() == b.as_char(),
        (TokenTree::Literal(a), Some(TokenTree::Literal(b))) => a.to_string() == b.to_string(),
        (TokenTree::Group(a), Some(TokenTree::Group(b))) => {
            a.delimiter() == b.delimiter() && are_alike(a.stream(), b.stream())
        }
        _ => false,
    };
    a.into_iter().all(is_matched) && others.next().is_none()
}

/// A path of an expression or a type, as a `use` needs it. In edition 2015 that would start from the crate's root, so the
/// first name gets our edition.
pub fn for_import(path: &dyn ToTokens) -> TokenStream {
    let mut tokens = Vec::from_iter(path.to_token_stream());
    if let Some(TokenTree::Ident(first)) = tokens.first_mut().filter(|first| first.to_string() != "$crate") {
        first.set_span(Span::call_site().located_at(first.span()));
    }
    tokens.into_iter().collect()
}

/// The `use` items and macros of the blocks around some of the user's code, outermost first. Lowering flattens blocks,
/// so they go with each piece of code that may need them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Imports(pub Vec<Code>);

impl Imports {
    /// An expression that evaluates `code` with them in scope.
    pub fn around(&self, code: TokenStream) -> TokenStream {
        self.0.iter().rfold(code, |inner, items| quote!({ #items #inner }))
    }

    /// The same for code with a meaning, which it keeps unless it is a cast: that may now name an imported type.
    pub fn enclose(&self, code: &mut Code) {
        code.tokens = self.around(std::mem::take(&mut code.tokens));
        if !self.0.is_empty() && code.meaning == Meaning::Cast {
            code.meaning = Meaning::Unknown;
        }
    }
}

/// An identifier in [`Code`] that emission replaces.
pub enum Placeholder {
    /// `__ad_v7` is variable 7.
    Var(Var),
    /// `__arg0` is the instruction's first argument.
    Arg(usize),
}

impl Placeholder {
    pub fn name(&self) -> String {
        match self {
            Self::Var(var) => format!("__ad_v{}", var.0),
            Self::Arg(index) => format!("__arg{index}"),
        }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let var = name.strip_prefix("__ad_v").and_then(|index| Some(Self::Var(Var(index.parse().ok()?))));
        var.or_else(|| Some(Self::Arg(name.strip_prefix("__arg")?.parse().ok()?)))
    }
}
