//! Spares a finished reverse sweep its temporary adjoints of unknown type, which may be large matrices.

use super::Sweeps;
use crate::ir::*;
use crate::lean::Each;

pub fn spare_temporaries(sweeps: &mut Sweeps) {
    let uses = use_counts([&sweeps.reverse[..]], sweeps.vars.len());
    let spare = |block: &mut Block, given| *block = spared(std::mem::take(block), given, &uses, &sweeps.vars);
    for inner in sweeps.reverse.iter_mut().flat_map(Stmt::blocks_mut) {
        each_block_mut(inner, &mut |block| spare(block, None));
    }
    spare(&mut sweeps.reverse, Some(sweeps.seed));
}

/// `given` is a variable that the block owns without defining it.
fn spared(block: Block, given: Option<Var>, uses: &[usize], vars: &Vars) -> Block {
    // The uses that are still to come, of each variable that the block owns.
    let mut left: VarMap<_> = given.into_iter().map(|var| (var, uses[var.index()])).collect();
    let (mut out, mut rest) = (Block::new(), &block[..]);
    while let [stmt, ..] = rest {
        let is_last_use = |var: Var| left.get(&var) == Some(&1) && vars[var].role.is_owned();
        let merged = adopted(rest, is_last_use).or_else(|| pulled_into(rest, uses));
        let (stmt, count) = merged.map_or_else(|| (stmt.clone(), 1), |(inst, count)| (inst.into(), count));
        left.extend(stmt.defined().iter().map(|var| (*var, uses[var.index()])));
        each_stmt(&rest[..count], &mut |stmt| {
            stmt.each_own_use(&mut |var| _ = left.get_mut(&var).map(|left| *left -= 1));
        });
        out.push(stmt);
        rest = &rest[count..];
    }
    out
}

/// The sum and the term of `add(&mut sum, &term)`.
pub fn addition(stmt: &Stmt) -> Option<(&Place, &Place)> {
    let Stmt::Inst(Inst { op: Op::Runtime(Helper::Add), args, .. }) = stmt else { return None };
    args[0].place().zip(args[1].place())
}

/// `let mut sum = zero(shape); add(&mut sum, &term);` becomes `let mut sum = adopted(shape, term);`.
fn adopted(code: &[Stmt], is_last_use: impl Fn(Var) -> bool) -> Option<(Inst, usize)> {
    let [Stmt::Inst(zero @ Inst { op: Op::Runtime(Helper::Zero), .. }), next, ..] = code else { return None };
    let (sum, term) = addition(next)?;
    let term = term.as_var().filter(|term| is_last_use(*term) && sum.as_var() == zero.result())?;
    Some((Inst { op: Op::Runtime(Helper::Adopted), args: vec![zero.args[0].clone(), term.into()], ..zero.clone() }, 2))
}

/// `let t = pull(slopes, seed); add(&mut b, &t.1);` becomes `pull_into(slopes, seed, None, Some(&mut b));`.
fn pulled_into(code: &[Stmt], uses: &[usize]) -> Option<(Inst, usize)> {
    let [Stmt::Inst(pull @ Inst { op: Op::Runtime(Helper::Pull), .. }), rest @ ..] = code else { return None };
    let (pulled, mut count) = (pull.result()?, 0);
    let sums = [0, 1].each(|index| {
        let (sum, _) = addition(rest.get(count)?).filter(|(_, term)| **term == Place::from(pulled).field(index))?;
        count += 1;
        Some(sum)
    });
    let [first, second] = sums.map(|sum| sum.map(|sum| sum.root));
    let sums = sums.map(|sum| sum.map_or(Operand::UNIT.into(), |sum| Arg::Mut(sum.clone())));
    let (op, args) = (Op::Runtime(Helper::PullInto), [&pull.args[..], &sums].concat());
    (count == uses[pulled.index()] && first != second)
        .then(|| (Inst { results: Vec::new(), op, args, ..pull.clone() }, 1 + count))
}
