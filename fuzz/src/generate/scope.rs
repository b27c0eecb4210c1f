//! The variables in scope, and what the borrow checker would allow on each.

use crate::program::words;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Hidden,
    Read,
    /// Elements may be written, but lengths stay.
    Elements,
    Full,
}

/// A variable or one of its fields.
#[derive(Clone)]
pub struct Place {
    pub root: String,
    pub text: String,
    /// The letters by which a template may pick it.
    pub classes: &'static str,
    pub is_mutable: bool,
    pub access: Access,
}

#[derive(Clone, Default)]
pub struct Scope {
    pub places: Vec<Place>,
}

impl Scope {
    /// Every sequence in scope has at least one element.
    ///
    /// | Kind | Type | Kind | Type |
    /// | --- | --- | --- | --- |
    /// | `f`, `F` | `f64`, mutable | `r`, `R` | `&f64`, `&mut f64` |
    /// | `s`, `S` | `&[f64]`, `&mut [f64]` | `V`, `W` | `Vec<f64>`, `&mut Vec<f64>` |
    /// | `A` | `[f64; 3]` | `L` | a longer array |
    /// | `N`, `M` | `Vec<Vec<f64>>`, `&mut` of one | `G` | `[[f64; 3]; 2]` |
    /// | `u`, `U` | `usize`, mutable | `B` | `bool` |
    /// | `O` | `Option<f64>` | `T` | `(f64, [f64; 3])` |
    /// | `E` | `Result<f64, usize>` | `D` | the enum `Shape` |
    /// | `c` | `Fn(f64) -> f64` | `l` | a loop's label; `j` is a block's |
    /// | `P` | `Model` | `y`, `Y` | `&Model`, `&mut Model` |
    /// | `k` | known only to its template | `z`, `Z` | `&self`, `&mut self` |
    ///
    /// A place's class is its kind in lower case; `q` is any sequence and `p` any `Model`, and `w` and `m` are a `Vec` and a `Model` that can be moved.
    /// `i` is a float that is a whole variable, and so can be shadowed. Kind and class `x` are `f`'s parameter.
    pub fn declare(&mut self, kind: char, name: &str) {
        let is_mutable = kind.is_uppercase();
        let access = if is_mutable { Access::Full } else { Access::Read };
        let places: &[(&str, &'static str)] = match kind.to_ascii_lowercase() {
            'f' => &[("_", "fi")],
            'r' => &[("(*_)", "f")],
            's' | 'l' if !name.starts_with('\'') => &[("_", "q")],
            'x' => &[("_", "qx")],
            'l' => &[("_", "l")],
            'v' => &[("_", "qvw")],
            'w' => &[("(*_)", "qv"), ("_", "q")],
            'a' => &[("_", "qa")],
            'n' => &[("_", "n")],
            'm' => &[("(*_)", "n")],
            'g' => &[("_", "g"), ("_[1]", "qa")],
            'u' => &[("_", "u")],
            'b' => &[("_", "b")],
            'o' => &[("_", "o")],
            'e' => &[("_", "e")],
            'd' => &[("_", "d")],
            't' => &[("_", "t"), ("_.0", "f"), ("_.1", "qa")],
            'c' => &[("_", "c")],
            'p' => &[("_", "pm")],
            'y' | 'z' => &[("_", "p")],
            _ => &[],
        };
        let fields: &[_] = match "pyz".contains(kind.to_ascii_lowercase()) {
            true => &[("_.k", "f"), ("_.v", "qv"), ("_.pair.a", "f"), ("_.pair.b", "qa"), ("_.n", "u")],
            false => &[],
        };
        for (text, classes) in places.iter().chain(fields) {
            self.places.push(Place { root: name.into(), text: text.replace('_', name), classes, is_mutable, access });
        }
    }

    pub fn limit(&mut self, access: Access, is_meant: impl Fn(&Place) -> bool) {
        for place in self.places.iter_mut().filter(|place| is_meant(place)) {
            place.access = place.access.min(access);
        }
    }

    /// Keeps everything that a live reference or closure mentions from being written.
    pub fn borrow_from(&mut self, text: &str) {
        self.limit(Access::Read, |place| words(text).any(|word| word == place.root));
    }
}
