//! `VecDeque`s and maps of active values.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};

use autodiff_core::{Differentiable, differentiable};
use autodiff_tests::trace::{check_panic, of, seen};

type Curve = BTreeMap<u32, f64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Side {
    Left,
    Right,
}

#[derive(Differentiable)]
struct Filter {
    history: VecDeque<f64>,
    gains: HashMap<String, f64>,
}

#[differentiable(hessian)]
impl Filter {
    fn of(x: &[f64]) -> Self {
        Self {
            history: x[..2].iter().copied().collect(),
            gains: x.iter().enumerate().map(|(i, v)| (i.to_string(), *v)).collect(),
        }
    }

    fn step(&mut self, input: f64) -> f64 {
        self.history.push_front(input * self.gains["input"]);
        if self.history.len() > 3 {
            self.history.pop_back();
        }
        for gain in self.gains.values_mut() {
            *gain *= 1.0 + 0.1 * input;
        }
        self.history.iter().product::<f64>() + self.history.back().unwrap()
    }

    fn weighted(&self) -> f64 {
        let mut total = 0.0;
        for (name, gain) in &self.gains {
            total += gain * gain * name.len() as f64;
        }
        total
    }
}

#[differentiable(hessian)]
fn bootstrapped(x: &[f64]) -> Curve {
    x.iter().enumerate().map(|(i, v)| (100 - 10 * i as u32, v.exp())).collect()
}

#[differentiable(hessian)]
fn before(curve: &Curve, day: u32) -> f64 {
    curve.range(..=day).last().map_or(1.0, |(known, rate)| rate.powi(2) * f64::from(day - known + 1))
}

#[differentiable(hessian)]
fn bump(totals: &mut HashMap<Side, f64>, side: Side, by: f64) {
    totals.entry(side).and_modify(|total| *total *= by).or_insert_with(|| by.sin());
}

#[differentiable(hessian)]
fn skewness(readings: &HashMap<&str, f64>) -> f64 {
    readings.values().map(|v| v * v * v).sum::<f64>() / (readings.len() - 1) as f64 + readings["a"] * readings["b"]
}

curved! { x;
    a_delay_line {
        let mut line: VecDeque<f64> = x[1..4].iter().copied().collect();
        for _ in 0..7 {
            let out = line.pop_front().unwrap();
            line.push_back((x[0] * out + line[0]).sin());
        }
        line.iter().rev().fold(x[4], |acc, v| acc * v + 1.0) * line.front().unwrap()
    }
    a_queue_that_starts_constant {
        let mut queue = VecDeque::new();
        queue.push_back(1.0);
        queue.extend(x.iter().map(|v| v * v));
        queue.insert(2, x[0].sin());
        queue.rotate_left(2);
        queue.rotate_right(6);
        let taken = queue.remove(3).unwrap();
        queue.swap(0, 4);
        queue[1] *= taken;
        if let Some(last) = queue.back_mut() { *last += taken; }
        for v in &mut queue { *v = v.sin(); }
        queue.into_iter().fold(1.0, |acc, v| acc * v + 0.5)
    }
    a_queue_is_cut {
        let mut queue = VecDeque::from(x.to_vec());
        let head: f64 = queue.drain(1..3).product();
        queue.retain(|v| *v > -0.5);
        queue.resize(5, head);
        let mut other = VecDeque::from([x[0], x[1]]);
        queue.append(&mut other);
        queue.truncate(6);
        queue.range(2..).fold(head, |acc, v| (acc * v).sin() + v) + queue.get(9).unwrap_or(&x[0]) * x[1]
    }
    a_queue_becomes_a_vec { let mut queue: VecDeque<f64> = x.to_vec().into(); queue.push_front(x[2] * x[3]); let all = Vec::from(queue); all[0] * all[1].sin() }
    a_queue_of_pairs {
        let (mut open, mut area) = (VecDeque::from([(0, x[0], x[1])]), 0.0);
        while let Some((depth, a, b)) = open.pop_front() {
            if depth == 2 { area = 0.9 * area + (b - a) * a.sin(); } else { open.push_back((depth + 1, a, 0.5 * (a + b))); open.push_back((depth + 1, 0.5 * (a + b), b)); }
        }
        area
    }
    totals_by_key {
        let mut totals = HashMap::new();
        for (i, v) in x.iter().enumerate() { *totals.entry(i % 3).or_insert(0.0) += v * v; }
        totals[&0] * totals.get(&1).copied().unwrap_or(1.0) + totals.get(&7).map_or(x[0], |v| *v) * totals.values().sum::<f64>()
    }
    groups_by_key {
        let mut groups: BTreeMap<String, Vec<f64>> = BTreeMap::new();
        for v in x { groups.entry(format!("{}", *v > 0.0)).or_default().push(v.exp()); }
        groups.iter().fold(x[0], |acc, (name, group)| (acc * name.len() as f64).sin() + group.iter().product::<f64>())
    }
    entries_come_and_go {
        let mut known = BTreeMap::from([(1, x[0]), (2, x[1])]);
        let old = known.insert(1, x[2] * known[&2]).unwrap();
        known.insert(5, old * old);
        if let Some(v) = known.get_mut(&2) { *v *= x[3]; }
        known.extend([(0, x[4]), (9, x[5])]);
        let gone = known.remove(&5).unwrap() + known.remove(&6).unwrap_or(2.0);
        let (key, least) = known.pop_first().unwrap();
        known.retain(|key, v| { *v = v.sin(); *key != 9 });
        known.into_values().fold(gone * least + f64::from(key), |acc, v| acc * v + 1.0)
    }
    a_memo {
        let mut memo: HashMap<u64, f64> = HashMap::with_capacity(4);
        let mut total = 0.0;
        for k in [1, 2, 1, 3, 2] {
            if !memo.contains_key(&k) { memo.insert(k, (x[k as usize] + total).sin()); }
            total += memo[&k] * x[0];
            if k == 3 { memo.clear(); }
        }
        total
    }
    maps_cross_calls {
        let curve = bootstrapped(x);
        let ends = curve.first_key_value().unwrap().1 * curve.values().next_back().unwrap();
        before(&curve, 75) * before(&curve, 10) + ends + curve.keys().count() as f64
    }
    a_map_is_lent_for_writing {
        let mut totals = HashMap::new();
        for (i, v) in x.iter().enumerate() { bump(&mut totals, if i % 3 == 0 { Side::Left } else { Side::Right }, *v); }
        totals[&Side::Left] - totals[&Side::Right] * x[0]
    }
    a_map_is_cloned_and_consumed {
        let first: BTreeMap<Side, f64> = [Side::Right, Side::Left].into_iter().zip(x.iter().copied()).collect();
        let mut second = first.clone();
        for (side, v) in second.iter_mut() { *v *= first[side].sin(); }
        second.into_iter().fold(x[2], |acc, (side, v)| if side == Side::Left { acc * v } else { acc + v })
    }
    the_largest_value {
        let all: HashMap<usize, f64> = x.iter().copied().enumerate().collect();
        let (at, largest) = all.iter().max_by(|a, b| a.1.total_cmp(b.1)).unwrap();
        largest.sin() * (at + 1) as f64
    }
    fields_are_collected { let filter = Filter::of(x); filter.weighted() * filter.history[1] }
    keys_need_no_derive { let all = HashMap::from([(Side::Left, x[0]), (Side::Right, 2.0)]); all[&Side::Left].sin() * all[&Side::Right] }
    maps_of_maps {
        let mut all: HashMap<usize, BTreeMap<usize, f64>> = HashMap::new();
        for i in 0..6 { all.entry(i % 2).or_default().insert(i, x[i].exp()); }
        all.values().map(|row| row.values().product::<f64>()).sum::<f64>() + all[&0][&2]
    }
    sums_and_counts_by_bin {
        let mut bins: BTreeMap<i64, (f64, usize)> = BTreeMap::new();
        for v in x { let bin = bins.entry((v * 1.3).floor() as i64).or_insert((0.0, 0)); bin.0 += v * v; bin.1 += 1; }
        bins.values().map(|(sum, count)| sum * sum / *count as f64).sum()
    }
    fields {
        let gains = HashMap::from([("input".to_owned(), x[0]), ("other".to_owned(), x[1])]);
        let mut filter = Filter { history: VecDeque::new(), gains };
        x.iter().map(|v| filter.step(*v)).sum::<f64>() * filter.weighted()
    }
    constants_beside_active_values {
        let (table, mut counts) = (HashMap::from([(true, 2.0), (false, 3.0)]), HashMap::new());
        for v in x { *counts.entry(*v > 0.0).or_insert(0) += 1; }
        x.iter().map(|v| v.powi(counts[&(*v > 0.0)]) * table[&(*v > 0.0)]).sum::<f64>() + table.values().map(|w| w * x[0]).sum::<f64>()
    }
}

traced! { x, of(6);
    a_fixed_hasher_keeps_its_order {
        let mut all: HashMap<usize, f64, BuildHasherDefault<DefaultHasher>> = (0..7).map(|i| (i, x[i % 6])).collect();
        all.insert(3, x[0] * x[1]);
        let first = all.iter().fold(0.0, |acc, (key, v)| 0.5 * acc + v * seen(*key as f64));
        for i in 7..30 { all.insert(i * i, x[i % 6].sin()); all.remove(&(i / 2)); }
        all.iter().fold(first, |acc, (key, v)| 0.9 * acc + v * seen(*key as f64))
    }
    a_default_is_made_only_where_it_is_needed {
        let mut all = BTreeMap::new();
        for i in 0..6 { *all.entry(i / 2).or_insert_with(|| seen(1.0)) *= x[i] * seen(2.0); }
        all.values().sum()
    }
}

traced! { x, check_panic;
    a_missing_key { let all = BTreeMap::from([(1, x[0])]); all[&2] }
    past_the_end_of_a_queue { let all = VecDeque::from([x[0]]); all[x.len()] }
}

#[test]
fn a_maps_derivatives_have_its_keys() {
    let readings = HashMap::from([("a", 1.0), ("b", 2.0), ("c", 3.0)]);
    assert_eq!(skewness::grad(&readings), HashMap::from([("a", 3.5), ("b", 7.0), ("c", 13.5)]));
    assert_eq!(skewness::jvp(&readings, &HashMap::from([("c", 1.0), ("b", 0.0), ("a", 2.0)])).1, 20.5);
    let hessian = skewness::hessian(&readings);
    assert_eq!([hessian["a"]["a"], hessian["a"]["b"], hessian["b"]["c"], hessian["c"]["c"]], [3.0, 1.0, 0.0, 9.0]);
}

#[test]
#[should_panic(expected = "lacks one of the value's keys")]
fn a_gradient_needs_the_same_keys() {
    before::vjp(&Curve::from([(1, 2.0)]), &mut Curve::from([(2, 0.0)]), 5, 1.0);
}

#[test]
fn a_look_up_does_not_read_the_whole_map() {
    #[differentiable(reverse, forward)]
    fn total(x: &[f64]) -> f64 {
        let curve: Curve = (0..20_000).map(|day| (day, x[0])).collect();
        let mut line: VecDeque<f64> = curve.values().copied().collect();
        for day in 0..20_000 {
            let out = line.pop_front().unwrap();
            line.push_back(out * before(&curve, day));
        }
        line[0]
    }
    // A quadratic derivative would take minutes.
    assert_eq!(total::grad(&[2.0]), [12.0]);
    assert_eq!(total::jvp(&[2.0], &[1.0]).1, 12.0);
}

curved! { x;
    a_deque_is_converted_before_it_is_active {
        let mut lengths = vec![0.5; 2];
        let mut queue = VecDeque::from(lengths.clone());
        queue.push_front(0.75);
        let mut all = Vec::from(queue);
        (all[1], lengths[0]) = (x[0], x[1]);
        all[0] * all[1] * lengths[0]
    }
}
