//! Which variables are *tracked*: those that a derivative may flow through, as far as lowering can tell.
//!
//! A binding is *promoted* if an active value turns out to reach it later, and made *plain* if the activity analysis
//! finds no use for its derivative. Either takes effect in the next attempt.

use std::collections::HashSet;

use syn::{Ident, Pat};

use super::knowledge::{Site, Sites};
use crate::analysis::activity::Activity;
use crate::ir::{Function, Name, Operand, Spelling, Var};
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::patterns::bindings;

impl Lowerer<'_> {
    /// Whether a derivative may flow through the value.
    pub fn is_tracked(&self, val: &Val) -> bool {
        val.any(&|part| match part {
            Val::Operand(Operand::Var(var)) => self.is_tracked_var(*var),
            Val::Place(view) | Val::Ref(view) => self.tracked.contains(&view.place.root),
            Val::Slot(_) | Val::Iter(_) | Val::Closure(_) => true,
            _ => false,
        })
    }

    pub fn is_tracked_var(&self, var: Var) -> bool {
        self.tracked.contains(&var) && self.vars[var].ty.may_have_derivative()
    }

    /// Notes that an active value reaches `var`, whose earlier uses were lowered as if none did.
    pub fn promote(&mut self, var: Var) {
        self.knowledge.exclusive.0.extend(self.untyped_params.get(&var));
        let is_settled = self.tracked.contains(&var) || !self.vars[var].ty.may_have_derivative();
        if is_settled && !self.plain_closures.contains(&var) {
            return;
        }
        match self.sites.get(&var) {
            Some(site) if self.knowledge.plain.has(*site) => {}
            Some(site) => self.knowledge.promoted.add(*site),
            None if self.vars[var].role.is_owned() => drop(self.tracked.insert(var)),
            None => {}
        }
    }

    pub fn is_promoted(&self, name: &Ident) -> bool {
        let site = Site::from(name);
        self.knowledge.promoted.has(site) && !self.knowledge.plain.has(site)
    }

    pub fn is_plain(&self, name: &Ident) -> bool {
        !self.in_library && self.knowledge.plain.has(name)
    }

    /// Makes `var` the variable behind a binding.
    pub fn name(&mut self, var: Var, name: &Ident) {
        self.vars[var].name = Name::Given(if name == "self" { "this".to_owned() } else { name.to_string() });
        if self.in_library {
            // The user's closures are lowered before the library has written anything active to it.
            self.tracked.insert(var);
            return;
        }
        (self.vars[var].span, self.vars[var].spelling) = (name.span(), Spelling::Users);
        self.sites.insert(var, Site::from(name));
        if self.is_plain(name) || self.knowledge.read_errors.has(self.sites[&var]) {
            self.make_plain(var);
        } else if self.is_promoted(name) {
            self.tracked.insert(var);
        }
    }

    pub fn make_plain(&mut self, var: Var) {
        self.tracked.remove(&var);
        self.vars[var].is_plain = true;
    }

    pub fn any_promoted(&self, patterns: &[&Pat]) -> bool {
        let mut names = patterns.iter().flat_map(|pattern| bindings(pattern));
        names.any(|binding| self.is_promoted(&binding.ident))
    }

    /// The tracked bindings of unknown type that no derivative gets from to the result may have any type at all, so
    /// they are lowered again as plain Rust.
    pub fn find_plain_bindings(&mut self, function: &Function, activity: &Activity) {
        let is_needed = |var: &Var| {
            let is_number = self.tracked.contains(var) && function.vars[*var].ty.is_scalar();
            is_number || activity.is_useful(*var) || self.kept_tracked.contains(var)
        };
        let needed: HashSet<_> = self.sites.iter().filter(|(var, _)| is_needed(var)).map(|(_, site)| site).collect();
        let plain = self.sites.iter().filter(|(var, site)| self.tracked.contains(var) && !needed.contains(site));
        self.knowledge.plain.0.extend(plain.map(|(_, site)| site));
    }

    /// An attempt that ends early has no result, so every binding in it seems plain. That gets round the failure only
    /// if they really are.
    pub fn confirm_plain_bindings(&self, function: &Function) -> Lowered<()> {
        let Some((reason, earlier)) = &self.knowledge.failure else { return Ok(()) };
        let is_among = |sites: &Sites, var: Var| self.sites.get(&var).is_some_and(|site| sites.has(*site));
        let activity = Activity::cut_at(function, |var| is_among(earlier, var));
        let is_lost = |var: Var| is_among(&self.knowledge.plain, var) && activity.is_active(var);
        if function.vars.iter().any(is_lost) { Err(reason.clone()) } else { Ok(()) }
    }
}
