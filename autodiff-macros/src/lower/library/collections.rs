//! The methods of `VecDeque`s and maps.
//!
//! A map's value is a place whose index is a *key*, the runtime's copy of the map's own. `__search` gets one by plain code.

use quote::quote;

use super::Definition;
use crate::ir::*;
use crate::lower::names::inactive::no_derivative;
use crate::lower::{Lowered, Lowerer, Val};

#[rustfmt::skip]
pub const METHODS: &[Definition] = definitions! {
    impl Deque {
        #[Primitive] fn len | is_empty(&self);
        #[Primitive] fn swap(&mut self, i, j);
        #[Refused] fn make_contiguous | as_mut_slices(&mut self);
        #[Refused] fn as_slices(&self);
        fn reserve(&mut self, additional) {}
        fn shrink_to_fit(&mut self) {}
        fn iter | iter_mut(&self) -> Iter;
        fn range | range_mut(&self, a..b) -> Iter { __check_range(a, b, self.len()); __parts(b - a, |i| __borrow(self[a + i])) }
        fn front | front_mut(&self) -> Part { if self.len() > 0 { Some(__borrow(self[0])) } else { None } }
        fn back | back_mut(&self) -> Part { if self.len() > 0 { Some(__borrow(self[self.len() - 1])) } else { None } }
        fn get | get_mut(&self, i) -> Part { if __index(i) < self.len() { Some(__borrow(self[__index(i)])) } else { None } }

        fn push_back(&mut self, value) { __put(self, value, ()) }
        fn push_front(&mut self, value) { __put(self, value, 0usize) }
        fn insert(&mut self, at, value) { __put(self, value, __index(at)) }
        fn pop_back(&mut self) { if self.len() > 0 { Some(__take_out(self, ())) } else { None } }
        fn pop_front(&mut self) { if self.len() > 0 { Some(__take_out(self, 0usize)) } else { None } }
        fn remove(&mut self, at) { if __index(at) < self.len() { Some(__take_out(self, __index(at))) } else { None } }
        fn truncate(&mut self, len) { for _ in __index(len)..self.len() { __take_out(self, ()); } }
        fn clear(&mut self) { self.truncate(0); }
        fn resize(&mut self, len, value) { self.resize_with(len, || value.clone()); }
        fn resize_with(&mut self, len, make) {
            self.truncate(len);
            for _ in self.len()..__index(len) { self.push_back(make()); }
        }
        fn extend(&mut self, items) { for item in items.into_iter().gathered() { self.push_back(__value(item)); } }
        fn append(&mut self, other) { for _ in 0..other.len() { self.push_back(__take_out(other, 0usize)); } }
        fn __collect(empty, items) { let mut all = empty; for item in items { __put(&mut all, item, ()); } all }
        fn rotate_left(&mut self, by) {
            __check_range(0usize, by, self.len());
            let rest = self.len() - __index(by);
            if by <= rest {
                for _ in 0..by { self.push_back(__take_out(self, 0usize)); }
            } else {
                for _ in 0..rest { self.push_front(__take_out(self, ())); }
            }
        }
        fn rotate_right(&mut self, by) { __check_range(0usize, by, self.len()); self.rotate_left(self.len() - __index(by)); }
        fn drain(&mut self, a..b) -> Iter {
            __check_range(a, b, self.len());
            let mut drained = Vec::new();
            self.rotate_left(a);
            for _ in a..b { drained.push(__take_out(self, 0usize)); }
            self.rotate_right(a);
            drained.into_iter()
        }
        fn retain | retain_mut(&mut self, keep) {
            let mut kept = 0;
            for i in 0..self.len() { if keep(__borrow(self[i])) { self.swap(kept, i); kept += 1; } }
            self.truncate(kept);
        }
    }

    impl Map {
        #[Primitive] fn len | is_empty(&self);
        #[Refused] fn entry | first_entry | last_entry | append | split_off | drain | get_disjoint_mut | extract_if(&mut self);
        fn reserve(&mut self, additional) { __any_room(self); }
        fn shrink_to_fit(&mut self) { __any_room(self); }
        fn __find(&self, key) { __search(self, key, "__arg0.get_key_value(__arg1).unzip().0") }
        fn get | get_mut(&self, key) -> Part { let at = self.__find(key); __if_found(at, __borrow(self[at])) }
        fn first_key_value(&self) -> Part { self.iter().next() }
        fn last_key_value(&self) -> Part { self.iter().next_back() }

        // What lends values mutably cannot borrow the keys meanwhile, and so copies them first.
        fn keys(&self) -> Iter { __keyed(self, |key| key) }
        fn iter(&self) -> Iter { __keyed(self, |key| (key, __borrow(self[__found(key)]))) }
        fn values(&self) -> Iter { __keyed(self, |key| __borrow(self[__found(key)])) }
        fn range(&self, keys) -> Iter { __keyed(self, keys, |key| (key, __borrow(self[__found(key)]))) }
        fn iter_mut(&self) -> Iter { __keyed_ahead(self, |key| (&key, __borrow(self[__found(&key)]))) }
        fn values_mut(&self) -> Iter { __keyed_ahead(self, |key| __borrow(self[__found(&key)])) }
        fn range_mut(&self, keys) -> Iter { __keyed_ahead(self, keys, |key| (&key, __borrow(self[__found(&key)]))) }
        fn into_iter(self) -> Iter { __keyed_ahead(self, |key| { let value = __value(self[__found(&key)]); (key, value) }) }
        fn into_values(self) -> Iter { __keyed_ahead(self, |key| __value(self[__found(&key)])) }
        fn into_keys(self) -> Iter { __keyed_ahead(self, |key| key) }

        fn insert(&mut self, key, value) {
            let at = __key(self, key, true);
            if __has(self, at) { Some(__replace(&mut self[at], value)) } else { __put(self, value, at); None }
        }
        fn __set(&mut self, key, value) {
            let at = __key(self, key, true);
            if __has(self, at) { self[at] = value; } else { __put(self, value, at); }
        }
        fn remove(&mut self, key) { let at = self.__find(key); if __is_found(at) { Some(__take_out(self, at)) } else { None } }
        fn __remove(&mut self, at) { if __is_found(at) { Some((__key_of(at), __take_out(self, at))) } else { None } }
        fn remove_entry(&mut self, key) { self.__remove(self.__find(key)) }
        fn pop_first(&mut self) { self.__remove(__search(self, "__arg0.keys().next()")) }
        fn pop_last(&mut self) { self.__remove(__search(self, "__arg0.keys().next_back()")) }
        fn clear(&mut self) { *self = __cleared(self); }
        fn extend(&mut self, items) { __any_room(self); for (key, value) in items { self.__set(key, __value(value)); } }
        fn __collect(empty, items) {
            let mut all = empty;
            for (key, value) in items { all.__set(key, value); }
            all
        }
        fn retain(&mut self, keep) {
            for key in __keyed_ahead(self, |key| key) {
                let at = __found(&key);
                if !keep(&key, &mut self[at]) { __take_out(self, at); }
            }
        }
    }

    // `map.entry(key)` is the map and a key.
    impl Entry {
        fn and_modify(map, at, f) { if __has(map, at) { f(&mut map[at]); } }
        fn or_insert(map, at, value) { if !__has(map, at) { __put(map, value, at); } &mut map[at] }
        fn or_insert_with(map, at, make) { if !__has(map, at) { __put(map, make(), at); } &mut map[at] }
        fn or_default(map, at) { if !__has(map, at) { __put(map, __default(), at); } &mut map[at] }
    }
};

impl Lowerer<'_> {
    /// `None` if it is not one of theirs. `code` is a string literal that came last.
    pub fn collection_intrinsic(&mut self, name: &str, vals: &[Val], code: &str) -> Lowered<Option<Val>> {
        Ok(Some(match (name, vals) {
            ("__put", [collection, value, at]) => {
                let (place, value) = (self.view(collection.clone())?.place, self.operand(value.clone())?);
                let item = [&place.path[..], &[Step::Index(Operand::UNIT)]].concat();
                let (ty, at) = (self.vars.operand_ty(&value), self.position(at)?);
                self.vars[place.root].ty.refine(&item, &ty);
                self.effect(Op::Insert, [Arg::Mut(place), value.into(), at]);
                Val::UNIT
            }
            ("__take_out", [collection, at]) => {
                let (place, at) = (self.view(collection.clone())?.place, self.position(at)?);
                let ty = self.vars.place_ty(&place).after(&Step::Index(Operand::UNIT));
                self.op(Op::Remove, [Arg::Mut(place), at], ty).into()
            }
            ("__check_range", bounds) => {
                let bounds = bounds.iter().map(|bound| self.known(bound, Ty::Int).map(Arg::from));
                let bounds = bounds.collect::<Lowered<Vec<_>>>()?;
                self.effect(Op::Runtime(Helper::CheckRange), bounds);
                Val::UNIT
            }
            ("__search", [map, rest @ ..]) => {
                let args = [vec![self.borrowed(map)?], self.args(rest.to_vec())?].concat();
                let code: proc_macro2::TokenStream = code.parse().expect("the library's definitions parse");
                self.plain_op(quote!(__rt::Key::found(#code)), args, Ty::Key).into()
            }
            ("__found", [key]) => {
                let key = self.arg(key.clone())?;
                self.plain_op(quote!(__rt::Key::found(__rt::Some(__arg0))), [key], Ty::Key).into()
            }
            ("__key", [map, key, makes_room]) => self.new_key(map, key.clone(), makes_room.clone())?,
            ("__is_found", [at]) => self.is_found(at)?.into(),
            ("__if_found", [at, value]) => {
                Val::Maybe { present: self.is_found(at)?, payload: Some(value.clone().into()) }
            }
            ("__has", [map, at]) => {
                let args = [self.borrowed(map)?, self.position(at)?];
                self.plain_op(quote!(__arg0.contains_key(__arg1.get())), args, Ty::Bool).into()
            }
            ("__key_of", [at]) => {
                let at = self.position(at)?;
                self.plain_op(quote!(::core::clone::Clone::clone(__arg0.get())), [at], Ty::Unknown).into()
            }
            ("__cleared", [map]) => {
                let (ty, map) = (self.ty(map).peeled().clone(), self.borrowed(map)?);
                self.plain_op(quote!(__rt::WithRoom::cleared(__arg0)), [map], ty).into()
            }
            ("__any_room", [map]) => {
                let map = self.borrowed(map)?;
                self.plain_op(quote::quote_spanned!(self.span=> __rt::any_room(__arg0)), [map], Ty::UNIT).into()
            }
            ("__keyed" | "__keyed_ahead", [map, range @ .., item]) => {
                Val::Iter(self.keyed(map, range.first(), item.clone(), name.ends_with("ahead"))?)
            }
            _ => return Ok(None),
        }))
    }

    /// A key has no derivative, so rustc checks that an active one has no float.
    pub fn new_key(&mut self, map: &Val, key: Val, makes_room: Val) -> Lowered<Val> {
        let checked = if self.is_tracked(&key) { no_derivative(&quote!(__arg1), self.span) } else { quote!(__arg1) };
        let args = [self.borrowed(map)?, self.arg(key)?, self.arg(makes_room)?];
        Ok(self.plain_op(quote!(__rt::Key::new(__arg0, #checked, __arg2)), args, Ty::Key).into())
    }

    pub fn borrowed(&mut self, val: &Val) -> Lowered<Arg> {
        self.view(val.clone()).map(|view| Arg::Ref(view.place))
    }

    fn is_found(&mut self, at: &Val) -> Lowered<Operand> {
        let at = self.position(at)?;
        Ok(self.plain_op(quote!(__arg0.is_found()), [at], Ty::Bool))
    }

    /// A key is lent, and an index is not.
    fn position(&mut self, at: &Val) -> Lowered<Arg> {
        if self.ty(at) == Ty::Key { self.borrowed(at) } else { self.arg(at.clone()) }
    }
}
