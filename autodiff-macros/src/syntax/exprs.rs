//! Small questions about expressions and paths.

use proc_macro2::Span;
use syn::{BinOp, Expr, Member, UnOp};

use super::macros::macro_arguments;
use super::walk::Node;

/// The expression inside any parentheses or invisible groups.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Paren(inner) => bare(&inner.expr),
        Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

/// Whether the expression names memory, if only a temporary's, and so is not moved by being evaluated.
pub fn is_place(expr: &Expr) -> bool {
    matches!(
        bare(expr),
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. })
    )
}

pub fn is_part_of_variable(expr: &Expr) -> bool {
    match bare(expr) {
        Expr::Path(_) => true,
        Expr::Field(field) => is_part_of_variable(&field.base),
        Expr::Index(index) => is_part_of_variable(&index.expr),
        Expr::Unary(unary) => matches!(unary.op, UnOp::Deref(_)) && is_part_of_variable(&unary.expr),
        _ => false,
    }
}

pub fn as_path(expr: &Expr) -> Option<&syn::Path> {
    if let Expr::Path(path) = bare(expr) { Some(&path.path) } else { None }
}

/// The name of the function or the method, if it is a call.
pub fn called_name(expr: &Expr) -> Option<&syn::Ident> {
    match bare(expr) {
        Expr::MethodCall(call) => Some(&call.method),
        Expr::Call(call) => as_path(&call.func)?.segments.last().map(|last| &last.ident),
        _ => None,
    }
}

pub fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The segment before the last, or nothing.
pub fn owner_name(path: &syn::Path) -> String {
    path.segments.iter().nth_back(1).map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The path's last name, unless it belongs to an enum other than `Option` and `Result`.
pub fn standard_variant(path: &syn::Path) -> String {
    let owner = owner_name(path);
    let is_standard = !owner.starts_with(char::is_uppercase) || owner == "Option" || owner == "Result";
    if is_standard { last_name(path) } else { String::new() }
}

pub fn is_capitalised(name: &syn::Ident) -> bool {
    name.to_string().starts_with(char::is_uppercase)
}

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.to_string(),
        Member::Unnamed(index) => index.index.to_string(),
    }
}

/// The token that errors about the expression point at. Spanning all of it would cost time in its size.
pub fn key_token(expr: &Expr) -> Option<Span> {
    use syn::spanned::Spanned;
    let last = |path: &syn::Path| path.segments.last().map(|segment| segment.ident.span());
    match expr {
        Expr::Path(path) => last(&path.path),
        Expr::Call(call) => key_token(&call.func),
        Expr::MethodCall(call) => Some(call.method.span()),
        Expr::Macro(call) => last(&call.mac.path),
        Expr::Struct(literal) => last(&literal.path),
        Expr::Binary(binary) => Some(binary.op.span()),
        Expr::Unary(unary) => Some(unary.op.span()),
        Expr::Assign(assign) => Some(assign.eq_token.span),
        Expr::Cast(cast) => Some(cast.as_token.span),
        Expr::Field(field) => Some(field.member.span()),
        Expr::Index(index) => Some(index.bracket_token.span.join()),
        Expr::Array(array) => Some(array.bracket_token.span.join()),
        Expr::Reference(borrow) => Some(borrow.and_token.span),
        Expr::Closure(closure) => Some(closure.inputs_begin.span),
        Expr::If(branch) => Some(branch.if_token.span),
        Expr::Match(cases) => Some(cases.match_token.span),
        Expr::ForLoop(each) => Some(each.for_token.span),
        Expr::While(inner) => Some(inner.while_token.span),
        Expr::Let(binding) => Some(binding.let_token.span),
        Expr::Loop(inner) => Some(inner.loop_token.span),
        Expr::Unsafe(block) => Some(block.unsafe_token.span),
        Expr::Async(block) => Some(block.async_token.span),
        Expr::Try(attempt) => Some(attempt.question_token.span),
        _ => None,
    }
}

pub fn is_compound_assignment(op: &BinOp) -> bool {
    use syn::BinOp::*;
    matches!(op, AddAssign(_) | SubAssign(_) | MulAssign(_) | DivAssign(_) | RemAssign(_))
        || matches!(op, BitXorAssign(_) | BitAndAssign(_) | BitOrAssign(_) | ShlAssign(_) | ShrAssign(_))
}

/// Whether a `let` of this expression makes a temporary in it last as long as the variable.
pub fn extends_temporaries(expr: &Expr) -> bool {
    let last = |block: &syn::Block| matches!(block.stmts.last(), Some(syn::Stmt::Expr(last, None)) if extends_temporaries(last));
    match bare(expr) {
        Expr::Reference(borrow) => !is_part_of_variable(&borrow.expr),
        Expr::RawAddr(_) => true,
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().any(extends_temporaries)
        }
        Expr::Call(call) => {
            as_path(&call.func).is_some_and(|path| last_name(path).starts_with(char::is_uppercase))
                && call.args.iter().any(extends_temporaries)
        }
        Expr::Struct(literal) => literal.fields.iter().any(|field| extends_temporaries(&field.expr)),
        Expr::Cast(cast) => extends_temporaries(&cast.expr),
        Expr::Block(inner) => last(&inner.block),
        Expr::If(branch) => {
            last(&branch.then_branch)
                || branch.else_branch.as_ref().is_some_and(|(_, other)| extends_temporaries(other))
        }
        Expr::Match(cases) => cases.arms.iter().any(|arm| extends_temporaries(&arm.body)),
        _ => false,
    }
}

/// Whether the expression may borrow something that it makes.
pub fn has_temporaries(expr: &Expr) -> bool {
    let mut found = false;
    Node::Expr(expr).walk(&mut |node| {
        let Node::Expr(expr) = node else { return true };
        let borrowed = match expr {
            Expr::MethodCall(call) => &call.receiver,
            Expr::Field(field) => &field.base,
            Expr::Index(index) => &index.expr,
            Expr::Match(cases) => &cases.expr,
            Expr::Reference(borrow) => &borrow.expr,
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => &unary.expr,
            Expr::Closure(_) | Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) | Expr::If(_) => return false,
            _ => return true,
        };
        found |= match bare(borrowed) {
            // A shared borrow of a literal is promoted to a constant, but a `&mut` is not.
            Expr::Lit(_) => matches!(expr, Expr::Reference(borrow) if borrow.mutability.is_some()),
            made => matches!(made, Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Struct(_)),
        };
        true
    });
    found
}

/// The calls and assignments in the expression and in its macros' arguments, but not those inside them.
pub fn outermost_calls(expr: &Expr) -> Vec<Expr> {
    let mut calls = Vec::new();
    Node::Expr(expr).walk(&mut |node| {
        match node {
            Node::Expr(call @ (Expr::Call(_) | Expr::MethodCall(_) | Expr::Assign(_))) => calls.push(call.clone()),
            Node::Macro(call) => calls.extend(macro_arguments(call).iter().flatten().flat_map(outermost_calls)),
            _ => return true,
        }
        false
    });
    calls
}
