//! The result of a function that has the `aux` option.

use crate::tangent::{ByValue, Mismatch};
use crate::{Differentiable, Tangent};

/// A value and a constant of any type. It has the value's tangent.
pub struct Aux<Value, Extra>(pub Value, pub Extra);

impl<Value, Extra> Aux<Value, Extra> {
    #[inline(always)]
    pub fn into_pair(self) -> (Value, Extra) {
        (self.0, self.1)
    }
}

impl<Value: Differentiable, Extra> Differentiable for Aux<Value, Extra> {
    type Tangent = Value::Tangent;
    type Passing = ByValue;

    #[inline]
    fn tangent_shape(&self) -> <Self::Tangent as Tangent>::Shape {
        self.0.tangent_shape()
    }

    #[inline]
    fn tangent_mismatch(&self, tangent: &Self::Tangent) -> Result<(), Mismatch> {
        self.0.tangent_mismatch(tangent)
    }

    #[inline]
    fn each_number(&self, paired: Option<&Self::Tangent>, visit: &mut impl FnMut(f64, f64)) {
        self.0.each_number(paired, visit);
    }

    #[inline]
    fn update_numbers(&mut self, paired: Option<&Self::Tangent>, update: &mut impl FnMut(f64, f64) -> f64) {
        self.0.update_numbers(paired, update);
    }

    fn duplicated(&self) -> Self {
        unreachable!("it is made last, and only returned")
    }
}
