//! A local that holds one of several functions, as in `let f = if steep { f64::tanh } else { softsign };`.
//!
//! Once a derivative flows through a call of it, the choice gives a number, and the local is a closure that matches on that.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::{Block, Expr, Ident, Pat, PatIdent, Stmt, Type, parse_quote};

use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::closures::ClosureBound;
use crate::syntax::exprs::{last_name, owner_name};
use crate::syntax::macros::MacroKind;
use crate::syntax::mentions::Mentions;
use crate::syntax::types::{bare, first_argument, last_segment};
use crate::visit::{self, Visit};

pub struct FunctionChoice {
    pub name: Ident,
    /// The initializer, with each candidate's index in its place.
    chooser: Expr,
    candidates: Vec<Expr>,
    /// The type of each parameter, if that is written.
    inputs: Vec<Option<Type>>,
    is_borrowed: bool,
}

impl Lowerer<'_> {
    /// `None` unless `init` gives a function's name or a closure in each of its branches.
    pub fn function_choice(&self, pattern: &Pat, init: &Expr, ty: Option<&Type>) -> Option<FunctionChoice> {
        let Pat::Ident(PatIdent { ident: name, mutability: None, by_ref: None, .. }) = pattern else { return None };
        let bound = ty.and_then(|ty| ClosureBound::of(pointee(ty), &syn::Generics::default()));
        if self.in_library || bound.is_none() && !matches!(init, Expr::If(_) | Expr::Match(_)) {
            return None;
        }
        let (mut chooser, mut candidates) = (init.clone(), Vec::new());
        number(&mut chooser, bound.is_some(), &mut candidates)?;
        let own = Mentions::of(&chooser).bound;
        let is_movable = |candidate: &Expr| match candidate {
            Expr::Path(path) if path.path.get_ident().is_some_and(|name| self.scope.has(name)) => false,
            _ => Mentions::of(candidate).names.iter().all(|(name, _)| !own.contains(name)),
        };
        if candidates.is_empty() || !candidates.iter().all(is_movable) {
            return None;
        }
        let arity = |candidate: &Expr| match candidate {
            Expr::Closure(closure) => Some(closure.inputs.len()),
            Expr::Path(path) => self.standard_arity(path),
            _ => None,
        };
        let inputs: Vec<_> = match bound {
            Some(bound) => bound.inputs.into_iter().map(Some).collect(),
            None => vec![None; candidates.iter().find_map(arity).or_else(|| arity_in_call(name, self.body))?],
        };
        for candidate in &mut candidates {
            let Expr::Closure(closure) = candidate else { continue };
            for (input, ty) in closure.inputs.iter_mut().zip(&inputs) {
                if let Some(ty) = ty.clone().filter(|_| !matches!(input, Pat::Type(_))) {
                    *input = Pat::Type(parse_quote!(#input: #ty));
                }
            }
        }
        let is_borrowed = matches!(ty.map(bare), Some(Type::Reference(_)));
        Some(FunctionChoice { name: name.clone(), chooser, candidates, inputs, is_borrowed })
    }

    /// Whether the local can be a real value. It cannot if it is given an active value, or a closure in it is taken apart.
    pub fn can_stay_plain(&self, choice: &FunctionChoice) -> bool {
        let is_lowered = |candidate: &Expr| {
            matches!(candidate, Expr::Closure(_))
                && (self.needs_lowering(candidate) || self.needs_lowering(&choice.chooser))
        };
        !self.is_promoted(&choice.name) && !choice.candidates.iter().any(is_lowered)
    }

    pub fn choose_function(&mut self, choice: &FunctionChoice) -> Lowered<Val> {
        let FunctionChoice { name, chooser, candidates, inputs, is_borrowed } = choice;
        let span = Span::mixed_site().located_at(name.span());
        let names = |stem: &str, count: usize| -> Vec<_> {
            (0..count).map(|index| format_ident!("{stem}_{index}_", span = span)).collect()
        };
        let (args, chosen) = (names("operand", inputs.len()), Ident::new("chosen_", span));
        let params = args.iter().zip(inputs).map(|(arg, ty)| ty.as_ref().map_or(quote!(#arg), |ty| quote!(#arg: #ty)));
        let (mut closures, mut arms) = (Vec::new(), Vec::new());
        for (index, (candidate, local)) in candidates.iter().zip(names("candidate", candidates.len())).enumerate() {
            let is_closure = matches!(candidate, Expr::Closure(_));
            closures.extend(is_closure.then(|| quote!(let #local = #candidate;)));
            let callee = if is_closure { quote!(#local) } else { quote!(#candidate) };
            let pattern = if index + 1 == candidates.len() { quote!(_) } else { quote!(#index) };
            arms.push(quote!(#pattern => #callee(#(#args),*),));
        }
        let statements: Block = parse_quote!({ let #chosen: usize = #chooser; #(#closures)* });
        self.with_own_names(|this| {
            for stmt in &statements.stmts {
                if let Stmt::Local(local) = stmt {
                    this.local(local)?;
                }
            }
            let closure = this.closure(&parse_quote!(|#(#params),*| match #chosen { #(#arms)* }))?;
            Ok(if *is_borrowed { Val::Pointer(closure.into()) } else { closure })
        })
    }
}

/// Moves each value that `expr` may give to `candidates`. If a `dyn Fn` `is_expected`, those may be behind a pointer.
fn number(expr: &mut Expr, is_expected: bool, candidates: &mut Vec<Expr>) -> Option<()> {
    let in_block = |block: &mut Block, candidates: &mut Vec<Expr>| match block.stmts.split_last_mut()? {
        (Stmt::Expr(last, _), before) if before.iter().all(|stmt| !matches!(stmt, Stmt::Item(_))) => {
            number(last, is_expected, candidates)
        }
        (Stmt::Macro(last), _) => (MacroKind::of(&last.mac) == MacroKind::Diverges).then_some(()),
        _ => None,
    };
    let inner = match expr {
        Expr::If(choice) => {
            in_block(&mut choice.then_branch, candidates)?;
            return number(&mut choice.else_branch.as_mut()?.1, is_expected, candidates);
        }
        Expr::Match(choice) => {
            return choice.arms.iter_mut().try_for_each(|arm| number(&mut arm.body, is_expected, candidates));
        }
        Expr::Block(block) if block.label.is_none() => return in_block(&mut block.block, candidates),
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) => return Some(()),
        Expr::Macro(call) => return (MacroKind::of(&call.mac) == MacroKind::Diverges).then_some(()),
        Expr::Path(path) if last_name(&path.path).starts_with(char::is_uppercase) => return None,
        Expr::Path(_) | Expr::Closure(_) => {
            let index = candidates.len();
            candidates.push(std::mem::replace(expr, parse_quote!(#index)));
            return Some(());
        }
        Expr::Paren(inner) => &*inner.expr,
        Expr::Cast(cast) if matches!(*cast.ty, Type::FnPtr(_)) => &*cast.expr,
        Expr::Reference(reference) if is_expected && reference.mutability.is_none() => &*reference.expr,
        Expr::Call(call) if is_expected && call.args.len() == 1 && is_box_new(&call.func) => &call.args[0],
        _ => return None,
    };
    *expr = inner.clone();
    number(expr, is_expected, candidates)
}

/// The type behind a `&` or a `Box`.
fn pointee(ty: &Type) -> &Type {
    match bare(ty) {
        Type::Reference(reference) => &reference.elem,
        other => last_segment(other).filter(|last| last.ident == "Box").and_then(first_argument).unwrap_or(other),
    }
}

fn is_box_new(function: &Expr) -> bool {
    matches!(function, Expr::Path(path) if owner_name(&path.path) == "Box" && last_name(&path.path) == "new")
}

/// How many arguments `body` calls `name` with.
fn arity_in_call(name: &Ident, body: &Block) -> Option<usize> {
    struct Calls<'a>(&'a Ident, Option<usize>);
    impl Visit<'_> for Calls<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Call(call) = expr
                && matches!(&*call.func, Expr::Path(path) if path.path.is_ident(self.0))
            {
                self.1 = Some(call.args.len());
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut calls = Calls(name, None);
    calls.visit_block(body);
    calls.1
}
