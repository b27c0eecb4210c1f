//! Parameters that are `fn` pointers. One is a closure parameter unless its function stores it, which takes a real pointer.
//!
//! These are guesses, and a wrong one is a compile error.

use syn::{Block, Expr, FnArg, Ident, Pat, Type};

use super::exprs::{as_path, bare, is_capitalised, last_name};
use super::members::functions;
use super::source::{Declaration, definitions, nearest};
use super::types;
use crate::visit::{self, Visit};

pub fn is_pointer(ty: &Type) -> bool {
    matches!(types::bare(aliased(ty).as_ref().unwrap_or(ty)), Type::FnPtr(_))
}

/// The `fn` pointer or the `dyn` that `ty` is another name for, unless it has type arguments.
pub fn aliased(ty: &Type) -> Option<Type> {
    let name = &types::last_segment(ty).filter(|last| types::first_argument(last).is_none())?.ident;
    let is_alias = || matches!(definitions(name)[..], [Declaration::Alias(_)]);
    match &Some(name).filter(|name| is_capitalised(name)).map(|name| nearest(name, &format!("callable {name}")))?[..] {
        [Declaration::Member { text, .. }] if is_alias() => syn::LitStr::new(text, name.span()).parse().ok(),
        _ => None,
    }
}

/// Whether `body` puts the variable into a value, or hands it to a function that is named as if it would.
pub fn is_stored(name: &Ident, body: &Block) -> bool {
    let mut stores = Stores { name, is_found: false };
    stores.visit_block(body);
    stores.is_found
}

/// The same of the argument at `position`, for the crate's functions of this name and arity that take a pointer there.
pub fn stores_argument(function: &Ident, position: usize, arity: usize) -> bool {
    let bodies = nearest(function, &format!("body {function}"));
    let stores = functions(function).into_iter().zip(bodies).filter_map(|(function, body)| {
        let signature = function.signature().filter(|signature| signature.inputs.len() == arity)?;
        let (FnArg::Typed(param), Declaration::Member { text, .. }) = (&signature.inputs[position], body) else {
            return None;
        };
        let Pat::Ident(binding) = Some(&*param.pat).filter(|_| is_pointer(&param.ty))? else { return None };
        Some(is_stored(&binding.ident, &syn::parse_str(&text).ok()?))
    });
    stores.reduce(|all, one| all && one).unwrap_or(false)
}

struct Stores<'a> {
    name: &'a Ident,
    is_found: bool,
}

impl Visit<'_> for Stores<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        let stored: Vec<&Expr> = match expr {
            Expr::Struct(literal) => literal.fields.iter().map(|field| &field.expr).collect(),
            Expr::Tuple(tuple) => tuple.elems.iter().collect(),
            Expr::Array(array) => array.elems.iter().collect(),
            Expr::Assign(assign) => vec![&assign.right],
            Expr::Call(call) if as_path(&call.func).is_some_and(|path| is_storing(&last_name(path))) => {
                call.args.iter().collect()
            }
            Expr::MethodCall(call) if is_storing(&call.method.to_string()) => call.args.iter().collect(),
            _ => Vec::new(),
        };
        self.is_found |= stored.into_iter().filter_map(|part| as_path(bare(part))).any(|path| path.is_ident(self.name));
        visit::visit_expr(self, expr);
    }
}

fn is_storing(function: &str) -> bool {
    let verb = function.split('_').next().unwrap_or_default();
    function.starts_with(char::is_uppercase) || ["new", "push", "insert", "set"].contains(&verb)
}
