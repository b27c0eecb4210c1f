//! Tangents, which are owned arrays. A mutable view has none, since it hides a write.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use ndarray::{Array, ArrayBase, ArrayView, CowArray, Data, Dim, Dimension, Ix1, IxDynImpl};

use crate::__private::{Holder, HolderMut, Lend, Mappable, Outline, Sequence, Sink, saved};
use crate::foreign::kernel::operand::{Lengths, Row, numbers, operands};
use crate::foreign::kernel::operator::FromLengths;
use crate::foreign::kernel::tangent::{ByView, Entry, ViewOfCopy};
use crate::{NoTangent, Real};

/// An array's row and column in the table of operators.
pub enum Kind {}

#[derive(Clone, PartialEq)]
pub struct Axes<D>(D);

impl<D: Dimension> Lengths for Axes<D> {
    #[inline(always)]
    fn lengths(&self) -> impl AsRef<[usize]> {
        self.0.slice()
    }
}

/// The elements in logical order, whatever the layout.
#[inline]
fn in_order<T: Copy, S: Data<Elem = T>, D: Dimension>(array: &ArrayBase<S, D>) -> Cow<'_, [T]> {
    array.as_slice().map_or_else(|| array.iter().copied().collect(), Cow::Borrowed)
}

#[inline]
fn standard<T: Copy, S: Data<Elem = T>, D: Dimension>(array: &ArrayBase<S, D>) -> Array<T, D> {
    array.as_standard_layout().into_owned()
}

#[inline]
fn in_order_mut<T: Copy, D: Dimension>(array: &mut Array<T, D>) -> &mut [T] {
    if !array.is_standard_layout() {
        *array = standard(array);
    }
    saved(array.as_slice_mut())
}

numbers! {
    [T: Entry, D: Dimension + 'static] Array<T, D> as T, |a| in_order(a), in_order_mut(a);
    [T] Vec<NoTangent> as T, |_none| [], [];
}

operands! {
    [T: Entry, D: Dimension + 'static] Array<T, D> as T => Self, Kind, Axes<D>, |a| Axes(a.raw_dim()), standard(a);
    [T] [usize] as T where [T: Real] => Vec<NoTangent>, (), Row<0>, |lengths| Row, alloc::vec![NoTangent; lengths.len()];
    [T] Vec<NoTangent> as T where [T: Real] => Self, (), Row<0>, |none| Row, none.clone();
}

own_tensor_tangent! {
    [T: Entry, D: Dimension + 'static] Array<T, D>, count = None::<usize>,
    Shape = Axes<D>, |axes, fill| Array::from_elem(axes.0.clone(), fill),
    Rows<G> = Array<T::Rows<G>, D>, |array, row| Array::from_elem(array.raw_dim(), row)
}

macro_rules! views {
    ($($view:ident)*) => {$(
        operands! {
            [T: Real, D: Dimension + 'static] $view<'_, T, D> as T
            => Array<T, D>, Kind, Axes<D>, |view| Axes(view.raw_dim()), standard(view);
        }

        differentiable_as_copy! {
            [T: Real, D: Dimension + 'static] $view<'_, T, D> => Array<T, D>, ByView<T>,
            |view| Axes(view.raw_dim()), |_| const { panic!("the numbers of a view cannot be updated; own them") };
        }
    )*};
}

views!(ArrayView CowArray);

impl<'a, T: Real, D: Dimension> Lend<'a, Array<T, D>> for ViewOfCopy {
    type Lent = ArrayView<'a, T, D>;

    #[inline]
    fn lend(self, copy: &'a Array<T, D>) -> Self::Lent {
        copy.view()
    }
}

crate::tangent::scalar::constant!([const N: usize] Dim<[usize; N]>, [] Dim<IxDynImpl>);

/// A shape that was read from an active array has a tangent with no floats, which a constant parameter can ignore.
macro_rules! shapes {
    ($([$($generics:tt)*] $tangent:ty),*) => {$(
        impl<$($generics)*> Sink<NoTangent> for $tangent {
            fn sink(&mut self) -> Option<&mut NoTangent> {
                None
            }

            fn source(&self) -> Option<&NoTangent> {
                None
            }
        }
    )*};
}

shapes!([](NoTangent, NoTangent), [](NoTangent, NoTangent, NoTangent), [const N: usize] [NoTangent; N], [] Vec<NoTangent>);

impl<D: Dimension> FromLengths for Axes<D> {
    #[inline]
    fn from_lengths(rank: usize, length: impl Fn(usize) -> usize) -> Self {
        let mut axes = D::zeros(D::NDIM.unwrap_or(rank));
        axes.slice_mut().iter_mut().rev().enumerate().for_each(|(axis, side)| *side = length(axis));
        Self(axes)
    }
}

has_operators!([T: Real, S: ndarray::RawData<Elem = T>, D] ArrayBase<S, D, T>);

impl<T, S: Data<Elem = T>> Sequence for ArrayBase<S, Ix1, T> {
    type Element = T;

    #[inline(always)]
    fn sequence_len(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn sequence_item(&self, index: usize) -> &T {
        &self[index]
    }
}

/// The index of the element that is at `position` in logical order.
#[inline]
fn unravelled<D: Dimension>(mut axes: D, mut position: usize) -> D {
    for side in axes.slice_mut().iter_mut().rev() {
        (*side, position) = (position % *side, position / *side);
    }
    axes
}

impl<T, S: Data<Elem = T>, D: Dimension> Holder for ArrayBase<S, D, T> {
    type Element = T;

    #[inline(always)]
    fn element_count(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn element_at(&self, index: usize) -> &T {
        self.as_slice().map_or_else(|| &self[unravelled(self.raw_dim(), index)], |elements| &elements[index])
    }
}

impl<T, D: Dimension> HolderMut for Array<T, D> {
    #[inline(always)]
    fn element_at_mut(&mut self, index: usize) -> &mut T {
        if self.is_standard_layout() {
            return &mut saved(self.as_slice_mut())[index];
        }
        let index = unravelled(self.raw_dim(), index);
        &mut self[index]
    }
}

impl<T, S: Data<Elem = T>, D: Dimension> Mappable for ArrayBase<S, D, T> {
    type Outline = Axes<D>;
    type TangentOutline = Self::Outline;

    #[inline(always)]
    fn outline(&self) -> Axes<D> {
        Axes(self.raw_dim())
    }

    #[inline(always)]
    fn tangent_outline(&self) -> Self::TangentOutline {
        self.outline()
    }
}

impl<T, D: Dimension> Outline<T> for Axes<D> {
    type Filled = Array<T, D>;

    #[inline(always)]
    fn fill_with(self, element: impl FnMut(usize) -> T) -> Array<T, D> {
        let elements = (0..self.0.size()).map(element).collect();
        saved(Array::from_shape_vec(self.0, elements).ok())
    }
}
