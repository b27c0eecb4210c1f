//! Making an iterator of a value.

use quote::quote;

use super::indexed::{Ending, Indexed, Item, Yield};
use super::{Iter, Plain};
use crate::ir::{CollectionKind, Operand, SeqKind, Step, Ty, Var};
use crate::lower::library::iterators::Kind;
use crate::lower::{Lowered, Lowerer, Val, View};

impl Lowerer<'_> {
    /// `IntoIterator::into_iter`
    pub fn iterate(&mut self, val: Val) -> Lowered<Iter> {
        let (is_map, val) = (self.is_map(&val), self.read(val));
        if self.is_tracked(&val) && (is_map || self.is_map(&val)) {
            return self.iterate_map(val).and_then(|entries| self.iterate(entries));
        }
        let by_reference = matches!(self.ty(&val), Ty::Ref(_));
        if let Some(elements) = self.listed(&val) {
            let yields = if by_reference { Yield::Reference } else { Yield::Value };
            return Ok(Indexed::new(self.listed_len(&elements), Item::Listed(elements, yields)).into());
        }
        let ty = self.ty(&val).peeled().clone();
        if !self.is_tracked(&val)
            && !matches!(ty, Ty::Seq(..))
            && !matches!(val, Val::Maybe { .. } | Val::Ref(View { mutable: true, .. }))
        {
            return self.plain_iterator(val, false);
        }
        match self.autoderef(val.clone()) {
            Val::Iter(iter) => Ok(if by_reference { iter.borrowed() } else { iter }),
            _ if matches!(ty, Ty::Maybe(_)) => {
                let (present, payload) = self.as_maybe(val)?;
                let len = self.pure(quote!(usize::from(__arg0)), [present.into()], Ty::Int);
                Ok(Indexed::new(len, Item::Repeat(payload.unwrap_or(Val::Never))).into())
            }
            Val::Place(view)
                if matches!(ty, Ty::Unknown | Ty::Collection(..)) && !self.tracked.contains(&view.place.root) =>
            {
                self.plain_iterator(val, false)
            }
            // Copies would be dropped as well as the originals. A snapshot, though, can only hold a position.
            _ if !by_reference
                && !self.is_tracked(&val)
                && !ty.is_fully_known()
                && matches!(ty, Ty::Seq(..))
                && !self.in_snapshots =>
            {
                self.moved_elements(val)
            }
            // An error may have no copy.
            _ if !by_reference
                && !self.in_snapshots
                && matches!(&ty, Ty::Seq(SeqKind::Vec, item) if matches!(**item, Ty::Maybe(_))) =>
            {
                let queue = Ty::Collection(CollectionKind::Deque, ty.after(&Step::Index(Operand::UNIT)).into());
                let queue = self
                    .arg(val)
                    .and_then(|all| self.convert(quote!(__rt::VecDeque::from(__arg0)).into(), all, queue))?;
                self.adaptor(Kind::Drained, vec![queue])
            }
            sequence => {
                let view = self.view(sequence)?;
                let view = self.lend_elements(view);
                let yields = match ty {
                    _ if by_reference => Yield::Reference,
                    Ty::Unknown => Yield::AsBound,
                    _ => Yield::Value,
                };
                Ok(self.elements(view, yields))
            }
        }
    }

    pub(super) fn elements(&mut self, sequence: View, yields: Yield) -> Iter {
        Indexed::new(self.len(&sequence.place), Item::Element(sequence, yields)).into()
    }

    pub fn references_into(&mut self, sequence: View) -> Iter {
        self.elements(sequence, Yield::Reference)
    }

    /// What `entry` makes of each of a map's keys, or of those in `range`. It is lent each, unless they are copied `ahead`.
    pub fn keyed(&mut self, map: &Val, range: Option<&Val>, entry: Val, ahead: bool) -> Lowered<Iter> {
        let is_tree = range.is_some() || self.collection_kind(map) == Some(CollectionKind::BTreeMap);
        let keys =
            if range.is_some() { quote!(__arg0.range(__arg1).map(|(key_, _)| key_)) } else { quote!(__arg0.keys()) };
        let keys = if ahead { quote!(__rt::Vec::from_iter(#keys.cloned())) } else { keys };
        let args = [vec![self.borrowed(map)?], self.args(Vec::from_iter(range.cloned()))?].concat();
        let keys = self.plain_op(keys, args, Ty::Unknown);
        Ok(self.plain_iterator(keys.into(), true)?.then(if is_tree { Kind::Ordered } else { Kind::Hashed }, [entry]))
    }

    pub(super) fn unbounded(&mut self, item: Item, ending: Ending) -> Iter {
        Indexed { len: self.pure(quote!(usize::MAX), [], Ty::Int), item, ending }.into()
    }

    /// The elements of a constant array or `Vec`, each moved out in its turn.
    fn moved_elements(&mut self, sequence: Val) -> Lowered<Iter> {
        let place = self.spill(sequence)?;
        let positions = Indexed::new(self.len(&place), Item::Position);
        let items = self.real_iterator(Val::Place(View::shared(place)))?;
        Ok(Iter::from(positions).then(Kind::Moved, [items.into()]))
    }

    pub(super) fn plain_iterator(&mut self, val: Val, is_quiet: bool) -> Lowered<Iter> {
        Ok(Kind::Plain(Plain { var: self.real_iterator(val)?, is_quiet, is_probed: false }).into())
    }

    fn real_iterator(&mut self, val: Val) -> Lowered<Var> {
        let source = self.operand(val)?;
        let iterator =
            self.plain_op(quote!(::core::iter::IntoIterator::into_iter(__arg0)), [source.into()], Ty::Unknown);
        Ok(self.state("items", iterator))
    }
}
