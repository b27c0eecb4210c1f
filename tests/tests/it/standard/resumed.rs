//! What an iterator has left after part of it was used.

use std::iter;

use autodiff_core::detach;

use autodiff_tests::trace::{of, seen};

traced! { x, of(6);
    by_value_on_a_reference {
        let mut items = x.iter();
        let head: f64 = (&mut items).take(2).product();
        let lent = &mut items;
        let next: f64 = lent.take(1).sum();
        let more: f64 = Iterator::take(&mut items, 1).sum();
        head * next.sin() + more * items.fold(0.0, |s, v| 0.5 * s + v)
    }
    reference_to_a_temporary { let items = &mut x.iter(); items.next().unwrap() * items.next().unwrap().sin() }
    searches_from_the_back {
        let mut items = x.iter().map(|v| v * seen(detach(*v)));
        let at = items.rposition(|v| v < 0.0).unwrap_or(9) as f64;
        let found = items.rfind(|v| *v > 0.0).unwrap_or(2.0);
        at * found + items.len() as f64 * items.sum::<f64>()
    }
    take_while_stays_finished {
        let mut rest = x.iter();
        let mut head = rest.by_ref().take_while(|v| seen(detach(**v)) * **v > 0.0);
        let mut s = 0.0;
        for _ in 0..5 { s = 0.5 * s + head.next().copied().unwrap_or(1.0); }
        s + rest.sum::<f64>()
    }
    map_while_goes_on_unless_fused {
        let positive = |v: &f64| (*v > 0.0).then_some(v * v);
        let (mut open, mut fused) = (x.iter().map_while(positive), x.iter().map_while(positive).fuse());
        let mut chained = x.iter().map_while(positive).chain(x.iter().map_while(positive));
        let mut s = x[0];
        for _ in 0..6 { s = 0.5 * s + open.next().unwrap_or(1.0) * fused.next().unwrap_or(2.0) + chained.next().unwrap_or(3.0); }
        s
    }
    take_counts_a_failed_next {
        let mut items = x.iter().map_while(|v| (*v > 0.0).then_some(*v)).take(4);
        let mut s = x[0];
        for v in &mut items { s += v * v; }
        s *= items.by_ref().sum::<f64>() + 1.0;
        s + items.sum::<f64>()
    }
    take_counts_a_failed_nth {
        let mut items = x.iter().map_while(|v| (*v > 0.0).then_some(*v)).take(4).enumerate();
        let third = items.nth(2).map_or(x[0], |(_, v)| v);
        third + items.map(|(i, v)| v * v + i as f64).sum::<f64>()
    }
    skip_and_step_by_pass_over_items_when_asked {
        let mut rest = x.iter();
        let mut odd = rest.by_ref().skip(1).step_by(2);
        let s = odd.next().unwrap() * odd.next().unwrap();
        s + rest.nth(1).unwrap().sin() + rest.nth(5).map_or(rest.len() as f64, |v| *v)
    }
    chain_from_both_ends {
        let mut items = x[..2].iter().chain(&x[3..]).map(|v| v * seen(detach(*v)));
        let (last, second) = (items.nth_back(1).unwrap(), items.nth(1).unwrap());
        last * second + items.rev().fold(0.0, |s, v| 0.5 * s + v)
    }
    peeked_item_comes_last_from_the_back {
        let mut items = x.iter().map(|v| v * seen(detach(*v))).peekable();
        let first = *items.peek().unwrap();
        let len = items.len() as f64;
        let last = items.next_back().unwrap();
        first * last * len + items.rev().fold(0.0, |s, v| 0.5 * s + v)
    }
    flatten_after_a_filter {
        let rows = [[x[0], x[1]], [x[2], x[3]], [x[4], x[5]]];
        let mut cells = rows.iter().filter(|row| seen(detach(row[0])) * row[0] < 1.5).flatten();
        let first = cells.find(|v| **v > 0.0).unwrap_or(&x[0]);
        let second = cells.next().unwrap_or(&x[1]);
        first * second.sin() + cells.fold(0.0, |s, v| 0.5 * s + v)
    }
    flat_map_of_vectors {
        let mut items = x.iter().flat_map(|v| vec![v * seen(detach(*v)), v * v]);
        let third = items.nth(2).unwrap();
        third * seen(9.0) * items.take(4).sum::<f64>()
    }
    flat_map_whose_rows_count {
        let mut items = x.chunks(3).flat_map(|row| row.iter().map(|v| v * v).enumerate());
        let (i, first) = items.nth(1).unwrap();
        first * i as f64 + items.map(|(i, v)| v * i as f64).sum::<f64>()
    }
    clones_have_their_own_state {
        let mut count = 0.0;
        let mut items = x.iter().map(move |v| { count += 1.0; v * count }).scan(x[0], |s, v| { *s += v; Some(*s) }).skip(1);
        let first = items.next().unwrap();
        first * items.clone().take(2).sum::<f64>() + items.step_by(2).sum::<f64>()
    }
    successors_run_one_ahead {
        let mut items = iter::successors(Some(x[0]), |p| Some(p.cos() * x[1] * seen(detach(*p))));
        items.nth(1).unwrap() * seen(9.0) + items.take(2).sum::<f64>()
    }
}

traced! { x, of(2);
    a_named_iterator_of_constants_is_searched_by_an_active_value {
        let table = [0.25, 0.5, 1.0, 2.0, 4.0];
        let mut rest = table.iter().copied();
        let last = rest.rfind(|step| *step < 3.0 + x[0].sin() * 0.5).unwrap_or(0.0);
        let folded = rest.try_fold(0.5, |total, step| (step < 0.4 + 0.01 * x[1].sin()).then_some(total + step));
        last * x[0] + folded.unwrap_or(3.0) * rest.next().unwrap_or(7.0) * x[1]
    }
}
