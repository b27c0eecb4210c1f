//! The size of a stored value, as far as the macro can tell.

use crate::ir::{FloatKind, Ty};

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: usize,
    align: usize,
    /// False if it takes a number whose type only rustc knows to be of eight bytes.
    pub is_exact: bool,
    /// Whether an `Option` of it takes no more room.
    has_niche: bool,
}

impl Layout {
    pub fn of(ty: &Ty) -> Option<Self> {
        let scalar = |size, is_exact| Some(Self { size, align: size, is_exact, has_niche: *ty == Ty::Bool });
        match ty {
            Ty::Float(FloatKind::F32) => scalar(4, true),
            Ty::Float(FloatKind::F64) => scalar(8, true),
            Ty::Float(_) | Ty::Int => scalar(8, false),
            Ty::Bool => scalar(1, true),
            Ty::Tuple(items) => items.iter().map(Self::of).collect::<Option<Vec<_>>>().map(Self::tuple),
            _ => None,
        }
    }

    pub fn tuple(items: impl IntoIterator<Item = Self>) -> Self {
        let empty = Self { size: 0, align: 1, is_exact: true, has_niche: false };
        let packed = items.into_iter().fold(empty, |all, item| Self {
            size: all.size + item.size,
            align: all.align.max(item.align),
            is_exact: all.is_exact && item.is_exact,
            has_niche: all.has_niche || item.has_niche,
        });
        Self { size: packed.size.next_multiple_of(packed.align), ..packed }
    }

    pub fn optional(self) -> Self {
        Self { size: self.size + if self.has_niche { 0 } else { self.align }, has_niche: true, ..self }
    }
}
