//! Parameters that are called: closures, `dyn Fn` and function pointers.

use syn::{
    FnArg, Generics, Ident, PathArguments, PathSegment, ReturnType, Signature, Type, TypeParamBound, parse_quote,
};

use super::members::signatures;
use super::pointers::aliased;
use super::types::{bare, bounds_of, is_named, last_segment};

/// How a parameter can be called.
#[derive(Clone)]
pub struct ClosureBound {
    pub kind: ClosureKind,
    pub inputs: Vec<Type>,
    pub output: Type,
    /// It is a linearization, which takes its inputs in one tuple.
    pub is_tupled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClosureKind {
    Fn,
    FnMut,
    FnOnce,
}

impl ClosureBound {
    /// `None` unless `ty` is a function pointer, or is bounded by one of the `Fn` traits.
    pub fn of(ty: &Type, generics: &Generics) -> Option<Self> {
        let bounds: Vec<_> = match bare(ty) {
            Type::FnPtr(pointer) if pointer.unsafety.is_none() && pointer.variadic.is_none() => {
                return Some(Self::new(ClosureKind::Fn, pointer.inputs.iter().map(|input| &input.ty), &pointer.output));
            }
            Type::ImplTrait(anonymous) => anonymous.bounds.iter().filter_map(trait_name).cloned().collect(),
            Type::TraitObject(object) => object.bounds.iter().filter_map(trait_name).cloned().collect(),
            other if !generics.type_params().any(|param| is_named(other, &param.ident)) => {
                return Self::of(&aliased(other)?, generics);
            }
            other => bounds_of(generics, &last_segment(other)?.ident.to_string()).cloned().collect(),
        };
        // Each copy of a closure would have a state of its own.
        let is_copied = bounds.iter().any(|bound| bound.ident == "Copy" || bound.ident == "Clone");
        bounds.iter().find_map(|bound| {
            let PathArguments::Parenthesized(arguments) = &bound.arguments else { return None };
            let kind = match bound.ident.to_string().as_str() {
                "FnMut" if !is_copied => ClosureKind::FnMut,
                "FnOnce" if !is_copied => ClosureKind::FnOnce,
                "Fn" | "FnMut" | "FnOnce" => ClosureKind::Fn,
                _ => return None,
            };
            Some(Self::new(kind, arguments.inputs.iter().map(|input| &input.ty), &arguments.output))
        })
    }

    /// A hint: what the crate's functions of this name and arity ask of the argument at `position`.
    pub fn declared(function: &Ident, position: usize, arity: usize) -> Vec<Self> {
        let bound = |signature: &Signature| {
            let FnArg::Typed(param) = signature.inputs.iter().nth(position)? else { return None };
            let ty = if let Type::Reference(reference) = bare(&param.ty) { &reference.elem } else { &param.ty };
            Self::of(ty, &signature.generics)
        };
        signatures(function, "mut")
            .iter()
            .filter(|signature| signature.inputs.len() == arity)
            .filter_map(bound)
            .collect()
    }

    fn new<'a>(kind: ClosureKind, inputs: impl Iterator<Item = &'a Type>, output: &ReturnType) -> Self {
        let output = if let ReturnType::Type(_, ty) = output { (**ty).clone() } else { parse_quote!(()) };
        Self { kind, inputs: inputs.cloned().collect(), output, is_tupled: false }
    }

    /// Whether a call may change what the closure captures.
    pub fn may_change(&self) -> bool {
        self.kind != ClosureKind::Fn
    }
}

pub fn trait_name(bound: &TypeParamBound) -> Option<&PathSegment> {
    if let TypeParamBound::Trait(bound) = bound { bound.path.segments.last() } else { None }
}

pub fn is_exclusive(input: &Type) -> bool {
    matches!(bare(input), Type::Reference(reference) if reference.mutability.is_some())
}
