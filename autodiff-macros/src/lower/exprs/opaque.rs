//! Leaving code as the user wrote it.

use std::collections::HashSet;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, Ident};

use crate::ir::{
    Arg, Code, Form, Inst, Name, Op, Opaque, Operand, Place, Placeholder, Refusal, Role, Spelling, Ty, Var,
};
use crate::lean::Each;
use crate::lower::build::scope::{Site, hygiene};
use crate::lower::names::assumed::check_in_plain_code;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::key_token;
use crate::syntax::macros::{MacroKind, format_captures, macro_arguments};
use crate::syntax::mentions::{Access, Mentions};
use crate::visit::{self, Visit, VisitMut};

pub const PLAIN_CODE: &str = "a derivative would flow through this code, which cannot be differentiated; \
                              rewrite it with supported operations, or wrap it in `detach(..)` to make it a constant";

/// The variables that a piece of plain code names, as the IR sees them.
#[derive(Default)]
pub struct Captures {
    /// Each name with its hygiene.
    renamed: Vec<(Ident, String, Var)>,
    /// Variables that go by another name in generated code, and that a macro has to see under their own.
    aliases: Vec<(Ident, Var, bool)>,
    pub args: Vec<Arg>,
    /// Active variables that it must not write.
    guarded: Vec<Var>,
    doubted: HashSet<Site>,
}

/// A binding that plain code names.
struct Named {
    declared: Ident,
    /// The hygiene of its declaration.
    context: String,
    /// The strongest of its uses.
    access: Access,
    /// Each way in which it is named, with that name's hygiene.
    uses: Vec<(Ident, String)>,
}

pub fn placeholder(var: Var, span: Span) -> Ident {
    Ident::new(&Placeholder::Var(var).name(), span)
}

impl Lowerer<'_> {
    /// Whether the expression has to be taken apart, because a derivative or a jump may be in it.
    pub fn needs_lowering(&self, expr: &Expr) -> bool {
        let mentions = Mentions::of(expr);
        let is_symbolic = |val: &Val| self.is_tracked(val);
        mentions.jumps
            || mentions.names.iter().any(|(name, _)| self.scope.get(name).is_some_and(|b| is_symbolic(&b.val)))
    }

    /// Whether the expression may write an active variable, or jump.
    pub fn has_tracked_effects(&self, expr: &Expr) -> bool {
        let is_writable = |val: &Val| match val {
            Val::Place(view) | Val::Ref(view) => view.mutable && self.is_tracked(val),
            other => matches!(other, Val::Slot(_) | Val::Iter(_) | Val::Closure(_)),
        };
        let mentions = Mentions::of(expr);
        let writes = |(name, access): &(Ident, Access)| {
            let val = self.scope.get(name).map(|binding| &binding.val);
            val.is_some_and(|val| {
                val.is_code()
                    || ((*access >= Access::MaybeWrite || matches!(val, Val::Ref(_))) && val.any(&is_writable))
            })
        };
        mentions.jumps || mentions.names.iter().any(writes)
    }

    /// Emits `expr` unchanged. With a `refusal`, a derivative that would flow through it is an error.
    pub fn opaque(&mut self, expr: &Expr, refusal: Option<Refusal>, ty: Ty) -> Lowered<Val> {
        if ty == Ty::Constant && matches!(expr, Expr::Macro(_)) {
            self.expose_calls(expr);
        }
        let mentions = Mentions::of(expr);
        let captures = self.capture(&mentions, refusal.is_some())?;
        let diverges = matches!(expr, Expr::Macro(call) if MacroKind::of(&call.mac) == MacroKind::Diverges);
        let code = captures.guard(captures.rename(expr));
        if diverges {
            // rustc checks that it is not a macro of the user's that returns.
            let code = quote!(match (#code) {});
            self.effect(Op::Opaque(Opaque { code: Code(code), refusal: None, form: Form::Diverges }), captures.args);
            return Ok(Val::Never);
        }
        let value =
            self.op(Op::Opaque(Opaque { code: Code(code), refusal, form: Form::Expression }), captures.args, ty);
        self.loans.holders.extend(value.var().filter(|_| mentions.splits_sequence));
        value.var().into_iter().for_each(|var| self.note_plain_value(expr, var));
        Ok(value.into())
    }

    /// Calls a constant variable, with constant arguments that had to be taken apart.
    pub fn plain_call(&mut self, function: Val, args: Vec<Val>) -> Lowered<Val> {
        let mut captures = Captures::default();
        let callee = placeholder(self.capture_one(function, true, &mut captures)?, self.span);
        let mut passed = Vec::new();
        for arg in args {
            passed.push(Ident::new(&Placeholder::Arg(captures.args.len()).name(), self.span));
            captures.args.push(self.arg(arg)?);
        }
        let (code, refusal) = (Code(quote!(#callee(#(#passed),*))), self.refusal(PLAIN_CODE));
        let value = self.op(Op::Opaque(Opaque { code, refusal, form: Form::Expression }), captures.args, Ty::Unknown);
        value.var().into_iter().for_each(|var| self.drops.note_plain(var));
        Ok(value.into())
    }

    /// Code that only looks at its operands may still have a call in it that hides one in a cell. This shows what each
    /// such call is given, in an instruction that does nothing.
    fn expose_calls(&mut self, expr: &Expr) {
        struct Finder(Vec<Expr>);
        impl Visit<'_> for Finder {
            fn visit_expr(&mut self, expr: &Expr) {
                match expr {
                    Expr::Call(_) | Expr::MethodCall(_) | Expr::Assign(_) => self.0.push(expr.clone()),
                    _ => visit::visit_expr(self, expr),
                }
            }

            fn visit_macro(&mut self, call: &syn::Macro) {
                macro_arguments(call).into_iter().flatten().for_each(|argument| self.visit_expr(&argument));
            }
        }
        let mut finder = Finder(Vec::new());
        finder.visit_expr(expr);
        for call in &finder.0 {
            let vals =
                Mentions::of(call).names.into_iter().filter_map(|(name, _)| Some(self.scope.get(&name)?.val.clone()));
            let (active, constant): (Vec<_>, Vec<_>) = vals.partition(|val| self.is_tracked(val));
            if !active.is_empty() && constant.iter().any(|val| !self.ty(val).is_fully_known()) {
                let roots =
                    active.iter().chain(&constant).filter_map(Val::root).filter(|var| !self.choices.contains_key(var));
                let args: Vec<_> = roots.map(|var| Arg::Ref(var.into())).collect();
                self.plain_statement(Vec::new(), TokenStream::new(), args, self.refusal(PLAIN_CODE));
            }
        }
    }

    /// The patterns that bind a statement's results, and the results as values.
    pub fn bound_by_statement(&self, results: &[Var]) -> [TokenStream; 2] {
        let names: Vec<_> = results.iter().map(|var| placeholder(*var, self.span)).collect();
        let modes = results.iter().map(|var| self.vars[*var].role.is_writable().then(|| quote!(mut)));
        [quote!(#(#modes #names,)*), quote!(#(#names,)*)]
    }

    pub fn refusal(&self, message: &str) -> Option<Refusal> {
        Some(Refusal { span: self.span, message: message.to_owned() })
    }

    /// Generated code that runs once and through which no derivative flows.
    pub fn plain_op(&mut self, code: TokenStream, args: impl IntoIterator<Item = Arg>, ty: Ty) -> Operand {
        self.op(Op::Opaque(Opaque { code: Code(code), refusal: None, form: Form::Expression }), args, ty)
    }

    pub fn plain_statement(&mut self, results: Vec<Var>, code: TokenStream, args: Vec<Arg>, refusal: Option<Refusal>) {
        let op = Op::Opaque(Opaque { code: Code(code), refusal, form: Form::Statement });
        self.emit(Inst::new(results, op, args, self.span));
    }

    /// Gives each mentioned name a variable. Unless `may_write_active`, a write to an active one will not compile.
    pub fn capture(&mut self, mentions: &Mentions, may_write_active: bool) -> Lowered<Captures> {
        let mut named: Vec<Named> = Vec::new();
        for (name, access) in &mentions.names {
            let Some(declared) = self.scope.get(name).map(|binding| binding.name.clone()) else { continue };
            let (used, context) = (hygiene(name), hygiene(&declared));
            if used != context {
                if mentions.bound.iter().any(|own| own == name && hygiene(own) == used) {
                    continue;
                }
                self.claim_variable(name, &declared);
            }
            match named.iter_mut().find(|known| known.declared == declared && known.context == context) {
                Some(known) => {
                    known.access = known.access.max(*access);
                    known.uses.push((name.clone(), used));
                }
                None => named.push(Named { declared, context, access: *access, uses: vec![(name.clone(), used)] }),
            }
        }
        let (mut captures, mut borrows) =
            (Captures { doubted: self.knowledge.doubted.clone(), ..Captures::default() }, Vec::new());
        for Named { declared: name, access, uses, .. } in named {
            let Some(val) = self.scope.get(&name).map(|binding| binding.val.clone()) else { continue };
            // Nothing can be written through a shared reference, so this assigns the variable.
            if let (Val::Slot(slot), Access::Write) = (&val, access)
                && !self.is_mutable_slot(*slot)
            {
                self.materialize(*slot, PLAIN_CODE);
            }
            self.take_apart_borrower(&val);
            let val = if let Val::Slot(_) = val { self.read(val) } else { val };
            if let (Val::Ref(view), false) = (&val, self.is_tracked(&val)) {
                borrows.push(view.clone());
            }
            let writes = match self.is_tracked(&val) {
                true => may_write_active && access == Access::Write,
                false => match &val {
                    Val::Ref(view) => access.may_write_through(&self.vars.place_ty(&view.place)),
                    _ => access >= Access::MaybeWrite || (access == Access::Asked && !self.ty(&val).is_fully_known()),
                },
            };
            let var = self.capture_one(val, writes, &mut captures)?;
            if mentions.shown.contains(&name) && !self.keep_name(var, &name) && self.vars[var].ty.is_copy() {
                captures.aliases.push((name, var, writes && matches!(self.vars[var].role, Role::Mutable)));
            } else {
                captures.renamed.extend(uses.into_iter().map(|(name, context)| (name, context, var)));
            }
        }
        self.check_disjoint(&borrows);
        if mentions.writes_bits {
            captures.args.push(Arg::Mut(self.bits.into()));
        } else if mentions.reads_bits {
            captures.args.push(Arg::Ref(self.bits.into()));
        }
        Ok(captures)
    }

    fn capture_one(&mut self, val: Val, writes: bool, captures: &mut Captures) -> Lowered<Var> {
        let access = |view: &View| View { place: view.place.clone(), mutable: view.mutable && writes };
        let var = match val {
            Val::Place(view)
                if view
                    .place
                    .as_var()
                    .is_some_and(|var| matches!(self.vars[var].role, Role::Value | Role::Mutable)) =>
            {
                let var = view.place.root;
                if view.mutable && !writes && self.tracked.contains(&var) {
                    captures.guarded.push(var);
                }
                captures.args.push(access(&view).into_arg());
                return Ok(var);
            }
            Val::Ref(view) => {
                let view = access(&view);
                let places = self.alternatives(&view.place).into_iter();
                captures.args.extend(places.map(|place| View { place, mutable: view.mutable }.into_arg()));
                let ty = self.ty(&Val::Ref(view.clone()));
                self.plain_op(quote!(__arg0), [view.into_arg()], ty)
            }
            other => self.operand(other)?,
        };
        let var = self.variable(var);
        captures.args.push(Arg::Ref(Place::from(var)));
        Ok(var)
    }

    /// Whether generated code calls the variable by `name`, which only one variable can have.
    fn keep_name(&mut self, var: Var, name: &Ident) -> bool {
        let is_kept = name == "self" || *self.spelled.entry(name.unraw().to_string()).or_insert(var) == var;
        if is_kept && name != "self" {
            (self.vars[var].name, self.vars[var].spelling) = (Name::Given(name.to_string()), Spelling::Exact);
        }
        is_kept
    }

    /// A variable for plain code to bind `name` to.
    pub fn plain_binding(&mut self, binding: &syn::PatIdent, ty: Ty) -> Var {
        let var = self.new_var(ty, if binding.mutability.is_some() { Role::Mutable } else { Role::Value });
        self.name(var, &binding.ident);
        var
    }
}

impl Captures {
    pub fn rename(&self, expr: &Expr) -> TokenStream {
        let mut expr = expr.clone();
        let mut renamer = Renamer { captures: self, has_statement_macro: false };
        renamer.visit_expr_mut(&mut expr);
        // The label turns a `break` or `continue` hidden in the macro into an error.
        if renamer.has_statement_macro { quote!(('plain_macro: { #expr })) } else { expr.into_token_stream() }
    }

    pub fn rename_pattern(&self, pattern: &syn::Pat) -> TokenStream {
        let mut pattern = pattern.clone();
        Renamer { captures: self, has_statement_macro: false }.visit_pat_mut(&mut pattern);
        pattern.into_token_stream()
    }

    pub fn binding(names: impl IntoIterator<Item = (Ident, Var)>) -> Self {
        let renamed = names.into_iter().map(|(name, var)| (name.clone(), hygiene(&name), var));
        Self { renamed: renamed.collect(), ..Self::default() }
    }

    fn variable(&self, name: &Ident) -> Option<Var> {
        let mut spelled_alike = self.renamed.iter().filter(|(other, ..)| other.unraw() == name.unraw()).peekable();
        let context = spelled_alike.peek().map(|_| hygiene(name))?;
        spelled_alike.find(|(_, other, _)| *other == context).map(|(.., var)| *var)
    }

    /// Holds a shared borrow of each guarded variable while `code` runs, and declares the aliases.
    pub fn guard(&self, code: TokenStream) -> TokenStream {
        if self.guarded.is_empty() && self.aliases.is_empty() {
            return code;
        }
        let span = Span::mixed_site();
        let (mut before, mut after) = (TokenStream::new(), TokenStream::new());
        for (name, var, is_written) in &self.aliases {
            let (var, mutability) = (placeholder(*var, span), is_written.then(|| quote!(mut)));
            before.extend(quote!(let #mutability #name = #var;));
            after.extend(is_written.then(|| quote!(#var = #name;)));
        }
        let guarded = self.guarded.iter().map(|var| placeholder(*var, span));
        // A call, unlike a block, leaves the code's temporaries alive.
        let (value, code) = (Ident::new("value_", span), quote!(__rt::unchanged((#(&#guarded,)*), #code)));
        if self.aliases.is_empty() { code } else { quote!({ #before let #value = #code; #after #value }) }
    }
}

/// Replaces names by placeholders. It renames inner bindings of the same name too, which changes nothing.
struct Renamer<'a> {
    captures: &'a Captures,
    has_statement_macro: bool,
}

impl Renamer<'_> {
    fn rename(&self, ident: &mut Ident) {
        if let Some(var) = self.captures.variable(ident) {
            *ident = placeholder(var, ident.span());
        }
    }

    /// In a macro that we cannot parse, a name is a variable unless its neighbours say otherwise.
    fn tokens(&self, tokens: TokenStream) -> TokenStream {
        let mut tokens: Vec<_> = tokens.into_iter().collect();
        let punct = |tokens: &[TokenTree], index: usize| match tokens.get(index) {
            Some(TokenTree::Punct(punct)) => punct.as_char(),
            _ => ' ',
        };
        for index in 0..tokens.len() {
            let around =
                [index.wrapping_sub(2), index.wrapping_sub(1), index + 1, index + 2].each(|i| punct(&tokens, i));
            let is_field = around[1] == '.' && around[0] != '.';
            let is_segment = around[..2] == [':', ':'] || around[2..] == [':', ':'];
            let is_macro = around[2] == '!' && around[3] != '=';
            match &mut tokens[index] {
                TokenTree::Ident(ident) if !(is_field || is_segment || is_macro || around[1] == '\'') => {
                    self.rename(ident)
                }
                TokenTree::Group(group) => {
                    let span = group.span();
                    *group = Group::new(group.delimiter(), self.tokens(group.stream()));
                    group.set_span(span);
                }
                _ => {}
            }
        }
        tokens.into_iter().collect()
    }

    /// Renames a macro's arguments, and binds the names that its format string captures around it.
    fn macro_call(&mut self, call: &syn::Macro, end: Option<syn::Token![;]>) -> Expr {
        let mut call = call.clone();
        let captured: Vec<_> = format_captures(call.tokens.clone());
        let kind = MacroKind::of(&call);
        call.tokens = match macro_arguments(&call).filter(|_| kind != MacroKind::Unknown && kind != MacroKind::Matches)
        {
            Some(mut arguments) => {
                for argument in &mut arguments {
                    self.visit_expr_mut(if let Expr::Assign(named) = argument { &mut named.right } else { argument });
                }
                arguments.into_token_stream()
            }
            None => self.tokens(call.tokens),
        };
        let lets = captured.iter().filter_map(|name| {
            let var = placeholder(self.captures.variable(name)?, name.span());
            Some(quote!(let #name = &#var;))
        });
        let lets: TokenStream = lets.collect();
        if end.is_some() {
            self.has_statement_macro = true;
            return Expr::Verbatim(quote!(#lets #call));
        }
        let label = (kind == MacroKind::Unknown).then(|| quote!('plain_macro:));
        Expr::Verbatim(if lets.is_empty() && label.is_none() {
            quote!(#call)
        } else {
            quote!((#label { #lets #call }))
        })
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let doubted = &self.captures.doubted;
        let doubted =
            (!doubted.is_empty()).then(|| key_token(expr)).flatten().filter(|span| doubted.contains(&Site::at(*span)));
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.rename(&mut path.path.segments[0].ident);
            }
            Expr::Macro(call) => *expr = self.macro_call(&call.mac, None),
            _ => visit::visit_expr_mut(self, expr),
        }
        if let Some(span) = doubted {
            check_in_plain_code(expr, span);
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
        match stmt {
            // It may expand to statements, whose variables the rest of the block sees.
            syn::Stmt::Macro(call) if call.semi_token.is_some() && MacroKind::of(&call.mac) == MacroKind::Unknown => {
                *stmt = syn::Stmt::Expr(self.macro_call(&call.mac, call.semi_token), call.semi_token);
            }
            syn::Stmt::Macro(call) => {
                let mut expr = Expr::Macro(syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() });
                self.visit_expr_mut(&mut expr);
                *stmt = syn::Stmt::Expr(expr, call.semi_token);
            }
            syn::Stmt::Item(syn::Item::Macro(definition)) => {
                definition.mac.tokens = self.tokens(definition.mac.tokens.clone())
            }
            syn::Stmt::Item(_) => {}
            _ => visit::visit_stmt_mut(self, stmt),
        }
    }

    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        self.rename(&mut pattern.ident);
        visit::visit_pat_ident_mut(self, pattern);
    }

    // `Point { x }` must become `Point { x: renamed }`.
    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }
}
