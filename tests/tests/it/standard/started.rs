//! Chains that start with a call, whose type the macro cannot see.

use autodiff_tests::trace::{of, seen};

fn samples() -> impl DoubleEndedIterator<Item = f64> + ExactSizeIterator {
    [0.5, -0.7, 0.9, 1.1].iter().map(|c| c * seen(*c))
}

fn corners() -> [f64; 3] {
    [0.5, -0.7, 0.9]
}

traced! { x, of(6);
    single_items {
        let (a, b) = samples().map(|c: f64| c * x[0]).zip(x).nth(1).unwrap();
        a * b + samples().map(|c: f64| c * x[1]).next_back().unwrap() * samples().map(|c: f64| c * x[2]).take(3).last().unwrap()
    }
    reductions {
        let folded = samples().map(|c: f64| c * x[0]).reduce(|a, b| a * b + x[1]).unwrap();
        let greatest = samples().map(|c: f64| c * x[2]).max_by(|a, b| a.total_cmp(b)).unwrap();
        folded * greatest + samples().take(3).reduce(|a, b| a * x[3] + b).unwrap()
    }
    counts { x[0] * samples().map(|c: f64| c * x[1]).filter(|v| *v > 0.0).count() as f64 }
    searches { samples().zip(x).find_map(|(c, v)| (c < 0.0).then_some(c * v)).unwrap() }
    mapped_array_is_no_iterator { *corners().map(|c: f64| c * x[0]).last().unwrap() }
}
