//! Scalar replacement: a small struct, tuple or array that is only used by constant paths becomes a variable for each number.

use proc_macro2::Span;

use super::{Types, is_by_value};
use crate::ir::*;

/// A 6 by 6 matrix.
const MAX_SCALARS: usize = 36;

/// Returns whether there was one to replace.
pub fn scalarize(function: &mut Function, types: &mut Types) -> bool {
    let (replaced, Function { vars, body, .. }) = (replaceable(function, types), function);
    let mut parts = VarMap::new();
    for var in replaced.iter() {
        let (whole, ty) = (vars[var].clone(), types.of(var).clone());
        let part = |(path, ty): (Vec<Step>, &Concrete)| {
            let part = types.add(vars, ty, whole.span);
            (vars[part].role, vars[part].is_plain) = (whole.role.clone(), whole.is_plain);
            if let Name::Given(name) = &whole.name {
                vars[part].name =
                    Name::Given(path.iter().fold(name.clone(), |name, step| format!("{name}_{}", word(step))));
            }
            (path, part)
        };
        parts.insert(var, Vec::from_iter(scalars(&ty).into_iter().map(part)));
    }
    let mut scalarizer = Scalarizer { out: Builder::new(vars, Span::call_site()), types, parts };
    rewrite(body, &mut |stmt, block| {
        scalarizer.stmt(stmt);
        block.append(&mut scalarizer.out.code);
    });
    !replaced.is_empty()
}

fn word(step: &Step) -> String {
    match step {
        Step::Field(member) => member.trim_start_matches("r#").to_owned(),
        other => other.operands()[0].as_int().unwrap_or_default().to_string(),
    }
}

/// The way to each scalar in a flat type.
fn scalars(ty: &Concrete) -> Vec<(Vec<Step>, &Concrete)> {
    if ty.is_scalar() {
        return vec![(Vec::new(), ty)];
    }
    let below =
        |(step, ty)| scalars(ty).into_iter().map(move |(path, ty)| ([vec![Step::clone(&step)], path].concat(), ty));
    ty.members().into_iter().flat_map(below).collect()
}

fn replaceable(function: &Function, types: &Types) -> VarSet {
    let (vars, mut found, mut pinned) = (&function.vars, VarSet::new(), VarSet::from_iter(function.result.var()));
    // Each variable with one that its value goes to. A value that is needed whole is better made once.
    let mut copies = Vec::new();
    each_stmt(&function.body, &mut |stmt| {
        let Stmt::Inst(inst) = stmt else {
            found.extend(stmt.defined().iter().filter(|_| matches!(stmt, Stmt::Declare(_))));
            return pinned.extend(stmt.own_uses());
        };
        pinned.extend(inst.places().flat_map(Place::index_vars));
        let (target, is_copy) = (inst.written().next(), is_copy(inst, types));
        found.extend(inst.result().filter(|_| is_copy));
        let is_by_parts = |target: &Place| !target.has_only_fields() || !vars[target.root].role.is_owned();
        for (index, arg) in inst.args.iter().enumerate() {
            let Some(place) = arg.source() else { continue };
            let is_target = index == 0 && matches!(inst.op, Op::Store | Op::Update(_));
            let is_scalar = types.place(&place, true).is_scalar();
            match () {
                () if matches!(inst.op, Op::Opaque(_)) || !is_constant(&place, types) => {
                    pinned.insert(place.root);
                }
                () if is_target => pinned.extend((!is_scalar && !is_copy).then_some(place.root)),
                () if !is_by_value(arg) => drop(pinned.insert(place.root)),
                () if is_scalar || !vars.is_value(place.root) || is_copy && target.is_some_and(is_by_parts) => {}
                () if is_copy => {
                    copies.extend(target.map(|target| target.root).or(inst.result()).map(|to| (place.root, to)))
                }
                () => drop(pinned.insert(place.root)),
            }
        }
    });
    let is_small =
        |ty: &Concrete| !ty.is_scalar() && ty.scalars().is_some_and(|count| (1..=MAX_SCALARS).contains(&count));
    let suits =
        |var: &Var| is_small(types.of(*var)) && vars[*var].checkpoint == Checkpoint::Auto && !pinned.contains(var);
    let mut found: VarSet = found.iter().filter(suits).collect();
    for (from, to) in copies.into_iter().rev() {
        if !found.contains(&to) {
            found.remove(&from);
        }
    }
    found
}

/// Whether each step is to a field, or to an element that is there.
fn is_constant(place: &Place, types: &Types) -> bool {
    let member = |ty, step: &Step| match (ty, step) {
        (&Concrete::Seq(_, ref element, Some(len)), Step::Index(index)) => {
            (index.as_int()? < len).then_some(&**element)
        }
        (_, Step::Field(member)) => Concrete::field(ty, member),
        _ => None,
    };
    place.path.iter().try_fold(types.of(place.root), member).is_some()
}

/// Whether it only copies flat values into a flat place or result, each of the very type that goes there.
fn is_copy(inst: &Inst, types: &Types) -> bool {
    let whole = match (inst.written().next(), inst.result()) {
        (Some(target), _) => types.place(target, true),
        (None, result) => result.map_or(Concrete::Other, |result| types.of(result).clone()),
    };
    let fits = |arg: &Arg, ty: &Concrete| {
        is_by_value(arg) && (types.arg(arg) == *ty || arg.root().is_none() && ty.is_scalar())
    };
    whole.scalars().is_some_and(|count| count <= MAX_SCALARS)
        && match (&inst.op, &inst.args[..]) {
            (Op::Use, [source]) | (Op::Store, [_, source]) => fits(source, &whole),
            (Op::Construct(constructor), args) => {
                sources(constructor, args, &whole).is_some_and(|sources| sources.iter().all(|(arg, ty)| fits(arg, ty)))
            }
            _ => false,
        }
}

/// The argument that each member of `whole` is made from.
fn sources<'a>(
    constructor: &Constructor,
    args: &'a [Arg],
    whole: &'a Concrete,
) -> Option<Vec<(&'a Arg, &'a Concrete)>> {
    let source = |(index, (step, ty)): (usize, (Step, _))| match constructor {
        Constructor::Tuple | Constructor::Array => Some((args.get(index)?, ty)),
        Constructor::RepeatArray(_) => Some((&args[0], ty)),
        Constructor::Struct { members, has_rest: false, .. } => {
            Some((&args[members.iter().position(|member| step == Step::Field(member.clone()))?], ty))
        }
        _ => None,
    };
    whole.members().into_iter().enumerate().map(source).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
}

struct Scalarizer<'a> {
    out: Builder<'a>,
    types: &'a mut Types,
    /// The variables that stand for each aggregate, with the way to each.
    parts: VarMap<Vec<(Vec<Step>, Var)>>,
}

impl Scalarizer<'_> {
    fn stmt(&mut self, stmt: Stmt) {
        match stmt {
            Stmt::Declare(var) if self.parts.contains_key(&var) => {
                self.out.code.extend(self.parts[&var].iter().map(|(_, part)| Stmt::Declare(*part)));
            }
            Stmt::Inst(inst) if inst.roots().chain(inst.result()).any(|var| self.parts.contains_key(&var)) => {
                self.inst(inst)
            }
            other => self.out.code.push(other),
        }
    }

    fn inst(&mut self, mut inst: Inst) {
        self.out.span = inst.span;
        if let Some(result) = inst.result().filter(|result| self.parts.contains_key(result)) {
            let ty = self.types.of(result).clone();
            let values = match &inst.op {
                Op::Construct(constructor) => sources(constructor, &inst.args, &ty)
                    .into_iter()
                    .flatten()
                    .flat_map(|(arg, _)| self.read(arg))
                    .collect(),
                _ => self.read(&inst.args[0]),
            };
            for ((_, part), value) in self.parts[&result].iter().zip(values) {
                let value = typed(value, self.types.of(*part));
                self.out.define(*part, Op::Use, [value.into()]);
            }
            return;
        }
        match (&inst.op, &inst.args[..]) {
            (Op::Store, [Arg::Mut(target), value]) if self.is_stored_by_parts(target) && is_copy(&inst, self.types) => {
                let values = self.read(value);
                self.places(target).into_iter().zip(values).for_each(|(place, value)| self.out.store(place, value));
            }
            // Numbering then finds the value at hand, and a sum that is only added to becomes an update again.
            (Op::Update(prim), [Arg::Mut(target), term]) if self.parts.contains_key(&target.root) => {
                let (ty, old) = (self.types.place(target, true), self.read(&Arg::Read(target.clone())).remove(0));
                let new = self.op(Op::Math(*prim), vec![old.into(), term.clone()], &ty);
                self.out.store(self.places(target).remove(0), new);
            }
            _ => {
                inst.args = inst.args.iter().map(|arg| self.whole(arg)).collect();
                self.out.code.push(inst.into());
            }
        }
    }

    /// A variable of the function's own may have no value yet, and then has no fields either.
    fn is_stored_by_parts(&self, target: &Place) -> bool {
        self.parts.contains_key(&target.root)
            || !target.has_only_fields()
            || !self.out.vars[target.root].role.is_owned()
    }

    /// Where each scalar of a flat place is.
    fn places(&self, whole: &Place) -> Vec<Place> {
        match self.parts.get(&whole.root) {
            Some(parts) => {
                parts.iter().filter(|(path, _)| path.starts_with(&whole.path)).map(|(_, var)| (*var).into()).collect()
            }
            None => {
                let place =
                    |(path, _): (Vec<Step>, _)| Place { root: whole.root, path: [&whole.path[..], &path].concat() };
                scalars(&self.types.place(whole, true)).into_iter().map(place).collect()
            }
        }
    }

    fn read(&mut self, arg: &Arg) -> Vec<Operand> {
        let Some(whole) = arg.source() else { return Vec::from_iter(arg.operand().cloned()) };
        let places = self.places(&whole);
        let read = |place: Place| match place.as_var().filter(|var| self.out.vars.is_value(*var)) {
            Some(var) => var.into(),
            None => self.op(Op::Use, vec![Arg::Read(place.clone())], &self.types.place(&place, true)),
        };
        places.into_iter().map(read).collect()
    }

    /// The argument of an instruction that stays as it is.
    fn whole(&mut self, arg: &Arg) -> Arg {
        match (arg, arg.source().filter(|place| self.parts.contains_key(&place.root))) {
            (_, None) => arg.clone(),
            (Arg::Mut(_), Some(place)) => Arg::Mut(self.places(&place).remove(0)),
            (_, Some(place)) => {
                let (ty, mut values) = (self.types.place(&place, true), self.read(arg).into_iter());
                self.assembled(&ty, &mut values).into()
            }
        }
    }

    fn assembled(&mut self, ty: &Concrete, values: &mut impl Iterator<Item = Operand>) -> Operand {
        let constructor = match ty {
            Concrete::Tuple(_) => Constructor::Tuple,
            Concrete::Seq(..) => Constructor::Array,
            Concrete::Struct(it) => struct_literal(ty, it.fields.iter().map(|(name, _)| name.clone()).collect()),
            _ => return values.next().expect("there is one for each scalar"),
        };
        let members = ty.members().into_iter().map(|(_, ty)| self.assembled(ty, values).into()).collect();
        self.op(Op::Construct(constructor), members, ty)
    }

    fn op(&mut self, op: Op, args: Vec<Arg>, ty: &Concrete) -> Operand {
        let result = self.types.add(self.out.vars, ty, self.out.span);
        self.out.define(result, op, args).into()
    }
}

pub fn struct_literal(ty: &Concrete, members: Vec<Member>) -> Constructor {
    let path = Code::written(Meaning::Unknown, &ty.spelled());
    Constructor::Struct { path, variant: None, members, has_rest: false, imports: Imports::default() }
}

fn typed(mut value: Operand, ty: &Concrete) -> Operand {
    if let (Operand::Lit(Lit::Int(_, own) | Lit::Float(_, own)), Some(suffix)) = (&mut value, ty.suffix()) {
        suffix.clone_into(own);
    }
    value
}

/// Removes each store to a scalar variable that another follows before anything reads it.
pub fn remove_overwritten(Function { vars, body, .. }: &mut Function, types: &Types) {
    each_block_mut(body, &mut |block| {
        let mut overwritten = VarSet::new();
        for stmt in std::mem::take(block).into_iter().rev() {
            let store = stmt.inst().filter(|inst| matches!(inst.op, Op::Store) && inst.args[1].place().is_none());
            let is_local = |var: &Var| {
                matches!(vars[*var].role, Role::Mutable) && types.of(*var).is_scalar() && types.of(*var).is_settled()
            };
            match store.and_then(|store| store.written().next()?.as_var()).filter(is_local) {
                Some(target) if !overwritten.insert(target) => continue,
                Some(_) => {}
                // Plain code may have kept a reference.
                None if any_inst(std::slice::from_ref(&stmt), &|inst| !super::is_arithmetic(inst, types)) => {
                    overwritten = VarSet::new()
                }
                None => each_stmt(std::slice::from_ref(&stmt), &mut |stmt| {
                    stmt.each_own_use(&mut |var| _ = overwritten.remove(&var))
                }),
            }
            block.push(stmt);
        }
        block.reverse();
    });
}
