//! What passes run on. With the `verify` feature, the result of each is checked.

#![cfg_attr(not(any(test, feature = "verify")), expect(dead_code, reason = "only the verifier looks inside"))]

use super::{Function, Stmt, Var, Vars};

/// A block with all that it takes and gives.
pub struct Routine<'a> {
    pub vars: &'a Vars,
    pub inputs: Vec<Var>,
    pub body: &'a [Stmt],
    pub outputs: Vec<Var>,
}

pub trait Program: Sized {
    fn routines(&self) -> Vec<Routine<'_>>;

    fn pass(&mut self, name: &str, pass: impl FnOnce(&mut Self)) {
        pass(self);
        self.check(name);
    }

    /// Marks the end of a pass that makes a new program.
    fn made_by(self, name: &str) -> Self {
        self.check(name);
        self
    }

    fn check(&self, _pass: &str) {
        #[cfg(any(test, feature = "verify"))]
        super::verify::after(_pass, &self.routines());
    }
}

impl Program for Function {
    fn routines(&self) -> Vec<Routine<'_>> {
        let (inputs, outputs) =
            (self.params.iter().map(|param| param.var).collect(), Vec::from_iter(self.result.var()));
        vec![Routine { vars: &self.vars, inputs, body: &self.body, outputs }]
    }
}
