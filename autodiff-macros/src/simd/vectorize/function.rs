//! Runs straight and branching code on vectors, with no loop around it.

use proc_macro2::Span;

use super::builder::{Class, Part, Vectorizer};
use super::*;
use crate::lean::Each;

pub struct VectorCode {
    pub inputs: Vec<Var>,
    pub body: Block,
    /// The value, paired with an array of the slopes.
    pub output: Var,
    pub strong_products: usize,
}

/// Fails unless every step has a vector form. `inputs` are floats, and `value` and `slopes` are read after `body`.
pub fn vectorize_function(
    body: &[Stmt],
    inputs: &[Var],
    value: Var,
    slopes: &[Var],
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
    let mut vector = |scalar: &Var| {
        let vector = vectorizer.vector(&(*scalar).into()).ok()?;
        // With no name, it is written where it is returned.
        vectorizer.vars[vector].name = Name::Temporary;
        Some(Arg::from(vector))
    };
    let (value, slopes) = (vector(&value)?, slopes.iter().map(vector).collect::<Option<Vec<_>>>()?);
    let array = Ty::Seq(SeqKind::Array, vectorizer.vector_ty().into());
    let slopes = vectorizer.op(Part::Body, Op::Construct(Constructor::Array), slopes, array);
    let output = vectorizer.op(Part::Body, Op::Construct(Constructor::Tuple), [value, slopes.into()], Ty::Record);
    let body = [Part::Hoisted, Part::Body].each(|part| vectorizer.take(part)).concat();
    let mut strong_products = 0;
    each_inst(&body, &mut |inst| {
        strong_products += usize::from(matches!(inst.op, Op::Math(Prim::StrongMul | Prim::StrongDiv)));
    });
    (vectorizer.work.lanewise == 0).then_some(VectorCode { inputs, body, output, strong_products })
}
