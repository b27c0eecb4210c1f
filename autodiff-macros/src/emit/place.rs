//! Places and operands as Rust expressions.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::expr::{Expr, Precedence};
use super::names::{accessor, ident};
use super::stmt::Emitter;
use crate::ir::*;
use crate::lean::insert_once;

impl Emitter<'_> {
    pub(super) fn operand(&mut self, operand: &Operand) -> Expr {
        let literal = |text: String| Expr::atom(text.parse::<TokenStream>().unwrap_or_default());
        match operand {
            Operand::Var(var) => self.inlining.take(*var).unwrap_or_else(|| self.place(&(*var).into(), false)),
            Operand::Lit(Lit::Unit) => Expr::atom(quote!(())),
            Operand::Lit(Lit::None) => Expr::atom(quote!(::core::option::Option::None)),
            Operand::Lit(Lit::Bool(flag)) => Expr::atom(quote!(#flag)),
            Operand::Lit(Lit::Int(value, suffix)) => literal(format!("{value}{suffix}")),
            Operand::Lit(Lit::Float(digits, suffix)) if digits.starts_with('-') => {
                Expr { precedence: Precedence::Prefix, ..literal(format!("{digits}{suffix}")) }
            }
            Operand::Lit(Lit::Float(digits, suffix)) => literal(format!("{digits}{suffix}")),
        }
    }

    pub(super) fn arg(&mut self, arg: &Arg) -> Expr {
        match arg {
            Arg::Value(operand) => self.operand(operand),
            Arg::Read(place) => self.place(place, false),
            Arg::Duplicate(place) => {
                let (rt, reference) = (self.rt(), self.borrow(place, false).tokens);
                Expr::atom(quote_spanned!(self.span=> #rt::duplicate(#reference).get()))
            }
            Arg::Ref(place) => self.borrow(place, false),
            Arg::Mut(place) => self.borrow(place, true),
        }
    }

    pub(super) fn borrow(&mut self, place: &Place, mutable: bool) -> Expr {
        let is_itself =
            |var: Var| self.vars[var].is_forwarded || !mutable && matches!(self.vars[var].role, Role::Shared);
        if place.as_var().is_some_and(is_itself) {
            return Expr::atom(self.name(place.root));
        }
        let (target, mutability) =
            (self.place(place, mutable).at_least(Precedence::Prefix), mutable.then(|| quote!(mut)));
        Expr { tokens: quote_spanned!(self.span=> &#mutability #target), precedence: Precedence::Prefix }
    }

    pub(super) fn place(&mut self, place: &Place, mutable: bool) -> Expr {
        if let Some((_, part)) = self.split_parts.iter().find(|(known, _)| known == place) {
            return part.clone();
        }
        let info = &self.vars[place.root];
        // A downcast adjoint is borrowed mutably even to read it.
        let mutable = mutable || (info.is_tangent && place.path.iter().any(|step| matches!(step, Step::Downcast(_))));
        let (mut base, mut is_reference) = match &info.role {
            Role::Global(path) => (Expr::atom(path), false),
            role => (Expr::atom(self.name(place.root)), !role.is_owned()),
        };
        let mut ty = info.ty.clone();
        for (depth, step) in place.path.iter().enumerate() {
            if matches!(step, Step::Index(_) | Step::Range { .. }) && self.is_listed(place.root, &place.path[..depth]) {
                let (rt, mutability) = (self.rt(), mutable.then(|| quote!(mut)));
                let whole = if is_reference { base.dereferenced() } else { base }.at_least(Precedence::Prefix);
                (base, is_reference) =
                    (Expr::atom(quote_spanned!(self.span=> #rt::Listed(&#mutability #whole).get())), true);
            }
            // A reference has its target's tangent, so there is nothing to follow.
            if !(info.is_tangent && *step == Step::Deref && matches!(ty, Ty::Ref(_))) {
                let is_direct =
                    self.splits_fields || (depth == 0 && !info.role.is_owned()) || matches!(ty.peeled(), Ty::Tuple(_));
                (base, is_reference) = match info.is_tangent {
                    true => self.tangent_step((base, is_reference), step, &ty, is_direct, mutable),
                    false => self.step(base, is_reference, step, mutable),
                };
            }
            ty = ty.after(step);
        }
        if is_reference { base.dereferenced() } else { base }
    }

    pub(super) fn note_listed(&mut self, block: &[Stmt]) {
        each_inst(block, &mut |inst| {
            if let (Op::Len, Some(place)) = (&inst.op, inst.args.first().and_then(Arg::place))
                && *self.vars.place_ty(place).peeled() == Ty::Unknown
                && !self.is_listed(place.root, &place.path)
            {
                self.listed.push(self.generalized(place.root, &place.path));
            }
        });
    }

    fn is_listed(&self, root: Var, path: &[Step]) -> bool {
        !self.listed.is_empty() && self.listed.contains(&self.generalized(root, path))
    }

    /// One place for all the rows of a table, and for its tangents and copies.
    fn generalized(&self, root: Var, path: &[Step]) -> Place {
        let mut path: Vec<_> = path.iter().filter(|step| **step != Step::Deref).cloned().collect();
        path.iter_mut().flat_map(Step::operands_mut).for_each(|index| *index = Operand::UNIT);
        Place { root: self.vars.original(root), path }
    }

    /// One step from `base`, which is a reference to the place so far if `is_reference`. Returns the same pair.
    fn step(&mut self, base: Expr, is_reference: bool, step: &Step, mutable: bool) -> (Expr, bool) {
        let (rt, span) = (self.rt(), self.span);
        let exact = if is_reference { base.clone().dereferenced() } else { base.clone() };
        let (borrowed, mutability) = (exact.clone().at_least(Precedence::Prefix), mutable.then(|| quote!(mut)));
        let base = base.at_least(Precedence::Atom);
        let tokens = match step {
            Step::Deref => return (exact, true),
            Step::InSome => return (exact, false),
            Step::Downcast(ty) => {
                let (ty, _) = self.downcast_types(ty);
                let subject = if mutable { quote!(#rt::Some(&mut #borrowed)) } else { quote!(&#borrowed) };
                return (Expr::atom(quote!(#rt::saved(#rt::downcast::<#ty, _>(#subject).get()))), true);
            }
            Step::Field(member) => {
                let member = member_tokens(member, span);
                quote_spanned!(span=> #base.#member)
            }
            Step::Index(index) if self.vars.operand_ty(index) == Ty::Int => {
                let index = self.operand(index).tokens;
                quote_spanned!(span=> #base[#index])
            }
            Step::Index(key) if self.vars.operand_ty(key) == Ty::Key => {
                let (key, function) =
                    (self.operand(key).tokens, ident(if mutable { "keyed_mut" } else { "keyed" }, span));
                return (Expr::atom(quote_spanned!(span=> #rt::#function(&#mutability #borrowed, &#key))), true);
            }
            Step::Index(index) => {
                let index = self.operand(index).at_least(Precedence::Prefix);
                quote_spanned!(span=> #base[#rt::Clone::clone(&#index)])
            }
            Step::Range { start, len } => {
                let (is_from_zero, len) = (start.as_int() == Some(0), self.operand(len).tokens);
                let start = (!is_from_zero).then(|| self.operand(start).tokens).map(|start| quote!([#start..]));
                quote_spanned!(span=> #base #start[..#len])
            }
            Step::Payload | Step::Element(_) => {
                let index = step.operands().first().map_or(quote!(0), |index| self.operand(index).tokens);
                let function = ident(if mutable { "element_mut" } else { "element" }, span);
                return (Expr::atom(quote_spanned!(span=> #rt::#function(&#mutability #borrowed, #index))), true);
            }
            Step::Through { lens, .. } => {
                let (lens, method) =
                    (self.operand(lens).tokens, ident(if mutable { "part_mut" } else { "part" }, span));
                return (Expr::atom(quote_spanned!(span=> #lens.#method(&#mutability #borrowed))), true);
            }
            Step::Variant(variant, member) => {
                let (path, member) = (&variant.path, member_tokens(member, span));
                let field = ident("field_", proc_macro2::Span::mixed_site());
                let arms = quote!(#path { #member: #field, .. } => #field, _ => ::core::unreachable!());
                let part = variant.imports.around(quote!(match &#mutability #borrowed { #arms }));
                return (Expr::atom(quote!((#part))), true);
            }
        };
        (Expr::atom(tokens), false)
    }

    /// A downcast type, and the numbers in it.
    fn downcast_types(&self, ty: &Ty) -> (TokenStream, TokenStream) {
        let number = |ty: &Ty| if *ty == Ty::Int { quote!(usize) } else { self.type_name(ty) };
        let Ty::Seq(_, element) = ty else { return (number(ty), number(ty)) };
        let element = number(element);
        (quote!([#element]), element)
    }

    /// A field may be a skipped one, whose own fields exist only as accessors.
    fn tangent_step(
        &mut self,
        (base, is_reference): (Expr, bool),
        step: &Step,
        ty: &Ty,
        is_direct: bool,
        mutable: bool,
    ) -> (Expr, bool) {
        let (variant, member) = match step {
            Step::Field(member) if !is_direct => (None, member),
            Step::Variant(variant, member) => (Some(variant.name.as_str()), member),
            Step::Deref => {
                let (rt, target) =
                    (self.rt(), if is_reference { base.dereferenced() } else { base }.at_least(Precedence::Prefix));
                let unboxed = if mutable { quote!(#rt::unbox(&mut #target)) } else { quote!(#rt::unbox_ref(&#target)) };
                return (Expr::atom(unboxed), true);
            }
            Step::Downcast(ty) => {
                let (rt, (ty, number)) = (self.rt(), self.downcast_types(ty));
                let target = if is_reference { base.dereferenced() } else { base }.at_least(Precedence::Prefix);
                let present = quote!(#rt::downcast::<#ty, _>(#rt::Some(&mut #target)).get());
                return (Expr::atom(quote!(#rt::or_spare::<_, #number>(#present))), true);
            }
            Step::Through { lens, .. } => {
                let (lens, whole) = (self.operand(lens).tokens, if is_reference { base.dereferenced() } else { base });
                let whole = whole.at_least(Precedence::Prefix);
                let part =
                    if mutable { quote!(#lens.tangent_mut(&mut #whole)) } else { quote!(#lens.tangent(&#whole)) };
                return (Expr::atom(part), true);
            }
            Step::Element(index) if matches!(ty, Ty::Seq(..)) => {
                return self.step(base, is_reference, &Step::Index(index.clone()), mutable);
            }
            other => return self.step(base, is_reference, other, mutable),
        };
        let (base, method) = (base.at_least(Precedence::Atom), accessor(variant, member, mutable, self.span));
        if variant.is_some() || member.parse::<usize>().is_err() {
            insert_once(&mut self.accessors, method.to_string());
        }
        (Expr::atom(quote!(#base.#method())), true)
    }
}

pub fn member_tokens(member: &str, span: proc_macro2::Span) -> TokenStream {
    match member.parse() {
        Ok(index) => Literal::usize_unsuffixed(index).into_token_stream(),
        Err(_) => ident(member, span).into_token_stream(),
    }
}
