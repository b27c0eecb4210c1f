//! The float type that a function most likely works in. A wrong guess costs only speed.

use syn::{Type, TypeArray, TypeSlice};

use super::signature::{OwnerKind, Passing, Signature};
use super::types::{bare, last_segment};
use super::walk::Node;
use crate::ir::{FloatKind, Ty};

pub struct LikelyFloat {
    pub kind: FloatKind,
    /// A name that may be an alias of a float. `kind` is then [`Self::BY_SIZE`], which has yet to be declared.
    pub alias: Option<Type>,
}

impl LikelyFloat {
    /// The name of `f32` if the alias has its size, and otherwise of `f64`.
    pub const BY_SIZE: &str = "__Float";

    pub fn of(signature: &Signature) -> Self {
        let own = [&signature.output].into_iter().chain(signature.params.iter().map(|param| &param.ty));
        let (mut float, mut sized) = (None, Vec::new());
        for (index, ty) in own.chain(&signature.owner.self_ty).enumerate() {
            sized.extend((index <= signature.params.len()).then_some(ty));
            Node::Type(ty).walk(&mut |node| {
                if let Node::Type(ty) = node {
                    float = float.take().or(signature.types.read(ty).float_kind().cloned());
                }
                if let Node::Type(Type::Slice(TypeSlice { elem, .. }) | Type::Array(TypeArray { elem, .. })) = node {
                    sized.push(elem);
                }
                true
            });
        }
        let alias = sized.into_iter().find(|ty| float.is_none() && may_be_alias(signature, ty)).cloned();
        let by_size = alias.as_ref().map(|_| FloatKind::Generic(Self::BY_SIZE.to_owned()));
        Self { kind: float.or(by_size).unwrap_or(FloatKind::F64), alias }
    }

    /// The float type of a free function whose arguments and result all have it, or a name that could stand for it.
    pub fn of_scalar_function(signature: &Signature) -> Option<FloatKind> {
        let Self { kind, alias } = Self::of(signature);
        let may_be = |ty| signature.types.read(ty) == Ty::Float(kind.clone()) || may_be_alias(signature, ty);
        let is_generic = matches!(kind, FloatKind::Generic(_)) && alias.is_none();
        let is_of_floats = signature.owner.kind == OwnerKind::Free
            && signature.generics.params.len() == usize::from(is_generic)
            && !signature.params.is_empty()
            && signature.params.iter().all(|param| param.passing == Passing::Value && may_be(&param.ty))
            && may_be(&signature.output);
        is_of_floats.then_some(kind)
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
