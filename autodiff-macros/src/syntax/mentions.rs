//! What a piece of syntax may do to the variables around it, judged without lowering it.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, ExprArray, ExprIndex, ExprTuple, ExprUnary, Ident, Lifetime};

use super::exprs::{as_path, bare, is_compound_assignment};
use super::macros::{MacroKind, format_captures, macro_arguments};
use super::members::{Function, functions};
use super::walk::idents;
use crate::ir::{Prim, Ty};
use crate::visit::{self, Visit};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// `*name`, which only reads what a `&mut` points to if that is `Copy`.
    Deref,
    /// `name[..]` or `name.len()`, which only read a sequence of numbers.
    Part,
    Read,
    /// Named inside a format string.
    Formatted,
    /// The receiver of a method with a standard name, which only reads a standard type.
    Asked,
    /// A receiver, or handed to a macro: written only if it is mutable and the other side wants to.
    MaybeWrite,
    Write,
}

impl Access {
    /// Whether code that names a `&mut` to `target` in this way may need it to be mutable.
    pub fn may_write_through(self, target: &Ty) -> bool {
        let is_of_numbers = matches!(target, Ty::Seq(..)) && target.is_fully_known() && !target.holds_reference();
        match self {
            Self::Deref => !target.is_copy(),
            Self::Part => !is_of_numbers,
            _ => true,
        }
    }
}

#[derive(Default)]
pub struct Mentions {
    pub names: Vec<(Ident, Access)>,
    /// The names that it binds itself.
    pub bound: Vec<Ident>,
    /// The names whose fields it uses.
    pub projected: Vec<Ident>,
    /// The names that it gives to macros other than the standard ones.
    pub shown: Vec<Ident>,
    /// It has a `return`, `?`, `break` or `continue` that leaves it.
    pub jumps: bool,
    pub reads_bits: bool,
    pub writes_bits: bool,
    /// It calls a method that only sequences have, and that lends part of one mutably.
    pub splits_sequence: bool,
    /// It has a `&mut a[..]`, which may be of a string too.
    pub borrows_range: bool,
    loops: usize,
    labels: Vec<Lifetime>,
    closures: usize,
}

impl Mentions {
    pub fn of(expr: &Expr) -> Self {
        let mut mentions = Self::default();
        mentions.visit_expr(expr);
        mentions
    }

    pub fn of_tokens(tokens: TokenStream) -> Self {
        let mut mentions = Self::default();
        mentions.tokens(tokens);
        mentions
    }

    fn tokens(&mut self, tokens: TokenStream) {
        self.formats(tokens.clone());
        for name in idents(&tokens) {
            self.visit_ident(&name);
            self.names.push((name, Access::MaybeWrite));
        }
    }

    fn formats(&mut self, tokens: TokenStream) {
        self.names.extend(format_captures(tokens).into_iter().map(|name| (name, Access::Formatted)));
    }

    fn target(&mut self, expr: &Expr, access: Access) {
        match bare(expr) {
            Expr::Path(path) => self.names.extend(path.path.get_ident().map(|name| (name.clone(), access))),
            Expr::Field(inner) => self.target(&inner.base, access),
            Expr::Index(ExprIndex { expr, .. }) | Expr::Unary(ExprUnary { expr, .. }) => self.target(expr, access),
            Expr::Tuple(ExprTuple { elems, .. }) | Expr::Array(ExprArray { elems, .. }) if access == Access::Write => {
                elems.iter().for_each(|item| self.target(item, access))
            }
            Expr::Call(inner) if access == Access::Write => inner.args.iter().for_each(|arg| self.target(arg, access)),
            Expr::Struct(inner) => inner.fields.iter().for_each(|field| self.target(&field.expr, access)),
            _ => {}
        }
    }

    /// A place that a method gives is a part of its receiver.
    fn assigned(&mut self, place: &Expr) {
        match bare(place) {
            Expr::MethodCall(call) => self.assigned(&call.receiver),
            Expr::Field(inner) => self.assigned(&inner.base),
            Expr::Index(ExprIndex { expr, .. }) | Expr::Unary(ExprUnary { expr, .. }) => self.assigned(expr),
            other => self.target(other, Access::Write),
        }
    }

    fn jump(&mut self, label: Option<&Lifetime>) {
        self.jumps |= label.map_or(self.loops == 0, |label| !self.labels.contains(label));
    }

    fn within(&mut self, label: Option<&syn::Label>, is_loop: bool, expr: &Expr) {
        self.labels.extend(label.map(|label| label.name.clone()));
        self.loops += usize::from(is_loop);
        visit::visit_expr(self, expr);
        self.loops -= usize::from(is_loop);
        self.labels.truncate(self.labels.len() - usize::from(label.is_some()));
    }
}

impl Visit<'_> for Mentions {
    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Path(_) => self.target(expr, Access::Read),
            Expr::Unary(unary) if matches!((&unary.op, &*unary.expr), (syn::UnOp::Deref(_), Expr::Path(_))) => {
                return self.target(expr, Access::Deref);
            }
            Expr::Index(part) if matches!(*part.expr, Expr::Path(_)) => {
                self.target(expr, Access::Part);
                return self.visit_expr(&part.index);
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                if name == "len" && matches!(*call.receiver, Expr::Path(_)) && call.args.is_empty() {
                    return self.target(&call.receiver, Access::Part);
                }
                let is_standard = is_reader(&name) || Prim::method(&name, call.args.len() + 1).is_some();
                self.target(&call.receiver, if is_standard { Access::Asked } else { Access::MaybeWrite });
            }
            Expr::Field(field) => self.projected.extend(as_path(&field.base).and_then(syn::Path::get_ident).cloned()),
            Expr::Assign(assign) => self.assigned(&assign.left),
            Expr::Binary(binary) if is_compound_assignment(&binary.op) => self.assigned(&binary.left),
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                self.borrows_range |=
                    matches!(&*borrow.expr, Expr::Index(part) if matches!(*part.index, Expr::Range(_)));
                self.target(&borrow.expr, Access::Write);
            }
            // What it dereferences may be a raw pointer.
            Expr::Unsafe(block) => self.names.extend(idents(block).into_iter().map(|name| (name, Access::Read))),
            Expr::RawAddr(borrow) => self.target(&borrow.expr, Access::Write),
            Expr::Call(call) => self.target(&call.func, Access::MaybeWrite),
            Expr::Match(scrutinized) => self.target(&scrutinized.expr, Access::MaybeWrite),
            Expr::Let(scrutinized) => self.target(&scrutinized.expr, Access::MaybeWrite),
            Expr::Return(_) | Expr::Try(_) => self.jumps |= self.closures == 0,
            Expr::Break(jump) => self.jump(jump.label.as_ref()),
            Expr::Continue(jump) => self.jump(jump.label.as_ref()),
            Expr::Loop(inner) => return self.within(inner.label.as_ref(), true, expr),
            Expr::While(inner) => return self.within(inner.label.as_ref(), true, expr),
            Expr::ForLoop(inner) => return self.within(inner.label.as_ref(), true, expr),
            Expr::Block(inner) => return self.within(inner.label.as_ref(), false, expr),
            Expr::Closure(_) => {
                self.closures += 1;
                visit::visit_expr(self, expr);
                return self.closures -= 1;
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_ident(&mut self, name: &Ident) {
        let name = name.to_string();
        let converts =
            |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest == "bits" || rest.ends_with("e_bytes"));
        self.reads_bits |= converts("from_");
        self.writes_bits |= converts("to_");
        self.splits_sequence |= name.ends_with("_mut") && (name.starts_with("split_") || name.contains("chunk"))
            || matches!(name.as_str(), "first_mut" | "last_mut" | "as_mut_slice");
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let kind = MacroKind::of(call);
        self.jumps |= matches!(kind, MacroKind::Bails | MacroKind::Ensures) && self.closures == 0;
        match macro_arguments(call).filter(|_| kind != MacroKind::Unknown) {
            Some(arguments) => {
                // The condition's text is the message.
                if kind == MacroKind::Ensures && arguments.len() == 1 {
                    self.shown.extend(idents(&call.tokens));
                }
                self.formats(call.tokens.clone());
                // In a format macro, `name = value` assigns nothing.
                arguments
                    .iter()
                    .for_each(|arg| self.visit_expr(if let Expr::Assign(named) = arg { &named.right } else { arg }));
            }
            None => {
                let first = self.names.len();
                self.tokens(call.tokens.clone());
                self.shown.extend(self.names[first..].iter().map(|(name, _)| name.clone()));
            }
        }
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.bound.push(binding.ident.clone());
        visit::visit_pat_ident(self, binding);
    }

    fn visit_item(&mut self, item: &syn::Item) {
        if let syn::Item::Macro(definition) = item {
            self.tokens(definition.mac.tokens.clone());
        }
    }
}

/// Whether a method seems to take `&self`: by convention it does, and none of this name in the crate at `span` differs.
pub fn only_reads(name: &str, span: Span) -> bool {
    let writes = |function: &Function| {
        let receiver = function.signature().and_then(|signature| Some(signature.receiver()?.kind.clone()));
        matches!(receiver, Some(syn::ReceiverKind::Reference(_, _, Some(_))))
    };
    is_reader(name) && !functions(&Ident::new(name, span)).iter().any(writes)
}

/// Methods that by every convention take `&self`.
pub fn is_reader(name: &str) -> bool {
    const READERS: &[&str] = &["len", "iter", "clone", "to_vec", "contains", "windows", "chunks", "first", "as_slice"];
    name.starts_with("is_") || READERS.contains(&name)
}
