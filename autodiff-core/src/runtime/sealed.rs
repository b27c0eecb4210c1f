//! Types through which plain code cannot hand an active value back.
//!
//! No stable trait says "nothing in here can change behind a shared reference", so three questions stand in for it.
//! The unwind traits find cells and `&mut`s at any depth. Borrowing a constant finds a lock that is held inline. And
//! what may hide a lock or a channel behind a pointer needs dropping.

use core::marker::PhantomData;
use core::panic::{RefUnwindSafe, UnwindSafe};

use super::Fallback;
use super::resolve::detach_the_active_value;
use crate::Differentiable;

#[diagnostic::on_unimplemented(
    message = "plain code could store an active value in this `{Self}`, and its derivative would be lost",
    note = "keep the value in a local variable, or wrap it in `detach(..)` if it is meant to be a constant"
)]
pub trait Sealed {}

#[diagnostic::do_not_recommend]
impl<T: UnwindSafe + RefUnwindSafe + ?Sized> Sealed for T {}

#[inline(always)]
pub fn sealed<T: Sealed + ?Sized>(_: &T) -> Suspect<T> {
    Suspect(PhantomData)
}

pub struct Suspect<T: ?Sized>(PhantomData<T>);

impl<T: Sealed> Suspect<T> {
    pub const IS_SEALED: bool = true;
}

pub trait Unsealed {
    const IS_SEALED: bool = false;
}

impl<T> Unsealed for Suspect<T> {}

/// A value whose type may be a parameter, which answers none of the questions. If that is a number of some kind, `get`
/// has it checked for each type that it stands for, and gives `()` in its place.
pub struct Generic<'a, T: ?Sized>(pub &'a T);

impl<'a, T: Sealed + ?Sized> Generic<'a, T> {
    #[inline(always)]
    pub fn get(self) -> &'a T {
        self.0
    }
}

impl<T: Differentiable + Copy> Fallback for Generic<'_, T> {
    type Output = &'static ();

    #[inline(always)]
    fn get(self) -> &'static () {
        const { detach_the_active_value(T::IS_SEALED) };
        &()
    }
}

impl<'a, T: ?Sized> Fallback for &Generic<'a, T> {
    type Output = &'a T;

    #[inline(always)]
    fn get(self) -> &'a T {
        self.0
    }
}

/// A standard type that is as sealed as its `Content`.
pub trait Wrapper {
    type Content: ?Sized;
}

macro_rules! wrapper {
    ($([$($generics:tt)*] $wrapper:ty => $content:ty;)*) => {$(
        impl<$($generics)*> Wrapper for $wrapper {
            type Content = $content;
        }
    )*};
}

wrapper! {
    [T: ?Sized] &T => T;
    [T] [T] => T;
    [T, const N: usize] [T; N] => T;
    [T] Option<T> => T;
    [] str => ();
}

#[cfg(feature = "alloc")]
wrapper! {
    [T: ?Sized] alloc::boxed::Box<T> => T;
    [T: ?Sized] alloc::rc::Rc<T> => T;
    [T] alloc::vec::Vec<T> => T;
    [T] alloc::collections::VecDeque<T> => T;
    [K, V] alloc::collections::BTreeMap<K, V> => V;
}

#[cfg(feature = "std")]
wrapper! {
    [T: ?Sized] std::sync::Arc<T> => T;
    [K, V, S] std::collections::HashMap<K, V, S> => V;
    [] std::sync::atomic::AtomicBool => ();
    [] std::sync::atomic::AtomicU32 => ();
    [] std::sync::atomic::AtomicU64 => ();
    [] std::sync::atomic::AtomicUsize => ();
    [T: ?Sized] std::sync::Mutex<T> => Lock;
    [T: ?Sized] std::sync::RwLock<T> => Lock;
    [T] std::sync::OnceLock<T> => Lock;
    [T] std::sync::mpsc::Sender<T> => Lock;
    [T] std::sync::mpsc::SyncSender<T> => Lock;
}

/// Stands for a lock or a channel.
pub enum Lock {}

#[diagnostic::on_unimplemented(
    message = "plain code could pass an active value through this lock or channel, and its derivative would be lost",
    note = "keep the value in a local variable, or wrap it in `detach(..)` if it is meant to be a constant"
)]
pub trait NoLock {}

impl<T: Wrapper + ?Sized> Suspect<T> {
    #[inline(always)]
    pub fn content(self) -> Suspect<T::Content> {
        Suspect(PhantomData)
    }
}

impl Suspect<Lock> {
    pub fn unlocked<Unprovable>(self, _: Unprovable) -> Suspect<()>
    where
        Unprovable: NoLock,
    {
        Suspect(PhantomData)
    }
}

impl<T: Differentiable> Suspect<T> {
    /// Its skipped fields apart, it is made of numbers.
    #[inline(always)]
    pub fn unseen(self) -> Suspect<()> {
        Suspect(PhantomData)
    }
}

impl<T> Suspect<T> {
    pub const ANY: Self = Self(PhantomData);

    #[inline(always)]
    pub fn is(self, _: &Option<T>) -> Self {
        self
    }

    pub const fn may_point_to_lock(&self) -> bool {
        core::mem::needs_drop::<T>()
    }

    #[inline(always)]
    pub fn is_like(self, _: Self) {}
}

/// A constant that borrows this does not compile if the type has a lock inline: rustc judges a trait's constant by type.
pub trait Frozen: Sized {
    const ABSENT: Option<Self> = None;
}

impl<T> Frozen for T {}

/// What a method call finds where the inherent ones do not apply.
pub trait OtherSuspect: Sized {
    #[inline(always)]
    fn content(self) -> Self {
        self
    }

    #[inline(always)]
    fn unlocked(self, (): ()) -> Self {
        self
    }

    #[inline(always)]
    fn unseen(self) -> Self {
        self
    }
}

impl<T: ?Sized> OtherSuspect for Suspect<T> {}
