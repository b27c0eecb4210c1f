//! Getters and moves beside the other constructs, in every mode.

use autodiff_core::{Differentiable, differentiable};
use num_traits::Float;

#[derive(Differentiable, Clone)]
struct Holder<T> {
    arr: [T; 4],
    b: Box<[T]>,
    o: Option<Vec<T>>,
}

#[differentiable(hessian)]
impl<T: Float> Holder<T> {
    fn arr(&self) -> &[T] {
        &self.arr[..]
    }

    fn arr4(&self) -> &[T; 4] {
        &self.arr
    }

    fn b(&self) -> &[T] {
        &self.b
    }

    fn o(&self) -> &Option<Vec<T>> {
        &self.o
    }
}

#[derive(Differentiable, Clone)]
struct Table {
    v: Vec<f64>,
    n: usize,
    inner: Box<Point>,
}

#[derive(Differentiable, Clone, Copy)]
struct Point {
    x: f64,
    y: f64,
}

#[differentiable(hessian)]
impl Point {
    fn norm(&self) -> f64 {
        self.x * self.x + self.y.sin()
    }

    fn scaled(self, k: f64) -> Point {
        Point { x: self.x * k, y: self.y * k }
    }

    fn bump(&mut self) -> f64 {
        self.x *= self.y;
        self.x
    }

    fn copy(&self) -> Point {
        *self
    }
}

#[differentiable(hessian)]
impl Table {
    fn row(&self, i: usize) -> &[f64] {
        &self.v[i * self.n..(i + 1) * self.n]
    }

    fn all(&self) -> &Vec<f64> {
        &self.v
    }

    fn inner(&self) -> &Point {
        &*self.inner
    }

    fn me(&self) -> &Self {
        self
    }

    fn maybe(&self, i: usize) -> Option<&f64> {
        self.v.get(i)
    }

    fn owned(&self) -> Vec<f64> {
        self.v.iter().map(|v| v * v).collect()
    }
}

#[differentiable(hessian)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiable(hessian)]
fn tail(x: &[f64]) -> &[f64] {
    &x[1..]
}

#[differentiable(hessian)]
fn pick<'a>(a: &'a [f64], b: &'a [f64]) -> &'a [f64] {
    let _ = a;
    &b[..2]
}

#[differentiable(hessian)]
fn table(x: &[f64]) -> Table {
    Table { v: x.to_vec(), n: 2, inner: Box::new(Point { x: x[0], y: x[1] }) }
}

#[differentiable(hessian, recursive)]
fn sweep(mut v: Vec<f64>, i: usize) -> Vec<f64> {
    if i == v.len() {
        return v;
    }
    v[i] *= v[i - 1].sin();
    sweep(v, i + 1)
}

#[differentiable(hessian)]
fn wrapped(v: Vec<f64>) -> Option<Vec<f64>> {
    if v[0] > 100.0 { None } else { Some(v) }
}

#[differentiable(hessian)]
fn unwrapped(v: Vec<f64>) -> Option<f64> {
    let w = wrapped(v)?;
    Some(w[1] * w[2])
}

#[differentiable(hessian)]
fn grow(mut v: Vec<f64>) -> Vec<f64> {
    let l = v.len();
    v.push(if l > 0 { v[l - 1].sin() } else { 1.0 });
    v
}

#[differentiable(hessian)]
fn into_field(g: &mut Table, v: Vec<f64>) {
    g.v = v;
}

#[derive(Differentiable)]
struct Skipping {
    #[differentiable(skip)]
    c: Vec<f64>,
    a: f64,
}

#[derive(Differentiable)]
enum Stage {
    A(Vec<f64>),
    B { u: f64, w: Vec<f64> },
}

#[differentiable(hessian)]
fn flip(e: Stage) -> Stage {
    match e {
        Stage::A(v) => Stage::B { u: v[0].sin(), w: v },
        Stage::B { u, mut w } => {
            w[1] *= u;
            Stage::A(w)
        }
    }
}

#[differentiable(hessian)]
fn into_skipped(v: Vec<f64>) -> Skipping {
    let a = v[0] * v[1];
    Skipping { a, c: v }
}

curved! {
    x;
    generic_getters {
        let m = Holder { arr: [x[0], x[1], x[2], x[3]], b: x.to_vec().into_boxed_slice(), o: Some(x.to_vec()) };
        let mut s = 0.0;
        for i in 0..4 {
            s += m.arr()[i] * m.arr4()[i] * m.b()[i];
        }
        if let Some(v) = m.o() {
            s *= v[2];
        }
        s
    }
    two_parts_in_one_call_or_loop {
        let g = table(x);
        let mut s = 0.0;
        for i in 0..3 {
            for j in 0..3 {
                s += dot(g.row(i), g.row(j)).sin();
                let (a, b) = (g.row(i), g.row(j));
                for k in 0..2 {
                    s += a[k] * b[k] * g.v[k];
                }
            }
        }
        s
    }
    two_parts_in_one_loop {
        let g = table(x);
        let mut s = 0.0;
        for i in 0..3 {
            let a = g.row(i);
            let b = g.row(2 - i);
            for k in 0..a.len() {
                s += a[k] * b[k];
            }
            for v in a {
                s *= v.cos();
            }
        }
        s
    }
    a_vector_loop_over_a_part {
        let g = table(x);
        g.all().iter().map(|v| v * v).sum::<f64>() * g.all().iter().fold(f64::MIN, |a, b| a.max(*b))
    }
    parts_of_parts_as_receivers {
        let g = table(x);
        g.me().me().inner().norm() * g.inner().x * g.inner().scaled(x[3]).norm() * g.inner().copy().bump()
    }
    a_part_in_branches {
        let g = table(x);
        let r = g.row(1);
        let mut s = r[0];
        if s > 0.0 {
            s *= r[1] * g.v[0];
        } else {
            for i in 0..2 {
                s += r[i].exp();
            }
        }
        s * g.maybe(2).unwrap()
    }
    an_owned_result_outlives_its_source {
        let mut g = table(x);
        let o = g.owned();
        g.v.clear();
        let mut s = 0.0;
        for i in 0..o.len() {
            s = s.sin() + o[i];
        }
        s
    }
    an_owned_result_outlives_the_place_of_its_source {
        let mut tables = vec![table(x), table(x)];
        let o = tables[1].owned();
        tables.pop();
        let i = tables.len();
        o[i] * o[0] * tables[0].row(0)[i]
    }
    parts_of_slices {
        let t = tail(tail(x));
        let v = x.to_vec();
        let i = x.len() - 5;
        t[i] * t[0] * tail(&v)[i] * pick(x, &v)[i] * dot(tail(x), x)
    }
    a_part_in_a_while_loop {
        let g = table(x);
        let a = g.all();
        let (mut i, mut s) = (0, 1.0);
        while i < a.len() {
            s = s * a[i] + 0.1;
            i += 1;
        }
        s
    }
    getters_in_loops_that_run_again {
        let g = table(x);
        let mut s = 0.3;
        #[checkpoint(snapshots = 2)]
        for i in 0..6 {
            s = (s * g.all()[i]).sin();
        }
        #[checkpoint(recompute)]
        for i in 0..3 {
            s += g.row(i)[1].sin() * s;
        }
        s
    }
    a_part_from_outside_a_snapshot_loop {
        let g = table(x);
        let a = g.all();
        let mut s = 0.3;
        #[checkpoint(snapshots = 2)]
        for i in 0..6 {
            s = (s * a[i]).sin();
        }
        s
    }
    moves_in_loops_that_run_again {
        let mut v = x.to_vec();
        #[checkpoint(snapshots = 2)]
        for _ in 0..4 {
            v = sweep(v, 1);
        }
        #[checkpoint(recompute)]
        for _ in 0..2 {
            v = grow(v);
        }
        v[2] + v[7]
    }
    a_part_of_what_is_then_written {
        let mut g = table(x);
        let mut s = 0.0;
        for i in 0..6 {
            let t = g.all()[i];
            s += dot(g.row(1), x);
            g.v[i] = t.sin();
            s += t * t;
        }
        s
    }
    moves_of_empty_wrapped_and_skipped_vecs {
        let mut v = Vec::new();
        for _ in 0..3 {
            v = grow(v);
            v[0] *= x[0];
        }
        let mut g = table(x);
        into_field(&mut g, sweep(x.to_vec(), 1));
        g.v[5] * v[2] * unwrapped(x.to_vec()).unwrap() * into_skipped(x.to_vec()).a
    }
    moves_through_an_enum {
        let mut e = Stage::A(x.to_vec());
        for _ in 0..4 {
            e = flip(e);
        }
        match e {
            Stage::A(v) => v[1],
            Stage::B { u, .. } => u,
        }
    }
    moves_beside_clones {
        let mut v = x.to_vec();
        let mut s = 0.0;
        for _ in 0..2 {
            let w = v.clone();
            v = sweep(v, 1);
            s += w[3] * v[3];
        }
        let mut rows = vec![v.clone(), v];
        rows[0] = sweep(rows[1].clone(), 2);
        let r = rows.pop().unwrap();
        s * r[1] * rows[0][4]
    }
}

#[derive(Differentiable)]
struct Queue {
    rate: f64,
    items: Vec<f64>,
}

curved! { x;
    a_field_that_was_emptied_is_not_filled_again {
        let mut queue = Queue { rate: x[0], items: x.to_vec() };
        let energy = (queue.items[0] * queue.items[1]).sin();
        queue.items.clear();
        queue.items.push(x[2]);
        queue = Queue { rate: queue.rate, items: x.to_vec() };
        energy * queue.rate
    }
}
