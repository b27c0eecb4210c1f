//! Method calls that may go through `dyn`, and the coercions that make a trait object.

use quote::quote;
use syn::{Expr, Ident, Type};

use crate::ir::{Constructor, Dispatch, Op, Place, Step, Ty};
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::bare;
use crate::syntax::objects::{ObjectReceiver, holds_object};

impl Lowerer<'_> {
    pub(super) fn dispatch_of(&self, receiver: &View, method: &str) -> Dispatch {
        let (place, method) = (&receiver.place, Ident::new(method.trim_start_matches("r#"), self.span));
        // What was a struct on its way into a sequence may have been coerced.
        let ty = self.vars.place_ty(place);
        let hint = (ty == Ty::Unknown || ty == Ty::Struct && !place.path.is_empty())
            .then(|| self.knowledge.objects.receiver(&method));
        // Any other way may lead through a shared reference.
        let owns = |depth: usize| {
            let way = Place { root: place.root, path: place.path[..depth].to_vec() };
            matches!(self.vars.place_ty(&way), Ty::Seq(..) | Ty::Struct | Ty::Tuple(_))
                && place.path[depth] != Step::Deref
        };
        let can_lend = || self.knowledge.objects.has_objects(self.span) && (0..place.path.len()).all(owns);
        match hint.flatten() {
            None => Dispatch::Static,
            Some(ObjectReceiver::Unknown) if receiver.mutable && !can_lend() => Dispatch::Static,
            Some(ObjectReceiver::Shared) => Dispatch::Shared,
            Some(_) => Dispatch::AsLent,
        }
    }

    /// Has rustc coerce what `expr` has made, where the user's code does: each branch may box a type of its own.
    pub fn coerced(&mut self, val: Val, expr: &Expr, expected: Option<&Type>) -> Lowered<Val> {
        let is_made = matches!(bare(expr), Expr::Call(_) | Expr::Macro(_) | Expr::Array(_));
        match expected.filter(|ty| is_made && holds_object(ty)) {
            Some(ty) => self.ascribe(val, ty),
            None => Ok(val),
        }
    }

    /// `Box::new(..) as _`.
    pub fn open_box(&mut self, boxed: &Expr) -> Lowered<Val> {
        let boxed = self.expr(boxed).and_then(|boxed| self.operand(boxed))?;
        Ok(self.op(Op::Same(quote!(__arg0 as _).into()), [boxed.into()], Ty::Unknown).into())
    }

    /// `as_ref` of a box.
    pub fn box_content(&mut self, boxed: &Expr) -> Lowered<Val> {
        let boxed = self.lazy(boxed, None).and_then(|boxed| self.view(boxed))?;
        Ok(Val::Ref(View::shared(boxed.place.then(Step::Deref))))
    }

    /// `Box::new`. The box itself never has an object's type, so that its tangent is that of its content.
    pub(super) fn new_box(&mut self, content: Vec<Val>) -> Lowered<Val> {
        let boxed = self.construct(Constructor::Boxed, content, Ty::Unknown)?;
        if let Some(var) = boxed.var().filter(|var| self.is_tracked_var(*var)) {
            self.vars[var].is_coercible = self.knowledge.objects.has_objects(self.span);
        }
        Ok(boxed.into())
    }
}
