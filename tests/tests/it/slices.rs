//! The less common ways to take a slice apart.

use autodiff_tests::trace::{of, seen};

fn halves() -> impl Iterator<Item = f64> {
    (1..).map(|i| 0.5 * seen(f64::from(i)))
}

curved! { x;
    a_median { let mut all = x.to_vec(); let (below, median, above) = all.select_nth_unstable_by(2, f64::total_cmp); *median *= below[0]; median.sin() * above[1] + all[2] * all[5] }
    a_quantile_by_key { let mut all: Vec<(i64, f64)> = x.iter().map(|v| ((v * 7.3) as i64, v.exp())).collect(); all.select_nth_unstable_by_key(4, |pair| pair.0); all[4].1 * all[0].1 }
    runs { x.chunk_by(|a, b| a <= b).enumerate().map(|(i, run)| run.iter().product::<f64>().sin() * (i + 1) as f64).sum() }
    runs_from_the_back { x.chunk_by(|a, b| a * b > 0.0).rev().take(2).fold(x[0], |acc, run| (acc * run[0]).sin()) }
    runs_that_are_written { let mut all = x.to_vec(); for run in all.chunk_by_mut(|a, b| a < b) { run[0] *= run[run.len() - 1]; } all[0] * all[3].sin() + all[5] }
    arrays { let (rows, rest) = x[1..].as_chunks::<2>(); rows.iter().map(|[a, b]| a * b.sin()).sum::<f64>() * rest[0] }
    a_chunk_has_its_patterns_length { let [a, b] = x.first_chunk().unwrap(); let Some((_, [c, d, e])) = x.split_last_chunk() else { return 0.0 }; a * b + c * d * e }
    popped_if { let mut all = x.to_vec(); let last = all.pop_if(|v| *v > 0.0).inspect(|v| assert!(*v > 0.0)); last.unwrap_or(x[0]) * all[all.len() - 1] }
    spliced { let mut all = x.to_vec(); let old: Vec<f64> = all.splice(1..3, [x[0] * x[1], 2.0, x[5].sin()]).collect(); all[1] * all[3] * all[6] + old[1] * old[0] }
}

traced! { x, of(6);
    spliced_with_effects { let mut all = x.to_vec(); all.splice(..2, x.iter().map(|v| v * seen(1.0))); all[5] * all[6] }
    runs_are_found_as_they_are_asked_for { x.chunk_by(|a, b| a * seen(1.0) <= *b).take(2).map(|run| run[0] * seen(2.0)).sum() }
    a_mapped_iterator_of_constants { let mut terms = halves().map(|c| c * x[0]); let first = terms.next().unwrap(); first * terms.take(2).sum::<f64>() * x[1] }
}
