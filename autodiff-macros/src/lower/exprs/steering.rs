//! Carries `#[checkpoint(..)]` and `#[max_iters(..)]` from a statement to the IR that it becomes.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Attribute;

use crate::ir::{Binary, Checkpoint, Lit, Operand, Steering, Stmt, Ty, Var};
use crate::lower::{Lowered, Lowerer, Val};
use crate::syntax::steering;

/// The counter of a loop's iterations, and the check on it, if the loop has `#[max_iters(..)]`.
pub struct Limit(Option<(Var, TokenStream)>);

impl Lowerer<'_> {
    pub fn steered_local(&mut self, local: &syn::Local) -> Lowered<Val> {
        // Validation has reported any mistake in the attributes.
        self.steered(&steering::read(&local.attrs, false).unwrap_or_default(), |this| this.local(local))
    }

    pub fn steered_loop(
        &mut self,
        attributes: &[Attribute],
        lower: impl FnOnce(&mut Self, &Limit) -> Lowered<Val>,
    ) -> Lowered<Val> {
        let steering = steering::read(attributes, true).unwrap_or_default();
        let limit = Limit(steering.max_iters.as_ref().map(|count| {
            let (line, shown) = (self.span.start().line, count.for_message());
            let message = format!("the loop at line {line} ran past its `#[max_iters({shown})]`");
            let counter = self.state("iterations", Operand::Lit(Lit::Int(0, "usize".to_owned())));
            (counter, quote!(__rt::check_iterations(__arg0, #count, #message)))
        }));
        let was_in_snapshots = self.in_snapshots;
        self.in_snapshots |= steering.snapshots.is_some();
        let lowered = self.steered(&steering, |this| lower(this, &limit));
        self.in_snapshots = was_in_snapshots;
        lowered
    }

    /// Starts an iteration, which panics if it is one too many.
    pub fn count_iteration(&mut self, limit: &Limit) {
        let Limit(Some((counter, check))) = limit else { return };
        let done = self.load((*counter).into());
        self.pure(check.clone(), [done.clone().into()], Ty::UNIT);
        let next = self.binary(Binary::Add, &done, &Operand::int(1));
        self.store((*counter).into(), next);
    }

    /// An attribute further in wins.
    fn steered(&mut self, steering: &Steering, lower: impl FnOnce(&mut Self) -> Lowered<Val>) -> Lowered<Val> {
        let (first_var, first_stmt) = (self.vars.len(), self.block.len());
        let val = lower(self)?;
        if steering.checkpoint != Checkpoint::Auto {
            for var in self.vars.iter().skip(first_var) {
                if self.vars[var].checkpoint == Checkpoint::Auto {
                    self.vars[var].checkpoint = steering.checkpoint;
                }
            }
        }
        steer_outermost(&mut self.block[first_stmt..], steering);
        Ok(val)
    }
}

pub fn has_snapshots(attributes: &[Attribute]) -> bool {
    steering::read(attributes, true).is_ok_and(|steering| steering.snapshots.is_some())
}

fn steer_outermost(block: &mut [Stmt], steering: &Steering) {
    for stmt in block {
        match stmt {
            Stmt::Loop(repeat) if repeat.steering.is_silent() => repeat.steering = steering.clone(),
            Stmt::Loop(_) => {}
            other => other.blocks_mut().into_iter().for_each(|inner| steer_outermost(inner, steering)),
        }
    }
}
