use autodiff_core::{Differentiable, differentiable};

#[derive(Differentiable)]
union Either {
    float: f64,
}

#[derive(Differentiable, Clone)]
struct Grid {
    cells: Vec<f64>,
    width: usize,
}

#[differentiable(reverse)]
impl std::ops::Index<usize> for Grid {
    type Output = f64;
    fn index(&self, row: usize) -> &f64 {
        self.cells.get(row * self.width).unwrap()
    }
}

impl std::ops::Deref for Grid {
    type Target = [f64];
    fn deref(&self) -> &[f64] {
        &self.cells
    }
}

#[differentiable(reverse)]
fn head(v: &[f64]) -> f64 {
    v[0]
}

#[differentiable(reverse)]
fn coerced_argument(grid: &Grid) -> f64 {
    head(grid)
}

#[derive(Differentiable, Clone)]
struct Point {
    x: f64,
}

impl Point {
    fn norm(&self) -> f64 {
        self.x
    }

    fn abs_diff(&self, other: f64) -> f64 {
        (self.x - other).abs()
    }

    fn first(&self) -> Option<&f64> {
        Some(&self.x)
    }

    fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self { x: f(self.x) }
    }
}

#[differentiable(reverse)]
fn point(x: f64) -> Point {
    Point { x }
}

#[differentiable(reverse)]
fn plain_method(p: &Point) -> f64 {
    p.norm()
}

#[differentiable(reverse)]
fn own_integer_method(x: f64) -> f64 {
    point(x).abs_diff(1.0)
}

#[differentiable(reverse)]
fn own_first(x: f64) -> f64 {
    *point(x).first().unwrap()
}

#[differentiable(reverse)]
fn own_map(x: f64) -> f64 {
    point(x).map(|v| v * v).x
}

#[differentiable(reverse)]
impl From<f64> for Point {
    fn from(x: f64) -> Self {
        Self { x }
    }
}

trait Mean {
    fn mean(&self) -> f64;
}

#[differentiable(reverse)]
impl Mean for [f64] {
    fn mean(&self) -> f64 {
        self.iter().sum::<f64>() / self.len() as f64
    }
}

fn main() {}
