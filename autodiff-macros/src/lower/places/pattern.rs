//! Patterns, as tests on places followed by reads of them.

use proc_macro2::Span;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Expr, Pat, PatIdent, Token};

use crate::ir::*;
use crate::lower::exprs::captures::Captures;
use crate::lower::exprs::opaque::PLAIN_CODE;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{is_capitalised, last_name, member_name, standard_variant};
use crate::syntax::mentions::Mentions;
use crate::syntax::patterns::{bindings, hides_names, is_error, is_rest, lone_name, subpatterns, without_bindings};

const UNREADABLE: &str = "the names that this pattern binds cannot be seen; write the pattern out";

/// Whether a lone capitalised name in a pattern can be a constant or a unit variant.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Irrefutable,
    Refutable,
}

/// The sub-patterns of a pattern, each with the value that it is matched against.
type Parts<'p> = Vec<(&'p Pat, Val)>;

impl Lowerer<'_> {
    pub fn bind_irrefutable(&mut self, pattern: &Pat, val: Val) -> Lowered<()> {
        self.bind(pattern, val, Position::Irrefutable)
    }

    /// Binds a pattern that [`test`](Self::test) has found to match.
    pub fn bind_tested(&mut self, pattern: &Pat, val: Val) -> Lowered<()> {
        let names = self.names(pattern, Position::Refutable);
        names.into_iter().filter_map(lone_name).for_each(|name| self.confirm_binding(name));
        self.bind(pattern, val, Position::Refutable)
    }

    fn names<'p>(&self, pattern: &'p Pat, position: Position) -> Vec<&'p PatIdent> {
        let is_binding = |binding: &&PatIdent| {
            position == Position::Irrefutable
                || binding.subpat.is_some()
                || !is_capitalised(&binding.ident)
                || self.scope.has(&binding.ident)
        };
        bindings(pattern).into_iter().filter(is_binding).collect()
    }

    /// Whether rustc should match the pattern, because the value is constant and its type is unknown.
    fn is_native(&self, pattern: &Pat, val: &Val) -> bool {
        let is_real = matches!(val, Val::Operand(_) | Val::Place(_) | Val::Ref(_));
        // Only rustc knows whether a reference in a variable is `&` or `&mut`.
        let is_held_reference = matches!(val, Val::Place(view) if view.mutable) && self.ty(val).holds_reference();
        is_real
            && !self.in_library
            && !self.is_tracked(val)
            && (!self.ty(val).is_fully_known() || is_held_reference || self.is_split_by_rustc(val))
            && !self.any_promoted(&[pattern])
    }

    /// A lone name with arms after it is a constant in whatever case it is written, or else it binds and leaves them
    /// unreachable. As a path, rustc still decides which.
    pub fn as_constant(&self, pattern: &Pat) -> Option<Pat> {
        match pattern {
            Pat::Ident(binding) => lone_name(binding)
                .filter(|name| !is_capitalised(name) && !self.scope.has(name))
                .map(|name| Pat::Path(syn::parse_quote!(#name))),
            Pat::Or(cases) => {
                let mut cases = cases.clone();
                for case in &mut cases.cases {
                    *case = self.as_constant(case).unwrap_or_else(|| case.clone());
                }
                Some(Pat::Or(cases))
            }
            _ => None,
        }
    }

    pub fn test(&mut self, pattern: &Pat, val: &Val) -> Lowered<Operand> {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => Ok(Operand::TRUE),
            Pat::Paren(inner) => self.test(&inner.pat, val),
            Pat::Type(inner) => self.test(&inner.pat, val),
            Pat::Ident(binding) if binding.ident == "None" && !self.is_native(pattern, val) => {
                self.as_maybe_in_place(val).map(|(present, _)| self.not(present))
            }
            Pat::Ident(binding) if !self.names(pattern, Position::Refutable).is_empty() => {
                binding.subpat.as_ref().map_or(Ok(Operand::TRUE), |(_, inner)| self.test(inner, val))
            }
            Pat::Guard(guarded) if self.is_native(&guarded.pat, val) => {
                self.native_guard(&guarded.pat, &guarded.guard, val)
            }
            Pat::Guard(guarded) => {
                let holds = self.test(&guarded.pat, val)?;
                let guard = |this: &mut Self| {
                    this.bind_tested(&guarded.pat, val.clone()).and_then(|()| this.condition(&guarded.guard))
                };
                self.with_own_names(|this| this.short_circuit(true, holds, guard))
            }
            _ if self.is_native(pattern, val) => self.native_test(without_bindings(pattern), val),
            // The error is a constant.
            _ if is_error(pattern) && !subpatterns(pattern).iter().all(|part| self.always_matches(part)) => {
                self.native_test(without_bindings(pattern), &self.failure_of(val.clone()))
            }
            Pat::Or(any) => self.test_each(false, any.cases.iter().map(|case| (case, val.clone())).collect()),
            Pat::Tuple(_) | Pat::TupleStruct(_) | Pat::Struct(_) | Pat::Slice(_) | Pat::Reference(_) => {
                let holds = self.test_shape(pattern, val)?;
                if subpatterns(pattern).iter().all(|part| self.always_matches(part)) {
                    return Ok(holds);
                }
                self.short_circuit(true, holds, |this| {
                    this.parts(pattern, val.clone(), Position::Refutable).and_then(|parts| this.test_each(true, parts))
                })
            }
            _ => self.native_test(without_bindings(pattern), val),
        }
    }

    /// Whether all of the patterns match, or else whether any does.
    fn test_each(&mut self, is_all: bool, parts: Parts<'_>) -> Lowered<Operand> {
        let test = |holds, (part, val): &(&Pat, Val)| self.short_circuit(is_all, holds, |this| this.test(part, val));
        parts.iter().try_fold(Operand::Lit(Lit::Bool(is_all)), test)
    }

    fn always_matches(&self, pattern: &Pat) -> bool {
        match pattern {
            Pat::Wild(_) | Pat::Rest(_) => true,
            Pat::Ident(binding) => match &binding.subpat {
                Some((_, inner)) => self.always_matches(inner),
                None => !self.names(pattern, Position::Refutable).is_empty(),
            },
            Pat::Tuple(_) | Pat::Reference(_) => subpatterns(pattern).iter().all(|part| self.always_matches(part)),
            _ => false,
        }
    }

    fn native_test(&mut self, pattern: proc_macro2::TokenStream, val: &Val) -> Lowered<Operand> {
        let arg = self.inspected(val.clone())?;
        Ok(self.pure(quote!(match __arg0 { #pattern => true, _ => false }), [arg], Ty::Bool))
    }

    fn native_guard(&mut self, pattern: &Pat, guard: &Expr, val: &Val) -> Lowered<Operand> {
        let mut captures = self.capture(&Mentions::of(guard), false)?;
        let (pattern, guard) = (captures.rename_pattern(pattern), captures.rename(guard));
        // An arm that can be taken would move what it binds.
        let holds = format_ident!("holds_", span = Span::mixed_site());
        let arms = quote!(#pattern if { #holds = #guard; false } => ::core::unreachable!(), _ => #holds);
        let code = captures.enclose(quote!({ let mut #holds = false; match __arg0 { #arms } }));
        captures.args.insert(0, self.inspected(val.clone())?);
        Ok(self.refusing_op(code, captures.args, Ty::Bool, PLAIN_CODE))
    }

    /// Tests the pattern's outermost layer: a variant or a length.
    fn test_shape(&mut self, pattern: &Pat, val: &Val) -> Lowered<Operand> {
        match pattern {
            Pat::TupleStruct(tuple) if matches!(standard_variant(&tuple.path).as_str(), "Some" | "Ok" | "Err") => {
                let (present, _) = self.as_maybe_in_place(val)?;
                Ok(if last_name(&tuple.path) == "Err" { self.not(present) } else { present })
            }
            Pat::TupleStruct(syn::PatTupleStruct { path, .. }) | Pat::Struct(syn::PatStruct { path, .. }) => {
                self.native_test(quote!(#path { .. }), val)
            }
            Pat::Slice(slice) => {
                let view = self.view(val.clone())?;
                let len = self.len(&view.place);
                let fixed = slice.elems.iter().filter(|element| !is_rest(element)).count();
                let comparison = if fixed == slice.elems.len() { Binary::Eq } else { Binary::Ge };
                Ok(self.binary(comparison, &len, &Operand::int(fixed)))
            }
            _ => Ok(Operand::TRUE),
        }
    }

    /// Like [`as_maybe`](Self::as_maybe), but a place is not read: a pattern may borrow from it, or leave it alone.
    fn as_maybe_in_place(&mut self, val: &Val) -> Lowered<(Operand, Option<Val>)> {
        match val {
            Val::Place(view) if !matches!(self.ty(val), Ty::Ref(_)) => {
                Ok((self.is_present(&view.place), Some(Val::Place(view.then(Step::Payload)))))
            }
            other => self.as_maybe(other.clone()),
        }
    }

    fn bind(&mut self, pattern: &Pat, val: Val, position: Position) -> Lowered<()> {
        let names = self.names(pattern, position);
        match pattern {
            _ if hides_names(pattern) => self.refuse(UNREADABLE),
            _ if names.is_empty() => Ok(()),
            Pat::Paren(inner) => self.bind(&inner.pat, val, position),
            Pat::Type(typed) => self.ascribe(val, &typed.ty).and_then(|val| self.bind(&typed.pat, val, position)),
            Pat::Ident(binding) => {
                if let Some((_, inner)) = &binding.subpat {
                    self.bind(inner, val.clone(), position)?;
                }
                self.bind_name(binding, val)
            }
            _ if self.is_native(pattern, &val) || is_error(pattern) => {
                self.native_bind(pattern, &names, self.failure_of(val))
            }
            Pat::Or(cases) => {
                // A choice between parts of a constant would be a plain reference.
                let borrows = |name: &PatIdent| name.by_ref.is_some() == name.mutability.is_some();
                if let Val::Place(view) | Val::Ref(view) = &val
                    && view.mutable
                    && names.iter().any(|name| borrows(name) && self.is_promoted(&name.ident))
                {
                    self.promote(view.place.root);
                }
                let bound = self.bind_first_match(&cases.cases.iter().collect::<Vec<_>>(), &names, &val)?;
                let mut bound = names.into_iter().zip(bound.parts().to_vec());
                bound.try_for_each(|(name, val)| self.bind_name(&PatIdent { by_ref: None, ..name.clone() }, val))
            }
            _ => self
                .parts(pattern, val, position)?
                .into_iter()
                .try_for_each(|(part, val)| self.bind(part, val, position)),
        }
    }

    /// The values of `names` in the first of `cases` that matches.
    fn bind_first_match(&mut self, cases: &[&Pat], names: &[&PatIdent], val: &Val) -> Lowered<Val> {
        let holds = if cases.len() == 1 { Operand::TRUE } else { self.test(cases[0], val)? };
        let first = |this: &mut Self| {
            this.bind_tested(cases[0], val.clone())?;
            let bound: Vec<_> = names.iter().filter_map(|name| this.scope.val(&name.ident).cloned()).collect();
            Ok(Val::Tuple(bound.into_iter().map(|val| this.read(val)).collect()))
        };
        self.choose(holds, first, |this| this.bind_first_match(&cases[1..], names, val))
    }

    fn native_bind(&mut self, pattern: &Pat, names: &[&PatIdent], val: Val) -> Lowered<()> {
        let (is_error, is_tracked) = (is_error(pattern), self.is_tracked(&val));
        let source = match val {
            Val::Ref(view) if !is_error => view.into_arg(),
            other => self.inspected(other)?,
        };
        let mut vars = Vec::new();
        for binding in names {
            let var = self.new_var(Ty::Unknown, if binding.mutability.is_some() { Role::Mutable } else { Role::Value });
            self.name(var, &binding.ident);
            self.drops.note_plain(var);
            if is_error && is_tracked {
                self.follow_error(var);
            }
            let is_mutable = binding.mutability.is_some() && binding.by_ref.is_none();
            self.scope.bind(&binding.ident, if is_mutable { Val::Place(View::exclusive(var)) } else { var.into() });
            vars.push(var);
        }
        if matches!((pattern, &source), (Pat::Slice(_), Arg::Mut(_))) {
            self.loans.holders.extend(&vars);
        }
        if let (Pat::Slice(_), Some(root)) = (pattern, source.root())
            && matches!(self.vars[root].ty, Ty::Ref(_))
        {
            self.loans.borrowers.extend(vars.iter().map(|var| (*var, root)));
        }
        let renamed = names.iter().map(|name| name.ident.clone()).zip(vars.clone()).collect();
        let pattern = Captures { renamed, ..Captures::default() }.rename_pattern(pattern);
        let refusal = self.refusal(PLAIN_CODE).filter(|_| !is_error);
        let code = quote!(let (#pattern) = __arg0 else { ::core::unreachable!() };);
        self.plain_statement(vars, code, vec![source], refusal);
        Ok(())
    }

    fn parts<'p>(&mut self, pattern: &'p Pat, val: Val, position: Position) -> Lowered<Parts<'p>> {
        // Matching through a reference makes each part a reference, except for a part that says how it binds.
        let is_implicit = matches!(self.ty(&val), Ty::Ref(_)) && !matches!(pattern, Pat::Reference(_));
        let is_explicit = |part: &Pat| match part {
            Pat::Ident(binding) => binding.by_ref.is_some() || binding.mutability.is_some(),
            other => matches!(other, Pat::Reference(_)),
        };
        let parts = self.implicit_parts(pattern, val, position)?.into_iter();
        parts
            .map(|(part, val)| Ok((part, if is_implicit && is_explicit(part) { self.deref(val)? } else { val })))
            .collect()
    }

    fn implicit_parts<'p>(&mut self, pattern: &'p Pat, val: Val, position: Position) -> Lowered<Parts<'p>> {
        match pattern {
            Pat::Reference(reference) => Ok(vec![(&reference.pat, self.deref(val)?)]),
            Pat::Slice(slice) => self.slice_parts(&slice.elems, val, position),
            Pat::Tuple(tuple) => {
                let val = if position == Position::Irrefutable { self.unpacked(val, tuple) } else { val };
                self.positional_parts(&tuple.elems, &val, Step::Field)
            }
            Pat::TupleStruct(tuple) => match standard_variant(&tuple.path).as_str() {
                "Some" | "Ok" => {
                    let payload = self.as_maybe_in_place(&val)?.1.unwrap_or(Val::Never);
                    Ok(tuple.elems.iter().map(|inner| (inner, payload.clone())).collect())
                }
                _ => {
                    let variant = self.variant_of(&tuple.path, position == Position::Refutable);
                    self.positional_parts(&tuple.elems, &val, |member| member_step(variant.as_ref(), member))
                }
            },
            Pat::Struct(fields) => {
                let wanted = fields.fields.iter().filter(|field| !matches!(*field.pat, Pat::Wild(_)));
                let variant = self.variant_of(&fields.path, position == Position::Refutable);
                let step = |field: &syn::FieldPat| member_step(variant.as_ref(), member_name(&field.member));
                wanted.map(|field| Ok((&*field.pat, self.part(&val, step(field))?))).collect()
            }
            _ => self.refuse(UNREADABLE),
        }
    }

    /// A temporary of unknown type, which may be a reference, as a tuple of what the pattern binds. Its parts can then
    /// be moved, where they would have been copied.
    fn unpacked(&mut self, val: Val, pattern: &syn::PatTuple) -> Val {
        let is_temporary = |var: Var| {
            self.vars[var].ty == Ty::Unknown && self.tracked.contains(&var) && !self.sites.contains_key(&var)
        };
        let is_name =
            |part: &Pat| matches!(part, Pat::Wild(_) | Pat::Ident(PatIdent { by_ref: None, subpat: None, .. }));
        let (Val::Operand(Operand::Var(var)), true) = (&val, pattern.elems.iter().all(is_name)) else { return val };
        if !is_temporary(*var) || self.in_library || !self.is_call_result(*var) {
            return val;
        }
        let names: Vec<_> =
            (0..pattern.elems.len()).map(|index| format_ident!("part{index}_", span = Span::mixed_site())).collect();
        let code = Code::meaning(Meaning::Parts, quote!({ let (#(#names,)*) = __arg0; (#(#names,)*) }));
        self.op(Op::Same(code), [(*var).into()], Ty::Tuple(vec![Ty::Unknown; names.len()])).into()
    }

    fn is_call_result(&self, var: Var) -> bool {
        matches!(self.block.last(), Some(Stmt::Inst(inst @ Inst { op: Op::Call(_), .. })) if inst.results == [var])
    }

    fn positional_parts<'p>(
        &mut self,
        patterns: &'p Punctuated<Pat, Token![,]>,
        val: &Val,
        step: impl Fn(String) -> Step,
    ) -> Lowered<Parts<'p>> {
        let rest = patterns.iter().position(is_rest).unwrap_or(patterns.len());
        let skipped =
            if rest + 1 >= patterns.len() { 0 } else { (self.tuple_len(val)? + 1).saturating_sub(patterns.len()) };
        let wanted = patterns.iter().enumerate().filter(|(_, pattern)| !matches!(pattern, Pat::Wild(_) | Pat::Rest(_)));
        let index = |index: usize| if index > rest { index + skipped - 1 } else { index };
        wanted.map(|(i, pattern)| Ok((pattern, self.part(val, step(index(i).to_string()))?))).collect()
    }

    pub fn tuple_len(&mut self, val: &Val) -> Lowered<usize> {
        if let Ty::Tuple(items) = self.ty(val).peeled() {
            return Ok(items.len());
        }
        let view = self.view(val.clone())?;
        let Some(len) = self.likely.tuple_len(&view.place) else {
            return self.refuse("the length of this tuple is unknown; write `_` for each part before `..`");
        };
        let parts = vec![quote!(_); len];
        self.pure(quote!({ let (#(#parts,)*) = __arg0; }), [Arg::Ref(view.place)], Ty::UNIT);
        Ok(len)
    }

    fn slice_parts<'p>(
        &mut self,
        patterns: &'p Punctuated<Pat, Token![,]>,
        val: Val,
        position: Position,
    ) -> Lowered<Parts<'p>> {
        let rest = patterns.iter().position(is_rest);
        if let (Val::Tuple(elements), None) = (&val, rest) {
            return Ok(patterns.iter().zip(elements.iter().cloned()).collect());
        }
        // A value whose length has to be tested is a slice, whose rest can be bound only through a reference.
        let is_unspelled_slice = self.ty(&val) == Ty::Unknown
            && position == Position::Refutable
            && rest.is_some_and(|rest| matches!(patterns[rest], Pat::Ident(PatIdent { by_ref: None, .. })));
        let by_reference = is_unspelled_slice || matches!(self.ty(&val), Ty::Ref(_));
        let view = self.view(val)?;
        let view = View { mutable: view.mutable && !is_unspelled_slice, ..view };
        let len = if rest.is_some() { self.len(&view.place) } else { Operand::UNIT };
        let mut parts = Parts::new();
        for (index, pattern) in patterns.iter().enumerate().filter(|(_, p)| !matches!(p, Pat::Wild(_) | Pat::Rest(_))) {
            let part = if Some(index) == rest {
                let count = self.binary(Binary::Sub, &len, &Operand::int(patterns.len() - 1));
                let others = self.subslice(&view, &Operand::int(index), &count);
                if !by_reference && !matches!(pattern, Pat::Ident(PatIdent { by_ref: Some(_), .. })) {
                    parts.push((pattern, self.shorter_array(&view, &others, patterns.len() - 1)?));
                    continue;
                }
                others
            } else if rest.is_some_and(|rest| index > rest) {
                let position = self.binary(Binary::Sub, &len, &Operand::int(patterns.len() - index));
                self.element(&view, &position)
            } else {
                self.element(&view, &Operand::int(index))
            };
            parts.push((pattern, if by_reference { Val::Ref(part) } else { self.part_of_value(&view, part) }));
        }
        Ok(parts)
    }

    /// A copy of `part`, which is all but `fewer` elements of the array `whole`. rustc works out its length.
    fn shorter_array(&mut self, whole: &View, part: &View, fewer: usize) -> Lowered<Val> {
        let outline = self.op(Op::Runtime(Helper::Outline), [Arg::Ref(whole.place.clone())], Ty::Record);
        let (dropped, rest) = (vec![quote!(()); fewer], syn::Ident::new("rest_", proc_macro2::Span::mixed_site()));
        let like = self.pure(quote!({ let [#(#dropped,)* #rest @ ..] = __arg0; #rest }), [outline.into()], Ty::Record);
        self.array_like(like, part)
    }

    /// What a pattern sees of `whole` at `step`: a reference if `whole` is one, as in Rust.
    pub fn part(&mut self, whole: &Val, step: Step) -> Lowered<Val> {
        let by_reference = matches!(self.ty(whole), Ty::Ref(_));
        match (self.autoderef(whole.clone()), &step) {
            (Val::Tuple(items), Step::Field(member)) => {
                let item = member.parse().ok().and_then(|index: usize| items.get(index).cloned()).unwrap_or(Val::Never);
                Ok(if by_reference { self.reference_to(item) } else { item })
            }
            (whole, _) => {
                let view = self.view(whole)?;
                Ok(if by_reference { Val::Ref(view.then(step)) } else { self.part_of_value(&view, view.then(step)) })
            }
        }
    }

    /// A variable of unknown type may itself be a reference, so rustc decides how its parts are bound.
    pub fn part_of_value(&mut self, whole: &View, part: View) -> Val {
        let is_unknown =
            |var| self.vars[var].ty == Ty::Unknown && self.vars[var].role.is_owned() && self.tracked.contains(&var);
        if whole.mutable || !whole.place.as_var().is_some_and(is_unknown) {
            return Val::Place(part);
        }
        self.op(Op::Construct(Constructor::Binding), [Arg::Ref(whole.place.clone()), Arg::Ref(part.place)], Ty::Unknown)
            .into()
    }
}

fn member_step(variant: Option<&Variant>, member: String) -> Step {
    match variant {
        Some(variant) => Step::Variant(variant.clone(), member),
        None => Step::Field(member),
    }
}
