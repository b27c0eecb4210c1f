//! The standard macros. Any other is plain code.

use proc_macro2::{Delimiter, TokenTree};
use quote::quote;
use syn::parse::ParseStream;
use syn::{Expr, Token, parse_quote};

use super::mentions::{Access, Mentions, macro_arguments};
use super::opaque::PLAIN_CODE;
use super::value::Val;
use super::{Lowered, Lowerer};
use crate::ir::{Arg, Constructor, Operand, SeqKind, Ty};
use crate::visit::Visit;

const UNKNOWN_MACRO: &str = "a derivative would flow through this macro, which cannot be looked into; \
                             write out its expansion, or wrap it in `detach(..)`";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MacroKind {
    /// Looks at its arguments, and gives text or nothing.
    Observes,
    /// The same, if it is a logging crate's.
    Logs,
    Matches,
    Diverges,
    Vec,
    Dbg,
    Unknown,
}

impl MacroKind {
    pub fn of(call: &syn::Macro) -> Self {
        let name = call.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default();
        match name.trim_start_matches("debug_") {
            "assert" | "assert_eq" | "assert_ne" | "print" | "println" | "eprint" | "eprintln" | "hprintln" => {
                Self::Observes
            }
            "format" | "write" | "writeln" => Self::Observes,
            // With no message it may well be a matrix's trace or a logarithm.
            "trace" | "debug" | "info" | "warn" | "error" | "log" if has_message(call) => Self::Logs,
            "matches" => Self::Matches,
            "panic" | "unreachable" | "unimplemented" | "todo" => Self::Diverges,
            "vec" => Self::Vec,
            "dbg" => Self::Dbg,
            _ => Self::Unknown,
        }
    }
}

impl Lowerer<'_> {
    pub(super) fn macro_expr(&mut self, expr: &Expr, call: &syn::Macro) -> Lowered<Val> {
        match MacroKind::of(call) {
            kind @ (MacroKind::Observes | MacroKind::Logs | MacroKind::Matches) => {
                self.doubt_here();
                self.opaque(
                    expr,
                    self.refusal(PLAIN_CODE),
                    if kind == MacroKind::Matches { Ty::Bool } else { Ty::Constant },
                )
            }
            MacroKind::Diverges => self.opaque(expr, None, Ty::Unknown),
            MacroKind::Vec => self.vec_macro(call),
            MacroKind::Dbg => {
                let arguments = arguments(call).unwrap_or_default();
                let [argument] = arguments.as_slice() else { return Err(self.unsupported(PLAIN_CODE)) };
                self.claim_macro(&call.path);
                let val = self.expr(argument)?;
                let (path, depth) = (&call.path, self.scope.depth());
                self.scope.bind(&parse_quote!(value), val.clone());
                let shown = self.opaque(&parse_quote!({ #path!(&value); }), None, Ty::UNIT);
                self.scope.truncate(depth);
                shown.and(Ok(val))
            }
            MacroKind::Unknown => Err(self.unsupported(UNKNOWN_MACRO)),
        }
    }

    /// It may expand to statements, so it keeps its semicolon, and those may declare again a variable that it is given.
    pub(super) fn unknown_statement(&mut self, call: &syn::Macro, following: &[syn::Stmt]) -> Lowered<Val> {
        let (mut given, mut later) = (Vec::<syn::Ident>::new(), Mentions::default());
        following.iter().for_each(|stmt| later.visit_stmt(stmt));
        for (name, _) in
            Mentions::of_tokens(call.tokens.clone()).names.iter().filter(|(_, access)| *access != Access::Formatted)
        {
            let is_used_later = later.names.iter().any(|(other, _)| other == name);
            given.extend(
                (is_used_later && !given.contains(name) && self.scope.get(name).is_some()).then(|| name.clone()),
            );
        }
        // A constant number is taken out again. Anything else has to outlive the block, or rustc refuses.
        let is_number = |name: &syn::Ident| {
            let val = &self.scope.get(name).expect("it is in scope").val;
            matches!(val, Val::Operand(_)) && self.ty(val).is_scalar() && !self.is_tracked(val)
        };
        let is_constant = !self.needs_lowering(&parse_quote!(#call));
        let (numbers, others): (Vec<_>, Vec<_>) = given.into_iter().partition(|name| is_constant && is_number(name));
        let code = parse_quote!({ let (_, __numbers) = { #call; ((#(&#others,)*), (#(#numbers,)*)) }; __numbers });
        let ty = Ty::Tuple(vec![Ty::Unknown; numbers.len()]);
        let expr = Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.clone() });
        let taken = self.located(&expr, |this| this.opaque(&code, this.refusal(UNKNOWN_MACRO), ty))?;
        for (index, name) in numbers.iter().enumerate() {
            let number = self.field(taken.clone(), &index.into())?;
            let number = self.read(number);
            self.scope.bind(name, number);
        }
        Ok(Val::UNIT)
    }

    fn vec_macro(&mut self, call: &syn::Macro) -> Lowered<Val> {
        self.claim_macro(&call.path);
        if let Some((element, len)) = repetition(call) {
            let (element, len) = (self.expr(&element)?, self.expr(&len)?);
            let ty = Ty::Seq(SeqKind::Vec, self.ty(&element).into());
            let len = self.integer(len)?;
            if let Val::Operand(Operand::Var(var)) = element {
                self.check_clones(Arg::Ref(var.into()), quote!(::core::slice::from_ref(__arg0)));
            }
            return Ok(self.construct(Constructor::RepeatVec, vec![element, len.into()], ty)?.into());
        }
        let elements = arguments(call).ok_or_else(|| self.unsupported(PLAIN_CODE))?;
        self.sequence_literal(SeqKind::Vec, elements.iter())
    }
}

fn has_message(call: &syn::Macro) -> bool {
    let is_text = |token: TokenTree| match token {
        TokenTree::Literal(literal) => literal.to_string().ends_with(['"', '#']),
        // What a `macro_rules!` passes on.
        TokenTree::Group(group) => group.delimiter() == Delimiter::None && group.to_string().contains('"'),
        _ => false,
    };
    call.tokens.clone().into_iter().any(is_text)
}

fn arguments(call: &syn::Macro) -> Option<Vec<Expr>> {
    Some(macro_arguments(call)?.into_iter().collect())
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
