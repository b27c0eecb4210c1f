//! The standard macros. Any other is plain code.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::{Expr, parse_quote};

use super::opaque::PLAIN_CODE;
use crate::ir::{Arg, Constructor, SeqKind, Ty};
use crate::lower::calls::lambda::UNRECORDED_CALL;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::{last_name, outermost_calls};
use crate::syntax::macros::{MacroKind, as_expr, macro_arguments, repetition};
use crate::syntax::mentions::{Access, Mentions};
use crate::visit::Visit;

const UNKNOWN_MACRO: &str = "a derivative would flow through this macro, which cannot be looked into; \
                             define it in the body or in a marked `mod` around it, or wrap it in `detach(..)`";

impl Lowerer<'_> {
    pub fn macro_expr(&mut self, expr: &Expr, call: &syn::Macro) -> Lowered<Val> {
        match MacroKind::of(call) {
            MacroKind::Observes | MacroKind::Diverges | MacroKind::Bails | MacroKind::Ensures
                if self.names_changing_parameter(expr) =>
            {
                self.with_calls_outside(call)
            }
            // Such an `Option` exists only in parts, and so cannot be handed to plain code.
            MacroKind::Observes if last_name(&call.path).ends_with("assert") && self.names_optional_borrow(expr) => {
                self.with_calls_outside(call)
            }
            kind @ (MacroKind::Observes | MacroKind::Logs | MacroKind::Matches) => {
                self.knowledge.inactive.add(self.span);
                let ty = if kind == MacroKind::Matches { Ty::Bool } else { Ty::Constant };
                self.opaque(expr, self.refusal(PLAIN_CODE), ty)
            }
            MacroKind::Diverges => self.opaque(expr, None, Ty::Unknown),
            MacroKind::Bails | MacroKind::Ensures => self.failing_macro(expr, call),
            MacroKind::Zip | MacroKind::Product => self.combining_macro(call, false).map(Val::Iter),
            MacroKind::Vec => self.vec_macro(call),
            MacroKind::Dbg => {
                let arguments = macro_arguments(call).filter(|arguments| arguments.len() == 1);
                let (path, arguments) = (&call.path, arguments.ok_or_else(|| self.unsupported(PLAIN_CODE))?);
                self.confirm_macro(path);
                let val = self.expr(&arguments[0])?;
                self.with_own_names(|this| {
                    this.scope.bind(&parse_quote!(value), val.clone());
                    this.opaque(&parse_quote!({ #path!(&value); }), None, Ty::UNIT).and(Ok(val))
                })
            }
            MacroKind::Unknown => self.refuse(UNKNOWN_MACRO),
        }
    }

    /// Lowers the calls in a macro's arguments ahead of it, under the conditions that it would make them.
    fn with_calls_outside(&mut self, call: &syn::Macro) -> Lowered<Val> {
        let (mut call, name) = (call.clone(), last_name(&call.path));
        let mut arguments = Vec::from_iter(macro_arguments(&call).unwrap_or_default());
        let evaluated = match name.as_str() {
            "debug_assert" | "debug_assert_eq" | "debug_assert_ne" => {
                let (always, tokens) = (format_ident!("{}", &name["debug_".len()..], span = self.span), &call.tokens);
                return self.expr(&parse_quote!(if ::core::cfg!(debug_assertions) { ::core::#always!(#tokens); }));
            }
            "assert" if !arguments.is_empty() => {
                let (condition, message) = (&arguments[0], &arguments[1..]);
                let text = format!("assertion failed: {}", quote!(#condition));
                let message = if message.is_empty() { quote!("{}", #text) } else { quote!(#(#message),*) };
                return self.expr(&parse_quote!(if !(#condition) { ::core::panic!(#message); }));
            }
            "assert_eq" | "assert_ne" => 2,
            "ensure" => 1,
            _ => arguments.len(),
        };
        let mut earlier = TokenStream::new();
        for (index, argument) in arguments.iter_mut().take(evaluated).enumerate() {
            let value = if let Expr::Assign(named) = argument { &mut *named.right } else { argument };
            if !outermost_calls(value).is_empty() {
                let shown = format_ident!("shown_{index}_", span = Span::mixed_site().located_at(self.span));
                earlier.extend(quote!(let #shown = #value;));
                *value = parse_quote!(#shown);
            }
        }
        call.tokens = quote!(#(#arguments),*);
        if earlier.is_empty() || self.names_changing_parameter(&as_expr(&call)) {
            return self.refuse(UNRECORDED_CALL);
        }
        self.expr(&parse_quote!({ #earlier #call }))
    }

    /// It may expand to statements, so it keeps its semicolon, and those may declare again a variable that it is given.
    pub fn unknown_statement(&mut self, call: &syn::Macro, following: &[syn::Stmt]) -> Lowered<Val> {
        let (mut given, mut later) = (Vec::new(), Mentions::default());
        following.iter().for_each(|stmt| later.visit_stmt(stmt));
        for (name, access) in Mentions::of_tokens(call.tokens.clone()).names {
            let is_used_later = access != Access::Formatted && later.names.iter().any(|(other, _)| *other == name);
            given.extend((is_used_later && !given.contains(&name) && self.scope.has(&name)).then_some(name));
        }
        // A constant number is taken out again. Anything else has to outlive the block, or rustc refuses.
        let is_number = |val: &Val| matches!(val, Val::Operand(_)) && self.ty(val).is_scalar() && !self.is_tracked(val);
        let is_constant = !self.needs_lowering(&parse_quote!(#call));
        let (numbers, others): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|name| is_constant && self.scope.val(name).is_some_and(is_number));
        let code = parse_quote!({ let (_, __numbers) = { #call; ((#(&#others,)*), (#(#numbers,)*)) }; __numbers });
        let ty = Ty::Tuple(vec![Ty::Unknown; numbers.len()]);
        let taken = self.located(&as_expr(call), |this| this.opaque(&code, this.refusal(UNKNOWN_MACRO), ty))?;
        for (index, name) in numbers.iter().enumerate() {
            let number = self.field(taken.clone(), &index.into())?;
            let number = self.read(number);
            self.scope.bind(name, number);
        }
        Ok(Val::UNIT)
    }

    fn vec_macro(&mut self, call: &syn::Macro) -> Lowered<Val> {
        self.confirm_macro(&call.path);
        if let Some((element, len)) = repetition(call) {
            let (element, len) = (self.expr(&element)?, self.expr(&len)?);
            let ty = Ty::Seq(SeqKind::Vec, self.ty(&element).into());
            let len = self.integer(len)?;
            if let Some(var) = element.var() {
                self.check_clones(Arg::Ref(var.into()), quote!(::core::slice::from_ref(__arg0)));
            }
            return Ok(self.construct(Constructor::RepeatVec, vec![element, len.into()], ty)?.into());
        }
        let elements = macro_arguments(call).ok_or_else(|| self.unsupported(PLAIN_CODE))?;
        self.sequence_literal(SeqKind::Vec, elements.iter())
    }
}
