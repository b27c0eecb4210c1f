//! The tangent of a trait object, and how derivatives flow between it and the tangent of the value behind the object.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::borrow::{Borrow, BorrowMut};

use super::*;

/// The tangent of a `dyn Trait`, or of a box of one: a number for each float of the value behind it, in field order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectTangent(pub Vec<f64>);

/// A tangent of any type, as its numbers.
pub trait Flat {
    fn numbers(&self) -> ObjectTangent;
    fn add_numbers(&mut self, numbers: &ObjectTangent);
    fn set_numbers(&mut self, numbers: ObjectTangent);
}

/// What the gradient of a `&dyn Trait` points to. The argument may have been a value of any type. The macro knows the name.
#[allow(non_camel_case_types)]
pub type __ErasedTangent = dyn Flat;

pub fn flattened(tangent: &(impl Differentiable + ?Sized)) -> ObjectTangent {
    let mut numbers = Vec::new();
    tangent.each_number(None, &mut |number, _| numbers.push(number));
    ObjectTangent(numbers)
}

pub fn count_numbers(value: &(impl Differentiable + ?Sized)) -> usize {
    let mut count = 0;
    value.each_number(None, &mut |_, _| count += 1);
    count
}

/// Replaces each number by what `combine` makes of it and the matching one of `numbers`.
pub(crate) fn combine_numbers(tangent: &mut impl Tangent, numbers: &ObjectTangent, combine: fn(f64, f64) -> f64) {
    assert!(
        count_numbers(tangent) == numbers.0.len(),
        "a value behind `dyn` has another number of floats than its derivative; \
         add `#[differentiable]` to its `impl` of the trait, and box it before a method resizes it"
    );
    let mut numbers = numbers.0.iter();
    tangent.update_numbers(None, &mut |own, _| numbers.next().map_or(own, |number| combine(own, *number)));
}

impl<D: Tangent + Carrier> Flat for D {
    fn numbers(&self) -> ObjectTangent {
        flattened(self)
    }

    fn add_numbers(&mut self, numbers: &ObjectTangent) {
        combine_numbers(self, numbers, |sum, term| sum + term);
    }

    fn set_numbers(&mut self, numbers: ObjectTangent) {
        combine_numbers(self, &numbers, |_, new| new);
    }
}

impl Flat for ObjectTangent {
    fn numbers(&self) -> Self {
        self.clone()
    }

    fn add_numbers(&mut self, numbers: &Self) {
        combine_numbers(self, numbers, |sum, term| sum + term);
    }

    fn set_numbers(&mut self, numbers: Self) {
        *self = numbers;
    }
}

macro_rules! numbers {
    ($($tangent:ty $(, $copy:ident)?;)*) => {$(
        impl Differentiable for $tangent {
            type Tangent = ObjectTangent;
            type Passing = ByValue;

            fn tangent_shape(&self) -> usize {
                self.numbers().0.len()
            }

            fn tangent_mismatch(&self, tangent: &ObjectTangent) -> Result<(), Mismatch> {
                same_count(self.tangent_shape(), tangent)
            }

            fn each_number(&self, paired: Option<&ObjectTangent>, visit: &mut impl FnMut(f64, f64)) {
                self.numbers().0.each_number(paired.map(|paired| &paired.0), visit);
            }

            fn update_numbers(&mut self, paired: Option<&ObjectTangent>, update: &mut impl FnMut(f64, f64) -> f64) {
                let mut numbers = self.numbers();
                numbers.0.update_numbers(paired.map(|paired| &paired.0), update);
                self.set_numbers(numbers);
            }

            $(fn duplicated(&self) -> Self {
                self.$copy()
            })?
        }
    )*};
}

numbers! {
    ObjectTangent, clone;
    dyn Flat;
}

pub fn same_count(value: usize, tangent: &(impl Flat + ?Sized)) -> Result<(), Mismatch> {
    let gradient = tangent.numbers().0.len();
    if value == gradient { Ok(()) } else { Err(Mismatch::Length { value, gradient }) }
}

impl Tangent for ObjectTangent {
    type Shape = usize;
    type Presence = Present;
    type Boxing = Bare;
    type Provenance = BuiltIn;

    fn of_shape(count: &usize, fill: f32) -> Self {
        Self(alloc::vec![fill.into(); *count])
    }
}

impl Grid for ObjectTangent {
    const FLOATS: Option<usize> = None;
    type Rows<G: Row> = Vec<G>;

    fn set_float(&mut self, index: usize, value: f64) -> Option<usize> {
        self.0.set_float(index, value)
    }

    fn rows<G: Row>(&self, row: &G) -> Vec<G> {
        self.0.rows(row)
    }

    fn each_row<G: Row>(&self, rows: &mut Vec<G>, visit: &mut impl FnMut(f64, &mut G)) {
        self.0.each_row(rows, visit);
    }
}

impl Infallible for ObjectTangent {}
impl Carrier for dyn Flat {}

// It is no `Carrier` itself, so that it can take from and give to every one.
impl<D: Flat + ?Sized> Accumulate<D> for ObjectTangent {
    fn accumulate(&mut self, other: &D) {
        self.add_numbers(&other.numbers());
    }
}

impl<D: Flat + Carrier + ?Sized> Accumulate<ObjectTangent> for D {
    const FILLS_HOLLOW: bool = false;

    fn accumulate(&mut self, other: &ObjectTangent) {
        self.add_numbers(other);
    }
}

impl Accumulate<Self> for dyn Flat {
    fn accumulate(&mut self, other: &Self) {
        self.add_numbers(&other.numbers());
    }
}

impl Accumulate<NoTangent> for ObjectTangent {
    fn accumulate(&mut self, _: &NoTangent) {}
}

impl Conform<Self> for ObjectTangent {
    fn conformed(stored: Self) -> Self {
        stored
    }
}

impl<D: Tangent> Conform<Box<D>> for ObjectTangent {
    fn conformed(stored: Box<D>) -> Self {
        flattened(&stored)
    }
}

impl Sink<Self> for ObjectTangent {
    fn sink(&mut self) -> Option<&mut Self> {
        Some(self)
    }

    fn source(&self) -> Option<&Self> {
        Some(self)
    }
}

// A `NoTangent` is not `Flat`.
impl<D: Flat + 'static> Sink<dyn Flat> for D {
    fn sink(&mut self) -> Option<&mut __ErasedTangent> {
        Some(self)
    }

    fn source(&self) -> Option<&__ErasedTangent> {
        Some(self)
    }
}

impl Borrow<dyn Flat> for ObjectTangent {
    fn borrow(&self) -> &__ErasedTangent {
        self
    }
}

impl BorrowMut<dyn Flat> for ObjectTangent {
    fn borrow_mut(&mut self) -> &mut __ErasedTangent {
        self
    }
}
