//! Calls of macros: which are standard, and what their arguments are.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Expr, Ident, Token};

use super::exprs::last_name;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MacroKind {
    /// Looks at its arguments, and gives text, an error or nothing.
    Observes,
    /// The same, if it is a logging crate's.
    Logs,
    Matches,
    Diverges,
    /// `bail!`, which returns an `Err`.
    Bails,
    /// `ensure!`, which may.
    Ensures,
    Vec,
    Dbg,
    /// `izip!`
    Zip,
    /// `iproduct!`
    Product,
    Unknown,
}

impl MacroKind {
    pub fn of(call: &syn::Macro) -> Self {
        match last_name(&call.path).trim_start_matches("debug_") {
            "assert" | "assert_eq" | "assert_ne" | "format" | "write" | "writeln" => Self::Observes,
            "print" | "println" | "eprint" | "eprintln" | "hprintln" => Self::Observes,
            // With no message it may well be a matrix's trace or a logarithm.
            "trace" | "debug" | "info" | "warn" | "error" | "log" if has_message(call) => Self::Logs,
            "anyhow" | "eyre" | "format_err" => Self::Observes,
            "bail" => Self::Bails,
            "ensure" => Self::Ensures,
            "matches" => Self::Matches,
            "panic" | "unreachable" | "unimplemented" | "todo" => Self::Diverges,
            "vec" => Self::Vec,
            "dbg" => Self::Dbg,
            "izip" => Self::Zip,
            "iproduct" => Self::Product,
            _ => Self::Unknown,
        }
    }
}

fn has_message(call: &syn::Macro) -> bool {
    let is_text = |token: TokenTree| match token {
        TokenTree::Literal(literal) => literal.to_string().trim_start_matches(['r', '#']).starts_with('"'),
        // What a `macro_rules!` passes on.
        TokenTree::Group(group) => group.delimiter() == Delimiter::None && group.to_string().contains('"'),
        _ => false,
    };
    call.tokens.clone().into_iter().any(is_text)
}

/// Whether the call may expand to statements, whose variables the rest of the block sees.
pub fn may_declare(call: &syn::StmtMacro) -> bool {
    call.semi_token.is_some() && MacroKind::of(&call.mac) == MacroKind::Unknown
}

pub fn as_expr(call: &syn::Macro) -> Expr {
    Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.clone() })
}

/// The two parts of `vec![element; len]`.
pub fn repetition(call: &syn::Macro) -> Option<(Expr, Expr)> {
    let parse = |input: ParseStream<'_>| {
        let element = input.parse()?;
        input.parse::<Token![;]>()?;
        Ok((element, input.parse()?))
    };
    call.parse_body_with(parse).ok()
}

pub fn macro_arguments(call: &syn::Macro) -> Option<Punctuated<Expr, Token![,]>> {
    call.parse_body_with(Punctuated::parse_terminated).ok()
}

/// Lets `visit` change each argument of a standard macro. Returns whether it is one, and they could be parsed.
pub fn visit_arguments(call: &mut syn::Macro, visit: &mut dyn FnMut(&mut Expr)) -> bool {
    call.tokens = match (MacroKind::of(call), repetition(call), macro_arguments(call)) {
        (MacroKind::Vec, Some((mut element, mut len)), _) => {
            visit(&mut element);
            visit(&mut len);
            quote!(#element; #len)
        }
        (MacroKind::Unknown | MacroKind::Matches, ..) | (.., None) => return false,
        (.., Some(arguments)) => {
            let mut arguments = Vec::from_iter(arguments);
            arguments.iter_mut().for_each(visit);
            quote!(#(#arguments),*)
        }
    };
    true
}

/// The names in `{name}` and `{:name$}` in the string literals of a macro call, with the literal's hygiene.
pub fn format_captures(tokens: TokenStream) -> Vec<Ident> {
    let captures = |text: String, span: Span| -> Vec<Ident> {
        let text = text.replace("{{", "");
        let fields = text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let names = fields.flat_map(|field| {
            let (name, format) = field.split_once(':').unwrap_or((field, ""));
            let counts = format.split_inclusive('$').filter_map(|part| part.strip_suffix('$'));
            let counts = counts.filter_map(|part| part.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
            counts.map(|count| count.trim_start_matches('0')).chain([name.trim()])
        });
        let is_word = |name: &&str| {
            name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
                && *name != "_"
                && (name.is_ascii() || syn::parse_str::<Ident>(name).is_ok())
        };
        names.filter(is_word).map(|name| Ident::new(name, span)).collect()
    };
    let of_token = |token| match token {
        TokenTree::Literal(literal) => captures(literal.to_string(), literal.span()),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => format_captures(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of_token).collect()
}
