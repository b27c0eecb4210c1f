//! Hints about trait objects, from the crate's [source files](super::source). A wrong one is a compile error.

use std::cell::OnceCell;

use proc_macro2::Span;
use syn::{Ident, ReceiverKind, Type, TypeTraitObject};

use super::closures::trait_name;
use super::members::signatures;
use super::source::{Declaration, definitions, in_crate};
use super::types::{bare, find_type, last_segment};

const STANDARD: &[&str] =
    &["Fn", "FnMut", "FnOnce", "Any", "Debug", "Display", "Error", "Iterator", "Read", "Write", "Future"];

/// The traits that follow a `dyn` in the crate of this token.
fn object_traits(beside: Span) -> Vec<String> {
    let name = |found| if let Declaration::Object(name) = found { Some(name) } else { None };
    in_crate(&Ident::new("dyn", beside)).into_iter().filter_map(name).collect()
}

pub fn is_used_as_object(name: &Ident) -> bool {
    object_traits(name.span()).iter().any(|used| name == used)
}

/// Another crate's trait is taken to be.
fn seems_marked(name: &Ident) -> bool {
    let found = definitions(name);
    let is_marked = |found: &Declaration| matches!(found, Declaration::Trait { is_marked: true, .. });
    found.iter().any(is_marked) || found.is_empty() && !STANDARD.iter().any(|standard| name == standard)
}

/// Whether the object seems to have a tangent. One with `Send` or `Sync` has none, though it can be called.
pub fn has_tangent(object: &TypeTraitObject) -> bool {
    matches!(Vec::from_iter(object.bounds.iter().filter_map(trait_name))[..], [only] if seems_marked(&only.ident))
}

pub fn holds_object(ty: &Type) -> bool {
    find_type(ty, &|part| matches!(part, Type::TraitObject(object) if has_tangent(object))).is_some()
}

/// Whether a value of the type is behind `dyn`, so that its gradient is too. Generated code has names for some.
pub fn is_erased(ty: &Type) -> bool {
    let is_alias =
        last_segment(ty).is_some_and(|last| last.ident == "__ErasedObject" || last.ident == "__ErasedTangent");
    is_alias || matches!(bare(ty), Type::TraitObject(_))
}

/// How a method may take a receiver that is a trait object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ObjectReceiver {
    Shared,
    Exclusive,
    Unknown,
}

/// What one function knows of its crate.
#[derive(Default)]
pub struct ObjectHints(OnceCell<bool>);

impl ObjectHints {
    /// Whether the crate has a `dyn` of a marked trait.
    pub fn has_objects(&self, beside: Span) -> bool {
        *self.0.get_or_init(|| object_traits(beside).iter().any(|name| seems_marked(&Ident::new(name, beside))))
    }

    /// `None` if the method seems to be no object's.
    pub fn receiver(&self, method: &Ident) -> Option<ObjectReceiver> {
        let is_traits = self.has_objects(method.span()) && in_crate(method).contains(&Declaration::TraitMethod);
        let namesakes = signatures(method, "fn");
        let is_exclusive = |receiver: &syn::Receiver| matches!(receiver.kind, ReceiverKind::Reference(_, _, Some(_)));
        match namesakes.iter().filter_map(syn::Signature::receiver).any(is_exclusive) {
            _ if !is_traits => namesakes.is_empty().then_some(ObjectReceiver::Unknown),
            true => Some(ObjectReceiver::Exclusive),
            false => Some(ObjectReceiver::Shared),
        }
    }
}
