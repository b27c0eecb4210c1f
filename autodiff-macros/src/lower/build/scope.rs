//! Which names are in scope.

use std::collections::HashMap;

use syn::Ident;
use syn::ext::IdentExt;

use crate::lower::Val;
use crate::syntax::hygiene::is_same_name;
use crate::syntax::mentions::{Access, Mentions};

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
            several => several.iter().rfind(|binding| is_same_name(&binding.name, name)).or(several.last()),
        }
    }

    pub fn val(&self, name: &Ident) -> Option<&Val> {
        self.get(name).map(|binding| &binding.val)
    }

    pub fn has(&self, name: &Ident) -> bool {
        self.bindings.get(&name.unraw().to_string()).is_some_and(|bindings| !bindings.is_empty())
    }

    /// The variables that some code names, and how it uses each.
    pub fn mentioned(&self, mentions: &Mentions) -> Vec<(&Val, Access)> {
        mentions.names.iter().filter_map(|(name, access)| Some((self.val(name)?, *access))).collect()
    }

    /// The variables that `expr` may write, or borrow mutably.
    pub fn written(&self, expr: &syn::Expr) -> Vec<Val> {
        let mentioned = self.mentioned(&Mentions::of(expr)).into_iter();
        mentioned.filter(|(_, access)| *access >= Access::MaybeWrite).map(|(val, _)| val.clone()).collect()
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
