//! Which names are in scope, and what lowering has learnt about each binding.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use syn::Ident;
use syn::ext::IdentExt;

use crate::ir::VarInfo;
use crate::lower::Val;
use crate::lower::names::witness::{Check, Claim};

/// Identifies a binding from one attempt at lowering to the next. Two that share a span are treated alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Site(String);

impl Site {
    pub fn of(name: &Ident) -> Self {
        Self(format!("{name} {:?}", name.span()))
    }

    /// For a method's name or an operator.
    pub fn at(span: Span) -> Self {
        Self(format!("{span:?}"))
    }

    /// For any variable, a parameter too.
    pub fn of_var(var: &VarInfo) -> Self {
        Self(format!("{:?} {:?}", var.name, var.span))
    }
}

/// A variable can turn out to be active only after its first uses are lowered, so lowering starts again with this.
#[derive(Default)]
pub struct Knowledge {
    /// Bindings that an active value is written to, or through.
    pub promoted: HashSet<Site>,
    /// Bindings that no derivative reaches the result through.
    pub plain: HashSet<Site>,
    /// `mut` bindings of references that must be real at run time.
    pub materialized: HashSet<Site>,
    /// Bindings that may be references, and are assigned while something behind them is borrowed.
    pub repointed: HashSet<Site>,
    /// Constants of which plain code takes several parts at once.
    pub split_by_rustc: HashSet<Site>,
    /// Calls of methods that have a standard one's name, and have turned out to be the user's.
    pub own_methods: HashSet<Site>,
    /// Blocks and expressions at whose end something that plain code made has to be dropped.
    pub scoped: HashSet<Site>,
    /// Calls of differentiated methods whose arguments may change the receiver.
    pub overtaken: HashSet<Site>,
    /// The same, where no derivative flows through the call.
    pub watched: HashSet<Site>,
    /// `Err`s that are made from active values.
    pub tainted: HashSet<Site>,
    /// Bindings of parts of an `Err` that the result depends on.
    pub read_errors: HashSet<Site>,
    /// Calls such as `floor` that cut a derivative on its way to the result.
    pub steps: HashSet<Site>,
    /// Methods and operators that rustc must check, should they become plain code. They alone need no new attempt.
    pub doubted: HashSet<Site>,
}

impl Knowledge {
    pub fn size(&self) -> usize {
        let Self { promoted, plain, materialized, repointed, split_by_rustc, own_methods, scoped, overtaken, .. } =
            self;
        let all =
            [promoted, plain, materialized, repointed, split_by_rustc, own_methods, scoped, overtaken, &self.watched];
        all.iter().map(|sites| sites.len()).sum::<usize>() + self.read_errors.len()
    }

    /// What has to be checked even though, and just because, the code around it has become plain.
    pub fn lasting_checks(&self) -> Vec<Check> {
        let errors = self.read_errors.iter().map(|site| Check::At(site.clone(), Claim::ConstantError));
        let tainted = self.tainted.iter().map(|site| Check::At(site.clone(), Claim::Error));
        self.steps.iter().map(|site| Check::At(site.clone(), Claim::Step)).chain(errors).chain(tainted).collect()
    }
}

#[derive(Clone)]
pub struct Binding {
    pub name: Ident,
    pub val: Val,
}

#[derive(Clone, Default)]
pub struct Scope {
    bindings: HashMap<String, Vec<Binding>>,
    order: Vec<String>,
}

impl Scope {
    pub fn bind(&mut self, name: &Ident, val: Val) {
        let key = name.unraw().to_string();
        self.bindings.entry(key.clone()).or_default().push(Binding { name: name.clone(), val });
        self.order.push(key);
    }

    pub fn get(&self, name: &Ident) -> Option<&Binding> {
        match self.bindings.get(&name.unraw().to_string())?.as_slice() {
            [only] => Some(only),
            // A `macro_rules!` can put two variables with one name in scope.
            several => {
                let context = hygiene(name);
                several.iter().rfind(|binding| hygiene(&binding.name) == context).or(several.last())
            }
        }
    }

    pub fn depth(&self) -> usize {
        self.order.len()
    }

    pub fn truncate(&mut self, depth: usize) {
        for key in self.order.drain(depth..) {
            self.bindings.get_mut(&key).and_then(Vec::pop);
        }
    }
}

/// Stable Rust shows a span's hygiene only in its debug form, `#3 bytes(10..12)`.
pub fn hygiene(name: &Ident) -> String {
    format!("{:?}", name.span()).chars().take_while(|c| *c == '#' || c.is_ascii_digit()).collect()
}
