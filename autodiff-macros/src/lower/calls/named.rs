//! Functions that are passed to a call by name.

use proc_macro2::Span;
use quote::format_ident;
use syn::{ExprPath, parse_quote};

use crate::ir::{Arg, Callee, Code, Named, Op, Prim, Ty};
use crate::lower::exprs::operators;
use crate::lower::library::libm;
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::callee::callee;
use crate::syntax::exprs::{last_name, owner_name};
use crate::syntax::pointers::stores_argument;

impl Lowerer<'_> {
    /// Makes real each function that the callee stores as a `fn` pointer.
    pub(super) fn make_stored_pointers(&mut self, callee: &Callee, args: &mut [Val]) -> Lowered<()> {
        let arity = args.len();
        for (position, arg) in args.iter_mut().enumerate() {
            if matches!(arg, Val::Function(_) | Val::Closure(_))
                && self.name_of(callee).is_some_and(|name| stores_argument(&name, position, arity))
            {
                *arg = self.operand(arg.clone())?.into();
            }
        }
        Ok(())
    }

    /// An argument of a call that a derivative may flow through. A function among those is passed as a closure.
    pub(super) fn function_arg(&mut self, val: Val) -> Lowered<Arg> {
        let (target, is_borrowed) = if let Val::Pointer(target) = &val { (&**target, true) } else { (&val, false) };
        let Val::Function(path) = target else { return self.call_arg(val) };
        let name = last_name(&path.path);
        if self.types.constants.contains(&name) || !self.names_function(path) {
            return self.call_arg(val);
        }
        let Some(arity) = self.standard_arity(path) else {
            let imports = self.imports.for_calls(path);
            let (callee, path) = (callee(path, false, imports.clone()), Code(imports.around(quote::quote!(#path))));
            return Ok(self.op(Op::Named(Named { callee, path, is_borrowed }.into()), [], Ty::Closure).into());
        };
        let span = Span::mixed_site().located_at(self.span);
        let params: Vec<_> = (0..arity).map(|index| format_ident!("operand_{index}_", span = span)).collect();
        let closure = self.closure(&parse_quote!(|#(#params),*| #path(#(#params),*)))?;
        self.call_arg(if is_borrowed { Val::Pointer(closure.into()) } else { closure })
    }

    /// How many parameters a function of floats has, if it is one that has no hidden functions.
    pub(super) fn standard_arity(&self, path: &ExprPath) -> Option<usize> {
        let (owner, name) = (owner_name(&path.path), last_name(&path.path));
        let of_method = (1..=3).find(|arity| Prim::method(&name, *arity).is_some());
        match owner.as_str() {
            "libm" => (1..=3).find(|arity| libm::named(&name, *arity).is_some()),
            "Float" | "FloatCore" | "Real" => of_method,
            _ if operators::named(&name).is_some() && owner.eq_ignore_ascii_case(&name) => Some(2),
            _ if self.types.named(&owner).is_float() => {
                of_method.or(operators::named(&name).map(|_| 2)).or((name == "from" || name == "neg").then_some(1))
            }
            _ => None,
        }
    }
}
