//! `Iterator`'s methods, and the adaptors that they make.
//!
//! An adaptor is a struct of inner iterators, then values, of which the `mut` ones are its state. It asks its inner
//! iterators for just the items that `std`'s asks for. It defines whichever of these differ from handing on the request:
//!
//! | Method | Gives |
//! | --- | --- |
//! | `pass(item)` | What it makes of an inner item |
//! | `next()`, `nth(n)`, `advance(n)`, `peek()` | One item, or nothing once it has passed over `n` |
//! | `len(inner_lens..)`, `at(i)` | How many items it has left, and the one at a position |
//! | `start()`, `after()`, `finish()` | Nothing. They run before a loop that uses `pass`, after each item, and after the loop. `start` may give an iterator to run through instead |
//!
//! `next`, `nth`, `advance`, `start` and `finish` have a twin that ends in `_back`. In place of `None` there is a jump:
//! `__end()` says that there is no item, as does `inner.pull()` if that has none, and `__skip()` drops one in `pass`.

use super::Definition;
use crate::lower::iter::{Indexed, Plain};

pub const METHODS: &[Definition] = definitions! {
    impl Iter {
        #[Telling] fn zip(first, second) -> Zip;
        #[Telling] fn once(item) -> Iter { __repeated(item, 1) }
        #[Telling] fn repeat(item) -> Iter { __repeated(item) }
        fn repeat_n(item, count) -> Iter { __repeated(item, __index(count)) }
        fn repeat_with(make) -> Iter { __Generate(__repeated(()), make) }
        fn from_fn(next) -> FromFn;
        fn successors(first, next) -> Iter {
            let mut upcoming = first;
            __FromFn(move || { let item = __value(upcoming)?; upcoming = next(&item); Some(item) })
        }
    }

    impl Iterator {
        #[Ambiguous] fn clone(&self) -> Iter;
        #[Ambiguous] fn map(self, f) -> Map;
        #[Ambiguous] fn copied | cloned(self) -> Copied;
        #[Ambiguous] fn inspect(self, f) -> Inspect;
        #[Ambiguous] fn filter(self, test) -> Filter;
        #[Ambiguous] fn scan(self, initial, f) -> Scan;
        #[Ambiguous] fn zip(self, other) -> Zip;
        #[Ambiguous] fn take(self, count) -> Take { __Take(self, __index(count)) }
        #[Ambiguous] fn flatten(self) -> Flatten { __Flatten(self.fuse()) }
        fn by_ref(&mut self) -> Borrowed;
        fn chain(self, other) -> Chain;
        fn filter_map(self, f) -> FilterMap;
        fn map_while(self, f) -> MapWhile;
        fn rev(self) -> Rev;
        fn peekable(self) -> Iter { __Peekable(self) }
        fn enumerate(self) -> Enumerate { __Enumerate(self, 0usize) }
        fn skip(self, count) -> Skip { __Skip(self, __index(count)) }
        fn step_by(self, step) -> StepBy { __StepBy(self, 0usize, __above_zero(step, "the step of `step_by`")) }
        fn take_while(self, test) -> TakeWhile { __TakeWhile(self, test, true) }
        fn skip_while(self, test) -> SkipWhile { __SkipWhile(self, test, true) }
        fn flat_map(self, f) -> Flatten { __Flatten(self.fuse().map(f)) }
        fn fuse(self) -> Iter { if self.is_fused() { self } else { __Fuse(self, true) } }
        fn cycle(self) -> Iter {
            if self.is_indexed() { __Cycle(self) } else { __refuse("`cycle` cannot start this iterator again; `collect` it first") }
        }

        fn next | next_back | peek(&mut self);
        fn nth | nth_back(&mut self, n);
        fn remainder | into_remainder(&self);
        #[Ambiguous] fn len(&self);
        #[Telling] fn sum | product | collect(self);

        // These leave the rest of the items, and ask for theirs as `try_fold` does.
        #[Telling] fn any(&mut self, test) { for item in self { if test(item) { return true; } } false }
        #[Telling] fn all(&mut self, test) { for item in self { if !test(item) { return false; } } true }
        #[Telling] fn find(&mut self, test) { for item in self { if test(&item) { return Some(item); } } None }
        #[Telling] fn position(&mut self, test) { for (i, item) in self.enumerate() { if test(item) { return Some(i); } } None }
        fn rposition(&mut self, test) { for (i, item) in self.enumerate().rev() { if test(item) { return Some(i); } } None }
        fn rfind(&mut self, test) { self.rev().find(test) }
        fn find_map(&mut self, f) { for item in self { if let Some(found) = f(item) { return Some(found); } } None }
        fn try_for_each(&mut self, f) { for item in self { f(item)?; } __success(()) }
        fn try_fold(&mut self, initial, f) { let mut acc = initial; for item in self { acc = f(acc, item)?; } __success(acc) }
        fn try_rfold(&mut self, initial, f) { self.rev().try_fold(initial, f) }
        fn next_if(&mut self, test) { if self.peek().is_some_and(test) { self.next() } else { None } }

        // A `for` loop asks by `next`. After `folded` it asks as `fold` does, and after `gathered` as `collect` does.
        #[Telling] fn for_each(self, f) { for item in self.folded() { f(item); } }
        #[Telling] fn fold(self, initial, f) { let mut acc = initial; for item in self.folded() { acc = f(acc, item); } acc }
        #[Telling] fn unzip(self) {
            let (mut left, mut right) = (Vec::new(), Vec::new());
            for (a, b) in self.folded() { left.push(a); right.push(b); }
            (left, right)
        }
        fn partition(self, test) {
            let (mut yes, mut no) = (Vec::new(), Vec::new());
            for item in self.folded() { if test(&item) { yes.push(__value(item)); } else { no.push(__value(item)); } }
            (yes, no)
        }
        fn rfold(self, initial, f) { self.rev().fold(initial, f) }
        fn count(self) {
            if self.is_endless() { __endless(); }
            if self.is_exhaustible() { self.left() } else { let mut count = 0usize; for _ in self.folded() { count += 1; } count }
        }
        #[Ambiguous] fn last(self) {
            if self.is_endless() { __endless(); }
            if self.is_exhaustible() || self.is_of_tree() { self.next_back() }
            else if self.shows_its_pace() { self.__reduce_in_one_loop(|_, item| item) }
            else { self.reduce(|_, item| item) }
        }
        #[Ambiguous] fn max(self) { self.reduce(|a, b| if __is_greater(&a, &b) { a } else { b }) }
        #[Ambiguous] fn min(self) { self.reduce(|a, b| if __is_greater(&a, &b) { b } else { a }) }
        fn max_by(self, order) { self.reduce(|a, b| if order(&a, &b).is_gt() { a } else { b }) }
        fn min_by(self, order) { self.reduce(|a, b| if order(&a, &b).is_gt() { b } else { a }) }
        fn max_by_key(self, key) { self.__best_by_key(key, |best, new| !__is_greater(best, new)) }
        fn min_by_key(self, key) { self.__best_by_key(key, |best, new| __is_greater(best, new)) }
        fn __collect_into(self, empty) { let mut collected = empty; for item in self { collected.push(item); } collected }
        fn __collect_all(self) { let mut collected = Vec::new(); for item in self { collected.push(item?); } __success(collected) }

        // Not every flattened iterator can give its first item by itself.
        fn reduce(self, f) {
            if self.is_flattened() { self.__reduce_in_one_loop(f) }
            else { let mut rest = self; let first = rest.next()?; Some(rest.fold(first, f)) }
        }
        fn __reduce_in_one_loop(self, f) {
            let mut acc = None;
            for item in self.folded() { acc = Some(if let Some(old) = acc { f(old, item) } else { item }); }
            acc
        }
        fn __nth_in_one_loop(self, n) { for item in self.skip(n) { return Some(item); } None }
        fn __best_by_key(self, key, loses) {
            if self.is_flattened() {
                let (mut best, mut best_key) = (None, None);
                for item in self.folded() {
                    let new = key(&item);
                    if if let Some(old) = &best_key { loses(old, &new) } else { true } { best_key = Some(new); best = Some(item); }
                }
                best
            } else {
                let mut rest = self;
                let mut best = rest.next()?;
                let mut best_key = key(&best);
                for item in rest.folded() { let new = key(&item); if loses(&best_key, &new) { best_key = new; best = item; } }
                Some(best)
            }
        }
    }
};

pub struct Adaptor {
    pub fields: &'static [&'static str],
    pub properties: &'static [Property],
    methods: &'static [Definition],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    /// All it does is to choose, count or copy items.
    Silent,
    /// It has as many items as its inner iterator.
    SameLen,
    /// If its inner iterators have their items by position, so has it.
    Indexable,
    /// `std` trusts its length, if it trusts theirs.
    TrustedLen,
    /// The same of random access too.
    RandomAccess,
    /// `pass` may drop an item.
    Skips,
    /// It may stop early, and so cannot hand `fold` on.
    Stops,
    /// It may give an item after it has given `None`.
    Unfused,
    /// Its inner items are rows.
    Flattens,
    /// The user's closure may write active values to its state.
    ActiveState,
}

impl Adaptor {
    pub fn method(&self, name: &str) -> Option<Definition> {
        self.methods.iter().copied().find(|method| method.name.split_whitespace().any(|known| known == name))
    }
}

macro_rules! adaptors {
    ($($(#[$doc:meta])* struct $kind:ident($($($field:ident)+),*) $(: $($property:ident),+)? { $($methods:tt)* })*) => {
        #[derive(Clone)]
        pub enum Kind {
            /// Its items run no closure.
            Indexed(Box<Indexed>),
            Plain(Plain),
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($kind) => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub fn adaptor(&self) -> &'static Adaptor {
                match self {
                    Self::Indexed(_) | Self::Plain(_) => &Adaptor { fields: &[], properties: &[], methods: &[] },
                    $(Self::$kind => &Adaptor {
                        fields: &[$(stringify!($($field)+)),*],
                        properties: &[$($(Property::$property),+)?],
                        methods: definitions! { impl Adaptor { $($methods)* } },
                    },)*
                }
            }
        }
    };
}

adaptors! {
    /// Indexed items, of which those from `next` up to `end` are left.
    struct Cursor(items, mut next, mut end): Silent, Indexable, RandomAccess {
        fn len(whole) { end - next }
        fn at(i) { items.at(next + i) }
        fn next() { let i = next; __end_unless(i < end); next = i + 1; items.at(i) }
        fn next_back() { let past = end; __end_unless(next < past); let i = past - 1; end = i; items.at(i) }
        fn advance(n) { let left = end - next; next += left.min(n); __end_unless(n <= left); }
        fn advance_back(n) { let left = end - next; end -= left.min(n); __end_unless(n <= left); }
        fn peek() { __borrow(if next < end { Some(items.at(next)) } else { None }) }
    }
    /// Another iterator, which goes on from wherever this one stops.
    struct Borrowed(inner): SameLen, TrustedLen, Stops {
        fn next | next_back() { inner.pull() }
        fn nth | nth_back(n) { inner.pull_nth(n) }
        fn advance | advance_back(n) { inner.advance(n) }
    }
    struct FromFn(f): Unfused { fn next() { __or_end(f()) } }

    /// These say which of `std`'s methods a consumer would use.
    struct ByFold(inner): Silent, SameLen, Indexable, RandomAccess {}
    struct ByTryFold(inner): Silent, SameLen, Indexable, RandomAccess {}
    struct InPlace(inner): Silent, SameLen, Indexable, RandomAccess {}

    struct Map(inner, f): SameLen, Indexable, RandomAccess { fn pass(item) { __hand_over(f, item) } }
    struct Generate(inner, make): SameLen, Indexable, RandomAccess { fn pass(item) { make() } }
    /// Replaces each item by one from the real iterator `items`, which has as many.
    struct Moved(inner, items): SameLen, Indexable, RandomAccess { fn pass(item) { __next_of(items) } }
    struct Copied(inner): Silent, SameLen, Indexable, RandomAccess { fn pass(item) { __copied(item) } }
    struct Inspect(inner, f): SameLen { fn pass(item) { f(__borrow(item)); item } }
    struct Filter(inner, test): Skips { fn pass(item) { __skip_unless(test(__borrow(item))); item } }
    struct FilterMap(inner, f): Skips { fn pass(item) { __or_skip(__hand_over(f, item)) } }
    struct MapWhile(inner, f): Stops, Unfused { fn pass(item) { __or_end(__hand_over(f, item)) } }
    struct Scan(inner, mut state, f): Stops, Unfused, ActiveState {
        fn pass(item) { __or_end(__hand_over(f, __borrow(state), item)) }
    }
    struct TakeWhile(inner, test, mut is_live): Stops {
        fn start() { __end_unless(is_live); }
        fn pass(item) { let holds = __flag(test(__borrow(item))); is_live = holds; __end_unless(holds); item }
    }
    struct SkipWhile(inner, test, mut is_skipping): Skips {
        fn pass(item) { let skips = is_skipping && test(__borrow(item)); is_skipping = skips; if skips { __skip(); } item }
    }
    struct Rev(inner): Silent, SameLen, Indexable, TrustedLen {
        fn at(i) { inner.at(inner.left() - 1 - i) }
        fn advance | advance_back(n) { inner.advance(n) }
    }
    struct Cycle(inner): Silent, Indexable {
        fn len(whole) { __all_unless_zero(whole) }
        fn at(i) { inner.at(i % inner.left()) }
    }

    // These hand `nth` on, and settle their counts as if it could not fail halfway.
    struct Enumerate(inner, mut count): Silent, SameLen, Indexable, RandomAccess {
        fn at(i) { (count + i, inner.at(i)) }
        fn pass(item) { let i = count; count = i + 1; (i, item) }
        fn nth(n) { let item = inner.pull_nth(n); let i = count + n; count = i + 1; (i, item) }
        fn next_back() { let item = inner.pull(); (count + inner.left(), item) }
    }
    struct Take(inner, mut remaining): Silent, Indexable, TrustedLen, Stops {
        fn len(whole) { whole.min(remaining) }
        fn at(i) { inner.at(i) }
        // Over random access, `fold` asks for no item that is not there, so a `skip` past the end passes over none.
        fn start() { __end_unless(remaining > 0); if __by_fold() && inner.skips_observably() { inner.end_if_counted_out(); } }
        fn start_back() { __end_unless(remaining > 0); inner.trimmed(remaining) }
        fn pass(item) { remaining -= 1; item }
        fn after() { __end_unless(remaining > 0); }
        fn next() {
            __end_unless(remaining > 0);
            // Only `next` counts a request that fails.
            if __by_next() { remaining -= 1; inner.pull() } else { let item = inner.pull(); remaining -= 1; item }
        }
        fn next_back() { let count = remaining; __end_unless(count > 0); remaining -= 1; inner.trim(count); inner.pull() }
        fn nth(n) {
            __end_unless(remaining > 0);
            let last = remaining - 1;
            let passed = n.min(last);
            remaining = last - passed;
            let item = inner.pull_nth(passed);
            __end_unless(n <= last);
            item
        }
    }
    struct Skip(inner, mut gap): Silent, Indexable, RandomAccess {
        fn len(whole) { whole.saturating_sub(gap) }
        fn at(i) { inner.at(gap + i) }
        // The skipped items are asked for with `nth`, which a `zip` tells from `fold`.
        fn start() { if inner.tells_nth_from_fold() { let mut rest = inner; rest.advance(gap); rest } }
        fn pass(item) { if gap > 0 { gap -= 1; __skip(); } item }
        fn next() { let passed = gap; gap = 0; inner.pull_nth(passed) }
        fn nth(n) { let passed = gap.saturating_add(n); gap = 0; inner.pull_nth(passed) }
        fn next_back() { __end_unless(inner.left() > gap); inner.pull() }
    }
    /// `gap` items come before the next one that is kept.
    struct StepBy(inner, mut gap, step): Silent, Indexable {
        fn len(whole) { whole.saturating_sub(gap).div_ceil(step) }
        fn at(i) { inner.at(gap + i * step) }
        fn start() {}
        fn pass(item) { if gap > 0 { gap -= 1; __skip(); } gap = step - 1; item }
        fn next() { let passed = gap; gap = step - 1; inner.pull_nth(passed) }
        fn nth(n) { let passed = gap.saturating_add(n.saturating_mul(step)); gap = step - 1; inner.pull_nth(passed) }
        fn next_back() {
            let (len, to_first) = (inner.left(), gap + 1);
            if len < to_first { inner.advance(to_first); }
            inner.advance((len - to_first) % step);
            inner.pull()
        }
    }

    /// How it ends depends on its sides' types, so `next` is in [`crate::lower::iter`].
    struct Zip(first, second): Silent, Indexable, RandomAccess {
        fn len(a, b) { a.min(b) }
        fn at(i) { (first.at(i), second.at(i)) }
    }
    struct Chain(first, second): Silent, TrustedLen {
        fn len(a, b) { a.saturating_add(b) }
        fn next() { first.pull_or(|| second.pull()) }
        fn next_back() { second.pull_or(|| first.pull()) }
    }
    struct Fuse(inner, mut is_live): Silent, RandomAccess {
        fn len(whole) { if is_live { whole } else { 0 } }
        fn start | start_back() { __end_unless(is_live); }
        fn next | next_back() { __end_unless(is_live); inner.pull_or(|| { is_live = false; __end() }) }
    }
    /// A chain's first side, which it lets go of when it passes from that to the other.
    struct Head(inner, mut is_live): Silent, RandomAccess {
        fn len(whole) { if is_live { whole } else { 0 } }
        fn start | start_back() { __end_unless(is_live); }
        fn finish() { inner.release(); }
        fn next() { __end_unless(is_live); inner.pull_or(|| { is_live = false; inner.release(); __end() }) }
    }
    /// Its second side.
    struct Tail(inner, mut is_live): Silent, RandomAccess {
        fn len(whole) { if is_live { whole } else { 0 } }
        fn start | start_back() { __end_unless(is_live); }
        fn finish_back() { inner.release(); }
        fn next_back() { __end_unless(is_live); inner.pull_or(|| { is_live = false; inner.release(); __end() }) }
    }

    struct Peekable(inner): Silent, SameLen, Indexable, TrustedLen {}
    /// A `Peekable` that is stepped through. `peeked` is what `inner` last gave, and is still to come if `is_held`.
    struct Peeking(inner, mut peeked, mut is_held): Silent, TrustedLen {
        fn len(whole) { if !is_held { whole } else if peeked.is_some() { whole.saturating_add(1) } else { 0 } }
        fn peek() { if !is_held { peeked = inner.try_pull(); is_held = true; } &peeked }
        fn next() { if !is_held { peeked = inner.try_pull(); } is_held = false; __or_end(__value(peeked)) }
        // The item that was peeked at comes last, and a `None` that was peeked at hides the rest.
        fn next_back() {
            __end_unless(!is_held || peeked.is_some());
            inner.pull_or(|| { __end_unless(is_held); let item = __value(peeked); peeked = None; __or_end(item) })
        }
    }

    /// The runs of a slice from `start` up to `end`, within which neighbours are `alike`.
    struct Runs(all, alike, mut start, mut end) {
        fn next() {
            __end_unless(start < end);
            let (first, mut past) = (start, start + 1);
            while past < end && alike(&all[past - 1], &all[past]) { past += 1; }
            start = past;
            __part(all, first, past - first)
        }
        fn next_back() {
            __end_unless(start < end);
            let (mut first, past) = (end - 1, end);
            while start < first && alike(&all[first - 1], &all[first]) { first -= 1; }
            end = first;
            __part(all, __index(first), past - first)
        }
    }

    // These are `itertools`', which has no way to make `std` trust a length.
    struct Untrusted(inner): Silent, SameLen, Indexable {}
    /// Makes `((a, b), c)` into `(a, b, c)`.
    struct Appended(inner): Silent, SameLen, Indexable, RandomAccess { fn pass(item) { __appended(item) } }
    struct Grouped(inner, like): Silent { fn next() { __tuple(like, |_| inner.pull()) } }
    struct Sliding(inner, like, mut last): Silent, ActiveState {
        fn next() {
            let item = inner.pull();
            // In this order, rustc knows the type before it meets a field.
            if last.is_none() {
                last = Some(__tuple(like, |k| if __is(k, 0) { item } else { inner.pull() }));
            } else {
                last = Some(__shifted(like, __or_end(__value(last)), item));
            }
            __or_end(__value(last))
        }
    }
    struct ZipEq(first, second) {
        fn len(a, b) { a.min(b) }
        fn next() {
            let (a, b) = (first.try_pull(), second.try_pull());
            __check(a.is_some() == b.is_some(), "itertools: .zip_eq() reached end of one iterator before the other");
            (__or_end(a), __or_end(b))
        }
    }

    /// What `entry` makes of each key of a map. A tree's last one is quick to find.
    struct Hashed(keys, entry): Silent, SameLen, TrustedLen { fn pass(key) { entry(key) } }
    struct Ordered(keys, entry): Silent, SameLen, TrustedLen { fn pass(key) { entry(key) } }

    /// The items of a `VecDeque`, each moved out in its turn.
    struct Drained(mut items): Silent, TrustedLen, ActiveState {
        fn len() { items.len() }
        fn next() { __end_unless(items.len() > 0); __take_out(items, 0usize) }
        fn next_back() { __end_unless(items.len() > 0); __take_out(items, ()) }
    }

    /// An argument for a parameter of type `impl Iterator`.
    struct Passed(inner) {}
    /// The items that came across a call.
    struct Listed(inner): Silent, SameLen, Indexable {}

    struct Flatten(rows): Flattens {}
    /// A `Flatten` that is stepped through, whose rows are cheap to make again from their positions.
    struct RowCursor(rows, mut row, mut column): Flattens {
        fn next() {
            loop {
                __end_unless(row < rows.left());
                let (items, i) = (rows.row_again(row), column);
                if i < items.left() { column += 1; break items.at(i); }
                row += 1;
                column = 0;
            }
        }
    }
    /// Any other, which keeps its row in a variable. So that has to be a sequence or an `Option`, and not an iterator.
    struct HeldRow(rows, mut row, mut is_held, mut column): Flattens {
        fn next() {
            loop {
                if !is_held { row = Some(__storable(rows.pull())); is_held = true; }
                let (items, i) = (__items_of(row), column);
                if i < items.left() { column += 1; break items.at(i); }
                is_held = false;
                column = 0;
            }
        }
    }
}
