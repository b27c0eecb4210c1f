//! Questions about a user's types whose answers keep a derivative doing what its function does.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut};

use super::{Fallback, Sequence};
use crate::{Differentiable, Real};

/// `get` says whether `+=` on this type is the built-in one, which evaluates its right side first.
pub struct Primitive<T: ?Sized>(pub PhantomData<T>);

macro_rules! primitive {
    ($($number:ty),*) => {$(
        impl Primitive<$number> {
            #[inline(always)]
            pub fn get(self) -> bool {
                true
            }
        }
    )*};
}

primitive!(f32, f64, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

impl<T: ?Sized> Fallback for Primitive<T> {
    type Output = bool;

    #[inline(always)]
    fn get(self) -> bool {
        false
    }
}

/// `get` says whether a method could copy this receiver.
pub struct IsCopy<'a, T>(pub &'a T);

/// `get` copies a receiver for which [`IsCopy`] holds, before the arguments change it.
pub struct Overtaken<'a, T>(pub &'a T);

impl<T: Copy> IsCopy<'_, T> {
    #[inline(always)]
    pub fn get(self) -> bool {
        true
    }
}

impl<T: Copy> Overtaken<'_, T> {
    #[inline(always)]
    pub fn get(self) -> T {
        *self.0
    }
}

macro_rules! overtaken {
    ($([$($bound:tt)*] $($borrow:lifetime)?, $receiver:ty => $copy:ty, $is_copy:literal, |$it:pat_param| $make:expr;)*) => {$(
        impl<T: $($bound)*> Fallback for $(&$borrow)? IsCopy<'_, $receiver> {
            type Output = bool;

            #[inline(always)]
            fn get(self) -> bool {
                $is_copy
            }
        }

        impl<T: $($bound)*> Fallback for $(&$borrow)? Overtaken<'_, $receiver> {
            type Output = $copy;

            #[inline(always)]
            fn get(self) -> $copy {
                let $it = self.0;
                $make
            }
        }
    )*};
}

overtaken! {
    [Copy], &mut T => T, true, |target| **target;
    [Sized] '_, T => T, false, |_| unreachable!("the type is not `Copy`");
}

#[cfg(feature = "alloc")]
overtaken! {
    [Copy], alloc::boxed::Box<T> => alloc::boxed::Box<T>, true, |boxed| boxed.clone();
}

/// `get` borrows a receiver that is some other pointer to a `Copy` value. Arguments that change it then do not compile.
pub struct Guarded<'a, T>(pub &'a T);

impl<T: Copy> Guarded<'_, T> {
    #[inline(always)]
    pub fn get(self) -> &'static () {
        &()
    }
}

macro_rules! guarded {
    ($([$($bound:tt)*] $probe:ty => $held:ty, |$it:pat_param| $hold:expr;)*) => {$(
        impl<'a, T: $($bound)*> Fallback for $probe {
            type Output = $held;

            #[inline(always)]
            fn get(self) -> $held {
                let $it = self.0;
                $hold
            }
        }
    )*};
}

guarded! {
    [Copy] Guarded<'a, &mut T> => &'static (), |_| &();
    [DerefMut<Target: Sized>] &Guarded<'a, T> => &'a T, |pointer| pointer;
    [Sized] &mut Guarded<'a, T> => &'static (), |_| &();
}

#[cfg(feature = "alloc")]
guarded! {
    [Copy] Guarded<'a, alloc::boxed::Box<T>> => &'static (), |_| &();
}

/// Finds out how a method takes a `T`: rustc reaches `(*probe)[i].method()` through `DerefMut` only for `&mut self`.
pub struct Probe<T>([T; 0], bool);

impl<T> Probe<T> {
    #[inline(always)]
    pub fn of(_: &T) -> Self {
        Self([], true)
    }

    #[inline(always)]
    pub fn is_only_read(self) -> bool {
        self.1
    }
}

impl<T> Deref for Probe<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for Probe<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.1 = false;
        &mut self.0
    }
}

/// A value and its clone. That has the original's derivative, so `check` panics if `Clone` changes a float.
pub struct Cloned<'a, Original: ?Sized, T>(pub &'a Original, pub &'a T);

impl<Original: Sequence + ?Sized, T: Sequence<Element: Real>> Cloned<'_, Original, T> {
    #[inline(always)]
    pub fn check(self) {}
}

pub trait OwnClone {
    fn check(self);
}

impl<Original: Differentiable + ?Sized, T: Differentiable + Clone> OwnClone for Cloned<'_, Original, T> {
    #[inline]
    #[track_caller]
    fn check(self) {
        let (is_kept, mut probe) = (digest(&self.0) == digest(self.1), self.1.clone());
        // Halving a zero changes only its derivative, so a second try has numbers that are all different.
        let mut next = 0.25;
        probe.update_numbers(None, &mut |_, _| {
            next += 0.125;
            next
        });
        assert!(
            is_kept && digest(&probe.clone()) == digest(&probe),
            "a derivative flows through `clone` of a `{}`, which changes its numbers; \
             call a `#[differentiable]` method instead, or wrap the call in `detach(..)`",
            core::any::type_name::<T>()
        );
    }
}

pub trait ConstantClone {
    #[inline(always)]
    fn check(&self) {}
}

impl<Original: ?Sized, T> ConstantClone for Cloned<'_, Original, T> {}

/// A sequence whose elements are being cloned.
pub struct Elements<'a, S: ?Sized>(pub &'a S);

impl<S: Sequence<Element: Differentiable + Clone> + ?Sized> OwnClone for Elements<'_, S> {
    #[inline]
    #[track_caller]
    fn check(self) {
        for index in 0..super::len(self.0) {
            let element = self.0.sequence_item(index);
            OwnClone::check(Cloned(element, &element.clone()));
        }
    }
}

impl<S: Sequence<Element: Real> + ?Sized> Elements<'_, S> {
    #[inline(always)]
    pub fn check(self) {}
}

impl<S: ?Sized> ConstantClone for Elements<'_, S> {}

#[inline(always)]
fn digest(value: &impl Differentiable) -> u64 {
    let mut digest = 1_u64;
    value.each_number(None, &mut |number, _| {
        digest = (digest.rotate_left(29) ^ number.to_bits()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    });
    digest
}

/// A type with a marked `Index`, whose tangent has one way to find an element for reading and for writing.
pub trait OwnIndex<I> {}

impl<I, T: OwnIndex<I> + ?Sized> OwnIndex<I> for &mut T {}

/// What is being written through an index. `get` says whether [`check_element`] is needed.
pub struct Indexed<'a, T: ?Sized, I>(pub &'a T, pub &'a I);

impl<I, T: OwnIndex<I> + ?Sized> Indexed<'_, T, I> {
    #[inline(always)]
    pub fn get(self) -> bool {
        true
    }
}

impl<T: ?Sized, I> Fallback for Indexed<'_, T, I> {
    type Output = bool;

    #[inline(always)]
    fn get(self) -> bool {
        false
    }
}

#[inline(always)]
#[track_caller]
pub fn check_element<E: ?Sized>(read: *const E, written: *mut E) {
    assert!(
        core::ptr::addr_eq(read, written),
        "`index_mut` picks another element than `index` does; write through a `#[differentiable]` method instead"
    );
}

/// An `Option` or a `Result` that can stand for a failed `Returned`, with the same error.
pub trait SameFailure<Returned> {
    fn failure(self) -> Returned;
}

impl<T, U> SameFailure<Option<U>> for Option<T> {
    #[inline(always)]
    fn failure(self) -> Option<U> {
        None
    }
}

impl<T, U, E> SameFailure<Result<U, E>> for Result<T, E> {
    #[inline(always)]
    fn failure(self) -> Result<U, E> {
        Err(super::saved(self.err()))
    }
}

#[inline(always)]
pub fn same_failure<Returned>(failed: impl SameFailure<Returned>) -> Returned {
    failed.failure()
}

/// Gives `value` the type that rustc infers for the same variable in the other sweep.
#[inline(always)]
pub fn of_type<T>(_: PhantomData<T>, value: T) -> T {
    value
}
