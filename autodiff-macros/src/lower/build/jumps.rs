//! Removes jumps, so that every later pass sees only nested branches and loops.
//!
//! What follows a branch that always jumps moves into the other branch. Where that is not enough, the jump sets a
//! flag that guards what follows and stops the loops in between.

use std::collections::{HashMap, HashSet};

use proc_macro2::Span;
use quote::quote;

use crate::ir::*;
use crate::lean::insert_once;

pub fn eliminate(function: &mut Function) {
    let mut targeted = HashSet::new();
    each_stmt(&function.body, &mut |stmt| {
        if let Stmt::Break(label) = stmt {
            targeted.insert(*label);
        }
    });
    let mut eliminator = Eliminator { vars: &mut function.vars, targeted, flags: HashMap::new() };
    let (mut body, flow) = eliminator.block(std::mem::take(&mut function.body));
    let flags = eliminator.flags;
    rewrite(&mut body, &mut |stmt, block| match stmt {
        Stmt::Break(label) => block.extend(flags.get(&label).map(|flag| store(*flag, Operand::TRUE))),
        other => block.push(other),
    });
    function.body = body;
    if !flow.falls_through {
        function.result = Operand::UNIT;
    }
    initialize_declared(function);
}

fn store(var: Var, value: Operand) -> Stmt {
    Inst::new([], Op::Store, [Arg::Mut(var.into()), value.into()], Span::call_site()).into()
}

/// How a statement can end.
struct Flow {
    falls_through: bool,
    /// In order, each once.
    escapes: Vec<Label>,
}

struct Eliminator<'a> {
    vars: &'a mut Vars,
    targeted: HashSet<Label>,
    flags: HashMap<Label, Var>,
}

impl Eliminator<'_> {
    /// Leaves each `Break` as the last thing that its path runs before the label's end.
    fn block(&mut self, block: Block) -> (Block, Flow) {
        let (mut done, mut rest) = (Block::new(), block);
        rest.reverse();
        while let Some(stmt) = rest.pop() {
            let mut flow = match stmt {
                Stmt::Labelled(label, body) if !self.targeted.contains(&label) => {
                    rest.extend(body.into_iter().rev());
                    continue;
                }
                Stmt::If(branch) => self.branch(branch, &mut rest, &mut done),
                other => self.stmt(other, &mut done),
            };
            if !flow.falls_through || (rest.is_empty() && !flow.escapes.is_empty()) {
                return (done, flow);
            }
            if !flow.escapes.is_empty() {
                let condition = self.any_flag(&flow.escapes, &mut done);
                let (otherwise, after) = self.block(rest.into_iter().rev().collect());
                done.push(Stmt::If(If { condition, then: Block::new(), otherwise }));
                after.escapes.into_iter().for_each(|label| insert_once(&mut flow.escapes, label));
                return (done, Flow { falls_through: after.falls_through, escapes: flow.escapes });
            }
        }
        (done, Flow { falls_through: true, escapes: Vec::new() })
    }

    /// `rest` is what follows the branch, last first. It is taken if it moves inside.
    fn branch(&mut self, branch: If, rest: &mut Block, done: &mut Block) -> Flow {
        let is_scope = branch.is_scope();
        let mut sides = [self.block(branch.then), self.block(branch.otherwise)];
        sides[1].1.falls_through &= !is_scope;
        let open = (0..2).find(|side| {
            let (this, other) = (&sides[*side].1, &sides[1 - side].1);
            this.falls_through && this.escapes.is_empty() && !other.falls_through && !other.escapes.is_empty()
        });
        if let Some(open) = open {
            let (following, flow) = self.block(rest.drain(..).rev().collect());
            sides[open].0.extend(following);
            sides[open].1 = flow;
        }
        let [(then, a), (otherwise, b)] = sides;
        done.push(Stmt::If(If { condition: branch.condition, then, otherwise }));
        let mut escapes = a.escapes;
        b.escapes.into_iter().for_each(|label| insert_once(&mut escapes, label));
        Flow { falls_through: a.falls_through || b.falls_through, escapes }
    }

    fn stmt(&mut self, stmt: Stmt, done: &mut Block) -> Flow {
        match stmt {
            Stmt::Labelled(label, body) => {
                let (body, mut flow) = self.block(body);
                flow.falls_through |= flow.escapes.contains(&label);
                flow.escapes.retain(|other| *other != label);
                let start = |flag: &Var| Inst::new([*flag], Op::Use, [Operand::FALSE.into()], Span::call_site()).into();
                done.extend(self.flags.get(&label).map(start).into_iter().chain(body));
                flow
            }
            Stmt::Loop(repeat) => {
                let (body, Flow { escapes, .. }) = self.block(repeat.body);
                let exits = escapes.iter().map(|label| self.flag(*label)).collect();
                let falls_through = !matches!(repeat.kind, LoopKind::Forever);
                done.push(Stmt::Loop(Loop { body, exits, ..repeat }));
                Flow { falls_through, escapes }
            }
            Stmt::Break(label) => {
                done.push(stmt);
                Flow { falls_through: false, escapes: [label].into() }
            }
            other => {
                let falls_through = !other.diverges();
                done.push(other);
                Flow { falls_through, escapes: Vec::new() }
            }
        }
    }

    fn flag(&mut self, label: Label) -> Var {
        let new = || self.vars.add(Name::Given("done".to_owned()), Ty::Bool, Role::Mutable, Span::call_site());
        *self.flags.entry(label).or_insert_with(new)
    }

    fn any_flag(&mut self, labels: &[Label], block: &mut Block) -> Operand {
        let mut any = None;
        for label in labels {
            let flag = self.flag(*label);
            let mut define = |op, args: Vec<Arg>| self.vars.define(block, op, args, Ty::Bool, Span::call_site());
            let is_set = define(Op::Use, vec![Arg::Read(flag.into())]);
            any = Some(any.map_or(is_set, |any: Var| define(Op::Binary(Binary::Or), vec![any.into(), is_set.into()])));
        }
        any.map_or(Operand::FALSE, Operand::from)
    }
}

/// rustc cannot see through flags that a variable is assigned before it is read. Any variable that one statement does
/// not plainly assign gets a starting value, or becomes an `Option` if its type has none that we know of.
fn initialize_declared(function: &mut Function) {
    let Function { vars, body, .. } = function;
    let (mentions, mut writes) = (use_counts([&body[..]], vars.len()), vec![0; vars.len()]);
    each_inst(body, &mut |inst| inst.written().for_each(|place| writes[place.root.index()] += 1));

    let mut wrapped = VarSet::new();
    each_block_mut(body, &mut |block| {
        for index in 0..block.len() {
            let Stmt::Declare(var) = block[index] else { continue };
            let first =
                (writes[var.index()] > 0).then(|| block[index..].iter().find(|stmt| mentions_var(stmt, var))).flatten();
            let is_join = matches!(vars[var].role, Role::Join);
            if is_join && first.and_then(|stmt| plain_stores(stmt, var)) == Some(writes[var.index()]) {
                continue;
            }
            let info = &mut vars[var];
            let (op, args) = match &info.ty {
                Ty::Float(FloatKind::Inferred) => (Op::Use, Some(Operand::float(0.0).into())),
                Ty::Bool => (Op::Use, Some(Operand::FALSE.into())),
                ty if ty.is_scalar() => (Op::Pure(Code(quote!(::core::default::Default::default()))), None),
                _ if !is_join => continue,
                ty => {
                    wrapped.insert(var);
                    info.ty = Ty::Maybe(ty.clone().into());
                    info.annotation = info.annotation.take().map(|ty| Code::new(quote!(__rt::Option<#ty>)));
                    (Op::Pure(Code(quote!(__rt::None))), None)
                }
            };
            info.role = Role::Mutable;
            block[index] = Inst::new([var], op, args, info.span).into();
        }
    });

    rewrite(body, &mut |stmt, block| {
        let Stmt::Inst(mut inst) = stmt else { return block.push(stmt) };
        let whole = inst.args.first().and_then(Arg::place).and_then(Place::as_var).filter(|var| wrapped.contains(var));
        match (&inst.op, whole) {
            (Op::Store, Some(var)) => {
                let some = vars.temporary(vars[var].ty.clone(), inst.span);
                let payload = std::mem::replace(&mut inst.args[1], some.into());
                let wrap = Op::Construct(Constructor::Payload(Code(quote!(__rt::Some))));
                block.push(Inst::new([some], wrap, [payload], inst.span).into());
            }
            (Op::Use, Some(var))
                if matches!((&inst.args[0], &vars[var].name), (Arg::Read(_), Name::Temporary))
                    && mentions[var.index()] == writes[var.index()] + 1 =>
            {
                inst.op = Op::Unwrap;
            }
            _ => {
                for arg in inst.args.iter_mut().filter(|arg| arg.root().is_some_and(|root| wrapped.contains(&root))) {
                    arg.place_mut().into_iter().for_each(|place| place.path.insert(0, Step::Payload));
                    if let (Op::Use, Arg::Read(place)) = (&inst.op, &arg) {
                        *arg = Arg::Duplicate(place.clone());
                    }
                }
            }
        }
        block.push(inst.into());
    });
}

fn mentions_var(stmt: &Stmt, var: Var) -> bool {
    any_stmt(std::slice::from_ref(stmt), &|inner| inner.own_uses().contains(&var))
}

/// The number of stores, if the statement assigns `var` exactly once on each path and does not otherwise name it.
fn plain_stores(stmt: &Stmt, var: Var) -> Option<usize> {
    let in_block = |block: &Block| match block.iter().filter(|stmt| mentions_var(stmt, var)).collect::<Vec<_>>()[..] {
        [] if diverges(block) => Some(0),
        [only] => plain_stores(only, var),
        _ => None,
    };
    match stmt {
        Stmt::Inst(Inst { op: Op::Store, args, .. }) if args[0] == Arg::Mut(var.into()) => Some(1),
        Stmt::If(branch) if branch.is_scope() => in_block(&branch.then),
        Stmt::If(branch) => Some(in_block(&branch.then)? + in_block(&branch.otherwise)?),
        _ => None,
    }
}
