//! The methods of slices, `Vec`s, arrays, `Option`s and `Result`s.

use super::Definition;

pub const METHODS: &[Definition] = definitions! {
    impl Slice {
        #[Primitive] fn to_vec | to_owned(&self);
        #[Primitive] fn swap(&mut self, i, j);
        fn sort | sort_unstable(&mut self);
        fn sort_by | sort_by_key | sort_by_cached_key | sort_unstable_by | sort_unstable_by_key(&mut self, order);

        fn first | first_mut(&self) -> Part { if self.len() > 0 { Some(__borrow(self[0])) } else { None } }
        fn last | last_mut(&self) -> Part { if self.len() > 0 { Some(__borrow(self[self.len() - 1])) } else { None } }
        fn get | get_mut(&self, i) -> Part { if __index(i) < self.len() { Some(__borrow(self[__index(i)])) } else { None } }
        fn get | get_mut(&self, a..b) -> Part { if a <= b && b <= self.len() { Some(__borrow(self[a..b])) } else { None } }
        fn split_at | split_at_mut(&self, at) -> Part { (__borrow(self[..at]), __borrow(self[at..])) }
        fn split_at_checked | split_at_mut_checked(&self, at) -> Part {
            if at <= self.len() { Some((__borrow(self[..at]), __borrow(self[at..]))) } else { None }
        }
        fn split_first | split_first_mut(&self) -> Part {
            if self.len() > 0 { Some((__borrow(self[0]), __borrow(self[1..]))) } else { None }
        }
        fn split_last | split_last_mut(&self) -> Part {
            if self.len() > 0 { Some((__borrow(self[self.len() - 1]), __borrow(self[..self.len() - 1]))) } else { None }
        }

        // A view cannot have an array's type, or span several rows, so these lend a copy.
        fn __chunk(&self, like) -> Part { let chunk = self.get(..like.len()).map(|part| __array(like, part)); chunk.as_ref() }
        fn __last_chunk(&self, like) -> Part { self[self.len().saturating_sub(like.len())..].__chunk(like) }
        fn first_chunk<like>(&self) -> Part { self.__chunk(like) }
        fn last_chunk<like>(&self) -> Part { self.__last_chunk(like) }
        fn split_first_chunk<like>(&self) -> Part { self.__chunk(like).zip(self.get(like.len()..)) }
        fn split_last_chunk<like>(&self) -> Part {
            self.get(..self.len().saturating_sub(like.len())).zip(self.__last_chunk(like))
        }
        fn as_flattened(&self) -> Part {
            let mut all = Vec::new();
            for i in 0..self.len() { all.__extend_with_copies(&self[i]); }
            let all = all;
            all.as_slice()
        }

        fn __all(&self) { __borrow(self[..]) }

        fn iter | iter_mut(&self) -> Iter;
        fn into_iter(self) -> Iter;
        fn windows(&self, size) -> Iter {
            let (total, size) = (self.len(), __above_zero(size, "the size of a window"));
            __parts(total.saturating_sub(size - 1), |i| __part(self, i, size))
        }
        fn chunks | chunks_mut(&self, size) -> Iter {
            let (total, size) = (self.len(), __above_zero(size, "the size of a chunk"));
            __parts(total.div_ceil(size), |i| { let start = i * size; __part(self, start, size.min(total - start)) })
        }
        fn chunks_exact | chunks_exact_mut(&self, size) -> Iter {
            let (total, size) = (self.len(), __above_zero(size, "the size of a chunk"));
            __parts(total / size, |i| __part(self, i * size, size), || __part(self, total - total % size, total % size))
        }
        fn rchunks | rchunks_mut(&self, size) -> Iter {
            let (total, size) = (self.len(), __above_zero(size, "the size of a chunk"));
            __parts(total.div_ceil(size), |i| { let end = total - i * size; let len = size.min(end); __part(self, end - len, len) })
        }
        fn rchunks_exact | rchunks_exact_mut(&self, size) -> Iter {
            let (total, size) = (self.len(), __above_zero(size, "the size of a chunk"));
            __parts(total / size, |i| __part(self, total - i * size - size, size), || __part(self, 0, total % size))
        }

        fn clone_from(&mut self, source) { *self = source.clone(); }
        fn fill(&mut self, value) { for element in self { *element = value.clone(); } }
        fn fill_with(&mut self, make) { for element in self { *element = make(); } }
        fn copy_from_slice | clone_from_slice(&mut self, source) {
            for i in 0..__same_length(self, source) { self[i] = source[i].clone(); }
        }
        fn swap_with_slice(&mut self, other) {
            for i in 0..__same_length(self, other) { core::mem::swap(&mut self[i], &mut other[i]); }
        }
        fn copy_within(&mut self, a..b, to) {
            let len = self[a..b].len();
            let _ = &self[to..to + len];
            if to <= a { for i in 0..len { self[to + i] = self[a + i]; } }
            else { for i in (0..len).rev() { self[to + i] = self[a + i]; } }
        }
        fn reverse(&mut self) { let len = self.len(); for i in 0..len / 2 { self.swap(i, len - 1 - i); } }
        fn rotate_left(&mut self, by) { self[..by].reverse(); self[by..].reverse(); self.reverse(); }
        fn rotate_right(&mut self, by) { let rest = self[by..].len(); self.rotate_left(rest); }
        fn __apply_swaps(&mut self, swaps) { for k in 0..swaps.len() { self.swap(swaps[k].0, swaps[k].1); } }
        fn concat(&self) { let mut all = Vec::new(); for i in 0..self.len() { all.extend_from_slice(&self[i]); } all }
        fn repeat(&self, times) { let mut all = Vec::new(); for _ in 0..__index(times) { all.extend_from_slice(self); } all }

        fn select_nth_unstable(&mut self, at);
        fn select_nth_unstable_by | select_nth_unstable_by_key(&mut self, at, order);
        fn __around(&mut self, at) -> Part { (__borrow(self[..at]), __borrow(self[at]), __borrow(self[at + 1..])) }
        fn chunk_by | chunk_by_mut(&self, alike) -> Iter { __Runs(self, alike, 0usize, self.len()) }
        fn as_chunks<like>(&self) -> Part {
            let (mut all, size) = (Vec::new(), __above_zero(like.len(), "the size of a chunk"));
            for chunk in self.chunks_exact(size) { all.push(__array(like, chunk)); }
            let all = all;
            (all.as_slice(), &self[self.len() - self.len() % size..])
        }
        #[Refused] fn first_chunk_mut | last_chunk_mut | split_first_chunk_mut | split_last_chunk_mut(&self);
        #[Refused] fn as_chunks_mut | as_flattened_mut | get_disjoint_mut(&self);
        #[Refused] fn as_ptr | as_mut_ptr | as_ptr_range | as_mut_ptr_range | get_unchecked | get_unchecked_mut(&self);
    }

    impl Vec {
        #[Primitive] fn len | is_empty(&self);
        #[Primitive] fn push | reserve(&mut self, argument);
        // `__pop` is `pop` on a vector that is not empty.
        #[Primitive] fn __pop | shrink_to_fit(&mut self);
        fn capacity | as_ref | as_mut(&self);
        fn into_boxed_slice(self);

        fn as_slice | as_mut_slice(&self) -> Part { __borrow(self[..]) }
        fn pop(&mut self) { if self.len() > 0 { Some(self.__pop()) } else { None } }
        fn pop_if(&mut self, test) { if self.len() > 0 && test(__borrow(self[self.len() - 1])) { Some(self.__pop()) } else { None } }
        fn truncate(&mut self, len) { for _ in __index(len)..self.len() { self.__pop(); } }
        fn clear(&mut self) { self.truncate(0); }
        fn resize(&mut self, len, value) { self.truncate(len); for _ in self.len()..__index(len) { self.push(value.clone()); } }
        fn resize_with(&mut self, len, make) { self.truncate(len); for _ in self.len()..__index(len) { self.push(make()); } }
        fn insert(&mut self, at, value) {
            let _ = &self[at..];
            self.push(value);
            for i in (at..self.len() - 1).rev() { self.swap(i, i + 1); }
        }
        fn remove(&mut self, at) { let _ = &self[at..at + 1]; for i in at + 1..self.len() { self.swap(i - 1, i); } self.__pop() }
        fn swap_remove(&mut self, at) { self.swap(at, self.len() - 1); self.__pop() }
        fn extend(&mut self, items) { for item in items.into_iter().gathered() { self.push(__value(item)); } }
        fn extend_from_slice(&mut self, items) { for i in 0..items.len() { self.push(items[i].clone()); } }
        fn __extend_with_copies(&mut self, items) { for i in 0..items.len() { self.push(__value(items[i])); } }
        fn extend_from_within(&mut self, a..b) { let _ = &self[a..b]; for i in a..b { self.push(self[i].clone()); } }
        fn append(&mut self, other) { self.__extend_with_copies(other); other.clear(); }
        fn split_off(&mut self, at) { let tail = self[at..].to_vec(); self.truncate(at); tail }
        fn drain(&mut self, a..b) -> Iter { self.__drained(a, b).into_iter() }
        fn splice(&mut self, a..b, items) {
            let (removed, items) = (self[a..b].to_vec(), items.into_iter());
            let mut tail = self.split_off(b);
            self.truncate(a);
            self.extend(items);
            self.append(&mut tail);
            // `std` takes the new items only once the old ones are done with.
            if items.is_observable() {
                __parts(b - a, |_| __refuse("the removed items cannot be used here; `collect` the new ones first"))
            } else {
                removed.into_iter()
            }
        }
        fn __drained(&mut self, a, b) {
            let drained = self[a..b].to_vec();
            for i in b..self.len() { self.swap(i - (b - a), i); }
            self.truncate(self.len() - (b - a));
            drained
        }
        fn retain | retain_mut(&mut self, keep) {
            let mut kept = 0;
            for i in 0..self.len() { if keep(__borrow(self[i])) { self.swap(kept, i); kept += 1; } }
            self.truncate(kept);
        }
        fn __retain_constants(&mut self, keep) { for item in self.__drained(0, self.len()) { if keep(&item) { self.push(item); } } }
        fn dedup(&mut self) { self.dedup_by(|a, b| *a == *b); }
        fn dedup_by_key(&mut self, key) { self.dedup_by(|a, b| key(a) == key(b)); }
        fn dedup_by(&mut self, same) {
            let mut kept = self.len().min(1);
            for i in 1..self.len() { if !same(__borrow(self[i]), __borrow(self[kept - 1])) { self.swap(kept, i); kept += 1; } }
            self.truncate(kept);
        }
    }

    impl Array {
        fn map(self, f);
        fn as_slice | as_mut_slice | as_ref | as_mut(&self);
    }

    impl Option {
        fn iter | iter_mut(&self) -> Iter;
        fn is_some | is_ok(&self) { __is_some(self) }
        fn is_none | is_err(&self) { !__is_some(self) }
        fn is_some_and | is_ok_and(self, test) { if let Some(value) = self { test(value) } else { false } }
        fn is_none_or(self, test) { if let Some(value) = self { test(value) } else { true } }
        fn unwrap(self) { let Some(value) = self else { __fail(self) }; value }
        fn expect(self, message) { let Some(value) = self else { __fail(self, message) }; value }
        fn unwrap_or(self, default) { if let Some(value) = self { value } else { default } }
        fn unwrap_or_else(self, default) { if let Some(value) = self { value } else { __recover(self, default) } }
        fn unwrap_or_default(self) { if let Some(value) = self { value } else { __default() } }
        fn map(self, f) { if let Some(value) = self { Some(f(value)) } else { None } }
        fn map_or(self, default, f) { if let Some(value) = self { f(value) } else { default } }
        fn map_or_else(self, default, f) { if let Some(value) = self { f(value) } else { __recover(self, default) } }
        fn map_err(self, f) { match self { Ok(value) => Ok(value), Err(error) => Err(f(error)) } }
        fn __map_value(self, f) { __success(f(self?)) }
        // These see only the failure. Most are `anyhow`'s and `eyre`'s.
        #[Primitive] fn context | with_context | wrap_err | wrap_err_with | ok_or_eyre | inspect_err(self, context);
        fn inspect(self, f) { let all = self; if let Some(value) = &all { f(value); } all }
        fn and_then(self, f) { f(self?) }
        fn and(self, other) { self?; other }
        fn xor(self, other) { if self.is_none() { other } else if other.is_none() { self } else { None } }
        fn or(self, other) { if self.is_some() { self } else { other } }
        fn or_else(self, other) { if let Some(value) = self { __success(value) } else { __recover(self, other) } }
        fn filter(self, test) { if let Some(value) = self { if test(&value) { Some(value) } else { None } } else { None } }
        fn zip(self, other) { if let (Some(a), Some(b)) = (self, other) { Some((a, b)) } else { None } }
        fn unzip(self) { if let Some((a, b)) = self { (Some(a), Some(b)) } else { (None, None) } }
        fn flatten(self) { self? }
        fn ok(self) { if let Some(value) = self { Some(value) } else { None } }
        fn ok_or(self, error) { if let Some(value) = self { Ok(value) } else { Err(error) } }
        fn ok_or_else(self, error) { if let Some(value) = self { Ok(value) } else { Err(error()) } }
        fn as_ref | as_mut(&self) { if let Some(value) = self { Some(value) } else { None } }
        fn as_deref | as_deref_mut(&self) { if let Some(value) = self { Some(__target(value)) } else { None } }
        fn copied | cloned(self) { if let Some(value) = self { Some(value.clone()) } else { None } }
        fn take(&mut self) { __opened(core::mem::replace(self, None)) }
        fn take_if(&mut self, test) { if self.as_mut().is_some_and(test) { self.take() } else { None } }
        fn replace(&mut self, value) { __opened(core::mem::replace(self, Some(value))) }
        fn insert(&mut self, value) { *self = Some(value); self.as_mut().unwrap() }
        fn get_or_insert(&mut self, value) { if self.is_none() { *self = Some(value); } self.as_mut().unwrap() }
        fn get_or_insert_with(&mut self, make) { if self.is_none() { *self = Some(make()); } self.as_mut().unwrap() }
    }

    impl Bool {
        fn then(self, make) { if self { Some(make()) } else { None } }
        fn then_some(self, value) { if self { Some(value) } else { None } }
    }

    impl Mem {
        fn swap(a, b) { let old = __value(*a); *a = __value(*b); *b = old; }
        fn replace(place, value) { __replace(place, value) }
        fn take(place) { __replace(place, __default()) }
        fn __replace_copy(place, value) { let old = __value(*place); *place = value; old }
    }
};
