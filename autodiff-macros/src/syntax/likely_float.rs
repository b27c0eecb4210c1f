//! The float type that a function most likely works in. A wrong guess costs only speed.

use syn::Type;

use super::signature::Signature;
use super::types::{bare, last_segment};
use crate::ir::{FloatKind, Ty};
use crate::visit::{self, Visit};

pub struct LikelyFloat {
    pub kind: FloatKind,
    /// A name that may be an alias of a float. `kind` is then [`Self::BY_SIZE`], which has yet to be declared.
    pub alias: Option<Type>,
}

impl LikelyFloat {
    /// The name of `f32` if the alias has its size, and otherwise of `f64`.
    pub const BY_SIZE: &str = "__Float";

    pub fn of(signature: &Signature) -> Self {
        let mut finder = Finder { signature, floats: Vec::new(), aliases: Vec::new() };
        let owner = signature.owner.self_ty.iter();
        for ty in [&signature.output].into_iter().chain(signature.params.iter().map(|param| &param.ty)) {
            finder.sized(ty);
            finder.visit_type(ty);
        }
        owner.for_each(|ty| finder.visit_type(ty));
        match (finder.floats.into_iter().next(), finder.aliases.into_iter().next()) {
            (Some(kind), _) => Self { kind, alias: None },
            (None, None) => Self { kind: FloatKind::F64, alias: None },
            (None, alias) => Self { kind: FloatKind::Generic(Self::BY_SIZE.to_owned()), alias },
        }
    }

    /// Whether the type is this float, or a name that could stand for it.
    pub fn may_be(&self, signature: &Signature, ty: &Type) -> bool {
        signature.types.read(ty) == Ty::Float(self.kind.clone()) || may_be_alias(signature, ty)
    }
}

/// Whether it is a bare name that means the same in an item inside the function.
fn may_be_alias(signature: &Signature, ty: &Type) -> bool {
    let (Type::Path(path), Some(last)) = (bare(ty), last_segment(ty)) else { return false };
    let first = &path.path.segments[0].ident;
    let mut parameters = signature.generics.type_params().chain(signature.owner.generics.type_params());
    signature.types.read(ty) == Ty::Unknown
        && last.arguments.is_none()
        && first != "Self"
        && !parameters.any(|parameter| parameter.ident == *first)
}

struct Finder<'a> {
    signature: &'a Signature,
    floats: Vec<FloatKind>,
    aliases: Vec<Type>,
}

impl Finder<'_> {
    fn sized(&mut self, ty: &Type) {
        self.aliases.extend(may_be_alias(self.signature, ty).then(|| ty.clone()));
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_type(&mut self, ty: &Type) {
        self.floats.extend(self.signature.types.read(ty).float_kind().cloned());
        if let Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) = ty {
            self.sized(elem);
        }
        visit::visit_type(self, ty);
    }
}
