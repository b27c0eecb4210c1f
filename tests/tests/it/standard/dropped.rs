//! When an iterator of constants is dropped, with the items that it has left.

#![allow(clippy::never_loop, reason = "a loop that is left at once is the point")]

use autodiff_tests::trace::{Guard, of, seen};

/// It has a destructor of its own, as well as its items'.
fn guards(first: f64) -> impl Iterator<Item = Guard> {
    let own = Guard(first + 0.5);
    vec![Guard(first), Guard(first + 1.0), Guard(first + 2.0)].into_iter().inspect(move |_| _ = &own)
}

traced! { x, of(6);
    loop_that_ends {
        let mut s = 0.0;
        for guard in guards(1.0) { s += guard.0 * x[0] * seen(8.0); }
        s * seen(9.0)
    }
    loop_that_breaks {
        let mut s = 0.0;
        for guard in guards(1.0) { s += guard.0 * x[0]; break; }
        s * seen(9.0)
    }
    loop_that_is_left_from_further_in {
        let mut s = 0.0;
        'rows: for v in x {
            let _row = Guard(7.0);
            for guard in guards(1.0) {
                s += guard.0 * v * seen(8.0);
                if *v > 1.0 { return s * seen(6.0); } else if *v > 0.0 { continue 'rows; }
            }
            s *= seen(5.0);
        }
        s * seen(9.0)
    }
    loop_over_a_variable {
        let (items, mut s) = (guards(1.0).zip(guards(4.0)).enumerate().map(|(i, (a, b))| a.0 * b.0 * x[i]), 0.0);
        for v in items { s += v * seen(8.0); break; }
        s * seen(9.0)
    }
    loop_over_moved_elements {
        let mut s = 0.0;
        for (guard, v) in vec![Guard(1.0), Guard(2.0), Guard(3.0)].into_iter().zip(x) { s += guard.0 * v; break; }
        s * seen(9.0)
    }
    loop_over_a_borrowed_iterator {
        let (mut items, mut s) = (guards(1.0), 0.0);
        for guard in &mut items { s += guard.0 * x[0]; break; }
        s * seen(9.0)
    }
    search_that_stops {
        let found = guards(1.0).map(|guard: Guard| guard.0 * x[0]).find(|v| v.abs() > 1e-9).unwrap();
        let second = guards(4.0).map(|guard: Guard| guard.0 * x[1]).nth(1).unwrap();
        found * second * seen(9.0)
    }
    closure_drops_its_item {
        let mut s = 0.0;
        for v in vec![Guard(1.0), Guard(2.0)].into_iter().map(|guard| guard.0 * x[0]) { s += v * seen(8.0); }
        s + guards(3.0).filter_map(|guard: Guard| Some(guard.0 * x[1])).map(|v| v * seen(7.0)).sum::<f64>()
    }
    first_side_of_a_chain_that_is_stepped_through {
        let first = vec![Guard(1.0), Guard(2.0)].into_iter().take(1).map(|guard| guard.0 * x[0]);
        let mut items = first.chain(guards(3.0).map(|guard: Guard| guard.0 * x[1]));
        let s = items.next().unwrap() * seen(7.0) + items.next().unwrap() * seen(8.0);
        s + items.sum::<f64>() * seen(9.0)
    }
    first_side_of_a_chain {
        let mut s = 0.0;
        for v in guards(1.0).take(2).map(|guard: Guard| guard.0 * x[0]).chain(x.iter().copied()) { s += v * seen(8.0); }
        s
    }
}
