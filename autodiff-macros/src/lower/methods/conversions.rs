//! `From`, `Into` and `num-traits`' casts.
//!
//! Between types that are known to be standard, a conversion only moves numbers. Any other may be the user's own, and is
//! an operation whose rule rustc finds.

use quote::{ToTokens, format_ident, quote};
use syn::{ExprPath, Ident};

use super::Method;
use crate::ir::*;
use crate::lower::exprs::operators::shared;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::exprs::last_name;
use crate::syntax::members::is_from_another_crate;
use crate::syntax::source::{Declaration, definitions};

impl Lowerer<'_> {
    /// Whether a call of this function of `owner` is taken for one. A type, or a trait that bounds it, may have a `from` of its own.
    pub fn is_conversion(&self, path: &ExprPath, owner: &str) -> bool {
        let (name, segments) = (last_name(&path.path), &path.path.segments);
        let root = segments.first().map(|first| &first.ident).filter(|_| segments.len() > 2);
        let has_own = || {
            let name = if owner == "Self" { self.types.self_name.as_deref().unwrap_or(owner) } else { owner };
            has_own_from(&format_ident!("{name}", span = self.span), root)
        };
        let is_cast = self.types.floats.contains(owner) || self.types.castable.contains(owner);
        match name.as_str() {
            "from" if self.types.parameters.contains(owner) => is_cast || self.types.convertible.contains(owner),
            "from" => {
                owner.starts_with(char::is_uppercase) && !has_own()
                    || owner == "[]"
                    || self.types.named(owner).is_scalar()
            }
            "try_from" => self.types.named(owner).is_scalar() || matches!(owner, "Vec" | "TryFrom" | "[]"),
            _ => is_cast,
        }
    }

    pub fn convert_by_path(&mut self, path: &ExprPath, owner: &str, source: Val) -> Lowered<Val> {
        let (name, owner_ty) = (last_name(&path.path), self.types.named(owner));
        let is_cast = owner_ty.is_generic_float() || self.types.castable.contains(owner) || owner == "NumCast";
        let is_from = name == "from" && (!is_cast || self.types.convertible.contains(owner) && !owner_ty.is_float());
        if is_cast && !is_from && name != "try_from" {
            let only = if name == "from" { quote!(NumCast) } else { quote!(FromPrimitive) };
            self.confirm_item(path, quote!(__rt::resolve::#only));
        }
        let ty = match owner_ty {
            _ if is_cast && !is_from => Ty::Maybe(owner_ty.into()),
            ty if is_from => ty,
            _ => Ty::Unknown,
        };
        let is_standard = matches!(owner, "Vec" | "[]") || ty.is_scalar();
        if is_from && self.needs_rule(&source, is_standard) {
            self.confirm_item(path, quote!(::core::convert::From));
            return self.convert_by_rule(path, source, ty);
        }
        let source = self.arg(source)?;
        self.convert_by_trait(quote!(#path(__arg0)), source, ty)
    }

    pub(super) fn conversion(&mut self, receiver: Val, method: &Method<'_>) -> Lowered<Val> {
        let (name, is_into) = (format_ident!("{}", method.name, span = self.span), method.name == "into");
        let ty = method.expected.filter(|_| is_into).map_or(Ty::Unknown, |ty| self.types.read(ty));
        let is_slice = matches!(self.ty(&receiver).peeled(), Ty::Seq(SeqKind::Slice, _));
        let is_range =
            matches!(&receiver, Val::Place(view) if matches!(view.place.path.last(), Some(Step::Range { .. })));
        if is_into && !is_slice && !is_range && self.needs_rule(&receiver, ty.is_fully_known()) {
            return self.convert_by_rule(&quote!(::core::convert::Into::into), receiver, ty);
        }
        let source = match receiver {
            Val::Place(view) if is_range => Arg::Read(view.place),
            other => self.arg(other)?,
        };
        self.convert_by_trait(quote!(__arg0.#name()), source, ty)
    }

    fn needs_rule(&self, source: &Val, gives_standard_type: bool) -> bool {
        let ty = self.ty(source);
        let is_standard = ty.is_fully_known() || matches!(ty.peeled(), Ty::Seq(..));
        self.is_tracked(source) && ty.may_have_derivative() && !(is_standard && gives_standard_type) && !self.in_library
    }

    /// `function` is there only for what it says of the result's type.
    fn convert_by_rule(&mut self, function: &dyn ToTokens, source: Val, ty: Ty) -> Lowered<Val> {
        let source = shared(self.arg(source)?);
        let (place, borrow) =
            (source.source().expect("it is tracked"), matches!(source, Arg::Ref(_)).then(|| quote!(&)));
        let target = self.pure(quote!(__rt::target_of(#function, #borrow __arg0)), [Arg::Ref(place)], Ty::Constant);
        Ok(self.op(Op::Overloaded(Overload::Convert), [source, target.into()], ty).into())
    }
}

/// Whether the type's `from` has derivatives under its own name: an inherent one, or one of the runtime's rules for
/// `nalgebra` and `ndarray`. `root` starts a longer path to the type.
fn has_own_from(ty: &Ident, root: Option<&Ident>) -> bool {
    const FAMILIES: &[&str] = &["Vector", "Matrix", "Point", "Translation", "ArrayView"];
    let is_in_family = |name: &str| FAMILIES.iter().any(|family| name.contains(family));
    let is_known = |root: &Ident| root == "na" || root == "nalgebra" || root == "ndarray";
    match &definitions(ty)[..] {
        _ if root.is_some_and(is_known) => is_in_family(&ty.to_string()),
        [] => root.is_none() && !is_from_another_crate(ty) && is_in_family(&ty.to_string()),
        [Declaration::Alias(target)] => {
            is_in_family(target) && definitions(&format_ident!("{target}", span = ty.span())).is_empty()
        }
        found => found.contains(&Declaration::InherentFrom),
    }
}
