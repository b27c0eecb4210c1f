//! Calls of a marked trait's methods through `dyn`.
//!
//! The hidden functions are generic, so no `dyn` has them. Beside the trait stands a second one, whose methods do the same
//! with their memory, their pullback and the tangent of `self` behind `dyn`. An object of that trait, the *erased* one, has
//! inherent hidden functions again, and a caller turns a [`Dispatched`](super::Dispatched) receiver into it.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;

use super::resolve::{Call, Nothing, never};
use super::{Active, Content, Fallback, Flat, Owned, Present, saved};
use crate::tangent::{combine_numbers, count_numbers, same_count};
use crate::{Differentiable, ObjectTangent};

/// A `dyn` of a marked trait, or a pointer that leads to one.
pub trait Object {
    type Erased: ?Sized;
    /// A reference to that, which is mutable if the pointer allows it.
    type Lent<'a>
    where
        Self: 'a;
    /// `T`, unless this is the `dyn` itself.
    type IfPointer<T>;
    /// What rustc looks at for a method before it comes to the `dyn`. See [`resolve`](super::resolve).
    type Earlier<'a>
    where
        Self: 'a;
    /// Itself, if it is a pointer that has methods of its own.
    type Owner;

    /// `None` if the value's `impl` has no derivatives.
    fn erased(&self) -> Option<&Self::Erased>;
    fn lent(&mut self) -> Self::Lent<'_>;
}

/// The erased object, for a derivative that needs it.
#[inline]
#[track_caller]
pub fn required<T, O: ?Sized>(erased: Option<T>) -> T {
    erased.unwrap_or_else(|| {
        panic!(
            "a derivative flows through a method of `{}`, and the value behind it has none; add `#[differentiable]` to its \
             `impl`, derive `Differentiable` for it and have it borrow nothing, or wrap the call in `detach(..)`",
            core::any::type_name::<O>()
        )
    })
}

macro_rules! pointers {
    ($($(#[$cfg:meta])* $pointer:ty: $lent:ty, |$this:ident| $lend:expr, $owner:ty, $earlier:ty;)*) => {$(
        $(#[$cfg])*
        impl<P: Object + ?Sized> Object for $pointer {
            type Erased = P::Erased;
            type Lent<'a> = $lent where Self: 'a;
            type IfPointer<T> = T;
            type Earlier<'a> = $earlier where Self: 'a;
            type Owner = $owner;

            #[inline]
            fn erased(&self) -> Option<&P::Erased> {
                P::erased(self)
            }

            #[inline]
            fn lent(&mut $this) -> Self::Lent<'_> {
                $lend
            }
        }
    )*};
}

type Steps<'a, A, B, P> = (A, B, <P as Object>::Owner, <P as Object>::IfPointer<&'a P>);

pointers! {
    &P: &'a P::Erased, |self| required::<_, P>(P::erased(self)), Nothing, Steps<'a, Nothing, P::IfPointer<&'a Self>, P>;
    &mut P: P::Lent<'a>, |self| P::lent(self), Nothing, Steps<'a, Nothing, &'a Self, P>;
    Box<P>: P::Lent<'a>, |self| P::lent(self), Self, Steps<'a, Self, &'a Self, P>;
    Rc<P>: &'a P::Erased, |self| required::<_, P>(P::erased(self)), Self, Steps<'a, Self, &'a Self, P>;
    #[cfg(target_has_atomic = "ptr")]
    alloc::sync::Arc<P>: &'a P::Erased, |self| required::<_, P>(P::erased(self)), Self, Steps<'a, Self, &'a Self, P>;
}

/// How a method of an erased object takes its receiver.
pub enum OfObject {}

impl<'a, R: Object + ?Sized, B: ?Sized> Call<'a, R, B, OfObject> {
    pub fn earlier(self) -> R::Earlier<'a> {
        never()
    }
}

impl<'a, O: Object + ?Sized> super::Dispatched<&'a O> {
    #[inline]
    #[track_caller]
    pub fn get(self) -> &'a O::Erased {
        required::<_, O>(self.0.erased())
    }
}

impl<'a, O: Object + ?Sized> super::Dispatched<&'a mut O> {
    #[inline]
    pub fn get(self) -> O::Lent<'a> {
        self.0.lent()
    }
}

/// What every erased object can do.
pub trait Concrete: Any {
    fn count(&self) -> usize;
    fn visit(&self, visit: &mut dyn FnMut(f64));
    fn update(&mut self, update: &mut dyn FnMut(f64) -> f64);
    /// `other` has the same type.
    fn overwrite(&mut self, other: Box<dyn Any>);
}

impl<T: Differentiable + 'static> Concrete for T {
    fn count(&self) -> usize {
        count_numbers(self)
    }

    fn visit(&self, visit: &mut dyn FnMut(f64)) {
        self.each_number(None, &mut |number, _| visit(number));
    }

    fn update(&mut self, update: &mut dyn FnMut(f64) -> f64) {
        self.update_numbers(None, &mut |number, _| update(number));
    }

    fn overwrite(&mut self, other: Box<dyn Any>) {
        *self = *saved(other.downcast().ok());
    }
}

/// An erased trait that `T` implements.
pub trait Erases<T> {
    fn erase(value: &T) -> &Self;
    fn erase_mut(value: &mut T) -> &mut Self;
}

/// A value that `get` gives as the object `Erased`, if it can be one.
pub struct Erasing<Reference, Erased: ?Sized>(pub Reference, pub core::marker::PhantomData<Erased>);

impl<'a, T, Erased: Erases<T> + ?Sized> Erasing<&'a T, Erased> {
    #[inline]
    pub fn get(self) -> Option<&'a Erased> {
        Some(Erased::erase(self.0))
    }
}

impl<'a, T, Erased: Erases<T> + ?Sized> Erasing<&'a mut T, Erased> {
    #[inline]
    pub fn get(self) -> Option<&'a mut Erased> {
        Some(Erased::erase_mut(self.0))
    }
}

impl<'a, T: ?Sized, Erased: ?Sized + 'a> Fallback for Erasing<&'a T, Erased> {
    type Output = Option<&'a Erased>;

    fn get(self) -> Self::Output {
        None
    }
}

impl<'a, T: ?Sized, Erased: ?Sized + 'a> Fallback for Erasing<&'a mut T, Erased> {
    type Output = Option<&'a mut Erased>;

    fn get(self) -> Self::Output {
        None
    }
}

/// The value behind an object that a pullback is handed again.
#[inline]
pub fn concrete<T: Any>(object: &dyn Any) -> &T {
    saved(object.downcast_ref())
}

#[inline]
pub fn concrete_mut<T: Any>(object: &mut dyn Any) -> &mut T {
    saved(object.downcast_mut())
}

/// The tangent of `value` that has these numbers.
pub fn unflattened<T: Differentiable>(value: &T, numbers: &dyn Flat) -> T::Tangent {
    let mut tangent = value.zero_tangent();
    combine_numbers(&mut tangent, &numbers.numbers(), |_, number| number);
    tangent
}

/// What the numbers of an object's value are paired with, in order.
pub fn paired_numbers(paired: Option<&ObjectTangent>) -> impl FnMut() -> f64 {
    let mut numbers = paired.into_iter().flat_map(|paired| &paired.0);
    move || numbers.next().copied().unwrap_or(0.0)
}

impl Content for dyn Flat {
    type Presence = Present;
}

impl Owned<Active> for dyn Flat {
    type Copy = ObjectTangent;

    fn owned_copy(&self) -> ObjectTangent {
        self.numbers()
    }

    fn overwrite_with(&mut self, copy: ObjectTangent) {
        self.set_numbers(copy);
    }
}

/// An object whose `impl` has no derivatives counts as a constant.
pub fn object_shape(object: Option<&(impl Concrete + ?Sized)>) -> usize {
    object.map_or(0, Concrete::count)
}

pub fn object_fits(shape: usize, gradient: &dyn Flat) -> Result<(), super::Mismatch> {
    same_count(shape, gradient)
}

/// Everything about a marked trait's objects that does not depend on its methods. It takes the trait's generics, their
/// bounds, the bounds that a tangent needs besides, and the two traits.
#[doc(hidden)]
#[macro_export]
macro_rules! __objects {
    ($generics:tt $bounds:tt $static:tt $own:tt $erased:tt) => {
        $crate::__objects!(@object $generics $bounds $own $erased []);
        $crate::__objects!(@object $generics $bounds $own $erased [+ ::core::marker::Send]);
        $crate::__objects!(@object $generics $bounds $own $erased [+ ::core::marker::Sync]);
        $crate::__objects!(@object $generics $bounds $own $erased [+ ::core::marker::Send + ::core::marker::Sync]);
        $crate::__objects!(@values $generics $static $own $erased);
    };
    (@object [$($generics:tt)*] [$($bounds:tt)*] [$($own:tt)*] [$($erased:tt)*] [$($auto:tt)*]) => {
        impl<'o_, $($generics)*> __rt::Object for dyn $($own)* $($auto)* + 'o_ where $($bounds)* {
            type Erased = dyn $($erased)*;
            type Lent<'a_> = &'a_ mut Self::Erased where Self: 'a_;
            type IfPointer<T_> = __rt::resolve::Nothing;
            type Earlier<'a_> = (Self::Owner, Self::Owner, Self::Owner, Self::Owner) where Self: 'a_;
            type Owner = __rt::resolve::Nothing;

            #[inline]
            fn erased(&self) -> __rt::Option<&Self::Erased> {
                self.__erased()
            }

            #[inline]
            fn lent(&mut self) -> Self::Lent<'_> {
                __rt::required::<_, Self>(self.__erased_mut())
            }
        }
    };
    (@values [$($generics:tt)*] [$($bounds:tt)*] [$($own:tt)*] [$($erased:tt)*]) => {
        $crate::__objects!(@differentiable ['o_, $($generics)*] [$($bounds)*] dyn $($own)* + 'o_, |this| this.__erased(), this.__erased_mut());
        $crate::__objects!(@differentiable [$($generics)*] [$($bounds)*] dyn $($erased)*, |this| __rt::Some(this), __rt::Some(this));
        $crate::__objects!(
            @differentiable ['o_, $($generics)*] [$($bounds)*] __rt::Box<dyn $($own)* + 'o_>, |this| this.__erased(), this.__erased_mut(),
            fn duplicated(&self) -> Self {
                __rt::required::<_, Self>(self.__erased()).__boxed()
            }
        );
        $crate::__objects!(@owned [$($generics)*] [$($bounds)*] dyn $($erased)*, Active);
        $crate::__objects!(@owned [$($generics)*] [$($bounds)*] dyn $($erased)*, Constant);

        impl<'o_, $($generics)*> __rt::Owned<__rt::Active> for dyn $($own)* + 'o_ where $($bounds)* {
            type Copy = __rt::Box<Self>;

            fn owned_copy(&self) -> Self::Copy {
                __rt::required::<_, Self>(self.__erased()).__boxed()
            }

            fn overwrite_with(&mut self, copy: Self::Copy) {
                let copy = __rt::required::<_, Self>(copy.__erased()).__copied();
                __rt::Concrete::overwrite(__rt::Object::lent(self), copy);
            }
        }

        impl<'o_, $($generics)*> __rt::Fits for dyn $($own)* + 'o_ where $($bounds)* {
            type Gradient = __rt::__ErasedTangent;

            fn fits(&self, gradient: &Self::Gradient) -> __rt::Result<(), __rt::Mismatch> {
                __rt::object_fits(__rt::object_shape(self.__erased()), gradient)
            }

            fn refit(&self, zeros: &mut Self::Gradient) {
                zeros.set_numbers(__rt::Differentiable::zero_tangent(self));
            }
        }
    };
    (@owned [$($generics:tt)*] [$($bounds:tt)*] $erased:ty, $kind:ident) => {
        impl<$($generics)*> __rt::Owned<__rt::$kind> for $erased where $($bounds)* {
            type Copy = __rt::Box<Self>;

            fn owned_copy(&self) -> Self::Copy {
                self.__copied()
            }

            fn overwrite_with(&mut self, copy: Self::Copy) {
                __rt::Concrete::overwrite(self, copy);
            }
        }
    };
    (@differentiable [$($generics:tt)*] [$($bounds:tt)*] $ty:ty, |$this:ident| $shared:expr, $exclusive:expr $(, $copy:item)?) => {
        impl<$($generics)*> __rt::Differentiable for $ty where $($bounds)* {
            type Tangent = __rt::ObjectTangent;
            type Passing = __rt::ByValue;

            fn tangent_shape(&self) -> __rt::usize {
                let $this = self;
                __rt::object_shape($shared)
            }

            fn tangent_mismatch(&self, tangent_: &Self::Tangent) -> __rt::Result<(), __rt::Mismatch> {
                __rt::object_fits(__rt::Differentiable::tangent_shape(self), tangent_)
            }

            fn each_number(&self, paired_: __rt::Option<&Self::Tangent>, visit_: &mut impl __rt::FnMut(f64, f64)) {
                let ($this, mut paired_) = (self, __rt::paired_numbers(paired_));
                if let __rt::Some(object_) = $shared {
                    __rt::Concrete::visit(object_, &mut |number_| visit_(number_, paired_()));
                }
            }

            fn update_numbers(&mut self, paired_: __rt::Option<&Self::Tangent>, update_: &mut impl __rt::FnMut(f64, f64) -> f64) {
                let ($this, mut paired_) = (self, __rt::paired_numbers(paired_));
                if let __rt::Some(object_) = $exclusive {
                    __rt::Concrete::update(object_, &mut |number_| update_(number_, paired_()));
                }
            }

            $($copy)?
        }
    };
}
