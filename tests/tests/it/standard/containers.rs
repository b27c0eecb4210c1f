//! The methods of slices, `Vec`s, `Option`s and `Result`s.

use std::cmp::Ordering;

use autodiff_core::detach;

use autodiff_tests::trace::{Guard, check_panic, check_refusal, of, seen};

/// Its `cmp` and its `lt` disagree, so the order shows which was called.
#[derive(PartialEq, Eq, PartialOrd)]
struct Contrary(i32);

#[expect(clippy::derive_ord_xor_partial_ord, reason = "that is its purpose")]
impl Ord for Contrary {
    fn cmp(&self, other: &Self) -> Ordering {
        other.0.cmp(&self.0)
    }
}

traced! { x, of(50);
    unstable_ties_of_large_elements {
        let mut rows: Vec<[f64; 16]> = x.iter().map(|v| [*v; 16]).collect();
        rows.sort_unstable_by_key(|row| row[0] as i32);
        rows.iter().fold(0.0, |s, row| 0.9 * s + row[1])
    }
    unstable_ties_of_elements_that_are_not_copy {
        let mut boxes: Vec<Box<f64>> = x.iter().map(|v| Box::new(*v)).collect();
        boxes.sort_unstable_by_key(|v| **v as i32);
        boxes.iter().fold(0.0, |s, v| 0.9 * s + **v)
    }
    comparisons_of_a_stable_sort {
        let mut pairs: Vec<(f64, f64)> = x.iter().map(|v| (*v, v * v)).collect();
        pairs.sort_by(|a, b| { seen(a.0 - b.0); a.0.total_cmp(&b.0) });
        pairs.iter().fold(0.0, |s, pair| 0.9 * s + pair.1)
    }
}

traced! { x, of(6);
    cached_keys {
        let mut v = x.to_vec();
        v.sort_by_cached_key(|e| { seen(*e); *e as i32 });
        v.iter().fold(0.0, |s, e| 0.5 * s + e)
    }
    keys_are_compared_as_std_does {
        let mut v = x.to_vec();
        v.sort_by_key(|e| Contrary(*e as i32));
        v[0] * v[1] + x.iter().max_by_key(|e| Contrary(**e as i32)).unwrap() * x.iter().min_by_key(|e| Contrary(**e as i32)).unwrap()
    }
    dedup_by_key {
        let mut v = x.to_vec();
        v.dedup_by_key(|e| seen(detach(*e)) * *e > 0.0);
        v.iter().fold(0.0, |s, e| 0.5 * s + e)
    }
    constants_are_dropped_in_order {
        let mut guards: Vec<Guard> = (0..6).map(|i| Guard(f64::from(i))).collect();
        guards.retain(|guard| x[guard.0 as usize] * seen(8.0) < 1.0);
        guards.resize(x.len(), Guard(7.0));
        let tail = guards.split_off(x.len() - 1);
        let drained: f64 = guards.drain(x.len() - 3..).take(1).map(|guard| guard.0 * x[1]).sum();
        guards.truncate(usize::from(x[0] > 0.0));
        let len = guards.len() as f64 + tail[0].0 * drained;
        guards.clear();
        x[0] * seen(9.0) + len
    }
}

traced! { x, check_panic;
    unwrap_of_none { *x.get(9).unwrap() }
    expect_of_an_error { let root: Result<f64, &str> = x.get(9).copied().ok_or("short"); root.expect("a root") }
}

type Samples = Vec<f64>;

traced! { x, |f, reverse, forward| check_refusal("keep the limit", f, reverse, forward);
    capacity_behind_an_alias {
        #[autodiff_core::differentiable(reverse, forward)]
        fn squares(x: &[f64]) -> Samples { x.iter().map(|v| v * v).collect() }
        let v = squares(x);
        v[0] * v.capacity() as f64
    }
}
