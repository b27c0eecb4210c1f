//! Making, adding and clearing adjoints whose types the macro cannot name.

use crate::tangent::{Accumulate, Boxing, Differentiable, NoTangent, Sink, Tangent};

/// What the forward sweep remembers of a value so that the reverse sweep can make its adjoint.
pub struct Shape<D: Tangent>(pub(super) D::Shape);

#[inline]
pub fn shape<T: Differentiable + ?Sized>(value: &T) -> Shape<T::Tangent> {
    Shape(value.tangent_shape())
}

/// A field whose shape `get` gives. A field marked `skip` need not be `Differentiable`, and then has none.
pub struct Field<'a, T: ?Sized>(&'a T);

#[inline]
pub fn field_shape<T: ?Sized>(value: &T) -> Field<'_, T> {
    Field(value)
}

impl<T: Differentiable + ?Sized> Field<'_, T> {
    #[inline]
    pub fn get(self) -> Shape<T::Tangent> {
        shape(self.0)
    }
}

impl<T: ?Sized> super::Fallback for Field<'_, T> {
    type Output = Shape<NoTangent>;

    #[inline]
    fn get(self) -> Shape<NoTangent> {
        Shape(())
    }
}

/// Accessors like those of a derived tuple struct's tangent, for tuples and for constants.
pub mod tuple_fields {
    macro_rules! fields {
        ($before:tt) => {};
        ([$($before:ident)*] ($trait:ident $method:ident $reader:ident $index:tt) $($rest:tt)*) => {
            pub trait $trait {
                type Field;

                fn $method(&mut self) -> &mut Self::Field;

                fn $reader(&self) -> &Self::Field;
            }

            impl $trait for crate::NoTangent {
                type Field = Self;

                #[inline(always)]
                fn $method(&mut self) -> &mut Self {
                    self
                }

                #[inline(always)]
                fn $reader(&self) -> &Self {
                    self
                }
            }

            tuples!(($trait $method $reader $index) [$($before)*] [] $($rest)*);
            fields!([$($before)* $trait] $($rest)*);
        };
    }

    /// One impl for each length of tuple that has the field. The other fields' types borrow their traits' names.
    macro_rules! tuples {
        (($trait:ident $method:ident $reader:ident $index:tt) [$($before:ident)*] [$($after:ident)*]) => {
            impl<$($before,)* T, $($after,)*> $trait for ($($before,)* T, $($after,)*) {
                type Field = T;

                #[inline(always)]
                fn $method(&mut self) -> &mut T {
                    &mut self.$index
                }

                #[inline(always)]
                fn $reader(&self) -> &T {
                    &self.$index
                }
            }
        };
        ($field:tt $before:tt [$($after:ident)*] ($next:ident $($ignored:tt)*) $($rest:tt)*) => {
            tuples!($field $before [$($after)*]);
            tuples!($field $before [$($after)* $next] $($rest)*);
        };
    }

    fields! {
        []
        (__Field0 d_0 r_0 0) (__Field1 d_1 r_1 1) (__Field2 d_2 r_2 2) (__Field3 d_3 r_3 3)
        (__Field4 d_4 r_4 4) (__Field5 d_5 r_5 5) (__Field6 d_6 r_6 6) (__Field7 d_7 r_7 7)
        (__Field8 d_8 r_8 8) (__Field9 d_9 r_9 9) (__Field10 d_10 r_10 10) (__Field11 d_11 r_11 11)
    }
}

/// An adjoint that nothing has been added to. It holds `-0.0`, since only `-0.0 + x` folds to `x`.
#[inline]
pub fn zero<D: Tangent>(shape: &Shape<D>) -> D {
    D::of_shape(&shape.0, -0.0)
}

#[inline]
pub fn add<D: Accumulate<Other> + ?Sized, Other: ?Sized>(sum: &mut D, term: &Other) {
    sum.accumulate(term);
}

/// Adds a float to a gradient, if the caller wants it.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn accumulate<T: core::ops::AddAssign>(gradient: &mut Option<&mut T>, term: T) {
    if let Some(sum) = gradient {
        **sum += term;
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub fn accumulate_at<T, S>(gradient: &mut Option<&mut S>, index: usize, term: T)
where
    T: core::ops::AddAssign,
    S: core::ops::IndexMut<usize, Output = T> + ?Sized,
{
    if let Some(sums) = gradient {
        sums[index] += term;
    }
}

/// An adjoint whose first term is `term`.
#[inline]
pub fn adopted<D: Tangent + Accumulate<Other>, Other>(shape: &Shape<D>, term: Other) -> D {
    let mut sum = D::adopt(term, || if <D as Accumulate<Other>>::FILLS_HOLLOW { hollow(shape) } else { zero(shape) });
    sum.fill_hollow(&shape.0);
    sum
}

#[inline]
pub fn hollow<D: Tangent>(shape: &Shape<D>) -> D {
    D::hollow(&shape.0)
}

#[inline]
pub fn absorb<D: Accumulate<Other> + ?Sized, Other: ?Sized>(sum: &mut D, term: &mut Other) {
    sum.absorb(term);
}

#[inline]
pub fn fill<D: Sink<Own> + ?Sized, Own: Tangent>(adjoint: &mut D, shape: &Shape<Own>) {
    if let Some(adjoint) = adjoint.sink() {
        adjoint.fill_hollow(&shape.0);
    }
}

#[inline(always)]
pub fn may_be_hollow<D>(_: &D) -> bool {
    core::mem::needs_drop::<D>()
}

/// [`reset`], to be filled later.
#[inline]
pub fn reset_hollow<D: Sink<Old> + ?Sized, Old: Tangent>(adjoint: &mut D, old: &Shape<Old>) {
    if let Some(adjoint) = adjoint.sink() {
        *adjoint = hollow(old);
    }
}

/// Clears the adjoint of an overwritten place, giving it the shape of the old value.
#[inline]
pub fn reset<D: Sink<Old> + ?Sized, Old: Tangent>(adjoint: &mut D, old: &Shape<Old>) {
    if let Some(adjoint) = adjoint.sink() {
        *adjoint = zero(old);
    }
}

#[inline]
pub fn unbox<D: Tangent>(adjoint: &mut D) -> &mut <D::Boxing as Boxing<D>>::Content {
    D::Boxing::content_mut(adjoint)
}

#[inline]
pub fn unbox_ref<D: Tangent>(tangent: &D) -> &<D::Boxing as Boxing<D>>::Content {
    D::Boxing::content(tangent)
}

/// The adjoint of a `Vec`, which grows and shrinks as the reverse sweep passes `pop` and `push`.
#[diagnostic::on_unimplemented(
    message = "this method is taken to be `Vec`'s, but the receiver is not a `Vec`",
    note = "call your own method by its path, as in `Type::push(&mut value, ..)`"
)]
pub trait Stack {
    type Item;

    fn pop_item(&mut self) -> Self::Item;

    fn push_item(&mut self, item: Self::Item);
}

#[cfg(feature = "alloc")]
impl<T> Stack for alloc::vec::Vec<T> {
    type Item = T;

    #[inline]
    fn pop_item(&mut self) -> T {
        self.pop().expect("the vector was checked not to be empty")
    }

    #[inline]
    fn push_item(&mut self, item: T) {
        self.push(item);
    }
}

impl<S: Stack> Stack for &mut S {
    type Item = S::Item;

    #[inline]
    fn pop_item(&mut self) -> S::Item {
        S::pop_item(self)
    }

    #[inline]
    fn push_item(&mut self, item: S::Item) {
        S::push_item(self, item);
    }
}

impl Stack for NoTangent {
    type Item = Self;

    #[inline]
    fn pop_item(&mut self) -> Self {
        Self
    }

    #[inline]
    fn push_item(&mut self, _: Self) {}
}

/// Compiles only if a method that was left out as a mere hint was `Vec`'s.
#[inline(always)]
pub fn is_vec(_: &impl Stack) {}

#[inline]
pub fn push<S: Stack>(stack: &mut S, item: S::Item) {
    stack.push_item(item);
}

#[inline]
pub fn pop<S: Stack>(stack: &mut S) -> S::Item {
    stack.pop_item()
}
