//! Types whose `Index` needs their own fields, and whose methods have the names of a container's.

use std::ops::{Index, IndexMut};

use autodiff_core::{Differentiable, differentiable};

#[derive(Clone, Differentiable)]
struct Table<T> {
    data: Vec<T>,
    columns: usize,
}

#[differentiable(hessian)]
impl<T> Index<usize> for Table<T> {
    type Output = [T];

    fn index(&self, row: usize) -> &[T] {
        let start = row * self.columns;
        &self.data[start..start + self.columns]
    }
}

#[differentiable(hessian)]
impl<T> IndexMut<usize> for Table<T> {
    fn index_mut(&mut self, row: usize) -> &mut [T] {
        &mut self.data[row * self.columns..][..self.columns]
    }
}

#[derive(Differentiable)]
struct Ring {
    values: Vec<f64>,
    head: usize,
}

#[differentiable(hessian)]
impl Index<isize> for Ring {
    type Output = f64;

    fn index(&self, age: isize) -> &f64 {
        &self.values[(self.head as isize - age).rem_euclid(self.values.len() as isize) as usize]
    }
}

#[differentiable(hessian)]
impl Ring {
    fn new(len: usize) -> Self {
        Self { values: vec![0.5; len], head: 0 }
    }

    fn push(&mut self, value: f64) {
        self.head = (self.head + 1) % self.values.len();
        self.values[self.head] = value;
    }

    fn get(&self, age: isize) -> f64 {
        2.0 * self[age]
    }

    fn last_mut(&mut self) -> &mut f64 {
        &mut self.values[self.head]
    }

    fn map(&self, factor: f64) -> Self {
        Self { values: self.values.iter().map(|value| value * factor).collect(), head: self.head }
    }
}

#[derive(Differentiable)]
struct Model {
    tables: Vec<Table<f64>>,
    past: Ring,
}

#[differentiable(hessian)]
fn eliminate(table: &mut Table<f64>) {
    for column in (0..table.columns).rev() {
        table[1][column] -= table[1][0] / (2.0 + table[0][0].powi(2)) * table[0][column];
    }
}

#[differentiable(hessian)]
fn feed(model: &mut Model, value: f64) {
    model.past.push(value * model.past[1] + model.past.get(0));
    *model.past.last_mut() *= value.cos();
    for table in &mut model.tables {
        table[0].swap(0, 2);
        table[1][1] *= model.past.map(value).get(2);
    }
}

curved! { x;
    rows {
        let mut table = Table { data: x.to_vec(), columns: 3 };
        eliminate(&mut table);
        let row = if x[0] > x[1] { &table[0] } else { &table[1] };
        row.iter().zip(&table[1]).map(|(a, b)| a * b).sum::<f64>() + table[1][2].sin()
    }
    an_offset_that_changes {
        let mut ring = Ring::new(3);
        let mut total = 0.0;
        for value in x {
            ring.push(value * ring[0] + ring[2]);
            total += ring[1] * ring.get(0);
        }
        total
    }
    fields_and_elements {
        let mut model = Model { tables: vec![Table { data: x.to_vec(), columns: 3 }; 2], past: Ring::new(4) };
        x.iter().for_each(|value| feed(&mut model, *value));
        model.tables[1][1][1] * model.tables[0][0][0] + model.past[0]
    }
}
