//! Asks rustc what [`Density`] leaves open. Each answer is the type of a variable that takes no room.

use proc_macro2::{Span, TokenStream};
use quote::quote;

use super::Sweeps;
use crate::ir::*;
use crate::passes::density::{Coverage, Density};

pub struct Claims {
    pub inside: Vec<Var>,
    pub arguments: Option<Vec<Var>>,
}

/// Adds the questions to the sweeps, unless a value that they are about is in an inner scope.
pub fn claim_density(sweeps: &mut Sweeps, density: &Density) -> Option<Claims> {
    let Sweeps { vars, forward, reverse, captured, .. } = sweeps;
    let definition = |forward: &Block, var: Var| forward.iter().position(|stmt| stmt.defined().contains(&var));
    density.inside.iter().try_for_each(|coverage| definition(forward, coverage.place.root).map(drop))?;

    let (mut opening, mut inside) = (Block::new(), Vec::new());
    for coverage in &density.inside {
        let question = has_parts(vars, coverage);
        inside.extend(question.result());
        forward.insert(definition(forward, coverage.place.root)? + 1, question.into());
    }
    // An operator's rule may be made in either sweep. Its claim is declared first, and gets its type from there.
    for sweep in [&mut *forward, reverse] {
        rewrite(sweep, &mut |stmt, block| {
            let Stmt::Inst(rule @ Inst { op: Op::Residual(_), .. }) = &stmt else { return block.push(stmt) };
            let declaration = claim(vars, quote!(__rt::RuleOf::UNKNOWN), None);
            let args = [declaration.results[0], rule.results[0]].into_iter().map(|var| Arg::Ref(var.into()));
            let typing = Inst::new([], Op::Pure(Code(quote!(__rt::RuleOf::is(__arg0, __arg1)))), args, rule.span);
            inside.extend(declaration.result());
            captured.extend(declaration.result());
            opening.push(declaration.into());
            block.extend([stmt, typing.into()]);
        });
    }
    let arguments = density.arguments.as_ref().map(|all| {
        let questions: Vec<_> = all.iter().map(|coverage| has_parts(vars, coverage)).collect();
        let claims = questions.iter().filter_map(Inst::result).collect();
        opening.extend(questions.into_iter().map(Stmt::from));
        claims
    });
    forward.splice(..0, opening);
    Some(Claims { inside, arguments })
}

fn has_parts(vars: &mut Vars, Coverage { place, count, is_indexed }: &Coverage) -> Inst {
    claim(vars, quote!(__rt::Parts::<_, #count, #is_indexed>(__arg0).get()), Some(Arg::Ref(place.clone())))
}

fn claim(vars: &mut Vars, code: TokenStream, subject: Option<Arg>) -> Inst {
    let var = vars.add(Name::Given("claim".to_owned()), Ty::Record, Role::Value, Span::call_site());
    Inst::new([var], Op::Pure(Code(code)), subject, Span::call_site())
}
