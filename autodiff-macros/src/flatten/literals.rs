//! Puts a float literal in the place of the variable that holds it, in the four operations.
//!
//! A product with a literal needs no test for zero. Elsewhere a variable stays, since a literal counts for more than its
//! value at a kink.

use crate::ir::*;

pub fn spread(Function { vars, body, .. }: &mut Function) {
    let mut literals = VarMap::<Operand>::new();
    each_inst_mut(body, &mut |inst| match (&inst.op, &inst.args[..], inst.result()) {
        (Op::Use, [Arg::Value(value @ Operand::Lit(Lit::Float(_, suffix)))], Some(result)) => {
            literals.extend((vars.is_value(result) && !suffix.is_empty()).then(|| (result, value.clone())));
        }
        (Op::Math(prim @ (Prim::Add | Prim::Sub | Prim::Mul | Prim::Div)), ..) => {
            let suits = |value: f64| (value as f32).is_normal() || value == 0.0 && *prim == Prim::Mul;
            for arg in &mut inst.args {
                let literal = arg.operand().and_then(|it| literals.get(&it.var()?));
                literal
                    .filter(|it| it.as_float().is_some_and(suits))
                    .into_iter()
                    .for_each(|it| *arg = it.clone().into());
            }
        }
        _ => {}
    });
}
