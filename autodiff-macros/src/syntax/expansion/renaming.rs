//! Resolves marked variables and labels as rustc does, and renames each that would hide another once marks are gone.
//!
//! A name sees the bindings that have its marks. Where the search passes the definition that its latest mark came from,
//! the name loses that mark, and so goes on to see what the definition sees.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Span, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Block, Expr, Ident, Item, Pat, Stmt};

use super::DefinitionId;
use super::marks::{self, Mark};
use crate::errors::Errors;
use crate::syntax::exprs::is_capitalised;
use crate::syntax::hygiene::Hygiene;
use crate::syntax::macros::{format_captures, may_declare, visit_arguments};
use crate::syntax::walk::{idents, leaves};
use crate::visit::{self, VisitMut};

pub fn separate(params: &[&Pat], body: &mut Block, origins: &[Option<DefinitionId>], errors: &mut Errors) {
    let mut resolver = Resolver { origins, ..Resolver::default() };
    // The first walk finds what to rename.
    for is_renaming in [false, true] {
        (resolver.is_renaming, resolver.bindings, resolver.scope) = (is_renaming, 0, Vec::new());
        for pattern in params {
            let first = resolver.bindings + 1;
            resolver.bind(&mut (*pattern).clone(), false);
            resolver.spelled.extend((first..=resolver.bindings).map(|id| (id, pattern.span())));
        }
        resolver.visit_block_mut(body);
    }
    if let Some((_, span)) = resolver.spelled.iter().find(|(id, _)| resolver.hiding.contains(id)) {
        errors.at(*span, "a local macro and its caller use this name for different things; rename one of the two");
    }
}

#[derive(Clone, PartialEq)]
struct Name {
    /// A label's starts with its `'`.
    text: String,
    hygiene: Hygiene,
}

enum Entry {
    Binding { name: Name, marks: Vec<Mark>, id: usize },
    Definition(DefinitionId),
}

#[derive(Default)]
struct Resolver<'a> {
    origins: &'a [Option<DefinitionId>],
    scope: Vec<Entry>,
    bindings: usize,
    /// The bindings that have to be renamed.
    hiding: HashSet<usize>,
    /// Those that cannot be, since they are parameters or a macro may use their spelling.
    spelled: Vec<(usize, Span)>,
    is_renaming: bool,
}

fn read(prefix: &str, name: &Ident) -> (Name, Vec<Mark>) {
    let (text, marks) = marks::split(name);
    (Name { text: format!("{prefix}{}", text.trim_start_matches("r#")), hygiene: Hygiene::of(name.span()) }, marks)
}

impl Resolver<'_> {
    /// The binding that a name means. Those that it passes over would hide that.
    fn resolve(&mut self, (name, mut marks): (Name, Vec<Mark>)) -> Option<usize> {
        for entry in self.scope.iter().rev() {
            match entry {
                Entry::Binding { name: other, .. } if *other != name => {}
                Entry::Binding { marks: own, id, .. } if *own == marks => return Some(*id),
                Entry::Binding { id, .. } => drop(self.hiding.insert(*id)),
                Entry::Definition(definition) => drop(marks.pop_if(|last| self.origins[last.0] == Some(*definition))),
            }
        }
        None
    }

    fn declare(&mut self, (name, marks): (Name, Vec<Mark>)) -> usize {
        self.bindings += 1;
        self.scope.push(Entry::Binding { name, marks, id: self.bindings });
        self.bindings
    }

    fn renamed(&self, name: &Ident, id: Option<usize>) -> Option<Ident> {
        let id = id.filter(|id| self.is_renaming && self.hiding.contains(id))?;
        Some(marks::respelled(name, &format!("{}__{id}", marks::split(name).0)))
    }

    fn rename(&self, name: &mut Ident, id: Option<usize>) {
        *name = self.renamed(name, id).unwrap_or_else(|| name.clone());
    }

    fn mention(&mut self, prefix: &str, name: &mut Ident) {
        let id = self.resolve(read(prefix, name));
        self.rename(name, id);
    }

    fn bind(&mut self, pattern: &mut Pat, is_refutable: bool) {
        Binder { resolver: self, is_refutable, bound: HashMap::new() }.visit_pat_mut(pattern);
    }

    fn scoped(&mut self, label: Option<&mut syn::Label>, visit: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        if let Some(label) = label {
            let id = self.declare(read("'", &label.name.ident));
            self.rename(&mut label.name.ident, Some(id));
        }
        visit(self);
        self.scope.truncate(outer);
    }

    fn call(&mut self, call: &mut syn::Macro) {
        let strings = leaves(&call.tokens).into_iter().filter(|token| matches!(token, TokenTree::Literal(_)));
        let mut named = Vec::new();
        let is_standard = visit_arguments(call, &mut |argument| match argument {
            Expr::Assign(argument) => {
                named.extend(idents(&argument.left).iter().map(marks::unmarked));
                self.visit_expr_mut(&mut argument.right);
            }
            other => self.visit_expr_mut(other),
        });
        let own: Vec<_> = call.tokens.clone().into_iter().map(|token| token.to_string()).collect();
        // A nested call has seen to its own strings.
        for string in strings.filter(|string| !is_standard || own.contains(&string.to_string())) {
            for name in format_captures(string.clone().into()) {
                if named.contains(&name) {
                    continue;
                }
                let id = self.resolve((read("", &name).0, marks::split(&string).1));
                match self.renamed(&name, id) {
                    Some(new) if is_standard => {
                        call.tokens.extend(quote!(, #name = #new));
                        named.push(name);
                    }
                    _ => self.spelled.extend(id.filter(|_| !is_standard).map(|id| (id, name.span()))),
                }
            }
        }
        if !is_standard && !call.path.is_ident("stringify") {
            self.show(&call.tokens);
        }
    }

    /// Notes the names in tokens that cannot be parsed.
    fn show(&mut self, tokens: &dyn ToTokens) {
        for name in idents(tokens) {
            let id = self.resolve(read("", &name));
            self.spelled.extend(id.map(|id| (id, name.span())));
        }
    }
}

impl VisitMut for Resolver<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.scoped(None, |this| visit::visit_block_mut(this, block));
    }

    fn visit_stmt_mut(&mut self, stmt: &mut Stmt) {
        match stmt {
            Stmt::Local(local) => {
                let mut is_refutable = false;
                if let Some(init) = &mut local.init {
                    self.visit_expr_mut(&mut init.expr);
                    init.diverge.iter_mut().for_each(|(_, otherwise)| self.visit_expr_mut(otherwise));
                    is_refutable = init.diverge.is_some();
                }
                self.bind(&mut local.pat, is_refutable);
            }
            Stmt::Macro(call) => {
                self.call(&mut call.mac);
                // It may declare any name that it is given.
                for name in idents(&call.mac.tokens).iter().filter(|_| may_declare(call)) {
                    if !read("", name).1.is_empty() && self.resolve(read("", name)).is_some() {
                        let id = self.declare(read("", name));
                        self.spelled.push((id, name.span()));
                    }
                }
            }
            other => visit::visit_stmt_mut(self, other),
        }
    }

    fn visit_item_mut(&mut self, item: &mut Item) {
        match item {
            Item::Macro(definition) => {
                let id = definition.ident.as_ref().and_then(|name| marks::split(name).1.pop());
                self.scope.extend(id.map(Entry::Definition));
            }
            Item::Fn(function) => self.scoped(None, |this| {
                for input in &mut function.sig.inputs {
                    if let syn::FnArg::Typed(typed) = input {
                        this.bind(&mut typed.pat, false);
                    }
                }
                this.visit_block_mut(&mut function.block);
            }),
            other => visit::visit_item_mut(self, other),
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Path(path) if path.qself.is_none() && path.path.get_ident().is_some() => {
                self.mention("", &mut path.path.segments[0].ident);
            }
            Expr::Macro(call) => self.call(&mut call.mac),
            Expr::Let(binding) => {
                self.visit_expr_mut(&mut binding.expr);
                self.bind(&mut binding.pat, true);
            }
            Expr::If(branch) => {
                self.scoped(None, |this| {
                    this.visit_expr_mut(&mut branch.cond);
                    this.visit_block_mut(&mut branch.then_branch);
                });
                branch.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
            }
            Expr::Match(cases) => {
                self.visit_expr_mut(&mut cases.expr);
                for arm in &mut cases.arms {
                    self.scoped(None, |this| {
                        this.bind(&mut arm.pat, true);
                        this.visit_expr_mut(&mut arm.body);
                    });
                }
            }
            Expr::Closure(closure) => self.scoped(None, |this| {
                closure.inputs.iter_mut().for_each(|input| this.bind(input, false));
                this.visit_expr_mut(&mut closure.body);
            }),
            Expr::ForLoop(each) => {
                self.visit_expr_mut(&mut each.expr);
                self.scoped(each.label.as_mut(), |this| {
                    this.bind(&mut each.pat, false);
                    this.visit_block_mut(&mut each.body);
                });
            }
            Expr::While(inner) => self.scoped(inner.label.as_mut(), |this| {
                this.visit_expr_mut(&mut inner.cond);
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Loop(syn::ExprLoop { label, body: block, .. }) | Expr::Block(syn::ExprBlock { label, block, .. }) => {
                self.scoped(label.as_mut(), |this| this.visit_block_mut(block));
            }
            Expr::Break(syn::ExprBreak { label: Some(label), .. })
            | Expr::Continue(syn::ExprContinue { label: Some(label), .. }) => {
                self.mention("'", &mut label.ident);
                visit::visit_expr_mut(self, expr);
            }
            _ => visit::visit_expr_mut(self, expr),
        }
    }

    fn visit_field_value_mut(&mut self, field: &mut syn::FieldValue) {
        field.colon_token.get_or_insert_default();
        self.visit_expr_mut(&mut field.expr);
    }
}

struct Binder<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    is_refutable: bool,
    /// Alternatives bind one name several times.
    bound: HashMap<String, usize>,
}

impl VisitMut for Binder<'_, '_> {
    fn visit_pat_ident_mut(&mut self, binding: &mut syn::PatIdent) {
        let (resolver, (name, marks)) = (&mut *self.resolver, read("", &binding.ident));
        let namesakes = resolver.scope.iter().filter_map(|entry| match entry {
            Entry::Binding { name: other, id, .. } if *other == name => Some(*id),
            _ => None,
        });
        let namesakes: Vec<_> = namesakes.collect();
        if !self.is_refutable || !is_capitalised(&binding.ident) || !namesakes.is_empty() {
            let is_twice = self.bound.values().any(|id| namesakes.contains(id));
            let id = *self.bound.entry(binding.ident.to_string()).or_insert_with(|| {
                let id = resolver.declare((name, marks));
                resolver.hiding.extend(is_twice.then_some(id));
                id
            });
            resolver.rename(&mut binding.ident, Some(id));
        }
        visit::visit_pat_ident_mut(self, binding);
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        self.visit_pat_mut(&mut field.pat);
    }

    fn visit_expr_mut(&mut self, guard: &mut Expr) {
        self.resolver.visit_expr_mut(guard);
    }
}
