//! Slices, arrays, `Vec`s, `Option`s and `Result`s, where the macro cannot tell which of them a value is.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use super::{Accumulate, Items};
#[cfg(feature = "alloc")]
use crate::Differentiable;
use crate::NoTangent;

/// A type that is iterated over by index.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}` as if it were a slice, an array or a `Vec`",
    note = "for a map, spell its type where it is bound; or use the slice inside it, call your own method by its path as in `Type::get(&value, ..)`, \
            or wrap the value in `detach(..)`"
)]
pub trait Sequence {
    type Element;

    /// Whether it is one of `std`'s, or a reference to one.
    const IS_STANDARD: bool = false;
    const IS_REFERENCE: bool = false;
    /// Whether `std` may move its elements out by position.
    const MOVES_UNCHECKED: bool = true;

    fn sequence_len(&self) -> usize;

    fn sequence_item(&self, index: usize) -> &Self::Element;
}

/// A sequence that is a slice, as its tangent is too.
pub trait Contiguous: Sequence {
    fn elements(&self) -> &[Self::Element];
}

/// A type that holds a number of values of one type. For an `Option` or a `Result` that number is 0 or 1.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}` as if it were an array, an `Option` or a `Result`",
    note = "call your own method by its path, as in `Type::map(value, ..)`, or wrap the value in `detach(..)`"
)]
pub trait Holder {
    type Element: ?Sized;

    fn element_count(&self) -> usize;

    fn element_at(&self, index: usize) -> &Self::Element;
}

pub trait HolderMut: Holder {
    fn element_at_mut(&mut self, index: usize) -> &mut Self::Element;
}

pub trait Swap {
    fn swap_elements(&mut self, a: usize, b: usize);
}

macro_rules! sequence {
    ($([$($generics:tt)*] $sequence:ty),*) => {$(
        impl<T, $($generics)*> Sequence for $sequence {
            type Element = T;

            const IS_STANDARD: bool = true;

            #[inline(always)]
            fn sequence_len(&self) -> usize {
                self.len()
            }

            #[inline(always)]
            fn sequence_item(&self, index: usize) -> &T {
                &self[index]
            }
        }

        impl<T, $($generics)*> Contiguous for $sequence {
            #[inline(always)]
            fn elements(&self) -> &[T] {
                self
            }
        }

        impl<T, $($generics)*> Swap for $sequence {
            #[inline(always)]
            fn swap_elements(&mut self, a: usize, b: usize) {
                self.swap(a, b);
            }
        }
    )*};
}

sequence!([][T], [const N: usize] [T; N]);
#[cfg(feature = "alloc")]
sequence!([] Vec<T>, [] Box<[T]>);

macro_rules! borrowed {
    ($($reference:ty),*) => {$(
        impl<S: Sequence + ?Sized> Sequence for $reference {
            type Element = S::Element;

            const IS_STANDARD: bool = S::IS_STANDARD;
            const IS_REFERENCE: bool = true;

            #[inline(always)]
            fn sequence_len(&self) -> usize {
                S::sequence_len(self)
            }

            #[inline(always)]
            fn sequence_item(&self, index: usize) -> &S::Element {
                S::sequence_item(self, index)
            }
        }
    )*};
}

borrowed!(&S, &mut S);

impl<S: Contiguous + ?Sized> Contiguous for &S {
    #[inline(always)]
    fn elements(&self) -> &[S::Element] {
        S::elements(self)
    }
}

impl Swap for NoTangent {
    #[inline(always)]
    fn swap_elements(&mut self, _: usize, _: usize) {}
}

macro_rules! holder {
    ($([$($generics:tt)*] $holder:ty),*) => {$(
        impl<T, $($generics)*> Holder for $holder {
            type Element = T;

            #[inline(always)]
            fn element_count(&self) -> usize {
                self.iter().len()
            }

            #[inline(always)]
            fn element_at(&self, index: usize) -> &T {
                saved(self.iter().nth(index))
            }
        }

        impl<T, $($generics)*> HolderMut for $holder {
            #[inline(always)]
            fn element_at_mut(&mut self, index: usize) -> &mut T {
                saved(self.iter_mut().nth(index))
            }
        }
    )*};
}

holder!([const N: usize] [T; N], [] Option<T>, [E] Result<T, E>);

impl<H: Holder> Holder for &H {
    type Element = H::Element;

    #[inline(always)]
    fn element_count(&self) -> usize {
        H::element_count(self)
    }

    #[inline(always)]
    fn element_at(&self, index: usize) -> &H::Element {
        H::element_at(self, index)
    }
}

impl Holder for NoTangent {
    type Element = Self;

    fn element_count(&self) -> usize {
        0
    }

    fn element_at(&self, _: usize) -> &Self {
        self
    }
}

impl HolderMut for NoTangent {
    #[inline(always)]
    fn element_at_mut(&mut self, _: usize) -> &mut Self {
        self
    }
}

#[inline(always)]
pub fn len<S: Sequence + ?Sized>(sequence: &S) -> usize {
    sequence.sequence_len()
}

#[inline(always)]
pub fn swap_elements<S: Swap + ?Sized>(sequence: &mut S, a: usize, b: usize) {
    sequence.swap_elements(a, b);
}

/// The parts with these starts and lengths, which came from the two sides of a split.
#[inline]
pub fn two_parts<T>(whole: &mut [T], parts: [(usize, usize); 2]) -> [&mut [T]; 2] {
    saved(whole.get_disjoint_mut(parts.map(|(start, len)| start..start + len)).ok())
}

#[inline(always)]
pub fn count<H: Holder>(holder: &H) -> usize {
    holder.element_count()
}

#[inline(always)]
pub fn is_present<H: Holder>(holder: &H) -> bool {
    holder.element_count() > 0
}

#[inline(always)]
pub fn element<H: Holder>(holder: &H, index: usize) -> &H::Element {
    holder.element_at(index)
}

#[inline(always)]
pub fn element_mut<H: HolderMut>(holder: &mut H, index: usize) -> &mut H::Element {
    holder.element_at_mut(index)
}

/// The payload of an `Option` that generated code knows to be `Some`.
#[inline(always)]
pub fn saved<T>(record: Option<T>) -> T {
    match record {
        Some(record) => record,
        None => off_path(),
    }
}

#[cold]
#[inline(never)]
fn off_path() -> ! {
    unreachable!("the reverse sweep follows the forward sweep's path")
}

/// What `map` keeps of its receiver: everything but the elements.
#[diagnostic::on_unimplemented(
    message = "a derivative flows through `{Self}` as if it were an array, an `Option` or a `Result`",
    note = "call your own method by its path, as in `Type::map(value, ..)`; to match a slice, write `&value[..]`; \
            on an iterator, write `into_iter()` before `map`"
)]
pub trait Mappable: Holder {
    type Outline;
    /// The same, but that an error has no tangent.
    type TangentOutline;

    fn outline(&self) -> Self::Outline;

    fn tangent_outline(&self) -> Self::TangentOutline;
}

pub trait Outline<T> {
    type Filled;

    fn fill_with(self, element: impl FnMut(usize) -> T) -> Self::Filled;
}

macro_rules! mappable {
    ($(
        [$($generics:tt)*] $container:ty => $outline:ty,
        |$this:ident, $element:ident| $outlined:expr, $filled:expr;
    )*) => {$(
        impl<T, $($generics)*> Mappable for $container {
            type Outline = $outline;
            type TangentOutline = <Self as Items>::Of<()>;

            #[inline(always)]
            fn outline(&$this) -> $outline {
                $outlined
            }

            #[inline(always)]
            fn tangent_outline(&self) -> Self::TangentOutline {
                self.map_items(|_| ())
            }
        }

        impl<T, $($generics)*> Outline<T> for $outline {
            type Filled = $container;

            #[inline(always)]
            #[allow(unused_mut)]
            fn fill_with($this, mut $element: impl FnMut(usize) -> T) -> $container {
                $filled
            }
        }
    )*};
}

mappable! {
    [const N: usize] [T; N] => [(); N], |self, element| [(); N], super::array_from_fn(element);
    [] Option<T> => Option<()>, |self, element| self.map_items(|_| ()), self.map(|()| element(0));
    [E: Clone] Result<T, E> => Result<(), E>,
    |self, element| self.as_ref().map(|_| ()).map_err(E::clone), self.map(|()| element(0));
}

#[inline(always)]
pub fn outline<M: Mappable>(source: &M) -> M::Outline {
    source.outline()
}

#[inline(always)]
pub fn tangent_outline<M: Mappable>(source: &M) -> M::TangentOutline {
    source.tangent_outline()
}

#[inline(always)]
pub fn build<O: Outline<T>, T>(outline: O, element: impl FnMut(usize) -> T) -> O::Filled {
    outline.fill_with(element)
}

/// What `?` needs, which is not stable in the standard library.
pub trait Propagate<Returned> {
    fn propagate(self) -> Returned;
}

impl<T, U> Propagate<Option<U>> for Option<T> {
    #[inline(always)]
    fn propagate(self) -> Option<U> {
        None
    }
}

impl<T, U, E, F: From<E>> Propagate<Result<U, F>> for Result<T, E> {
    #[inline(always)]
    fn propagate(self) -> Result<U, F> {
        Err(saved(self.err()).into())
    }
}

#[inline(always)]
pub fn propagate<Returned>(failure: impl Propagate<Returned>) -> Returned {
    failure.propagate()
}

pub trait Success<T> {
    fn success(value: T) -> Self;
}

impl<T> Success<T> for Option<T> {
    #[inline(always)]
    fn success(value: T) -> Self {
        Some(value)
    }
}

impl<T, E> Success<T> for Result<T, E> {
    #[inline(always)]
    fn success(value: T) -> Self {
        Ok(value)
    }
}

#[inline(always)]
pub fn success<S: Success<T>, T>(value: T) -> S {
    S::success(value)
}

/// For a call of `capacity` on a receiver of unknown type. A derivative moves and grows a `Vec` in its own ways.
#[inline]
#[track_caller]
pub fn refuse_vec_capacity<'a, T: ?Sized + 'a>(_receiver: impl FnOnce() -> &'a T) {
    #[cfg(feature = "alloc")]
    {
        let stem = |name: &'static str| name.trim_start_matches("&mut ").trim_start_matches('&').split('<').next();
        assert!(
            stem(core::any::type_name::<T>()) != stem(core::any::type_name::<Vec<()>>()),
            "a `#[differentiable]` function does not keep the `capacity` of a `Vec` of active values; \
             keep the limit in a variable of its own"
        );
    }
}

/// The adjoint of `[element; n]` or `vec![element; n]`.
#[inline]
pub fn add_each<D: Accumulate<S::Element> + ?Sized, S: Sequence>(element: &mut D, sequence: &S) {
    (0..len(sequence)).for_each(|index| element.accumulate(sequence.sequence_item(index)));
}

#[cfg(feature = "alloc")]
#[inline]
pub fn listed<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    Vec::from_iter(items)
}

#[inline]
pub fn unlisted<I>(items: I) -> I {
    items
}

pub use unlisted as passed_on;

#[cfg(feature = "alloc")]
#[inline]
pub fn filled<T: Clone>(element: T, len: usize) -> Vec<T> {
    alloc::vec![element; len]
}

#[cfg(feature = "alloc")]
#[inline]
pub fn to_vec<S: Sequence<Element: Differentiable> + ?Sized>(sequence: &S) -> Vec<S::Element> {
    (0..len(sequence)).map(|index| sequence.sequence_item(index).duplicated()).collect()
}
