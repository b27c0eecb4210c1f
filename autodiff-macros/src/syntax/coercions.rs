//! Marks where a body seems to make a trait object, though no type there says so.
//!
//! Lowering gives each argument and field a variable of its own, where rustc no longer sees the type that is expected. Both
//! marks leave the code's meaning as it was.

use syn::{Block, Expr, FnArg, Ident, Type, parse_quote};

use super::exprs::{as_path, last_name, owner_name};
use super::macros::visit_arguments;
use super::members::signatures;
use super::objects::{ObjectHints, ObjectReceiver, holds_object};
use super::types::bare;
use super::walk::idents;
use crate::visit::{self, VisitMut};

/// The body with its marks. `None` if it needs none.
pub fn marked(body: &Block) -> Option<Block> {
    let (word, hints) =
        (idents(body).into_iter().find(|word| word == "Box" || word == "as_ref")?, ObjectHints::default());
    let mut body = hints.has_objects(word.span()).then(|| body.clone())?;
    Marker(hints).visit_block_mut(&mut body);
    Some(body)
}

/// Whether it is `Box::new(..) as _`, a box whose type rustc takes from its use.
pub fn is_open_box(cast: &syn::ExprCast) -> bool {
    matches!(*cast.ty, Type::Infer(_)) && is_new_box(&cast.expr)
}

/// Whether it is `.as_ref::<>()`, which is taken for a box's and not for an `Option`'s.
pub fn opens_box(call: &syn::ExprMethodCall) -> bool {
    call.method == "as_ref" && call.turbofish.as_ref().is_some_and(|generics| generics.args.is_empty())
}

fn is_new_box(expr: &Expr) -> bool {
    matches!(expr, Expr::Call(call) if as_path(&call.func).is_some_and(|path| owner_name(path) == "Box" && last_name(path) == "new"))
}

struct Marker(ObjectHints);

fn mark_boxes(expr: &mut Expr) {
    match expr {
        _ if is_new_box(expr) => *expr = parse_quote!(#expr as _),
        Expr::Array(array) => array.elems.iter_mut().for_each(mark_boxes),
        Expr::Macro(call) if call.mac.path.is_ident("vec") => _ = visit_arguments(&mut call.mac, &mut mark_boxes),
        Expr::Reference(borrow) if !is_new_box(&borrow.expr) => mark_boxes(&mut borrow.expr),
        _ => {}
    }
}

fn mark_borrow(expr: &mut Expr) {
    if let Expr::MethodCall(call) = expr
        && call.method == "as_ref"
        && call.args.is_empty()
    {
        call.turbofish.get_or_insert_with(|| parse_quote!(::<>));
    }
}

fn is_borrowed_object(ty: &Type) -> bool {
    matches!(bare(ty), Type::Reference(reference) if matches!(bare(&reference.elem), Type::TraitObject(_)))
}

/// Counts from the end, since a receiver may or may not be among the arguments.
fn mark_arguments<'a>(callee: &Ident, args: impl DoubleEndedIterator<Item = &'a mut Expr>) {
    let signatures = signatures(callee, "dyn ");
    for (position, arg) in args.rev().enumerate() {
        let ty = |signature: &'_ syn::Signature| match signature.inputs.iter().nth_back(position) {
            Some(FnArg::Typed(typed)) => Some((*typed.ty).clone()),
            _ => None,
        };
        match signatures.iter().filter_map(ty).find(holds_object) {
            Some(ty) if is_borrowed_object(&ty) => mark_borrow(arg),
            Some(_) => mark_boxes(arg),
            None => {}
        }
    }
}

impl VisitMut for Marker {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        visit::visit_expr_mut(self, expr);
        match expr {
            Expr::Call(call) => {
                let callee = as_path(&call.func).and_then(|path| path.segments.last()).map(|last| last.ident.clone());
                let is_box = as_path(&call.func).is_some_and(|path| owner_name(path) == "Box");
                callee.iter().filter(|_| !is_box).for_each(|callee| mark_arguments(callee, call.args.iter_mut()));
            }
            Expr::MethodCall(call) => {
                mark_arguments(&call.method, call.args.iter_mut());
                if self.0.receiver(&call.method).is_some_and(|receiver| receiver != ObjectReceiver::Unknown) {
                    mark_borrow(&mut call.receiver);
                }
            }
            // A single box is coerced as it goes into the field.
            Expr::Struct(literal) => {
                literal
                    .fields
                    .iter_mut()
                    .filter(|field| !is_new_box(&field.expr))
                    .for_each(|field| mark_boxes(&mut field.expr));
            }
            Expr::Macro(call) => _ = visit_arguments(&mut call.mac, &mut |argument| self.visit_expr_mut(argument)),
            _ => {}
        }
    }

    fn visit_stmt_mut(&mut self, stmt: &mut syn::Stmt) {
        match stmt {
            syn::Stmt::Item(_) => return,
            syn::Stmt::Local(syn::Local { pat: syn::Pat::Type(typed), init: Some(init), .. })
                if is_borrowed_object(&typed.ty) =>
            {
                mark_borrow(&mut init.expr);
            }
            _ => {}
        }
        visit::visit_stmt_mut(self, stmt);
    }
}
