//! Reading and checking a problem's input.

use std::error::Error;

use serde::Deserialize;

/// The error's text goes into the answer.
pub type Result<T, E = Box<dyn Error + Send + Sync>> = std::result::Result<T, E>;

pub fn require(holds: bool, requirement: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(format!("bad input: {requirement}").into()) }
}

pub fn unknown<T>(function: &str) -> Result<T> {
    Err(format!("the module has no function `{function}`").into())
}

/// A JSON array of equally long arrays, flattened row by row.
#[derive(Deserialize)]
#[serde(try_from = "Vec<Vec<f64>>")]
pub struct Table {
    pub rows: usize,
    pub columns: usize,
    pub entries: Vec<f64>,
}

impl Table {
    pub fn require_shape(&self, name: &str, rows: usize, columns: usize) -> Result<()> {
        require((self.rows, self.columns) == (rows, columns), &format!("`{name}` must be {rows} by {columns}"))
    }

    /// Splits `entries` into rows like this table's.
    pub fn shape<'a>(&self, entries: &'a [f64]) -> Vec<&'a [f64]> {
        (0..self.rows).map(|row| &entries[row * self.columns..][..self.columns]).collect()
    }
}

impl TryFrom<Vec<Vec<f64>>> for Table {
    type Error = &'static str;

    fn try_from(rows: Vec<Vec<f64>>) -> Result<Self, Self::Error> {
        let columns = rows.first().map_or(0, Vec::len);
        if rows.iter().any(|row| row.len() != columns) {
            return Err("the rows of a table differ in length");
        }
        Ok(Self { rows: rows.len(), columns, entries: rows.concat() })
    }
}
