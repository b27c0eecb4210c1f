//! Names for variables: the user's own where there is one, and never the same for two.
//!
//! Any other name ends in `_`. Hygiene does not keep a binding apart from a constant that is in lower case.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

use crate::ir::{Name, Spelling, Var, VarMap, Vars};

#[derive(Default)]
pub struct Names {
    given: VarMap<String>,
    idents: VarMap<Ident>,
    taken: HashSet<String>,
    next_suffix: HashMap<String, usize>,
    exact: HashMap<String, Var>,
}

impl Names {
    /// Sets aside the names that have to stay as they were written.
    pub fn for_variables(vars: &Vars) -> Self {
        let mut names = Self::default();
        for var in vars.iter().filter(|var| vars[*var].spelling == Spelling::Exact) {
            if let Name::Given(name) = &vars[var].name
                && names.take(name)
            {
                names.exact.insert(name.clone(), var);
            }
        }
        names
    }

    /// The identifiers have their own hygiene, so they cannot capture anything that the user's code names.
    pub fn of(&mut self, vars: &Vars, var: Var) -> Ident {
        if !self.idents.contains_key(&var) {
            let name = ident(&self.text(vars, var), Span::mixed_site().located_at(vars[var].span));
            self.idents.insert(var, name);
        }
        self.idents[&var].clone()
    }

    fn text(&mut self, vars: &Vars, var: Var) -> String {
        if let Some(name) = self.given.get(&var) {
            return name.clone();
        }
        let name = match &vars[var].name {
            Name::Temporary => self.numbered("t", ""),
            Name::VersionTest => self.own("is_numeric"),
            Name::Given(name) if self.exact.get(name) == Some(&var) => name.clone(),
            Name::Given(name) if vars[var].spelling == Spelling::Generated || name == "this" => self.own(name),
            Name::Given(name) => self.fresh(name),
            Name::Prefixed(prefix, other) => {
                let other = self.text(vars, *other);
                self.own(&format!("{prefix}{}", other.trim_start_matches("r#")))
            }
        };
        self.given.insert(var, name.clone());
        name
    }

    /// Whether the name was still free. `r#a` and `a` are one name.
    fn take(&mut self, name: &str) -> bool {
        self.taken.insert(name.trim_start_matches("r#").to_owned())
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        if self.take(wanted) {
            wanted.to_owned()
        } else {
            self.numbered(wanted.trim_start_matches("r#").trim_end_matches('_'), "_")
        }
    }

    fn own(&mut self, stem: &str) -> String {
        self.fresh(&format!("{}_", stem.trim_start_matches("r#").trim_end_matches('_')))
    }

    pub fn fresh_ident(&mut self, wanted: &str) -> Ident {
        ident(&self.own(wanted), Span::mixed_site())
    }

    fn numbered(&mut self, stem: &str, separator: &str) -> String {
        let next = self.next_suffix.entry(stem.to_owned()).or_insert(separator.len());
        loop {
            *next += 1;
            let name = format!("{stem}{separator}{next}_");
            if self.taken.insert(name.clone()) {
                return name;
            }
        }
    }
}

pub fn ident(name: &str, span: Span) -> Ident {
    name.strip_prefix("r#").map_or_else(|| Ident::new(name, span), |raw| Ident::new_raw(raw, span))
}

/// The method of a derived tangent that borrows a field's tangent. `NoTangent` gets one too.
pub fn accessor(variant: Option<&str>, member: &str, mutable: bool, span: Span) -> Ident {
    let variant = variant.map_or(String::new(), |name| format!("{}_", name.trim_start_matches("r#")));
    Ident::new(&format!("{}_{variant}{}", if mutable { 'd' } else { 'r' }, member.trim_start_matches("r#")), span)
}
