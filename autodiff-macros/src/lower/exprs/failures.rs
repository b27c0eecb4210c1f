//! The macros and methods by which `anyhow` and its like make errors.
//!
//! The real ones run, on stand-ins that have no value for them to change. So it does not matter whose they are.

use quote::{format_ident, quote};
use syn::{Expr, parse_quote};

use super::opaque::PLAIN_CODE;
use crate::ir::{Arg, Place, Ty};
use crate::lower::build::value::Val;
use crate::lower::{Lowered, Lowerer};
use crate::syntax::exprs::bare;
use crate::syntax::macros::MacroKind;
use crate::syntax::mentions::Mentions;

impl Lowerer<'_> {
    /// `bail!` or `ensure!`. It runs in a closure, which shows whether it returns.
    pub fn failing_macro(&mut self, expr: &Expr, call: &syn::Macro) -> Lowered<Val> {
        let bails = MacroKind::of(call) == MacroKind::Bails;
        // It must be one of the user's that panics.
        if self.inlining_depth == 0 && !matches!(self.types.read(self.output), Ty::Maybe(_) | Ty::Unknown) {
            return self.opaque(expr, self.refusal(PLAIN_CODE), Ty::Unknown);
        }
        self.expose_calls(expr);
        let body = if bails { quote!(match #call {}) } else { quote!({ #call; __rt::passed() }) };
        let code = parse_quote!(__rt::outcome(|| #body));
        let outcome = self.opaque(&code, self.refusal(PLAIN_CODE), Ty::Constant)?;
        let is_tainted = self.scope.mentioned(&Mentions::of(expr)).iter().any(|(val, _)| self.is_tracked(val));
        let outcome = self.spill(outcome)?;
        let fail = |this: &mut Self| {
            let failure = this.failure(outcome.clone(), is_tainted);
            this.return_with(failure)
        };
        if bails {
            return fail(self);
        }
        let has_passed = self.is_present(&outcome);
        self.unless(has_passed, fail).and(Ok(Val::UNIT))
    }

    /// `source.method(argument)`, for a method such as `context` that turns a failure into another.
    pub fn with_context(&mut self, source: Val, method: &str, argument: Val) -> Lowered<Val> {
        let (method, source) = (format_ident!("{method}", span = self.span), self.read(source));
        let is_tainted = self.is_tracked(&source) || self.is_tracked(&argument);
        let argument = self.operand(argument)?.into();
        if !self.is_tracked(&source) {
            let code = quote!(__rt::refilled(__arg0, |emptied_| emptied_.#method(__arg1)));
            let source = self.operand(source)?.into();
            return Ok(self.plain_op(code, [source, argument], Ty::Maybe(Ty::Unknown.into())).into());
        }
        let (present, payload) = self.as_maybe(source.clone())?;
        let (payload, source) = match source {
            Val::Maybe { .. } => (payload, self.pure(quote!(__arg0.then_some(())), [present.into()], Ty::Constant)),
            real => {
                let copy = |this: &mut Self| Ok(Val::some(this.take(payload.unwrap_or(Val::Never))));
                (self.choose(present, copy, |_| Ok(Val::NONE))?.parts().first().cloned(), self.operand(real)?)
            }
        };
        let code = quote!(__rt::Fallible::emptied(__arg0).0.#method(__arg1));
        let outcome = self.plain_op(code, [source.into(), argument], Ty::Constant);
        let outcome = self.spill(outcome.into())?;
        let has_value = self.is_present(&outcome);
        let succeed = |this: &mut Self| payload.map_or(Ok(Val::Never), |payload| this.success(payload));
        self.choose(has_value, succeed, |this| Ok(this.failure(outcome, is_tainted)))
    }

    /// The `Err` in `outcome`, as a `Result` of any value. It is tainted if an active value may have gone into it.
    fn failure(&mut self, outcome: Place, is_tainted: bool) -> Val {
        let failure =
            self.plain_op(quote!(__rt::same_failure(__arg0)), [Arg::Read(outcome)], Ty::Maybe(Ty::Unknown.into()));
        if let Some(var) = failure.var().filter(|_| is_tainted) {
            self.vars[var].is_tainted = true;
            self.tracked.insert(var);
        }
        failure.into()
    }

    /// Lowers an expression whose use shows it to be an `Option` or a `Result`, which matters to a `map`.
    pub fn fallible(&mut self, expr: &Expr) -> Lowered<Val> {
        let is_map = matches!(bare(expr), Expr::MethodCall(call) if call.method == "map");
        self.lazy(expr, is_map.then(|| parse_quote!(Option<_>)).as_ref())
    }
}
