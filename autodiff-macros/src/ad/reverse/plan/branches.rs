//! Both sweeps of a branch, and the record between them.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::{Assembled, Planner, Surroundings, unpack};
use crate::ad::reverse::transpose::Region;
use crate::ir::*;
use crate::lean::Each;

/// Records nest as branches do, and a `match` is a branch for each arm. After this many they start again from the top,
/// or their type would pass rustc's recursion limit.
const MAX_NESTING: usize = 8;

impl Planner<'_> {
    pub(super) fn branch(&mut self, condition: &Operand, sides: [Region<'_>; 2]) -> (Block, Block) {
        let inside = Surroundings { branches: self.around().branches + 1, ..self.around() };
        let mut sides = sides.each(|side| self.region(inside, side));
        let mut forward = Block::new();
        // Side by side, the pullbacks of two calls would double in size with each level of calls.
        if sides.iter().all(|side| self.pullbacks_in(&side.residuals) > 0) {
            let saved = self.record_variable(&mut forward, quote!(__rt::Taken::Neither), &sides);
            self.leave_record(&mut sides[0], saved, quote!(__rt::Taken::Then), Helper::SavedByThen);
            self.leave_record(&mut sides[1], saved, quote!(__rt::Taken::Otherwise), Helper::SavedByOtherwise);
        } else {
            for side in sides.iter_mut().filter(|side| !side.residuals.is_empty()) {
                let saved = self.record_variable(&mut forward, quote!(__rt::None), std::slice::from_ref(side));
                self.leave_record(side, saved, quote!(__rt::Some), Helper::Saved);
            }
        }
        let [then, otherwise] = sides;
        forward.push(Stmt::branch(condition.clone(), then.forward, otherwise.forward));
        if then.reverse.is_empty() && otherwise.reverse.is_empty() {
            return (forward, Block::new());
        }
        self.supply_operand(condition);
        (forward, vec![Stmt::branch(condition.clone(), then.reverse, otherwise.reverse)])
    }

    /// Declares the variable in which `sides` leave their records, and has it stored.
    fn record_variable(&mut self, forward: &mut Block, empty: TokenStream, sides: &[Assembled]) -> Var {
        let saved = self.vars.named("saved", Ty::Record, Role::Mutable, Span::call_site());
        self.report.branches.insert(saved, sides.iter().flat_map(|side| &side.residuals).copied().collect());
        let most = sides.iter().map(|side| self.pullbacks_in(&side.residuals)).max();
        self.found.pullbacks.insert(saved, most.unwrap_or_default());
        let declaration = Stmt::op([saved], Op::Pure(Code(empty)), [], Span::call_site());
        let (innermost, branches) = (self.blocks.len() - 1, self.around().branches);
        let outwards = if branches.is_multiple_of(MAX_NESTING) { branches } else { 0 };
        let home = &mut self.blocks[innermost - outwards];
        home.residuals.push(saved);
        if outwards > 0 { &mut home.declarations } else { forward }.push(declaration);
        saved
    }

    fn leave_record(&mut self, side: &mut Assembled, saved: Var, variant: TokenStream, open: Helper) {
        let (record, wrap) = (self.pack(&mut side.forward, &side.residuals), Code(variant));
        let (op, value) = if self.pullbacks_in(&side.residuals) > 0 {
            (Op::Pure(Code(quote!(__rt::leave(__arg0, #wrap, __arg1)))), record)
        } else {
            let wrap = Op::Construct(Constructor::Payload(wrap));
            (Op::Store, self.inst(&mut side.forward, wrap, [record], Ty::Record).into())
        };
        side.forward.push(Stmt::op([], op, [Arg::Mut(saved.into()), value], Span::call_site()));
        side.reverse.insert(0, unpack(side.residuals.clone(), open, saved.into()));
    }
}
