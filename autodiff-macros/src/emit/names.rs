//! Names for variables: the user's own where there is one, and never the same for two.
//!
//! Any other name ends in `_`. Hygiene does not keep a binding apart from a constant that is in lower case.

use std::collections::{HashMap, HashSet};

use proc_macro2::{Ident, Span};

use crate::ir::*;

/// In characters.
const MAX_DESCRIPTION: usize = 24;

#[derive(Default)]
pub struct Names {
    given: VarMap<String>,
    /// What a temporary holds, as in `x_i`, and whether that can be a part of another description.
    descriptions: VarMap<(String, bool)>,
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
            Name::Temporary => match self.descriptions.get(&var).cloned() {
                Some((description, _)) => self.own(&description),
                None => self.numbered("t", ""),
            },
            Name::VersionTest => self.own("is_numeric"),
            Name::Given(name) if self.exact.get(name) == Some(&var) => name.clone(),
            Name::Given(name) if vars[var].spelling == Spelling::Generated || name == "this" => self.own(name),
            Name::Given(name) => self.fresh(name),
            Name::Prefixed(prefix, other) => {
                // A parameter's gradient has the plain name.
                let is_partial = *prefix == "d_" && self.is_second_of_its_name(vars, var);
                let part = if vars[var].role.is_writable() { "sum" } else { "term" };
                let name = self.prefixed(vars, prefix, *other);
                self.own(&if is_partial { name + part } else { name })
            }
        };
        self.given.insert(var, name.clone());
        name
    }

    fn prefixed(&mut self, vars: &Vars, prefix: &str, other: Var) -> String {
        format!("{prefix}{}_", stem(&self.text(vars, other)))
    }

    /// Whether another variable has the name that this one would get.
    pub fn is_second_of_its_name(&mut self, vars: &Vars, var: Var) -> bool {
        let Name::Prefixed(prefix, other) = vars[var].name else { return false };
        let name = self.prefixed(vars, prefix, other);
        self.taken.contains(&name) && self.given.get(&var) != Some(&name)
    }

    /// Names a temporary after what it holds, if that is quickly said: `sin_phase`, `x_i`, `k_times_gap`.
    pub fn describe(&mut self, vars: &Vars, inst: &Inst) {
        if let [var] = inst.results[..]
            && matches!(vars[var].name, Name::Temporary)
            && let Some(description) = self.description(vars, inst)
        {
            self.descriptions.insert(var, (description, matches!(inst.op, Op::Use | Op::Len)));
        }
    }

    fn description(&self, vars: &Vars, inst: &Inst) -> Option<String> {
        let operand = |operand: &Operand| match operand {
            Operand::Var(var) => match &vars[*var].name {
                Name::Given(name) => Some(stem(name).to_owned()),
                Name::Temporary => {
                    self.descriptions.get(var).filter(|(_, is_word)| *is_word).map(|(word, _)| word.clone())
                }
                _ => self.given.get(var).map(|name| stem(name).to_owned()),
            },
            literal => literal.as_int().map(|number| number.to_string()),
        };
        let arg = |index: usize| {
            let place = inst.args[index].source();
            let Some(Place { root, path }) = place else { return operand(inst.args[index].operand()?) };
            path.iter().try_fold(operand(&root.into())?, |whole, step| match step {
                Step::Field(member) if whole == "this" => Some(stem(member).to_owned()),
                Step::Field(member) => Some(format!("{whole}_{}", stem(member))),
                Step::Index(index) => Some(format!("{whole}_{}", operand(index)?)),
                Step::Deref => Some(whole),
                _ => None,
            })
        };
        let infix = |word: &str| Some(format!("{}_{word}_{}", arg(0)?, arg(1)?));
        let description = match &inst.op {
            Op::Use => arg(0),
            Op::Len => Some(arg(0)? + "_len"),
            Op::Binary(Binary::Add) => infix("plus"),
            Op::Binary(Binary::Sub) => infix("minus"),
            Op::Math(prim) | Op::Overloaded(Overload::Prim(prim)) => match prim {
                Prim::Add => infix("plus"),
                Prim::Sub => infix("minus"),
                Prim::Mul => infix("times"),
                Prim::Div => infix("over"),
                _ if inst.args.len() == 1 => Some(format!("{}_{}", prim.name(), arg(0)?)),
                _ => None,
            },
            _ => None,
        };
        description.filter(|text| text.len() <= MAX_DESCRIPTION && text.starts_with(char::is_alphabetic))
    }

    /// Whether the name was still free. `r#a` and `a` are one name.
    fn take(&mut self, name: &str) -> bool {
        self.taken.insert(name.trim_start_matches("r#").to_owned())
    }

    pub fn fresh(&mut self, wanted: &str) -> String {
        if self.take(wanted) { wanted.to_owned() } else { self.numbered(stem(wanted), "_") }
    }

    fn own(&mut self, name: &str) -> String {
        self.fresh(&format!("{}_", stem(name)))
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

fn stem(name: &str) -> &str {
    name.trim_start_matches("r#").trim_end_matches('_')
}

pub fn ident(name: &str, span: Span) -> Ident {
    name.strip_prefix("r#").map_or_else(|| Ident::new(name, span), |raw| Ident::new_raw(raw, span))
}

/// The method of a derived tangent that borrows a field's tangent. `NoTangent` gets one too.
pub fn accessor(variant: Option<&str>, member: &str, mutable: bool, span: Span) -> Ident {
    let variant = variant.map_or(String::new(), |name| format!("{}_", name.trim_start_matches("r#")));
    Ident::new(&format!("{}_{variant}{}", if mutable { 'd' } else { 'r' }, member.trim_start_matches("r#")), span)
}
