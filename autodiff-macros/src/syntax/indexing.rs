//! How a user's `index` method finds its element.

use quote::ToTokens;
use syn::{Block, Expr, FnArg, Ident, ImplItemFn, Stmt, Type};

use super::body::each_ident;
use super::members::{index_methods, is_from_another_crate};
use super::types::bare;

/// Whether an index into the type may have to be *located*: turned into offsets that suit its tangent too. That is
/// right for any type, but keeps loops scalar.
pub fn is_located(name: &Ident) -> bool {
    is_from_another_crate(name)
        || index_methods(name).any(|method| !is_by_tuple(&method) && !depends_on_index_alone(&method.block))
}

pub fn is_by_tuple(method: &ImplItemFn) -> bool {
    matches!(method.sig.inputs.last(), Some(FnArg::Typed(position)) if matches!(bare(&position.ty), Type::Tuple(_)))
}

fn mentions_of_self(tokens: &impl ToTokens) -> usize {
    let mut count = 0;
    each_ident(tokens.to_token_stream(), &mut |ident| count += usize::from(ident == "self"));
    count
}

/// Whether `self` is only what the body picks from. The tangent has the same fields, so that body suits it too.
pub fn depends_on_index_alone(body: &Block) -> bool {
    fn picks(expr: &Expr) -> bool {
        match expr {
            Expr::Reference(borrow) => mentions_of_self(&borrow.expr) == 1,
            Expr::Match(cases) => {
                mentions_of_self(&cases.expr) == 0
                    && cases.arms.iter().all(|arm| mentions_of_self(&arm.pat) == 0 && picks(&arm.body))
            }
            Expr::If(branch) => {
                mentions_of_self(&branch.cond) == 0
                    && depends_on_index_alone(&branch.then_branch)
                    && branch.else_branch.as_ref().is_some_and(|(_, otherwise)| picks(otherwise))
            }
            Expr::Block(inner) => depends_on_index_alone(&inner.block),
            Expr::Macro(call) => mentions_of_self(call) == 0,
            _ => false,
        }
    }
    matches!(&body.stmts[..], [before @ .., Stmt::Expr(last, None)] if picks(last) && before.iter().all(|stmt| mentions_of_self(stmt) == 0))
}
