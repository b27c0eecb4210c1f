//! Has rustc confirm that a name means what the macro took it for.
//!
//! # Earlier steps
//!
//! rustc looks for a method on a list of types that it makes from the receiver's: that type, references to it, and the
//! same again after each dereference. The macro has a method in mind, and [`Takes`] says where in the list that one is.
//! [`Call::earlier`] gives a value of each type before it. Generated code calls the name on each, with a trait in scope
//! that gives every type a method of that name. Any rival then makes the call ambiguous, or gives it the wrong type.

use core::any::type_name;
use core::marker::PhantomData;

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};
pub use libm;
pub use num_traits::float::FloatCore;
pub use num_traits::real::Real as RealNumber;
pub use num_traits::{AsPrimitive, FromPrimitive, NumCast, Signed, ToPrimitive};

pub use super::op::Steps;
use super::{Absent, Content, Fallback, Mappable};
pub use crate::detach;
use crate::{Differentiable, Real};

/// What follows is checked for types, but is neither run nor checked for borrows.
pub fn never() -> ! {
    unreachable!()
}

/// What a probing method gives.
pub struct Probed;

/// Stands for a step that there is no need to probe.
pub struct Nothing;

impl Nothing {
    pub fn abs(self) -> Probed {
        Probed
    }

    pub fn signum(self) -> Probed {
        Probed
    }
}

/// A method of `Owner`, and `How` it takes its receiver.
///
/// `Parts` has a [`Part`] for its result and for each argument. Of a generic trait's impls, those pick the one that the
/// call means. `Trait` is [`Marked`], or an unmarked trait that has to be [`InScope`].
pub struct Takes<Owner: ?Sized, How, Parts = AllOpen, Trait = Nothing>(PhantomData<(How, Parts, Trait, Owner)>);

pub fn takes<Owner: ?Sized, How, Parts, Trait>() -> Takes<Owner, How, Parts, Trait> {
    Takes(PhantomData)
}

pub fn takes_in_scope<Owner, How>() -> Takes<Owner, How, AllOpen, InScope<Owner>> {
    takes()
}

pub trait Part<T> {}

/// A part that says nothing about the impl.
pub struct Open;
pub type AllOpen = (Open, Open, Open, Open, Open, Open, Open, Open, Open);

impl<T> Part<T> for Open {}
impl<T> Part<T> for PhantomData<T> {}

pub fn to_be_inferred<Parts>() -> Parts {
    never()
}

pub fn part<T>(value: T, _: impl Part<T>) -> T {
    value
}

/// An opaque type, which has no methods but those of one trait.
pub struct InScope<Opaque>(Opaque);

/// What the caller tries the method on. `Own` always has it.
pub trait Scope<Own> {
    type Receiver;
}

impl<Own> Scope<Own> for Nothing {
    type Receiver = Own;
}

/// The method is a marked trait's.
pub struct Marked;

impl<Own> Scope<Own> for Marked {
    type Receiver = Own;
}

#[diagnostic::on_unimplemented(
    message = "this is taken for a trait's method, but an inherent one of that name has no derivative and may come first",
    label = "mark the inherent method, or call the trait's by its path, as in `Trait::method(&value, ..)`"
)]
pub trait NoMarkedTrait {}

#[diagnostic::do_not_recommend]
impl NoMarkedTrait for Nothing {}
#[diagnostic::do_not_recommend]
impl<Opaque> NoMarkedTrait for InScope<Opaque> {}

impl<Own, Opaque> Scope<Own> for InScope<Opaque> {
    type Receiver = Opaque;
}

pub enum Value {}
pub enum Shared {}
pub enum Exclusive {}
/// The method is a slice's, and is found after every step of the owner.
pub enum AsSlice {}
/// `&mut self`, for a slice itself.
pub enum ExclusiveSlice {}
/// Nothing needs probing.
pub enum First {}

pub struct Call<'a, Receiver: ?Sized, Owner: ?Sized, How>(PhantomData<(&'a Receiver, &'a Owner, How)>);

impl<B: ?Sized, How, Parts, Trait> Takes<B, How, Parts, Trait> {
    pub fn parts(&self) -> Parts {
        never()
    }

    pub fn scope<Own>(&self, _: Own) -> Trait::Receiver
    where
        Trait: Scope<Own>,
    {
        never()
    }

    pub fn is_inherent(self)
    where
        Trait: NoMarkedTrait,
    {
    }

    pub fn owner(self) -> MarkedOwner<B> {
        never()
    }

    pub fn on<'a, R: ?Sized>(self, _receiver: &R) -> Call<'a, R, B, How> {
        never()
    }
}

macro_rules! earlier {
    ($($receiver:ty, $how:ty: $($step:ty),*;)*) => {$(
        impl<'a, B> Call<'a, $receiver, B, $how> {
            pub fn earlier(self) -> ($($step),*) {
                never()
            }
        }
    )*};
}

earlier! {
    B, Value: Nothing, Nothing, Nothing, Nothing;
    B, Shared: B, Nothing, Nothing, Nothing;
    B, Exclusive: B, &'a B, Nothing, Nothing;
    B, AsSlice: B, &'a B, &'a mut B, Nothing;
    &'a B, Value: &'a B, &'a &'a B, Nothing, Nothing;
    &'a B, Shared: Nothing, Nothing, Nothing, Nothing;
    &'a B, AsSlice: &'a B, &'a &'a B, B, Nothing;
    &'a mut B, Value: &'a mut B, &'a &'a mut B, Nothing, Nothing;
    &'a mut B, Shared: &'a mut B, &'a &'a mut B, B, Nothing;
    &'a mut B, Exclusive: Nothing, Nothing, Nothing, Nothing;
    &'a mut B, AsSlice: &'a mut B, &'a &'a mut B, B, &'a B;
}

impl<'a, E> Call<'a, [E], [E], ExclusiveSlice> {
    pub fn earlier(self) -> (&'a [E], Nothing, Nothing, Nothing) {
        never()
    }
}

/// The steps for a receiver that is some other pointer to the owner.
pub trait ThroughPointer: Sized {
    type Steps;

    fn earlier(self) -> Self::Steps {
        never()
    }
}

macro_rules! through_pointer {
    ($([$($generics:tt)*] $how:ty: $($step:ty),*;)*) => {$(
        impl<'a, $($generics)*> ThroughPointer for Call<'a, R, B, $how> {
            type Steps = ($($step),*);
        }
    )*};
}

through_pointer! {
    [R, B] Value: R, &'a R, &'a B, Nothing;
    [R, B] Shared: R, &'a R, B, Nothing;
    [R, B] Exclusive: R, &'a R, B, &'a B;
    [R, B] AsSlice: R, B, &'a B, &'a mut B;
    [R: ?Sized, B: ?Sized] ExclusiveSlice: Nothing, Nothing, Nothing, Nothing;
    [R: ?Sized, B: ?Sized] First: Nothing, Nothing, Nothing, Nothing;
}

/// A receiver from which a `B` can be copied before the arguments are evaluated.
#[diagnostic::on_unimplemented(
    message = "this method copies its receiver out of a `{Self}`, and its arguments may change it",
    label = "copy the receiver into a variable first"
)]
pub trait CopiedEarly<B> {}

impl<B> CopiedEarly<B> for B {}
impl<B> CopiedEarly<B> for &B {}
impl<B> CopiedEarly<B> for &mut B {}
#[cfg(feature = "alloc")]
impl<B> CopiedEarly<B> for Box<B> {}

impl<R, B> Call<'_, R, B, Value> {
    pub fn get(self)
    where
        R: CopiedEarly<B>,
    {
    }
}

impl<R: ?Sized, B: ?Sized, How> Fallback for Call<'_, R, B, How> {
    type Output = ();

    fn get(self) {}
}

#[diagnostic::on_unimplemented(
    message = "this is taken for the method of a marked trait, but `{Self}` has one of its own",
    note = "give the receiver its type with `let`, or call the method by its path, as in `{Self}::sqrt(x)`"
)]
pub trait IsNoFloat {}

/// The owner of a marked method with the name of a float's. `get` compiles unless that is a float.
pub struct MarkedOwner<B: ?Sized>(PhantomData<B>);

impl<B: Real> MarkedOwner<B> {
    pub fn get(self)
    where
        B: IsNoFloat,
    {
    }
}

impl<B: ?Sized> Fallback for MarkedOwner<B> {
    type Output = ();

    fn get(self) {}
}

/// A place of the same type, on which any method can be called.
#[allow(clippy::mut_from_ref)]
pub fn place_like<'a, T: ?Sized>(_: &T) -> &'a mut T {
    never()
}

/// The steps before a user's `Deref`.
pub fn before_deref<'a, W>(_: &W) -> (W, &'a W, &'a mut W, Nothing) {
    never()
}

pub fn owned<T>(_: &T) -> T {
    never()
}

/// The receiver of a method that was taken for a standard one.
pub struct Receiver<'a, R: ?Sized>(pub &'a R);

/// A standard container, or a reference to one. `How` picks its own from the ways in which a `Vec`, an array, a slice
/// and an `Option` take a method's receiver.
pub trait Container {
    type Owner: ?Sized;
    type How<V, A, S, O>;
}

macro_rules! container {
    ($([$($generics:tt)*] $container:ty: $owner:ty, $how:ty;)*) => {$(
        impl<$($generics)*> Container for $container {
            type Owner = $owner;
            type How<V, A, S, O> = $how;
        }
    )*};
}

container! {
    [E, const N: usize] [E; N]: Self, A;
    [E] [E]: Self, S;
    [E] Option<E>: Self, O;
    [E, Error] Result<E, Error>: Self, O;
    [C: Container + ?Sized] &C: C::Owner, C::How<V, A, S, O>;
    [C: Container + ?Sized] &mut C: C::Owner, C::How<V, A, S, O>;
}

#[cfg(feature = "alloc")]
container! {
    [E] Vec<E>: Self, V;
    [C: Container + ?Sized] Box<C>: C::Owner, C::How<V, A, S, O>;
}

impl<R: Container + ?Sized> Receiver<'_, R> {
    pub fn container<V, A, S, O>(self) -> Takes<R::Owner, R::How<V, A, S, O>> {
        never()
    }
}

impl<'a, B: Real> Receiver<'a, &&B> {
    pub fn before_float(self) -> (&'a B, &'a &'a B, &'a &'a &'a B, Nothing) {
        never()
    }
}

impl<'a, B: Real> Receiver<'a, &mut B> {
    pub fn before_float(self) -> (Nothing, &'a mut B, &'a &'a mut B, Nothing) {
        never()
    }
}

pub trait BorrowedFloat<'a, B: 'a>: Sized {
    fn before_float(self) -> (&'a B, &'a &'a B, Nothing, Nothing) {
        never()
    }
}

impl<'a, B: Real> BorrowedFloat<'a, B> for Receiver<'a, &B> {}

impl<R: Mappable> Receiver<'_, R> {
    pub fn iterated(self) {}
}

#[diagnostic::on_unimplemented(
    message = "this has the name of an iterator's method, but `{Self}` is not an iterator",
    note = "call it by its path, as in `Type::fold(&value, ..)`, and add `#[differentiable]` to it"
)]
pub trait IsIterator {}

#[diagnostic::do_not_recommend]
impl<I: Iterator + ?Sized> IsIterator for I {}

/// What a method call finds for any other receiver. Generated code refuses one that has no rule.
pub trait OtherReceiver<R: ?Sized> {
    fn container<V, A, S, O>(&self) -> Takes<R, First> {
        never()
    }

    fn before_float(&self) -> (Nothing, Nothing, Nothing, Nothing) {
        never()
    }

    fn iterated(&self)
    where
        R: IsIterator,
    {
    }
}

impl<R: ?Sized> OtherReceiver<R> for Receiver<'_, R> {}

/// Compiles only if the two are one function, since every function has a type of its own. The name is the advice.
pub fn import_your_function_under_another_name<'a, F>(_standard: &F, yours: &'a F) -> &'a F {
    yours
}

#[diagnostic::on_unimplemented(
    message = "`Err` is taken to make a `Result`, but this one makes a `{Self}`",
    note = "write the variant with its enum's name, as in `Enum::Err(..)`"
)]
pub trait IsResult {}

impl<T, E> IsResult for Result<T, E> {}

pub fn result<R: IsResult>(result: R) -> R {
    result
}

/// A name from a glob import is ambiguous if an outer scope has another macro of that name.
pub mod macros {
    #[cfg(feature = "alloc")]
    pub use alloc::vec;
    #[cfg(feature = "std")]
    pub use std::dbg;

    #[cfg(not(feature = "std"))]
    pub use core::stringify as dbg;
    #[cfg(not(feature = "alloc"))]
    pub use core::stringify as vec;
}

#[diagnostic::on_unimplemented(
    message = "this type has the name of a standard one and is taken for a constant, but it has a derivative",
    note = "import it under another name, as in `use path::to::It as Other;`"
)]
pub trait SpelledAsConstant {}

impl SpelledAsConstant for Absent {}

/// A type that is taken for a constant. `get` compiles unless it has a derivative.
pub struct Spelled<T: ?Sized>(pub PhantomData<T>);

impl<T: Differentiable + ?Sized> Spelled<T> {
    pub fn get(self)
    where
        T::Tangent: Content<Presence: SpelledAsConstant>,
    {
    }
}

impl<T: ?Sized> Fallback for Spelled<T> {
    type Output = ();

    fn get(self) {}
}

#[diagnostic::on_unimplemented(
    message = "this type is taken for a namesake that is not `Differentiable`, but it has a derivative",
    note = "list the active parameters in `wrt(..)`"
)]
pub trait TakenForUnderived {}

impl TakenForUnderived for Absent {}

/// The same, for the type of a parameter that would otherwise be active.
pub struct Underived<T: ?Sized>(pub PhantomData<T>);

impl<T: Differentiable + ?Sized> Underived<T> {
    pub fn get(self)
    where
        T::Tangent: Content<Presence: TakenForUnderived>,
    {
    }
}

impl<T: ?Sized> Fallback for Underived<T> {
    type Output = ();

    fn get(self) {}
}

#[diagnostic::on_unimplemented(
    message = "the result depends on this part of an `Err`, which has no derivative",
    note = "return the number in `Ok` or in an enum that derives `Differentiable`, or wrap its use in `detach(..)`"
)]
pub trait ErrorWithoutFloats {}

impl ErrorWithoutFloats for Absent {}

/// A part of an `Err` that the result depends on. `get` compiles only if it is known to hold no float.
pub struct ErrorPart<'a, T: ?Sized>(pub &'a T);

impl<T: Differentiable + ?Sized> ErrorPart<'_, T> {
    pub fn get(self)
    where
        T::Tangent: Content<Presence: ErrorWithoutFloats>,
    {
    }
}

pub trait OtherErrorPart<T: ?Sized> {
    fn get(&self)
    where
        T: ErrorWithoutFloats,
    {
    }
}

impl<T: ?Sized> OtherErrorPart<T> for ErrorPart<'_, T> {}

/// Panics unless `F` is the function that `Companion` belongs to. A plain function can shadow an imported one and leave
/// its companion in scope, and no two types can be told apart before run time if one of them has no name.
#[inline]
#[track_caller]
pub fn tested_callee<Companion, F>() -> PhantomData<(Companion, F)> {
    // A companion is an empty enum, and a stand-in is not.
    if size_of::<Companion>() == 0 {
        let own = type_name::<Companion>().as_bytes();
        let own = own.strip_suffix(b"__companion").unwrap_or(own);
        let rest = type_name::<F>().as_bytes().strip_prefix(own);
        if !matches!(rest, Some([] | [b'<', ..])) {
            shadows(type_name::<F>(), type_name::<Companion>());
        }
    }
    PhantomData
}

/// Gives [`tested_callee`] its types.
#[inline]
pub fn owner_of<Companion, F>(_: PhantomData<(Companion, F)>, function: &F) -> &F {
    function
}

#[cold]
#[inline(never)]
#[track_caller]
fn shadows(function: &str, companion: &str) -> ! {
    panic!(
        "a derivative flows through `{function}`, which shadows `{companion}` but has no derivative of its own; \
         add `#[differentiable]` to it, or wrap the call in `detach(..)`"
    )
}

// Each of these three fails in a constant unless `holds`. rustc then shows its name and its line, which are the advice.

pub const fn add_differentiable_to_the_impl(holds: bool) -> &'static str {
    ["this impl has no derivative for the method that it runs; mark the impl, with the trait's modes"][!holds as usize]
}

pub const fn add_differentiable_to_the_inherent_method(holds: bool) -> &'static str {
    ["an inherent method of this name comes first, and has no derivative; mark it, or rename it"][!holds as usize]
}

pub const fn detach_the_active_value(holds: bool) -> &'static str {
    ["plain code could pass an active value through a lock or a channel in this constant"][!holds as usize]
}

/// What an impl of a marked trait says of itself.
pub trait Overrides {
    /// The methods that it defines, or `None` if they are unknown.
    const METHODS: Option<&[&str]>;
}

impl Overrides for () {
    const METHODS: Option<&[&str]> = None;
}

/// Whether the impl is known to keep the trait's own `method`.
pub const fn inherits<O: Overrides>(_: &impl Fn() -> O, method: &str) -> bool {
    let Some(mut methods) = O::METHODS else { return false };
    while let [first, rest @ ..] = methods {
        let (mut a, mut b) = (first.as_bytes(), method.as_bytes());
        while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b)
            && *x == *y
        {
            (a, b) = (a_rest, b_rest);
        }
        if a.is_empty() && b.is_empty() {
            return false;
        }
        methods = rest;
    }
    true
}

/// Two functions. `get` has a size only if they are the same.
pub struct Pair<A, B>(pub A, pub B);

impl<F> Pair<F, F> {
    pub fn get(self) -> u8 {
        0
    }
}

impl<A, B> Fallback for Pair<A, B> {
    type Output = ();

    fn get(self) {}
}

pub const fn gives_something<R>(_: &impl Fn() -> R) -> bool {
    size_of::<R>() != 0
}
