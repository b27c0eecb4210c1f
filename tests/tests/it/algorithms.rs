//! Numeric code as people write it.

use std::f64::consts::PI;

use crate::weigh;

programs! { x;
    softmax_cross_entropy {
        let max = x.iter().cloned().fold(f64::MIN, f64::max);
        let exps: Vec<_> = x.iter().map(|v| (v - max).exp()).collect();
        let total = exps.iter().sum::<f64>();
        -exps.iter().map(|e| e / total).zip([0.0, 0.25, 0.75]).map(|(p, t)| t * p.ln()).sum::<f64>()
    }
    welford_variance {
        let (mut n, mut mean, mut m2) = (0u32, 0.0, 0.0);
        for &v in x { n += 1; let delta = v - mean; mean += delta / f64::from(n); m2 += delta * (v - mean); }
        m2 / (n - 1) as f64
    }
    pivoted_determinant {
        let mut a = [[x[0], x[1], x[2]], [x[3], x[4], x[5]], [1.0, x[0] * x[1], 2.0]];
        let mut det = 1.0;
        for k in 0..3 {
            let p = (k..3).max_by(|&i, &j| a[i][k].abs().partial_cmp(&a[j][k].abs()).unwrap()).unwrap();
            if p != k { a.swap(p, k); det = -det; }
            det *= a[k][k];
            for i in k + 1..3 { let f = a[i][k] / a[k][k]; for j in k..3 { a[i][j] -= f * a[k][j]; } }
        }
        det
    }
    cholesky {
        let n = 3;
        let mut l = vec![vec![0.0f64; n]; n];
        for i in 0..n {
            for j in 0..=i {
                let s: f64 = (0..j).map(|k| l[i][k] * l[j][k]).sum();
                l[i][j] = if i == j { (9.0 + x[i] - s).sqrt() } else { (x[i + j + 2] - s) / l[j][j] };
            }
        }
        l.iter().enumerate().map(|(i, row)| row[i].ln()).sum()
    }
    runge_kutta {
        let rhs = |[q, p]: [f64; 2]| [p, -x[2] * q.sin() - x[3] * p];
        let step = |y: [f64; 2], k: [f64; 2], h: f64| [y[0] + h * k[0], y[1] + h * k[1]];
        let mut y = [x[0], x[1]];
        for _ in 0..5 { let k = rhs(step(y, rhs(y), 0.05)); y = step(y, k, 0.1); }
        y[0].hypot(y[1])
    }
    perceptron {
        let mut layer = vec![0.5, -0.25];
        for _ in 0..2 {
            layer =
                x.chunks(3).map(|w| (w[2] + w.iter().zip(&layer).map(|(w, a)| w * a).sum::<f64>()).tanh()).collect();
        }
        layer.into_iter().sum()
    }
    time_warping {
        let (a, b) = x.split_at(3);
        let mut d = vec![[f64::INFINITY; 4]; 4];
        d[0][0] = 0.0;
        for i in 1..=3 {
            for j in 1..=3 {
                d[i][j] = (a[i - 1] - b[j - 1]).powi(2) + d[i - 1][j].min(d[i][j - 1]).min(d[i - 1][j - 1]);
            }
        }
        d[3][3]
    }
    fourier_power {
        let (mut re, mut im) = (0.0, 0.0);
        for (n, v) in x.iter().enumerate() {
            let (s, c) = (2.0 * PI * n as f64 / x.len() as f64).sin_cos();
            re += v * c;
            im -= v * s;
        }
        re * re + im * im
    }
    pair_potential {
        let points: Vec<[f64; 2]> = x.chunks_exact(2).map(|c| [c[0], c[1]]).collect();
        let mut energy = 0.0;
        for (i, p) in points.iter().enumerate() {
            for q in &points[i + 1..] {
                energy += (1.0 + p.iter().zip(q).map(|(a, b)| (a - b).powi(2)).sum::<f64>()).powf(-1.5);
            }
        }
        energy
    }
    insertion_sort {
        let mut v = x.to_owned();
        for i in 1..v.len() {
            let key = v[i];
            let mut j = i;
            while j > 0 && v[j - 1] > key {
                v[j] = v[j - 1];
                j -= 1;
            }
            v[j] = key;
        }
        weigh(&v)
    }
    argsort {
        let mut order: Vec<usize> = (0..x.len()).collect();
        order.sort_by(|&a, &b| x[a].total_cmp(&x[b]));
        order.iter().take(3).map(|&i| x[i] * x[i]).sum()
    }
    interpolation {
        let knots = [-2.0, -1.0, 0.0, 1.0, 2.0];
        let i = knots.partition_point(|k| *k < x[5]);
        x[i - 1] + (x[5] - knots[i - 1]) * (x[i] - x[i - 1])
    }
    de_casteljau {
        let mut p = x[1..].to_vec();
        while p.len() > 1 {
            p = p.windows(2).map(|w| w[0] + x[0] * (w[1] - w[0])).collect();
        }
        p[0]
    }
    normalised_in_place {
        let mut v = Vec::from(x);
        let norm = v.iter().map(|e| e * e).sum::<f64>().sqrt();
        v.iter_mut().for_each(|e| *e /= norm);
        weigh(v.as_slice())
    }
    trajectory {
        let mut path = vec![(x[0], x[1])];
        for _ in 0..4 {
            let &(a, b) = path.last().unwrap();
            path.push((b, (a * b).sin()));
        }
        path.iter().map(|&(a, b)| a * b).sum()
    }
    buckets {
        let mut bins: [Vec<f64>; 2] = Default::default();
        for &e in x {
            bins[usize::from(e > 0.0)].push(e);
        }
        weigh(&bins[0]) * weigh(&bins[1])
    }
    row_elimination {
        let mut m = vec![x[..3].to_vec(), x[3..].to_vec()];
        let (top, bottom) = m.split_at_mut(1);
        let (pivot, row) = (&top[0], &mut bottom[0]);
        for (r, p) in row.iter_mut().zip(pivot.iter()) { *r -= p * pivot[0]; }
        weigh(&m[1])
    }
    kahan_sum {
        let (mut sum, mut c) = (0.0, 0.0);
        for e in x {
            let y = e * e - c;
            let t = sum + y;
            c = (t - sum) - y;
            sum = t;
        }
        sum
    }
    weights_from_a_map {
        let weights = std::collections::BTreeMap::from([(1usize, 0.5), (4, 2.0)]);
        let mut s = 0.0;
        for (i, w) in &weights {
            s += w * x[*i].powi(2);
        }
        s
    }
    operator_methods { use std::ops::{Add, Mul}; x.iter().copied().fold(0.0, Add::add) * x[0].mul(x[1]) }
    as_ref_slice { let v = x.to_vec(); let s: &[f64] = v.as_ref(); weigh(s) }
}
