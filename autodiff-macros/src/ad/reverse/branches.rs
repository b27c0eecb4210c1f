//! Both sweeps of a branch, and the record between them.

use proc_macro2::Span;
use quote::{format_ident, quote};

use super::Region;
use super::loops::unpack;
use super::plan::{Assembled, Planner};
use crate::ir::*;
use crate::lean::Each;

/// Records nest as branches do, and a `match` is a branch for each arm. After this many they start again from the top,
/// or their type would pass rustc's recursion limit.
const MAX_NESTING: usize = 8;

impl Planner<'_> {
    pub(super) fn branch(&mut self, condition: Operand, sides: [Region; 2]) -> (Block, Block) {
        let branches = self.current().branches + 1;
        let mut sides = sides.each(|side| self.region_in(branches, side));
        let mut forward = Block::new();
        // Side by side, the pullbacks of two calls would double in size with each level of calls.
        if sides.iter().all(|side| self.pullbacks_in(&side.stored) > 0) {
            let saved = self.record_variable(&mut forward, "Taken::Neither", &sides);
            self.leave_record(&mut sides[0], saved, "Taken::Then", Helper::SavedByThen);
            self.leave_record(&mut sides[1], saved, "Taken::Otherwise", Helper::SavedByOtherwise);
        } else {
            for side in sides.iter_mut().filter(|side| !side.stored.is_empty()) {
                let saved = self.record_variable(&mut forward, "None", std::slice::from_ref(side));
                self.leave_record(side, saved, "Some", Helper::Saved);
            }
        }
        let [then, otherwise] = sides;
        forward.push(Stmt::If(If { condition: condition.clone(), then: then.forward, otherwise: otherwise.forward }));
        if then.reverse.is_empty() && otherwise.reverse.is_empty() {
            return (forward, Block::new());
        }
        self.supply_operand(&condition);
        (forward, vec![Stmt::If(If { condition, then: then.reverse, otherwise: otherwise.reverse })])
    }

    /// Declares the variable in which `sides` leave their records, and has it stored.
    fn record_variable(&mut self, forward: &mut Block, empty: &str, sides: &[Assembled]) -> Var {
        let saved = self.named("saved", Ty::Record, Span::call_site());
        self.report.branches.insert(saved, sides.iter().flat_map(|side| &side.stored).copied().collect());
        let most = sides.iter().map(|side| self.pullbacks_in(&side.stored)).max();
        self.pullbacks.insert(saved, most.unwrap_or_default());
        let declaration = Inst::new([saved], Op::Pure(runtime_item(empty)), [], Span::call_site()).into();
        let (innermost, branches) = (self.blocks.len() - 1, self.current().branches);
        if branches > 0 && branches.is_multiple_of(MAX_NESTING) {
            let top = &mut self.blocks[innermost - branches];
            top.declarations.push(declaration);
            top.stored.push(saved);
        } else {
            forward.push(declaration);
            self.current().stored.push(saved);
        }
        saved
    }

    fn leave_record(&mut self, side: &mut Assembled, saved: Var, variant: &str, open: Helper) {
        let (record, wrap) = (self.pack(&mut side.forward, &side.stored), runtime_item(variant));
        let (op, value) = if self.pullbacks_in(&side.stored) > 0 {
            (Op::Pure(Code(quote!(__rt::leave(__arg0, #wrap, __arg1)))), record)
        } else {
            let wrap = Op::Construct(Constructor::Payload(wrap));
            (Op::Store, self.inst(&mut side.forward, wrap, [record], Ty::Record).into())
        };
        side.forward.push(Inst::new([], op, [Arg::Mut(saved.into()), value], Span::call_site()).into());
        side.reverse.insert(0, unpack(side.stored.clone(), open, saved.into()));
    }
}

fn runtime_item(path: &str) -> Code {
    let segments = path.split("::").map(|segment| format_ident!("{segment}"));
    Code(quote!(__rt #(::#segments)*))
}
