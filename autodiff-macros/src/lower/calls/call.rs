//! Calls of the user's functions and methods, which stay calls in the IR.

use crate::ir::{Arg, Callee, Code, Operand, Place, Role, Step, Ty, Var};
use crate::lean::Each;
use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::library::{self, Owner};
use crate::lower::methods::Method;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::mentions::only_reads;

impl Lowerer<'_> {
    pub fn call_method(
        &mut self,
        receiver: Val,
        name: &str,
        generics: Option<Code>,
        mut args: Vec<Val>,
    ) -> Lowered<Val> {
        let receiver = match self.autoderef(receiver) {
            Val::Place(view) => {
                let is_shared = only_reads(name, self.span) || self.likely.is_reader(&view.place, name, self.span);
                View { mutable: view.mutable && !is_shared, ..view }
            }
            Val::Operand(Operand::Var(var)) if self.sites.contains_key(&var) => View::shared(var),
            // A temporary can be borrowed mutably.
            other => {
                let (is_constant, value) = (!self.is_tracked(&other), self.operand(other)?);
                let temporary = self.copy(value, Role::Mutable);
                self.vars[temporary].is_scratch = is_constant;
                View::exclusive(temporary)
            }
        };
        let receiver = self.constant_field(receiver, name);
        let dispatch = self.dispatch_of(&receiver, name);
        let place = receiver.place.clone();
        args.insert(0, Val::Ref(receiver));
        let imports = self.imports.for_calls(&generics);
        let result = self.call(Callee::Method { name: name.to_owned(), generics, imports, dispatch }, args)?;
        self.last_method_call = result.root();
        if let Some(var) = result.var().filter(|_| !name.starts_with("r#")) {
            self.likely.note_method(var, place, syn::Ident::new(name, self.span));
        }
        Ok(result)
    }

    /// Whether the value is what a method that lowering does not know has just given.
    pub fn is_users_call(&self, result: &Val) -> bool {
        result.var().is_some() && result.var() == self.last_method_call
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Val>) -> Lowered<Val> {
        let is_constants_method = matches!(&callee, Callee::Method { name, .. } if takes_standard_closure(name) && !self.is_tracked(&args[0]));
        if is_constants_method && args.iter().any(|arg| matches!(arg, Val::Closure(_))) {
            return self.refuse(PLAIN_CODE);
        }
        if args.iter().any(|arg| self.is_tracked(arg)) {
            let roots =
                args.iter().filter_map(|arg| if let Val::Ref(view) = arg { view.place.as_var() } else { arg.var() });
            // The callee may pass a derivative through a closure, or write one through a `&mut`.
            let is_reached = |var: &Var| self.plain_closures.contains(var) || self.loans.holders.contains(var);
            let lenders = args.iter().filter_map(|arg| self.loans.optional.get(&arg.var()?)).flatten().copied();
            let reached: Vec<_> = roots.filter(is_reached).chain(lenders).collect();
            reached.into_iter().for_each(|var| self.promote(var));
        }
        if let Some(result) = self.call_either_way(&callee, &args) {
            return result;
        }
        self.note_exclusive_inputs(&callee, &args);
        let mut args = self.wrap_shared_parameters(args)?;
        self.make_stored_pointers(&callee, &mut args)?;
        let is_standard = matches!(&callee, Callee::Method { name, .. } if takes_standard_closure(name));
        let is_active = !is_standard && args.iter().any(|arg| self.is_tracked(arg));
        let args = args.into_iter().map(|arg| match self.optional_arg(&arg) {
            Some(optional) => Ok(optional),
            None if is_active => self.function_arg(arg),
            None => self.call_arg(arg),
        });
        let mut args = args.collect::<Lowered<Vec<_>>>()?;
        self.detach_underived(&mut args);
        self.emit_call(callee, args, Ty::Unknown)
    }

    pub(super) fn emit_call(&mut self, callee: Callee, mut args: Vec<Arg>, ty: Ty) -> Lowered<Val> {
        let copies = self.separate(&mut args)?;
        let result = self.call_that_may_lend(callee, args, ty);
        for (original, copy) in copies {
            if matches!(original.path.last(), Some(Step::Range { .. })) {
                let target = Val::Ref(View::exclusive(original));
                self.method(target, &Method::named("copy_from_slice"), vec![Val::Ref(View::shared(copy))])?;
            } else {
                let value = self.load(copy);
                self.store(original, value);
            }
        }
        Ok(result.into())
    }

    pub fn call_arg(&mut self, val: Val) -> Lowered<Arg> {
        let (target, is_borrowed) = if let Val::Pointer(target) = &val { (&**target, true) } else { (&val, false) };
        match target {
            Val::Closure(closure) => self.lambda(closure, is_borrowed),
            Val::Ref(view) if self.vars[view.place.root].ty == Ty::Closure => {
                Ok(self.closure_parameter(view.place.root))
            }
            Val::Slot(slot) if self.is_changing_parameter(target) => {
                let parameter = self.read_slot(*slot);
                self.call_arg(parameter)
            }
            // A reference to a reference is coerced to that.
            Val::Ref(view) if view.mutable => self.arg(target.clone()),
            _ => self.arg(val),
        }
    }

    /// Passes a `&mut` to a generator or the like as `detach` would.
    fn detach_underived(&mut self, args: &mut [Arg]) {
        let has_active = args.iter().filter_map(Arg::root).any(|root| self.is_tracked_var(root));
        for arg in args.iter_mut().filter(|_| has_active) {
            if let Arg::Mut(Place { root, path }) = arg
                && path.is_empty()
                && self.underived.contains(root)
                && !self.tracked.contains(root)
            {
                *arg = self.plain_op(quote::quote!(__arg0), [arg.clone()], Ty::Unknown).into();
            }
        }
    }

    /// Whether the call can be handed these two parts of one sequence as they are, by splitting it again.
    fn can_split(&self, pair: [&Arg; 2], args: &[Arg]) -> bool {
        let [Some(a), Some(b)] = pair.each(Arg::place) else { return false };
        let Some((whole, _)) = a.split_last() else { return false };
        // A constant of unknown type may have no tangent to split.
        matches!(self.vars.place_ty(&whole), Ty::Seq(..))
            && b.split_last().is_some_and(|(other, _)| other == whole)
            && !self.choices.contains_key(&whole.root)
            && self.loans.are_split(a, b)
            && args.iter().filter_map(Arg::place).filter(|place| self.may_overlap(place, &whole)).count() == 2
    }

    /// The borrow checker cannot see that two views of one variable are disjoint. Unless they can be split apart, one
    /// goes through a copy. Returns the places to copy back to, with their copies.
    fn separate(&mut self, args: &mut [Arg]) -> Lowered<Vec<(Place, Place)>> {
        let mut copies = Vec::new();
        for (first, second) in (0..args.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let (index, place) = match (&args[first], &args[second]) {
                (a, b) if self.can_split([a, b], args) => continue,
                (Arg::Mut(a), Arg::Mut(b) | Arg::Ref(b)) if self.may_overlap(a, b) => (second, b.clone()),
                (Arg::Ref(a), Arg::Mut(b)) if self.may_overlap(a, b) => (first, a.clone()),
                _ => continue,
            };
            let (place, wrapping) = match place.split_last() {
                Some((target, Step::InSome)) => (target, Some(Step::InSome)),
                _ => (place, None),
            };
            let value = match place.path.last() {
                Some(Step::Range { .. }) => self.copy_to_vec(&place),
                _ => self.duplicate(place.clone()),
            };
            let copy = Place::from(self.copy(value, Role::Mutable));
            args[index] = if let Arg::Mut(_) = args[index] {
                copies.push((place, copy.clone()));
                Arg::Mut(wrapping.map_or(copy.clone(), |step| copy.then(step)))
            } else {
                Arg::Ref(copy)
            };
        }
        Ok(copies)
    }
}

/// Whether the standard library has a method of this name that takes a closure.
fn takes_standard_closure(name: &str) -> bool {
    const VERBS: &[&str] = &["and", "binary", "get", "is", "map", "or", "partition", "split", "then", "try", "with"];
    let owners = [Owner::Slice, Owner::Vec, Owner::Array, Owner::Option, Owner::Iterator];
    library::named(&owners, name).is_some() || name.split('_').next().is_some_and(|verb| VERBS.contains(&verb))
}
