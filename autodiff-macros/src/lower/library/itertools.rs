//! The common methods of the `itertools` crate. `like` is a tuple as long as those that the method gives.

use super::Definition;

#[rustfmt::skip]
pub const METHODS: &[Definition] = definitions! {
    impl Iterator {
        #[Itertools] #[Telling] fn collect_vec(self) { self.collect() }
        #[Itertools] fn zip_eq(self, other) -> ZipEq;
        #[Itertools] #[Ambiguous] fn sorted | sorted_unstable(self) -> Iter;
        #[Itertools] #[Ambiguous]
        fn sorted_by | sorted_by_key | sorted_by_cached_key | sorted_unstable_by | sorted_unstable_by_key(self, order) -> Iter;
        #[Itertools] fn position_max_by(self, order) { self.enumerate().max_by(|a, b| order(&a.1, &b.1)).map(|best| best.0) }
        #[Itertools] fn position_min_by(self, order) { self.enumerate().min_by(|a, b| order(&a.1, &b.1)).map(|best| best.0) }

        #[Itertools] #[Tuples] fn tuple_windows(self, like) -> Iter {
            if self.is_indexed() {
                __Untrusted(__parts(self.left().saturating_sub(__arity(like) - 1), |i| __tuple(like, |k| self.item(i + k))))
            } else {
                __Sliding(self, like, __nothing_held())
            }
        }
        #[Itertools] #[Tuples] fn circular_tuple_windows(self, like) -> Iter {
            let (items, len) = (self.__positioned(), self.left());
            __Untrusted(__parts(len, |i| __tuple(like, |k| items.item((i + k) % len))))
        }
        #[Itertools] #[Tuples] #[Ambiguous] fn tuples(self, like) -> Iter {
            if self.is_indexed() {
                __Untrusted(__parts(self.left() / __arity(like), |i| __tuple(like, |k| self.item(i * __arity(like) + k))))
            } else {
                __Grouped(self.fuse(), like)
            }
        }
        #[Itertools] #[Tuples] fn collect_tuple(self, like) {
            let mut rest = self;
            let all = __tuple_or_return(like, |_| rest.next());
            if rest.next().is_some() { return None; }
            Some(all)
        }
        #[Itertools] #[Tuples] fn tuple_combinations(self, like) -> Iter {
            let (items, len) = (self.__positioned(), self.left());
            if __is(__arity(like), 2) {
                (0usize..len).flat_map(|i| __parts(len - i - 1, |j| (items.item(i), items.item(i + 1 + j))))
            } else {
                __refuse("only pairs of active values can be combined; write nested loops")
            }
        }
        #[Itertools] fn cartesian_product(self, other) -> Iter {
            let columns = other.__positioned();
            self.__positioned().flat_map(|row| __Zip(__repeated(row), columns))
        }
        // The same, in one loop whose items have positions.
        fn __grid(self, other) -> Iter {
            let (rows, columns, width) = (self.__positioned(), other.__positioned(), other.left());
            __Untrusted(__parts(rows.left() * width, |i| (rows.item(i / width), columns.item(i % width))))
        }
        fn __positioned(self) {
            if self.is_exhaustible() { self } else { __refuse("this needs the position of each item, which an earlier adaptor has lost; `collect` them first") }
        }
    }
};
