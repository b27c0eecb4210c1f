//! Bounds on a loop's iterations, as types. They give a tape its length where it has to be an array.

use core::marker::PhantomData;

pub trait Extent {
    /// Room for a `T` from each iteration.
    type Slots<T>;

    const IS_BOUNDED: bool = true;
    /// What to say if the bound is missing or broken.
    const COMPLAINT: &str = "";
}

pub struct Unbounded;

impl Extent for Unbounded {
    type Slots<T> = [T; 0];

    const IS_BOUNDED: bool = false;
}

pub struct Times<const N: usize>;

impl<const N: usize> Extent for Times<N> {
    type Slots<T> = [T; N];
}

#[must_use]
pub const fn above_zero(value: i128) -> usize {
    if value > 0 { value as usize } else { 0 }
}

pub struct Plus<A, B>(pub A, pub B);

impl<A: Extent, B: Extent> Extent for Plus<A, B> {
    type Slots<T> = (A::Slots<T>, B::Slots<T>);

    const IS_BOUNDED: bool = A::IS_BOUNDED && B::IS_BOUNDED;
}

/// A product, as for a loop inside another.
impl<Outer: Extent, Inner: Extent> Extent for (Outer, Inner) {
    type Slots<T> = Outer::Slots<Inner::Slots<T>>;

    const IS_BOUNDED: bool = Outer::IS_BOUNDED && Inner::IS_BOUNDED;
    const COMPLAINT: &str = Outer::COMPLAINT;
}

/// An extent that rustc infers from [`bound_by`].
impl<E: Extent> Extent for PhantomData<E> {
    type Slots<T> = E::Slots<T>;

    const IS_BOUNDED: bool = E::IS_BOUNDED;
}

#[inline(always)]
pub fn inferred_extent<E>() -> PhantomData<E> {
    PhantomData
}

/// Its `get` makes `E` the extent of `C`, or unbounded if `C` is some other type with a `len`.
pub struct Bound<E, C: ?Sized>(PhantomData<E>, PhantomData<C>);

#[inline(always)]
pub fn bound_by<E, C: ?Sized>(extent: PhantomData<E>, _: &C) -> Bound<E, C> {
    Bound(extent, PhantomData)
}

impl<E, C: Container<Extent = E> + ?Sized> Bound<E, C> {
    #[inline(always)]
    pub fn get(self) {}
}

impl<C: ?Sized> crate::runtime::Fallback for Bound<Unbounded, C> {
    type Output = ();

    #[inline(always)]
    fn get(self) {}
}

/// A type whose elements a loop may count.
pub trait Container {
    type Extent: Extent;
}

macro_rules! containers {
    ($([$($generics:tt)*] $container:ty => $extent:ty;)*) => {$(
        impl<$($generics)*> Container for $container {
            type Extent = $extent;
        }
    )*};
}

containers! {
    [T, const N: usize] [T; N] => Times<N>;
    [T] [T] => Unbounded;
    [T] Option<T> => Times<1>;
    [T, E] Result<T, E> => Times<1>;
    [C: Container + ?Sized] &C => C::Extent;
    [C: Container + ?Sized] &mut C => C::Extent;
}

/// Makes a tape from a memory, a complaint and the extents of the loops around its records, outermost first.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __tape {
    ($memory:expr, $complaint:literal $(, $extent:expr)*) => {{
        struct Site;
        impl $crate::__private::Extent for Site {
            type Slots<T> = T;

            const COMPLAINT: &str = $complaint;
        }
        let extent = Site;
        $(let extent = (extent, $extent);)*
        $crate::__private::Tape::empty($memory, extent)
    }};
}

/// Makes a tape. With a heap, its extent is of no use.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __tape {
    ($memory:expr, $($unused:tt)*) => {
        $crate::__private::Tape::empty($memory, $crate::__private::Unbounded)
    };
}

/// Keeps its input only where there is no allocator.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __without_alloc {
    ($($statement:tt)*) => { $($statement)* };
}

/// Keeps its input only where there is no allocator.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __without_alloc {
    ($($statement:tt)*) => {};
}

/// A pullback. It is always inlined, since its tapes are arrays that a call would have to copy.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __inlined {
    ($($closure:tt)*) => { (#[inline(always)] $($closure)*,).0 };
}

/// A pullback.
#[cfg(feature = "alloc")]
#[doc(hidden)]
#[macro_export]
macro_rules! __inlined {
    ($($closure:tt)*) => { $($closure)* };
}
