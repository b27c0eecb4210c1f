//! Arrays and `Vec`s of `&mut`s that are written out, as in `for layer in [&mut first, &mut second]`.
//!
//! No real value can hold them, so the list stays a [`Val::Tuple`]. Rust cannot index a tuple or iterate over it, so
//! one that is used so is a list.

use quote::quote;

use crate::ir::{Binary, Operand, Ty};
use crate::lower::{Lowered, Lowerer, Val};

impl Lowerer<'_> {
    pub fn stays_listed(&self, elements: &[Val]) -> bool {
        let has_exclusive = |element: &Val| element.any(&|part| matches!(part, Val::Ref(view) if view.mutable));
        elements.iter().any(has_exclusive) && elements.iter().any(|element| self.is_tracked(element))
    }

    /// The elements, if the value is such a list or a reference to one.
    pub fn listed(&self, val: &Val) -> Option<Vec<Val>> {
        match val {
            Val::Pointer(target) => self.listed(target),
            Val::Tuple(elements) if self.stays_listed(elements) => Some(elements.clone()),
            _ => None,
        }
    }

    pub fn listed_len(&mut self, elements: &[Val]) -> Operand {
        let len = elements.len();
        self.pure(quote!(#len), [], Ty::Int)
    }

    pub fn checked_listed_element(&mut self, elements: &[Val], index: Val) -> Lowered<Val> {
        let (index, len) = (self.integer(index)?, elements.len());
        if let Some(element) = index.as_int().and_then(|index| elements.get(index)) {
            return Ok(element.clone());
        }
        self.pure(quote!([(); #len][__arg0]), [index.clone().into()], Ty::UNIT);
        self.listed_element(elements, &index)
    }

    /// The element at `index`, which the caller knows to be in bounds.
    pub fn listed_element(&mut self, elements: &[Val], index: &Operand) -> Lowered<Val> {
        let (last, others) = elements.split_last().expect("it holds a `&mut`");
        if others.is_empty() {
            return Ok(self.with_copies(last));
        }
        let is_last = self.binary(Binary::Eq, index, &Operand::int(others.len()));
        self.choose(is_last, |this| Ok(this.with_copies(last)), |this| this.listed_element(others, index))
    }

    /// rustc cannot see that a loop takes each element only once.
    fn with_copies(&mut self, element: &Val) -> Val {
        match element {
            Val::Operand(Operand::Var(var)) => self.duplicate((*var).into()).into(),
            Val::Tuple(parts) => Val::Tuple(parts.iter().map(|part| self.with_copies(part)).collect()),
            other => other.clone(),
        }
    }
}
