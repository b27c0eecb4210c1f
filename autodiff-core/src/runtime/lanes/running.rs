//! Sums, maxima and minima that a vector loop keeps in registers.

use super::Lanes;
use crate::Real;

/// Two partial results that take turns, so that each step need not wait for the one before.
#[derive(Clone, Copy)]
pub struct Running<T: Real>(Lanes<T>, Lanes<T>);

impl<T: Real> Lanes<T> {
    #[inline(always)]
    pub fn running(self) -> Running<T> {
        Running(self, self)
    }
}

impl<T: Real> Running<T> {
    #[inline(always)]
    fn step(&mut self, next: Lanes<T>) {
        *self = Self(self.1, next);
    }

    #[inline(always)]
    pub fn add(&mut self, term: Lanes<T>) {
        self.step(self.0 + term);
    }

    #[inline(always)]
    pub fn add_product(&mut self, a: Lanes<T>, b: Lanes<T>) {
        self.step(self.0.plus_product(a, b));
    }

    #[inline(always)]
    pub fn raise(&mut self, value: Lanes<T>) {
        self.step(self.0.max(value));
    }

    #[inline(always)]
    pub fn lower(&mut self, value: Lanes<T>) {
        self.step(self.0.min(value));
    }

    #[inline(always)]
    pub fn sum(self) -> T {
        (self.0 + self.1).sum()
    }

    #[inline(always)]
    pub fn largest(self) -> T {
        self.0.max(self.1).reduce(T::max)
    }

    #[inline(always)]
    pub fn smallest(self) -> T {
        self.0.min(self.1).reduce(T::min)
    }
}
