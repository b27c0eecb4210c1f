//! What one attempt at lowering passes on to the next.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use proc_macro2::Span;
use syn::Ident;

use crate::ir::Ty;
use crate::lower::Unsupported;
use crate::syntax::hygiene::Hygiene;
use crate::syntax::objects::ObjectHints;

/// Identifies a binding, a call or a block from one attempt to the next. Two that share a span are treated alike.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Site(pub u64);

impl Site {
    pub fn new(name: &str, span: Span) -> Self {
        let mut hasher = DefaultHasher::new();
        (name, span.start(), Hygiene::of(span)).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl From<&Ident> for Site {
    fn from(name: &Ident) -> Self {
        Self::new(&name.to_string(), name.span())
    }
}

impl From<Span> for Site {
    fn from(span: Span) -> Self {
        Self::new("", span)
    }
}

#[derive(Clone, Default)]
pub struct Sites(pub HashSet<Site>);

impl Sites {
    /// Most sets stay empty, and making a site takes several calls into the compiler.
    pub fn has(&self, site: impl Into<Site>) -> bool {
        !self.0.is_empty() && self.0.contains(&site.into())
    }

    pub fn add(&mut self, site: impl Into<Site>) {
        self.0.insert(site.into());
    }
}

/// A variable can turn out to be active only after its first uses are lowered, so lowering starts again with this.
#[derive(Default)]
pub struct Knowledge {
    /// The library's definitions that have been used, by their parameters and bodies.
    pub parsed: HashMap<(&'static str, &'static str), Rc<syn::ExprClosure>>,
    pub objects: ObjectHints,
    /// Bindings that an active value is written to, or through.
    pub promoted: Sites,
    /// Bindings that no derivative reaches the result through.
    pub plain: Sites,
    /// What first ended an attempt early, and the bindings that were plain by then.
    pub failure: Option<(Unsupported, Sites)>,
    /// `mut` bindings of references that must be real at run time.
    pub materialized: Sites,
    /// Bindings that may be references, and are assigned while something behind them is borrowed.
    pub repointed: Sites,
    /// Constants of which plain code takes several parts at once.
    pub split_by_rustc: Sites,
    /// Calls of methods that have a standard one's name, and have turned out to be the user's.
    pub own_methods: Sites,
    /// Blocks and expressions at whose end something that plain code made has to be dropped.
    pub scoped: Sites,
    /// Parameters of closures that have no type written, and have turned out to be `&mut`.
    pub exclusive: Sites,
    /// Plain bindings whose initializers, left whole, would seem to write an active value to a constant.
    pub taken_apart: Sites,
    /// Calls of `as_ref` that seem to give a slice.
    pub slice_views: Sites,
    /// Calls that seem to return a `&mut`, each with the type that it then gives.
    pub lenders: HashMap<Site, Ty>,
    /// Those of them that can stay plain calls.
    pub plain_lenders: Sites,
    /// Plain ones whose results are written through.
    pub written_lenders: Sites,
    /// Those that lend after all, since a derivative would flow through the plain code around them.
    pub restored_lenders: Sites,
    /// Methods that are found through a marked `Deref`, each with the number of `*`s that lead there.
    pub derefs: HashMap<Site, usize>,
    /// Bindings of parts of an `Err` that the result depends on.
    pub read_errors: Sites,
    /// `Err`s that are made from active values.
    pub tainted: Sites,
    /// Calls such as `floor` that cut a derivative on its way to the result.
    pub steps: Sites,
    /// Methods and operators that rustc must confirm to be inactive, should they become plain code.
    pub inactive: Sites,
}

impl Knowledge {
    /// Grows with whatever calls for a new attempt. The other sets are only looked at afterwards.
    pub fn size(&self) -> usize {
        let Self { promoted, plain, materialized, repointed, split_by_rustc, own_methods, scoped, .. } = self;
        let all = [promoted, plain, materialized, repointed, split_by_rustc, own_methods, scoped, &self.read_errors];
        let all =
            all.into_iter().chain([&self.exclusive, &self.plain_lenders, &self.restored_lenders, &self.taken_apart]);
        all.map(|sites| sites.0.len()).sum::<usize>() + self.lenders.len() + self.derefs.len()
    }
}
