//! Types that seem not to be `Differentiable`, such as a generator's or a logger's. A parameter of one is a constant.
//!
//! A mistake here loses no derivative: an active argument for a constant parameter does not compile, and neither does a
//! constant `&mut` for an active one.

use syn::{Expr, Generics, Ident, Type, TypeParamBound};

use super::exprs;
use super::members::{is_derived, made_type, maker};
use super::objects::has_tangent;
use super::types::{Types, bare, bounds_of, first_argument, last_segment};

const STANDARD: &[&str] = &["Duration", "Instant", "SystemTime", "Path", "PathBuf", "File", "Stdout", "Formatter"];

/// What the names in a signature can stand for.
pub struct Underived<'a> {
    pub types: &'a Types,
    pub generics: &'a [&'a Generics],
    /// `None` where a trait decides whether `Self` is active.
    pub self_ty: Option<&'a Type>,
}

impl Underived<'_> {
    /// Whether it is made of such types and of constants.
    pub fn holds(&self, ty: &Type) -> bool {
        let is_service = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(it) if it.path.segments.last().is_some_and(|last| is_service(&last.ident)));
        match (bare(ty), last_segment(ty)) {
            (Type::Reference(syn::TypeReference { elem, .. }), _)
            | (Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }), _) => {
                self.holds(elem)
            }
            (Type::Tuple(tuple), _) => tuple.elems.iter().all(|item| self.types.is_constant(item) || self.holds(item)),
            (Type::TraitObject(object), _) => object.bounds.iter().any(is_service) || !has_tangent(object),
            (_, Some(last)) if last.ident == "Rc" || last.ident == "Arc" => {
                first_argument(last).is_some_and(|inner| matches!(bare(inner), Type::TraitObject(_)))
            }
            (_, Some(last)) if ["Box", "Vec", "Option"].iter().any(|name| last.ident == name) => {
                first_argument(last).is_some_and(|inner| self.holds(inner))
            }
            (Type::Path(path), Some(last)) => self.names_one(&path.path.segments[0].ident, &last.ident),
            _ => false,
        }
    }

    fn names_one(&self, first: &Ident, last: &Ident) -> bool {
        let is_parameter = |generics: &&Generics| generics.type_params().any(|param| param.ident == *first);
        if first == "Self" {
            return first == last && self.self_ty.is_some_and(|ty| self.holds(ty));
        } else if !self.generics.iter().any(is_parameter) {
            return is_underived(last);
        }
        let name = last.to_string();
        self.generics.iter().any(|generics| bounds_of(generics, &name).any(|bound| is_service(&bound.ident)))
    }

    /// Whether `let name = init` seems to make one.
    pub fn is_made_by(&self, name: &Ident, init: &Expr) -> bool {
        name == "rng"
            || name.to_string().ends_with("_rng")
            || maker(init).and_then(made_type).is_some_and(|ty| self.holds(&ty))
    }
}

fn is_underived(name: &Ident) -> bool {
    let by_name = || name.to_string().ends_with("Rng") || STANDARD.iter().any(|standard| name == standard);
    exprs::is_capitalised(name) && is_derived(name).map_or_else(by_name, |is_derived| !is_derived)
}

/// Whether the trait is named like those of generators and of places to write to.
fn is_service(name: &Ident) -> bool {
    ["Rng", "RngCore", "Write", "Log", "Logger"].iter().any(|service| name == service)
}
