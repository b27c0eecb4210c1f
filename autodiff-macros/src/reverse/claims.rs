//! Asks rustc what [`Density`] leaves open. Each answer is the type of a variable that takes no room.

use quote::{format_ident, quote};

use super::Sweeps;
use crate::ir::*;
use crate::passes::density::{Coverage, Density};

pub struct Claims {
    pub inside: Vec<Var>,
    pub arguments: Option<Vec<Var>>,
}

/// Adds the questions to the forward sweep, unless a value that they are about is not at its top level.
pub fn claim_density(sweeps: &mut Sweeps, density: &Density) -> Option<Claims> {
    let Sweeps { vars, forward, .. } = sweeps;
    let defines = |var: Var| forward.iter().any(|stmt| stmt.defined().contains(&var));
    if !density.inside.iter().all(|coverage| defines(coverage.place.root))
        || !density.operators.iter().all(|var| defines(*var))
    {
        return None;
    }
    let (mut asked, mut inside) = (Block::new(), Vec::new());
    let mut ask = |block: &mut Block, (code, args): (Code, Vec<Arg>), span| {
        let claim = vars.add(Name::Given("claim".to_owned()), Ty::Record, Role::Value, span);
        block.push(Inst::new([claim], Op::Pure(code), args, span).into());
        claim
    };
    let span = proc_macro2::Span::call_site();
    let arguments =
        density.arguments.as_ref().map(|all| all.iter().map(|one| ask(&mut asked, parts(one), span)).collect());
    for stmt in std::mem::take(forward) {
        if let Stmt::Inst(inst @ Inst { op: Op::Overloaded(overload), .. }) = &stmt
            && density.operators.contains(&inst.results[0])
        {
            inside.push(ask(&mut asked, rule(*overload, &inst.args), inst.span));
        }
        let defined = stmt.defined().to_vec();
        asked.push(stmt);
        for coverage in density.inside.iter().filter(|coverage| defined.contains(&coverage.place.root)) {
            inside.push(ask(&mut asked, parts(coverage), span));
        }
    }
    *forward = asked;
    Some(Claims { inside, arguments })
}

fn parts(Coverage { place, count, is_indexed }: &Coverage) -> (Code, Vec<Arg>) {
    (Code(quote!(__rt::Parts::<_, #count, #is_indexed>(__arg0).get())), vec![Arg::Ref(place.clone())])
}

fn rule(overload: Overload, operands: &[Arg]) -> (Code, Vec<Arg>) {
    let name = format_ident!("{}", overload.rule_name());
    let places = (0..3).map(|index| {
        let operand = format_ident!("{}", Placeholder::Arg(index).name());
        if index < operands.len() { quote!(&#operand) } else { quote!(&()) }
    });
    let uncopied = |arg: &Arg| if let Arg::Duplicate(place) = arg { Arg::Read(place.clone()) } else { arg.clone() };
    (Code(quote!(__rt::rule_of(__rt::op::#name, #(#places),*))), operands.iter().map(uncopied).collect())
}
