//! What a call's path names: a constructor, a function of the standard library's, or one of the user's.

use quote::{format_ident, quote};
use syn::{Expr, ExprPath, PathArguments, Type};

use crate::abi::NESTABLE;
use crate::ir::*;
use crate::lower::build::knowledge::Site;
use crate::lower::exprs::guess::FLOAT_CONSTANTS;
use crate::lower::exprs::operators;
use crate::lower::library::{Definition, Owner, libm};
use crate::lower::methods::{LOST_IN_BITS, Method};
use crate::lower::names::obligations::standard_owner;
use crate::lower::names::witness::Obligation;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::callee::callee;
use crate::syntax::exprs::{bare, is_capitalised, last_name, owner_name, standard_variant};
use crate::syntax::mentions::Mentions;
use crate::syntax::types::{first_argument, last_segment};
use crate::syntax::{source, spelling};

/// Types and traits whose functions are methods written as paths.
const STANDARD_OWNERS: &[&str] = &[
    "Float",
    "Real",
    "FloatCore",
    "Vec",
    "Option",
    "Result",
    "Iterator",
    "IntoIterator",
    "Clone",
    "Into",
    "TryInto",
    "[]",
];

impl Lowerer<'_> {
    pub fn call_expr(&mut self, call: &syn::ExprCall, expected: Option<&Type>) -> Lowered<Val> {
        if self.is_iterator_call(call) {
            return self.iterator_call(call).map(Val::Iter);
        }
        let path = match bare(&call.func) {
            Expr::Path(path) if !self.names_variable(path) => path,
            other => {
                let (function, args) = (self.lazy(other, None)?, self.exprs(&call.args)?);
                return self.apply(&function, args);
            }
        };
        if let Some(map) = self.map_literal(path, call) {
            return map;
        }
        match last_name(&path.path).as_str() {
            "detach" if call.args.len() == 1 => self.detach(path, &call.args[0], call),
            name if self.in_library && name.starts_with("__") => self.intrinsic(name, &Vec::from_iter(&call.args)),
            _ => {
                let (mut args, last) = (self.exprs(&call.args)?, path.path.segments.last());
                last.map_or(Ok(()), |last| self.coerce_wrappers(&last.ident, &mut args))?;
                self.call_path(path, args, expected)
            }
        }
    }

    fn detach(&mut self, function: &ExprPath, argument: &Expr, call: &syn::ExprCall) -> Lowered<Val> {
        self.confirm_item(function, quote!(__rt::resolve));
        if Mentions::of(argument).jumps {
            self.errors.at(self.span, "the argument of `detach` may not jump out; move the jump outside it");
        }
        let is_borrow = match bare(argument) {
            Expr::Reference(borrow) => borrow.mutability.is_some(),
            path @ Expr::Path(_) => matches!(self.lazy(path, None)?, Val::Ref(View { mutable: true, .. })),
            _ => false,
        };
        if is_borrow && let Ok(Val::Ref(view)) = self.expr(argument) {
            return Ok(self.plain_op(quote!(#function(__arg0)), [view.into_arg()], Ty::Unknown).into());
        }
        self.opaque(&Expr::Call(call.clone()), None, self.guess_ty(argument))
    }

    pub fn call_path(&mut self, path: &ExprPath, mut args: Vec<Val>, expected: Option<&Type>) -> Lowered<Val> {
        if args.iter().any(|arg| matches!(arg, Val::Never)) {
            return Ok(Val::Never);
        }
        if let Some(function) = self.libm_function(path, args.len()) {
            return self.libm_call(function, path, args);
        }
        if let Some(made) = self.collection_function(path, &args) {
            return made;
        }
        let (owner, name) = (self.owner_of(path), last_name(&path.path));
        let (owner, owner_ty) = match self.float_alias(path, args.len()) {
            Some(kind) => (kind.name().unwrap_or(&owner).to_owned(), Ty::Float(kind)),
            None => (owner.clone(), self.types.named(&owner)),
        };
        let is_standard = !standard_variant(&path.path).is_empty();
        let is_standards = owner_ty.is_scalar() || STANDARD_OWNERS.contains(&owner.as_str());
        let standard = standard_owner(&owner, &owner_ty, &name).filter(|_| is_standards);
        let vec = || Ty::Seq(SeqKind::Vec, Ty::Unknown.into());
        match (owner.as_str(), name.as_str(), args.len()) {
            (_, "Some", 1) if is_standard => Ok(Val::some(args.remove(0))),
            (_, "Ok", 1) if is_standard && self.holds_exclusive_view(&args[0]) => {
                let ty = Ty::Maybe(Ty::UNIT.into());
                let status = self.construct(Constructor::Payload(Code::new(path)), vec![Val::UNIT], ty)?;
                Ok(self.outcome(status, args.remove(0)))
            }
            (_, "Ok", 1) if is_standard => {
                let ty = Ty::Maybe(self.ty(&args[0]).into());
                Ok(self.construct(Constructor::Payload(Code::new(path)), args, ty)?.into())
            }
            (_, "Err", 1) if is_standard => self.error(path, args.remove(0)),
            (_, "from_bits" | "from_le_bytes" | "from_be_bytes" | "from_ne_bytes", 1) if owner_ty.is_float() => {
                let args = vec![self.operand(args.remove(0))?.into(), Arg::Ref(self.bits.into())];
                Ok(self.refusing_op(quote!(#path(__arg0)), args, owner_ty, LOST_IN_BITS).into())
            }
            ("Box", "new", 1) => {
                self.confirm_item(path, quote!(__rt::Box));
                self.new_box(args)
            }
            ("Vec", "new", 0) => {
                self.confirm_item(path, quote!(__rt::Vec));
                Ok(self.construct(Constructor::Vec, args, vec())?.into())
            }
            ("Vec", "with_capacity", 1) => {
                let capacity = self.integer(args.remove(0))?;
                Ok(self.pure(quote!(#path(__arg0)), [capacity.into()], vec()).into())
            }
            ("" | "mem", "drop", 1) if self.is_tracked(&args[0]) => {
                self.confirm_item(path, quote!(::core::mem));
                self.knowledge.inactive.add(self.span);
                Ok(Val::UNIT)
            }
            ("" | "hint", "black_box", 1) => {
                self.confirm_item(path, quote!(::core::hint));
                Ok(args.remove(0))
            }
            ("" | "array", "from_fn", 1) => self.build_from_fn(path, &args[0]),
            ("" | "mem", "swap" | "replace", 2) | ("" | "mem", "take", 1)
                if matches!(args[0], Val::Ref(View { mutable: true, .. }) | Val::Pointer(_)) =>
            {
                self.confirm_item(path, quote!(::core::mem));
                self.memory_function(&name, args)
            }
            (_, _, 0) if owner_ty.is_float() && FLOAT_CONSTANTS.contains(&name.as_str()) => {
                Ok(self.pure(quote!(#path()), [], owner_ty).into())
            }
            (_, "from" | "try_from" | "from_f32" | "from_f64", 1) if self.is_conversion(path, &owner) => {
                self.convert_by_path(path, &owner, args.remove(0))
            }
            (_, _, 1..) if self.types.numbers.contains(&owner) && Prim::method(&name, args.len()).is_some() => {
                self.method(args.remove(0), &Method::named(&name), args)
            }
            (_, _, 2) if owner.eq_ignore_ascii_case(&name) && operators::named(&name).is_some() && owner != name => {
                standard_owner(&owner, &owner_ty, &name).into_iter().for_each(|owner| self.confirm_item(path, owner));
                let (right, left) = (args.remove(1), args.remove(0));
                self.arithmetic(operators::named(&name).expect("just checked"), left, right)
            }
            (_, _, 1..) if owner_ty.is_float() && Prim::method(&name, args.len()).is_some() => {
                // A type parameter's bounds can be seen, and a rival among them makes generated code ambiguous.
                if !owner_ty.is_generic_float() {
                    standard.into_iter().for_each(|owner| self.confirm_item(path, owner));
                }
                let kind = owner_ty.float_kind().expect("just checked");
                args[0] = self.as_float(args[0].clone(), kind)?.into();
                self.math(Prim::method(&name, args.len()).expect("just checked"), args)
            }
            (_, _, 1..) if standard.is_some() => {
                let (checkpoint, mut rest) = (self.checkpoint(), args.clone());
                let method = Method { name, turbofish: None, expected };
                let result = self.method(rest.remove(0), &method, rest)?;
                if !self.is_users_call(&result) {
                    standard.into_iter().for_each(|owner| self.confirm_item(path, owner));
                    return Ok(result);
                }
                self.rollback(&checkpoint);
                self.call_item(path, &owner, args)
            }
            _ if !self.names_function(path) => {
                let members = (0..args.len()).map(|index| index.to_string()).collect();
                self.construct_struct(path, self.variant_of(&path.path, true), members, args)
            }
            _ => self.call_item(path, &owner, args),
        }
    }

    pub fn names_function(&self, path: &ExprPath) -> bool {
        let name = last_name(&path.path);
        match self.in_library || self.types.constants.contains(&name) {
            true => !name.starts_with(char::is_uppercase),
            false => spelling::names_function(&path.path),
        }
    }

    /// An `Err` is a constant. One that was made from an active value is followed, in case the result reads it.
    fn error(&mut self, path: &ExprPath, error: Val) -> Lowered<Val> {
        let site = Site::from(&path.path.segments.last().expect("it has a name").ident);
        if !self.in_library && self.is_tracked(&error) {
            self.knowledge.tainted.add(site);
        }
        let error = self.operand(error)?;
        let result = self.plain_op(quote!(#path(__arg0)), [error.into()], Ty::Maybe(Ty::Unknown.into()));
        if let Some(var) = result.var().filter(|_| !self.in_library && self.knowledge.tainted.has(site)) {
            self.vars[var].is_tainted = true;
            self.tracked.insert(var);
        }
        Ok(result.into())
    }

    /// The type or module before the function's name; `[]` for a slice or an array.
    fn owner_of(&self, path: &ExprPath) -> String {
        match &path.qself {
            Some(qself) => match (self.types.read(&qself.ty), last_segment(&qself.ty)) {
                (Ty::Seq(SeqKind::Slice | SeqKind::Array, _), _) => "[]".to_owned(),
                (_, segment) => segment.map_or("Self".to_owned(), |segment| segment.ident.to_string()),
            },
            None => owner_name(&path.path),
        }
    }

    /// The float that the owner of a float's function is another name for.
    fn float_alias(&self, path: &ExprPath, arity: usize) -> Option<FloatKind> {
        let name = last_name(&path.path);
        let owner = match &path.qself {
            Some(qself) => last_segment(&qself.ty).filter(|_| qself.position == 0),
            None => path.path.segments.iter().nth_back(1),
        };
        let is_floats = Prim::method(&name, arity).is_some() || name == "sin_cos";
        let is_open = |owner: &&syn::PathSegment| {
            let name = owner.ident.to_string();
            !self.types.named(&name).is_scalar() && !self.types.parameters.contains(&name) && name != "Self"
        };
        source::float_alias(&owner.filter(|owner| is_floats && is_open(owner))?.ident)
    }

    /// The function of `libm` that the path names, under whatever name it was imported.
    fn libm_function(&mut self, path: &ExprPath, arity: usize) -> Option<Definition> {
        let (last, owner) = (&path.path.segments.last()?.ident, path.path.segments.iter().nth_back(1));
        let is_known = libm::named(&last.to_string(), arity).is_some();
        let name = match owner.map(|owner| &owner.ident) {
            _ if self.in_library || is_capitalised(last) => return None,
            Some(module) if module == "libm" => last.to_string(),
            Some(module) if is_known && !is_capitalised(module) => {
                source::imported_from("libm", module, false).filter(Vec::is_empty).map(|_| last.to_string())?
            }
            Some(_) => return None,
            None => source::imported_from("libm", last, is_known)?.pop()?,
        };
        let (function, name) = (libm::named(&name, arity)?, format_ident!("{name}", span = last.span()));
        self.confirm(last, Obligation::Item(quote!(__rt::resolve::libm::#name)));
        Some(function)
    }

    fn build_from_fn(&mut self, path: &ExprPath, function: &Val) -> Lowered<Val> {
        self.confirm_item(path, quote!(::core::array));
        let array = self.build(None, |this, index| this.apply(function, vec![index.into()]))?;
        match path.path.segments.last().map(|segment| (&segment.arguments, first_argument(segment))) {
            Some((PathArguments::AngleBracketed(generics), Some(element))) if generics.args.len() > 1 => {
                let len = &generics.args[1];
                self.ascribe(array, &syn::parse_quote!([#element; #len]))
            }
            _ => Ok(array),
        }
    }

    fn memory_function(&mut self, name: &str, args: Vec<Val>) -> Lowered<Val> {
        if let ("swap", [Val::Ref(a), Val::Ref(b)]) = (name, &args[..]) {
            let (a, b) = (a.place.clone(), b.place.clone());
            if let (Some((base, Step::Index(i))), Some((other, Step::Index(j)))) = (a.split_last(), b.split_last())
                && base == other
            {
                self.effect(Op::SwapElements, [Arg::Mut(base), i.clone().into(), j.clone().into()]);
                return Ok(Val::UNIT);
            }
            if !self.may_overlap(&a, &b) {
                self.effect(Op::Swap, [Arg::Mut(a), Arg::Mut(b)]);
                return Ok(Val::UNIT);
            }
        }
        self.library(Owner::Mem, name, args)
    }

    fn call_item(&mut self, path: &ExprPath, owner: &str, args: Vec<Val>) -> Lowered<Val> {
        // `g::grad` belongs to the companion of `g`, a type whose name is in lower case.
        let is_derivative =
            !matches!(owner, "" | "self" | "super" | "crate") && NESTABLE.contains(&last_name(&path.path).as_str());
        self.call(callee(path, is_derivative, self.imports.for_calls(path)), args)
    }
}
