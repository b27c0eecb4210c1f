use autodiff_core::differentiable;

fn first(v: &mut [f64]) -> &mut f64 {
    &mut v[0]
}

#[differentiable(reverse)]
fn unseen_target(x: f64) -> f64 {
    let mut v = [0.0; 2];
    *first(&mut v) = x;
    v[0]
}

#[differentiable(reverse)]
fn stored_mutable(mut x: f64, mut y: f64) -> f64 {
    let mut all = vec![&mut x];
    all.push(&mut y);
    *all[0] *= 2.0;
    x
}

#[differentiable(reverse)]
fn outlives_its_view(x: &[f64], rows: &[Vec<f64>]) -> f64 {
    let mut row = x;
    for i in 0..2 {
        row = rows.get(i).map_or(&[][..], |row| pick(row));
    }
    row[0]
}

#[differentiable(reverse)]
fn pick(row: &[f64]) -> &[f64] {
    row
}

#[differentiable(reverse)]
fn too_many_targets(x: f64, which: usize) -> f64 {
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q] = [x; 17];
    let mut chosen = &a;
    if which == 0 {
        chosen = &b;
    }
    if which == 1 {
        chosen = &c;
    }
    if which == 2 {
        chosen = &d;
    }
    if which == 3 {
        chosen = &e;
    }
    if which == 4 {
        chosen = &f;
    }
    if which == 5 {
        chosen = &g;
    }
    if which == 6 {
        chosen = &h;
    }
    if which == 7 {
        chosen = &i;
    }
    if which == 8 {
        chosen = &j;
    }
    if which == 9 {
        chosen = &k;
    }
    if which == 10 {
        chosen = &l;
    }
    if which == 11 {
        chosen = &m;
    }
    if which == 12 {
        chosen = &n;
    }
    if which == 13 {
        chosen = &o;
    }
    if which == 14 {
        chosen = &p;
    }
    if which == 15 {
        chosen = &q;
    }
    *chosen
}

fn main() {}
