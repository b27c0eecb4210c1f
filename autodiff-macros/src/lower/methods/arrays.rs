//! What `nalgebra` and `ndarray` need beyond calls: writing by a tuple index, and closures that are inlined.

use quote::quote;
use syn::{Expr, ExprIndex, ExprMethodCall};

use crate::ir::{Arg, Helper, Op, Operand, Role, Step, Ty};
use crate::lean::Each;
use crate::lower::{Lowered, Lowerer, Val, View};
use crate::syntax::exprs::{bare, last_name, owner_name};

/// The arrays of `Zip::from(a).and(b)`, if that is what the expression is.
fn zipped(expr: &Expr) -> Option<Vec<&Expr>> {
    match bare(expr) {
        Expr::MethodCall(call) if call.method == "and" && call.args.len() == 1 => {
            Some([zipped(&call.receiver)?, vec![&call.args[0]]].concat())
        }
        Expr::Call(call) if call.args.len() == 1 => match bare(&call.func) {
            Expr::Path(path) if owner_name(&path.path) == "Zip" && last_name(&path.path) == "from" => {
                Some(vec![&call.args[0]])
            }
            _ => None,
        },
        _ => None,
    }
}

impl Lowerer<'_> {
    /// The target of `matrix[(i, j)] = ..`. The tangent is indexed the same way.
    pub fn written_entry(&mut self, entry: &ExprIndex) -> Lowered<Val> {
        let matrix = self.lazy(&entry.expr, None).and_then(|matrix| self.view(matrix))?;
        let position = self.expr(&entry.index).and_then(|position| self.operand(position))?;
        Ok(self.entry(&matrix, position))
    }

    /// The element at `index`, by a position that the tangent understands.
    pub fn entry(&mut self, whole: &View, index: Operand) -> Val {
        let ty = if self.vars.operand_ty(&index) == Ty::Int { Ty::Lens } else { Ty::Constant };
        let position =
            self.pure(quote!(__rt::Entry(__arg0, __arg1).get()), [Arg::Ref(whole.place.clone()), index.into()], ty);
        Val::Place(whole.then(Step::Index(position)))
    }

    /// The receiver of `map`, as it is now. A matrix's `map` only borrows it, so it must not be moved.
    pub(super) fn mapped_value(&mut self, source: Val) -> Val {
        let Val::Place(View { place, .. }) = &source else { return self.read(source) };
        let can_move = place.as_var().is_some_and(|var| match self.vars[var].role {
            Role::Value => true,
            ref role => role.is_owned() && !self.tracked.contains(&var),
        });
        if can_move || self.ty(&source) != Ty::Unknown {
            self.read(source)
        } else {
            self.duplicate(place.clone()).into()
        }
    }

    /// Lowers `mapv` or a `Zip`, if that is what the call is.
    pub(super) fn array_method(&mut self, call: &ExprMethodCall) -> Option<Lowered<Val>> {
        let (name, args) = (call.method.to_string(), Vec::from_iter(&call.args));
        Some(match (name.as_str(), &args[..]) {
            ("mapv" | "mapv_into", [function]) => self.lazy(&call.receiver, None).and_then(|array| {
                let (array, function) = (self.autoderef(array), self.expr(function)?);
                self.map(array, &function)
            }),
            ("mapv_inplace", [function]) => self.map_in_place(&call.receiver, function),
            ("for_each" | "map_collect", [function]) => self.zip_arrays(call, zipped(&call.receiver)?, None, function),
            ("fold", [initial, function]) => self.zip_arrays(call, zipped(&call.receiver)?, Some(initial), function),
            _ => return None,
        })
    }

    fn map_in_place(&mut self, array: &Expr, function: &Expr) -> Lowered<Val> {
        let (array, function) = (self.lazy(array, None)?, self.expr(function)?);
        let array = self.view(array).and_then(|array| self.receiver_for(array, true))?;
        let mapped = self.map(Val::Place(array.clone()), &function)?;
        let mapped = self.operand(mapped)?;
        self.store(array.place, mapped);
        Ok(Val::UNIT)
    }

    fn zip_arrays(
        &mut self,
        call: &ExprMethodCall,
        arrays: Vec<&Expr>,
        initial: Option<&Expr>,
        function: &Expr,
    ) -> Lowered<Val> {
        let mut views = Vec::new();
        for array in arrays {
            views.push(match self.expr(array)? {
                Val::Ref(view) => view,
                view => View::shared(self.spill(view)?),
            });
        }
        for other in &views[1..] {
            let [first, other] = [&views[0], other].each(|view| Arg::Ref(view.place.clone()));
            let condition = quote!(__rt::outline(__arg0) == __rt::outline(__arg1));
            self.check(condition, "the arrays of a `Zip` differ in shape", [first, other]);
        }
        let items = |index: Operand| views.iter().map(move |view| Val::Ref(view.then(Step::Element(index.clone()))));
        let first = || [Arg::Ref(views[0].place.clone())];
        let (initial, function) = (initial.map(|initial| self.expr(initial)).transpose()?, self.expr(function)?);
        if call.method == "map_collect" {
            let like = self.op(Op::Runtime(Helper::Outline), first(), Ty::Record);
            let collected = self.build(Some(like), |this, index| this.apply(&function, items(index).collect()))?;
            if let Val::Operand(Operand::Var(var)) = collected {
                self.vars[var].ty = Ty::Unknown;
            }
            return Ok(collected);
        }
        let count = self.op(Op::Runtime(Helper::Count), first(), Ty::Int);
        let total = initial
            .map(|initial| self.operand(initial).map(|initial| self.copy(initial, Role::Mutable)))
            .transpose()?;
        self.tracked.extend(total);
        self.count(Operand::int(0), count, &mut |this, index| {
            let before = total.map(|total| Val::from(this.load(total.into())));
            let after = this.apply(&function, before.into_iter().chain(items(index)).collect())?;
            total.map_or(Ok(()), |total| this.operand(after).map(|after| this.store(total.into(), after)))
        })?;
        Ok(total.map_or(Val::UNIT, |total| self.load(total.into()).into()))
    }
}
