//! What the forward sweep does to values whose types the macro cannot name.

use core::borrow::{Borrow, BorrowMut};
use core::marker::PhantomData;

#[cfg(feature = "alloc")]
use alloc::vec::Vec;
use num_traits::{WrappingAdd, WrappingMul, WrappingSub};

use super::{ByReference, ByValue, Content, IsConstant, Passing};
use crate::Differentiable;

/// A value to be copied by `get`: as a [`Differentiable`] if that cannot fail, or else by `Clone` if it has that.
pub struct Original<'a, T>(&'a T);

#[inline(always)]
pub fn duplicate<T>(value: &T) -> Original<'_, T> {
    Original(value)
}

impl<T: Differentiable<Tangent: super::Infallible>> Original<'_, T> {
    #[inline(always)]
    pub fn get(self) -> T {
        const { refuse_drop(T::HAS_DROP) }
        self.0.duplicated()
    }
}

/// What a method call finds when the inherent `get` does not apply.
pub trait Fallback {
    type Output;

    fn get(self) -> Self::Output;
}

impl<T: Clone> Fallback for Original<'_, T> {
    type Output = T;

    #[inline(always)]
    fn get(self) -> T {
        self.0.clone()
    }
}

impl<T: Differentiable> Fallback for &Original<'_, T> {
    type Output = T;

    #[inline(always)]
    fn get(self) -> T {
        const { refuse_drop(T::HAS_DROP) }
        self.0.duplicated()
    }
}

/// A `&mut` that plain code made can only be read through its copy.
impl<'a, T: ?Sized> Fallback for &mut Original<'a, &mut T> {
    type Output = &'a T;

    #[inline(always)]
    fn get(self) -> &'a T {
        self.0
    }
}

/// Nothing can keep a copy from running the user's `drop`. rustc points at the caller of the function that asks this.
/// It prints the line that fails too, which is how the user gets to read it.
pub const fn refuse_drop(has_drop: bool) {
    let _shown = ["the derivative needs a copy of a value with `Drop`, and the copy would run `drop` once too often; \
          keep the numbers in a type without `Drop`, or own the value outside and pass a `&` to it"][has_drop as usize];
}

/// `IS_DROP` says whether `T` itself implements `Drop`.
pub struct DropOf<T>(PhantomData<T>);

#[allow(drop_bounds)]
impl<T: Drop> DropOf<T> {
    pub const IS_DROP: bool = true;
}

pub trait NoDrop {
    const IS_DROP: bool = false;
}

impl<T> NoDrop for DropOf<T> {}

/// A skipped field, to be copied by `get`. It need be `Clone` only if its struct is ever copied.
pub struct Skipped<'a, T>(pub &'a T);

impl<T: Clone> Skipped<'_, T> {
    #[inline(always)]
    pub fn get(self) -> T {
        self.0.clone()
    }
}

impl<T> Fallback for Skipped<'_, T> {
    type Output = T;

    #[inline(always)]
    fn get(self) -> T {
        const {
            panic!(
                "the reverse sweep needs a copy of a struct whose skipped field is not `Clone`; derive `Clone` for it"
            )
        }
    }
}

/// Compiles only if the value has no derivative.
#[inline(always)]
pub fn constant<T: Differentiable<Tangent: Content<Presence: IsConstant>>>(value: T) -> T {
    value
}

#[diagnostic::on_unimplemented(
    message = "`len` is taken to give a length, but this one gives `{Self}`",
    note = "call it by its path, as in `Type::len(&value)`"
)]
pub trait Length {}

impl Length for usize {}

#[inline(always)]
pub fn length<L: Length>(len: L) -> L {
    len
}

/// Stands for a slice of any length, so that a check panics just as indexing that slice would.
const UNITS: &[()] = &[(); usize::MAX];

#[inline(always)]
#[track_caller]
pub fn check_index(index: usize, len: usize) {
    UNITS[..len][index]
}

#[inline(always)]
#[track_caller]
pub fn check_range(start: usize, end: usize, len: usize) {
    _ = &UNITS[..len][start..end];
}

#[diagnostic::on_unimplemented(
    message = "this has the name of a standard method or macro and is taken to give no float, so its derivative would be lost",
    note = "rename it, or call a method by its path, as in `Type::abs_diff(a, b)`"
)]
pub trait HasNoFloat {}

impl HasNoFloat for super::Absent {}

/// A result that is taken to have no derivative. `get` compiles unless it has a derivative.
pub struct NoFloat<T>(pub T);

impl<T: Differentiable> NoFloat<T> {
    #[inline(always)]
    pub fn get(self) -> T
    where
        T::Tangent: Content<Presence: HasNoFloat>,
    {
        self.0
    }
}

impl<T> Fallback for NoFloat<T> {
    type Output = T;

    #[inline(always)]
    fn get(self) -> T {
        self.0
    }
}

/// Compiles only if the whole is `Differentiable`, so that a part which is not has been skipped.
#[inline(always)]
pub fn part_of_derived<'a, Part: ?Sized>(_whole: &impl Differentiable, part: &'a Part) -> &'a Part {
    part
}

/// An integer that a range counts in.
pub trait Counter: Copy + PartialOrd + WrappingAdd + WrappingSub + WrappingMul {
    /// The number of values in `self..end`, saturating.
    fn steps_to(self, end: Self) -> usize;

    fn wrapped(count: usize) -> Self;
}

macro_rules! counter {
    ($($integer:ty),*) => {$(
        impl Counter for $integer {
            #[inline(always)]
            fn steps_to(self, end: Self) -> usize {
                if self < end { usize::try_from(end.abs_diff(self)).unwrap_or(usize::MAX) } else { 0 }
            }

            #[inline(always)]
            fn wrapped(count: usize) -> Self {
                count as Self
            }
        }
    )*};
}

counter!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[inline(always)]
pub fn range_len<I: Counter>(start: I, end: I) -> usize {
    start.steps_to(end)
}

#[inline(always)]
pub fn inclusive_len<I: Counter>(start: I, last: I) -> usize {
    start.steps_to(last).saturating_add(usize::from(start <= last))
}

/// `_end` only ties the two bounds to one type.
#[inline(always)]
pub fn range_at<I: Counter>(start: I, _end: I, steps: usize) -> I {
    start.wrapping_add(&I::wrapped(steps))
}

#[inline(always)]
pub fn wrapping_sub<I: Counter>(a: I, b: I) -> I {
    a.wrapping_sub(&b)
}

/// A counter after `times` additions of `step`.
#[inline(always)]
pub fn stepped_up<I: Counter>(first: I, step: I, times: usize) -> I {
    first.wrapping_add(&step.wrapping_mul(&I::wrapped(times)))
}

#[inline(always)]
pub fn stepped_down<I: Counter>(first: I, step: I, times: usize) -> I {
    first.wrapping_sub(&step.wrapping_mul(&I::wrapped(times)))
}

/// What a pattern or a `for` loop over `_whole` binds for `part`.
#[inline]
pub fn bind<'a, Whole: Differentiable + ?Sized, Part: Differentiable>(
    _whole: &Whole,
    part: &'a Part,
) -> <Whole::Passing as Passing>::Binding<'a, Part> {
    const { refuse_drop(Part::HAS_DROP && Whole::Passing::COPIES) }
    Whole::Passing::bind(part)
}

/// Marks data as copied by [`Differentiable::duplicated`].
pub enum Active {}
/// Marks data as copied by `Clone`.
pub enum Constant {}

/// `ToOwned` that also covers derived types without `Clone`.
#[diagnostic::on_unimplemented(
    message = "the reverse sweep needs a copy of this `{Self}`",
    note = "derive `Clone` for it, or pass a parameter that outlives the call; a slice's copy needs the `alloc` feature"
)]
pub trait Owned<Kind> {
    type Copy: BorrowMut<Self>;

    fn owned_copy(&self) -> Self::Copy;

    fn overwrite_with(&mut self, copy: Self::Copy);
}

macro_rules! owned {
    ($kind:ty, $bound:path, $copy:path) => {
        #[diagnostic::do_not_recommend]
        impl<T: $bound> Owned<$kind> for T {
            type Copy = T;

            #[inline]
            fn owned_copy(&self) -> T {
                $copy(self)
            }

            #[inline]
            fn overwrite_with(&mut self, copy: T) {
                *self = copy;
            }
        }

        #[cfg(feature = "alloc")]
        impl<T: $bound> Owned<$kind> for [T] {
            type Copy = Vec<T>;

            #[inline]
            fn owned_copy(&self) -> Vec<T> {
                self.iter().map($copy).collect()
            }

            #[inline]
            fn overwrite_with(&mut self, mut copy: Vec<T>) {
                self.swap_with_slice(&mut copy);
            }
        }
    };
}

owned!(Active, Differentiable, Differentiable::duplicated);
owned!(Constant, Clone, Clone::clone);

/// Turns a value into one that borrows nothing: a part that [`lend`] moves, and a part that it borrows from.
pub trait Keep<T> {
    type Kept;

    fn keep(value: T) -> Self::Kept;
}

pub type KeptForm<T> = <<T as Differentiable>::Passing as Keep<T>>::Kept;

pub struct Moved<T>(T);

/// Stands for a reference to the copy beside it.
pub struct Referent<T: ?Sized>(PhantomData<T>);

impl<T> Keep<T> for ByValue {
    type Kept = (Moved<T>, ());

    #[inline(always)]
    fn keep(value: T) -> Self::Kept {
        (Moved(value), ())
    }
}

impl<T: Owned<Active> + ?Sized> Keep<&T> for ByReference {
    type Kept = (Referent<T>, T::Copy);

    #[inline]
    fn keep(value: &T) -> Self::Kept {
        (Referent(PhantomData), value.owned_copy())
    }
}

#[inline(always)]
pub fn keep<T: Differentiable<Passing: Keep<T>>>(value: T) -> KeptForm<T> {
    T::Passing::keep(value)
}

pub trait Lend<'a, Copy> {
    type Lent;

    fn lend(self, copy: &'a Copy) -> Self::Lent;
}

impl<T> Lend<'_, ()> for Moved<T> {
    type Lent = T;

    #[inline(always)]
    fn lend(self, (): &()) -> T {
        self.0
    }
}

impl<'a, T: ?Sized + 'a, Copy: Borrow<T>> Lend<'a, Copy> for Referent<T> {
    type Lent = &'a T;

    #[inline(always)]
    fn lend(self, copy: &'a Copy) -> &'a T {
        copy.borrow()
    }
}

/// The value that was kept, with the type that it had.
#[inline(always)]
pub fn lend<'a, Copy, L: Lend<'a, Copy>>(moved: L, copy: &'a Copy) -> L::Lent {
    moved.lend(copy)
}

/// Ends a borrow that was held across plain code, which makes a hidden write to an active variable an error.
#[inline(always)]
pub fn unchanged<Borrows, T>(_active_variables: Borrows, value: T) -> T {
    value
}

/// Panics if `done` iterations have used up a loop's `#[max_iters(..)]`.
#[inline(always)]
#[track_caller]
pub fn check_iterations(done: usize, limit: usize, message: &str) {
    assert!(done < limit, "{message}");
}

/// Puts a saved copy of a slice back.
#[cfg(feature = "alloc")]
#[inline]
pub fn overwrite<T>(slice: &mut [T], mut copy: Vec<T>) {
    slice.swap_with_slice(&mut copy);
}

/// Assigns a record. A debug build makes several copies for that, which this keeps out of the frames of a recursion.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn leave<Slot, Record>(slot: &mut Slot, wrap: impl FnOnce(Record) -> Slot, record: Record) {
    *slot = wrap(record);
}

/// The record of the side that a branch took.
pub enum Taken<A, B> {
    Neither,
    Then(A),
    Otherwise(B),
}

impl<A, B> Taken<A, B> {
    #[inline(always)]
    pub fn then(self) -> A {
        super::saved(if let Self::Then(record) = self { Some(record) } else { None })
    }

    #[inline(always)]
    pub fn otherwise(self) -> B {
        super::saved(if let Self::Otherwise(record) = self { Some(record) } else { None })
    }
}

/// `vec![a, b, ..]`. Unlike with `Vec::from`, rustc coerces each element to the type that is expected.
#[cfg(feature = "alloc")]
#[inline]
pub fn vec_of<T, const N: usize>(elements: [T; N]) -> Vec<T> {
    Vec::from(elements)
}
