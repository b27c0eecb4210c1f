//! What `itertools` needs beyond its [definitions](crate::lower::library::itertools): macros, tuples' lengths and sorting.

use quote::{format_ident, quote};
use syn::ExprMethodCall;

use super::Iter;
use crate::ir::{Binary, Operand, Role};
use crate::lower::library::iterators::Kind;
use crate::lower::library::{Definition, Mark, Owner};
use crate::lower::methods::Method;
use crate::lower::names::witness::Obligation;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::macros::{MacroKind, macro_arguments};
use crate::syntax::tuples::tuple_len;

impl Lowerer<'_> {
    pub(super) fn itertools_call(
        &mut self,
        iter: Iter,
        method: Definition,
        call: &ExprMethodCall,
        force: bool,
    ) -> Lowered<Val> {
        let len = method.is(Mark::Tuples).then(|| tuple_len(call, self.body));
        len.into_iter().for_each(|len| self.confirm(&call.method, Obligation::TupleLen(len)));
        self.confirm_itertools(&call.method);
        if let Some(rest) = method.name.strip_prefix("sorted") {
            let items = self.iterator_method(iter, &Method::named("collect"), Vec::new())?;
            let items = self.operand(items)?;
            let items = Val::Place(View::exclusive(self.copy(items, Role::Mutable)));
            self.sort(items.clone(), &ExprMethodCall { method: format_ident!("sort{rest}"), ..call.clone() })?;
            return self.iterate(items).map(Val::Iter);
        }
        let args = match (len, method.name) {
            (Some(len), _) => vec![Val::Tuple(vec![Val::UNIT; len])],
            (_, "zip_eq" | "cartesian_product") => vec![Val::Iter(self.iterator(&call.args[0], force)?)],
            _ => self.exprs(&call.args)?,
        };
        self.iterator_method(iter, &Method::named(method.name), args)
    }

    /// `izip!` or `iproduct!`.
    pub fn combining_macro(&mut self, call: &syn::Macro, force: bool) -> Lowered<Iter> {
        let arguments = macro_arguments(call).filter(|arguments| arguments.len() > 1);
        let arguments = arguments.ok_or_else(|| self.unsupported("give this macro two or more iterators"))?;
        self.confirm_macro_from(&call.path, quote!(::itertools), quote!([()]));
        let mut all = self.iterator(&arguments[0], force)?;
        for (index, other) in arguments.iter().enumerate().skip(1) {
            let name = match MacroKind::of(call) {
                MacroKind::Zip => "zip",
                _ if index + 1 < arguments.len() => "__grid",
                _ => "cartesian_product",
            };
            let other = self.iterator(other, force)?;
            let paired = self.library(Owner::Iterator, name, vec![Val::Iter(all), Val::Iter(other)])?;
            all = if index > 1 { self.adaptor(Kind::Appended, vec![paired]) } else { self.iterate(paired) }?;
        }
        Ok(all)
    }

    /// The intrinsics that make and take apart tuples of any length.
    pub(super) fn tuple_intrinsic(&mut self, name: &str, args: &[Val]) -> Lowered<Option<Val>> {
        Ok(Some(match (name, args) {
            ("__arity", [like]) => Operand::int(like.parts().len()).into(),
            ("__is", [Val::Operand(a), Val::Operand(b)]) => self.binary(Binary::Eq, a, b).into(),
            ("__tuple" | "__tuple_or_return", [like, part]) => {
                let part = |index| {
                    let part = self.apply(part, vec![Operand::int(index).into()])?;
                    if name == "__tuple" { Ok(part) } else { self.try_value(part) }
                };
                Val::Tuple((0..like.parts().len()).map(part).collect::<Lowered<_>>()?)
            }
            ("__appended", [Val::Tuple(pair)]) => Val::Tuple([pair[0].parts(), &pair[1..]].concat()),
            ("__shifted", [like, window, last]) => {
                let kept = (1..like.parts().len()).map(|index| {
                    let part = self.field(window.clone(), &index.into())?;
                    Ok(self.take(part))
                });
                Val::Tuple(kept.chain([Ok(last.clone())]).collect::<Lowered<_>>()?)
            }
            _ => return Ok(None),
        }))
    }
}
