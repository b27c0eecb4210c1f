//! The way through a marked `Deref`, which generated code uses as it does a [lens](super::lent).

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index};

use super::{check_element, saved};
use crate::Differentiable;
use crate::tangent::Sink;

#[diagnostic::on_unimplemented(
    message = "`{Self}` is taken for a type with a `#[differentiable]` `Deref`",
    note = "mark that `impl`, or name the field"
)]
pub trait Wraps: Deref + Differentiable {
    type Inner: ?Sized;

    fn inner(tangent: &Self::Tangent) -> &Self::Inner;
    fn inner_mut(tangent: &mut Self::Tangent) -> &mut Self::Inner;
}

#[diagnostic::on_unimplemented(
    message = "a derivative flows through the `DerefMut` of `{Self}`",
    note = "add `#[differentiable(reverse)]` to that `impl`"
)]
pub trait WrapsMut: DerefMut {}

pub struct Pointee<W>(PhantomData<fn(&W)>);

#[inline(always)]
pub fn pointee<W: Wraps>(_: &W) -> Pointee<W> {
    Pointee(PhantomData)
}

/// `Proof` is ambiguous for a type that has an `Index` of its own.
pub trait HasNoIndexOfItsOwn<Proof> {}

impl<W> HasNoIndexOfItsOwn<()> for W {}
impl<W: Index<usize>> HasNoIndexOfItsOwn<usize> for W {}

#[inline(always)]
pub fn indexed_pointee<W: Wraps + HasNoIndexOfItsOwn<Proof>, Proof>(wrapper: &W) -> Pointee<W> {
    pointee(wrapper)
}

impl<W: Wraps> Pointee<W> {
    #[inline(always)]
    pub fn part(self, whole: &W) -> &W::Target {
        whole
    }

    #[inline(always)]
    pub fn part_mut(self, whole: &mut W) -> &mut W::Target
    where
        W: WrapsMut,
    {
        let read: *const W::Target = &**whole;
        let written = &mut **whole;
        check_element(read, written);
        written
    }

    #[inline(always)]
    pub fn tangent<'a, D: Sink<W::Tangent> + ?Sized>(self, whole: &'a D) -> &'a W::Inner
    where
        W::Tangent: 'a,
    {
        W::inner(saved(whole.source()))
    }

    #[inline(always)]
    pub fn tangent_mut<'a, D: Sink<W::Tangent> + ?Sized>(self, whole: &'a mut D) -> &'a mut W::Inner
    where
        W::Tangent: 'a,
    {
        W::inner_mut(saved(whole.sink()))
    }
}

impl<W> Clone for Pointee<W> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<W> Copy for Pointee<W> {}

impl<W> Default for Pointee<W> {
    #[inline(always)]
    fn default() -> Self {
        Self(PhantomData)
    }
}

crate::tangent::scalar::constant! {
    [W] Pointee<W>
}
