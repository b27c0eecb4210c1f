//! Runs straight and branching code on vectors, with no loop around it.

use proc_macro2::Span;

use super::builder::{Class, Part, Vectorizer};
use super::*;
use crate::lean::Each;

pub struct VectorCode {
    pub inputs: Vec<Var>,
    pub body: Block,
    pub outputs: Vec<Var>,
}

/// Fails unless every step has a vector form. `inputs` are floats, and `outputs` are read after `body`.
pub fn vectorize_function(
    body: &[Stmt],
    inputs: &[Var],
    outputs: &[Var],
    kind: &FloatKind,
    vars: &mut Vars,
) -> Option<VectorCode> {
    let rounding = Rounding { reasons: Exactness::ALWAYS, ..Rounding::default() };
    let mut vectorizer = Vectorizer::new(vars, kind.clone(), body, &rounding, Span::call_site());
    let widen = |scalar: &Var| {
        let VarInfo { name, span, .. } = vectorizer.vars[*scalar].clone();
        let vector = vectorizer.vars.add(name, vectorizer.vector_ty(), Role::Value, span);
        vectorizer.classes.insert(*scalar, Class::Vector(vector));
        vector
    };
    let inputs = inputs.iter().map(widen).collect();
    vectorizer.block(body).ok()?;
    let outputs = outputs.iter().map(|output| vectorizer.vector(&(*output).into()).ok()).collect::<Option<_>>()?;
    let body = [Part::Hoisted, Part::Body].each(|part| vectorizer.take(part)).concat();
    (vectorizer.work.lanewise == 0).then_some(VectorCode { inputs, body, outputs })
}
