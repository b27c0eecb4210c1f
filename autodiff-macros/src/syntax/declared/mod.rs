//! The declarations of the types, constants and functions that a body names, found in the crate's source by scope.
//!
//! Unlike the hints of [`source`](super::source), these change what is computed. So each answer is also a [`Fact`], which
//! rustc is made to confirm.

mod constants;
mod functions;
mod items;
mod scopes;
mod types;

use std::collections::HashSet;

use proc_macro2::Span;

pub use self::functions::{Declared, Source, Target};
pub use self::items::{revision, start_expansion};
use self::scopes::{Found, Namespace, Within, only};
pub use self::types::primitive;
use super::signature::{OwnerKind, Signature};
use super::source::path_of;
use super::walk::idents;
use crate::ir::{Concrete, Function, Lit};

/// Something that the source says of a name, in the function's own scope.
#[derive(Clone, PartialEq)]
pub enum Fact {
    /// A path, with its type and its value.
    Constant(String, Concrete, Option<Lit>),
    /// A path that names this type. For a struct that includes the fields.
    Type(String, Concrete),
    /// What a function takes and gives.
    Signature(Declared),
    /// The function's own expansion has come to the code with this fingerprint.
    Inlined(Target, u64),
}

pub struct Declarations {
    own: Context,
    /// The names that the function itself declares.
    hidden: HashSet<String>,
    /// The structs that have been read, or are being read.
    structs: Vec<(Within, String, Concrete)>,
    /// How many aliases and constants are being read. A crate that is being edited may have a cycle of them.
    depth: usize,
    pub facts: Vec<Fact>,
}

/// Where some syntax is written.
#[derive(Clone)]
struct Context {
    /// `None` if the source does not show that.
    within: Option<Within>,
    self_ty: Concrete,
    /// Whether it is in the function itself.
    is_own: bool,
}

impl Context {
    fn elsewhere(within: &Within) -> Self {
        Self { within: Some(within.clone()), self_ty: Concrete::Other, is_own: false }
    }
}

impl Source {
    /// The function that starts with this `fn`. `None` if a macro has written it.
    pub fn at(keyword: Span) -> Option<Self> {
        let (file, line) = (items::file(&path_of(keyword)?)?, keyword.start().line);
        let index = only((0..file.functions.len()).filter(|index| file.functions[*index].line == Some(line)))?;
        Some(Self { file, index })
    }
}

impl Declarations {
    pub fn new(source: Option<&Source>, signature: &Signature, function: &Function) -> Self {
        let Signature { owner, types, .. } = signature;
        let generics = types.parameters.iter().chain(&types.constants).cloned();
        let hidden = idents(&function.items).iter().map(ToString::to_string).chain(generics).collect();
        let has_glob = function.items.to_string().replace(' ', "").contains(":*");
        let own = Context {
            within: source.filter(|_| !has_glob).map(Source::within),
            self_ty: Concrete::Other,
            is_own: true,
        };
        let mut declarations = Self { own, hidden, structs: Vec::new(), depth: 0, facts: Vec::new() };
        if let Some(ty) = owner.self_ty.as_ref().filter(|_| owner.kind != OwnerKind::Trait) {
            declarations.own.self_ty = declarations.ty(ty);
        }
        declarations
    }

    pub fn note(&mut self, fact: Fact) {
        if !self.facts.contains(&fact) {
            self.facts.push(fact);
        }
    }

    fn find(&self, path: &[String], namespace: Namespace, context: &Context) -> Found {
        let is_hidden = context.is_own && self.hidden.contains(&path[0]);
        context.within.as_ref().filter(|_| !is_hidden).map_or(Found::Unsure, |within| within.find(path, namespace))
    }

    /// Reads what an alias or a constant is made of.
    fn deeper<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        const MAX_DEPTH: usize = 12;
        self.depth += 1;
        let found = if self.depth <= MAX_DEPTH { read(self) } else { None };
        self.depth -= 1;
        found
    }
}

/// The names in a path that has nothing else.
fn names(path: &syn::Path) -> Option<Vec<String>> {
    let is_plain = path.leading_colon.is_none() && path.segments.iter().all(|segment| segment.arguments.is_none());
    is_plain.then(|| path.segments.iter().map(|segment| segment.ident.to_string()).collect())
}
