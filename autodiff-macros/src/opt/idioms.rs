//! Recognises groups of instructions whose derivative as a whole needs less stored.

use crate::ir::*;
use crate::lean::Each;
use crate::opt::dead_code::cannot_panic;

/// Finds `s = s + v`, and `m = m.max(v)` in a loop that does nothing else with `m`.
pub fn find_updates(body: &mut Block, vars: &Vars) {
    let uses = use_counts([&body[..]], vars.len());
    let fuse = |block: &mut Block, accepts: &dyn Fn(Prim, &Place) -> bool| {
        for stmt in std::mem::take(block) {
            block.push(stmt);
            if let Some((load, update)) = as_update(block, vars, &uses, accepts) {
                block.splice(block.len() - 2.., [update.into()]);
                block.remove(load);
            }
        }
    };
    each_block_mut(body, &mut |block| fuse(block, &|prim, _| matches!(prim, Prim::Add | Prim::Sub)));
    each_stmt_mut(body, &mut |stmt| {
        let Stmt::Loop(Loop { body, kind: LoopKind::Range { .. }, .. }) = stmt else { return };
        let (mentions, own) = (use_counts([&body[..]], vars.len()), bound_in(body));
        let is_alone = |var: Var| vars[var].role.is_owned() && mentions[var.index()] == 2 && !own.contains(&var);
        fuse(body, &|prim, place| matches!(prim, Prim::Max | Prim::Min) && place.as_var().is_some_and(is_alone));
    });
}

/// If the block ends by storing `old op value` where `old` came from: the index of that load, and the update.
fn as_update(
    block: &[Stmt],
    vars: &Vars,
    uses: &[usize],
    accepts: &dyn Fn(Prim, &Place) -> bool,
) -> Option<(usize, Inst)> {
    let [before @ .., Stmt::Inst(math), Stmt::Inst(store @ Inst { op: Op::Store, .. })] = block else { return None };
    let (Op::Math(prim), place) = (&math.op, store.args[0].place()?) else { return None };
    let is_single = |var: Var| uses[var.index()] == 1;
    let is_stored = store.args[1].root() == math.result() && is_single(math.result()?);
    if !is_stored || !accepts(*prim, place) || !vars.place_ty(place).is_float() {
        return None;
    }
    let is_load = |load: &Inst| matches!(load.op, Op::Use) && load.args[0] == Arg::Read(place.clone());
    let writes_root =
        |stmt| any_inst(std::slice::from_ref(stmt), &|inst| inst.written().any(|to| to.root == place.root));
    let sides = if *prim == Prim::Add { 0..2 } else { 0..1 };
    sides.into_iter().find_map(|side| {
        let old = math.args[side].root().filter(|old| is_single(*old))?;
        let load = before.iter().rposition(|stmt| stmt.defined() == [old] || writes_root(stmt))?;
        let update = Inst::new([], Op::Update(*prim), [store.args[0].clone(), math.args[1 - side].clone()], store.span);
        before[load].inst().is_some_and(is_load).then_some((load, update))
    })
}

/// Turns a branch that only picks between cheap floats into a selection, which can be computed again anywhere.
pub fn find_selects(body: &mut Block, vars: &mut Vars) {
    rewrite(body, &mut |stmt, block| {
        let (Some(Stmt::Declare(var)), Stmt::If(branch)) = (block.last(), &stmt) else { return block.push(stmt) };
        let (var, sides) = (*var, [&branch.then, &branch.otherwise]);
        let [Some(yes), Some(no)] = sides.each(|side| picked(side, var, vars)) else { return block.push(stmt) };
        block.pop();
        block.extend(sides.into_iter().flat_map(|side| &side[..side.len() - 1]).cloned());
        block.push(Stmt::op([var], Op::Math(Prim::Select), [branch.condition.clone().into(), yes, no], vars[var].span));
        vars[var].role = Role::Value;
    });
}

fn picked(side: &[Stmt], var: Var, vars: &Vars) -> Option<Arg> {
    const MAX_SPECULATED: usize = 6;
    let [work @ .., Stmt::Inst(store @ Inst { op: Op::Store, .. })] = side else { return None };
    let is_cheap = |inst: &Inst| cannot_panic(vars, inst) && !matches!(inst.op, Op::Math(prim) if !prim.is_cheap());
    let fits = matches!(vars[var].role, Role::Join)
        && vars[var].ty.is_float()
        && vars.arg_ty(&store.args[1]).is_float()
        && store.args[0] == Arg::Mut(var.into())
        && work.len() <= MAX_SPECULATED
        && work.iter().all(|stmt| stmt.inst().is_some_and(is_cheap));
    fits.then(|| store.args[1].clone())
}

/// Finds `1.0 / x`, whose slope then takes a product where a quotient's takes a second division.
pub fn find_reciprocals(body: &mut Block, vars: &Vars) {
    each_inst_mut(body, &mut |inst| {
        if let (Op::Math(Prim::Div), [Arg::Value(one), divisor]) = (&inst.op, &inst.args[..])
            && one.as_float() == Some(1.0)
            && matches!(vars.arg_ty(divisor), Ty::Float(FloatKind::F32 | FloatKind::F64))
        {
            (inst.op, inst.args) = (Op::Math(Prim::Recip), vec![divisor.clone()]);
        }
    });
}

/// Moves a negative literal to the right of `max` and `min`, since their ties count a literal as being there.
pub fn order_literals(body: &mut Block) {
    let mut literals = VarSet::new();
    each_inst_mut(body, &mut |inst| match inst.op {
        Op::Math(Prim::Neg) if inst.args[0].root().is_none() => literals.extend(inst.result()),
        Op::Math(Prim::Max | Prim::Min) => {
            let [left, right] = [0, 1].each(|side| inst.args[side].root().is_none_or(|var| literals.contains(&var)));
            if left && !right && inst.args[0].root().is_some() {
                inst.args.swap(0, 1);
            }
        }
        _ => {}
    });
}
