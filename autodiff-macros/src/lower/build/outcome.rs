//! A `Result` whose `Ok` holds a `&mut` to an active value, and so cannot be real.
//!
//! It is a [`Val::Maybe`] with a *status*: the real `Result`, with `()` in the place of the reference.

use crate::ir::{Operand, Var};
use crate::lower::{Lowerer, Val};

impl Lowerer<'_> {
    pub fn outcome(&mut self, status: Operand, payload: Val) -> Val {
        let status = self.variable(status);
        let present = self.is_present(&status.into());
        self.statuses.extend(present.var().map(|present| (present, status)));
        Val::Maybe { present, payload: Some(payload.into()) }
    }

    pub fn status(&self, val: &Val) -> Option<Var> {
        let Val::Maybe { present, .. } = val else { return None };
        self.statuses.get(&present.var()?).copied()
    }

    /// What code that looks only at the failure can be given.
    pub fn failure_of(&self, val: Val) -> Val {
        self.status(&val).map_or(val, Val::from)
    }

    pub fn holds_exclusive_view(&self, val: &Val) -> bool {
        val.any(&|part| matches!(part, Val::Ref(view) if view.mutable && self.is_tracked(part)))
    }
}
