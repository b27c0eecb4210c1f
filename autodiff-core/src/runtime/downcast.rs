//! Numbers and slices of numbers, in places whose types the macro cannot name.
//!
//! A loop over such places gets a second version, specialized to what they are likely to hold. It must compile whatever
//! they really hold, so each downcast here has a [`Fallback`] answer for all other types. The answers fold to constants.

use core::any::{Any, TypeId};
use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Index, IndexMut};

use num_traits::AsPrimitive;

use super::{Contiguous, Fallback, Number};

/// A number, if `N` is one, or a sequence of numbers, if `N` is a slice. They need not be the same numbers as `N`'s.
pub trait Resembles<N: ?Sized> {
    type Content: ?Sized + 'static;

    fn resembling(&self) -> &Self::Content;
}

impl<E: Number<Owned = E> + 'static, N> Resembles<N> for E {
    type Content = E;

    #[inline(always)]
    fn resembling(&self) -> &E {
        self
    }
}

impl<E: Number<Owned = E> + 'static, S: Contiguous<Element = E> + ?Sized, N> Resembles<[N]> for S {
    type Content = [E];

    #[inline(always)]
    fn resembling(&self) -> &[E] {
        self.elements()
    }
}

/// The identity function as a `Cast`, if it is one. That converts between two names for one type without `unsafe`.
#[inline(always)]
fn identity_as<Cast: Any + Copy>(identity: impl Any) -> Option<Cast> {
    (&identity as &dyn Any).downcast_ref().copied()
}

/// `value`, if `N` is its type.
#[inline(always)]
fn same<E: ?Sized + 'static, N: ?Sized + 'static>(value: &E) -> Option<&N> {
    let identity: fn(&E) -> &E = |value| value;
    identity_as::<fn(&E) -> &N>(identity).map(|cast| cast(value))
}

#[inline(always)]
fn same_mut<E: ?Sized + 'static, N: ?Sized + 'static>(value: &mut E) -> Option<&mut N> {
    let identity: fn(&mut E) -> &mut E = |value| value;
    identity_as::<fn(&mut E) -> &mut N>(identity).map(|cast| cast(value))
}

#[inline(always)]
pub fn same_as<E: 'static, N: Copy + 'static>(value: E) -> Option<N> {
    same(&value).copied()
}

/// A question about whether `Subject` is or leads to an `N`, which `get` answers.
pub struct Downcast<N: ?Sized, Subject>(Subject, PhantomData<N>);

#[inline(always)]
pub fn downcast<N: ?Sized, Subject>(subject: Subject) -> Downcast<N, Subject> {
    Downcast(subject, PhantomData)
}

/// The subject that stands for a type alone.
#[inline(always)]
pub fn type_of<S: ?Sized>(_: &S) -> PhantomData<S> {
    PhantomData
}

impl<N: ?Sized + 'static, S: Resembles<N> + ?Sized> Downcast<N, PhantomData<S>> {
    #[inline(always)]
    pub fn get(self) -> bool {
        TypeId::of::<S::Content>() == TypeId::of::<N>()
    }
}

impl<N: ?Sized, S: ?Sized> Fallback for Downcast<N, PhantomData<S>> {
    type Output = bool;

    #[inline(always)]
    fn get(self) -> bool {
        false
    }
}

impl<'a, N: ?Sized + 'static, S: Resembles<N> + ?Sized> Downcast<N, &'a S> {
    #[inline(always)]
    pub fn get(self) -> Option<&'a N> {
        same(self.0.resembling())
    }
}

impl<'a, N: ?Sized + 'static, S: ?Sized> Fallback for Downcast<N, &'a S> {
    type Output = Option<&'a N>;

    #[inline(always)]
    fn get(self) -> Option<&'a N> {
        None
    }
}

impl<'a, N: 'static, E: Number<Owned = E> + 'static> Downcast<N, Option<&'a mut E>> {
    #[inline(always)]
    pub fn get(self) -> Option<&'a mut N> {
        same_mut(self.0?)
    }
}

impl<'a, N: 'static, E: Number<Owned = E> + 'static, S> Downcast<[N], Option<&'a mut S>>
where
    S: Contiguous<Element = E> + AsMut<[E]> + ?Sized,
{
    #[inline(always)]
    pub fn get(self) -> Option<&'a mut [N]> {
        same_mut(self.0?.as_mut())
    }
}

impl<'a, N: ?Sized + 'static, S: ?Sized> Fallback for Downcast<N, Option<&'a mut S>> {
    type Output = Option<&'a mut N>;

    #[inline(always)]
    fn get(self) -> Option<&'a mut N> {
        None
    }
}

/// A downcast adjoint. That of a skipped field is absent, and then `spare` takes what is written.
pub struct Adjoint<'a, N: ?Sized, E> {
    present: Option<&'a mut N>,
    spare: E,
}

#[inline(always)]
pub fn or_spare<N: ?Sized, E: Default>(present: Option<&mut N>) -> Adjoint<'_, N, E> {
    Adjoint { present, spare: E::default() }
}

impl<E> Deref for Adjoint<'_, E, E> {
    type Target = E;

    #[inline(always)]
    fn deref(&self) -> &E {
        self.present.as_deref().unwrap_or(&self.spare)
    }
}

impl<E> DerefMut for Adjoint<'_, E, E> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut E {
        self.present.as_deref_mut().unwrap_or(&mut self.spare)
    }
}

impl<E> Index<usize> for Adjoint<'_, [E], E> {
    type Output = E;

    #[inline(always)]
    fn index(&self, index: usize) -> &E {
        self.present.as_deref().map_or(&self.spare, |elements| &elements[index])
    }
}

impl<E> IndexMut<usize> for Adjoint<'_, [E], E> {
    #[inline(always)]
    fn index_mut(&mut self, index: usize) -> &mut E {
        self.present.as_deref_mut().map_or(&mut self.spare, |elements| &mut elements[index])
    }
}

/// An integer that is added to or multiplied by a downcast `usize`, and so is one if the guards pass.
#[inline(always)]
pub fn as_index<I: AsPrimitive<usize>>(index: I) -> usize {
    index.as_()
}

/// Whether the float type to specialize to is `f32`.
pub struct IsSingle<const IS_SINGLE: bool>;

pub trait Precision {
    type Float;
}

impl Precision for IsSingle<true> {
    type Float = f32;
}

impl Precision for IsSingle<false> {
    type Float = f64;
}
