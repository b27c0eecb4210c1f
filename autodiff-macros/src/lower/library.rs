//! The standard library's methods, written in the subset of Rust that lowering handles itself.
//!
//! A call is lowered by inlining the closure here, with the receiver as its first argument, so none of these needs a
//! derivative rule. `pop_last` is `pop` on a vector that is not empty.

use quote::quote;

use super::calls::closure::Closure;
use super::{Lowered, Lowerer, Val};
use crate::ir::{Arg, Binary, Code, Constructor, Form, Op, Opaque, Operand, SeqKind, Step, Ty};

/// Alternative names, the number of arguments with the receiver, and the definition.
type Table = &'static [(&'static str, usize, &'static str)];

macro_rules! table {
    ($($($name:ident)|+ ($($param:ident),*) $body:block)*) => {
        &[$((
            stringify!($($name)+),
            [$(stringify!($param)),*].len(),
            stringify!(|$($param),*| $body),
        )),*]
    };
}

pub const MEMORY: Table = table! {
    swap(a, b) { let old = __value(*a); *a = __value(*b); *b = old; }
    replace(place, value) { __replace(place, value) }
    take(place) { __replace(place, __default()) }
    replace_copy(place, value) { let old = __value(*place); *place = value; old }
};

pub const BOOL: Table = table! {
    then(holds, make) { if holds { Some(make()) } else { None } }
    then_some(holds, value) { if holds { Some(value) } else { None } }
};

pub const SEQUENCE: Table = table! {
    as_slice | as_mut_slice(s) { __borrow(s[..]) }
    first | first_mut(s) { if s.len() > 0 { Some(__borrow(s[0])) } else { None } }
    last | last_mut(s) { if s.len() > 0 { Some(__borrow(s[s.len() - 1])) } else { None } }
    get | get_mut(s, i) { let i = __index(i); if i < s.len() { Some(__borrow(s[i])) } else { None } }
    get_range | get_mut_range(s, a, b) { if a <= b && b <= s.len() { Some(__borrow(s[a..b])) } else { None } }
    split_at | split_at_mut(s, at) { (__borrow(s[..at]), __borrow(s[at..])) }
    split_at_checked | split_at_mut_checked(s, at) {
        if at <= s.len() { Some((__borrow(s[..at]), __borrow(s[at..]))) } else { None }
    }
    split_first | split_first_mut(s) { if s.len() > 0 { Some((__borrow(s[0]), __borrow(s[1..]))) } else { None } }
    split_last | split_last_mut(s) {
        if s.len() > 0 { Some((__borrow(s[s.len() - 1]), __borrow(s[..s.len() - 1]))) } else { None }
    }

    // A view cannot have an array's type, or span several rows, so these lend a copy.
    first_chunk_like(s, like) { let chunk = s.get(..like.len()).map(|part| __array(like, part)); chunk.as_ref() }
    last_chunk_like(s, like) { s[s.len().saturating_sub(like.len())..].first_chunk_like(like) }
    split_first_chunk_like(s, like) { s.first_chunk_like(like).zip(s.get(like.len()..)) }
    split_last_chunk_like(s, like) { s.get(..s.len().saturating_sub(like.len())).zip(s.last_chunk_like(like)) }
    as_flattened(rows) {
        let mut all = Vec::new();
        for i in 0..rows.len() { all.extend_with_copies(&rows[i]); }
        let all = all;
        all.as_slice()
    }

    clone_from(v, source) { *v = source.clone(); }
    fill(s, value) { for element in s { *element = value.clone(); } }
    fill_with(s, make) { for element in s { *element = make(); } }
    copy_from_slice | clone_from_slice(s, source) {
        let len = __same_length(s, source);
        for i in 0..len { s[i] = source[i].clone(); }
    }
    swap_with_slice(s, other) {
        let len = __same_length(s, other);
        for i in 0..len { core::mem::swap(&mut s[i], &mut other[i]); }
    }
    copy_within_range(s, a, b, to) {
        let len = s[a..b].len();
        let _ = &s[to..to + len];
        if to <= a { for i in 0..len { s[to + i] = s[a + i]; } } else { for i in (0..len).rev() { s[to + i] = s[a + i]; } }
    }
    reverse(s) { let len = s.len(); for i in 0..len / 2 { s.swap(i, len - 1 - i); } }
    rotate_left(s, by) { s[..by].reverse(); s[by..].reverse(); s.reverse(); }
    rotate_right(s, by) { let rest = s[by..].len(); s.rotate_left(rest); }
    apply_swaps(s, swaps) { for k in 0..swaps.len() { s.swap(swaps[k].0, swaps[k].1); } }

    pop(v) { if v.len() > 0 { Some(v.pop_last()) } else { None } }
    truncate(v, len) { for _ in __index(len)..v.len() { v.pop_last(); } }
    clear(v) { v.truncate(0); }
    resize(v, len, value) { v.truncate(len); for _ in v.len()..__index(len) { v.push(value.clone()); } }
    resize_with(v, len, make) { v.truncate(len); for _ in v.len()..__index(len) { v.push(make()); } }
    insert(v, at, value) { let _ = &v[at..]; v.push(value); for i in (at..v.len() - 1).rev() { v.swap(i, i + 1); } }
    remove(v, at) { let _ = &v[at..at + 1]; for i in at + 1..v.len() { v.swap(i - 1, i); } v.pop_last() }
    swap_remove(v, at) { v.swap(at, v.len() - 1); v.pop_last() }
    extend(v, items) { for item in items.into_iter().gathered() { v.push(__value(item)); } }
    extend_from_slice(v, items) { for i in 0..items.len() { v.push(items[i].clone()); } }
    extend_with_copies(v, items) { for i in 0..items.len() { v.push(__value(items[i])); } }
    extend_from_within_range(v, a, b) { let _ = &v[a..b]; for i in a..b { v.push(v[i].clone()); } }
    append(v, other) { v.extend_with_copies(other); other.clear(); }
    split_off(v, at) { let tail = v[at..].to_vec(); v.truncate(at); tail }
    drain_range(v, a, b) { __drained(v, a, b).into_iter() }
    drained(v, a, b) {
        let drained = v[a..b].to_vec();
        for i in b..v.len() { v.swap(i - (b - a), i); }
        v.truncate(v.len() - (b - a));
        drained
    }
    retain | retain_mut(v, keep) {
        let mut kept = 0;
        for i in 0..v.len() { if keep(__borrow(v[i])) { v.swap(kept, i); kept += 1; } }
        v.truncate(kept);
    }
    retain_constants(v, keep) { for item in __drained(v, 0, v.len()) { if keep(&item) { v.push(item); } } }
    dedup(v) { v.dedup_by(|a, b| *a == *b); }
    dedup_by_key(v, key) { v.dedup_by(|a, b| key(a) == key(b)); }
    dedup_by(v, same) {
        let mut kept = v.len().min(1);
        for i in 1..v.len() { if !same(__borrow(v[i]), __borrow(v[kept - 1])) { v.swap(kept, i); kept += 1; } }
        v.truncate(kept);
    }
    concat(rows) { let mut all = Vec::new(); for i in 0..rows.len() { all.extend_from_slice(&rows[i]); } all }
    repeat(s, times) { let mut all = Vec::new(); for _ in 0..__index(times) { all.extend_from_slice(s); } all }
};

pub const OPTION: Table = table! {
    is_some | is_ok(o) { if let Some(_) = o { true } else { false } }
    is_none | is_err(o) { if let Some(_) = o { false } else { true } }
    is_some_and | is_ok_and(o, test) { if let Some(value) = o { test(value) } else { false } }
    is_none_or(o, test) { if let Some(value) = o { test(value) } else { true } }
    unwrap(o) { let Some(value) = o else { __fail(o) }; value }
    expect(o, message) { let Some(value) = o else { __fail(o, message) }; value }
    unwrap_or(o, default) { if let Some(value) = o { value } else { default } }
    unwrap_or_else(o, default) { if let Some(value) = o { value } else { __recover(o, default) } }
    unwrap_or_default(o) { if let Some(value) = o { value } else { __default() } }
    map(o, f) { if let Some(value) = o { Some(f(value)) } else { None } }
    map_or(o, default, f) { if let Some(value) = o { f(value) } else { default } }
    map_or_else(o, default, f) { if let Some(value) = o { f(value) } else { __recover(o, default) } }
    map_err(o, f) { match o { Ok(value) => Ok(value), Err(error) => Err(f(error)) } }
    and_then(o, f) { f(o?) }
    and(o, other) { o?; other }
    xor(o, other) { if o.is_none() { other } else if other.is_none() { o } else { None } }
    or(o, other) { if o.is_some() { o } else { other } }
    or_else(o, other) { if let Some(value) = o { __success(value) } else { __recover(o, other) } }
    filter(o, test) { if let Some(value) = o { if test(&value) { Some(value) } else { None } } else { None } }
    zip(o, other) { if let (Some(a), Some(b)) = (o, other) { Some((a, b)) } else { None } }
    flatten(o) { o? }
    ok | as_ref | as_mut(o) { if let Some(value) = o { Some(value) } else { None } }
    as_deref | as_deref_mut(o) { if let Some(value) = o { Some(__borrow(value[..])) } else { None } }
    ok_or(o, error) { if let Some(value) = o { Ok(value) } else { Err(error) } }
    ok_or_else(o, error) { if let Some(value) = o { Ok(value) } else { Err(error()) } }
    copied | cloned(o) { if let Some(value) = o { Some(value.clone()) } else { None } }
    take(o) { __opened(core::mem::replace(o, None)) }
    take_if(o, test) { if o.as_mut().is_some_and(test) { o.take() } else { None } }
    unzip(o) { if let Some((a, b)) = o { (Some(a), Some(b)) } else { (None, None) } }
    replace(o, value) { __opened(core::mem::replace(o, Some(value))) }
    insert(o, value) { *o = Some(value); o.as_mut().unwrap() }
    get_or_insert(o, value) { if o.is_none() { *o = Some(value); } o.as_mut().unwrap() }
    get_or_insert_with(o, make) { if o.is_none() { *o = Some(make()); } o.as_mut().unwrap() }
};

pub const ITERATOR: Table = table! {
    for_each(items, f) { for item in items { f(item); } }
    fold(items, initial, f) { let mut acc = initial; for item in items { acc = f(acc, item); } acc }
    rfold(items, initial, f) { items.rev().fold(initial, f) }
    reduce(items, f) { let mut rest = items; let first = rest.next()?; Some(rest.fold(first, f)) }
    reduce_in_one_loop(items, f) {
        let mut acc = None;
        for item in items { acc = Some(if let Some(old) = acc { f(old, item) } else { item }); }
        acc
    }
    count(items) { let mut count = 0usize; for _ in items { count += 1; } count }
    last(items) { items.reduce(|_, item| item) }
    last_in_one_loop(items) { items.reduce_in_one_loop(|_, item| item) }
    nth_in_one_loop(items, n) { for item in items.skip(n) { return Some(item); } None }
    next_if(items, test) { if items.peek().is_some_and(test) { items.next() } else { None } }
    rfind(items, test) { items.rev().find(test) }
    try_for_each(items, f) { for item in items { f(item)?; } __success(()) }
    any(items, test) { for item in items { if test(item) { return true; } } false }
    all(items, test) { for item in items { if !test(item) { return false; } } true }
    find(items, test) { for item in items { if test(&item) { return Some(item); } } None }
    find_map(items, f) { for item in items { if let Some(found) = f(item) { return Some(found); } } None }
    position(items, test) { for (i, item) in items.enumerate() { if test(item) { return Some(i); } } None }
    rposition(items, test) { for (i, item) in items.enumerate().rev() { if test(item) { return Some(i); } } None }
    max(items) { items.reduce(|a, b| if __is_greater(&a, &b) { a } else { b }) }
    min(items) { items.reduce(|a, b| if __is_greater(&a, &b) { b } else { a }) }
    max_by(items, order) { items.reduce(|a, b| if order(&a, &b).is_gt() { a } else { b }) }
    min_by(items, order) { items.reduce(|a, b| if order(&a, &b).is_gt() { b } else { a }) }
    max_by_key(items, key) { items.best_by_key(key, |best, new| !__is_greater(best, new)) }
    min_by_key(items, key) { items.best_by_key(key, |best, new| __is_greater(best, new)) }
    best_by_key(items, key, loses) {
        let mut rest = items;
        let mut best = rest.next()?;
        let mut best_key = key(&best);
        for item in rest.folded() { let new = key(&item); if loses(&best_key, &new) { best_key = new; best = item; } }
        Some(best)
    }
    best_by_key_in_one_loop(items, key, loses) {
        let (mut best, mut best_key) = (None, None);
        for item in items {
            let new = key(&item);
            if if let Some(old) = &best_key { loses(old, &new) } else { true } { best_key = Some(new); best = Some(item); }
        }
        best
    }
    collect_into(items, empty) { let mut collected = empty; for item in items { collected.push(item); } collected }
    collect_all(items) { let mut collected = Vec::new(); for item in items { collected.push(item?); } __success(collected) }
    try_fold(items, initial, f) { let mut acc = initial; for item in items { acc = f(acc, item)?; } __success(acc) }
    try_rfold(items, initial, f) { items.rev().try_fold(initial, f) }
    unzip(items) {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (a, b) in items { left.push(a); right.push(b); }
        (left, right)
    }
    partition(items, test) {
        let (mut yes, mut no) = (Vec::new(), Vec::new());
        for item in items { if test(&item) { yes.push(__value(item)); } else { no.push(__value(item)); } }
        (yes, no)
    }
    successors(first, next) {
        let mut upcoming = first;
        core::iter::from_fn(|| { let item = __value(upcoming)?; upcoming = next(&item); Some(item) })
    }
};

fn find(table: Table, name: &str, arity: usize) -> Option<&'static str> {
    let is_meant = |(names, count, _): &&(&str, usize, &str)| {
        *count == arity && names.split_whitespace().any(|known| known == name)
    };
    table.iter().find(is_meant).map(|(_, _, definition)| *definition)
}

pub fn has(table: Table, name: &str, arity: usize) -> bool {
    find(table, name, arity).is_some()
}

/// Whether the method takes `&mut self`.
pub fn is_mutator(name: &str) -> bool {
    const STEMS: &[&str] = &[
        "push",
        "pop",
        "swap",
        "fill",
        "copy_",
        "clone_from",
        "reverse",
        "rotate",
        "apply_swaps",
        "truncate",
        "clear",
        "resize",
        "insert",
        "remove",
        "extend",
        "append",
        "split_off",
        "drain",
        "retain",
        "dedup",
        "take",
        "replace",
        "get_or_insert",
    ];
    name.contains("_mut") || STEMS.iter().any(|stem| name.starts_with(stem))
}

/// Whether a method of a sequence gives references to its parts.
pub fn lends(name: &str) -> bool {
    name != "split_off" && ["as_", "first", "last", "get", "split_"].iter().any(|stem| name.starts_with(stem))
}

pub fn borrows_option(name: &str) -> bool {
    is_mutator(name) || name.starts_with("as_") || matches!(name, "is_some" | "is_none" | "is_ok" | "is_err")
}

/// Standard methods with no definition here. Any other name may be an extension trait's.
pub fn is_unsupported(name: &str) -> bool {
    [
        "select_nth",
        "splice",
        "chunk_by",
        "as_chunks",
        "as_flattened",
        "first_chunk",
        "last_chunk",
        "split_first_chunk",
        "split_last_chunk",
        "as_ptr",
        "as_mut_ptr",
        "get_unchecked",
        "get_disjoint",
    ]
    .iter()
    .any(|stem| name.starts_with(stem))
}

/// Whether a value is better moved than copied. References are left to the code that follows where they point.
fn may_be_large(ty: &Ty) -> bool {
    let payload = if let Ty::Maybe(payload) = ty { payload } else { ty };
    !payload.is_copy() && !ty.holds_reference()
}

impl Lowerer<'_> {
    /// Inlines the method, if the table has it.
    pub(super) fn library(&mut self, table: Table, name: &str, args: Vec<Val>) -> Option<Lowered<Val>> {
        let definition = find(table, name, args.len())?;
        if let Some(lowered) = self.on_constants(name, &args) {
            return Some(lowered);
        }
        let syntax = syn::parse_str(definition).expect("the library's definitions parse");
        Some(self.inline(&Closure::from_library(syntax), args))
    }

    /// Leaves it to `std` to change a `Vec` of constants that may do something when they are dropped. The definitions
    /// here would drop them in another order, and drop copies too.
    fn on_constants(&mut self, name: &str, args: &[Val]) -> Option<Lowered<Val>> {
        let [whole @ Val::Ref(view), rest @ ..] = args else { return None };
        let ty = self.vars.place_ty(&view.place);
        if self.is_tracked(whole) || ty.is_fully_known() || !matches!(ty, Ty::Seq(SeqKind::Vec, _)) {
            return None;
        }
        let (code, result) = match (name, rest) {
            ("retain", _) => return self.library(SEQUENCE, "retain_constants", args.to_vec()),
            ("truncate", _) => (quote!(__rt::Vec::truncate(__arg0, __arg1)), Ty::UNIT),
            ("split_off", _) => (quote!(__rt::Vec::split_off(__arg0, __arg1)), ty),
            ("drained", _) => (quote!(__rt::Vec::from_iter(__rt::Vec::drain(__arg0, __arg1..__arg2))), ty),
            ("resize", [_, value]) if !self.is_tracked(value) && !self.ty(value).is_fully_known() => {
                (quote!(__rt::Vec::resize(__arg0, __arg1, __arg2)), Ty::UNIT)
            }
            _ => return None,
        };
        let args =
            [Val::Ref(view.clone())].iter().chain(rest).map(|arg| self.arg(arg.clone())).collect::<Lowered<Vec<_>>>();
        Some(args.map(|args| self.plain_op(code, args, result).into()))
    }

    /// `Some(value)` or `Ok(value)`, whichever is expected.
    pub(super) fn success(&mut self, value: Val) -> Lowered<Val> {
        let ty = Ty::Maybe(self.ty(&value).into());
        Ok(self.construct(Constructor::Payload(Code(quote!(__rt::success))), vec![value], ty)?.into())
    }

    /// `Ord::cmp(a, b).is_gt()`, which need not agree with `a > b`.
    fn is_greater(&mut self, a: Val, b: Val) -> Lowered<Operand> {
        if *self.ty(&a).peeled() == Ty::Int && *self.ty(&b).peeled() == Ty::Int {
            let (a, b) = (self.scalar(a)?, self.scalar(b)?);
            return Ok(self.binary(Binary::Gt, &a, &b));
        }
        let args = [self.arg(a)?, self.arg(b)?];
        Ok(self.pure(quote!(::core::cmp::Ord::cmp(__arg0, __arg1).is_gt()), args, Ty::Bool))
    }

    /// Has `std` panic about a `None` or an `Err`, so that the message is its own.
    fn fail(&mut self, failed: Val, message: Option<Val>) -> Lowered<Val> {
        let (failure, first) = match self.autoderef(failed) {
            Val::Maybe { .. } => (quote!(__rt::None::<()>), Operand::UNIT.into()),
            real => (quote!((__arg0).as_ref().map(|_| ())), Arg::Ref(self.spill(real)?)),
        };
        let call = if message.is_some() { quote!(expect(__arg1)) } else { quote!(unwrap()) };
        let args: Vec<_> = [first].into_iter().chain(message.map(|message| self.arg(message)).transpose()?).collect();
        let code = Code(quote!({ #failure.#call; ::core::unreachable!() }));
        self.effect(Op::Opaque(Opaque { code, refusal: None, form: Form::Diverges }), args);
        Ok(Val::Never)
    }

    /// `mem::replace`. Whatever may be large is swapped into a variable, since `f` only moves it.
    fn replace(&mut self, target: Val, value: Val) -> Lowered<Val> {
        let (target, value) = (self.read(target), self.read(value));
        let ty = self.ty(&target).after(&Step::Deref).unify(&self.ty(&value));
        let (Val::Ref(view), true) = (&target, may_be_large(&ty) && !value.is_code()) else {
            return self.library(MEMORY, "replace_copy", vec![target, value]).expect("the library has it");
        };
        let value = self.operand(value)?;
        let held = self.state("replaced", value);
        self.vars[view.place.root].ty.refine(&view.place.path, &ty);
        self.vars[held].ty = ty;
        self.effect(Op::Swap, [Arg::Mut(view.place.clone()), Arg::Mut(held.into())]);
        Ok(self.load(held.into()).into())
    }

    /// An `Option` with its payload moved into a variable, since a pattern would copy it out.
    fn opened(&mut self, option: Val) -> Lowered<Val> {
        let ty = self.ty(&option);
        if !may_be_large(&ty) || !self.is_tracked(&option) {
            return Ok(option);
        }
        let option = self.operand(option)?;
        let option = self.variable(option);
        let (is_some, ty) = (self.is_present(&option.into()), ty.after(&Step::Payload));
        let payload = |this: &mut Self| Ok(Val::some(this.op(Op::Unwrap, [option.into()], ty).into()));
        self.choose(is_some, payload, |_| Ok(Val::NONE))
    }

    /// The few operations that the definitions need and Rust has no syntax for.
    pub(super) fn intrinsic(&mut self, name: &str, args: &[&syn::Expr]) -> Lowered<Val> {
        let vals = args.iter().map(|arg| self.lazy(arg, None)).collect::<Lowered<Vec<_>>>()?;
        Ok(match (name, &vals[..]) {
            // A reference that is `&mut` if the place allows.
            ("__borrow", [place]) => self.reference_to(place.clone()),
            // A copy of a place, or of what a reference points to.
            ("__value", [Val::Place(view) | Val::Ref(view)]) => self.duplicate(view.place.clone()).into(),
            ("__value", [other]) => self.read(other.clone()),
            ("__array", [like, sequence]) => {
                let (like, sequence) = (self.operand(like.clone())?, self.view(sequence.clone())?);
                self.array_like(like, &sequence)?
            }
            ("__same_length", [target, source]) => {
                let (target, source) = (self.view(target.clone())?, self.view(source.clone())?);
                let lengths = [self.len(&target.place), self.len(&source.place)];
                self.check(
                    quote!(__arg0 == __arg1),
                    "the source and destination slices differ in length",
                    lengths.clone().map(Into::into),
                );
                lengths[0].clone().into()
            }
            ("__replace", [target, value]) => self.replace(target.clone(), value.clone())?,
            ("__opened", [option]) => self.opened(option.clone())?,
            ("__is_greater", [a, b]) => self.is_greater(a.clone(), b.clone())?.into(),
            ("__fail", [failed, message @ ..]) => self.fail(failed.clone(), message.first().cloned())?,
            ("__drained", [_, _, _]) => self.library(SEQUENCE, "drained", vals).expect("the library has it")?,
            ("__index", [index]) => self.integer(index.clone())?.into(),
            ("__default", []) => self.plain_op(quote!(::core::default::Default::default()), [], Ty::Unknown).into(),
            ("__success", [value]) => self.success(value.clone())?,
            // An `Option`'s fallback takes nothing, and a `Result`'s takes the error.
            ("__recover", [failed, fallback @ Val::Closure(closure)]) if closure.arity() == 1 => {
                let (is_tracked, failed) = (self.is_tracked(failed), self.operand(failed.clone())?);
                let error = self.plain_op(quote!(__arg0.err().unwrap()), [failed.into()], Ty::Unknown);
                error.var().into_iter().filter(|_| is_tracked).for_each(|error| self.follow_error(error));
                self.apply(fallback, vec![error.into()])?
            }
            ("__recover", [_, fallback]) => self.apply(fallback, Vec::new())?,
            _ => unreachable!("the library calls only its own intrinsics"),
        })
    }
}
